#!/usr/bin/env bash
for file in "$ROOT"/test/lit/transform/*.ll; do
    grep -v '^;' "$file" > "$(basename "$file")"
done
PYTHONPATH="$ROOT/test/differential" python3 -B - <<'END'
from pathlib import Path
from expressions import random_expressions
for seed in range(40):
    Path(f"expressions-{seed}.txt").write_text(random_expressions(seed, 2))
END
for file in expressions-*.txt; do
    opt -S "$file" -o "$file"
done
