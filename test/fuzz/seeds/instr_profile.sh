# shellcheck shell=bash
cp "$ROOT"/Inputs/instr/everything.proftext .
llvm-profdata merge --keep-vtable-symbols everything.proftext -o everything.profdata
PYTHONPATH="$ROOT/test/differential" python3 -B - <<'END'
import pathlib, random
from instr_profiles import IR, as_raw, random_program, random_run
rng = random.Random(1)
for version in range(5, 12):
    functions = random_run(rng, random_program(rng, 3, version >= 9))
    for function in functions:
        function.uniform = function.counters[::-1] if version == 11 else []
    pathlib.Path(f"{version}.profraw").write_bytes(as_raw(functions, version, "<>"[version % 2], 32 << (version > 6)))
for function in functions:
    function.counters.append(1)
    function.uniform = []
pathlib.Path("temporal.profraw").write_bytes(as_raw(functions, variant=IR | 1 << 63) * 2)
END
