#!/usr/bin/env bash
#SBATCH --job-name=loopcheck
#SBATCH --cpus-per-task=1
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@60
#
# One shard of a campaign: shard.sbatch OUT SHARDS FUZZ-ARGUMENTS...
# It resumes after pre-emption or a lost node, and requeues itself a minute before its time limit.
set -uo pipefail

out=$1 shards=$2
shift 2
"$LOOPCHECK" fuzz --resume --out "$out/shard-$SLURM_ARRAY_TASK_ID" --shard "$SLURM_ARRAY_TASK_ID/$shards" \
  --jobs "${SLURM_CPUS_PER_TASK:-1}" "$@" &
campaign=$!

requeue() {
  kill -TERM "$campaign"
  wait "$campaign"
  scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
  exit
}
trap requeue USR1

wait "$campaign"
status=$?
# Findings are for the merge to report. Only an error fails a shard.
((status == 0 || status == 1 || status == 3)) || exit "$status"
