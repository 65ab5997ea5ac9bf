"""A small program, trained once, for the tests of the reports."""

import shutil
from pathlib import Path

from harness import INPUTS, llvm, ours, run


def train(folder: Path) -> tuple[Path, list[Path]]:
    """Copies Inputs/report into `folder`, and returns its profile and the modules that pgo-capture keeps."""
    shutil.copytree(INPUTS / "report", folder, dirs_exist_ok=True)
    compiler, sources = (llvm("clang"), "-O2", "-g"), ("main.c", "shapes.c")
    run(ours("capture"), "--dir", "ir", *compiler, "-fprofile-generate", "-c", sources[0], cwd=folder)
    run(ours("capture"), "--dir", "ir", *compiler, "-fprofile-generate", "-c", sources[1], cwd=folder)
    shutil.rmtree(folder / "ir" / ".build")  # so that the reports model these modules as opt and llvm-lto2 take them
    run(*compiler, "-fprofile-generate", "main.o", "shapes.o", "-o", "train", cwd=folder)
    run(folder / "train", env={"LLVM_PROFILE_FILE": str(folder / "run.profraw")})
    run(ours("profdata"), "merge", "run.profraw", "-o", "profile.profdata", cwd=folder)
    return folder / "profile.profdata", sorted((folder / "ir").glob("[!.]*.lz4"))
