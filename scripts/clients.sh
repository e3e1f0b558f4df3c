#!/usr/bin/env bash
# [PYTEST_ARGS]  Test with the libraries that people feed frames to.
source "$(dirname "$0")/lib/common.sh"

need_packages iproute2
configure_dev
need_venv_over_dev "$cache/clients" "$root/scripts/requirements/clients.txt"
build dev surereel_native
activate dev "$cache/clients"
cd "$root" || exit
exec python -m pytest -o testpaths=tests/clients "$@"
