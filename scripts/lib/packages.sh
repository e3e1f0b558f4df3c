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
  run_apt update
  run_apt install -y --no-install-recommends -o DPkg::Lock::Timeout=600 "${missing[@]}"
}

# One at a time, since `apt-get update` fails instead of waiting for another.
run_apt() {
  as_root flock "$cache/apt.lock" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" </dev/null >&2
}

mapfile -t library_packages < <(grep '^[a-z]' "$root/third_party/debian-packages.txt")

need_build_packages() { need_packages cmake ninja-build ccache lld "${library_packages[@]}" "$@"; }

need_test_packages() {
  need_build_packages libgtest-dev libgmock-dev libbenchmark-dev libyuv-dev ffmpeg nodejs "$@"
}

# The version of LLVM's tools to use: 22, or the newest before it that this system offers.
llvm_version() {
  command -v clang-tidy-22 >/dev/null || run_apt update
  local version
  for version in {22..14}; do
    if command -v "clang-tidy-$version" || apt-cache show "clang-tidy-$version"; then break; fi
  done >/dev/null 2>&1
  echo "$version"
}

# private_apt FOLDER TYPE ARCHITECTURE ARGS...: runs apt-get in FOLDER, on the distribution's
# archive of TYPE (deb or deb-src), as if nothing were installed. The system is left as it is.
# The variable `suite` names a release to use in place of the system's.
private_apt() {
  need_packages dpkg-dev
  mkdir -p "$1"/{lists/partial,archives/partial,none}
  touch "$1/status"
  [[ -n $(apt-get indextargets) ]] || run_apt update
  local archive
  archive="Origin: $(dpkg-vendor --query Vendor)"
  [[ ${suite:-} ]] && archive="Label: Debian" # which leaves out the archive of security updates
  apt-get indextargets --format "$2 \$(REPO_URI) ${suite:-\$(RELEASE)} \$(COMPONENT)" \
    "Identifier: Packages" "$archive" | sort -u >"$1/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$1/sources.list" -o "Dir::Cache=$1"
    -o "Dir::Etc::SourceParts=$1/none" -o "Dir::State::Lists=$1/lists"
    -o "Dir::State::status=$1/status" -o "APT::Sandbox::User=$(id -un)"
    -o "APT::Architecture=$3" -o "APT::Architectures=$3")
  "${apt[@]}" update
  (cd "$1" && "${apt[@]}" "${@:4}")
}
