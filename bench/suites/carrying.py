"""Carrying, beside `pgo-report stale` with a profile that fits the same code; and its growth."""

import re
from pathlib import Path

import shapes
from corpus import LLVM, Word, run
from harness import Bench, Case, Comparison

CARRYING, SHAPING = "merge --rekey-to", "merge --trained-on"


def edited(module: str) -> str:
    """Every function gets another name, and every fifth equality another constant."""
    names = set(re.findall(r"^define [^@\n]*@([\w.$]+)\(", module, re.M)) - {"main"}
    module = re.sub(r"([@$])([\w.$]+)", lambda use: use[0] + ".v2" if use[2] in names else use[0], module)
    turns = iter(range(1 << 30))
    return re.sub(
        r"(icmp (?:eq|ult) i32 %[\w.]+, )(\d{1,6})\b",
        lambda test: test[1] + str(int(test[2]) + (next(turns) % 5 == 0)),
        module,
    )


def pair(bench: Bench, name: str, modules: list[str], profile: Path | None = None) -> Path:
    """A folder with old/, new/, and a profile of the first both as `plain` and with shapes as `shaped`."""

    def build(folder: Path) -> None:
        for side in "old", "new":
            (folder / side).mkdir(parents=True)
            for number, module in enumerate(modules):
                (folder / side / f"{number}.ll").write_text(module if side == "old" else edited(module))
        counts = profile or folder / "counts.proftext"
        if not profile:
            (folder / "all.ll").write_text(shapes.HEADER + "".join(m.removeprefix(shapes.HEADER) for m in modules))
            run(LLVM / "opt", "-passes=pgo-instr-gen", "-S", folder / "all.ll", "-o", folder / "gen.ll")
            counts.write_text(shapes.counts_for((folder / "gen.ll").read_text()))
        run(bench.ours("profdata"), "merge", counts, "-o", folder / "plain")
        run(bench.ours("profdata"), "merge", counts, f"--trained-on={folder / 'old'}", "-o", folder / "shaped")

    return bench.corpus.cached(f"carrying/{name}", build)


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


def small_modules(count: int) -> list[str]:
    body = shapes.blocks(12)
    return [shapes.HEADER + "".join(body.replace("@f(", f"@m{m}_{f}(") for f in range(4)) for m in range(count)]


def growth(bench: Bench, what: str, small: Path, large: Path) -> Comparison:
    cases = [Case("one size", carry(bench, small)), Case("ten times that", carry(bench, large))]
    return Comparison(f"Carrying {what}", cases, {"ten times that": 12})


def tables(bench: Bench) -> list[Comparison]:
    corpus = bench.corpus
    real = {p: pair(bench, p, [corpus.module(p).read_text()], corpus.profile(p)) for p in corpus.programs}
    many = [pair(bench, f"modules-{count}", small_modules(count)) for count in (1000, 10000)]
    long = [pair(bench, f"blocks-{count}", [shapes.HEADER + shapes.blocks(count)]) for count in (10000, 100000)]
    return [
        *(beside_stale(bench, name, folder) for name, folder in real.items()),
        growth(bench, "1,000 and 10,000 modules", *many),
        growth(bench, "a function of 10,000 and of 100,000 blocks", *long),
    ]
