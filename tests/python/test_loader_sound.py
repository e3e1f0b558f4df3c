"""A clip's sound is that of its frames, and is read without what comes before."""

import numpy as np
import pytest

import surereel
from clips import H264, encode
from sounds import film, lag
from surereel import Clip, ClipLoader

SOUND = {"sample_rate": 16000, "channels": 2}
CODECS = {"mp4": "aac", "mkv": "libopus", "ts": "mp2", "avi": "libmp3lame", "mov": "pcm_s16le"}


@pytest.mark.parametrize("suffix", CODECS)
def test_sound_is_in_step_deep_into_a_file(tmp_path, suffix):
    options = f"{H264} -bf 0 -c:a {CODECS[suffix]}"
    path = film(tmp_path / f"long.{suffix}", options, frames=200, fps=5, size=(64, 48))
    whole = surereel.read_audio(path, output="numpy", **SOUND)
    firsts = [170, 0, 90, 196, 91]
    rows = [Clip(path, indices=[first, first + 2]) for first in firsts]
    runs = [
        next(iter(ClipLoader(rows, batch_size=5, audio=SOUND, output="numpy", num_threads=threads)))
        for threads in (1, 8)
    ]
    assert np.array_equal(runs[0].audio, runs[1].audio)
    batch = runs[0]
    seconds = batch.pts[:, 1] + batch.duration[:, 1] - batch.pts[:, 0]
    assert batch.audio_length == pytest.approx(16000 * seconds, abs=1)
    for sound, pts in zip(batch.audio, batch.pts[:, 0]):
        # Against the whole track, since some containers start their clock elsewhere.
        # Matroska rounds its times to 1 ms.
        at = round((pts - whole.pts) * 16000) + 1000
        ours, wanted = sound[0, 1000:9000], whole.data[0, at : at + 8000]
        assert abs(lag(ours, at / 16000, 16000) - lag(wanted, at / 16000, 16000)) < 1.1e-3


def test_only_the_clips_part_of_the_sound_is_read(tmp_path):
    path = film(tmp_path / "long.mov", f"{H264} -c:a pcm_s16le", frames=300, fps=5, size=(64, 48))
    loader = ClipLoader([Clip(path, indices=[290, 292])], audio=SOUND)
    assert next(iter(loader)).audio.any()
    assert loader.stats.bytes_read < path.stat().st_size / 5


@pytest.mark.filterwarnings("ignore:.*is skipped")
def test_shorter_silent_and_skipped_clips_are_padded(tmp_path):
    loud, silent = film(tmp_path / "loud.mp4"), encode(tmp_path / "silent.mp4")
    rows = [Clip(loud, indices=[10, 34]), Clip(loud, indices=[14, 10]), silent, tmp_path / "gone"]
    (batch,) = ClipLoader(rows, frames=2, batch_size=4, audio=SOUND, on_error="skip")
    assert batch.audio_length.tolist() == [16000, 3200, 0, 0]
    assert batch.valid.tolist() == [True, True, True, False]
    assert batch.audio.shape == (4, 2, 16000)
    assert batch.audio[1, :, :3200].any()
    assert not batch.audio[1, :, 3200:].any()
    assert not batch.audio[2:].any()
