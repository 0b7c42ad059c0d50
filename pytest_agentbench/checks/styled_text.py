"""Finding the text that a formatting check means, and comparing its font."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_agentbench.artifacts.office.styled_text import Run
from pytest_agentbench.artifacts.office.theme import color_distance
from pytest_agentbench.checks.font_names import font_key, is_east_asian, is_east_asian_font
from pytest_agentbench.checks.types import Args

FONT_KEYS = ("font_name", "font_size_pt", "bold", "italic", "underline", "color_rgb")
POINT_TOLERANCE = 0.1 + 1e-9


class Difference(NamedTuple):
    key: str
    found: object
    """None if we could not work it out."""


def squeezed(text: object) -> str:
    """Text without what a save can change: its Unicode form, spacing and invisible marks."""
    letters = "".join(unicodedata.normalize("NFKD", str(text)).split())
    if letters.isascii():
        return letters
    return "".join(one for one in letters if unicodedata.category(one) != "Cf")


def occurrences(runs: Sequence[Run], text: object) -> Iterator[list[tuple[int, Run]]]:
    """For each place that holds the text, the runs that it covers, by index and cut to fit."""
    wanted = squeezed(text)
    if not wanted or wanted not in "".join(squeezed(run.text) for run in runs):
        return
    letters = [
        (piece, index, offset)
        for index, run in enumerate(runs)
        for offset, character in enumerate(run.text)
        for piece in squeezed(character)
    ]
    whole = "".join(letter[0] for letter in letters)
    start = whole.find(wanted)
    while start >= 0:
        spans: dict[int, list[int]] = {}
        for _, index, offset in letters[start : start + len(wanted)]:
            spans.setdefault(index, []).append(offset)
        yield [
            (index, Run(runs[index].text[span[0] : span[-1] + 1], runs[index].font))
            for index, span in spans.items()
        ]
        start = whole.find(wanted, start + 1)


def font_differences(runs: Sequence[Run], match: Args) -> list[Difference]:
    """How a stretch of text falls short, if any part of it does."""
    found = _name_differences(runs, match["font_name"]) if "font_name" in match else []
    for key in FONT_KEYS[1:]:
        if key in match:
            values = dict.fromkeys(getattr(run.font, key) for run in runs)
            found += [Difference(key, one) for one in values if not _equal(key, one, match[key])]
    return found


def _equal(key: str, found: str | float | None, wanted: str | float) -> bool:
    if found is None:
        return False
    if key == "font_size_pt":
        return abs(float(found) - float(wanted)) <= POINT_TOLERANCE
    if key == "color_rgb":
        # A theme's shades are computed, and programs round them differently.
        color = str(wanted).lstrip("#").zfill(6)[-6:]
        return bool(found) and color_distance(str(found), color) <= 1
    return found == (str(wanted).lower() in ("true", "1"))


def _name_differences(runs: Sequence[Run], wanted: str) -> list[Difference]:
    """Mixed text has two fonts. Either will do, but an East Asian one must set that script."""
    asian = [run.font.east_asian for run in runs if any(map(is_east_asian, run.text))]
    latin = [
        run.font.latin
        for run in runs
        if any(one.isalnum() and not is_east_asian(one) for one in run.text)
    ]
    scripts = [asian] if asian and is_east_asian_font(wanted) else [latin, asian]
    found = []
    for names in list(filter(None, scripts)) or [[run.font.latin for run in runs]]:
        wrong = [one for one in names if one is None or font_key(one) != font_key(wanted)]
        if not wrong:
            return []
        found += wrong
    return [Difference("font_name", one) for one in dict.fromkeys(found)]
