#!/usr/bin/env bash
# [ARGS]  Run a Python that has this build of surereel, numpy and torch.
source "$(dirname "$0")/lib/common.sh"

configure_dev
build dev surereel_native
activate dev "$venv"
exec python "$@"
