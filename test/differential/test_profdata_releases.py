"""Which release pgo-profdata writes for, counter placement, and the formats of LLVM 23."""

import random
import struct
from pathlib import Path

from harness import RELEASES, DifferentialTest, Word, llvm, ours, run
from instr_profiles import IR, Function, as_raw, as_text, random_program, random_run

PROFDATA = ours("profdata")
PLAIN = [Function("f", 1, [1, 2])]
# Front-end hashes: of a short function, and of a long one before and after LLVM 22.
PACKED, FULL, MASKED = 0x0A498458, 0x746C4047CB6C3C11, 0x046C4047CB6C3C11
LONG_MAIN = "volatile int v; int main(int n, char **a) {" + "".join(f"if (n > {i}) v = {i};" for i in range(30)) + "}"


class ReleaseTest(DifferentialTest):
    def setUp(self) -> None:
        super().setUp()
        self.output = self.scratch / "output"

    def raw(self, version: int, functions: list[Function] = PLAIN, variant: int = IR) -> Path:
        name = f"{len(list(self.scratch.iterdir()))}-v{version}"
        return self.write(name, as_raw(functions, version, variant=variant))

    def merge(self, *words: Word, status: int = 0) -> str:
        return run(PROFDATA, "merge", *words, "-o", self.output, status=status).stderr

    def version_for(self, *words: Word, program: Path = PROFDATA, variable: str = "") -> int:
        run(program, "merge", *words, "-o", self.output, env={"PGOKIT_LLVM_VERSION": variable})
        return self.output.read_bytes()[8]


class Choice(ReleaseTest):
    def test_the_order_of_precedence(self) -> None:
        raw, link = self.raw(8, variant=0), self.scratch / "llvm-profdata-16"
        link.symlink_to(PROFDATA)
        self.assertEqual(self.version_for(raw), 7)
        self.assertEqual(self.version_for(raw, program=link), 9)
        self.assertEqual(self.version_for(raw, program=link, variable="19"), 12)
        self.assertEqual(self.version_for(raw, "--llvm-version=23", program=link, variable="19"), 14)
        refused = run(PROFDATA, "merge", raw, "-o", self.output, env={"PGOKIT_LLVM_VERSION": "x"}, status=1)
        self.assertIn("PGOKIT_LLVM_VERSION must be from 14", refused.stderr)

    def test_every_release_that_could_have_made_the_inputs_reads_the_output(self) -> None:
        text = self.write("text", as_text(PLAIN))
        self.assertEqual(self.version_for(text), 13)
        for raw_version, expected in ((5, 7), (8, 7), (9, 11), (10, 12), (11, 13)):
            self.assertEqual(self.version_for(text, self.raw(raw_version)), expected)
            self.assertEqual(self.version_for(self.output), expected)
        self.assertEqual(self.version_for(self.raw(11), self.raw(9), self.raw(10)), 11)

    def test_the_format_holds_the_counts(self) -> None:
        conditions = self.raw(10, [Function("g", 1, [1], bitmap=b"\1")], 0)
        self.assertEqual(self.version_for(self.raw(8, variant=0), conditions), 11)
        self.assertEqual(self.version_for(self.raw(8, variant=IR | 1 << 63)), 10)
        self.assertEqual(self.version_for(self.raw(10, variant=IR | 1 << 55)), 12)

    def test_front_end_hashes_tell_22_from_its_predecessors(self) -> None:
        def raw(*hashes: int) -> Path:
            return self.raw(10, [Function(f"f{number}", value, [1]) for number, value in enumerate(hashes)], 0)

        self.assertEqual(self.version_for(raw(0, PACKED)), 12)
        self.assertEqual(self.version_for(self.output, raw(PACKED, MASKED)), 13)
        self.assertEqual(self.version_for(raw(MASKED, FULL)), 12)
        self.assertEqual(self.version_for(raw(MASKED), "--llvm-version=19"), 12)
        self.assertEqual(self.version_for(self.output), 12)
        self.assertIn("only with --llvm-version=22", self.merge(raw(FULL), raw(MASKED)))

    def test_each_clang_finds_every_function(self) -> None:
        source, program, raw = self.write("a.c", LONG_MAIN), self.scratch / "a", self.scratch / "a.profraw"
        for release in RELEASES:
            clang = llvm("clang", release)
            for kind in ("instr-", ""):
                run(clang, f"-fprofile-{kind}generate", source, "-o", program)
                run(program, env={"LLVM_PROFILE_FILE": str(raw)})
                self.merge(raw)
                built = run(clang, "-Werror", f"-fprofile-{kind}use={self.output}", "-S", "-emit-llvm", source, "-o-")
                self.assertIn('"function_entry_count", i64 1}', built.stdout)

    def test_objects_of_two_releases_in_one_program(self) -> None:
        old, new = llvm("clang", 14), llvm("clang", 22)
        main = self.write("main.c", "int step(int); int main(void) { return step(0); }")
        step, library = self.write("step.c", "int step(int n) { return n ? 2 : 0; }"), self.scratch / "step.o"
        program, raw = self.scratch / "program", self.scratch / "program.profraw"
        for flag in ("-fprofile-instr-generate", "-fprofile-generate"):
            run(old, flag, "-c", step, "-o", library)
            run(new, flag, main, library, "-o", program)
            run(program, env={"LLVM_PROFILE_FILE": str(raw)}, status=None)
            self.assertIn("objects that different compiler releases instrumented", self.merge(raw, status=1))


class Placement(ReleaseTest):
    def test_a_sum_is_refused_in_one_step_or_two(self) -> None:
        old, new = self.raw(8), self.raw(9)
        for mode in ("any", "all"):
            message = self.merge(f"--failure-mode={mode}", new, old, status=1)
            self.assertRegex(message, "v8 has counters from LLVM 17 .*v9 from LLVM 18 .*--rekey-to")
        self.assertIn("%m", self.merge(self.write("both", old.read_bytes() + new.read_bytes()), status=1))
        self.merge(old)
        self.merge(self.output, new, status=1)
        self.assertIn("unreliable", self.merge("--ignore-placement", old, new))

    def test_relabelling_is_refused(self) -> None:
        for version, release in ((8, 22), (10, 16)):
            words = self.raw(version), f"--llvm-version={release}"
            self.assertRegex(self.merge(*words, status=1), f"v{version} is from .* LLVM {release} .*--rekey-to")
            self.assertEqual(self.merge(*words, "--ignore-placement"), "")

    def test_what_has_no_placement_mixes_freely(self) -> None:
        self.assertEqual(self.merge(self.raw(9), self.raw(10), self.raw(11)), "")
        self.assertEqual(self.merge("--llvm-version=22", self.raw(8, variant=0), self.raw(10, variant=0)), "")


class Llvm23(ReleaseTest):
    """The bytes that are expected here are those of LLVM 23's own writer."""

    def gpu_run(self, counters: list[int], uniform: list[int]) -> Path:
        return self.raw(11, [Function("f", 7, counters, bitmap=b"abc", uniform=uniform)])

    def uniform_bits(self, *inputs: Word) -> bytes:
        self.assertEqual(self.version_for(*inputs), 14)
        after_bitmap = self.output.read_bytes().split(struct.pack("<Q8s", 3, b"abc"))[1]
        return after_bitmap[8 : 8 + after_bitmap[0]]

    def test_uniformity_survives_a_merge(self) -> None:
        a = self.gpu_run([100, 100, 1000, 0], [90, 89, 1000, 0])
        b = self.gpu_run([100, 100, 10, 0], [50, 100, 0, 0])
        self.assertEqual(self.uniform_bits(a, b), b"\xfe")
        self.assertEqual(self.uniform_bits(a, f"--weighted-input=20,{b}"), b"\xfa")
        self.assertEqual(self.uniform_bits(self.gpu_run([1, 1, 1, 1], []), a), b"\xfd")
        self.assertEqual(self.uniform_bits(self.output, b), b"\xf8")

    def test_dropping_it_is_said(self) -> None:
        for flag in ("--text", "--llvm-version=22"):
            self.assertIn("uniformity data; dropped that of 1", self.merge(flag, self.gpu_run([1], [1])))

    def test_version_14_reads_back(self) -> None:
        rng = random.Random(23)
        raw = self.raw(11, random_run(rng, random_program(rng, 60, bitmaps=True)))
        self.assertEqual(self.version_for("--llvm-version=23", raw), 14)
        self.assert_same_text(*(run(PROFDATA, "merge", "--text", file).stdout for file in (self.output, raw)))
