"""pgo-lto link against lld, on seeded links."""

import os
import re
import unittest

from harness import DifferentialTest, llvm, ours, run
from random_links import LinkPool

SEEDS = range(int(os.environ.get("PGOKIT_SEEDS", "2")))
RESOLVED_LINKS, BUILT_LINKS = 30, 3


class LinkResolutionTest(DifferentialTest):
    def pool(self, seed: int) -> LinkPool:
        folder = self.scratch / str(seed)
        folder.mkdir()
        return LinkPool(folder, seed)

    def check_resolutions(self, pool: LinkPool) -> str:
        words = [str(llvm("ld.lld")), *pool.command(), "--thinlto-index-only", "--save-temps=resolution", "-o"]
        with self.subTest(pool=pool.folder.name, words=" ".join(words)):
            expected = run(*words, "lld", cwd=pool.folder, status=None)
            actual = run(ours("lto"), "link", *words, "ours", cwd=pool.folder, status=expected.returncode)
            if expected.returncode == 0:
                self.assertNotIn("unchanged", actual.stderr)
                resolutions = (pool.folder / "lld.resolution.txt").read_text()
                self.assert_same_text((pool.folder / "ours.resolution.txt").read_text(), resolutions)
                return resolutions
        return ""

    def dynamic_symbols(self, pool: LinkPool, name: str) -> list[str]:
        listing = run(llvm("llvm-readelf"), "--dyn-syms", "--needed-libs", name, cwd=pool.folder).stdout
        # A reference is weak for us if only dead code makes it strong.
        listing = re.sub(r"(WEAK|GLOBAL) +(?=\w+ +UND )", "", listing)
        return sorted(re.sub(r"^ *\d+: \w+ +\d+ | +\d+ (?=\S+$)", " ", line) for line in listing.splitlines())

    def check_build(self, pool: LinkPool) -> bool:
        """False if lld rejects the link."""
        kind, *words = pool.command()
        command = [llvm("clang"), "-fuse-ld=lld", kind, *(f"-Wl,{word}" for word in words if "," not in word), "-o"]
        if run(*command, "lld", cwd=pool.folder, status=None).returncode != 0:
            return False
        with self.subTest(pool=pool.folder.name, words=" ".join([kind, *words])):
            self.assertNotIn("unchanged", run(ours("lto"), "link", *command, "ours", cwd=pool.folder).stderr)
            self.assertEqual(self.dynamic_symbols(pool, "ours"), self.dynamic_symbols(pool, "lld"))
            results = [
                run(f"./{name}" if kind == "-pie" else "/bin/true", cwd=pool.folder, status=None, env=environment)
                for name in ("ours", "lld")
                for environment in [{"LD_LIBRARY_PATH": ".", "LD_PRELOAD": f"./{name}" * (kind == "-shared")}]
            ]
            self.assertEqual(results[0].returncode, results[1].returncode)
            # Where a native object's weak definition must lose, constructors cannot keep lld's order.
            self.assertCountEqual(*(re.split(r" (?=10\d\d )", result.stdout.strip()) for result in results))
        return True

    def test_seeded_links(self) -> None:
        resolutions, built = "", 0
        for seed in SEEDS:
            pool = self.pool(seed)
            resolutions += "".join(self.check_resolutions(pool) for _ in range(RESOLVED_LINKS))
            built += sum(self.check_build(pool) for _ in range(BUILT_LINKS))
        verdicts = set(re.findall(r",(\w*)$", resolutions, re.M))
        self.assertLessEqual({"", "p", "l", "pl", "px", "plx", "lx", "x"}, verdicts)
        self.assertRegex(resolutions, r"libone\.a\(\d+\.o at \d+\)")
        self.assertGreater(built, 0)


if __name__ == "__main__":
    unittest.main()
