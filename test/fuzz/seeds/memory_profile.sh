# shellcheck shell=bash
PYTHONPATH="$ROOT/test/differential" python3 -B - <<'END'
import pathlib
from memory_programs import MemoryProgram
pathlib.Path("small.yaml").write_text(MemoryProgram(3, size=2).profile(with_extras=True))
END
for version in 2 3 4; do
  llvm-profdata merge --memprof-version=$version small.yaml -o $version.profdata
done
clang++ -O1 -fmemory-profile -mllvm -memprof-histogram -fno-omit-frame-pointer "$ROOT"/Inputs/memory/heap.cpp -o ../heap
rm -f raw.*
MEMPROF_OPTIONS=log_path=raw ../heap
