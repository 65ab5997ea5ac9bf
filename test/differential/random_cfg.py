"""Seeded random control flow, with everything that branch probabilities and counter placement react to."""

import random
import re
from collections import Counter
from dataclasses import dataclass, field

DECLARATIONS = """
declare void @plain()
declare void @rare() cold
declare void @stop() noreturn
declare i32 @personality(...)
declare i32 @__CxxFrameHandler3(...)
declare i32 @strcmp(PTR, PTR)
declare i32 @memcmp(PTR, PTR, i64)
declare void @llvm.trap()
declare i8 @llvm.coro.suspend(token, i1)
declare void @llvm.memset.MANGLED.i64(PTR, i8, i64, i1)
"""
PARAMETERS = "i32 %n, i1 %c, PTR %p, double %x, i64 %size, CALLEE %callee"
INTEGER_PREDICATES = ("eq", "ne", "sgt", "slt", "sge", "ult")
FLOAT_PREDICATES = ("oeq", "one", "ueq", "une", "ord", "uno", "olt")
STATEMENTS = {
    "call void @plain()": 10,
    "call void @rare()": 3,
    "call void @plain() cold": 1,
    "call void @stop()": 1,
    "call void %callee()": 2,
    "call void @llvm.memset.MANGLED.i64(PTR %p, i8 0, i64 %size, i1 false)": 1,
    "NEW = call i32 @memcmp(PTR %p, PTR %p, i64 %size)": 1,
    "NEW = select i1 %c, i32 %n, i32 1": 4,
    "NEW = select i1 true, i32 %n, i32 1": 0.2,
    "NEW = alloca i32": 1,
}
TERMINATORS = {"branch": 45, "jump": 20, "switch": 9, "ret": 8, "unreachable": 4, "invoke": 8}


@dataclass
class Block:
    name: str
    pad: str = ""
    lines: list[str] = field(default_factory=list)
    predecessors: list["Block"] = field(default_factory=list)


class FunctionMaker:
    def __init__(self, rng: random.Random, name: str, release: int, funclets: bool) -> None:
        self.rng, self.name, self.release = rng, name, release
        size = rng.choice((2, 4, 6, 10, 16, 30)) if rng.random() < 0.98 else 170
        self.blocks = [Block(f"b{index}") for index in range(rng.randint(size // 2 + 1, size))]
        self.pads: list[Block] = []
        self.backward = rng.choice((0, 0.1, 0.3))
        self.uses_funclets = funclets and rng.random() < 0.1
        self.is_coroutine = release not in (14, 18) and rng.random() < 0.05  # 18 overruns a buffer on them
        self.terminators = TERMINATORS | ({"indirectbr": 10, "callbr": 4} if rng.random() < 0.15 else {})
        self.with_phi = {block.name for block in self.blocks[1:] if rng.random() < 0.4}
        self.values = 0

    def pick(self, weighted: dict[str, float] | dict[str, int]) -> str:
        return self.rng.choices(list(weighted), list(weighted.values()))[0]

    def define(self, block: Block, text: str) -> str:
        self.values += 1
        block.lines.append(f"%v{self.values} = {text}")
        return f"%v{self.values}"

    def edge(self, source: Block, target: Block) -> str:
        target.predecessors.append(source)
        return f"label %{target.name}"

    def some_block(self, index: int) -> Block:
        later = self.blocks[index + 1 : index + 1 + self.rng.choice((1, 2, 4, 200))]
        return self.rng.choice(later if later and self.rng.random() >= self.backward else self.blocks[1:])

    def condition(self, block: Block) -> str:
        rng = self.rng
        kind = rng.randrange(7)
        left = f"%{block.name}.phi" if block.name in self.with_phi else "%n"
        if kind == 0:
            return "%c"
        if kind == 1:
            return self.define(block, f"icmp {rng.choice(('eq', 'ne', 'ult'))} PTR %p, null")
        if kind == 2:
            return self.define(block, f"fcmp {rng.choice(FLOAT_PREDICATES)} double %x, 1.0")
        if kind == 3:
            left = self.define(block, "call i32 @strcmp(PTR %p, PTR %p)")
        elif kind == 4:
            left = self.define(block, f"{rng.choice(('and', 'add', 'sdiv'))} i32 {left}, {rng.randrange(5)}")
        return self.define(block, f"icmp {rng.choice(INTEGER_PREDICATES)} i32 {left}, {rng.randint(-1, 2)}")

    def weights(self, count: int) -> str:
        if self.rng.random() > 0.15:
            return ""
        tag = '!"expected", ' if self.release >= 19 and self.rng.random() < 0.5 else ""
        weights = [self.rng.choice((0, 1, 7, 2000, 2**32 - 1)) for _ in range(count)]
        if not any(weights) and tag:
            return ""  # LLVM's check of expectations divides by their sum
        numbers = ", ".join(f"i32 {weight}" for weight in weights)
        return f', !prof !{{!"branch_weights", {tag}{numbers}}}'

    def landing_pad(self, index: int) -> Block:
        if self.pads and self.rng.random() < 0.5:
            return self.rng.choice(self.pads)
        pad = Block(f"pad{len(self.pads)}", pad="landingpad { PTR, i32 } cleanup")
        self.pads.append(pad)
        resumes = self.rng.random() < 0.4
        pad.lines = ["resume { PTR, i32 } undef" if resumes else f"br {self.edge(pad, self.some_block(index))}"]
        return pad

    def funclet(self, index: int) -> Block:
        shared = [pad for pad in self.pads if pad.name.startswith("dispatch")]
        if shared and self.rng.random() < 0.5:
            return self.rng.choice(shared)
        dispatch, handler = Block(f"dispatch{len(self.pads)}"), Block(f"handler{len(self.pads)}")
        self.pads += [dispatch, handler]
        dispatch.lines = [
            f"%{dispatch.name}.pad = catchswitch within none [{self.edge(dispatch, handler)}] unwind to caller"
        ]
        handler.lines = [
            f"%{handler.name}.pad = catchpad within %{dispatch.name}.pad []",
            "call void @llvm.memset.MANGLED.i64(PTR %p, i8 0, i64 %size, i1 false)",
            f'call void %callee() [ "funclet"(token %{handler.name}.pad) ]',
            f"catchret from %{handler.name}.pad to {self.edge(handler, self.some_block(index))}",
        ]
        return dispatch

    def switch(self, block: Block, index: int) -> str:
        count = 140 if self.rng.random() < 0.02 else self.rng.randrange(6)
        suspends = self.is_coroutine and count < 100
        kind = "i8" if suspends else "i32"
        value = self.define(block, "call i8 @llvm.coro.suspend(token none, i1 false)") if suspends else "%n"
        default, *cases = (self.edge(block, self.some_block(index)) for _ in range(count + 1))
        table = " ".join(f"{kind} {number}, {label}" for number, label in enumerate(cases))
        return f"switch {kind} {value}, {default} [ {table} ]{self.weights(count + 1)}"

    def callbr(self, block: Block, index: int) -> str:
        normal, other = self.some_block(index), self.some_block(index)
        if normal is other:
            return f"br {self.edge(block, normal)}"
        assembly = f'"", "X"(PTR blockaddress(@{self.name}, %{other.name}))' if self.release == 14 else '"", "!i"()'
        weights = self.weights(2) if self.release >= 16 else ""
        return f"callbr void asm {assembly} to {self.edge(block, normal)} [{self.edge(block, other)}]{weights}"

    def terminator(self, block: Block, index: int) -> str:
        def label() -> str:
            return self.edge(block, self.some_block(index))

        # LLVM crashes on an entry without successors in a function with other branches.
        kind = self.pick(self.terminators) if index else self.rng.choice(("branch", "jump"))
        match kind:
            case "branch":
                return f"br i1 {self.condition(block)}, {label()}, {label()}{self.weights(2)}"
            case "jump":
                return f"br {label()}"
            case "switch":
                return self.switch(block, index)
            case "invoke":
                pad = self.funclet(index) if self.uses_funclets else self.landing_pad(index)
                callee = self.rng.choice(("@plain", "@rare", "%callee"))
                return f"invoke void {callee}() to {label()} unwind {self.edge(block, pad)}"
            case "indirectbr":
                return f"indirectbr PTR %p, [{', '.join(label() for _ in range(self.rng.randint(1, 4)))}]"
            case "callbr":
                return self.callbr(block, index)
            case "unreachable":
                return self.rng.choice(("unreachable", "call void @llvm.trap()\n  unreachable"))
        return "ret void"

    def fill(self, block: Block, index: int) -> None:
        while self.rng.random() < 0.3:
            statement = self.pick(STATEMENTS)
            if statement.startswith("NEW = "):
                self.define(block, statement.removeprefix("NEW = "))
            else:
                block.lines.append(statement)
        last = self.terminator(block, index)
        if self.rng.random() < 0.03:
            last += f', !irr_loop !{{!"loop_header_weight", i64 {self.rng.choice((0, 1, 500))}}}'
        if last.startswith("br") and self.rng.random() < 0.05:
            last += ", !llvm.loop !0"
        block.lines.append(last)

    def phi(self, block: Block) -> str:
        if not block.predecessors:
            return f"%{block.name}.phi = add i32 %n, 0"
        values = {
            source.name: self.rng.choice(("0", "1", f"%{source.name}.phi" if source.name in self.with_phi else "%n"))
            for source in block.predecessors
        }
        entries = [f"[ {values[source.name]}, %{source.name} ]" for source in block.predecessors]
        self.rng.shuffle(entries)
        return f"%{block.name}.phi = phi i32 {', '.join(entries)}"

    def drop_unreachable_memsets(self) -> None:
        """LLVM crashes when it looks for the funclet of one."""
        reached, others = {"b0"}, self.blocks[1:] + self.pads
        while found := [block for block in others if any(source.name in reached for source in block.predecessors)]:
            reached |= {block.name for block in found}
            others = [block for block in others if block.name not in reached]
        for block in others:
            block.lines = [line for line in block.lines if "memset" not in line]

    def text(self) -> str:
        for index, block in enumerate(self.blocks):
            self.fill(block, index)
        if self.uses_funclets:
            self.drop_unreachable_memsets()
        rest = self.blocks[1:] + self.pads
        if self.rng.random() < 0.3:
            self.rng.shuffle(rest)
        linkage = self.rng.choice(("", "", "internal ", "weak ", "linkonce_odr ", "available_externally "))
        attributes = "presplitcoroutine " if self.is_coroutine else self.pick({"": 30, "cold ": 1, "hot ": 1})
        handler = "@__CxxFrameHandler3" if self.uses_funclets else "@personality"
        personality = f"personality PERSONALITY {handler} " if self.pads else ""
        lines = [f"define {linkage}void @{self.name}({PARAMETERS}) {attributes}{personality}{{"]
        for block in [self.blocks[0], *rest]:
            head = [self.phi(block)] if block.name in self.with_phi else []
            head += [f"%{block.name}.pad = {block.pad}"] if block.pad else []
            lines += [f"{block.name}:", *(f"  {line}" for line in head + block.lines)]
        return "\n".join([*lines, "}", ""])


def random_module(seed: int, function_count: int, release: int, funclets: bool = True) -> str:
    rng = random.Random(seed)
    functions = (FunctionMaker(rng, f"f{index}", release, funclets).text() for index in range(function_count))
    text = 'source_filename = "dir/random.c"\n' + DECLARATIONS + "".join(functions) + "!0 = distinct !{!0}\n"
    typed = {"PTR": "i8*", "CALLEE": "void ()*", "PERSONALITY": "i32 (...)*", "MANGLED": "p0i8"}
    for word, spelling in typed.items():
        text = text.replace(word, spelling if release == 14 else "p0" if word == "MANGLED" else "ptr")
    return text


NAME_VARIABLE = re.compile(r'^@(__profn_\S+) = .* c"(.*)"', re.M)
PROBE = re.compile(r"call void @llvm\.instrprof\.([a-z]+)[^@]*@(__profn_[^,]+),.*? i64 (\d+), (.*)")


def random_counters(rng: random.Random, count: int) -> list[int]:
    """Unrelated numbers, so that most functions do not balance."""
    style = rng.random()
    if style < 0.1:
        return [0] * count
    if style < 0.13:
        return [2**64 - 1] * count
    largest = rng.choice((3, 100, 10**6, 2**40))
    return [rng.randint(0, largest) if rng.random() < 0.8 else 0 for _ in range(count)]


def random_profile(seed: int, instrumented: str, header: str = ":ir") -> str:
    """A text profile for an instrumented module. A few of its records are missing or stale."""
    rng = random.Random(seed)
    shapes: dict[str, list[int]] = {}  # hash, counters, indirect calls, sizes
    for kind, variable, function_hash, rest in PROBE.findall(instrumented):
        shape = shapes.setdefault(variable, [int(function_hash), 0, 0, 0])
        numbers = [int(number) for number in re.findall(r"i32 (\d+)", rest)]
        if kind == "value":
            shape[2 + numbers[0]] += 1
        else:
            shape[1] = numbers[0]
    lines: list[str | int] = [header]
    for variable, name in NAME_VARIABLE.findall(instrumented):
        if variable not in shapes or not shapes[variable][1] or rng.random() < 0.03:
            continue
        function_hash, count, *sites = shapes[variable]
        count += "coverage" not in header and rng.random() < 0.02
        lines += [name, function_hash + (rng.random() < 0.03), count, *random_counters(rng, count), 2]
        for kind_number, site_count in enumerate(sites):
            site_count += rng.random() < 0.02
            lines += [kind_number, site_count]
            for _ in range(site_count):
                values = rng.sample(range(20), rng.randrange(7))
                prefix = "f" if kind_number == 0 else ""
                lines += [len(values), *(f"{prefix}{value}:{rng.randrange(50)}" for value in values)]
        lines.append("")
    return "\n".join(map(str, lines))


BODY = re.compile(r"^define .*?\n(.*?)^}", re.M | re.S)


def walk_counts(rng: random.Random, body: str) -> Counter[int]:
    """What some random walks from the entry to an exit leave in the counters of one instrumented function."""
    parts = ["", *re.split(r"^([\w.]+):.*\n", body, flags=re.M)]
    blocks = {name: text for name, text in zip(parts[::2], parts[1::2]) if text}
    successors = {name: re.findall(r"label %([\w.]+)", text) for name, text in blocks.items()}
    visits: Counter[str] = Counter()
    for _ in range(20):
        path = [next(iter(blocks))]
        while successors[path[-1]] and len(path) < 200:
            path.append(rng.choice(successors[path[-1]]))
        if not successors[path[-1]]:
            visits.update(path)
    increment = re.compile(r"instrprof\.increment\(.*i32 (\d+)\)")
    return Counter({int(index): visits[name] for name, text in blocks.items() for index in increment.findall(text)})


def trained_profile(seed: int, instrumented: str) -> str:
    """A text profile such as running the module could give, without value profiles."""
    rng = random.Random(seed)
    names = dict(NAME_VARIABLE.findall(instrumented))
    lines: list[str | int] = [":ir"]
    for body in BODY.findall(instrumented):
        _, variable, function_hash, rest = next(probe for probe in PROBE.findall(body) if probe[0] == "increment")
        count = int(re.findall(r"i32 (\d+)", rest)[0])
        counts = walk_counts(rng, body)
        lines += [names[variable], function_hash, count, *(counts[index] for index in range(count)), ""]
    return "\n".join(map(str, lines))
