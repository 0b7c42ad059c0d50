"""The check that each value stands with its label."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from pytest_agentbench.artifacts.reader import Document
from pytest_agentbench.artifacts.workbook import Workbook, plain
from pytest_agentbench.checks.attribution import Attribution, Statement
from pytest_agentbench.checks.keywords import KEYWORDS
from pytest_agentbench.checks.spellings import finder, plain_line
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import (
    FILE_ALIASES,
    PATH,
    TEXT,
    Args,
    CheckType,
    arguments,
    list_of,
)

_EXCERPT = 160
_LONGEST_LINE = 4000
_NEW_BLOCK = re.compile(r"\s*(?:[-*+•>#|]|\d+[.)]\s|$)")


def labelled_value(trial: Trial, args: Args) -> None:
    pairs = args["values"]
    labels = list(
        dict.fromkeys(_all(one) for one in (*(p["label"] for p in pairs), *_others(args)))
    )
    values = [finder(_all(p["value"]), p.get("tolerance", args.get("tolerance", 0))) for p in pairs]
    attribution = Attribution([finder(list(map(str, one))) for one in labels], values)
    owners = [labels.index(_all(pair["label"])) for pair in pairs]
    missing: dict[int, Statement | None] = dict.fromkeys(range(len(pairs)))
    for reading in _readings(trial.document(args["file"], args.get("doc_type"))):
        statements = list(attribution.statements(_lines(reading)))
        for one in statements:
            if owners[one.value] in one.labels:
                missing.pop(one.value, None)
            elif one.value in missing:
                missing[one.value] = missing[one.value] or one
        distinct = [one for one in statements if _is_distinctive(pairs[one.value]["value"])]
        if swapped := _swapped(distinct, owners):
            missing = {swapped.value: swapped}
            break
        if not missing:
            return
    trial.require_complete(args["file"], args.get("doc_type"))
    causes = (_cause(pairs[at], found, labels) for at, found in missing.items())
    raise AssertionError(f"in {args['file']}, expected {'; '.join(causes)}")


def _is_distinctive(value: Any) -> bool:
    return len(str(_all(value)[0]).replace(".", "").strip("0")) >= 3


def _swapped(statements: list[Statement], owners: list[int]) -> Statement | None:
    """A table that gives two labels each other's values is wrong, whatever the prose says."""
    # Two labels may have the same value, and one figure is then a statement of both.
    right = {(one.line, one.column) for one in statements if owners[one.value] in one.labels}
    placed = {
        (one.column, owners[one.value], min(one.labels)): one
        for one in statements
        if one.column is not None and len(one.labels) == 1 and (one.line, one.column) not in right
    }
    return next((one for (at, a, b), one in placed.items() if (at, b, a) in placed), None)


def _all(spellings: Any) -> tuple[Any, ...]:
    return tuple(spellings) if isinstance(spellings, list) else (spellings,)


def _others(args: Args) -> list[Any]:
    return list(args.get("other_labels", ()))


def _cause(pair: Args, found: Statement | None, labels: list[tuple[Any, ...]]) -> str:
    wanted = f"{_all(pair['value'])[0]} with {_all(pair['label'])[0]!r}"
    if not found:
        return f"{wanted}, but the value is nowhere"
    beside = " or ".join(repr(labels[one][0]) for one in sorted(found.labels)) or "no label"
    how = "among other candidates" if found.is_hedged else f"with {beside}"
    return f"{wanted}, but it stands {how} in {found.line[:_EXCERPT]!r}"


def _readings(document: Document) -> Iterator[str]:
    """The text with each table as lines of tabs, in every way that it can truly be read."""
    if isinstance(document, Workbook):
        yield from (_grid(document, as_shown) for as_shown in (True, False))
    elif document.format == "csv":
        yield document.fields or ""
    elif document.format == "html":
        yield from map(_with_corners, (document.text, *document.spellings))
    else:
        yield from (document.text, *document.spellings)
    if document.format in ("pptx", "docx"):
        yield document.outline  # It keeps a row on one line, whatever its cells hold.
    if document.wrapped:
        lines = document.text.split("\n")
        yield "".join(f"{chr(10) if _NEW_BLOCK.match(line) else ' '}{line}" for line in lines)


def _with_corners(text: str) -> str:
    """A page's text lacks the empty cell that a row of headings may start with."""
    lines = text.split("\n")
    tabs = [0, *(one.count("\t") for one in lines), 0]
    starts = (not tabs[at] and 0 < tabs[at + 1] == tabs[at + 2] - 1 for at in range(len(lines)))
    return "\n".join("\t" * lacks + line for lacks, line in zip(starts, lines, strict=True))


def _grid(book: Workbook, as_shown: bool) -> str:
    lines = []
    for sheet in (one for one in book.sheets if not one.hidden):
        lines.append(sheet.name)
        for _, places in groupby(sheet.cells, lambda place: place[0]):
            cells = {place[1]: sheet.cells[place] for place in places}
            texts = {at: one.shown if as_shown else plain(one.value) for at, one in cells.items()}
            row = (texts.get(at, "").replace("\n", " ") for at in range(1, max(texts) + 2))
            lines.append("\t".join(row))
    return "\n".join(lines)


def _lines(text: str) -> list[str]:
    lines = []
    for line in filter(str.strip, plain_line(text).split("\n")):
        line = (
            line.strip().removeprefix("|").replace("|", "\t") if "|" in line else line.lstrip(" ")
        )
        lines += [line[at : at + _LONGEST_LINE] for at in range(0, len(line), _LONGEST_LINE)]
    return lines


_TOLERANCE = {"type": "number", "minimum": 0}
_PAIR = arguments("label", "value", label=KEYWORDS, value=KEYWORDS, tolerance=_TOLERANCE)
_SCHEMA = arguments(
    "file",
    "values",
    file=PATH,
    doc_type=TEXT,
    values=list_of(_PAIR, at_least=1),
    other_labels=list_of(KEYWORDS),
    tolerance=_TOLERANCE,
)
TYPES = {"labelled_value": CheckType(_SCHEMA, labelled_value, FILE_ALIASES)}
