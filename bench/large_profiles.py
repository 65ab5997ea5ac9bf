"""Generated instrumentation profiles of a large program."""

import hashlib
import random
import struct
import zlib
from pathlib import Path

from corpus import LLVM, Corpus, Word, run, source_of

PROFDATA = LLVM / "llvm-profdata"
WORDS = ("llvm", "clang", "detail", "std", "vector", "allocator", "basic_string", "Parser", "visit", "iterator")
LARGE, NAMES_PER_FILE = 100_000, 500


def mangled_names(rng: random.Random, count: int) -> list[bytes]:
    parts = [f"{len(word)}{word}" for word in WORDS]
    return [f"_ZN{''.join(rng.choices(parts, k=rng.randint(3, 12)))}f{n}Ev".encode() for n in range(count)]


def three_byte_uleb(number: int) -> bytes:
    return bytes([number & 127 | 128, number >> 7 & 127 | 128, number >> 14])


def write_raw(path: Path, count: int) -> None:
    """One run of a large C++ program: a third of its functions ran, and a tenth make an indirect call."""
    rng = random.Random(count)
    names = mangled_names(rng, count)
    records, counters, values, name_chunks = bytearray(), bytearray(), bytearray(), bytearray()
    for number, name in enumerate(names):
        length, ran, calls = 1 + int(rng.expovariate(1 / 7)), rng.random() < 1 / 3, rng.random() < 0.1
        identity = hashlib.md5(name).digest(), rng.getrandbits(60)
        records += struct.pack("<8sQq8xQ8xIH10x", *identity, len(counters) - len(records), number + 1, length, calls)
        counters += struct.pack(f"<{length}Q", *(int(2 ** (rng.random() * 24)) * ran for _ in range(length)))
        if calls:
            values += struct.pack("<4IB7x2Q", 40, 1, 0, 1, 1, rng.randint(1, count), rng.randint(1, 999))
    for start in range(0, count, NAMES_PER_FILE):
        text = b"\1".join(names[start : start + NAMES_PER_FILE])
        packed = zlib.compress(text)
        name_chunks += three_byte_uleb(len(text)) + three_byte_uleb(len(packed)) + packed
    sizes = count, len(counters) // 8, len(name_chunks)
    header = struct.pack("<2Q8xQ8xQ24xQ40xQ", 0xFF6C70726F667281, 10 | 1 << 56, *sizes, 2)
    path.write_bytes(header + records + counters + name_chunks + bytes(-len(name_chunks) % 8) + values)


def write_traces(path: Path, count: int = 10_000, runs: int = 30) -> None:
    rng = random.Random(count)
    lines = [":ir", ":temporal_prof_traces", str(runs), str(runs)]
    for _ in range(runs):
        called = sorted(rng.sample(range(count), rng.randint(count // 4, count)), key=lambda n: rng.gauss(n, count / 9))
        lines += ["1", ",".join(f"f{number}" for number in called)]
    path.write_text("\n".join(lines + [f"f{number}\n1\n1\n1" for number in range(count)]))
    run(PROFDATA, "merge", path, "-o", path)


def raw_profile(corpus: Corpus, count: int = LARGE) -> Path:
    return corpus.cached(f"profiles/{count}.profraw", lambda path: write_raw(path, count))


def converted_profile(corpus: Corpus, suffix: str) -> Path:
    merge: list[Word] = [PROFDATA, "merge", "--text" if suffix == "proftext" else "--binary", raw_profile(corpus)]
    return corpus.cached(f"profiles/{LARGE}.{suffix}", lambda path: run(*merge, "-o", path))


def rust_profiles(corpus: Corpus) -> Path:
    """A folder with {1,2}.profraw and {1,2}.profdata of a real program that has 44,000 functions with long names."""

    def build(folder: Path) -> None:
        folder.mkdir()
        flags = ["--edition=2021", "-Csymbol-mangling-version=v0", "-Cprofile-generate=."]
        run("rustc", *flags, source_of("generics"), "-o", "train", cwd=folder)
        for scale in "12":
            run("./train", scale, cwd=folder, profile=f"{scale}.profraw")
            run(PROFDATA, "merge", f"{scale}.profraw", "-o", f"{scale}.profdata", cwd=folder)

    return corpus.cached("profiles/rust", build)
