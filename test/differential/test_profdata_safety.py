"""What pgo-profdata promises beyond LLVM: properties of merging, and no silent loss."""

import json
import os
import random
import re
import signal
import subprocess
import time
from pathlib import Path

from harness import INPUTS, ROOT, DifferentialTest, Word, ours, run
from instr_profiles import IR, Function, as_raw, as_text, random_program, random_run

PROFDATA = ours("profdata")


class SafetyTest(DifferentialTest):
    def setUp(self) -> None:
        super().setUp()
        self.rng = random.Random(1)
        self.program = random_program(self.rng, 30, bitmaps=True)
        self.output = self.write("output", "the old profile")

    def raw(self, name: str, version: int = 10, variant: int = IR) -> Path:
        return self.write(name, as_raw(random_run(self.rng, self.program), version, variant=variant))

    def text_of(self, *words: Word) -> str:
        return run(PROFDATA, "merge", "--text", *words).stdout

    def assert_refused(self, pattern: str, *words: Word) -> None:
        self.assertRegex(run(PROFDATA, "merge", *words, "-o", self.output, status=1).stderr, pattern)
        self.assertEqual(self.output.read_text(), "the old profile")


class Properties(SafetyTest):
    def test_round_trips(self) -> None:
        for seed in range(10):
            rng = random.Random(seed)
            text = self.text_of(self.write("in", as_text(random_run(rng, random_program(rng, 8 * seed + 1, True)))))
            for name in ("indexed", "indexed.lz4"):
                run(PROFDATA, "merge", "-", "-o", self.scratch / name, stdin=text)
                self.assert_same_text(self.text_of(self.scratch / name), text)
        run("lz4", "--test", self.scratch / "indexed.lz4")

    def test_a_weight_is_repetition(self) -> None:
        a, b = self.raw("a"), self.raw("b")
        self.assert_same_text(self.text_of(a, f"--weighted-input=3,{b}"), self.text_of(a, b, b, b))

    def test_threads_change_neither_result_nor_messages(self) -> None:
        files = [self.raw(f"run{number}") for number in range(40)]
        self.program[3].counters = [1] * 12
        files.insert(7, self.raw("conflicting"))
        files.insert(20, self.write("cut", files[0].read_bytes()[:999]))
        results = [run(PROFDATA, "merge", "--text", "--failure-mode=all", f"-j{n}", *files) for n in (1, 2, 7)]
        self.assertIn(f"conflicting: {self.program[3].name}: function basic block count change", results[0].stderr)
        for result in results[1:]:
            self.assertEqual((result.stdout, result.stderr), (results[0].stdout, results[0].stderr))

    def test_unknown_targets_add_up_in_any_grouping(self) -> None:
        site = ":ir\nf\n1\n1\n1\n1\n0\n1\n2\n** External Symbol **:{}\n** External Symbol **:{}\n"
        a, b, c = (self.write(f"{first}", site.format(first, second)) for first, second in ((1, 8), (20, 2), (4, 300)))
        self.assertIn(":328\n** External Symbol **:7\n", self.text_of(a, b, c))
        self.assertEqual(self.text_of(a, self.write("part", self.text_of(b, c))), self.text_of(a, b, c))

    def test_the_manual_s_recipes_equal_one_merge(self) -> None:
        """GNU parallel's login ":" is the local machine."""
        for number in range(12):
            (self.scratch / f"profiles/shard{number % 3}").mkdir(parents=True, exist_ok=True)
            self.raw(f"profiles/shard{number % 3}/{number}.profraw")
        self.write("machines.txt", "2/:\n")
        manual = (ROOT / "docs" / "pgo-profdata.md").read_text().split("## Past one machine")[1].split("\n## ")[0]
        recipes = dict(re.findall(r"^```(\w+)\n(.*?)^```", manual, re.MULTILINE | re.DOTALL))
        self.write("Makefile", recipes["make"])
        self.write("build.ninja", recipes["ninja"])
        environment = {"PATH": f"{PROFDATA.parent}:/usr/bin:/bin", "HOME": str(self.scratch), "MAKEFLAGS": ""}
        expected = self.text_of(self.scratch / "profiles")
        for command in (["bash", "-ec", recipes["sh"]], ["make", "-j2"], ["ninja"]):
            run(*command, cwd=self.scratch, env=environment)
            self.assert_same_text(self.text_of(self.scratch / "program.profdata"), expected, command[0])
            for made in [*self.scratch.rglob("*.profdata"), *self.scratch.rglob("*.profdata.lz4")]:
                made.unlink()

    def test_json_holds_the_records(self) -> None:
        functions = [Function('a"\\\t<é', 2**60 - 1, [2**64 - 3, 0], [{"g": 4}], [{8: 2}]), Function("g", 1, [4])]
        text = as_text(functions).encode() + b"bad\xff\n1\n1\n0\n"
        shown = json.loads(run(PROFDATA, "show", "--json", self.write("in", text)).stdout)
        self.assertEqual((shown["level"], shown["summary"]["functions"]), ("ir", 3))
        first, _, last = shown["functions"]
        self.assertEqual((first["name"], first["hash"]), (functions[0].name, "0x0fffffffffffffff"))
        self.assertEqual((first["counters"], first["memop_sizes"]), ([2**64 - 3, 0], [[{"size": 8, "count": 2}]]))
        self.assertEqual(first["indirect_calls"][0][0]["name"], "g")
        self.assertEqual(last["name"], "bad\ufffd")


class BadInput(SafetyTest):
    def test_a_raw_file_cut_anywhere_is_truncated(self) -> None:
        whole = self.raw("whole").read_bytes()
        for size in [1, 7, 8, 16, 127, *self.rng.sample(range(len(whole)), 40), len(whole) - 1]:
            self.assert_refused(r"cut: .*truncated.*found \d+ bytes, expected", self.write("cut", whole[:size]))

    def test_an_indexed_file_cut_anywhere_is_truncated(self) -> None:
        run(
            PROFDATA, "merge", "--keep-vtable-symbols", INPUTS / "instr/everything.proftext", "-o", self.scratch / "all"
        )
        whole = (self.scratch / "all").read_bytes()
        for size in range(len(whole) - 1, 0, -29):
            self.assert_refused("cut: .*truncated", self.write("cut", whole[:size]))

    def test_damaged_names_are_found_after_a_good_run_of_the_same_program(self) -> None:
        whole = as_raw([Function("main", 1, [1])])
        files = [self.write("good", whole), self.write("bad", whole.replace(b"\4\0main", b"\x7f\0main"))]
        self.assert_refused("bad: names section: .* claims 127 bytes", "-j1", *files)
        self.assert_refused("bad: names section: no name", "-j1", files[0], self.write("bad", whole[:-4] + b"IN\0\0"))

    def test_a_damaged_name_in_an_indexed_file(self) -> None:
        good = self.scratch / "good"
        run(PROFDATA, "merge", self.write("text", "main\n1\n1\n1\n"), "-o", good)
        bad = self.write("bad", good.read_bytes().replace(b"main", b"maim"))
        self.assert_refused("bad: records: the name 'maim' or its stored hash is damaged", "-j1", good, bad)

    def test_a_huge_counter_names_its_function(self) -> None:
        files = [self.write(f"run{count}", as_raw([Function("parse", 1, [1, count])])) for count in (5, 2**62)]
        self.assert_refused(f"run{2**62}: function 'parse': excessively large counter", "-j1", *files)

    def test_a_huge_counter_costs_only_its_function_if_inputs_may_be_skipped(self) -> None:
        bad, good = (as_raw([Function("racy", 1, [1, count]), Function("sound", 1, [3])]) for count in (2**64 - 9, 5))
        files = [self.write("bad", bad), self.write("good", good), self.write("bad again", bad)]
        expected = self.text_of(self.write("sum", ":ir\nracy\n1\n2\n1\n5\nsound\n1\n1\n9\n"))
        for mode in ("warn", "all"):
            result = run(PROFDATA, "merge", "--text", "-j1", f"--failure-mode={mode}", *files)
            self.assertEqual(result.stdout, expected)
            self.assertEqual(len(re.findall("function 'racy': excessively large .* left out", result.stderr)), 2)

    def test_newer_versions(self) -> None:
        self.assert_refused("raw profile version 12 .* LLVM 24 or later.* up to LLVM 23", self.raw("new", 12))
        indexed = b"\xfflprofi\x81" + (15).to_bytes(8, "little") + bytes(99)
        self.assert_refused("indexed profile version 15 .* LLVM 24 or later.* LLVM 23", self.write("new", indexed))

    def test_a_damaged_file_is_skipped_whole(self) -> None:
        a, b = self.raw("a"), self.raw("b")
        half_good = self.write("half", a.read_bytes() + b.read_bytes()[:-8])
        self.assert_refused("1 of 3 inputs", a, half_good, b)
        for flag in ("--failure-mode=all", "--failure-mode=warn", "--max-skipped=1", "--max-skipped=34%"):
            result = run(PROFDATA, "merge", "--text", flag, a, half_good, b)
            self.assert_same_text(result.stdout, self.text_of(a, b))
            self.assertTrue(result.stderr.endswith("skipped 1 of 3 inputs\n"), result.stderr)
        for limit in ("0", "33%"):
            self.assert_refused(
                "skipped 1 of 3 inputs", "--failure-mode=all", f"--max-skipped={limit}", a, half_good, b
            )
        self.assert_refused("no profile can be merged", "--failure-mode=warn", half_good, half_good)

    def test_empty_files(self) -> None:
        empty, good = self.write("empty.profraw", ""), self.raw("good")
        self.assert_refused("every input is empty", empty, empty)
        self.assertIn("empty.profraw: the file is empty", run(PROFDATA, "merge", "--text", empty, good).stderr)

    def test_different_layouts(self) -> None:
        plain = self.raw("plain")
        for variant, words in ((0, "front-end"), (IR | 1 << 58, "entry first"), (IR | 1 << 55, "loop entries")):
            other = self.raw("other", variant=variant)
            self.assert_refused(f"plain has IR counters; .*other has .*{words}", "--failure-mode=all", plain, other)
            self.assert_refused(words, self.write("both", plain.read_bytes() + other.read_bytes()))
        self.assert_refused("byte coverage", plain, self.write("bytes", ":ir\n:single_byte_coverage\nf\n1\n1\n1\n"))

    def test_vtable_name_that_holds_the_separator(self) -> None:
        profile = self.write("vtable", ":ir\nf\n1\n1\n1\n1\n2\n1\n1\n_ZTV\x01x:1\n")
        self.assert_refused("the indexed format cannot hold the name", "--keep-vtable-symbols", profile)

    def test_names_that_text_cannot_hold(self) -> None:
        for name in ("#f", ":ir", "2", "$3", " f", "f\ng", "function\0", "\ufefff"):
            self.assert_refused("cannot hold the name", "--text", self.write("run", as_raw([Function(name, 1, [1])])))
        self.assertIn("\n$s4main\n", self.text_of(self.write("swift", ":ir\nf\n1\n1\n1\n$s4main\n1\n1\n1\n")))
        self.assert_refused("zeros:3: a NUL byte", self.write("zeros", ":ir\n# comment\nf\0\0g\n1\n1\n1\n"))

    def test_text_as_editors_save_it(self) -> None:
        clean = (INPUTS / "instr" / "everything.proftext").read_text()
        expected = self.text_of(self.write("clean", clean))
        for text in (
            "\ufeff" + clean,
            "# größe\n" + clean,
            *(clean.replace("\n", end) for end in ("\r\n", " \t\n \n\t")),
        ):
            self.assert_same_text(self.text_of(self.write("typed", text)), expected)
        for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
            self.assert_refused("UTF-16", self.write("wide", clean.encode(encoding)))


class Output(SafetyTest):
    def test_a_failed_write_keeps_the_old_file(self) -> None:
        limited = ["bash", "-c", 'ulimit -f 1; exec "$@"', "-"]
        result = run(*limited, PROFDATA, "merge", self.raw("run"), "-o", self.output, status=1)
        self.assertIn("cannot write", result.stderr)
        self.assertEqual(self.output.read_text(), "the old profile")
        self.assertEqual(sorted(path.name for path in self.scratch.iterdir()), ["output", "run"])

    def test_a_killed_merge_keeps_the_old_file(self) -> None:
        command: list[Word] = [PROFDATA, "merge", self.raw("run"), "-", "-o", self.output]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as merge:
            assert merge.stdin
            merge.stdin.write(b"\n" * 2**20)  # more than a pipe holds, so the merge has started
            merge.send_signal(signal.SIGKILL)
        self.assertEqual(self.output.read_text(), "the old profile")

    def test_a_pipe_gets_the_same_bytes(self) -> None:
        raw = self.raw("run")
        run(PROFDATA, "merge", raw, "-o", self.output)
        for name in ("-", "/dev/stdout"):
            piped = subprocess.run([PROFDATA, "merge", raw, "-o", name], capture_output=True, check=True)
            self.assertEqual(piped.stdout, self.output.read_bytes())

    def test_the_output_may_be_an_input_of_a_merge_but_not_of_a_listing(self) -> None:
        raw, total = self.raw("run"), self.scratch / "total"
        run(PROFDATA, "merge", raw, "-o", total)
        run(PROFDATA, "merge", total, raw, "-o", total)
        run(PROFDATA, "show", total, "-o", self.scratch / "." / "total", status=1)
        self.assert_same_text(self.text_of(total), self.text_of(raw, raw))


class OutputAmongInputs(SafetyTest):
    """A merge of a directory into a file inside it counts each run once."""

    POOLED = "default_15853201381332839107_0.profraw"

    def setUp(self) -> None:
        super().setUp()
        self.runs = self.scratch / "runs"
        self.runs.mkdir()

    def train(self, name: str, count: int) -> Path:
        time.sleep(0.02)  # file times are as coarse as the kernel's tick
        return self.write(f"runs/{name}", as_raw([Function("f", 1, [count])]))

    def total(self, *words: Word) -> int:
        run(PROFDATA, "merge", *(words or [self.runs]), "-o", self.runs / "merged")
        return int(self.text_of(self.runs / "merged").split()[-1])

    def test_files_that_stay_come_and_go(self) -> None:
        first = self.train("1", 5)
        self.assertEqual((self.total(), self.total()), (5, 5))
        self.train("2", 7)
        self.assertEqual(self.total(), 12)
        first.unlink()
        self.assertEqual(self.total(), 12)
        self.train("2", 3)
        self.assertEqual((self.total(), self.total()), (15, 15))

    def test_a_file_that_arrives_with_an_old_date(self) -> None:
        self.train("1", 5)
        self.total()
        (self.runs / "1").unlink()
        os.utime(self.train("2", 7), (1, 1))
        self.assertEqual(self.total(), 12)

    def test_an_output_that_lacks_an_earlier_file(self) -> None:
        self.train("1", 5)
        self.assertEqual((self.total(self.train("2", 7)), self.total()), (7, 12))

    def test_a_pattern_that_names_the_old_output(self) -> None:
        self.train("1.profraw", 5)
        self.assertEqual([self.total(*self.runs.iterdir()) for _ in range(2)], [5, 5])
        self.train(self.POOLED, 7)
        self.assertEqual(self.total(*self.runs.iterdir()), 12)
        self.train(self.POOLED, 14)
        self.write("runs/notes.txt", "no profile")
        self.assertEqual(self.total(*self.runs.glob("*.profraw"), self.runs / "merged"), 19)

    def test_a_script_that_adds_one_run_after_another(self) -> None:
        for counts, deletes in (((5, 5, 5), False), ((5, 9, 2), True)):
            with self.subTest(deletes=deletes):
                first, *others = (self.train(f"{number}.profraw", count) for number, count in enumerate(counts))
                totals = [self.total(first)]
                for added, raw in zip((first, *others), others):
                    if deletes:
                        added.unlink()
                    totals.append(self.total(self.runs / "merged", raw))
                self.assertEqual(totals, [sum(counts[:number]) for number in (1, 2, 3)])

    def test_a_weight_applies_once(self) -> None:
        self.train("1", 5)
        self.total(f"--weighted-input=3,{self.runs}")
        (self.runs / "1").unlink()
        self.assertEqual(self.total(f"--weighted-input=3,{self.runs}"), 15)

    def test_a_file_that_runs_add_to(self) -> None:
        self.train(self.POOLED, 5)
        self.total()
        self.train(self.POOLED, 10)
        deleted = self.train("other", 100)
        self.assertEqual(self.total(), 110)
        deleted.unlink()
        self.train(self.POOLED, 15)
        self.assertIn("count twice", run(PROFDATA, "merge", self.runs, "-o", self.runs / "merged", status=1).stderr)

    def test_sample_profiles(self) -> None:
        self.write("runs/1", "f:5:0\n 1: 5\n")
        for _ in range(2):
            run(PROFDATA, "merge", "--sample", self.runs, "-o", self.runs / "merged")
        self.assertEqual(self.text_of("--sample", self.runs / "merged"), "f:5:0\n 1: 5\n")

    def test_what_a_killed_merge_left(self) -> None:
        self.train("1", 5)
        self.train(".pgokit-0123456789abcdef.tmp", 5)
        self.assertEqual(self.total(), 5)


class SampleText(SafetyTest):
    PLACES = (
        "NAMEHERE:9:1\n 1: 9\n",
        "f:9:1\n 1: 9 NAMEHERE:5 g:4\n",
        "f:9:1\n 1: NAMEHERE:9\n  1: 9\n",
        "[NAMEHERE:1 @ g]:9:1\n 1: 9\n",
        "[f:1 @ NAMEHERE]:9:1\n 1: 9\n",
    )

    def test_a_name_reads_back_or_is_refused(self) -> None:
        outcomes = set()
        for place in self.PLACES:
            run(PROFDATA, "merge", "--sample", "-", "-o", self.scratch / "plain", stdin=place)
            plain = (self.scratch / "plain").read_bytes()
            for _ in range(60):
                name = "".join(self.rng.choices([*"aaaaaa1::  #[]@!.-\t\n", " @ ", ":1", "vtables "], k=8))[:8]
                binary = self.write("binary", plain.replace(b"NAMEHERE", name.encode()))
                written = run(PROFDATA, "merge", "--sample", "--text", binary, "-o", self.output, status=None)
                outcomes.add(written.returncode)
                if written.returncode:
                    self.assertIn("cannot hold the name", written.stderr)
                    continue
                run(PROFDATA, "merge", "--sample", binary, "-o", self.scratch / "direct")
                run(PROFDATA, "merge", "--sample", self.output, "-o", binary)
                self.assertEqual(binary.read_bytes(), (self.scratch / "direct").read_bytes(), f"{name!r} in {place!r}")
        self.assertEqual(outcomes, {0, 1})

    def test_hashed_inlinees_read_back(self) -> None:
        run(PROFDATA, "merge", "--sample", "--use-md5", "-", "-o", self.output, stdin=self.PLACES[2])
        text = self.text_of("--sample", self.output)
        self.assertEqual(self.text_of("--sample", self.write("text", text)), text)
