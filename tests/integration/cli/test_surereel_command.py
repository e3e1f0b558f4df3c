"""The surereel program that is on the PATH."""

import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest

import surereel
from clips import CASES, ffmpeg, numbers_of

CLIP = CASES / "h264_plain.mp4"
COMMANDS = ["audit", "prepare", "cut", "info", "sheet", "doctor"]
both_ways = pytest.mark.parametrize(
    "program", [["surereel"], [sys.executable, "-m", "surereel"]], ids=["program", "module"]
)


def run(*arguments, program=("surereel",), **keywords):
    command = [*program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **keywords)


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def raw(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "raw/a b").mkdir(parents=True)
    shutil.copy(CLIP, folder / "ONE.MP4")
    shutil.copy(CASES / "vfr.mkv", "raw/two.mkv")
    (tmp_path / "raw/notes.txt").write_text("no video")
    return folder.parent


@pytest.fixture(scope="module")
def long_video(tmp_path_factory):
    """It takes minutes to prepare, so a test can count on stopping that."""
    path = tmp_path_factory.mktemp("long") / "long.mp4"
    ffmpeg("-stream_loop 2000 -i", CLIP, "-c copy", path)
    return path


@both_ways
def test_help_lists_the_commands(program):
    done = run("--help", program=program)
    assert done.returncode == 0 and all(f"surereel {word} " in done.stdout for word in COMMANDS)
    assert run("--version", program=program).stdout == f"surereel {surereel.__version__}\n"


@pytest.mark.parametrize("word", COMMANDS)
def test_each_command_has_examples(word):
    assert f"Examples:\n  surereel {word} " in run(word, "--help").stdout


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("", "name a command"),
        ("polish raw", "polish"),
        ("audit", "videos"),
        ("audit raw -j many", "--jobs"),
        ("audit empty", "holds no file"),
        ("prepare raw", "where its copy goes"),
        ("prepare raw out --crf 99", "crf"),
        ("prepare raw ./raw/", "of their own"),
        ("prepare raw/two.mkv raw/two.mkv", "its source"),
        ("cut raw/two.mkv out.mp4 --start soon", "1:15.5"),
        ("cut raw/two.mkv out.mp4 --start 1:00:00", "no frame"),
    ],
)
def test_a_bad_command_line_is_status_2(raw, arguments, named):
    os.mkdir("empty")
    done = run(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "") and named in done.stderr
    assert sorted(os.listdir()) == ["empty", "raw"]


def test_a_refused_ffmpeg_is_status_3(raw, mismatched_ffmpeg):
    for arguments in (
        "audit raw",
        "info raw",
        "prepare raw out",
        "cut raw/two.mkv a.mp4",
        "doctor",
    ):
        assert run(*arguments.split(), env=mismatched_ffmpeg).returncode == 3


def test_audit_lists_what_needs_attention_and_sums_up(raw):
    assert run("audit", "raw").returncode == 0
    shutil.copy(CASES / "truncated.mkv", raw)
    done = run("audit", "raw", "missing.mp4", "-j", 2)
    table, summary = done.stdout.split("\n\n")
    assert [row.split()[:3] for row in table.splitlines()[1:]] == [
        ["BAD", "truncated", "raw/truncated.mkv:"],
        ["note", "variable_rate", "raw/two.mkv:"],
        ["BAD", "unreadable", "missing.mp4:"],
    ]
    for fact in ("4: 1 clean, 1 with notes, 2 bad", "h264 (3)", "160x96 (3)", "hours", "25 fps"):
        assert fact in summary
    assert (done.returncode, done.stderr) == (1, "")


def test_the_json_is_the_python_report_and_keeps_format_1(raw):
    line = json.loads(run("audit", "raw/two.mkv", "--json").stdout)
    report = surereel.audit("raw/two.mkv")
    info = report.info._replace(streams=[stream._asdict() for stream in report.info.streams])
    findings = [finding._asdict() for finding in report.findings]
    same = {"format": 1, **report._replace(info=info._asdict(), findings=findings)._asdict()}
    assert line == json.loads(json.dumps(same))
    stored = json.loads((CASES.parent / "stored/audit_1.json").read_text())
    assert stored.keys() <= line.keys() and stored["info"].keys() <= line["info"].keys()
    assert stored["findings"][0]["frames"] == line["findings"][0]["frames"]


def test_a_copy_of_format_1_is_still_up_to_date(tmp_path):
    source = shutil.copy(CASES / "one_frame.mp4", tmp_path)
    os.utime(source, (1e9, 1e9))
    copy = shutil.copy(CASES.parent / "stored/prepared_1.mp4", tmp_path)
    assert run("prepare", source, copy).stdout == "up to date\n"


def test_info_sheet_and_cut(raw):
    done = run("info", CLIP, "missing.mp4")
    assert "h264, 160x96, yuv420p, 25 fps" in done.stdout and "60 frames, 2.400 s" in done.stdout
    assert done.returncode == 1 and done.stderr.startswith("surereel: missing.mp4: No such")
    assert run("sheet", CLIP, "-o", "a.png").returncode == 0 and os.path.getsize("a.png")
    assert run("cut", CLIP, "part.mp4", "--start", "0:01", "--stop", 1.2).returncode == 0
    assert numbers_of(surereel.Video("part.mp4")) == list(range(25, 30))


def test_prepare_goes_on_past_bad_files_and_does_not_read_its_own_output(raw):
    (raw / "bad.mp4").write_text("<html>404</html>")
    (raw / "gone.mov").symlink_to("nowhere")
    os.mkfifo(raw / "pipe.ts")
    first, second = (run("prepare", "raw", "raw/out", "-j", 2) for _ in range(2))
    assert first.stdout == "2 made, 0 up to date, 2 failed\n"
    assert second.stdout == "0 made, 2 up to date, 2 failed\n"
    named = sorted(line.split(": ")[1] for line in second.stderr.splitlines())
    assert (second.returncode, named) == (1, ["raw/bad.mp4", "raw/gone.mov"])
    assert files_in(raw / "out") == ["a b/ONE.mp4", "two.mp4"]
    assert run("prepare", "raw", "raw/out", "--size", 48).stdout.startswith("2 made")


def test_no_source_is_overwritten(raw):
    shutil.copy(CLIP, raw / "two.mp4")
    done = run("prepare", "raw", "out")
    assert done.returncode == 2 and "raw/two.mkv and raw/two.mp4" in done.stderr
    assert not os.path.exists("out")
    assert "which prepare did not make" in run("prepare", "raw/two.mkv", "raw").stderr

    (raw / "two.mkv").unlink()
    assert run("prepare", "raw", "out").returncode == 0
    swapped = run("prepare", "out", "raw")
    assert swapped.returncode == 1 and "raw/two.mp4, which prepare did not make" in swapped.stderr

    (raw / "a b/ONE.mp4").unlink()
    (raw / "raw").mkdir()
    shutil.copy(CLIP, raw / "raw/two.mkv")
    done = run("prepare", "raw", ".")
    assert done.returncode == 2 and "would replace its source" in done.stderr
    assert (raw / "two.mp4").read_bytes() == CLIP.read_bytes()


@both_ways
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_stopped_leaves_no_partial_copy(raw, long_video, program, ending):
    (raw / "z.mp4").symlink_to(long_video)
    out = raw.parent / "out"
    with subprocess.Popen([*program, "prepare", "raw", "out", "-j", "1"]) as process:
        while not ((out / "two.mp4").exists() and list(out.glob(".surereel-*"))):
            assert process.poll() is None
            time.sleep(0.01)
        # Another run leaves a live one's file alone.
        assert run("cut", CLIP, "out/other.mkv", "--stop", 0.1).returncode == 0
        assert list(out.glob(".surereel-*"))
        process.send_signal(ending)
        assert process.wait(60) == -ending
    assert len(files_in(out)) == 3 + (ending == signal.SIGKILL)
    (raw / "z.mp4").unlink()
    shutil.copy(CLIP, raw / "z.mp4")
    assert run("prepare", "raw", "out").stdout == "1 made, 2 up to date, 0 failed\n"
    assert files_in(out) == ["a b/ONE.mp4", "other.mkv", "two.mp4", "z.mp4"]


def test_a_full_disk_leaves_nothing(raw):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    done = run("prepare", "raw", "out", preexec_fn=limit)
    assert done.returncode == 1 and done.stderr.count("File too large") == 2
    assert files_in(raw.parent / "out") == []


def test_a_terminal_gets_a_bar_with_the_time_left(long_video, tmp_path):
    terminal, screen = pty.openpty()
    with subprocess.Popen(["surereel", "prepare", long_video, tmp_path], stderr=screen) as process:
        os.close(screen)
        while b" left" not in (shown := os.read(terminal, 4096)):
            pass
        process.send_signal(signal.SIGINT)
    assert b"%" in shown and os.read(terminal, 65536).endswith(b"\r\x1b[K")
    os.close(terminal)


@both_ways
def test_names_stay_text(tmp_path, program):
    name = os.fsdecode(b'caf\xc3\xa9 \x1b[2J"{}%s\n\xff.mkv')
    shutil.copy(CASES / "truncated.mkv", tmp_path / name)
    (tmp_path / f"bad {name}").touch()
    for arguments in (["audit", "."], ["info", name], ["prepare", ".", "out"]):
        done = run(*arguments, program=program, cwd=tmp_path)
        printed = done.stdout + done.stderr
        assert 'café \\x1b[2J"{}%s\\x0a\\xff.mkv' in printed and "\x1b" not in printed
    assert os.listdir(tmp_path / "out") == [name.replace(".mkv", ".mp4")]
    assert run("audit", name, "--json", program=program, cwd=tmp_path).stdout.isascii()
