"""Holds every way of asking for frames to the start-to-end decode."""

import pickle

import numpy as np

import surereel


def linear_decode(path, **options):
    frames = list(surereel.VideoReader(path, num_threads=1, output="numpy", **options))
    return np.stack([frame["data"] for frame in frames]), [frame["pts"] for frame in frames]


def requests(count, rng):
    """Lists of indices, in runs that change their manner as callers do."""
    for _ in range(12):
        start, length = rng.randrange(count), rng.randint(1, 12)
        match rng.choice(["forward", "backward", "stride", "singles", "batch", "clip"]):
            case "forward":
                yield from ([i] for i in range(start, min(start + 2 * length, count)))
            case "backward":
                yield from ([i] for i in range(start, max(start - length, -1), -1))
            case "stride":
                yield from ([i] for i in range(start, count, rng.randint(2, 9)))
            case "singles":
                yield from ([rng.randrange(count)] for _ in range(length))
            case "batch":
                yield rng.choices(range(count), k=length)
            case "clip":
                yield list(range(start, count, rng.randint(1, 4)))[:length]


def assert_exact(path, rng):
    """Return the start-to-end decode, having shown that all other routes agree with it."""
    pictures, times = linear_decode(path)
    for threads in (1, rng.randint(2, 5)):
        cache_bytes = rng.choice([0, 200_000, None])
        video = surereel.Video(path, num_threads=threads, cache_bytes=cache_bytes, output="numpy")
        if threads > 1:
            video = pickle.loads(pickle.dumps(video))
        assert video.pts.tolist() == times
        for request in requests(len(pictures), rng):
            assert np.array_equal(video[request], pictures[request]), (threads, request)

    reader = surereel.VideoReader(path, num_threads=rng.randint(1, 3), output="numpy")
    for index in rng.choices(range(len(pictures)), k=4):
        first = times.index(times[index])
        reader.seek(times[index])
        for expected, frame in zip(pictures[first : first + 3], reader):
            assert np.array_equal(frame["data"], expected), ("seek", index)
    return pictures
