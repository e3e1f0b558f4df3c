#!/usr/bin/env bash
# [--footage=FOLDER] [PYTEST_ARGS]  Compare the facade with the real torchcodec, call for call.
source "$(dirname "$0")/lib/common.sh"

configure_dev
need_torchcodec
build dev surereel_native
activate dev "$venv"
PYTHONPATH+=:$torchcodec exec python -m pytest "$root/tests/integration/facade" "$@"
