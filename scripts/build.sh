#!/usr/bin/env bash
# [TARGET...]  Build targets in build/dev; all of them by default.
source "$(dirname "$0")/lib/common.sh"

configure_dev
build dev "${@:-all}"
