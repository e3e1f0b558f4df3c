import json
import shutil
import subprocess

import pytest
from program import CASES, CLIP, measured, results, run

from clips import ffmpeg


def test_the_table_shows_both_contenders():
    done = run(CLIP, "--rounds", 2, "--threads", 1)
    assert (done.returncode, done.stderr) == (0, "")
    assert "h264 160x96 to uint8 (3, 96, 160)" in done.stdout
    assert "stream of 60 frames, 1 thread, best of 2 rounds" in done.stdout
    for label in ("frames/s", "megapixels/s", "first frame, ms", "peak memory, MB"):
        line = next(line for line in done.stdout.splitlines() if label in line)
        assert all(float(figure) > 0 for figure in line.split()[-2:])
    assert "% converting" in done.stdout


def test_json_has_a_format_the_stack_and_figures_that_agree():
    saved = results(CLIP, "--rounds", 3, "--size", 48)
    assert saved["format"] == 1
    assert saved["settings"] == {"pattern": "stream", "size": "48"}
    assert saved["stack"]["libraries"] == json.loads(run("doctor", "--json").stdout)["libraries"]
    (only,) = saved["runs"]
    assert (only["codec"], only["height"], only["width"]) == ("h264", 96, 160)
    for side in (only["surereel"], only["bare"]):
        assert (side["frames"], len(side["seconds"])) == (60, 3)
        assert side["frames_per_second"] == pytest.approx(60 / min(side["seconds"]))
        assert side["megapixels_per_second"] == pytest.approx(side["frames_per_second"] * 0.01536)
        assert 0 < side["first_frame_seconds"] < min(side["seconds"])
    assert min(only["cpu_seconds"].values()) >= 0
    assert only["cpu_seconds"]["converting"] > 0


def test_each_peak_of_memory_is_its_own():
    large = ["--pattern", "sample", "--frames", 16, "--size", "1000,2000"]  # a 96 MB result
    only = measured(CLIP, *large, "--rounds", 2)
    assert only["surereel"]["peak_bytes"] > 96e6 > only["bare"]["peak_bytes"] > 1e6


def test_with_no_file_it_makes_a_clip_and_leaves_nothing(tmp_path):
    only = measured("--frames", 10, cwd=tmp_path)
    assert (only["file"], only["shape"]) == ("sample clip", [3, 720, 1280])
    assert only["surereel"]["frames"] == only["bare"]["frames"] == 10
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "frames"),
    [
        (["stream", "--frames", 7], 7),
        (["sample"], 32),
        (["sample", "--frames", 4], 4),
        (["random", "--frames", 5], 5),
        (["reverse"], 60),
        (["reverse", "--frames", 1000], 60),
    ],
)
def test_patterns_count_frames_decoded_for_each_delivered(arguments, frames):
    only = measured(CLIP, "--pattern", *arguments)
    assert only["surereel"]["frames"] == only["bare"]["frames"] == frames
    assert only["decoded_per_delivered"] == pytest.approx(only["stats"]["frames_decoded"] / frames)
    assert only["decoded_per_delivered"] >= 1


def test_tolerance_decodes_less():
    sample = [CLIP, "--pattern", "sample", "--frames", 2]
    loose = measured(*sample, "--tolerance", 1)
    assert loose["decoded_per_delivered"] == 1 < measured(*sample)["decoded_per_delivered"]


@pytest.mark.parametrize(
    ("arguments", "dtype", "shape"),
    [
        (["--size", "20,30", "--layout", "HWC"], "uint8", [20, 30, 3]),
        (["--size", 48, "--max-size", 60], "uint8", [3, 36, 60]),
        (["--crop", "1,2,30,40", "--dtype", "bfloat16"], "bfloat16", [3, 30, 40]),
        (["--center-crop", 32, "--pixels", "gray", "--dtype", "uint16"], "uint16", [1, 32, 32]),
        (["--pixels", "yuv", "--borrow"], "uint8", [96, 160]),
    ],
)
def test_picture_options_shape_the_result(arguments, dtype, shape):
    only = measured(CLIP, *arguments)
    assert (only["dtype"], only["shape"]) == (dtype, shape)


def checksum(*arguments, **keywords):
    return measured("--verify", *arguments, **keywords)["pixel_checksum"]


def test_the_checksum_changes_with_the_pixels():
    variants = [
        [],
        ["--flip"],
        ["--pixels", "bgr"],
        ["--frames", 59],
        ["--pattern", "reverse"],
        ["--pattern", "random"],
        ["--pattern", "random", "--seed", 1],
        ["--size", 40],
        ["--size", 40, "--interpolation", "bicubic"],
        ["--dtype", "float32"],
        ["--dtype", "float32", "--mean", "-0.5,0,0.5"],
        ["--dtype", "float32", "--std", "0.25"],
    ]
    assert len({checksum(CLIP, *variant) for variant in variants}) == len(variants)
    turned = CASES / "rotated_180.mp4"
    assert checksum(turned) != checksum(turned, "--no-rotate")


def test_the_checksum_is_the_same_however_the_frames_were_read():
    plain = checksum(CLIP, "--threads", 1)
    assert checksum(CLIP, "--threads", 3) == plain
    assert checksum(CLIP, "--pattern", "sample", "--frames", 60) == plain
    assert checksum(CLIP, "--pixels", "yuv", "--borrow") == checksum(CLIP, "--pixels", "yuv")


def test_a_pipe_is_read_once():
    clip = CASES / "h264.ts"
    with subprocess.Popen(["cat", clip], stdout=subprocess.PIPE) as feeder:
        only = measured("-", "--verify", "--rounds", 3, stdin=feeder.stdout)
    assert (only["bare"], len(only["surereel"]["seconds"]), only["width"]) == (None, 1, 160)
    assert only["pixel_checksum"] == checksum(clip)


def test_the_bare_decode_reads_the_chosen_stream():
    runs = [measured(CASES / "two_videos.mp4", "--stream", f"video:{n}") for n in (0, 1)]
    assert runs[0]["shape"] != runs[1]["shape"]
    assert all(only["bare"]["frames"] == only["surereel"]["frames"] for only in runs)


@pytest.mark.parametrize("pattern", ["stream", "sample"])
def test_the_best_stream_heeds_the_default_flag(tmp_path, pattern):
    flags = "-map 0 -c copy -disposition:0 0 -disposition:1 default"
    ffmpeg("-i", CASES / "two_videos.mp4", flags, clip := tmp_path / "second.mp4")
    runs = [measured(clip, "--pattern", pattern, "--stream", s) for s in ("video", "video:best")]
    assert [only["width"] for only in runs] == [320, 160]


def test_index_cache_is_filled(tmp_path):
    measured(CASES / "h264.ts", "--pattern", "sample", "--index-cache", tmp_path)
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("name", ["sheet", "[a,b]", "concat:a.mp4", "-x.mp4", "a=b c.mp4"])
def test_any_name_is_a_file(tmp_path, name):
    shutil.copy(CLIP, tmp_path / name)
    only = measured("--", name, cwd=tmp_path)
    assert (only["file"], only["bare"]["frames"]) == (name, 60)


def test_option_values_that_may_be_secret_are_not_recorded():
    done = run(CLIP, "--json", "--rounds", 1, "--ffmpeg-option", "probesize=4242424")
    assert json.loads(done.stdout)["settings"]["ffmpeg-option probesize"] == "set"
    assert "4242424" not in done.stdout
