"""One video's copy, by prepare and by cut."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import surereel
from clips import CASES, H264, encode, ffmpeg, numbers_of
from sounds import film, lag
from surereel import Video, cut, prepare
from surgery import ODD, TENS, encoded, join

pytestmark = pytest.mark.filterwarnings("ignore::surereel.VideoWarning")

NAMES = [case["file"] for case in json.loads((CASES / "cases.json").read_text())]
HAS_X264 = "--enable-libx264" in surereel.probe().configuration


def worst_psnr(copy, source, **options):
    ours = Video(copy, dtype="float32", output="numpy")
    theirs = Video(source, size=ours.picture_size, dtype="float32", output="numpy", **options)
    return -10 * np.log10(np.square(ours[::7] - theirs[::7]).mean((1, 2, 3)).max() + 1e-12)


@pytest.fixture(scope="module")
def talkie(tmp_path_factory):
    """Twelve seconds, with the tone."""
    return film(tmp_path_factory.mktemp("talkie") / "a.mp4", frames=300)


@pytest.mark.parametrize("name", NAMES)
def test_every_hard_case_keeps_its_frames_and_their_times(tmp_path, name):
    try:
        source = Video(CASES / name)
    except surereel.UnsupportedError:
        pytest.skip("this FFmpeg has no decoder for it")
    prepare(CASES / name, tmp_path / "a.mp4")
    copy = Video(tmp_path / "a.mp4")
    np.testing.assert_allclose(copy.pts, source.pts - min(source.pts[0], 0), atol=0.00105)
    assert numbers_of(copy[::3]) == numbers_of(source[::3])
    assert (copy.info.rotation, copy.info.mirrored) == (0, False)
    assert (copy.info.pixel_aspect or 1) == pytest.approx(source.info.pixel_aspect or 1)
    assert worst_psnr(tmp_path / "a.mp4", CASES / name) > 27


@pytest.mark.parametrize("times", ["PTS+gte(N\\,10)*36000/TB", "N*3600/TB"], ids=["pause", "lapse"])
def test_hours_between_frames_are_kept(tmp_path, times):
    source = encode(
        tmp_path / "a.mkv", f"{H264} -vf setpts='{times}' -fps_mode passthrough", frames=30
    )
    prepare(source, tmp_path / "b.mp4")
    assert Video(source).pts[-1] > 36000
    np.testing.assert_allclose(
        Video(tmp_path / "b.mp4").pts, Video(source).pts, atol=0.0005, rtol=0
    )


@pytest.mark.parametrize("codec", ["libx264", "libopenh264", "mpeg4"])
def test_each_usual_encoder_makes_a_small_copy_with_short_gops_and_its_index_first(tmp_path, codec):
    if codec != "mpeg4" and f"--enable-{codec}" not in surereel.probe().configuration:
        pytest.skip(f"this FFmpeg has no {codec}")
    source = encode(tmp_path / "a.mkv", f"{H264} -vf transpose", size=(640, 384), frames=40)
    prepare(source, path := tmp_path / "b.mp4", video_codec=codec)
    copy, data = Video(path), path.read_bytes()
    assert copy.picture_size == (426, 256) and worst_psnr(path, source) > 33
    assert np.diff([*copy.keyframes, 40]).max() <= (2 if codec == "libopenh264" else 16)
    assert data.index(b"moov") < data.index(b"mdat")
    probed = subprocess.run(
        ["ffprobe", "-v", "warning", "-count_frames", path], capture_output=True
    )
    assert (probed.returncode, probed.stderr) == (0, b"")


def test_the_options_do_what_they_say(talkie, tmp_path):
    prepare(
        talkie, path := tmp_path / "a.mp4", size=49, gop=5, fps=10, sample_rate=16000, channels=1
    )
    copy, sound = Video(path), surereel.read_audio(path)
    on_screen = Video(talkie).at(np.arange(120) / 10)
    np.testing.assert_allclose(copy.pts, on_screen.pts, atol=1e-4)
    assert numbers_of(Video(path, size=(96, 160))[:9]) == on_screen.index[:9].tolist()
    assert copy.picture_size == (48, 80) and np.diff(copy.keyframes).max() <= 5
    assert (sound.sample_rate, len(sound.data)) == (16000, 1)
    for crf in (10, 40):
        prepare(talkie, tmp_path / f"{crf}.mp4", crf=crf, audio=False, fps=2)
    assert worst_psnr(tmp_path / "10.mp4", tmp_path / "40.mp4") < 40
    assert (tmp_path / "10.mp4").stat().st_size > 1.2 * (tmp_path / "40.mp4").stat().st_size
    assert len(surereel.info(tmp_path / "10.mp4").streams) == 1


def test_a_change_of_colour_tags_or_an_rgb_source_keeps_its_colours(tmp_path):
    full = "-vf scale=out_color_matrix=bt709:out_range=pc -colorspace bt709 -color_range pc"
    parts = [
        encoded(tmp_path / f"{i}.h264", f"{TENS['h264']} {o}") for i, o in enumerate(["", full])
    ]
    rgb = encode(tmp_path / "rgb.mkv", "-c:v png -pix_fmt rgb24", frames=8)
    for source in (join(parts, tmp_path / "joined.h264"), rgb):
        prepare(source, tmp_path / "a.mp4", crf=10)
        ours, theirs = (
            Video(x, size=(6, 10), output="numpy")[:] for x in (tmp_path / "a.mp4", source)
        )
        assert np.abs(ours.astype(int) - theirs).max() <= 3


@pytest.mark.parametrize("name", ["pq.mkv", "hlg.mkv"])
def test_hdr_is_kept_or_mapped(tmp_path, name):
    source = Path(__file__).parents[1] / "data/hdr" / name
    prepare(source, tmp_path / "kept.mp4")
    prepare(source, tmp_path / "mapped.mp4", tone_map=True)
    kept, mapped = (Video(tmp_path / f"{each}.mp4").info for each in ("kept", "mapped"))
    # Before its build 153, x264 was compiled for one depth.
    x264 = re.search(rb"x264 - core (\d+)", (tmp_path / "kept.mp4").read_bytes())
    holds_hdr = HAS_X264 and int(x264[1]) >= 153
    wanted = (Video(source).info.color_transfer, 10) if holds_hdr else ("bt709", 8)
    assert (kept.color_transfer, kept.bit_depth) == wanted
    assert worst_psnr(tmp_path / "kept.mp4", source) > 38
    assert (mapped.color_transfer, mapped.bit_depth) == ("bt709", 8)
    assert worst_psnr(tmp_path / "mapped.mp4", source, tone_map=True) > 38


def test_sound_keeps_its_time_across_a_late_start_and_a_gap(talkie, tmp_path):
    gap = "-af aselect='not(between(t\\,1\\,2))' -c:v copy -c:a pcm_s16le"
    ffmpeg("-i", talkie, f"-t 4 {gap} -output_ts_offset 3", tmp_path / "a.mkv")
    prepare(tmp_path / "a.mkv", tmp_path / "b.mp4")
    assert Video(tmp_path / "b.mp4").pts[0] == pytest.approx(3)
    early, silent, late = (
        surereel.read_audio(tmp_path / "b.mp4", start=3 + at, stop=3.5 + at).data[0]
        for at in (0.2, 1.25, 3)
    )
    assert silent.abs().max() < 0.01
    assert abs(lag(early, 0.2, 48000)) <= 0.002 and abs(lag(late, 3, 48000)) <= 0.002


def test_times_below_zero_are_shifted_with_the_sound(talkie, tmp_path):
    # MPEG-TS's clock wraps round at 95443.7 s.
    ffmpeg("-i", talkie, "-t 3 -c copy -output_ts_offset 95441.5", source := tmp_path / "a.ts")
    assert Video(source).pts[0] < -0.5
    with pytest.warns(surereel.VideoWarning, match="start below 0"):
        prepare(source, path := tmp_path / "b.mp4")
    assert Video(path).pts[0] == 0
    assert abs(lag(surereel.read_audio(path, start=1, stop=1.5).data[0], 1, 48000)) <= 0.002


@pytest.mark.parametrize("container", ["mp4", "mkv"])
@pytest.mark.parametrize(("first", "end"), [(0, 9), (33, 34), (271, 300)])
def test_a_cut_is_exact_and_its_sound_is_in_step(talkie, tmp_path, container, first, end):
    cut(talkie, path := tmp_path / f"a.{container}", first / 25 + 0.0009, end / 25 + 0.0009)
    video, sound = Video(path), surereel.read_audio(path, start=0)
    assert numbers_of(video) == list(range(first, end))
    np.testing.assert_allclose(video.pts, np.arange(end - first) / 25, atol=1e-9)
    assert -48 <= sound.data.shape[1] - 1920 * (end - first) <= 1072
    if end - first > 1:
        assert abs(lag(sound.data[0, :12000], first / 25, 48000)) <= 0.001


def test_a_lost_picture_is_an_error_unless_it_is_cut_around(tmp_path):
    source = ODD / "joined_undecodable.mp4"
    (lost, *_) = surereel.audit(source).findings[0].frames
    with pytest.raises(surereel.DamageError, match=f"frame {lost} is lost"):
        prepare(source, tmp_path / "a.mp4", on_damage="warn")
    assert not os.listdir(tmp_path)
    cut(source, tmp_path / "a.mp4", stop=Video(source).pts[lost], on_damage="warn")
    assert len(Video(tmp_path / "a.mp4")) == lost


@pytest.mark.skipif(not HAS_X264, reason="it needs an encoder that can be made to misbehave")
def test_a_copy_that_comes_out_wrong_is_discarded(clip, tmp_path):
    with pytest.raises(surereel.UnsupportedError, match="discarded, since it has"):
        prepare(clip, tmp_path / "a.mp4", options={"time_base": "1/25600"})
    assert not os.listdir(tmp_path)


def test_it_is_made_again_only_when_it_has_to_be(talkie, tmp_path):
    source, path = shutil.copy(talkie, tmp_path / "a.mp4"), tmp_path / "b.mp4"

    def made(**options):
        return prepare(source, path, **{"fps": 1, "sample_rate": 8000, **options})[0].made

    assert [made(), made(), made(num_threads=1), made(crf=30), made()] == [1, 0, 0, 1, 1]
    os.utime(source, (0, 0))
    assert [made(), made()] == [True, False]
    for keep in (path.stat().st_size - 1, path.stat().st_size // 2, 10):
        os.truncate(path, keep)
        assert made()


@pytest.mark.parametrize(
    ("arguments", "error", "named"),
    [
        ({"dst": "a.mp4"}, ValueError, "its source"),
        ({"dst": "link.mp4"}, ValueError, "its source"),
        ({"dst": "b.avi"}, ValueError, ".mp4"),
        ({"start": 2, "stop": 1}, ValueError, "earlier"),
        ({"start": float("nan")}, ValueError, "times"),
        ({"start": 99}, surereel.MisfitError, "from 0 to 3.96 s"),
        ({"size": 1}, ValueError, "size"),
        ({"crf": 99}, ValueError, "crf"),
        ({"fps": 0}, ValueError, "fps"),
        ({"gop": "8"}, TypeError, "gop"),
        ({"flip": True}, TypeError, "flip"),
        ({"video_codec": "none_such"}, surereel.UnsupportedError, "none_such"),
        ({"timeout": 1e-9}, surereel.TimeoutError, "timeout"),
    ],
)
def test_bad_arguments_name_their_cause_and_change_nothing(clip, tmp_path, arguments, error, named):
    source = shutil.copy(clip, tmp_path / "a.mp4")
    (tmp_path / "link.mp4").symlink_to(source)
    with pytest.raises(error, match=named):
        cut(source, **{**arguments, "dst": tmp_path / arguments.get("dst", "b.mp4")})
    assert sorted(os.listdir(tmp_path)) == ["a.mp4", "link.mp4"]
    assert source.read_bytes() == clip.read_bytes()


def test_a_folder_goes_on_past_a_bad_file(clip, tmp_path):
    (tmp_path / "in/deep").mkdir(parents=True)
    (tmp_path / "in/bad.avi").write_text("no video")
    shutil.copy(clip, tmp_path / "in/deep/good.MOV")
    planned = surereel.plan_copies(tmp_path / "in", tmp_path / "out")
    assert not (tmp_path / "out").exists()
    with pytest.warns(surereel.VideoWarning, match="1 of 2 videos"):
        bad, good = prepare(tmp_path / "in", tmp_path / "out", jobs=2)
    assert [bad[:2], good[:2]] == [copy[:2] for copy in planned]
    assert isinstance(bad.error, surereel.FormatError) and not bad.made
    assert (good.path, good.made, good.error) == (tmp_path / "out/deep/good.mp4", True, None)
