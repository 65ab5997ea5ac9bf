"""The installed tree and the Debian package, used from outside the checkout."""

import re
import shlex
import tempfile
from pathlib import Path

from harness import INPUTS, DifferentialTest, ours, run

BUILD = ours("profdata").parents[1]
MODULE, PROFILE = INPUTS / "instr" / "gate.ll", INPUTS / "instr" / "gate.proftext"


def cache_entry(name: str) -> str:
    return re.findall(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)[0]


# A client of a sanitized library needs the same compiler and run-time support.
COMPILER = cache_entry("CMAKE_C_COMPILER")
FLAGS = [f"-fsanitize={kinds}" for kinds in cache_entry("PGOKIT_SANITIZE").split()]


class InstalledTree(DifferentialTest):
    prefix: Path

    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory(prefix="pgokit-")
        cls.addClassCleanup(folder.cleanup)
        run("cmake", "--install", BUILD, "--prefix", Path(folder.name) / "first")
        cls.prefix = (Path(folder.name) / "first").rename(Path(folder.name) / "moved")

    def library(self) -> Path:
        return next(self.prefix.rglob("libpgokit.so"))

    def annotated(self) -> str:
        """The main job, with the merge run under LLVM's name."""
        profile = self.scratch / "gate.profdata"
        run(self.prefix / "libexec/pgokit/llvm-profdata-22", "merge", "-sparse", PROFILE, "-o", profile)
        use = ["-passes=pgo-instr-use", f"-pgo-test-profile-file={profile}", "-S", MODULE]
        return run(self.prefix / "bin/pgo-opt", *use).stdout

    def assert_example_works(self, program: Path) -> None:
        result = run(program, MODULE, PROFILE, env={"LD_LIBRARY_PATH": str(self.library().parent)})
        self.assertEqual(result.stderr, "hot: gate (93)\n")
        self.assertIn("i32 93, i32 7", result.stdout)
        self.assert_same_module(result.stdout, self.annotated())

    def test_the_example_builds_with_pkg_config(self) -> None:
        search = {"PKG_CONFIG_PATH": str(self.library().parent / "pkgconfig")}
        flags = shlex.split(run("pkg-config", "--cflags", "--libs", "pgokit", env=search).stdout)
        source = self.prefix / "share/doc/pgokit/example/annotate.c"
        run(COMPILER, *FLAGS, "-std=c99", "-pedantic", "-Wall", "-Werror", source, *flags, "-o", self.scratch / "a")
        self.assert_example_works(self.scratch / "a")

    def test_the_example_builds_with_cmake(self) -> None:
        project = ["-S", self.prefix / "share/doc/pgokit/example", "-B", self.scratch]
        run("cmake", *project, f"-DCMAKE_PREFIX_PATH={self.prefix}", env={"CC": COMPILER, "CFLAGS": " ".join(FLAGS)})
        run("cmake", "--build", self.scratch)
        self.assert_example_works(self.scratch / "annotate")

    def test_the_library_exports_its_header_and_nothing_else(self) -> None:
        declared = set(re.findall(r"\b(pgokit_\w+)\(", (self.prefix / "include/pgokit.h").read_text()))
        exported = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", self.library()).stdout.split()
        self.assertEqual({name for name in exported if not (FLAGS and name.startswith("_"))}, declared)

    def test_nothing_links_llvm(self) -> None:
        for file in [*(self.prefix / "bin").iterdir(), self.library()]:
            self.assertNotRegex(run("readelf", "--dynamic", file).stdout, "LLVM|clang")

    def test_man_pages_hold_every_flag(self) -> None:
        for program in (self.prefix / "bin").iterdir():
            page = run("man", "--warnings", "-l", self.prefix / f"share/man/man1/{program.name}.1.gz")
            self.assertEqual(page.stderr, "")
            self.assertRegex(page.stdout, rf"NAME\s+{program.name} - \w+")
            words = ["merge", "--sample"] if program.name == "pgo-profdata" else []
            for flag in re.findall(r"^  (--[\w-]+)", run(program, *words, "--help").stdout, re.MULTILINE):
                self.assertIn(flag, page.stdout)

    def test_completion(self) -> None:
        script = 'source "$0/$1"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); "_${1//-/_}"; echo "${COMPREPLY[*]}"'
        for line, expected in {
            "pgo-profdata me": "merge",
            "pgo-profdata merge --spa": "--sparse",
            "pgo-profdata merge --sample --use-m": "--use-md5",
            "pgo-profdata merge def": "",
            "pgo-opt -pgo-test-profile-f": "-pgo-test-profile-file",
        }.items():
            result = run("bash", "-c", script, self.prefix / "share/bash-completion/completions", *line.split())
            self.assertEqual(result.stdout.strip(), expected, line)

    def test_the_debian_package(self) -> None:
        run("cpack", "-G", "DEB", "-B", self.scratch, cwd=BUILD)
        (package,) = self.scratch.glob("pgokit_*.deb")
        depends = run("dpkg-deb", "--field", package, "Depends").stdout
        self.assertIn("libc6", depends)
        self.assertNotRegex(depends, "llvm|clang")
        expected = self.annotated()
        run("dpkg-deb", "--extract", package, self.scratch / "root")
        self.prefix = self.scratch / "root/usr"
        self.assertEqual(self.annotated(), expected)
        self.assertFalse((self.prefix / "bin/llvm-profdata").exists())
