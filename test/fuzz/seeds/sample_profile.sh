# shellcheck shell=bash
for text in "$ROOT"/Inputs/sample/*.prof; do
  name=$(basename "$text")
  cp "$text" .
  llvm-profdata merge --sample "$text" -o "$name.extensible"
  llvm-profdata merge --sample "$text" --use-md5 -o "$name.md5"
  llvm-profdata merge --sample "$text" --compress-all-sections -o "$name.compressed"
done
llvm-profdata merge --sample --binary lines.prof -o lines.binary
llvm-profdata merge --sample --split-layout lines.prof -o lines.split
cp "$ROOT"/Inputs/sample/*.afdo .
