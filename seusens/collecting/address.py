"""An endpoint's address as it may be logged or shown. Some gateways take their token in the path."""

import hashlib
import re
from urllib.parse import urlsplit

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")

_NO_SECRET = re.compile(r"[a-z]{0,12}|v\d[a-z]{0,5}\d?|\[[0-9a-f]{6}\]")


def without_path_secrets(text: str, url: str) -> str:
    """With a digest for each part of `url`'s path that is no plain word, so that a change still shows."""
    for part in sorted(urlsplit(url).path.split("/"), key=len, reverse=True):
        if not _NO_SECRET.fullmatch(part):
            digest = hashlib.sha256(part.encode()).hexdigest()[:6]
            text = re.sub(rf"(?<![\w.:-]){re.escape(part)}(?![\w-]|[.:]\w)", f"[{digest}]", text)
    return text


def shown_address(url: str) -> str:
    return without_path_secrets(url, url)
