"""pgo-capture beside the compiler alone: the same files, messages, status and signals."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from harness import DifferentialTest, Word, llvm, ours, run

SOURCE = """#warning from the front end
int f(int);
static int g(int x) { return x > 3 && x < 9 ? f(x) : 1; }
int h(int x) { return g(x) + g(x + 1); }
"""
CRATE = "#[inline(never)] pub fn work(n: u64) -> u64 { (0..n).map(std::hint::black_box).sum() }\n"


class CaptureTest(DifferentialTest):
    def setUp(self) -> None:
        super().setUp()
        self.ir, self.work = self.scratch / "ir", self.scratch / "work"
        self.profile = self.scratch / "p.profdata"
        run(llvm("llvm-profdata", 14), "merge", "-", "-o", self.profile, stdin=":ir\nother\n1\n1\n5\n")
        self.use = f"-fprofile-use={self.profile}"
        self.files = {"a.c": SOURCE, "b.c": "int b(void) { return 2; }\n", "a.rs": CRATE}

    def outcome(self, *command: Word, stdin: str) -> tuple[object, ...]:
        shutil.rmtree(self.work, ignore_errors=True)
        self.work.mkdir()
        for name, text in self.files.items():
            (self.work / name).write_text(text)
        done = run(*command, cwd=self.work, stdin=stdin, env={"TMPDIR": str(self.work)})
        files = {path.name: path.is_file() and path.read_bytes() for path in self.work.iterdir()}
        return done.stdout, done.stderr, files

    def kept(self) -> list[str]:
        return sorted(re.sub(r"-[0-9a-f]{16}-.*", "", path.name) for path in self.ir.glob("*.ll.lz4"))

    def assert_unchanged(self, compiler: Word, flags: str, kept: tuple[str, ...] = ("a.c",), stdin: str = "") -> None:
        with self.subTest(flags):
            shutil.rmtree(self.ir, ignore_errors=True)
            command = [compiler, *shlex.split(flags)]
            alone = self.outcome(*command, stdin=stdin)
            self.assertEqual(self.outcome(ours("capture"), "--dir", self.ir, *command, stdin=stdin), alone)
            self.assertEqual(tuple(self.kept()), kept)
            for path in self.ir.glob("*.ll.lz4"):
                module = run(ours("opt"), "-S", "-verify", path).stdout
                self.assertIn("define ", module)
                self.assertNotIn("@llvm.instrprof", module)


class UnchangedTest(CaptureTest):
    def test_flags_that_keep_the_command_line(self) -> None:
        for flags in (
            "-g -grecord-gcc-switches",
            "-frecord-command-line",
            "--target=x86_64-pc-windows-msvc -g -mno-incremental-linker-compatible",
            "-fembed-bitcode=all",
            "-MJ a.json",
            "-save-temps",
            "-v",
            "-mllvm -print-after=globaldce",
        ):
            self.assert_unchanged(llvm("clang"), f"-O2 {self.use} {flags} -c a.c")
        self.files["flags.cfg"] = "-g -grecord-gcc-switches\n"
        self.assert_unchanged(llvm("clang"), f"-O2 {self.use} --config ./flags.cfg -c a.c")

    def test_remarks_and_their_warnings(self) -> None:
        self.files["a.c"] = "void g(void);\nvoid f(int n) {\n#pragma clang loop vectorize(enable)\nwhile (n--) g(); }\n"
        self.assert_unchanged(llvm("clang"), f"-O2 -g {self.use} -Rpass-missed=. -c a.c")

    def test_second_run_writes_nothing(self) -> None:
        for release in 14, 22:
            for flags in (
                "-foptimization-record-file=r.yaml -MD -g -gsplit-dwarf --coverage --serialize-diagnostics a.dia",
                "-fcs-profile-generate",
                f"{self.use} -fcs-profile-generate -flto=thin",
            ):
                self.assert_unchanged(llvm("clang", release), f"-O2 {flags} -c a.c")
        self.assert_unchanged(llvm("clang"), "-O2 -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc -c a.c")

    def test_ways_to_name_sources(self) -> None:
        for profile in "", self.use:
            self.assert_unchanged(llvm("clang"), f"-O2 {profile} -c -o a.o -- a.c")
            self.assert_unchanged(llvm("clang"), f"-O2 {profile} -c a.c b.c", kept=("a.c", "b.c"))
            self.assert_unchanged(llvm("clang"), f"-O2 {profile} -x c -c - -o a.o", kept=("stdin",), stdin=SOURCE)
        self.assert_unchanged(llvm("clang"), "@/dev/stdin", stdin="-O2 -c a.c")
        self.assert_unchanged(llvm("clang"), f"--driver-mode=cl /O2 /Z7 /Brepro {self.use} /c /Foout.obj -- a.c")

    def test_a_source_that_is_gone(self) -> None:
        def warning() -> str:
            report = run(ours("report"), "stale", "--profile", self.profile, self.ir).stderr
            carrying = run(ours("profdata"), "merge", self.profile, f"--rekey-to={self.ir}", "-o", self.scratch / "out")
            self.assertIn(report, carrying.stderr)
            return report

        self.outcome(ours("capture"), "--dir", self.ir, llvm("clang"), self.use, "-c", "a.c", "b.c", stdin="")
        self.assertEqual(warning(), "")
        (self.work / "a.c").unlink()
        run("sh", "-c", warning().partition("run: ")[2])
        self.assertEqual((self.kept(), warning()), (["b.c"], ""))
        (self.work / "b.c").unlink()
        self.assertEqual(warning(), "", "a folder that has been taken elsewhere")

    def test_configuration_tests(self) -> None:
        self.files["testfile.c"] = SOURCE
        self.assert_unchanged(llvm("clang"), "-c testfile.c -o output.obj", kept=())
        self.assert_unchanged(llvm("clang"), "-c -x c /dev/null", kept=())
        self.work = self.scratch / "meson-private"
        self.assert_unchanged(llvm("clang"), "-c a.c", kept=())

    def test_rustc(self) -> None:
        self.files["args"] = "--crate-name\nspaced\n--cfg\nfeature = \"x\"\n--crate-type=lib\n-O\na.rs\n"
        self.assert_unchanged("rustc", f"-Cprofile-use={self.profile} @args", kept=("spaced",))
        self.assert_unchanged("rustc", "-O --crate-type=lib --emit=obj=x.o,dep-info -", kept=("stdin",), stdin=CRATE)
        self.files["a.rs"] += "fn main() { work(3); }\n"
        flags = f"-Cprofile-use={self.profile} -O -Ccodegen-units=1 --crate-type=bin a.rs"
        self.assert_unchanged("rustc", flags, kept=("a.rs",))

    def test_crate_for_host_and_target(self) -> None:
        """This process stands for Cargo: both builds of one run stay, and those of an earlier run go."""
        source = self.write("a.rs", CRATE)

        def build(*flags: str) -> None:
            command: list[Word] = ["rustc", "--crate-type=lib", source, "--out-dir", self.scratch, *flags]
            run(ours("capture"), "--dir", self.ir, *command, "-Ccodegen-units=1", env={"CARGO_CRATE_NAME": "a"})

        build("-Cmetadata=host", "-Cdebug-assertions=off")
        self.assertEqual(self.kept(), [])
        build("-Cmetadata=old", "-O")
        for path in self.ir.iterdir():
            os.utime(path, (0, 0))
        build("-Cmetadata=target", "-O")
        self.assertEqual(len(self.kept()), 1)
        build("-Cmetadata=host", "-O")
        self.assertEqual(len(self.kept()), 2)


def state_of(pid: int) -> str:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


class SignalTest(CaptureTest):
    def await_that(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 30
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def launch(self, body: str, word: str = "*a.c*") -> tuple[subprocess.Popen[bytes], int]:
        """Starts a compiler that runs `body` when a word matches. Returns the launcher and the compiler's id."""
        started = self.scratch / "started"
        started.unlink(missing_ok=True)
        announce = f"announce() {{ echo $$ > {started}.new; mv {started}.new {started}; }}"
        script = f'#!/bin/sh\n{announce}\ncase "$*" in {word}) {body} ;; esac\nexec {llvm("clang")} -w "$@"\n'
        compiler = self.write("clang", script)
        compiler.chmod(0o755)
        self.work.mkdir(exist_ok=True)
        launcher = subprocess.Popen(
            [ours("capture"), "--dir", self.ir, compiler, "-c", self.write("a.c", SOURCE)],
            cwd=self.scratch,
            env={**os.environ, "TMPDIR": str(self.work)},
            process_group=0,
        )
        self.addCleanup(launcher.wait)
        self.addCleanup(launcher.kill)
        self.await_that(started.exists)
        return launcher, int(started.read_text())

    def test_ending(self) -> None:
        for number, word in (signal.SIGTERM, "*"), (signal.SIGHUP, "*a.c*"), (signal.SIGUSR1, "-*##*"):
            launcher, compiler = self.launch("announce; exec sleep 60", word)
            launcher.send_signal(number)
            self.assertEqual((launcher.wait(30), state_of(compiler), list(self.work.iterdir())), (-number, "Z", []))

    def test_killed_outright(self) -> None:
        launcher, compiler = self.launch("announce; exec sleep 60")
        launcher.kill()
        self.await_that(lambda: state_of(compiler) == "Z")

    def test_compiler_decides(self) -> None:
        launcher, _ = self.launch("trap 'exit 3' TERM; announce; while :; do sleep 0.05; done")
        launcher.terminate()
        self.assertEqual(launcher.wait(30), 3)

    def test_stop_and_continue(self) -> None:
        launcher, compiler = self.launch("announce; exec sleep 60")
        for send in os.killpg, os.kill:
            send(launcher.pid, signal.SIGTSTP)
            self.await_that(lambda: state_of(launcher.pid) == state_of(compiler) == "T")
            send(launcher.pid, signal.SIGCONT)
            self.await_that(lambda: state_of(launcher.pid) == state_of(compiler) == "S")
