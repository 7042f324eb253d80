#!/usr/bin/env bash
# Holds the manual to the code. Usage: manual_test.sh code | links | flags WEFT | recipes WEFT | gpu_recipes WEFT
set -euo pipefail
shopt -s nullglob

root=$(realpath "$(dirname "$0")/../..")
pages=("$root"/README.md "$root"/docs/*.md "$root"/docs/workloads/*.md)
weft=${2:-}
checked=0
faults=0

fault() {
  echo "$*" >&2
  faults=$((faults + 1))
}

# Without comments, includes and white space, which formatting may change.
bare() { sed -E 's://.*::; s:/\*[^*]*\*/::g; /^#include/d' "$@" | tr -d ' \n'; }

# The `weft` commands in the shell blocks of some pages, without their comments.
commands() { awk '/^```/ { on = ($0 == "```sh") } on && /^weft / { sub(/ +#.*/, ""); print }' "$@"; }

# Every C++ block is part of a program that the tests compile and run.
code() {
  local programs page block
  programs=$(bare "$root"/docs/examples/{,*/}*.{?pp,cu} "$root"/tests/examples/*.{cpp,cu})
  for page in "${pages[@]}"; do
    while IFS= read -r -d $'\f' block; do
      checked=$((checked + 1))
      [[ $programs == *"$(bare <<<"$block")"* ]] ||
        fault "$page: this is in no program of docs/examples or tests/examples:"$'\n'"$block"
    done < <(awk '/^```/ { if (on) printf "\f"; on = ($0 == "```cpp"); next } on' "$page")
  done
}

# A page without its fenced blocks.
prose() { awk '/^```/ { on = !on; next } !on' "$1"; }

# The anchors of a page's headings, as GitHub makes them.
anchors() { prose "$1" | sed -nE 's/^#+ //p' | tr '[:upper:] ' '[:lower:]-' | tr -cd '[:alnum:]_\n-'; }

# Every link within the project leads to a file, and to a heading if it names one.
links() {
  local page link file
  for page in "${pages[@]}"; do
    while read -r link; do
      checked=$((checked + 1))
      file=$page
      [[ $link == \#* ]] || file=${page%/*}/${link%#*}
      if [[ ! -e $file ]]; then
        fault "$page: there is no $link"
      elif [[ $link == *#* ]]; then
        grep -qxF -- "${link#*#}" <(anchors "$file") || fault "$page: there is no heading for $link"
      fi
    done < <(prose "$page" | grep -oP '\]\(\K(?!https?:)[^)]+')
  done
}

# Every command has the flags that the manual gives it. A plug-in brings its own.
flags() {
  local words flag
  local -A help
  while read -r -a words; do
    [[ -v help[${words[1]}] ]] || help[${words[1]}]=$("$weft" "${words[1]}" --help)
    for flag in "${words[@]:2}"; do
      [[ $flag == -*[a-z] ]] || continue
      checked=$((checked + 1))
      [[ ${help[${words[1]}]} =~ [\ ,]${flag}[\ ,] ]] || fault "${words[*]}: there is no $flag"
    done
  done < <(commands "${pages[@]}" | grep -v -e --plugin | sed 's/ [|>].*//')
}

# Runs the commands on standard input at a small size.
run_small() {
  local command output
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch"
  while read -r command; do
    checked=$((checked + 1))
    command=$(sed -E 's/^weft //; s/--size [^ ]+/--size 61/; s/--sizes [^ ]+/--sizes 29,64/; s/(--threads) [^ ]+/\1 1,2/' <<<"$command")
    case $command in
      run* | sweep*) command+=" --quick --repeat 1" ;;
      atax*) command+=" --up-to small" ;;
    esac
    if ! output=$(WEFT_THREADS=2 xargs "$weft" <<<"$command" 2>&1) || [[ $output == *SKIPPED* ]]; then
      fault "weft $command"$'\n'"$output"
    fi
  done
}

recipes() { run_small < <(commands "$root/docs/recipes.md" | grep -v -e '--device cuda'); }

gpu_recipes() {
  [[ $("$weft" info) != *"GPU: none"* ]] || exit 77
  run_small < <(commands "$root/docs/recipes.md" | grep -e '--device cuda')
}

"$1"
echo "$faults faults in $checked checks"
((checked > 0 && faults == 0))
