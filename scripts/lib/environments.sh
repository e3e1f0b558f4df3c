# shellcheck shell=bash
# Python and conda-forge environments. They live in the cache, shared by every checkout.

venv=$cache/venv
peers=$cache/peers
torchcodec=$cache/torchcodec
vllm=$cache/vllm

# need_requirements PREFIX FILE: installs a requirements file into an environment.
need_requirements() {
  once "$1/.stamps/$(digest <"$2")" install_requirements "$1" "$2"
}

install_requirements() {
  say "installing the Python packages of ${2#"$root/"}"
  PIP_ROOT_USER_ACTION=ignore \
    flock "$1/.stamps/pip.lock" "$1/bin/python" -m pip install --quiet --no-compile -r "$2"
}

# need_venv PREFIX FILE [PYTHON]: a virtual environment with a requirements file.
need_venv() {
  need_packages python3-dev python3-venv ca-certificates
  once "$1/.stamps/created" "${3:-/usr/bin/python3}" -m venv "$1"
  need_requirements "$1" "$2"
}

need_dev_venv() { need_venv "$venv" "$root/scripts/requirements/dev.txt"; }

# need_venv_over_dev PREFIX FILE: one that also sees the main environment, whose torch is large.
need_venv_over_dev() {
  need_dev_venv
  once "$1/.stamps/created" /usr/bin/python3 -m venv "$1"
  local ours=("$1"/lib/python3*/site-packages) main=("$venv"/lib/python3*/site-packages)
  echo "${main[0]}" >"${ours[0]}/dev.pth"
  need_requirements "$1" "$2"
}

# need_apart FOLDER SPEC...: packages without their dependencies, for a test to put on its path.
need_apart() {
  need_dev_venv
  PIP_ROOT_USER_ACTION=ignore once "$1/.stamps/$(digest <<<"${*:2}")" \
    "$venv/bin/python" -m pip install --quiet --no-compile --no-deps --upgrade --target "$@"
}

# The release that the facade follows.
need_torchcodec() { need_apart "$torchcodec" "torchcodec==1.0.*"; }

# need_vllm PREFIX: enough of vLLM for its video loaders. All of it would bring another torch.
need_vllm() {
  need_requirements "$1" "$root/scripts/requirements/vllm.txt"
  need_apart "$vllm" vllm opencv-python-headless
}

# need_conda PREFIX SPEC...: an environment of conda-forge packages.
need_conda() {
  local stamp
  stamp=$cache/stamps/$(basename "$1")-$(digest <<<"${*:2}")
  [[ -d $1 ]] || rm -f "$stamp"
  once "$stamp" install_conda "$@"
}

install_conda() {
  command -v micromamba >/dev/null ||
    fail "this command takes packages from conda-forge: install micromamba and put it on the PATH"
  local action=create
  [[ -d $1/conda-meta ]] && action=install
  say "installing ${*:2}"
  micromamba "$action" --yes --quiet --prefix "$1" --override-channels -c conda-forge "${@:2}"
}

# Every peer on one FFmpeg, with the last torchvision that has a video API.
need_peers() {
  need_conda "$peers" python=3.12 "pytorch=2.10.*=cpu*" "torchcodec=0.10.0=cpu*" \
    "torchvision=0.25.0=cpu*" av py-opencv numpy pybind11 libhwy pkg-config
  need_requirements "$peers" "$root/scripts/requirements/peers.txt"
}
