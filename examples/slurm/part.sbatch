#!/usr/bin/env bash
#SBATCH --job-name=tomo-part
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=3G
#SBATCH --time=4:00:00
# One task of submit.sh's array. A part gets its name only when it is complete, so a task that is killed leaves none.
set -euo pipefail
task=$SLURM_ARRAY_TASK_ID
export GOMAXPROCS=${SLURM_CPUS_PER_TASK:-1}
exec "$RETRODICT" tomo "$@" --slices "$((task * STEP)):$(((task + 1) * STEP))" --force \
  --out "$PARTS/image-$task.npy" ${DEVIATION:+--deviation "$PARTS/deviation-$task.npy"}
