"""The wheel of ./dev wheel needs nothing from the system, and gets on with other decoders."""

import json
import os
import re
import site
import ssl
import zipfile
from pathlib import Path

import pytest
from installing import CASES, CLIP, ENVIRONMENT, ROOT, attempt, check_installation, new_venv, run

from store import Store, make_certificate

NEIGHBOURS = {
    "av": "assert sum(1 for _ in av.open(clip).decode(video=0)) == 60",
    "cv2": "assert cv2.VideoCapture(clip).read()[0]",
    "decord": "assert decord.VideoReader(clip)[30].shape == (96, 160, 3)",
    "torchcodec": "assert torchcodec.decoders.VideoDecoder(clip)[30].shape == (3, 96, 160)",
}
OURS = """
assert surereel.Video(clip, output="numpy")[:].shape == (60, 3, 96, 160)
assert surereel.probe().ok
"""


def build_wheel(version):
    return Path(run(ROOT / "dev", "wheel", version, PATH=os.environ["PATH"]).strip())


@pytest.fixture(scope="module")
def wheel():
    version = run("python3", "-c", "import sys; print(*sys.version_info[:2], sep='.', end='')")
    return build_wheel(version)


@pytest.fixture(scope="module")
def alone(wheel, tmp_path_factory):
    return new_venv(tmp_path_factory.mktemp("alone"), wheel)


@pytest.fixture(scope="module")
def crowded(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("crowded")
    programs = new_venv(folder)
    # torch is large, so it comes from the environment that runs these tests.
    (next(folder.glob("lib/*/site-packages")) / "torch.pth").write_text(site.getsitepackages()[0])
    others = "av", "opencv-python-headless", "decord2", "torchcodec"
    run(programs / "pip", "install", "--no-compile", wheel, *others)
    return programs


def test_is_small_typed_and_holds_its_licences(wheel):
    assert wheel.stat().st_size < 40e6
    names = {part for name in zipfile.ZipFile(wheel).namelist() for part in Path(name).parts}
    assert {"py.typed", "_native.pyi", "LICENSE", "COPYING.LGPLv2.1", "curl", "libvpx"} <= names


def test_auditwheel_confirms_its_tag(wheel, tmp_path):
    report = run(new_venv(tmp_path, "auditwheel") / "auditwheel", "show", wheel)
    assert wheel.name.endswith("-manylinux_2_28_x86_64.whl")
    assert int(re.search(r'platform tag: "manylinux_2_(\d+)_', " ".join(report.split()))[1]) <= 28


def test_needs_only_numpy(alone):
    installed = {entry["name"] for entry in json.loads(run(alone / "pip", "list", "--format=json"))}
    assert installed - {"pip", "setuptools"} == {"numpy", "surereel"}
    check_installation(alone)


def test_free_threaded_python_keeps_its_gil_off_and_survives_the_races(tmp_path):
    wheel = build_wheel("3.14t")
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "surereel")
    programs = new_venv(tmp_path, wheel, "pytest", python=cache / "wheel-python-3.14t/bin/python")
    code = f"import surereel, sys; clip = {str(CLIP)!r}\n{OURS}print(sys._is_gil_enabled())"
    assert run(programs / "python", "-c", code) == "False\n"
    check_installation(programs)
    races = ROOT / "tests/python/test_off_thread.py", "-k", "not torch", "-p", "no:cacheprovider"
    run(programs / "python", "-m", "pytest", *races, SUREREEL_ROUNDS="3")


def test_loads_only_the_c_and_cpp_runtimes_from_the_system(alone):
    code = f"import surereel; clip = {str(CLIP)!r}\n{OURS}print(open('/proc/self/maps').read())"
    bare = run(alone / "python", "-c", "import numpy; print(open('/proc/self/maps').read())")
    added = set(run(alone / "python", "-c", code).split()) - set(bare.split())
    libraries = [Path(word) for word in added if Path(word).name.startswith("lib")]
    outside = {p.name.partition(".")[0] for p in libraries if not p.is_relative_to(alone.parent)}
    assert any(path.name.startswith("libavcodec") for path in libraries)
    assert outside <= {"libstdc++", "libgcc_s", "libdl", "libm", "libpthread", "librt", "libz"}


@pytest.mark.parametrize("program", [["video-bench"], ["python", "-m", "surereel"]])
def test_its_ffmpeg_is_lgpl_and_needs_no_warning(alone, program):
    report = json.loads(run(alone / program[0], *program[1:], "doctor", "--json"))
    assert report["ok"]
    assert {finding["id"] for finding in report["findings"]} <= {
        "swscale-row-edges",
        "hevc-stale-frame",
    }
    assert "LGPL" in json.dumps(report)


def test_writes_an_mp4_that_browsers_play(alone, tmp_path):
    path = tmp_path / "out.mp4"
    code = f"""
import surereel
frames = surereel.Video({str(CLIP)!r}, layout="HWC", output="numpy")[:]
surereel.write_video({str(path)!r}, frames, 25)
"""
    run(alone / "python", "-c", code)
    entries = "stream=codec_name,pix_fmt,nb_read_frames"
    found = run("ffprobe", "-count_frames", "-show_entries", entries, "-of", "csv=p=0", path)
    assert found.strip() == "h264,yuv420p,60"


@pytest.mark.parametrize("ours_first", [True, False])
@pytest.mark.parametrize("neighbour", NEIGHBOURS)
def test_works_beside(crowded, neighbour, ours_first):
    order = f"surereel, {neighbour}" if ours_first else f"{neighbour}, surereel"
    code = f"import {order}; clip = {str(CLIP)!r}\n{OURS}{NEIGHBOURS[neighbour]}\n{OURS}"
    report = run(crowded / "python", "-c", code + "print(surereel.probe())")
    assert "surereel.libs/libavcodec" in report


def test_finds_the_systems_certificate_authorities(alone, tmp_path, monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "http_proxy"):
        monkeypatch.delitem(ENVIRONMENT, name, raising=False)
    certificate, key = make_certificate(tmp_path)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    # Only that one process sees the system's bundle replaced.
    mount = f'mount --bind "{certificate}" /etc/ssl/certs/ca-certificates.crt && exec "$@"'
    trusting = "unshare", "--map-root-user", "--mount", "sh", "-c", mount, "-"
    with Store(tls) as server:
        segment = server.put("part.ts", (CASES / "h264.ts").read_bytes())
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:2.4,\n{segment}\n#EXT-X-ENDLIST\n"
        code = (
            "import surereel as s, sys; print(len([*s.VideoReader(sys.argv[1], output='numpy')]))"
        )
        for url in (segment, server.put("list.m3u8", playlist.encode())):
            assert "certificate is not trusted" in attempt(alone / "python", "-c", code, url).stderr
            assert run(*trusting, alone / "python", "-c", code, url) == "60\n"
