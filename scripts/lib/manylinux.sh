# shellcheck shell=bash
# The compilers and libraries of the wheels, none of which needs more than glibc 2.28.

recipes=$root/third_party/wheel
toolchain=$cache/wheel-toolchain
libraries=$cache/wheel-libraries

# Installs the compilers, and makes them the ones that CMake and configure find.
use_toolchain() {
  local specs
  mapfile -t specs < <(grep '^[a-z]' "$recipes/conda-packages.txt")
  need_packages cmake ninja-build ccache make pkg-config xz-utils
  need_conda "$toolchain" "${specs[@]}"
  export PATH=$PATH:$toolchain/bin
  export CC=x86_64-conda-linux-gnu-gcc CXX=x86_64-conda-linux-gnu-g++
  export CFLAGS="-fPIC -isystem $toolchain/include" CXXFLAGS="-fPIC -isystem $toolchain/include"
  export LDFLAGS="-L$toolchain/lib -Wl,-rpath-link,$toolchain/lib -Wl,--as-needed"
  export PKG_CONFIG_LIBDIR=$libraries/lib/pkgconfig:$toolchain/lib/pkgconfig
  export CMAKE_PREFIX_PATH=$libraries:$toolchain CMAKE_GENERATOR=Ninja CMAKE_BUILD_TYPE=Release
}

# need_library NAME: builds the upstream release that Debian's sid holds, by the recipe of that
# name. A recipe runs in the source's folder, and is given the prefix and a folder for licences.
need_library() {
  once "$libraries/.stamps/$1-$(cat "$recipes"/{"$1.sh",conda-packages.txt} | digest)" \
    build_library "$1"
}

build_library() {
  local work=$libraries/sources notices=$libraries/licenses/$1 archive
  say "building $1 for the wheels"
  rm -rf "${work:?}/$1"{,_*} "$notices"
  suite=sid private_apt "$work" deb-src amd64 source --download-only --tar-only "$1"
  archive=$(echo "$work/$1"_*.orig.tar.??)
  mkdir -p "$work/$1" "$notices"
  tar --extract --strip-components=1 --file "$archive" --directory "$work/$1"
  (cd "$work/$1" && "$recipes/$1.sh" "$libraries" "$notices") >"$work/$1.log" 2>&1 || {
    tail -n 30 "$work/$1.log"
    fail "building $1 failed; the whole log is $work/$1.log"
  }
  cp "$recipes/$1.sh" "$notices"
  echo "Built by $1.sh from ${archive##*/}, as Debian distributes it." >"$notices/SOURCE.txt"
  rm -r "${work:?}/$1"
}
