"""Seeded functions of a few random operations each, with callers that pass constants, repeats and values with known
properties. Inlining them exercises constant folding and simplification."""

import random
import struct

INTEGERS = ["i1", "i8", "i32", "i64", "i128"]
FLOATS = ["half", "float", "double", "x86_fp80", "fp128"]
FLAGS = {
    "add": ["nuw", "nsw"],
    "sub": ["nuw", "nsw"],
    "mul": ["nuw", "nsw"],
    "shl": ["nuw", "nsw"],
    "lshr": ["exact"],
    "ashr": ["exact"],
    "udiv": ["exact"],
    "sdiv": ["exact"],
    "urem": [],
    "srem": [],
    "and": [],
    "or": ["disjoint"],
    "xor": [],
}
ORDERS = ["eq", "ne", "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]
FLOAT_ORDERS = ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"]
NUMBERS = [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -3.75, 1000.0, 65504.0, float("inf"), float("nan")]
GLOBALS = """\
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
@table = internal constant { i32, i16, [3 x i8], ptr, double } {
    i32 -7, i16 513, [3 x i8] c"abc", ptr @word, double 1.5 }
@word = global [4 x i64] zeroinitializer, align 16
@maybe = extern_weak global i32
declare void @use(...)
"""


def mangled(type_: str) -> str:
    return {"half": "f16", "float": "f32", "double": "f64", "x86_fp80": "f80", "fp128": "f128"}.get(type_, type_)


class Body:
    """Instructions that mostly use recent values, so that patterns of several arise."""

    def __init__(self, rng: random.Random, values: list[tuple[str, str]], constant_share: float) -> None:
        self.rng = rng
        self.values = values
        self.constant_share = constant_share
        self.lines: list[str] = []

    def emit(self, type_: str, text: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"  {name} = {text}")
        self.values.append((type_, name))
        return name

    def constant(self, type_: str) -> str:
        rng = self.rng
        if type_ == "ptr":
            offset = rng.choice([1, 4, 6, 8, 16, 24, 40])
            return rng.choice(["null", "@word", "@maybe", "@table", f"getelementptr (i8, ptr @table, i64 {offset})"])
        if type_ in FLOATS:
            text = "0x" + struct.pack(">d", rng.choice(NUMBERS)).hex().upper()
            if type_ in FLOATS[:3]:
                return text
            return self.emit(type_, f"fpext double {text} to {type_}")
        width = int(type_[1:])
        choices = [0, 0, 1, 1, -1, 2, 3, 4, 7, 8, 255, width - 1, -(1 << width - 1), (1 << width - 1) - 1]
        bits = rng.choice([*choices, rng.getrandbits(width)]) % (1 << width)
        return str(bits - (bits >> width - 1 << width))

    def pick(self, type_: str) -> str:
        names = [name for kind, name in self.values if kind == type_]
        if not names or self.rng.random() < self.constant_share:
            return self.constant(type_)
        return names[-1 - min(int(self.rng.expovariate(0.6)), len(names) - 1)]

    def flags(self, choices: list[str]) -> str:
        return "".join(f"{flag} " for flag in choices if self.rng.random() < 0.3)

    def call(self, result: str, name: str, *arguments: str) -> str:
        return self.emit(result, f"call {result} @llvm.{name}({', '.join(arguments)})")

    def binary(self, type_: str) -> None:
        opcode = self.rng.choice([*FLAGS, "add", "sub", "and", "or", "xor"])
        self.emit(type_, f"{opcode} {self.flags(FLAGS[opcode])}{type_} {self.pick(type_)}, {self.pick(type_)}")

    def compare(self, type_: str) -> None:
        test = f"fcmp {self.rng.choice(FLOAT_ORDERS)}" if type_ in FLOATS else f"icmp {self.rng.choice(ORDERS)}"
        self.emit("i1", f"{test} {type_} {self.pick(type_)}, {self.pick(type_)}")

    def select(self, type_: str) -> None:
        self.emit(type_, f"select i1 {self.pick('i1')}, {type_} {self.pick(type_)}, {type_} {self.pick(type_)}")

    def resize(self, type_: str) -> None:
        other = self.rng.choice([kind for kind in INTEGERS if kind != type_])
        opcode = "trunc" if int(other[1:]) > int(type_[1:]) else self.rng.choice(["zext", "sext"])
        self.emit(type_, f"{opcode} {other} {self.pick(other)} to {type_}")

    def intrinsic(self, type_: str) -> None:
        a, b, c = (f"{type_} {self.pick(type_)}" for _ in range(3))
        name = self.rng.choice(
            [
                "smax",
                "smin",
                "umax",
                "umin",
                "uadd.sat",
                "usub.sat",
                "sadd.sat",
                "ssub.sat",
                "ctpop",
                "bitreverse",
                "abs",
                "ctlz",
                "cttz",
                "fshl",
                "fshr",
                "uadd.with.overflow",
                "ssub.with.overflow",
                "umul.with.overflow",
                "smul.with.overflow",
            ]
        )
        if name.endswith("overflow"):
            pair = self.call(f"{{ {type_}, i1 }}", f"{name}.{type_}", a, b)
            self.emit("i1", f"extractvalue {{ {type_}, i1 }} {pair}, 1")
            self.emit(type_, f"extractvalue {{ {type_}, i1 }} {pair}, 0")
        elif name in ("abs", "ctlz", "cttz"):
            self.call(type_, f"{name}.{type_}", a, f"i1 {self.rng.choice(['true', 'false'])}")
        else:
            count = 1 if name in ("ctpop", "bitreverse") else 3 if name.startswith("fsh") else 2
            self.call(type_, f"{name}.{type_}", *[a, b, c][:count])

    def address(self, _: str) -> None:
        step = self.rng.choice(["i8", "i32"])
        self.emit(
            "ptr", f"getelementptr {self.flags(['inbounds'])}{step}, ptr {self.pick('ptr')}, i64 {self.pick('i64')}"
        )

    def load(self, _: str) -> None:
        type_ = self.rng.choice(["i8", "i32", "i64", "ptr", "double"])
        self.emit(type_, f"load {type_}, ptr {self.pick('ptr')}")

    def reinterpret(self, _: str) -> None:
        if self.rng.random() < 0.6:
            self.emit("i64", f"ptrtoint ptr {self.pick('ptr')} to i64")
        else:
            self.emit("ptr", f"inttoptr i64 {self.pick('i64')} to ptr")

    def float_binary(self, type_: str) -> None:
        opcode = self.rng.choice(["fadd", "fsub", "fmul", "fdiv", "frem"])
        self.emit(type_, f"{opcode} {type_} {self.pick(type_)}, {self.pick(type_)}")

    def float_call(self, type_: str) -> None:
        name = self.rng.choice(
            ["fabs", "floor", "ceil", "trunc", "round", "rint", "sqrt", "copysign", "minnum", "maximum", "fma"]
        )
        count = 3 if name == "fma" else 2 if name in ("copysign", "minnum", "maximum") else 1
        self.call(type_, f"{name}.{mangled(type_)}", *(f"{type_} {self.pick(type_)}" for _ in range(count)))

    def float_cast(self, type_: str) -> None:
        integer, other = self.rng.choice(INTEGERS[1:]), self.rng.choice([kind for kind in FLOATS if kind != type_])
        sign = self.rng.choice("su")
        result, opcode, source = self.rng.choice(
            [
                (type_, f"{sign}itofp", integer),
                (integer, f"fpto{sign}i", type_),
                (other, "fpext" if FLOATS.index(other) > FLOATS.index(type_) else "fptrunc", type_),
            ]
        )
        self.emit(result, f"{opcode} {source} {self.pick(source)} to {result}")

    def guarded(self, type_: str) -> None:
        """Operations that a comparison guards, and a phi of what they compute."""
        self.compare(type_)
        condition, before, known = self.values[-1][1], self.pick(type_), len(self.values)
        self.lines += ["  br label %test", "test:", f"  br i1 {condition}, label %then, label %join", "then:"]
        self.grow(type_, self.rng.randint(1, 3))
        inside = self.pick(type_)
        self.lines += [self.use(known), "  br label %join", "join:"]
        del self.values[known:]
        self.emit(type_, f"phi {type_} [ {before}, %test ], [ {inside}, %then ]")

    def use(self, first: int) -> str:
        scalars = (" ".join(value) for value in self.values[first:] if not value[0].startswith("{"))
        return f"  call void (...) @use({', '.join(scalars)})"

    def grow(self, type_: str, count: int) -> None:
        if type_ == "ptr":
            steps = [self.address, self.address, self.load, self.compare, self.select, self.reinterpret]
        elif type_ in FLOATS:
            steps = [self.float_binary, self.float_binary, self.float_call, self.float_cast, self.compare]
        else:
            steps = [self.binary] * 4 + [self.compare] * 3 + [self.select, self.resize, self.intrinsic]
        for _ in range(count):
            if type_ in INTEGERS and self.rng.random() < 0.15:
                self.rng.choice([self.binary, self.select])("i1")
            else:
                self.rng.choice(steps)(type_)


def function_pair(rng: random.Random, number: int, all_constant: bool) -> str:
    type_ = rng.choice(["i8", "i8", "i32", "i32", "i64", "i128", "ptr", "ptr", rng.choice(FLOATS)])
    types = ["i1", "i64", type_, type_]
    parameters = [(kind, f"%p{i}") for i, kind in enumerate(types)]
    header = ", ".join(" ".join(parameter) for parameter in parameters)

    callee = Body(rng, list(parameters), 0.3)
    if type_ not in FLOATS and rng.random() < 0.4:
        callee.guarded(type_)
    callee.grow(type_, rng.randint(2, 6))

    caller = Body(rng, list(parameters), 1 if all_constant else 0.25)
    if not all_constant:
        if type_ == "ptr":
            caller.emit("ptr", "alloca [2 x i64]")
        caller.grow(type_, rng.randint(0, 2))
    arguments = ", ".join(f"{kind} {caller.pick(kind)}" for kind in types)
    return "\n".join(
        [
            f"define internal void @callee{number}({header}) alwaysinline {{",
            *callee.lines,
            callee.use(len(parameters)),
            "  ret void\n}",
            f"define void @caller{number}({header}) {{",
            *caller.lines,
            f"  call void @callee{number}({arguments})\n  ret void\n}}\n",
        ]
    )


def random_expressions(seed: int, count: int, all_constant: bool = False) -> str:
    """A module with `count` pairs of @calleeN and @callerN. opt declares the intrinsics when it reads it."""
    rng = random.Random(seed)
    return GLOBALS + "".join(function_pair(rng, number, all_constant) for number in range(count))
