# shellcheck shell=bash
# Installs Debian and Ubuntu packages.

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# need_packages NAME...: installs those that are missing. Other systems are left to their owners.
need_packages() {
  command -v dpkg-query >/dev/null || return 0
  local installed name missing=()
  installed=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null) || true
  for name; do
    [[ $'\n'$installed == *$'\n'"$name installed"* ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  {
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      -o DPkg::Lock::Timeout=600 "${missing[@]}"
  } </dev/null >&2
}

need_build_packages() {
  local libraries
  mapfile -t libraries < <(grep '^[a-z]' "$root/third_party/debian-packages.txt")
  need_packages cmake ninja-build ccache lld "${libraries[@]}" "$@"
}

need_test_packages() {
  need_build_packages libgtest-dev libgmock-dev libbenchmark-dev libyuv-dev ffmpeg "$@"
}
