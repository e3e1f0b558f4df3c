"""Whole jobs for race.py. In these a contender's `count` is the length of its clip.

A peer's loader is a DataLoader whose workers keep their decoders open. Only torchcodec runs them,
since it was the fastest peer in each.
"""

import functools
import random
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import contenders
from contenders import BATCH, CLIP_FRAMES, CLIP_STRIDE, CLIPS, Contender, for_model, spread

FPS, SEGMENT, STEPS = 30, 120, 256
#: The frames of each camera, counted from the start of a step.
CAMERAS = {"top": (0, 3), "wrist": (10, 13)}
STEP_SPAN = 14


def starts(length: int, span: int, count: int) -> list[int]:
    return random.Random(0).choices(range(length - span), k=count)


def copy_of(path: str) -> str:
    return path.removesuffix(".mp4") + ".prepared.mp4"


def frames_in(loader: Any) -> int:
    return sum(
        int(part.valid.sum()) * part.data.shape[1]
        for batch in loader
        for part in (batch.values() if isinstance(batch, dict) else [batch])
    )


class Rows:
    def __init__(self, places: list[int], read: Callable[[int], Any]) -> None:
        self.places, self.read = places, read

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, item: int) -> Any:
        return self.read(self.places[item])


class PeerJobs(Contender):
    def through_workers(self, span: int, count: int, picks: Sequence[Sequence[int]]) -> int:
        from torch.utils.data import DataLoader

        workers, self.threads = self.threads, 1
        video = functools.cache(lambda _camera: self.load()[0])

        def read(start: int) -> list[Any]:
            wanted = enumerate([start + offset for offset in pick] for pick in picks)
            return [for_model(self.fetch(video(camera), frames)) for camera, frames in wanted]

        rows: Any = Rows(starts(self.count, span, count), read)
        batches = DataLoader(rows, BATCH, num_workers=workers, multiprocessing_context="fork")
        return sum(clips.shape[0] * clips.shape[1] for batch in batches for clips in batch)

    def segments(self) -> int:
        return self.through_workers(SEGMENT, CLIPS, [spread(SEGMENT, CLIP_FRAMES)])

    def cameras(self) -> int:
        return self.through_workers(STEP_SPAN, STEPS, list(CAMERAS.values()))

    kept = cameras

    def cheap(self) -> int:
        span = CLIP_FRAMES * CLIP_STRIDE
        return self.through_workers(span, CLIPS, [range(0, span, CLIP_STRIDE)])

    prepared = cheap

    def copy(self) -> int:
        self.path = copy_of(self.path)
        return self.cheap()

    def remote(self) -> int:
        return self.sample()


class Surereel(contenders.Surereel):
    #: It outlives a round, so only the first round is a first epoch.
    keeping: ClassVar[Any] = None

    def loader_of(self, rows: list[Any], **options: Any) -> Any:
        from surereel import ClipLoader

        options = {"batch_size": BATCH, "num_threads": self.threads, **self.picture, **options}
        return ClipLoader(rows, **options)

    def batches(self, rows: list[Any], **options: Any) -> int:
        return frames_in(self.loader_of(rows, **options))

    def segments(self) -> int:
        from surereel import Clip

        firsts = (first - 0.5 for first in starts(self.count, SEGMENT, CLIPS))
        rows = [Clip(self.path, first / FPS, (first + SEGMENT) / FPS) for first in firsts]
        return self.batches(rows, frames=CLIP_FRAMES, whole_video=True, start="center")

    def steps(self) -> list[Any]:
        from surereel import Clip

        def step(start: int) -> dict[str, Clip]:
            times = {name: [(start + i) / FPS for i in pick] for name, pick in CAMERAS.items()}
            return {name: Clip(self.path, times=times[name]) for name in CAMERAS}

        return [step(start) for start in starts(self.count, STEP_SPAN, STEPS)]

    def cameras(self) -> int:
        return self.batches(self.steps())

    def kept(self) -> int:
        if Surereel.keeping is None:
            Surereel.keeping = self.loader_of(self.steps(), keep_bytes=1 << 30, shuffle=True)
        return frames_in(Surereel.keeping)

    def clips(self, path: str, **options: Any) -> int:
        return self.batches([path] * CLIPS, frames=CLIP_FRAMES, stride=CLIP_STRIDE, **options)

    def cheap(self) -> int:
        return self.clips(self.path, tolerance=2.5)

    def prepared(self) -> int:
        return self.clips(copy_of(self.path))

    copy = prepared

    def remote(self) -> int:
        return self.sample()


class Torchcodec(contenders.Torchcodec, PeerJobs):
    pass


class TorchcodecApproximate(contenders.TorchcodecApproximate, PeerJobs):
    pass


CONTENDERS: dict[str, type[Contender]] = {
    **contenders.CONTENDERS,
    "surereel": Surereel,
    "torchcodec": Torchcodec,
    "torchcodec~": TorchcodecApproximate,
}
