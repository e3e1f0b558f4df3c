"""Remote files: HTTP from a server on loopback, and fsspec's file objects."""

import os
import pickle
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import fsspec
import pytest
from fsspec.spec import AbstractBufferedFile

import surereel
from clips import encode, ffmpeg, number_of, numbers_of
from manual import run_examples

LOOP = 250  # frames in the piece that the long file repeats


@pytest.fixture(scope="module")
def long_file(tmp_path_factory):
    """Ten minutes at 500 kbit/s, with x264's usual ten seconds between keyframes."""
    folder = tmp_path_factory.mktemp("remote")
    padded = "-b:v 500k -maxrate 500k -bufsize 100k -x264-params filler=1"
    options = f"-c:v libx264 -preset veryfast -sc_threshold 0 {padded}"
    piece = encode(folder / "piece.mp4", options, frames=LOOP)
    ffmpeg("-stream_loop 59 -i", piece, "-c copy", folder / "long.mp4")
    return (folder / "long.mp4").read_bytes()


class Ranges(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        if self.path.startswith("/missing"):
            return self.send_error(404)
        if server.mood == "stall":
            return server.finished.wait()
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        body = server.file[first : last + 1]
        server.asked.append(len(body))
        self.send_response(206)
        span = f"{first}-{first + len(body) - 1}"
        self.send_header("Content-Range", f"bytes {span}/{len(server.file)}")
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if server.mood == "drop" else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(long_file, monkeypatch):
    monkeypatch.delenv("http_proxy", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Ranges) as server:
        server.file, server.asked, server.mood = long_file, [], "well"
        server.finished = threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.finished.set()
        server.shutdown()


class StoredObject(AbstractBufferedFile):
    """Built as the files of s3fs and gcsfs are."""

    def __init__(self, data, **options):
        self.data, self.asked = data, []
        super().__init__(fsspec.filesystem("memory"), "bucket/long.mp4", size=len(data), **options)

    def _fetch_range(self, start, end):
        self.asked.append(len(self.data[start:end]))
        return self.data[start:end]


@pytest.mark.parametrize("index", [0, 7749, -1])
def test_one_frame_of_a_url_takes_under_a_twentieth_of_the_file(server, index):
    video = surereel.Video(f"{server.url}/long.mp4", output="numpy")
    assert len(video) == 60 * LOOP
    assert number_of(video[index]) == index % LOOP
    assert video.stats.bytes_read == sum(server.asked) < 0.05 * len(server.file)
    assert len(server.asked) <= 6


def test_one_frame_of_an_fsspec_file_takes_under_a_twentieth(long_file):
    file = StoredObject(long_file, cache_type="none")
    assert number_of(surereel.Video(file, output="numpy")[7749]) == 249
    assert sum(file.asked) < 0.05 * len(long_file)
    assert len(file.asked) <= 6


def test_an_fsspec_file_is_read_through_its_own_cache_and_named_in_errors(long_file):
    video = surereel.Video(StoredObject(long_file), num_threads=3, output="numpy")
    assert numbers_of(video[[14003, 2, 7001]]) == [3, 2, 1]
    with pytest.raises(surereel.FormatError, match="bucket/long.mp4"):
        surereel.Video(StoredObject(bytes(1000)))


def test_a_url_video_pickles_and_forks(server):
    video = surereel.Video(f"{server.url}/long.mp4", output="numpy")
    assert number_of(pickle.loads(pickle.dumps(video))[5003]) == 3
    if (child := os.fork()) == 0:
        try:
            os._exit(number_of(video[9007]))
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7


def test_a_missing_url_is_file_not_found_and_its_secret_is_kept(server):
    with pytest.raises(FileNotFoundError, match="/missing.mp4") as caught:
        surereel.Video(f"{server.url}/missing.mp4?signature=secret")
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(("mood", "error"), [("drop", OSError), ("stall", TimeoutError)])
def test_a_reader_goes_on_from_the_same_frame_after_a_failure(server, mood, error):
    reader = surereel.VideoReader(f"{server.url}/long.mp4", timeout=1, output="numpy")
    numbers = [number_of(next(reader)["data"]) for _ in range(300)]
    server.mood = mood
    with pytest.raises(error) as caught:
        for frame in reader:
            numbers.append(number_of(frame["data"]))
    assert isinstance(caught.value, surereel.Error)
    server.mood = "well"
    numbers += [number_of(next(reader)["data"]) for _ in range(30)]
    assert numbers == [n % LOOP for n in range(len(numbers))]


def test_the_manuals_examples(server):
    names = run_examples("docs/remote.md", url=f"{server.url}/long.mp4")
    assert number_of(names["frame"]) == 5000 % LOOP
    assert number_of(names["video"][7]) == 7
