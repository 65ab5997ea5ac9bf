"""What the differential tests share: where the programs are, and how to compare their results with LLVM's.

Run one file from this folder: python3 -m unittest test_sample_formats
PGOKIT_BIN names the folder of our programs, build/bin by default.
"""

import atexit
import difflib
import functools
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from itertools import islice
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ROOT / "Inputs"
# The releases that scripts/test installs. CI sets PGOKIT_RELEASES="14 15 16 19 22".
RELEASES = tuple(int(number) for number in os.environ.get("PGOKIT_RELEASES", "14 22").split())
# With PGOKIT_REPRINT=1 pgo-opt copies no text, so that all of a pass's result goes through the printer.
REPRINT = ("-reprint",) if os.environ.get("PGOKIT_REPRINT") else ()
# The tools that library_opt.py can stand in for, and its flags for each.
STAND_INS = {"opt": "", "llvm-as": "-keep-layout"}

Word = str | Path

LAYOUT = re.compile(r"^; ModuleID.*\n|^source_filename.*\n| +; preds = .*$", re.M)
FUNCTION = re.compile(r'^define [^@\n]*@("[^"]*"|[^(]+)\(.*?^}', re.M | re.S)
NODE = re.compile(r"^(?:attributes )?([!#]\d+) = (.*)$", re.M)
REFERENCE = re.compile(r"[!#]\d+")
INLINED = re.compile(r"'([^']+)' inlined into '([^']+)'.*? with \((cost=[^)]*)\).*? at callsite ([^;]+);")


def ours(tool: str) -> Path:
    """ours("opt") is pgo-opt."""
    return Path(os.environ.get("PGOKIT_BIN", ROOT / "build" / "bin")).resolve() / f"pgo-{tool}"


class MissingTool(FileNotFoundError):
    pass


@functools.cache
def llvm(tool: str, release: int = 22) -> Path:
    """Debian's, unless PGOKIT_LLVM_N names another prefix for release N."""
    prefix = Path(os.environ.get(f"PGOKIT_LLVM_{release}", f"/usr/lib/llvm-{release}"))
    for name in (tool, f"{tool}-{release}"):
        if (prefix / "bin" / name).exists():
            return prefix / "bin" / name
    library = next(prefix.glob("lib/libLLVM.so*"), None)
    if tool not in STAND_INS or not library:
        raise MissingTool(f"{prefix}/bin/{tool} is missing; scripts/test installs 14 and 22")
    script = Path(tempfile.mkdtemp(prefix="pgokit-")) / tool
    atexit.register(shutil.rmtree, script.parent)
    command = shlex.join([sys.executable, "-B", str(Path(__file__).with_name("library_opt.py")), str(library)])
    script.write_text(f'#!/bin/sh\nexec {command} {STAND_INS[tool]} "$@"\n')
    script.chmod(0o755)
    return script


def run(
    *command: Word,
    stdin: str | None = None,
    cwd: Path | None = None,
    env: dict[str, str] | None = None,
    status: int | None = 0,
) -> subprocess.CompletedProcess[str]:
    """Fails the test unless the exit status is `status`; None accepts any. `env` adds to the environment."""
    if command[0] == ours("opt"):
        command += REPRINT
    done = subprocess.run(
        command,
        input=stdin or "",
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        timeout=600,
    )
    if status is not None and done.returncode != status:
        raise AssertionError(f"{shlex.join(map(str, command))}\nended with {done.returncode}:\n{done.stderr[-2000:]}")
    return done


def guid(name: str, signed: bool = False) -> int:
    """The hash by which profiles and summaries know a function."""
    return int.from_bytes(hashlib.md5(name.encode()).digest()[:8], "little", signed=signed)


def canonical_ir(module: str, release: int = 22) -> str:
    """The module as opt verifies and prints it, so that numbering and layout don't count."""
    verified = run(llvm("opt", release), "-passes=verify", "-S", stdin=module)
    if "invalid debug info" in verified.stderr:
        raise AssertionError(verified.stderr[:2000])
    return LAYOUT.sub("", verified.stdout)


def functions(module: str) -> dict[str, str]:
    """Each definition with its nodes spelled out, so that one extra node doesn't make them all differ."""
    nodes = {name: REFERENCE.sub("!", text) for name, text in NODE.findall(module)}
    return {
        found[1]: REFERENCE.sub(lambda use: nodes.get(use[0], use[0]), found[0]) for found in FUNCTION.finditer(module)
    }


def inlining_decisions(remarks: str, with_costs: bool = False) -> Counter[tuple[str, ...]]:
    """(callee, caller, call site) for each remark of -pass-remarks=inline, and the cost and threshold if asked."""
    return Counter(
        (callee, caller, site, *([cost] if with_costs else []))
        for callee, caller, cost, site in INLINED.findall(remarks)
    )


class DifferentialTest(unittest.TestCase):
    """Each test gets an empty folder, `self.scratch`."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="pgokit-")
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name)

    def write(self, name: str, contents: str | bytes) -> Path:
        path = self.scratch / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def assert_same_text(self, actual: str, expected: str, what: str = "the output") -> None:
        """Like assertEqual, but quick on long texts."""
        if actual == expected:
            return
        lines = expected.splitlines(), actual.splitlines()
        first = next((i for i, (a, b) in enumerate(zip(*lines)) if a != b), min(map(len, lines)))
        nearby = [side[max(first - 3, 0) : first + 200] for side in lines]
        diff = difflib.unified_diff(nearby[0], nearby[1], "expected", "actual", lineterm="")
        self.fail(f"{what} differs from line {first + 1}:\n" + "\n".join(line[:300] for line in islice(diff, 40)))

    def assert_same_module(self, actual: str, expected: str, release: int = 22) -> None:
        actual, expected = canonical_ir(actual, release), canonical_ir(expected, release)
        if actual == expected:
            return
        actual_functions = functions(actual)
        for name, body in functions(expected).items():
            self.assert_same_text(actual_functions.get(name, ""), body, f"@{name}")
        self.assert_same_text(actual, expected, "the module")

    def assert_same_ir(self, *arguments: Word, release: int = 22, only_ours: tuple[Word, ...] = ()) -> None:
        """pgo-opt and opt write the same module when they get these arguments."""
        actual = run(ours("opt"), f"--llvm-version={release}", *only_ours, *arguments, "-S", "-o", "-").stdout
        self.assert_same_module(actual, run(llvm("opt", release), *arguments, "-S", "-o", "-").stdout, release)

    def assert_same_inlining(self, *arguments: Word, at_least: float = 100, with_costs: bool = False) -> None:
        """Of the decisions that pgo-opt or opt 22 makes, both make this percentage; and our module verifies."""
        arguments = (*arguments, "-pass-remarks=inline", "-S", "-o", "-")
        our_run = run(ours("opt"), *arguments)
        canonical_ir(our_run.stdout)
        actual = inlining_decisions(our_run.stderr, with_costs)
        expected = inlining_decisions(run(llvm("opt"), *arguments).stderr, with_costs)
        self.assertTrue(expected, "LLVM inlined nothing at a known location")
        self.assertGreaterEqual(
            100 * (actual & expected).total() / (actual | expected).total(),
            at_least,
            f"only LLVM: {list(expected - actual)[:5]}\nonly ours: {list(actual - expected)[:5]}",
        )
