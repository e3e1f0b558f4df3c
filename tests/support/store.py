"""An object store on loopback: ranges, tags, kept connections and faults, all counted."""

import os
import re
import ssl
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from subprocess import run
from urllib.parse import urlsplit


def forget_the_users_settings(monkeypatch):
    """No test may go through the user's proxy, or sign with their keys."""
    for name in list(os.environ):
        if name.startswith("AWS_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name in ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE"):
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")  # for botocore


@dataclass
class Answer:
    """What a fault makes of one request. The default is the right answer."""

    status: int | None = None
    headers: dict[str, str | None] = field(default_factory=dict)
    body: bytes = b""
    at_most: int | None = None  # a shorter range than was asked for, honestly labelled
    drop: bool = False  # the connection is lost half way through the body
    whole: bool = False  # the range is ignored
    stall: bool = False


class Store(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.objects = {}
        self.fault = lambda request: None
        self.latency = 0
        self.requests = []  # the headers of each
        self.paths = []
        self.ranges = []  # those that were sent
        self.connections = self.at_once = self.most_at_once = 0
        self.counting, self.closing = threading.Lock(), threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def put(self, name, data):
        self.objects[f"/{name}"] = data, f'"{zlib.crc32(data):08x}"'
        return f"{self.url}/{name}"

    @property
    def sent(self):
        return sum(map(len, self.ranges))

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.server.connections += 1

    def do_GET(self):
        server = self.server
        with server.counting:
            server.requests.append(self.headers)
            server.paths.append(urlsplit(self.path).path)
            server.at_once += 1
            server.most_at_once = max(server.most_at_once, server.at_once)
        time.sleep(server.latency)
        with server.counting:
            server.at_once -= 1
            answer = server.fault(self) or Answer()
        data, tag = server.objects.get(urlsplit(self.path).path, (b"", ""))
        if answer.stall:
            server.closing.wait()
        elif answer.status or not tag:
            self.begin(answer.status or 404, len(answer.body), answer.headers)
            self.close_connection = answer.drop
            self.wfile.write(answer.body[: len(answer.body) // (1 + answer.drop)])
        else:
            self.serve(data, tag, answer)

    do_CONNECT = do_GET

    def serve(self, data, tag, answer):
        start, stop, headers = 0, len(data), {"ETag": tag, "Accept-Ranges": "bytes"}
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if asked and not answer.whole:
            start = int(asked[1])
            stop = min(stop, int(asked[2] or stop) + 1, start + (answer.at_most or stop))
            if start >= len(data):
                return self.begin(416, 0, {"Content-Range": f"bytes */{len(data)}"})
            headers["Content-Range"] = f"bytes {start}-{stop - 1}/{len(data)}"
        self.server.ranges.append(range(start, stop))
        self.begin(
            206 if "Content-Range" in headers else 200, stop - start, headers | answer.headers
        )
        if answer.drop:
            stop, self.close_connection = (start + stop) // 2, True
        return self.wfile.write(memoryview(data)[start:stop])

    def begin(self, status, length, headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(length)}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments):
        pass


def make_certificate(folder, name="IP:127.0.0.1"):
    """A new self-signed certificate, and its key."""
    folder.mkdir(parents=True, exist_ok=True)
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    kind = ["req", "-x509", "-nodes", "-subj", "/CN=test"]
    kind += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    files = ["-addext", f"subjectAltName={name}", "-keyout", key, "-out", certificate]
    # The matrix preloads another OpenSSL, whose settings this program would not find.
    environment = {**os.environ, "LD_PRELOAD": ""}
    run(["openssl", *kind, *files], check=True, capture_output=True, env=environment)
    return certificate, key


def secure_context(folder, name="IP:127.0.0.1"):
    """For a server whose certificate is folder/certificate.pem."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*make_certificate(folder, name))
    return tls
