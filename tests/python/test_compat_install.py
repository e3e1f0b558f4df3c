"""install() changes the whole interpreter, so each test has one of its own."""

import subprocess
import sys
import textwrap

from clips import CASES


def run(script, folder):
    command = [sys.executable, "-c", textwrap.dedent(script), CASES / "rotated_90.mp4"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def fake_package(folder, name, text=""):
    (folder / name).mkdir(parents=True)
    (folder / name / "__init__.py").write_text(text)


def test_it_supplies_what_is_missing_and_only_when_called(tmp_path):
    # tests/integration/clients has the real torchvision, which takes seconds to import.
    fake_package(tmp_path, "torchvision")
    fake_package(tmp_path, "torchvision/io", "__all__ = []")
    (tmp_path / "torchvision/io/video.py").write_text("raise ImportError")
    script = """
        import sys
        from importlib import metadata, util
        import surereel.compat.decord, surereel.compat.torchcodec
        assert not util.find_spec("decord") and not util.find_spec("torchcodec")

        surereel.compat.install()
        import torchvision.io as io
        state = (list(sys.meta_path), list(io.__all__), io.read_video)
        surereel.compat.install()
        assert state == (sys.meta_path, io.__all__, io.read_video)

        for name, version in [("decord", "0.6.0"), ("torchcodec", "1.0.0")]:
            assert __import__(name).__version__ == metadata.version(name) == version
            assert util.find_spec(name).name == name
        assert not util.find_spec("torchcodec.nothing")
        from decord.bridge import set_bridge
        from torchcodec.decoders import VideoDecoder
        assert set_bridge is surereel.compat.decord.bridge.set_bridge
        assert VideoDecoder is surereel.compat.torchcodec.decoders.VideoDecoder
        assert surereel.compat.decord.__spec__.name == "surereel.compat.decord"

        from torchvision.io.video import read_video
        from torchvision.io.video_reader import VideoReader
        assert (read_video, VideoReader) == (io.read_video, io.VideoReader)
        assert io.write_video is surereel.write_video
        assert read_video(sys.argv[1], output="numpy")[0].shape[1:] == (160, 96, 3)
        assert next(VideoReader(sys.argv[1], output="numpy"))["data"].shape == (3, 160, 96)
        assert "torch" not in sys.modules
    """
    run(script, tmp_path)


def test_it_leaves_alone_what_is_there(tmp_path):
    fake_package(tmp_path, "decord", "real = True")
    fake_package(tmp_path, "torchvision")
    fake_package(tmp_path, "torchvision/io", "__all__ = []; read_video = 'real'")
    script = """
        import importlib.util, surereel
        surereel.compat.install()
        import decord, torchcodec, torchvision.io
        assert decord.real and not importlib.util.find_spec("decord.bridge")
        assert torchvision.io.read_video == "real" and torchcodec.decoders.VideoDecoder
    """
    run(script, tmp_path)


def test_replace_stands_in_for_what_is_installed_or_broken(tmp_path):
    fake_package(tmp_path, "decord", "real = True")
    fake_package(tmp_path, "torchcodec", "from . import decoders; raise OSError('no FFmpeg')")
    fake_package(tmp_path, "torchcodec/decoders")
    fake_package(tmp_path, "torchvision")
    fake_package(tmp_path, "torchvision/io", "__all__ = []")
    (tmp_path / "torchcodec-0.4.dist-info").mkdir()
    (tmp_path / "torchcodec-0.4.dist-info/METADATA").write_text("Name: torchcodec\nVersion: 0.4")
    script = """
        import contextlib, sys, warnings
        from importlib import metadata
        import surereel
        warnings.simplefilter("error")
        with contextlib.suppress(OSError):
            import torchcodec
        surereel.compat.install()
        assert metadata.version("torchcodec") == "0.4" and "torchcodec.decoders" in sys.modules

        surereel.compat.install(replace=True)
        import decord, torchcodec._core
        from torchcodec.decoders import VideoDecoder
        assert VideoDecoder is surereel.compat.torchcodec.decoders.VideoDecoder
        assert metadata.version("torchcodec") == "1.0.0" and not hasattr(decord, "real")
        assert 4 <= torchcodec._core.ffmpeg_major_version == torchcodec.ffmpeg_major_version
        surereel.compat.install(replace=True)
        assert sys.modules["decord"] is decord
    """
    run(script, tmp_path)


def test_replace_warns_of_one_that_has_been_imported(tmp_path):
    fake_package(tmp_path, "decord", "real = True")
    fake_package(tmp_path, "torchvision")
    fake_package(tmp_path, "torchvision/io", "__all__ = []")
    script = """
        import decord as early, surereel, warnings
        with warnings.catch_warnings(record=True) as caught:
            surereel.compat.install(replace=True)
        (message,) = [str(each.message) for each in caught]
        assert "decord has already been imported" in message
        import decord
        assert early.real and decord.VideoReader
    """
    run(script, tmp_path)
