#!/usr/bin/env bash
# Reconstructs a stack as a Slurm job array, and joins the parts into one volume, equal to that of a single run.
#
#   submit.sh VOLUME SLICES_PER_TASK SCAN [FLAG...]
#   submit.sh volume.tif 64 scan.h5 --axis 1023.5
#
# The flags go to `retrodict tomo`. Set DEVIATION to a file name for a second volume, of standard deviations, and
# RETRODICT if the command is not on the PATH. Finished parts stay in VOLUME.parts, so the same call takes up an
# interrupted run. It prints the number of the last job.
set -euo pipefail
fail() { echo "submit.sh: $*" >&2; exit 1; }

(($# >= 3)) && [[ $2 =~ ^[1-9][0-9]*$ ]] || fail "usage: submit.sh VOLUME SLICES_PER_TASK SCAN [FLAG...]"
volume=$1 step=$2
shift 2
here=$(dirname "$0")
export RETRODICT=${RETRODICT:-retrodict} DEVIATION=${DEVIATION:-} PARTS=$volume.parts STEP=$step
for file in "$volume" ${DEVIATION:+"$DEVIATION"}; do
  [[ $file =~ \.(npy|tiff?)$ ]] || fail "$file must end in .npy or .tif"
  [[ ! -e $file ]] || fail "$file exists; remove it, or choose another name"
done
mkdir -p "$PARTS"
if [[ -f $PARTS/jobs && -n $(squeue --noheader --jobs "$(<"$PARTS/jobs")" 2>/dev/null) ]]; then
  fail "the jobs $(<"$PARTS/jobs") are still at work on $volume"
fi

# One slice checks the flags before a queue of tasks fails on them, and tells the size of the stack.
first=$("$RETRODICT" tomo "$@" --slices 0:1 --out "$PARTS/first.npy" --force --json)
total=$(sed -n 's/.*"total_slices": *\([0-9]*\).*/\1/p' <<<"$first")
export TASKS=$(((total + step - 1) / step))

# Parts of another scan, or made in another way, must not end up in this volume.
recipe=$(printf '%s\n' "$step" "${DEVIATION:+deviation}" "$@"; grep -E '"(sha256|version)"' <<<"$first")
[[ -f $PARTS/recipe ]] || echo "$recipe" >"$PARTS/recipe"
[[ $(<"$PARTS/recipe") == "$recipe" ]] || fail "$PARTS is from another scan, version or arguments; remove it, or choose another name"

missing=
for ((task = 0; task < TASKS; task++)); do
  [[ -f $PARTS/image-$task.npy && (-z $DEVIATION || -f $PARTS/deviation-$task.npy) ]] || missing+=${missing:+,}$task
done
array=
if [[ -n $missing ]]; then
  array=$(sbatch --parsable --export=ALL --array="$missing" --output="$PARTS/task-%a.log" "$here/part.sbatch" "$@")
  array=${array%%;*}
fi
join=$(sbatch --parsable --export=ALL ${array:+--dependency="afterok:$array" --kill-on-invalid-dep=yes} \
  --output="$PARTS/join.log" "$here/join.sbatch" "$volume")
join=${join%%;*}
echo "${array:+$array,}$join" >"$PARTS/jobs"
echo "$total slices in $TASKS parts; submitted: ${missing:-none}" >&2
echo "$join"
