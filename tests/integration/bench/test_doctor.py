import json
import os

from program import CLIP, run


def test_a_good_build_is_status_0():
    text, saved = run("doctor"), run("doctor", "--json")
    assert (text.returncode, saved.returncode) == (0, 0)
    report = json.loads(saved.stdout)
    assert (report["format"], report["ok"]) == (1, True)
    assert report["libraries"]["swscale"]["path"] in text.stdout
    assert report["license"] in text.stdout


def test_a_refused_build_is_status_3_and_still_reported(mismatched_ffmpeg, tmp_path):
    doctor = run("doctor", env=mismatched_ffmpeg)
    assert doctor.returncode == 3
    assert "header-mismatch" in doctor.stdout
    for arguments in ([], [CLIP], ["sheet", CLIP, "-o", tmp_path / "sheet.png"]):
        done = run(*arguments, env=mismatched_ffmpeg)
        assert (done.returncode, done.stdout) == (3, "")
        assert "libswresample 99.1.100" in done.stderr


def test_allow_unsafe_makes_it_a_warning(mismatched_ffmpeg):
    done = run(CLIP, "--rounds", 1, env={**mismatched_ffmpeg, "SUREREEL_ALLOW_UNSAFE": "1"})
    assert done.returncode == 0
    assert done.stderr.count("libswresample 99.1.100") == 1
    assert run("doctor", env={**mismatched_ffmpeg, "SUREREEL_ALLOW_UNSAFE": "0"}).returncode == 3


def test_the_cap_on_the_instruction_set_shows():
    def report(cap):
        done = run("doctor", "--json", env={**os.environ, "SUREREEL_MAX_ISA": cap})
        return json.loads(done.stdout)

    assert set(report("scalar")["kernels"].values()) == {"scalar"}
    assert "max-isa-ignored" in [finding["id"] for finding in report("avx9")["findings"]]
