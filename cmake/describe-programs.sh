#!/usr/bin/env bash
# describe-programs.sh BIN OUT PROGRAM...: writes OUT/man1/ and OUT/completions/ from the programs' --help.
set -euo pipefail
here=$(dirname "$0") bin=$1 out=$2
shift 2

# The words that lead to each help text of a program: none, each command, and "COMMAND --sample" if that has its own.
topics() {
  echo
  "$1" --help | sed -n '/^Commands:$/,/^$/s/^  \([a-z-]*\) .*/\1/p' | while read -r command; do
    echo "$command"
    [[ $("$1" "$command" --sample --help) == "$("$1" "$command" --help)" ]] || echo "$command --sample"
  done
}

# Every help text of a program, each after a line "@ TOPIC".
all_help() {
  topics "$1" | while read -ra words; do
    echo "@ ${words[*]}"
    "$1" "${words[@]}" --help
  done
}

rm -rf "$out"
mkdir -p "$out/man1" "$out/completions"
for program in "$@"; do
  help=$(all_help "$bin/$program")
  version=$("$bin/$program" --version | awk 'NR == 1 { print $NF }')
  awk -v program="$program" -v version="$version" -v family="$*" -f "$here/man-page.awk" <<<"$help" |
    gzip -9n >"$out/man1/$program.1.gz"
  awk -v program="$program" -f "$here/completion.awk" <<<"$help" >"$out/completions/$program"
done
