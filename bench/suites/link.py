"""pgo-lto link beside lld: from the linker's arguments to the indexes, a whole link, and a link after an edit."""

import shlex
import shutil
from pathlib import Path

from corpus import LLVM, run
from harness import Bench, Case, Comparison, Table
from linked_modules import generate

CLANG = [str(LLVM / "clang++"), "-O2", "-flto=thin", "-fuse-ld=lld"]
MODULES_IN_A_PART = 200


def multiply(part: Path, folder: Path, copies: int) -> None:
    """Copies of the modules in `part` under other names, each copy a static library. They share their templates."""
    folder.mkdir()
    words = ["-pie", "--entry=main", "--export-dynamic-symbol=*function0[0-3]Ei"]
    for copy in range(copies):
        tag = f"{copy:03}".encode()
        names = {b"component": b"compon" + tag, b"helper": b"hel" + tag, b"text": b"t" + tag, b"last": b"l" + tag}
        (folder / str(copy)).mkdir()
        for number in range(MODULES_IN_A_PART):
            contents = (part / f"module{number}.o").read_bytes()
            for old, new in (names | {b"main": b"m" + tag} if copy else {}).items():
                contents = contents.replace(old, new)
            (folder / f"{copy}/{number}.o").write_bytes(contents)
        words += ["--start-lib", *(f"{copy}/{number}.o" for number in range(MODULES_IN_A_PART)), "--end-lib"]
        words.append(f"--undefined={f'm{copy:03}' if copy else 'main'}")
    (folder / "link.rsp").write_text("\n".join(words))


def tables(bench: Bench) -> list[Table | Comparison]:
    launcher = [str(bench.ours("lto")), "link"]

    def generated(modules: int) -> Path:
        part = bench.corpus.cached(f"modules-{MODULES_IN_A_PART}", lambda folder: generate(folder, MODULES_IN_A_PART))
        return bench.corpus.cached(f"link-{modules}", lambda new: multiply(part, new, modules // MODULES_IN_A_PART))

    def archive_googletest(folder: Path) -> None:
        shutil.copytree(bench.corpus.thin(), folder, ignore=shutil.ignore_patterns("program*", "*.bc", "*.imports"))
        run(LLVM / "llvm-ar", "rc", "libgtest.a", *sorted(path.name for path in folder.glob("gtest*.o")), cwd=folder)

    project = bench.corpus.cached("link-googletest", archive_googletest)
    link = [*CLANG, *sorted(path.name for path in project.glob("sample*.o")), "-L.", "-lgtest"]
    linker = shlex.split(run(*link, "-###", cwd=project).decode().splitlines()[-1])
    index_only = ["--thinlto-index-only", "--thinlto-emit-imports-files"]
    generic = [str(LLVM / "ld.lld"), "@link.rsp", *index_only]
    larger = ["env", "-C", str(generated(10000)), *launcher, *generic]

    def after(preparation: str, command: list[str]) -> list[str]:
        return ["sh", "-c", f"{preparation} && exec {shlex.join(command)}"]

    def relinks(name: str, command: list[str]) -> Case:
        """With the shell's process id, each run has an object that no cache has seen."""
        source = 'echo "int edited() { return $$; }"'
        edit = f"cd {project} && {source} | {CLANG[0]} -O2 -flto=thin -xc++ - -c -o {name}.o"
        return Case(name, after(edit, [*command, f"{name}.o", "-Wl,-u,_Z6editedv", "-o", str(bench.scratch / name)]))

    whole = [*link, "-o", str(bench.scratch / "whole")]
    return [
        Table(
            "From the linker's arguments to the indexes",
            [
                Case("GoogleTest", [*launcher, *linker, *index_only], [*linker, *index_only], project),
                Case("10,000 modules", [*launcher, *generic], generic, generated(10000)),
            ],
            each_goal=5,
        ),
        Table(
            "The same, at ten times the size",
            [Case("1,000 modules", [*launcher, *generic], generic, generated(1000), larger)],
            each_goal=5,
            growth_goal=12,
        ),
        Comparison(
            "A whole link of GoogleTest",
            [
                Case("lld", after(f"cd {project}", whole)),
                Case("pgo-lto", after(f"cd {project} && rm -rf {bench.scratch}/.whole.thinlto", [*launcher, *whole])),
            ],
            {"pgo-lto": 1.05},
        ),
        Comparison(
            "Compiling one edited line, and linking again",
            [
                relinks("lld", [*link, f"-Wl,--thinlto-cache-dir={bench.scratch}/cache"]),
                relinks("pgo-lto", [*launcher, *link]),
            ],
            {"pgo-lto": 1},
            rounds=9,
        ),
    ]
