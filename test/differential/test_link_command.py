"""pgo-lto on real link commands: relinking, what it leaves to lld, Bazel's flags, and the Ninja file of `run`."""

import json
import os
import re
import unittest
from pathlib import Path

from harness import DifferentialTest, Word, llvm, ours, run
from test_thin_link import index_entries

PRINT = "int printf(const char *, ...);\n"
START = PRINT + '__attribute__((constructor)) static void start(void) { printf("%s ", __FILE__); }\n'
BITCODE = {
    "main": START + 'int f(int), run(void); int hook(void) { return 2; }\nint main() { printf("%d", f(run())); }',
    "f": START + "int dead(void); int f(int x) { return x + 40; } int unused(void) { return dead(); }",
    "other": "int other(void) { return 1; }",
}
NATIVE = {
    "run": START + "__attribute__((weak)) int hook(void) { return 0; } int run(void) { return hook(); }",
    "dead": START + "int dead(void) { return 0; }",
}
# Only dead code needs dead.c, but its constructor runs. Those of native objects come first.
EXPECTED = "dead.c run.c main.c f.c 42"
LINK = [llvm("clang"), "-O2", "-flto=thin", "-fuse-ld=lld"]
INPUTS = ["main.o", "-L.", "-lmixed", "run.o"]


class LinkCommandTest(DifferentialTest):
    def run_here(self, *command: Word, status: int = 0) -> str:
        done = run(*command, cwd=self.scratch, status=status)
        return done.stdout + done.stderr

    def compile(self, sources: dict[str, str], *flags: str) -> None:
        for name, text in sources.items():
            self.write(f"{name}.c", text)
        self.run_here(llvm("clang"), "-O2", "-fPIC", "-c", *flags, *(f"{name}.c" for name in sources))

    def build_objects(self) -> None:
        self.compile(BITCODE, "-flto=thin")
        self.compile(NATIVE)
        self.archive()

    def archive(self) -> None:
        self.run_here(llvm("llvm-ar"), "rc", "libmixed.a", "other.o", "dead.o", "f.o")

    def link(self, *words: Word, status: int = 0) -> str:
        return self.run_here(ours("lto"), "link", *words, status=status)

    def object_times(self) -> dict[str, int]:
        return {path.name.split("-")[0]: path.stat().st_mtime_ns for path in self.scratch.glob(".app.thinlto/*-*.o")}

    def test_link_and_relink_with_threads(self) -> None:
        self.build_objects()
        self.run_here(*LINK, *INPUTS, "-o", "reference")
        self.assertEqual(self.run_here("./reference"), EXPECTED)
        command = ["-thinlto-threads=2", *LINK, *INPUTS, "-o", "app", "-Wl,--dependency-file=app.d"]
        self.assertEqual(self.link(*command), "")
        self.assertEqual(self.run_here("./app"), EXPECTED)
        self.assertRegex((self.scratch / "app.d").read_text(), r"(?s)^app: .* main\.o .* \./libmixed\.a ")
        before = self.object_times()
        # This moves the member after it, and changes nothing that is linked.
        self.compile({"other": "int other(void) { return 2; } int more(void) { return 3; }"}, "-flto=thin")
        self.archive()
        os.utime(self.scratch / "main.o")
        self.link(*command)
        self.assertEqual(self.object_times(), before)
        self.compile({"main": BITCODE["main"].replace("return 2", "return 3")}, "-flto=thin")
        self.link(*command)
        self.assertEqual({name for name, time in self.object_times().items() if time != before[name]}, {"main.o"})
        self.assertEqual(self.run_here("./app"), EXPECTED.replace("42", "43"))

        flags = "-Wl,-mllvm,-import-instr-limit=1,-mllvm,-print-import-failures,--trace,--thinlto-jobs=1"
        expected = self.run_here(*LINK, *INPUTS, flags, "-o", "reference")
        self.assertIn("Reason = TooLarge, Threshold = 1", expected)
        own = ["-work-dir", "elsewhere", f"-compiler={llvm('clang')}"]
        self.assertEqual(self.link(*own, *LINK, *INPUTS, flags, "-o", "second"), expected)
        self.assertTrue((self.scratch / "elsewhere/build.ninja").exists())

    def test_other_commands(self) -> None:
        self.write("alone.c", PRINT + 'int main(void) { printf("ran"); }')
        self.assertEqual(self.link(llvm("clang"), "-flto=thin", "-c", "alone.c"), "")
        self.run_here(llvm("clang"), "-flto=full", "-c", "alone.c", "-o", "full.o")
        self.write("layout.ld", "SECTIONS { .extra : { *(.extra) } } INSERT AFTER .text;")
        for words, reason in [
            (["alone.c"], ""),
            (["alone.o", "-static"], ""),
            (["full.o"], "full.o: full LTO is not supported"),
            (["alone.o", "-T", "layout.ld"], "flag -T is not supported"),
            (["alone.c", "layout.ld"], "layout.ld: line 1: expected an object, an archive, or a script of GROUP"),
            (["alone.o", "-Wl,-mllvm,-code-model=small"], "clang does not know lld's flag -mllvm -code-model=small"),
        ]:
            with self.subTest(words=words):
                said = self.link(*LINK, *words, "-o", "app")
                self.assertIn(reason, said)
                self.assertEqual(len(said.splitlines()), bool(reason), said)
                self.assertEqual(self.run_here("./app"), "ran")
                (self.scratch / "app").unlink()
        self.write("broken.c", "int absent(void); int main(void) { return absent(); }")
        self.assertIn("undefined symbol: absent", self.link(*LINK, "broken.c", status=1))

    def test_launchers_and_probes(self) -> None:
        self.build_objects()
        for launchers, note in [(["env", "A=1"], ""), ([ours("capture"), "--dir=ir"], "pgo-capture would not see it")]:
            said = self.link(*launchers, *LINK, *INPUTS, "-o", "app")
            self.assertIn(note, said)
            self.assertEqual(bool(said), bool(note), said)
            self.assertEqual(self.run_here("./app"), EXPECTED)
        self.run_here("sh", "-c", "rm app*")
        self.assertEqual(self.link(*LINK, *INPUTS, "-Wl,--warn-backrefs", "-o", "conftest"), "")

    def test_settings_of_the_back_ends(self) -> None:
        self.compile({"a": "extern __thread int t; int f(void); int g(void) { return f() + t; }"}, "-flto=thin")
        self.compile({"b": "__attribute__((visibility(\"hidden\"))) int f(void) { return 1; }"}, "-flto=thin")
        flags = "-shared -mtls-dialect=gnu2 -fveclib=libmvec -gsce -Rpass=inline -Wl,-R.,--lto-partitions=2"
        said = self.link(*LINK, *flags.split(), "a.o", "b.o", "-o", "lib.so")
        self.assertRegex(said, r"\Aremark: .*'f' inlined into 'g'.*\n\Z")
        self.assertIn("TLSDESC", self.run_here(llvm("llvm-readelf"), "-r", "lib.so"))

    def test_levels_of_code_generation(self) -> None:
        source = "int g(int); int f(int *p, int n) { int s = 0; while (n--) s += g(*p++) * 7; return s; }"
        self.compile({"a": source}, "-flto=thin", "-g")
        seen = []
        for flags in "-O0 -gsplit-dwarf", "-O1", "-O2 -Wl,--lto-CGO0":
            code = []
            for launcher in [], [ours("lto"), "link"]:
                self.assertEqual(self.run_here(*launcher, *LINK, *flags.split(), "-shared", "a.o", "-o", "a.so"), "")
                listing = self.run_here(llvm("llvm-objdump"), "--disassemble-symbols=f", "a.so")
                code.append(re.findall(r"^ +\w+: [\w ]+\t(\w+)", listing, re.M))
            self.assertEqual(code[1], code[0], flags)
            seen.append(code[0])
        self.assertNotEqual(seen[0], seen[2])

    def test_version_script_and_new_manglings(self) -> None:
        """Only LLVM's demangler reads these names."""
        self.write("a.cc", """
            template <class T, T N> [[gnu::noinline]] T shown(T x) { return x + N; }
            template <class T, T N> [[gnu::noinline]] T hidden(T x) { return x - N; }
            template int shown<int, 1>(int);
            template int hidden<int, 1>(int);
            int use(int x) { return shown<int, 2>(x); }""")
        self.write("a.map", 'V { global: extern "C++" { int?shown*; use*; }; local: *; };')
        command = [*LINK, "-fPIC", "-shared", "a.cc", "-Wl,--version-script=a.map", "-o", "a.so"]
        symbols = []
        for launcher in [], [ours("lto"), "link"]:
            self.assertEqual(self.run_here(*launcher, *command), "")
            symbols.append(self.run_here(llvm("llvm-nm"), "-DUj", "a.so").split())
        self.assertEqual(symbols, [["_Z3usei@@V", "_Z5shownIiTnT_Li1EES0_S0_@@V"]] * 2)

    def test_remarks_under_a_new_name(self) -> None:
        """As pgo-capture gives them one in each link."""
        self.build_objects()
        times = []
        for name, launcher in ("lld", []), ("one", [ours("lto"), "link"]), ("two", [ours("lto"), "link"]):
            (self.scratch / name).mkdir()
            flags = f"-foptimization-record-file={name}/r", "-foptimization-record-passes=inline"
            self.run_here(*launcher, *LINK, *INPUTS, *flags, "-o", "app")
            times.append(self.object_times())
        self.assertEqual(times[1], times[2])
        expected = self.files_under(self.scratch / "lld")
        self.assertIn("Inlined", str(expected))
        self.assertEqual(self.files_under(self.scratch / "two"), expected)

    def test_different_profiles(self) -> None:
        self.compile(NATIVE)
        for name, count in [("main", 5), ("f", 900)]:
            self.write("profile.txt", f":ir\nsome\n1\n1\n{count}\n")
            self.run_here(llvm("llvm-profdata"), "merge", "profile.txt", "-o", "profile")
            self.compile({name: BITCODE[name]}, "-flto=thin", "-fprofile-use=profile", "-w")
        said = self.link(*LINK, "main.o", "f.o", "run.o", "dead.o", "-o", "app", status=1)
        self.assertIn("compiled with different profiles", said)
        self.assertNotIn("main.o", self.object_times())

    def files_under(self, folder: Path) -> dict[str, object]:
        found: dict[str, object] = {}
        for path in sorted(folder.rglob("*.*")):
            is_index = path.suffix == ".bc"
            text = self.run_here(llvm("llvm-dis"), path, "-o", "-") if is_index else path.read_text()
            found[str(path.relative_to(folder))] = index_entries(text) if is_index else text
            path.unlink()
        return found

    def test_indexes_for_bazel(self) -> None:
        (self.scratch / "in").mkdir()
        self.compile(NATIVE)
        for name, text in BITCODE.items():
            self.compile({name: text}, "-flto=thin", f"-fthin-link-bitcode=in/{name}.min", "-o", f"in/{name}.o")
        inputs = ["in/main.min", "run.o", "-Wl,--start-lib", "in/f.min", "in/other.min", "dead.o", "-Wl,--end-lib"]
        flags = ["thinlto-prefix-replace=in/;out/deep/;native/", "thinlto-object-suffix-replace=.min;.o"]
        lld_flags = [*flags, "thinlto-index-only=out/list.txt", "thinlto-emit-imports-files", "obj-path=merged.o"]
        command = [*LINK, *inputs, *(f"-Wl,-plugin-opt,{flag}" for flag in lld_flags)]
        (self.scratch / "out").mkdir()
        self.run_here(*command)
        expected = self.files_under(self.scratch / "out")
        self.assertEqual(expected["deep/other.o.imports"], "")
        (self.scratch / "merged.o").unlink()
        self.assertEqual(self.link(*command), "")
        for name in BITCODE:
            index = f"-fthinlto-index=out/deep/{name}.o.thinlto.bc"
            self.run_here(llvm("clang"), "-O2", "-c", "-x", "ir", f"in/{name}.o", index, "-o", f"{name}.o")
        self.run_here(*LINK, "merged.o", "dead.o", "run.o", "main.o", "f.o", "other.o", "-o", "app")
        self.assertEqual(self.run_here("./app"), EXPECTED)
        self.assertEqual(self.files_under(self.scratch / "out"), expected)

        self.run_here(
            *(ours("lto"), "run", "in/main.min", "in/f.min", "-thinlto-emit-imports"),
            *("-thinlto-prefix-replace=in/;out/deep/;native/", "-thinlto-object-suffix-replace=.min;.o"),
            "-thinlto-index-only=out/list.txt",
        )
        written = self.files_under(self.scratch / "out")
        for name in ("list.txt", "deep/main.o.imports"):
            self.assertEqual(written[name], expected[name])
        self.assertIn("has no code", self.run_here(ours("lto"), "run", "in/main.min", "in/f.min", status=1))

    def test_distributor_that_fails(self) -> None:
        self.build_objects()
        said = self.link(*LINK, *INPUTS, "-o", "app", "-fthinlto-distributor=true", status=1)
        self.assertIn("main.o: the distributor made no object of it", said)
        jobs = json.loads((self.scratch / ".app.thinlto/jobs.json").read_text())["jobs"]
        self.assertEqual(jobs[0]["inputs"][2:], jobs[1]["inputs"][:1])

    def build_with_ninja(self, *words: Word) -> str:
        said = self.run_here(ours("lto"), "run", "-o", "app", "--ninja=lto.ninja", "-save-temps", *words)
        self.run_here("ninja", "-f", "lto.ninja")
        self.assertIn("no work to do", self.run_here("ninja", "-f", "lto.ninja"))
        self.assertEqual(self.run_here("./app"), EXPECTED)
        return said + (self.scratch / "app.resolution.txt").read_text()

    def test_run_with_archives(self) -> None:
        self.build_objects()
        (self.scratch / "deep/er").mkdir(parents=True)
        (self.scratch / "link").symlink_to("deep/er")
        for name in ["-a\\b.o", "deep/=c, d.o"]:
            (self.scratch / name).write_bytes((self.scratch / "main.o").read_bytes())
        self.assertIn(",unused,plx", self.build_with_ninja("--", "-a\\b.o", "libmixed.a", "run.o"))
        self.assertIn(",unused,plx", self.build_with_ninja("link/../=c, d.o", "./libmixed.a", "run.o"))
        self.run_here(ours("lto"), "run", "@app.resolution.txt", "-o", "text")
        self.assertIn("@unused", (self.scratch / "text.2.ll").read_text())

        known = self.build_with_ninja("main.o", "libmixed.a", "run.o", "-ninja-link-arg=-lm")
        self.assertRegex(known, r"(?s)main.o,hook,plx\n.*,unused,pl\n")
        unknown = self.build_with_ninja("main.o", "libmixed.a", "run.o", "-ninja-link-arg=-nostdlib++")
        self.assertRegex(unknown, r"(?s)every symbol stays visible: .*-nostdlib\+\+.*,unused,plx\n")
        said = self.run_here(ours("lto"), "run", "main.o", "-o", "./main.o.native", "--ninja=lto.ninja", status=1)
        self.assertIn("two files of the build would be called", said)

    def test_run_keeps_what_the_c_library_uses(self) -> None:
        source = """#include <argp.h>
            const char *argp_program_version = "the version";
            int main(int count, char **words) { return argp_parse(0, count, words, 0, 0, 0); }"""
        self.compile({"main": source}, "-flto=thin")
        self.run_here(ours("lto"), "run", "main.o", "-o", "app", "--ninja=build.ninja", "-whole-program")
        self.run_here("ninja")
        self.assertEqual(self.run_here("./app", "--version"), "the version\n")


if __name__ == "__main__":
    unittest.main()
