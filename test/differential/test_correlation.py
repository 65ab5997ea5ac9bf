"""Raw profiles that leave their functions in the program, beside llvm-profdata."""

from pathlib import Path

from harness import INPUTS, RELEASES, DifferentialTest, Word, llvm, ours, run

MACHINE = INPUTS / "instr" / "machine.c"
KINDS = {
    "debug-info": ("-g", "-fprofile-generate", "-mllvm", "-profile-correlate=debug-info", "-mllvm", "-disable-vp"),
    "binary-file": ("-fprofile-instr-generate", "-mllvm", "-profile-correlate=binary"),
}
DECISION = """int decide(int a, int b) { return a && b; }
int (*volatile call)() = decide;
__attribute__((constructor)) static void start(void) { call(1, 0); call(1, 1); }
"""


class CorrelationTest(DifferentialTest):
    def train(self, kind: str, *flags: Word, name: str = "program", release: int = 22) -> tuple[Path, Path]:
        """Returns the program and its raw profile."""
        program, raw = self.scratch / name, self.scratch / f"{name}.profraw"
        run(llvm("clang", release), "-O1", "-Wl,--build-id", *KINDS[kind], *flags, MACHINE, "-o", program)
        run(program, env={"LLVM_PROFILE_FILE": str(raw)})
        return program, raw

    def merged(self, *words: Word, program: Path = ours("profdata")) -> str:
        return run(program, "merge", "--text", *words, "-o", "-").stdout

    def refusal(self, *words: Word) -> str:
        return run(ours("profdata"), "merge", *words, "-o", self.scratch / "out", status=1).stderr

    def test_same_as_llvm(self) -> None:
        builds = [
            ("debug-info", "-gdwarf-5"),
            ("debug-info", "-gdwarf-4 -gz=zlib -no-pie"),
            ("debug-info", f"-gz=zstd --ld-path={llvm('ld.lld')} -gdwarf64 -ffunction-sections -Wl,--gc-sections"),
            ("debug-info", "-mllvm -pgo-block-coverage"),
            ("binary-file", "-fcoverage-mapping"),
        ]
        for release in (number for number in RELEASES if number >= 19):
            for kind, flags in builds:
                with self.subTest(release=release, kind=kind, flags=flags):
                    program, raw = self.train(kind, *flags.split(), release=release)
                    words = (f"--{kind}={program}", raw, f"--weighted-input=3,{raw}")
                    theirs = llvm("llvm-profdata", release)
                    self.assert_same_text(self.merged(*words), self.merged(*words, program=theirs))
                    self.assertIn("\nmain\n", self.merged(*words))
                    listings = ["--show-format=yaml", "--show-prof-sym-list --detailed-summary"]
                    for listing in listings if kind == "debug-info" else []:
                        actual, expected = (
                            run(tool, "show", f"--debug-info={program}", *listing.split()).stdout
                            for tool in (ours("profdata"), theirs)
                        )
                        self.assert_same_text(actual, expected)

    def test_bitmaps_are_kept(self) -> None:
        """LLVM drops them, so the judge is the same program without correlation."""
        source = self.write("decide.c", DECISION)
        flags = ("-w", "-fcoverage-mapping", "-fcoverage-mcdc", source)
        program, raw = self.train("binary-file", *flags)
        plain = self.scratch / "plain"
        run(llvm("clang"), "-O1", "-fprofile-instr-generate", *flags, MACHINE, "-o", plain)
        run(plain, env={"LLVM_PROFILE_FILE": f"{plain}.profraw"})
        expected = self.merged(f"{plain}.profraw", program=llvm("llvm-profdata"))
        self.assertIn("Bitmap Byte Values", expected)
        self.assert_same_text(self.merged(f"--binary-file={program}", raw), expected)

    def test_finding_the_program(self) -> None:
        program, raw = self.train("debug-info", "-Wl,--build-id=0xabcdef12")
        other, other_raw = self.train("binary-file", name="other")
        expected = self.merged(f"--debug-info={program}", raw, program=llvm("llvm-profdata"))
        debug = self.scratch / "store" / ".build-id" / "ab" / "cdef12.debug"
        debug.parent.mkdir(parents=True)
        run(llvm("llvm-objcopy"), "--only-keep-debug", program, debug)
        run(llvm("llvm-strip"), program, other)
        store = f"--debug-file-directory={self.scratch / 'store'}"
        for words in ([f"--debug-info={debug}"], [store, "--correlate=debug-info"], [f"--debug-info={program}", store]):
            self.assertEqual(self.merged(*words, raw), expected)
        self.assertRegex(self.refusal(f"--debug-info={program}", raw), "stripped.*--debug-info")
        self.assertRegex(self.refusal(f"--binary-file={other}", other_raw), "stripped.*--binary-file")
        self.assertRegex(self.refusal(store, other_raw), "build id [0-9a-f]{40}, which is in none")
        run(llvm("llvm-objcopy"), f"--add-gnu-debuglink={debug.rename(self.scratch / 'program.debug')}", program)
        self.assertEqual(self.merged(f"--debug-info={program}", raw), expected)
        profile = self.scratch / "merged"
        run(ours("profdata"), "merge", f"--debug-info={program}", raw, "-o", profile)
        use = (f"-fprofile-use={profile}", "-mllvm", "-disable-vp", "-Werror", "-S", "-emit-llvm", "-o", "-")
        self.assertRegex(run(llvm("clang"), "-O1", *use, MACHINE).stdout, '"function_entry_count", i64 [1-9]')

    def test_counters_without_debug_info(self) -> None:
        branches = "".join(f"if (n == {i}) seen = {i};" for i in range(20))
        source = self.write("bare.c", f"volatile int seen; void bare(int n) {{ {branches} }}")
        run(llvm("clang"), *KINDS["debug-info"], "-g0", "-w", "-c", source, "-o", self.scratch / "bare.o")
        program, raw = self.train("debug-info", self.scratch / "bare.o")
        words = ("--max-debug-info-correlation-warnings=1", f"--debug-info={program}", raw, raw)
        said = run(ours("profdata"), "merge", *words, "-o", self.scratch / "out").stderr
        self.assertEqual(said.count("21 counters belong to no function"), 1, said)

    def test_wrong_programs(self) -> None:
        _, raw = self.train("debug-info", "-Wl,--build-id=0x11111111")
        other, other_raw = self.train("binary-file", "-Wl,--build-id=0x22222222", name="other")
        _, nameless = self.train("debug-info", "-Wl,--build-id=none", name="nameless")
        self.assertIn("--debug-info=PROGRAM", self.refusal(raw))
        self.assertIn("--binary-file=PROGRAM", self.refusal(other_raw))
        self.assertRegex(self.refusal(f"--debug-info={other}", raw), "from build id 1{8}, .* has build id 2{8}")
        self.assertRegex(self.refusal(f"--debug-info={other}", nameless), r"\d+ bytes of counters, and .* has \d+")
        for name, magic in (("Mach-O", b"\xcf\xfa\xed\xfe"), ("PE", b"MZ")):
            self.assertIn(name, self.refusal(f"--debug-info={self.write('foreign', magic + bytes(200))}", raw))
        self.assertFalse((self.scratch / "out").exists())
        before = other.read_bytes()
        run(ours("profdata"), "merge", f"--binary-file={other}", other_raw, "-o", other, status=1)
        self.assertEqual(other.read_bytes(), before)
