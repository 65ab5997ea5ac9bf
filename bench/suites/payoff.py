"""Does it pay? The run time of real programs, built with clang's own PGO, without a profile, and through our tools."""

from pathlib import Path

from corpus import LLVM, clang_for, run, source_of
from harness import Bench, Case, Comparison

# Training runs at the scales 1 to 3.
MEASURED_SCALES = {"duktape": 54, "stb": 25}
OURS = "through our tools"


def train(program: Path, profdata: Path) -> Path:
    runs, profile = program.with_suffix(".runs"), program.with_suffix(".profdata")
    for scale in "123":
        run(program, scale, profile=runs / f"{scale}.profraw")
    run(profdata, "merge", runs, "-o", profile)
    return profile


def build(bench: Bench, source: Path, folder: Path) -> None:
    """Makes the programs `clang`, `plain` and `ours`."""
    folder.mkdir()
    clang, opt = [*clang_for(source), "-lm"], bench.ours("opt")
    run(*clang, "-fprofile-generate", source, "-o", "train-clang", cwd=folder)
    profile = train(folder / "train-clang", LLVM / "llvm-profdata")
    run(*clang, f"-fprofile-use={profile}", source, "-o", "clang", cwd=folder)

    # The capture is the IR at the point where clang would instrument it: tidied, and with tiny functions inlined.
    run(bench.ours("capture"), "--dir", folder / "ir", *clang, source, "-o", "plain", cwd=folder)
    (module,) = (folder / "ir").glob("*.lz4")
    run(opt, "-passes=pgo-instr-gen", module, "-S", "-o", "train.ll", cwd=folder)
    run(*clang, "-fprofile-instr-generate", "train.ll", "-o", "train-ours", cwd=folder)
    profile = train(folder / "train-ours", bench.ours("profdata"))
    use = ["-passes=pgo-instr-use,pgo-icall-prom", f"-pgo-test-profile-file={profile}"]
    run(opt, *use, module, "-S", "-o", "ours.ll", cwd=folder)
    run(*clang, "ours.ll", "-o", "ours", cwd=folder)


def comparison(bench: Bench, program: str, scale: int) -> Comparison:
    folder = bench.corpus.cached(f"payoff/{program}", lambda out: build(bench, source_of(program), out))
    builds = {"clang -fprofile-use": "clang", "no profile": "plain", OURS: "ours"}
    cases = [Case(name, [folder / file, str(scale)]) for name, file in builds.items()]
    return Comparison(f"The run time of {program} at -O2", cases, {OURS: 1.05}, rounds=9)


def tables(bench: Bench) -> list[Comparison]:
    return [comparison(bench, program, scale) for program, scale in MEASURED_SCALES.items()]
