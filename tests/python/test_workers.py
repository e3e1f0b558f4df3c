"""One Video among processes and threads."""

import io
import multiprocessing
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import surereel
from clips import CASES, numbers_of
from exactness import linear_decode

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")


def in_child(work):
    """Fork, and return what `work` returns there."""
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    child = context.Process(target=lambda: answers.put(work()))
    child.start()
    try:
        return answers.get(timeout=60)
    finally:
        child.kill()


@pytest.mark.parametrize(
    ("method", "name"),
    [
        ("fork", "h264_b_pyramid.mp4"),
        ("fork", "h264.ts"),
        ("fork", "av1.mp4"),
        ("spawn", "vfr.mkv"),
        ("forkserver", "mpeg4_packed.avi"),
    ],
)
def test_a_video_read_with_threads_works_in_data_loader_workers(method, name):
    if name.startswith("av1") and surereel.probe().decoders["av1"] is None:
        pytest.skip("this FFmpeg has no decoder for it")
    pictures, _ = linear_decode(CASES / name)
    video = surereel.Video(CASES / name, num_threads=4)
    for index in range(10):
        video[index]
    order = random.Random(0).sample(range(60), 60)
    workers = 2 if method == "fork" else 1  # the others import torch anew, which is slow
    loader = torch.utils.data.DataLoader(
        video, 7, sampler=order, num_workers=workers, multiprocessing_context=method, timeout=120
    )
    assert np.array_equal(torch.cat(list(loader)), pictures[order])
    assert np.array_equal(video[10], pictures[10])


class ThreadCounter:
    def __init__(self, video):
        self.video = video

    def __getitem__(self, _):
        before = len(os.listdir("/proc/self/task"))
        for index in range(10):
            self.video[index]
        return len(os.listdir("/proc/self/task")) - before


@pytest.mark.parametrize(("num_threads", "threaded"), [(0, False), (3, True)])
def test_a_worker_takes_one_thread_unless_told_otherwise(clip, num_threads, threaded):
    dataset = ThreadCounter(surereel.Video(clip, num_threads=num_threads))
    (started,) = torch.utils.data.DataLoader(dataset, None, sampler=[0], num_workers=1)
    assert (started > 0) == threaded


def test_what_cannot_cross_a_fork_says_so(clip):
    reader = surereel.VideoReader(clip, num_threads=2)
    next(reader)

    def errors():
        for use in (lambda: next(reader), lambda: video[50]):
            try:
                use()
            except surereel.UnsupportedError as error:
                yield "fork" in str(error)

    with open(clip, "rb") as file:
        video = surereel.Video(file)
        assert in_child(lambda: list(errors())) == [True, True]
    assert numbers_of(frame["data"] for frame in reader) == list(range(1, 100))


@pytest.mark.parametrize("name", ["h264_open_gop.mp4", "vp9_alt_ref.webm", "raw.h264"])
def test_threads_share_a_video(name):
    pictures, _ = linear_decode(CASES / name)
    video = surereel.Video(CASES / name, output="numpy")

    def wrong_requests(seed):
        rng = random.Random(seed)
        requests = [rng.choices(range(60), k=rng.randint(1, 3)) for _ in range(40)]
        return [each for each in requests if not np.array_equal(video[each], pictures[each])]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(wrong_requests, range(6))) == [[]] * 6


def test_videos_on_several_threads_share_one_file_object(clip):
    class Slow(io.BytesIO):
        def read(self, size):
            time.sleep(0.001)  # lets another thread seek in between
            return super().read(min(size, 500))

    file = Slow(clip.read_bytes())
    with ThreadPoolExecutor(4) as pool:
        assert numbers_of(pool.map(lambda i: surereel.Video(file)[i], range(8))) == list(range(8))
