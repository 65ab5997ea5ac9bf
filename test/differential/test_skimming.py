"""pgo-instr-use passes over most lines of a body. It must write what it writes after reading them all, with -verify."""

import subprocess

from harness import INPUTS, RELEASES, DifferentialTest, Word, llvm, ours, run
from random_cfg import random_module, random_profile

GEN, USE = "-passes=pgo-instr-gen", "-passes=pgo-instr-use"

# The edge from %test to %join is critical, and is split.
MODULE = """source_filename = "x.c"
declare void @plain(ptr)
declare void @rare() cold

define i32 @f(i1 %c, ptr %p, i32 %n) {
entry:
  %0 = load i32, ptr %p, align 4
  LINE
  br label %test

test:
  %bit = and i32 %n, 8
  %clear = icmp eq i32 %bit, 0
  br i1 %clear, label %left, label %join

left:
  store i32 %0, ptr %p, align 4 TAIL
  call void @plain(ptr %p) CALL
  br i1 %c, label %right, label %join

right:
  br label %join

join:
  %r = phi i32 [ %0, %test ], [ 1, %left ], [ 2, %right ]
  ret i32 %r
}

; Taking %reset makes the test fail next time, which only the operations behind the comparison show.
define void @loops(i1 %c) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %k, %next ]
  %a = add i32 %i, 1
  %b = shl i32 %a, 1 STEP
  %t = icmp eq i32 %b, 8
  br i1 %t, label %reset, label %next

reset:
  br label %next

next:
  %k = phi i32 [ 0, %reset ], [ %a, %loop ]
  br i1 %c, label %loop, label %done

done:
  ret void
}

define void @jumps(ptr %0) {
  indirectbr ptr %0, [label %2, label %5]

2:
  br i1 false, label %5, label %3

3:
  %4 = add i32 0, 0
  br label %5

5:
  %6 = phi i32 [ 0, %1 ], [ 1, %2 ], [ %4, %3 ]
  br label %7

7:
  ret void
}

attributes #0 = { cold }

!named = !{!0}
!0 = !{NODE}
"""


def module_with(line: str = "fence acquire", tail: str = "", call: str = "", step: str = "", node: str = "") -> str:
    text = MODULE.replace("LINE", line).replace("NODE", node)
    return text.replace(" TAIL", tail).replace(" CALL", call).replace(" STEP", step)


class Skimming(DifferentialTest):
    def profile_for(self, text: str, *flags: str) -> str:
        instrumented = run(ours("opt"), GEN, "-S", *flags, stdin=text).stdout
        profile = self.scratch / "p.profdata"
        run(ours("profdata"), "merge", self.write("p.proftext", random_profile(1, instrumented)), "-o", profile)
        return f"-pgo-test-profile-file={profile}"

    def apply(self, text: str, *words: Word, status: int | None = 0) -> subprocess.CompletedProcess[str]:
        return run(ours("opt"), USE, self.write("x.ll", text), "-S", *words, status=status)

    def compare_depths(self, text: str, *flags: str) -> None:
        words = (self.profile_for(text, *flags), "-print-bpi", *flags)
        skimmed, whole = self.apply(text, *words), self.apply(text, *words, "-verify")
        self.assertIn("branch_weights", whole.stdout)
        self.assert_same_text(skimmed.stdout + skimmed.stderr, whole.stdout + whole.stderr)

    def test_random_control_flow(self) -> None:
        for release in RELEASES:
            named = random_module(11, 150, release)
            numbered = run(llvm("opt", release), "-passes=strip-nondebug", "-S", stdin=named).stdout
            for text in (named, numbered):
                with self.subTest(release=release, numbered=text is numbered):
                    self.compare_depths(text, f"--llvm-version={release}")

    def test_compiled_program(self) -> None:
        for release in RELEASES:
            for flags in ("-O1 -g", "-O1 -fno-discard-value-names", "-O0 -g -Xclang -disable-O0-optnone"):
                with self.subTest(release=release, flags=flags):
                    words = (*flags.split(), "-S", "-emit-llvm", INPUTS / "instr" / "machine.c", "-o", "-")
                    self.compare_depths(run(llvm("clang", release), *words).stdout)

    def test_unusual_lines(self) -> None:
        for parts in (
            {},
            {"tail": " call void @rare()"},
            {"tail": "call void @rare()"},
            {"tail": " select i1 %c, i32 1, i32 2"},
            {"tail": " %test.join_crit_edge = add i32 1, 2"},
            {"line": "store i32 0, ptr %p unreachable"},
            {"line": "store i32 0, ptr %p ret i32 0"},
            {"tail": " ; a comment"},
            {"tail": " /* \n  call void @rare()\n  br label %join */"},
            {"tail": "\n  ; a comment"},
            {"tail": "\n; call void @rare()\n;\n; and more"},
            {"tail": "\n; a comment\r  call void @rare()"},
            {"call": "\n; a comment\n  cold"},
            {"tail": ', !note !{!"\n; no comment\n"}\n; a comment'},
            {"tail": "\r"},
            {"tail": ', !note !{!"\n  call void @rare()\n  x"}'},
            {"step": " ; a comment"},
            {"call": " cold"},
            {"call": "\n  cold"},
            {"call": " #0"},
            {"call": " #1"},
            {"call": " cold memory(none)"},
            {"call": " call void @rare()"},
            {"line": "store ptr blockaddress(@jumps, %7), ptr %p"},
            {"line": "call void @plain(ptr blockaddress(@jumps, %7))"},
            {"line": "%5 = add i32 1, 2"},
            {"line": "add i32 1, 2"},
            {"line": "%1 = load\n  i32, ptr %p"},
            {"line": "call void %p(ptr @plain)"},
            {"node": '!"!99"'},
            {"node": '!"a}\n!1 = !{}"'},
            {"node": "!2} !1 = !{}\n!2 = !{!1}\n!3 = !{"},
            {"node": "!1} declare void @hidden()\n!1 = !{ptr @hidden"},
            {"node": "!{}\n, !1}\n!1 = !{"},
        ):
            with self.subTest(**parts):
                self.compare_depths(module_with(**parts))

    def test_vector_width_changes_nothing(self) -> None:
        text = run(llvm("clang"), "-O1", "-g", "-S", "-emit-llvm", INPUTS / "instr" / "machine.c", "-o", "-").stdout
        words = (ours("opt"), USE, self.profile_for(text), "-S")
        narrow = run(*words, stdin=text, env={"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2"})
        self.assert_same_text(narrow.stdout, run(*words, stdin=text).stdout)

    def test_mistake_behind_a_node(self) -> None:
        text, profile = module_with(node="} stray()\n!1 = !{"), self.profile_for(module_with())
        self.assertIn("found 'stray'", self.apply(text, profile, "-verify", status=1).stderr)
        self.assertIn("stray()", self.apply(text, profile).stdout)

    def test_mistakes_are_reported_or_kept(self) -> None:
        profile = self.profile_for(module_with())
        for parts, is_kept in (
            ({"line": "%1 = add i32 %nowhere, 1"}, True),
            ({"line": "%1 = load i32 %p"}, True),
            ({"line": "call void @plain(i32 %p)"}, True),
            ({"line": "%1 = add i32 1, 2, !note !1"}, False),
            ({"line": "%0 = add i32 1, 2"}, False),
            ({"line": "%bit = add i32 1, 2"}, False),
            ({"line": "%1 = frobnicate i32 1"}, False),
            ({"line": "call void @absent()"}, False),
            ({"node": "!1"}, False),
            ({"node": "!2}\n!1 = !{"}, False),
            ({"node": "!001"}, False),
        ):
            with self.subTest(**parts):
                text = module_with(**parts)
                self.assertRegex(self.apply(text, profile, "-verify", status=1).stderr, r"x\.ll:\d+:\d+: ")
                skimmed = self.apply(text, profile, status=0 if is_kept else 1)
                if is_kept:
                    self.assertIn(parts["line"], skimmed.stdout)
                    run(llvm("opt"), "-disable-output", stdin=skimmed.stdout, status=1)
