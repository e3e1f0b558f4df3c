"""Every command on s3:// and data: sources."""

import base64
import subprocess

import pytest

import surereel
from clips import CASES
from store import Answer

CLIP = (CASES / "h264_plain.mp4").read_bytes()
COMMANDS = [
    "surereel audit {}",
    "surereel info {} --json",
    "surereel sheet {} -o out.png",
    "surereel prepare {} out.mp4",
    "surereel cut {} out.mp4 --start 0",
    "video-bench {} --rounds 1 --json",
]


@pytest.fixture
def run(store, tmp_path):
    store.put("bucket/clip.mp4", CLIP)
    store.fault = lambda request: (
        None if "Credential=KEY/" in request.headers.get("Authorization", "") else Answer(403)
    )

    def run(command, source, *settings):
        words = [source if word == "{}" else word for word in command.split()]
        for setting in (f"endpoint_url={store.url}", *settings):
            words += ["--storage-option", setting]
        done = subprocess.run(words, capture_output=True, text=True, timeout=120, cwd=tmp_path)
        return done.returncode, done.stdout + done.stderr

    return run


@pytest.mark.parametrize("command", COMMANDS)
def test_an_object_and_a_data_uri(run, command, tmp_path):
    uri = f"data:video/mp4;base64,{base64.b64encode(CLIP).decode()}"
    for source in ("s3://bucket/clip.mp4", uri):
        status, output = run(command, source, "key=KEY", "secret=SECRET")
        assert status == 0, output
        assert "SECRET" not in output and uri[:50] not in output
        if "out.mp4" in command:
            assert len(surereel.Video(tmp_path / "out.mp4")) == 60
            (tmp_path / "out.mp4").unlink()
    status, output = run(command, "s3://bucket/clip.mp4", "key=OTHER", "secret=SECRET")
    assert status == 1 and "403" in output and "SECRET" not in output


@pytest.mark.parametrize("setting", ["SECRET", "password=SECRET", "headers=SECRET"])
def test_a_bad_setting_is_not_quoted(run, setting):
    status, output = run(COMMANDS[0], "s3://bucket/clip.mp4", setting)
    assert status == 2 and "--storage-option" in output and "SECRET" not in output


@pytest.mark.parametrize("source", [CASES, CASES / "h264_plain.mp4"])
def test_a_copy_is_not_written_to_a_url(run, source, tmp_path):
    status, output = run("surereel prepare {} s3://bucket/copies/", source)
    assert status == 2 and "name a local path" in output
    assert not list(tmp_path.iterdir())
