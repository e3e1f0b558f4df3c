"""SeaweedFS, an S3 server that checks signatures."""

import errno
import json
import subprocess
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

import pytest

import surereel
from clips import CASES
from daemons import free_ports, running
from long_clips import assert_reads, long_clip
from playlists import HLS_KINDS, NUMBERS, make_hls, numbers_in
from surereel._s3 import list_objects

CLIP = (CASES / "h264_plain.mp4").read_bytes()
KEY, SECRET = "READER", "se/cr+et:with=marks"
ODD_KEYS = [
    "a b.mp4",
    "a+b.mp4",
    "100%.mp4",
    "a%20b.mp4",
    "видео/视频 é.mp4",
    "q?x=1&y#z.mp4",
    "~(a)!*'@$,;=:.mp4",
]


class Bucket:
    def __init__(self, s3_port, filer_port):
        self.access = {"endpoint_url": f"http://127.0.0.1:{s3_port}", "key": KEY, "secret": SECRET}
        self.filer = f"http://127.0.0.1:{filer_port}"

    def put(self, key, data):
        """Not through S3, so that a key which we escape wrongly is not found."""
        url = f"{self.filer}/buckets/videos/{quote(key)}"
        upload = Request(url, data, {"Content-Type": "video/mp4"}, method="PUT")
        try:
            urlopen(upload).close()
        except HTTPError:  # it takes connections before its own parts have found each other
            urlopen(upload).close()
        return f"s3://videos/{key}"


@pytest.fixture(scope="module")
def bucket(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seaweedfs")
    login = {"accessKey": KEY, "secretKey": SECRET}
    reader = {"name": "reader", "credentials": [login], "actions": ["Read", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [reader]}))
    parts = ("master", "volume", "filer", "s3")
    names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names))))
    command = ["weed", "server", "-ip=127.0.0.1", "-dir=.", "-s3", "-s3.config=s3.json"]
    command += ["-master.telemetry=false", "-s3.port.iceberg=0", "-volume.minFreeSpace=1MiB"]
    command += ["-master.volumeSizeLimitMB=256", "-volume.max=32"]
    command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    with running(command, ports["s3.port"], folder / "log"):
        yield Bucket(ports["s3.port"], ports["filer.port"])


def test_scattered_frames(bucket):
    assert_reads(bucket.put("long.mp4", long_clip()), storage_options=bucket.access)


@pytest.mark.parametrize("key", ODD_KEYS)
def test_an_odd_key_is_signed_correctly(bucket, key):
    assert len(surereel.Video(bucket.put(key, CLIP), storage_options=bucket.access)) == 60


def test_the_environment_headers_and_the_command_line(bucket, monkeypatch):
    url = bucket.put("clip.mp4", CLIP)
    flags = [
        word for pair in bucket.access.items() for word in ("--storage-option", "=".join(pair))
    ]
    report = subprocess.check_output(["video-bench", url, *flags, "--json"], text=True)
    assert SECRET not in report
    monkeypatch.setenv("AWS_ENDPOINT_URL", bucket.access["endpoint_url"])
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    headers = {"x-amz-request-payer": "requester", "X-Note": "two  spaces"}
    assert len(surereel.Video(url, storage_options={"headers": headers})) == 60


@pytest.mark.parametrize("wrong", [{"secret": "wrong"}, {"key": "NOBODY"}, {"anon": True}])
def test_wrong_credentials_are_refused_at_once(bucket, wrong):
    url = bucket.put("clip.mp4", CLIP)
    # So many retries would outlast the timeout.
    options = {**bucket.access, **wrong, "retries": 1000}
    with pytest.raises(surereel.ReadError, match="403") as caught:
        surereel.Video(url, storage_options=options, timeout=60)
    assert caught.value.errno == errno.EACCES


def test_an_object_that_is_missing_or_replaced(bucket):
    video = surereel.Video(bucket.put("changing.mp4", long_clip()), storage_options=bucket.access)
    with pytest.raises(FileNotFoundError, match="NoSuchKey"):
        surereel.Video("s3://videos/missing.mp4", storage_options=bucket.access)
    bucket.put("changing.mp4", long_clip()[:-1] + b"?")
    with pytest.raises(surereel.ReadError, match="has changed"):
        video[5000]


def test_a_folder_is_listed_page_by_page(bucket):
    urls = sorted(bucket.put(f"my folder+/{key}", CLIP) for key in ODD_KEYS)
    bucket.put("my folder+2/other.mp4", CLIP)
    assert sorted(list_objects("s3://videos/my folder+", bucket.access, page=3)) == urls


def test_a_loader_gives_the_batches_of_a_disk(bucket):
    paths = [CASES / name for name in ("h264_plain.mp4", "vfr.mkv", "h264.ts", "fragmented.mp4")]
    urls = [bucket.put(f"rows/{path.name}", path.read_bytes()) for path in paths]
    options = {"frames": 4, "batch_size": 8, "shuffle": True, "storage_options": bucket.access}
    remote, local = (surereel.ClipLoader(rows * 10, **options) for rows in (urls, paths))
    for ours, theirs in zip(remote, local, strict=True):
        assert ours.data.equal(theirs.data)


@pytest.mark.parametrize("kind", HLS_KINDS)
def test_hls(bucket, tmp_path, kind):
    playlist = make_hls(tmp_path, kind)
    folder = f"hls + é?/{kind}"
    for file in tmp_path.iterdir():
        bucket.put(f"{folder}/{file.name}", file.read_bytes())
    url = f"s3://videos/{folder}/{playlist.name}"
    assert numbers_in(url, storage_options=bucket.access) == NUMBERS
