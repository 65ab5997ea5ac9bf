"""Programs that clang builds from pgo-lto's indexes and from its IR behave as they should."""

import os
import re
import unittest
from pathlib import Path

from harness import RELEASES, DifferentialTest, canonical_ir, llvm, ours, run

SHARED = """struct Shape { virtual ~Shape() {} virtual int area() const = 0; };
Shape *make(int side);
int checked(int value);
inline int &calls() { static int count; return count; }
extern int scale, last;
extern "C" int puts(const char *), printf(const char *, ...);
"""
# The names need quoting in Ninja, in the shell and in response files.
SOURCES = {
    "main file": """int main() {
  long total = 0;
  for (int i = 0; i < 3000; i++) { Shape *shape = make(i % 9); total += shape->area(); delete shape; }
  try { total += checked(7) + checked(-1); } catch (int) { total++; }
  last = total;
  printf("%ld %d\\n", total, calls());
}""",
    "shape$s:'|": """namespace { struct Square : Shape {
  int side;
  Square(int side) : side(side) {}
  int area() const override { calls()++; return side * side * scale; }
}; }
Shape *make(int side) { return new Square(side); }""",
    "checks": """int scale = 2, last = 1;
static int seen;
int checked(int value) { calls()++; if (value < 0) throw value; return value + ++seen; }""",
}
EXPECTED = "135875 3002\n"


class ThinBuildTest(DifferentialTest):
    def compile(self, release: int, *flags: str) -> list[str]:
        for name, text in SOURCES.items():
            self.write(f"{name}.cpp", SHARED + text)
        run(
            llvm("clang++", release),
            "-O2",
            *flags,
            "-c",
            *(f"{name}.cpp" for name in SOURCES),
            cwd=self.scratch,
        )
        return [f"{name}.o" for name in SOURCES]

    def objects(self, release: int) -> list[str]:
        clang = llvm("clang++", release)
        run(
            clang,
            "-fprofile-generate",
            *self.compile(release, "-fprofile-generate"),
            "-o",
            "train",
            cwd=self.scratch,
        )
        run("./train", cwd=self.scratch, env={"LLVM_PROFILE_FILE": "run.profraw"})
        run(
            llvm("llvm-profdata", release),
            "merge",
            "run.profraw",
            "-o",
            "run.profdata",
            cwd=self.scratch,
        )
        return self.compile(release, "-g", "-flto=thin", "-fprofile-use=run.profdata")

    def check_ninja(self, objects: list[str]) -> None:
        run(
            ours("lto"),
            "run",
            *objects,
            "-o",
            "the program",
            "--ninja=build.ninja",
            cwd=self.scratch,
        )
        run("ninja", cwd=self.scratch)
        self.assertEqual(run(self.scratch / "the program").stdout, EXPECTED)
        self.assertIn("no work to do", run("ninja", cwd=self.scratch).stdout)
        os.utime(self.scratch / "main file.o")
        steps = re.findall(r"\] (.*)", run("ninja", cwd=self.scratch).stdout)
        self.assertEqual(steps, ["Thin link", "Compiling 'main file.o'", "Linking 'the program'"])

    def check_own_back_ends(self, objects: list[str], release: int) -> None:
        run(ours("lto"), "run", *objects, "-o", "out", cwd=self.scratch)
        outputs = [self.scratch / f"out.{task}.ll" for task in (1, 2, 3)]
        texts = [path.read_text() for path in outputs]
        self.assertNotRegex(canonical_ir(texts[0], release), r"(call|invoke) .*@_Z4makei")
        run(llvm("clang++", release), *outputs, "-o", "direct", cwd=self.scratch)
        self.assertEqual(run(self.scratch / "direct").stdout, EXPECTED)
        run(
            ours("lto"),
            "run",
            *objects,
            "-o",
            "out",
            "-thinlto-threads=1",
            cwd=self.scratch,
        )
        self.assertEqual([path.read_text() for path in outputs], texts)

    def check_statistics(self, objects: list[str]) -> None:
        flag = "-inliner-function-import-stats=verbose"
        actual = run(
            ours("lto"),
            "run",
            *objects,
            "-o",
            "out",
            "-select-save-temps=import",
            flag,
            cwd=self.scratch,
        )
        passes = [
            "-passes=require<profile-summary>,pgo-icall-prom,cgscc(inline)",
            "-icp-lto",
            "-disable-output",
        ]
        expected = ""
        for task, name in enumerate(objects, 1):
            stage = Path(f"out.{task}.3.import.ll")
            expected += run(llvm("opt"), *passes, flag, stage, cwd=self.scratch).stderr.replace(stage.name, name)
        self.assertIn("Inlined imported function [_Z4makei]", expected)
        self.assert_same_text(actual.stderr, expected)

    def test_program(self) -> None:
        for release in RELEASES:
            with self.subTest(release=release):
                objects = self.objects(release)
                self.check_ninja(objects)
                self.check_own_back_ends(objects, release)
                if release == 22:
                    self.check_statistics(objects)


if __name__ == "__main__":
    unittest.main()
