"""pgo-lto's thin link, on GoogleTest and on generated programs of many modules."""

from pathlib import Path

from harness import Bench, Case, Table
from linked_modules import generate


def tables(bench: Bench) -> list[Table]:
    def generated(modules: int) -> Path:
        return bench.corpus.cached(f"modules-{modules}", lambda folder: generate(folder, modules))

    def cases(*flags: str) -> list[Case]:
        link = [
            "run",
            "@program.resolution.txt",
            "-o",
            str(bench.scratch / "out"),
            "-thinlto-distributed-indexes",
        ]
        return [bench.case(name, "lto", *link, *flags, cwd=folder) for name, folder in programs.items()]

    programs = {
        "GoogleTest": bench.corpus.thin(),
        "200 modules": generated(200),
        "2,000 modules": generated(2000),
    }
    return [
        Table(
            "The thin link, writing indexes and imports",
            cases("-thinlto-emit-imports"),
            each_goal=5,
        ),
        Table(
            "The thin link, printing import failures",
            cases("-print-import-failures"),
            each_goal=5,
        ),
    ]
