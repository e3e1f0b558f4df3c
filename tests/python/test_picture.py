"""Picture options, against what torchvision does to the full RGB frame."""

import math
import pickle
from pathlib import Path

import pytest
import torch
from torchvision.transforms import InterpolationMode
from torchvision.transforms.v2 import functional as transforms

import surereel
from clips import encode

CASES = Path(__file__).parents[1] / "data/cases"
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def y4m(planes, tag):
    height, width = planes[0].shape
    header = f"YUV4MPEG2 W{width} H{height} F30:1 C{tag}\nFRAME\n"
    return header.encode() + b"".join(plane.numpy().tobytes() for plane in planes)


def noise(height, width):
    """One frame of 4:2:0 whose colours all lie within the RGB cube, so that none is clamped."""
    seeded = torch.Generator().manual_seed(1)
    half = ((height + 1) // 2, (width + 1) // 2)
    ranges = [(70, 180, (height, width)), (104, 152, half), (104, 152, half)]
    planes = [torch.randint(*r, dtype=torch.uint8, generator=seeded) for r in ranges]
    return y4m(planes, "420jpeg")


def first(source, **options):
    return next(surereel.VideoReader(source, **options))["data"]


def levels_apart(a, b):
    assert a.shape == b.shape
    return 255 * float((a.double() - b.double()).abs().max())


@pytest.mark.parametrize("interpolation", ["bilinear", "bicubic"])
@pytest.mark.parametrize("size", [(1, 1), (24, 24), (67, 40), (80, 150), (200, 333)])
def test_resizing_is_torchs(interpolation, size):
    source = noise(67, 121)
    full = first(source, dtype="float32")[None]
    expected = torch.nn.functional.interpolate(full, size, mode=interpolation, antialias=True)
    actual = first(source, size=size, interpolation=interpolation, dtype="float32")
    assert levels_apart(actual, expected[0].clamp(0, 1)) < 0.2


@pytest.mark.parametrize("shape", [(67, 121), (121, 67), (50, 50), (9, 200)])
def test_sizes_round_as_torchvisions_do(shape):
    source = noise(*shape)
    full = first(source)
    for size, max_size in [(7, None), (31, None), (31, 45), (100, 101)]:
        expected = transforms.resize(full, [size], max_size=max_size)
        assert first(source, size=size, max_size=max_size).shape == expected.shape
    for sides in [(1, 1), (2, 3), (3, 4), (8, 6), (9, 9)]:
        assert torch.equal(first(source, center_crop=sides), transforms.center_crop(full, sides))


@pytest.mark.parametrize("name", ["h264_444.mp4", "rotated_90.mp4", "mirrored.mp4"])
def test_crop_and_flip_move_the_pixels_of_the_upright_frame(name):
    full = first(CASES / name)
    actual = first(CASES / name, crop=(3, 5, 40, 51), flip=True, pixels="bgr", layout="HWC")
    assert actual.is_contiguous()
    assert torch.equal(actual, full[:, 3:43, 5:56].flip(0, 2).permute(1, 2, 0))


def test_rotate_false_gives_the_stored_picture():
    path = CASES / "rotated_90.mp4"
    turns = surereel.Video(path).info.rotation // 90
    assert turns % 2 == 1
    assert torch.equal(first(path, rotate=False).rot90(turns, (1, 2)), first(path))


def test_the_whole_chain_runs_in_torchvisions_order():
    source = noise(90, 140)
    image = transforms.crop(first(source, dtype="float32"), 7, 11, 80, 111)
    image = transforms.resize(image, [48], InterpolationMode.BICUBIC)
    image = transforms.horizontal_flip(transforms.center_crop(image, [41]))
    actual = first(
        source,
        crop=(7, 11, 80, 111),
        size=48,
        interpolation="bicubic",
        center_crop=41,
        flip=True,
        dtype="float32",
        mean=MEAN,
        std=STD,
    )
    assert levels_apart(actual, transforms.normalize(image, MEAN, STD)) < 0.2 / min(STD)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("deviation", [1e-6, 0.2, 1e4])
def test_short_floats_round_as_torch_rounds_them(dtype, deviation):
    source, options = noise(40, 70), {"mean": MEAN, "std": (deviation,) * 3}
    expected = first(source, dtype="float32", **options).to(dtype)
    assert torch.equal(first(source, dtype=dtype, **options), expected)


def test_ten_bits_survive_in_uint16():
    codes = torch.arange(64, 941, dtype=torch.int16)[None]
    neutral = torch.full_like(codes, 512)
    image = first(y4m([codes, neutral, neutral], "444p10"), dtype="uint16", pixels="gray")
    assert image.dtype == torch.uint16
    assert levels_apart(image[0].double() / 65535, (codes - 64) / 876) < 0.51 / 257


def test_every_way_of_asking_gives_the_same_pixels():
    path = CASES / "size_change.ts"
    options = {"size": 40, "center_crop": 32, "dtype": "float32", "mean": MEAN, "std": STD}
    streamed = torch.stack([frame["data"] for frame in surereel.VideoReader(path, **options)])
    video = surereel.Video(path, num_threads=2, **options)
    indices = [len(video) - 1, 0, len(video) // 2, 1]
    assert torch.equal(video[indices], streamed[indices])
    assert torch.equal(surereel.Video(path).with_options(**options)[-2], streamed[-2])


@pytest.mark.parametrize("borrow", [False, True])
def test_yuv_gives_the_files_own_planes(borrow):
    shapes = [(5, 8), (3, 4), (3, 4)]
    planes = [torch.randint(0, 1024, shape, dtype=torch.int16) for shape in shapes]
    actual = first(y4m(planes, "420p10"), pixels="yuv", borrow=borrow)
    assert [plane.dtype for plane in actual] == [torch.uint16] * 3
    assert [plane.tolist() for plane in actual] == [plane.tolist() for plane in planes]


def test_borrowed_planes_keep_the_decoders_stride_and_are_never_overwritten():
    path = CASES / "width_340.mp4"
    borrowed = [frame["data"] for frame in surereel.VideoReader(path, pixels="yuv", borrow=True)]
    assert borrowed[0][0].stride(0) > 340
    copied = surereel.VideoReader(path, pixels="yuv")
    for views, frame in zip(borrowed, copied, strict=True):
        assert all(map(torch.equal, views, frame["data"]))


@pytest.mark.parametrize("reader", [surereel.VideoReader, surereel.Video])
@pytest.mark.parametrize(
    ("named", "options"),
    [
        ("crop", {"crop": (0, 0, 10_000, 10)}),
        ("size", {"size": 0}),
        ("size", {"size": (10**6, 10**6)}),
        ("center_crop", {"size": 16, "center_crop": 17}),
        ("std", {"dtype": "float32", "std": (1, 0, 1)}),
        ("mean", {"dtype": "float32", "mean": (0, math.nan, 0)}),
        ("mean", {"mean": MEAN}),
        ("borrow", {"borrow": True}),
    ],
)
def test_a_bad_option_is_named_at_construction(reader, named, options):
    with pytest.raises(ValueError, match=named):
        reader(CASES / "h264_plain.mp4", **options)


@pytest.mark.parametrize("reader", [surereel.VideoReader, surereel.Video, surereel.read_video])
def test_options_that_miss_one_picture_are_trouble_with_that_file(reader):
    path = CASES / "h264_plain.mp4"
    with pytest.raises(surereel.MisfitError, match="h264_plain.mp4: center_crop") as caught:
        reader(path, center_crop=97)
    again = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(again, surereel.Error) and isinstance(again, ValueError)
    assert again.source == str(path)
    with pytest.raises(ValueError) as caught:
        reader(path, center_crop=0)
    assert not isinstance(caught.value, surereel.Error)


def test_wide_rows_written_past_the_cache_are_the_same(tmp_path):
    path = encode(tmp_path / "wide.mp4", frames=2, size=(1280, 48))
    planar = surereel.Video(path, output="numpy")[:]
    packed = surereel.Video(path, output="numpy", layout="HWC")[:]
    assert (planar.transpose(0, 2, 3, 1) == packed).all()
