"""Input past a limit is refused by name, within a memory cap."""

import subprocess

from harness import DifferentialTest, ours, run

CAP = "prlimit", f"--as={512 << 20}"


class Limits(DifferentialTest):
    def test_lz4_frames_that_unpack_past_the_limit(self) -> None:
        packed = subprocess.run(["lz4", "--no-frame-crc"], input=bytes(64 << 20), capture_output=True, check=True)
        bomb = self.write("bomb.lz4", packed.stdout * 65)
        for command in ((ours("opt"), "-S"), (ours("profdata"), "show")):
            self.assertIn(
                "unpacks to more than the limit of 4294967296 bytes", run(*CAP, *command, bomb, status=1).stderr
            )

    def test_deep_nesting_in_ir(self) -> None:
        depth = 10**6
        cases = {
            "constant": "@g = global i64 " + "add (i64 " * depth + "1" + ", i64 1)" * depth,
            "metadata": "!named = !{" + "!{" * depth + "}" * depth + "}",
            "pointer": "@g = external global i8" + "*" * depth,
            "struct": "".join(f"%t{i} = type {{ %t{i + 1} }}\n" for i in range(2000)) + "%t2000 = type {}",
        }
        for name, text in cases.items():
            with self.subTest(name):
                self.assertIn("512", run(*CAP, ours("opt"), "-S", self.write(name, text), status=1).stderr)

    def test_long_chains_of_metadata_have_no_limit(self) -> None:
        count = 200000
        chain = "".join(f"!{i} = !{{!{i + 1}}}\n" for i in range(count)) + f"!{count} = !{{}}\n!named = !{{!0}}\n"
        printed = run(*CAP, ours("opt"), "-j1", "-S", "-reprint", "-verify", self.write("chain.ll", chain)).stdout
        self.assertIn(f"!{count - 1} = !{{!{count}}}\n", printed)
