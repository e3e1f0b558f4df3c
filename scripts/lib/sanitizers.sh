# shellcheck shell=bash
# The sanitizers' options. The caller's own come last, and so win.

export ASAN_OPTIONS=detect_stack_use_after_return=1:${ASAN_OPTIONS:-}
export UBSAN_OPTIONS=print_stacktrace=1:${UBSAN_OPTIONS:-}
export LSAN_OPTIONS=suppressions=$root/tests/support/sanitize/leaks.txt:${LSAN_OPTIONS:-}
# The library starts threads in a forked child, which ThreadSanitizer refuses by default.
export TSAN_OPTIONS=suppressions=$root/tests/support/sanitize/races.txt:die_after_fork=0:${TSAN_OPTIONS:-}
