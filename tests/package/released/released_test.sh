#!/usr/bin/env bash
# Does with an installed weft what a user of 0.1.0 does. Usage: released_test.sh PART WEFT BUILT_EXAMPLES HAS_CUDA
set -euo pipefail

frozen=$(realpath "$(dirname "$0")/frozen")
weft=$2
built=$3
has_cuda=$4
plugin=$built/libhistogram_plugin.so
checked=0
faults=0

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export WEFT_THREADS=2

# expect STATUS PATTERN COMMAND...: the pattern is for both outputs, which are left in $output, a space between words.
expect() {
  local status=0 printed
  printed=$("${@:3}" 2>&1 </dev/null) || status=$?
  output=$(tr -s '[:space:]' ' ' <<<"$printed")
  output=${output# } output=${output% }
  checked=$((checked + 1))
  [[ $status == "$1" && $output =~ $2 ]] && return
  printf '%s\nended with %s; expected %s and /%s/:\n%s\n\n' "${*:3}" "$status" "$1" "$2" "$printed"
  faults=$((faults + 1))
}

# writes TEXT ARGUMENT...: the command, given an output file, writes just that.
writes() {
  rm -f out.txt
  expect 0 '' "$weft" "${@:2}" -o out.txt
  expect 0 "^$1\$" cat out.txt
}

# The fields of each row of a JSON file that weft wrote, in the file's order.
fields() { sed -nE "/\"rows\"/,\$ s/^ *\"($2)\": \"?([^\",]*)\"?,?\$/\\2/p" "$1"; }

unchanged() {
  cd "$frozen"
  expect 0 '^$' sha256sum --check --quiet ../frozen.sha256
}

examples() {
  for WEFT_RUNTIME in serial spawn spin sleep; do
    export WEFT_RUNTIME
    expect 0 '^the first 100000 squares add up to 333338333350000$' "$built/event_graph"
    expect 0 '^all right$' "$built/migrating"
    expect 0 '^50 frames, all right$' "$built/replayed_sum"
    expect 0 '^125250 values, the last row from 124750$' "$built/sparse_rows"
  done
}

gpu_examples() {
  ((has_cuda)) || exit 77
  if [[ $("$weft" info) == *"GPU: none"* ]]; then
    expect 77 '^no GPU$' "$built/gpu_pipeline"
    expect 77 '^no GPU$' "$built/latency_report"
    exit $((faults == 0 ? 77 : 1))
  fi
  expect 0 '^0 of 1048576 values are wrong$' "$built/gpu_pipeline"
  expect 0 '^sample.txt: 5 succeeded, 4 distinct, total 4515, median 120, p99 4100$' \
    "$built/latency_report" "$frozen/examples/pipeline/sample.txt"
}

plugin() {
  expect 0 '^byte_histogram Counts how often each byte occurs .*--parts 64' "$weft" list --plugin "$plugin"
  expect 0 'plain loop' "$weft" run --plugin "$plugin" --quick --size 1001 --parts 7 --check-deps --json rows.json
  expect 0 "^$(printf 'byte_histogram 1001 7 %s (ok|slow) ?' serial spawn spin sleep)\$" \
    fields rows.json 'test|size|--parts|runtime|status'
}

# The parser names the first word that it does not know. If that is a last, made-up flag, it took all that came before.
# Each value is the plug-in's path, since only --plugin looks at its value that early.
accepts() { expect 2 "unknown option '--made-up'" "$weft" "$@" --made-up; }

# flags_of COMMAND
flags_of() {
  local names value required name other
  local -A needed=()
  while read -r _ names _; do needed[$names]=${names##*,}; done < <(grep "^$1 .* REQUIRED$" "$frozen/flags.txt")
  expect 0 "Usage: weft $1 " "$weft" "$1" -h
  expect 0 "Usage: weft $1 " "$weft" "$1" --help
  while read -r _ names value _; do
    required=()
    for other in "${!needed[@]}"; do [[ $other == "$names" ]] || required+=("${needed[$other]}" "$plugin"); done
    for name in ${names//,/ }; do accepts "$1" "${required[@]}" "$name" ${value:+"$plugin"}; done
  done < <(grep -E "^($1|every) " "$frozen/flags.txt")
}

flags() {
  local command names value name
  expect 0 '^weft [0-9]+\.[0-9]+\.[0-9]+$' "$weft" --version
  for name in -h --help; do expect 0 'Usage: weft ' "$weft" $name; done
  while read -r command; do flags_of "$command"; done < <(cut -d ' ' -f 1 "$frozen/flags.txt" | uniq | grep -vx every)
  while read -r _ names value; do
    for name in ${names//,/ }; do accepts "$name" ${value:+"$plugin"} info; done
  done < <(grep '^every ' "$frozen/flags.txt")
}

# lists TEST HEADING NAMES: `weft list` has each name under that heading.
lists() {
  local name
  for name in ${3//,/ }; do expect 0 " $2 ([-a-z0-9]+, )*$name([,; ]|\$)" "$weft" list "$1"; done
}

# A CPU row is run, and checks its own result. A CUDA row need only be listed, which takes no GPU.
tests() {
  local test device algorithms types algorithm
  while read -r test device algorithms types; do
    if [[ $device == cpu ]]; then
      rm -f rows.json
      expect 0 '' "$weft" run "$test" --device cpu --algorithm "$algorithms" --runtime sleep --quick --repeat 1 \
        --json rows.json
      for algorithm in ${algorithms//,/ }; do
        expect 0 "(^| )$test $algorithm (ok|slow)" fields rows.json 'test|algorithm|status'
      done
    elif ((has_cuda)); then
      lists "$test" cuda "$algorithms"
    else
      continue
    fi
    lists "$test" types "$types"
  done <"$frozen/tests.txt"
}

vector_commands() {
  local algorithm type
  printf '%s\n' 3 0 0 2 2 1 >v.txt
  printf '%s\n' 10 20 30 40 50 60 >w.txt
  writes '16 20 30 44 54 62' saxpy -a 2 --x v.txt --y w.txt
  for algorithm in tuned work-efficient naive doubling; do
    writes '0 3 3 3 5 7' scan --input v.txt --algorithm $algorithm
  done
  for type in int32 uint32 int64 uint64 float double; do
    writes '3 3 3 5 7 8' scan --input v.txt --inclusive --type $type
  done
  for algorithm in tuned scan; do
    writes '3 2 2 1' compact --input v.txt --algorithm $algorithm
    writes '1 3' repeats --input v.txt --algorithm $algorithm
  done
  for algorithm in tuned split; do
    writes '0 0 1 2 2 3' sort --input v.txt --values w.txt --values-output $algorithm.txt --algorithm $algorithm
    expect 0 '^20 30 60 40 50 10$' cat $algorithm.txt
  done
  printf '%s\n' 1 2 3 >filter.txt
  for algorithm in tuned naive; do writes '6 3 6 10 9 4' conv --input v.txt --filter filter.txt --algorithm $algorithm; done
  printf '%s\n' '1 2' '3 4' >a.txt
  printf '%s\n' 1 1 >x.txt
  for algorithm in tuned atomic; do writes '24 34' atax --matrix a.txt --vector x.txt --algorithm $algorithm; done
}

# The last COUNT bytes of FILE, as numbers of od's TYPE.
ending() { tail -c "$2" "$1" | od -An -v -t "$3"; }

grid_commands() {
  local algorithm scene
  # 3 x 3 x 3 floats of 5.
  printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "{'descr': '<f4', 'fortran_order': False, 'shape': (3, 3, 3), }" >grid.npy
  printf '\x00\x00\xa0\x40%.0s' {1..27} >>grid.npy
  for algorithm in tuned naive; do
    expect 0 '' "$weft" stencil --input grid.npy --algorithm $algorithm -o $algorithm.npy
    expect 0 '^(5 ){13}24( 5){13}$' ending $algorithm.npy 108 f4
  done

  echo '0.5 0.5 1 1 0 0 1' >red.txt
  for algorithm in tiled per-pixel cpuref; do
    expect 0 '' "$weft" render --scene-file red.txt -s 2x1 --algorithm $algorithm -o $algorithm.ppm
    expect 0 '^255 0 0 255 0 0$' ending $algorithm.ppm 6 u1
  done
  for scene in rgb pattern rand10k rand100k biglittle rand1M micro2M faint onetile snow; do
    expect 0 '' "$weft" render $scene --size 8 --check -o $scene.ppm
    expect 0 '^P6 8 8 255$' head -c 10 $scene.ppm
  done

  printf '%s\n' '0 3 1' '0 2 1' >axes.txt
  echo '1 1 2 1' >sum.txt
  for algorithm in pruned streams batched managed; do
    writes '1.000000 1.000000 2.000000 0.000000' search --grid axes.txt --constraints sum.txt --algorithm $algorithm
  done

  # The GPU's own algorithm is known by name on any machine.
  expect 2 'needs a GPU' "$weft" stencil --input grid.npy --algorithm shared --device cpu -o shared.npy
}

commands() {
  local kind
  vector_commands
  grid_commands
  expect 0 'CPU: .* GPU: ' "$weft" info
  expect 0 '' "$weft" sweep scan --device cpu --sizes 2^4..2^5,1k --quick --repeat 1 --json sweep.json --csv sweep.csv
  expect 0 '^16 32 1000$' fields sweep.json size
  expect 0 '^[^ ]*size.*16,.*32,.*1000,' cat sweep.csv
  for kind in cycle event blocked spinning starved; do expect 3 "launch|event" "$weft" hang $kind --stall-after 0.2; done
  expect 1 '1 missing edge' "$weft" hang missing-edge
}

# A page, with a space for each tag.
text_of() { sed 's/<[^>]*>/ /g' "$1"; }

results() {
  expect 0 '' "$weft" report "$frozen/results.json" -o page.html
  expect 0 'weft 0\.1\.0: GNU 12\.2\.0, ISPC 1\.17\.0, CUDA 13\.0 CPU: AMD EPYC, AVX2, 23\.5 GiB, 2 threads' text_of page.html
  local case='size 1000, 2 threads, quick' options='--block-size 512, --inclusive true'
  expect 0 "saxpy cpu, stream, $case sleep 0\.000982 0\.00365 [^ ]+ OK oneTBB 2021\.8" text_of page.html
  expect 0 "scan cpu, tuned, int32, $case, $options sleep 0\.000551 0\.000902 [^ ]+ OK oneTBB 2021\.8" text_of page.html
  expect 0 "cpu, naive, int32, $case, $options sleep 0\.00896 0\.000912 [^ ]+ - oneTBB 2021\.8" text_of page.html

  # As globs, the names let each test take the flags that it has.
  expect 0 '0\.000982 .*baseline.* 0\.000551 .*baseline.* 0\.00896 .*baseline' "$weft" run 'saxp[y]' 'sca[n]' --inclusive \
    --algorithm stream,tuned,naive --quick --size 1000 --device cpu --runtime sleep --repeat 1 \
    --baseline "$frozen/results.json" --json rows.json
  expect 0 '^stream 0\.000982 tuned 0\.000551 naive 0\.008957$' fields rows.json 'algorithm|baseline_ms'
}

"$1"
echo "$faults faults in $checked checks"
((checked > 0 && faults == 0))
