#!/bin/sh
# Shards a campaign of `llvet fuzz` over a Slurm job array, and merges the shards once they have all ended.
#
#   campaign.sh DIR SHARDS SEEDS_PER_SHARD [FLAG of llvet fuzz]...
#
# DIR must be on a file system that every node sees. Submitting the same line again resumes every shard.
# Set LLVET if `llvet` is not on the nodes' PATH, and sbatch's own variables for the rest (SBATCH_PARTITION,
# SBATCH_TIMELIMIT). CPUS is the number of cores for each shard.
set -eu

usage() {
    echo "usage: $0 DIR SHARDS SEEDS_PER_SHARD [FLAG of llvet fuzz]..." >&2
    exit 2
}
[ $# -ge 3 ] || usage
for number in "$2" "$3"; do
    case $number in '' | 0* | *[!0-9]*) usage ;; esac
done

mkdir -p -- "$1/logs"
dir=$(CDPATH= cd -- "$1" && pwd)
shards=$2
seeds=$3
shift 3
# sbatch reads a % in a log's name as a pattern.
logs=$(printf '%s' "$dir/logs" | sed 's/%/%%/g')
recipes=$(dirname -- "$0")

array=$(sbatch --parsable --array="0-$((shards - 1))" --cpus-per-task="${CPUS:-1}" --output="$logs/shard-%a.log" \
    "$recipes/shard.sbatch" "$dir" "$seeds" "$@")
merge=$(sbatch --parsable --dependency="afterany:${array%%;*}" --output="$logs/merge.log" \
    "$recipes/merge.sbatch" "$dir")
echo "job $array runs the shards, and job $merge then writes $dir/all/index.html"
