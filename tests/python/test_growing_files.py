"""A file that is still being written: appending is no change, and rewriting is."""

import os
import pickle
from itertools import islice

import pytest

import surereel
from clips import CASES, packets_of
from numbered import encode_from
from routes import digests_of, fetch, one_by_one, shown_by
from surgery import TENS

pytestmark = pytest.mark.filterwarnings("ignore::surereel.VideoWarning")

# Noise makes the files larger than what a reader buffers.
NOISY = f"{TENS['h264']}:bframes=0 -qp 4 -vf noise=alls=30:allf=t"
LIVE = {"mkv": "-live 1", "ts": "", "mp4": "-movflags frag_keyframe+empty_moov+skip_trailer"}
WHOLE = 45


class Recording:
    """60 frames, of which `start` holds WHOLE and half of the next."""

    def __init__(self, folder, container):
        options = f"{NOISY} {LIVE[container]}"
        path = encode_from(0, 60, folder / f"whole.{container}", options)
        self.container, self.data, self.digests = container, path.read_bytes(), digests_of(path)
        packet = packets_of(path)[WHOLE]
        self.start = self.data[: packet["pos"] + packet["size"] // 2]
        self.other = encode_from(300, 60, folder / f"other.{container}", options).read_bytes()


@pytest.fixture(scope="module", params=LIVE)
def recording(request, tmp_path_factory):
    return Recording(tmp_path_factory.mktemp("recording"), request.param)


@pytest.fixture
def path(recording, tmp_path):
    path = tmp_path / f"growing.{recording.container}"
    path.write_bytes(recording.start)
    # So that a write changes the time, however coarse the clock.
    os.utime(path, (1e9, 1e9))
    return path


def write(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def append(path, recording, upto=None):
    size = path.stat().st_size
    write(path, size, recording.data[size:upto])


def assert_has_the_whole_frames(video, recording):
    frames = one_by_one(video)
    assert [(f.digest, f.damaged) for f in frames[:WHOLE]] == [
        (digest, False) for digest in recording.digests[:WHOLE]
    ]
    # A transport stream does not say how long its last picture is, so that may have a number.
    assert len(frames) <= WHOLE + (recording.container == "ts")
    for frame in frames[WHOLE:]:
        assert not frame or frame.damaged or frame.digest == recording.digests[WHOLE]


def test_a_video_keeps_the_frames_that_were_whole(recording, path):
    video = surereel.Video(path, output="numpy")
    count = len(video)
    for upto in (len(recording.start) + 1000, None):
        append(path, recording, upto)
        assert fetch(video, [WHOLE - 1, 0])[0].digest == recording.digests[WHOLE - 1]
        assert_has_the_whole_frames(video, recording)
        assert len(video) == count
    assert len(surereel.Video(path)) == 60


def test_a_pickle_keeps_them_too(recording, path):
    video = surereel.Video(path, output="numpy")
    before = pickle.dumps(video)
    append(path, recording)
    for saved in (before, pickle.dumps(video)):
        copy = pickle.loads(saved)
        assert copy.pts.tolist() == video.pts.tolist()
        assert_has_the_whole_frames(copy, recording)


def test_the_index_cache_does_not_hide_new_frames(recording, path, tmp_path):
    assert len(surereel.Video(path, index_cache=tmp_path / "cache")) < 60
    append(path, recording)
    assert len(surereel.Video(path, index_cache=tmp_path / "cache")) == 60


@pytest.mark.parametrize("indexed", [False, True])
def test_a_reader_goes_on_through_an_append(recording, path, indexed):
    reader = surereel.VideoReader(path, output="numpy")
    frames = shown_by(islice(reader.seek(0) if indexed else reader, 3))
    append(path, recording)
    frames += shown_by(reader)
    # Whether it goes on into what was appended is not promised.
    sound = [frame.digest for frame in frames if not frame.damaged]
    assert len(sound) >= WHOLE
    assert sound == recording.digests[: len(sound)]
    assert shown_by(islice(reader.seek(frames[33].pts), 2)) == frames[33:35]


REWRITES = {
    "same size": lambda path, r: write(path, 0, r.other[: len(r.start)]),
    "longer": lambda path, r: write(path, 0, r.other),
    "shorter": lambda path, r: os.truncate(path, len(r.start) * 2 // 3),
    "a few bytes": lambda path, r: write(path, len(r.start) * 4 // 5, b"rewritten"),
}


@pytest.mark.parametrize("rewrite", REWRITES)
def test_rewriting_is_an_error_in_a_video_and_its_pickle(recording, path, rewrite):
    video = surereel.Video(path)
    saved = pickle.dumps(video)
    REWRITES[rewrite](path, recording)
    with pytest.raises(surereel.ReadError):
        video[20:WHOLE]
    # A pickle may be of a copy, so it can tell a change only by sampling the bytes.
    if rewrite != "a few bytes":
        with pytest.raises(surereel.ReadError):
            pickle.loads(saved)[20:WHOLE]


@pytest.mark.parametrize("rewrite", REWRITES)
@pytest.mark.parametrize("indexed", [False, True])
def test_rewriting_is_an_error_in_a_reader(recording, path, rewrite, indexed):
    reader = surereel.VideoReader(path, num_threads=1, output="numpy")
    frames = shown_by(islice(reader.seek(0) if indexed else reader, 3))
    REWRITES[rewrite](path, recording)
    with pytest.raises(surereel.ReadError):
        while True:
            frames += shown_by([next(reader)])
    assert [frame.digest for frame in frames] == recording.digests[: len(frames)]


@pytest.mark.parametrize(
    "name", ["truncated.mp4", "truncated.mkv", "vfr.mp4", "vfr.mkv", "h264.ts"]
)
def test_a_video_says_whether_its_file_stops_early(name, tmp_path):
    wanted = name.startswith("truncated")
    video, cached = (surereel.Video(CASES / name, index_cache=tmp_path) for _ in range(2))
    for each in (video, cached, video.with_options(size=32), pickle.loads(pickle.dumps(video))):
        assert each.truncated is wanted


def test_a_recording_is_truncated_until_it_is_finished(recording, path):
    reader = surereel.VideoReader(path, output="numpy")
    list(reader)
    # The other two do not state their length.
    assert reader.truncated or recording.container != "mp4"
    assert surereel.Video(path).truncated is reader.truncated
    append(path, recording)
    assert surereel.Video(path).truncated is False
