"""The commands in docs/getting-started.md work as they are written."""

import os
import re

from harness import ROOT, DifferentialTest, llvm, ours, run

PROJECT = {
    "app.c": """
        #include <stdio.h>
        __attribute__((noinline)) static int steps(long n) {
            int count = 0;
            for (; n != 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
            return count;
        }
        int main(void) { long sum = 0; for (long n = 1; n < 10000; n++) sum += steps(n); printf("%ld\\n", sum); }
    """,
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(app C)\nadd_executable(app app.c)\n",
    "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\n[[bin]]\nname = "app"\npath = "app.rs"\n',
    "app.rs": 'fn main() { println!("{}", std::env::args().map(|word| word.len()).sum::<usize>()); }',
}


class GettingStarted(DifferentialTest):
    def follow(self, *headings: str) -> str:
        page = (ROOT / "docs" / "getting-started.md").read_text()
        section = "".join(page.split(f"## {heading}\n")[1].split("\n## ")[0] for heading in headings)
        for name, contents in PROJECT.items():
            self.write(name, contents)
        path = os.pathsep.join([str(ours("opt").parent), str(llvm("clang").parent), os.environ["PATH"]])
        commands = "".join(re.findall(r"^```sh\n(.*?)^```", section, re.M | re.S))
        printed = run("bash", "-euo", "pipefail", "-c", commands, cwd=self.scratch, env={"PATH": path}).stdout
        self.assertIn("Applied: 100% of the counts", printed)
        return printed

    def test_clang(self) -> None:
        self.assertRegex(self.follow("With clang alone"), r"Hot: .*\n.*\n.* steps ")
        self.assertIn("<html", (self.scratch / "report.html").read_text())

    def test_cmake(self) -> None:
        self.follow("With CMake", "In CI")

    def test_cargo(self) -> None:
        self.follow("With Cargo", "In CI")
