# shellcheck shell=bash
for name in instructions globals attributes debug_info; do
  sed -E 's/^;\[[0-9]+-(22|99)\] //' "$ROOT/Inputs/bitcode/$name.ll" | llvm-as -o "$name.bc"
done
llvm-as-14 "$ROOT/Inputs/bitcode/typed_pointers.ll" -o typed_pointers.bc
# The largest seed bounds all inputs, and the mutator writes records without abbreviations.
head -c 16384 /dev/zero >room
