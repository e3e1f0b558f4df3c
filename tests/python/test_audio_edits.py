"""Sound in an MP4 with several edits, which FFmpeg cuts only at whole packets."""

import io
import struct
from types import SimpleNamespace

import numpy as np
import pytest

import surereel
from clips import H264, ffmpeg, numbers_of
from sounds import film, lag
from surereel import VideoReader

RATE, FPS = 48000, 25
GAP = None
# A lossy codec blurs the tone by a sample or two.
IN_STEP = pytest.approx(0, abs=3 / RATE)
# (the time in the unedited file, the duration)
EDITS = {
    "a cut": [(0, 1), (2, 1)],
    "a cut shorter than a packet or two": [(0.2, 0.8), (1.04, 1)],
    "no cut": [(0, 1), (1, 1)],
    "backwards": [(2.4, 0.8), (0.4, 1)],
    "a repeat": [(0.8, 0.6), (0.8, 0.6), (0.8, 0.6)],
    "a late start": [(GAP, 0.4), (0, 1), (2, 1)],
    "a gap": [(0, 1), (GAP, 0.4), (2, 1)],
    "a long jump": [(0, 0.6), (12, 0.6)],
}


def with_edits(data, edits):
    """Replace each track's one edit. The moov box must come last, so that no sample moves."""
    result = b""
    while data:
        size, kind = struct.unpack(">I4s", data[:8])
        body, data = data[8:size], data[size:]
        if kind in (b"moov", b"trak", b"edts"):
            body = with_edits(body, edits)
        elif kind == b"elst":
            (origin,) = struct.unpack(">i", body[12:16])
            body = struct.pack(">II", 0, len(edits))
            for start, duration in edits:
                media_time = -1 if start is GAP else origin + round(start * RATE)
                body += struct.pack(">IiI", round(duration * 1000), media_time, 1 << 16)
        result += struct.pack(">I4s", len(body) + 8, kind) + body
    return result


def stretches(edits):
    """Each edit that plays, as (when, the time in the unedited file, the duration)."""
    starts = np.cumsum([0] + [duration for _, duration in edits])
    return [(at, *edit) for at, edit in zip(starts, edits, strict=False) if edit[0] is not GAP]


@pytest.fixture(scope="module", params=["aac", "alac", "pcm_s16le"])
def unedited(request, tmp_path_factory):
    options = f"{H264} -bf 0 -video_track_timescale {RATE} -c:a {request.param}"
    return film(tmp_path_factory.mktemp("edits") / "whole.mov", options, frames=13 * FPS)


@pytest.fixture(params=EDITS.values(), ids=EDITS)
def edits(request):
    return request.param


@pytest.fixture
def edited(unedited, edits):
    return with_edits(unedited.read_bytes(), edits)


def read(source, **options):
    return surereel.read_audio(source, output="numpy", **options)


def test_each_edit_has_its_own_samples_at_its_own_time(unedited, edits, edited):
    whole, audio = read(unedited).data[0], read(edited)
    expected = np.concatenate([
        np.zeros(round(duration * RATE)) if start is GAP
        else whole[round(start * RATE) : round((start + duration) * RATE)]
        for start, duration in edits
    ])  # fmt: skip
    begins = stretches(edits)[0][0]
    assert audio.pts == pytest.approx(begins)
    # AAC fills some bands with noise, which depends on where the decoding began.
    np.testing.assert_allclose(audio.data[0], expected[round(begins * RATE) :], atol=2e-3)


def test_a_picture_and_the_sound_at_its_time_belong_together(edits, edited):
    video = surereel.Video(edited, output="numpy")
    for at, _, _ in stretches(edits):
        frame = int(np.searchsorted(video.pts, at + 0.19))
        (number,), time = numbers_of(video[[frame]]), float(video.pts[frame])
        for exact in (True, False):
            sound = read(edited, start=time, stop=time + 0.2, exact=exact)
            assert lag(sound.data[0], number / FPS, RATE) == IN_STEP


def test_every_reader_gives_the_same_samples(edited):
    audio = read(edited)
    np.testing.assert_array_equal(surereel.read_video(edited, output="numpy")[1], audio.data)
    streamed = np.zeros_like(audio.data)
    for frame in VideoReader(edited, "audio", output="numpy"):
        first = round((frame["pts"] - audio.pts) * RATE)
        streamed[:, first : first + len(frame["data"])] = frame["data"].T
    np.testing.assert_array_equal(streamed, audio.data)


def test_a_seek_lands_in_the_right_edit(edits, edited):
    reader = VideoReader(edited, "audio", output="numpy")
    for at, start, _ in [*reversed(stretches(edits)), *stretches(edits)]:
        frames = [next(reader.seek(at + 0.1)), next(reader), next(reader)]
        into = frames[0]["pts"] - at
        assert 0.1 - 1e-6 <= into < 0.2
        samples = np.concatenate([frame["data"][:, 0] for frame in frames])
        assert lag(samples, start + into, RATE, most=0.002) == IN_STEP


@pytest.fixture(scope="module")
def index_first(tmp_path_factory):
    """An edited file that a pipe can carry. Its edit lists take the room of a long title."""
    folder = tmp_path_factory.mktemp("edits")
    whole = film(folder / "whole.mp4", f"{H264} -bf 0 -c:a aac", frames=4 * FPS)
    options = f"-c copy -video_track_timescale {RATE} -movflags faststart"
    ffmpeg("-i", whole, options, f"-metadata title={'x' * 100}", folder / "fast.mp4")
    data = (folder / "fast.mp4").read_bytes()
    edited = bytearray(with_edits(data, EDITS["a cut"]))
    growth = len(edited) - len(data)
    for kind in (b"moov", b"udta"):
        at = edited.index(kind) - 4
        size = struct.unpack_from(">I", edited, at)[0] - growth
        struct.pack_into(">I", edited, at, size)
    edited[at + 4 : at + 8] = b"free"
    del edited[at + size : at + size + growth]
    return bytes(edited)


def test_through_a_pipe_an_edit_is_in_step_to_within_a_packet(index_first):
    audio = read(SimpleNamespace(read=io.BytesIO(index_first).read))
    assert abs(lag(audio.data[0, round(1.2 * RATE) : round(1.6 * RATE)], 2.2, RATE)) < 1024 / RATE


@pytest.mark.parametrize(
    "read_all",
    [read, surereel.read_video, lambda source: list(VideoReader(source, "audio"))],
    ids=["read_audio", "read_video", "VideoReader"],
)
def test_truncation_is_reported_once(index_first, read_all):
    with pytest.warns(surereel.VideoWarning, match="truncated") as caught:
        read_all(index_first[: len(index_first) * 5 // 8])
    assert len(caught) == 1
