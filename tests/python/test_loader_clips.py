"""Which frames a ClipLoader puts in each slot, and what it does to them."""

import io
import json

import numpy as np
import pytest
import torch

import surereel
from clips import CASES, numbers_of
from numbered import APART, numbered_videos
from surereel import ClipLoader, Video

LENGTHS = [40, 47, 54]


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    return numbered_videos(tmp_path_factory.mktemp("videos"), LENGTHS)


def only_batch(sources, **arguments):
    (batch,) = ClipLoader(sources, batch_size=1000, **arguments)
    return batch


def test_every_slot_shows_the_frames_that_it_names(videos):
    loader = ClipLoader(videos * 3, frames=4, stride=3, batch_size=4, shuffle=True, num_threads=3)
    batches = list(loader)
    assert [batch.data.shape for batch in batches] == [(n, 4, 3, 96, 160) for n in (4, 4, 1)]
    assert len(loader) == 3
    for batch in batches:
        assert batch.valid.all() and not batch.damaged.any()
        assert (batch.index.diff() == 3).all()
        for data, index, pts, source in zip(batch.data, batch.index, batch.pts, batch.source % 3):
            assert numbers_of(data) == (source * APART + index).tolist()
            assert pts.tolist() == Video(videos[source]).pts[index].tolist()
    assert sorted(torch.cat([batch.source for batch in batches]).tolist()) == list(range(9))


@pytest.mark.filterwarnings("ignore::surereel.VideoWarning")
def test_the_hard_cases_give_the_right_frames():
    cases = [case for case in json.loads((CASES / "cases.json").read_text()) if not case["stream"]]
    paths = [CASES / case["file"] for case in cases]
    for batch in ClipLoader(paths, frames=2, stride=5, on_short="repeat_last", on_error="skip"):
        case = cases[batch.source[0]]
        if batch.valid[0]:
            wanted = [case["numbers"][index] for index in batch.index[0]]
            assert numbers_of(batch.data[0]) == wanted, case["file"]
        else:
            with pytest.raises(surereel.UnsupportedError, match="no software decoder"):
                Video(CASES / case["file"])


@pytest.mark.parametrize(
    ("arguments", "wanted"),
    [
        ({"stride": 4, "start": "center"}, [[15, 19, 23]]),
        ({"start": "spread", "clips": 3}, [[0, 1, 2], [18, 19, 20], [37, 38, 39]]),
        ({"fps": 10, "start": "spread", "clips": 2}, [[0, 2, 5], [34, 36, 39]]),
        ({"fps": 50, "start": "spread", "clips": 2}, [[0, 0, 1], [38, 38, 39]]),
        ({"whole_video": True, "start": "center"}, [[6, 20, 33]]),
        ({"whole_video": True, "start": "spread", "clips": 2}, [[3, 16, 30], [10, 23, 36]]),
    ],
)
def test_clips_lie_where_they_were_asked_for(videos, arguments, wanted):
    batch = only_batch(videos[:1], frames=3, **arguments)
    assert batch.index.tolist() == wanted
    assert [numbers_of(clip) for clip in batch.data] == wanted
    assert batch.view.tolist() == list(range(len(wanted)))


def test_fps_follows_the_clock_of_an_uneven_video():
    batch = only_batch([CASES / "vfr.mp4"] * 8, frames=4, fps=5)
    for pts, index in zip(batch.pts, batch.index):
        assert index.equal(Video(CASES / "vfr.mp4").at(pts[0] + torch.arange(4) / 5).index)


def test_random_starts_reach_both_ends(videos):
    batch = only_batch(videos[:1] * 40, frames=2, stride=36, size=8)
    assert set(batch.index[:, 0].tolist()) == {0, 1, 2, 3}


@pytest.mark.parametrize("layout", ["CHW", "HWC"])
def test_crops_slide_along_the_longer_side(videos, layout):
    picture = {"size": 48, "layout": layout, "dtype": "float32"}
    loader = ClipLoader(videos, frames=2, start="spread", clips=2, crops=3, batch_size=4, **picture)
    views = [view for batch in loader for view in zip(*batch[:11])]
    assert len(views) == 18
    for place, view in enumerate(surereel.Batch(*fields) for fields in views):
        assert (view.source, view.view) == divmod(place, 6)
        whole = Video(videos[view.source], **picture)[view.index]
        assert view.data.equal(whole.narrow(3 if layout == "CHW" else 2, 16 * (place % 3), 48))


def test_a_clip_has_one_crop_and_one_flip_and_says_which(videos):
    picture = {"size": (32, 40), "dtype": "float16", "mean": 0.4, "std": 0.2}
    batch = only_batch(videos * 4, frames=3, random_resized_crop=True, random_flip=True, **picture)
    assert len(batch.crop.unique(dim=0)) == 12
    assert 0 < batch.flipped.sum() < 12
    for clip in range(12):
        drawn = {"crop": batch.crop[clip], "flip": batch.flipped[clip]}
        alone = Video(videos[clip % 3], **picture, **drawn)
        assert batch.data[clip].equal(alone[batch.index[clip]])


def test_planes_come_as_a_tuple(videos):
    batch = only_batch(videos, frames=2, pixels="yuv", output="numpy")
    assert [plane.shape for plane in batch.data] == [(3, 2, 96, 160), *[(3, 2, 48, 80)] * 2]
    alone = Video(videos[2], pixels="yuv", output="numpy")[batch.index[2]]
    assert all(np.array_equal(plane[2], wanted) for plane, wanted in zip(batch.data, alone))
    assert all(isinstance(field, np.ndarray) for field in batch[1:10])


def test_sources_may_be_of_every_kind(videos, tmp_path):
    content = videos[1].read_bytes()
    odd = tmp_path / "take: \udcff.mkv"
    odd.write_bytes(content)
    tensor = torch.frombuffer(bytearray(content), dtype=torch.uint8)
    sources = [odd, str(odd), content, io.BytesIO(content), tensor]
    batch = only_batch(iter(sources), frames=1, start="center")
    assert numbers_of(batch.data[:, 0]) == [APART + 23] * 5


def test_a_batch_stays_as_it_was_while_later_ones_are_made(videos):
    kept = [(batch, batch.data.clone()) for batch in ClipLoader(videos * 4, frames=1)]
    assert all(batch.data.equal(copy) for batch, copy in kept)
