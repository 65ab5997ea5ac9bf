"""pgo-opt -passes=sample-profile."""

from corpus import SAMPLE_KINDS, SAMPLED_PROGRAMS
from harness import Bench, Case, Table


def tables(bench: Bench) -> list[Table]:
    def cases(*flags: str) -> list[Case]:
        return [
            bench.case(
                f"{program}.{kind}",
                "opt",
                bench.corpus.sample_module(program, kind),
                "-passes=sample-profile",
                f"-sample-profile-file={bench.corpus.sample_profile(program, kind)}",
                *flags,
                "-S",
                "-o",
                bench.scratch / "out.ll",
            )
            for program in SAMPLED_PROGRAMS
            for kind in SAMPLE_KINDS
        ]

    return [Table("Applying a sample profile", cases("-sample-profile-use-profi"), mean_goal=8, each_goal=5)]
