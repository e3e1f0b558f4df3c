"""HLS and DASH: every part comes through our own store, and none is lost without a word."""

import base64
import contextlib
import errno
import gzip
import itertools
import pickle
import re

import pytest

import surereel
from clips import ffmpeg, number_of
from playlists import HLS_KINDS, NUMBERS, make_dash, make_hls, numbers_in, publish
from store import Answer, Store
from surgery import version_of

TOKEN = {"storage_options": {"headers": {"Authorization": "Bearer T"}}}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return make_hls(tmp_path_factory.mktemp("hls"))


def body_of(store, name):
    return store.objects[f"/{name}"][0]


def master_of(*variants):
    lines = (f"#EXT-X-STREAM-INF:{attributes}\n{name}.m3u8\n" for name, attributes in variants)
    return f"#EXTM3U\n{''.join(lines)}".encode()


@pytest.mark.parametrize("kind", HLS_KINDS)
def test_hls_from_a_disk_a_flaky_server_and_a_bucket(store, tmp_path, kind):
    playlist = make_hls(tmp_path, kind)
    assert numbers_in(playlist, follow_links=True) == NUMBERS

    url = publish(store, playlist, "bucket/a%20b/")
    faults = itertools.cycle([Answer(drop=True), None, Answer(503), None, None])
    store.fault = lambda request: next(faults)
    assert numbers_in(url, storage_options={"retries": 12, **TOKEN["storage_options"]}) == NUMBERS
    assert all(request["Authorization"] == "Bearer T" for request in store.requests)

    store.fault, store.requests = lambda request: None, []
    access = {"endpoint_url": store.url, "key": "KEY", "secret": "SECRET"}
    video = surereel.Video("s3://bucket/a b/v.m3u8", storage_options=access, output="numpy")
    assert number_of(pickle.loads(pickle.dumps(video))[47]) == 47
    assert all("Credential=KEY/" in request["Authorization"] for request in store.requests)


def test_each_part_takes_one_request(store, tmp_path):
    url = publish(store, make_hls(tmp_path, "keys"))
    assert numbers_in(url) == NUMBERS
    assert sorted(store.paths) == ["/secret.key", "/v.m3u8", "/v0.ts", "/v1.ts", "/v2.ts"]


@pytest.mark.parametrize(
    "spell",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b" \r\n\r\n"),
        lambda text: re.sub(rb"v(\d).ts", rb"../a/v\1.ts?key=" + b"x" * 5000, text),
        lambda text: text.replace(b".ts", b""),
    ],
    ids=["windows", "long links", "no extensions"],
)
def test_a_playlist_however_it_was_saved(store, plain, spell):
    publish(store, plain, "a/")
    for number in range(3):
        store.put(f"a/v{number}", body_of(store, f"a/v{number}.ts"))
    assert numbers_in(store.put("a/list", spell(plain.read_bytes()))) == NUMBERS


def test_a_compressed_playlist_can_be_indexed(store, plain):
    url = publish(store, plain)
    store.put("v.m3u8", gzip.compress(plain.read_bytes()))
    packed = Answer(headers={"Content-Encoding": "gzip"})
    store.fault = lambda request: request.path.endswith("m3u8") and packed
    assert number_of(surereel.Video(url, output="numpy")[47]) == 47


@pytest.mark.parametrize("number", [0, 1, 2])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: b"<html>Sign in</html>" * 100,
        lambda data: bytes(len(data)),
        lambda data: data[: 3 * 188],
        lambda data: data[:-100],
        lambda data: ffmpeg("-f lavfi -i testsrc -frames 1 -f mjpeg -"),
    ],
    ids=["empty", "a page", "zeros", "only tables", "cut short", "a picture"],
)
def test_a_segment_that_is_not_video_is_an_error(store, plain, spoil, number):
    url, name = publish(store, plain), f"v{number}.ts"
    store.put(name, spoil(body_of(store, name)))
    with pytest.raises(surereel.ReadError, match=name) as caught:
        numbers_in(url)
    assert caught.value.source == url


def test_only_the_last_segment_may_be_of_sound_alone(store, plain):
    sound = ffmpeg(
        "-f mpegts -i - -vn -c copy -streamid 0:257 -f mpegts -",
        stdin=plain.with_name("v2.ts").read_bytes(),
    )
    url = publish(store, plain)
    store.put("v2.ts", sound)
    assert numbers_in(url) == NUMBERS[:40]
    publish(store, plain)
    store.put("v1.ts", sound)
    with pytest.raises(surereel.ReadError, match="no video"):
        numbers_in(url)


@pytest.mark.parametrize(
    ("kind", "name", "spoil"),
    [
        ("mp4", "v1.m4s", lambda data: data[:-100]),
        ("mp4", "v2.m4s", lambda data: data[: data.index(b"mdat") - 4]),
        ("mp4", "init.mp4", lambda data: b""),
        ("ranges", "v.ts", lambda data: data[:-188]),
        ("keys", "secret.key", lambda data: data[::-1]),
        ("keys", "secret.key", lambda data: b"No"),
        ("keys", "v2.ts", lambda data: data[:-5]),
    ],
)
def test_a_part_that_is_spoilt_on_disk_or_on_a_server(store, tmp_path, kind, name, spoil):
    playlist = make_hls(tmp_path, kind)
    (tmp_path / name).write_bytes(spoil((tmp_path / name).read_bytes()))
    for src in (playlist, publish(store, playlist)):
        with pytest.raises(surereel.ReadError, match="a part that it names"):
            numbers_in(src, follow_links=True)


def test_a_missing_segment_is_named_without_its_signature(store, plain):
    publish(store, plain)
    url = store.put("v.m3u8", plain.read_bytes().replace(b"v1.ts", b"gone.ts?sig=SECRET"))
    with pytest.raises(FileNotFoundError, match="gone.ts") as caught:
        numbers_in(url)
    assert "SECRET" not in str(caught.value)


def test_a_segment_that_changes_does_not_shift_the_frames(store, plain):
    video = surereel.Video(publish(store, plain), output="numpy")
    store.put("v1.ts", body_of(store, "v2.ts"))
    with pytest.raises(surereel.ReadError, match="has changed") as caught:
        video[30]
    assert caught.value.errno == errno.ESTALE
    publish(store, plain)
    assert number_of(video[30]) == 30


def test_a_key_in_the_playlist_and_rights_management(store, tmp_path):
    playlist = make_hls(tmp_path, "keys")
    text = playlist.read_text()
    publish(store, playlist)
    key = "data:text/plain;base64," + base64.b64encode(body_of(store, "secret.key")).decode()
    assert numbers_in(store.put("v.m3u8", text.replace("secret.key", key).encode())) == NUMBERS
    managed = text.replace('secret.key"', 'skd://1",KEYFORMAT="com.apple.streamingkeydelivery"')
    with pytest.raises(surereel.UnsupportedError, match="rights management"):
        numbers_in(store.put("v.m3u8", managed.encode()))


def test_links_are_relative_to_where_a_redirect_led_and_keep_its_cookies(store, plain):
    with Store() as other:
        moved = Answer(302, {"Location": publish(other, plain, "a/")})
        store.fault = lambda request: request.path == "/v.m3u8" and moved
        other.fault = lambda request: (
            Answer(headers={"Set-Cookie": "pass=1"})
            if request.path.endswith("m3u8")
            else request.headers["Cookie"] != "pass=1" and Answer(403)
        )
        assert numbers_in(store.put("all", master_of(("v", "BANDWIDTH=1"))), **TOKEN) == NUMBERS
    assert not any(request["Authorization"] for request in other.requests)


@pytest.mark.parametrize("link", ["s3://bucket/v0.ts", "file:///v0.ts", "ftp://127.0.0.1/v0.ts"])
def test_a_servers_playlist_leads_only_to_http(store, plain, link):
    url = store.put("v.m3u8", plain.read_bytes().replace(b"v0.ts", link.encode()))
    with pytest.raises(surereel.UnsupportedError, match=link):
        numbers_in(url, storage_options={"endpoint_url": store.url})
    assert store.paths == ["/v.m3u8"]


def test_only_the_variant_that_is_read_is_fetched(store, tmp_path):
    make_hls(tmp_path, name="small", more="-s 80x48 -g 20 -preset ultrafast")
    publish(store, make_hls(tmp_path, name="large"))
    url = store.put(
        "all.m3u8",
        master_of(
            ("sound", 'BANDWIDTH=1,CODECS="mp4a.40.2"'),
            ("gone", "BANDWIDTH=2"),
            ("small", 'BANDWIDTH=3,CODECS="avc1.42c00a,mp4a.40.2"'),
            ("large", 'CODECS="mp4a.40.2, avc1.64000a",BANDWIDTH=4'),
        ),
    )
    for stream, name, width in [
        ("video", "small", 80),
        ("video:1", "small", 80),
        ("video:2", "large", 160),
        ("video:best", "large", 160),
    ]:
        store.paths.clear()
        video = surereel.Video(url, stream=stream, output="numpy")
        assert (len(video), video[30].shape[-1]) == (60, width)
        assert {path for path in store.paths if name not in path} <= {"/all.m3u8", "/gone.m3u8"}
    with pytest.raises(FileNotFoundError, match="gone"):
        surereel.Video(url, stream="video:0")
    with pytest.raises(surereel.FormatError, match="3 variants"):
        surereel.Video(url, stream="video:3")
    # Only a variant that is surely gone is passed over, or a bad moment would choose another.
    store.fault = lambda request: "gone" in request.path and Answer(503)
    with pytest.raises(surereel.ReadError, match="503"):
        surereel.Video(url, storage_options={"retries": 0})


@pytest.mark.parametrize("groups", ["v:0,agroup:a a:0,agroup:a,language:fr", "v:0 a:0"])
def test_sound_in_a_playlist_of_its_own(store, tmp_path, groups):
    how = f"-map 0 -c copy -master_pl_name all.m3u8 -var_stream_map '{groups}'"
    make_hls(tmp_path, name="%v", more=f"{how} -b:v 1M")
    url = publish(store, tmp_path / "all.m3u8")
    pictures, sound, _ = surereel.read_video(url, output="numpy")
    assert len(pictures) == 60 and abs(sound.shape[-1] - 48000) < 3000


@pytest.mark.parametrize("step", [1, 2], ids=["keeps up", "falls behind"])
def test_a_live_playlist(store, plain, step):
    publish(store, plain)
    positions = itertools.count(0, step)

    def window(request):
        if request.path != "/live":
            return None
        number = min(next(positions), 2)
        text = f"#EXTM3U\n#EXT-X-TARGETDURATION:0\n#EXT-X-MEDIA-SEQUENCE:{number}\n"
        text += f"#EXTINF:0.01,\nv{number}.ts\n" + "#EXT-X-ENDLIST\n" * (number == 2)
        return Answer(200, body=text.encode())

    store.fault = window
    if step == 1:
        assert numbers_in(f"{store.url}/live") == NUMBERS
    else:
        with pytest.raises(surereel.ReadError, match="left the live playlist"):
            numbers_in(f"{store.url}/live")


def test_a_playlist_that_is_cut_short_is_not_taken_to_be_live(store, plain):
    url = store.put("v.m3u8", plain.read_bytes().replace(b"#EXT-X-ENDLIST", b""))
    with pytest.raises(surereel.FormatError, match="ENDLIST"):
        numbers_in(url)


def test_a_concat_list_makes_no_http_request(store, plain):
    publish(store, plain)
    text = f"ffconcat version 1.0\nfile '{store.url}/v0.ts'\n".encode()
    for src in (text, store.put("list", text)):
        with pytest.raises(surereel.UnsupportedError, match="concat"):
            numbers_in(src, follow_links=True, ffmpeg_options={"safe": 0})
    assert store.paths == ["/list"]


def ffmpeg_reads_dash():
    return int(surereel.probe().libraries["avformat"].version.partition(".")[0]) >= 63


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("how", ["", "-use_timeline 0", "-single_file 1"])
def test_dash_is_read_whole_or_refused(store, tmp_path, how):
    manifest = make_dash(tmp_path, how)
    url = publish(store, manifest, "bucket/")
    sources = [url, manifest, "s3://bucket/v.mpd"]
    options = {"follow_links": True, "storage_options": {"endpoint_url": store.url, "retries": 12}}
    if not ffmpeg_reads_dash():
        for src in sources:
            with pytest.raises(surereel.UnsupportedError, match="FFmpeg 9"):
                numbers_in(src, **options)
        return
    faults = itertools.cycle([None, Answer(drop=True), None, Answer(503)])
    store.fault = lambda request: next(faults)
    for src in sources:
        assert numbers_in(src, **options) == NUMBERS
    store.fault = lambda request: None
    last = max(tmp_path.glob("*.mp4" if "single" in how else "chunk*"))
    store.put(f"bucket/{last.name}", last.read_bytes()[:-100])
    last.unlink()
    for src in sources:
        with pytest.raises(OSError, match=last.name):
            numbers_in(src, **options)


def test_dash_fetches_one_variant_and_hides_no_damage(store, tmp_path):
    sizes = "-map 0:v -map 0:v -c:v:1 libx264 -g:v:1 20 -s:v:1 80x48 -b:v:0 1k -b:v:1 900k"
    url = publish(store, make_dash(tmp_path, f"{sizes} -adaptation_sets id=0,streams=v"))
    with (
        contextlib.nullcontext()
        if ffmpeg_reads_dash()
        else pytest.raises(surereel.UnsupportedError)
    ):
        for stream, unread, width in ("video", 1, 160), ("video:1", 0, 80), ("video:best", 0, 80):
            store.paths.clear()
            assert surereel.Video(url, stream=stream, output="numpy")[59].shape[-1] == width
            assert not any(f"stream{unread}" in path for path in store.paths)
        name = "chunk-stream0-00003.m4s"
        store.put(name, body_of(store, name).replace(b"tfhd", b"tfdt").replace(b"mfhd", b"trun"))
        with pytest.raises(surereel.ReadError, match="damaged"):
            numbers_in(url)


def test_a_dead_language_matters_only_to_those_who_ask_for_it(store, tmp_path):
    make_hls(tmp_path, name="en", more="-c copy -vn")
    publish(store, make_hls(tmp_path, more="-c copy -an"))
    languages = "".join(
        f'#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="{name}",URI="{name}.m3u8"\n'
        for name in ("en", "fr")
    )
    url = store.put("all", master_of(("v", 'BANDWIDTH=1,AUDIO="a"')) + languages.encode())
    assert numbers_in(url) == NUMBERS
    assert surereel.read_audio(url, output="numpy").data.any()
    with pytest.raises(FileNotFoundError, match="fr.m3u8"):
        surereel.read_audio(url, stream="audio:1", output="numpy")


def test_bare_sound_as_segments(store):
    sound = ffmpeg("-f lavfi -i sine=r=16000:d=1 -f adts -")
    store.put("a.aac", sound)
    text = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n" + "#EXTINF:1,\na.aac\n" * 2 + "#EXT-X-ENDLIST\n"
    both, one = (
        surereel.read_audio(src, output="numpy") for src in (store.put("a", text.encode()), sound)
    )
    assert both.data.shape[-1] == 2 * one.data.shape[-1]


def test_ffmpeg_gets_the_key_for_encrypted_samples(store, plain):
    publish(store, plain)
    store.put("key", bytes(16))
    key = b'#EXT-X-KEY:METHOD=SAMPLE-AES,URI="key"\n#EXTINF'
    url = store.put("v.m3u8", plain.read_bytes().replace(b"#EXTINF", key, 1))
    if version_of("avformat") < (59,):
        with pytest.raises(surereel.Error):
            surereel.Video(url)
        return
    assert surereel.info(url).width == 160
    assert store.paths.count("/key") == 1
