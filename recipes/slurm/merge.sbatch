#!/bin/sh
# Joins the shards, finished or not: merge.sbatch DIR
#SBATCH --job-name=llvet-merge
set -eu

"${LLVET:-llvet}" fuzz --out "$1/all" --merge "$1"/shard-* || [ $? -eq 1 ]
