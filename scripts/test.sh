#!/usr/bin/env bash
# [LAYER [GTEST_FLAGS] | cpp | PATH [PYTEST_ARGS]]  Run every test, or one part.
source "$(dirname "$0")/lib/common.sh"

run_pytest() {
  local targets=(surereel surereel_native surereel_program video-bench)
  [[ ${1:-} == *tests/python* ]] && targets=(surereel_native)
  if [[ ${1:-} == *tests/integration/peers* ]]; then
    configure_peers
    build peers "${targets[@]}"
    activate peers "$peers"
  else
    build dev "${targets[@]}"
    activate dev "$venv"
  fi
  python -m pytest "$@"
}

configure_dev
case ${1:-} in
  "")
    cd "$root" || exit
    build dev all
    run_cpp_tests dev
    run_pytest
    ;;
  cpp) run_cpp_tests dev ;;
  */* | -*) run_pytest "$@" ;;
  *)
    folder=$(find "$root/tests" -type d -name "$1" -print -quit)
    [[ $folder ]] || fail "there is no folder $1 in tests"
    if compgen -G "$folder/*.cpp" >/dev/null; then
      run_cpp_tests dev "$@"
    else
      run_pytest "$folder" "${@:2}"
    fi
    ;;
esac
