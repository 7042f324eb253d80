#!/usr/bin/env bash
# Usage: process_test.sh WEFT PLUGIN PART
# What the real program does with the files, streams, folder and CPUs that it is started with.
set -euo pipefail
weft=$1
plugin=$2
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
unset OMP_PROC_BIND OMP_PLACES GOMP_CPU_AFFINITY WEFT_THREADS

fail() {
  echo "line ${BASH_LINENO[-3]}: $*"
  exit 1
} >&3
exec 3>&1

# ends STATUS TEXT ARGUMENT...: the text is part of standard error.
ends() {
  local status=0 said
  { said=$("$weft" "${@:3}" --device cpu 2>&1 >&4 4>&-) || status=$?; } 4>&1
  [[ $status == "$1" && $said == *"$2"* ]] || fail "weft ${*:3} gave status $status and '$said', not $1 and '$2'"
}

holds() { [[ $(<"$1") == "$2" ]] || fail "$1 holds '$(<"$1")', not '$2'"; }

quick=(saxpy --size 100 --repeat 1 --runtime serial)
replaces="the output would replace the input file"

inputs_survive() {
  echo 3 1 2 >in.txt
  echo 1 >one.txt
  ln -s in.txt soft
  ln in.txt hard
  local command flag name
  for command in {sort,scan,compact,repeats,stencil}" -o out --input" "sort -o out --values-output v --input one.txt --values" \
    "saxpy -a 1 -o out "{"--x one.txt --y","--y one.txt --x"} "conv -o out "{"--input one.txt --filter","--filter one.txt --input"} \
    "atax -o out "{"--matrix one.txt --vector","--vector one.txt --matrix"} "render -o out.png "{,"--frames 0:2 "}--scene-file \
    "search -o out "{"--grid one.txt --constraints","--constraints one.txt --grid"} "report -o out" \
    "run saxpy "{--baseline,--reference-exe}; do
    read -ra words <<<"$command"
    for flag in --trace --log-file --graph-file; do ends 2 "$flag: $replaces 'in.txt'" "${words[@]}" in.txt "$flag" in.txt; done
  done
  for name in soft hard "$PWD/in.txt" new/../in.txt; do
    ends 2 "$replaces" sort --input in.txt -o - --log-file "$name"
    ends 2 "$replaces" sort --input "$name" -o - --trace in.txt
  done
  for name in WEFT_TRACE WEFT_LOG_FILE WEFT_GRAPH_FILE; do
    (export "$name=in.txt" && ends 2 "$name: $replaces" sort --input in.txt -o -)
  done
  # shellcheck disable=SC2094 # That is the mistake.
  {
    ends 2 "$replaces" sort --input - -o - --trace in.txt <in.txt
    ends 2 "standard output: $replaces" sort --input in.txt -o - >>in.txt
  }
  ends 2 "--json: $replaces" run "${quick[@]}" --baseline in.txt --json soft
  ends 2 "--values-output: $replaces" sort --input in.txt -o out --values-output in.txt
  ln -s in.txt frame_0007.png
  ends 2 "$replaces" render --scene-file in.txt --frames 5:4G -o frame.png
  holds in.txt "3 1 2"
  cp "$plugin" plugin.so
  ends 2 "$replaces" sweep --plugin plugin.so --csv plugin.so
  cmp "$plugin" plugin.so
  [[ $(echo *) == "frame_0007.png hard in.txt one.txt plugin.so soft" ]] || fail "files were made: $(echo *)"
}

outputs_are_separate() {
  echo 3 1 2 >in.txt
  ln -s out dangling
  ln -s . here
  local name both="cannot both write"
  for name in out ./out here/out dangling; do ends 2 "--trace and --output $both" sort --input in.txt -o out --trace "$name"; done
  ends 2 "$both" info --trace out --log-file out
  ends 2 "$both" sort --input in.txt -o - --values-output /dev/stdout
  ends 2 "$both" run "${quick[@]}" --json out --graph-file out
  ends 2 "$both" render rgb --frames 0:9 -o out.png --trace out_0003.png
  PMI_SIZE=2 ends 2 "--trace of rank 1 and --output $both" search --trace out.json -o out.rank1.json
  [[ ! -e out ]] || fail "a refused command made its output"
  # shellcheck disable=SC2094 # That is the mistake.
  ends 2 "--json and standard output $both" run "${quick[@]}" --json out >out
  ends 2 "'/dev/fd/5' is not open" sort --input in.txt --trace trace -o /dev/fd/5 5>&-
}

harmless_sharing_works() {
  echo 3 1 2 >keys
  echo 7 8 9 >values
  WEFT_TRACE=keys ends 0 "" sort --input keys -o keys --values values --values-output values --trace trace
  holds keys $'1\n2\n3'
  holds values $'8\n9\n7'
  ends 0 "" saxpy -a 1 --x keys --y keys -o - --log-file /dev/null --graph-file /dev/null >sum
  holds sum $'2\n4\n6'
  "$weft" scan --input keys -o - >sum 2>&1
  "$weft" info --log-file /dev/stderr >log 2>&1
  holds sum $'0\n1\n3'
  # shellcheck disable=SC2094 # Both append.
  "$weft" info --log-file log 2>>log >/dev/null
  for _ in first again; do ends 0 "" render rgb -s 8 --frames 0:2 -o out.png --trace out_0002.png >/dev/null; done
}

closed_streams() {
  local status=0
  "$weft" run "${quick[@]}" --device cpu --json rows.json >&- 2>said || status=$?
  [[ $status == 2 ]] || fail "status $status with no standard output"
  holds said "weft: cannot write to standard output"
  ends 0 "" report rows.json -o page.html
  "$weft" run "${quick[@]}" --device cpu --json rows.json --log-level debug >/dev/null 2>&-
  ends 0 "" report rows.json -o page.html
  echo earlier >out
  for name in - /dev/stdin; do
    if "$weft" sort --input "$name" -o out --trace trace <&- 2>said; then fail "sorted a closed $name"; fi
    grep -q "cannot read" said
  done
  holds out earlier
}

a_lost_trace_is_an_error() {
  ulimit -f 8
  ends 2 "the trace stops here" run graph_chain --size 5000 --repeat 1 --runtime sleep --trace trace >/dev/null
}

libraries_come_from_elsewhere() {
  local name
  for name in $(ldd "$weft" | awk '/=>/ { print $1 }'); do echo "no library" >"$name"; done
  [[ -f libc.so.6 ]] || fail "ldd named no libraries"
  ends 0 "" info >/dev/null
}

threads_under() { env "$@" "$weft" info --device cpu | grep -oE '[0-9]+ threads?$'; }

openmp_leaves_all_cpus() {
  local all first setting
  all=$(threads_under)
  [[ $all != "1 thread" ]] || exit 77
  first=$(grep -oP '^Cpus_allowed_list:\s*\K[0-9]+' /proc/self/status)
  for setting in OMP_PROC_BIND={true,spread} OMP_PLACES={threads,"{$first}"} GOMP_CPU_AFFINITY="$first"; do
    [[ $(threads_under "$setting") == "$all" ]] || fail "$setting leaves $(threads_under "$setting")"
    [[ $(threads_under "$setting" taskset -c "$first") == "1 thread" ]] || fail "$setting overrides taskset"
  done
}

every_value_is_checked() {
  local test option count=0
  while read -r test option; do
    [[ $option != --inclusive && $option != --pairs ]] || continue
    "$weft" run "$test" --quick "$option" banana >/dev/null 2>said && fail "$test takes $option banana"
    grep -q -- "$option.*banana" said || fail "$test $option banana: $(<said)"
    count=$((count + 1))
  done < <("$weft" list | awk '/^[^ ]/ { test = $1 } $1 == "options" { gsub(",", ""); for (i = 2; i <= NF; ++i) if ($i ~ /^--/) print test, $i }')
  ((count > 20)) || fail "'weft list' showed only $count options"
  touch empty
  ends 2 "--seed must be" render --scene-file empty --seed banana -o out.png
}

columns_can_be_chosen() {
  printf 'month,sales\nJan,120\nFeb,7\n' >sales.csv
  echo 1 >one.txt
  echo 1 0 >row.txt
  local entry
  for entry in "7 120:sort --input" "0 120:scan --input" "120 7:compact --input" "240 14:saxpy -a 1 --x sales.csv --y" \
    "120 7:conv --filter one.txt --input" "120 0:atax --matrix row.txt --vector" ":repeats --input"; do
    read -ra words <<<"${entry#*:}"
    ends 2 "choose a column with --column" "${words[@]}" sales.csv -o out
    ends 0 "" "${words[@]}" sales.csv -o out --column sales
    [[ $(xargs <out) == "${entry%:*}" ]] || fail "${words[0]} gave $(xargs <out)"
  done
  ends 2 "--column must be a name or a number from 1" sort --input sales.csv -o out --column 0
}

"$3"
