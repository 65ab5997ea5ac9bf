"""pgo-instr-use and pgo-instr-gen, from text to text."""

from harness import Bench, Case, Table


def cases(bench: Bench, name: str, *only_ours: str) -> list[Case]:
    made = []
    for program in bench.corpus.programs:
        for debug in (True, False):
            module = bench.corpus.module(program, debug)
            words = [f"-passes={name}", str(module), "-S", "-o", str(bench.scratch / "out.ll")]
            if name == "pgo-instr-use":
                words.append(f"-pgo-test-profile-file={bench.corpus.profile(program)}")
            kilobytes = module.stat().st_size / 1000
            size = f"{kilobytes:.0f} KB" if kilobytes < 1000 else f"{kilobytes / 1000:.1f} MB"
            made.append(bench.case(f"{program}{' -g' if debug else ''}, {size}", "opt", *words, only_ours=only_ours))
    return made


def tables(bench: Bench) -> list[Table]:
    use, gen = "pgo-instr-use", "pgo-instr-gen"
    return [
        Table("Applying a profile, all threads", cases(bench, use), mean_goal=20, each_goal=10, memory_goal=0.5),
        Table("Applying a profile, one thread", cases(bench, use, "-j1"), each_goal=10, memory_goal=0.5),
        Table("Instrumenting, all threads", cases(bench, gen), each_goal=3, memory_goal=0.5),
        Table("Instrumenting, one thread", cases(bench, gen, "-j1"), each_goal=3, memory_goal=0.5),
    ]
