import copy
import json

import pytest
from program import CASES, CLIP, results, run


@pytest.fixture(scope="module")
def real():
    return results(CLIP, "--verify")


@pytest.fixture
def before(real):
    """Real results with steady times put in, so that no test depends on the clock."""
    saved = copy.deepcopy(real)
    saved["runs"][0]["surereel"]["seconds"] = [1.0, 1.01, 1.02]
    return saved


@pytest.fixture
def after(before):
    return copy.deepcopy(before)


@pytest.fixture
def compare(tmp_path, before, after):
    def compare(*arguments, later=None):
        (tmp_path / "a.json").write_text(json.dumps(before))
        (tmp_path / "b.json").write_bytes(json.dumps(after).encode() if later is None else later)
        return run("compare", "a.json", "b.json", *arguments, cwd=tmp_path)

    return compare


def test_the_same_results_are_good(compare):
    done = compare()
    assert done.returncode == 0
    for line in ("no change", "pixels      same", "Settings: same", "Stack: same"):
        assert line in done.stdout


def test_results_of_format_1_keep_opening(compare, before, after):
    stored = json.loads((CASES.parent / "stored" / "results_1.json").read_text())
    before.update(stored)
    after["runs"][0]["surereel"]["seconds"] = stored["runs"][0]["surereel"]["seconds"]
    done = compare()
    assert done.returncode == 0, done.stdout + done.stderr
    assert "no change" in done.stdout
    assert "pixels      same" in done.stdout


@pytest.mark.parametrize(
    ("seconds", "arguments", "status", "said"),
    [
        ([1.5, 1.51, 1.52], [], 1, "60.0 -> 40.0 frames/s: 1.50 times SLOWER"),
        ([0.5, 0.51, 0.52], [], 0, "2.00 times faster"),
        ([1.04, 1.04, 1.04], [], 0, "no change"),
        ([1.2, 1.6, 1.9], [], 0, "no change (noise 34%)"),
        ([1.2, 1.2, 9.0], [], 1, "SLOWER"),
        ([1.2], ["--threshold", 25], 0, "no change (noise 25%)"),
    ],
)
def test_speed_counts_only_beyond_noise(compare, after, seconds, arguments, status, said):
    after["runs"][0]["surereel"]["seconds"] = seconds
    done = compare(*arguments)
    assert done.returncode == status
    assert said in done.stdout


def test_changed_pixels_are_bad_unless_the_file_changed(compare, after):
    after["runs"][0]["pixel_checksum"] = "0" * 32
    done = compare()
    assert (done.returncode, "CHANGED" in done.stdout) == (1, True)
    after["runs"][0]["file_checksum"] = "0" * 32
    done = compare()
    assert (done.returncode, "the file itself changed" in done.stdout) == (0, True)


def test_without_a_checksum_pixels_are_not_called_the_same(compare, after):
    after["runs"][0]["pixel_checksum"] = None
    assert "not compared" in compare().stdout


def test_changes_in_the_stack_and_settings_are_named_and_stay_text(compare, before, after):
    before["stack"]["configuration"] = "--common " * 10 + "--enable-gpl"
    after["stack"]["configuration"] = "--common " * 10 + "--disable-asm"
    after["stack"]["libraries"]["avcodec"]["version"] = "99.0.0\x1b[2J"
    after["settings"]["threads"] = "4"
    done = compare()
    assert done.returncode == 0
    was = before["stack"]["libraries"]["avcodec"]["version"]
    assert f"libraries.avcodec.version: {was} -> 99.0.0\\x1b[2J" in done.stdout
    assert "lost --enable-gpl; gained --disable-asm" in done.stdout
    assert "(none) -> 4" in done.stdout


def test_a_file_that_now_fails_is_bad(compare, after):
    after["runs"] = [{"file": str(CLIP), "error": "it broke"}]
    done = compare()
    assert (done.returncode, "it broke" in done.stdout) == (1, True)


def test_nothing_in_common_tells_git_bisect_to_skip(compare, after):
    after["runs"][0]["file"] = "other.mp4"
    assert compare().returncode == 0  # the same bytes under another name
    after["runs"][0]["file_checksum"] = None
    done = compare()
    assert done.returncode == 125
    assert "other.mp4: only in the later results" in done.stdout


def test_json_saved_by_other_tools_reads_the_same(compare, after):
    resaved = json.dumps(after, indent="\t", sort_keys=True).replace("\n", "\r\n")
    assert compare(later=resaved.encode("utf-8-sig")).stdout == compare().stdout


@pytest.mark.parametrize(
    ("later", "cause"),
    [
        (b"", "line 1"),
        ('{"format": 1}'.encode("utf-16"), "UTF-8"),
        (b'{"format": 2}', "its format is 2"),
        (b'{"format": 1}', "runs"),
        (b"[" * 100_000, "nested"),
        (b'{"format":1,"runs":[{"file":"a","surereel":{"frames":1,"seconds":[0]}}]}', "seconds"),
    ],
    ids=["empty", "utf-16", "newer", "partial", "deep", "zero"],
)
def test_unreadable_results_are_a_bad_file(compare, later, cause):
    done = compare(later=later)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("video-bench: b.json: ")
    assert cause in done.stderr
