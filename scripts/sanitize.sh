#!/usr/bin/env bash
# [asan | tsan [LAYER [GTEST_FLAGS]]]  Run the C++ tests under the sanitizers.
source "$(dirname "$0")/lib/common.sh"
source "$root/scripts/lib/sanitizers.sh"

[[ ${1:-asan} == [at]san ]] || fail "choose asan (with UBSan) or tsan, not $1"
need_test_packages
for preset in ${1:-asan tsan}; do
  configure "$preset" "$preset"
  run_cpp_tests "$preset" "${@:2}"
done
