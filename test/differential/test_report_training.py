"""What pgo-report says about the training runs, on programs that go wrong in each way and with each remedy."""

import json
import shutil
from pathlib import Path
from typing import Any

from harness import DifferentialTest, llvm, ours, run

TABLE = "volatile int s;\n" + "".join(f"void t{i}(void) {{ s += {i}; }}\n" for i in range(20))
TABLE += f"void (*volatile table[])(void) = {{{', '.join(f't{i}' for i in range(20))}}};\n"


class TrainingTest(DifferentialTest):
    def train(self, source: str, *flags: str, runs: tuple[str, ...] = ("0",), pattern: str = "%m") -> None:
        for folder in "runs", "ir":
            shutil.rmtree(self.scratch / folder, ignore_errors=True)
        self.write("a.c", source)
        compiler = (llvm("clang"), "-w", "-O2", "-g", "-fprofile-generate", "a.c", *flags)
        run(ours("capture"), "--dir", "ir", *compiler, "-o", "train", cwd=self.scratch)
        for argument in runs:
            run("./train", argument, cwd=self.scratch, env={"LLVM_PROFILE_FILE": f"runs/{pattern}.profraw"})
        run(ours("profdata"), "merge", "runs", "-o", "p.profdata", cwd=self.scratch)

    def report(self, *words: str | Path, profile: str = "p.profdata") -> str:
        return run(ours("report"), *words, "-p", profile, "ir", cwd=self.scratch).stdout

    def findings(self, profile: str = "p.profdata") -> dict[str, Any]:
        report = json.loads(self.report("stale", "--json", profile=profile))
        return {each["finding"]: each for each in report["training"]}

    def concerned(self, finding: str) -> list[str]:
        return [function["name"] for function in self.findings().get(finding, {"functions": []})["functions"]]

    def test_pooled_call_targets(self) -> None:
        source = TABLE + "int main(int c, char **v) { for (int i = 0; i < 1000; i++) table[*v[1] - 48](); return 0; }"
        self.train(source, "-fPIE", "-pie", runs=("0", "0", "0", "1"))
        self.assertRegex(self.findings()["pooled_call_targets"]["text"], r"^75.0% of the indirect calls")
        self.assertIn("ran 4,000 times; 75.0% of them have a stale address", self.report("why", "main"))
        self.train(source, "-fPIE", "-pie", runs=("0", "0", "0", "1"), pattern="%p-%m")
        self.assertEqual(self.concerned("pooled_call_targets"), [])

    def test_targets_in_a_library_are_not_stale(self) -> None:
        self.train(
            """int abs(int), toupper(int), (*volatile table[])(int) = {abs, toupper};
            __attribute__((noinline)) int direct(int x) { return table[x & 1](x); }
            int main(void) { for (int i = 0; i < 1000; i++) direct(i & 63); return 0; }""",
            runs=("0", "0"),
        )
        self.assertEqual(self.findings(), {})

    def test_exhausted_value_counters(self) -> None:
        source = TABLE + "#define KEEP __attribute__((noinline))\n"
        source += "".join(f"KEEP void w{i}(void) {{ for (int i = 0; i < 20; i++) table[i](); }}\n" for i in range(60))
        source += "KEEP void hot(void) { for (int i = 0; i < 100000; i++) table[3](); }\n"
        source += f"int main(void) {{ {''.join(f'w{i}();' for i in range(60))} hot(); return 0; }}"
        self.train(source)
        self.assertEqual(self.concerned("exhausted_value_counters")[0], "hot")
        self.assertIn("-vp-counters-per-site=24", self.findings()["exhausted_value_counters"]["remedy"])
        self.assertRegex(self.report("why", "hot"), "(?s)ran 100,000 times.*Calls: only through pointers")
        self.train(source, "-mllvm", "-vp-counters-per-site=24")
        self.assertEqual(self.findings(), {})

    def test_unbalanced_counts(self) -> None:
        self.train(
            """#include <setjmp.h>
            jmp_buf back; volatile int s;
            __attribute__((noinline)) void attempt(int i) { if (setjmp(back)) s++; else if (i % 2) longjmp(back, 1); }
            int main(void) { for (int i = 0; i < 1000; i++) attempt(i); return 0; }"""
        )
        self.assertEqual(self.concerned("unbalanced_counts"), ["attempt"])
        self.assertRegex(self.findings()["unbalanced_counts"]["remedy"], "^longjmp")

    def test_fork(self) -> None:
        source = """#include <stdlib.h>
            #include <sys/wait.h>
            #include <unistd.h>
            volatile int s;
            int main(void) { for (int i = 0; i < 4; i++) { if (!fork()) END(s++); wait(0); } return 0; }"""
        self.train(source, "-DEND=exit")
        self.assertIn("__llvm_profile_reset_counters", self.findings()["unbalanced_counts"]["remedy"])
        self.train(source, "-DEND=_exit")
        self.assertEqual(self.findings(), {})

    def test_increments_that_threads_lost(self) -> None:
        self.train(
            """#include <pthread.h>
            volatile int s;
            __attribute__((noinline)) void step(void) { s++; }
            void *work(void *none) { for (int i = 0; i < 5000; i++) step(); return none; }
            int main(void) { pthread_t t; pthread_create(&t, 0, work, 0); return pthread_join(t, 0); }"""
        )
        self.assertEqual(self.findings(), {})
        text = run(ours("profdata"), "merge", "--text", self.scratch / "p.profdata", "-o", "-").stdout
        head, tail = text.split("step")
        self.write("raced.proftext", head + "step" + tail.replace("\n5000\n", "\n3100\n", 1))
        self.assertIn("-fprofile-update=atomic", self.findings("raced.proftext")["unbalanced_counts"]["remedy"])

    def test_code_that_was_missed_or_inlined_early(self) -> None:
        source = """volatile int s;
            int inner(int x) { return s = x; }
            int outer(int x) { return inner(x) + s; }
            int unreached(int x) { return s -= x; }
            int main(int c) { for (int i = 0; i < 1000; i++) outer(i); if (c > 5) unreached(c); return 0; }"""
        self.train(source)
        self.assertEqual(self.concerned("never_ran"), ["unreached"])
        self.assertIn("(1 never ran, 2 ran only inlined)", self.report("heat"))
        self.assertIn("Ran only where it was inlined early, as in main", self.report("why", "inner"))
        self.assertIn("--sparse", self.report("why", "unreached"))
        self.train(source, "-g0")
        self.assertIn("may have run inlined", self.findings()["never_ran"]["text"])
        self.assertNotIn("never ran it", self.report("why", "inner"))

    def test_retraining_falls_due(self) -> None:
        source = """volatile int s;
            __attribute__((noinline)) void work(int n) { for (int i = 0; i < n; i++) { if (s & 1) s += 3; EDIT } }
            __attribute__((noinline)) void other(int n) { for (int i = 0; i < n; i++) s ^= i; }
            int main(int c) { work(9000 * c); other(1000 * c); return 0; }"""
        self.train(source, "-DEDIT=")
        run(ours("profdata"), "merge", "runs", "--trained-on=ir", "-o", "shaped", cwd=self.scratch)
        carrying = json.loads(self.report("stale", "--json", profile="shaped"))["carrying"]
        self.assertEqual([carrying["exact_percent"], carrying["functions"]], [100, []])
        self.assertIn("Retraining is not due", self.report("stale", profile="shaped"))

        self.train(source, "-DEDIT=if (s == 5) s = 1; if (s > 99) s *= 7; if (s % 11) s--;")
        report = json.loads(self.report("stale", "--json", profile="shaped"))
        (fitted,) = report["carrying"]["functions"]
        self.assertEqual([fitted["name"], fitted["how"]], ["work", "fitted"])
        self.assertLess(fitted["sure_percent"], 90)
        self.assertTrue(report["carrying"]["retraining_is_due"])
        self.assertAlmostEqual(report["carrying"]["exact_percent"], report["applied"]["percent"], places=2)
        run(ours("report"), "stale", "-p", "shaped", "ir", "--max-lost=50", cwd=self.scratch, status=2)
        doubt = report["carrying"]["lost_or_guessed_percent"]
        for profile, limit, status in ("shaped", doubt + 1, 0), ("shaped", doubt - 1, 2), ("plain", 100, 1):
            run(ours("profdata"), "merge", "shaped", "--drop-shapes", "-o", "plain", cwd=self.scratch)
            run(ours("report"), "stale", "-p", profile, "ir", f"--max-lost-or-guessed={limit}", cwd=self.scratch,
                status=status)

    def test_context_sensitive_rounds(self) -> None:
        self.train("volatile int s; int main(void) { for (int i = 0; i < 1000; i++) s = i; return 0; }")
        second = ("-O2", "-fprofile-use=p.profdata", "-fcs-profile-generate=second")
        run(llvm("clang"), *second, "a.c", "-o", "again", cwd=self.scratch)
        run("./again", cwd=self.scratch)
        run(ours("profdata"), "merge", "second", "-o", "alone", cwd=self.scratch)
        run(ours("profdata"), "merge", "second", "p.profdata", "-o", "both", cwd=self.scratch)
        self.assertEqual(list(self.findings("alone")), ["second_round_alone"])
        self.assertEqual(list(self.findings("both")), ["unchecked_context_sensitive"])
        self.assertIn("100% of the first round's counts", self.report("stale", profile="both"))
