"""Ctrl-C and a closed pipe leave no partial or temporary file, and progress shows only on a terminal."""

import os
import pty
import signal
import subprocess
import time

from harness import DifferentialTest, ours, run

# Each prints a long line to standard error while the remarks file is open.
CALLS = "define void @leaf() { ret void }\n" + "".join(
    f"define void @f{i}() {{ call void @leaf() ret void }}\n" for i in range(20000)
)


class Interruption(DifferentialTest):
    def start_stalled(self) -> "subprocess.Popen[bytes]":
        """Returns once the program has a temporary file and is waiting for its messages to be read."""
        self.write("calls.ll", CALLS)
        self.write("remarks.yaml", "old")
        flags = "-passes=inline", "-pass-remarks=inline", "-pass-remarks-output=remarks.yaml", "-S", "-o", "out.ll"
        process = subprocess.Popen(
            [ours("opt"), "calls.ll", *flags],
            cwd=self.scratch,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.addCleanup(process.stderr.close)
        process.stderr.read(1)
        self.assertTrue(list(self.scratch.glob(".*.tmp")))
        return process

    def assert_untouched(self) -> None:
        self.assertEqual(sorted(path.name for path in self.scratch.iterdir()), ["calls.ll", "remarks.yaml"])
        self.assertEqual((self.scratch / "remarks.yaml").read_text(), "old")

    def test_signals(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGXCPU):
            process = self.start_stalled()
            process.send_signal(number)
            self.assertEqual(process.wait(), -number)
            self.assert_untouched()

    def test_closed_pipe(self) -> None:
        process = self.start_stalled()
        process.stderr.close()
        self.assertEqual(process.wait(), -signal.SIGPIPE)
        self.assert_untouched()

    def test_file_size_limit(self) -> None:
        self.write("calls.ll", CALLS)
        self.write("remarks.yaml", "old")
        limited = "prlimit", "--fsize=4096", ours("opt"), "calls.ll", "-S", "-o", "remarks.yaml"
        self.assertIn("remarks.yaml: cannot write: File too large", run(*limited, cwd=self.scratch, status=1).stderr)
        self.assert_untouched()

    def test_progress(self) -> None:
        """A slow input makes the work long enough."""
        profile = self.write("p.proftext", ":ir\nf\n1\n1\n1\n")
        for on_terminal in (True, False):
            reader, writer = pty.openpty() if on_terminal else os.pipe()
            command = [ours("profdata"), "merge", "-j1", profile, "/dev/stdin", profile, "-o", self.scratch / "out"]
            with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=writer) as process:
                time.sleep(1.5)
                process.communicate(profile.read_bytes())
            os.write(writer, b"end")
            shown = b""
            while not shown.endswith(b"end"):
                shown += os.read(reader, 4096)
            self.assertRegex(shown, rb"\d of 3.*\r\x1b\[Kend$" if on_terminal else rb"^end$")
            os.close(reader)
            os.close(writer)
