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
    """Serves files by their last names. A new connection takes two more delays, as TLS does."""

    def __init__(self, files: dict[str, bytes], latency: float, dice: random.Random | None) -> None:
        self.files, self.latency, self.dice = files, latency, dice
        self.request, self.delay = b"", 3 * latency

    def connection_made(self, transport: Any) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.request += data
        if self.request.endswith(b"\r\n\r\n"):
            asyncio.get_running_loop().call_later(self.delay, self.answer, self.request)
            self.request, self.delay = b"", self.latency

    def answer(self, request: bytes) -> None:
        luck = self.dice.random() if self.dice else 1
        if luck < BUSY:
            self.transport.write(b"HTTP/1.1 503 Slow Down\r\nContent-Length: 0\r\n\r\n")
            return
        name = request.split(b" ", 2)[1].rpartition(b"/")[2].decode()
        body = data = memoryview(self.files.get(name) or self.files[""])
        head = "HTTP/1.1 200 OK\r\n"
        if asked := RANGE.search(request):
            first = int(asked[1])
            body = data[first : int(asked[2] or len(data)) + 1]
            head = "HTTP/1.1 206 Partial Content\r\n"
            head += f"Content-Range: bytes {first}-{first + len(body) - 1}/{len(data)}\r\n"
        head += f'ETag: "1"\r\nContent-Length: {len(body)}\r\n\r\n'
        cut = luck < BUSY + CUT_SHORT
        self.transport.write(head.encode() + body[: len(body) // 2 if cut else None])
        if cut:
            self.transport.close()


def serve(listener: socket.socket, path: Path, latency: float, flaky: bool) -> None:
    paths = {each.name: each for each in path.iterdir()} if path.is_dir() else {"": path}
    files = {name: each.read_bytes() for name, each in paths.items()}
    dice, loop = random.Random(0) if flaky else None, asyncio.new_event_loop()
    accepting = loop.create_server(lambda: Connection(files, latency, dice), sock=listener)
    loop.run_until_complete(accepting)
    loop.run_forever()


def start_store(path: Path, latency: float, *, flaky: bool = False) -> str:
    """Serve a folder, or one file under every name, until this program ends. Give the address."""
    listener = socket.create_server(("127.0.0.1", 0))
    work = listener, path, latency, flaky
    multiprocessing.get_context("spawn").Process(target=serve, args=work, daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}"
