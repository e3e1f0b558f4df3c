#!/usr/bin/env bash
# [PYTHON]  Build a self-contained wheel in dist/, with an LGPL FFmpeg inside.
source "$(dirname "$0")/lib/common.sh"

ffmpeg=$cache/wheel-ffmpeg-$(digest <"$root/third_party/build_ffmpeg.sh")

build_ffmpeg() {
  say "building FFmpeg, which takes several minutes the first time"
  private_apt "$ffmpeg/source" deb-src "$(dpkg --print-architecture)" source ffmpeg
  "$root/third_party/build_ffmpeg.sh" "$ffmpeg"/source/ffmpeg-*/ "$ffmpeg"
  rm -r "$ffmpeg/source"
}

need_build_packages make nasm libdav1d-dev libopenh264-dev libssl-dev zlib1g-dev
need_packages python3
python=${1:-/usr/bin/python3}
tag=$("$python" -c 'import sys; print("cp%d%d" % sys.version_info[:2])')
tools=$cache/wheel-tools-$tag
need_venv "$tools" "$root/scripts/requirements/wheel.txt" "$python"
once "$ffmpeg/built" build_ffmpeg
export PATH=$tools/bin:$PATH

work=$root/build/wheel-$tag
rm -rf "$work"/{plain,repaired,unpacked}
{
  CMAKE_PREFIX_PATH=$ffmpeg CMAKE_CXX_COMPILER_LAUNCHER=ccache \
    pip wheel --quiet --no-deps --no-build-isolation --wheel-dir "$work/plain" \
    --config-settings build-dir="$work" "$root"
  LD_LIBRARY_PATH=$ffmpeg/lib auditwheel repair --strip --wheel-dir "$work/repaired" \
    "$work"/plain/*
  wheel unpack --dest "$work/unpacked" "$work"/repaired/*
} >&2
tree=$(echo "$work"/unpacked/*)

# cpuinfo is loaded by name at run time, so auditwheel does not see it.
cp "$(sed -n 's/^SUREREEL_CPUINFO_FILE:INTERNAL=//p' "$work/CMakeCache.txt")" "$tree/surereel.libs"

licenses=$(echo "$tree"/*.dist-info)/licenses
cp -r "$ffmpeg/share/licenses/ffmpeg" "$licenses"
cp "$root/third_party/build_ffmpeg.sh" "$licenses/ffmpeg"
cp "$tools"/lib/python3*/site-packages/pybind11-*/licenses/LICENSE "$licenses/pybind11.txt"
for package in lib{cli11,cpuinfo,dav1d,dlpack,fmt,hwy,openh264,ssl}-dev nlohmann-json3-dev; do
  cp "/usr/share/doc/$package/copyright" "$licenses/${package%-dev}.txt"
done
# Debian's notices refer to this text without holding it.
cp /usr/share/common-licenses/Apache-2.0 "$licenses"

mkdir -p "$root/dist"
rm -f "$root"/dist/surereel-*-"$tag"-*.whl
wheel pack --dest-dir "$root/dist" "$tree" >&2
ls "$root"/dist/surereel-*-"$tag"-*.whl
