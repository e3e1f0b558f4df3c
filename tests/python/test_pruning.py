"""AV1 frames that are fetched without the frames they do not need equal the straight read."""

import functools
import os
import random

import numpy as np
import pytest

import surereel
from clips import ffmpeg, packets_of
from encoders import HAS_AV1
from exactness import assert_exact, linear_decode
from routes import digest_of, fetch, one_by_one

FRAMES, GOP = 70, 45
SEEDS = int(os.environ.get("SUREREEL_SEEDS", "1"))


def svt(preset, parameters=""):
    return f"libsvtav1 -preset {preset} -crf 35 -svtav1-params lp=1{parameters}"


#: The encoder, the container, and the most of the frames before it that a lone one decodes.
ENCODINGS = {
    "svt quick": (svt(12), "mp4", 0.7),
    "svt slow": (svt(5), "mkv", 0.8),
    "svt 3 levels": (svt(10, ":hierarchical-levels=3"), "ivf", 0.8),
    "svt 5 levels": (svt(8, ":hierarchical-levels=5"), "webm", 0.8),
    "svt grain": (svt(10, ":film-grain=20"), "mp4", 0.8),
    "svt overlays": (svt(8, ":enable-overlays=1"), "mp4", 0.9),
    "svt low delay": (svt(10, ":pred-struct=1"), "mkv", 0.9),
    "svt open": (svt(10, ":irefresh-type=1"), "mp4", None),
    "svt switch frames": (svt(10, ":pred-struct=1:sframe-dist=8"), "mp4", None),
    "libaom": ("libaom-av1 -cpu-used 8 -crf 35 -lag-in-frames 19", "mp4", None),
    "libaom tiles": (
        "libaom-av1 -cpu-used 8 -tiles 2x1 -aom-params num-tile-groups=2",
        "mkv",
        None,
    ),
    "libaom resilient": ("libaom-av1 -cpu-used 8 -usage realtime -error-resilience 1", "mkv", None),
    "rav1e": ("librav1e -speed 10 -qp 120", "mp4", None),
}

pytestmark = pytest.mark.skipif(not HAS_AV1, reason="this build of FFmpeg has no AV1 decoder")


@pytest.fixture(scope="module")
def encoded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("av1")

    @functools.cache
    def make(name, frames=FRAMES, gop=GOP):
        # Motion and noise, so that each picture leans on its references.
        encoder, suffix, _ = ENCODINGS[name]
        scene = "testsrc2=size=128x80:rate=25,scroll=h=0.011:v=0.007,noise=alls=12:allf=t"
        path = folder / f"{name} {frames}.{suffix}"
        ffmpeg(f"-f lavfi -i {scene} -frames:v {frames} -threads 1 -g {gop} -c:v {encoder}", path)
        return path

    return make


@pytest.mark.parametrize("name", ENCODINGS)
def test_pruned_fetches_equal_the_straight_read(encoded, name):
    path = encoded(name)
    for seed in range(SEEDS):
        pictures = assert_exact(path, random.Random(f"{name} {seed}"))

    # A loader knows that it will not go on, so it keeps no reference that it does not need.
    decoded = 0
    for index in range(FRAMES):
        rows = [surereel.Clip(path, indices=[index])]
        loader = surereel.ClipLoader(rows, num_threads=1, output="numpy")
        assert np.array_equal(next(iter(loader)).data[0, 0], pictures[index]), index
        decoded += loader.stats.frames_decoded
    if (most := ENCODINGS[name][2]) is not None:
        assert decoded < most * sum(index % GOP + 1 for index in range(FRAMES))


@pytest.mark.parametrize("threads", [1, 3])
def test_a_decoder_goes_on_only_with_every_reference(encoded, threads):
    path = encoded("svt quick")
    pictures, _ = linear_decode(path)
    for first in range(1, 24):
        video = surereel.Video(path, num_threads=threads, output="numpy")
        assert np.array_equal(video[[first, GOP + first]], pictures[[first, GOP + first]])
        for index in (GOP + first + 1, first + 1, first + 4, first + 13):
            assert np.array_equal(video[index], pictures[index]), (first, index)
    # Rows far apart, whose decoders stop, and then rows that follow on from them.
    order = [3, 50, 9, 52, 13, 14, 15, 16, 17, 30, 5, 6]
    rows = [surereel.Clip(path, indices=[index]) for index in order]
    batches = surereel.ClipLoader(rows, num_threads=threads, output="numpy")
    assert np.array_equal([batch.data[0, 0] for batch in batches], pictures[order])


def test_a_gop_longer_than_is_read_ahead(encoded):
    path = encoded("svt quick", frames=700, gop=1000)
    pictures, _ = linear_decode(path)
    for index in (511, 512, 513, 520, 698):
        video = surereel.Video(path, num_threads=1, output="numpy")
        assert np.array_equal(video[index], pictures[index])
        assert video.stats.frames_skipped > index / 3


def test_tolerance_counts_the_pruned_cost(encoded):
    # The frames from 27 to 35 would do. The first is the nearest to its key, but in this pattern
    # every eighth is predicted from others like it alone.
    path = encoded("svt 3 levels")
    sampled = surereel.Video(path).sample(1, start=1.05, stop=1.45, tolerance=0.2)
    rows = [surereel.Clip(path, 27 / 25, 36 / 25)]
    (batch,) = surereel.ClipLoader(rows, frames=1, start="center", tolerance=0.2)
    assert sampled.index.item() == batch.index.item() == 32


@pytest.mark.filterwarnings("ignore::surereel.VideoWarning")
def test_damage_shows_only_where_it_is_in_a_needed_frame(encoded):
    path = encoded("svt quick")
    pristine = digest_of(linear_decode(path)[0][40])
    found = set()
    for packet in packets_of(path)[1:40]:
        content = bytearray(path.read_bytes())
        tail = slice(packet["pos"] + 10, packet["pos"] + packet["size"])
        content[tail] = b"\xff" * len(content[tail])
        videos = [surereel.Video(bytes(content), num_threads=1, output="numpy") for _ in range(2)]
        straight, (pruned,) = one_by_one(videos[0])[40], fetch(videos[1], [40])
        if not pruned or pruned.damaged:
            assert not straight or straight.damaged
            found.add("reported")
        elif straight and not straight.damaged:
            assert pruned.digest == straight.digest
        else:
            assert pruned.digest == pristine
            found.add("passed over")
    assert found == {"reported", "passed over"}
