# shellcheck shell=bash
# Configures and builds the folders of build/.

export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
# Paths stay out of the cache's keys, so that build folders and checkouts share objects.
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1

# configure NAME PRESET [CMAKE_OPTION...]: prepares build/NAME, again only if something changed.
configure() {
  local folder=$root/build/$1 options=(--preset "$2" "${@:3}") wanted
  # A run from nothing is about twice as quick with each folder's files joined.
  options+=("-DCMAKE_UNITY_BUILD=${SUREREEL_UNITY:-ON}")
  if command -v ccache >/dev/null; then options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  wanted=$({ echo "${options[*]}" && cat "$root/CMakePresets.json"; } | digest)
  [[ -f $folder/configured-$wanted ]] && return
  rm -f "$folder"/configured-* "$folder/CMakeCache.txt"
  local linker=
  if command -v ld.lld >/dev/null; then linker=-fuse-ld=lld; fi
  LDFLAGS="$linker ${LDFLAGS:-}" cmake -S "$root" -B "$folder" "${options[@]}" </dev/null >/dev/null
  touch "$folder/configured-$wanted"
}

# build NAME TARGET...: brings the targets up to date.
build() {
  flock "$root/build/$1" cmake --build "$root/build/$1" --target "${@:2}" </dev/null |
    sed -u '/^ninja: no work to do/d; /Re-checking globbed directories/d' >&2
}

# configure_dev [NAME [CMAKE_OPTION...]]
configure_dev() {
  need_test_packages
  need_dev_venv
  local torch=("$venv"/lib/python3*/site-packages/torch)
  configure "${1:-dev}" dev -DPython_EXECUTABLE="$venv/bin/python" \
    -DSUREREEL_TORCH_ROOT="${torch[0]}" "${@:2}"
}

# configure_on_conda NAME PRESET PREFIX [CMAKE_OPTION...]: takes FFmpeg from a conda environment,
# and Highway too if that FFmpeg loads one. The environment's other headers stay out of sight,
# since torch puts an incompatible cpuinfo.h among them.
configure_on_conda() {
  local view=$3/surereel-view
  once "$view/made" make_view "$3" "$view"
  configure "$1" "$2" -DCMAKE_PREFIX_PATH="$view" "${@:4}"
}

make_view() {
  local name
  mkdir -p "$2/include" "$2/lib/pkgconfig"
  for name in libavcodec libavformat libavutil libswresample libswscale libhwy; do
    [[ -f $1/lib/pkgconfig/$name.pc ]] || continue
    ln -sfn "$1/include/${name/libhwy/hwy}" "$2/include/"
    sed "s|^includedir=.*|includedir=$2/include|; /\.private:/d" "$1/lib/pkgconfig/$name.pc" \
      >"$2/lib/pkgconfig/$name.pc"
  done
}

configure_peers() {
  need_build_packages
  need_peers
  configure_on_conda peers peers "$peers" -DPython_EXECUTABLE="$peers/bin/python"
}

# run_cpp_tests NAME [LAYER [GTEST_FLAG...]]
run_cpp_tests() {
  if (($# > 1)); then
    build "$1" "$2_tests"
    "$root/build/$1/bin/$2_tests" --gtest_brief=1 "${@:3}"
  else
    build "$1" cpp_tests
    ctest --test-dir "$root/build/$1" --output-on-failure --no-tests=error \
      --parallel "$CMAKE_BUILD_PARALLEL_LEVEL"
  fi
}

# activate NAME PREFIX: puts build/NAME's package and programs, and an environment's, in reach.
activate() {
  export PYTHONPATH=$root/build/$1/python${PYTHONPATH:+:$PYTHONPATH}
  # Packages are installed uncompiled, and compiling torch at every import takes seconds.
  unset PYTHONDONTWRITEBYTECODE
  export PYTHONPYCACHEPREFIX=${PYTHONPYCACHEPREFIX:-$cache/bytecode}
  export PATH=$root/build/$1/bin:$2/bin:$PATH
}
