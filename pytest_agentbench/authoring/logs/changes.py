"""File contents and edits, as logs give them."""

from __future__ import annotations

import re


def file_bytes(text: object) -> bytes | None:
    """Nothing where the program replaced bytes that it could not decode."""
    if not isinstance(text, str) or re.search("[\0\ufffd\ud800-\udfff]", text):
        return None
    return text.encode()


def hunks(diff: str) -> tuple[tuple[str, str], ...]:
    """The old and the new text of each hunk of one file's unified diff, context included."""
    found = []
    for hunk in re.split(r"(?m)^@@ .*\n", diff)[1:]:
        lines = re.findall(r"(?m)^([ +-])(.*)\n?(\\ .*)?", hunk)
        old, new = (
            "".join(text + ("" if last else "\n") for sign, text, last in lines if sign != other)
            for other in "+-"
        )
        found.append((old, new))
    return tuple(found)
