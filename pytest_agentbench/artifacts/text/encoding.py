"""Decoding text that does not say how it was saved."""

from __future__ import annotations

import re

from pytest_agentbench.artifacts.reader import Unreadable

_CONTROL = re.compile(r"[\x00-\x07\x0e-\x1a\x1c-\x1f]")


def encoding_of(data: bytes) -> str:
    import chardet

    found = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        # Or it takes many Western tables for Central European or Baltic, and reads £5 as Ł5.
        exclude_encodings=["cp1250", "cp1257"],
        # Or it reads only the start, and misses a first accent that comes late.
        max_bytes=len(data) + 1,
    )
    # It names no encoding for ASCII with control characters, such as a coloured log.
    return found["encoding"] or "utf-8"


def is_binary(head: bytes) -> bool:
    encoding = encoding_of(head)
    # A few bytes of anything can look like UTF-16, but not an odd number of them.
    sample = head.decode("latin-1" if len(head) % 2 and "-16-" in encoding else encoding, "replace")
    return len(_CONTROL.findall(sample)) > max(1, len(sample) // 25)


def decode(data: bytes) -> str:
    """The text, with no byte order mark and with ``\\n`` for every line end."""
    if is_binary(data[:4096]):
        raise Unreadable("it holds binary data, not text")
    return data.decode(encoding_of(data), "replace").replace("\r\n", "\n").replace("\r", "\n")
