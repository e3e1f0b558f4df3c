import av
import numpy as np
import pytest

import barcode
import surereel
from clips import numbers_of
from sounds import lag, tone_at


@pytest.mark.parametrize(
    ("name", "video_codec", "audio_codec"),
    [
        ("a.mp4", "libx264", "aac"),
        ("a.mp4", "libopenh264", "mp3"),
        ("a.mov", "mpeg4", "pcm_f32le"),
        ("a.mkv", "h264", "aac"),
        ("a.webm", "vp9", "opus"),
    ],
)
@pytest.mark.parametrize("size", [(160, 96), (1280, 720)])
def test_pyav_plays_what_we_write(tmp_path, name, video_codec, audio_codec, size):
    frames = np.stack([barcode.draw(number, *size) for number in range(10)])
    sound = tone_at(np.arange(48000) / 48000)[None]
    options = {"cpu-used": 8} if video_codec == "vp9" else {}
    path = tmp_path / name
    surereel.write_video(path, frames, 10, video_codec, options, sound, 48000, audio_codec)

    with av.open(path) as container:
        decoded = list(container.decode(video=0))
    pictures = [frame.to_ndarray(format="rgb24") for frame in decoded]
    assert numbers_of(pictures) == list(range(10))
    assert [frame.time for frame in decoded] == pytest.approx(np.arange(10) / 10)
    assert np.abs(np.subtract(barcode.read(pictures[5]).patches, barcode.PATCHES)).max() <= 4

    with av.open(path) as container:
        decoded = list(container.decode(audio=0))
    samples = np.concatenate([frame.to_ndarray() for frame in decoded], axis=1)
    assert decoded[0].time == pytest.approx(0, abs=0.001)
    assert 48000 <= samples.shape[1] < 48000 + 1152
    assert abs(lag(samples[0, :48000], 0, 48000)) <= 1 / 48000
