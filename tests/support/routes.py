"""Holds every route to the straight read on one thread, in files with losses too."""

import contextlib
import math
import pickle
import tempfile
import warnings
import zlib
from collections import Counter, deque
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
import pytest

import surereel


class Shown(NamedTuple):
    pts: float
    digest: tuple
    damaged: bool


class Outcome(NamedTuple):
    frames: list  # a Shown for each of the Video's numbers, or None where the picture is lost
    warnings: list  # those of the straight read

    @property
    def digests(self):
        return [frame and frame.digest for frame in self.frames]

    @property
    def lost(self):
        return [index for index, frame in enumerate(self.frames) if frame is None]


def digest_of(picture):
    return (*picture.shape, zlib.crc32(np.ascontiguousarray(picture)))


@contextlib.contextmanager
def video_warnings():
    """Gives a list that, after the block, holds the messages of its VideoWarnings."""
    messages = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield messages
    messages += [str(each.message) for each in caught if each.category is surereel.VideoWarning]


def shown_by(reader):
    return [Shown(f["pts"], digest_of(f["data"]), bool(f["damaged"])) for f in reader]


def straight(src, threads=1, **options):
    options = {"output": "numpy", "on_damage": "warn", **options}
    return shown_by(surereel.VideoReader(src, num_threads=threads, **options))


def digests_of(src, **options):
    return [frame.digest for frame in straight(src, **options)]


def fetch(video, indices):
    """A Shown for each index, or all None if one of them is lost."""
    try:
        frames = video.frames(indices)
    except surereel.DamageError:
        return [None] * len(indices)
    assert frames.index.tolist() == list(indices)
    return _shown_in(frames.pts, frames.data, frames.damaged)


def one_by_one(video):
    return [fetch(video, [index])[0] for index in range(len(video))]


def _shown_in(times, pictures, flags):
    return list(map(Shown, times.tolist(), map(digest_of, pictures), flags.tolist()))


class _Judge:
    """Remembers the first unflagged picture at each number, and holds later ones to it."""

    def __init__(self, times, frames, keyframes, intact):
        self.times, self.intact = times, intact
        # Every route must give the GOPs in which the straight read found nothing wrong.
        self.due = set()
        for first, end in pairwise([*keyframes, len(frames)]):
            if all(frame and not frame.damaged for frame in frames[first:end]):
                self.due.update(range(first, end))
        self.kept = [index for index, frame in enumerate(frames) if frame]
        self.known = {}
        self.check("the straight read", range(len(frames)), frames)

    def check(self, route, indices, frames):
        for index, frame in zip(indices, frames, strict=True):
            where = f"{route}, frame {index}"
            assert not frame or frame.pts == self.times[index], f"{where}: the time is {frame.pts}"
            if not frame or frame.damaged:
                assert not self.intact, f"{where} is intact, but {'flagged' if frame else 'lost'}"
                # One lost frame makes a whole request raise.
                excused = index not in self.due or not (frame or self.due >= set(indices))
                assert excused, f"{where} is in an intact GOP, but {'flagged' if frame else 'lost'}"
                continue
            other, digest = self.known.setdefault(index, (route, frame.digest))
            assert frame.digest == digest, f"{where} is unflagged, and differs from {other}"

    def check_reader(self, route, frames, wanted):
        """A reader gives no numbers, so where it may lose more its frames are placed by time."""
        if self.intact:
            assert len(frames) == len(wanted), f"{route} gives {len(frames)}, not {len(wanted)}"
            return self.check(route, wanted, frames)
        counts = Counter(self.times)
        for frame in frames:
            assert frame.pts in counts, f"{route}: a Video has no frame at {frame.pts}"
            if counts[frame.pts] == 1:
                self.check(route, [self.times.index(frame.pts)], [frame])
        given = {frame.pts for frame in frames}
        reached = max(given) if len(frames) >= len(wanted) > 0 else math.inf
        for index in self.due.intersection(wanted):
            time = self.times[index]
            assert time in given or time > reached, f"{route} passes over intact frame {index}"


def _numbered(read, times, forward):
    """The straight read by a Video's numbers, with None for what it loses."""
    if len(read) == len(forward) - forward.count(None):
        remaining = iter(read)
        return [frame and next(remaining) for frame in forward]
    # What FFmpeg makes of damage depends on its past, so one route may lose what another flags.
    frames, remaining = [], deque(read)
    for index, (time, frame) in enumerate(zip(times, forward)):
        frames.append(remaining.popleft() if remaining and remaining[0].pts == time else None)
        harms = {not each or each.damaged for each in (frame, frames[-1])}
        assert len(harms) == 1, f"frame {index} is intact in only one of a Video and a reader"
    assert not remaining, f"a Video has no frame at {remaining[0].pts}"
    return frames


def assert_routes_agree(src, rng, *, intact=False, least_intact=1, **options):
    """Return the straight read's Outcome. An `intact` file must give no flag, loss or warning.

    Any other must have so many frames in intact GOPs, lest it pass by giving nothing.
    """
    with video_warnings() as warned:
        read = straight(src, **options)
    options |= {"output": "numpy", "on_damage": "warn"}
    with video_warnings() as later:
        video = surereel.Video(src, num_threads=1, **options)
        forward = one_by_one(video)
        frames = _numbered(read, video.pts.tolist(), forward)
        lost = [index for index, frame in enumerate(forward) if frame is None]
        judge = _Judge(video.pts.tolist(), frames, video.keyframes.tolist(), intact)
        assert intact or len(judge.due) >= least_intact, "too few GOPs are intact"
        judge.check("a Video going forward", range(len(video)), forward)
        harmed = len(read) < len(frames) or any(frame.damaged for frame in read)
        if harmed:
            assert warned, f"the reader does not warn; lost frames: {lost}"
            for threads in (1, 3):
                reader = surereel.VideoReader(src, num_threads=threads, **_strict(options))
                with pytest.raises(surereel.DamageError):
                    list(reader)
        for routes in (_readers, _videos, _stored_indexes, _loader):
            routes(src, rng, judge, options)
        _read_video(src, judge, options, lost)
    assert not (intact and warned + later), f"an intact file warns: {(warned + later)[0]}"
    return Outcome(frames, warned)


def _strict(options):
    return {name: value for name, value in options.items() if name != "on_damage"}


def _readers(src, rng, judge, options):
    threads = rng.randint(2, 5)
    frames = shown_by(surereel.VideoReader(src, num_threads=threads, **options))
    judge.check_reader(f"a reader on {threads} threads", frames, judge.kept)
    for threads in (1, 3):
        reader = surereel.VideoReader(src, num_threads=threads, **options)
        for time in rng.choices(judge.times, k=3):
            route = f"a reader on {threads} threads after seek({time})"
            frames = shown_by(islice(reader.seek(time), 4))
            assert all(frame.pts >= time for frame in frames), f"{route} lands early"
            judge.check_reader(route, frames, [i for i in judge.kept if judge.times[i] >= time][:4])
    stride = rng.randint(2, 5)
    reader = surereel.VideoReader(src, num_threads=rng.choice([1, 3]), **options)
    batches = reader.batches(rng.randint(1, 9), stride=stride)
    frames = [frame for each in batches for frame in _shown_in(each.pts, each.data, each.damaged)]
    wanted = [index for index in judge.kept if index % stride == 0]
    judge.check_reader(f"batches with stride {stride}", frames, wanted if judge.intact else [])


def _videos(src, rng, judge, options):
    count = len(judge.times)
    some = rng.sample(range(count), min(count, 24))
    for index in some[:6]:
        video = surereel.Video(src, num_threads=rng.choice([1, 3]), **options)
        judge.check("a new Video", [index], fetch(video, [index]))
    caches = rng.sample([0, rng.choice([200_000, None])], 2)
    for threads, cache_bytes in zip((1, rng.randint(2, 5)), caches):
        video = surereel.Video(src, num_threads=threads, cache_bytes=cache_bytes, **options)
        assert video.pts.tolist() == judge.times, f"the times differ on {threads} threads"
        last = rng.randrange(count)
        manners = {
            "shuffled": [[index] for index in rng.sample(some, len(some) // 2)],
            "backwards": [[index] for index in range(last, -1, -1)[:12]],
            "batched": [rng.choices(range(count), k=8), list(range(last, count, 2))],
            "whole": [judge.kept, sorted(judge.due)],
        }
        for manner in rng.sample(list(manners), len(manners)):
            route = f"a Video {manner} on {threads} threads with cache_bytes={cache_bytes}"
            for request in manners[manner]:
                judge.check(route, request, fetch(video, request))


def _stored_indexes(src, rng, judge, options):
    with tempfile.TemporaryDirectory() as cache:
        first = surereel.Video(src, index_cache=cache, **options)
        videos = {
            "a Video from index_cache": surereel.Video(src, index_cache=cache, **options),
            "a pickled Video": pickle.loads(pickle.dumps(first)),
        }
    for route, video in videos.items():
        assert video.pts.tolist() == judge.times, f"{route} has other times"
        for index in rng.choices(range(len(video)), k=6):
            judge.check(route, [index], fetch(video, [index]))


def _loader(src, rng, judge, options):
    loader = surereel.ClipLoader(
        [src, src],
        frames=4,
        stride=rng.randint(1, 5),
        clips=3,
        batch_size=3,
        seed=rng.randrange(1000),
        num_threads=rng.randint(1, 3),
        on_short="repeat_last",
        on_error="raise" if judge.intact else "skip",
        **options,
    )
    for batch in loader:
        for clip in np.flatnonzero(batch.valid):
            frames = _shown_in(batch.pts[clip], batch.data[clip], batch.damaged[clip])
            judge.check("a loader", batch.index[clip].tolist(), frames)
    for entry in loader.skipped:
        assert isinstance(entry.error, surereel.DamageError), f"a loader skips: {entry.error}"


def _read_video(src, judge, options, lost):
    """It gives no flags, so it is left to raise."""
    try:
        pictures, _, _ = surereel.read_video(src, output_format="TCHW", **_strict(options))
    except surereel.DamageError:
        assert not judge.intact, "read_video finds damage in an intact file"
        return
    assert not lost, f"read_video does not report the loss of {lost}"
    assert len(pictures) == len(judge.times), f"read_video gives {len(pictures)} frames"
    frames = [Shown(time, digest_of(each), False) for time, each in zip(judge.times, pictures)]
    judge.check("read_video", range(len(frames)), frames)
