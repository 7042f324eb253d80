#!/usr/bin/env bash
# Usage: setup_test.sh CHECKOUT
# Runs a copy of tools/run on a PATH of stand-ins, which note their calls and install nothing.
set -euo pipefail
checkout=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
copy="$scratch/a checkout"

# stand_in NAME [SCRIPT]
stand_in() {
  printf '#!/bin/sh\necho "%s $*" >>"%s"\n%s\n' "$1" "$scratch/calls" "${2:-}" >"$scratch/bin/$1"
  chmod +x "$scratch/bin/$1"
}

# Root's view of a machine with every package, and with neither ISPC nor micromamba.
fresh_machine() {
  rm -rf "${scratch:?}"/*
  mkdir -p "$scratch/bin" "$copy/tools" "$copy/build/bin"
  cp "$checkout"/tools/{run,setup.sh} "$copy/tools"
  for tool in bash cat dirname env flock nproc readlink; do ln -s "$(command -v $tool)" "$scratch/bin"; done
  for tool in g++ ninja apt-get apt-cache; do stand_in $tool; done
  stand_in cmake 'echo chatter; cat'
  stand_in dpkg-query 'echo installed'
  stand_in id 'echo 0'
  stand_in weft 'pwd; cat; exit 3'
  mv "$scratch/bin/weft" "$copy/build/bin"
}

run() {
  status=0
  (cd / && PATH=$scratch/bin "$copy/tools/run" "$@") <<<input >"$scratch/out" 2>"$scratch/err" || status=$?
}

holds() { grep -q -- "$2" "$scratch/$1"; }
lacks() { ! holds "$@"; }

expect() {
  "$@" && return
  echo "line ${BASH_LINENO[0]}: expected $*"
  tail -n +1 "$scratch"/{calls,out,err}
  exit 1
}

# The caller's folder, input, output and exit status are the program's.
fresh_machine
run
expect holds calls '^weft run --quick --brief$'
expect test "$(<"$scratch/out")" = $'/\ninput'
expect test $status = 3
expect lacks calls '^apt-get'
expect holds err 'Highway stands in'

fresh_machine
rm "$scratch/bin/ninja"
stand_in dpkg-query 'case $* in *libtbb-dev) echo not-installed ;; *) echo installed ;; esac'
run list
expect holds err 'installing with apt-get: ninja-build libtbb-dev$'
expect holds calls '^apt-get .* install -y --no-install-recommends ninja-build libtbb-dev$'
expect holds calls '^weft list$'

stand_in id 'echo 1000'
run
expect test $status = 2
expect holds err 'as root, run: apt-get install ninja-build libtbb-dev$'
stand_in sudo
run
expect holds calls '^sudo .* install .* libtbb-dev$'

fresh_machine
stand_in apt-cache 'echo "  Candidate: 1.22.0-4"'
stand_in micromamba
run
expect holds calls '^apt-get .* install .* ispc$'
expect lacks calls '^micromamba .* ispc$'

fresh_machine
stand_in micromamba 'exit 1'
run
expect holds calls '^micromamba create .* -c conda-forge ispc$'
expect holds calls '^weft run'

# Highway comes from the distribution, unless that has only an early one.
fresh_machine
stand_in dpkg-query 'case $* in *libhwy-dev) echo not-installed ;; *) echo installed ;; esac'
stand_in apt-cache 'echo "  Candidate: 1.0.3-3"'
stand_in micromamba
run
expect holds calls '^apt-get .* install .* libhwy-dev$'
expect lacks calls '^micromamba .* libhwy$'
stand_in apt-cache 'echo "  Candidate: 0.17.0-1"'
run
expect holds calls '^micromamba .* libhwy$'

# Once there is a build, what is optional is not tried again.
fresh_machine
stand_in micromamba
touch "$copy/build/build.ninja"
run
expect lacks calls '^micromamba'

# An old program is not run in place of one that does not build.
stand_in cmake 'exit 1'
run info
expect test $status != 0
expect lacks calls '^weft info'
