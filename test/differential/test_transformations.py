"""What inlining and call promotion leave behind, beside opt 22, and in the dialects of other releases."""

import re

from expressions import random_expressions
from harness import (
    RELEASES,
    ROOT,
    DifferentialTest,
    canonical_ir,
    functions,
    llvm,
    ours,
    run,
)
from inlining_programs import random_program

GOLDEN = ROOT / "test" / "lit" / "transform"
RESULTS = re.compile(r"@use\((.*)\)")


class TransformationTest(DifferentialTest):
    def test_golden_inputs(self) -> None:
        commands = {path: re.search(r"RUN: %opt (-passes=\S+)", path.read_text()) for path in GOLDEN.glob("*.ll")}
        self.assertGreater(sum(map(bool, commands.values())), 8)
        for path, command in sorted(commands.items()):
            if command:
                with self.subTest(path.name):
                    self.assert_same_ir(path, command[1])

    def inlined_expressions(self, seed: int, all_constant: bool) -> list[tuple[str, str]]:
        """Each caller as we leave it, and as opt does."""
        module = self.write("expressions.ll", canonical_ir(random_expressions(seed, 1500, all_constant)))
        actual, expected = (
            functions(canonical_ir(run(program, "-passes=always-inline", "-S", module, "-o", "-").stdout))
            for program in (ours("opt"), llvm("opt"))
        )
        self.assertEqual(actual.keys(), expected.keys())
        return [(actual[name], expected[name]) for name in expected]

    def assert_mostly_same(self, pairs: list[tuple[str, str]]) -> None:
        """Simplification has a long tail of rules. A number that both sides find must agree in any case."""
        differing = [pair for pair in pairs if pair[0] != pair[1]]
        self.assertLess(len(differing), len(pairs) / 100, differing[:3])
        for pair in differing:
            actual, expected = (RESULTS.findall(body)[-1].split(", ") for body in pair)
            for mine, theirs in zip(actual, expected):
                if not re.search(r"%|@|poison|undef", mine + theirs):
                    self.assertEqual(mine, theirs, pair)

    def test_folding(self) -> None:
        self.assert_mostly_same(self.inlined_expressions(1, all_constant=True))

    def test_simplification(self) -> None:
        self.assert_mostly_same(self.inlined_expressions(2, all_constant=False))

    def test_programs_in_each_dialect(self) -> None:
        for release in RELEASES:
            for seed, preparation in enumerate(["verify", "sroa,simplifycfg"], release):
                with self.subTest(release=release, seed=seed):
                    source, module = self.write("program.cpp", random_program(seed)), self.scratch / "program.ll"
                    front_end = ("-O2", "-g", "-w", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm")
                    run(llvm("clang++", release), *front_end, source, "-o", module)
                    run(llvm("opt", release), f"-passes={preparation}", "-S", module, "-o", module)
                    arguments = (module, "-passes=inline", "-inline-threshold=600")
                    inlined = canonical_ir(run(ours("opt"), *arguments, "-S", "-o", "-").stdout, release)
                    self.assertIn("inlinedAt", inlined)
                    self.assertEqual(self.output_of(inlined, release), self.output_of(module.read_text(), release))
                    if release == 22:
                        self.assert_same_ir(*arguments)

    def output_of(self, module: str, release: int) -> str:
        program = self.scratch / "program"
        run(llvm("clang++", release), "-w", "-x", "ir", "-", "-o", program, stdin=module)
        return run(program).stdout
