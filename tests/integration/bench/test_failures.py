import json
import os
import pty
import shutil
import signal
import subprocess

import pytest
from program import CASES, CLIP, run


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--fast"], "--fast"),
        (["--threads"], "--threads"),
        (["--threads", "-1"], "--threads"),
        (["--threads", "100000"], "threads"),
        (["--rounds", "0"], "--rounds"),
        (["--size", "1280x720"], "HEIGHT,WIDTH"),
        (["--size", "0"], "size"),
        (["--crop", "1,2,3"], "--crop"),
        (["--dtype", "int8"], "bfloat16"),
        (["--mean", "0.5"], "mean"),
        (["--timeout", "nan"], "--timeout"),
        (["--tolerance", "1"], "--pattern sample"),
        (["--stream", "audio"], "video:N"),
        (["--flip=false"], "flip"),
        ([CLIP, "--crop", "0,0,500,500"], "crop"),
        ([CLIP, "--ffmpeg-option", "no_such=1"], "no_such"),
        (["doctor", "extra"], "no files"),
        (["compare", "one.json"], "two files"),
        (["sheet", CLIP], "-o"),
    ],
)
def test_a_bad_command_line_is_status_2(arguments, named):
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert named in done.stderr
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("command", "operands"),
    [([], " [FILE...]"), (["doctor"], ""), (["compare"], " A.json B.json"), (["sheet"], " FILE")],
)
def test_help_is_status_0(command, operands):
    done = run(*command, "--help")
    assert (done.returncode, done.stderr) == (0, "")
    assert f"Usage: {' '.join(['video-bench', *command])} [OPTIONS]{operands}\n" in done.stdout


def test_bad_files_are_status_1_with_a_line_each_and_the_rest_are_measured(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "headless.mp4").write_bytes(CLIP.read_bytes()[:40])
    (tmp_path / "folder").mkdir()
    bad = ["missing.mp4", "empty.mp4", "headless.mp4", "folder"]
    done = run(*bad, CLIP, "--json", "--rounds", 1, cwd=tmp_path)
    assert done.returncode == 1
    assert [line.split(": ")[1] for line in done.stderr.splitlines()] == bad
    runs = json.loads(done.stdout)["runs"]
    assert [bool(entry["error"]) for entry in runs] == [True] * 4 + [False]


def test_a_truncated_file_gets_our_warning_once_and_none_of_ffmpegs():
    done = run(CASES / "truncated.mkv", "--rounds", 3, "--verify")
    assert done.returncode == 0
    (line,) = done.stderr.splitlines()
    assert line.startswith("video-bench: warning: ")
    assert "truncated.mkv" in line


def test_results_that_cannot_be_written_are_an_error():
    with open("/dev/full", "w") as full:
        done = subprocess.run(["video-bench", "doctor"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert b"No space left" in done.stderr


def test_names_stay_text(tmp_path):
    name = os.fsdecode(b'caf\xc3\xa9 \x1b[2J"{}%s\n\xff.mp4')
    shutil.copy(CLIP, tmp_path / name)
    shown = 'café \\x1b[2J"{}%s\\x0a\\xff.mp4'
    done = run(name, "no " + name, "--rounds", 1, cwd=tmp_path)
    assert done.stdout.startswith(shown)
    assert f"no {shown}" in done.stderr
    assert "\x1b" not in done.stdout + done.stderr

    saved = run(name, "--json", "--rounds", 1, cwd=tmp_path).stdout
    assert saved.isascii()
    assert json.loads(saved)["runs"][0]["file"] == 'café \x1b[2J"{}%s\n\ufffd.mp4'


def test_a_stalled_pipe_times_out(tmp_path):
    os.mkfifo(tmp_path / "stalled")
    done = run("stalled", "--timeout", 0.1, cwd=tmp_path)
    assert done.returncode == 1
    assert "time" in done.stderr


def test_ctrl_c_ends_a_stalled_read_wipes_the_bar_and_leaves_no_process():
    terminal, screen = pty.openpty()
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": screen}
    with subprocess.Popen(["video-bench", "-"], **streams) as process:
        os.close(screen)
        assert b"0 frames  round 1 of 1: surereel" in os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == -signal.SIGINT
        assert process.stdout.read() == b""  # it ends only when the worker has gone too
    assert os.read(terminal, 65536).endswith(b"\r\x1b[K")
    os.close(terminal)
