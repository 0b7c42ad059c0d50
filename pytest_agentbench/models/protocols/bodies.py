"""JSON for whole requests, which are large and lie before the first byte of each reply.

msgspec takes half the time. It refuses some things that agents do send, such as half an emoji in a
tool's shortened output, and those go to the standard library.
"""

from __future__ import annotations

import json
from contextlib import suppress

import msgspec


def decode(content: bytes) -> object:
    """None when it is not JSON."""
    for parse in (msgspec.json.decode, json.loads):
        with suppress(ValueError, RecursionError, msgspec.DecodeError):
            return parse(content)
    return None


def encode(body: object) -> bytes:
    try:
        return msgspec.json.encode(body)
    except UnicodeEncodeError:
        return json.dumps(body).encode()
