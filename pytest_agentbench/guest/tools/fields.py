"""Removing named fields from calendars, mail and JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

EVENT = re.compile(rb"^BEGIN:VEVENT\r?\n.*?^END:VEVENT\r?\n", re.I | re.M | re.S)
# A line with its continuation lines, which iCalendar and mail write alike.
_FOLDED_LINE = re.compile(rb"^([\w-]+)[:;].*(?:\n[ \t].*)*\n?", re.M)
_JSON_TOKEN = re.compile(rb'\s*("[^"\\]*(?:\\.[^"\\]*)*"|[][{}:,]|[^][{}:,"\s]+)')


class Omission:
    """``removed`` holds the fields that were really found. All other bytes stay as they were."""

    def __init__(self, fields: Sequence[str]) -> None:
        self._fields = fields
        self.removed: set[str] = set()

    def from_file(self, suffix: str, new: bytes, old: bytes) -> bytes:
        """What the file held before the call is not the call's output, and is spared."""
        if suffix == ".ics":
            return self.from_calendar(new, old)
        if suffix == ".eml":
            return self.from_mail(new)
        kept = old if old.endswith(b"\n") and new.startswith(old) else b""
        return kept + self.from_json(new[len(kept) :])

    def from_calendar(self, data: bytes, old: bytes = b"") -> bytes:
        known = set(EVENT.findall(old))
        return EVENT.sub(lambda one: one[0] if one[0] in known else self._from_lines(one[0]), data)

    def from_mail(self, data: bytes) -> bytes:
        blank = re.search(rb"(?<=\n)\r?\n", data)
        start, end = blank.span() if blank else (len(data), len(data))
        body = data[end:]
        if body.strip() and self._take("BODY", "CONTENT"):
            body = b""
        return self._from_lines(data[:start]) + data[start:end] + body

    def from_json(self, data: bytes) -> bytes:
        """One document, or one on each line. Keys match in exact case, at any depth."""
        if _is_json(data):
            return self._from_document(data)
        lines = data.splitlines(keepends=True)
        if all(_is_json(line) for line in lines if line.strip()):
            return b"".join(map(self._from_document, lines))
        return data

    def _take(self, *names: str) -> bool:
        found = {field for field in self._fields if field.upper() in names} - {"BEGIN", "END"}
        self.removed |= found
        return bool(found)

    def _from_lines(self, data: bytes) -> bytes:
        return _FOLDED_LINE.sub(
            lambda line: b"" if self._take(line[1].decode().upper()) else line[0], data
        )

    def _from_document(self, data: bytes) -> bytes:
        # By tokens, since parsing and writing again would change numbers, escapes and layout.
        spaced = [token[0] for token in _JSON_TOKEN.finditer(data.rstrip())]
        tokens = [token.strip() for token in spaced]
        kept: list[bytes] = []
        at = 0
        while at < len(tokens):
            is_key = tokens[at + 1 : at + 2] == [b":"]
            if is_key and (key := json.loads(tokens[at])) in self._fields:
                self.removed.add(key)
                at = _after_value(tokens, at + 2)
                if kept[-1].strip() == b",":
                    kept.pop()
                elif tokens[at] == b",":
                    at += 1
            else:
                kept.append(spaced[at])
                at += 1
        return b"".join(kept) + data[len(data.rstrip()) :]


def _after_value(tokens: list[bytes], at: int) -> int:
    depth = 0
    while True:
        depth += (tokens[at] in (b"[", b"{")) - (tokens[at] in (b"]", b"}"))
        at += 1
        if not depth:
            return at


def _is_json(data: bytes) -> bool:
    try:
        json.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return False
    return True
