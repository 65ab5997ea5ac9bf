"""Raw profiles that need their programs: both kinds of correlation, and memory profiles; and memprof-use."""

import os
import subprocess
from pathlib import Path

from corpus import GOOGLETEST_FLAGS, LLVM, RUNS_TO_MERGE, Corpus, Word, clang_for, dump_flags, dumped_module, run
from corpus import source_of
from harness import Bench, Case, Table

PROGRAMS = ("stb", "json", "gtest")
LINES = "-gmlt -fdebug-info-for-profiling"
# By the flag that names the program.
KINDS = {
    "debug-info": "-g -fprofile-generate -mllvm -profile-correlate=debug-info -mllvm -disable-vp",
    "binary-file": "-fprofile-instr-generate -mllvm -profile-correlate=binary",
    "profiled-binary": f"{LINES} -fmemory-profile -fno-omit-frame-pointer -fno-optimize-sibling-calls -Wl,--build-id",
}


def compiler(program: str) -> list[Word]:
    source = source_of(program)
    return [*clang_for(source), *(GOOGLETEST_FLAGS if source.suffix == ".cpp" else []), source]


def trained(corpus: Corpus, program: str, kind: str) -> list[Word]:
    """The flag that names the program, and then three of its raw profiles."""

    def build(folder: Path) -> None:
        folder.mkdir()
        run(*compiler(program), *KINDS[kind].split(), "-lm", "-o", folder / "train")
        for scale in "123":
            outputs = {"LLVM_PROFILE_FILE": f"raw.{scale}", "MEMPROF_OPTIONS": "log_path=raw"}
            subprocess.check_output(["./train", scale], cwd=folder, env={**os.environ, **outputs})

    folder = corpus.cached(f"{kind}/{program}", build)
    return [f"--{kind}={folder / 'train'}", *sorted(folder.glob("raw.*"))]


def use_case(bench: Bench, program: str) -> Case:
    runs = trained(bench.corpus, program, "profiled-binary")
    profile = bench.corpus.cached(
        f"memory/{program}.profdata", lambda out: run(LLVM / "llvm-profdata", "merge", *runs[:2], "-o", out)
    )
    flags = [*LINES.split(), f"-fmemory-profile-use={profile}", *dump_flags("memprof-use", "-mllvm")]
    command = [*compiler(program), *flags, "-S", "-emit-llvm", "-o", os.devnull]
    module = bench.corpus.cached(f"memory/{program}.ll", lambda out: out.write_bytes(dumped_module(run(*command))))
    passes = f"-passes=memprof-use<profile-filename={profile}>"
    return bench.case(program, "opt", passes, module, "-S", "-o", bench.scratch / "out.ll")


def tables(bench: Bench) -> list[Table]:
    merges = []
    for kind in KINDS:
        for program in PROGRAMS:
            binary, *raws = trained(bench.corpus, program, kind)
            for count in (1, RUNS_TO_MERGE) if program == "gtest" else (1,):
                words = ["merge", binary, *(raws * count)[:count], "-o", bench.scratch / "out"]
                merges.append(bench.case(f"--{kind}, {program}, {count} raw", "profdata", *words))
    return [
        Table("Merging with the profiled program", merges, each_goal=5),
        Table("Applying a memory profile", [use_case(bench, program) for program in PROGRAMS], each_goal=10),
    ]
