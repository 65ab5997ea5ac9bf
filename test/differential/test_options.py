"""Every option has a test. Those of pgo-opt that have none elsewhere are shown here to do something, as in opt."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

import inlining_modules
import random_cfg
from harness import INPUTS, ROOT, DifferentialTest, Word, llvm, ours, run
from sampled_programs import EXTERNALS, Profiler, Program

ROW = re.compile(r"^  (?:--?(\w[\w-]*), )?--?(\w[\w-]*)", re.M)
FLAG = re.compile(r"(?<![\w-])--?(\w[\w-]*)")
MOST_INPUTS = 40


def help_pages(*command: Word) -> Iterator[str]:
    page = run(*command, "--help").stdout
    yield page
    commands = re.search(r"^Commands:\n((?:  .*\n)+)", page, re.M)
    for name in re.findall(r"^  (\w\S*)", commands[1] if commands else "", re.M):
        yield from help_pages(*command, name)
        if "--sample" in page:
            yield run(*command, name, "--sample", "--help").stdout


class EveryOption(DifferentialTest):
    def test_has_a_test(self) -> None:
        """A test must spell the option out, or its alias."""
        sources = [*(ROOT / "test" / "differential").glob("*.py"), *(ROOT / "test" / "lit").glob("*/*.*")]
        named = {"help", "version"}
        for source in sources:
            text = source.read_text(errors="replace")
            commands = text if source.suffix == ".py" else "\n".join(re.findall(r"(?:RUN|DEFINE):.*", text))
            named.update(FLAG.findall(commands))
        for program in sorted(ours("opt").parent.glob("pgo-*")):
            with self.subTest(program.name):
                rows = {row for page in help_pages(program) for row in ROW.findall(page)}
                self.assertTrue(rows)
                untested = sorted(name for alias, name in rows if name not in named and alias not in named)
                self.assertFalse(untested, "no test in test/lit or test/differential gives these options")


def messages(stderr: str) -> list[str]:
    """Those that are worded as LLVM's. Some dumps come in no fixed order."""
    lines = re.sub("(?<=conflicting attributes): .*", "", stderr).splitlines()
    return sorted(line for line in lines if not re.search("warning: |error: ", line, re.I))


class Effects(DifferentialTest):
    def check(self, make_input: Callable[[int], Sequence[Word]], *cases: str) -> None:
        """The last flag of a case changes the result for some input, and there the result is opt's."""
        input_of = cache(make_input)

        @cache
        def result(seed: int, *flags: str) -> tuple[int, str, str]:
            done = run(ours("opt"), *input_of(seed), *flags, "-S", status=None)
            return done.returncode, done.stdout, done.stderr

        for case in cases:
            with self.subTest(case):
                flags = case.split()
                seed = next((s for s in range(MOST_INPUTS) if result(s, *flags) != result(s, *flags[:-1])), None)
                self.assertIsNotNone(seed, "the flag changes nothing")
                status, module, said = result(seed, *flags)
                expected = run(llvm("opt"), *input_of(seed), *flags, "-S", status=status)
                self.assertEqual(messages(said), messages(expected.stderr))
                if status == 0:
                    self.assert_same_module(module, expected.stdout)

    def calls(self, seed: int) -> tuple[Path]:
        return (self.write(f"{seed}.ll", inlining_modules.random_module(seed + 1, profile="InstrProf")),)

    def test_call_promotion(self) -> None:
        self.check(
            lambda seed: (*self.calls(seed), "-passes=pgo-icall-prom", "-pass-remarks-missed=.", "-pass-remarks=."),
            "-disable-icp",
            "-icp-max-prom=1",
            "-icp-remaining-percent-threshold=90",
            "-icp-minimum-count-threshold=2000",
            "-icp-allow-candidate-skip",
            "-icp-samplepgo",
            "-icp-call-only",
            "-icp-invoke-only",
        )

    def test_inlining(self) -> None:
        passes = ("-passes=require<profile-summary>,cgscc(inline)", "-pass-remarks=.", "-pass-remarks-missed=.")
        self.check(
            lambda seed: (*self.calls(seed), *passes),
            "-inlinedefault-threshold=10",
            "-inline-size-allowance=0 -inline-savings-multiplier=1 -inline-savings-profitable-multiplier=0",
            "-inline-all-viable-calls",
            "-inline-deferral -inline-deferral-scale=0",
            "-inline-remark-attribute",
        )
        self.check(lambda seed: (*self.calls(seed), "-passes=inline"), "-inline-remark-attribute -inline-cost-full")
        large = "-profile-summary-large-working-set-size-threshold=2"
        self.check(
            lambda _: (INPUTS / "inline" / "rare-flags.ll", *passes),
            "-inline-asm-instr-cost=9",
            "-recursive-inline-max-stacksize=100",
            "-inline-caller-superset-nobuiltin=false",
            "-ignore-tti-inline-compatible",
            "-disable-gep-const-evaluation",
            large,
            f"{large} -partial-profile",
            f"{large} -partial-profile -scale-partial-sample-profile-working-set-size=false",
            f"{large} -partial-profile -partial-sample-profile-working-set-size-scale-factor=0.9",
        )

    def test_instrumentation(self) -> None:
        module = self.write("random.ll", random_cfg.random_module(3, 12, 22))
        counted = self.write("counted.ll", 'define void @f() !prof !{!"function_entry_count", i64 5} { ret void }')
        self.check(
            lambda seed: ((INPUTS / "instr" / "special.ll", counted)[seed % 2], "-passes=pgo-instr-gen"),
            "-pgo-instrument-cold-function-only -pgo-cold-instrument-entry-threshold=5",
            "-static-func-strip-dirname-prefix=1",
        )
        text = random_cfg.random_profile(3, run(ours("opt"), module, "-passes=pgo-instr-gen", "-S").stdout)
        run(ours("profdata"), "merge", self.write("p.proftext", text), "-o", self.scratch / "p")
        self.check(
            lambda _: (module, "-passes=pgo-instr-use", f"-pgo-test-profile-file={self.scratch / 'p'}"),
            "-pgo-view-counts=text -view-bfi-func-name=f2",
            "-print-bpi -print-bpi-func-name=f2",
            "-print-bfi -print-bfi-func-name=f2",
            "-pass-remarks-analysis=pgo -pgo-verify-bfi -pgo-verify-bfi-ratio=90",
            "-pass-remarks-analysis=pgo -pgo-verify-bfi -pgo-verify-bfi-cutoff=1000000",
        )

    def test_vtable_limit(self) -> None:
        call = "%table = load ptr, ptr %o\n%target = load ptr, ptr %table\ncall void %target()"
        module = self.write("virtual.ll", f"define void @f(ptr %o) {{\n{call}\nret void\n}}")
        instrumented = run(ours("opt"), module, "-passes=pgo-instr-gen", "-S").stdout
        function_hash = random_cfg.PROBE.findall(instrumented)[0][2]
        text = "\n".join(f":ir f {function_hash} 1 9 2 0 1 1 g:9 2 1 2 first:5 second:4 ".split(" "))
        run(llvm("llvm-profdata"), "merge", self.write("p.proftext", text), "-o", self.scratch / "p")
        use = (module, "-passes=pgo-instr-use", f"-pgo-test-profile-file={self.scratch / 'p'}")
        self.check(lambda _: use, "-icp-max-num-vtables=1")

    def sampled(self, seed: int, probes: bool, contexts: bool = False, age: float = 0) -> list[Word]:
        program, name = Program(seed, probes), f"{seed}-{probes}-{contexts}-{age}"
        profile = self.write(f"{name}.prof", Profiler(program, contexts, preinlined=contexts, age=age).text())
        module = self.write(f"{name}.ll", program.module())
        return [module, "-passes=sample-profile", "-sample-profile-file", profile]

    def sampled_binary(self, words: list[Word], *flags: str) -> list[Word]:
        converted = Path(words[-1]).with_suffix(".data")
        run(ours("profdata"), "merge", "--sample", "--extbinary", *flags, words[-1], "-o", converted)
        return [*words[:-1], converted]

    def test_flow_inference(self) -> None:
        self.check(
            lambda seed: (*self.sampled(seed, probes=True), "-disable-sample-loader-inlining"),
            "-sample-profile-even-flow-distribution=false",
            "-sample-profile-rebalance-unknown=false",
            "-sample-profile-join-islands=false",
            "-sample-profile-profi-cost-block-inc=3",
            "-sample-profile-profi-cost-block-dec=5",
            "-sample-profile-profi-cost-block-entry-inc=1",
            "-sample-profile-profi-cost-block-entry-dec=50",
            "-sample-profile-profi-cost-block-zero-inc=90",
            "-sample-profile-profi-cost-block-unknown-inc=20",
            "-sample-profile-use-profi=false -sample-profile-max-propagate-iterations=2",
        )

    def test_sample_loader(self) -> None:
        self.check(
            lambda seed: self.sampled(seed, probes=seed % 2 == 1, contexts=seed % 2 == 1),
            "-use-profiled-call-graph=false",
            "-sample-profile-top-down-load=false",
            "-sort-profiled-scc-member=false",
            "-enable-fs-discriminator",
            "-sample-profile-recursive-inline=false",
            "-sample-profile-use-preinliner=false",
            "-profile-summary-contextless=false",
            "-sample-profile-inline-size -sample-profile-cold-inline-threshold=1000",
            "-sample-profile-prioritized-inline -sample-profile-inline-limit-max=100",
        )
        listed = self.write("symbols", "\n".join([*(f"f{number}" for number in range(24)), *EXTERNALS]))
        self.check(
            lambda seed: self.sampled_binary(self.sampled(seed, probes=False), f"--prof-sym-list={listed}"),
            "-profile-accurate-for-symsinlist=false",
        )

    def test_replay_format(self) -> None:
        def with_replay(seed: int) -> list[Word]:
            words = self.sampled(seed, probes=False)
            module = Path(words[0])
            module.write_text(module.read_text().replace("void %target(", "void @outside0("))
            replay = self.write(f"{seed}.replay", run(ours("opt"), *words, "-pass-remarks=inline", "-S").stderr)
            return [*words, f"-sample-profile-inline-replay={replay}"]

        self.check(
            with_replay, "-sample-profile-inline-replay-fallback=NeverInline -sample-profile-inline-replay-format=Line"
        )

    def test_stale_profiles(self) -> None:
        salvage = "-salvage-stale-profile -salvage-unused-profile"
        too_old = "-min-functions-for-staleness-error=1"
        self.check(
            lambda seed: self.sampled_binary(self.sampled(seed, probes=True, age=0.5)),
            f"{salvage} -salvage-stale-profile-max-callsites=2",
            f"{salvage} -func-profile-similarity-threshold=100",
            f"{salvage} -min-func-count-for-cg-matching=100",
            f"{salvage} -min-call-count-for-cg-matching=100",
            f"{salvage} -load-func-profile-for-cg-matching=false",
            f"{too_old} -precent-mismatch-for-staleness-error=10",
            f"{too_old} -precent-mismatch-for-staleness-error=50 -hot-func-cutoff-for-staleness-error=10000",
        )
