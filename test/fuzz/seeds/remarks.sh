# shellcheck shell=bash
for format in yaml bitstream; do
  clang -O2 -g -w -flto=thin -c "$ROOT/Inputs/report/main.c" -o /dev/null -fsave-optimization-record=$format \
    -foptimization-record-file=$format -foptimization-record-passes=inline
done
echo "note: a.rs:1:2 inline (success): 'f' inlined into 'g' with (cost=-5, threshold=75) at callsite g:1:2 @ h:3:4.1;" >rustc
