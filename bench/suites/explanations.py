"""pgo-report why and html beside one run of opt that applies the same profile to the same module."""

import json

from corpus import LLVM, Word, run
from edited_programs import pair, small_modules
from harness import Bench, Case, Table


def tables(bench: Bench) -> list[Table]:
    report, out = bench.ours("report"), bench.scratch / "out"
    why, html = [], []
    for program in bench.corpus.programs:
        module, profile = bench.corpus.module(program), bench.corpus.profile(program)
        opt: list[Word] = [LLVM / "opt", module, "-passes=pgo-instr-use", f"-pgo-test-profile-file={profile}"]
        opt += ["-S", "-o", out]
        run(report, "heat", "--json", "--profile", profile, module, "-o", out)
        hottest = json.loads(out.read_text())["hot"][0]["symbol"]
        for name, function in ("hottest function", hottest), ("main", "main"):
            why.append(Case(f"{program}, {name}", [report, "why", function, "--profile", profile, module], opt))
        html.append(Case(program, [report, "html", "--profile", profile, module, "-o", out], opt))
    many = pair(bench, "modules-10000", small_modules(10000))
    html.append(Case("10,000 modules", [report, "html", "--profile", many / "plain", many / "old", "-o", out]))
    return [Table("pgo-report why, beside one opt run", why, each_goal=1), Table("pgo-report html", html)]
