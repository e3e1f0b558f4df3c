import copy
import itertools
import pickle
import warnings

import numpy as np
import pytest
import torch

import surereel
from clips import CASES, H264, encode, number_of, numbers_of


@pytest.fixture
def video(clip):
    return surereel.Video(clip)


def test_it_is_a_sequence(video):
    assert len(video) == 100
    assert video[10].shape == (3, 96, 160)
    assert [number_of(video[i]) for i in (10, -1, np.int32(7), torch.tensor(9))] == [10, 99, 7, 9]
    assert numbers_of(video[10:30:4]) == [10, 14, 18, 22, 26]
    assert numbers_of(video[:-4:-1]) == [99, 98, 97]
    assert numbers_of(video[98:500]) == [98, 99]
    assert numbers_of(video) == list(range(100))
    assert numbers_of(reversed(video)) == list(range(99, -1, -1))


@pytest.mark.parametrize("kind", [list, np.array, torch.tensor, iter])
def test_several_indices_keep_their_order_and_repeats(video, kind):
    assert numbers_of(video[kind([3, 71, -1, 3])]) == [3, 71, 99, 3]
    assert video[kind([5])].shape == (1, 3, 96, 160)


@pytest.mark.parametrize("index", [100, -101, 10**30, [0, 100]])
def test_an_index_out_of_range_gives_the_valid_range(video, index):
    with pytest.raises(IndexError, match=r"clip.mp4.*0 to 99"):
        video[index]


@pytest.mark.parametrize("index", [1.0, "1", None, True, [1.5], [True, False], (1, 2), [[1]]])
def test_an_index_of_another_type_is_refused(video, index):
    with pytest.raises(TypeError):
        video[index]


def test_frames_carry_their_facts(video):
    frames = video.frames([50, 2])
    assert frames.index.tolist() == [50, 2]
    assert frames.pts.tolist() == pytest.approx([2.0, 0.08])
    assert frames.duration.tolist() == pytest.approx([0.04, 0.04])
    assert frames.damaged.tolist() == [False, False]
    assert [field.dtype for field in frames[1:]] == [*[torch.float64] * 2, torch.int64, torch.bool]
    assert all(type(field) is np.ndarray for field in video.with_options(output="numpy").sample(2))


def test_times_and_sizes_are_known_without_decoding(video):
    assert video.end_time == pytest.approx(4.0)
    assert video.indices_at([0.07, 3.99]).tolist() == [1, 99]
    assert video.indices_at(0.07, match="nearest").tolist() == [2]
    assert video.with_options(size=10).picture_size == (96, 160)
    assert video.stats.frames_decoded == 0
    turned = surereel.Video(CASES / "rotated_90.mp4")
    assert (turned.picture_size, turned.with_options(rotate=False).picture_size) == (
        (96, 160),
        (160, 96),
    )


@pytest.mark.parametrize("output", ["torch", "numpy"])
def test_an_empty_request_is_well_shaped(clip, output):
    video = surereel.Video(clip, size=(20, 30), dtype="float16", layout="HWC", output=output)
    for data in (video[5:5], video[[]], video.at([]).data, video.sample(0).data):
        assert data.shape == (0, 20, 30, 3)
        assert "float16" in str(data.dtype)
    assert "(0, 20, 30, 3)" in repr(video.frames([]))


def test_times_select_the_frame_on_screen(video):
    assert video.at([0, 0.039 - 1e-6, 0.039, 0.04, 3.999]).index.tolist() == [0, 0, 1, 1, 99]
    assert numbers_of(video.at(1.03).data) == [25]
    assert video.at(1.03, match="nearest").index.tolist() == [26]
    assert video.at(video.pts).index.tolist() == list(range(100))
    assert video.at(1.01, within=0.011).index.tolist() == [25]
    with pytest.raises(IndexError, match="within"):
        video.at(1.01, within=0.005)
    for outside in (-0.01, 4.0):
        with pytest.raises(IndexError, match=r"\[0, 4\)"):
            video.at(outside)
    with pytest.raises(ValueError, match="match"):
        video.at(1, match="before")


def test_times_are_on_the_files_clock():
    video = surereel.Video(CASES / "late_start.mkv")
    assert video.pts[0] > 1
    assert video.at(video.pts[7]).index.tolist() == [7]
    assert video.sample(2).index.tolist() == [15, 45]


@pytest.mark.parametrize(
    ("arguments", "indices"),
    [
        ({"count": 4}, [12, 37, 62, 87]),
        ({"fps": 1}, [12, 37, 62, 87]),
        ({"fps": 10, "count": 2}, [25, 75]),
        ({"fps": 0.01}, [50]),
        ({"count": 2, "start": 1, "stop": 2}, [31, 43]),
        ({"count": 2, "start": 2, "stop": 99}, [62, 87]),
        ({"count": 4, "start": 0, "stop": 0.08}, [0, 0, 1, 1]),
        ({"count": 4, "tolerance": 0.5}, [20, 40, 60, 80]),
    ],
)
def test_sample(video, arguments, indices):
    frames = video.sample(**arguments)
    assert frames.index.tolist() == numbers_of(frames.data) == indices


def test_a_wide_tolerance_leaves_each_sample_in_its_own_span(video):
    chosen = video.sample(20, tolerance=9).index.tolist()
    assert all(5 * span <= index <= 5 * span + 5 for span, index in enumerate(chosen)), chosen


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"count": -1},
        {"fps": 0},
        {"count": 1, "tolerance": -1},
        {"fps": 1, "start": 2, "stop": 1},
    ],
)
def test_a_senseless_sample_is_refused(video, arguments):
    with pytest.raises(ValueError, match=r"count|fps|tolerance|start"):
        video.sample(**arguments)


@pytest.mark.parametrize("zeros", [np.zeros, lambda *a: torch.from_numpy(np.zeros(*a))])
def test_out_is_filled_in_place(video, zeros):
    room = zeros((4, 3, 96, 160), np.uint8)
    out = room[1:3]
    assert video.frames([9, 2], out=out).data is out
    assert numbers_of(room) == [None, 9, 2, None]
    for wrong in (room, room[::2], zeros((2, 3, 96, 160), np.float32)):
        with pytest.raises(ValueError, match=r"out must be a contiguous uint8 \(2, 3, 96, 160\)"):
            video.frames([9, 2], out=wrong)


def test_info_is_checked_where_the_header_is_only_reported(video, clip):
    assert video.info[:8] == (96, 160, 25, 4, 100, "h264", "yuv420p", 8)
    assert video.keyframes.tolist() == [0, 20, 40, 60, 80]
    assert surereel.info(clip)[:8] == video.info[:8]
    lying = CASES / "count_too_high.avi"
    assert surereel.info(lying).num_frames > surereel.Video(lying).info.num_frames == 60
    assert surereel.info(CASES / "raw.h264").num_frames is None
    assert surereel.Video(CASES / "raw.h264").info.pts_repaired
    turned = surereel.info(CASES / "rotated_90.mp4")
    assert (turned.height, turned.width, turned.rotation) == (96, 160, 90)


def test_views_share_the_index_and_nothing_else(video):
    small = video.with_options(size=(48, 80), layout="HWC")
    assert small.stats.packets_read == 0
    video.close()
    assert small[3].shape == (48, 80, 3)
    assert small.with_options(size=None)[3].shape == (96, 160, 3)
    with pytest.raises(ValueError, match="closed"):
        video[0]
    assert len(video) == 100


def test_pickles_hold_the_index_and_the_options(tmp_path, monkeypatch):
    encode(tmp_path / "clip.mkv", H264)
    monkeypatch.chdir(tmp_path)
    video = surereel.Video("clip.mkv", dtype=torch.uint8, layout="HWC")
    video.label = 7
    stored = pickle.dumps(video)
    monkeypatch.chdir("/")
    restored = pickle.loads(stored)
    assert restored.stats.packets_read < 3
    assert (restored.label, restored[41].shape, number_of(restored[41])) == (7, (96, 160, 3), 41)
    assert number_of(copy.deepcopy(surereel.Video((tmp_path / "clip.mkv").read_bytes()))[5]) == 5


def test_a_file_that_changed_is_noticed(tmp_path):
    path = encode(tmp_path / "clip.mp4", H264)
    video = surereel.Video(path)
    stored = pickle.dumps(video)
    video[3]
    encode(path, H264, frames=50)
    for use in (lambda: video[4], lambda: pickle.loads(stored)):
        with pytest.raises(surereel.ReadError, match="changed"):
            use()


def test_a_truncated_file_gives_whole_frames_and_one_warning():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        video = surereel.Video(CASES / "truncated.mp4")
        assert numbers_of(video) == list(range(len(video)))
    assert ["truncated" in str(each.message) for each in caught] == [True]
    assert caught[0].filename == __file__


def test_too_many_indices_are_refused_before_they_are_listed(clip):
    video = surereel.Video(clip, byte_limit=10**9)
    huge = [range(10**12), np.broadcast_to(0, 10**12), torch.zeros(1).expand(10**12)]
    for ask in (video.frames, video.at, video.__getitem__):
        for indices in (*huge, itertools.repeat(0)):
            with pytest.raises(surereel.LimitError):
                ask(indices)
    with pytest.raises(surereel.LimitError):
        video.indices_at(huge[0])
