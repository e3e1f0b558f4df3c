#!/usr/bin/env bash
# [wheel]  Run the README's commands, or use the wheel, in a new minimal Debian root.
source "$(dirname "$0")/lib/common.sh"

need_packages debootstrap
system=$(mktemp --directory "$cache/bare-XXXXXX")
trap 'as_root rm -rf --one-file-system "$system"' EXIT

# apart COMMAND...: its mounts and processes end with it, so the clean-up meets none of them.
apart() { as_root unshare --mount --propagation private --pid --fork --kill-child --mount-proc "$@"; }

# inside COMMAND: runs it in the clone, with none of this machine's variables or devices.
inside() {
  say "in the bare root: $1"
  # shellcheck disable=SC2016
  apart bash -ec '
    mount --types proc proc "$0/proc"
    mount --types sysfs --read-only sysfs "$0/sys"
    mount --types tmpfs tmpfs "$0/dev/shm"
    mount --types devpts --options newinstance devpts "$0/dev/pts"
    exec chroot "$0" env --ignore-environment --chdir=/root/surereel HOME=/root \
      PATH=/usr/sbin:/usr/bin bash -ec "$1"' "$system" "$1"
}

release=$(source /etc/os-release && echo "$VERSION_CODENAME")
[[ -n $(apt-get indextargets) ]] || run_apt update
# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' "Release: $release" | sort -u | head -1)
git clone --quiet "$root" "$system/root/surereel"
as_root chmod 755 "$system"
say "making a minimal Debian $release"
apart debootstrap --variant=minbase "$release" "$system" "$mirror" >/dev/null
# This machine's network may need its own authorities.
as_root cp -r /usr/local/share/ca-certificates "$system/usr/local/share"

case ${1:-} in
  "")
    inside './dev run'
    inside './dev test'
    ;;
  wheel)
    as_root cp "$("$root/dev" wheel "$(/usr/bin/python3 -c 'import sys; print(*sys.version_info[:2], sep=".")')")" "$system/root"
    inside 'apt-get -qq update; apt-get -qq install -y python3-venv >/dev/null'
    inside 'python3 -m venv /root/venv; /root/venv/bin/pip install --quiet /root/*.whl'
    inside '! ldconfig -p | grep libav'
    inside '/root/venv/bin/python bench/exactness/check_cases.py surereel'
    inside '/root/venv/bin/video-bench'
    ;;
  *) fail "bare takes nothing, or 'wheel'" ;;
esac
