"""instrprof and pgo-memop-opt, from text to text."""

from harness import Bench, Table


def tables(bench: Bench) -> list[Table]:
    output = ("-S", "-o", bench.scratch / "out.ll")
    lowering, versioning = [], []
    for program in bench.corpus.programs:
        for debug in (True, False):
            name, module = f"{program}{' -g' if debug else ''}", bench.corpus.module(program, debug)
            for promote in ((), ("-do-counter-promotion",)) if debug else ((),):
                passes = ["-passes=pgo-instr-gen,instrprof", *promote]
                lowering.append(bench.case(" ".join((name, *promote)), "opt", *passes, module, *output))
            annotated = bench.corpus.annotated(program, debug)
            versioning.append(bench.case(name, "opt", "-passes=pgo-memop-opt", annotated, *output))
    return [
        Table("Instrumenting and lowering", lowering, each_goal=5),
        Table("Versioning memory operations", versioning, each_goal=5, memory_goal=0.5),
    ]
