"""pip builds surereel against the system's FFmpeg."""

import pytest
from installing import ROOT, attempt, check_installation, new_venv, run


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    run(new_venv(folder / "venv", "build") / "python", "-m", "build", "--sdist", "-o", folder, ROOT)
    return next(folder.glob("surereel-*.tar.gz"))


def test_from_a_git_url(tmp_path):
    check_installation(new_venv(tmp_path, f"git+{ROOT.as_uri()}"))


def test_from_an_sdist(sdist, tmp_path):
    check_installation(new_venv(tmp_path, sdist))


def test_without_ffmpeg_the_error_names_the_packages(sdist, tmp_path):
    result = attempt(new_venv(tmp_path) / "pip", "install", sdist, PKG_CONFIG_LIBDIR=str(tmp_path))
    assert result.returncode != 0
    message = " ".join(result.stderr.split())
    assert "surereel needs FFmpeg" in message
    assert "apt-get install" in message
    assert "libavcodec-dev" in message
