#!/usr/bin/env bash
# FOOTAGE SOUND [ARGS]  Make 2 GB of clips of many kinds, and race the newest peers on each feature.
source "$(dirname "$0")/lib/common.sh"

(($# >= 2)) || fail "give a video in high definition, and a file with sound"
need_test_packages
clips=$cache/clips/$(cat "$root/bench/make_wide_clips.sh" "$1" "$2" | digest)
once "$clips/made" "$root/bench/make_wide_clips.sh" "$clips" "$1" "$2"
say "the clips are in $clips"
exec "$root/dev" newest "$root/bench/race_wide.py" "$clips" "${@:3}"
