#!/usr/bin/env bash
# [asan | tsan [LAYER [GTEST_FLAGS]]]  Run the C++ tests under the sanitizers.
source "$(dirname "$0")/lib/common.sh"

export ASAN_OPTIONS=detect_stack_use_after_return=1:${ASAN_OPTIONS:-}
export UBSAN_OPTIONS=print_stacktrace=1:${UBSAN_OPTIONS:-}
export LSAN_OPTIONS=suppressions=$root/tests/sanitize/leaks.txt:${LSAN_OPTIONS:-}
# The library starts threads in a forked child, which ThreadSanitizer refuses by default.
export TSAN_OPTIONS=suppressions=$root/tests/sanitize/races.txt:die_after_fork=0:${TSAN_OPTIONS:-}

[[ ${1:-asan} == [at]san ]] || fail "choose asan (with UBSan) or tsan, not $1"
need_test_packages
for preset in ${1:-asan tsan}; do
  configure "$preset" "$preset"
  run_cpp_tests "$preset" "${@:2}"
done
