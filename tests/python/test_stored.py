"""What earlier releases stored still opens. The files of tests/data/stored are never made again."""

import pickle

import numpy as np
import pytest

import surereel
from clips import CASES, number_of


def load(name):
    return pickle.loads((CASES.parent / "stored" / name).read_bytes())


def test_a_video_and_frames_of_format_1():
    video, frames = load("format_1.pickle")
    assert video[13].shape == (48, 80, 3)
    assert number_of(video[13]) == 13
    assert (frames.index.tolist(), number_of(frames.data[0])) == ([5], 5)


def test_a_loader_and_a_batch_of_format_1():
    loader, batch = load("loader_1.pickle")
    assert (loader.epoch, len(loader)) == (3, 2)
    again = next(iter(loader))
    for field in ("index", "pts", "source", "crop", "flipped", "valid"):
        assert np.array_equal(getattr(again, field), getattr(batch, field))
    assert (batch.labels, batch.audio) == ([None], None)
    assert again.data.shape == batch.data.shape == (1, 2, 48, 80, 3)
    assert [number_of(frame) for frame in batch.data[0]] == batch.index[0].tolist()


def test_a_loader_of_format_2_and_a_clip_and_its_batch_of_format_1():
    loader, clip, batch = load("loader_2.pickle")
    assert (clip.start, clip.stop, clip.frames, clip.label) == (0.2, 0.6, 2, "a label")
    assert (loader.epoch, len(loader), batch.labels) == (3, 1, ["a label"] * 2)
    again = next(iter(loader))
    assert again.index.tolist() == batch.index.tolist()
    assert [[number_of(frame) for frame in clip] for clip in batch.data] == batch.index.tolist()


def test_a_used_iterator_of_format_2_and_the_states_of_samplers(monkeypatch):
    monkeypatch.chdir(CASES)
    loader, states = load("loader_orders_2.pickle")
    assert [batch.labels[0] for batch in loader] == list(range(2, 9))
    for order, state, rest in states.values():
        resumed = surereel.ClipLoader(["h264_plain.mp4"] * 9, frames=1, **order)
        resumed.load_state_dict(state)
        assert [batch.index.tolist() for batch in resumed] == rest


def test_audio_of_format_1():
    audio = load("audio_1.pickle")
    assert isinstance(audio, surereel.Audio)
    assert (audio.data.tolist(), audio.sample_rate, audio.pts) == ([[0, 0.5, -0.5]], 8000, 1.25)


def test_a_byte_range_of_format_1():
    assert load("byte_range_1.pickle") == surereel.ByteRange("shard.tar", 512, 1000)


def test_images_of_format_1():
    images = load("images_1.pickle")
    assert (images.paths, images.fps) == (("/frames/2.jpg", "/frames/10.png"), 12.5)


def test_a_pickle_of_a_later_format_is_refused():
    rebuild, (_, *fields) = load("format_1.pickle")[1].__reduce__()
    with pytest.raises(ValueError, match="format 2; upgrade"):
        rebuild(2, *fields)
