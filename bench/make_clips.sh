#!/usr/bin/env bash
# Make the clips for race.py, from the given footage or else from a generated scene.
#   make_clips.sh OUTPUT_DIR [HD_FOOTAGE SMALL_FOOTAGE]
# Needs an ffmpeg with libx264 and libsvtav1. Bit rates and keyframe spacing follow web video.
set -euo pipefail
out=${1:?usage: make_clips.sh OUTPUT_DIR [HD_FOOTAGE SMALL_FOOTAGE]}
mkdir -p "$out"

if (($# > 1)); then
  hd=(-i "$2")
  small=(-i "${3:?give both videos, or neither}")
else
  # Grain keeps the encoder from making the scene far cheaper to decode than a camera's.
  hd=(-f lavfi -i "testsrc2=size=1280x720:rate=30,noise=alls=8:allf=t")
  small=("${hd[@]}")
fi

encode() { # name of the input's array, WxH, file name, encoder options
  local -n input=$1
  SVT_LOG=1 ffmpeg -v error -y "${input[@]}" -an -frames:v 280 \
    -vf "setpts=N/30/TB,scale=$2,setsar=1" -r 30 -pix_fmt yuv420p "${@:4}" "$out/$3"
}

encode small 340x256 small.mp4 -c:v libx264 -crf 23
encode hd 1280x720 720p.mp4 -c:v libx264 -b:v 2500k -g 150
encode hd 1920x1080 1080p.mp4 -c:v libx264 -preset fast -b:v 4500k -g 150
encode hd 640x480 robot.mp4 -c:v libsvtav1 -g 2 -crf 30 -preset 10
encode hd 640x360 part.mp4 -c:v libsvtav1 -b:v 500k -g 150 -preset 8
ffmpeg -v error -y -stream_loop 60 -i "$out/part.mp4" -c copy "$out/av1.mp4"
encode hd 640x360 part.mp4 -c:v libx264 -b:v 700k -g 150
ffmpeg -v error -y -stream_loop 60 -i "$out/part.mp4" -c copy "$out/long.mp4"
rm "$out/part.mp4"
for name in robot 720p; do # too long for a cache of pictures to hold
  ffmpeg -v error -y -stream_loop 19 -i "$out/$name.mp4" -c copy "$out/${name}_long.mp4"
done
