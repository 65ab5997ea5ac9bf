"""pgo-report and --rekey-to on random control flow, with opt as the judge."""

import json
import re
from pathlib import Path
from typing import Any

from harness import FUNCTION, DifferentialTest, Word, functions, llvm, ours, run
from random_cfg import random_module, random_profile, trained_profile

WEIGHTS = re.compile(r'!"(?:branch_weights|function_entry_count)".*?}')


def report(*words: Word) -> Any:
    return json.loads(run(ours("report"), *words, "--json").stdout)


def weights(module: str) -> dict[str, list[str]]:
    return {name: WEIGHTS.findall(body) for name, body in functions(module).items()}


class ReportTest(DifferentialTest):
    def setUp(self) -> None:
        super().setUp()
        # Both releases read these functions, and see the same control flow in them.
        self.text = FUNCTION.sub(
            lambda found: "" if re.search("callbr|indirectbr", found[0]) else found[0],
            random_module(3, 200, 14, funclets=False),
        )

    def module(self, release: int) -> Path:
        ident = f'!llvm.ident = !{{!1}}\n!1 = !{{!"clang version {release}.0.0"}}\n'
        return self.write(f"{release}.ll", self.text + ident)

    def instrument(self, module: Path, release: int) -> str:
        return run(llvm("opt", release), module, "-passes=pgo-instr-gen", "-S").stdout

    def index(self, text: str, release: int) -> Path:
        profile = self.scratch / f"{release}.profdata"
        run(llvm("llvm-profdata", release), "merge", self.write("p.proftext", text), "-o", profile)
        return profile

    def use(self, module: Path, profile: Path, release: int, *flags: str) -> tuple[str, str]:
        words = ("-passes=pgo-instr-use", f"-pgo-test-profile-file={profile}", "-disable-vp", "-S", *flags)
        done = run(llvm("opt", release), module, *words)
        return done.stdout, done.stderr

    def test_losses_are_what_opt_warns_of(self) -> None:
        module = self.module(22)
        profile = self.index(random_profile(3, self.instrument(module, 22)), 22)
        _, warnings = self.use(module, profile, 22, "-pgo-warn-missing-function", "-no-pgo-warn-mismatch-comdat-weak=0")
        unmatched = re.findall(r"(?:\(hash mismatch\)|counts in|available for function) (\w+)", warnings)
        self.assertGreater(len(unmatched), 5)
        heat = report("heat", "--profile", profile, module)
        self.assertCountEqual([function["symbol"] for function in heat["unprofiled"]], unmatched)
        stale = report("stale", "--profile", profile, module)
        self.assertEqual(list(stale["causes"]), ["changed_control_flow"])
        self.assertLessEqual({function["symbol"] for function in stale["lost_functions"]}, set(unmatched))
        self.assertEqual(stale, report("stale", "--profile", profile, module, "-j1"))

    def test_heat_is_what_opt_marks(self) -> None:
        self.text = re.sub(r"(?m)^(define .*) (?:hot|cold) ", r"\1 ", self.text)
        module = self.module(22)
        profile = self.index(trained_profile(3, self.instrument(module, 22)), 22)
        cutoffs = ("-profile-summary-cutoff-hot=500000", "-profile-summary-cutoff-cold=950000")
        heat = report("heat", "--profile", profile, module, *cutoffs)
        annotated = functions(self.use(module, profile, 22, *cutoffs)[0])
        for attribute, listed in (("inlinehint", heat["hot"]), ("cold", heat["cold"])):
            marked = {name for name, body in annotated.items() if attribute in body.partition("\n")[0].split()}
            self.assertGreater(len(marked), 5)
            self.assertEqual({f["symbol"] for f in listed if f["hot_entry"] or attribute == "cold"}, marked)

    def test_rekeying_carries_counts_between_releases(self) -> None:
        for trainer, user in ((14, 22), (22, 14)):
            with self.subTest(trainer=trainer):
                module = self.module(user)
                foreign = self.index(trained_profile(3, self.instrument(self.module(14), trainer)), trainer)
                expected = weights(self.use(self.module(14), foreign, trainer)[0])
                stale = report("stale", "--profile", foreign, module)
                self.assertEqual(stale["misread"]["read_by"], user)
                run(ours("report"), "stale", "--profile", foreign, module, "--max-lost=20", status=2)

                repaired = self.scratch / "repaired.profdata"
                run(ours("profdata"), "merge", f"--rekey-to={module}", foreign, "-o", repaired)
                self.assertIsNone(report("stale", "--profile", repaired, module)["misread"])
                actual = weights(self.use(module, repaired, user)[0])
                compared = [name for name in expected if actual[name]]
                self.assertGreater(len(compared), 100)
                for name in compared:
                    self.assertEqual(actual[name][1:], expected[name][1:], name)
