#!/usr/bin/env bash
cp "$ROOT/Inputs/instr/special.ll" .
PYTHONPATH=$ROOT/test/differential python3 -B -c '
from random_cfg import random_module
for seed in range(40):
    open(f"random-{seed}.ll", "w").write(random_module(seed, 1, 22))'
