#!/usr/bin/env bash
# Make the inputs of race_wide.py: what phones, editors, browsers and old data sets really hold.
#   make_wide_clips.sh OUTPUT_DIR FOOTAGE SOUND
set -euo pipefail
out=${1:?usage: make_wide_clips.sh OUTPUT_DIR FOOTAGE SOUND}
footage=$(readlink -f "${2:?give a video in high definition}")
sound=$(readlink -f "${3:?give a file with sound}")
mkdir -p "$out/jpeg_1080" "$out/jpeg_small" "$out/png_720"
cd "$out"

run() { SVT_LOG=1 ffmpeg -nostdin -v error -y "$@"; }
encode() { # frames, WxH, name, encoder options
  run -stream_loop -1 -i "$footage" -an -frames:v "$1" -vf "setpts=N/30/TB,scale=$2,setsar=1" -r 30 "${@:4}" "$3"
}
repeat() { run -stream_loop "$1" -i "$2" -c copy "${@:3}"; }
turn() { # the option changed its name in FFmpeg 6
  run -display_rotation 90 -i "$1" -c copy "$2" 2>/dev/null || run -i "$1" -c copy -metadata:s:v rotate=90 "$2"
}

hlg=(-pix_fmt yuv420p10le -colorspace bt2020nc -color_primaries bt2020 -color_trc arib-std-b67)
encode 20 3840x2160 part.mp4 -c:v libx265 -preset ultrafast -x265-params log-level=none -b:v 25M "${hlg[@]}"
turn part.mp4 phone_4k_hdr.mp4
encode 60 1920x1080 part.mp4 -c:v libx264 -preset veryfast -b:v 8M -g 30 -pix_fmt yuv420p
turn part.mp4 phone_1080.mp4
encode 40 1920x1080 prores.mov -c:v prores -profile:v 2
encode 90 1280x720 mjpeg.avi -c:v mjpeg -q:v 4
encode 200 320x240 xvid.avi -c:v libxvid -bf 2 -q:v 4 -g 12
encode 60 427x240 vp9_small.webm -c:v libvpx-vp9 -deadline realtime -cpu-used 6 -b:v 300k
encode 60 480x270 animation.gif
encode 2000 96x96 tiny.mp4 -c:v libx264 -preset veryfast -pix_fmt yuv420p
encode 40 1920x1080 jpeg_1080/%d.jpg -q:v 3
encode 250 340x256 jpeg_small/%d.jpg -q:v 3
encode 20 1280x720 png_720/%d.png

# Half an hour each, with sound.
run -stream_loop -1 -i "$sound" -vn -t 20 -ac 2 -ar 48000 part.wav
encode 600 640x360 part.mp4 -c:v libx264 -preset veryfast -b:v 1500k -g 120 -pix_fmt yuv420p
run -i part.mp4 -i part.wav -c:v copy -c:a aac -shortest part_sound.mp4
repeat 89 part_sound.mp4 lecture.mp4
run -i lecture.mp4 -c copy lecture.mkv
run -i lecture.mp4 -c copy lecture.ts
run -i lecture.mp4 -c copy -movflags frag_keyframe+empty_moov fragmented.mp4
run -ss 1.5 -i lecture.ts -t 300 -c copy -copyinkf mid_gop.ts
run -i part.mp4 -i part.wav -c:v libvpx-vp9 -deadline realtime -cpu-used 8 -b:v 1000k -g 120 -c:a libopus part.webm
repeat 89 part.webm lecture.webm
run -i part.mp4 -c:v wmv2 -b:v 1500k part.wmv
repeat 14 part.wmv old.wmv
run -i part.wav part.mp3
repeat 29 part.mp3 speech.mp3
rm part*
