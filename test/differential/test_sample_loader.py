"""-passes=sample-profile against opt 22, on random modules and profiles. PGOKIT_SEEDS=N tries more of them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from harness import DifferentialTest, Word, guid, llvm, ours, run
from sampled_programs import EXTERNALS, Profiler, Program

SEEDS = int(os.environ.get("PGOKIT_SEEDS", "1"))
KINDS = ("line", "probe", "preinlined", "contexts", "preinlined contexts", "line contexts")
REMARKS = ("-pass-remarks=sample-profile|icall", "-pass-remarks-analysis=sample-profile")
NO_INLINING = "-disable-sample-loader-inlining"
ENTRY_COUNT = re.compile(r'^(!\d+) = !\{!"function_entry_count", i64 -?\d+(.*)\}$', re.M)


def messages(stderr: str) -> str:
    """The remarks, statistics and coverage warnings, without the program's name."""
    wanted = re.compile(r"(remark: .*|^\(\d+/\d+\) of .*|random\.c:\d+: \d+ of .*)$", re.M)
    return "\n".join(wanted.findall(stderr))


def imports(module: str) -> dict[str, str]:
    lists = dict(ENTRY_COUNT.findall(module))
    entries = re.findall(r"^define [^@]*@([^(]+)\(.* !prof (!\d+)", module, re.M)
    return {name: lists[node] for name, node in entries if lists[node]}


class SampleLoaderTest(DifferentialTest):
    def cases(self, *kinds: str, age: float = 0, count: int = 24, blocks: int = 14) -> Iterator[tuple[Path, Path]]:
        for seed in range(SEEDS):
            for kind in kinds:
                program = Program(
                    guid(f"{self._testMethodName} {kind} {seed}"), not kind.startswith("line"), count, blocks
                )
                profile = Profiler(program, "contexts" in kind, "preinlined" in kind, age).text()
                name = f"{kind.replace(' ', '-')}-{seed}"
                yield (self.write(f"{name}.ll", program.module()), self.write(f"{name}.prof", profile))

    def check(self, module: Path, profile: Path, *flags: Word) -> str:
        """Compares the modules and the messages, and returns LLVM's standard error."""
        words = (module, "-passes=sample-profile", f"-sample-profile-file={profile}", *flags, "-S", "-o", "-")
        expected = run(llvm("opt"), *words)
        with self.subTest(profile=profile.name, flags=flags):
            actual = run(ours("opt"), *words)
            self.assert_same_text(messages(actual.stderr), messages(expected.stderr), "the messages")
            self.assert_same_module(actual.stdout, expected.stdout)
        return expected.stderr

    def converted(self, profile: Path, *flags: Word) -> Path:
        result = profile.with_suffix(".data")
        run(llvm("llvm-profdata"), "merge", "--sample", *flags, profile, "-o", result)
        return result

    def test_counts(self) -> None:
        for case in self.cases("line", "probe", "contexts", count=40, blocks=60):
            self.check(*case, NO_INLINING, "-sample-profile-use-profi")
            self.check(*case, NO_INLINING, "-sample-profile-use-profi=false")

    def test_inference_flags(self) -> None:
        for case in self.cases("probe", blocks=40):
            for flags in (
                ["even-flow-distribution=false"],
                ["rebalance-unknown=false", "join-islands=false"],
                ["profi-cost-block-inc=3", "profi-cost-block-dec=5", "profi-cost-block-unknown-inc=1"],
                ["profi-cost-block-entry-inc=1", "profi-cost-block-entry-dec=50", "profi-cost-block-zero-inc=90"],
                ["use-profi=false", "max-propagate-iterations=4"],
            ):
                self.check(*case, NO_INLINING, *(f"-sample-profile-{flag}" for flag in flags))

    def test_inlining(self) -> None:
        for case in self.cases(*KINDS):
            self.check(*case)
            self.assertIn("inlined into", self.check(*case, *REMARKS))

    def test_threads_do_not_matter(self) -> None:
        for module, profile in self.cases("line", "contexts", count=90, blocks=30):
            words = (module, "-passes=sample-profile", f"-sample-profile-file={profile}", "-sample-profile-use-profi")
            one, several = (run(ours("opt"), *words, "-S", "-o", "-", f"-j{count}").stdout for count in (1, 4))
            self.assert_same_text(several, one)

    def test_inlining_flags(self) -> None:
        for case in self.cases("line", "contexts"):
            for flags in (
                ["-sample-profile-prioritized-inline", "-sample-profile-inline-size=false"],
                ["-sample-profile-prioritized-inline=false", "-sample-profile-inline-size"],
                ["-sample-profile-inline-growth-limit=2", "-sample-profile-inline-limit-min=30"],
                ["-sample-profile-hot-inline-threshold=200", "-sample-profile-merge-inlinee=false"],
                ["-sample-profile-icp-max-prom=1", "-annotate-sample-profile-inline-phase"],
                ["-sample-profile-icp-relative-hotness=60", "-sample-profile-icp-relative-hotness-skip=0"],
            ):
                self.check(*case, *flags, *REMARKS)

    def test_order(self) -> None:
        for case in self.cases("line", "contexts"):
            for flag in ("use-profiled-call-graph", "sample-profile-top-down-load", "sort-profiled-scc-member"):
                self.check(*case, f"-{flag}=false", *REMARKS)

    def test_annotation_flags(self) -> None:
        for module, profile in self.cases("line", "probe"):
            coverage = ("-sample-profile-check-record-coverage=95", "-sample-profile-check-sample-coverage=95")
            self.assertIn("were applied", self.check(module, profile, *coverage, "-sample-profile-remove-probe"))
            self.check(module, profile, "-profile-sample-accurate", "-profile-sample-block-accurate")

    def test_misexpect(self) -> None:
        for case in self.cases("line", "probe"):
            self.assertIn("llvm.expect", self.check(*case, "-pass-remarks=misexpect", "-misexpect-tolerance=20"))

    def test_remark_files(self) -> None:
        for module, profile in self.cases("line", "probe"):
            words = (module, "-passes=sample-profile", f"-sample-profile-file={profile}", "-pass-remarks-with-hotness")
            for name, program in (("actual", ours("opt")), ("expected", llvm("opt"))):
                output = f"-pass-remarks-output={self.scratch / name}"
                run(program, *words, "-disable-output", "-pass-remarks-filter=sample|icall", output)
            self.assert_same_text((self.scratch / "actual").read_text(), (self.scratch / "expected").read_text())

    def test_second_annotation(self) -> None:
        for module, profile in self.cases("line", "probe", "contexts"):
            first = ("-passes=sample-profile", f"-sample-profile-file={profile}", "-profile-summary-hot-count=3000")
            run(llvm("opt"), module, *first, "-S", "-o", module)
            self.check(module, profile)
            self.check(module, profile, "-overwrite-existing-weights")

    def test_formats(self) -> None:
        listed = self.write("symbols", "".join(f"f{number}\n" for number in range(24)) + "\n".join(EXTERNALS))
        for module, profile in self.cases("line", "preinlined", "contexts"):
            self.check(module, self.converted(profile, "--extbinary", "--use-md5"))
            self.check(module, self.converted(profile, "--extbinary", f"--prof-sym-list={listed}"))

    def test_stale_profiles(self) -> None:
        flags = ("-salvage-stale-profile", "-salvage-unused-profile", "-persist-profile-staleness")
        for module, profile in self.cases("line", "probe", "contexts", age=0.4, count=40):
            self.check(module, profile)
            self.check(module, profile, "-salvage-stale-profile=false")
            self.check(module, profile, *flags, "-report-profile-staleness")
            # From this format, opt reads the contexts of a renamed function a second time and doubles their counts.
            if "contexts" not in profile.name:
                self.check(module, self.converted(profile, "--extbinary"), *flags)

    def test_remapping(self) -> None:
        rules = self.write("rules", "".join(f"name 4g{number:03} 4h{number:03}\n" for number in range(24)))
        for module, profile in self.cases("line"):
            profile.write_text(profile.read_text().replace("_Z4g", "_Z4h"))
            for converted in (profile, self.converted(profile, "--extbinary")):
                self.check(module, converted, f"-sample-profile-remapping-file={rules}", *REMARKS)

    def test_replay(self) -> None:
        for module, profile in self.cases("line", "probe"):
            module.write_text(re.sub(r"void %target\(", "void @outside0(", module.read_text()))
            remarks = self.check(module, profile, "-pass-remarks=inline").splitlines()
            replay = f"-sample-profile-inline-replay={self.write('replay', chr(10).join(remarks[::2]))}"
            self.check(module, profile, replay, *REMARKS)
            strict = (
                "-sample-profile-inline-replay-scope=Module",
                "-sample-profile-inline-replay-fallback=NeverInline",
            )
            self.check(module, profile, replay, *strict, *REMARKS)

    def test_imports_before_thin_link(self) -> None:
        """opt reaches this phase only in a pipeline, so both start from what that hands to the loader."""
        for module, profile in self.cases("line", "probe", "contexts"):
            pipeline = ("-passes=thinlto-pre-link<O2>", "-pgo-kind=pgo-sample-use-pipeline", f"-profile-file={profile}")
            dumps = ("-print-before=sample-profile", "-print-after=sample-profile", "-disable-output")
            printed = run(llvm("opt"), module, *pipeline, *dumps).stderr
            _, before, after = re.split(r"^; \*\*\* IR Dump.*\n", printed, flags=re.M)
            words = ("-passes=sample-profile<thinlto-pre-link>", f"-sample-profile-file={profile}", "-S", "-o", "-")
            actual = run(ours("opt"), self.write("before.ll", before), *words).stdout
            self.assertTrue(imports(after))
            self.assertEqual(imports(actual), imports(after))
