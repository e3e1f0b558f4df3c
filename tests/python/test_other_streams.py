"""A reader of one stream does not pay for the others, and gets what it would have with them.

A numbered stream is opened with all of its file, so it is the witness here.
"""

import io

import numpy as np
import pytest

import surereel
from clips import H264, encode, ffmpeg
from routes import digests_of
from sounds import film

ORDERS = {"video first": "-map 0:v -map 0:a", "sound first": "-map 0:a -map 0:v"}
VP9 = "-c:v libvpx-vp9 -deadline realtime -g 10"


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("streams") / "film.mp4"
    return film(path, f"{H264} -g 25 -c:a aac", frames=300)


class Counted:
    def __init__(self, data):
        self._file, self.count = io.BytesIO(data), 0
        self.seek, self.tell = self._file.seek, self._file.tell

    def read(self, size):
        data = self._file.read(size)
        self.count += len(data)
        return data


def remuxed(recording, path, options):
    ffmpeg("-i", recording, options, "-c copy", path)
    return path


def assert_same_sound(path, **options):
    alone = surereel.read_audio(path, output="numpy", **options)
    witness = surereel.read_audio(path, output="numpy", stream="audio:0", **options)
    assert alone.data.size > 0
    assert (alone.pts, alone.sample_rate) == (witness.pts, witness.sample_rate)
    np.testing.assert_array_equal(alone.data, witness.data)


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv"])
@pytest.mark.parametrize("order", ORDERS)
def test_sound_is_the_same_without_the_video(recording, tmp_path, capfd, suffix, order):
    path = remuxed(recording, tmp_path / f"a.{suffix}", f"{ORDERS[order]} -output_ts_offset 2")
    for options in ({}, {"start": 10, "stop": 11}, {"start": 9, "clock": "start"}):
        assert_same_sound(path, **options)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("order", ORDERS)
def test_pictures_are_the_same_without_the_sound(recording, tmp_path, order):
    path = remuxed(recording, tmp_path / "a.mp4", ORDERS[order])
    alone = surereel.Video(path, output="numpy")
    witness = surereel.Video(path, output="numpy", stream="video:0")
    assert alone.pts.tolist() == witness.pts.tolist()
    assert alone.info == witness.info
    assert [stream.type for stream in alone.info.streams].count("audio") == 1
    np.testing.assert_array_equal(alone[::37], witness[::37])


def test_the_sample_table_of_the_sound_is_not_read_for_the_pictures(tmp_path):
    sound = "-f lavfi -i anoisesrc=d=600:r=96000:seed=1"
    path = encode(tmp_path / "a.mp4", f"{H264} -c:a alac", frames=10, inputs=sound)
    # Four bytes give the size of each packet.
    table = 4 * 600 * 96000 // 4096
    alone, witness = (surereel.Video(path, stream=name).stats for name in ("video", "video:0"))
    assert alone.bytes_read < witness.bytes_read - table / 2


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_no_picture_is_read_for_the_sound(tmp_path, suffix):
    noisy = "-vf scale=1920:1080,noise=alls=100:allf=t -c:v libx264 -preset ultrafast -qp 0"
    path = film(tmp_path / f"a.{suffix}", f"{noisy} -c:a aac", frames=10)
    alone, witness = Counted(path.read_bytes()), Counted(path.read_bytes())
    surereel.read_audio(alone, stop=0.02)
    surereel.read_audio(witness, stop=0.02, stream="audio:0")
    assert 0 < alone.count < witness.count / 2


def test_a_track_of_chapter_pictures_is_not_missed(recording, tmp_path, capfd):
    chapters = tmp_path / "chapters.txt"
    chapters.write_text(";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1\nSTART=0\nEND=5\ntitle=one\n")
    ffmpeg("-i", recording, "-i", chapters, "-map 0 -map_chapters 1 -c copy", tmp_path / "a.mp4")
    data = (tmp_path / "a.mp4").read_bytes()
    # As in a podcast, the sound names the video track as its chapters.
    reference = data.rindex(b"chap\0\0\0\3") + 7
    assert_same_sound(data[:reference] + b"\1" + data[reference + 1 :])
    assert capfd.readouterr().err == ""


def test_a_missing_stream_is_reported_with_those_that_are_there(recording, tmp_path):
    with pytest.raises(surereel.FormatError, match="its streams are: 1 audio, 1 video"):
        surereel.read_audio(recording, stream="audio:1")
    with pytest.raises(surereel.FormatError, match="its streams are: 1 video"):
        surereel.read_audio(remuxed(recording, tmp_path / "a.mp4", "-an"))


@pytest.mark.parametrize("pixel_format", ["yuv420p", "yuv444p10le"])
def test_a_reader_that_decodes_nothing_to_open_loses_nothing_by_it(tmp_path, pixel_format):
    path = encode(tmp_path / "a.webm", f"{VP9} -pix_fmt {pixel_format}", frames=30)
    reader = surereel.VideoReader(path, output="numpy")
    assert reader.streams == surereel.info(path).streams
    assert len(digests_of(path)) == 30
    np.testing.assert_array_equal(
        next(reader.seek(0.6))["data"], surereel.Video(path, output="numpy")[15]
    )
    planes = next(surereel.VideoReader(path, pixels="yuv").seek(0.6))["data"]
    assert planes[1].shape[-1] == (80 if pixel_format == "yuv420p" else 160)
    with pytest.raises(surereel.MisfitError):
        surereel.VideoReader(path, center_crop=500)
