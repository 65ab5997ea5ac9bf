"""pgo-lto's thin link against llvm-lto2's, on seeded programs."""

import os
import re
import unittest
from collections import Counter
from collections.abc import Sequence
from itertools import product

from harness import RELEASES, DifferentialTest, canonical_ir, llvm, ours, run
from linked_programs import random_program

SEEDS = range(int(os.environ.get("PGOKIT_SEEDS", "2")))
SETTINGS = [
    [],
    [
        "-import-instr-limit=25",
        "-import-hot-multiplier=2.5",
        "-import-cold-multiplier=0.33",
    ],
    [
        "-import-instr-evolution-factor=0.9",
        "-import-hot-evolution-factor=0.4",
        "-compute-dead=false",
    ],
    [
        "-import-instr-limit=900",
        "-import-constants-with-refs=false",
        "-enable-lto-internalization=false",
    ],
    ["-propagate-attrs=false"],
    ["-O0"],
]
DECLARATION = re.compile(r"declare .*?(@[\w.]+)|(@[\w.]+) = external ")
# Paths of each length that LLVM's hash treats differently.
NAMES = [
    "a.o",
    "second.o",
    "the-third.o",
    "a-rather-longer-name.o",
    "n" * 40 + ".o",
    "long" * 40 + ".o",
]


def index_flags(release: int) -> list[str]:
    """LLVM 14 always writes the imports. LLVM 17 prints uninitialised reasons, and often crashes on them."""
    optional = ["-thinlto-emit-imports"] * (release != 14) + ["-print-import-failures"] * (release != 17)
    return ["-o", "out", "-thinlto-distributed-indexes", *optional]


def index_entries(text: str) -> list[str]:
    """An index as llvm-dis prints it, with names in place of slot numbers and in no particular order."""
    slots = dict(re.findall(r'^(\^\d+) = \w+: \((?:path|guid): ("[^"]*"|\d+)', text, re.M))
    entries = []
    for line in re.findall(r"^\^\d+ = (?!blockcount: 0)(.*)", text, re.M):
        line = re.sub(r"\^\d+", lambda slot: slots.get(slot[0], slot[0]), line)
        line = re.sub(
            r"refs: \(([^)]*)\)",
            lambda refs: f"refs: {sorted(refs[1].split(', '))}",
            line,
        )
        entries += [line[:30] + copy.rstrip("), ") for copy in re.split(r"(?=\b(?:function|variable|alias):)", line)]
    return sorted(entries)


def entities(module: str, bare_declarations: bool) -> str:
    """The globals and comdats of a module, in no particular order and with their metadata spelled out."""
    module = module.replace('{ "thinlto-internalize" }', "")  # LLVM's note to itself
    nodes = dict(re.findall(r"^(?:attributes )?([!#]\d+) = (.*)", module, re.M))
    found = re.findall(r"^define .*?^}|^(?:declare |[@$])[^\n]*", module, re.M | re.S)
    mentions = Counter(re.findall(r"@[\w.]+", module))
    # LLVM leaves a declaration behind for each dead alias.
    found = [text for text in found if not (match := DECLARATION.match(text)) or mentions[match[1] or match[2]] > 1]
    if bare_declarations:  # Which attributes LLVM's importer gives a declaration depends on what mentions it.
        found = [match[1] or match[2] if (match := DECLARATION.match(text)) else text for text in found]
        # It also gives an imported alias the dso_local of its aliasee.
        found = [text.replace("available_externally dso_local", "available_externally") for text in found]
    return "\n".join(
        sorted(re.sub(r"[!#]\d+| +; preds.*", lambda use: nodes.get(use[0], ""), text).rstrip() for text in found)
    )


class ThinLinkTest(DifferentialTest):
    def build(self, seed: int, release: int) -> list[str]:
        """Returns the objects. Each has its text beside it, and `link.rsp` has the resolutions."""
        program = random_program(seed, release, modules=len(NAMES))
        words = []
        for name, text, resolutions in zip(NAMES, program.texts, program.resolutions):
            self.write(f"{name}.ll", text)
            run(
                llvm("opt", release),
                "-module-summary",
                "-module-hash",
                f"{name}.ll",
                "-o",
                name,
                cwd=self.scratch,
            )
            words += [
                name,
                *(f"-r={name},{symbol},{flags}" for symbol, flags in resolutions),
            ]
        self.write("link.rsp", "\n".join(words))
        return NAMES

    def link(self, command: Sequence[object], release: int) -> dict[str, str]:
        """The messages, and each file that the link writes."""
        results = {"the failures": run(*map(str, command), cwd=self.scratch).stderr}
        indexes = [f"{name}.thinlto.bc" for name in NAMES]
        run(llvm("llvm-dis", release), *indexes, cwd=self.scratch)
        for name in NAMES:
            for suffix in ("imports", "thinlto.ll"):
                path = self.scratch / f"{name}.{suffix}"
                text = path.read_text()
                results[path.name] = text if suffix == "imports" else "\n".join(index_entries(text))
                path.unlink()
        return results

    def assert_same_results(self, actual: dict[str, str], expected: dict[str, str], ignored: str = "") -> None:
        for what, text in expected.items():
            self.assert_same_text(re.sub(ignored, "", actual[what]), re.sub(ignored, "", text), what)

    def test_failures_imports_and_indexes(self) -> None:
        reasons = set()
        for release in RELEASES:
            for seed in SEEDS:
                self.build(seed, release)
                for settings in SETTINGS[seed % 2 :: 2]:
                    words = ["run", "@link.rsp", *index_flags(release), *settings]
                    with self.subTest(release=release, seed=seed, settings=settings):
                        expected = self.link([llvm("llvm-lto2", release), *words], release)
                        self.assert_same_results(self.link([ours("lto"), *words], release), expected)
                        reasons |= set(re.findall(r"Reason = (\w+)", expected["the failures"]))
        usual = {"None", "NotLive", "TooLarge", "InterposableLinkage", "NotEligible", "NoInline"}
        if any("-print-import-failures" in index_flags(release) for release in RELEASES):
            self.assertLessEqual(usual, reasons)

    def test_computed_summaries(self) -> None:
        """Text, and bitcode without a summary, link as the objects do in which LLVM put one."""
        for release in RELEASES:
            for seed in SEEDS:
                names = self.build(seed, release)
                words = ["run", "@link.rsp", *index_flags(release)]
                expected = self.link([llvm("llvm-lto2", release), *words], release)
                for name in names[:2]:
                    run(
                        llvm("llvm-as", release),
                        f"{name}.ll",
                        "-o",
                        name,
                        cwd=self.scratch,
                    )
                for name in names[2:]:
                    (self.scratch / f"{name}.ll").replace(self.scratch / name)
                actual = self.link([ours("lto"), *words, f"--llvm-version={release}"], release)
                with self.subTest(release=release, seed=seed):
                    self.assert_same_results(actual, expected, ignored=r"hash: .*")

    def test_threads_change_nothing(self) -> None:
        names = self.build(0, 22)
        outputs = []
        for threads in ("-j1", "-j4"):
            said = run(ours("lto"), "run", "@link.rsp", "-print-imports", "-o", "out", threads, cwd=self.scratch).stderr
            outputs.append(said + "".join((self.scratch / f"out.{n + 1}.ll").read_text() for n in range(len(names))))
        self.assert_same_text(outputs[1], outputs[0])

    def test_back_end_stages(self) -> None:
        for release in RELEASES:
            for seed in SEEDS:
                names = self.build(seed, release)
                words = [
                    "run",
                    "@link.rsp",
                    "-save-temps",
                    "-print-imports",
                    "-enable-import-metadata",
                ]
                words += ["-thinlto-threads=1", *SETTINGS[seed % len(SETTINGS)]]
                expected = run(
                    llvm("llvm-lto2", release),
                    *words,
                    "-o",
                    "llvm",
                    "-opt-pipeline=verify",
                    cwd=self.scratch,
                )
                actual = run(ours("lto"), *words, "-o", "ours", cwd=self.scratch)
                with self.subTest(release=release, seed=seed):
                    self.assertCountEqual(actual.stderr.splitlines(), expected.stderr.splitlines())
                for task, stage in product(range(1, len(names) + 1), ["1.promote", "2.internalize", "3.import"]):
                    with self.subTest(release=release, seed=seed, task=task, stage=stage):
                        theirs = run(
                            llvm("llvm-dis", release),
                            self.scratch / f"llvm.{task}.{stage}.bc",
                            "-o",
                            "-",
                        ).stdout
                        mine = canonical_ir(
                            (self.scratch / f"ours.{task}.{stage}.ll").read_text(),
                            release,
                        )
                        imported = stage == "3.import"
                        self.assert_same_text(entities(mine, imported), entities(theirs, imported))


if __name__ == "__main__":
    unittest.main()
