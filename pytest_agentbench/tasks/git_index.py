"""Reading what is staged in a git index, without the cache that `git status` rewrites."""

from __future__ import annotations

import hashlib
import struct
from collections.abc import Iterator

_EXTENDED = 0x4000


def staged(index: bytes) -> bytes:
    """Each entry's mode, object, flags and path. What is no index is returned as it is."""
    try:
        return b"".join(_entries(index)) if index.startswith(b"DIRC") else index
    except (struct.error, ValueError, IndexError):
        return index


def _entries(index: bytes) -> Iterator[bytes]:
    """The layout is that of gitformat-index(5), versions 2 to 4."""
    version, count = struct.unpack_from(">II", index, 4)
    id_size = 32 if hashlib.sha256(index[:-32]).digest() == index[-32:] else 20
    start = 12
    for _ in range(count):
        at = start + 40 + id_size
        (flags,) = struct.unpack_from(">H", index, at)
        at += 4 if flags & _EXTENDED else 2
        # In version 4 a number comes before the path, and it may be a zero byte.
        end = index.index(b"\0", at + (version == 4)) + 1
        yield index[start + 24 : start + 28] + index[start + 40 : end]
        start = end if version == 4 else end + (start - end) % 8
