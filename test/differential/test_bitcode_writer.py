"""Each release reads our bitcode as it reads its own."""

import os
import pty
import random
import re
import subprocess
from pathlib import Path

from harness import LAYOUT, RELEASES, DifferentialTest, Word, llvm, ours, run
from random_cfg import random_module, random_profile
from test_bitcode import PREDECESSORS, PROGRAM, SURVEYS, for_release, shuffled_cfg

# The last release that lacks a construct, the construct, and what the error calls it.
TOO_NEW = (
    (15, "declare void @f() memory(none)", "the attribute 'memory'"),
    (14, "declare void @f() uwtable(sync)", "this form of the attribute 'uwtable'"),
    (20, "declare void @f() memory(errnomem: write)", "attribute 'memory'"),
    (22, "declare void @f() #0 attributes #0 = { novel }", "the attribute 'novel'"),
    (15, 'declare void @f(target("t"))', "a target type"),
    (17, "define i8 @f(i8 %x) { %y = or disjoint i8 %x, 1 ret i8 %y }", "these flags on or, in @f"),
    (18, "@g = global ptr getelementptr nuw (i8, ptr @g, i64 1)", "these flags on getelementptr"),
    (19, "!n = !{!0} !0 = !DIBasicType(num_extra_inhabitants: 1)", "'num_extra_inhabitants' in a DIBasicType"),
    (20, "!n = !{!0} !0 = !DIBasicType(size: !{})", "this value of 'size' in a DIBasicType"),
    (20, "!n = !{!0} !0 = !DISubrangeType(baseType: null)", "DISubrangeType"),
)

SUMMARY_LIST = re.compile(r"(refs|calls): \((.*?)\)(?=, refs|\)\)+(?: ;|$))", re.M)

SHAPES = """
struct Shape { virtual int area() const = 0; virtual int sides() const { return 4; } };
Shape *make(int size);
"""
MAKER = """
static int made;
struct Square : Shape { int size; int area() const override { return size * size + made; } };
Shape *make(int size) { static Square one; made++; one.size = size; return &one; }
"""
USER = """
int main() { int total = 0; for (int i = 0; i < 1000; i++) total += make(i % 7)->area() & 1; return total == 0; }
"""


class BitcodeWriterTest(DifferentialTest):
    def written(self, tool: Path, *arguments: Word) -> Path:
        path = self.scratch / f"{tool.name}.bc"
        run(tool, *arguments, "-o", path)
        return path

    def shown(self, path: Path, release: int, *flags: str) -> str:
        done = run(llvm("opt", release), *flags, "-passes=verify", "-S", path)
        self.assertEqual(done.stderr, "")
        return done.stdout

    def assert_writes_like_llvm(self, release: int, *arguments: Word, only_ours: tuple[str, ...] = ()) -> Path:
        actual = self.written(ours("opt"), *only_ours, *arguments)
        expected = self.written(llvm("opt", release), *arguments)
        self.assert_same_text(*(LAYOUT.sub("", self.shown(path, release)) for path in (actual, expected)))
        self.assertLessEqual(actual.stat().st_size, 1.1 * expected.stat().st_size)
        return actual

    def test_every_construct(self) -> None:
        for release in RELEASES:
            for name in (*SURVEYS, *["typed_pointers"] * (release == 14)):
                with self.subTest(release=release, input=name):
                    flags = ["-opaque-pointers"] if release == 14 and name in SURVEYS else []
                    text = for_release(name, release).replace(" hybrid_patchable", "")  # LLVM cannot read it back
                    # Up to release 19, llvm-as may confuse a named and a numbered block whose function comes later.
                    source = self.write("module.ll", text.replace("(@target, %1)]", "(@target, %named)]"))
                    theirs = self.written(llvm("llvm-as", release), *flags, source)
                    expected = LAYOUT.sub("", self.shown(theirs, release, *flags))
                    for path in (theirs, source, self.scratch / "pgo-opt.bc"):
                        actual = self.written(ours("opt"), f"--llvm-version={release}", path)
                        self.assert_same_text(LAYOUT.sub("", self.shown(actual, release, *flags)), expected, path.name)

    def test_predecessors_keep_their_order(self) -> None:
        for release in RELEASES:
            rng = random.Random(7)
            source = self.write("module.ll", "".join(shuffled_cfg(rng, f"f{i}", release) for i in range(150)))
            for path in (source, self.written(llvm("llvm-as", release), source)):
                with self.subTest(release=release, input=path.name):
                    version = f"--llvm-version={release}"
                    expected = PREDECESSORS.findall(run(ours("opt"), version, "-S", "-reprint", path).stdout)
                    self.assertGreater(len(expected), 1000)
                    actual = self.written(ours("opt"), version, path)
                    for text in (self.shown(actual, release), run(ours("opt"), "-S", actual).stdout):
                        self.assert_same_text("".join(PREDECESSORS.findall(text)), "".join(expected))

    def test_random_control_flow(self) -> None:
        gen, profile = "-passes=pgo-instr-gen", self.scratch / "random.profdata"
        for release in RELEASES:
            with self.subTest(release=release):
                source = self.write("module.ll", random_module(7, 60, release, funclets=False))
                counts = random_profile(7, run(llvm("opt", release), gen, "-S", source).stdout)
                run(llvm("llvm-profdata", release), "merge", self.write("random.proftext", counts), "-o", profile)
                self.assert_writes_like_llvm(release, source, gen, only_ours=(f"--llvm-version={release}",))
                use = ("-passes=pgo-instr-use", f"-pgo-test-profile-file={profile}")
                self.assert_writes_like_llvm(release, self.written(llvm("llvm-as", release), source), *use)

    def test_objects_from_clang_on_any_number_of_threads(self) -> None:
        source, path = self.write("program.cpp", PROGRAM), self.scratch / "program.o"
        for release in RELEASES:
            with self.subTest(release=release):
                flags = ["-g", "-O2", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names", "-emit-llvm"]
                run(llvm("clang++", release), *flags, "-c", source, "-o", path)
                actual = self.assert_writes_like_llvm(release, path, "-passes=pgo-instr-gen")
                run(llvm("llvm-bcanalyzer", release), actual)
                self.assertIn("T _Z5total", run(llvm("llvm-nm", release), actual).stdout)
                run(llvm("llc", release), "-O0", self.written(ours("opt"), path), "-o", os.devnull)
        # Inlining mentions the nodes of one body in another, and deletes functions that nodes mention.
        inline = "-passes=cgscc(inline)"
        inlined = self.written(ours("opt"), path, inline, "-j1")
        expected = run(ours("opt"), path, inline, "-S").stdout
        self.assert_same_module(self.shown(inlined, RELEASES[-1]), expected, RELEASES[-1])
        self.assertEqual(inlined.read_bytes(), self.written(ours("opt"), path, inline, "-j4").read_bytes())

    def compile(self, name: str, text: str, release: int = 22) -> Path:
        flags = ["-g", "-O2", "-flto=thin", "-Xclang", "-disable-llvm-passes", "-fno-rtti", "-c"]
        run(llvm("clang++", release), *flags, self.write(f"{name}.cpp", text), "-o", self.scratch / f"{name}.o")
        return self.scratch / f"{name}.o"

    def summary(self, path: Path, release: int) -> str:
        """Without the module's path and hash, and with references in one order."""
        lines = re.findall(r"^\^[1-9].*", run(llvm("llvm-dis", release), path, "-o", "-").stdout, re.M)
        text = "\n".join(line for line in lines if "blockcount: 0" not in line)
        return SUMMARY_LIST.sub(lambda found: f"{found[1]}: {sorted(found[2].split(', '))}", text)

    def test_summaries(self) -> None:
        for release in RELEASES:
            path = self.compile("maker", SHAPES + MAKER + USER, release)
            for flags in (["-thinlto-bc"], ["-module-summary", "-module-hash"]):
                with self.subTest(release=release, flags=flags):
                    # opt adds this flag even if the module has it.
                    text = run(llvm("opt", release), "-S", path).stdout.replace("EnableSplitLTOUnit", "Other")
                    source = self.write("module.ll", text)
                    actual = self.assert_writes_like_llvm(release, source, *flags)
                    self.assertIn("vTableFuncs", self.summary(actual, release))
                    self.assert_same_text(self.summary(actual, release), self.summary(self.scratch / "opt.bc", release))
                    self.assertRegex(run(llvm("llvm-bcanalyzer", release), "-dump", actual).stdout, "<HASH op0")

    def test_a_program_is_trained_and_linked_in_bitcode(self) -> None:
        modules = [self.compile("maker", SHAPES + MAKER), self.compile("user", SHAPES + USER)]
        clang, program, profile = llvm("clang++"), self.scratch / "program", self.scratch / "program.profdata"
        for module in modules:
            lowered = self.written(ours("opt"), module, "-passes=pgo-instr-gen,instrprof")
            run(llvm("llc"), "-filetype=obj", "-relocation-model=pic", lowered, "-o", module.with_suffix(".gen"))
        run(clang, "-fprofile-instr-generate", *(module.with_suffix(".gen") for module in modules), "-o", program)
        run(program, env={"LLVM_PROFILE_FILE": str(self.scratch / "run.profraw")})
        run(ours("profdata"), "merge", self.scratch / "run.profraw", "-o", profile)
        for module in modules:
            use = ("-passes=pgo-instr-use", f"-pgo-test-profile-file={profile}")
            run(ours("opt"), module, *use, "-thinlto-bc", "-o", module)
        self.assertIn("hotness: hot", self.summary(modules[1], 22))

        link = ("-O2", "-flto=thin", "-fuse-ld=lld", "-Wl,-mllvm,-print-imports", *modules, "-o", program)
        self.assertRegex(run(clang, *link).stderr, "Import _ZNK6Square4areaEv")
        run(program)
        backends = run(ours("lto"), "run", "-whole-program", "-print-imports", "-emit-bitcode", *modules, "-o", program)
        self.assertRegex(backends.stderr, "Import _ZNK6Square4areaEv")
        run(ours("lto"), "run", "-whole-program", *modules, "-o", program)
        for number in (1, 2):
            text = program.with_suffix(f".{number}.ll").read_text()
            self.assert_same_module(self.shown(program.with_suffix(f".{number}.bc"), 22), text)
        run(clang, *(program.with_suffix(f".{number}.bc") for number in (1, 2)), "-o", program)
        run(program)

    def test_summaries_that_would_mislead_are_refused(self) -> None:
        tests = "declare i1 @llvm.type.test(ptr, metadata)"
        split = '@v = constant i8 0, !type !{i64 0, !"t"} !llvm.module.flags = !{!0} '
        split += '!0 = !{i32 1, !"EnableSplitLTOUnit", i32 1}'
        for text, flag, cause in ((tests, "-f", "tests types"), (split, "-f", "split LTO unit"), ("", "-S", "-S")):
            self.assertIn(cause, run(ours("opt"), "-thinlto-bc", flag, stdin=text, status=1).stderr)

    def test_apple_targets_get_a_wrapper(self) -> None:
        text = 'target datalayout = "m:o" target triple = "x86_64-apple-ios" @g = global i8 0'
        source = self.write("module.ll", text)
        actual, expected = (self.written(tool, source).read_bytes() for tool in (ours("opt"), llvm("opt")))
        self.assertEqual((actual[:12], actual[16:24], len(actual) % 16), (expected[:12], expected[16:24], 0))
        self.assertIn("D _g", run(llvm("llvm-nm"), self.scratch / "pgo-opt.bc").stdout)

    def test_what_a_release_cannot_express_is_named(self) -> None:
        output = self.write("old.bc", "old")
        for release, text, name in TOO_NEW:
            with self.subTest(text=text):
                done = run(ours("opt"), f"--llvm-version={release}", "-o", output, stdin=text, status=1)
                self.assertRegex(done.stderr, f"the bitcode of LLVM {release} cannot hold .*{name}")
                self.assertEqual(output.read_text(), "old")
                if release < 22:
                    run(ours("opt"), f"--llvm-version={release + 1}", "-o", os.devnull, stdin=text)

    def test_a_terminal_gets_bitcode_only_on_request(self) -> None:
        source = self.write("module.ll", "")
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        refused = subprocess.run([ours("opt"), source], stdout=terminal, stderr=subprocess.PIPE)
        self.assertEqual(refused.returncode, 1)
        self.assertIn(b"add -S", refused.stderr)
        subprocess.run([ours("opt"), "-f", source], stdout=terminal, check=True)
        self.assertEqual(os.read(screen, 4), b"BC\xc0\xde")
