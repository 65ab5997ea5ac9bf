"""pgo-report and the repairs on whole builds that went through pgo-capture, with the stock compilers as the judges."""

import json
import re
import shlex
import shutil
from pathlib import Path
from typing import Any

from harness import DifferentialTest, llvm, ours, run

CMAKE_PROJECT = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.20)
        project(shapes C CXX)
        add_executable(shapes main.c left/step.c right/step.c sum.cpp max.cpp)
        """,
    "main.c": """
        int (*left(void))(int), (*right(void))(int), sum(int), max(int);
        int main(void) {
            unsigned total = 0;
            for (int i = 0; i < 1000; i++)
                total += (i % 10 ? left() : right())(i) + sum(i) + max(i);
            return total == 1;
        }
        """,
    **{
        f"{side}/step.c": f"""
            static volatile int sink;
            static int step(int n) {{
                for (int i = 0; i < n % {rounds}; i++)
                    sink += n;
                if (n % 3 == 0)
                    sink = 0;
                return sink;
            }}
            int (*{side}(void))(int) {{ return step; }}
            """
        for side, rounds in (("left", 40), ("right", 7))
    },
    "shared.h": """
        __attribute__((noinline)) inline int digits(int n) {
            int count = 0;
            for (; n; n /= 10)
                count++;
            return count;
        }
        """,
    "sum.cpp": '#include "shared.h"\nextern "C" int sum(int n) { return digits(n) + n; }\n',
    "max.cpp": '#include "shared.h"\nextern "C" int max(int n) { return digits(n) * n; }\n',
}

CARGO_PROJECT = {
    "Cargo.toml": """
        [package]
        name = "app"
        version = "0.1.0"
        edition = "2021"
        [dependencies]
        steps = { path = "steps" }
        """,
    "src/main.rs": """
        fn main() {
            let total: u64 = (1..2000).map(|n| std::hint::black_box(steps::collatz as fn(u64) -> u64)(n)).sum();
            std::process::exit((total == 1) as i32);
        }
        """,
    "steps/Cargo.toml": '[package]\nname = "steps"\nversion = "0.1.0"\nedition = "2021"\n',
    "steps/src/lib.rs": """
        #[inline(never)]
        pub fn collatz(mut n: u64) -> u64 {
            let mut steps = 0;
            while n != 1 {
                n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
                steps += 1;
            }
            steps
        }
        """,
}

WARN_MISSING = "-pgo-warn-missing-function"


class BuildTest(DifferentialTest):
    def lay_out(self, name: str, files: dict[str, str]) -> Path:
        for path, text in files.items():
            (self.scratch / name / path).parent.mkdir(parents=True, exist_ok=True)
            self.write(f"{name}/{path}", text)
        return self.scratch / name

    def train(self, program: Path) -> None:
        self.profile = self.scratch / "trained.profdata"
        run(program, env={"LLVM_PROFILE_FILE": str(self.scratch / "run.profraw")})
        run(llvm("llvm-profdata"), "merge", self.scratch / "run.profraw", "-o", self.profile)

    def stale(self, ir: Path, profile: Path | None = None) -> Any:
        return json.loads(run(ours("report"), "stale", "--json", "--profile", profile or self.profile, ir).stdout)

    def share_of(self, pattern: str) -> float:
        """By llvm-profdata's listing."""
        listing = run(llvm("llvm-profdata"), "merge", "--text", self.profile, "-o", "-").stdout
        records = re.findall(r"^(.*)\n# Func Hash:\n(?:.*\n){3}# Counter Values:\n([\d\n]+)", listing, re.MULTILINE)
        sums = [(name, sum(map(int, counters.split()))) for name, counters in records]
        return 100 * sum(count for name, count in sums if re.search(pattern, name)) / sum(count for _, count in sums)

    def assert_loses_nothing(self, report: Any) -> None:
        self.assertEqual((report["applied"]["percent"], report["lost_functions"], report["repair"]), (100, [], None))

    def assert_loses(self, report: Any, cause: str, pattern: str) -> None:
        self.assertEqual(list(report["causes"]), [cause])
        self.assertGreater(report["lost"]["percent"], 10)
        self.assertAlmostEqual(report["lost"]["percent"], self.share_of(pattern), places=3)

    def repair(self, report: Any) -> Path:
        run(ours("profdata"), *shlex.split(report["repair"])[1:], cwd=self.scratch)
        return self.scratch / "repaired.profdata"


class CMakeTest(BuildTest):
    def build(self, source: Path, flags: str) -> tuple[Path, str]:
        """Returns the captured IR and the compiler's messages."""
        build, ir = source / "build", source / "ir"
        for folder in build, ir:
            shutil.rmtree(folder, ignore_errors=True)
        settings = []
        for language, compiler in ("C", "clang"), ("CXX", "clang++"):
            settings += [
                f"-DCMAKE_{language}_COMPILER={llvm(compiler)}",
                f"-DCMAKE_{language}_COMPILER_WORKS=1",
                f"-DCMAKE_{language}_ABI_COMPILED=1",
                f"-DCMAKE_{language}_COMPILER_LAUNCHER={ours('capture')};--dir;{ir}",
                f"-DCMAKE_{language}_FLAGS=-O2 -g {flags}",
            ]
        run("cmake", "-GNinja", "-S", source, "-B", build, *settings)
        return ir, run("cmake", "--build", build).stdout

    def use(self, source: Path, profile: Path) -> tuple[Path, str]:
        return self.build(source, f"-fprofile-use={profile} -Xclang -mllvm -Xclang {WARN_MISSING}")

    def setUp(self) -> None:
        super().setUp()
        self.source = self.lay_out("old tree", CMAKE_PROJECT)
        self.ir, _ = self.build(self.source, "-fprofile-generate")
        self.train(self.source / "build" / "shapes")

    def test_fresh_and_edited(self) -> None:
        fresh = self.stale(self.ir)
        self.assert_loses_nothing(fresh)
        self.assertEqual((fresh["modules"], fresh["unprofiled_functions"]), (5, []))
        self.assertEqual(fresh["applied"]["count"], fresh["profile"]["total_count"])

        step = self.source / "left" / "step.c"
        step.write_text(step.read_text().replace("return sink;", "while (sink > 9999) sink /= 2;\nreturn sink;"))
        ir, messages = self.use(self.source, self.profile)
        self.assertEqual(messages.count("hash mismatch"), 1)
        edited = self.stale(ir)
        self.assert_loses(edited, "changed_control_flow", "left/step.c;step")
        self.assertEqual([(lost["name"], lost["line"]) for lost in edited["lost_functions"]], [("step", 3)])
        self.assertIsNone(edited["repair"])

    def test_moved_tree(self) -> None:
        moved = self.source.rename(self.scratch / "new tree")
        ir, messages = self.use(moved, self.profile)
        self.assertEqual(messages.count("no profile data available"), 2)
        report = self.stale(ir)
        self.assert_loses(report, "moved_source_path", ";step")
        self.assertIn(f"--prefix-map={self.source}={moved}", shlex.split(report["repair"]))
        repaired = self.repair(report)
        self.assert_loses_nothing(self.stale(ir, repaired))

        rekeyed = self.scratch / "rekeyed.profdata"
        modules = sorted(ir.glob("*.ll.lz4"))
        run(ours("profdata"), "merge", "--drop-shapes", self.profile, "-o", rekeyed, "--rekey-to", *modules)
        self.assertEqual(rekeyed.read_bytes(), repaired.read_bytes())
        targets = run(llvm("llvm-profdata"), "show", "--function=main", "--ic-targets", rekeyed).stdout
        self.assertRegex(targets, r"new tree/left/step.c;step, +900 .*\n.*new tree/right/step.c;step, +100 ")
        self.assertNotIn("warning", self.use(moved, repaired)[1])


class CargoTest(BuildTest):
    def build(self, source: Path, flags: str) -> tuple[Path, str]:
        ir = source / "ir"
        for folder in source / "target", ir:
            shutil.rmtree(folder, ignore_errors=True)
        env = {
            "PGO_CAPTURE_DIR": str(ir),
            "RUSTC_WRAPPER": str(ours("capture")),
            "RUSTFLAGS": flags,
            "CARGO_TARGET_DIR": str(source / "target"),
        }
        return ir, run("cargo", "build", "--release", "--offline", cwd=source, env=env).stderr

    def use(self, source: Path, profile: Path) -> tuple[Path, str]:
        return self.build(source, f"-Cprofile-use={profile} -Cllvm-args={WARN_MISSING}")

    def test_fresh_and_with_another_crate_hash(self) -> None:
        source = self.lay_out("crate", CARGO_PROJECT)
        ir, _ = self.build(source, f"-Cprofile-generate={self.scratch}")
        self.train(source / "target" / "release" / "app")
        self.assert_loses_nothing(self.stale(ir))

        manifest = source / "steps" / "Cargo.toml"
        manifest.write_text(manifest.read_text().replace("0.1.0", "0.2.0"))
        ir, messages = self.use(source, self.profile)
        missing = re.findall(r"no profile data available for function (\S+)", messages)
        report = self.stale(ir)
        self.assertEqual(report["lost_functions"][0]["name"], "steps::collatz")
        self.assertLessEqual({lost["now"].split(";")[-1] for lost in report["lost_functions"]}, set(missing))
        self.assert_loses(
            report, "rust_symbol_hash", "|".join(re.escape(f["profile_name"]) for f in report["lost_functions"])
        )

        repaired = self.repair(report)
        ir, messages = self.use(source, repaired)
        self.assertNotIn("warning", messages)
        self.assert_loses_nothing(self.stale(ir, repaired))
