"""A module with one callee for each form of instruction whose cost depends on the target."""

import random
from collections.abc import Iterator
from itertools import permutations, product

INTEGERS = ["i1", "i8", "i16", "i24", "i32", "i48", "i64", "i128", "i256"]
FLOATS = {"half": 16, "float": 32, "double": 64, "fp128": 128}
VECTORS = [(2, "float"), (4, "float"), (8, "float"), (2, "double"), (4, "double"), (4, "i32"), (8, "i32"), (16, "i8")]
SYMBOLS = "@near = dso_local global [64 x i32] zeroinitializer\n@far = external global [64 x i32]\n"

Form = tuple[str, str]  # the type of the parameter %a, and the instructions


def casts() -> Iterator[Form]:
    for source, result in permutations(INTEGERS, 2):
        for operation in ["trunc"] if int(source[1:]) > int(result[1:]) else ["zext", "sext"]:
            yield source, f"%r = {operation} {source} %a to {result} store {result} %r, ptr %p"
            yield (
                "ptr",
                f"%l = load {source}, ptr %a %r = {operation} {source} %l to {result} store {result} %r, ptr %p",
            )
    for integer in INTEGERS:
        yield "ptr", f"%r = ptrtoint ptr %a to {integer}"
        yield integer, f"%r = inttoptr {integer} %a to ptr"
        yield "double", f"%r = fptosi double %a to {integer}"
    for source, result in permutations(FLOATS, 2):
        yield source, f"%r = {'fpext' if FLOATS[source] < FLOATS[result] else 'fptrunc'} {source} %a to {result}"
    for real in [*FLOATS, "bfloat"]:
        yield real, f"%r = fmul {real} %a, %a"
    for space in (1, 256, 270):
        yield "ptr", f"%r = addrspacecast ptr %a to ptr addrspace({space})"


def vector_casts() -> Iterator[Form]:
    for lanes in (2, 4, 8):
        wide, narrow = f"<{lanes} x i32>", f"<{lanes} x i16>"
        yield wide, f"%r = trunc {wide} %a to {narrow}"
        yield narrow, f"%r = zext {narrow} %a to {wide} store {wide} %r, ptr %p"
        yield wide, f"%r = sitofp {wide} %a to <{lanes} x float>"


def addresses() -> Iterator[Form]:
    for base, size in product(["%p", "@near", "@far"], [1, 2, 3, 4, 8, 9, 16]):
        yield "i64", f"%r = getelementptr [{size} x i8], ptr {base}, i64 %a"
        yield "i64", f"%r = getelementptr [{size} x i8], ptr {base}, i64 %a %l = load i32, ptr %r"
        yield "i64", f"%r = getelementptr [9 x [{size} x i8]], ptr {base}, i64 1, i64 %a"
        yield "i64", f"%r = getelementptr [9 x [{size} x i8]], ptr {base}, i64 %a, i64 %a"


def vector_moves() -> Iterator[Form]:
    for lanes, element in VECTORS:
        vector = f"<{lanes} x {element}>"
        for lane in sorted({0, 1, lanes // 2}):
            yield vector, f"%r = extractelement {vector} %a, i32 {lane}"
            for into in ("%a", "poison"):
                yield vector, f"%r = insertelement {vector} {into}, {element} zeroinitializer, i32 {lane}"
        every = list(range(lanes))
        masks = [every, every[::-1], every[: lanes // 2], every[lanes // 2 :], [0] * lanes, every + [-1] * lanes]
        for mask in [*masks, list(range(2 * lanes))]:
            numbers = ", ".join(f"i32 {lane if lane >= 0 else 'poison'}" for lane in mask)
            yield vector, f"%r = shufflevector {vector} %a, {vector} %a, <{len(mask)} x i32> <{numbers}>"


def switches() -> Iterator[Form]:
    rng = random.Random(1)
    for count, spread, targets in product([1, 3, 4, 5, 6, 12], [12, 60, 100, 900], [1, 2, 3, 5]):
        cases = " ".join(
            f"i32 {case}, label %t{i % targets}" for i, case in enumerate(rng.sample(range(spread), count))
        )
        blocks = " ".join(f"t{i}: br label %end" for i in range(targets))
        yield "i32", f"switch i32 %a, label %{rng.choice(['end', 'never'])} [{cases}] never: unreachable {blocks} end:"


def instruction_module(target: str, forms: list[Form], attributes: str = "") -> str:
    """Each callee is named after what it holds, so that a remark shows which form differs."""
    lines = [target, SYMBOLS]
    for number, (parameter, body) in enumerate(forms):
        signature = f'@"{number}: {body}"({parameter} %a, ptr %p)'
        lines.append(f"define void {signature} {attributes} {{ {body} ret void }}")
        lines.append(
            f"define void @caller{number}({parameter} %a, ptr %p) {attributes} {{ call void {signature} ret void }}"
        )
    return "\n".join(lines)
