"""Credentials, certificates, proxies and S3, and who gets to see what."""

import base64
import contextlib
import errno
import pickle
import socket
import ssl
import threading

import pytest

import surereel
from clips import CASES, number_of, numbers_of
from store import Answer, Store, make_certificate, secure_context

pytestmark = pytest.mark.usefixtures("no_user_settings")

CLIP = (CASES / "h264_plain.mp4").read_bytes()
PART = (CASES / "h264.ts").read_bytes()
TOKENS = {"storage_options": {"headers": {"Authorization": "Bearer T", "X-Key": "K"}}}


def playlist_of(*parts):
    lines = "".join(f"#EXTINF:2.4,\n{part}\n" for part in parts)
    return f"#EXTM3U\n#EXT-X-TARGETDURATION:3\n{lines}#EXT-X-ENDLIST\n".encode()


def count_frames(src, **options):
    return sum(1 for _ in surereel.VideoReader(src, output="numpy", **options))


def secure_store(folder, name="IP:127.0.0.1"):
    return Store(secure_context(folder, name))


def got_a_secret(server):
    return any(each["Authorization"] or each["X-Key"] for each in server.requests)


@pytest.mark.parametrize("name", ["clip.mp4", "list.m3u8"])
def test_credentials_do_not_follow_a_redirect_to_another_origin(store, name):
    with Store() as mirror:
        mirror.put("clip.mp4", CLIP)
        mirror.put("list.m3u8", playlist_of(mirror.put("part.ts", PART)))
        store.fault = lambda request: Answer(302, {"Location": mirror.url + request.path})
        assert count_frames(f"{store.url}/{name}", **TOKENS) == 60
    assert got_a_secret(store) and not got_a_secret(mirror)


@pytest.mark.filterwarnings("ignore:.*is damaged")  # by the join
def test_a_playlists_headers_go_to_the_segments_of_its_own_origin_only(store):
    with Store() as other:
        parts = store.put("part.ts", PART), other.put("part.ts", PART)
        assert (
            count_frames(store.put("list.m3u8", playlist_of(*parts)), on_damage="warn", **TOKENS)
            == 120
        )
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


def test_a_cookie_is_a_header_and_joins_those_that_the_server_sets(store):
    visit = Answer(302, {"Location": "/my%20clip%C3%A9", "Set-Cookie": "b=2; Path=/"})
    store.put("my%20clip%C3%A9", CLIP)
    store.fault = lambda request: visit if request.path == "/gate" else None
    headers = {"Cookie": "a=1", "User-Agent": "me"}
    surereel.Video(f"{store.url}/gate", storage_options={"headers": headers})
    assert store.requests[-1].get_all("Cookie") == ["b=2; a=1"]
    assert store.requests[-1].get_all("User-Agent") == ["me"]
    assert len(surereel.Video(f"{store.url}/my clipé")) == 60


@pytest.mark.parametrize(
    ("key", "replacement"),
    [
        ("headers", "headers in storage_options"),
        ("cookies", "Cookie"),
        ("http_proxy", "proxy in"),
        ("seekable", "seekable in"),
        ("ca_file", "verify in"),
        ("key_file", "cert in"),
        ("end_offset", "ByteRange"),
        ("rw_timeout", "timeout, in seconds"),
        ("reconnect_streamed", "retries in"),
        ("tcp_nodelay", "leave it out"),
    ],
)
def test_a_key_of_ffmpegs_http_names_its_replacement(store, key, replacement):
    with pytest.raises(ValueError, match=f'"{key}".*{replacement}') as caught:
        surereel.Video(f"{store.url}/a.m3u8", ffmpeg_options={key: "SECRET"})
    assert "SECRET" not in str(caught.value) and not store.requests


@pytest.mark.parametrize(
    ("scheme", "variables", "option", "proxied"),
    [
        ("http", "http_proxy", None, True),
        ("http", "HTTP_PROXY https_proxy", None, False),
        ("http", "ALL_PROXY", None, True),
        ("http", "http_proxy NO_PROXY", None, False),
        ("http", "http_proxy", "", False),
        ("http", "no_proxy", "given", True),
        ("https", "HTTPS_PROXY", None, True),
        ("https", "http_proxy", None, False),
        ("https", "all_proxy no_proxy", None, False),
    ],
)
def test_proxies(store, monkeypatch, tmp_path, scheme, variables, option, proxied):
    store.fault = lambda request: Answer(407)
    for name in variables.split():
        monkeypatch.setenv(name, "a.invalid,127.0.0.1" if "no_" in name.lower() else store.url)
    options = {"verify": False, "proxy": store.url if option else option}
    with secure_store(tmp_path) if scheme == "https" else Store() as origin:
        url = origin.put("clip.mp4", CLIP)
        if proxied:
            with pytest.raises(surereel.ReadError, match="407.*password"):
                surereel.Video(url, storage_options=options)
        else:
            surereel.Video(url, storage_options=options)
    assert (len(store.requests), len(origin.requests)) == (proxied, not proxied)


@pytest.mark.parametrize("login", ["me:pass/HUSH", "me:HUSH?pass", "me:HUSH#", "me:HUSH"])
def test_no_message_shows_a_password(store, login):
    store.fault = lambda request: Answer(403)
    for url, proxy in (
        (store.url.replace("//", f"//{login}@"), ""),
        (store.url, store.url.replace("//", f"//{login}@")),
        (store.url, store.url.replace("http://", f"htp://{login}@")),
    ):
        with pytest.raises(surereel.Error) as caught:
            surereel.Video(url, storage_options={"proxy": proxy, "retries": 0})
        shown = [caught.value, caught.value.source, surereel.Clip(url), surereel.ByteRange(url, 1)]
        assert "HUSH" not in repr(shown)


def test_a_clients_certificate(tmp_path):
    certificate, key = make_certificate(tmp_path / "client")
    both = tmp_path / "both.pem"
    both.write_text(certificate.read_text() + key.read_text())
    tls = secure_context(tmp_path)
    tls.verify_mode = ssl.CERT_REQUIRED
    tls.load_verify_locations(certificate)
    with Store(tls) as server:
        url = server.put("list.m3u8", playlist_of(server.put("part.ts", PART)))
        options = {"verify": tmp_path / "certificate.pem", "retries": 0}
        for cert in (both, (certificate, key)):
            assert count_frames(url, storage_options={**options, "cert": cert}) == 60
        with pytest.raises(surereel.ReadError):
            count_frames(url, storage_options=options)


@pytest.mark.parametrize("scheme", ["rtmps", "rtsps", "tls"])
@pytest.mark.parametrize("verify", [None, "certificate.pem", False])
def test_a_camera_is_told_nothing_unless_it_is_trusted(tmp_path, monkeypatch, scheme, verify):
    monkeypatch.chdir(tmp_path)
    tls, heard = secure_context(tmp_path), []

    def camera(listener):
        with contextlib.suppress(OSError), tls.wrap_socket(listener.accept()[0], True) as client:
            if scheme == "tls":
                client.sendall(PART)
                heard.append(client.unwrap())
            else:
                heard.append(client.recv(100))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=camera, args=[listener])
        thread.start()
        url = f"{scheme}://127.0.0.1:{listener.getsockname()[1]}/live"
        try:
            outcome = surereel.info(url, timeout=30, storage_options={"verify": verify}).width
        except surereel.Error as error:
            outcome = error
        listener.shutdown(socket.SHUT_RDWR)
        thread.join()
    if verify is None or (verify and isinstance(outcome, surereel.UnsupportedError)):
        assert '"verify"' in str(outcome) and not any(heard)
    else:
        assert isinstance(outcome, int) if scheme == "tls" else any(heard)


def test_a_certificate_must_be_trusted(store, tmp_path, monkeypatch):
    certificate = tmp_path / "certificate.pem"
    with secure_store(tmp_path) as server:
        url = server.put("clip.mp4", CLIP)
        for trusting in (
            {"storage_options": {"verify": certificate}},
            {"storage_options": {"verify": False}},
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
    with pytest.raises(ValueError, match="S3 key") as caught:
        surereel.Video(f"s3://bucket/{key}", storage_options={"endpoint_url": store.url})
    assert isinstance(caught.value, surereel.UnsupportedError) and not store.requests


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
        ({"key": "SECRET\r\nB: 1", "secret": "S"}, ValueError),
        ({"key": "K", "secret": "S", "token": "SECRET\n"}, ValueError),
        ({"credentials": "SECRET"}, TypeError),
        ({"credentials": lambda: {"access_key": "SECRET"}}, TypeError),
        ({"credentials": lambda: {"key": "SECRET\n", "secret": "S"}}, ValueError),
        ({"proxy": "http://me:SECRET@127.0.0.1\n"}, ValueError),
        ({"cert": ["a", "b", "SECRET"]}, ValueError),
        ({"seekable": "SECRET"}, ValueError),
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


def test_a_stored_pickles_http_keys_are_moved_over(store, monkeypatch):
    monkeypatch.setenv("http_proxy", store.url)
    store.put("a/clip.mp4", bytes(5) + CLIP)
    video, loader = pickle.loads((CASES.parent / "stored" / "http_keys_1.pickle").read_bytes())
    assert number_of(pickle.loads(pickle.dumps(video))[13]) == 13
    batch = next(iter(loader))
    assert numbers_of(batch.data[0]) == batch.index[0].tolist()
    for request in store.requests:
        assert [request[name] for name in ("X-Key", "User-Agent", "Cookie")] == [
            "K",
            "me",
            "a=1; d=4",
        ]
