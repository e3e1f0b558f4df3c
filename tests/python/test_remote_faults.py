"""Servers that fail, stall, redirect, or change what they serve."""

import errno
import gzip
import itertools
import os
import re
import struct
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import surereel
from clips import CASES, number_of
from long_clips import LOOP, assert_reads, long_clip
from store import Answer, Store, make_certificate

SMALL = (CASES / "vfr.mkv").read_bytes()


def count_frames(src, **options):
    return sum(1 for _ in surereel.VideoReader(src, output="numpy", **options))


@pytest.mark.parametrize(
    "fault",
    [Answer(503), Answer(408), Answer(429), Answer(drop=True), Answer(at_most=5000)],
    ids=["503", "408", "429", "dropped", "short"],
)
def test_one_answer_in_four_goes_wrong(store, fault):
    count = itertools.count()
    store.fault = lambda request: None if next(count) % 4 else fault
    assert_reads(store.put("long.mp4", long_clip()), storage_options={"retries": 12})


def test_a_broken_body_goes_on_from_where_it_broke(store):
    store.fault = lambda request: Answer(drop=len(store.requests) == 1)
    assert_reads(store.put("long.mp4", long_clip()), [LOOP - 1])
    first = [each for each in store.ranges if each.start < 65536]
    assert first == [range(65536), range(32768, 65536)]


def test_a_download_that_breaks_goes_on_too(store):
    store.fault = lambda request: Answer(drop=len(store.requests) == 1)
    url = store.put("clip", SMALL)
    assert count_frames(url, storage_options={"seekable": False}) == count_frames(SMALL)
    assert [request["Range"] for request in store.requests] == [None, f"bytes={len(SMALL) // 2}-"]


@pytest.mark.parametrize(("status", "requests"), [(503, 3), (403, 1), (400, 1), (404, 1)])
def test_retries_end_and_are_spent_only_on_what_may_pass(store, status, requests):
    store.fault = lambda request: Answer(status)
    with pytest.raises(OSError, match=str(status)) as caught:
        surereel.Video(f"{store.url}/a.mp4?signature=secret", storage_options={"retries": 2})
    assert len(store.requests) == requests
    assert caught.value.errno == {403: errno.EACCES, 404: errno.ENOENT}.get(status, errno.EIO)
    assert "/a.mp4" in str(caught.value) and "secret" not in str(caught.value)


def test_retry_after_is_heeded_within_the_timeout(store):
    store.fault = lambda request: Answer(429, {"Retry-After": "30"})
    with pytest.raises(TimeoutError):
        surereel.Video(f"{store.url}/a.mp4", timeout=0.4)
    assert len(store.requests) == 1


@pytest.mark.parametrize(
    "headers",
    [
        lambda version: {},
        lambda version: {"ETag": f'W/"{version}"'},
        lambda version: {"ETag": None, "Last-Modified": f"Mon, 0{version} Jan 2024 00:00:00 GMT"},
    ],
    ids=["tag", "weak tag", "date"],
)
def test_another_object_of_the_same_length_is_noticed(store, headers):
    store.fault = lambda request: Answer(headers=headers(1))
    video = surereel.Video(store.put("long.mp4", long_clip()), output="numpy")
    assert number_of(video[3001]) == 1
    store.objects["/long.mp4"] = long_clip(), '"newer"'
    store.fault = lambda request: Answer(headers=headers(2))
    with pytest.raises(surereel.ReadError, match="has changed"):
        video[5000]


def test_a_redirect_is_remembered_and_followed_again_when_its_target_expires(store):
    signature = 1
    with Store() as mirror:
        target = mirror.put("blob", long_clip())
        store.fault = lambda request: Answer(307, {"Location": f"{target}?s={signature}"})
        mirror.fault = lambda request: None if request.path[-1] == str(signature) else Answer(403)
        video = surereel.Video(f"{store.url}/long.mp4", output="numpy")
        video.sample(8)
        assert len(store.requests) == 1
        signature = 2
        video.sample(9)
        assert len(store.requests) == 2
        mirror.fault = lambda request: Answer(403)
        with pytest.raises(surereel.ReadError, match="403"):
            video.sample(10)


def test_redirects_that_do_not_end(store):
    store.fault = lambda request: Answer(302, {"Location": "/again"})
    with pytest.raises(surereel.ReadError, match="redirects"):
        surereel.Video(f"{store.url}/a.mp4")


def test_a_cache_that_answers_whole_only_the_first_time(store):
    store.fault = lambda request: Answer(whole=len(store.requests) == 1)
    assert_reads(store.put("long.mp4", long_clip()))


def test_a_file_that_is_stored_compressed(store):
    store.fault = lambda request: Answer(headers={"Content-Encoding": "gzip"})
    assert count_frames(store.put("clip", gzip.compress(SMALL))) == count_frames(SMALL)


def test_an_empty_object(store):
    with pytest.raises(surereel.FormatError, match="empty"):
        surereel.Video(store.put("a.mp4", b""))


def test_many_idle_downloads_keep_no_other_file_waiting(store):
    url = store.put("long", long_clip("matroska", True))
    options = {"storage_options": {"seekable": False}, "timeout": 30, "output": "numpy"}
    readers = [surereel.VideoReader(url, **options) for _ in range(18)]
    assert max(reader.stats.bytes_read for reader in readers) < 1 << 20
    assert number_of(next(itertools.islice(readers[0], 1500, None))["data"]) == 0


@pytest.mark.parametrize(
    ("fault", "error"), [(Answer(503), OSError), (Answer(stall=True), TimeoutError)]
)
def test_a_reader_goes_on_from_the_same_frame_after_a_failure(store, fault, error):
    url = store.put("long.mp4", long_clip())
    reader = surereel.VideoReader(url, timeout=1, output="numpy", storage_options={"retries": 0})
    numbers = [number_of(next(reader)["data"]) for _ in range(300)]
    store.fault = lambda request: fault
    with pytest.raises(error) as caught:
        for frame in reader:
            numbers.append(number_of(frame["data"]))
    assert isinstance(caught.value, surereel.Error)
    store.fault = lambda request: None
    numbers += [number_of(next(reader)["data"]) for _ in range(30)]
    assert numbers == [n % LOOP for n in range(len(numbers))]


def test_close_ends_a_call_that_is_waiting_and_frees_its_connections(store):
    url = store.put("long.mp4", long_clip())
    video = surereel.Video(url)
    store.fault = lambda request: Answer(stall=True)

    def close_when_stuck():
        while len(store.requests) < 18:
            time.sleep(0.01)
        store.fault = lambda request: None
        video.close()

    threading.Thread(target=close_when_stuck, daemon=True).start()
    with pytest.raises(surereel.CancelledError):
        video.sample(30)
    assert_reads(url, timeout=30)


@pytest.mark.parametrize(
    ("fits", "most_resolved"),
    [
        (lambda signed, asked, uses: signed in ("any", asked), 2),
        (lambda signed, asked, uses: signed == asked, 40),
        (lambda signed, asked, uses: uses == 0, 40),
    ],
    ids=["for any range if none is named", "always for one range", "for one request"],
)
def test_a_redirect_to_a_link_of_limited_use(store, fits, most_resolved):
    uses = []

    def hub(request):
        asked = request.headers.get("Range", "any")
        if request.path.startswith("/resolve"):
            uses.append(0)
            return Answer(302, {"Location": f"/cdn?{len(uses) - 1}&{asked}"})
        link, signed = request.path.partition("?")[2].split("&")
        uses[int(link)] += 1
        return None if fits(signed, asked, uses[int(link)] - 1) else Answer(403)

    store.put("cdn", long_clip())
    store.fault = hub
    assert_reads(f"{store.url}/resolve", list(range(3, 60 * LOOP, 2 * LOOP)))
    assert len(uses) <= most_resolved


@pytest.mark.parametrize(
    ("header", "waits"),
    [
        ({"RateLimit": '"resolvers";r=0;t=299'}, True),
        ({"RateLimit": '"day"; r=9; t=1, "minute"; r=0; t=30'}, True),
        ({"RateLimit": "limit=100, remaining=0, reset=30"}, True),
        ({"RateLimit-Reset": "30"}, True),
        ({"RateLimit": '"day";r=9;t=300, "second";r=0;t=0'}, False),
    ],
)
def test_the_wait_may_be_given_as_a_rate_limit(store, header, waits):
    store.fault = lambda request: len(store.requests) == 1 and Answer(429, header)
    url = store.put("clip", SMALL)
    if waits:
        with pytest.raises(TimeoutError):
            surereel.Video(url, timeout=0.3)
    else:
        surereel.Video(url, timeout=30)
    assert len(store.requests) == 1 + (not waits)


def test_a_later_range_that_is_answered_whole_is_asked_for_again(store):
    store.fault = lambda request: Answer(whole=len(store.requests) in (3, 5))
    assert_reads(store.put("long.mp4", long_clip()))


@pytest.mark.parametrize(
    "data", [SMALL, SMALL + b"\xec\x21\x86\xa0" + bytes(100_000)], ids=["small", "large"]
)
def test_a_broken_body_goes_on_where_there_are_no_ranges(store, data):
    plain = {"Accept-Ranges": None}
    store.fault = lambda request: Answer(whole=True, headers=plain, drop=len(store.requests) == 1)
    assert count_frames(store.put("clip", data)) == count_frames(SMALL)
    assert len(store.requests) == 2


@pytest.mark.parametrize("servers", [2, 3])
def test_servers_behind_one_name_may_have_tags_of_their_own(store, servers):
    store.fault = lambda request: Answer(headers={"ETag": f'"{len(store.requests) % servers}"'})
    assert_reads(store.put("long.mp4", long_clip()))


@pytest.mark.parametrize("same", [True, False])
def test_a_mirror_with_another_tag_must_start_with_the_same_bytes(store, same):
    data = long_clip()
    store.put("first", data)
    store.objects["/second"] = data if same else data[:999] + b"??" + data[1001:], '"other"'
    mirror = "/first"
    store.fault = lambda request: {"/a.mp4": Answer(302, {"Location": mirror}), mirror: None}.get(
        request.path, Answer(403)
    )
    video = surereel.Video(f"{store.url}/a.mp4", output="numpy")
    mirror = "/second"
    if same:
        assert number_of(video[5003]) == 3
    else:
        with pytest.raises(surereel.ReadError, match="has changed"):
            video[5003]


def test_a_claimed_length_takes_no_memory(store):
    start = struct.pack(">I4s4sII4sQ", 16, b"ftyp", b"isom", 0, 1, b"moov", 2**42)

    def endless(request):
        first, last = map(int, re.findall(r"\d+", request.headers["Range"]))
        body = start[first:].ljust(last + 1 - first, b"\0")
        return Answer(206, {"Content-Range": f"bytes {first}-{last}/{2**43}"}, body)

    store.fault = endless
    program = f"""
import resource, surereel
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
try:
    surereel.Video("{store.url}/a.mp4", timeout=30, output="numpy")
except surereel.FormatError:
    print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) >> 10)
"""
    assert int(subprocess.check_output([sys.executable, "-c", program])) < 150


def test_a_dead_http2_connection_is_not_used_again(no_user_settings, tmp_path):
    (tmp_path / "long.mp4").write_bytes(long_clip())
    certificate, key = make_certificate(tmp_path)
    script = Path(__file__).parents[1] / "support" / "http2_server.js"
    with subprocess.Popen(
        ["node", script, tmp_path / "long.mp4", certificate, key],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        env={"PATH": os.environ["PATH"]},  # the matrix preloads another OpenSSL
    ) as server:
        url = f"https://127.0.0.1:{int(server.stdout.readline())}/long.mp4"
        video = surereel.Video(url, storage_options={"verify": certificate}, output="numpy")
        server.stdin.write(b"\n")
        assert server.stdout.readline() == b"silenced\n"
        with pytest.raises(TimeoutError):
            video.with_options(timeout=0.5)[5003]
        # This is less than the silence after which a request is made again.
        assert number_of(video.with_options(timeout=9)[5003]) == 3
