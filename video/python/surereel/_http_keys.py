"""Opens pickles that were stored when `ffmpeg_options` still took the keys of FFmpeg's HTTP."""

from collections.abc import Mapping, Sequence
from typing import Any

from ._source import ByteRange

_HEADERS = {"user_agent": "User-Agent", "user-agent": "User-Agent", "referer": "Referer"}
_MOVED = {
    *_HEADERS,
    *("headers", "cookies", "http_proxy", "seekable", "offset", "end_offset"),
    *("tls_verify", "ca_file", "cafile", "cert_file", "key_file"),
}
_HAD_NO_EFFECT = {
    *("auth_type", "chunked_post", "content_type", "icy", "initial_request_size", "listen"),
    *("listen_timeout", "local_addr", "local_port", "location", "max_redirects", "method"),
    *("multiple_requests", "post_data", "recv_buffer_size", "request_size", "respect_retry_after"),
    *("rw_timeout", "send_buffer_size", "send_expect_100", "short_seek_size", "tcp_keepalive"),
    *("tcp_mss", "tcp_nodelay", "timeout", "verifyhost"),
}


def move_http_keys(sources: Any, options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Give the sources and options that now mean the same. Only a tuple is looked into."""
    given = options.get("ffmpeg_options") or {}
    old = {
        key: str(value)
        for key, value in given.items()
        if key in _MOVED or key in _HAD_NO_EFFECT or key.startswith("reconnect")
    }
    if not old:
        return sources, options
    urls = [_url_of(source) for source in sources] if isinstance(sources, tuple) else [None]
    kept = {key: value for key, value in given.items() if key not in old}
    storage = _storage_options(old, options.get("storage_options") or {}, urls)
    offset, end = int(old.get("offset", 0)), int(old.get("end_offset", 0))
    if offset or end:
        if None in urls:
            raise ValueError("offset in this pickle's ffmpeg_options must become a ByteRange")
        size = end - offset if end else None
        sources = tuple(
            ByteRange(source, offset, size) if source == url else source
            for source, url in zip(sources, urls, strict=True)
        )
    return sources, {**options, "ffmpeg_options": kept, "storage_options": storage}


def _url_of(source: Any) -> str | None:
    """Empty for a local file, and None for a row that could be anything."""
    if isinstance(source, ByteRange):
        return _url_of(source.src)
    if isinstance(source, str):
        return source if source.lower().startswith(("http://", "https://", "s3://")) else ""
    return "" if hasattr(source, "__fspath__") or isinstance(source, bytes) else None


def _storage_options(
    old: Mapping[str, str], storage: Mapping[str, Any], urls: Sequence[str | None]
) -> dict[str, Any]:
    new = dict(storage)
    headers = {name: old[key] for key, name in _HEADERS.items() if key in old}
    if cookies := [line for line in _lines(old.get("cookies")) if _cookie_fits(line, urls)]:
        headers["Cookie"] = "; ".join(line.partition(";")[0] for line in cookies)
    for line in _lines(old.get("headers")):
        name, _, value = line.partition(":")
        headers[name] = value.strip()
    new["headers"] = {**headers, **(storage.get("headers") or {})}
    if "http_proxy" in old:
        new["proxy"] = old["http_proxy"]
    if "seekable" in old:
        new["seekable"] = not _is_off(old["seekable"])
    ca_file = old.get("ca_file") or old.get("cafile")
    if _is_off(old.get("tls_verify", "")):
        new["verify"] = False
    elif storage.get("verify") is False:
        new["verify"] = "tls_verify" in old and (ca_file or True)
    elif ca_file:
        new["verify"] = ca_file
    if "cert_file" in old:
        new["cert"] = [old[key] for key in ("cert_file", "key_file") if key in old]
    return new


def _lines(text: str | None) -> list[str]:
    return [line.strip() for line in (text or "").splitlines() if line.strip()]


def _is_off(value: str) -> bool:
    return value.lower() in ("0", "false", "no", "off")


def _cookie_fits(cookie: str, urls: Sequence[str | None]) -> bool:
    """A header goes with every row, so a cookie becomes one only if it was meant for them all."""
    from urllib.parse import urlsplit  # slow to import, and seldom needed

    pairs = (part.partition("=") for part in cookie.split(";")[1:])
    limits = {name.strip().lower(): value.strip() for name, _, value in pairs}
    domain, path = limits.get("domain", "").lstrip(".").lower(), limits.get("path", "/")

    def fits(url: str | None) -> bool:
        parts = urlsplit(url or "")
        hosts = (parts.hostname or "", parts.netloc.rpartition("@")[2].lower())
        return (
            (not domain or any(f".{host}".endswith(f".{domain}") for host in hosts))
            and (parts.path or "/").startswith(path)
            and ("secure" not in limits or parts.scheme == "https")
        )

    return all(fits(url) for url in urls if url != "")
