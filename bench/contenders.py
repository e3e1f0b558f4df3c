"""How each decoder does each piece of work in race.py."""

import random
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

SIZE = (224, 224)
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
CLIP_FRAMES, CLIP_STRIDE, CLIPS, BATCH = 8, 4, 96, 8


def spread(total: int, count: int) -> list[int]:
    return [int((i + 0.5) * total / count) for i in range(count)]


def for_model(frames: Any, *, resize: bool = True) -> Any:
    """What a user does in torch with uint8 frames of shape (N, 3, H, W)."""
    import torch

    if resize:
        frames = torch.nn.functional.interpolate(frames, SIZE, mode="bilinear", antialias=True)
    mean, std = (torch.tensor(v).view(3, 1, 1) * 255 for v in (MEAN, STD))
    return frames.float().sub_(mean).div_(std)


class Contender:
    """Each piece of work returns how many frames it delivered."""

    module = ""

    def __init__(self, path: str, threads: int, count: int) -> None:
        self.path, self.threads, self.count = path, threads, count

    def open(self) -> int:
        return int(self.load()[1] > 0)

    def load(self) -> tuple[Any, int]:
        """An open video and its length."""
        raise NotImplementedError

    def frames(self) -> Iterator[Any]:
        """Every frame as a (3, H, W) tensor."""
        raise NotImplementedError

    def fetch(self, video: Any, indices: Sequence[int]) -> Any:
        """An (N, 3, H, W) tensor."""
        raise NotImplementedError

    def stream(self) -> int:
        return sum(1 for _ in self.frames())

    def model(self) -> int:
        return sum(len(for_model(frame[None])) for frame in self.frames())

    def sample(self) -> int:
        video, total = self.load()
        return len(self.fetch(video, spread(total, self.count)))

    def loose(self) -> int:
        """Frames within 2.5 s of evenly spread times; no peer can make use of the slack."""
        return self.sample()

    def backwards(self) -> int:
        video, total = self.load()
        return sum(len(self.fetch(video, [total - 1 - i])) for i in range(self.count))

    def scatter(self) -> int:
        video, total = self.load()
        indices = random.Random(0).choices(range(total), k=self.count)
        return sum(len(self.fetch(video, [i])) for i in indices)

    def __len__(self) -> int:
        return CLIPS

    def __getitem__(self, item: int) -> Any:
        video, total = self.load()
        span = CLIP_FRAMES * CLIP_STRIDE
        start = random.Random(item).randrange(total - span)
        return for_model(self.fetch(video, range(start, start + span, CLIP_STRIDE)))

    def loader(self) -> int:
        from torch.utils.data import DataLoader

        workers, self.threads = self.threads, 1
        dataset: Any = self
        batches = DataLoader(dataset, BATCH, num_workers=workers, multiprocessing_context="fork")
        return sum(batch.shape[0] * batch.shape[1] for batch in batches)


class Surereel(Contender):
    module = "surereel"
    picture: ClassVar[dict[str, Any]] = {"size": SIZE, "dtype": "float32", "mean": MEAN, "std": STD}

    def load(self) -> tuple[Any, int]:
        from surereel import Video

        video = Video(self.path, num_threads=self.threads)
        return video, len(video)

    def frames(self, **picture: Any) -> Iterator[Any]:
        from surereel import VideoReader

        return (f["data"] for f in VideoReader(self.path, num_threads=self.threads, **picture))

    def fetch(self, video: Any, indices: Sequence[int]) -> Any:
        return video.frames(list(indices)).data

    def model(self) -> int:
        return sum(1 for _ in self.frames(**self.picture))

    def loose(self) -> int:
        return len(self.load()[0].sample(self.count, tolerance=2.5).data)

    def loader(self) -> int:
        from surereel import ClipLoader

        batches = ClipLoader(
            [self.path] * CLIPS,
            frames=CLIP_FRAMES,
            stride=CLIP_STRIDE,
            batch_size=BATCH,
            num_threads=self.threads,
            **self.picture,
        )
        return sum(batch.data.shape[0] * batch.data.shape[1] for batch in batches)


class Torchcodec(Contender):
    module, seek_mode = "torchcodec", "exact"

    def load(self) -> tuple[Any, int]:
        from torchcodec.decoders import VideoDecoder

        video = VideoDecoder(self.path, seek_mode=self.seek_mode, num_ffmpeg_threads=self.threads)
        return video, len(video)

    def frames(self) -> Iterator[Any]:
        yield from self.load()[0]

    def fetch(self, video: Any, indices: Sequence[int]) -> Any:
        return video.get_frames_at(list(indices)).data


class TorchcodecApproximate(Torchcodec):
    seek_mode = "approximate"


class Decord(Contender):
    module = "decord"

    def load(self) -> tuple[Any, int]:
        import decord

        decord.bridge.set_bridge("torch")
        video = decord.VideoReader(self.path, num_threads=self.threads)
        return video, len(video)

    def frames(self) -> Iterator[Any]:
        video, total = self.load()
        return (video.next().permute(2, 0, 1) for _ in range(total))

    def fetch(self, video: Any, indices: Sequence[int]) -> Any:
        return video.get_batch(list(indices)).permute(0, 3, 1, 2)


class Nelux(Contender):
    module, seek_mode = "nelux", "exact"

    def reader(self, **options: Any) -> Any:
        from nelux import VideoReader

        options["convert_workers"] = 0 if self.threads == 1 else self.threads
        return VideoReader(self.path, num_threads=self.threads, seek_mode=self.seek_mode, **options)

    def load(self) -> tuple[Any, int]:
        video = self.reader()
        return video, len(video)

    def frames(self, **options: Any) -> Iterator[Any]:
        return (frame.permute(2, 0, 1) for frame in self.reader(**options))

    def fetch(self, video: Any, indices: Sequence[int]) -> Any:
        return video.get_batch(list(indices)).permute(0, 3, 1, 2)

    def model(self) -> int:
        return sum(len(for_model(frame[None], resize=False)) for frame in self.frames(resize=SIZE))


class NeluxApproximate(Nelux):
    seek_mode = "approximate"


class OpenCv(Contender):
    module = "cv2"

    def frames(self) -> Iterator[Any]:
        import cv2
        import torch

        cv2.setNumThreads(self.threads)
        capture = cv2.VideoCapture(
            self.path, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, self.threads]
        )
        while (bgr := capture.read()[1]) is not None:
            yield torch.from_numpy(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)).permute(2, 0, 1)


class PyAv(Contender):
    module = "av"

    def decoded(self) -> Iterator[Any]:
        import av

        with av.open(self.path) as container:
            stream = container.streams.video[0]
            stream.thread_type, stream.thread_count = "AUTO", self.threads
            yield from container.decode(stream)

    def frames(self, *size: int) -> Iterator[Any]:
        import torch
        from av.video.reformatter import VideoReformatter

        convert = VideoReformatter()
        for frame in self.decoded():
            rgb = convert.reformat(frame, *size, format="rgb24").to_ndarray()
            yield torch.from_numpy(rgb).permute(2, 0, 1)

    def model(self) -> int:
        return sum(len(for_model(frame[None], resize=False)) for frame in self.frames(*SIZE))


class BareDecode(PyAv):
    def stream(self) -> int:
        return sum(1 for _ in self.decoded())

    model = stream


CONTENDERS: dict[str, type[Contender]] = {
    "surereel": Surereel,
    "torchcodec": Torchcodec,
    "torchcodec~": TorchcodecApproximate,
    "decord": Decord,
    "nelux": Nelux,
    "nelux~": NeluxApproximate,
    "opencv": OpenCv,
    "pyav": PyAv,
    "bare": BareDecode,
}
