"""libpgokit, through a small program, beside the LLVM command that does the same."""

from corpus import HERE, LLVM, Word, clang_for, run, source_of
from harness import Bench, Case, Table
from large_profiles import LARGE, converted_profile


def tables(bench: Bench) -> list[Table]:
    corpus, out, program = bench.corpus, bench.scratch / "out", bench.scratch / "library"
    source, folder = source_of("library"), bench.programs.parent / "lib"
    link = [f"-I{HERE.parent}/lib/include", f"-L{folder}", f"-Wl,-rpath,{folder}", "-lpgokit"]
    run(*clang_for(source), source, *link, "-o", program)

    def case(name: str, ours: list[Word], tool: str, *words: Word) -> Case:
        return Case(name, [program, *ours], [LLVM / tool, *words])

    def show(name: str, ours: list[Word], *flags: str) -> Case:
        return case(name, ours, "llvm-profdata", "show", *flags, ours[1])

    small, large, raw = corpus.profile("gtest"), converted_profile(corpus, "profdata"), corpus.raw_profiles("ir")
    cases = [
        show("open gtest, get thresholds", ["open", small], "--detailed-summary"),
        show(f"open {LARGE:,} functions, get thresholds", ["open", large], "--detailed-summary"),
        show("look up one function", ["find", small, "main"], "--function=main"),
        show(f"list {LARGE:,} functions", ["find", large], "--all-functions"),
        case(f"merge {len(raw)} raw files", ["merge", out, *raw], "llvm-profdata", "merge", *raw, "-o", out),
        case(f"merge {LARGE:,} functions", ["merge", out, large], "llvm-profdata", "merge", large, "-o", out),
    ]
    for name in "stb", "json":
        module, profile = corpus.module(name), corpus.profile(name)
        use = ["-passes=pgo-instr-use", f"-pgo-test-profile-file={profile}", "-S"]
        cases.append(case(f"annotate {name}", ["annotate", profile, module, out], "opt", *use, module, "-o", out))
    return [Table("Through the library", cases, each_goal=5)]
