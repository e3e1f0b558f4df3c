#!/usr/bin/env bash
# [ARGS]  Run a Python that has surereel on FFmpeg 9, beside the newest peers from PyPI.
source "$(dirname "$0")/lib/common.sh"

prefix=$cache/newest
need_build_packages
need_conda "$prefix" python=3.13 "ffmpeg=9.*=gpl*" pip numpy pybind11
need_requirements "$prefix" "$root/scripts/requirements/newest.txt"
configure_on_conda newest peers "$prefix" -DPython_EXECUTABLE="$prefix/bin/python"
build newest surereel_native read_frames
activate newest "$prefix"
exec python "$@"
