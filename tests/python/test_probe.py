import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import surereel

CLIP = Path(__file__).parents[1] / "data/cases" / "h264_plain.mp4"


def python(*arguments, env=None):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=env, timeout=120)


def test_the_report_describes_what_is_loaded():
    report = surereel.probe()
    assert report.ok
    loaded = Path("/proc/self/maps").read_text()
    for name in ("avutil", "avcodec", "avformat", "swscale", "swresample"):
        assert os.path.realpath(report.libraries[name].path) in loaded
        assert report.libraries[name].path in str(report)
    assert report.decoders["h264"] == "h264"
    assert report.kernels
    assert all(finding.severity != "refuse" and finding.fix for finding in report.findings)
    assert pickle.loads(pickle.dumps(report)).libraries == report.libraries


def test_doctor_prints_the_same_report():
    text, saved = python("-m", "surereel", "doctor"), python("-m", "surereel", "doctor", "--json")
    assert (text.returncode, saved.returncode) == (0, 0)
    assert text.stdout == f"{surereel.probe()}\n"
    assert json.loads(saved.stdout) == json.loads(surereel.probe().to_json())
    assert python("-m", "surereel").returncode == 2


def test_a_refused_build_imports_reports_and_raises(mismatched_ffmpeg):
    assert python("-m", "surereel", "doctor", env=mismatched_ffmpeg).returncode == 3
    script = """
import os, sys, warnings, surereel
assert not surereel.probe().ok
for entry in (surereel.Video, surereel.VideoReader, surereel.info):
    try:
        entry(sys.argv[1])
    except surereel.UnsafeBuildError as error:
        print(surereel.probe().libraries["swresample"].path in str(error))
os.environ["SUREREEL_ALLOW_UNSAFE"] = "1"
print(surereel.probe().ok, surereel.Video(sys.argv[1], output="numpy")[0].shape)
"""
    done = python("-c", script, CLIP, env=mismatched_ffmpeg)
    assert done.stdout.splitlines() == ["True"] * 3 + ["True (3, 96, 160)"], done.stderr
    assert "header-mismatch" in done.stderr


@pytest.mark.parametrize(
    "imports",
    [
        "import surereel; surereel.probe(); import torch",
        # Loaded globally, torch's cpuinfo is what any plain reference would bind to.
        "sys.setdlopenflags(os.RTLD_GLOBAL | os.RTLD_NOW); import torch, surereel",
    ],
    ids=["surereel first", "torch first"],
)
def test_torchs_cpuinfo_and_ours_do_not_mix(imports):
    script = f"""
import os, sys
{imports}
print(*surereel.probe().cpu.features)
print(torch.backends.cpu.get_cpu_capability())
"""
    features, capability = python("-c", script).stdout.splitlines()
    kernel_flags = set(Path("/proc/cpuinfo").read_text().split())
    checked = {"ssse3", "sse4_1", "avx", "avx2", "avx512f", "avx512bw", "sve"}
    assert set(features.split()) & checked == kernel_flags & checked
    assert capability.startswith("AVX") == ("avx2" in kernel_flags)


def test_the_log_level_quiets_ffmpegs_demuxers(tmp_path):
    headless = tmp_path / "headless.mp4"
    headless.write_bytes(CLIP.read_bytes()[:40])
    script = """
import contextlib, sys, surereel
surereel.set_ffmpeg_log_level(sys.argv[2])
with contextlib.suppress(surereel.Error):
    surereel.info(sys.argv[1])
"""
    assert "[mov," in python("-c", script, headless, "error").stderr
    assert python("-c", script, headless, "quiet").stderr == ""
    with pytest.raises(ValueError, match="quiet, panic"):
        surereel.set_ffmpeg_log_level("loud")
