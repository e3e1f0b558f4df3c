"""Each file in hdr/ is two lossless 10-bit frames of a gray ramp: column x has luma 64 + x."""

import warnings
from pathlib import Path

import pytest
import torch

import surereel

HDR = Path(__file__).parent / "hdr"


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
def test_unmapped_hdr_gets_one_warning_that_names_the_option(reader, name):
    with pytest.warns(Warning, match="tone_map") as caught:
        assert len(list(reader(HDR / name))) == 2
    assert len(caught) == 1


def test_sdr_is_left_alone():
    path = HDR.parents[1] / "cases" / "bt2020_limited.mp4"
    assert torch.equal(surereel.Video(path, tone_map=True)[0], surereel.Video(path)[0])
