"""What pgo-capture adds to compiling with a profile, and how much of that is the compiler printing its IR."""

from corpus import Word, clang_for, dump_flags, source_of
from harness import Bench, Case, Comparison

CAPTURED = "through pgo-capture"


def comparison(bench: Bench, program: str, *flags: str) -> Comparison:
    source, scratch = source_of(program), bench.scratch
    clang: list[Word] = [*clang_for(source), *flags, f"-fprofile-use={bench.corpus.profile(program)}"]
    clang += ["-c", source, "-o", scratch / "out.o"]
    dump = [*dump_flags("pgo-instr-use", "-mllvm"), f"-mllvm=-ir-dump-directory={scratch / 'dumps'}"]
    cases = [
        Case("clang -fprofile-use", clang),
        Case("with the compiler's own dump", [*clang, *dump]),
        Case(CAPTURED, [bench.ours("capture"), "--dir", scratch / "ir", *clang]),
    ]
    return Comparison(f"Compiling {program} with {' '.join(['-O2', *flags])}", cases, {CAPTURED: 1.05}, rounds=7)


def tables(bench: Bench) -> list[Comparison]:
    # Debug info makes the dump several times as large. Without LTO the finished IR is dumped too.
    return [comparison(bench, "stb", "-g"), comparison(bench, "stb", "-g", "-flto=thin")]
