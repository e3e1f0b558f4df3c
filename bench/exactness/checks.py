"""Judges one decoder on one case. Each check opens the file afresh.

count   the number of frames it reports before decoding
order   iterating gives exactly the expected frames
seek    fetching by index (shuffled, backwards, in batches) gives the expected frame,
        with the very pixels that iterating gave
shape   size and orientation
colour  patch colours, and no damage along the edges
time    frame times, where both the file and the decoder have them
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import barcode
from adapters import Adapter, Frame, NotOffered
from barcode import Image

Case = dict[str, Any]

CHECKS = ("count", "order", "seek", "shape", "colour", "time")
PASS, SKIP = "ok", "n/a"  # any other verdict is the reason for a failure
TIME_TOLERANCE = 0.0011  # Matroska rounds to a millisecond
EDGE_TOLERANCE = 40


def number(image: Image) -> int | None:
    reading = barcode.read(image)
    return reading.number if reading else None


def brief(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:110]}"


def attempt(check: Callable[[], str]) -> str:
    try:
        return check()
    except NotOffered:
        return SKIP
    except Exception as error:
        return brief(error)


def judge_count(case: Case, video: Adapter) -> str:
    found, wanted = video.count(), len(case["numbers"])
    return PASS if found == wanted else f"says {found}, has {wanted}"


def judge_order(case: Case, found: list[int | None]) -> str:
    wanted = case["numbers"]
    for index, (got, expected) in enumerate(zip(found, wanted)):
        if got != expected:
            shown = "an illegible picture" if got is None else got
            return f"WRONG FRAME at index {index}: {shown} for {expected} ({len(found)} frames)"
    return PASS if len(found) == len(wanted) else f"{len(found)} frames of {len(wanted)}"


def requests(count: int) -> list[list[int]]:
    """Every frame shuffled, every frame backwards, then sparse batches with repeats."""
    rng = random.Random(0)
    singles = rng.sample(range(count), count) + list(reversed(range(count)))
    return [[index] for index in singles] + [rng.choices(range(count), k=5) for _ in range(8)]


def judge_seek(case: Case, video: Adapter, iterated: dict[int | None, Image]) -> str:
    wanted = case["numbers"]
    plan = requests(len(wanted))
    problems: dict[str, list[str]] = {}
    for request in plan:
        try:
            images = video.batch(request) if len(request) > 1 else [video.fetch(request[0])]
        except NotOffered:
            raise
        except Exception as error:
            problems.setdefault("errors", []).append(brief(error))
            continue
        for index, image in zip(request, images, strict=True):
            got = number(image)
            if got != wanted[index]:
                shown = "an illegible picture" if got is None else got
                problems.setdefault("WRONG FRAMES", []).append(f"{shown} for {wanted[index]}")
            elif got in iterated and not np.array_equal(image, iterated[got]):
                problems.setdefault("WRONG PIXELS", []).append(
                    f"frame {got} differs from iterating"
                )
    summary = (f"{len(seen)} {kind} ({seen[0]})" for kind, seen in problems.items())
    return ", ".join(sorted(summary, key=lambda text: "WRONG" not in text)) or PASS


def judge_shape(case: Case, legible: list[tuple[Image, barcode.Reading]]) -> str:
    sizes = [[case["width"], case["height"]], *case["other_sizes"]]
    for image, reading in legible:
        if reading.orientation != "upright":
            return reading.orientation
        if [image.shape[1], image.shape[0]] not in sizes:
            return f"{image.shape[1]} x {image.shape[0]}"
    return PASS if legible else SKIP


def judge_colour(case: Case, readings: list[barcode.Reading]) -> str:
    if not readings:
        return SKIP
    error = np.abs(np.array([r.patches for r in readings]) - case["patches"]).max()
    if error > case["tolerance"]:
        return f"off by {error}"
    edge = max(r.edge_error for r in readings)
    return PASS if edge <= EDGE_TOLERANCE else f"edge pixels off by {edge}"


def judge_time(case: Case, found: list[float | None], file_clock: bool) -> str:
    """Compare times from the first frame on, since decoders differ on where zero is."""
    if file_clock:
        times = np.array(found, dtype=float)
        if not np.isfinite(times).all():
            return "a frame has no time"
        if case["start"] is not None and abs(times[0] - case["start"]) > TIME_TOLERANCE:
            return f"starts at {times[0]:.3f} s, not {case['start']:.3f}"
    if not case["times"] or not found or found[0] is None:
        return SKIP
    for index, (got, wanted) in enumerate(zip(found, case["times"])):
        if got is not None and abs(got - found[0] - wanted) > TIME_TOLERANCE:
            return f"index {index} at {got - found[0]:.3f} s, not {wanted:.3f}"
    return PASS


def verdicts(adapter: type[Adapter], case: Case) -> Iterator[tuple[str, str]]:
    path = case["file"]
    yield "count", attempt(lambda: judge_count(case, adapter(path)))

    frames: list[Frame] = []
    stopped = None
    try:
        for image, time in adapter(path).frames():
            frames.append((image.copy(), time))
    except Exception as error:
        stopped = brief(error)
    readings = [barcode.read(image) for image, _ in frames]
    numbers = [reading.number if reading else None for reading in readings]
    legible = [(image, reading) for (image, _), reading in zip(frames, readings) if reading]
    order = judge_order(case, numbers)
    if stopped:
        order = f"{'all frames' if order == PASS else order}, then {stopped}"
    yield "order", order
    yield "shape", judge_shape(case, legible)
    yield "colour", judge_colour(case, [reading for _, reading in legible])
    times = [time for _, time in frames]
    yield "time", judge_time(case, times, adapter.file_clock) if order == PASS else SKIP

    iterated = {got: image for got, (image, _) in zip(numbers, frames)}
    yield "seek", attempt(lambda: judge_seek(case, adapter(path), iterated))
