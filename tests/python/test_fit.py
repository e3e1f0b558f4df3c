"""`fit` and `layout="CTHW"`, held to what other options give."""

import numpy as np
import pytest

import surereel
from clips import CASES

CLIP = CASES / "h264_b_pyramid.mp4"  # 96 high and 160 wide
FLOATS = {"dtype": "float32", "mean": (0.4, 0.5, 0.6), "std": 0.25}


def picture(path=CLIP, **options):
    return surereel.Video(path, output="numpy", **options)[5]


@pytest.mark.parametrize(
    ("size", "resized"), [((48, 48), (48, 80)), ((20, 80), (48, 80)), ((96, 61), (96, 160))]
)
@pytest.mark.parametrize("flip", [False, True])
def test_cover_resizes_and_keeps_the_centre(size, resized, flip):
    wanted = picture(size=resized, center_crop=size, flip=flip)
    assert np.array_equal(picture(size=size, fit="cover", flip=flip), wanted)


def test_a_centre_crop_is_taken_from_what_covers():
    covered = picture(size=(48, 48), fit="cover")
    assert np.array_equal(
        picture(size=(48, 48), fit="cover", center_crop=(20, 40)), covered[:, 14:34, 4:44]
    )


@pytest.mark.parametrize(
    ("size", "inner"), [((81, 80), (48, 80)), ((48, 131), (48, 80)), ((96, 200), (96, 160))]
)
@pytest.mark.parametrize("options", [{}, FLOATS, {"pixels": "gray"}, {"dtype": "uint16"}])
@pytest.mark.parametrize("layout", ["CHW", "HWC"])
def test_contain_pads_with_black_before_normalising(size, inner, options, layout):
    middle = picture(size=inner, **options)
    wanted = np.zeros((len(middle), *size), middle.dtype)
    if options is FLOATS:
        wanted[:] = np.reshape([-1.6, -2, -2.4], (3, 1, 1))
    top, left = (size[0] - inner[0]) // 2, (size[1] - inner[1]) // 2
    wanted[:, top : top + inner[0], left : left + inner[1]] = middle
    for flip in (False, True):
        found = picture(size=size, fit="contain", layout=layout, flip=flip, **options)
        found = found.transpose(2, 0, 1) if layout == "HWC" else found
        assert np.allclose(found[..., ::-1] if flip else found, wanted, rtol=0, atol=1e-5)


def test_the_aspect_is_that_of_the_upright_crop():
    turned = CASES / "rotated_90.mp4"
    boxed = picture(turned, crop=(0, 0, 40, 80), size=(40, 40), fit="contain")
    assert np.array_equal(boxed[:, 10:30], picture(turned, crop=(0, 0, 40, 80), size=(20, 40)))
    assert not boxed[:, :10].any() and not boxed[:, 30:].any()


@pytest.mark.parametrize(
    "options",
    [
        {"fit": "cover"},
        {"fit": "cover", "size": 48},
        {"fit": "contain", "size": (48, 48), "center_crop": 20},
        {"fit": "fill", "size": (48, 48)},
    ],
)
def test_a_fit_that_means_nothing_is_refused(options):
    with pytest.raises(ValueError, match="fit"):
        picture(**options)


@pytest.mark.parametrize(
    "options", [{}, FLOATS, {"pixels": "gray"}, {"size": (50, 50), "fit": "contain"}]
)
def test_cthw_is_contiguous_with_the_channels_first(options):
    indices = [7, 2, 2, 30]
    plain = surereel.Video(CLIP, output="numpy", **options)[indices]
    video = surereel.Video(CLIP, output="numpy", layout="CTHW", **options)
    assert video[indices].flags.c_contiguous
    assert np.array_equal(video[indices], plain.swapaxes(0, 1))
    assert np.array_equal(video[7], plain[0])
    out = np.empty_like(video[indices])
    assert np.array_equal(video.frames(indices, out=out).data, plain.swapaxes(0, 1))
    reader = surereel.VideoReader(CLIP, output="numpy", layout="CTHW", **options)
    assert np.array_equal(next(reader)["data"], video[0])


def test_a_contact_sheet_shows_cthw_frames():
    sheets = [
        surereel.contact_sheet(surereel.Video(CLIP, layout=layout).frames(range(5)))
        for layout in ("CHW", "CTHW")
    ]
    assert sheets[0] == sheets[1]
