"""What is Python's own in reading S3: a `credentials` function, and listing a folder."""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import quote, unquote_plus
from xml.etree import ElementTree

from . import _native
from ._errors import FormatError, about
from ._options import parse_options


def ask_for_credentials(function: Callable[[], object]) -> tuple[str, str, str]:
    """Call the user's function. No message shows what it gave, since that is secret."""
    given = function()
    if isinstance(given, Mapping):
        key, secret, token = given.get("key"), given.get("secret"), given.get("token") or ""
        if isinstance(key, str) and isinstance(secret, str) and isinstance(token, str):
            return key, secret, token
    raise TypeError(
        "credentials in storage_options must give a dict of strings: key, secret and perhaps token"
    )


def list_objects(
    folder: str, storage_options: Mapping[str, Any], page: int = 1000
) -> Iterator[str]:
    """Give the URL of every object under s3://bucket/prefix."""
    bucket, _, prefix = folder.removeprefix("s3://").partition("/")
    # XML cannot hold every character that a key can, so the keys are asked for escaped.
    query = {"list-type": "2", "max-keys": str(page), "encoding-type": "url"}
    if prefix:
        query["prefix"] = prefix.removesuffix("/") + "/"
    options, _ = parse_options({"storage_options": storage_options, "output": "numpy"})
    while True:
        # A signature covers the query in this order and with these escapes.
        text = "&".join(f"{key}={quote(value, safe='')}" for key, value in sorted(query.items()))
        listing = _page_from(_native.ask_bucket(os.fsencode(bucket), text, options), folder)
        escaped = listing.findtext("{*}EncodingType") == "url"
        for entry in listing.iterfind("{*}Contents/{*}Key"):
            key = entry.text or ""
            yield f"s3://{bucket}/{unquote_plus(key) if escaped else key}"
        token = listing.findtext("{*}NextContinuationToken")
        if not token and listing.findtext("{*}IsTruncated") != "true":
            return
        if not token or token == query.get("continuation-token"):
            raise about(FormatError, f"{folder}: the server gives no way to list the rest", folder)
        query["continuation-token"] = token


def _page_from(answer: bytes, folder: str) -> ElementTree.Element:
    try:
        listing = ElementTree.fromstring(answer)
    except ElementTree.ParseError:
        listing = None
    if listing is None or not listing.tag.endswith("ListBucketResult"):
        message = f"{folder}: the server's answer is no listing; check endpoint_url"
        raise about(FormatError, message, folder)
    return listing
