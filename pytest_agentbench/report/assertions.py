"""A failed assert of a Python check, without pytest's own notation."""

from __future__ import annotations

import re

_PLACE = re.compile(r" \(\S+, line \d+\)\Z")
_SIGNS = {"==": "to equal", "!=": "to differ from", "not in": "not to be in", "in": "to be in"}
_SIGNS |= {"<=": "to be at most", ">=": "to be at least", "<": "to be under", ">": "to be over"}
_COMPARISON = re.compile(rf"\Aassert ((?:'[^'\n]*'|[^'\n])+?) ({'|'.join(_SIGNS)}) ")
_REWORDINGS = (
    (r"(?s)(?<=\S)\nassert .*", ""),  # Its author's message has said it all.
    (r"(?m)^ *(?:Use -v to get more diff|.*use '?-vv'? to show|\+ +(?:where|and) .*)$", ""),
    (r"(?m)^ *At index (\d+) diff: (.*) != ", r"at index \1 it has \2 in place of "),
    (r"(?m)^ *Left contains (.*?)(?:, first extra item)?:", r"it has \1:"),
    (r"(?m)^ *Right contains (.*?)(?:, first extra item)?:", r"it lacks \1:"),
    (r"\Aassert not ", "expected nothing, but found "),
    (r"\Aassert ", "expected it to hold, but found "),
    (r"\n\s*\n", "\n"),
)


def plain_assertion(detail: str) -> str:
    if "assert " not in detail:
        return detail
    place = found[0] if (found := _PLACE.search(detail)) else ""
    said = detail.removesuffix(place)
    said = _COMPARISON.sub(lambda at: f"expected {at[1]} {_SIGNS[at[2]]} ", said)
    for pattern, plain in _REWORDINGS:
        said = re.sub(pattern, plain, said)
    return said.strip() + place
