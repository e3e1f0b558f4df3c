"""Other decoders, each used as its own manual says."""

from __future__ import annotations

import json
import re
import subprocess
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from adapters import Adapter, Frame
from barcode import Image


def first(items: Iterable[Any]) -> Any:
    for item in items:
        return item
    raise EOFError("no frame returned")


class FfmpegCli(Adapter):
    """FFmpeg's own start-to-end decode, to confirm the cases themselves."""

    def frames(self) -> Iterator[Frame]:
        source = f"file:{self.path}"
        decode = "-map 0:V:0 -fps_mode passthrough -pix_fmt rgb24 -c:v ppm -f image2pipe -"
        data = self._run("ffmpeg", "-threads", "1", "-i", source, *decode.split())
        probe = "-select_streams V:0 -of json -show_entries frame=best_effort_timestamp_time"
        report = self._run("ffprobe", *probe.split(), source)
        times = (f.get("best_effort_timestamp_time") for f in json.loads(report)["frames"])
        ppm, position = re.compile(rb"P6\n(\d+) (\d+)\n255\n"), 0
        while header := ppm.match(data, position):
            width, height = map(int, header.groups())
            pixels = np.frombuffer(data, np.uint8, width * height * 3, header.end())
            position = header.end() + pixels.size
            time = next(times, None)
            yield pixels.reshape(height, width, 3), None if time is None else float(time)

    @staticmethod
    def _run(program: str, *arguments: str) -> bytes:
        command = [program, "-v", "error", *arguments]
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=10, check=True
        ).stdout


class TorchcodecExact(Adapter):
    modules = ("torchcodec.decoders",)
    seek_mode = "exact"

    def __init__(self, path: str) -> None:
        from torchcodec.decoders import VideoDecoder

        self.decoder = VideoDecoder(path, seek_mode=self.seek_mode, dimension_order="NHWC")

    def count(self) -> int:
        return len(self.decoder)

    def frames(self) -> Iterator[Frame]:
        for index in range(len(self.decoder)):
            frame = self.decoder.get_frame_at(index)
            yield frame.data.numpy(), frame.pts_seconds

    def fetch(self, index: int) -> Image:
        return np.asarray(self.decoder[index].numpy())

    def batch(self, indices: list[int]) -> list[Image]:
        return list(self.decoder.get_frames_at(indices).data.numpy())


class TorchcodecApproximate(TorchcodecExact):
    seek_mode = "approximate"


class Decord(Adapter):
    modules = ("decord",)

    def __init__(self, path: str) -> None:
        from decord import VideoReader

        self.reader = VideoReader(path, num_threads=1)

    def count(self) -> int:
        return len(self.reader)

    def frames(self) -> Iterator[Frame]:
        return ((self.reader.next().asnumpy(), None) for _ in range(len(self.reader)))

    def fetch(self, index: int) -> Image:
        return np.asarray(self.reader[index].asnumpy())

    def batch(self, indices: list[int]) -> list[Image]:
        return list(self.reader.get_batch(indices).asnumpy())


class Nelux(Adapter):
    modules = ("torch", "nelux")

    def __init__(self, path: str) -> None:
        from nelux import VideoReader

        self.reader = VideoReader(path, num_threads=1, force_8bit=True)

    def count(self) -> int:
        return len(self.reader)

    def frames(self) -> Iterator[Frame]:
        return ((frame.numpy(), None) for frame in self.reader)

    def fetch(self, index: int) -> Image:
        return np.asarray(self.reader[index])

    def batch(self, indices: list[int]) -> list[Image]:
        return list(self.reader.get_batch(indices).numpy())


class OpenCv(Adapter):
    modules = ("cv2",)

    def __init__(self, path: str) -> None:
        import cv2

        self.cv2 = cv2
        self.capture = cv2.VideoCapture(path, cv2.CAP_FFMPEG)
        if not self.capture.isOpened():
            raise OSError("not opened")

    def count(self) -> int:
        return int(self.capture.get(self.cv2.CAP_PROP_FRAME_COUNT))

    def frames(self) -> Iterator[Frame]:
        while (bgr := self.capture.read()[1]) is not None:
            yield bgr[..., ::-1], self.capture.get(self.cv2.CAP_PROP_POS_MSEC) / 1000

    def fetch(self, index: int) -> Image:
        self.capture.set(self.cv2.CAP_PROP_POS_FRAMES, index)
        return np.asarray(first(image for image, _ in self.frames()))


class PyAv(Adapter):
    """The usual recipe: index to time by the average rate, seek back, decode forward."""

    modules = ("av",)

    def __init__(self, path: str) -> None:
        import av

        self.container = av.open(path)
        self.stream = self.container.streams.best("video")
        self.rate = self.stream.average_rate or self.stream.guessed_rate

    def count(self) -> int:
        return int(self.stream.frames or round((self.container.duration or 0) / 1e6 * self.rate))

    def frames(self) -> Iterator[Frame]:
        for frame in self.container.decode(self.stream):
            yield frame.to_ndarray(format="rgb24"), frame.time

    def fetch(self, index: int) -> Image:
        ticks = 1 / (self.rate * self.stream.time_base)
        target = (self.stream.start_time or 0) + index * ticks
        self.container.seek(round(target), stream=self.stream)
        decoded = self.container.decode(self.stream)
        return np.asarray(
            first(f.to_ndarray(format="rgb24") for f in decoded if f.pts >= target - ticks / 2)
        )


class PyAvIndexed(PyAv):
    """A more careful recipe: list every packet's time first, then seek by that list."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        scan = PyAv(path)
        packets = (p for p in scan.container.demux(scan.stream) if p.size and not p.is_discard)
        self.stamps = sorted(p.dts or 0 if p.pts is None else p.pts for p in packets)

    def count(self) -> int:
        return len(self.stamps)

    def fetch(self, index: int) -> Image:
        target = self.stamps[index]
        self.container.seek(target, stream=self.stream)
        decoded = self.container.decode(self.stream)
        return np.asarray(first(f.to_ndarray(format="rgb24") for f in decoded if f.pts >= target))


class TorchvisionReadVideo(Adapter):
    """Decodes the whole file at once, so it has no count in advance and no seeking."""

    modules = ("torchvision.io", "av")

    def frames(self) -> Iterator[Frame]:
        from torchvision.io import read_video

        return ((image, None) for image in read_video(self.path, pts_unit="sec")[0].numpy())


class TorchvisionReader(Adapter):
    """VideoReader seeks only by time, so it is told each frame's time by a first pass."""

    modules = ("torchvision.io", "av")

    def __init__(self, path: str) -> None:
        from torchvision.io import VideoReader

        self.path = path
        self.reader = VideoReader(path, "video")
        self.times: list[float | None] = []

    def count(self) -> int:
        video = self.reader.get_metadata()["video"]
        return round(float(video["duration"][0] * video["fps"][0]))

    def frames(self) -> Iterator[Frame]:
        for frame in self.reader:
            yield frame["data"].permute(1, 2, 0).numpy(), frame["pts"]

    def fetch(self, index: int) -> Image:
        self.times = self.times or [time for _, time in type(self)(self.path).frames()]
        target = self.times[index] or 0.0
        self.reader.seek(target)
        return np.asarray(first(image for image, time in self.frames() if (time or 0.0) >= target))
