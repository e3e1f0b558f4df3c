import os
import weakref

import numpy as np
import pytest

import barcode
import surereel
from clips import numbers_of
from sounds import lag, tone_at
from surereel import VideoWriter

pytestmark = pytest.mark.filterwarnings("ignore:.*libx264 is missing")

FRAMES = np.stack([barcode.draw(number, 160, 96) for number in range(25)])
SOUND = tone_at(np.arange(48000) / 48000)[None]


@pytest.mark.parametrize("layout", ["CHW", "HWC", "CTHW"])
def test_it_takes_what_a_reader_gives(clip, tmp_path, layout):
    video = surereel.Video(clip, layout=layout)
    with VideoWriter(tmp_path / "a.mkv", 25, layout=layout, video_codec="png") as writer:
        writer.write(video[0])
        writer.write(video[1:4])
        assert not (tmp_path / "a.mkv").exists()
    np.testing.assert_array_equal(surereel.Video(tmp_path / "a.mkv", layout=layout)[:], video[:4])


def test_sound_may_come_before_the_first_frame_and_from_a_reused_buffer(tmp_path):
    buffer = np.empty((1, 1920), np.float32)
    options = {"layout": "HWC", "audio_fps": 48000, "audio_channels": 1}
    with VideoWriter(tmp_path / "a.mp4", 25, **options) as writer:
        for number, part in enumerate(np.split(SOUND, 25, axis=1)):
            buffer[:] = part
            writer.write_audio(buffer)
            if number % 5 == 4:
                writer.write(FRAMES[number - 4 : number + 1])
    assert numbers_of(surereel.Video(tmp_path / "a.mp4")) == list(range(25))
    assert abs(lag(surereel.read_audio(tmp_path / "a.mp4", stop=0.15).data[0], 0, 48000)) <= 0.001


@pytest.mark.parametrize("ending", ["exception", "discard", "lost"])
def test_an_unfinished_file_is_dropped_and_the_old_one_stays(tmp_path, ending):
    path = tmp_path / "a.mp4"
    path.write_bytes(b"old")
    writer = VideoWriter(path, 25, layout="HWC")
    writer.write(FRAMES)
    if ending == "exception":
        with pytest.raises(KeyError), writer:
            raise KeyError
    elif ending == "discard":
        writer.discard()
        writer.close()
        with pytest.raises(surereel.CancelledError):
            writer.write(FRAMES)
    else:
        del writer
    assert path.read_bytes() == b"old" and os.listdir(tmp_path) == ["a.mp4"]


def test_a_refused_frame_leaves_the_writer_usable(tmp_path):
    with VideoWriter(tmp_path / "a.mp4", 25, layout="HWC") as writer:
        writer.write(FRAMES[0])
        for bad in [FRAMES[1] / 255, FRAMES[1].T, FRAMES[1, :64], FRAMES[1, 0]]:
            with pytest.raises(ValueError, match="must be"):
                writer.write(bad)
        with pytest.raises(ValueError, match="audio_fps and audio_channels"):
            writer.write_audio(SOUND)
        writer.write(FRAMES[1])
    writer.close()
    assert numbers_of(surereel.Video(tmp_path / "a.mp4")) == [0, 1]


@pytest.mark.parametrize(
    ("name", "options", "error", "named"),
    [
        ("a.txt", {}, ValueError, "extension"),
        ("missing/a.mp4", {}, FileNotFoundError, "missing"),
        ("a.mp4", {"fps": 0}, ValueError, "fps"),
        ("a.mp4", {"layout": "NHWC"}, ValueError, "layout"),
        ("a.mp4", {"audio_fps": 48000}, ValueError, "audio_channels"),
        ("a.mp4", {"audio_channels": 2}, ValueError, "audio_fps"),
    ],
)
def test_bad_arguments_are_refused_before_any_frame(tmp_path, name, options, error, named):
    with pytest.raises(error, match=named):
        VideoWriter(tmp_path / name, **{"fps": 25, **options})
    assert not os.listdir(tmp_path)


def test_write_video_takes_an_iterable_and_keeps_no_frame(tmp_path):
    given = []

    def frames():
        for frame in map(np.copy, FRAMES):
            assert sum(earlier() is not None for earlier in given) <= 1
            given.append(weakref.ref(frame))
            yield frame

    surereel.write_video(tmp_path / "a.mp4", frames(), 25, audio_array=SOUND, audio_fps=48000)
    assert numbers_of(surereel.Video(tmp_path / "a.mp4")) == list(range(25))
    assert surereel.read_audio(tmp_path / "a.mp4").data.shape[1] >= 48000
    with pytest.raises(ValueError, match="at least one"):
        surereel.write_video(tmp_path / "b.mp4", iter([]), 25)
    with pytest.raises(ValueError, match=r"gives \(3, 160, 96\)"):
        surereel.write_video(tmp_path / "b.mp4", (frame.T for frame in FRAMES), 25)
