"""Decoding and encoding JSON, and reading values from it whatever shape it turns out to have."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

import msgspec

Json = dict[str, Any]


def decode(content: bytes) -> object:
    """Decode a whole request, or return None if it is not JSON.

    Requests are large, and msgspec takes half the time. It refuses some things that agents do send,
    such as half an emoji in a tool's shortened output, and those go to the standard library.
    """
    for parse in (msgspec.json.decode, json.loads):
        with suppress(ValueError, RecursionError, msgspec.DecodeError):
            return parse(content)
    return None


def encode(body: object) -> bytes:
    try:
        return msgspec.json.encode(body)
    except UnicodeEncodeError:
        return json.dumps(body).encode()


def parse_object(text: str | bytes) -> Json | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Json]:
    return [mapping(one) for one in value] if isinstance(value, list) else []


def count(usage: object, name: str) -> int:
    value = mapping(usage).get(name)
    return int(value) if isinstance(value, int | float) and 0 < value < 2**53 else 0


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def json_text(value: object) -> str:
    """The value as JSON, unless it is text already."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def present(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
