#!/usr/bin/env bash
# [LAYER [GTEST_FLAGS] | wheel [VERSION]]  Under qemu, test the kernels, or the wheel for Arm.
source "$(dirname "$0")/lib/common.sh"
source "$root/scripts/lib/manylinux.sh"

export ARM64_ROOT=$cache/arm64
tests=${1:-kernels}_tests

unpack_arm64() {
  say "unpacking the arm64 libraries"
  local libraries package
  mapfile -t libraries < <(printf '%s\n' "${library_packages[@]}" | grep -- '-dev$')
  private_apt "$ARM64_ROOT/apt" deb arm64 install --download-only --no-install-recommends \
    "${libraries[@]}" libgtest-dev libgmock-dev
  for package in "$ARM64_ROOT"/apt/archives/*.deb; do
    # The cross compiler has its own C library to build against.
    [[ $package == */libc6-dev_* ]] || dpkg-deb --extract "$package" "$ARM64_ROOT"
  done
  rm -r "$ARM64_ROOT/apt"
}

# check_wheel VERSION: on the oldest C library that its tag allows.
check_wheel() {
  need_packages ffmpeg
  local wheel prefix=$cache/wheel-aarch64-python-$1 site=$root/build/wheel-aarch64/site
  wheel=$("$root/dev" wheel aarch64 "$1")
  use_toolchain aarch64
  need_conda_for aarch64 "$prefix" "$(python_spec "$1")" libstdcxx
  PIP_ROOT_USER_ACTION=ignore "$cache/wheel-python-$1/bin/python" -m pip install --quiet \
    --platform manylinux_2_28_aarch64 --only-binary :all: --target "$site" "$wheel"
  local python=(env "PYTHONPATH=$site" qemu-aarch64 -cpu cortex-a72 -L "$toolchain/$HOST/sysroot"
    "$prefix/bin/python")
  "${python[@]}" -m surereel doctor
  "${python[@]}" "$root/bench/exactness/check_cases.py" --timeout 300 \
    surereel surereel-reader surereel-threaded
  mkdir "$site/empty"
  (cd "$site/empty" && "${python[@]}" "$root/tests/integration/packaging/main_jobs.py")
}

need_packages qemu-user
if [[ ${1:-} == wheel ]]; then
  check_wheel "${2:-3.13}"
  exit
fi

need_packages g++-aarch64-linux-gnu
once "$ARM64_ROOT/unpacked-$(digest <<<"${library_packages[*]}")" unpack_arm64
configure_dev
configure arm64 arm64
build dev "$tests"
build arm64 "$tests"

echo "x86-64 with nothing past SSE3"
qemu-x86_64 -cpu qemu64 "$root/build/dev/bin/$tests" --gtest_brief=1 "${@:2}"
echo "64-bit Arm with NEON"
qemu-aarch64 -cpu cortex-a72 -L "$ARM64_ROOT" "$root/build/arm64/bin/$tests" --gtest_brief=1 "${@:2}"
