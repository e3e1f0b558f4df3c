"""Audio for tests. It is a rising tone, so that a stretch of it shows its own time."""

import functools

import numpy as np
import pytest

from clips import H264, encode, ffmpeg

TONE = "0.4*sin(2*PI*(200+10*t)*t)"


def tone_at(seconds):
    return 0.4 * np.sin(2 * np.pi * (200 + 10 * seconds) * seconds)


def tone_input(seconds, rate=48000):
    """Arguments for ffmpeg. The left channel is the tone, and the right is noise."""
    return f"-f lavfi -i 'aevalsrc={TONE}|0.2*random(0)-0.1:s={rate}:d={seconds}'"


@functools.cache
def _encoders():
    return ffmpeg("-encoders").decode().split()


def need_encoder(name):
    if name not in _encoders():
        pytest.skip(f"the ffmpeg program has no {name}")


def record(path, codec, seconds=3, rate=48000, options=""):
    need_encoder(codec)
    ffmpeg(tone_input(seconds, rate), f"-c:a {codec} {options}", path)
    return path


def film(path, options=f"{H264} -c:a aac", frames=75, fps=25, rate=48000, **more):
    """Numbered pictures with the tone."""
    inputs = tone_input(frames / fps, rate)
    return encode(path, options, frames=frames, fps=fps, inputs=inputs, **more)


def decoded_by_ffmpeg(path, options="", channels=2):
    raw = ffmpeg("-i", path, f"-vn {options} -f f32le -")
    return np.frombuffer(raw, np.float32).reshape(-1, channels).T


def lag(samples, start, rate, most=0.05):
    """How many seconds later than `start` the tone in these samples really is."""
    reach = round(most * rate)
    tone = tone_at(start + np.arange(-reach, len(samples) + reach) / rate)
    size = len(tone) + len(samples)
    spectrum = np.fft.rfft(tone, size) * np.conj(np.fft.rfft(np.asarray(samples), size))
    match = np.fft.irfft(spectrum, size)[: 2 * reach + 1]
    assert match.max() > 0.07 * len(samples), "this is not the tone of that time"
    energy = np.cumsum(np.append(0, tone**2))
    error = energy[len(samples) :] - energy[: -len(samples)] - 2 * match
    return (int(error.argmin()) - reach) / rate
