"""pgo-report why on builds that pgo-capture recorded, with the finished programs as the judges."""

import json
import re
import shutil
import tempfile
import unittest
from pathlib import Path
from typing import Any

from harness import Word, llvm, ours, run

STEPS = "".join(f"v = {2 * i + 3}u * v + {i}u; sink = v;" for i in range(60))
SOURCES = {
    "lib.c": f"""
        volatile unsigned sink;
        static inline unsigned mix(unsigned v) {{ {STEPS} return v; }}
        unsigned grown(unsigned v) {{ return mix(mix(mix(mix(mix(mix(mix(mix(v)))))))); }}
        unsigned medium(unsigned v) {{ {STEPS[: len(STEPS) // 3].rpartition("v = ")[0]} return v; }}
        unsigned small(unsigned v) {{ sink = v; return v + 1; }}
        unsigned jumps(unsigned v) {{
            static void *const to[] = {{&&a, &&b, &&c}};
            goto *to[v % 3];
        a:  sink = 1; goto *to[1 + sink % 2];
        b:  sink = 2; return v;
        c:  return v + 2;
        }}
        unsigned target(unsigned v) {{ return v ^ sink; }}
        """,
    "main.c": """
        unsigned grown(unsigned), medium(unsigned), small(unsigned), jumps(unsigned), target(unsigned);
        unsigned (*volatile pointer)(unsigned) = target;
        int main(void) {
            unsigned v = 1;
            for (int i = 0; i < 100000; i++) {
                v = grown(v + i);
                v = small(v);
                v = jumps(v);
                v = pointer(v);
                if (i % 1000 == 0)
                    v = medium(v);
            }
            return v == 7;
        }
        """,
    "other.c": "unsigned small(unsigned);\nint main(int count, char **words) { return small(count); }\n",
}
CALLEES = "grown", "medium", "small", "jumps", "target"
EARLY_INLINING = "-mllvm", "-inline-savings-multiplier=1000"


def called_by(program: Path, caller: str) -> set[str]:
    code = run(llvm("llvm-objdump"), "-d", f"--disassemble-symbols={caller}", program).stdout
    return set(re.findall(r"\tcall\w*\s.*<([^+>]+)>", code))


class RecordedBuild(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="pgokit-")
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)

    def setUp(self) -> None:
        shutil.rmtree(self.folder / "ir", ignore_errors=True)

    def capture(self, *command: Word) -> None:
        done = run(ours("capture"), "--dir", "ir", *command, cwd=self.folder)
        self.assertEqual((done.stdout, done.stderr), ("", ""))

    def why(self, function: str, *words: Word) -> Any:
        done = run(ours("report"), "why", function, "--json", "-p", "p.profdata", "ir", *words, cwd=self.folder)
        self.assertEqual(done.stderr, "")
        return json.loads(done.stdout)

    def steps(self, report: Any) -> dict[str, dict[str, Any]]:
        return {call["callee"]["name"]: {step["step"]: step for step in call["steps"]} for call in report["calls"]}


class ClangTest(RecordedBuild):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        for name, text in SOURCES.items():
            (cls.folder / name).write_text(text)
        run(llvm("clang"), "-O2", "-fprofile-generate", "main.c", "lib.c", "-o", "train", cwd=cls.folder)
        run(cls.folder / "train", env={"LLVM_PROFILE_FILE": str(cls.folder / "run.profraw")})
        run(llvm("llvm-profdata"), "merge", "run.profraw", "-o", "p.profdata", cwd=cls.folder)

    def build(self, *flags: str, links: bool = True) -> list[Word]:
        """Returns the command that links `app`."""
        clang: list[Word] = [llvm("clang"), "-O2", "-w", "-fprofile-use=p.profdata", *flags]
        for source in SOURCES:
            self.capture(*clang, *(EARLY_INLINING if source == "lib.c" else ()), "-c", source)
        (self.folder / "libwork.a").unlink(missing_ok=True)
        run(llvm("llvm-ar"), "rc", "libwork.a", "lib.o", cwd=self.folder)
        link = [*clang, "-fuse-ld=lld", "main.o", "-L.", "-lwork", "-o", "app"]
        if links:
            self.capture(*clang, "-fuse-ld=lld", "other.o", "libwork.a", "-o", "other")
            self.capture(*link)
        return link

    def assert_true_of_program(self, report: Any) -> None:
        remaining = called_by(self.folder / "app", "main")
        for callee in CALLEES:
            with self.subTest(callee):
                steps = self.steps(report)[callee]
                self.assertEqual(steps["inlining"]["done"], callee not in remaining)
                self.assertTrue(all(step["recorded"] for step in steps.values()), steps)

    def test_thinlto(self) -> None:
        link = self.build("-g", "-flto=thin")
        captured = (self.folder / "app").read_bytes()
        report = self.why("main", "--trials=20")
        self.assertEqual((report["program"], report["lto"]), ("app", "thin"))
        self.assert_true_of_program(report)
        steps = self.steps(report)
        self.assertGreater(steps["grown"]["import"]["size"], 1000)
        self.assertTrue(steps["target"]["promotion"]["done"])
        self.assertRegex(steps["jumps"]["import"]["reason"], "computed goto; no flag changes that")

        run(*link, cwd=self.folder)
        self.assertEqual((self.folder / "app").read_bytes(), captured)
        (refusal,) = (step for step in steps["medium"].values() if step["flags"] and not step["done"])
        self.assertTrue(refusal["flags_confirmed"] and refusal["flags_for_link"])
        self.assertEqual((refusal["price"]["scope"], refusal["price"]["other_calls"]), ("program", 0))
        self.capture(*link, *(f"-Wl,-mllvm,{flag}" for flag in refusal["flags"]))
        followed = self.why("main", *refusal["flags"])
        self.assert_true_of_program(followed)
        self.assertTrue(self.steps(followed)["medium"][refusal["step"]]["done"])

        what_if = self.why("main", "-import-instr-limit=0")
        self.assertFalse(any(step["recorded"] for call in what_if["calls"] for step in call["steps"]))
        self.assertFalse(self.steps(what_if)["small"]["import"]["done"])

    def test_other_ways_to_build(self) -> None:
        for flags in ["-flto=thin"], ["-g", "-flto"], ["-g", "-flto=thin", "-fsave-optimization-record"]:
            with self.subTest(flags):
                self.build(*flags)
                self.assert_true_of_program(self.why("main", "--trials=0"))

    def test_behind_other_launchers(self) -> None:
        link = self.build("-flto=thin", links=False)
        for _ in "first", "with every back end up to date":
            self.capture("env", "A=1", ours("lto"), "link", "-j", "1", "-work-dir", "work", *link)
            self.assert_true_of_program(self.why("main", "--trials=0"))

    def test_what_the_compile_has_done_away_with(self) -> None:
        (self.folder / "one.c").write_text("""
            void outside(int);
            __attribute__((always_inline)) static int gone(int x) { return x + 1; }
            void shared(int x) { outside(x); }
            int main(void) { for (int i = 0; i < 100000; i++) shared(gone(i)); }""")
        (self.folder / "two.c").write_text("volatile int s; __attribute__((noinline)) void outside(int x) { s = x; }")
        clang: list[Word] = [llvm("clang"), "-O2", "-g", "-mllvm", "-preinline-threshold=-100", "-Qunused-arguments"]
        run(*clang, "one.c", "two.c", "-fprofile-generate=runs", "-o", "one", cwd=self.folder)
        run("./one", cwd=self.folder)
        run(llvm("llvm-profdata"), "merge", "runs", "-o", "one.profdata", cwd=self.folder)
        clang += ["-flto=thin", "-fprofile-use=one.profdata"]
        self.capture(*clang, "-c", "one.c", "two.c")
        self.capture(*clang, "one.o", "two.o", "-fuse-ld=lld", "-rdynamic", "-o", "one")
        why = ours("report"), "why", "-p", "one.profdata", "ir", "--trials=0"
        said = run(*why[:2], "outside", *why[2:], cwd=self.folder).stdout
        self.assertRegex(said, r" \d  shared .* 100,000 in training")
        self.assertNotIn("never got here", said)
        self.assertNotIn("imported with", said, "the callee is noinline, as well as too large for a cold call")
        self.assertIn("Decisions are those that the build recorded", said, "though two.c calls nothing")
        self.assertRegex(run(*why[:2], "gone", *why[2:], cwd=self.folder, status=1).stderr, "ask about .*one.c:main")

    def test_specialised_copies(self) -> None:
        self.capture(*self.build("-flto=thin", links=False))
        refusal = "0:0 'small' not inlined into 'main' because too costly to inline (cost=4000, threshold=3000)\n"
        in_copy = "0:0 'small' inlined into 'main.specialized.1' with (cost=always): benefit over cost\n"
        for record, is_inlined in (refusal + in_copy, False), (in_copy, True):
            next(self.folder.glob("ir/.build/app-*1.decisions.lz4")).write_text(record)
            step = self.steps(self.why("main", "--trials=0"))["small"]["inlining"]
            self.assertEqual((step["done"], step["recorded"]), (is_inlined, True))

    def test_fitted_profile(self) -> None:
        (self.folder / "edited").mkdir()
        (self.folder / "edited/main.c").write_text(SOURCES["main.c"].replace("v = small(v);", "if (v) v = small(v);"))
        clang: list[Word] = [llvm("clang"), "-O2", "-c", "-o", "fit.o"]
        run(ours("capture"), "--dir=trained", *clang, "-fprofile-generate", "main.c", cwd=self.folder)
        run(ours("profdata"), "merge", "run.profraw", "--trained-on=trained", "-o", "s.profdata", cwd=self.folder)
        for flags in ["--fit=false"], ["--fit"]:
            self.capture(*flags, *clang, "-w", "-fprofile-use=s.profdata", "edited/main.c")
            said = run(ours("report"), "why", "main", "-p", "s.profdata", "ir", cwd=self.folder).stdout
            self.assertEqual("--fit carried" in said, flags == ["--fit"], said)
            self.assertIn("Decisions are those that the build recorded", said)
        (self.folder / "flags.cfg").write_text("-g -grecord-gcc-switches\n")
        self.capture("--fit", *clang, "--config", "./flags.cfg", "-fprofile-use=s.profdata", "edited/main.c")
        self.assertNotIn(b"ir-dump-directory", (self.folder / "fit.o").read_bytes())

    def test_flags_of_the_release(self) -> None:
        self.capture(llvm("clang"), "-O2", "-w", "-fprofile-generate", "-c", "main.c")
        for release, flags in (22, ["-icp-allow-decls=true"]), (21, []):
            step = self.steps(self.why("main", f"--llvm-version={release}"))["target"]["promotion"]
            self.assertEqual(step["flags"], flags)
        self.assertIn("LLVM 21 has no flag", step["reason"])

    def test_without_lto(self) -> None:
        clang: list[Word] = [llvm("clang"), "-O2", "-g", "-fprofile-use=p.profdata"]
        self.capture(*clang, "main.c", "lib.c", "-o", "app")
        report = self.why("main")
        self.assertEqual((report["program"], report["lto"]), ("app", "none"))
        small = self.steps(report)["small"]
        self.assertEqual([(step["done"], step["recorded"]) for step in small.values()], [(False, True)] * 2)
        self.assertTrue(all(step["recorded"] for step in self.steps(self.why("grown"))["mix"].values()))

    def test_a_source_compiled_twice(self) -> None:
        clang: list[Word] = [llvm("clang"), "-O2", "-g", "-w", "-flto=thin", "-fprofile-use=p.profdata"]
        for name, flags in ("a", []), ("b", ["-fPIC"]):
            for source in "main", "lib":
                self.capture(*clang, *flags, "-c", f"{source}.c", "-o", f"{name}-{source}.o")

        def page(*words: str) -> str:
            return run(ours("report"), "html", "-p", "p.profdata", "ir", *words, cwd=self.folder).stdout

        for name in "ab":
            self.capture(*clang, "-fuse-ld=lld", f"{name}-main.o", f"{name}-lib.o", "-o", "app")
            self.assert_true_of_program(self.why("main", "--trials=0"))
            self.assertNotIn("not in the same link", page())
        self.capture(*clang, "-fuse-ld=lld", "a-main.o", "a-lib.o", "-o", "second")
        for program in "app", "second":
            self.assertEqual(self.why("mix", "--trials=0", f"--program={program}")["program"], program)
            self.assertNotIn("not in the same link", page(f"--program={program}"))

    def test_several_programs(self) -> None:
        for links, programs in (False, ("main.c", "other.c")), (True, ("app", "other")):
            self.build("-flto=thin", links=links)
            likeliest, other = self.why("small"), self.why("small", f"--program={programs[1]}")
            self.assertEqual((likeliest["program"], other["program"]), programs)
            self.assertEqual([Path(call["module"]).name[:6] for call in likeliest["callers"]], ["main.c"])
            self.assertEqual([Path(call["module"]).name[:7] for call in other["callers"]], ["other.c"])
        words = "why", "small", "--program=x", "-p", "p.profdata", "ir"
        refused = run(ours("report"), *words, cwd=self.folder, status=1)
        self.assertIn("there is no program 'x'; there are: app, other", refused.stderr)


class RustTest(RecordedBuild):
    def test_crates_and_codegen_units(self) -> None:
        (self.folder / "steps.rs").write_text(
            """
            pub mod inner { pub fn step(n: u64) -> u64 { std::hint::black_box(n).rotate_left(3) ^ mixed(n) }
                            #[inline(never)] pub fn mixed(n: u64) -> u64 { std::hint::black_box(n) * 3 } }
            pub mod outer { pub fn walk(n: u64) -> u64 { (0..n % 9).fold(0, |sum, i| sum ^ crate::inner::step(i)) } }
            """
        )
        (self.folder / "app.rs").write_text(
            "#[no_mangle] #[inline(never)] fn work() -> u64 { (0..9000).map(steps::outer::walk).sum() }\n"
            "fn main() { std::process::exit((work() == 1) as i32) }\n"
        )
        library = ["rustc", "-O", "--edition=2021", "-Ccodegen-units=16", "--crate-type=lib", "steps.rs"]
        program = ["rustc", "-O", "--edition=2021", "--crate-type=bin", "app.rs", "--extern=steps=libsteps.rlib"]
        for command in library, program:
            run(*command, "-Cprofile-generate", cwd=self.folder)
        run(self.folder / "app", env={"LLVM_PROFILE_FILE": str(self.folder / "run.profraw")})
        run(llvm("llvm-profdata"), "merge", "run.profraw", "-o", "p.profdata", cwd=self.folder)
        for command in library, program:
            self.capture(*command, "-Cprofile-use=p.profdata")

        across = self.steps(self.why("work"))["steps::outer::walk"]
        self.assertRegex(across["import"]["reason"], "another crate")
        self.assertEqual((across["inlining"]["done"], across["inlining"]["recorded"]), (False, True))
        within = self.steps(self.why("walk"))
        outcomes = {name: (steps["inlining"]["done"], steps["inlining"]["recorded"]) for name, steps in within.items()}
        self.assertEqual(outcomes["steps::inner::mixed"], (False, True))
        self.assertEqual(outcomes["steps::inner::step"], (True, True))
