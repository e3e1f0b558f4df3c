"""One contender of race.py, in a process of its own."""

import multiprocessing
import os
import resource
import signal
import time
import warnings
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NamedTuple

from jobs import CONTENDERS


class Job(NamedTuple):
    work: str
    path: str
    threads: int
    frames: int


# Seconds and frames, or why there are none. The reason is empty for work that is not offered.
Answer = tuple[float, int] | str


def serve(name: str, pipe: Connection) -> None:
    # A group of its own, so that a stuck loader's workers are stopped with it.
    os.setpgrp()
    # One that hoards frames loses its race, and leaves the machine standing.
    allowance = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 4
    resource.setrlimit(resource.RLIMIT_DATA, (allowance, allowance))
    import torch

    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    cores = sorted(os.sched_getaffinity(0))
    while True:
        job: Job = pipe.recv()
        for task in os.listdir("/proc/self/task"):
            with suppress(ProcessLookupError):
                os.sched_setaffinity(int(task), cores[: job.threads])
        work = getattr(CONTENDERS[name](job.path, job.threads, job.frames), job.work, None)
        if work is None:
            pipe.send("")
            continue
        try:
            start = time.perf_counter()
            frames = work()
            pipe.send((time.perf_counter() - start, frames))
        except NotImplementedError:
            pipe.send("")
        except Exception as error:
            pipe.send(f"{type(error).__name__}: {error}")


class Lane:
    """A contender that crashes or hangs loses that race alone, and is started again."""

    def __init__(self, name: str, patience: float) -> None:
        self.name, self.patience = name, patience
        self.start()

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(self.name, theirs))
        self.process.start()
        theirs.close()

    def close(self) -> None:
        assert self.process.pid
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.join()

    def run(self, job: Job) -> Answer:
        try:
            self.pipe.send(job)
            if self.pipe.poll(self.patience):
                answer: Answer = self.pipe.recv()
                return answer
            failure = f"no answer within {self.patience:g} s"
        except (EOFError, ConnectionError):
            failure = "crashed"
        self.close()
        self.start()
        return failure
