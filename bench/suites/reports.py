"""Each report beside one run of opt that applies the same profile to the same module."""

from pathlib import Path

import shapes
from corpus import LLVM, SAMPLED_PROGRAMS, Word, run
from harness import Bench, Case, Comparison, Table


def growth_of_diff(bench: Bench) -> Comparison:
    def profile(functions: int, seed: int) -> Path:
        def write(out: Path) -> None:
            out.write_text(shapes.varied_records(functions, seed))
            run(bench.ours("profdata"), "merge", out, "-o", out)

        return bench.corpus.cached(f"shapes/varied-{functions}-{seed}.profdata", write)

    cases = [
        Case(f"{size:,} functions", [bench.ours("report"), "diff", profile(size, 1), profile(size, 2)])
        for size in (200_000, 2_000_000)
    ]
    return Comparison("pgo-report diff at ten times the size", cases, {cases[1].name: 12})


def tables(bench: Bench) -> list[Table | Comparison]:
    corpus, report, out = bench.corpus, bench.ours("report"), bench.scratch / "out"
    stale, heat, diff, sampled = [], [], [], []
    for program in corpus.programs:
        module, profile = corpus.module(program), corpus.profile(program)
        opt: list[Word] = [LLVM / "opt", module, "-passes=pgo-instr-use", f"-pgo-test-profile-file={profile}"]
        opt += ["-S", "-o", out]
        stale.append(Case(program, [report, "stale", "--profile", profile, module], opt))
        heat.append(Case(program, [report, "heat", "--profile", profile, module], opt))
        diff.append(Case(program, [report, "diff", profile.with_name("run-1.profraw"), profile, module], opt))
    for program in SAMPLED_PROGRAMS:
        for kind in "line", "probe":
            module, profile = corpus.sample_module(program, kind), corpus.sample_profile(program, kind)
            opt = [LLVM / "opt", module, "-passes=sample-profile", f"-sample-profile-file={profile}", "-S", "-o", out]
            sampled.append(Case(f"stale, {program}.{kind}", [report, "stale", "--profile", profile, module], opt))
            sampled.append(Case(f"diff, {program}.{kind}", [report, "diff", profile, profile, module], opt))
    return [
        Table("pgo-report stale, beside one opt run", stale, each_goal=1),
        Table("pgo-report heat, beside one opt run", heat, each_goal=1),
        Table("pgo-report diff with IR, beside one opt run", diff, each_goal=1),
        Table("Reports on sample profiles, beside one opt run", sampled, each_goal=1),
        growth_of_diff(bench),
    ]
