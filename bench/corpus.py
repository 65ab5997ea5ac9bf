"""The inputs of the benchmarks: real programs, built with LLVM 22 and kept in a cache folder."""

import fcntl
import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
LLVM = Path("/usr/lib/llvm-22/bin")
GOOGLETEST = Path("/usr/src/googletest")
GOOGLETEST_FLAGS = ["-std=c++20", f"-I{GOOGLETEST}/googletest", f"-I{GOOGLETEST}/googlemock"]
SAMPLED_PROGRAMS = ("duktape", "json", "stb")
SAMPLE_KINDS = ("line", "probe", "nested", "cs")
RUNS_TO_MERGE = 300

Word = str | Path


def run(*command: Word, cwd: Path | None = None, profile: Word | None = None) -> bytes:
    """Returns the standard error. An instrumented program writes its counts to `profile`."""
    env = {**os.environ, "LLVM_PROFILE_FILE": str(profile)} if profile else None
    done = subprocess.run(command, cwd=cwd, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))}\nfailed: {done.stderr[-2000:].decode(errors='replace')}")
    return done.stderr


def source_of(program: str) -> Path:
    return next((HERE / "programs").glob(f"{program}.*"))


def clang_for(source: Path) -> list[Word]:
    return [LLVM / ("clang" if source.suffix == ".c" else "clang++"), "-O2", "-w", "-idirafter", "/usr/share"]


def dump_flags(passes: str, prefix: str) -> list[str]:
    return [f"{prefix}=-print-before={passes}", f"{prefix}=-print-module-scope"]


def dumped_module(stderr: bytes) -> bytes:
    banner, _, module = stderr.partition(b"\n")
    if b"IR Dump Before" not in banner:
        sys.exit(f"the compiler printed no IR: {stderr[:2000].decode(errors='replace')}")
    return module


def rustc_matches_llvm() -> bool:
    return bool(shutil.which("rustc")) and b"LLVM version: 22." in subprocess.check_output(["rustc", "-vV"])


class Corpus:
    """Every method builds what it returns, unless the cache has it."""

    def __init__(self, cache: Path) -> None:
        self.cache = cache.resolve()
        self.programs = ["sieve", "stb", "duktape", "json", "gtest"]
        if rustc_matches_llvm():
            self.programs.append("words")
        else:
            print("note: the Rust program is left out, as there is no rustc built on LLVM 22", file=sys.stderr)

    def cached(self, name: str, build: Callable[[Path], object]) -> Path:
        """The file or folder `name` in the cache. If it is missing, `build` makes it at the path that it is given."""
        path = self.cache / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path.with_name(f".{path.name}.lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                print(f"building {path}", file=sys.stderr)
                unfinished = path.with_name(f"unfinished-{path.name}")
                shutil.rmtree(unfinished, ignore_errors=True)
                build(unfinished)
                unfinished.rename(path)
        return path

    def trained(self, program: str) -> Path:
        """A folder with module.ll, the instrumented program `train`, run-{1,2,3}.profraw and profile.profdata."""

        def build(folder: Path) -> None:
            folder.mkdir()
            source = source_of(program)
            passes = "pgo-instr-gen,ctx-instr-gen"
            command: list[Word]
            if source.suffix == ".rs":
                command = ["rustc", "-O", "-Ccodegen-units=1", "-Cprofile-generate=."]
                command += dump_flags(passes, "-Cllvm-args")
            else:
                command = [*clang_for(source), "-fprofile-generate", "-lm", *dump_flags(passes, "-mllvm")]
                command += GOOGLETEST_FLAGS if source.suffix == ".cpp" else []
            (folder / "module.ll").write_bytes(dumped_module(run(*command, "-g", source, "-o", "train", cwd=folder)))
            runs = [f"run-{scale}.profraw" for scale in (1, 2, 3)]
            for scale, profile in enumerate(runs, 1):
                run("./train", str(scale), cwd=folder, profile=profile)
            run(LLVM / "llvm-profdata", "merge", *runs, "-o", "profile.profdata", cwd=folder)

        return self.cached(f"trained/{program}", build)

    def profile(self, program: str) -> Path:
        return self.trained(program) / "profile.profdata"

    def module(self, program: str, debug: bool = True) -> Path:
        """The IR at the point where the compiler's -O2 pipeline instruments it."""
        module = self.trained(program) / "module.ll"
        if debug:
            return module
        return self.cached(
            f"stripped/{program}.ll", lambda out: run(LLVM / "opt", "-strip-debug", "-S", module, "-o", out)
        )

    def annotated(self, program: str, debug: bool = True) -> Path:
        """The module after opt has applied its profile."""
        use = ["-passes=pgo-instr-use", f"-pgo-test-profile-file={self.profile(program)}", "-S"]
        module = self.module(program, debug)
        name = f"annotated/{program}{'-g' if debug else ''}.ll"
        return self.cached(name, lambda out: run(LLVM / "opt", *use, module, "-o", out))

    def raw_profiles(self, kind: str) -> list[Path]:
        """Many runs of one test program, with "ir" instrumentation or the front end's for "coverage"."""

        def build(folder: Path) -> None:
            folder.mkdir()
            program = self.trained("gtest") / "train"
            if kind == "coverage":
                flags = [*GOOGLETEST_FLAGS, "-w", "-fprofile-instr-generate", "-fcoverage-mapping"]
                program = self.cached(
                    "covered", lambda out: run(LLVM / "clang++", *flags, source_of("gtest"), "-o", out)
                )
            for number in range(1, RUNS_TO_MERGE + 1):
                run(program, str(number % 3 + 1), profile=folder / f"{number}.profraw")

        return sorted(self.cached(f"merge/{kind}", build).glob("*.profraw"))

    def thin(self) -> Path:
        """A folder of ThinLTO objects built with a profile, where `llvm-lto2 run @program.resolution.txt` works."""

        def build(folder: Path) -> None:
            folder.mkdir()
            root = GOOGLETEST / "googletest"
            sources = [path for path in sorted(root.glob("src/*.cc")) if path.name != "gtest-all.cc"]
            sources += sorted([*root.glob("samples/sample[124].cc"), *root.glob("samples/sample[1-8]_unittest.cc")])
            objects = [f"{source.stem}.o" for source in sources]
            clang = [*clang_for(sources[0]), f"-I{root}"]

            def compile_all(*flags: str) -> None:
                with ThreadPoolExecutor(os.cpu_count()) as pool:
                    list(pool.map(lambda source: run(*clang, *flags, "-c", source, cwd=folder), sources))

            compile_all("-fprofile-generate")
            run(*clang, "-fprofile-generate", *objects, "-o", "train", cwd=folder)
            run("./train", "--gtest_repeat=50", cwd=folder, profile="run.profraw")
            run(LLVM / "llvm-profdata", "merge", "run.profraw", "-o", "profile.profdata", cwd=folder)
            compile_all("-gline-tables-only", "-flto=thin", "-fprofile-use=profile.profdata")
            link = ["-flto=thin", "-fuse-ld=lld", "-Wl,--save-temps,--thinlto-index-only"]
            run(*clang, *link, *objects, "-o", "program", cwd=folder)
            for leftover in [*folder.glob("*.thinlto.bc"), *folder.glob("program.index.*")]:
                leftover.unlink()

        return self.cached("thin", build)

    def sample_profile(self, program: str, kind: str) -> Path:
        """A text profile that llvm-profgen made from branch traces of one of SAMPLED_PROGRAMS."""

        def build(out: Path) -> None:
            with tarfile.open(HERE / "samples" / f"{program}.tar.xz") as archive:
                member = archive.extractfile(f"{program}.{kind}.prof")
                assert member
                out.write_bytes(member.read())

        return self.cached(f"samples/{program}.{kind}.prof", build)

    def sample_module(self, program: str, kind: str) -> Path:
        """The IR that clang hands to its sample loader for that profile."""
        kind = "line" if kind == "line" else "probe"

        def build(out: Path) -> None:
            source = source_of(program)
            flags = ["-gline-tables-only", "-fdebug-info-for-profiling", "-fno-omit-frame-pointer", "-fno-pic"]
            flags += ["-fpseudo-probe-for-profiling"] if kind == "probe" else []
            flags += [
                f"-fprofile-sample-use={self.sample_profile(program, kind)}",
                "-S",
                "-emit-llvm",
                "-o",
                os.devnull,
            ]
            flags += dump_flags("sample-profile", "-mllvm")
            # The names of static functions depend on how the source's path is spelled.
            out.write_bytes(dumped_module(run(*clang_for(source), *flags, source.name, cwd=source.parent)))

        return self.cached(f"samples/{program}.{kind}.ll", build)
