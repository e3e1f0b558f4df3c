#!/usr/bin/env bash
# [LAYER [GTEST_FLAGS]]  Run the kernel tests under qemu: NEON, and x86 without SSSE3.
source "$(dirname "$0")/lib/common.sh"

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

need_packages qemu-user g++-aarch64-linux-gnu
once "$ARM64_ROOT/unpacked-$(digest <<<"${library_packages[*]}")" unpack_arm64
configure_dev
configure arm64 arm64
build dev "$tests"
build arm64 "$tests"

echo "x86-64 with nothing past SSE3"
qemu-x86_64 -cpu qemu64 "$root/build/dev/bin/$tests" --gtest_brief=1 "${@:2}"
echo "64-bit Arm with NEON"
qemu-aarch64 -cpu cortex-a72 -L "$ARM64_ROOT" "$root/build/arm64/bin/$tests" --gtest_brief=1 "${@:2}"
