# shellcheck shell=bash
# Libraries without the run time, to keep them small.
build() {
  clang++ -O2 -g -fPIC -c "${@:2}" "$ROOT"/Inputs/memory/heap.cpp -o ../heap.o
  ld.lld -shared -N ../heap.o -o "$1" --compress-debug-sections="${1#*.}"
}
probes=(-fprofile-generate -mllvm -profile-correlate=debug-info -mllvm -disable-vp)
build dwarf5.none "${probes[@]}"
build dwarf4.zlib -gdwarf-4 "${probes[@]}"
build sections.zstd -fprofile-instr-generate -mllvm -profile-correlate=binary
