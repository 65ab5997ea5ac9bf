"""pgo-instr-gen, pgo-instr-use and their analyses beside opt.

PGOKIT_FUNCTIONS=50000 makes the run on random control flow that long.
"""

import os
import re
from pathlib import Path

from harness import INPUTS, RELEASES, DifferentialTest, Word, canonical_ir, functions, llvm, ours, run
from random_cfg import random_module, random_profile, trained_profile

FUNCTIONS = int(os.environ.get("PGOKIT_FUNCTIONS", "300"))
BATCH = 1000
GEN, USE = "-passes=pgo-instr-gen", "-passes=pgo-instr-use"
PROGRAM = INPUTS / "instr" / "machine.c"


class InstrumentationTest(DifferentialTest):
    def index(self, text: str, release: int = 22) -> str:
        """The flag that names the indexed form of a text profile. Later releases read what 22 writes."""
        profile = self.scratch / "p.profdata"
        run(llvm("llvm-profdata", min(release, 22)), "merge", self.write("p.proftext", text), "-o", profile)
        return f"-pgo-test-profile-file={profile}"

    def compare(self, *arguments: Word, release: int = 22, any_order: bool = False) -> str:
        """Both tools write the same module and the same messages. Returns the module."""
        actual = run(ours("opt"), f"--llvm-version={release}", *arguments, "-S")
        expected = run(llvm("opt", release), *arguments, "-S")
        self.assert_same_module(actual.stdout, expected.stdout, release)
        messages = (
            "".join(sorted(side.stderr.splitlines(True))) if any_order else side.stderr for side in (actual, expected)
        )
        self.assert_same_text(*messages, "standard error")
        return expected.stdout

    def compare_gen_and_use(
        self, seed: int, size: int, *flags: str, release: int = 22, any_order: bool = False
    ) -> None:
        coverage = "-pgo-block-coverage" in flags  # LLVM crashes on a covered catchswitch
        module = self.write("random.ll", random_module(seed, size, release, funclets=not coverage))
        instrumented = self.compare(module, GEN, *flags, release=release)
        profile = random_profile(seed, instrumented, ":ir\n:single_byte_coverage" if coverage else ":ir")
        annotated = self.compare(
            module, USE, self.index(profile, release), *flags, release=release, any_order=any_order
        )
        self.assertGreater(annotated.count("function_entry_count"), 1)


class RandomControlFlow(InstrumentationTest):
    def test_analyses(self) -> None:
        for release in RELEASES:
            module = self.write("random.ll", random_module(1, 200, release))
            for analysis in ("branch-prob", "block-freq"):
                with self.subTest(release=release, analysis=analysis):
                    words = (module, f"-passes=print<{analysis}>", "-disable-output")
                    actual = run(ours("opt"), f"--llvm-version={release}", *words).stderr
                    self.assert_same_text(actual, run(llvm("opt", release), *words).stderr)

    def test_gen_and_use(self) -> None:
        for release in RELEASES:
            for seed in range(0, FUNCTIONS, BATCH):
                with self.subTest(release=release, seed=seed):
                    self.compare_gen_and_use(seed, min(BATCH, FUNCTIONS - seed), release=release)

    def test_variants(self) -> None:
        for flags in (
            "-pgo-instrument-entry -pgo-warn-misexpect -misexpect-tolerance=10 -pgo-warn-missing-function",
            "-pgo-instrument-loop-entries -icp-max-annotations=1 -memop-max-annotations=2 -no-pgo-warn-mismatch",
            "-pgo-block-coverage -pgo-verify-bfi",
            "-pgo-block-coverage -pgo-instrument-entry",
            "-pgo-instr-select=false -pgo-instr-memop=false -pgo-function-size-threshold=9 -pgo-trace-func-hash=f1",
            "-disable-vp -pgo-fix-entry-count=false -pgo-critical-edge-threshold=5",
            "-static-func-full-module-prefix=false -pgo-memop-optimize-memcmp-bcmp=false",
            "-pgo-view-counts=text -print-bpi -print-bfi -no-pgo-warn-mismatch-comdat-weak=false",
        ):
            with self.subTest(flags):
                self.compare_gen_and_use(2, 40, *flags.split())

    def test_dumps_and_remarks(self) -> None:
        flags = "-pgo-view-raw-counts=text -pgo-emit-branch-prob -pass-remarks=pgo|misexpect -pass-remarks-analysis=pgo"
        self.compare_gen_and_use(3, 40, *flags.split(), any_order=True)
        self.compare_gen_and_use(3, 40, "-pgo-verify-hot-bfi", "-pass-remarks-analysis=pgo", any_order=True)

    def test_old_hash(self) -> None:
        self.compare_gen_and_use(4, 40, "-pgo-instr-old-cfg-hashing", release=14)

    def test_threads_change_nothing(self) -> None:
        module = self.write("random.ll", random_module(5, 400, 22))
        profile = self.index(random_profile(5, run(ours("opt"), module, GEN, "-S").stdout))
        for words in ((GEN,), (USE, profile)):
            one, many = (run(ours("opt"), module, *words, threads, "-S") for threads in ("-j1", "-j4"))
            self.assert_same_text(many.stdout + many.stderr, one.stdout + one.stderr)


class SpecialFunctions(InstrumentationTest):
    def test_gen(self) -> None:
        for flags in (
            "",
            "-do-comdat-renaming",
            "-enable-vtable-value-profiling",
            "-pgo-function-entry-coverage",
            "-pgo-temporal-instrumentation",
            "-pgo-temporal-instrumentation -pgo-block-coverage",
            "-pgo-instrument-cold-function-only -pgo-treat-unknown-as-cold -profile-correlate=debug-info",
            "-mtriple=x86_64-apple-macosx10.15 -do-comdat-renaming",
        ):
            with self.subTest(flags):
                self.compare(INPUTS / "instr" / "special.ll", GEN, *flags.split())

    def test_use_after_renaming(self) -> None:
        module = INPUTS / "instr" / "special.ll"
        instrumented = run(llvm("opt"), module, GEN, "-do-comdat-renaming", "-S").stdout
        self.compare(module, USE, self.index(random_profile(6, instrumented)), "-do-comdat-renaming")


class CounterPlacement(InstrumentationTest):
    """The profile is indexed by LLVM 22, so only its counts tell which release placed them."""

    def setUp(self) -> None:
        super().setUp()
        self.text = random_module(7, 300, 15).replace("internal ", "")  # their names differ by release
        self.module = self.write("random.ll", self.text)

    def train(self, release: int) -> tuple[str, ...]:
        instrumented = run(ours("opt"), f"--llvm-version={release}", self.module, GEN, "-S").stdout
        return USE, self.index(trained_profile(7, instrumented)), "-disable-vp", "-S"

    def named(self, release: int) -> Path:
        return self.write("named.ll", f'{self.text}!llvm.ident = !{{!1}}\n!1 = !{{!"clang version {release}.0.0"}}\n')

    def weights(self, module: str) -> list[str]:
        return [
            " ".join(re.findall(r'!"(?:branch_weights|function_entry_count)".*?}', body))
            for body in functions(module).values()
        ]

    def test_the_counts_decide(self) -> None:
        for trained, other, placement in ((17, 22, "LLVM 17 and earlier"), (22, 17, "LLVM 18 and later")):
            use = self.train(trained)
            right = run(ours("opt"), self.module, *use, f"--llvm-version={trained}")
            wrong = run(ours("opt"), self.module, *use, f"--llvm-version={other}")
            self.assertNotEqual(self.weights(wrong.stdout), self.weights(right.stdout))
            self.assertNotIn("placement", wrong.stderr)
            # Remarks cannot be taken back, so with them the pass asks before it annotates.
            for more in ((), ("-pass-remarks=pgo",)):
                with self.subTest(trained=trained, more=more):
                    overruled = run(ours("opt"), self.named(other), *use, *more)
                    self.assertIn(f"counter placement of {placement}", overruled.stderr)
                    self.assertEqual(self.weights(overruled.stdout), self.weights(right.stdout))
            self.assertNotIn("placement", run(ours("opt"), self.named(trained), *use).stderr)
            self.assertEqual("placement" in run(ours("opt"), self.module, *use).stderr, trained == 17)

    def test_noise_decides_nothing(self) -> None:
        profile = self.index(random_profile(8, run(ours("opt"), self.module, GEN, "-S").stdout))
        for module in (self.module, self.named(22)):
            self.assertNotIn("placement", run(ours("opt"), module, USE, profile, "-S").stderr)


class WholeProgram(InstrumentationTest):
    def execute(self, module: Word, release: int, *flags: str) -> str:
        program = self.scratch / "program"
        run(llvm("clang", release), "-O1", "-w", *flags, module, "-o", program)
        return run(program, env={"LLVM_PROFILE_FILE": str(self.scratch / "run.profraw")}).stdout

    def compile(self, release: int) -> Path:
        module = self.scratch / "machine.ll"
        flags = ("-O2", "-g", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm")
        run(llvm("clang", release), *flags, PROGRAM, "-o", module)
        return module

    def test_train_merge_annotate_and_compile(self) -> None:
        for release in RELEASES:
            with self.subTest(release=release):
                module, profile = self.compile(release), self.scratch / "p.profdata"
                printed = self.execute(module, release)
                instrumented = self.write("gen.ll", run(ours("opt"), module, GEN, "-S").stdout)
                self.assertEqual(self.execute(instrumented, release, "-fprofile-instr-generate"), printed)
                run(ours("profdata"), "merge", f"--llvm-version={release}", self.scratch / "run.profraw", "-o", profile)
                use = (module, USE, f"-pgo-test-profile-file={profile}")
                self.compare(*use, release=release)
                annotated = run(ours("opt"), *use, "-S").stdout
                self.assertIn('!"branch_weights", i32 5000, i32 1}', annotated)
                self.assertIn('!"VP", i32 0', annotated)
                self.assertEqual(self.execute(self.write("use.ll", annotated), release), printed)

    def around(self, name: str, *flags: Word) -> tuple[Path, str]:
        """The module before and after the last run of a pass in LLVM's -O2 pipeline."""
        printing = (f"-print-before={name}", f"-print-after={name}", "-print-module-scope", "-disable-output")
        dumps = run(llvm("opt"), self.compile(22), "-passes=default<O2>", *flags, *printing).stderr
        *_, before, after = re.split(r"^; \*\*\* IR Dump.*\n", dumps, flags=re.M)
        return self.write("before.ll", before), after

    def test_context_sensitive(self) -> None:
        before, after = self.around(
            "ctx-instr-gen", "-cspgo-kind=cspgo-instr-gen-pipeline", "-cs-profilegen-file=cs.profraw"
        )
        self.assert_same_module(run(ours("opt"), before, "-passes=pgo-instr-gen<cs>", "-S").stdout, after)
        profile = self.index(trained_profile(9, after).replace(":ir", ":csir"))
        pipeline = (
            "-pgo-kind=pgo-instr-use-pipeline",
            "-cspgo-kind=cspgo-instr-use-pipeline",
            f"-profile-file={self.scratch}/p.profdata",
        )
        before, after = self.around("pgo-instr-use", *pipeline, "-disable-vp", "-no-pgo-warn-mismatch")
        self.assertIn("branch_weights", after)
        annotated = run(ours("opt"), before, "-passes=pgo-instr-use<cs>", profile, "-disable-vp", "-S").stdout
        # LLVM goes on numbering new names where its earlier passes left off, which the text does not tell.
        actual, expected = (
            re.sub(r"(\.split|merge|ind|_crit_edge)\d+", r"\1", canonical_ir(side)) for side in (annotated, after)
        )
        self.assert_same_text(actual, expected)
