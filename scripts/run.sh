#!/usr/bin/env bash
# [ARGS]  Run video-bench; with no file it makes a sample clip.
source "$(dirname "$0")/lib/common.sh"

need_build_packages
configure release release
build release video-bench
exec "$root/build/release/bin/video-bench" "$@"
