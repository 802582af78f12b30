#!/usr/bin/env bash
# Measures every GPU of some nodes with Slurm, names the outliers, and checks them against a baseline.
#
#   sbatch --nodes=16 --ntasks-per-node=4 --gpus-per-node=4 fleet.sbatch OUT [BASE] [-- OPTION...]
#
# Give each node as many tasks as GPUs. OUT must be on a file system that all the nodes share. The
# options go to `fpmap run`, and FPMAP names the program if it is not on the PATH. Submitting the
# same command again finishes whatever a dead node or the time limit left undone.
#
#SBATCH --job-name=fpmap
#SBATCH --time=20
#SBATCH --cpus-per-task=4
#SBATCH --exclusive
set -uo pipefail

fpmap=${FPMAP:-fpmap}
out=${1:?usage: sbatch [OPTION...] fleet.sbatch OUT [BASE] [-- OPTION...]}
shift
base=
if [ $# -gt 0 ] && [ "$1" != -- ]; then
    base=$1
    shift
fi
if [ "${1:-}" = -- ]; then
    shift
fi

# The ranks share compiled kernels. A rank or a node that fails must not stop the rest.
export FPMAP_CACHE=${FPMAP_CACHE:-$out/.cache}
srun --kill-on-bad-exit=0 --no-kill --wait=0 --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
    "$fpmap" run --out "$out" --resume "$@"
status=$?

# The last rank has written this report, unless one was killed.
"$fpmap" report "$out" || status=$?
if [ -n "$base" ]; then
    "$fpmap" compare "$base" "$out" || status=$?
fi
exit $status
