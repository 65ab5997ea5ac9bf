"""Call promotion and inlining on modules that carry a profile."""

from harness import Bench, Case, Table

INLINE = "-passes=require<profile-summary>,cgscc(inline)"


def tables(bench: Bench) -> list[Table]:
    def cases(*flags: str) -> list[Case]:
        return [
            bench.case(program, "opt", *flags, "-S", bench.corpus.annotated(program), "-o", bench.scratch / "out.ll")
            for program in bench.corpus.programs
        ]

    remarks = ["-pass-remarks-with-hotness", f"-pass-remarks-output={bench.scratch / 'remarks.yaml'}"]
    return [
        Table("Inlining", cases(INLINE), mean_goal=8, each_goal=5, memory_goal=1),
        Table("Inlining, with all remarks as YAML", cases(INLINE, *remarks), each_goal=5, memory_goal=1),
        Table("Promoting indirect calls", cases("-passes=pgo-icall-prom"), each_goal=5, memory_goal=1),
    ]
