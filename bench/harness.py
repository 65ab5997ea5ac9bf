"""Times whole processes beside LLVM's. A suite is a file in suites/ with `def tables(bench: Bench) -> list[Table]`."""

import os
import statistics
import sys
import time
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from corpus import LLVM, Corpus, Word, run

FEWEST_ROUNDS, MOST_ROUNDS = 3, 200
COUNTERPARTS = {"opt": "opt", "profdata": "llvm-profdata", "lto": "llvm-lto2"}


@dataclass
class Case:
    name: str
    ours: Sequence[Word]
    llvm: Sequence[Word] | None = None  # None if LLVM has nothing like it
    cwd: Path | None = None


@dataclass
class Table:
    title: str
    cases: list[Case]
    mean_goal: float | None = None  # the least speed-up in geometric mean
    each_goal: float | None = None  # the least speed-up of every case
    memory_goal: float | None = None  # the most peak memory, as a fraction of LLVM's


@dataclass
class Bench:
    corpus: Corpus
    programs: Path
    scratch: Path  # an empty folder for outputs

    def ours(self, tool: str) -> Path:
        return self.programs / f"pgo-{tool}"

    def case(self, name: str, tool: str, *words: Word, only_ours: Sequence[Word] = (), cwd: Path | None = None) -> Case:
        """Gives the same words to pgo-TOOL and to its counterpart in LLVM."""
        return Case(name, [self.ours(tool), *words, *only_ours], [LLVM / COUNTERPARTS[tool], *words], cwd)


@dataclass
class Cost:
    seconds: float
    megabytes: float


def peak_megabytes(command: Sequence[Word]) -> float:
    """Through GNU time, because a child of this process would report this process's memory as its own."""
    return int(run("time", "--format=\\n%M", *command).split()[-1]) / 1024


def time_once(command: Sequence[Word], cpu_time: bool) -> float:
    words = [str(word) for word in command]
    discard = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_WRONLY, 0) for descriptor in (1, 2)]
    environment = dict(os.environb)
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(words[0], words, environment, file_actions=discard), 0)
    elapsed = time.perf_counter() - start
    if status:
        sys.exit(f"{' '.join(words)}\nended with {os.waitstatus_to_exitcode(status)}")
    return float(usage.ru_utime + usage.ru_stime) if cpu_time else elapsed


def measure(case: Case, budget: float, cpu_time: bool) -> list[Cost]:
    """Our median cost, then LLVM's. The two take turns, so that a busy machine slows both."""
    commands = [command for command in (case.ours, case.llvm) if command]
    with chdir(case.cwd or Path.cwd()):
        memory = [peak_megabytes(command) for command in commands]  # also warms the page cache
        rounds: list[list[float]] = []
        deadline = time.monotonic() + budget
        while len(rounds) < FEWEST_ROUNDS or (len(rounds) < MOST_ROUNDS and time.monotonic() < deadline):
            rounds.append([time_once(command, cpu_time) for command in commands])
    return [Cost(statistics.median(times), peak) for times, peak in zip(zip(*rounds), memory)]


def verdict(label: str, figure: float, goal: float | None, met: bool) -> str:
    return f"{label} {figure:.2f}x" + ("" if goal is None else f" (goal {goal:g}x: {'met' if met else 'MISSED'})")


def report(table: Table, budget: float, cpu_time: bool) -> bool:
    """Prints the table in Markdown. False if a goal is missed."""
    print(f"\n### {table.title}\n\n| Case | pgokit | LLVM 22 | Speed-up | pgokit memory | LLVM 22 memory |")
    print("|---|--:|--:|--:|--:|--:|")
    speedups, memory_shares = [], []
    for case in table.cases:
        ours, *others = measure(case, budget, cpu_time)
        cells = [case.name, f"{ours.seconds * 1000:.1f} ms", "", "", f"{ours.megabytes:.0f} MB", ""]
        for llvm in others:
            speedups.append(llvm.seconds / ours.seconds)
            memory_shares.append(ours.megabytes / llvm.megabytes)
            cells[2:4] = f"{llvm.seconds * 1000:.1f} ms", f"{speedups[-1]:.1f}x"
            cells[5] = f"{llvm.megabytes:.0f} MB"
        print(f"| {' | '.join(cells)} |", flush=True)
    if not speedups:
        return True
    mean, least, memory = statistics.geometric_mean(speedups), min(speedups), max(memory_shares)
    checks = [
        ("Geometric mean", mean, table.mean_goal, mean >= (table.mean_goal or 0)),
        ("least", least, table.each_goal, least >= (table.each_goal or 0)),
        ("memory at most", memory, table.memory_goal, memory <= (table.memory_goal or memory)),
    ]
    print(f"\n{'; '.join(verdict(*check) for check in checks)}.")
    return all(met for *_, met in checks)
