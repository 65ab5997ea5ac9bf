"""pgo-opt on bitcode."""

from pathlib import Path

from corpus import LLVM, run
from harness import Bench, Table


def tables(bench: Bench) -> list[Table]:
    def bitcode(program: str) -> Path:
        module = bench.corpus.module(program)
        return bench.corpus.cached(f"bitcode/{program}.bc", lambda path: run(LLVM / "llvm-as", module, "-o", path))

    def table(title: str, passes: str = "") -> Table:
        cases = []
        for program in bench.corpus.programs:
            words = [f"-passes={passes}"] if passes else []
            words += [f"-pgo-test-profile-file={bench.corpus.profile(program)}"] if passes == "pgo-instr-use" else []
            cases.append(bench.case(program, "opt", *words, bitcode(program), "-S", "-o", bench.scratch / "out.ll"))
        return Table(title, cases, each_goal=5, memory_goal=1)

    return [
        table("Bitcode to text"),
        table("Instrumenting bitcode", "pgo-instr-gen"),
        table("Applying a profile to bitcode", "pgo-instr-use"),
    ]
