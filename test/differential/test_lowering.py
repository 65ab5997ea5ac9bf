"""instrprof and pgo-memop-opt beside opt, and a program that goes through the whole loop without it."""

import random
import re
from pathlib import Path

from harness import INPUTS, RELEASES, DifferentialTest, Word, llvm, ours, run
from random_cfg import random_module

LOWER, MEMOP = "-passes=instrprof", "-passes=pgo-memop-opt"
BOTH = "-passes=pgo-instr-gen,instrprof"
SPECIAL, COVERED, PROGRAM = (INPUTS / "instr" / name for name in ("special.ll", "covered.cpp", "machine.c"))
PLAIN_IR = ("-O2", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names", "-emit-llvm")
PROMOTE = "-do-counter-promotion -skip-ret-exit-block=false"


class LoweringTest(DifferentialTest):
    def compile(self, source: Path, *flags: str, release: int = 22) -> Path:
        module = self.scratch / "module.ll"
        run(llvm("clang", release), *PLAIN_IR, "-S", *flags, source, "-o", module)
        return module

    def compare_each(self, module: Path, passes: str, *flag_sets: str) -> None:
        """Each set of flags gives opt's module, and a module that no earlier set gave."""
        seen = set()
        for flags in flag_sets:
            with self.subTest(flags):
                actual = run(ours("opt"), "--llvm-version=22", module, passes, *flags.split(), "-S")
                expected = run(llvm("opt"), module, passes, *flags.split(), "-S")
                self.assert_same_module(actual.stdout, expected.stdout)
                self.assert_same_text(actual.stderr, expected.stderr, "standard error")
                self.assertFalse(expected.stdout in seen, "the flags change nothing here")
                seen.add(expected.stdout)


class Lowering(LoweringTest):
    def random_code(self, seed: int, size: int, release: int = 22) -> Path:
        return self.write("random.ll", random_module(seed, size, release, funclets=seed % 2 == 0))

    def test_each_release(self) -> None:
        for release in RELEASES:
            with self.subTest(release=release):
                self.assert_same_ir(self.random_code(2, 60, release), BOTH, "-mtriple=x86_64-pc-linux", release=release)
                self.assert_same_ir(self.compile(COVERED, "-g", release=release), BOTH, release=release)

    def test_updates(self) -> None:
        self.compare_each(
            self.random_code(1, 30),
            BOTH,
            "-instrprof-atomic-counter-update-all -enable-name-compression=false -vp-static-alloc=false",
            "-atomic-first-counter -runtime-counter-relocation -pgo-temporal-instrumentation -vp-counters-per-site=2.5",
            "-pgo-block-coverage -conditional-counter-update -pgo-temporal-instrumentation",
            "-sampled-instrumentation",
            "-sampled-instrumentation -sampled-instr-period=1009 -sampled-instr-burst-duration=1",
            "-sampled-instrumentation -sampled-instr-period=70000",
        )

    def test_promotion(self) -> None:
        module = self.scratch / "loops.ll"
        run(llvm("opt"), self.random_code(4, 150), "-passes=loop-simplify", "-S", "-o", module)
        many = "-speculative-counter-promotion-max-exiting=50"
        self.compare_each(
            module,
            BOTH,
            "-do-counter-promotion",
            f"{PROMOTE} {many} -runtime-counter-relocation",
            f"{PROMOTE} {many} -speculative-counter-promotion-to-loop -max-counter-promotions-per-loop=3",
            f"{PROMOTE} {many} -speculative-counter-promotion-to-loop -max-counter-promotions-per-loop=3"
            " -iterative-counter-promotion=false",
            f"{PROMOTE} -atomic-counter-update-promoted -max-counter-promotions=2",
        )

    def test_targets(self) -> None:
        self.compare_each(
            SPECIAL,
            BOTH,
            "",
            "-hash-based-counter-split=false",
            "-do-comdat-renaming",
            "-disable-vp -profile-correlate=binary",
            "-disable-vp -profile-correlate=debug-info",
            "-disable-vp -profile-correlate=debug-info -mtriple=arm64-apple-macosx14",
            *(
                f"-mtriple={triple}"
                for triple in (
                    "arm64-apple-macosx14 x86_64-pc-windows-msvc x86_64-unknown-freebsd x86_64-unknown-fuchsia "
                    "i686-unknown-linux-gnu riscv64-unknown-linux-gnu powerpc64le-unknown-linux-gnu wasm32-unknown-wasi"
                ).split()
            ),
        )

    def test_front_end(self) -> None:
        coverage = ("-g", "-fprofile-instr-generate", "-fcoverage-mapping", "-fcoverage-mcdc")
        self.compare_each(
            self.compile(COVERED, *coverage),
            LOWER,
            "",
            "-instrprof-atomic-counter-update-all -runtime-counter-relocation",
            "-profile-correlate=binary",
            "-profile-correlate=debug-info",
            PROMOTE,
        )
        self.compare_each(self.compile(COVERED, *coverage, "--target=x86_64-pc-windows-msvc"), LOWER, "")

    def test_bitcode(self) -> None:
        coverage = ("-g", "-fprofile-instr-generate", "-fcoverage-mapping", "-fcoverage-mcdc")
        module, results = self.scratch / "module.bc", [self.scratch / name for name in ("ours.bc", "llvm.bc")]
        run(llvm("llvm-as"), self.compile(COVERED, *coverage), "-o", module)
        for flags in ("-runtime-counter-relocation -sampled-instrumentation", "-profile-correlate=debug-info"):
            for program, result in zip((ours("opt"), llvm("opt")), results):
                run(program, module, LOWER, *flags.split(), "-o", result)
            actual, expected = (run(llvm("llvm-dis"), result, "-o", "-").stdout for result in results)
            self.assert_same_module(actual, expected)

    def test_vtables_and_large_code(self) -> None:
        module = self.compile(COVERED, "-flto", "-fwhole-program-vtables", "-mcmodel=large")
        self.compare_each(module, BOTH, "", "-enable-vtable-value-profiling")

    def test_inlined_probes(self) -> None:
        module = self.scratch / "inlined.ll"
        run(llvm("opt"), self.compile(COVERED, "-g"), "-passes=pgo-instr-gen,inline", "-disable-vp", "-S", "-o", module)
        self.compare_each(module, LOWER, "")


class MemoryOperations(LoweringTest):
    def profiled_sizes(self, seed: int, release: int) -> Path:
        """Random control flow with an entry count, and a profile of sizes on each memset and memcmp."""
        rng = random.Random(seed)

        def add_sizes(call: re.Match[str]) -> str:
            sizes = rng.sample((0, 1, 2, 7, 8, 9, 16, 17, 64, 128, 256, 513), rng.randint(1, 6))
            counts = sorted((rng.choice((1, 30, 900, 2000, 10**4, 10**10)) for _ in sizes), reverse=True)
            total = sum(counts) + 500 * (len(sizes) > 3)  # as if some had been cut off
            pairs = ", ".join(f"i64 {size}, i64 {count}" for size, count in zip(sizes, counts))
            return f'{call[0]}, !prof !{{!"VP", i32 1, i64 {total}, {pairs}}}'

        text = random_module(seed, 200, release, funclets=False).replace("call void @plain()\n", "MEMSET\n")
        memset = re.search(r"call void @llvm.memset.*", text)
        assert memset
        text = re.sub(r"call \w+ @(llvm.memset|memcmp).*", add_sizes, text.replace("MEMSET", memset[0]))
        text = re.sub(r"^(define .*) \{$", r'\1 !prof !{!"function_entry_count", i64 50000} {', text, flags=re.M)
        return self.write("sizes.ll", text)

    def test_each_release(self) -> None:
        for release in RELEASES:
            with self.subTest(release=release):
                self.assert_same_ir(self.profiled_sizes(1, release), MEMOP, release=release)

    def test_flags_and_remarks(self) -> None:
        self.compare_each(
            self.profiled_sizes(2, 22),
            MEMOP,
            "-pass-remarks=memop -pass-remarks-with-hotness",
            "-pgo-memop-scale-count=false -pgo-memop-max-version=1",
            "-pgo-memop-count-threshold=10 -pgo-memop-percent-threshold=5 -pgo-memop-max-version=0",
            "-memop-value-prof-max-opt-size=256 -pgo-memop-optimize-memcmp-bcmp=false",
            "-disable-memop-opt",
        )


class WholeLoop(LoweringTest):
    def execute(self, module: Path, release: int, *link_flags: Word) -> str:
        code, program = self.scratch / "program.o", self.scratch / "program"
        run(llvm("llc", release), "-O0", "-filetype=obj", "-relocation-model=pic", module, "-o", code)
        run(llvm("clang", release), code, *link_flags, "-o", program)
        return run(program, env={"LLVM_PROFILE_FILE": str(self.scratch / "run.profraw")}).stdout

    def transform(self, module: Path, *arguments: Word) -> Path:
        result = self.scratch / "result.bc"
        run(ours("opt"), module, *arguments, "-o", result)
        return result

    def test_only_llc_and_the_linker(self) -> None:
        for release in RELEASES:
            with self.subTest(release=release):
                module, profile = self.scratch / "module.bc", self.scratch / "p.profdata"
                run(llvm("clang", release), *PLAIN_IR, "-g", "-c", PROGRAM, "-o", module)
                printed = self.execute(module, release)
                lowered = self.transform(module, BOTH, *PROMOTE.split())
                self.assertEqual(self.execute(lowered, release, "-fprofile-generate"), printed)
                run(ours("profdata"), "merge", self.scratch / "run.profraw", "-o", profile)
                annotated = self.transform(
                    module, "-passes=pgo-instr-use,pgo-icall-prom,pgo-memop-opt", f"-pgo-test-profile-file={profile}"
                )
                self.assertEqual(self.execute(annotated, release), printed)
                text = run(llvm("opt", release), annotated, "-S").stdout
                self.assertIn('!"branch_weights", i32 5000, i32 1}', text)
                self.assertIn("if.true.direct_targ", text)
