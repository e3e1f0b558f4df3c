# shellcheck shell=bash
# What every command starts with. Standard input and output belong to the program that a command
# runs, so each step before it writes to standard error alone.
set -euo pipefail

root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/surereel
mkdir -p "$cache" "$root/build"

say() { echo "dev: $*" >&2; }

fail() {
  say "$@"
  exit 1
}

# once STAMP COMMAND...: runs the command unless it has succeeded before, one process at a time.
once() {
  local stamp=$1
  [[ -e $stamp ]] && return
  mkdir -p "$(dirname "$stamp")"
  (
    flock 9
    [[ -e $stamp ]] || "${@:2}"
    touch "$stamp"
  ) 9>"$stamp.lock" </dev/null >&2
}

# A short name for standard input, so that a stamp goes stale when its inputs change.
digest() { sha256sum | cut -c1-16; }

source "$root/scripts/lib/packages.sh"
source "$root/scripts/lib/environments.sh"
source "$root/scripts/lib/build.sh"
