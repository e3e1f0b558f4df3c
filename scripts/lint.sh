#!/usr/bin/env bash
# [--fix] [PATH...]  Check formatting, structure, types and common faults.
source "$(dirname "$0")/lib/common.sh"

fix=
if [[ ${1:-} == --fix ]]; then
  fix=yes
  shift
fi

# From version 21 on, clang-tidy skips system headers, which makes it several times quicker.
tidy=clang-tidy-$(llvm_version)
need_packages git clang-format shellcheck "$tidy" "libclang-rt-${tidy##*-}-dev" # for libFuzzer's header
SUREREEL_UNITY=OFF configure_dev lint -DSUREREEL_FUZZ=ON
build lint build.ninja
PATH=$venv/bin:$PATH

mapfile -t files < <(git ls-files --full-name --cached --others --exclude-standard -- "${@:-$root}")
((${#files[@]})) || fail "no files match $*"
cd "$root" || exit
status=0

# check PATTERN COMMAND...: runs the command on the chosen files that match, if there are any.
check() {
  local file chosen=()
  for file in "${files[@]}"; do
    [[ -f $file && $file =~ $1 ]] && chosen+=("$file")
  done
  ((${#chosen[@]})) || return 0
  "${@:2}" "${chosen[@]}" || {
    say "failed: ${*:2}"
    status=1
  }
}

if [[ $fix ]]; then
  check '\.(h|cpp)$' clang-format -i
  check '\.pyi?$' ruff check --quiet --fix-only
  check '\.pyi?$' ruff format --quiet
fi
check '\.(h|cpp)$' clang-format --dry-run --Werror
check '\.(h|cpp)$' python scripts/check_structure.py
check '\.sh$|^dev$|^\.ci/run$' shellcheck
check '\.pyi?$' ruff check --quiet
check '\.pyi?$' ruff format --quiet --diff
check '^(video|bench|examples|scripts)/.*\.pyi?$' mypy --no-error-summary
check '\.cpp$' python scripts/tidy.py "$tidy" build/lint
exit "$status"
