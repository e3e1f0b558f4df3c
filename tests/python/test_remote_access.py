"""Credentials, certificates, proxies and S3, and who gets to see what."""

import base64
import errno
import pickle
import ssl

import pytest

import surereel
from clips import CASES
from store import Answer, Store, make_certificate

CLIP = (CASES / "h264_plain.mp4").read_bytes()
PART = (CASES / "h264.ts").read_bytes()
TOKEN_FORMS = [
    {"storage_options": {"headers": {"Authorization": "Bearer T", "X-Key": "K"}}},
    {"ffmpeg_options": {"headers": "Authorization: Bearer T\r\nX-Key: K\r\n"}},
]


def playlist_of(*parts):
    lines = "".join(f"#EXTINF:2.4,\n{part}\n" for part in parts)
    return f"#EXTM3U\n#EXT-X-TARGETDURATION:3\n{lines}#EXT-X-ENDLIST\n".encode()


def count_frames(src, **options):
    return sum(1 for _ in surereel.VideoReader(src, output="numpy", **options))


def secure_store(folder, name="IP:127.0.0.1"):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*make_certificate(folder, name))
    return Store(tls)


def got_a_secret(server):
    return any(each["Authorization"] or each["X-Key"] for each in server.requests)


@pytest.mark.parametrize("options", TOKEN_FORMS)
@pytest.mark.parametrize("name", ["clip.mp4", "list.m3u8"])
def test_credentials_do_not_follow_a_redirect_to_another_origin(store, options, name):
    with Store() as mirror:
        mirror.put("clip.mp4", CLIP)
        mirror.put("list.m3u8", playlist_of(mirror.put("part.ts", PART)))
        store.fault = lambda request: Answer(302, {"Location": mirror.url + request.path})
        assert count_frames(f"{store.url}/{name}", **options) == 60
    assert got_a_secret(store) and not got_a_secret(mirror)


@pytest.mark.filterwarnings("ignore:.*is damaged")  # by the join
@pytest.mark.parametrize("options", TOKEN_FORMS)
def test_a_playlists_headers_go_to_the_segments_of_its_own_origin_only(store, options):
    with Store() as other:
        parts = store.put("part.ts", PART), other.put("part.ts", PART)
        assert count_frames(store.put("list.m3u8", playlist_of(*parts)), **options) == 120
    assert all(request["X-Key"] == "K" for request in store.requests)
    assert other.requests and not got_a_secret(other)


def test_a_password_in_the_url(store):
    url = store.put("clip.mp4", CLIP).replace("//", "//me:p@ss%2Fword@")
    assert "word" not in repr(surereel.Video(url))
    assert (
        store.requests[0]["Authorization"] == f"Basic {base64.b64encode(b'me:p@ss/word').decode()}"
    )
    challenge = Answer(401, {"WWW-Authenticate": 'Digest realm="camera", nonce="1"'}, b"No")
    store.fault = lambda request: (
        None if request.headers.get("Authorization", "").startswith("Digest") else challenge
    )
    assert count_frames(url) == 60


def test_a_cookie_that_a_redirect_sets_is_sent_back(store):
    visit = Answer(302, {"Location": store.put("clip.mp4", CLIP), "Set-Cookie": "pass=1; Path=/"})
    store.fault = lambda request: None if request.headers["Cookie"] == "pass=1" else visit
    assert count_frames(f"{store.url}/gate") == 60


def test_ffmpegs_keys_keep_their_meaning_or_warn(store):
    host = store.url.removeprefix("http://")
    cookies = f"a=1; path=/; domain={host}\nb=2; domain=other.invalid\nc=3; path=/other\nd=4"
    given = {"user_agent": "me", "referer": "there", "cookies": cookies, "probesize": 100_000}
    given |= {"offset": 5, "end_offset": 5 + len(CLIP)}
    store.put("my%20clip%C3%A9", bytes(5) + CLIP + bytes(7))
    assert len(surereel.Video(f"{store.url}/my clipé", ffmpeg_options=given)) == 60
    sent = [store.requests[0][name] for name in ("User-Agent", "Referer", "Cookie")]
    assert sent == ["me", "there", "a=1; d=4"]


def test_proxies(store, monkeypatch):
    url = store.put("clip.mp4", CLIP)
    with Store() as proxy:
        proxy.put("clip.mp4", CLIP)
        surereel.Video(url, ffmpeg_options={"http_proxy": proxy.url})
        monkeypatch.setenv("http_proxy", proxy.url)
        surereel.Video(url)
        assert (len(proxy.requests), len(store.requests)) == (2, 0)
        monkeypatch.setenv("no_proxy", "other.invalid,127.0.0.1")
        surereel.Video(url)
        assert (len(proxy.requests), len(store.requests)) == (2, 1)


def test_a_certificate_must_be_trusted(store, tmp_path, monkeypatch):
    certificate = tmp_path / "certificate.pem"
    with secure_store(tmp_path) as server:
        url = server.put("clip.mp4", CLIP)
        for trusting in (
            {"storage_options": {"verify": certificate}},
            {"storage_options": {"verify": False}},
            {"ffmpeg_options": {"ca_file": certificate}},
            {"ffmpeg_options": {"tls_verify": 0}},
        ):
            assert len(surereel.Video(url, **trusting)) == 60
            with pytest.raises(
                surereel.ReadError, match='certificate.*"verify" in storage_options'
            ):
                surereel.Video(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert len(surereel.Video(url)) == 60


def test_a_certificate_must_name_the_host(store, tmp_path):
    with secure_store(tmp_path, "DNS:other.invalid") as server:
        trusting = {"verify": tmp_path / "certificate.pem"}
        with pytest.raises(surereel.ReadError, match="certificate"):
            surereel.Video(server.put("clip.mp4", CLIP), storage_options=trusting)
        assert not server.requests


def test_the_certificate_of_a_playlists_segment_is_checked(store, tmp_path):
    with secure_store(tmp_path) as server:
        url = store.put("list.m3u8", playlist_of(server.put("part.ts", PART)))
        with pytest.raises(surereel.ReadError, match="certificate"):
            count_frames(url)
        assert not server.requests
        assert count_frames(url, storage_options={"verify": False}) == 60


def test_s3_is_signed_from_the_options_or_else_the_environment(store, monkeypatch):
    store.put("bucket/a%20b%2B%25%3F.mp4", CLIP)

    def request_with(**options):
        surereel.Video("s3://bucket/a b+%?.mp4", storage_options=options)
        return store.requests[-1]

    monkeypatch.setenv("AWS_ENDPOINT_URL", store.url)
    assert request_with()["Authorization"] is None
    for name, value in {
        "ACCESS_KEY_ID": "ENV",
        "SECRET_ACCESS_KEY": "S",
        "SESSION_TOKEN": "T",
    }.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    assert "Credential=ENV/" in request_with()["Authorization"]
    assert request_with()["x-amz-security-token"] == "T"
    own = request_with(key="OWN", secret="S", region="eu-west-1")
    assert "Credential=OWN/" in own["Authorization"] and "/eu-west-1/s3/" in own["Authorization"]
    assert own["x-amz-security-token"] is request_with(anon=True)["Authorization"] is None


def test_s3_says_which_region_a_bucket_is_in_and_why_it_refuses(store):
    store.put("bucket/clip.mp4", CLIP)
    options = {"endpoint_url": store.url, "key": "KEY", "secret": "SECRET"}
    moved = Answer(301, {"x-amz-bucket-region": "eu-north-1"})
    store.fault = lambda request: (
        None if "eu-north-1" in request.headers["Authorization"] else moved
    )
    assert len(surereel.Video("s3://bucket/clip.mp4", storage_options=options)) == 60
    store.fault = lambda request: Answer(400, body=b"<Code>ExpiredToken</Code><Token>SECRET")
    with pytest.raises(surereel.ReadError, match="400 ExpiredToken") as caught:
        surereel.Video("s3://bucket/clip.mp4", storage_options=options)
    assert caught.value.errno == errno.EACCES and "SECRET" not in str(caught.value)


@pytest.mark.parametrize("key", ["a/../clip.mp4", "./clip.mp4"])
def test_an_s3_key_is_never_taken_for_another(store, key):
    store.put("bucket/clip.mp4", CLIP)
    with pytest.raises(ValueError, match="S3 key"):
        surereel.Video(f"s3://bucket/{key}", storage_options={"endpoint_url": store.url})


def test_a_pickle_holds_the_options_but_not_the_environment(store, monkeypatch):
    store.put("bucket/clip.mp4", CLIP)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "KEY")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "FROM-THE-ENVIRONMENT")
    video = surereel.Video("s3://bucket/clip.mp4", storage_options={"endpoint_url": store.url})
    assert b"FROM-THE-ENVIRONMENT" not in pickle.dumps(video)
    assert len(pickle.loads(pickle.dumps(video))) == 60
    with pytest.raises(ValueError, match="storage_options"):
        video.with_options(storage_options={"retries": 1})


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ("SECRET", TypeError),
        ({"password": "SECRET"}, ValueError),
        ({"secret": b"SECRET"}, TypeError),
        ({"secret": "SECRET"}, ValueError),
        ({"headers": "Authorization: SECRET"}, TypeError),
        ({"headers": {"A": "SECRET\r\nB: 1"}}, ValueError),
        ({"headers": {"A: SECRET": ""}}, ValueError),
        ({"retries": -1}, ValueError),
        ({"anon": "SECRET"}, ValueError),
        ({"region": "a/SECRET"}, ValueError),
        ({"endpoint_url": "SECRET"}, ValueError),
    ],
)
def test_bad_options_are_refused_and_not_quoted(store, monkeypatch, options, error):
    monkeypatch.setenv("AWS_ENDPOINT_URL", store.url)
    with pytest.raises(error) as caught:
        surereel.Video("s3://bucket/clip.mp4", storage_options=options)
    assert "SECRET" not in str(caught.value) and not store.requests
