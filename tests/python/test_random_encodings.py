"""Random encodings, asked for in random orders. SUREREEL_SEEDS=500 makes a long run of it."""

import random

import pytest

import surereel
from clips import encode, ffmpeg, numbers_of
from encoders import CODECS, MP4_LAYOUTS, seeds, xvid
from exactness import assert_exact


@pytest.mark.filterwarnings("error::surereel.VideoWarning")
@pytest.mark.parametrize("seed", seeds(22))
def test_every_route_gives_the_pictures_of_a_linear_decode(seed, tmp_path):
    rng = random.Random(seed)
    count = rng.randint(30, 80)
    codec = CODECS[seed % len(CODECS)]
    options, containers = codec(rng, rng.choice([1, 2, 7, 12, 25, 250]))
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
    numbers = numbers_of(assert_exact(path, rng))
    if codec is xvid:  # FFmpeg does not flush its encoder
        count = max(len(numbers), count - 3)
    assert numbers == list(range(count))

    if container in ("mp4", "mov") and "empty_moov" not in options:
        # A cut without re-encoding starts between keyframes, and hides what comes before.
        cut = tmp_path / "cut.mp4"
        ffmpeg(f"-ss {rng.randrange(20) / 25} -i", path, "-c copy", cut)
        numbers = numbers_of(assert_exact(cut, rng))
        assert numbers[-1] == count - 1
        assert len(numbers) == len(surereel.Video(cut))
