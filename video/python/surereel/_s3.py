"""Lists a folder of S3, with the credentials that reading it would use."""

import os
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from . import _native
from ._options import parse_options


def list_objects(
    folder: str, storage_options: Mapping[str, Any], page: int = 1000
) -> Iterator[str]:
    """Give the URL of every object under s3://bucket/prefix."""
    bucket, _, prefix = folder.removeprefix("s3://").partition("/")
    query = {"list-type": "2", "max-keys": str(page)}
    if prefix:
        query["prefix"] = prefix.removesuffix("/") + "/"
    options, _ = parse_options({"storage_options": storage_options, "output": "numpy"})
    while True:
        # A signature covers the query in this order and with these escapes.
        text = "&".join(f"{key}={quote(value, safe='')}" for key, value in sorted(query.items()))
        listing = ElementTree.fromstring(_native.ask_bucket(os.fsencode(bucket), text, options))
        yield from (f"s3://{bucket}/{key.text}" for key in listing.iterfind("{*}Contents/{*}Key"))
        if not (token := listing.findtext("{*}NextContinuationToken")):
            return
        query["continuation-token"] = token
