"""Inputs large enough to start threads give what one thread gives. CI also runs these under ThreadSanitizer."""

import inlining_modules
import random_cfg
from harness import DifferentialTest, Word, llvm, ours, run


class Threads(DifferentialTest):
    def assert_same_on_any_number(self, tool: str, *words: Word) -> str:
        one, many = (run(ours(tool), *words, count, cwd=self.scratch) for count in ("-j1", "-j4"))
        self.assert_same_text(many.stdout + many.stderr, one.stdout + one.stderr)
        self.assertTrue(one.stdout + one.stderr)
        return one.stdout

    def test_threads_in_passes(self) -> None:
        text = self.write("calls.ll", inlining_modules.random_module(1, profile="InstrProf", clusters=60))
        run(llvm("llvm-as"), text, "-o", self.scratch / "calls.bc")
        for module in (text, "calls.bc"):
            for passes in ("pgo-icall-prom,inline", "always-inline,pgo-memop-opt,verify", "pgo-instr-gen,instrprof"):
                with self.subTest(module=module, passes=passes):
                    flags = ("-pass-remarks=.", "-do-counter-promotion", "-S")
                    self.assert_same_on_any_number("opt", module, f"-passes={passes}", *flags)

    def test_threads_in_reports(self) -> None:
        module = self.write("random.ll", random_cfg.random_module(1, 300, 22))
        instrumented = run(ours("opt"), module, "-passes=pgo-instr-gen", "-S").stdout
        profile = self.write("p.proftext", random_cfg.random_profile(1, instrumented))
        for report in ("stale", "heat"):
            with self.subTest(report):
                self.assert_same_on_any_number("report", report, "--profile", profile, module)
