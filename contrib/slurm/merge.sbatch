#!/usr/bin/env bash
#SBATCH --job-name=loopcheck-merge
#
# Merges the shards of a campaign, and exits as `loopcheck merge` does: merge.sbatch OUT
set -euo pipefail

# A shard that never started has no state. The merge names it as missing.
folders=()
for state in "$1"/shard-*/state.json; do
  folders+=("${state%/state.json}")
done
exec "$LOOPCHECK" merge --out "$1/merged-$SLURM_JOB_ID" -- "${folders[@]}"
