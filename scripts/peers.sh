#!/usr/bin/env bash
# [ARGS]  Run a Python that has surereel and its peers on one FFmpeg.
source "$(dirname "$0")/lib/common.sh"

configure_peers
build peers surereel_native
activate peers "$peers"
exec python "$@"
