# shellcheck shell=bash
# The compilers and libraries of the wheels, none of which needs more than glibc 2.28.

recipes=$root/third_party/wheel

# need_conda_for ARCHITECTURE PREFIX SPEC...
need_conda_for() {
  CONDA_OVERRIDE_GLIBC=2.28 need_conda "$2" --platform "linux-${1#x86_}" "${@:3}"
}

# use_toolchain ARCHITECTURE: installs the compilers for it, and makes them the ones that CMake and
# configure find. `toolchain` runs here; `packages` (conda-forge's) and `libraries` (ours) run there.
use_toolchain() {
  local platform=linux-${1#x86_} specs
  toolchain=$cache/wheel-$1-toolchain
  packages=$cache/wheel-$1-packages
  libraries=$cache/wheel-$1-libraries
  mapfile -t specs < <(grep '^[a-z]' "$recipes/conda-packages.txt")
  need_packages cmake ninja-build ccache gcc make pkg-config xz-utils
  need_conda "$toolchain" "gxx_$platform=14" "sysroot_$platform=2.28" nasm cli11 dlpack
  need_conda_for "$1" "$packages" "${specs[@]}"
  export PATH=$PATH:$toolchain/bin HOST=$1-conda-linux-gnu
  export CC=$HOST-gcc CXX=$HOST-g++ AR=$HOST-ar
  export {CFLAGS,CXXFLAGS}="-O2 -fPIC -isystem $libraries/include -isystem $packages/include"
  export LDFLAGS="-L$libraries/lib -L$packages/lib -Wl,-rpath-link,$packages/lib -Wl,--as-needed"
  export PKG_CONFIG_LIBDIR=$libraries/lib/pkgconfig:$packages/lib/pkgconfig
  export CMAKE_PREFIX_PATH=$libraries:$packages:$toolchain CMAKE_GENERATOR=Ninja
  export CMAKE_TOOLCHAIN_FILE=$recipes/toolchain.cmake CMAKE_BUILD_TYPE=Release
}

# python_spec VERSION: the conda-forge package of a version such as 3.13, or 3.14t for free threading.
python_spec() {
  if [[ $1 == *t ]]; then echo "python=${1%t}.*=*_cp${1/./}"; else echo "python=$1"; fi
}

need_libraries() {
  local name
  for name in dav1d libvpx libxml2 openh264 opus; do need_library "$name"; done
  suite=stable need_library lame
  need_library ffmpeg dav1d lame libvpx libxml2 openh264 opus
  for name in curl highway cpuinfo libcsv; do need_library "$name"; done
}

# need_library NAME [LINKED...]: builds the upstream release that Debian's sid holds, or its `suite`,
# by the recipe of that name. It is built again if that changes, or the recipe of a library that is
# linked into it. A recipe runs in the source's folder, and is given the prefix and a folder for
# licences.
need_library() {
  local key
  key=$(cd "$recipes" && cat "${@/%/.sh}" conda-packages.txt | digest)
  once "$libraries/.stamps/$1-$key" build_library "$1"
}

build_library() {
  local work=$libraries/sources notices=$libraries/licenses/$1 archive
  say "building $1 for the wheels"
  rm -rf "${work:?}/$1"{,_*} "$notices"
  suite=${suite:-sid} private_apt "$work" deb-src amd64 source --download-only --tar-only "$1"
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
