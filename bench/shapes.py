"""Modules and profiles of a given size, in rare shapes that punish any step that is not linear."""

import random
import re
from collections.abc import Iterable

HEADER = """target triple = "x86_64-pc-linux-gnu"
declare void @work(i32)
declare void @rare() cold
declare i32 @personality(...)
"""
# Has several blocks and may throw, so that inlining it splits blocks and adds edges.
SMALL_CALLEE = """define internal i32 @small(i32 %x) alwaysinline {
entry:
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %slow, label %done
slow:
  call void @work(i32 %x)
  br label %done
done:
  ret i32 %x
}
"""


def function(name: str, pieces: Iterable[str], attributes: str = "") -> str:
    """Pieces are labels and instructions, separated by semicolons."""
    lines = [line for piece in pieces for line in piece.split("; ")]
    body = "".join(f"{line}\n" if line.endswith(":") else f"  {line}\n" for line in lines)
    return f"define i32 @{name}(i32 %x) {attributes} {{\nentry:\n{body}}}\n"


def branch(tag: str, number: int, taken: str, other: str) -> str:
    return f"%{tag}{number} = icmp ult i32 %x, {number + 1}; br i1 %{tag}{number}, label %{taken}, label %{other}"


def row(steps: list[str], attributes: str = "") -> str:
    """One function, in which step N starts the block bN and goes on to the next."""
    blocks = [f"b{n}:; {step}" for n, step in enumerate(steps)]
    return function("f", ["br label %b0", *blocks, f"b{len(steps)}:; ret i32 0"], attributes)


def blocks(count: int) -> str:
    side = "t{0}:; call void @work(i32 {0}); br label %b{1}"
    return row([f"{branch('c', n, f't{n}', f'b{n + 1}')}; {side.format(n, n + 1)}" for n in range(count // 2)])


def switch(count: int) -> str:
    """Every second case goes straight to the phi, over a critical edge."""
    cases = " ".join(f"i32 {n}, label %{f'b{n}' if n % 2 else 'done'}" for n in range(count))
    arms = [f"b{n}:; call void @work(i32 {n}); br label %done" for n in range(1, count, 2)]
    incoming = "".join(f", [{n}, %b{n}]" if n % 2 else ", [0, %entry]" for n in range(count))
    end = f"done:; %r = phi i32 [0, %entry]{incoming}; ret i32 %r"
    return function("f", [f"switch i32 %x, label %done [{cases}]", *arms, end])


def loop_nest(depth: int, leaves: bool = False) -> str:
    heads = [f"h{n}:; {branch('c', n, 'l0', f'h{n + 1}') if leaves else f'br label %h{n + 1}'}" for n in range(depth)]
    latches = [f"l{n + 1}:; {branch('d', n, f'h{n}', f'l{n}')}" for n in reversed(range(depth))]
    return function("f", ["br label %h0", *heads, f"h{depth}:; br label %l{depth}", *latches, "l0:; ret i32 0"])


def leaky_loop_nest(depth: int) -> str:
    return loop_nest(depth, leaves=True)


def cold_loops(count: int) -> str:
    return row([f"call void @rare(); {branch('c', n, f'b{n}', f'b{n + 1}')}" for n in range(count)])


def endless_loops(count: int) -> str:
    tests = [f"b{n}:; {branch('c', n, f'e{n}', f'b{n + 1}')}; e{n}:; br label %e{n}" for n in range(count)]
    return function("f", ["br label %b0", *tests, f"b{count}:; br label %b{count}"])


def small_functions(count: int) -> str:
    body = [branch("c", 0, "yes", "no"), "yes:; call void @work(i32 %x); br label %no", "no:; ret i32 %x"]
    return "".join(function(f"f{n}", body) for n in range(count))


def calling(callees: Iterable[int]) -> str:
    """Function N calls the Nth of `callees`, and is so large that only a few of them fit into one."""
    work = "; ".join(["call void @work(i32 %x)"] * 2)
    return "".join(
        function(f"f{n}", [work, f"%r = call i32 @f{callee}(i32 %x); ret i32 %r"]) for n, callee in enumerate(callees)
    )


def call_chain(count: int) -> str:
    return calling(range(1, count + 1)) + f"declare i32 @f{count}(i32)\n"


def call_cycle(count: int) -> str:
    return calling([*range(1, count), 0])


def function_table(count: int) -> str:
    """An interpreter: each handler calls a helper, and then the next handler through the table."""
    body = [
        "%i = call i32 @small(i32 %x); %slot = getelementptr ptr, ptr @table, i32 %i",
        "%next = load ptr, ptr %slot; %r = call i32 %next(i32 %x); ret i32 %r",
    ]
    table = f"@table = constant [{count} x ptr] [{', '.join(f'ptr @f{n}' for n in range(count))}]\n"
    return table + SMALL_CALLEE + "".join(function(f"f{n}", body) for n in range(count))


def invokes(count: int) -> str:
    """They share their normal target and their landing pad, and both have a phi."""
    cases = " ".join(f"i32 {n}, label %b{n}" for n in range(1, count))
    call = "b{0}:; %a{0} = mul i32 %x, {0}; %r{0} = invoke i32 @small(i32 %a{0}) to label %done unwind label %pad"
    calls = [call.format(n) for n in range(count)]
    done = f"done:; %r = phi i32 {', '.join(f'[%r{n}, %b{n}]' for n in range(count))}; ret i32 %r"
    pad = f"pad:; %which = phi i32 {', '.join(f'[{n}, %b{n}]' for n in range(count))}"
    pieces = [f"switch i32 %x, label %b0 [{cases}]", *calls, done, pad, "%e = landingpad i32 cleanup; ret i32 %which"]
    return SMALL_CALLEE + function("f", pieces, "personality ptr @personality")


def many_calls(count: int) -> str:
    calls = [f"%r{n} = call i32 @small(i32 %a{n}); %a{n + 1} = mul i32 %r{n}, %x" for n in range(count)]
    return SMALL_CALLEE + function("f", ["%a0 = add i32 %x, 1", *calls, f"ret i32 %a{count}"])


def passed_on(count: int) -> str:
    """Each call returns its argument, so inlining from the end hands all uses on from each call to the one before."""
    calls = [f"%r{n + 1} = call i32 @small(i32 %r{n})" for n in range(count)]
    return SMALL_CALLEE + function("f", ["%r0 = add i32 %x, 1", *calls, f"ret i32 %r{count}"])


def hot_calls(count: int) -> str:
    """The callee is as long as there are calls. LLVM weighs all of it against the benefit at each."""
    steps = [f"%a{n + 1} = mul i32 %a{n}, %x" for n in range(count)]
    calls = [f"%r{n + 1} = call i32 @large(i32 %r{n})" for n in range(count)]
    large = function("large", ["%a0 = add i32 %x, 1", *steps, f"ret i32 %a{count}"])
    return large + function("f", ["%r0 = add i32 %x, 1", *calls, f"ret i32 %r{count}"])


def indirect_calls(count: int) -> str:
    targets = '!{!"VP", i32 0, i64 9000, i64 -3706093650706652785, i64 9000}'  # the hash of "foo"
    calls = [f"%r{n} = call i32 %p(i32 %x), !prof !0" for n in range(count)]
    caller = function("f", ["%p = inttoptr i32 %x to ptr", *calls, "ret i32 0"])
    return f"{function('foo', ['ret i32 %x'])}{caller}!0 = {targets}\n"


def counts_for(instrumented: str) -> str:
    """A text profile for a module that has been through pgo-instr-gen."""
    records = set(re.findall(r"increment\(ptr @__profn_(\w+), i64 (\d+), i32 (\d+)", instrumented))
    return ":ir\n" + "".join(f"{name}\n{cfg}\n{count}\n" + "100\n" * int(count) for name, cfg, count in sorted(records))


def with_samples(module: str) -> tuple[str, str]:
    """The module with a source line for each block, and a sample profile of those lines."""
    nodes = [
        '!{i32 2, !"Debug Info Version", i32 3}',
        '!DIFile(filename: "shape.c", directory: "/")',
        "distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)",
        "!DISubroutineType(types: !{})",
    ]
    lines, profile, scope = [], [], 0
    for line in module.splitlines():
        if start := re.match(r"define [^@]*@(\w+)", line):
            scope = len(nodes)
            fields = "file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !2"
            nodes.append(f'distinct !DISubprogram(name: "{start[1]}", {fields})')
            profile.append(f"{start[1]}:100000:100")
            line = line.replace("(i32 %x)", '(i32 %x) "use-sample-profile"').replace("{", f"!dbg !{scope} {{")
        elif line.endswith(":"):
            offset = (len(nodes) - scope) % 2**16
            nodes.append(f"!DILocation(line: {offset + 1}, scope: !{scope})")
            profile.append(f" {offset}: {100 + offset * 7919 % 50}")
        elif line.startswith("  "):
            line += f", !dbg !{len(nodes) - 1}"
        lines.append(line)
    lines += ["!llvm.module.flags = !{!0}", "!llvm.dbg.cu = !{!2}", *(f"!{n} = {node}" for n, node in enumerate(nodes))]
    return "\n".join([*lines, ""]), "\n".join([*profile, ""])


def counter_records(count: int) -> str:
    return ":ir\n" + "".join(f"function{n}\n{n}\n2\n{n}\n1\n" for n in range(count))


def varied_records(count: int, seed: int) -> str:
    """With another seed, the counts differ and a tenth of the names do."""
    chance = random.Random(seed)
    names = (f"function{n}{'_' * (n % 20 == seed)}" for n in range(count))
    return ":ir\n" + "".join(f"{name}\n1\n2\n{chance.getrandbits(n % 24)}\n1\n" for n, name in enumerate(names))


def records_of_one_name(count: int) -> str:
    return ":ir\n" + "".join(f"function\n{n * 7919 % count}\n2\n{n}\n1\n" for n in range(count))


def sample_records(count: int) -> str:
    return "".join(f"function{n}:{n + 5}:1\n 1: {n}\n 2: 5 function{n // 2}:5\n" for n in range(count))


def sample_targets(count: int) -> str:
    """One call site that has that many targets, and has inlined as many others."""
    called = " ".join(f"target{n}:{n + 1}" for n in range(count))
    return f"f:1000:1\n 1: 100 {called}\n" + "".join(f" 1: inlined{n}:{n + 1}\n  1: {n + 1}\n" for n in range(count))
