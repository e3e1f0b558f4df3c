#!/usr/bin/env bash
# [--footage HD SMALL] [ARGS]  Make the clips and race the peers on them.
source "$(dirname "$0")/lib/common.sh"

real=$root/../shared/acceptance/real
footage=()
if [[ ${1:-} == --footage ]]; then
  (($# >= 3)) || fail "--footage takes two videos: one in high definition and a small one"
  footage=("$2" "$3")
  shift 3
elif [[ -d $real ]]; then
  footage=("$real/cockatoo_yuv420.mp4" "$real/bikes.mp4")
else
  say "using generated footage; real footage, given with --footage, makes a fairer race"
fi

need_peers
clips=$cache/clips/$(cat "$root/bench/make_clips.sh" "${footage[@]}" | digest)
PATH=$peers/bin:$PATH once "$clips/made" "$root/bench/make_clips.sh" "$clips" "${footage[@]}"
say "the clips are in $clips"
exec "$root/dev" peers "$root/bench/race.py" "$clips" "$@"
