#!/usr/bin/env bash
# [x86_64|aarch64] [VERSION...]  Build manylinux wheels in dist/, for every CPython or those named.
source "$(dirname "$0")/lib/common.sh"
source "$root/scripts/lib/manylinux.sh"

architecture=x86_64
if [[ ${1:-} =~ ^(x86_64|aarch64)$ ]]; then architecture=$1 && shift; fi
tools=$cache/wheel-tools
work=$root/build/wheel-$architecture

# need_python PREFIX VERSION: takes a version, or the path or name of a Python.
need_python() {
  if [[ $2 =~ ^3\.[0-9]+t?$ ]]; then
    need_conda "$1" "$(python_spec "$2")" pip
  else
    once "$1/.stamps/created" "$2" -m venv "$1"
  fi
  need_requirements "$1" "$root/scripts/requirements/wheel-build.txt"
}

# The folder has one name for every Python, so ccache compiles the library once for them all. A
# Python's headers serve both architectures, and only the names of the module and the wheel differ.
compile() {
  local suffix
  suffix=$("$1/bin/python" -c 'import sysconfig; print(sysconfig.get_config_var("EXT_SUFFIX"))')
  rm -rf "$work"
  SETUPTOOLS_EXT_SUFFIX=${suffix/x86_64/$architecture} _PYTHON_HOST_PLATFORM=linux-$architecture \
    CMAKE_CXX_COMPILER_LAUNCHER=ccache \
    "$1/bin/python" -m pip wheel --quiet --no-deps --no-build-isolation --wheel-dir "$work/plain" \
    --config-settings build-dir="$work" \
    --config-settings cmake.define.CMAKE_PROJECT_INCLUDE="$recipes/own_runtime.cmake" "$root"
  AUDITWHEEL_LD_LIBRARY_PATH=$libraries/lib:$packages/lib PATH=$toolchain/$HOST/bin:$PATH \
    auditwheel repair --strip --only-plat --wheel-dir "$work/repaired" "$work"/plain/*
  # auditwheel can be told only this machine's tags, so it finds one, and any other fails here.
  wheel unpack --dest "$work/unpacked" "$work"/repaired/*"-manylinux_2_28_$architecture.whl"
}

# conda-forge's OpenSSL looks for its settings and modules where it was installed. On another
# machine, that could be anyone's folder.
relocate_openssl() {
  PREFIX=$packages perl -0777 -pi -e '
    s{\Q$ENV{PREFIX}\E(/(?:ssl|lib)[^\0]*)}{
      my ($length, $rest) = (length $&, $1);
      pack "a$length", ($rest =~ m{^/ssl/cert} ? "/etc" : "/usr/local") . $rest
    }ge' "$1"/libcrypto-*
}

# add_licences FOLDER PYTHON_PREFIX
add_licences() {
  local package record
  cp -r "$libraries"/licenses/* "$1"
  cp "$2"/lib/python3.??*/site-packages/pybind11-*/licenses/LICENSE "$1/pybind11.txt"
  for record in "$toolchain"/conda-meta/{cli11,dlpack}-[0-9]* \
    "$packages"/conda-meta/{fmt,libnghttp2,nlohmann_json,openssl}-[0-9]*; do
    package=$(jq -r .name "$record")
    mkdir "$1/$package"
    cp -r "$(jq -r .extracted_package_dir "$record")"/info/licenses/* "$1/$package"
    jq -r '"conda-forge: \(.name) \(.version), build \(.build)"' "$record" >"$1/$package/SOURCE.txt"
  done
}

[[ $(uname -m) == x86_64 ]] || fail "wheels are built only on x86-64; use pip install . instead"
need_packages jq
need_venv "$tools" "$root/scripts/requirements/wheel.txt"
PATH=$tools/bin:$PATH
use_toolchain "$architecture"
need_libraries

(($#)) || set -- 3.10 3.11 3.12 3.13 3.14 3.14t
mkdir -p "$root/dist"
for version; do
  python=$cache/wheel-python-${version//\//_}
  need_python "$python" "$version"
  say "building the wheel for $version"
  compile "$python" >&2
  tree=$(echo "$work"/unpacked/*)
  # cpuinfo is loaded by name at run time, so auditwheel does not see it.
  cp "$(sed -n 's/^SUREREEL_CPUINFO_FILE:INTERNAL=//p' "$work/CMakeCache.txt")" "$tree/surereel.libs"
  relocate_openssl "$tree/surereel.libs"
  add_licences "$(echo "$tree"/*.dist-info)/licenses" "$python"
  wheel pack --dest-dir "$root/dist" "$tree" >&2
  echo "$root/dist/$(basename "$work"/repaired/*)"
done
