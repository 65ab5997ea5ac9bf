"""memprof-use beside opt, alone and before inlining."""

from harness import RELEASES, DifferentialTest, llvm, ours, run
from memory_programs import MemoryProgram

# Each with the first release that has it.
FLAGS = [
    (19, "-pass-remarks=.* -pgo-warn-missing-function"),
    (19, "-memprof-print-match-info -memprof-match-hot-cold-new"),
    (19, "-memprof-ave-lifetime-cold-threshold=0 -memprof-lifetime-access-density-cold-threshold=0.02"),
    (20, "-memprof-use-hot-hints -memprof-report-hinted-sizes"),
    (20, "-memprof-use-hot-hints -memprof-min-ave-lifetime-access-density-hot-threshold=9000"),
    (20, "-memprof-matching-cold-threshold=60 -memprof-cloning-cold-threshold=50"),
    (20, "-memprof-salvage-stale-profile"),
    (21, "-memprof-keep-all-not-cold-contexts -memprof-min-percent-max-cold-size=50"),
    (21, "-memprof-callsite-cold-threshold=50 -memprof-report-hinted-sizes"),
    (22, "-memprof-print-match-info -memprof-print-matched-alloc-stack -memprof-print-function-guids"),
    (22, "-memprof-annotate-static-data-prefix -memprof-ambiguous-attributes=false -memprof-attach-calleeguids=false"),
    (22, "-pass-remarks-output=/dev/stderr -pass-remarks-with-hotness"),
]


class MemprofUseTest(DifferentialTest):
    def check(self, release: int, seed: int, flags: str, then: str) -> str:
        program = MemoryProgram(seed)
        module = self.write("module.ll", program.module())
        source = self.write("profile.yaml", program.profile(release > 21, shift=2 if "stale" in flags else 0))
        profile = self.scratch / "profile"
        run(ours("profdata"), "merge", f"--llvm-version={release}", source, "-o", profile)
        arguments = (f"-passes=memprof-use<profile-filename={profile}>{then}", *flags.split(), "-S", module)
        actual = run(ours("opt"), f"--llvm-version={release}", *arguments)
        expected = run(llvm("opt", release), *arguments)
        self.assert_same_module(actual.stdout, expected.stdout, release)
        # LLVM revisits the allocations of an inlined body in the order of their addresses.
        if then:
            self.assertCountEqual(actual.stderr.splitlines(), expected.stderr.splitlines())
        else:
            self.assert_same_text(actual.stderr, expected.stderr, "the messages")
        return actual.stdout

    def test_random_programs(self) -> None:
        written = ""
        for release in [number for number in RELEASES if number >= 19] or [22]:
            for seed, flags in enumerate(flags for first, flags in FLAGS if first <= release):
                for then in ("",) if "remarks" in flags else ("", ",always-inline"):
                    with self.subTest(release=release, flags=flags, then=then):
                        written += self.check(release, seed, flags, then)
        for mark in ("!memprof", "!callsite", '"memprof"="cold"', '"memprof"="notcold"', '"memprof"="hot"'):
            self.assertIn(mark, written)

    def test_threads(self) -> None:
        program = MemoryProgram(5, size=600)
        module, profile = self.write("module.ll", program.module()), self.scratch / "profile"
        run(ours("profdata"), "merge", self.write("profile.yaml", program.profile(True)), "-o", profile)
        use = (ours("opt"), f"-passes=memprof-use<profile-filename={profile}>", "-pass-remarks=.*", "-S", module)
        report = (ours("report"), "memory", f"--profile={profile}", "--json", module, module, module)
        for command in (use, report):
            one, four = (run(*command, f"-j{count}") for count in (1, 4))
            self.assert_same_text(four.stdout + four.stderr, one.stdout + one.stderr)
            self.assertIn("cold", one.stdout)

    def test_remarks_of_the_inliner(self) -> None:
        self.check(22, 1, "-pass-remarks=memory-profile-info", ",cgscc(inline)")
