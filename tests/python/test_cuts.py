"""A cut's shape and rate, and many cuts at once."""

import io
import subprocess
from pathlib import Path

import numpy as np
import pytest

import surereel
from clips import CASES, H264, encode, ffmpeg, numbers_of
from sounds import film, lag
from surereel import Clip, Video, cut, cut_all, prepare

pytestmark = pytest.mark.filterwarnings("ignore::surereel.VideoWarning")


@pytest.mark.parametrize(
    "shape",
    [
        {"crop": (9, 21, 64, 96)},
        {"crop": (8, 0, 80, 160), "size": (64, 64), "fit": "cover"},
        {"size": (64, 64), "fit": "contain"},
        {"size": (200, 100)},
    ],
)
@pytest.mark.parametrize("name", ["h264_plain.mp4", "rotated_90.mp4", "wide_pixels.mp4"])
def test_a_cut_shows_what_a_reader_shows(tmp_path, name, shape):
    cut(CASES / name, path := tmp_path / "a.mp4", stop=0.1, crf=5, **shape)
    ours = Video(path, dtype="float32", output="numpy")[0]
    theirs = Video(CASES / name, dtype="float32", output="numpy", **shape)[0]
    assert ours.shape == theirs.shape and np.abs(ours - theirs).mean() < 0.02


def test_a_resized_copy_has_the_displayed_aspect_in_square_pixels(tmp_path):
    source = encode(tmp_path / "a.mp4", f"{H264} -vf setsar=3/2", frames=2)
    for size, sides, aspect in [(48, (48, 120), 1), (96, (96, 240), 1), (256, (96, 160), 1.5)]:
        prepare(source, tmp_path / "b.mp4", size=size)
        copy = Video(tmp_path / "b.mp4")
        assert (copy.picture_size, copy.info.pixel_aspect or 1) == (sides, aspect)


@pytest.mark.parametrize("fps", [16, 30, 30000 / 1001])
@pytest.mark.parametrize("start", [0.4, 0.433])
def test_a_constant_rate_has_the_frame_on_screen_at_each_tick(tmp_path, fps, start):
    source = film(tmp_path / "a.mp4")
    copy = cut(source, tmp_path / "b.mp4", start, start + 2, fps=fps, constant_rate=True)
    ticks = np.arange(round(2 * fps)) / fps
    assert copy.frames == len(ticks)
    np.testing.assert_allclose(Video(copy.path).pts, ticks, atol=1e-6)
    assert numbers_of(Video(copy.path)) == list(Video(source).indices_at(start + ticks))
    assert abs(lag(surereel.read_audio(copy.path, stop=1.5).data[0], start, 48000)) <= 0.001


def test_1000_frames_a_second(tmp_path):
    source = encode(tmp_path / "a.mp4", frames=40, fps=1000)
    cut(source, tmp_path / "b.mp4", 0.010, 0.015)
    assert numbers_of(Video(tmp_path / "b.mp4")) == list(range(10, 15))
    prepare(source, tmp_path / "b.mp4", fps=100)
    assert numbers_of(Video(tmp_path / "b.mp4")) == [0, 10, 20, 30]


def test_times_may_count_from_the_first_frame(tmp_path):
    source = film(tmp_path / "a.ts")
    cut(source, path := tmp_path / "b.mp4", 1, 2, clock="start")
    assert numbers_of(Video(path)) == list(range(25, 50))
    assert abs(lag(surereel.read_audio(path, stop=0.25).data[0], 1, 48000)) <= 0.001


@pytest.mark.parametrize("name", ["pq.mkv", "hlg.mkv"])
def test_hdr_is_mapped_where_the_encoder_has_only_8_bits(tmp_path, name):
    source, path = Path(__file__).parents[1] / "data/hdr" / name, tmp_path / "a.mkv"
    hdr = Video(source).info.color_transfer
    for options, transfer in [
        ({"video_codec": "mpeg4"}, "bt709"),
        ({"options": {"pix_fmt": "yuv420p"}}, "bt709"),
        ({"video_codec": "mpeg4", "tone_map": False}, hdr),
        ({"video_codec": "ffv1"}, hdr),
        ({"video_codec": "ffv1", "size": (64, 64), "fit": "contain"}, hdr),
    ]:
        cut(source, path, **options)
        shape = {key: options[key] for key in ("size", "fit") if key in options}
        ours, theirs = (Video(each, output="numpy", **shape)[0] for each in (path, source))
        assert Video(path).info.color_transfer == transfer
        assert np.abs(ours.astype(int) - theirs).mean() < 3


@pytest.mark.parametrize("order", ["tff", "bff"])
def test_each_field_keeps_its_own_colour(tmp_path, order):
    chroma = np.tile(np.uint8([[90], [240]]), (8, 16))
    planes = np.full((32, 32), 81, np.uint8), chroma, chroma[::-1]
    raw = b"".join(plane.tobytes() for plane in planes) * 4
    coding = f"-vf setfield={order} -c:v libx264 -crf 5 -flags +ildct"
    source, path = tmp_path / "a.mp4", tmp_path / "b.mkv"
    ffmpeg("-f rawvideo -pix_fmt yuv420p -s 32x32 -i -", coding, source, stdin=raw)
    wanted = Video(source, output="numpy")[:].astype(int)
    assert np.abs(wanted[:, :, 0] - wanted[:, :, 1]).max() > 200
    cut(source, path, video_codec="ffv1")
    np.testing.assert_array_equal(Video(path, output="numpy")[:], wanted)
    if "--enable-libx264" in surereel.probe().configuration:
        cut(source, path)
        np.testing.assert_allclose(Video(path, output="numpy")[:], wanted, atol=12)
        shown = "ffprobe -v error -show_entries frame=top_field_first -of default=nw=1:nk=1"
        flags = subprocess.check_output([*shown.split(), path]).split()
        assert flags == [b"1" if order == "tff" else b"0"] * 4


def test_bad_rows_never_stop_the_rest_and_a_second_run_finishes(clip, tmp_path):
    clips = [
        Clip(clip, 2, 2.2),
        Clip(tmp_path / "later.mp4", 0, 0.2),
        Clip(clip, 50, 60),
        Clip(clip, indices=[1]),
        Clip(clip, 0, 0.2, crop=(0, 0, 64, 64), size=32),
        Clip(clip, 1, 2),
    ]
    paths = [tmp_path / f"out/{row}/a.mp4" for row in range(5)] + [tmp_path / "a.txt"]
    with pytest.warns(surereel.VideoWarning, match="4 of 6 videos were not made"):
        copies = cut_all(clips, paths, jobs=2)
    errors = [
        type(None),
        FileNotFoundError,
        surereel.MisfitError,
        ValueError,
        type(None),
        ValueError,
    ]
    assert all(map(isinstance, (copy.error for copy in copies), errors))
    assert [copy.frames for copy in copies] == [5, 0, 0, 0, 5, 0]
    assert numbers_of(Video(paths[0])) == list(range(50, 55))
    assert Video(paths[4]).picture_size == (32, 32)

    (tmp_path / "later.mp4").symlink_to(clip)
    again = cut_all([clips[0], clips[1], Clip(clip, 0, 0.4)], [*paths[:2], paths[4]])
    assert [(copy.made, copy.frames) for copy in again] == [(False, 5), (True, 5), (True, 10)]


def test_each_source_is_opened_once(tmp_path):
    class Counted(io.BytesIO):
        opened = 0

        def seek(self, offset, whence=0):
            self.opened += whence == 2
            return super().seek(offset, whence)

    sources = [Counted((CASES / name).read_bytes()) for name in ("vfr.mkv", "h264.ts")]
    clips = [Clip(sources[row % 2], row / 10, row / 10 + 0.5) for row in range(6)]
    copies = cut_all(clips, [tmp_path / f"{row}.mkv" for row in range(6)], clock="start")
    assert all(copy.made for copy in copies) and [each.opened for each in sources] == [1, 1]
