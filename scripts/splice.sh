#!/usr/bin/env bash
# [COUNT [FIRST]]  Hold every route to the straight read, on 2,000 joined, cut and remuxed files.
source "$(dirname "$0")/lib/common.sh"

count=${1:-2000} first=${2:-0}
[[ $count =~ ^[1-9][0-9]*$ && $first =~ ^(0|[1-9][0-9]*)$ ]] || fail "COUNT and FIRST are numbers"

configure_dev
build dev surereel_native
activate dev "$venv"
cd "$root" || exit

# Each core takes a run of seeds. Only the files of those that fail are kept.
logs=$root/build/splice
rm -rf "$logs"
mkdir -p "$logs"
cores=$(nproc)
share=$(((count + cores - 1) / cores))
workers=()
trap 'kill "${workers[@]}" 2>/dev/null; exit 130' INT TERM
for ((given = 0; given < count; given += share)); do
  start=$((first + given))
  SUREREEL_FIRST_SEED=$start SUREREEL_SEEDS=$((count - given < share ? count - given : share)) \
    python -m pytest tests/python/test_splices.py --tb=short -p no:cacheprovider \
    --basetemp="$logs/$start" -o tmp_path_retention_policy=failed >"$logs/$start.log" 2>&1 &
  workers+=($!)
done
say "seeds $first to $((first + count - 1)); progress is in $logs"

status=0
for worker in "${workers[@]}"; do wait "$worker" || status=1; done
cat "$logs"/*.log
exit "$status"
