"""`max_pixels`, `min_pixels` and `multiple_of`. `./dev clients` holds them to qwen-vl-utils."""

import numpy as np
import pytest

import surereel
from clips import CASES

CLIP = CASES / "h264_plain.mp4"  # 96 high and 160 wide


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ({"multiple_of": 28}, (84, 168)),
        ({"multiple_of": 64}, (128, 128)),  # 1.5 and 2.5 both round to 2
        ({"multiple_of": 256}, (256, 256)),
        ({"max_pixels": 96 * 160}, (96, 160)),
        ({"max_pixels": 48 * 80}, (48, 80)),
        ({"max_pixels": 1e4, "multiple_of": 28}, (56, 112)),
        ({"min_pixels": 10**5, "max_pixels": 10**6, "multiple_of": 32}, (256, 416)),
        ({"max_pixels": 1024, "multiple_of": 32, "crop": (0, 0, 8, 160)}, (32, 128)),
        ({"multiple_of": 2, "size": 50}, (50, 84)),  # 83 without
        ({"multiple_of": 28, "size": 50}, (56, 84)),
        ({"multiple_of": 28, "max_size": 100}, (56, 84)),  # 112 is nearer, but too long
        ({"multiple_of": 64, "size": 8}, (64, 64)),
    ],
)
def test_it_only_chooses_a_size(options, size):
    wanted = surereel.Video(CLIP, size=size, crop=options.get("crop"), output="numpy")[5]
    assert np.array_equal(surereel.Video(CLIP, output="numpy", **options)[5], wanted)


def test_the_loader_takes_it():
    (batch,) = surereel.ClipLoader([CLIP] * 2, frames=3, batch_size=2, multiple_of=28)
    assert batch.data.shape == (2, 3, 3, 84, 168)


@pytest.mark.parametrize(("size", "shape"), [((30, 40), (30, 40)), (48, (48, 80))])
def test_a_clips_size_takes_its_place(size, shape):
    rows = [surereel.Clip(CLIP, size=size), surereel.Clip(CLIP)]
    loader = surereel.ClipLoader(rows, frames=1, multiple_of=28, min_pixels=999, max_pixels=10**4)
    assert [batch.data.shape[-2:] for batch in loader] == [shape, (56, 112)]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"max_pixels": 4096, "size": 32}, "with size"),
        ({"min_pixels": 4, "max_size": 32}, "max_size"),
        ({"multiple_of": 2, "size": (32, 32)}, "both sides"),
        ({"multiple_of": 64, "max_size": 32}, "less than multiple_of"),
        ({"multiple_of": 0}, "multiple_of must be"),
        ({"max_pixels": 0}, "max_pixels must be"),
        ({"min_pixels": -1}, "min_pixels must not"),
        ({"max_pixels": 100, "min_pixels": 101}, "less than min_pixels"),
        ({"min_pixels": 2 * 10**9}, "the most is 32768"),
        ({"multiple_of": 2, "pixels": "yuv"}, "yuv"),
    ],
)
def test_bad_budgets(options, complaint):
    with pytest.raises(ValueError, match=complaint):
        surereel.Video(CLIP, **options)
