import pytest

from clips import H264, encode


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """100 frames of H.264 at 25 a second, with B-frames and a keyframe every 20."""
    return encode(tmp_path_factory.mktemp("clip") / "clip.mp4", H264, frames=100)
