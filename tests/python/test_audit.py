import pickle
from pathlib import Path

import pytest

import surereel
from clips import CASES, H264, encode, packets_of
from sounds import film
from surereel import audit
from surgery import ODD, patched

pytestmark = pytest.mark.filterwarnings("ignore::surereel.VideoWarning")


def found(src, **options):
    return {finding.code: finding.frames for finding in audit(src, **options).findings}


@pytest.mark.parametrize("quick", [False, True])
@pytest.mark.parametrize("name", ["h264_plain.mp4", "h264.ts", "wmv2.wmv", "audio_first.mkv"])
def test_a_sound_file_has_no_findings_and_a_videos_info(name, quick):
    report = audit(CASES / name, quick=quick)
    assert (report.ok, report.findings) == (True, [])
    assert report.info == surereel.Video(CASES / name).info
    assert pickle.loads(pickle.dumps(report)) == report


@pytest.mark.parametrize("src", [b"", b"<html>404</html>", CASES / "missing.mp4", CASES])
def test_what_cannot_be_opened_is_a_finding(src):
    report = audit(src)
    assert (report.ok, report.info, report.prepare_gain) == (False, None, None)
    assert [finding.code for finding in report.findings] == ["unreadable"]


@pytest.mark.parametrize(
    ("path", "ok", "code"),
    [
        (CASES / "truncated.mkv", False, "truncated"),
        (CASES / "vfr.mkv", True, "variable_rate"),
        (CASES / "dropped_frames.avi", True, "variable_rate"),
        (CASES / "h264_b_frames.avi", True, "pts_repaired"),
        (CASES / "repeated_times.mkv", True, "pts_repaired"),
        (Path(__file__).parents[1] / "data/hdr/pq.mkv", True, "hdr"),
    ],
)
@pytest.mark.parametrize("quick", [False, True])
def test_what_the_index_shows(path, ok, code, quick):
    assert audit(path, quick=quick).ok == ok and code in found(path, quick=quick)


def test_lost_frames_are_those_that_a_video_refuses():
    video, lost = surereel.Video(ODD / "joined_undecodable.mp4", on_damage="warn"), []
    for index in range(len(video)):
        try:
            video[index]
        except surereel.DamageError:
            lost.append(index)
    assert lost and found(ODD / "joined_undecodable.mp4")["lost"] == lost


@pytest.mark.parametrize("threads", [1, 3])
def test_damaged_frames_are_those_that_a_video_flags(tmp_path, threads):
    path = encode(tmp_path / "a.mp4", size=(320, 192))
    key = [packet for packet in packets_of(path) if packet["key"]][1]
    data = patched(path.read_bytes(), key["pos"] + key["size"] // 2, bytes(key["size"] // 2))
    frames = surereel.Video(data, on_damage="warn").frames(range(60))
    flagged = frames.index[frames.damaged].tolist()
    assert flagged and found(data, num_threads=threads) == {"damaged": flagged}
    assert not audit(data, on_damage="raise").ok and audit(data, quick=True).ok


def test_a_change_of_size_is_placed():
    planes = surereel.VideoReader(CASES / "size_change.webm", pixels="yuv", borrow=True)
    shapes = [frame["data"][0].shape for frame in planes]
    changes = [i for i in range(1, len(shapes)) if shapes[i] != shapes[i - 1]]
    assert changes and found(CASES / "size_change.webm")["size_change"] == changes


def test_damaged_sound_is_a_note(tmp_path):
    data = film(tmp_path / "a.mp4", frames=25).read_bytes()
    first, second = sorted(packets_of(tmp_path / "a.mp4"), key=lambda packet: packet["pos"])[10:12]
    start = first["pos"] + first["size"]
    report = audit(patched(data, start, b"\x55" * (second["pos"] - start)))
    assert report.ok and [finding.code for finding in report.findings] == ["bad_audio"]


def test_sparse_keyframes_and_what_prepare_would_gain(tmp_path):
    path = encode(tmp_path / "a.mp4", f"{H264} -g 400", frames=420)
    assert found(path) == {"sparse_keyframes": [0]} and audit(path).prepare_gain > 2
    surereel.prepare(path, tmp_path / "b.mp4")
    assert found(tmp_path / "b.mp4") == {} and audit(tmp_path / "b.mp4").prepare_gain == 1


def test_bad_arguments_do_raise():
    with pytest.raises(TypeError, match="size"):
        audit(CASES / "h264.ts", size=3)
    with pytest.raises(ValueError, match="video stream"):
        audit(CASES / "h264.ts", stream="audio")
