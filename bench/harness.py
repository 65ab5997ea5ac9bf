"""Times whole processes beside LLVM's. A suite is a file in suites/ with a function `tables(bench: Bench)`."""

import os
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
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
    larger: Sequence[Word] | None = None  # ours on ten times the input; needs `llvm`, and a table with a growth goal


@dataclass
class Table:
    title: str
    cases: list[Case]
    mean_goal: float | None = None  # the least speed-up in geometric mean
    each_goal: float | None = None  # the least speed-up of every case
    memory_goal: float | None = None  # the most peak memory, as a fraction of LLVM's
    growth_goal: float | None = None  # the most that ten times the input may multiply our time by


@dataclass
class Comparison:
    """Ways to do one job, each timed against the first. Only `ours` of a case is run."""

    title: str
    cases: list[Case]
    goals: dict[str, float]  # by the name of a case: the most time, as a multiple of the first's
    rounds: int = FEWEST_ROUNDS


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


@contextmanager
def over_own_output(command: Sequence[Word], side: int) -> Iterator[None]:
    """Each run replaces an old output, as a rebuild does: the one that the same side wrote, and not the other's."""
    words = [str(word) for word in command]
    outputs = [Path(path) for flag, path in zip(words, words[1:]) if flag == "-o"]
    places = [(output, output.with_name(f".{output.name}.{side}")) for output in outputs]
    for output, aside in places:
        if aside.exists() and not output.exists():
            aside.rename(output)
    yield
    for output, aside in places:
        if output.is_file():
            aside.unlink(missing_ok=True)
            output.rename(aside)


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


def median_times(commands: list[Sequence[Word]], fewest: int, budget: float, cpu_time: bool) -> list[float]:
    """The commands take turns, so that a busy machine slows them all."""
    rounds: list[list[float]] = []
    deadline = time.monotonic() + budget
    while len(rounds) < fewest or (len(rounds) < MOST_ROUNDS and time.monotonic() < deadline):
        rounds.append([])
        for side, command in enumerate(commands):
            with over_own_output(command, side):
                rounds[-1].append(time_once(command, cpu_time))
    return [statistics.median(times) for times in zip(*rounds)]


def measure(case: Case, budget: float, cpu_time: bool) -> list[Cost]:
    """Our cost, then LLVM's, then ours on the larger input."""
    commands = [command for command in (case.ours, case.llvm, case.larger) if command]
    with chdir(case.cwd or Path.cwd()):
        memory = []
        for side, command in enumerate(commands):
            with over_own_output(command, side):
                memory.append(peak_megabytes(command))  # also warms the page cache
        return list(map(Cost, median_times(commands, FEWEST_ROUNDS, budget, cpu_time), memory))


def verdict(label: str, figure: float, goal: float | None, met: bool) -> str:
    return f"{label} {figure:.2f}x" + ("" if goal is None else f" (goal {goal:g}x: {'met' if met else 'MISSED'})")


def print_verdicts(checks: Sequence[tuple[str, float, float | None, bool]]) -> bool:
    if checks:
        print(f"\n{'; '.join(verdict(*check) for check in checks)}.")
    return all(met for *_, met in checks)


def print_heading(title: str, columns: list[str]) -> None:
    print(f"\n### {title}\n\n| Case | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")


def report_comparison(table: Comparison, budget: float, cpu_time: bool) -> bool:
    print_heading(table.title, ["Time", "Against the first"])
    times = median_times([case.ours for case in table.cases], table.rounds, budget, cpu_time)
    checks = []
    for case, seconds in zip(table.cases, times):
        ratio = seconds / times[0]
        print(f"| {case.name} | {seconds * 1000:.1f} ms | {ratio:.2f}x |")
        if goal := table.goals.get(case.name):
            checks.append((case.name, ratio, goal, ratio <= goal))
    return print_verdicts(checks)


def report(table: Table | Comparison, budget: float, cpu_time: bool) -> bool:
    """Prints the table in Markdown. False if a goal is missed."""
    if isinstance(table, Comparison):
        return report_comparison(table, budget, cpu_time)
    columns = ["pgokit", "LLVM 22", "Speed-up", "pgokit memory", "LLVM 22 memory"]
    print_heading(table.title, columns + (["pgokit, ten times the size", "Growth"] if table.growth_goal else []))
    speedups, memory_shares, growths = [], [], []
    for case in table.cases:
        ours, *others = measure(case, budget, cpu_time)
        cells = [case.name, f"{ours.seconds * 1000:.1f} ms", "", "", f"{ours.megabytes:.0f} MB", ""]
        for llvm in others[:1]:
            speedups.append(llvm.seconds / ours.seconds)
            memory_shares.append(ours.megabytes / llvm.megabytes)
            cells[2:4] = f"{llvm.seconds * 1000:.1f} ms", f"{speedups[-1]:.1f}x"
            cells[5] = f"{llvm.megabytes:.0f} MB"
        for larger in others[1:]:
            growths.append(larger.seconds / ours.seconds)
            cells += f"{larger.seconds * 1000:.1f} ms", f"{growths[-1]:.1f}x"
        print(f"| {' | '.join(cells)} |", flush=True)
    if not speedups:
        return True
    mean, least, memory = statistics.geometric_mean(speedups), min(speedups), max(memory_shares)
    checks = [
        ("Geometric mean", mean, table.mean_goal, mean >= (table.mean_goal or 0)),
        ("least", least, table.each_goal, least >= (table.each_goal or 0)),
        ("memory at most", memory, table.memory_goal, memory <= (table.memory_goal or memory)),
    ]
    if table.growth_goal:
        checks.append(("growth at most", max(growths), table.growth_goal, max(growths) <= table.growth_goal))
    return print_verdicts(checks)
