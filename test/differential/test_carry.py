"""Carrying, with a fresh training run of the changed code as the judge."""

import os
import re
import struct
from pathlib import Path

from harness import FUNCTION, DifferentialTest, Word, functions, llvm, ours, run
from random_cfg import random_module, trained_profile

WEIGHTS = re.compile(r'!"branch_weights", ([^}]*)}')
ENTRY = re.compile(r'function_entry_count", i64 (\d+)')

PRELUDE = """
#include <string.h>
#define KEEP __attribute__((noinline))
volatile int sink, other;
KEEP void rare(int n) { sink += n; }
KEEP void common(int n) { other ^= n; }
"""
LOOP = "int main(void) { for (int i = 0; i < 3000; i++) work(i); return 0; }"
BODY = "if (n % 10 == 0) rare(n); else common(n); for (int i = 0; i < n % 7; i++) if (n % 3) sink = i;"
WORK = f"KEEP void work(int n) {{ {BODY} }}"


def weights(definition: str) -> list[list[int]]:
    return [[int(weight) for weight in re.findall(r"i32 (\d+)", node)] for node in WEIGHTS.findall(definition)]


class CarryTest(DifferentialTest):
    def train(self, name: str, source: str, *flags: Word, release: int = 22, suffix: str = ".c") -> Path:
        """Makes the capture folder NAME and NAME.profraw."""
        ir, program = self.scratch / name, self.scratch / "train"
        clang = [llvm("clang", release), "-O2", "-fprofile-generate", *flags, self.write(f"app{suffix}", source)]
        run(ours("capture"), "--dir", ir, *clang, "-o", program)
        run(program, env={"LLVM_PROFILE_FILE": f"{ir}.profraw"})
        return ir

    def merge(self, name: str, *words: Word) -> Path:
        self.messages = run(ours("profdata"), "merge", *words, "-o", self.scratch / name).stderr
        return self.scratch / name

    def shaped(self, ir: Path) -> Path:
        return self.merge(f"{ir.name}.profdata", f"{ir}.profraw", f"--trained-on={ir}")

    def annotated(self, ir: Path, profile: Path) -> dict[str, str]:
        """By stock opt, which must not warn."""
        (module,) = ir.glob("*.ll.lz4")
        text = run("lz4", "-dc", module).stdout
        done = run(llvm("opt"), "-passes=pgo-instr-use", f"-pgo-test-profile-file={profile}", "-S", stdin=text)
        self.assertEqual(done.stderr, "")
        return functions(done.stdout)

    def carry(self, before: str, after: str, *flags: Word, release: int = 22, suffix: str = ".c") -> None:
        """Sets the new functions as the carried profile annotates them, and as a fresh one does."""
        old = self.shaped(self.train("old", PRELUDE + before, *flags, release=release, suffix=suffix))
        new = self.train("new", PRELUDE + after, *flags, suffix=suffix)
        self.fresh = self.annotated(new, self.merge("fresh.profdata", f"{new}.profraw"))
        self.profile = self.merge("carried.profdata", old, f"--rekey-to={new}")
        self.carried = self.annotated(new, self.profile)

    def assert_as_fresh(self, tolerance: float = 0) -> None:
        self.assertTrue(any(map(weights, self.fresh.values())))
        for name, body in self.fresh.items():
            expected, actual = sum(weights(body), []), sum(weights(self.carried[name]), [])
            self.assertEqual(len(actual), len(expected), name)
            for want, got in zip(expected, actual):
                self.assertAlmostEqual(got, want, delta=tolerance * max(expected), msg=f"{name}: {actual} {expected}")


class EditTest(CarryTest):
    def test_added_check(self) -> None:
        for flags in (), ("-g",):
            with self.subTest(flags=flags):
                self.carry(WORK + LOOP, WORK.replace("{ if", "{ if (n < 0) return; if", 1) + LOOP, *flags)
                self.assert_as_fresh(0.01)
                self.assertGreater(min(weights(self.carried["work"])[0]), 0, "the new way out is cold by a guess")

    def test_inverted_condition_keeps_the_hash_but_not_the_counts(self) -> None:
        flipped = WORK.replace("n % 10 == 0", "n % 10 != 0")
        swapped = flipped.replace("rare(n); else common(n)", "common(n); else rare(n)")
        for after in flipped, swapped:
            with self.subTest(after=after):
                self.carry(WORK + LOOP, after + LOOP)
                self.assert_as_fresh()

    def test_rename_with_an_edit(self) -> None:
        after = (WORK + LOOP).replace("work", "labour").replace("sink = i;", "sink = i; if (n == -5) rare(0);")
        self.carry(WORK + LOOP, after)
        self.assertEqual(weights(self.carried["labour"])[:2], weights(self.fresh["labour"])[:2])

    def test_code_moves_between_caller_and_callee(self) -> None:
        inlined = WORK.replace("KEEP", "static") + LOOP
        for before, after in (WORK + LOOP, inlined), (inlined, WORK + LOOP):
            with self.subTest(after=after):
                self.carry(before, after)
                self.assert_as_fresh()

    def test_new_function_gets_counts_from_its_callers(self) -> None:
        added = "KEEP void added(int n) { for (int i = 0; i < 40; i++) other = i * n; } KEEP void unused(void) {}"
        self.carry(WORK + LOOP, added + WORK.replace("{ if", "{ added(n); if", 1) + LOOP)
        self.assert_as_fresh(0.01)
        self.assertNotIn("function_entry_count", self.carried["unused"])

    def test_changed_code_stays_cold_only_if_nothing_can_call_it(self) -> None:
        def version(body: str, guarded: str, more: str) -> str:
            names = "uncalled", "behind_a_branch", "called_now", "in_a_table", "passed_on"
            return "".join(f"KEEP void {name}(int n) {{ {body} }}" for name in names) + (
                "void (*volatile hook)(int) = common;"
                "KEEP void same(int n) { if (n < 0) behind_a_branch(n); hook(n); }"
                f"KEEP void work(int n) {{ same(n); {guarded} }} {LOOP} {more}"
            )

        guarded = "if (n == -1) called_now(n); if (n == -2) hook = passed_on;"
        more = "void (*table[])(int) = {in_a_table}; KEEP void exported(int n) { if (n) sink = n; }"
        self.carry(version("sink = n;", "", ""), version("if (n & 1) sink = n;", guarded, more))
        cold = {name for name, body in self.carried.items() if ENTRY.findall(body) == ["0"]}
        self.assertEqual(cold, {"uncalled", "behind_a_branch", "rare"})

    def test_new_loops_with_early_exits_do_not_outweigh_the_rest(self) -> None:
        search = "for (int k = 0; k < 100; k++) { if (other == k) break; sink = k; }"
        added = f"KEEP void added(int n) {{ while (sink < n) {{ if (other & 1) {search} sink++; }} }}"
        self.carry(WORK + LOOP, added + WORK + LOOP.replace("return", "added(0); return"))
        self.assertLess(max(sum(weights(self.carried["added"]), [0])), 100)

    def test_counts_do_not_leave_through_a_new_abort(self) -> None:
        before = "volatile int odd = 0; KEEP void work(int n) { if (n % 2 == odd) rare(n); common(n); }" + LOOP
        fail = "KEEP _Noreturn void fail(int n) { sink = n; __builtin_abort(); }"
        self.carry(before, fail + before.replace("odd = 0", "odd = 7").replace("rare(n)", "fail(n)"))
        self.assert_as_fresh(0.01)

    def test_switch_with_renumbered_cases_and_a_guard(self) -> None:
        before = """KEEP void work(int n) { switch (n) {
            case A: rare(1); break; case B: common(2); break; case C: sink = other * 3; break; case D: rare(4); } }
            int main(void) { for (int i = 0; i < 3000; i++) work(i % 2 ? A : i % 3 ? B : i % 5 ? C : D); return 0; }"""
        self.carry("enum { A, B, C, D };" + before, "enum { D = 1, C, A, B };" + before)
        self.assertEqual(weights(self.carried["work"]), weights(self.fresh["work"]))
        guarded = before.replace("{ switch", "{ if (n == B) other = 7; sink = 1; switch")
        self.carry("enum { A, B, C, D };" + before, "enum { A, B, C, D };" + guarded)
        self.assert_as_fresh()

    def test_call_targets_and_sizes(self) -> None:
        before = """char from[64], to[64]; void (*volatile table[2])(int) = {rare, common};
            KEEP void work(int n) { table[n % 4 != 0](n); memcpy(to, from, n % 5 ? 8 : 3 + sink % 1); }""" + LOOP
        self.carry(before, before.replace("{ table", "{ if (n > 9999) sink = 1; table"))
        profiles = [re.findall(r'!"VP"[^}]*', side["work"]) for side in (self.carried, self.fresh)]
        self.assertEqual(len(profiles[1]), 2)
        self.assertEqual(profiles[0], profiles[1])

    def test_cpp_names(self) -> None:
        source = """namespace lib { inline namespace VERSION {
            template <class T> KEEP T step(T n PARAMETER) { if (n % 4) common(n); else rare(n); return n + 1; } } }
            template <class F> KEEP void each(int count, F f) { for (int i = 0; i < count; i++) f(i); }
            int main() { LAMBDA
                each(900, [](int i) { if (i % 9) lib::step(i); else lib::step((long)i * 4); });
                return 0; }"""

        def version(name: str, parameter: str, added: str) -> str:
            return source.replace("VERSION", name).replace("PARAMETER", parameter).replace("LAMBDA", added)

        after = version("v2", ", int = 0", "if (sink == 77) each(5, [](int i) { other = i; });")
        self.carry(version("v1", "", ""), after, suffix=".cpp")
        hot = [name for name, body in self.fresh.items() if weights(body) and name != "main"]
        self.assertEqual(len(hot), 3)
        for name in hot:
            self.assertEqual(weights(self.carried[name]), weights(self.fresh[name]), name)

    def test_newer_compiler(self) -> None:
        self.carry(WORK + LOOP, WORK + LOOP, release=14)
        self.assert_as_fresh()

    def test_unrelated_program(self) -> None:
        other = "__attribute__((noinline)) long f(long n) { while (n > 1) n = n & 1 ? 3 * n + 1 : n / 2; return n; }"
        old = self.shaped(self.train("old", PRELUDE + WORK + LOOP))
        new = self.train("new", other + "int main(int n) { return !f(n); }")
        carried = self.merge("carried.profdata", old, f"--rekey-to={new}")
        self.assertIn("nothing was carried", self.messages)
        self.assertEqual(carried.read_bytes(), old.read_bytes())


class FileTest(CarryTest):
    def setUp(self) -> None:
        super().setUp()
        self.ir = self.train("old", PRELUDE + WORK + LOOP)
        self.profile = self.shaped(self.ir)

    def test_llvm_reads_the_same_counts(self) -> None:
        plain = self.merge("plain.profdata", f"{self.ir}.profraw")
        self.assertLess(self.profile.stat().st_size, 3 * plain.stat().st_size)
        listings = [run(llvm("llvm-profdata"), "merge", "--text", path).stdout for path in (self.profile, plain)]
        self.assertEqual(listings[0], listings[1])
        self.assertEqual(self.merge("again.profdata", "--drop-shapes", self.profile).read_bytes(), plain.read_bytes())

    def test_shapes_survive_merges(self) -> None:
        run_again = f"{self.ir}.profraw"
        summed = self.merge("summed.profdata", run_again, self.profile, "--sparse")
        expected = self.merge("expected.profdata", run_again, run_again, f"--trained-on={self.ir}", "--sparse")
        self.assertEqual(summed.read_bytes(), expected.read_bytes())

    def test_both_flags_at_once(self) -> None:
        new = self.train("new", PRELUDE + WORK.replace("{ if", "{ if (n < 0) return; if", 1) + LOOP)
        at_once = self.merge("once.profdata", f"{self.ir}.profraw", f"--trained-on={self.ir}", f"--rekey-to={new}")
        self.assertEqual(at_once.read_bytes(), self.merge("two", self.profile, f"--rekey-to={new}").read_bytes())
        self.assertEqual(at_once.read_bytes(), self.merge("same.profdata", at_once, f"--rekey-to={new}").read_bytes())

    def test_bad_shapes_say_how_to_drop_them(self) -> None:
        whole = self.profile.read_bytes()
        version = whole.index(b"pgoshape") + 8
        for contents, cause in (
            (whole[:-9], "truncated or damaged"),
            (whole[:-20] + bytes(4) + whole[-16:], "truncated or damaged"),
            (whole[:version] + struct.pack("<I", 2) + whole[version + 4 :], "their version is 2"),
        ):
            bad = self.write("bad.profdata", contents)
            message = run(ours("profdata"), "merge", bad, "-o", self.scratch / "out", status=1).stderr
            self.assertRegex(message, f"bad.profdata: shapes: {cause}.*--drop-shapes")
            self.merge("out", "--drop-shapes", bad)

    def test_wrong_code_is_named(self) -> None:
        other = self.write("other.ll", "define void @f() {\n  ret void\n}\n")
        done = run(ours("profdata"), "merge", self.profile.with_suffix(".profraw"), f"--trained-on={other}", "-o",
                   self.scratch / "out", status=1)
        self.assertIn("--trained-on: no function that ran is in this code", done.stderr)


class FitTest(CarryTest):
    def test_pgo_opt_carries_and_says_so(self) -> None:
        self.carry(WORK + LOOP, WORK.replace("{ if", "{ if (n < 0) return; if", 1) + LOOP)
        (module,) = (self.scratch / "new").glob("*.ll.lz4")
        use: list[Word] = [ours("opt"), module, "-S", "-passes=pgo-instr-use"]
        use.append(f"-pgo-test-profile-file={self.scratch / 'old.profdata'}")
        done = run(*use)
        self.assertRegex(done.stderr, "note: .*carried the profile.* 1 fitted")
        self.assertEqual(weights(functions(done.stdout)["work"]), weights(self.carried["work"]))
        as_it_is = functions(run(*use, "-carry-profile=false").stdout)
        self.assertEqual(weights(as_it_is["work"]), [])

    def test_clang_with_thin_lto(self) -> None:
        main = self.write("main.c", "void work(int);" + LOOP)
        profile = self.shaped(self.train("old", PRELUDE + WORK, main))
        self.write("app.c", PRELUDE + WORK.replace("{ if", "{ if (n < 0) return; if", 1))
        clang: list[Word] = [llvm("clang"), "-O2", "-flto=thin", f"-fprofile-use={profile}"]
        self.assertIn("hash mismatch", run(*clang, "-c", self.scratch / "app.c", cwd=self.scratch).stderr)
        summaries = set()
        for name in "app", "main":
            command = [ours("capture"), "--fit", *clang, "-Werror", "-MD", "-c", self.scratch / f"{name}.c"]
            self.assertEqual(run(*command, cwd=self.scratch).stderr, "")
            self.assertNotIn("/proc/", (self.scratch / f"{name}.d").read_text())
            text = run(llvm("llvm-dis"), self.scratch / f"{name}.o", "-o", "-").stdout
            summaries.add(tuple(re.findall(r'!"(?:Total|Max)Count", i64 \d+|i32 \d+, i64 \d+, i32 \d+', text)))
            self.assertTrue(weights(functions(text)["work" if name == "app" else "main"]))
        self.assertEqual([len(summary) > 16 for summary in summaries], [True])
        run(ours("capture"), "--fit", *clang, "-fuse-ld=lld", "app.o", "main.o", cwd=self.scratch)
        run(self.scratch / "a.out")

    def test_files_with_little_to_carry_draw_no_warning(self) -> None:
        idle = "void idle(int n) { EDIT }"
        files = [self.write("idle.c", idle.replace("EDIT", "")), self.write("main.c", "void work(int);" + LOOP)]
        profile = self.shaped(self.train("old", PRELUDE + WORK, *files))
        self.write("idle.c", "extern volatile int sink;" + idle.replace("EDIT", "while (n--) sink = n;"))
        self.write("main.c", "void work(int), rare(int); int main(int n, char **v) { if (*v) rare(n); }")
        for file in files:
            clang: list[Word] = [llvm("clang"), "-O2", f"-fprofile-use={profile}", "-Werror", "-c", file]
            self.assertIn("hash mismatch", run(*clang, cwd=self.scratch, status=1).stderr)
            self.assertEqual(run(ours("capture"), "--fit", *clang, cwd=self.scratch).stderr, "")

    def test_cargo_after_a_new_version_and_an_edit(self) -> None:
        source = """#[inline(never)] fn collatz<T: Into<u64>>(n: T) -> u64 { let (mut n, mut steps) = (n.into(), 0);
            CHECK while n != 1 { if n % 2 == 0 { n /= 2 } else { n = std::hint::black_box(3 * n + 1) }
            steps += 1 } steps }
            fn main() { std::hint::black_box((1..2000u32).map(collatz).sum::<u64>() + collatz(27u8)); }"""
        (self.scratch / "src").mkdir()
        ir, profile = self.scratch / "old", self.scratch / "old.profdata"

        def build(version: int, check: str, flags: str, **env: str) -> str:
            self.write("Cargo.toml", f'[package]\nname = "app"\nversion = "{version}.0.0"\nedition = "2021"\n')
            self.write("src/main.rs", source.replace("CHECK", check))
            env.update(RUSTC_WRAPPER=str(ours("capture")), RUSTFLAGS=flags)
            return run("cargo", "build", "--release", "--offline", cwd=self.scratch, env=env).stderr

        build(1, "", "-Cprofile-generate", PGO_CAPTURE_DIR=str(ir))
        run(self.scratch / "target/release/app", env={"LLVM_PROFILE_FILE": f"{ir}.profraw"})
        self.shaped(ir)
        flags = f"-Cprofile-use={profile} --emit=llvm-ir"
        self.assertNotIn("warning", build(2, "if n == 0 { return 9; }", flags, PGO_CAPTURE_FIT="1"))
        newest = max(self.scratch.glob("target/release/deps/app-*.ll"), key=os.path.getmtime)
        found = [body for name, body in functions(newest.read_text()).items() if "collatz" in name]
        entries = sorted(int(ENTRY.findall(body)[0]) for body in found)
        self.assertEqual((len(entries), entries[0]), (2, 1))
        self.assertAlmostEqual(entries[1], 1999, delta=40)


class RandomTest(CarryTest):
    """Random functions of every kind of control flow, with counts from random walks."""

    def prepare(self, seed: int) -> tuple[str, Path]:
        text = random_module(seed, 150, 22)
        module = self.write(f"{seed}.ll", text)
        instrumented = run(llvm("opt"), "-passes=pgo-instr-gen", "-S", module).stdout
        counts = self.write("counts.proftext", trained_profile(seed, instrumented))
        return text, self.merge(f"{seed}.profdata", counts, f"--trained-on={module}")

    def use(self, module: Path, profile: Path) -> dict[str, str]:
        done = run(llvm("opt"), "-passes=pgo-instr-use", f"-pgo-test-profile-file={profile}", "-S", module)
        self.assertNotRegex(done.stderr, "hash mismatch|number of counts")
        return functions(done.stdout)

    def test_unchanged_code_keeps_its_counts_under_any_name(self) -> None:
        text, profile = self.prepare(5)
        module = self.scratch / "5.ll"
        self.assertEqual(self.merge("same", profile, f"--rekey-to={module}").read_bytes(), profile.read_bytes())
        names = [found[1] for found in FUNCTION.finditer(text)]
        renamed = self.write("renamed.ll", re.sub(rf"@({'|'.join(names)})\b", r"@moved_\1", text))
        before = self.use(module, profile)
        after = self.use(renamed, self.merge("renamed.profdata", profile, f"--rekey-to={renamed}"))
        found = [name for name in names if weights(after[f"moved_{name}"])]
        self.assertGreater(len(found), 0.8 * sum(bool(weights(before[name])) for name in names))
        same = [name for name in found if weights(after[f"moved_{name}"]) == weights(before[name])]
        self.assertGreater(len(same), 0.97 * len(found))

    def test_any_change_gives_a_valid_profile_on_any_number_of_threads(self) -> None:
        text, profile = self.prepare(3)
        others = {found[1]: found[0] for found in FUNCTION.finditer(random_module(7, 150, 22))}
        text = FUNCTION.sub(lambda found: others[found[1]] if re.search("[0-4]$", found[1]) else found[0], text)
        changed = self.write("changed.ll", text)
        carried = [self.merge(f"j{n}.profdata", profile, f"--rekey-to={changed}", f"-j{n}") for n in (1, 4)]
        self.assertRegex(self.messages, r" [1-9]\d+ fitted")
        self.assertEqual(carried[0].read_bytes(), carried[1].read_bytes())
        self.use(changed, carried[0])


class SampleTest(CarryTest):
    def test_names_follow_the_code(self) -> None:
        names = ["_ZN3lib2v14stepEi", "_ZL5localv.__uniq.111", "gone"]
        text = f"main:90:1\n 1: 40 {names[1]}:40\n 2: {names[0]}:50\n  1: 50\n{names[2]}:7:0\n 1: 7\n"
        profile = self.write("p.txt", text)
        now = ["main", "_ZN3lib2v24stepEi", "_ZL5localv.__uniq.222"]
        module = self.write("m.ll", "".join(f"define void @{name}() {{\n  ret void\n}}\n" for name in now))
        carried = self.merge("out.txt", "--sample", "--text", profile, f"--rekey-to={module}")
        self.assertEqual(carried.read_text(), profile.read_text().replace(names[0], now[1]).replace(names[1], now[2]))
        self.assertIn("found 3 of the profile's 4 names in the code, 2 of them changed", self.messages)
