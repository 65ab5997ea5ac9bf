"""The order of inlining where cycles fall apart and close again, and where functions share large tables."""

import random

from harness import DifferentialTest, llvm, ours, run

FUNCTIONS, TABLES = 30, 3


def tangled_module(seed: int) -> str:
    """Inlining `pick` turns a load from a table into a direct call, once its caller is inlined in turn."""
    rng = random.Random(seed)

    def function() -> str:
        return f"ptr @f{rng.randrange(FUNCTIONS)}"

    def table() -> str:
        return f"ptr @table{rng.randrange(TABLES)}"

    def step() -> str:
        calls = [f"call void {function()[4:]}()", f"call void @apply({function()})"]
        mentions = [f"call void @keep({table()})", f"call void @keep({function()})"]
        (line,) = rng.choices(
            [*calls, *mentions, f"call void @pick({table()}, i64 {rng.randrange(8)})"], (4, 1, 2, 1, 3)
        )
        return line

    lines = ["declare void @keep(ptr)", "define void @apply(ptr %f) { call void %f() ret void }"]
    load = "%slot = getelementptr ptr, ptr %table, i64 %i %f = load ptr, ptr %slot"
    lines.append(f"define void @pick(ptr %table, i64 %i) {{ {load} call void %f() ret void }}")
    for number in range(TABLES):
        entries = [function() for _ in range(rng.choice((8, 20)))] + [table()] * rng.randrange(2)
        entries += ["ptr null"] * (70 - len(entries))
        lines.append(f"@table{number} = internal constant [70 x ptr] [{', '.join(entries)}]")
    for number in range(FUNCTIONS):
        steps = " ".join(step() for _ in range(rng.randint(1, 3)))
        lines.append(f"define {rng.choice(('', 'internal'))} void @f{number}() {{ {steps} ret void }}")
    return "\n".join(lines)


class CallGraphTest(DifferentialTest):
    def test_tables_and_cycles(self) -> None:
        for seed in range(25):
            with self.subTest(seed=seed):
                words = [self.write("tangle.ll", tangled_module(seed)), "-passes=inline", "-inline-threshold=60"]
                words += ["-pass-remarks=.", "-pass-remarks-missed=.", "-disable-output"]
                expected = run(llvm("opt"), *words).stderr
                self.assertIn("inlined into", expected)
                self.assert_same_text(run(ours("opt"), *words).stderr, expected, "the list of remarks")
