"""pgo-profdata beside llvm-profdata, on random profiles and on those of a real program."""

import itertools
import random
import struct
from pathlib import Path

from harness import INPUTS, RELEASES, DifferentialTest, Word, llvm, ours, run
from instr_profiles import (
    IR,
    Function,
    as_raw,
    as_text,
    random_program,
    random_run,
    random_traces,
)

PROFDATA = ours("profdata")
RAW_VERSIONS = {14: 8, 15: 8, 16: 8, 17: 8, 18: 9, 19: 10, 20: 10, 21: 10, 22: 10, 23: 11}
LISTINGS = (
    "--all-functions --counts --ic-targets --memop-sizes --detailed-summary",
    "--showcs --function=helper --counts --topn=9",
    "--topn=25 --value-cutoff=2 --detailed-summary --detailed-summary-cutoffs=999999,500000,123456",
    "--list-below-cutoff --value-cutoff=100",
    "--covered",
    "--text --all-functions",
)


class ProfdataTest(DifferentialTest):
    def merged(self, tool: Path, *words: Word) -> bytes:
        run(tool, "merge", *words, "-o", self.scratch / "merged")
        return (self.scratch / "merged").read_bytes()

    def assert_same_merge(self, *words: Word) -> None:
        expected = self.merged(llvm("llvm-profdata"), "-j", "1", *words)
        actual = self.merged(PROFDATA, "--llvm-version=22", *words)
        if "--text" in words:
            self.assert_same_text(actual.decode(), expected.decode())
        self.assertTrue(actual == expected, f"merging {words} gives other bytes")

    def assert_same_listing(self, *words: Word, release: int = 22) -> None:
        only_ours = [f"--llvm-version={release}"] if release != 22 else []
        expected = run(llvm("llvm-profdata", release), *words).stdout
        self.assertTrue(expected)
        self.assert_same_text(run(PROFDATA, *words, *only_ours).stdout, expected, f"{words} of {release}")

    def runs(self, seed: int, size: int, count: int, bitmaps: bool = True) -> list[Path]:
        """Bitmaps come in raw files, because LLVM's text reader carries one over into the next record."""
        rng = random.Random(seed)
        program = random_program(rng, size, bitmaps)
        runs = [random_run(rng, program) for _ in range(count)]
        files = [as_raw(each, variant=IR | 1 << 57) if bitmaps else as_text(each, ":csir\n") for each in runs]
        return [self.write(f"{seed}-{number}", file) for number, file in enumerate(files)]


class Merging(ProfdataTest):
    def test_bytes_at_every_size_where_the_table_grows(self) -> None:
        for size in (1, 2, 3, 6, 11, 12, 23, 24, 47, 48, 49, 95, 96, 191, 192, 800):
            self.assert_same_merge(*self.runs(size, size, 1 + size % 3))

    def test_a_profile_large_enough_for_threads(self) -> None:
        self.assert_same_merge(*self.runs(1, 9000, 1))
        self.assert_same_merge(*self.runs(1, 9000, 1, bitmaps=False))
        indexed = (self.scratch / "merged").rename(self.scratch / "large")
        self.assert_same_merge("--text", indexed)
        self.assert_same_listing("show", "--all-functions", "--counts", "--detailed-summary", indexed)

    def test_functions_that_share_their_counters(self) -> None:
        """Adding to one must not change the other."""
        raw = as_raw([Function("a", 1, [5]), Function("b", 1, [7])])
        own, shared = (struct.pack("<Q", 0x9000 + offset - 64) for offset in (8, 0))
        file = self.write("shared", raw.replace(own, shared))
        self.assert_same_merge(f"--weighted-input=3,{file}", file)
        self.assertEqual(self.merged(PROFDATA, "--text", file, file).split().count(b"10"), 2)

    def test_flags(self) -> None:
        files = self.runs(2, 60, 2) + self.runs(3, 20, 1)
        for flags in (["--text"], ["--sparse"], ["--function=^_ZN.*[0-4]$", "--no-function=erase"]):
            self.assert_same_merge(*flags, *files)
        self.assert_same_merge(f"--weighted-input=7,{files[0]}", "-f", self.write("list", f"2,{files[0]}\n{files[1]}"))

    def test_every_part_of_the_text_format(self) -> None:
        profile = INPUTS / "instr" / "everything.proftext"
        for flags in ([], ["--text"], ["--temporal-profile-max-trace-length=2"]):
            self.assert_same_merge("--keep-vtable-symbols", *flags, profile, profile)
        one_trace = run(ours("profdata"), "merge", "--text", "--temporal-profile-trace-reservoir-size=1", profile)
        self.assertIn("# Num Temporal Profile Traces:\n1\n", one_trace.stdout)
        self.assert_same_listing("show", "--all-functions", "--show-vtables", "--temporal-profile-traces", profile)

    def test_raw_formats(self) -> None:
        rng = random.Random(4)
        for version, order, bits in itertools.product(range(5, 12), "<>", (32, 64)):
            program = random_program(rng, 40, bitmaps=version >= 9)
            runs = [random_run(rng, program), random_run(rng, random_program(rng, 5))]
            raw = self.write("raw", b"".join(as_raw(functions, version, order, bits) for functions in runs))
            actual = self.merged(PROFDATA, "--text", raw).decode()
            text = self.write("text", as_text(runs[0] + runs[1]))
            self.assert_same_text(actual, self.merged(PROFDATA, "--text", text).decode(), f"{version}{order}{bits}")
            # LLVM checks the test's encoder, where it can: it does not swap the bytes of call targets in every release.
            for release in RELEASES:
                if RAW_VERSIONS[release] == version and (order == "<" or version == 10):
                    self.assert_same_text(actual, self.merged(llvm("llvm-profdata", release), "--text", raw).decode())

    def test_each_release_reads_what_we_write_for_it(self) -> None:
        files = self.runs(5, 70, 2, bitmaps=False)
        for release in RELEASES:
            theirs = llvm("llvm-profdata", release)
            expected = self.merged(theirs, "--text", *files).decode()
            our_file = self.write("ours", self.merged(PROFDATA, f"--llvm-version={release}", *files))
            self.assert_same_text(self.merged(theirs, "--text", our_file).decode(), expected)
            their_file = self.write("theirs", self.merged(theirs, *files))
            self.assert_same_text(self.merged(PROFDATA, "--text", their_file).decode(), expected)


class Listing(ProfdataTest):
    def test_show(self) -> None:
        files = self.runs(6, 50, 2, bitmaps=False)
        for release in RELEASES:
            indexed = self.write("indexed", self.merged(llvm("llvm-profdata", release), *files))
            for flags in LISTINGS:
                self.assert_same_listing("show", *flags.split(), indexed, release=release)

    def test_overlap(self) -> None:
        rng = random.Random(7)
        program = random_program(rng, 80)
        changed = [random_run(rng, program)[: len(program) - 10], random_run(rng, program)[5:]]
        for function in changed[1][::7]:
            function.counters = [*function.counters, 5]
        base, test = (self.write(name, as_text(side)) for name, side in zip(("base", "test"), changed))
        for release, flags in itertools.product(RELEASES, ("--instr", "--cs", "--value-cutoff=200", "--function=main")):
            self.assert_same_listing("overlap", flags, base, test, release=release)

    def test_order(self) -> None:
        for seed, (size, count) in enumerate([(1, 2), (9, 3), (70, 20), (400, 2), (1500, 25)]):
            traces = self.write("traces", random_traces(random.Random(seed), size, count))
            self.assert_same_listing("order", f"--num-test-traces={seed % 2}", traces)

    def test_vector_instructions_change_nothing(self) -> None:
        traces = self.write("traces", random_traces(random.Random(5), 400, 9))
        expected = run(llvm("llvm-profdata"), "order", traces).stdout
        for missing in "-AVX512BW", "-AVX512BW,-AVX2":
            narrow = run(PROFDATA, "order", traces, env={"GLIBC_TUNABLES": f"glibc.cpu.hwcaps={missing}"})
            self.assert_same_text(narrow.stdout, expected, missing)


class RealProgram(ProfdataTest):
    SOURCE = INPUTS / "instr" / "shapes.cpp"

    def train(self, *flags: str, release: int = 22) -> list[Path]:
        program = self.scratch / "program"
        run(llvm("clang++", release), "-std=c++17", *flags, self.SOURCE, "-o", program)
        files = [self.scratch / f"{number}.profraw" for number in range(3)]
        for number, file in enumerate(files):
            run(program, *"x" * number, env={"LLVM_PROFILE_FILE": str(file)})
        return files

    def test_variants(self) -> None:
        for variant in (
            "-enable-vtable-value-profiling -pgo-instrument-loop-entries",
            "-pgo-temporal-instrumentation -pgo-instrument-entry",
            "-pgo-temporal-instrumentation -pgo-block-coverage",
            "-pgo-function-entry-coverage",
        ):
            flags = [word for flag in variant.split() for word in ("-mllvm", flag)]
            files = self.train("-O1", "-fprofile-generate", *flags)
            self.assert_same_merge("--keep-vtable-symbols", *files)
            self.assert_same_listing("order", self.scratch / "merged")
            everything = f"{LISTINGS[0]} --show-vtables --binary-ids --profile-version --temporal-profile-traces"
            for file in (files[1], self.scratch / "merged"):
                self.assert_same_listing("show", *everything.split(), file)

    def test_clang_and_llvm_cov_take_our_output(self) -> None:
        for release in RELEASES:
            conditions = ["-fcoverage-mcdc"] if RAW_VERSIONS[release] >= 9 else []
            files = self.train("-fprofile-instr-generate", "-fcoverage-mapping", *conditions, release=release)
            profiles = [
                self.write("ours", self.merged(PROFDATA, *files)),
                self.write("theirs", self.merged(llvm("llvm-profdata", release), *files)),
            ]
            export = [llvm("llvm-cov", release), "export", self.scratch / "program"]
            self.assert_same_text(*(run(*export, f"-instr-profile={profile}").stdout for profile in profiles))
            build = [llvm("clang++", release), "-std=c++17", "-Werror", "-S", "-emit-llvm", self.SOURCE, "-o", "-"]
            actual, expected = (run(*build, f"-fprofile-instr-use={profile}").stdout for profile in profiles)
            self.assertIn("function_entry_count", actual)
            self.assert_same_text(actual, expected)
