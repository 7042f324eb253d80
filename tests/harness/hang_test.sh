#!/usr/bin/env bash
# Usage: hang_test.sh WEFT kinds|kernel|timeout|workloads
# These end or signal the process, or need the built-in workloads, so they run the real program.
set -euo pipefail
weft=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# expect STATUS PATTERN ARGUMENT...: the pattern is for standard error.
expect() {
  local status=0
  "$weft" "${@:3}" >"$folder/out" 2>"$folder/err" || status=$?
  [[ $status == "$1" ]] && grep -qE "$2" "$folder/err" && return
  printf 'weft %s gave status %s, not %s with /%s/:\n' "${*:3}" "$status" "$1" "$2"
  cat "$folder/out" "$folder/err"
  exit 1
}

kinds() {
  for variant in serial spawn spin sleep; do
    local flags=(--runtime "$variant" --threads 2 --stall-after 0.2)
    expect 3 "waits for launch 'save' \(.*hang.cpp:[0-9]+\)" hang cycle "${flags[@]}"
    expect 3 "stall: event 'file arrived' .* has not been set" hang event "${flags[@]}"
    expect 3 "stall: launch 'read the queue' .* blocked on something outside" hang blocked "${flags[@]}"
    expect 3 "stall: launch 'iterate' .* spinning or computing" hang spinning "${flags[@]}"
    expect 3 "stall: every thread is held .* 8 tasks of launch 'meet at a barrier'" hang starved "${flags[@]}"
    expect 3 "group 'request 17' .* timed out .* waiting for event 'database replied'" hang timeout "${flags[@]}"
    expect 1 "launch 'fill' .* writes" hang missing-edge "${flags[@]}"
  done
  expect 2 "unknown kind of hang 'forever'" hang forever
  expect 2 "needs a --timeout" hang event --stall-after 0
}

kernel() {
  "$weft" info --device cuda >/dev/null 2>&1 || exit 77
  for variant in serial spawn spin sleep; do
    expect 3 "stall: GPU launch 'poll a flag' .* still running on device 0, stream 0" hang kernel --runtime "$variant"
  done
}

timeout() {
  expect 3 "no progress for 0.3 s" hang blocked --timeout 0.3 --trace "$folder/trace" --graph-file "$folder/graph"
  grep -q "stall: launch 'read the queue'" "$folder/err"
  grep -q '"ph":"B".*"name":"read the queue"' "$folder/trace"
  grep -q "read the queue.*color=red" "$folder/graph"
  expect 2 "more than 0 seconds" hang event --timeout 0
  expect 2 "timeout must be .* at most" hang event --timeout 1e9 --stall-after 0
  WEFT_STALL_AFTER=soon expect 2 "WEFT_STALL_AFTER must be .*, not 'soon'" hang event --timeout 0.3
  WEFT_STALL_AFTER=soon expect 3 "no progress for 0.3 s" hang blocked --timeout 0.3 --stall-after 5

  "$weft" hang event --timeout 60 --stall-after 50 --log-level debug --log-file "$folder/log" &
  until grep -qs "started: variant sleep" "$folder/log"; do sleep 0.05; done
  until grep -q "report: event 'file arrived'" "$folder/log"; do kill -USR1 $! && sleep 0.1; done
  kill $!
}

# Every built-in workload declares its accesses, and neither the check nor a shuffle finds fault with it.
workloads() {
  "$weft" run --quick --repeat 1 --runtime sleep --algorithm all --check-deps --shuffle 7 >"$folder/out" 2>"$folder/err" &&
    [[ ! -s $folder/err ]] && return
  cat "$folder/out" "$folder/err"
  exit 1
}

"$2"
