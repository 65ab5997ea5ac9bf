"""Carrying, beside `pgo-report stale` with a profile that fits the same code; and its growth."""

from pathlib import Path

import shapes
from corpus import Word
from edited_programs import pair, small_modules
from harness import Bench, Case, Comparison

CARRYING, SHAPING = "merge --rekey-to", "merge --trained-on"


def carry(bench: Bench, folder: Path) -> list[Word]:
    out = bench.scratch / "out"
    return [bench.ours("profdata"), "merge", folder / "shaped", "--rekey-to", folder / "new", "-o", out]


def beside_stale(bench: Bench, name: str, folder: Path) -> Comparison:
    shape: list[Word] = [bench.ours("profdata"), "merge", folder / "plain", "--trained-on", folder / "old"]
    cases = [
        Case("stale", [bench.ours("report"), "stale", "--profile", folder / "plain", folder / "old"]),
        Case(SHAPING, [*shape, "-o", bench.scratch / "out"]),
        Case(CARRYING, carry(bench, folder)),
    ]
    return Comparison(f"Carrying {name}", cases, {SHAPING: 3, CARRYING: 3})


def diamonds(count: int) -> str:
    """Without critical edges, of which LLVM instruments only 20,000 in a function."""
    sides = "t{0}:; call void @work(i32 {0}); br label %b{1}; e{0}:; br label %b{1}"
    steps = [f"{shapes.branch('c', n, f't{n}', f'e{n}')}; {sides.format(n, n + 1)}" for n in range(count // 3)]
    return shapes.row(steps)


def growth(bench: Bench, what: str, small: Path, large: Path) -> Comparison:
    cases = [Case("one size", carry(bench, small)), Case("ten times that", carry(bench, large))]
    return Comparison(f"Carrying {what}", cases, {"ten times that": 12})


def tables(bench: Bench) -> list[Comparison]:
    corpus = bench.corpus
    real = {p: pair(bench, p, [corpus.module(p).read_text()], corpus.profile(p)) for p in corpus.programs}
    many = [pair(bench, f"modules-{count}", small_modules(count)) for count in (1000, 10000)]
    long = [pair(bench, f"diamonds-{count}", [shapes.HEADER + diamonds(count)]) for count in (10000, 100000)]
    return [
        *(beside_stale(bench, name, folder) for name, folder in real.items()),
        growth(bench, "1,000 and 10,000 modules", *many),
        growth(bench, "a function of 10,000 and of 100,000 blocks", *long),
    ]
