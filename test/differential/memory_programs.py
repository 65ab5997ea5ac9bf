"""Random modules that allocate, each with a memory profile in LLVM's YAML form."""

import random
from collections import defaultdict
from dataclasses import dataclass

from harness import guid

# A function, a line offset and a column.
Frame = tuple[str, int, int]

ALLOCATORS = ["_Znwm", "_Znwm", "_Znam", "malloc", "_Znwm12__hot_cold_t", "__size_returning_new"]
HELPERS = ["h0", "h1", "h2"]  # known only from the debug info: they were inlined before
# Lifetime and density of one allocation: cold twice, then short-lived, busy and hot.
BEHAVIOURS = [(900_000, 1), (200_000, 4), (10, 1), (900_000, 5), (5, 900_000)]
HEADER = """target triple = "x86_64-unknown-linux-gnu"
@hot = global i32 0
@idle = global i32 0
@idle.1 = global i32 0
@placed = global i32 0, section "s"
@unseen = global i32 0
declare ptr @_Znwm(i64)
declare ptr @_Znam(i64)
declare ptr @malloc(i64)
declare ptr @_Znwm12__hot_cold_t(i64, i8)
declare {ptr, i64} @__size_returning_new(i64)
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "x.cpp", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
"""
DATA = """DataAccessProfiles:
  SampledRecords:
    - { Symbol: hot.llvm.1, AccessCount: 5, Locations: [{ FileName: 'a: b.h', Line: 3 }] }
    - { Symbol: unseen, AccessCount: 0 }
    - { Hash: 77, AccessCount: 9 }
  KnownColdSymbols: [placed, idle]
  KnownColdStrHashes: [9, 8]
"""


@dataclass
class Call:
    callee: str
    frames: list[Frame]  # innermost first; the last is in the function that holds the call
    is_indirect: bool


class MemoryProgram:
    def __init__(self, seed: int, size: int = 24) -> None:
        self.random = random.Random(seed)
        self.names = [f"f{i}" for i in range(size)]
        self.calls = {
            name: [self.new_call(i) for _ in range(self.random.randint(1, 4))] for i, name in enumerate(self.names)
        }

    def new_call(self, caller: int) -> Call:
        pick = self.random
        is_allocation = caller == 0 or pick.random() < 0.4
        callee = pick.choice(ALLOCATORS if is_allocation else self.names[max(caller - 5, 0) : caller])
        holders = [*pick.sample(HELPERS, pick.choice([0, 0, 1, 2])), self.names[caller]]
        frames = [(name, pick.randint(1, 9), pick.randint(1, 2)) for name in holders]
        return Call(callee, frames, not is_allocation and pick.random() < 0.15)

    def module(self) -> str:
        pick = random.Random(0)
        scopes = {name: 10 + i for i, name in enumerate(self.names + HELPERS)}
        lines = [HEADER]
        for name, number in scopes.items():
            lines.append(
                f'!{number} = distinct !DISubprogram(name: "{name}", file: !1, line: {10 * number}, type: !3, '
                "spFlags: DISPFlagDefinition, unit: !0)"
            )
        for name, calls in self.calls.items():
            attribute = pick.choice(["alwaysinline", "noinline"])
            count = '!prof !{!"function_entry_count", i64 7}' if attribute == "noinline" else ""
            lines.append(f"define void @{name}(ptr %p) {attribute} {count} !dbg !{scopes[name]} {{")
            for call in calls:
                place = ""
                for holder, line, column in reversed(call.frames):
                    outer = f", inlinedAt: {place}" if place else ""
                    scope = scopes[holder]
                    place = f"!DILocation(line: {10 * scope + line}, column: {column}, scope: !{scope}{outer})"
                lines.append(f"  {self.instruction(call, pick)}, !dbg {place}")
            lines.append("  ret void\n}")
        return "\n".join(lines) + "\n"

    @staticmethod
    def instruction(call: Call, pick: random.Random) -> str:
        if call.is_indirect:
            known = f', !prof !{{!"VP", i32 0, i64 9, i64 {guid("f0", True)}, i64 8}}'
            return "call void %p(ptr %p)" + pick.choice(["", known])
        if call.callee not in ALLOCATORS:
            return f"call void @{call.callee}(ptr %p)"
        result = "{ptr, i64}" if "size" in call.callee else "ptr"
        return f"call {result} @{call.callee}(i64 8{', i8 1' if 'hot' in call.callee else ''})"

    def random_stack(self, allocation: Call) -> list[Frame]:
        stack = list(allocation.frames)
        while self.random.random() < 0.9:
            callers = [call for calls in self.calls.values() for call in calls if call.callee == stack[-1][0]]
            if not callers:
                break
            stack += self.random.choice(callers).frames
        return stack[1:] if len(allocation.frames) > 1 and self.random.random() < 0.1 else stack

    def profile(self, with_extras: bool = False, shift: int = 0) -> str:
        """`with_extras` adds what only version 4 holds, and `shift` moves some lines, as an edit would."""
        pick = self.random
        allocations: dict[str, list[str]] = defaultdict(list)
        call_sites: dict[str, list[str]] = defaultdict(list)

        def listed(frames: list[Frame]) -> str:
            return ", ".join(
                f"{{ Function: {name}, LineOffset: {line + (shift if line > 4 else 0)}, Column: {column}, "
                f"IsInlineFrame: {pick.choice(['true', 'false'])} }}"
                for name, line, column in frames
            )

        for name, calls in self.calls.items():
            for call in calls:
                for _ in range(pick.randint(0, 8) if call.callee in ALLOCATORS else 0):
                    stack, count = self.random_stack(call), pick.randint(1, 3)
                    lifetime, density = pick.choice(BEHAVIOURS)
                    site = (
                        f"      - Callstack: [{listed(stack)}]\n"
                        f"        MemInfoBlock: {{ AllocCount: {count}, TotalSize: {pick.choice([8, 8, 100, 999])}, "
                        f"TotalLifetime: {count * lifetime}, TotalLifetimeAccessDensity: {count * density} }}\n"
                    )
                    allocations[name].append(site)
                if pick.random() < (0.3 if call.callee in ALLOCATORS else 0.9):
                    inner = [(call.callee, 1, 1)] if pick.random() < 0.2 else []
                    called = pick.sample(self.names, min(6, len(self.names))) if with_extras else []
                    callees = f"        CalleeGuids: [{', '.join(called)}]\n" if called else ""
                    call_sites[name].append(f"      - Frames: [{listed(inner + call.frames)}]\n{callees}")
        records = [
            f"  - GUID: {name}\n"
            + "".join(["    AllocSites:\n", *allocations[name]] if allocations[name] else [])
            + "".join(["    CallSites:\n", *call_sites[name]] if call_sites[name] else [])
            for name in self.names
            if allocations[name] or call_sites[name]
        ]
        return f"---\nHeapProfileRecords:\n{''.join(records)}{DATA if with_extras else ''}...\n"
