"""Random modules, with sample profiles that fit them more or less well."""

import re
from dataclasses import dataclass, field
from random import Random

from harness import guid

EXTERNALS = ("outside0", "outside1", "outside2")


@dataclass
class Site:
    """A place that can have samples: a line and discriminator, or a probe."""

    index: int
    discriminator: int = 0
    percent: int = 100
    callee: str | None = None  # empty for an indirect call


@dataclass
class Block:
    site: Site | None
    calls: list[Site]
    ending: str
    targets: list[int]


@dataclass
class Function:
    name: str
    symbol: str
    linkage: str
    attributes: str
    checksum: int
    blocks: list[Block] = field(default_factory=list)

    def sites(self) -> list[Site]:
        return [site for block in self.blocks for site in (block.site, *block.calls) if site]


class Program:
    def __init__(self, seed: int, probes: bool, count: int = 24, most_blocks: int = 14) -> None:
        self.random = Random(seed)
        self.probes = probes
        self.functions = {function.name: function for function in map(self.header, range(count))}
        for number, function in enumerate(self.functions.values()):
            self.fill(function, number, self.random.randint(1, most_blocks))
        self.nodes: list[str] = []

    def header(self, number: int) -> Function:
        choose = self.random.choice
        name = choose([f"f{number}", f"_Z4g{number:03}v"])
        attributes = choose(['"use-sample-profile"'] * 16 + ['"use-sample-profile" noinline', "nounwind"])
        suffix = choose([""] * 8 + [".llvm.7"])
        return Function(name, name + suffix, choose(["", "", "internal"]), attributes, 1000 + number)

    def fill(self, function: Function, number: int, size: int) -> None:
        random, names = self.random, list(self.functions)
        index = 0

        def site(callee: str | None = None) -> Site:
            nonlocal index
            index += 1 if self.probes else random.choice([0, 1, 1, 1, 2]) + (callee is not None)
            if self.probes:
                return Site(index, 0, random.choice([100] * 9 + [50]), callee)
            return Site(index, random.choice([0, 0, 0, 1, 40]), 100, callee)

        def target(block: int) -> int:
            return (
                random.randint(1, size - 1) if random.random() < 0.25 else min(block + random.randint(1, 3), size - 1)
            )

        for block in range(size):
            own = site() if random.random() < 0.85 else None
            callees = [*names[number + 1 :][:6] * 3, random.choice(names), *EXTERNALS, "", ""]
            calls = [site(random.choice(callees)) for _ in range(random.choice([0, 0, 1, 1, 2]))]
            endings = {"ret": 0, "unreachable": 0, "jump": 1, "branch": 2, "switch": random.randint(2, 5), "invoke": 1}
            ending = "ret" if block == size - 1 else random.choices(list(endings), [1, 0.5, 4, 12, 2, 1])[0]
            if ending == "invoke":
                calls.append(site(random.choice(callees)))
            function.blocks.append(Block(own, calls, ending, [target(block) for _ in range(endings[ending])]))

    def node(self, text: str) -> str:
        self.nodes.append(text)
        return f"!{len(self.nodes) - 1}"

    def location(self, scope: str, site: Site) -> str:
        if self.probes:
            packed = (
                0 if site.callee is None else 7 | site.index << 3 | site.percent << 19 | (2 if site.callee else 1) << 26
            )
        else:
            base = site.discriminator
            packed = base << 1 if base < 32 else (base & 0xFE0) << 2 | 0x40 | (base & 31) << 1
        if packed:
            scope = self.node(f"!DILexicalBlockFile(scope: {scope}, file: !0, discriminator: {packed})")
        return "!dbg " + self.node(f"!DILocation(line: {10 + site.index}, column: 3, scope: {scope})")

    def block_text(self, function: Function, number: int, scope: str) -> list[str]:
        block = function.blocks[number]
        where = f", {self.location(scope, block.site)}" if block.site else ""
        lines = [f"b{number}:"]
        if self.probes and block.site:
            factor = -1 if block.site.percent == 100 else 2**63 - 1
            arguments = f"i64 {guid(function.name)}, i64 {block.site.index}, i32 0, i64 {factor}"
            lines.append(f"call void @llvm.pseudoprobe({arguments}){where}")
        lines.append(f"%v{number} = load volatile i32, ptr @state{where}")
        for call in block.calls:
            callee = self.functions[call.callee].symbol if call.callee in self.functions else call.callee
            text = f"void {'@' + callee if callee else '%target'}(ptr %target)"
            if block.ending == "invoke" and call is block.calls[-1]:
                lines.append(f"invoke {text} to label %b{block.targets[0]} unwind label %pad{number}")
            else:
                lines.append(f"call {text}")
            lines[-1] += f", {self.location(scope, call)}"
        labels = [f"label %b{target}" for target in block.targets]
        if block.ending == "invoke":
            return [*lines, f"pad{number}:", f"%e{number} = landingpad i32 cleanup", f"resume i32 %e{number}"]
        if block.ending == "branch":
            test = f"%c{number} = icmp eq i32 %v{number}, 3{where}"
            if self.random.random() < 0.1:
                where += ', !prof !{!"branch_weights", !"expected", i32 2000, i32 1}'
            return [*lines, test, f"br i1 %c{number}, {labels[0]}, {labels[1]}{where}"]
        if block.ending == "switch":
            cases = " ".join(f"i32 {value}, {label}" for value, label in enumerate(labels[1:]))
            return [*lines, f"switch i32 %v{number}, {labels[0]} [{cases}]{where}"]
        return [*lines, f"br {labels[0]}" if labels else "ret void" if block.ending == "ret" else "unreachable"]

    def module(self) -> str:
        self.nodes = ['!DIFile(filename: "random.c", directory: "/")']
        unit = self.node("distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)")
        signature = self.node("!DISubroutineType(types: !{})")
        version = self.node('!{i32 2, !"Debug Info Version", i32 3}')
        lines = ['target triple = "x86_64-pc-linux-gnu"', "@state = global i32 0", "declare i32 @personality(...)"]
        lines += [f"declare void @{name}(ptr)" for name in EXTERNALS]
        for function in self.functions.values():
            fields = f'name: "{function.name}", file: !0, line: 10, type: {signature}, spFlags: DISPFlagDefinition'
            scope = self.node(f"distinct !DISubprogram({fields}, unit: {unit})")
            lines.append(
                f"define {function.linkage} void @{function.symbol}(ptr %target) {function.attributes} "
                f"personality ptr @personality !dbg {scope} {{"
            )
            for number in range(len(function.blocks)):
                lines += self.block_text(function, number, scope)
            lines.append("}")
        lines += [f"!llvm.dbg.cu = !{{{unit}}}", f"!llvm.module.flags = !{{{version}}}"]
        if self.probes:
            descriptors = [f'!{{i64 {guid(f.name)}, i64 {f.checksum}, !"{f.name}"}}' for f in self.functions.values()]
            lines.insert(1, "declare void @llvm.pseudoprobe(i64, i64, i32, i64)")
            lines.append(f"!llvm.pseudo_probe_desc = !{{{', '.join(map(self.node, descriptors))}}}")
        return "\n".join([*lines, *(f"!{number} = {text}" for number, text in enumerate(self.nodes))]) + "\n"


class Profiler:
    """Writes a text profile. With `age`, that share of the functions had other lines, or another name, back then."""

    def __init__(self, program: Program, contexts: bool = False, preinlined: bool = False, age: float = 0) -> None:
        self.program, self.contexts, self.preinlined = program, contexts, preinlined
        self.random = random = program.random
        self.shifts = {name: random.randint(1, 3) for name in program.functions if random.random() < age}
        self.names = {
            name: name[:-1] + "i" if name.startswith("_Z") else f"old_{name}"
            for name in program.functions
            if random.random() < age / 2
        }
        self.entries: dict[str, list[str]] = {}

    def place(self, name: str, site: Site) -> str:
        index = site.index + self.shifts.get(name, 0) * (site.index // 4)
        return f"{index}.{site.discriminator}" if site.discriminator else str(index)

    def count(self, scale: int) -> int:
        return self.random.choice([0, scale, scale, self.random.randint(0, 3 * scale)])

    def body(self, name: str, path: str, scale: int, depth: int) -> tuple[int, list[str]]:
        random, function = self.random, self.program.functions.get(name)
        lines: list[str] = []
        total = 0
        sites = function.sites() if function else [Site(1), Site(2, callee="far_away")]
        for site in sites:
            if random.random() < 0.15:
                continue
            place, count = self.place(name, site), self.count(scale)
            callees = [site.callee] if site.callee else []
            if site.callee == "":
                callees = random.sample([*self.program.functions, *EXTERNALS], random.randint(1, 5))
            targets = ""
            for callee in callees:
                inlined = depth < 3 and random.random() < min(0.55 - 0.1 * depth, 8 / len(sites))
                # opt reads freed memory on a context that holds one function three times.
                if inlined and re.split(r":[\d.]+ @ ", path).count(self.names.get(callee, callee)) < 2:
                    total += self.callee(callee, path, place, depth + 1, lines)
                if self.contexts or not inlined:
                    targets += f" {self.names.get(callee, callee)}:{self.count(scale)}"
            lines.append(f"{place}: {count}{targets}")
            total += count
        if self.program.probes:
            lines.append(f"!CFGChecksum: {(function.checksum if function else 1) + 500 * (name in self.shifts)}")
        if self.preinlined and depth and random.random() < 0.5:
            lines.append(f"!Attributes: {random.choice([2, 2, 6])}")
        return total, [f" {line}" for line in lines]

    def callee(self, name: str, path: str, place: str, depth: int, caller_lines: list[str]) -> int:
        old_name = self.names.get(name, name)
        if self.contexts:
            self.entry(name, f"{path}:{place} @ {old_name}", depth)
            return 0
        total, lines = self.body(name, "", self.random.choice([1, 30, 2000]), depth)
        caller_lines += [f"{place}: {old_name}:{total}", *lines]
        return total

    def entry(self, name: str, path: str, depth: int) -> None:
        scale = self.random.choice([1, 30, 2000])
        total, lines = self.body(name, path, scale, depth)
        self.entries[path] = [f"{f'[{path}]' if self.contexts else path}:{total}:{self.count(scale)}", *lines]

    def text(self) -> str:
        for name in self.program.functions:
            if self.random.random() < 0.8:
                self.entry(name, self.names.get(name, name), 0)
        return "".join(f"{line}\n" for entry in self.entries.values() for line in entry)
