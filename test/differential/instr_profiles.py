"""Seeded random instrumentation profiles, written as text or in any version of the raw format."""

import random
import struct
import zlib
from dataclasses import dataclass, field, replace

from harness import guid

IR = 1 << 56
CONTEXT_SENSITIVE_HASH = 1 << 60
STEMS = ("f", "main", "lib/a.c;helper", "_ZN4llvm6detail8DenseMapIiE4findEv", "_ZN4llvm6detail8DenseMapIiE5eraseEv")


@dataclass
class Function:
    name: str
    hash: int
    counters: list[int]
    calls: list[dict[str, int]] = field(default_factory=list)
    sizes: list[dict[int, int]] = field(default_factory=list)
    bitmap: bytes = b""
    uniform: list[int] = field(default_factory=list)  # for all functions of a run, or none


def random_program(rng: random.Random, size: int, bitmaps: bool = False) -> list[Function]:
    """Some names have several records, and some records are context-sensitive."""
    program = []
    for number in range(size):
        name = f"{rng.choice(STEMS)}{number}"
        for _ in range(rng.choice([1] * 12 + [2, 2, 3, 6])):
            program.append(
                Function(
                    name,
                    rng.getrandbits(60) | (CONTEXT_SENSITIVE_HASH if rng.random() < 0.1 else 0),
                    [0] * rng.randint(1, 9),
                    [{} for _ in range(rng.choice([0, 0, 0, 1, 9]))],
                    [{} for _ in range(rng.choice([0, 0, 0, 2]))],
                    bytes(rng.choice([0, 0, 3]) if bitmaps else 0),
                )
            )
    rng.shuffle(program)
    return program


def random_run(rng: random.Random, program: list[Function]) -> list[Function]:
    def count() -> int:
        return rng.choice([0, 1, 1, 7, rng.randrange(300), rng.getrandbits(rng.randint(1, 40))])

    def run(function: Function) -> Function:
        if rng.random() < 0.3:
            return function
        return replace(
            function,
            counters=[count() for _ in function.counters],
            calls=[{rng.choice(program[:8]).name: count() for _ in range(rng.randrange(5))} for _ in function.calls],
            sizes=[{rng.randrange(9): count() for _ in range(rng.randrange(5))} for _ in function.sizes],
            bitmap=rng.randbytes(len(function.bitmap)),
        )

    return [run(function) for function in program]


def as_text(functions: list[Function], header: str = ":ir\n") -> str:
    lines: list[object] = []
    for function in functions:
        lines += [function.name, function.hash, len(function.counters), *function.counters]
        if function.bitmap:
            lines += [f"${len(function.bitmap)}", *map(hex, function.bitmap)]
        kinds = [(kind, sites) for kind, sites in enumerate((function.calls, function.sizes)) if sites]
        lines += [len(kinds)] if kinds else []
        for kind, sites in kinds:
            lines += [kind, len(sites)]
            for site in sites:
                lines += [len(site), *(f"{value}:{count}" for value, count in site.items())]
    return header + "".join(f"{line}\n" for line in lines)


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


def uleb(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + uleb(number >> 7)


def name_section(names: list[str]) -> bytes:
    """Chunks are compressed and stored in turn."""
    section = b""
    for start in range(0, len(names), 16):
        text = "\1".join(names[start : start + 16]).encode()
        packed = zlib.compress(text) if start % 32 else b""
        section += uleb(len(text)) + uleb(len(packed)) + (packed or text)
    return section


def value_data(function: Function, addresses: dict[str, int], order: str) -> bytes:
    calls = [{addresses[name]: count for name, count in site.items()} for site in function.calls]
    kinds = [
        struct.pack(f"{order}II", kind, len(sites))
        + padded(bytes(map(len, sites)))
        + b"".join(struct.pack(f"{order}QQ", *pair) for site in sites for pair in site.items())
        for kind, sites in enumerate((calls, function.sizes))
        if sites
    ]
    return struct.pack(f"{order}II", 8 + sum(map(len, kinds)), len(kinds)) + b"".join(kinds) if kinds else b""


def as_raw(functions: list[Function], version: int = 10, order: str = "<", bits: int = 64, variant: int = IR) -> bytes:
    """`order` is struct's mark of the byte order."""
    addresses = {function.name: 0x400000 + 16 * number for number, function in enumerate(functions)}
    counters_address, bitmaps_address, mask = 0x9000, 0x70000, (1 << bits) - 1
    data = counters = bitmaps = uniform = b""
    for function in functions:
        origin = len(data) if version >= 8 else 0
        pointers = [(counters_address + len(counters) - origin) & mask]
        pointers += [(0x500000 + len(uniform) - origin) & mask] if version >= 11 else []
        pointers += [(bitmaps_address + len(bitmaps) - origin) & mask] if version >= 9 else []
        pointers += [addresses[function.name], 0]
        record = struct.pack(f"{order}QQ", guid(function.name), function.hash)
        record += struct.pack(f"{order}{len(pointers)}{'Q' if bits == 64 else 'I'}", *pointers)
        record += struct.pack(f"{order}IHH", len(function.counters), len(function.calls), len(function.sizes))
        record += bytes(4) if version >= 10 else b""
        record += struct.pack(f"{order}I", len(function.bitmap)) if version >= 9 else b""
        data += padded(record)
        counters += struct.pack(f"{order}{len(function.counters)}Q", *function.counters)
        bitmaps += function.bitmap
        uniform += struct.pack(f"{order}{len(function.uniform)}Q", *function.uniform)
    names = name_section(sorted(addresses))
    ids = struct.pack(f"{order}Q", 20) + padded(b"twenty bytes of name") if version >= 6 else b""
    words = [0xFF6C70726F667281 if bits == 64 else 0xFF6C70726F665281, version | variant]
    words += [len(ids)] if version >= 7 else []
    words += [len(functions), 0, len(counters) // 8, 0]
    words += [len(bitmaps), -len(bitmaps) % 8] if version >= 9 else []
    words += [len(uniform) // 8, 0, 0x500000] if version >= 11 else []
    words += [len(names), counters_address, *([bitmaps_address] if version >= 9 else []), 0]
    words += [0, 0, 2] if version >= 10 else [1]
    words += [len(ids)] if version == 6 else []
    values = b"".join(value_data(function, addresses, order) for function in functions)
    header = struct.pack(f"{order}{len(words)}Q", *words)
    return header + ids + data + counters + padded(bitmaps) + uniform + padded(names) + values


def random_traces(rng: random.Random, size: int, count: int) -> str:
    """A text profile whose runs call their functions in roughly the same order."""
    names = [f"a.c;f{number}" if number % 3 else f"g{number}" for number in range(size)]
    header = f":ir\n:temporal_prof_traces\n{count}\n{count}\n"
    for _ in range(count):
        called = sorted(rng.sample(range(size), rng.randint(1, size)), key=lambda n: n + rng.gauss(0, size / 5))
        header += f"{rng.randint(1, 3)}\n{','.join(names[number] for number in called)}\n"
    return as_text([Function(name, 1, [1]) for name in names], header)
