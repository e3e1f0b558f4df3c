#!/usr/bin/env bash
# FOOTAGE...  Score resizing against torch's, in PSNR and in a pretrained model's logits.
source "$(dirname "$0")/lib/common.sh"

configure_dev
need_venv_over_dev "$cache/clients" "$root/scripts/requirements/clients.txt"
build dev surereel_native
activate dev "$cache/clients"
exec python "$root/bench/quality.py" "$@"
