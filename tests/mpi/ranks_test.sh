#!/usr/bin/env bash
# Usage: ranks_test.sh messages | gpu_messages | failures | search | stencil | gpu_stencil  BIN MPIRUN
# Runs the programs in BIN as 1 to 3 ranks of Open MPI on this machine.
set -euo pipefail
part=$1
bin=$2
mpirun=$3
weft=$bin/weft
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir results

# Shared memory and the loopback only, which also starts fastest.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_odls_base_sigkill_timeout=0 OMPI_MCA_orte_tmpdir_base=$scratch
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

run() {
  status=0
  rm -f results/*
  timeout 60 "$@" >out 2>err || status=$?
}

ranks() { run "$mpirun" --oversubscribe --bind-to none -np "$@"; }

expect() {
  "$@" && return
  echo "line ${BASH_LINENO[0]}: expected $*"
  tail -n 40 out err
  exit 1
}

lacks() { ! grep -q -- "$@"; }

# failed STATUS PATTERN: the job said why, and left no output.
failed() { [[ $status == "$1" && -z $(ls -A results) ]] && grep -q -- "$2" err; }

skip() {
  echo "skipped: $1"
  exit 77
}

messages() {
  for count in 1 2 3; do
    ranks $count "$bin/weft_mpi_tests" --gtest_brief=1 --gtest_filter='-Gpu*'
    expect test $status = 0
  done
  ranks 3 -x WEFT_TRACE=results/t.json "$bin/weft_example_ring"
  expect test "$(<out)" = $'sum 6000\nsum 6000\nsum 6000'
  expect grep -q 'a send to rank 0' results/t.rank2.json
}

gpu_messages() {
  ranks 2 "$bin/weft_mpi_tests" --gtest_filter='Gpu*'
  expect test $status = 0
  grep -q ' OK .*Gpu' out || skip "no GPU"
}

failures() {
  for scenario in receive-first other-tag; do
    ranks 2 "$bin/weft_mpi_tests" $scenario
    for rank in 0 1; do
      expect failed 3 "rank $rank: stall: message 'halo' (.*main.cpp:[0-9]*) .* from rank $((1 - rank)) with tag 7"
    done
  done
  ranks 2 "$bin/weft_mpi_tests" throw
  expect failed 1 '^caught: a bad cell'
  expect grep -q 'rank 1: .* skips a send to rank 0 with tag 7.*a bad cell' err
  ranks 1 "$bin/weft_mpi_tests" funneled
  expect failed 1 'grants only MPI_THREAD_FUNNELED'
  ranks 2 "$bin/weft_mpi_tests" own-error
  expect failed 1 'ends the job: MPI_ERR_RANK'

  ranks 1 "$bin/weft_mpi_tests" threads
  read -r alone _ <out
  ranks 2 "$bin/weft_mpi_tests" threads
  expect test "$(sort out)" = "$(printf "$((alone > 1 ? alone / 2 : 1)) threads on local rank %s\n" 0 1)"
}

search() {
  local search=("$weft" search --device cpu -o results/points.txt)
  # Alone, even in a Slurm batch script, it never loads MPI.
  run env LD_DEBUG=files SLURM_NTASKS=4 "${search[@]}"
  expect test $status = 0
  expect lacks libmpi err
  mv results/points.txt built_in.txt

  run env PMI_SIZE=many "${search[@]}"
  expect failed 2 "PMI_SIZE must be .*, not 'many'"

  for count in 1 2 3; do
    ranks $count "${search[@]}"
    expect test $status = 0
    expect test "$(<out)" = "result pnts: 11608"
    expect cmp built_in.txt results/points.txt
  done

  # Long messages, and a file that only rank 0 can read.
  printf '0 600 1\n0 600 1\n' >grid.txt
  files=(--grid grid.txt --constraints - --algorithm streams)
  run "${search[@]}" "${files[@]}" <<<'1 1 0 10000'
  mv results/points.txt all.txt
  ranks 3 "${search[@]}" "${files[@]}" <<<'1 1 0 10000'
  expect test $status = 0
  expect test "$(<out)" = "result pnts: 360000"
  expect cmp all.txt results/points.txt

  ranks 2 "${search[@]}" --trace results/t.json
  expect grep -q 'assign batch' results/t.json
  expect grep -q 'report batch' results/t.rank1.json

  ranks 2 "${search[@]}" : -np 1 "${search[@]}" --streams 0
  expect failed 2 '^weft: rank 2: --streams'

  # A rank is killed in a search that would take minutes.
  long=("${search[@]}" --algorithm streams)
  ranks 1 "${long[@]}" : -np 1 timeout --foreground --signal KILL 1 "${long[@]}"
  expect test $status != 0
  expect test -s err
  expect test -z "$(ls -A results)"
}

# grid DTYPE FORTRAN SHAPE: writes grid.npy, whose values are the bytes of a list of numbers.
grid() {
  printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "{'descr': '$1', 'fortran_order': $2, 'shape': ($3), }" >grid.npy
  head -c $((${3//,/*} * ${1:2})) <(seq 2000000) >>grid.npy
}

# same_as_alone RANKS DEVICE OUTPUT FLAGS...
same_as_alone() {
  local stencil=("$weft" stencil --input grid.npy "${@:4}")
  run "${stencil[@]}" --device cpu -o "$3"
  expect test $status = 0
  ranks "$1" "${stencil[@]}" --device "$2" -o "results/$3"
  expect test $status = 0
  expect test ! -s err
  expect cmp "$3" "results/$3"
}

# beside_cpu_rank FLAGS...: two ranks that take a step at a time get the deep halos of rank 0.
beside_cpu_rank() {
  local stencil=("$weft" stencil --input grid.npy --steps 6 --check-deps)
  run "${stencil[@]}" --device cpu --algorithm naive -o o.npy
  expect test $status = 0
  ranks 1 "${stencil[@]}" --device cpu -o results/o.npy : -n 2 "${stencil[@]}" "$@" -o results/o.npy
  expect test $status = 0
  expect test ! -s err
  expect cmp o.npy results/o.npy
}

stencil() {
  grid '|u1' False 11,512,512 # Each rank's share is more than one piece.
  same_as_alone 2 cpu o.npy --steps 4 --check-deps
  grid '|u1' False 29,600,512 # Large enough for passes of four steps.
  same_as_alone 3 cpu o.npy --steps 7 --check-deps
  grid '|u1' False 10,2100,400 # Three planes are all that a neighbour has.
  same_as_alone 3 cpu o.npy --steps 7 --check-deps
  beside_cpu_rank --device cpu --algorithm naive
  grid '>i2' True 14,6,5
  same_as_alone 3 cpu o.txt --steps 9 --runtime serial
  grid '<f8' False 4,5,6
  same_as_alone 3 cpu o.npy --steps 3 --algorithm naive
  grid '<f4' False 2,5,6
  same_as_alone 3 cpu o.npy --steps 2
  grid '<f4' False 3,0,6
  same_as_alone 2 cpu o.npy

  # Only the last value needs a double.
  grid '<i8' False 4,3,3
  { head -c 128 grid.npy && head -c 280 /dev/zero && printf '\1\0\0\1\0\0\0\0'; } >wide.npy
  mv wide.npy grid.npy
  same_as_alone 2 cpu o.npy --steps 0

  grid '<f4' False 4,3,3
  { head -c -4 grid.npy && printf '\0\0\300\177'; } >bad.npy
  ranks 3 "$weft" stencil --device cpu --input - -o results/o.npy <bad.npy
  expect failed 2 '^weft: rank 0: standard input, index \[3, 2, 2\]: nan is not a finite number'
}

gpu_stencil() {
  grid '|u1' False 11,300,300
  run "$weft" stencil --device cuda --input grid.npy -o results/o.npy
  lacks 'needs a GPU' err || skip "no GPU"
  same_as_alone 3 cuda o.npy --steps 7 --check-deps
  grid '<f8' False 4,5,6
  same_as_alone 3 cuda o.npy --steps 4
  grid '|u1' False 29,600,512
  beside_cpu_rank --device cuda
}

"$part"
