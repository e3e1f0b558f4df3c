#!/usr/bin/env bash
# [PYTEST_ARGS]  Test with the libraries that people feed frames to.
source "$(dirname "$0")/lib/common.sh"

need_packages iproute2
configure_dev
need_venv_over_dev "$cache/clients" "$root/scripts/requirements/clients.txt"
need_torchcodec
need_vllm "$cache/clients"
# lerobot would bring an older torch and torchcodec, and on an older Python pip would take an old one.
need_apart "$cache/lerobot" --ignore-requires-python lerobot
build dev surereel_native
activate dev "$cache/clients"
cd "$root" || exit
TORCHCODEC_FOLDER=$torchcodec LEROBOT_FOLDER=$cache/lerobot VLLM_FOLDER=$vllm \
  exec python -m pytest -o testpaths=tests/integration/clients "$@"
