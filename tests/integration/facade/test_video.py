"""VideoDecoder, its transforms and the samplers. docs/migration.md lists what is allowed here."""

import functools
import json
import random
import subprocess
from pathlib import Path

import pytest
import torch
import torchcodec
from torchvision.transforms import v2

import surereel
from clips import CASES, ffmpeg, numbers_of
from surereel.compat import torchcodec as facade

pytestmark = pytest.mark.filterwarnings("ignore::surereel.VideoWarning")
BOTH = (facade, torchcodec)


@pytest.fixture(scope="session")
def video(path):
    return surereel.Video(path, "video:best")


@pytest.fixture(scope="session")
def their_path(path, tmp_path_factory):
    """torchcodec misnumbers MPEG-TS, so it is given a lossless copy of what FFmpeg decodes."""
    if not path.endswith(".ts"):
        return path
    copy = tmp_path_factory.mktemp("copy") / "copy.nut"
    times = "-fps_mode passthrough -enc_time_base -1"
    ffmpeg("-copyts -i", Path(path), f"-an {times} -c:v libx264 -preset ultrafast -qp 0", copy)
    return str(copy)


@pytest.fixture
def compare(path, their_path, video, measured):
    """Makes one call with each package, and holds the results together."""
    info = video.info
    kind = "odd size" if info.height % 2 or info.width % 2 else f"{info.bit_depth} bits"

    def levels(data):
        return data * 255 if data.is_floating_point() else data.float()

    def run(call, *, resized=False, **options):
        results = []
        for package, source in zip(BOTH, (path, their_path)):
            torch.manual_seed(0)
            given = {
                k: value(package) if callable(value) else value for k, value in options.items()
            }
            results.append(call(package.decoders.VideoDecoder(source, **given), package))
        ours, theirs = results
        assert type(ours).__name__ == type(theirs).__name__
        if not isinstance(ours, torch.Tensor):
            torch.testing.assert_close(ours.pts_seconds, theirs.pts_seconds, atol=1e-9, rtol=0)
            gap = torch.as_tensor(ours.duration_seconds - theirs.duration_seconds).abs()
            assert (gap < (0.02 if path.endswith(("mkv", "webm", "ts")) else 1e-9)).all()
            ours, theirs = ours.data, theirs.data
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
        if ours.numel():
            error = (levels(ours) - levels(theirs)).abs()
            label = f"levels, {kind}{', resized' * resized}, {ours.dtype}"
            measured(f"{label}, worst", error.max())
            measured(f"{label}, mean", error.mean())
            assert error.max() < 3.5 if kind == "8 bits" and not resized else error.mean() < 5

    return run


def assert_same_metadata(ours, theirs):
    assert type(ours).__name__ == type(theirs).__name__
    for name, value in vars(theirs).items():
        found = getattr(ours, name)
        if name == "streams":
            for pair in zip(found, value, strict=True):
                assert_same_metadata(*pair)
        elif name == "average_fps_from_header" and ours.num_frames_from_header:
            frames = found * ours.duration_seconds_from_header
            assert found == value or frames == pytest.approx(ours.num_frames_from_header, rel=0.02)
        elif name.startswith(("average_fps", "end_stream", "duration_seconds")) and value:
            rounded = ours_is_matroska(ours)
            assert found == pytest.approx(value, rel=0.011 if rounded else 1e-12), name
        elif value or name not in ("duration_seconds_from_header", "pixel_aspect_ratio"):
            assert found == value, name


def ours_is_matroska(metadata):
    return getattr(metadata, "time_base", 0) * 1000 == 1


def test_metadata(path, their_path):
    assert_same_metadata(*(each.decoders.get_container_metadata(path) for each in BOTH))
    ours, theirs = (each.decoders.VideoDecoder(path) for each in BOTH)
    assert (ours.stream_index, str(ours.cpu_fallback)) == (
        theirs.stream_index,
        str(theirs.cpu_fallback),
    )
    if their_path == path:
        assert_same_metadata(ours.metadata, theirs.metadata)


@pytest.mark.parametrize("order", ["NCHW", "NHWC"])
def test_every_way_to_ask_for_frames(video, compare, order):
    chance = random.Random(order)
    indices = [chance.randrange(-len(video), len(video)) for _ in range(3)]
    first = chance.randrange(len(video))
    times = [chance.uniform(video.pts[0], video.pts[-1]) for _ in range(2)] + [video.pts[first]]
    span = times[0], min(times[0] + 0.21, video.pts[-1])
    for call in (
        lambda decoder, _: decoder[indices[0]],
        lambda decoder, _: decoder[first : first + 5 : 2],
        lambda decoder, _: decoder.get_frame_at(indices[1]),
        lambda decoder, _: decoder.get_frames_at(torch.tensor(indices)),
        lambda decoder, _: decoder.get_frames_in_range(first, first + 3),
        lambda decoder, _: decoder.get_frame_played_at(times[1]),
        lambda decoder, _: decoder.get_frames_played_at(times),
        lambda decoder, _: decoder.get_frames_played_in_range(*span),
        lambda decoder, _: decoder.get_frames_played_in_range(*span, fps=37),
    ):
        compare(call, dimension_order=order)


@pytest.mark.parametrize("fps", [None, 2.7])
def test_all_frames(video, compare, fps):
    corner = [min(side, 48) for side in video.picture_size]
    compare(lambda decoder, _: decoder.get_all_frames(fps), transforms=[v2.CenterCrop(corner)])


@pytest.mark.parametrize("dtype", [torch.float32, "auto"])
def test_output_dtype(compare, dtype):
    compare(lambda decoder, _: decoder.get_frame_at(2), output_dtype=dtype)


def test_sources_and_threads(path, their_path, compare):
    def read(_, package, kind):
        with open(path if package is facade else their_path, "rb") as file:
            return package.decoders.VideoDecoder(kind(file), device="cpu", num_ffmpeg_threads=2)[1]

    for kind in (
        lambda file: file,
        lambda file: file.read(),
        lambda file: torch.frombuffer(bytearray(file.read()), dtype=torch.uint8),
    ):
        compare(functools.partial(read, kind=kind))


def test_frame_mappings(their_path, compare):
    packets = "-show_entries packet=pts,duration,flags -of json"
    decoder = facade.decoders.VideoDecoder(their_path)
    command = f"ffprobe -v quiet -select_streams {decoder.stream_index} {packets}".split()
    frames = [
        {"pts": each["pts"], "duration": each.get("duration", 1), "key_frame": "K" in each["flags"]}
        for each in json.loads(subprocess.check_output([*command, their_path]))["packets"]
        if "D" not in each["flags"]
    ]
    mappings = json.dumps({"frames": sorted(frames, key=lambda frame: frame["pts"])})
    if decoder.metadata.duration_seconds_from_header is None:
        with pytest.raises(ValueError, match="unknown"):
            torchcodec.decoders.VideoDecoder(their_path, custom_frame_mappings=mappings)
        mapped = facade.decoders.VideoDecoder(their_path, custom_frame_mappings=mappings)
        assert torch.equal(mapped[2], decoder[2])
    else:
        compare(lambda decoder, _: decoder[2], custom_frame_mappings=mappings)


@pytest.mark.parametrize("own", [True, False])
@pytest.mark.parametrize(
    "chain",
    [
        [("CenterCrop", 0.8)],
        [("RandomCrop", 0.9), ("CenterCrop", 0.71)],
        [("Resize", 0.6)],
        [("RandomCrop", 0.9), ("Resize", 0.6), ("CenterCrop", 0.5)],
        [("Resize", 0.8), ("RandomCrop", 0.7), ("Resize", 0.5)],
    ],
)
def test_transforms(video, compare, chain, own):
    def transforms(package):
        size, module = video.picture_size, package.transforms if own else v2
        return [getattr(module, name)([1 + int(s * part) for s in size]) for name, part in chain]

    resized = "Resize" in dict(chain)
    compare(lambda decoder, _: decoder[1:3], transforms=transforms, resized=resized)


@pytest.mark.parametrize("policy", ["repeat_last", "wrap"])
@pytest.mark.parametrize("kind", ["random", "regular"])
@pytest.mark.parametrize("unit", ["indices", "timestamps"])
def test_samplers(video, compare, kind, unit, policy):
    options = {"num_frames_per_clip": 3, "policy": policy, "num_clips": 2}
    if (kind, unit) == ("regular", "timestamps"):
        options["seconds_between_clip_starts"] = (video.end_time - video.pts[0]) / 1.9
        del options["num_clips"]
    if policy == "wrap" and unit == "indices":
        options |= {"sampling_range_start": -3, "sampling_range_end": 10**6}
        options["num_indices_between_frames"] = 2
    elif policy == "wrap":
        options |= {"sampling_range_start": video.pts[-3] + 1e-3, "sampling_range_end": 1e6}
        options["seconds_between_frames"] = 0.07
    compare(lambda one, tc: getattr(tc.samplers, f"clips_at_{kind}_{unit}")(one, **options))


@pytest.mark.parametrize("name", ["two_videos.mp4", "audio_first.mkv", "cover_art_first.mp4"])
def test_the_same_default_stream(name):
    decoders = [each.decoders.VideoDecoder(CASES / name, seek_mode="approximate") for each in BOTH]
    assert decoders[0].stream_index == decoders[1].stream_index


@pytest.mark.parametrize(
    "name", ["h264.ts", "h264_b_frames.avi", "repeated_times.mkv", "vp8_alt_ref.webm"]
)
def test_where_torchcodec_gives_other_frames_the_barcode_agrees_with_us(name):
    indices = random.Random(5).sample(range(60), 60)

    def numbers(package):
        try:
            decoder = package.decoders.VideoDecoder(CASES / name)
            return numbers_of(decoder[index] for index in indices)
        except (RuntimeError, IndexError):
            return None

    assert numbers(facade) == indices != numbers(torchcodec)
