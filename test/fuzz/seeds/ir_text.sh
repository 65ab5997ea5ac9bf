#!/usr/bin/env bash
cp "$ROOT"/Inputs/odd_layout.ll "$ROOT"/Inputs/bitcode/*.ll "$ROOT"/Inputs/ir/*.ll .
# Small bodies as LLVM prints them, which can be skimmed.
clang -O1 -g -S -emit-llvm "$ROOT"/Inputs/instr/machine.c -o machine.ll
opt -strip-debug -S machine.ll -o stripped.ll
# With a comment above each call, as rustc prints them.
sed 's/^  .*call .*/; call it\n&/' machine.ll >commented.ll
