"""Memory profiles in pgo-profdata and pgo-report, beside llvm-profdata and clang."""

import json
import re
from pathlib import Path

from harness import INPUTS, RELEASES, DifferentialTest, Word, llvm, ours, run
from memory_programs import MemoryProgram

HEAP = INPUTS / "memory" / "heap.cpp"
LINES = ("-O2", "-gmlt", "-fdebug-info-for-profiling")
NO_LIFETIME = "-memprof-ave-lifetime-cold-threshold=0"
HISTOGRAM_ADDRESS = re.compile(r"AccessHistogram: \d+")


def show(program: Path, *words: Word) -> str:
    return HISTOGRAM_ADDRESS.sub("", run(program, "show", "--memory", *words).stdout)


def totals(listing: str, statistic: str) -> list[int]:
    return [int(number) for number in re.findall(rf"{statistic}: +(\d+)", listing)]


class MemoryProfileTest(DifferentialTest):
    def build(self, *flags: Word, name: str = "heap", release: int = 22) -> Path:
        program = self.scratch / name
        profiling = ("-fmemory-profile", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-Wl,--build-id")
        run(llvm("clang++", release), *LINES, *profiling, *flags, HEAP, "-o", program)
        return program

    def train(self, program: Path, *arguments: str) -> Path:
        raw = self.scratch / f"{program.name}{len(arguments)}.raw"
        run(program, *arguments, env={"MEMPROF_OPTIONS": f"log_path={raw}"})
        return next(self.scratch.glob(f"{raw.name}.*")).rename(raw)

    def merge(self, *words: Word, program: Path = ours("profdata"), name: str = "merged") -> Path:
        run(program, "merge", *words, "-o", self.scratch / name)
        return self.scratch / name

    def test_raw_files(self) -> None:
        builds = [["-no-pie"], ["-g", "-gdwarf-4", "-gz", "-mllvm", "-memprof-histogram"], ["-g", "-gsplit-dwarf"]]
        for release in (number for number in RELEASES if number >= 19):
            for flags in builds:
                with self.subTest(release=release, flags=flags):
                    program, theirs = self.build(*flags, release=release), llvm("llvm-profdata", release)
                    raw, binary = self.train(program, "deep"), f"--profiled-binary={program}"
                    twice = self.write("twice.raw", raw.read_bytes() * 2)
                    # LLVM crashes when it adds histograms, and 19 takes the smaller of two maxima.
                    for path in (raw, twice) if release > 19 and "-memprof-histogram" not in flags else (raw,):
                        listing = show(ours("profdata"), f"--llvm-version={release}", binary, path)
                        self.assert_same_text(listing, show(theirs, binary, path))
                    self.assertIn("SymbolName: _ZN5store5BlockC2Ei", listing)
                    expected = self.merge("--memprof-version=2", binary, raw, program=theirs, name="expected")
                    reader = llvm("llvm-profdata")
                    self.assert_same_text(show(reader, self.merge(binary, raw)), show(reader, expected))

    def test_indexed_versions(self) -> None:
        theirs = llvm("llvm-profdata")
        source = self.write("random.yaml", MemoryProgram(1, size=70).profile(with_extras=True))
        counters = INPUTS / "instr" / "gate.proftext"
        for version in (2, 3, 4):
            for words in ([source], ["--memprof-full-schema", source, counters]):
                with self.subTest(version=version, words=words):
                    expected = self.merge(f"--memprof-version={version}", *words, program=theirs, name="expected")
                    actual = self.merge(f"--memprof-version={version}", "--llvm-version=22", *words)
                    self.assertEqual(actual.read_bytes(), expected.read_bytes())
                    self.assert_same_text(show(ours("profdata"), actual), show(theirs, expected))
        newest = self.merge(source, name="newest")
        self.assertIn("CalleeGuids", show(theirs, newest))
        listed = self.write("listed.yaml", show(ours("profdata"), newest))
        self.assertCountEqual(show(theirs, self.merge(listed)).splitlines(), listed.read_text().splitlines())
        plain = show(theirs, self.merge("--memprof-version=3", source)).splitlines()
        for version in (0, 1):
            old = self.merge("--llvm-version=19", f"--memprof-version={version}", source, name="old")
            again = show(theirs, self.merge("--llvm-version=22", old)).splitlines()
            self.assertCountEqual(*([line for line in lines if line[0] != "#"] for lines in (again, plain)))

    def test_no_run_is_lost(self) -> None:
        program = self.build()
        binary, short, deep = f"--profiled-binary={program}", self.train(program), self.train(program, "deep")
        one = show(ours("profdata"), self.merge(binary, deep, name="one"))
        both = show(ours("profdata"), self.merge(binary, short, self.scratch / "one"))
        self.assertEqual(both.count("- Frames:"), one.count("- Frames:"))
        self.assertEqual(totals(both, "TotalSize").count(700), 2)
        weighted = show(ours("profdata"), self.merge(binary, f"--weighted-input=3,{deep}"))
        for statistic in ("AllocCount", "TotalSize", "TotalLifetime", "TotalLifetimeAccessDensity"):
            self.assertEqual(totals(weighted, statistic), [3 * number for number in totals(one, statistic)])
        some, many = (self.merge(binary, *[deep] * count, name=str(count)) for count in (10, 100))
        self.assertEqual(some.stat().st_size, many.stat().st_size)
        self.assertEqual(sum(totals(show(ours("profdata"), many), "TotalSize")), 100 * sum(totals(one, "TotalSize")))

    def test_threads(self) -> None:
        program = self.build()
        inputs = (f"--profiled-binary={program}", *[self.train(program), self.train(program, "deep")] * 10)
        self.assertEqual(self.merge("-j4", *inputs).read_bytes(), self.merge("-j1", *inputs).read_bytes())

    def test_from_profile_to_report(self) -> None:
        program = self.build()
        profile = self.merge(f"--profiled-binary={program}", self.train(program, "deep"))
        compiler = (llvm("clang++"), *LINES, f"-fmemory-profile-use={profile}", "-mllvm", NO_LIFETIME)
        self.assertIn('"memprof"="cold"', run(*compiler, "-S", "-emit-llvm", HEAP, "-o", "-").stdout)

        def report(source: Path, *words: str) -> str:
            folder = self.scratch / f"ir-{source.stem}"
            run(ours("capture"), "--dir", folder, *compiler, "-c", source, "-o", self.scratch / "heap.o")
            return run(ours("report"), "memory", f"--profile={profile}", NO_LIFETIME, folder, *words).stdout

        fresh = json.loads(report(HEAP, "--json"))
        self.assertEqual(fresh["markable"]["bytes"], 4000 + 10 * 100 + 700 + 24)
        self.assertEqual(fresh["unmarkable"]["bytes"], 300)
        self.assertEqual(fresh["matched_with_callers"], fresh["all"])
        self.assertEqual([context["bytes"] for context in fresh["cold_contexts"]], [4000, 700, 300])
        self.assertEqual([frame["line"] for frame in fresh["cold_contexts"][0]["stack"]], [7, 14, 35])
        edited = self.write("edited.cpp", HEAP.read_text().replace("    kept = new", "\n    kept = new"))
        text = report(edited)
        self.assertIn("83.4% of the 6,024 bytes", text)
        self.assertRegex(text, r"Lost: 1,000 bytes in 2 contexts\n.*\n +700 +1 .* moved +main +.*edited.cpp:38\n")

    def test_thin_link(self) -> None:
        program, module = self.build(), self.scratch / "heap.o"
        profile = self.merge(f"--profiled-binary={program}", self.train(program))
        use = (f"-fmemory-profile-use={profile}", "-mllvm", NO_LIFETIME)
        run(llvm("clang++"), *LINES, *use, "-flto=thin", "-c", HEAP, "-o", module)
        for flags in ([], ["-supports-hot-cold-new"]):
            link = run(ours("lto"), "run", module, "-thinlto-distributed-indexes", *flags, "-o", self.scratch / "out")
            self.assertIn("does not clone the contexts", link.stderr)
            back_end = ("-O2", f"-fthinlto-index={module}.thinlto.bc", "-mllvm", "-optimize-hot-cold-new")
            code = run(llvm("clang++"), *back_end, "-S", "-x", "ir", module, "-o", "-").stdout
            self.assertEqual("hot_cold_t" in code, bool(flags))

    def test_wrong_programs(self) -> None:
        def refusal(*words: Word) -> str:
            return run(ours("profdata"), "merge", *words, "-o", self.scratch / "out", status=1).stderr

        program, other = self.build(), self.build("-O1", "-Wl,--build-id=0x12345678", name="other")
        raw = self.train(program)
        self.assertIn("--profiled-binary=", refusal(raw))
        self.assertRegex(refusal(f"--profiled-binary={other}", raw), "from build id [0-9a-f]{40}, .* build id 12345678")
        run(llvm("llvm-strip"), program)
        self.assertRegex(refusal(f"--profiled-binary={program}", raw), "stripped.*--profiled-binary")
        nameless = self.build("-Wl,--build-id=none", name="nameless")
        raw = self.train(nameless)
        self.assertIn("TotalSize: 4000", show(ours("profdata"), f"--profiled-binary={nameless}", raw))
        self.assertRegex(refusal(f"--profiled-binary={other}", raw), r"with \d+ bytes of code, and that file has \d+")
        self.assertFalse((self.scratch / "out").exists())
