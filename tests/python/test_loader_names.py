"""The names of a row belong together, and a batch says truly what each clip shows."""

import io
import pickle
import shutil

import numpy as np
import pytest

from clips import CASES, encode, ffmpeg, numbers_of
from numbered import encode_from
from surereel import Clip, ClipLoader, UnsupportedError, Video, VideoWarning

VIDEO = CASES / "h264_plain.mp4"  # 60 frames of 160 x 96, at 25 a second
NUMPY = {"output": "numpy", "layout": "HWC"}


def only_batch(row, count=24, **options):
    (batch,) = ClipLoader([row] * count, batch_size=count, **NUMPY, **options)
    return batch


@pytest.fixture(scope="module")
def fast(tmp_path_factory):
    """The first 30 of those frames at twice the rate and size, on a clock that starts late."""
    path = tmp_path_factory.mktemp("names") / "fast.ts"
    ffmpeg("-i", VIDEO, "-vf fps=50,scale=320:192 -frames:v 60 -c:v libx264 -preset veryfast", path)
    return path


@pytest.mark.parametrize(
    "spacing", [{"stride": 4}, {"fps": 7}, {"whole_video": True}, {"tolerance": 0.5}]
)
@pytest.mark.parametrize("first", ["slow", "fast"])
def test_names_show_the_same_moments_within_the_span_that_all_cover(fast, first, spacing):
    row = {first: None, "slow": VIDEO, "fast": fast}
    batch = only_batch(row, frames=3, **spacing)
    slow = batch["slow"].index
    assert [numbers_of(clip) for clip in batch["fast"].data] == slow.tolist()
    assert slow.max() < 30 and len(set(slow[:, 0])) > 1
    if "stride" in spacing:
        assert (np.diff(batch[first].index) == 4).all()


def test_segments_count_from_their_own_starts():
    batch = only_batch({"b": Clip(VIDEO, 0.4, 2), "a": Clip(VIDEO, 1.18, 1.58)}, frames=2)
    assert (batch["a"].index - batch["b"].index == 20).all()
    assert (batch["a"].index.min(), batch["a"].index.max()) == (30, 39)


def test_frames_that_share_a_time_are_told_apart():
    path = CASES / "repeated_times.mkv"
    batch = only_batch({"a": path, "b": path}, frames=8)
    assert np.array_equal(batch["a"].index, batch["b"].index)


def test_a_name_with_fewer_frames_or_exact_ones_goes_along():
    row = {"key": Clip(VIDEO, frames=1), "clip": VIDEO, "goal": Clip(VIDEO, indices=[-1])}
    batch = only_batch(row, frames=40, size=16, random_resized_crop=True, random_flip=0.5)
    assert np.array_equal(batch["key"].index, batch["clip"].index[:, :1])
    assert (batch["goal"].index == 59).all()
    for name in ("key", "goal"):
        assert np.array_equal(batch[name].crop, batch["clip"].crop)
        assert np.array_equal(batch[name].flipped, batch["clip"].flipped)


def test_the_name_that_ends_first_is_the_one_that_is_too_short(fast):
    with pytest.raises(UnsupportedError, match="fast.ts: it is too short"):
        only_batch({"slow": VIDEO, "fast": fast}, frames=31)


def test_a_random_crop_is_the_same_part_unless_a_name_has_a_seed(fast):
    per_name = {"again": {"seed": 1}, "its_mask": {"seed": 1}}
    row = {"large": fast, "small": VIDEO, "again": VIDEO, "its_mask": VIDEO}
    batch = only_batch(
        row, frames=1, size=16, random_resized_crop=True, random_flip=0.5, per_name=per_name
    )
    large, small, again, its_mask = batch.values()
    assert np.abs(large.crop - 2 * small.crop).max() <= 2
    assert np.array_equal(large.flipped, small.flipped) and large.flipped.any()
    assert np.array_equal(again.index, small.index) and np.array_equal(again.data, its_mask.data)
    assert (again.crop != small.crop).any(1).all() and (again.flipped != small.flipped).any()


def test_a_name_has_picture_options_of_its_own():
    plain = {"dtype": None, "mean": None, "std": None}
    per_name = {
        "mask": {**plain, "pixels": "gray", "interpolation": "nearest", "layout": "CHW"},
        "planes": {**plain, "pixels": "yuv", "size": None, "layout": None},
    }
    common = {"size": (20, 30), "dtype": "float32", "mean": 0.5, "std": 0.25, **NUMPY}
    loader = ClipLoader(
        [dict.fromkeys(["rgb", *per_name], VIDEO)], frames=2, per_name=per_name, **common
    )
    (batch,) = pickle.loads(pickle.dumps(loader))
    for name, part in batch.items():
        wanted = Video(VIDEO, **{**common, **per_name.get(name, {})})[part.index[0]]
        pairs = zip(part.data, wanted) if name == "planes" else [(part.data, wanted)]
        assert all(np.array_equal(ours[0], theirs) for ours, theirs in pairs)


@pytest.mark.parametrize(
    ("per_name", "error", "complaint"),
    [
        ({"masks": {}}, ValueError, "no row has"),
        ({"mask": {"frames": 2}}, TypeError, "frames"),
        ({"mask": {"size": -1}}, ValueError, "'mask' in per_name.*size"),
        ({"mask": "nearest"}, TypeError, "dict of options"),
    ],
)
def test_a_bad_per_name_is_refused_at_once(per_name, error, complaint):
    with pytest.raises(error, match=complaint):
        ClipLoader([{"mask": VIDEO}], frames=1, per_name=per_name)


def test_a_name_that_a_streams_rows_lack_is_pointed_out():
    with pytest.warns(VideoWarning, match="masks"):
        list(ClipLoader.from_stream([{"mask": VIDEO}], frames=1, per_name={"masks": {}}))


BOXES = [(4 * i, 8 * i, 40 + i, 64) for i in range(3)]


@pytest.mark.parametrize("crop", [BOXES, np.array(BOXES), BOXES[1]])
def test_a_clip_has_a_crop_of_its_own_or_one_for_each_frame(crop):
    clip = pickle.loads(pickle.dumps(Clip(VIDEO, indices=[9, 5, 5], crop=crop)))
    batch = only_batch(clip, 1, size=(24, 32), crop=(0, 0, 999, 999), flip=True)
    boxes = np.broadcast_to(crop, (3, 4))
    assert batch.crop.tolist() == boxes[:1].tolist()
    for frame, index, box in zip(batch.data[0], clip.indices, boxes):
        assert np.array_equal(
            frame, Video(VIDEO, crop=box, size=(24, 32), flip=True, **NUMPY)[index]
        )


def test_a_random_crop_lies_within_a_clips_own():
    crops = only_batch(
        Clip(VIDEO, crop=(10, 20, 30, 40)), frames=1, size=8, random_resized_crop=True
    ).crop
    assert (crops[:, :2] >= (10, 20)).all() and (crops[:, :2] + crops[:, 2:] <= (40, 60)).all()


@pytest.mark.parametrize(
    ("crop", "options", "error", "complaint"),
    [
        (BOXES, {"frames": 2}, ValueError, "3 regions for 2 frames"),
        (BOXES, {"frames": 3}, ValueError, "set size"),
        ((0, 0, 0, 4), {"frames": 1}, ValueError, "crop"),
        ([], {"frames": 1}, (TypeError, ValueError), "crop"),
        ([BOXES[0], (90, 0, 40, 64)], {"frames": 2}, UnsupportedError, "row 0, .*outside"),
    ],
)
def test_a_crop_that_does_not_fit_is_named(crop, options, error, complaint):
    with pytest.raises(error, match=complaint):
        only_batch(Clip(VIDEO, crop=crop), 1, **options)


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"size": (48, 48), "fit": "cover"}, [(0, 32, 96, 96)]),
        ({"size": (48, 48), "fit": "contain"}, [(0, 0, 96, 160)]),
        ({"size": 48, "center_crop": 24, "crop": (0, 20, 96, 96)}, [(24, 44, 48, 48)]),
        ({"size": 48, "crops": 3}, [(0, left, 96, 96) for left in (0, 32, 64)]),
        ({"size": 48, "crops": 2, "flip": True}, [(0, left, 96, 96) for left in (64, 0)]),
    ],
)
def test_crop_is_the_region_that_is_shown(options, wanted):
    found = [tuple(batch.crop[0].tolist()) for batch in ClipLoader([VIDEO], frames=1, **options)]
    assert found == wanted


def test_crop_ratio_is_of_the_picture_as_it_is_displayed(tmp_path):
    path = encode(tmp_path / "wide.mp4", "-vf setsar=2 -c:v mpeg4", frames=1)
    crops = only_batch(
        path, frames=1, size=8, random_resized_crop=(0.1, 0.2), crop_ratio=(1, 1)
    ).crop
    assert np.abs(crops[:, 2] - 2 * crops[:, 3]).max() <= 2


def pixels_of(loader):
    return [batch.data.tobytes() for batch in loader]


@pytest.mark.parametrize(
    "name",
    [
        "h264_b_pyramid.mp4",
        "hevc_10bit.mp4",
        "mpeg4_packed.avi",
        "uneven.gif",
        "size_change.webm",
        "rotated_90.mp4",
    ],
)
def test_kept_pictures_give_the_same_bits_with_no_decoding(name):
    rows = [Clip(CASES / name, indices=[n, -n]) for n in range(0, 12, 3)]
    options = {"size": 24, "random_resized_crop": True, "shuffle": True, "batch_size": 2, **NUMPY}
    keeping, plain = ClipLoader(rows, keep_bytes=1e8, **options), ClipLoader(rows, **options)
    for _ in range(2):
        assert pixels_of(keeping) == pixels_of(plain)
    assert keeping.stats.frames_decoded == 0 < plain.stats.frames_decoded


def test_what_came_first_stays_within_keep_bytes(tmp_path):
    rows = [shutil.copy(CASES / "one_frame.mp4", tmp_path / f"{n}.mp4") for n in range(20)]
    picture = 160 * 96 * 3 // 2
    loader = ClipLoader(rows, frames=1, keep_bytes=10 * picture, shuffle=True, **NUMPY)
    decoded = [(pixels_of(loader), loader.stats.frames_decoded)[1] for _ in range(3)]
    assert decoded[0] == 20 and 10 < decoded[1] == decoded[2] < 15


@pytest.mark.parametrize("kind", ["path", "buffer", "file object", "url"])
def test_kept_pictures_go_with_a_source_that_changes(tmp_path, store, kind):
    old, new = (
        encode_from(n, 2, tmp_path / f"{n}.mov", "-c:v rawvideo -pix_fmt uyvy422") for n in (0, 100)
    )
    buffer, file = bytearray(old.read_bytes()), io.BytesIO(old.read_bytes())
    sources = {
        "path": old,
        "buffer": buffer,
        "file object": file,
        "url": store.put("a", bytes(buffer)),
    }
    loader = ClipLoader([sources[kind]], frames=2, keep_bytes=100_000)

    def twice():
        (first,), (second,) = loader, loader
        assert loader.stats.frames_decoded == 0 or kind in ("buffer", "file object")
        assert first.data.equal(second.data)
        return numbers_of(second.data[0])

    assert twice() == [0, 1] and loader.stats.frames_decoded == 0
    buffer[:] = file.getbuffer()[:] = new.read_bytes()
    store.put("a", new.read_bytes())
    shutil.copystat(old, new)
    shutil.copy2(new, old)  # of the same size and time
    assert twice() == [100, 101]
