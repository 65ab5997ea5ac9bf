"""Inputs large enough to start threads give what one thread gives. CI also runs these under ThreadSanitizer."""

import random
import struct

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

    def test_threads_in_a_damaged_indexed_profile(self) -> None:
        """Workers start where the hash table says that a bucket does, and one walk needs no table."""
        text = "".join(f"{'f' * 400}{number}\n1\n1\n{number}\n" for number in range(10_000))
        run(ours("profdata"), "merge", self.write("p.proftext", text), "-o", self.scratch / "whole")
        whole, rng = (self.scratch / "whole").read_bytes(), random.Random(1)
        (table,) = struct.unpack_from("<Q", whole, 32)
        buckets, names = struct.unpack_from("<QQ", whole, table)
        middle = table + 16 + buckets // 2 * 8
        changes = [(middle, 0), (table + 8, names - 1), (table + 8, names + 1), (table * 3 // 4, 0)]
        changes += [(middle, offset) for offset in (1, table, 2**63, rng.randrange(table), rng.randrange(table))]
        statuses = set()
        for place, word in changes:
            with self.subTest(place=place, word=word):
                file = self.write("damaged", whole[:place] + struct.pack("<Q", word) + whole[place + 8:])
                one, many = (run(ours("profdata"), "merge", "--text", file, j, status=None) for j in ("-j1", "-j4"))
                self.assert_same_text(many.stdout + many.stderr, one.stdout + one.stderr)
                statuses.add(many.returncode)
        self.assertEqual(statuses, {0, 1})
