"""Time a loader over a slow and flaky object store, beside the same loader over a disk.

    ./dev python bench/remote_loader.py CLIP [--objects 500] [--latency 0.02]

The server runs on the same cores as the loader, so it is kept as lean as it can be.
"""

from __future__ import annotations

import argparse
import asyncio
import multiprocessing
import os
import random
import re
import socket
import sys
import time
import zlib
from pathlib import Path
from typing import Any

import surereel

BUSY, CUT_SHORT, GOAL = 0.02, 0.01, 0.8
RANGE = re.compile(rb"Range: bytes=(\d+)-(\d+)")


class Connection(asyncio.Protocol):
    """Serves one file under every name. A new connection takes two more delays, as TLS does."""

    def __init__(self, data: bytes, latency: float, dice: random.Random) -> None:
        self.data, self.latency, self.dice = memoryview(data), latency, dice
        self.request, self.delay = b"", 3 * latency

    def connection_made(self, transport: Any) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.request += data
        if self.request.endswith(b"\r\n\r\n") and (asked := RANGE.search(self.request)):
            first, last = map(int, asked.groups())
            asyncio.get_running_loop().call_later(self.delay, self.answer, first, last)
            self.request, self.delay = b"", self.latency

    def answer(self, first: int, last: int) -> None:
        luck = self.dice.random()
        if luck < BUSY:
            self.transport.write(b"HTTP/1.1 503 Slow Down\r\nContent-Length: 0\r\n\r\n")
            return
        body = self.data[first : last + 1]
        head = (
            f'HTTP/1.1 206 Partial Content\r\nETag: "1"\r\nContent-Length: {len(body)}\r\n'
            f"Content-Range: bytes {first}-{first + len(body) - 1}/{len(self.data)}\r\n\r\n"
        )
        cut = luck < BUSY + CUT_SHORT
        self.transport.write(head.encode() + body[: len(body) // 2 if cut else None])
        if cut:
            self.transport.close()


def serve(listener: socket.socket, clip: Path, latency: float) -> None:
    data, dice, loop = clip.read_bytes(), random.Random(0), asyncio.new_event_loop()
    accepting = loop.create_server(lambda: Connection(data, latency, dice), sock=listener)
    loop.run_until_complete(accepting)
    loop.run_forever()


def one_pass(rows: list[str], *, check: bool) -> tuple[float, list[int]]:
    """Seconds, and with `check` each batch's checksum. A lost clip raises."""
    loader = surereel.ClipLoader(
        rows, frames=8, stride=4, size=(224, 224), batch_size=8, shuffle=True, output="numpy"
    )
    start = time.perf_counter()
    sums = [zlib.crc32(batch.data) if check else 0 for batch in loader]
    return time.perf_counter() - start, sums


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--objects", type=int, default=500)
    parser.add_argument("--latency", type=float, default=0.02, help="seconds before each answer")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    os.environ["no_proxy"] = "127.0.0.1"
    listener = socket.create_server(("127.0.0.1", 0))
    work = listener, options.clip, options.latency
    multiprocessing.get_context("fork").Process(target=serve, args=work, daemon=True).start()
    port = listener.getsockname()[1]
    remote = [f"http://127.0.0.1:{port}/{number}" for number in range(options.objects)]
    # Each is spelled differently, so that the loader opens each as it does the objects.
    local = [f"{options.clip.parent}{'/.' * n}/{options.clip.name}" for n in range(options.objects)]

    same = one_pass(remote, check=True)[1] == one_pass(local, check=True)[1]
    times = [
        [one_pass(rows, check=False)[0] for rows in (local, remote)] for _ in range(options.rounds)
    ]
    from_disk, from_store = (options.objects / min(each) for each in zip(*times))
    print(f"no clip was lost, and the batches are {'the same' if same else 'DIFFERENT'}")
    print(f"clips a second: {from_disk:.0f} from disk, {from_store:.0f} from the store")
    print(f"share of the local speed: {from_store / from_disk:.0%} (goal {GOAL:.0%})")
    return int(not same or from_store < GOAL * from_disk)


if __name__ == "__main__":
    sys.exit(main())
