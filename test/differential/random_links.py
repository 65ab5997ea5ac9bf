"""Seeded files and link commands that exercise a linker's resolution of symbols."""

import random
from collections.abc import Callable
from pathlib import Path

from harness import llvm, run

FUNCTIONS = [f"f{number}" for number in range(14)] + ["_ZN2ns1gEv", "__wrap_f0", "__wrap_f1", "nan", "fmod"]
VARIABLES = [f"v{number}" for number in range(6)]
INLINE = [f"inline{number}" for number in range(3)]
FILES = 18
HEADER = """target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
!llvm.module.flags = !{!0}
!0 = !{i32 7, !"PIC Level", i32 2}
declare i32 @printf(ptr, ...)
@format = private constant [4 x i8] c"%d \\00"
@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @start, ptr null}]
"""
SCRIPTS = {
    "plain.map": "{ global: f1*; v?; start*; local: *; };",
    "named.map": 'V1 { global: f2; extern "C++" { ns::*; }; local: f[3-6]; v1; };\nV2 { global: f?; local: *; } V1;',
    "open.map": "V1 { local: f7; inline*; }; V2 { /* nothing */ };",
    "list": '{ f1; v*; inline0; extern "C++" { "ns::g()" }; };',
    "libboth.so": "/* as libc has */ GROUP ( libone.a AS_NEEDED ( -lshared ) )",
}


def module_text(number: int, choices: random.Random, is_library: bool = False) -> str:
    """The constructor prints the file's number, and that of the file whose definition each reference finds."""
    parts, uses = [HEADER], [f"add i32 {1000 + number}, 0"]

    def visibility() -> str:
        return "" if is_library else choices.choice([""] * 12 + ["hidden", "protected"])

    for place, name in enumerate(FUNCTIONS + VARIABLES):
        is_function = name in FUNCTIONS
        role = choices.choices(["absent", "use", "weak use", "weak", "common"], [30, 3, 1, 2, 3 * (not is_function)])[0]
        role = "strong" if place % (FILES + 5) == number or (is_library and choices.random() < 0.2) else role
        if role == "absent":
            continue
        if role == "common":
            parts.append(f"@{name} = common {visibility()} global [{choices.randint(1, 3)} x i32] zeroinitializer")
        elif role.endswith("use"):
            linkage = f"{'extern_weak' if role == 'weak use' else 'external'} {visibility()}"
            parts.append(f"declare {linkage} i32 @{name}()" if is_function else f"@{name} = {linkage} global i32")
        else:
            linkage = f"{'weak' * (role == 'weak')} {visibility()}"
            section = ', section "table"' * (name == "v5")
            parts.append(
                f"define {linkage} i32 @{name}() {{ ret i32 {number} }}"
                if is_function
                else f"@{name} = {linkage} global i32 {number}{section}"
            )
        if role == "weak use":
            uses.append(f"select i1 %has.{name}, i32 1, i32 0")
            uses[-1] = f"icmp ne ptr @{name}, null\n" + uses[-1]
        elif choices.random() < 0.8:
            uses.append(f"call i32 @{name}()" if is_function else f"load volatile i32, ptr @{name}")
    for name in choices.sample(INLINE, choices.randrange(3)):
        address = choices.choice(["", "unnamed_addr", "unnamed_addr"])
        parts.append(f"${name} = comdat any")
        parts.append(f"define linkonce_odr {visibility()} i32 @{name}() {address} noinline comdat {{ ret i32 7 }}")
        uses.append(f"call i32 @{name}()")
    for name in ["__real_f0", "__start_table", "_end", "__dso_handle"]:
        if not is_library and choices.random() < 0.08:
            parts += [f"@{name} = extern_weak global i8", f"@keeps.{name} = internal global ptr @{name}"]
    if not is_library and number in (3, 4):
        parts.append(f"define i32 @old{number}() {{ ret i32 {number} }}")
        parts.append(f'module asm ".symver old{number}, versioned{"@V1" if number == 3 else "@@V2"}"')
    body = []
    for place, use in enumerate(uses):
        *test, value = use.split("\n")
        body += [f"%has.{line.split('@')[1].split(',')[0]} = {line}" for line in test]
        body += [f"%value{place} = {value}", f"call i32 (ptr, ...) @printf(ptr @format, i32 %value{place})"]
    return "\n".join([*parts, "define internal void @start() {", *body, "ret void }", ""])


class LinkPool:
    """Objects, archives, shared libraries and scripts in `folder`, from which `command` picks."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.choices = random.Random(seed)
        self.folder = folder
        texts = [module_text(number, self.choices) for number in range(FILES)]
        names = [self.compile(f"{n}.o", text, self.choices.random() < 0.7) for n, text in enumerate(texts)]
        self.choices.shuffle(names)
        self.objects, self.lazy = names[:5], names[5:8]
        self.compile("main.o", HEADER.split("declare")[0] + "define i32 @main() { ret i32 0 }", True)
        run(llvm("llvm-ar"), "rc", "libone.a", *names[8:12], cwd=folder)
        run(llvm("llvm-ar"), "rc", "libtwo.a", *names[12:15], cwd=folder)
        run(llvm("llvm-ar"), "rcT", "libthin.a", *names[15:], cwd=folder)
        everything = [f"define i32 @{name}() {{ ret i32 99 }}" for name in FUNCTIONS]
        everything += [f"@{name} = global i32 99" for name in VARIABLES]
        for name, text in [("shared", module_text(50, self.choices, True)), ("rest", "\n".join(everything))]:
            run(llvm("ld.lld"), "-shared", self.compile(f"{name}.o", text, False), "-o", f"lib{name}.so", cwd=folder)
        for name, text in SCRIPTS.items():
            (folder / name).write_text(text)

    def compile(self, name: str, text: str, is_bitcode: bool) -> str:
        native = [llvm("llc"), "-O0", "-filetype=obj", "-relocation-model=pic"]
        tool = [llvm("opt"), "-module-summary", "-module-hash"] if is_bitcode else native
        run(*tool, "-o", name, stdin=f'source_filename = "{name}"\n{text}', cwd=self.folder)
        return name

    def command(self) -> list[str]:
        """The linker's arguments, without the output and the C library."""
        choices = self.choices
        pick: Callable[[list[str]], str] = choices.choice
        groups = [[name] for name in choices.sample(self.objects, choices.randint(1, 4))]
        groups += [["main.o"], ["--start-lib", *self.lazy, "--end-lib"]]
        groups += [[pick(["-lone", "-lboth", "-l:libone.a"])], ["-lshared"], ["-(", "libthin.a", "-)"]]
        groups.append(choices.choice([["-ltwo"], ["--whole-archive", "libtwo.a", "--no-whole-archive"]]))
        choices.shuffle(groups)
        flags = [
            "-E",
            "-Bsymbolic",
            "--gc-sections",
            f"-u{pick(FUNCTIONS)}",
            f"--undefined-glob={pick(['f1?', 'v*'])}",
            "--wrap=f0",
            "--wrap=f1",
            f"--defsym={pick(FUNCTIONS[2:8])}={pick(FUNCTIONS[8:])}",
            "--dynamic-list=list",
            f"--export-dynamic-symbol={pick(['f1*', 'v2', 'inline1'])}",
            f"--exclude-libs={pick(['ALL', 'libone.a', 'libtwo.a,libthin.a'])}",
            "--allow-multiple-definition",
        ]
        kind = pick(["-shared", "-pie"])
        script = pick(["named.map", "open.map"] + ["", "", "plain.map"] * (kind == "-pie"))
        words = [kind, "-L.", *choices.sample(flags, choices.randrange(4))]
        words += ["--undefined-version", f"--version-script={script}"] * bool(script)
        return words + [word for group in groups for word in group] + ["-lrest"]
