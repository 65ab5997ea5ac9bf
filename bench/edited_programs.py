"""Programs before and after an edit, with a profile of the first."""

import re
from pathlib import Path

import shapes
from corpus import LLVM, run
from harness import Bench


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


def small_modules(count: int) -> list[str]:
    body = shapes.blocks(12)
    return [shapes.HEADER + "".join(body.replace("@f(", f"@m{m}_{f}(") for f in range(4)) for m in range(count)]
