"""`pixels="rgba"`."""

import numpy as np
import pytest

import surereel
from clips import CASES, ffmpeg

HWC = {"layout": "HWC", "output": "numpy"}
COUNT = 24


def draw():
    """The colours cut to a new scene twice, and the alpha moves steadily."""
    rng = np.random.default_rng(0)
    pictures = np.empty((COUNT, 48, 64, 4), np.uint8)
    pictures[..., :3] = rng.integers(0, 256, (3, 48, 64, 3)).repeat(COUNT // 3, axis=0)
    pictures[..., 3] = 3 * np.arange(64) + 2 * np.arange(COUNT)[:, None, None]
    return pictures


def store(path, options):
    ffmpeg("-f rawvideo -pix_fmt rgba -s 64x48 -i -", options, path, stdin=draw().tobytes())
    return path


@pytest.fixture(scope="module")
def lossless(tmp_path_factory):
    return store(tmp_path_factory.mktemp("alpha") / "a.mov", "-c:v png")


@pytest.mark.parametrize(
    "options",
    [
        *(f"-c:v png -pix_fmt {name}" for name in ("rgba", "rgba64be", "ya8", "ya16be", "pal8")),
        *(f"-c:v ffv1 -pix_fmt {name}" for name in ("bgra", "yuva420p", "gbrap12le")),
        "-c:v qtrle -pix_fmt argb",
    ],
)
def test_alpha_is_ffmpegs_and_the_colours_are_those_of_rgb(tmp_path, options):
    path = store(tmp_path / "a.mov", options) if "ffv1" not in options else None
    path = path or store(tmp_path / "a.mkv", options)
    pictures = surereel.Video(path, pixels="rgba", **HWC)[:]
    theirs = np.frombuffer(ffmpeg("-i", path, "-f rawvideo -pix_fmt rgba -"), np.uint8)
    assert np.abs(pictures[..., 3].ravel().astype(int) - theirs[3::4]).max() <= 1
    assert np.array_equal(pictures[..., :3], surereel.Video(path, **HWC)[:])


@pytest.mark.parametrize("layout", ["CHW", "HWC", "CTHW"])
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_alpha_is_cropped_resized_and_padded_as_a_colour_is(tmp_path, lossless, layout, dtype):
    gray = tmp_path / "gray.mov"
    ffmpeg("-f rawvideo -pix_fmt gray -s 64x48 -i - -c:v png", gray, stdin=draw()[..., 3].tobytes())
    options = {"crop": (3, 5, 40, 50), "size": (30, 30), "fit": "contain", "flip": True}
    options |= {"layout": layout, "dtype": dtype, "output": "numpy"}
    parts = [surereel.Video(lossless, **options), surereel.Video(gray, pixels="gray", **options)]
    wanted = np.concatenate([part[2:5] for part in parts], {"CTHW": 0, "CHW": 1, "HWC": 3}[layout])
    assert np.array_equal(surereel.Video(lossless, pixels="rgba", **options)[2:5], wanted)


def test_each_of_the_four_channels_is_normalised(lossless):
    mean, std = np.array([0.1, 0.2, 0.3, 0.4]), np.array([1, 2, 3, 4])
    video = surereel.Video(lossless, pixels="rgba", dtype="float32", mean=mean, std=std, **HWC)
    np.testing.assert_allclose(video[7], (draw()[7] / 255 - mean) / std, atol=1e-6)
    with pytest.raises(ValueError, match="mean needs 1 or 4 values, not 3"):
        video.with_options(mean=mean[:3])
    assert surereel.contact_sheet(video.frames([0, 1]))


@pytest.mark.parametrize("size", [None, (37, 50)])
@pytest.mark.parametrize("name", ["h264_plain.mp4", "rotated_90.mp4", "vp9_alt_ref.webm"])
def test_a_file_without_alpha_is_opaque(name, size):
    video = surereel.Video(CASES / name, size=size, dtype="float32", **HWC)
    picture = video.with_options(pixels="rgba")[9]
    assert (picture[..., 3] == 1).all() and np.array_equal(picture[..., :3], video[9])


@pytest.mark.parametrize("codec", ["libvpx", "libvpx-vp9"])
@pytest.mark.parametrize("keys", ["-g 8", "-g 10 -keyint_min 1"])
def test_webm(tmp_path, codec, keys):
    path = store(tmp_path / "a.webm", f"-c:v {codec} -pix_fmt yuva420p -auto-alt-ref 0 {keys}")
    plain = surereel.Video(path, **HWC)
    video = plain.with_options(pixels="rgba", on_damage="raise")
    if "--enable-libvpx" not in surereel.probe().configuration:
        with pytest.raises(surereel.UnsupportedError, match="libvpx"):
            video[0]
        return
    straight = np.stack([f["data"] for f in surereel.VideoReader(path, pixels="rgba", **HWC)])
    assert np.abs(straight[..., 3].astype(int) - draw()[..., 3]).mean() < 2
    assert np.array_equal(straight[..., :3], plain[:])
    for index in np.random.default_rng(0).permutation(COUNT):
        assert np.array_equal(video[index], straight[index])
    for pixels, wanted in [("rgba", straight), ("rgb", straight[..., :3])]:
        rows = [surereel.Clip(path, indices=[21, 11])]
        (batch,) = surereel.ClipLoader(rows, pixels=pixels, **HWC)
        assert np.array_equal(batch.data[0], wanted[[21, 11]])


@pytest.mark.filterwarnings("ignore::surereel.VideoWarning")
def test_a_batch_with_no_readable_file_has_four_channels():
    (batch,) = surereel.ClipLoader([b"junk"], frames=2, pixels="rgba", on_error="skip")
    assert batch.data.shape == (1, 2, 4, 0, 0)
