"""nginx with TLS, over HTTP/2 and HTTP/1.1."""

import itertools
import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import surereel
from clips import number_of
from daemons import free_ports, running
from long_clips import LOOP, assert_reads, long_clip
from playlists import HLS_KINDS, NUMBERS, make_hls, numbers_in
from store import make_certificate

CONFIGURATION = """
daemon off; master_process off; pid pid; error_log stderr;
events {}
http {
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
  uwsgi_temp_path temp; scgi_temp_path temp;
  log_format short '$server_protocol $connection';
  access_log access.log short;
  ssl_certificate certificate.pem; ssl_certificate_key key.pem;
  server {
    listen 127.0.0.1:%d ssl %s;
    root .;
    location /brief/ { alias ./; keepalive_requests 3; }
    location /moved { return 302 /long.mp4; }
  }
}
"""


class Site:
    def __init__(self, folder, port, protocol):
        self.folder, self.url, self.protocol = folder, f"https://127.0.0.1:{port}", protocol
        self.trusting = {"storage_options": {"verify": folder / "certificate.pem"}, "timeout": 60}

    def log(self):
        return [line.split() for line in (self.folder / "access.log").read_text().splitlines()]


@pytest.fixture(params=["HTTP/2.0", "HTTP/1.1"])
def site(request, tmp_path):
    make_certificate(tmp_path)
    (tmp_path / "long.mp4").write_bytes(long_clip())
    (tmp_path / "long.mkv").write_bytes(long_clip("matroska", True))
    [port] = free_ports(1)
    listening = port, "http2" if request.param == "HTTP/2.0" else ""
    (tmp_path / "nginx.conf").write_text(CONFIGURATION % listening)
    command = ["nginx", "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"]
    with running(command, port, tmp_path / "log"):
        yield Site(tmp_path, port, request.param)


def test_files_share_connections(site):
    for name in ("long.mp4", "moved", "long.mkv"):
        assert_reads(f"{site.url}/{name}", **site.trusting)
    assert {protocol for protocol, _ in site.log()} == {site.protocol}
    assert len({connection for _, connection in site.log()}) <= 16


def test_a_server_that_keeps_closing_its_connections(site):
    assert_reads(f"{site.url}/brief/long.mp4", list(range(3, 60 * LOOP, LOOP)), **site.trusting)


def test_many_threads(site):
    def read(seed):
        indices = random.Random(seed).sample(range(60 * LOOP), 8)
        assert_reads(f"{site.url}/long.mp4", indices, **site.trusting)

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(read, range(48)))


def test_a_download_that_waits_holds_up_no_other(site):
    options = {
        "storage_options": {**site.trusting["storage_options"], "seekable": False},
        "output": "numpy",
    }
    readers = [surereel.VideoReader(f"{site.url}/long.mkv", **options) for _ in range(3)]
    assert_reads(f"{site.url}/long.mp4", **site.trusting)
    assert number_of(next(itertools.islice(readers[0], 3003, None))["data"]) == 3


def test_a_replaced_file_is_noticed(site):
    video = surereel.Video(f"{site.url}/long.mp4", **site.trusting)
    os.utime(site.folder / "long.mp4", (1, 1))
    with pytest.raises(surereel.ReadError, match="has changed"):
        video[5000]


def test_an_unknown_certificate_or_another_host_name_is_refused(site):
    with pytest.raises(surereel.ReadError, match="certificate"):
        surereel.Video(f"{site.url}/long.mp4")
    with pytest.raises(surereel.ReadError, match="certificate"):
        surereel.Video(f"{site.url}/long.mp4".replace("127.0.0.1", "localhost"), **site.trusting)
    assert not site.log()


@pytest.mark.parametrize("kind", HLS_KINDS)
def test_hls(site, kind):
    playlist = make_hls(site.folder, kind)
    url = f"{site.url}/{playlist.name}"
    with pytest.raises(surereel.ReadError, match="certificate"):
        surereel.VideoReader(url)
    assert numbers_in(url, **site.trusting) == NUMBERS
    assert number_of(surereel.Video(url, output="numpy", **site.trusting)[47]) == 47
    assert {protocol for protocol, _ in site.log()} == {site.protocol}
