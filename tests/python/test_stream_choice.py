import pickle

import numpy as np
import pytest

import surereel
from clips import CASES, H264, encode, ffmpeg, numbers_of
from surereel import ClipLoader, Video, VideoReader

SMALL, LARGE = (160, 96), (320, 192)


def first_clip(path, **options):
    return next(iter(ClipLoader([path], frames=1, **options))).data[0]


READERS = {
    "Video": lambda path, **options: Video(path, **options)[:],
    "pickle": lambda path, **options: pickle.loads(pickle.dumps(Video(path, **options)))[:],
    "VideoReader": lambda path, **options: [f["data"] for f in VideoReader(path, **options)],
    "read_video": lambda path, **options: surereel.read_video(
        path, output_format="TCHW", **options
    )[0],
    "ClipLoader": first_clip,
}


def sizes_read(path, stream):
    """The (width, height) that the readers see."""
    sizes = {read(path, stream=stream, output="numpy")[0].shape[:0:-1] for read in READERS.values()}
    header = surereel.info(path, stream)
    return sizes | {(header.width, header.height)}


def pitches_read(path, stream):
    """The frequency that the readers hear, to the nearest 100 Hz."""
    frames = VideoReader(path, stream, output="numpy")
    sounds = [
        surereel.read_audio(path, stream=stream, output="numpy").data[0],
        np.concatenate([frame["data"][:, 0] for frame in frames]),
    ]
    if stream == "audio":
        sounds.append(surereel.read_video(path, output="numpy")[1][0])
    return {round(np.abs(np.fft.rfft(each)).argmax() * 8000 / len(each), -2) for each in sounds}


def two_videos(path, first_frames=10, first_codec=H264, options=""):
    """A small stream, then a large one of ten frames."""
    first = encode(path.with_name("first.mov"), first_codec, frames=first_frames, size=SMALL)
    second = encode(path.with_name("second.mov"), frames=10, size=LARGE)
    ffmpeg("-i", first, "-i", second, "-map 0 -map 1 -c copy", options, path)
    return path


def tones(path, pitches, options=""):
    inputs = " ".join(f"-f lavfi -i sine={pitch}:r=8000:d=1" for pitch in pitches)
    maps = " ".join(f"-map {number}" for number in range(len(pitches)))
    ffmpeg(inputs, maps, "-c:a alac", options, path)
    return path


def rename_first_codec(path, name):
    """Give the first track a codec that nothing decodes."""
    data = path.read_bytes()
    at = data.index(name, data.rindex(b"moov"))
    path.write_bytes(data[:at] + b"zzzz" + data[at + 4 :])
    return path


@pytest.mark.parametrize("codec", [H264, "-c:v mjpeg -strict -1"])
@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_still_picture_is_passed_over_unless_it_is_numbered(tmp_path, suffix, codec):
    path = two_videos(tmp_path / f"both.{suffix}", 1, codec)
    assert sizes_read(path, "video") == {LARGE}
    assert numbers_of(Video(path, output="numpy")[:]) == list(range(10))
    assert sizes_read(path, "video:0") == {SMALL}


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_two_frames_are_no_still_picture(tmp_path, suffix):
    assert sizes_read(two_videos(tmp_path / f"both.{suffix}", 2), "video") == {SMALL}


def test_a_still_picture_is_read_when_there_is_nothing_else():
    assert len(Video(CASES / "one_frame.mp4")) == 1


def test_a_video_with_no_decoder_is_passed_over_unless_it_is_numbered(tmp_path):
    path = rename_first_codec(two_videos(tmp_path / "both.mp4"), b"avc1")
    assert sizes_read(path, "video") == sizes_read(path, "video:best") == {LARGE}
    with pytest.raises(surereel.UnsupportedError, match="decoder"):
        Video(path, "video:0")


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
@pytest.mark.parametrize(("flagged", "size"), [(0, SMALL), (1, LARGE)])
def test_the_best_video_heeds_the_default_flag(tmp_path, suffix, flagged, size):
    flags = f"-disposition:{flagged} default -disposition:{1 - flagged} 0"
    path = two_videos(tmp_path / f"both.{suffix}", options=flags)
    assert sizes_read(path, "video:best") == {size}
    assert sizes_read(path, "video") == {SMALL}


def test_cover_art_is_never_the_best_video():
    path = CASES / "cover_art_first.mp4"
    assert surereel.info(path, "video:best").stream_index == surereel.info(path).stream_index


def test_audio_with_no_decoder_is_passed_over_unless_it_is_numbered(tmp_path):
    path = rename_first_codec(tones(tmp_path / "both.mp4", [2000, 600]), b"alac")
    assert pitches_read(path, "audio") == pitches_read(path, "audio:best") == {600}
    with pytest.raises(surereel.UnsupportedError, match="decoder"):
        surereel.read_audio(path, stream="audio:0")


def test_with_no_usable_track_the_error_is_the_first_ones(tmp_path):
    path = rename_first_codec(tones(tmp_path / "one.mp4", [2000]), b"alac")
    with pytest.raises(surereel.UnsupportedError, match="decoder"):
        surereel.read_audio(path)


def test_the_best_audio_heeds_the_default_flag(tmp_path):
    path = tones(tmp_path / "both.mp4", [2000, 600], "-disposition:0 0 -disposition:1 default")
    assert (pitches_read(path, "audio"), pitches_read(path, "audio:best")) == ({2000}, {600})
    reader = VideoReader(path, "audio")
    next(reader)
    reader.set_current_stream("audio:best")
    assert "stream 1" in repr(reader)


def test_the_best_of_no_streams_is_the_same_error_as_the_first():
    for stream in ("audio", "audio:best"):
        with pytest.raises(surereel.FormatError, match="no audio"):
            surereel.read_audio(CASES / "h264_plain.mp4", stream=stream)


@pytest.mark.parametrize("stream", ["best", "video:", "video:best:0", "video:Best", "data:best"])
def test_a_misspelt_choice_is_refused(stream):
    with pytest.raises(ValueError, match="type:best"):
        VideoReader(CASES / "h264_plain.mp4", stream)
