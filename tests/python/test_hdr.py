"""Each file in hdr/ is two lossless 10-bit frames of a gray ramp: column x has luma 64 + x."""

import warnings
from pathlib import Path

import numpy as np
import pytest
import torch

import surereel
from surereel.compat import decord, torchvision_io
from surereel.compat.torchcodec.decoders import VideoDecoder

HDR = Path(__file__).parents[1] / "data/hdr"


def grays(name, **options):
    """The ramp in 8-bit levels, as a function of the signal from 0 to 1."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        image = surereel.Video(HDR / name, tone_map=True, dtype="float32", **options)[0]
    assert torch.allclose(image[0], image[2], atol=1e-3)
    return lambda signal: 255 * float(image[1, 0, round(876 * signal)])


def sdr_level(nits):
    return 255 * (nits / 203) ** (1 / 2.4)


# The signals are those that ITU-R BT.2408 gives for an 18% gray card (26 cd/m²), reference white
# and the peak of a 1,000 cd/m² display.
@pytest.mark.parametrize(
    ("name", "gray_card", "white", "peak"),
    [("pq.mkv", 0.38, 0.58, 0.752), ("hlg.mkv", 0.38, 0.75, 1)],
)
def test_reference_levels_land_where_sdr_has_them(name, gray_card, white, peak):
    level = grays(name)
    assert level(0) == 0
    assert level(gray_card) == pytest.approx(sdr_level(26), abs=1.5)
    # BT.2390's knee takes 203 cd/m² to 159, which leaves room for highlights.
    assert level(white) == pytest.approx(sdr_level(159), abs=1)
    assert level(peak) == pytest.approx(255, abs=0.1)


@pytest.mark.parametrize("name", ["pq.mkv", "hlg.mkv"])
def test_resized_frames_are_mapped_too(name):
    native, resized = grays(name), grays(name, size=(1, 880))
    for signal in (0.1, 0.4, 0.7):
        assert resized(signal) == pytest.approx(native(signal), abs=0.1)


@pytest.mark.parametrize("reader", [surereel.VideoReader, surereel.Video])
@pytest.mark.parametrize("name", ["pq.mkv", "hlg.mkv"])
@pytest.mark.filterwarnings("error")
def test_it_is_mapped_unless_its_codes_are_asked_for(reader, name):
    def first(**options):
        frame = next(iter(reader(HDR / name, output="numpy", **options)))
        return frame["data"] if reader is surereel.VideoReader else frame

    for dtype, default in [("uint8", True), ("float32", True), ("uint16", False)]:
        assert np.array_equal(first(dtype=dtype), first(dtype=dtype, tone_map=default))
        assert not np.array_equal(first(dtype=dtype), first(dtype=dtype, tone_map=not default))


def test_the_loader_maps_it_and_the_facades_do_not():
    path = str(HDR / "hlg.mkv")
    mapped, plain = (surereel.Video(path, tone_map=on)[0] for on in (True, False))
    assert torch.equal(next(iter(surereel.ClipLoader([path], frames=1))).data[0, 0], mapped)
    assert torch.equal(VideoDecoder(path)[0], plain)
    assert torch.equal(next(torchvision_io.VideoReader(path))["data"], plain)
    for frames in decord.VideoReader(path)[:1].asnumpy(), torchvision_io.read_video(path)[0]:
        assert np.array_equal(frames[0], plain.permute(1, 2, 0))


def test_sdr_is_left_alone():
    path = HDR.parent / "cases" / "bt2020_limited.mp4"
    assert torch.equal(surereel.Video(path, tone_map=True)[0], surereel.Video(path)[0])
