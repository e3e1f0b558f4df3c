"""How surereel and each peer do each piece of work in race_wide.py."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch

from contenders import SIZE, spread

MODEL: dict[str, Any] = {"size": SIZE, "dtype": "float32", "mean": 0.45, "std": 0.225}
Work = Callable[[str], int]  # takes the input, and says how much it delivered
Field = dict[str, Work]  # the first is ours


def for_model(frames: Any) -> int:
    frames = torch.nn.functional.interpolate(frames, SIZE, mode="bilinear", antialias=True)
    return len(frames.float().sub_(115).div_(57))


def ours(name: str) -> Any:
    import surereel

    return getattr(surereel, name)


def video(path: Any, **options: Any) -> Any:
    return ours("Video")(path, num_threads=1, **options)


def torchcodec(path: str, mode: str = "exact") -> Any:
    from torchcodec.decoders import VideoDecoder

    return VideoDecoder(path, seek_mode=mode, num_ffmpeg_threads=1)


def facade(path: str) -> Any:
    from surereel.compat.torchcodec.decoders import VideoDecoder

    return VideoDecoder(path, num_ffmpeg_threads=1)


def decord(path: str, module: str = "decord") -> Any:
    return __import__(module, fromlist=["VideoReader"]).VideoReader(path, num_threads=1)


def opencv(path: str, every: int = 1) -> Any:
    import cv2

    cv2.setNumThreads(1)
    capture, number = cv2.VideoCapture(path, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1]), 0
    while capture.grab():
        if number % every == 0:
            yield torch.from_numpy(cv2.cvtColor(capture.retrieve()[1], cv2.COLOR_BGR2RGB))
        number += 1


def shell(*words: Any) -> int:
    subprocess.run([str(word) for word in words], check=True, capture_output=True)
    return 1


def scratch(name: str) -> str:
    Path(path := f"{tempfile.gettempdir()}/surereel-race-{os.getpid()}-{name}").unlink(
        missing_ok=True
    )
    return path


def count(frames: Any) -> int:
    return sum(1 for _ in frames)


STREAM: Field = {
    "surereel": lambda p: count(ours("VideoReader")(p, num_threads=1)),
    "torchcodec": lambda p: count(torchcodec(p)),
    "opencv": lambda p: count(opencv(p)),
}
MODEL_READY: Field = {
    "surereel": lambda p: count(ours("VideoReader")(p, num_threads=1, **MODEL)),
    "torchcodec": lambda p: sum(for_model(frame[None]) for frame in torchcodec(p)),
    "opencv": lambda p: sum(for_model(frame.permute(2, 0, 1)[None]) for frame in opencv(p)),
}
TONE_MAPPED: Field = {  # the peers do not map tones, so they do less
    "surereel": lambda p: count(ours("VideoReader")(p, num_threads=1, tone_map=True)),
    "torchcodec": STREAM["torchcodec"],
    "opencv": STREAM["opencv"],
}


def take(decoder: Any) -> int:
    return len(decoder.get_frames_at(spread(len(decoder), 8)).data)


def take_batch(reader: Any) -> int:
    return len(reader.get_batch(spread(len(reader), 8)).asnumpy())


SAMPLE: Field = {
    "surereel": lambda p: len(video(p).sample(8).data),
    "torchcodec": lambda p: take(torchcodec(p)),
    "torchcodec~": lambda p: take(torchcodec(p, "approximate")),
    "decord": lambda p: take_batch(decord(p)),
}
SEEK: Field = {
    "surereel": lambda p: next(ours("VideoReader")(p, num_threads=1).seek(250))["data"].ndim,
    "torchcodec~": lambda p: torchcodec(p, "approximate").get_frame_played_at(250).data.ndim,
}
ITERATE: Field = {"surereel": lambda p: count(video(p)), "torchcodec": STREAM["torchcodec"]}
FACADE_ITERATE: Field = {"surereel": lambda p: count(facade(p)), "torchcodec": STREAM["torchcodec"]}
FACADE_SAMPLE: Field = {**SAMPLE, "surereel": lambda p: take(facade(p))}
DECORD_SAMPLE: Field = {
    **SAMPLE,
    "surereel": lambda p: take_batch(decord(p, "surereel.compat.decord")),
}
EVERY_FIFTH: Field = {
    "surereel": lambda p: count(map(video(p).__getitem__, range(0, 3000, 5))),
    "torchcodec": lambda p: count(map(torchcodec(p, "approximate").__getitem__, range(0, 3000, 5))),
}


def pictures(folder: str) -> list[str]:
    return sorted(map(str, Path(folder).iterdir()), key=lambda name: int(Path(name).stem))


def imread(name: str) -> Any:
    import cv2

    cv2.setNumThreads(1)
    return torch.from_numpy(cv2.imread(name, cv2.IMREAD_COLOR_RGB)).permute(2, 0, 1)


IMAGES: Field = {
    "surereel": lambda p: count(video(ours("Images")(p))),
    "opencv": lambda p: count(map(imread, pictures(p))),
}
IMAGES_FOR_MODEL: Field = {
    "surereel": lambda p: count(video(ours("Images")(p), **MODEL)),
    "opencv": lambda p: sum(for_model(imread(name)[None]) for name in pictures(p)),
}


def sound(start: float | None = None, stop: float | None = None, **to: int) -> Field:
    def peer(path: str) -> int:
        from torchcodec.decoders import AudioDecoder

        decoder = AudioDecoder(
            path, sample_rate=to.get("sample_rate"), num_channels=to.get("channels")
        )
        got = decoder.get_samples_played_in_range(start or 0, stop)
        return round(float(got.data.shape[1] / got.sample_rate / 10))

    def own(path: str) -> int:
        data, rate = ours("read_audio")(path, start=start, stop=stop, **to)
        return round(float(data.shape[1] / rate / 10))

    return {"surereel": own, "torchcodec": peer}


def clips_with_sound(path: str) -> int:
    rows = [ours("Clip")(path, at, at + 2) for at in range(100, 1700, 100)]
    loader = ours("ClipLoader")(
        rows,
        frames=8,
        whole_video=True,
        batch_size=4,
        num_threads=1,
        audio={"sample_rate": 16000, "channels": 1},
        **MODEL,
    )
    return sum(batch.data.shape[0] for batch in loader)


def peer_clips_with_sound(path: str) -> int:
    from torchcodec.decoders import AudioDecoder

    frames, samples = (
        torchcodec(path, "approximate"),
        AudioDecoder(path, sample_rate=16000, num_channels=1),
    )
    for at in range(100, 1700, 100):
        for_model(frames.get_frames_played_at([at + (i + 0.5) / 4 for i in range(8)]).data)
        samples.get_samples_played_in_range(at, at + 2)
    return 16


def many_files(path: str) -> int:
    """One clip from each of 24 files, so that nothing is shared."""
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{folder}/{i}{Path(path).suffix}" for i in range(24)]
        data = Path(path).read_bytes()
        for name in names:
            Path(name).write_bytes(data)
        loader = ours("ClipLoader")(names, frames=8, stride=2, batch_size=8, num_threads=1, **MODEL)
        return sum(batch.data.shape[0] for batch in loader)


def peer_many_files(path: str, mode: str) -> int:
    for item in range(24):
        decoder = torchcodec(path, mode)
        start = item * 7919 % (len(decoder) - 16)
        for_model(decoder.get_frames_in_range(start, start + 16, 2).data)
    return 24


LOADER: Field = {
    "surereel": many_files,
    "torchcodec": partial(peer_many_files, mode="exact"),
    "torchcodec~": partial(peer_many_files, mode="approximate"),
}
FAST = {"preset": "ultrafast", "crf": "23"}


def write(path: str) -> int:
    frames = video(path)[:]
    with ours("VideoWriter")(scratch("written.mp4"), 30, options=FAST, num_threads=1) as writer:
        writer.write(frames)
    return len(frames)


def peer_write(path: str) -> int:
    from torchcodec.encoders import VideoEncoder

    frames = video(path)[:]
    VideoEncoder(frames, frame_rate=30).to_file(
        scratch("written.mp4"), crf=23, preset="ultrafast", extra_options={"threads": 1}
    )
    return len(frames)


COMMAND = (sys.executable, "-m", "surereel")
CUT: Field = {
    "surereel": lambda p: shell(
        *COMMAND, "cut", p, scratch("cut.mp4"), "--start", 1500, "--stop", 1505
    ),
    "ffmpeg": lambda p: shell(
        "ffmpeg",
        "-ss",
        1500,
        "-i",
        p,
        "-t",
        5,
        "-preset",
        "veryfast",
        "-crf",
        17,
        scratch("cut.mp4"),
    ),
}
INFO: Field = {
    "surereel": lambda p: shell(*COMMAND, "info", p),
    "ffprobe": lambda p: shell(
        "ffprobe", "-count_packets", "-select_streams", "v", "-show_streams", p
    ),
}
COLD_START: Field = {
    "surereel": lambda p: shell(
        sys.executable, "-c", f"import surereel; surereel.Video({p!r}, output='numpy')[0]"
    ),
    "opencv": lambda p: shell(sys.executable, "-c", f"import cv2; cv2.VideoCapture({p!r}).read()"),
}
SPEECH = {"sample_rate": 16000, "channels": 1}
WITH_SOUND: Field = {"surereel": clips_with_sound, "torchcodec~": peer_clips_with_sound}


def excerpt(path: str) -> int:
    return round(len(ours("read_video")(path, 500, 504, pts_unit="sec", num_threads=1)[0]) / 10)


def peer_excerpt(path: str) -> int:
    sound(500, 504)["torchcodec"](path)
    return round(
        len(torchcodec(path, "approximate").get_frames_played_in_range(500, 504).data) / 10
    )


def every_tenth(path: str) -> int:
    batches = ours("VideoReader")(path, num_threads=1).batches(16, stride=10)
    return sum(len(batch.data) for batch in batches)


def ffmpeg(*words: Any) -> int:
    return shell("ffmpeg", "-filter_threads", 1, *words, "-an", "-f", "null", "-")


def ffmpeg_sample(path: str) -> int:
    """One process, with an input for each of eight moments of half an hour."""
    inputs = [word for at in spread(1800, 8) for word in ("-threads", 1, "-ss", at, "-i", path)]
    firsts = "".join(f"[{i}:v]trim=end_frame=1[{i}];" for i in range(8))
    joined = "".join(f"[{i}]" for i in range(8)) + "concat=8,format=rgb24"
    return ffmpeg(*inputs, "-filter_complex", firsts + joined)


READ_VIDEO: Field = {"surereel": excerpt, "torchcodec~": peer_excerpt}
EVERY_TENTH: Field = {"surereel": every_tenth, "opencv": lambda p: count(opencv(p, 10))}
AUDIT: Field = {
    "surereel": lambda p: shell(*COMMAND, "audit", p),
    "ffmpeg": lambda p: ffmpeg("-threads", 1, "-i", p),
}
CPP_STREAM: Field = {
    "surereel": lambda p: shell("read_frames", "stream", p),
    "ffmpeg": lambda p: ffmpeg("-threads", 1, "-i", p, "-vf", "format=rgb24"),
}
CPP_MODEL: Field = {
    "surereel": lambda p: shell("read_frames", "model", p),
    "ffmpeg": lambda p: ffmpeg(
        "-threads", 1, "-i", p, "-vf", "scale=224:224:flags=bilinear,format=gbrpf32le"
    ),
}
CPP_SAMPLE: Field = {
    "surereel": lambda p: shell("read_frames", "sample", p),
    "ffmpeg": ffmpeg_sample,
}
