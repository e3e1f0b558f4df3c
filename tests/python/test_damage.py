"""Damage is flagged or raised, and never spreads to frames that pass for sound."""

import random
import warnings

import numpy as np
import pytest

import surereel
from clips import H264, encode, packets_of
from exactness import linear_decode

pytestmark = pytest.mark.filterwarnings("ignore::surereel.VideoWarning")

LENIENT = {"on_damage": "warn", "output": "numpy"}
CLOSED = "-q:v 3 -g 20 -bf 2 -flags +cgop -sc_threshold 1000000000"
CODECS = {"h264": H264, "mpeg2": f"-c:v mpeg2video {CLOSED}", "mpeg4": f"-c:v mpeg4 {CLOSED}"}


class Sample:
    def __init__(self, path):
        self.data = path.read_bytes()
        self.pictures, _ = linear_decode(path)
        self.packets = packets_of(path)
        self.keys = [i for i, packet in enumerate(self.packets) if packet["key"]]
        self.gop = range(self.keys[1], self.keys[2])

    def overwritten(self, number, start, stop=1):
        """The file with part of one packet, given in fractions, set to zero."""
        packet = self.packets[number]
        first, end = (packet["pos"] + int(packet["size"] * part) for part in (start, stop))
        return self.data[:first] + bytes(end - first) + self.data[end:]

    def frame_of(self, number):
        return sorted(packet["pts"] for packet in self.packets).index(self.packets[number]["pts"])


@pytest.fixture(scope="module", params=CODECS)
def sample(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("damage") / "clip.mp4"
    return Sample(encode(path, CODECS[request.param], size=(320, 192)))


@pytest.fixture(scope="module")
def h264(tmp_path_factory):
    return Sample(encode(tmp_path_factory.mktemp("damage") / "clip.mp4", H264, size=(320, 192)))


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("place", [0, 1], ids=["keyframe", "predicted"])
def test_every_changed_frame_is_flagged_up_to_the_next_keyframe(sample, threads, place):
    data = sample.overwritten(sample.gop[place], 0.5)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        read = list(surereel.VideoReader(data, num_threads=threads, **LENIENT))
    assert ["damaged" in str(each.message) for each in caught] == [True]

    video = surereel.Video(data, num_threads=threads, **LENIENT)
    fetched = {i: video.frames([i]) for i in random.Random(0).sample(range(60), 60)}
    for results in (
        [(frame["data"], frame["damaged"]) for frame in read],
        [(fetched[i].data[0], fetched[i].damaged[0]) for i in range(60)],
    ):
        flagged = {i for i, (_, damaged) in enumerate(results) if damaged}
        changed = {i for i, (got, _) in enumerate(results) if (got != sample.pictures[i]).any()}
        assert changed
        assert changed <= flagged <= set(sample.gop)


def test_damage_raises_by_default_and_leaves_the_readers_usable(sample):
    data = sample.overwritten(sample.gop[0], 0.5)
    video = surereel.Video(data, output="numpy")
    with pytest.raises(surereel.DamageError, match='frame 25 is damaged; on_damage="warn"'):
        video[25]
    assert np.array_equal(video[[5, 55]], sample.pictures[[5, 55]])

    reader = surereel.VideoReader(data, output="numpy")
    for index in range(60):
        if index in sample.gop:
            with pytest.raises(surereel.DamageError):
                next(reader)
        else:
            assert np.array_equal(next(reader)["data"], sample.pictures[index])


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("place", [1, 3, 9])
def test_a_lost_picture_raises_and_renumbers_nothing(h264, threads, place):
    data = h264.overwritten(h264.gop[place], 0)
    lost = h264.frame_of(h264.gop[place])
    video = surereel.Video(data, num_threads=threads, **LENIENT)
    assert len(video) == 60
    with pytest.raises(surereel.DamageError, match=f"frame {lost} is lost"):
        video[lost]
    for index in set(range(60)) - {lost}:
        frame = video.frames([index])
        if not frame.damaged[0]:
            assert np.array_equal(frame.data[0], h264.pictures[index]), index
        assert index in h264.gop or not frame.damaged[0]
    with pytest.warns(surereel.VideoWarning, match="lost|damaged"):
        assert len(list(surereel.VideoReader(data, num_threads=threads, **LENIENT))) == 59


def test_decoders_print_nothing(sample, capfd):
    data = sample.overwritten(sample.gop[0], 0.5)
    assert surereel.Video(data, num_threads=2, **LENIENT).frames(range(60)).damaged.any()
    assert any(frame["damaged"] for frame in surereel.VideoReader(data, **LENIENT))
    assert capfd.readouterr() == ("", "")
