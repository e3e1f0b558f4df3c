"""surereel cut --table, on tables as people and spreadsheets save them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import surereel
from clips import CASES, numbers_of

CLEAN = "source,start,stop,path\na.ts,0.4,0.6,out/1.mp4\na.ts,2.2,,out/2.mp4\n"


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(CASES / "h264.ts", "a.ts")


def run(table, *flags, encoding="utf-8"):
    Path("t.csv").write_bytes(table.encode(encoding))
    command = ["surereel", "cut", "--table", "t.csv", *flags]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def cuts():
    return [numbers_of(surereel.Video(path)) for path in sorted(Path("out").iterdir())]


@pytest.mark.parametrize(
    "table",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").replace("\n", "\r").rstrip(),
        "sep=;\nSource;Start;Stop;Path\na.ts;0,4;0,6;out/1.mp4\n;;;\n\na.ts;2,200;;out/2.mp4\n",
        'Clips, "final",,\n\nnote, PATH ,stop,start,source,\n'
        '"a,\nb",out/1.mp4,0:00.6,0:00.4,a.ts,\n'
        ', "out/2.mp4" ,,00:00:02.2,a.ts\u00a0,\n',
    ],
    ids=["clean", "windows", "tabs", "european", "titled"],
)
def test_a_saved_table_gives_the_cuts_of_a_clean_one(table):
    done = run(table)
    assert (done.returncode, done.stdout, done.stderr) == (
        0,
        "2 made, 0 up to date, 0 failed\n",
        "",
    )
    first, second = cuts()
    assert first == list(range(10, 15)) and second == list(range(55, len(surereel.Video("a.ts"))))


def test_a_bad_row_is_named_and_a_second_run_finishes():
    bad = {
        "a.ts,soon,1,out/3.mp4": 'row 5: its start "soon" is no time',
        'a.ts,"1,250",,out/4.mp4': 'row 6: its start "1,250" could be thousands',
        "a.ts,0,4,0,6,out/5.mp4": "row 7: it has 6 cells",
        "a.ts,0,1,": "row 8: it has no path",
        "a.ts,2,1,out/6.mp4": "row 9: start and stop",
        "b.ts,0,0.2,out/7.mp4": "row 10: b.ts: No such file",
    }
    table = (CLEAN + "\n" + "\n".join(bad)).replace("\n", "\r\n")
    done = run(table)
    assert (done.returncode, done.stdout) == (1, "2 made, 0 up to date, 6 failed\n")
    assert all(f"t.csv, {message}" in done.stderr for message in bad.values()), done.stderr
    shutil.copy("a.ts", "b.ts")
    assert run(table).stdout == "1 made, 2 up to date, 5 failed\n"


@pytest.mark.parametrize(
    ("table", "named"),
    [
        (CLEAN.replace("out/2", "out/../out/1"), "row 2 and row 3 would both become"),
        (CLEAN + "out/1.mp4,soon,,x.mp4", "row 2 would replace out/1.mp4, the source of row 4"),
        (CLEAN.replace("stop", "end"), "row 1 names no column stop"),
        (CLEAN.replace("path", "path,Start"), "start twice"),
        (CLEAN.replace("a.ts,0.4", '"a.ts,0.4'), "row 2 opens a quote"),
        ("", "no row names the columns"),
        ("\0".join(CLEAN), "UTF-16"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused_before_any_work(table, named):
    done = run(table)
    assert done.returncode == 2 and named in done.stderr and not os.path.exists("out")


def test_the_flags_give_one_shape_and_rate():
    flags = "--crop 0,0,96,150 --size 32,48 --fit cover --fps 15 --constant-rate --clock file"
    assert run("source,start,stop,path\na.ts,2,3,x.mp4", *flags.split()).returncode == 0
    copy = surereel.Video("x.mp4")
    assert (len(copy), copy.picture_size, copy.info.fps) == (15, (32, 48), 15)
