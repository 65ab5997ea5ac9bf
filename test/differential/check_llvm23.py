"""What is new in LLVM 23, and the whole loop with its clang. scripts/test-llvm23 runs this; scripts/test does not."""

import random

from harness import INPUTS, LAYOUT, DifferentialTest, canonical_ir, functions, llvm, ours, run
from random_cfg import random_module
from test_instrumentation import PROGRAM, InstrumentationTest

RELEASE = 23
IDENT = '!llvm.ident = !{!0}\n!0 = !{!"clang version 23.1.0"}\n'
# Powers of ten that each type can hold, from among its subnormal numbers on.
RANGES = {"half": (-7, 3), "bfloat": (-39, 37), "float": (-44, 37), "double": (-322, 307), "x86_fp80": (-4948, 4930),
          "fp128": (-4963, 4930)}


class Language(DifferentialTest):
    def assert_survives(self, text: str) -> None:
        """From text and from LLVM's bitcode, to text and to bitcode."""
        source, theirs, written = self.write("in.ll", text), self.scratch / "llvm.bc", self.scratch / "ours.bc"
        run(llvm("opt", RELEASE), source, "-o", theirs)
        expected = canonical_ir(text, RELEASE)
        for module in (source, theirs):
            with self.subTest(module.name):
                printed = run(ours("opt"), module, "-passes=verify", "-reprint", "-S").stdout
                self.assert_same_text(canonical_ir(printed, RELEASE), expected)
                run(ours("opt"), module, "-passes=verify", "-o", written)
                self.assert_same_text(LAYOUT.sub("", run(llvm("opt", RELEASE), written, "-S").stdout), expected)

    def test_new_words(self) -> None:
        self.assert_survives((INPUTS / "ir" / "llvm23.ll").read_text())

    def test_decimals_are_rounded_to_their_type(self) -> None:
        rng = random.Random(1)
        literals = ["float 16777217.0", "float 16777219.0", "half 2049.000000000000000000001", "double -0x1.8p+3"]
        for name, powers in RANGES.items():
            for power in (*powers, *(rng.randint(*powers) for _ in range(60))):
                digits = rng.randrange(10 ** rng.choice((1, 5, 40)))
                literals.append(f"{name} {rng.choice('+-')}{rng.randint(1, 9)}.{digits}e{power}")
        self.assert_survives("".join(f"@g{i} = global {literal}\n" for i, literal in enumerate(literals)) + IDENT)


class Behaviour(InstrumentationTest):
    def test_random_control_flow(self) -> None:
        self.compare_gen_and_use(0, 200, release=RELEASE)

    def test_lowering(self) -> None:
        module = self.write("random.ll", random_module(2, 40, RELEASE))
        self.assert_same_ir(module, "-passes=pgo-instr-gen,instrprof", "-mtriple=x86_64-pc-linux", release=RELEASE)


class Clang(DifferentialTest):
    def clang(self, *arguments: str) -> None:
        done = run(llvm("clang", RELEASE), "-O2", *arguments, cwd=self.scratch)
        self.assertEqual(done.stderr, "")

    def test_train_merge_and_link(self) -> None:
        self.write("program.c", PROGRAM.read_text().removesuffix("}\n") + "return 0;\n}\n")
        self.write("caller.c", "int program(int, char **);\nint main(int n, char **v) { return program(n, v); }")
        self.clang("-fprofile-generate", "-Dmain=program", "-c", "program.c")
        self.clang("-fprofile-generate", "program.o", "caller.c", "-o", "train")
        expected = run("./train", cwd=self.scratch, env={"LLVM_PROFILE_FILE": "run.profraw"}).stdout
        run(ours("profdata"), "merge", "run.profraw", "-o", "p.profdata", cwd=self.scratch)
        self.clang("-fprofile-use=p.profdata", "-flto=thin", "-g", "-Dmain=program", "-c", "program.c")
        self.clang("-fprofile-use=p.profdata", "-flto=thin", "-S", "-emit-llvm", "caller.c", "-o", "caller.ll")
        run(ours("opt"), "caller.ll", "-passes=verify", "-thinlto-bc", "-o", "caller.o", cwd=self.scratch)

        link = (ours("lto"), "run", "program.o", "caller.o", "-import-instr-limit=100000", "-import-cold-multiplier=1")
        run(*link, "-o", "app", "-thinlto-distributed-indexes", "-thinlto-emit-imports", cwd=self.scratch)
        self.assertEqual((self.scratch / "caller.o.imports").read_text(), "program.o\n")
        for name in ("program", "caller"):
            self.clang("-c", "-x", "ir", f"{name}.o", f"-fthinlto-index={name}.o.thinlto.bc", "-o", f"{name}.native")
        self.clang("program.native", "caller.native", "-o", "app")
        self.assertEqual(run("./app", cwd=self.scratch).stdout, expected)

    def test_what_generated_code_may_call_is_kept(self) -> None:
        self.write("a.c", "double fmod(double a, double b) { return a; }\nint spare(void) { return 1; }\nint main() {}")
        self.clang("-flto=thin", "-c", "a.c")
        resolutions = [f"-r=a.o,{symbol}" for symbol in ("fmod,pl", "spare,pl", "main,plx")]
        run(ours("lto"), "run", "a.o", *resolutions, "-o", "app", cwd=self.scratch)
        self.assertEqual(list(functions((self.scratch / "app.1.ll").read_text())), ["fmod", "main"])
