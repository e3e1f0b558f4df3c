#!/usr/bin/env bash
# [SECONDS [TARGET [FLAGS]]]  Run each libFuzzer target, or one; for 600 s by default.
source "$(dirname "$0")/lib/common.sh"

version=$(llvm_version)
need_build_packages "clang-$version" "libclang-rt-$version-dev" "llvm-$version"
configure fuzz fuzz -DCMAKE_CXX_COMPILER="clang++-$version"

for source in "$root"/tests/fuzz/${2:-*}.cpp; do
  [[ -f $source ]] || fail "there is no $source"
  target=$(basename "$source" .cpp)
  build fuzz "$target"
  # libFuzzer adds to the first folder, and only reads the seeds.
  corpus=("$root/build/fuzz/corpus/$target")
  mkdir -p "${corpus[0]}"
  [[ -d $root/tests/fuzz/seeds/$target ]] && corpus+=("$root/tests/fuzz/seeds/$target")
  "$root/build/fuzz/bin/$target" -max_total_time="${1:-600}" -timeout=10 -verbosity=0 \
    -print_final_stats=1 -artifact_prefix="$root/build/fuzz/$target-" "${@:3}" "${corpus[@]}"
done
