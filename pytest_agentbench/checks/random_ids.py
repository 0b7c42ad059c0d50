"""Telling a number from the digits that a UUID or a digest holds by chance."""

from __future__ import annotations

import re

_ID = re.compile(r"[0-9a-f]{32,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_NEIGHBOURS = frozenset("abcdefABCDEF-")
_WINDOW = 36
# A figure this long does not come by chance, and may be the id's short form.
_SHORT_FORM = 7


def is_in_random_id(text: str, start: int, end: int) -> bool:
    beside = text[start - 1 : start] + text[end : end + 1]
    if end - start >= _SHORT_FORM or _NEIGHBOURS.isdisjoint(beside):
        return False
    ids = _ID.finditer(text, max(start - _WINDOW, 0), end + _WINDOW)
    return any(one.start() <= start < one.end() for one in ids)
