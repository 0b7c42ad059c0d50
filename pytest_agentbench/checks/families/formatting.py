"""Checks on the effective formatting of Word and PowerPoint text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from pytest_agentbench.artifacts.office.styled_text import Layout, Paragraph, Run, StyledDocument
from pytest_agentbench.artifacts.reader import ReaderError
from pytest_agentbench.checks.styled_text import (
    FONT_KEYS,
    POINT_TOLERANCE,
    Difference,
    font_differences,
    occurrences,
    squeezed,
)
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import (
    FILE_ALIASES,
    PATH,
    TEXT,
    Args,
    CheckType,
    arguments,
    expect,
    list_of,
)

Candidates = Iterator[tuple[str, list[Difference]]]
"""Each piece of text that a match selects, and how it falls short."""

_LENGTHS = tuple(key for key in Layout._fields if key.endswith("_pt"))
_LAYOUT_KEYS = ("style_name", "alignment", *_LENGTHS, "line_spacing")
_FORMAT_NAMES = {"docx": "a Word document", "pptx": "a PowerPoint presentation"}
_ALIGNMENTS = {
    "both": "justify",
    "justified": "justify",
    "centre": "center",
    "centered": "center",
    "distributed": "distribute",
    "justify_low": "lowkashida",
    "justify_med": "mediumkashida",
    "justify_hi": "highkashida",
    "thai_justify": "thaidistribute",
}
_CHINESE_STYLES = {"正文": "normal", "标题": "title", "副标题": "subtitle", "题注": "caption"}
_EMU_PER_POINT = 12700
_SHOWN = 3


def _check(
    format: str, select: Callable[[StyledDocument, Args], Candidates], trial: Trial, args: Args
) -> None:
    file = args["file"]
    document = trial.document(file)
    if not isinstance(document, StyledDocument) or document.format != format:
        raise trial.unreadable(file, f"it is {document.format}, not {_FORMAT_NAMES[format]}")
    wrong, doubts = [], []
    for match in args["matches"]:
        misses = []
        for text, differences in select(document, match):
            if not differences:
                break
            misses.append((text, differences))
        else:
            unsure = [miss for miss in misses if all(one.found is None for one in miss[1])]
            if unsure:
                doubts.append(f"the {unsure[0][1][0].key} of {unsure[0][0][:60]!r}")
            else:
                wrong.append(_failure(match, misses))
    if wrong:
        trial.require_complete(file)
    expect(not wrong, f"{file}: {'; '.join(wrong)}")
    if doubts:
        raise ReaderError(f"{file}: we could not work out {', '.join(doubts)}")


def _failure(match: Args, misses: list[tuple[str, list[Difference]]]) -> str:
    def spell(keys: Sequence[str]) -> str:
        return ", ".join(f"{key} {match[key]!r}" for key in keys)

    looks = [key for key in match if key in (*FONT_KEYS, *_LAYOUT_KEYS)]
    place = spell([key for key in match if key not in looks])
    wanted = f"expected {spell(looks) or 'text'}" + (f" at {place}" if place else "")
    nearest = sorted(misses, key=lambda miss: len(miss[1]))[:_SHOWN]
    found = [
        ", ".join(f"{key} {value!r}" for key, value in differences if value is not None)
        + f" in {text[:60]!r}"
        for text, differences in nearest
    ]
    more = f" and {len(misses) - _SHOWN} more" if len(misses) > _SHOWN else ""
    return f"{wanted}, but found {' and '.join(found) or 'no such text'}{more}"


def _passages(document: StyledDocument, match: Args, unit: str) -> Iterator[Sequence[Paragraph]]:
    starts = {f"{unit}_number": 0, f"{unit}_index": 1}
    numbers = [int(match[key]) + start for key, start in starts.items() if key in match]
    wanted = squeezed(match.get("text", ""))
    for passage in document.passages:
        if passage and all(passage[0].number == number for number in numbers):
            text = squeezed("".join(one.text for one in passage))
            # An empty paragraph shows no formatting, so it counts only when asked for by number.
            if wanted in text and (text or numbers):
                yield passage


def _fonts(unit: str, document: StyledDocument, match: Args) -> Candidates:
    for passage in _passages(document, match, unit):
        for runs in _stretches(passage, match):
            yield "".join(run.text for run in runs), font_differences(runs, match)


def _stretches(passage: Sequence[Paragraph], match: Args) -> Iterator[list[Run]]:
    runs = [run for paragraph in passage for run in paragraph.runs]
    if "run_index" in match:
        runs = runs[int(match["run_index"]) :][:1]
    if "run_text" in match:
        for covered in occurrences(runs, match["run_text"]):
            yield [run for _, run in covered]
        return
    if "text" in match and len(passage) > 1:
        owners = [place for place, paragraph in enumerate(passage) for _ in paragraph.runs]
        holding = {owners[index] for one in occurrences(runs, match["text"]) for index, _ in one}
        runs = [run for place in sorted(holding) for run in passage[place].runs]
    yield from ([run] for run in runs if squeezed(run.text) or "run_index" in match)


def _layouts(document: StyledDocument, match: Args) -> Candidates:
    for (paragraph,) in _passages(document, match, "paragraph"):
        if paragraph.layout:
            yield paragraph.text, list(_layout_differences(paragraph.layout, match))


def _layout_differences(layout: Layout, match: Args) -> Iterator[Difference]:
    names = map(_style_key, layout.style_names)
    if "style_name" in match and _style_key(match["style_name"]) not in names:
        yield Difference("style_name", layout.style_names[0])
    if "alignment" in match:
        wanted = match["alignment"].lower()
        if _ALIGNMENTS.get(wanted, wanted) != layout.alignment.lower():
            yield Difference("alignment", layout.alignment)
    for key in _LENGTHS:
        if key in match and abs(getattr(layout, key) - float(match[key])) > POINT_TOLERANCE:
            yield Difference(key, round(getattr(layout, key), 2))
    if "line_spacing" in match:
        spacing, found = float(match["line_spacing"]), layout.line_spacing
        if not layout.line_spacing_in_points:
            if abs(found - spacing) > 0.01:
                yield Difference("line_spacing", round(found, 2))
        # The reference evaluator takes a fixed height in EMU, so published checks may give that.
        elif min(abs(found - one) for one in (spacing, spacing / _EMU_PER_POINT)) > POINT_TOLERANCE:
            yield Difference("line_spacing", f"{found:g} pt")


def _style_key(name: object) -> str:
    """Chinese Word shows built-in styles under names that it does not save."""
    key = re.sub(r"^标题(?=[1-9]$)", "heading", squeezed(name).casefold())
    return _CHINESE_STYLES.get(key, key)


def _scalar(kinds: str, pattern: str, description: str, **limits: int) -> dict[str, object]:
    types = ["string", *kinds.split()]
    return {"type": types, "pattern": pattern, "description": description, **limits}


def _type(function: Callable[[Trial, Args], None], **keys: object) -> CheckType:
    match = {**arguments(**keys), "minProperties": 1}
    matches = list_of(match, at_least=1)
    schema = arguments("file", "matches", file=PATH, matches=matches, doc_type=TEXT)
    return CheckType(schema, function, FILE_ALIASES)


_FROM_1 = _scalar("integer", r"^ *0*[1-9][0-9]* *$", "a whole number, from 1", minimum=1)
_FROM_0 = _scalar("integer", r"^ *[0-9]+ *$", "a whole number, from 0", minimum=0)
_NUMBER = _scalar("number", r"^ *-?[0-9]+(\.[0-9]+)? *$", "a number, without a unit")
_WORDS = _scalar("number", r"\S", "more than white space")
_SWITCH = _scalar(
    "boolean integer", r"(?i)^(true|false|0|1)$", "true or false", minimum=0, maximum=1
)
_FONT = {
    "run_text": _WORDS,
    "font_name": _scalar("", r"\S", "the name of a font"),
    "font_size_pt": _NUMBER,
    **dict.fromkeys(("bold", "italic", "underline"), _SWITCH),
    "color_rgb": _scalar(
        "integer",
        r"^#?([0-9A-Fa-f]{2})?[0-9A-Fa-f]{6}$",
        'six hex digits in quotes, such as "1F4E79"',
        minimum=0,
        maximum=999999,
    ),
}
_PARAGRAPH = {"paragraph_number": _FROM_1, "paragraph_index": _FROM_0, "text": _WORDS}
_ALIGNMENT_NAMES = "|".join(("left", "center", "right", "justify", "distribute", *_ALIGNMENTS))
TYPES = {
    "docx_font_style": _type(
        partial(_check, "docx", partial(_fonts, "paragraph")),
        **_PARAGRAPH,
        run_index=_FROM_0,
        **_FONT,
    ),
    "docx_paragraph_format": _type(
        partial(_check, "docx", _layouts),
        **_PARAGRAPH,
        style_name=_WORDS,
        alignment=_scalar(
            "", f"(?i)^({_ALIGNMENT_NAMES})$", "left, center, right, justify or distribute"
        ),
        **dict.fromkeys((*_LENGTHS, "line_spacing"), _NUMBER),
    ),
    "pptx_text_style": _type(
        partial(_check, "pptx", partial(_fonts, "slide")),
        slide_number=_FROM_1,
        slide_index=_FROM_0,
        text=_WORDS,
        **_FONT,
    ),
}
