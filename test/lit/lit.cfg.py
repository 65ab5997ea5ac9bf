"""Golden tests. Run: lit -Dbin=build/bin test/lit"""

from pathlib import Path
from typing import Any

import lit.formats

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

programs = Path(lit_config.params["bin"]).resolve()
here = Path(__file__).resolve().parent

config.name = "pgokit"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".ll", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(here)
config.test_exec_root = str(programs.parent / "test" / "lit")
# FileCheck, not, count and split-file. LLVM's own programs are named with their release, such as opt-22.
config.environment["PATH"] += ":/usr/lib/llvm-22/bin"
config.substitutions.append(("%inputs", str(here.parent.parent / "Inputs")))
for tool in ("profdata", "opt", "lto", "report", "capture"):
    config.substitutions.append((f"%{tool}", str(programs / f"pgo-{tool}")))
