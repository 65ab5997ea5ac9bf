"""A generated program of many ThinLTO modules."""

import os
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpus import LLVM, run

FUNCTIONS, HELPERS, TEMPLATES, SHARED_TEMPLATES, STRINGS = 40, 10, 15, 3000, 10
HEADER = """target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"ProfileSummary", !{!{!"ProfileFormat", !"InstrProf"}, !{!"TotalCount", i64 10000},
  !{!"MaxCount", i64 1000}, !{!"MaxInternalCount", i64 1000}, !{!"MaxFunctionCount", i64 1000},
  !{!"NumCounts", i64 30}, !{!"NumFunctions", i64 10}, !{!"DetailedSummary",
  !{!{i32 10000, i64 1000, i32 1}, !{i32 990000, i64 300, i32 10}, !{i32 999999, i64 5, i32 20}}}}}
"""


def exported(module: int, number: int) -> str:
    return f"_ZN7project9component{module:05}8function{number:02}Ei" if module or number else "main"


def template(number: int) -> str:
    return f"_ZNSt6vectorIN7project8Type{number:04}ESaIS1_EE9push_backEi"


def function(name: str, linkage: str, callees: list[str], choices: random.Random) -> str:
    count = choices.choice([0] * 6 + [50] * 3 + [1000])
    lines = [f'define {linkage} i32 @{name}(i32 %x) !prof !{{!"function_entry_count", i64 {count}}} {{']
    lines += [f"call i32 @{callee}(i32 %x)" for callee in callees]
    lines += [f"store ptr @text{choices.randrange(STRINGS)}, ptr @last"] * (linkage != "linkonce_odr")
    lines += [f"add i32 %x, {number}" for number in range(choices.choice([2, 5, 10, 30, 60, 120]))]
    return "\n  ".join([*lines, "ret i32 %x\n}"])


def module_text(module: int, modules: int) -> tuple[str, list[str], list[str]]:
    """The IR, the symbols that it defines and those that it needs. Most calls go to nearby modules."""
    choices = random.Random(module)
    own = [exported(module, number) for number in range(FUNCTIONS)]
    helpers = [f"_ZL8helper{number:02}i" for number in range(HELPERS)]
    templates = choices.sample(range(SHARED_TEMPLATES), TEMPLATES)
    defined = own + [template(number) for number in templates]
    neighbours = [(module + choices.randint(1, 30)) % modules for _ in range(6)] + choices.sample(range(modules), 2)
    wanted = {exported(choices.choice(neighbours), choices.randrange(FUNCTIONS)) for _ in range(80)}
    needed = sorted(wanted.difference(own))
    parts = [
        f'source_filename = "module{module}.cpp"',
        HEADER,
        "@last = internal global ptr null",
    ]
    parts += [f'@text{number} = private constant [4 x i8] c"{number:03}\\00"' for number in range(STRINGS)]
    parts += [f"declare i32 @{name}(i32)" for name in needed]
    for name in own + helpers:
        callees = choices.sample(defined + helpers + needed, choices.randrange(6))
        parts.append(function(name, "internal" if name in helpers else "", callees, choices))
    parts += [function(template(number), "linkonce_odr", [], random.Random(number)) for number in templates]
    return "\n".join(parts) + "\n", defined, needed


def generate(folder: Path, modules: int) -> None:
    """One function in ten is used from outside, as in a large library."""
    folder.mkdir()
    words, seen = [], set()
    for module in range(modules):
        text, defined, needed = module_text(module, modules)
        name = f"module{module}.o"
        (folder / f"{name}.ll").write_text(text)
        words.append(name)
        for number, symbol in enumerate(defined):
            words.append(f"-r={name},{symbol},{'' if symbol in seen else 'p'}l{'x' * (number < FUNCTIONS // 10)}")
        words += [f"-r={name},{symbol},l" for symbol in needed]
        seen.update(defined)
    (folder / "program.resolution.txt").write_text("\n".join(words) + "\n")

    def assemble(source: Path) -> None:
        run(
            LLVM / "opt",
            "-module-summary",
            "-module-hash",
            source,
            "-o",
            source.with_suffix(""),
        )
        source.unlink()

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(assemble, list(folder.glob("*.ll"))))
