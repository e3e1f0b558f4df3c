"""An object store on loopback. It runs on the cores of what it serves, so it is kept lean."""

import asyncio
import multiprocessing
import random
import re
import socket
from pathlib import Path
from typing import Any

BUSY, CUT_SHORT = 0.02, 0.01
RANGE = re.compile(rb"Range: bytes=(\d+)-(\d*)")


class Connection(asyncio.Protocol):
    """Serves one file under every name. A new connection takes two more delays, as TLS does."""

    def __init__(self, data: bytes, latency: float, dice: random.Random | None) -> None:
        self.data, self.latency, self.dice = memoryview(data), latency, dice
        self.request, self.delay = b"", 3 * latency

    def connection_made(self, transport: Any) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.request += data
        if self.request.endswith(b"\r\n\r\n") and (asked := RANGE.search(self.request)):
            first, last = int(asked[1]), int(asked[2] or len(self.data))
            asyncio.get_running_loop().call_later(self.delay, self.answer, first, last)
            self.request, self.delay = b"", self.latency

    def answer(self, first: int, last: int) -> None:
        luck = self.dice.random() if self.dice else 1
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


def serve(listener: socket.socket, clip: Path, latency: float, flaky: bool) -> None:
    data, dice, loop = (
        clip.read_bytes(),
        random.Random(0) if flaky else None,
        asyncio.new_event_loop(),
    )
    accepting = loop.create_server(lambda: Connection(data, latency, dice), sock=listener)
    loop.run_until_complete(accepting)
    loop.run_forever()


def start_store(clip: Path, latency: float, *, flaky: bool = False) -> str:
    """Serve the clip until this program ends, and give the store's address."""
    listener = socket.create_server(("127.0.0.1", 0))
    work = listener, clip, latency, flaky
    multiprocessing.get_context("spawn").Process(target=serve, args=work, daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}"
