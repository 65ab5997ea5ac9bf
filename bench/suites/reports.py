"""Each report beside one run of opt that applies the same profile to the same module."""

from corpus import LLVM, SAMPLED_PROGRAMS, Word
from harness import Bench, Case, Table


def tables(bench: Bench) -> list[Table]:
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
    ]
