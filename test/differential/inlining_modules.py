"""Seeded random modules for the inliner's cost model and call graph. They are valid, but not meant to run."""

import random

from harness import guid

X86 = 'target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"\n'
X86 += 'target triple = "x86_64-unknown-linux-gnu"\n'
AARCH64 = (
    'target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"\n'
)
AARCH64 += 'target triple = "aarch64-unknown-linux-gnu"\n'

PREAMBLE = """
%pair = type { i32, i64, [4 x i16] }
@near = dso_local global [64 x i32] zeroinitializer
@far = external global [64 x i32]
declare void @sink(ptr)
declare i32 @pure(i32) memory(read) nounwind willreturn
declare double @sqrt(double)
declare void @llvm.assume(i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare i1 @llvm.is.constant.i32(i32)
declare i32 @llvm.umax.i32(i32, i32)
declare i32 @personality(...)
"""
SUMMARY = """
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"ProfileSummary", !{!{!"ProfileFormat", !"FORMAT"}, !{!"TotalCount", i64 1000000},
  !{!"MaxCount", i64 90000}, !{!"MaxInternalCount", i64 90000}, !{!"MaxFunctionCount", i64 90000},
  !{!"NumCounts", i64 100}, !{!"NumFunctions", i64 10}, !{!"DetailedSummary",
    !{!{i32 950000, i64 5000, i32 5}, !{i32 990000, i64 1000, i32 10}, !{i32 999999, i64 10, i32 90}}}}}
"""
INTEGERS = ["i1", "i8", "i16", "i32", "i64", "i128", "i24"]
FLOATS = ["float", "double", "fp128"]
FUNCTION_ATTRIBUTES = [
    *[""] * 12,
    *["inlinehint", "cold", "optsize", "minsize optsize", "noinline", "alwaysinline", '"no-jump-tables"="true"'],
]
LINKAGES = ["", "internal", "internal", "internal", "linkonce_odr", "available_externally"]
COUNTS = [0, 5, 200, 999, 1000, 40000]
SIGNATURE = "(i32 %x, ptr %p, ptr %callback)"


class Body:
    """Structured control flow over a pool of the values that dominate the current place."""

    def __init__(self, rng: random.Random, callees: list[str], profile: str) -> None:
        self.rng, self.callees, self.profile = rng, callees, profile
        self.lines = ["entry:"]
        self.block, self.serial = "entry", 0
        self.pool = [("i32", "%x"), ("ptr", "%p")]
        self.has_pad = False
        for _ in range(rng.randrange(3)):
            self.define("ptr", f"alloca {rng.choice(['i32', '%pair', '[300 x i32]'])}")

    def fresh(self, stem: str) -> str:
        self.serial += 1
        return f"{stem}{self.serial}"

    def define(self, kind: str, text: str) -> str:
        name = "%" + self.fresh("v")
        self.lines.append(f"  {name} = {text}")
        self.pool.append((kind, name))
        return name

    def begin(self, block: str) -> None:
        self.lines.append(f"{block}:")
        self.block = block

    def value(self, kind: str, constant: float = 0.2) -> str:
        rng = self.rng
        known = [name for other, name in self.pool if other == kind]
        if known and rng.random() >= constant:
            return rng.choice(known[-4:] + known[:1])
        if not known and rng.random() >= constant:
            return self.define(kind, f"load {kind}, ptr {self.value('ptr', 0)}")
        if kind == "ptr":
            return rng.choice(["@near", "@far"])
        if kind in FLOATS:
            return rng.choice(["0.0", "1.0", "2.5"]) if kind != "fp128" else "0xL00000000000000004000000000000000"
        return rng.choice(["0", "1"] if kind == "i1" else ["0", "1", "2", "3", "7", "-1"])

    def weights(self, count: int) -> str:
        if not self.profile and self.rng.random() < 0.7:
            return ""
        numbers = ", ".join(f"i32 {self.rng.choice(COUNTS)}" for _ in range(count))
        return f', !prof !{{!"branch_weights", {numbers}}}'

    def condition(self) -> str:
        rng = self.rng
        if rng.random() < 0.3:
            return self.define("i1", f"icmp {rng.choice(['eq', 'ne'])} ptr {self.value('ptr', 0)}, null")
        kind = rng.choice(["i32", "i32", "i64", "ptr"])
        return self.define(
            "i1", f"icmp {rng.choice(['eq', 'ult', 'ne'])} {kind} {self.value(kind, 0)}, {self.value(kind, 0.7)}"
        )

    def arithmetic(self) -> None:
        rng = self.rng
        kind = rng.choice(["i32", "i32", "i32", "i64", "i64", *FLOATS])
        operation = rng.choice(["fadd", "fmul"] if kind in FLOATS else ["add", "sub", "mul", "and", "or", "xor"])
        self.define(kind, f"{operation} {kind} {self.value(kind, 0)}, {self.value(kind, 0.5)}")

    def cast(self) -> None:
        source, result = self.rng.sample([*INTEGERS, "i32", "i64", "ptr", "double"], 2)
        if source == result or {source, result} == {"ptr", "double"}:
            return
        special = {"ptr": ("ptrtoint", "inttoptr"), "double": ("fptosi", "sitofp")}
        if source in special or result in special:
            operation = special[source][0] if source in special else special[result][1]
        else:
            operation = "trunc" if int(source[1:]) > int(result[1:]) else self.rng.choice(["zext", "sext"])
        self.define(result, f"{operation} {source} {self.value(source, 0)} to {result}")

    def address(self) -> None:
        rng = self.rng
        index = f"i64 {self.value('i64', 0.5)}"
        shape = rng.choice(
            [
                "i8, @, #",
                "i32, @, #",
                "[3 x i8], @, #",
                "%pair, @, #",
                "%pair, @, i64 0, i32 2, #",
                "%pair, @, i64 0, i32 1",
            ]
        )
        shape = shape.replace("#", index).replace("@", f"ptr {self.value('ptr')}", 1)
        self.define("ptr", f"getelementptr {rng.choice(['inbounds', 'inbounds', ''])} {shape}")

    def access(self) -> None:
        rng = self.rng
        kind, volatile = rng.choice(["i32", "i8", "ptr"]), rng.choice(["", "", "", "volatile"])
        if rng.random() < 0.7:
            self.define(kind, f"load {volatile} {kind}, ptr {self.value('ptr')}")
        else:
            self.lines.append(f"  store {volatile} {kind} {self.value(kind)}, ptr {self.value('ptr')}")

    def select(self) -> None:
        kind = self.rng.choice(["i32", "ptr"])
        self.define(kind, f"select i1 {self.condition()}, {kind} {self.value(kind)}, {kind} {self.value(kind)}")

    def library_call(self) -> None:
        match self.rng.randrange(7):
            case 0:
                self.lines.append(f"  call void @sink(ptr {self.value('ptr')})")
            case 1:
                self.define("i32", f"call i32 @pure(i32 {self.value('i32')})")
            case 2:
                self.define("double", f"call double @sqrt(double {self.value('double', 0)})")
            case 3:
                self.lines.append(f"  call void @llvm.assume(i1 {self.condition()})")
            case 4:
                self.lines.append(f"  call void @llvm.memset.p0.i64(ptr {self.value('ptr')}, i8 0, i64 4, i1 false)")
            case 5:
                self.define("i1", f"call i1 @llvm.is.constant.i32(i32 {self.value('i32', 0)})")
            case _:
                self.define("i32", f"call i32 @llvm.umax.i32(i32 {self.value('i32', 0)}, i32 {self.value('i32')})")

    def value_profile(self) -> str:
        counts = sorted(self.rng.choices(COUNTS[1:], k=self.rng.randint(1, 4)), reverse=True)
        names = self.rng.sample([*dict.fromkeys(self.callees), "sink", "pure", "absent"], len(counts))
        pairs = ", ".join(f"i64 {guid(name, signed=True)}, i64 {count}" for name, count in zip(names, counts))
        return f', !prof !{{!"VP", i32 0, i64 {sum(counts) + self.rng.choice(COUNTS)}, {pairs}}}'

    def call(self) -> None:
        rng = self.rng
        target = "%callback" if rng.random() < 0.15 else "@" + rng.choice(self.callees)
        callback = rng.choice(["%callback", "%callback", "null", "@" + rng.choice(self.callees)])
        pointer = f"ptr {rng.choice(['', '', 'nonnull'])} {self.value('ptr')}"
        text = f"i32 {target}(i32 {self.value('i32', 0.4)}, {pointer}, ptr {callback})"
        counts = self.value_profile() if target == "%callback" and self.profile else ""
        if rng.random() < 0.85:
            self.define("i32", f"call {text}{counts or (self.weights(1) if self.profile == 'SampleProfile' else '')}")
            return
        following, self.has_pad = self.fresh("next"), True
        self.define("i32", f"invoke {text} to label %{following} unwind label %pad{counts}")
        self.begin(following)

    def branch(self, depth: int) -> None:
        rng = self.rng
        cases = rng.sample(range(-2, rng.choice([14, 40, 400])), rng.randint(1, 12)) if rng.random() < 0.3 else []
        arms, join = [self.fresh("arm") for _ in range(rng.randint(2, 5) if cases else 2)], self.fresh("join")
        if cases:
            table = " ".join(f"i32 {case}, label %{rng.choice(arms[1:])}" for case in cases)
            arms = [arm for arm in arms if arm == arms[0] or f"%{arm} " in table + " "]
            text = f"switch i32 {self.value('i32', 0)}, label %{arms[0]} [{table}]{self.weights(len(cases) + 1)}"
        else:
            text = f"br i1 {self.condition()}, label %{arms[0]}, label %{arms[1]}{self.weights(2)}"
        self.lines.append("  " + text)
        kind, visible, incoming = rng.choice(["i32", "ptr"]), len(self.pool), []
        for arm in arms:
            self.begin(arm)
            self.statements(rng.randrange(3), depth + 1)
            if arm == arms[0] and rng.random() < 0.3:
                self.lines.append(rng.choice(["  unreachable", f"  ret i32 {self.value('i32')}"]))
            else:
                incoming.append(f"[{self.value(kind, 0.4)}, %{self.block}]")
                self.lines.append(f"  br label %{join}")
            del self.pool[visible:]
        self.begin(join)
        self.define(kind, f"phi {kind} {', '.join(incoming)}")

    def loop(self, depth: int) -> None:
        head, done = self.fresh("head"), self.fresh("done")
        self.lines.append(f"  br label %{head}")
        self.begin(head)
        self.statements(2, depth + 1)
        self.lines.append(f"  br i1 {self.condition()}, label %{head}, label %{done}{self.weights(2)}")
        self.begin(done)

    def statements(self, count: int, depth: int = 0) -> None:
        simple = [self.arithmetic, self.cast, self.address, self.access, self.select, self.library_call, self.call]
        for _ in range(count):
            roll = self.rng.random() + depth / 10
            if roll < 0.04:
                self.loop(depth)
            elif roll < 0.18:
                self.branch(depth)
            else:
                self.rng.choice([*simple, self.call])()

    def finish(self) -> str:
        self.lines.append(f"  ret i32 {self.value('i32')}")
        if self.has_pad:
            self.lines += ["pad:", "  %caught = landingpad { ptr, i32 } cleanup", "  resume { ptr, i32 } %caught"]
        return "\n".join(self.lines)


def random_module(seed: int, target: str = X86, profile: str = "", clusters: int = 12) -> str:
    """`profile` is "InstrProf", "SampleProfile" or empty. Each cluster is a few functions that call each other."""
    rng = random.Random(seed)
    parts = [target, PREAMBLE, SUMMARY.replace("FORMAT", profile) if profile else ""]
    for cluster in range(clusters):
        names = [f"f{cluster}_{i}" for i in range(rng.randint(3, 8))]
        has_cycles = rng.random() < 0.5
        for place, name in enumerate(names):
            others = [other for other in names if other != name]
            body = Body(rng, [*others * 3, name] if has_cycles else names[place + 1 :] or ["outside"], profile)
            body.statements(rng.choice([1, 2, 3, 6, 14]))
            linkage = rng.choice(LINKAGES) if place else ""
            comdat = "comdat" if linkage == "linkonce_odr" else ""
            count = (
                f'!prof !{{!"function_entry_count", i64 {rng.choice(COUNTS)}}}'
                if profile and rng.random() < 0.9
                else ""
            )
            parts += [f"${name} = comdat any"] if comdat else []
            header = f"{rng.choice(FUNCTION_ATTRIBUTES)} {comdat} personality ptr @personality {count}"
            parts.append(f"define {linkage} i32 @{name}{SIGNATURE} {header} {{\n{body.finish()}\n}}")
    return "\n".join([*parts, f"declare i32 @outside{SIGNATURE}", ""])
