#!/usr/bin/env bash
# [ARGS]  Read thousands of damaged files, under caps on memory and time.
source "$(dirname "$0")/lib/common.sh"

exec "$root/dev" python "$root/bench/soak.py" "$@"
