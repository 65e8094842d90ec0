#!/bin/sh
# One task of the job array: shard.sbatch DIR SEEDS_PER_SHARD [FLAG of llvet fuzz]...
#SBATCH --job-name=llvet-fuzz
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu

dir=$1
seeds=$2
shift 2
first=$((SLURM_ARRAY_TASK_ID * seeds))

# Status 1 means that bugs were found, which is no failure of the job.
"${LLVET:-llvet}" fuzz --out "$dir/shard-$SLURM_ARRAY_TASK_ID" --seeds "$first..$((first + seeds))" \
    --jobs "${SLURM_CPUS_PER_TASK:-1}" "$@" || [ $? -eq 1 ]
