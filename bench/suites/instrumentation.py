"""pgo-instr-use and pgo-instr-gen, from text to text."""

from copies import write_module_copies, write_profile_copies
from corpus import Word
from harness import Bench, Case, Comparison, Table


def cases(bench: Bench, name: str, *only_ours: str, debug_info: tuple[bool, ...] = (True, False)) -> list[Case]:
    made = []
    for program in bench.corpus.programs:
        for debug in debug_info:
            module = bench.corpus.module(program, debug)
            words = [f"-passes={name}", str(module), "-S", "-o", str(bench.scratch / "out.ll")]
            if name == "pgo-instr-use":
                words.append(f"-pgo-test-profile-file={bench.corpus.profile(program)}")
            kilobytes = module.stat().st_size / 1000
            size = f"{kilobytes:.0f} KB" if kilobytes < 1000 else f"{kilobytes / 1000:.1f} MB"
            made.append(bench.case(f"{program}{' -g' if debug else ''}, {size}", "opt", *words, only_ours=only_ours))
    return made


def tenfold(bench: Bench) -> Comparison:
    """Without LLVM between: a virtual machine hands memory back meanwhile, and only the next run would pay."""
    module, profile = bench.corpus.module("gtest"), bench.corpus.profile("gtest")
    large_module = bench.corpus.cached("copies/gtest.ll", lambda out: write_module_copies(module, 10, out))
    large_profile = bench.corpus.cached("copies/gtest.profdata", lambda out: write_profile_copies(profile, 10, out))
    use: list[Word] = [bench.ours("opt"), "-passes=pgo-instr-use", "-S", "-pgo-test-profile-file"]
    cases = [
        Case("gtest -g", [*use, profile, module, "-o", bench.scratch / "out.ll"]),
        Case("ten copies", [*use, large_profile, large_module, "-o", bench.scratch / "large.ll"]),
    ]
    return Comparison("Applying a profile at ten times the size", cases, {"ten copies": 12}, rounds=9)


def tables(bench: Bench) -> list[Table | Comparison]:
    use, gen = "pgo-instr-use", "pgo-instr-gen"
    return [
        Table("Applying a profile, all threads", cases(bench, use), mean_goal=30, each_goal=15, memory_goal=0.5),
        Table("Applying a profile without debug info", cases(bench, use, debug_info=(False,)), mean_goal=20),
        Table("Applying a profile, one thread", cases(bench, use, "-j1"), each_goal=10, memory_goal=0.5),
        tenfold(bench),
        Table("Instrumenting, all threads", cases(bench, gen), each_goal=5, memory_goal=0.5),
        Table("Instrumenting, one thread", cases(bench, gen, "-j1"), each_goal=5, memory_goal=0.5),
    ]
