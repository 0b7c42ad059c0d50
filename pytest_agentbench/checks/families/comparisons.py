"""Checks that compare two files."""

from __future__ import annotations

import csv
import filecmp
import json
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from pytest_agentbench.artifacts.reader import Document, ReaderError
from pytest_agentbench.artifacts.text.data import csv_rows
from pytest_agentbench.artifacts.text.encoding import decode
from pytest_agentbench.artifacts.text.plain import commas_both_ways, without_gaps
from pytest_agentbench.artifacts.workbook import Workbook, address, plain
from pytest_agentbench.checks.bounded import run_bounded, unmatched
from pytest_agentbench.checks.keywords import SearchableText, spell
from pytest_agentbench.checks.line_diff import Line, changed, changed_in_number
from pytest_agentbench.checks.tables import sheet_rows
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import (
    PATH,
    REGEX,
    TEXT,
    Args,
    CheckType,
    arguments,
    expect,
    list_of,
)

_SOURCES = ("text", "markdown", "code", "csv", "json", "jsonl", "yaml")


def exact_match(trial: Trial, args: Args) -> None:
    names, doc_type = (args["expected_file"], args["result_file"]), args.get("doc_type")
    gold, result = (trial.document(name, doc_type) for name in names)
    lead = f"expected {names[1]} to equal {names[0]}, but"
    if isinstance(gold, Workbook):
        _same_values(gold, trial.workbook(names[1]), lead)
        return
    sides: list[Sequence[object]] = [_content(trial, name, doc_type) for name in names]
    if not sides[0] and gold.format not in _SOURCES:
        # Two pictures or scans have the same text, which is none.
        same = filecmp.cmp(trial.path(names[0]), trial.path(names[1]), shallow=False)
        expect(same, f"{lead} their bytes differ, and there is no text to compare")
    if gold.format == result.format == "csv":
        sides = [[_trimmed(row) for row in trial.csv(name)] for name in names]
    elif "pdf" in (gold.format, result.format):
        sides = [["".join("".join(map(str, side)).split())] for side in sides]
    for number, (wanted, found) in enumerate(zip_longest(*sides), 1):
        if wanted != found:
            raise AssertionError(f"{lead} line {number} {_first_difference(wanted, found)}")


def _trimmed(row: list[str]) -> str:
    return _composed("\t".join(cell.strip() for cell in row)).rstrip("\t")


def _first_difference(wanted: object, found: object) -> str:
    pairs = enumerate(zip_longest(str(wanted), str(found)))
    start = max(next((at for at, (a, b) in pairs if a != b), 0) - 60, 0)
    shown = ["absent" if one is None else repr(str(one)[start:][:160]) for one in (found, wanted)]
    return f"is {shown[0]} and should be {shown[1]}"


def _same_values(gold: Workbook, result: Workbook, lead: str) -> None:
    sheets, doubt = (gold.sheets[gold.active], result.sheets[result.active]), None
    for place in sorted({*sheets[0].cells, *sheets[1].cells}):
        cells = [sheet.cell(*place) for sheet in sheets]
        if cause := cells[0].unknown or cells[1].unknown:
            doubt = f"{address(*place)} has no known value, as {cause}"
            continue
        wanted, found = (_composed(plain(cell.value)).strip() for cell in cells)
        if wanted != found:
            raise AssertionError(f"{lead} {address(*place)} {_first_difference(wanted, found)}")
    if doubt:
        raise ReaderError(doubt)


def diff_contain_text(trial: Trial, args: Args) -> None:
    names, doc_type = (args["input_file"], args["output_file"]), args.get("doc_type")
    before, after = (trial.document(name, doc_type) for name in names)
    if isinstance(before, Workbook) and isinstance(after, Workbook):
        for name in names:
            trial.require_complete(name, doc_type)
        old, new = _cells(before), _cells(after)
        shown = dict(old + new)
        keys = _changes([key for key, _ in old], [key for key, _ in new])
        lines = [text for key in keys for text in dict.fromkeys((key[-1], shown[key]))]
    else:
        lines = _changes(_content(trial, names[0], doc_type), _content(trial, names[1], doc_type))
    expect(lines, f"expected {names[1]} to differ from {names[0]}, but their content is the same")
    text, fields = "\n".join(lines), None
    if after.format == "csv":
        with suppress(csv.Error):
            fields = "\n".join("\t".join(row) for row in csv_rows(text))
    elif after.format in ("code", "jsonl"):
        fields = commas_both_ways(text)
    spellings = (without_gaps(text),) if after.format == "pdf" else ()
    haystack = SearchableText(
        Document(after.format, text, spellings=spellings, fields=fields, wrapped=after.wrapped)
    )
    absent = ", ".join(repr(spell(word)) for word in args["keywords"] if not haystack.find(word))
    expect(
        not absent, f"expected the changes in {names[1]} to hold {absent}, but found {text!r:.300}"
    )


def _cells(book: Workbook) -> list[tuple[tuple[int, int, str], str]]:
    """Values with their sheet and column but not their row, which shifts when one is deleted."""
    found = []
    for number, sheet in enumerate(book.sheets):
        found += [((number, 0, text), text) for text in (sheet.name, *sheet.notes)]
        for (_, column), cell in sorted(sheet.cells.items()):
            if text := _composed(plain(cell.value)):
                found.append(((number, column, text), cell.shown))
    return found


def no_unexpected_diff(trial: Trial, args: Args) -> None:
    file, doc_type = args["output_file"], args.get("doc_type", "txt")
    old, new = (_source(trial, name, doc_type) for name in (args["input_file"], file))
    found, patterns = changed(old, new), args.get("allowed_patterns", [])
    # Past our limit, it is enough that the lines which may not change are all there, in order.
    lines = found[0] + found[1] if found else list({*old, *new})
    if lines and patterns:
        lines = run_bounded(unmatched, file, patterns=patterns, lines=lines)
    if not found:
        fixed = set(lines)
        lines = _changes(*([line for line in side if line in fixed] for side in (old, new)))
    shown = ", ".join(f"{line!r:.160}" for line in lines[:5])
    expect(not lines, f"expected only allowed changes in {file}, but found {len(lines):,}: {shown}")


def _changes(old: Sequence[Line], new: Sequence[Line]) -> list[Line]:
    removed, added = changed(old, new) or changed_in_number(old, new)
    return removed + added


def _source(trial: Trial, name: str, doc_type: str | None) -> list[str]:
    trial.require_complete(name, doc_type)
    document = trial.document(name, doc_type)
    if isinstance(document, Workbook):
        return [
            _composed(line)
            for sheet in document.sheets
            for line in (sheet.name, *map(_row_text, sheet_rows(sheet)), *sheet.notes)
        ]
    if document.format in ("ics", "eml") and doc_type == "txt":
        return _lines(decode(trial.path(name).read_bytes()))
    lines = _lines(document.text)
    return lines if document.format in _SOURCES else list(filter(None, lines))


def _row_text(row: Any) -> str:
    return "\t".join(plain(row[at].value) if at in row else "" for at in range(1, max(row) + 1))


def _content(trial: Trial, name: str, doc_type: str | None) -> list[str]:
    """As ``_source``, but JSON's layout and key order are not content."""
    document = trial.document(name, doc_type)
    if document.format != "json" or document.defect:
        return _source(trial, name, doc_type)
    # This blames a value that Python cannot hold on whoever wrote it.
    trial.json(name)
    value = json.loads(document.text, parse_float=_fraction)
    text = json.dumps(value, ensure_ascii=False, sort_keys=True, indent=0)
    return [line.removesuffix(",") for line in _lines(text)]


def _fraction(digits: str) -> float:
    number = float(digits)
    return int(number) if number.is_integer() else number


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in _composed(text).rstrip().splitlines()]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def files_unchanged(trial: Trial, args: Args) -> None:
    for match in args["matches"]:
        names = match["reference_file"], match["file"]
        reference, file = paths = [trial.path(name) for name in names]
        for name, path in zip(names, paths, strict=True):
            if not path.is_file():
                raise trial.unreadable(name, "it is a folder")
        expect(
            filecmp.cmp(reference, file, shallow=False),
            f"expected {names[1]} to have the {reference.stat().st_size:,} bytes of {names[0]}, "
            f"but found {file.stat().st_size:,} that differ",
        )


_PAIR = {"input_file": PATH, "output_file": PATH, "doc_type": TEXT}
_WORDS = list_of({"type": ["string", "number"], "pattern": r"\S"})
_COPY = arguments("file", "reference_file", file=PATH, reference_file=PATH)
TYPES = {
    "exact_match": CheckType(
        arguments(
            "result_file", "expected_file", result_file=PATH, expected_file=PATH, doc_type=TEXT
        ),
        exact_match,
        {"file": "result_file", "output_file": "result_file"},
    ),
    "diff_contain_text": CheckType(
        arguments("input_file", "output_file", "keywords", **_PAIR, keywords=_WORDS),
        diff_contain_text,
        {"file": "output_file"},
    ),
    "no_unexpected_diff": CheckType(
        arguments("input_file", "output_file", **_PAIR, allowed_patterns=list_of(REGEX)),
        no_unexpected_diff,
        {"file": "output_file"},
    ),
    "files_unchanged": CheckType(
        arguments("matches", matches=list_of(_COPY, at_least=1)), files_unchanged
    ),
}
