"""Threads, descriptors and memory belong to the process, so each test has one of its own."""

import json
import os
import subprocess
import sys

import pytest

from clips import ffmpeg


def run(script, *arguments):
    # With one arena, what malloc has reserved does not depend on the threads.
    environment = {**os.environ, "MALLOC_ARENA_MAX": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, env=environment)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


BUSY_THREADS = """
import glob, itertools, json, sys, time, surereel

def ticks():
    spent = {}
    for task in glob.glob("/proc/self/task/*/stat"):
        try:
            with open(task) as file:
                spent[task] = sum(map(int, file.read().rpartition(")")[2].split()[11:13]))
        except OSError:
            pass
    return spent

def busy_threads():
    before = ticks()
    with surereel.VideoReader(sys.argv[1], size=16, output="numpy") as reader:
        for _ in itertools.islice(reader, 130):
            pass
        # Before the end, while its threads are alive.
        spent = [count - before.get(task, 0) for task, count in ticks().items()]
    return sum(count > max(spent) / 4 for count in spent)

alone = busy_threads()
idle = [surereel.VideoReader(sys.argv[1], output="numpy") for _ in range(3)]
for reader in idle:
    for _ in range(3):
        next(reader)
time.sleep(0.5)
print(json.dumps([alone, busy_threads()]))
"""


@pytest.fixture(scope="module")
def heavy(tmp_path_factory):
    """150 frames that take long enough to decode for the kernel's clock to count."""
    folder = tmp_path_factory.mktemp("heavy")
    source = "-f lavfi -i testsrc2=s=640x360,noise=alls=20:allf=t -frames:v 10"
    ffmpeg(source, "-c:v libx264 -preset superfast -crf 28", folder / "part.mp4")
    ffmpeg("-stream_loop 14 -i", folder / "part.mp4", "-c copy", folder / "heavy.mp4")
    return folder / "heavy.mp4"


def test_idle_readers_leave_the_threads_to_one_that_works(heavy):
    alone, beside_idle = run(BUSY_THREADS, heavy)
    assert min(beside_idle, 2) >= min(alone, 2)


LOADER = """
import json, os, resource, sys, surereel

def outcome():
    loader = surereel.ClipLoader(
        [sys.argv[1]] * 2, frames=2, size=16, num_threads=1, on_error="skip", output="numpy"
    )
    try:
        batches = list(loader)
    except Exception as error:
        return f"raised {type(error).__name__}"
    if loader.skipped:
        return f"skipped: {loader.skipped[0].error}"
    return "whole" if all(b.valid.all() and not b.damaged.any() for b in batches) else "flagged"

def outcome_under(kind, limit):
    before = resource.getrlimit(kind)
    resource.setrlimit(kind, (limit, before[1]))
    try:
        return outcome()
    finally:
        resource.setrlimit(kind, before)

# Whatever is loaded or probed on first use is so before the limit.
list(surereel.ClipLoader([sys.argv[2]], frames=1, size=16, output="numpy"))
"""

NO_DESCRIPTORS = """
lowest_free = os.dup(0)
os.close(lowest_free)
outcomes = [outcome_under(resource.RLIMIT_NOFILE, lowest_free + spare) for spare in range(4)]
print(json.dumps([*outcomes, outcome()]))
"""

NO_MEMORY = """
def in_use():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[0]) * resource.getpagesize()

outcomes = [outcome_under(resource.RLIMIT_AS, in_use() + (mb << 20)) for mb in (12, 20, 32, 48)]
print(json.dumps([*outcomes, outcome()]))
"""


def assert_raised_and_never_skipped(outcomes):
    assert all(each == "whole" or each.startswith("raised") for each in outcomes), outcomes
    assert outcomes[0].startswith("raised")
    assert outcomes[-1] == "whole"


def test_running_out_of_descriptors_is_not_a_bad_file(heavy, clip):
    assert_raised_and_never_skipped(run(LOADER + NO_DESCRIPTORS, heavy, clip))


def test_running_out_of_memory_is_not_a_bad_file(tmp_path, clip):
    path = tmp_path / "large.mp4"
    # One picture takes 24 MB.
    ffmpeg("-f lavfi -i color=s=4096x4096 -frames:v 2 -threads 1 -preset ultrafast", path)
    assert_raised_and_never_skipped(run(LOADER + NO_MEMORY, path, clip))
