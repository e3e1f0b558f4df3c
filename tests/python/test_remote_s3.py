"""Where S3's credentials come from, what happens when they expire, and listing a folder."""

import errno
import re
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

import surereel
from clips import CASES, number_of
from long_clips import long_clip
from store import Answer
from surereel._s3 import list_objects

CLIP = (CASES / "h264_plain.mp4").read_bytes()
CREDENTIALS = """\ufeff; saved on Windows
[default]
aws_access_key_id=DEFAULT
aws_secret_access_key=S

[ work ]
  AWS_ACCESS_KEY_ID = WORK  # mine
  aws_secret_access_key: a/b+c=
""".replace("\n", "\r\n")
CONFIG = """
[default]
region = ap-south-1
[profile work]
region = eu-west-1
aws_access_key_id = OVERRULED
s3 =
  region = nested
[profile "two words"]
aws_access_key_id = TWO
aws_secret_access_key = S
[profile role]
role_arn = arn:aws:iam::1:role/reader
"""


@pytest.fixture
def bucket(store, monkeypatch):
    store.put("bucket/clip.mp4", CLIP)
    monkeypatch.setenv("AWS_ENDPOINT_URL", store.url)
    return store


@pytest.fixture
def shared_files(bucket, tmp_path, monkeypatch):
    (tmp_path / ".aws").mkdir()
    (tmp_path / ".aws/credentials").write_text(CREDENTIALS, encoding="utf-8")
    (tmp_path / "config").write_text(CONFIG)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("AWS_SHARED_CREDENTIALS_FILE")
    monkeypatch.setenv("AWS_CONFIG_FILE", "~/config")
    return tmp_path / ".aws/credentials"


def refusal(code):
    return Answer(400, body=f"<Error><Code>{code}</Code></Error>".encode())


def accept_only(store, token):
    store.fault = lambda request: (
        request.headers["x-amz-security-token"] != token and refusal("ExpiredToken")
    )


ENVIRONMENT = {"AWS_ACCESS_KEY_ID": "ENV", "AWS_SECRET_ACCESS_KEY": "S", "AWS_REGION": "sa-east-1"}


@pytest.mark.parametrize(
    ("options", "variables", "signer"),
    [
        ({}, {}, ("DEFAULT", "ap-south-1")),
        ({}, {"AWS_PROFILE": "work"}, ("WORK", "eu-west-1")),
        ({}, {"AWS_PROFILE": "work", "AWS_REGION": "sa-east-1"}, ("WORK", "sa-east-1")),
        ({}, {"AWS_PROFILE": "work", **ENVIRONMENT}, ("ENV", "sa-east-1")),
        ({"profile": "work"}, ENVIRONMENT, ("WORK", "eu-west-1")),
        ({"profile": "two words"}, {"AWS_PROFILE": "work"}, ("TWO", "us-east-1")),
        ({"profile": "role", "key": "OWN", "secret": "S"}, {}, ("OWN", "us-east-1")),
        ({"anon": True}, {}, None),
        ({}, {"AWS_PROFILE": "role"}, None),
    ],
)
def test_which_keys_sign(bucket, shared_files, monkeypatch, options, variables, signer):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    surereel.Video("s3://bucket/clip.mp4", storage_options=options)
    signed = re.search(r"Credential=(\w+)/\d+/([\w-]+)/", bucket.requests[0]["Authorization"] or "")
    assert (signed and signed.groups()) == signer


@pytest.mark.parametrize(("profile", "cause"), [("wrok", "no profile"), ("role", "credentials")])
def test_a_profile_that_cannot_sign(bucket, shared_files, profile, cause):
    with pytest.raises(ValueError, match=cause):
        surereel.Video("s3://bucket/clip.mp4", storage_options={"profile": profile})
    assert not bucket.requests


def test_the_shared_file_is_read_again_when_its_token_expires(bucket, shared_files):
    bucket.put("bucket/long.mp4", long_clip())
    video = surereel.Video("s3://bucket/long.mp4", output="numpy")
    shared_files.write_text(
        "[default]\naws_access_key_id=K\naws_secret_access_key=S\naws_session_token=new=="
    )
    accept_only(bucket, "new==")
    assert number_of(video[5003]) == 3


def test_the_function_is_asked_once_for_each_expiry(bucket):
    bucket.put("bucket/long.mp4", long_clip())
    tokens, given = ["first"], []

    def credentials():
        given.append(tokens[-1])
        return {"key": "K", "secret": "S", "token": given[-1]}

    options = {"credentials": credentials}
    video = surereel.Video("s3://bucket/long.mp4", storage_options=options, output="numpy")
    tokens.append("second")
    accept_only(bucket, "second")
    with ThreadPoolExecutor(4) as pool:
        assert len(list(pool.map(video.sample, [5, 6, 7, 8]))) == 4
    assert given == ["first", "second"]
    assert number_of(video.with_options(timeout=60)[5003]) == 3

    accept_only(bucket, "never")
    with pytest.raises(surereel.ReadError, match="ExpiredToken") as caught:
        video.sample(41)
    assert caught.value.errno == errno.EACCES
    tokens.clear()
    with pytest.raises(IndexError, match="out of range"):
        video.sample(41)


def test_a_loader_shares_the_answer_among_its_files_and_skips_an_odd_key(bucket):
    asked = []

    def credentials():
        asked.append(1)
        return {"key": "K", "secret": "S", "token": str(len(asked))}

    rows = [f"s3://bucket/{number}" for number in range(8)]
    for number in range(8):
        bucket.put(f"bucket/{number}", CLIP)
    accept_only(bucket, "2")
    loader = surereel.ClipLoader(
        [*rows, "s3://bucket/../odd"],
        frames=2,
        size=(8, 8),
        on_error="skip",
        output="numpy",
        storage_options={"credentials": credentials},
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", surereel.VideoWarning)
        assert [bool(batch.valid[0]) for batch in loader] == [True] * 8 + [False]
    assert len(asked) == 2


def test_request_timeout_is_retried(bucket):
    bucket.fault = lambda request: len(bucket.requests) == 1 and refusal("RequestTimeout")
    assert len(surereel.Video("s3://bucket/clip.mp4")) == 60


def page(key, token=None):
    following = f"<NextContinuationToken>{token}</NextContinuationToken>" if token else ""
    entry = f"<Contents><Key>{key}</Key></Contents><EncodingType>url</EncodingType>"
    return f"<ListBucketResult>{following}{entry}</ListBucketResult>".encode()


def test_a_listing_outlasts_refusals_and_answers_that_break_off(bucket):
    answers = [
        Answer(503),
        Answer(200, body=page("a+b%01.mp4", "1111"), drop=True),
        # The same page need not be the same bytes.
        *[Answer(200, body=page("a+b%01.mp4", "2222"))] * 2,
        refusal("RequestTimeout"),
        Answer(200, body=page("c%2B.mp4")),
    ]
    asked = []
    bucket.fault = lambda request: asked.append(request.path) or answers.pop(0)
    assert list(list_objects("s3://bucket", {})) == ["s3://bucket/a b\1.mp4", "s3://bucket/c+.mp4"]
    assert "continuation-token=2222" in asked[-1]


@pytest.mark.parametrize("body", [b"<html>Sign in</html>", b"", page("a.mp4", "again")])
def test_an_answer_that_is_no_listing_or_has_no_end(bucket, body):
    bucket.fault = lambda request: Answer(200, body=body)
    with pytest.raises(surereel.FormatError):
        list(list_objects("s3://bucket", {}))
