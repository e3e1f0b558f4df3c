#!/usr/bin/env bash
# [PYTEST_ARGS]  Test one built module under the oldest and newest torch and numpy.
source "$(dirname "$0")/lib/common.sh"

configure_dev
need_venv "$cache/oldest" "$root/scripts/requirements/oldest.txt"
build dev surereel_native
for prefix in "$cache/oldest" "$venv"; do
  activate dev "$prefix"
  python -c 'import numpy, torch; print("torch", torch.__version__, "numpy", numpy.__version__)'
  python -m pytest "$root/tests/integration/versions" "$@"
done
