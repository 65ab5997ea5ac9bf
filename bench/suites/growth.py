"""Hard shapes, each at one size beside LLVM and at ten times that size."""

from collections.abc import Callable
from pathlib import Path

import shapes
from corpus import LLVM, Word, run
from harness import Bench, Case, Table

Shape = Callable[[int], str]
Step = Callable[[Shape, int], list[Word]]
Rows = list[tuple[str, Shape, int, str]]  # what is counted, how many of them, and what to run

# Ten times the input may cost twice as much for each item, since it no longer fits the processor's caches.
MOST_GROWTH = 20

# By default a function with over 20,000 critical edges is left without counters.
ANY_SIZE = "-pgo-critical-edge-threshold=1000000"

MODULES: Rows = [
    ("blocks in a function", shapes.blocks, 10_000, "bitcode gen use sample"),
    ("cases in a switch", shapes.switch, 5000, "bitcode gen use sample"),
    ("nested loops", shapes.loop_nest, 1000, "gen use sample"),
    ("blocks in a function", shapes.blocks, 2000, "profi"),
    ("cases in a switch", shapes.switch, 2000, "profi"),
    ("loops with a cold call", shapes.cold_loops, 500, "use"),
    ("calls that pass one value on", shapes.passed_on, 400, "always-inline"),
    ("hot calls to a function as long", shapes.hot_calls, 500, "use+inline"),
    ("endless loops", shapes.endless_loops, 1000, "use"),
    ("small functions", shapes.small_functions, 5000, "bitcode gen use sample inline"),
    ("functions in a call chain", shapes.call_chain, 2000, "sample inline"),
    ("functions in a call cycle", shapes.call_cycle, 2000, "sample"),
    ("functions that share a table", shapes.function_table, 2000, "sample inline"),
    ("invokes with one target", shapes.invokes, 3000, "gen inline always-inline"),
    ("calls in a block", shapes.many_calls, 3000, "inline always-inline"),
    ("indirect calls in a block", shapes.indirect_calls, 2000, "gen promote"),
]
# LLVM's answer depends on every one of its steps here, so we take them too.
QUADRATIC_MODULES: Rows = [
    ("nested loops", shapes.loop_nest, 200, "profi"),
    ("nested loops with an exit each", shapes.leaky_loop_nest, 200, "use"),
    ("functions in a call cycle", shapes.call_cycle, 300, "inline"),
]
PROFILES: Rows = [
    ("records", shapes.counter_records, 100_000, "merge"),
    ("records of one name", shapes.records_of_one_name, 10_000, "merge"),
    ("sampled functions", shapes.sample_records, 20_000, "merge --sample --extbinary"),
    ("targets of a call", shapes.sample_targets, 10_000, "merge --sample --extbinary"),
    ("targets of a call", shapes.sample_targets, 10_000, "merge --sample --convert-sample-profile-layout=flat"),
]


def module_steps(bench: Bench) -> dict[str, Step]:
    """What each name of a step gives to opt."""

    def cached(shape: Shape, size: int, suffix: str, build: Callable[[Path], object]) -> Path:
        return bench.corpus.cached(f"shapes/{shape.__name__}-{size}.{suffix}", build)

    def module(shape: Shape, size: int) -> Path:
        return cached(shape, size, "ll", lambda out: out.write_text(shapes.HEADER + shape(size)))

    def bitcode(shape: Shape, size: int) -> list[Word]:
        return [cached(shape, size, "bc", lambda out: run(LLVM / "llvm-as", module(shape, size), "-o", out))]

    def use(shape: Shape, size: int) -> list[Word]:
        def train(out: Path) -> None:
            run(bench.ours("opt"), "-passes=pgo-instr-gen", ANY_SIZE, module(shape, size), "-S", "-o", out)
            out.write_text(shapes.counts_for(out.read_text()))
            run(LLVM / "llvm-profdata", "merge", out, "-o", out)

        profile = cached(shape, size, "profdata", train)
        return ["-passes=pgo-instr-use", ANY_SIZE, f"-pgo-test-profile-file={profile}", module(shape, size)]

    def sample(shape: Shape, size: int) -> list[Word]:
        def write(folder: Path) -> None:
            folder.mkdir()
            for name, text in zip(("module.ll", "profile"), shapes.with_samples(module(shape, size).read_text())):
                (folder / name).write_text(text)

        folder = cached(shape, size, "sampled", write)
        return ["-passes=sample-profile", f"-sample-profile-file={folder / 'profile'}", folder / "module.ll"]

    def passes(pipeline: str, *flags: str) -> Step:
        return lambda shape, size: [f"-passes={pipeline}", *flags, module(shape, size)]

    return {
        "bitcode": bitcode,
        "gen": passes("pgo-instr-gen", ANY_SIZE),
        "use": use,
        "use+inline": lambda shape, size: ["-passes=pgo-instr-use,cgscc(inline)", *use(shape, size)[1:]],
        "sample": sample,
        "profi": lambda shape, size: [*sample(shape, size), "-sample-profile-use-profi"],
        "inline": passes("cgscc(inline)"),
        "always-inline": passes("always-inline"),
        "promote": passes("pgo-icall-prom"),
    }


def tables(bench: Bench) -> list[Table]:
    def case(name: str, tool: str, smaller: list[Word], larger: list[Word], *words: Word) -> Case:
        words = (*words, "-o", bench.scratch / "out")
        made = bench.case(name, tool, *smaller, *words)
        made.larger = [bench.ours(tool), *larger, *words]
        return made

    def profile(command: str, shape: Shape, size: int) -> list[Word]:
        path = bench.corpus.cached(f"shapes/{shape.__name__}-{size}.txt", lambda out: out.write_text(shape(size)))
        return [*command.split(), path]

    def modules(rows: Rows) -> list[Case]:
        steps = module_steps(bench)
        return [
            case(f"{size:,} {what}: {name}", "opt", steps[name](shape, size), steps[name](shape, 10 * size), "-S")
            for what, shape, size, names in rows
            for name in names.split()
        ]

    profiles = [
        case(f"{size:,} {what}: {words}", "profdata", profile(words, shape, size), profile(words, shape, 10 * size))
        for what, shape, size, words in PROFILES
    ]
    return [
        Table("Modules of hard shapes", modules(MODULES), each_goal=5, growth_goal=MOST_GROWTH),
        Table("Shapes that cost their square, as in LLVM", modules(QUADRATIC_MODULES), each_goal=5, growth_goal=150),
        Table("Profiles of hard shapes", profiles, each_goal=5, growth_goal=MOST_GROWTH),
    ]
