#!/usr/bin/env bash
# [COUNT [FIRST]]  Read 20,000 damaged files under ASan and UBSan, with caps on memory and time.
source "$(dirname "$0")/lib/common.sh"
source "$root/scripts/lib/sanitizers.sh"

need_test_packages
configure asan asan
build asan soak
exec "$root/build/asan/bin/soak" "$@"
