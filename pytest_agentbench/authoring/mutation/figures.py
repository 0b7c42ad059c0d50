"""Finding the figures in a text, and making wrong ones that look like them."""

from __future__ import annotations

import re
from random import Random

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\b"
# Neither a year nor a single digit counts, and nor do the digits of an identifier.
FIGURE = re.compile(
    r"(?P<date>\b\d{4}-\d\d-\d\d(?!\d)|(?<!\d)\d\d?月\d\d?日"
    rf"|\b\d\d? {_MONTH}|\b{_MONTH} \d\d?\b(?!:))"
    r"|(?P<time>(?<![\d:+-])\d\d?:\d\d(?!\d))"
    r"|(?<![\w.:/#&])(?<!\w-)(?!(?:19|20)\d\d\b(?![.,]\d))"
    r"(?P<number>[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|\d+\.\d+|[1-9]\d+)(?![\w/年月]|[-:.]\d)",
    re.ASCII,
)
_LAST_DIGITS = re.compile(r"\d+(?=\D*$)")
_FIRST_DIGITS = re.compile(r"\d+")


def key(figure: str) -> str:
    """The same for each spelling of a number."""
    bare = figure.replace(",", "")
    return bare.rstrip("0").rstrip(".") if "." in bare else bare


def figures_in(text: str) -> set[str]:
    return {key(found[0]) for found in FIGURE.finditer(text)}


def shape(found: re.Match[str]) -> tuple[object, ...]:
    """Figures of one shape could be taken for each other."""
    whole = found[0].replace(",", "").partition(".")[0]
    is_share = found.string.startswith("%", found.end())
    return found.lastgroup, is_share, len(whole) if found["number"] else re.sub(r"\w", "", found[0])


def other(found: re.Match[str], seed: int) -> str:
    """Off by a few days, an hour or two, or a fifth and more. Always the same for one figure."""
    old, rng = found[0], Random(f"{seed} {key(found[0])}")
    if found["number"]:
        places = len(old.partition(".")[2])
        value = float(old.replace(",", ""))
        step = max(value * rng.uniform(0.2, 0.45), 2 * 10**-places)
        new = value - step if value > 2 * step else value + step
        return f"{new:{',' * (',' in old)}.{places}f}"
    digits = (_LAST_DIGITS if found["date"] else _FIRST_DIGITS).search(old)
    assert digits
    move = rng.randint(2, 6) if found["date"] else rng.randint(1, 2)
    moved = int(digits[0]) + (-move if int(digits[0]) > 16 else move)
    return f"{old[: digits.start()]}{moved:0{len(digits[0])}}{old[digits.end() :]}"
