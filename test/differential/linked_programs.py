"""Seeded programs of several modules that use every kind of linkage, for the thin link."""

import random
from dataclasses import dataclass, field

from harness import guid

HEADER = """source_filename = "{source}"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
"""
SUMMARY = """!0 = !{i32 1, !"ProfileSummary", !{!{!"ProfileFormat", !"InstrProf"}, !{!"TotalCount", i64 10000},
  !{!"MaxCount", i64 1000}, !{!"MaxInternalCount", i64 1000}, !{!"MaxFunctionCount", i64 1000},
  !{!"NumCounts", i64 30}, !{!"NumFunctions", i64 10}, !{!"DetailedSummary",
  !{!{i32 10000, i64 1000, i32 1}, !{i32 990000, i64 300, i32 10}, !{i32 999999, i64 5, i32 20}}}}}
"""
LINKAGES = [
    "",
    "",
    "",
    "",
    "internal",
    "internal",
    "private",
    "linkonce_odr",
    "weak_odr",
    "weak",
    "linkonce",
]
LOCAL = ("internal", "private")


@dataclass
class Symbol:
    name: str
    is_function: bool
    linkage: str
    homes: list[int]  # the modules that define it; none if it comes from outside
    aliasee: "Symbol | None" = None
    in_comdat: bool = False
    is_constant: bool = False
    is_table: bool = False  # a variable that holds an address
    attributes: str = ""

    def is_known_to(self, module: int) -> bool:
        return self.linkage not in LOCAL or module in self.homes


@dataclass
class Program:
    texts: list[str] = field(default_factory=list)
    resolutions: list[list[tuple[str, str]]] = field(default_factory=list)  # for each module, (symbol, flags)


class Generator:
    def __init__(self, seed: int, modules: int, symbols: int, release: int) -> None:
        self.random = random.Random(seed)
        self.typed = release == 14
        self.separator = ":" if release < 18 else ";"
        # The last two modules have one source name, so their locals share GUIDs.
        self.sources = [f"m{min(number, modules - 2)}.c" for number in range(modules)]
        self.symbols: list[Symbol] = []
        for number in range(symbols):
            self.symbols.append(self.make_symbol(f"s{number}"))
        self.mentioned: dict[str, Symbol] = {}

    def chance(self, percent: int) -> bool:
        return self.random.randrange(100) < percent

    def make_symbol(self, name: str) -> Symbol:
        linkage = self.random.choice(LINKAGES)
        copies = self.random.choice([1, 1, 2, 3] if linkage else [0, 1, 1, 1, 1, 1, 1, 1])
        symbol = Symbol(
            name,
            self.chance(70),
            linkage,
            self.random.sample(range(len(self.sources)), copies),
        )
        targets = [other for other in self.symbols if other.homes and not other.aliasee and not other.is_table]
        if targets and self.chance(8):
            aliasee = self.random.choice(targets)
            return Symbol(name, aliasee.is_function, linkage, aliasee.homes[:1], aliasee)
        symbol.in_comdat = "odr" in linkage and self.chance(60)
        symbol.is_constant = self.chance(30)
        symbol.is_table = not symbol.is_function and self.chance(30)
        symbol.attributes = self.random.choice(["", "", "", "", "", "unnamed_addr", "local_unnamed_addr"])
        return symbol

    def pointer(self, symbol: Symbol) -> str:
        return f"{self.type_of(symbol)}*" if self.typed else "ptr"

    def type_of(self, symbol: Symbol) -> str:
        if symbol.is_table:
            return "i8*" if self.typed else "ptr"
        return "i32 (i32)" if symbol.is_function else "i32"

    def pick(self, module: int, is_function: bool | None = None) -> Symbol:
        while True:
            symbol = self.random.choice(self.symbols[:40] if self.chance(40) else self.symbols)
            if symbol.is_known_to(module) and is_function in (None, symbol.is_function):
                self.mentioned[symbol.name] = symbol
                return symbol

    def address(self, module: int) -> str:
        symbol = self.pick(module)
        return f"i8* bitcast ({self.pointer(symbol)} @{symbol.name} to i8*)" if self.typed else f"ptr @{symbol.name}"

    def indirect_call(self) -> str:
        target = self.random.choice([symbol for symbol in self.symbols if symbol.is_function])
        name = target.name
        if target.linkage in LOCAL and self.chance(70):
            name = f"{self.sources[target.homes[0]]}{self.separator}{name}"
        count = self.random.choice([1, 100, 900])
        profile = f'!{{!"VP", i32 0, i64 {count}, i64 {guid(name, signed=True)}, i64 {count}}}'
        return f"call i32 %target(i32 %x), !prof {profile}"

    def statement(self, module: int) -> str:
        if self.chance(55):
            return f"{self.random.choice(['', 'tail '])}call i32 @{self.pick(module, True).name}(i32 %x)"
        if self.chance(15):
            return self.indirect_call()
        variable = self.pick(module, False)
        place = f"{self.pointer(variable)} @{variable.name}"
        if variable.is_table or variable.is_constant or self.chance(60):
            return f"load {'volatile ' * self.chance(10)}{self.type_of(variable)}, {place}"
        return f"store i32 %x, {place}"

    def function(self, symbol: Symbol, module: int, head: str, tail: str) -> str:
        inlining = self.random.choice([""] * 8 + ["noinline", "alwaysinline"])
        count = self.random.choice([None, 0, 50, 1000, 1000])
        profile = "" if count is None else f'!prof !{{!"function_entry_count", i64 {count}}}'
        lines = [f"define {head} i32 @{symbol.name}(i32 %x) {symbol.attributes} {inlining} {tail} {profile} {{"]
        lines += ["entry:", f"%target = inttoptr i32 %x to {self.pointer(symbol)}"]
        lines += [self.statement(module) for _ in range(self.random.randrange(4))]
        lines += ["%rare = icmp eq i32 %x, 7"]
        weight = self.random.choice([1, 100, 900])
        lines += [f'br i1 %rare, label %more, label %done, !prof !{{!"branch_weights", i32 {weight}, i32 999}}']
        lines += ["more:"] + [self.statement(module) for _ in range(self.random.randrange(3))]
        lines += [f"add i32 %x, {number}" for number in range(self.random.choice([0, 0, 0, 20, 50, 80, 130]))]
        return "\n  ".join([*lines, "br label %done", "done:", "ret i32 %x"]) + "\n}"

    def definition(self, symbol: Symbol, module: int) -> str:
        is_local = symbol.linkage in LOCAL
        head = f"{symbol.linkage} {'' if is_local else self.random.choice(['', '', '', 'dso_local', 'hidden'])}"
        kind = self.type_of(symbol)
        if symbol.aliasee:
            return f"@{symbol.name} = {head} alias {kind}, {self.pointer(symbol)} @{symbol.aliasee.name}"
        extras = ['section "pinned"'] * (is_local and self.chance(8)) + ["comdat"] * symbol.in_comdat
        comdat = f"${symbol.name} = comdat any\n" * symbol.in_comdat
        if symbol.is_function:
            return comdat + self.function(symbol, module, head, " ".join(extras))
        value = self.address(module) if symbol.is_table else "i32 5"
        storage = "constant" if symbol.is_constant else "global"
        return comdat + ", ".join([f"@{symbol.name} = {head} {symbol.attributes} {storage} {value}", *extras])

    def declaration(self, symbol: Symbol) -> str:
        if symbol.is_function:
            return f"declare i32 @{symbol.name}(i32)"
        return f"@{symbol.name} = external global {self.type_of(symbol)}"

    def resolution(self, symbol: Symbol, module: int) -> str:
        """The choices about a symbol depend on its name alone, so that all modules agree."""
        fate = guid(symbol.name, signed=True) % 100
        replaced = symbol.linkage != "" and fate < 10
        prevails = symbol.homes[:1] == [module] and not replaced
        return "p" * prevails + "l" * (fate % 2) + "x" * (fate > 75) + "r" * (fate == 50 and not symbol.aliasee)

    def generate(self) -> Program:
        program = Program()
        for module, source in enumerate(self.sources):
            own = [symbol for symbol in self.symbols if module in symbol.homes]
            self.mentioned = {}
            parts = [
                HEADER.format(source=source),
                *(self.definition(symbol, module) for symbol in own),
            ]
            others = [symbol for symbol in self.mentioned.values() if module not in symbol.homes]
            parts += [
                *map(self.declaration, others),
                "!llvm.module.flags = !{!0, !1}",
                SUMMARY,
            ]
            parts.append(f'!1 = !{{i32 7, !"PIE Level", i32 {2 * (len(self.symbols) % 2)}}}')
            program.texts.append("\n".join(parts) + "\n")
            listed = [symbol for symbol in own + others if symbol.linkage not in LOCAL]
            program.resolutions.append([(symbol.name, self.resolution(symbol, module)) for symbol in listed])
        return program


def random_program(seed: int, release: int, modules: int = 5, symbols: int = 200) -> Program:
    return Generator(seed, modules, symbols + seed % 2, release).generate()
