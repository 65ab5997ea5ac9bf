"""pgo-profdata --sample against llvm-profdata 22, on seeded random profiles of every kind."""

import random
from collections.abc import Iterator
from pathlib import Path

from harness import INPUTS, DifferentialTest, Word, llvm, ours, run

NAMES = [f"_Z{len(stem)}{stem}v" for stem in "a b ab abc parse print scale clamp open close read write".split()]
KINDS = ("line", "probe", "nested", "cs")


def count(rng: random.Random) -> int:
    return rng.choice([0, rng.randrange(50), rng.randrange(10 ** rng.randrange(1, 10))])


def location(rng: random.Random, kind: str) -> str:
    return f"{rng.randrange(1, 6)}{rng.choice(['', '', '.1', '.300']) if kind == 'line' else ''}"


def body(rng: random.Random, kind: str, name: str, depth: int) -> Iterator[str]:
    indent = " " * depth
    for _ in range(rng.randrange(7)):
        targets = "".join(f" {target}:{count(rng)}" for target in rng.sample(NAMES, rng.choice([0, 0, 1, 3])))
        yield f"{indent}{location(rng, kind)}: {count(rng)}{targets}"
    if kind != "cs" and depth < 4:
        for callee in rng.sample(NAMES, rng.randrange(4)):
            yield f"{indent}{location(rng, kind)}: {callee}:{count(rng)}"
            yield from body(rng, kind, callee, depth + 1)
    if kind != "line":
        yield f"{indent}!CFGChecksum: {1000 + NAMES.index(name)}"
    if kind in ("nested", "cs") and rng.randrange(3):
        yield f"{indent}!Attributes: {rng.randrange(1, 4)}"


def random_profile(seed: int, kind: str) -> str:
    rng = random.Random(seed)
    headers = {name: name for name in rng.sample(NAMES, 9)}
    if kind == "cs":
        headers = {}
        for _ in range(120):
            callers = [f"{rng.choice(NAMES[:3])}:{rng.randrange(1, 3)} @ " for _ in range(rng.randrange(4))]
            leaf = rng.choice(NAMES[:5])
            headers[f"[{''.join(callers)}{leaf}]"] = leaf
    lines = []
    for header, name in headers.items():
        lines += [f"{header}:{count(rng)}:{count(rng)}", *body(rng, kind, name, 1)]
    return "\n".join(lines) + "\n"


def instrumentation_profile(seed: int) -> str:
    rng = random.Random(seed)
    records = [":ir", "hot", "1", "2", "100000000000", "5000000", ""]
    for index, name in enumerate([*NAMES, NAMES[1]]):
        counters = [rng.choice([0, 0, 0, rng.randrange(1000)]) for _ in range(rng.randrange(7, 16))]
        records += [f"{index}.cpp;{name}" if index % 3 != 2 else name, "1", str(len(counters)), *map(str, counters), ""]
    return "\n".join(records)


class SampleFormats(DifferentialTest):
    def profile(self, kind: str, seed: int = 0) -> Path:
        return self.write(f"{kind}-{seed}.prof", random_profile(seed, kind))

    def assert_same_output(self, command: str, *words: Word) -> None:
        outputs = [run(tool, command, "--sample", *words).stdout for tool in (ours("profdata"), llvm("llvm-profdata"))]
        self.assertTrue(outputs[1])
        self.assert_same_text(outputs[0], outputs[1], f"{command} {words}")

    def converted_by_both(self, *words: Word) -> tuple[Path, Path]:
        paths = self.scratch / "ours", self.scratch / "llvm"
        for tool, path in zip((ours("profdata"), llvm("llvm-profdata")), paths):
            run(tool, "merge", *words, "-o", path, env={"PGOKIT_LLVM_VERSION": "22"})
        return paths

    def test_llvm_reads_what_the_faster_compressor_writes(self) -> None:
        for kind in KINDS:
            packed = self.scratch / "packed"
            run(ours("profdata"), "merge", "--sample", "--compress-all-sections", self.profile(kind), "-o", packed)
            as_text = llvm("llvm-profdata"), "merge", "--sample", "--text"
            self.assert_same_text(run(*as_text, packed).stdout, run(*as_text, self.profile(kind)).stdout)

    def test_weighted_merge(self) -> None:
        for kind in KINDS:
            inputs = [f"--weighted-input={weight},{self.profile(kind, weight)}" for weight in (1, 2, 7)]
            self.assert_same_output("merge", "--text", *inputs)
            self.assert_same_output("merge", "--text", *reversed(inputs))

    def test_line_profiles_have_the_same_bytes(self) -> None:
        symbols = self.write("symbols", "zeta\nalpha\n\nzeta\n")
        for flags in (
            ["--binary"],
            ["--extbinary"],
            ["--use-md5", "--gen-partial-profile"],
            ["--compress-all-sections", f"--prof-sym-list={symbols}"],
            ["--split-layout", "--profile-isfs"],
            ["--output-size-limit=1500"],
        ):
            with self.subTest(flags):
                actual, expected = self.converted_by_both("--sample", *flags, self.profile("line"))
                self.assertEqual(actual.read_bytes(), expected.read_bytes())
                self.assert_same_output("merge", "--text", expected)

    def test_every_kind_has_the_same_extensible_bytes(self) -> None:
        for kind in KINDS:
            for flags in ([], ["--use-md5"], ["--compress-all-sections"]):
                with self.subTest(kind=kind, flags=flags):
                    inputs = self.profile(kind, 1), self.profile(kind, 2)
                    actual, expected = self.converted_by_both("--sample", *flags, *inputs)
                    self.assertEqual(actual.read_bytes(), expected.read_bytes())
                    self.assert_same_output("merge", "--text", actual)
                    self.assert_same_output("show", "--detailed-summary", actual)
                    self.assert_same_output("show", "--show-sec-info-only", actual)

    def test_layout_conversions(self) -> None:
        for seed in range(3):
            for kind in KINDS:
                self.assert_same_output(
                    "merge", "--text", "--convert-sample-profile-layout=flat", self.profile(kind, seed)
                )
            for flags in (
                ["--convert-sample-profile-layout=nest"],
                ["--convert-sample-profile-layout=nest", "--generate-merged-base-profiles"],
                ["--sample-trim-cold-context"],
                ["--sample-merge-cold-context"],
                ["--sample-merge-cold-context", "--sample-trim-cold-context", "--profile-summary-cold-count=40"],
                ["--sample-merge-cold-context", "--sample-frame-depth-for-cold-context=2"],
            ):
                self.assert_same_output("merge", "--text", *flags, self.profile("cs", seed))

    def test_filters_renaming_and_discriminator_masks(self) -> None:
        renames = self.write("renames", f"{NAMES[0]} {NAMES[1]}\n{NAMES[4]} other\n")
        for flags in (
            ["--function=^_Z[15]", "--no-function=p"],
            [f"--remapping-file={renames}"],
            ["--profile-isfs", "--fs-discriminator-pass=Base"],
        ):
            self.assert_same_output("merge", "--text", *flags, self.profile("line"))

    def test_show(self) -> None:
        for kind in KINDS:
            self.assert_same_output("show", "--show-format=json", self.profile(kind))
            self.assert_same_output("show", "--hot-func-list", self.profile(kind))
        self.assert_same_output("show", "--function=main", "--topn=1", INPUTS / "sample" / "lines.prof")
        self.assert_same_output("show", INPUTS / "sample" / "gcc.afdo")
        self.assert_same_output("show", "--json", self.write("odd", 'a"\\\x01\té:1:1\n 1: 1\n'))

    def test_vtables(self) -> None:
        text = self.write("text", "f:9:1\n 1: 5 g:5\n 1: vtables B:2 A:3\n 2: g:4\n  1: 4\n 2: vtables A:4\n")
        actual, expected = self.converted_by_both("--sample", "--extbinary-write-vtable-type-prof", text)
        self.assertEqual(actual.read_bytes(), expected.read_bytes())
        self.assert_same_output("show", expected)
        self.assert_same_output("merge", "--text", expected, text)

    def test_overlap(self) -> None:
        for kind in KINDS:
            for flags in ([], ["--similarity-cutoff=400000"], ["--value-cutoff=1000", "--function=ab"]):
                pair = self.profile(kind, 1), self.profile(kind, 2)
                self.assert_same_output("overlap", *flags, *pair)

    def test_dropping_the_symbol_list(self) -> None:
        symbols = f"--prof-sym-list={self.write('symbols', 'zeta')}"
        listed = self.converted_by_both("--sample", "--extbinary", symbols, self.profile("line"))[1].read_bytes()
        dropping = ("--sample", "--extbinary", "--drop-profile-symbol-list", self.write("listed", listed))
        actual, expected = self.converted_by_both(*dropping)
        self.assertEqual(actual.read_bytes(), expected.read_bytes())
        self.assertIn(b"zeta", listed)
        self.assertNotIn(b"zeta", actual.read_bytes())

    def test_supplement(self) -> None:
        for seed in range(6):
            counts = self.write("counts.proftext", instrumentation_profile(seed))
            flags = ["--suppl-min-size-threshold=0", "--instr-prof-cold-threshold=900"] if seed % 2 else []
            flags += ["--zero-counter-threshold=0.95"] if seed > 2 else []
            samples = f"--supplement-instr-with-sample={self.profile(KINDS[seed % 4], seed)}"
            actual, expected = self.converted_by_both("--text", samples, *flags, counts)
            self.assert_same_text(actual.read_text(), expected.read_text())
