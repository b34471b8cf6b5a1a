#!/usr/bin/env bash
#SBATCH --job-name=tomo-join
#SBATCH --mem=1G
#SBATCH --time=2:00:00
# The last job of submit.sh, which starts once every task has succeeded.
set -euo pipefail
join() {
  local parts=() task
  for ((task = 0; task < TASKS; task++)); do parts+=("$PARTS/$1-$task.npy"); done
  "$RETRODICT" tomo --join "${parts[@]}" --out "$2"
}
join image "$1"
[[ -z $DEVIATION ]] || join deviation "$DEVIATION"
echo "$1 is complete; $PARTS may be removed"
