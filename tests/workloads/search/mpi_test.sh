#!/usr/bin/env bash
# Usage: mpi_test.sh WEFT MPIRUN
# Runs `weft search` as 1, 2 and 3 ranks of Open MPI on this machine.
set -euo pipefail
weft=$1
mpirun=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir results

# Shared memory and the loopback only, which also starts fastest.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_odls_base_sigkill_timeout=0
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
search=("$weft" search --device cpu -o results/points.txt)

run() {
  status=0
  rm -f results/points.txt
  "$@" >out 2>err || status=$?
}

ranks() { run "$mpirun" --oversubscribe -np "$@"; }

expect() {
  "$@" && return
  echo "line ${BASH_LINENO[0]}: expected $*"
  tail -n 20 out err
  exit 1
}

lacks() { ! grep -q -- "$@"; }

# Alone, even in a Slurm batch script, it never loads MPI.
run env LD_DEBUG=files SLURM_NTASKS=4 "${search[@]}"
expect test $status = 0
expect lacks libmpi err
mv results/points.txt built_in.txt

run env PMI_SIZE=many "${search[@]}"
expect test $status = 2
expect grep -q "PMI_SIZE must be .*, not 'many'" err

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

ranks 2 "${search[@]}" : -np 1 "${search[@]}" --streams 0
expect test $status = 2
expect grep -q '^weft: rank 2: --streams' err
expect test -z "$(ls -A results)"

# A rank is killed in a search that would take minutes.
long=("${search[@]}" --algorithm streams)
ranks 1 "${long[@]}" : -np 1 timeout --foreground --signal KILL 1 "${long[@]}"
expect test $status != 0
expect test -s err
expect test -z "$(ls -A results)"
