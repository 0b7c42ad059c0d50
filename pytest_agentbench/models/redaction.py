"""Keeping a model's key out of everything that leaves the gateway or the judge."""

from __future__ import annotations

import json
import re
from urllib.parse import quote

MASK = "[redacted]"
# Shorter keys are stand-ins such as "EMPTY" or "ollama": words that a model may well write.
_SHORTEST_SECRET = 12
_PARTLY_MASKED = re.compile(r"(?<![\w-])[\w-]{2,}\*{4,}[\w-]*")
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]+@")


def redact_reply(text: str, key: str | None) -> str:
    """For what a model wrote, which must otherwise stay as it is."""
    if key and len(key) >= _SHORTEST_SECRET:
        escaped = json.dumps(key)[1:-1]
        for form in (key, escaped, escaped.replace("/", "\\/"), quote(key, safe="")):
            text = text.replace(form, MASK)
    return text


def redact_error(text: str, key: str | None) -> str:
    """For error messages, in which providers repeat a key whole or with its middle starred."""
    text = redact_reply(text, key)
    if key:
        text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(key)}(?![A-Za-z0-9])", MASK, text)
    return _URL_CREDENTIALS.sub("", _PARTLY_MASKED.sub(MASK, text))


def one_line(text: str, key: str | None, limit: int = 300) -> str:
    line = " ".join(redact_error(text, key).split())
    line = "".join(char for char in line[: limit + 1] if char.isprintable())
    return line if len(line) <= limit else line[:limit] + "..."
