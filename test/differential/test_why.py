"""pgo-report why gives LLVM's decisions, and LLVM decides otherwise when it gets the suggested flags."""

import json
import re
import tempfile
import unittest
from pathlib import Path

from harness import llvm, ours, run
from trained_program import train

PASSES = "pgo-icall-prom,require<profile-summary>,cgscc(inline)"


class WhyTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory(prefix="pgokit-")
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.profile, cls.modules = train(cls.folder)
        cls.use = f"-pgo-test-profile-file={cls.profile}"
        cls.texts = [run("lz4", "-dc", module).stdout for module in cls.modules]
        for name, text in zip(("main.bc", "shapes.bc"), cls.texts):
            run(
                llvm("opt"),
                "-passes=pgo-instr-use",
                cls.use,
                "-module-summary",
                "-module-hash",
                "-o",
                name,
                stdin=text,
                cwd=cls.folder,
            )

    def why(self, function: str, *words: str | Path) -> dict:
        return json.loads(run(ours("report"), "why", function, "--json", "-p", self.profile, *words).stdout)

    def opt_does(self, call: dict, step: str, flags: list[str]) -> bool:
        remarks = run(
            llvm("opt"),
            f"-passes=pgo-instr-use,{PASSES}",
            self.use,
            "-pass-remarks=inline|icall",
            *flags,
            "-disable-output",
            stdin=self.texts[0],
        ).stderr
        callee, place = call["callee"]["symbol"], rf"main.c:{call['line']}:{call['column']}: "
        wording = f"'{callee}' inlined into 'main'" if step == "inlining" else f"Promote indirect call to {callee} "
        return re.search(place + wording, remarks) is not None

    def lto_imports(self, callee: str, flags: list[str]) -> bool:
        resolutions = []
        for module in "main.bc", "shapes.bc":
            for line in run(llvm("llvm-nm"), "-g", module, cwd=self.folder).stdout.splitlines():
                kind, name = line.split()[-2:]
                resolutions.append(f"-r={module},{name},{'' if kind == 'U' else 'plx' if name == 'main' else 'pl'}")
        log = run(
            llvm("llvm-lto2"),
            "run",
            "main.bc",
            "shapes.bc",
            "-o",
            "out",
            "-print-imports",
            *resolutions,
            *flags,
            cwd=self.folder,
        ).stderr
        return f"Import {callee} from" in log

    def test_flags_reverse_promotion_and_inlining(self) -> None:
        suggested = set()
        for call in self.why("main", self.modules[0], "--trials=100")["calls"]:
            for step in call["steps"] if not call["from_inlining"] else []:
                with self.subTest(callee=call["callee"]["name"], line=call["line"], step=step):
                    self.assertEqual(self.opt_does(call, step["step"], []), step["done"])
                    if step["flags"]:
                        self.assertTrue(step["flags_confirmed"])
                        self.assertEqual(self.opt_does(call, step["step"], step["flags"]), not step["done"])
                        suggested.update(flag.split("=")[0] for flag in step["flags"])
        self.assertLessEqual(
            {
                "-icp-total-percent-threshold",
                "-icp-allow-hot-only",
                "-icp-allow-decls",
                "-inline-threshold",
                "-inline-cold-callsite-threshold",
                "-inline-savings-multiplier",
            },
            suggested,
        )

    def test_flags_reverse_imports(self) -> None:
        imported = {}
        for call in self.why("main", *self.modules, "--trials=100")["calls"]:
            callee = call["callee"]["symbol"]
            for step in (step for step in call["steps"] if step["step"] == "import" and callee not in imported):
                with self.subTest(callee=callee, step=step):
                    self.assertEqual(self.lto_imports(callee, []), step["done"])
                    self.assertEqual(self.lto_imports(callee, step["flags"]), not step["done"])
                imported[callee] = step["done"]
        self.assertEqual(
            imported,
            {"small_elsewhere": True, "target_elsewhere": True, "large_elsewhere": False, "rare_elsewhere": False},
        )

    def test_an_estimate_that_falls_short_is_raised(self) -> None:
        (guess,), (tried,) = (self.why("grows", self.modules[0], f"--trials={n}")["callers"] for n in (0, 100))
        self.assertTrue(guess["steps"][0]["flags_estimated"])
        self.assertFalse(self.opt_does(guess, "inlining", guess["steps"][0]["flags"]))
        self.assertTrue(self.opt_does(tried, "inlining", tried["steps"][0]["flags"]))

    def test_one_chain_from_promotion_to_inlining(self) -> None:
        call = self.why("target_elsewhere", *self.modules)["callers"][0]
        chain = [(step["step"], step["done"]) for step in call["steps"]]
        self.assertEqual(chain, [("promotion", True), ("import", True), ("inlining", True)])

    def test_flags_change_attributes(self) -> None:
        for name, attribute in ("heavy", "inlinehint"), ("grows", "cold"):
            function = self.why(name, self.modules[0])["function"]
            self.assertIn({"name": attribute, "from_profile": True}, function["attributes"])
            for flags, expected in ([], True), (function["flags"], False):
                module = run(llvm("opt"), "-passes=pgo-instr-use", self.use, *flags, "-S", stdin=self.texts[0]).stdout
                attributes = re.search(rf"; Function Attrs: (.*)\ndefine .*@{name}\(", module)[1].split()
                self.assertEqual(attribute in attributes, expected, (name, flags))

    def test_threads_change_nothing(self) -> None:
        self.assertEqual(self.why("main", *self.modules, "-j1"), self.why("main", *self.modules, "-j4"))
