#!/usr/bin/env bash
# CLIP [ARGS]  Time the vLLM plugin beside vLLM's own backends.
source "$(dirname "$0")/lib/common.sh"

"$root/dev" newest -c ''
need_vllm "$cache/newest"
PYTHONPATH=$vllm exec "$root/dev" newest "$root/bench/serving.py" "$@"
