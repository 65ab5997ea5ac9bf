#!/usr/bin/env bash
# run.sh BUILD_DIR TARGET [LIBFUZZER_OPTION...]: seeds the corpus of one fuzz target and runs it.
# Seeds are the files in seeds/TARGET/, and those that seeds/TARGET.sh writes to its current folder. That script has
# LLVM 22 on its PATH and the project's folder in ROOT.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")
target=$2
work=$build/test/fuzz/$target

mkdir -p "$work/corpus"
cd "$work/corpus"
[[ ! -d $here/seeds/$target ]] || cp "$here/seeds/$target"/* .
[[ ! -f $here/seeds/$target.sh ]] || ROOT=$here/../.. PATH=/usr/lib/llvm-22/bin:$PATH bash -eu "$here/seeds/$target.sh"
[[ -n $(ls) ]] || { echo "error: the fuzz target $target has no seeds" >&2; exit 1; }
cd "$work"
"$build/test/fuzz-$target" -timeout=10 -rss_limit_mb=2048 -verbosity=0 -print_final_stats=1 "${@:3}" corpus 2>&1 | sed '/^###### Recommended/,/^###### End/d'
