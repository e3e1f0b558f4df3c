"""Random encodings, asked for in random orders. SUREREEL_SEEDS=500 makes a long run of it."""

import os
import random

import pytest

import surereel
from clips import encode, ffmpeg, numbers_of
from exactness import assert_exact


def h264(rng, gop):
    settings = [
        f"keyint={gop}:min-keyint=1:scenecut=0:b-adapt=0",
        f"bframes={rng.choice([0, 1, 3, 7, 16])}:ref={rng.choice([1, 3, 6])}",
        f"b-pyramid={rng.choice(['none', 'strict', 'normal'])}",
        rng.choice(["open-gop=0", "open-gop=1", "open-gop=1", "intra-refresh=1"]),
        rng.choice(["slices=1", "slices=3", "tff=1", "repeat-headers=1", "cabac=0"]),
    ]
    containers = ["mp4", "mkv", "ts", "flv", "mov", "h264", "avi", "nut"]
    return f"-c:v libx264 -preset veryfast -x264-params {':'.join(settings)}", containers


def hevc(rng, gop):
    settings = [
        f"log-level=none:pools=none:keyint={gop}:min-keyint=1:scenecut=0:b-adapt=0",
        f"bframes={rng.choice([0, 2, 4])}:open-gop={rng.randint(0, 1)}",
        rng.choice(["temporal-layers=1", "b-pyramid=0", "repeat-headers=1", "ref=3"]),
    ]
    options = f"-c:v libx265 -preset ultrafast -x265-params {':'.join(settings)}"
    return options, ["mp4", "mkv", "ts", "hevc"]


def mpeg2(rng, gop):
    closed = rng.choice(["", "-flags +cgop -sc_threshold 1000000000"])
    options = f"-c:v mpeg2video -q:v 3 -g {gop} -bf {rng.randint(0, 3)} {closed}"
    return options, ["mpg", "ts", "mkv", "m2v", "mov", "avi"]


def mpeg4(rng, gop):
    return f"-c:v mpeg4 -q:v 3 -g {gop} -bf {rng.randint(0, 3)}", ["avi", "mp4", "mkv", "ts"]


def vp8(rng, gop):
    return f"-c:v libvpx -b:v 300k -cpu-used 8 -g {gop}", ["webm", "ivf"]


def vp9(rng, gop):
    lag = rng.choice([0, 16])
    options = f"-c:v libvpx-vp9 -b:v 300k -cpu-used 8 -g {gop} -lag-in-frames {lag}"
    return options, ["webm", "mp4", "ivf"]


CODECS = [h264, hevc, h264, mpeg2, h264, mpeg4, vp9, hevc, h264, vp8]
MP4_LAYOUTS = ["faststart", "frag_keyframe+empty_moov", "negative_cts_offsets", "0"]


@pytest.mark.filterwarnings("error::surereel.VideoWarning")
@pytest.mark.parametrize("seed", range(int(os.environ.get("SUREREEL_SEEDS", "20"))))
def test_every_route_gives_the_pictures_of_a_linear_decode(seed, tmp_path):
    rng = random.Random(seed)
    count = rng.randint(30, 80)
    options, containers = CODECS[seed % len(CODECS)](rng, rng.choice([1, 2, 7, 12, 25, 250]))
    container = rng.choice(containers)
    if container == "mp4":
        options += f" -movflags {rng.choice(MP4_LAYOUTS)}"
    sound = container in ("mp4", "mov", "mkv", "ts") and rng.random() < 0.3
    path = encode(
        tmp_path / f"clip.{container}",
        options,
        frames=count,
        inputs="-f lavfi -i sine=d=2 -c:a aac" if sound else "",
    )
    print(options, container)
    assert numbers_of(assert_exact(path, rng)) == list(range(count))

    if container in ("mp4", "mov") and "empty_moov" not in options:
        # A cut without re-encoding starts between keyframes, and hides what comes before.
        cut = tmp_path / "cut.mp4"
        ffmpeg(f"-ss {rng.randrange(20) / 25} -i", path, "-c copy", cut)
        numbers = numbers_of(assert_exact(cut, rng))
        assert numbers[-1] == count - 1
        assert len(numbers) == len(surereel.Video(cut))
