#!/usr/bin/env bash
# [ARGS]  Run the Google Benchmark suites.
source "$(dirname "$0")/lib/common.sh"

configure_dev
build dev microbenchmarks
exec "$root/build/dev/bin/microbenchmarks" "$@"
