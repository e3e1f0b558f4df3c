import dataclasses
import inspect
import random

import pytest
import torch
from agreement import assert_same_pixels
from torchcodec import decoders as real

from clips import CASES, numbers_of
from sounds import lag
from surereel.compat.torchcodec import decoders as facade


def rounds_times(path):
    return path.endswith(("mkv", "webm"))


def assert_same_frames(ours, theirs):
    assert type(ours).__name__ == type(theirs).__name__
    assert_same_pixels(ours.data, theirs.data)
    torch.testing.assert_close(ours.pts_seconds, theirs.pts_seconds, atol=1e-9, rtol=0)
    torch.testing.assert_close(ours.duration_seconds, theirs.duration_seconds, atol=1e-9, rtol=0)


@pytest.mark.parametrize("name", ["VideoDecoder", "AudioDecoder"])
def test_every_method_is_there_with_the_same_arguments(name):
    for method, function in inspect.getmembers(getattr(real, name), inspect.isfunction):
        if method == "__init__" or not method.startswith("_"):
            ours = inspect.signature(getattr(getattr(facade, name), method)).parameters.values()
            theirs = inspect.signature(function).parameters.values()
            assert [(p.name, p.default) for p in ours] == [(p.name, p.default) for p in theirs]


@pytest.mark.parametrize("name", ["VideoDecoder", "AudioDecoder"])
def test_metadata(path, name):
    ours, theirs = (dataclasses.asdict(getattr(m, name)(path).metadata) for m in (facade, real))
    assert ours.keys() == theirs.keys()
    stated = {key: value for key, value in theirs.items() if value is not None}
    if not stated.get("pixel_aspect_ratio"):  # 0 is its word for unknown
        stated.pop("pixel_aspect_ratio", None)
    assert {key: ours[key] for key in stated} == pytest.approx(stated)


@pytest.mark.parametrize("order", ["NCHW", "NHWC"])
def test_random_requests(path, order):
    def fresh():
        """After a seek in HEVC, a used torchcodec decoder can give a frame from before it."""
        return real.VideoDecoder(path, dimension_order=order)

    ours, theirs = facade.VideoDecoder(path, dimension_order=order), fresh()
    assert (len(ours), ours.stream_index) == (len(theirs), theirs.stream_index)
    chance, end = random.Random(3), theirs.metadata.end_stream_seconds
    exact_times = theirs.get_frames_in_range(0, 90).pts_seconds.tolist()
    for _ in range(8):
        indices = [chance.randrange(-90, 90) for _ in range(4)]
        times = [chance.uniform(exact_times[0], end) for _ in range(2)]
        own_times = chance.choices(exact_times, k=2)
        window = slice(*sorted(index % 90 for index in indices[:2]), chance.randint(1, 5))
        assert_same_pixels(ours[indices[0]], fresh()[indices[0]])
        assert_same_pixels(ours[window], fresh()[window])
        for method, arguments in [
            ("get_frame_at", indices[:1]),
            ("get_frames_at", [indices]),
            ("get_frames_at", [torch.tensor(indices)]),
            ("get_frames_in_range", [window.start, window.stop, window.step]),
            ("get_frame_played_at", times[:1]),
            ("get_frames_played_at", [times + own_times]),
            ("get_frames_played_in_range", sorted(times)),
            ("get_frames_played_in_range", sorted(own_times)),
        ]:
            assert_same_frames(*(getattr(each, method)(*arguments) for each in (ours, fresh())))
    assert torch.equal(ours._get_key_frame_indices(), theirs._get_key_frame_indices())


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda decoder: decoder[60], IndexError),
        (lambda decoder: decoder[-61], IndexError),
        (lambda decoder: decoder[[1]], TypeError),
        (lambda decoder: decoder.get_frames_at([0, 60]), IndexError),
        (lambda decoder: decoder.get_frame_played_at(2.4), IndexError),
        (lambda decoder: decoder.get_frames_played_in_range(2, 1), ValueError),
        (lambda decoder: decoder.get_frames_played_in_range(0, 3), ValueError),
    ],
)
def test_the_same_errors(call, error):
    for module in (facade, real):
        with pytest.raises(error):
            call(module.VideoDecoder(CASES / "h264_plain.mp4"))


@pytest.mark.parametrize("name", ["two_videos.mp4", "audio_first.mkv"])
def test_the_same_default_stream(name):
    ours, theirs = (module.VideoDecoder(CASES / name) for module in (facade, real))
    assert ours.stream_index == theirs.stream_index
    assert_same_pixels(ours[0], theirs[0])


@pytest.mark.parametrize("options", [{}, {"sample_rate": 16000, "num_channels": 1}])
def test_all_samples(path, options):
    ours, theirs = (m.AudioDecoder(path, **options).get_all_samples() for m in (facade, real))
    assert (ours.sample_rate, ours.pts_seconds) == (theirs.sample_rate, theirs.pts_seconds)
    assert ours.duration_seconds == theirs.duration_seconds
    torch.testing.assert_close(ours.data, theirs.data, atol=1e-5, rtol=0)


def test_random_ranges_of_samples(path):
    chance = random.Random(4)
    for _ in range(8):
        start = chance.uniform(0, 2)
        stop = start + chance.uniform(0.3, 0.9)
        ours, theirs = (
            module.AudioDecoder(path).get_samples_played_in_range(start, stop)
            for module in (facade, real)
        )
        rate = ours.sample_rate
        assert ours.pts_seconds == pytest.approx(theirs.pts_seconds, abs=0.51 / rate)
        if rounds_times(path):
            assert abs(ours.data.shape[1] - (stop - start) * rate) <= 1
            assert abs(ours.data.shape[1] - theirs.data.shape[1]) <= 0.001 * rate
            assert abs(lag(ours.data[0], start, rate)) <= 0.001
        else:
            torch.testing.assert_close(ours.data, theirs.data, atol=1e-6, rtol=0)


@pytest.mark.parametrize(
    "name", ["h264.ts", "h264_b_frames.avi", "repeated_times.mkv", "vp8_alt_ref.webm"]
)
def test_where_torchcodec_gives_other_frames_the_barcode_agrees_with_us(name):
    indices = random.Random(5).sample(range(60), 60)

    def numbers(module):
        try:
            decoder = module.VideoDecoder(CASES / name)
            return numbers_of(decoder[index] for index in indices)
        except (RuntimeError, IndexError):
            return None

    assert numbers(facade) == indices != numbers(real)
