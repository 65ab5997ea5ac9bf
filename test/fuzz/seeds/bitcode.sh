# shellcheck shell=bash
for input in "$ROOT"/Inputs/bitcode/*.ll; do
    sed -E 's/^;\[[0-9]+-22\] //' "$input" | llvm-as -o "$(basename "$input" .ll).bc"
done
