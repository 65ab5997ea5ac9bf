"""pgo-opt on bitcode."""

from pathlib import Path

from corpus import LLVM, run
from harness import Bench, Case, Table

GEN, USE = "-passes=pgo-instr-gen", "-passes=pgo-instr-use"


def tables(bench: Bench) -> list[Table]:
    def bitcode(program: str) -> Path:
        module = bench.corpus.module(program)
        return bench.corpus.cached(f"bitcode/{program}.bc", lambda path: run(LLVM / "llvm-as", module, "-o", path))

    def cases(passes: str, *output: str, from_text: bool = False) -> list[Case]:
        found = []
        for program in bench.corpus.programs:
            words = [passes] if passes else []
            words += [f"-pgo-test-profile-file={bench.corpus.profile(program)}"] if passes == USE else []
            source = bench.corpus.module(program) if from_text else bitcode(program)
            found.append(bench.case(program, "opt", *words, source, *output, "-o", bench.scratch / "out"))
        return found

    return [
        Table("Applying a profile, bitcode to bitcode", cases(USE), mean_goal=10, each_goal=6, memory_goal=0.5),
        Table("Instrumenting, bitcode to bitcode", cases(GEN), each_goal=5, memory_goal=1),
        Table("Applying a profile, to a ThinLTO object", cases(USE, "-thinlto-bc"), each_goal=5, memory_goal=1),
        Table("Text to bitcode", cases("", from_text=True), each_goal=5, memory_goal=1),
        Table("Bitcode to text", cases("", "-S"), each_goal=5, memory_goal=1),
        Table("Instrumenting, bitcode to text", cases(GEN, "-S"), each_goal=5, memory_goal=1),
        Table("Applying a profile, bitcode to text", cases(USE, "-S"), each_goal=5, memory_goal=1),
    ]
