"""Which labels a reader would take a value to belong to, in prose, tables and slides.

Where the wording leaves that open, every label that it allows counts.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from pytest_agentbench.checks.numbers import located
from pytest_agentbench.checks.spellings import Finder

_SENTENCE_END = re.compile(r"[.!?](?<!\bno\.)(?<!\bdr\.)(?<!\bvs\.)(?<!\b[a-z]\.)\s|[。;]")
_CLAUSE_END = re.compile(
    rf"{_SENTENCE_END.pattern}|,\s|[，、]|\b(?:and|but|while|whereas|against|versus)\b"
)
_CONTRAST = re.compile(r"\b(?:unlike|compared|than|versus)\b.*\b(?:it|its|this)\b|不同于|相比")
_OR_ANOTHER = re.compile(
    r"(?: \d{4})? ?(?:or|或者?) ?(?:[a-z]{3,9} )?\d{1,4}(?:[-/.:月]\d| [a-z]{3}|\b(?![,.]\d))"
)
_ANOTHER_OR = re.compile(r"\d(?:日| [a-z]+)? ?(?:or|或者?) ?\Z")
_UNIT = r"[^\s\d,]{0,4}(?: [^\s\d,]{1,7})?"
_OR = re.compile(rf"{_UNIT}\s*\(?(?:\bor\b(?: maybe| possibly)?|或者?|\s/\s)\s*[^\s\d]{{0,3}}")
_COMMA = re.compile(r"(?:, |[，、])[^\s\w]?")
_LINES_BACK = 8
_SHORT_LINE = 40


class Mark(NamedTuple):
    start: int
    end: int
    is_label: bool
    number: int


class Statement(NamedTuple):
    """A value, by its index, with the labels that it may belong to. A hedge has none."""

    value: int
    labels: frozenset[int]
    line: str
    is_hedged: bool
    column: int | None


class Attribution:
    def __init__(self, labels: Sequence[Finder], values: Sequence[Finder]) -> None:
        self._finders = [(True, one) for one in enumerate(labels)]
        self._finders += [(False, one) for one in enumerate(values)]

    def statements(self, lines: Sequence[str]) -> Iterator[Statement]:
        """A line with tabs is a row of a table."""
        marked = [self._marks(line) for line in lines]
        earlier: list[int] = []
        heading: list[int] = []
        since = 0
        columns: dict[int, list[int]] = {}
        for number, (line, marks) in enumerate(zip(lines, marked, strict=True)):
            is_row = "\t" in line
            columns = columns if is_row else {}
            beside = earlier if since <= _LINES_BACK else []
            # A row with a name of its own belongs to the table's heading, not to the row above.
            beside = heading if is_row and not line.startswith("\t") else beside
            is_tile = not is_row and len(line) < _SHORT_LINE and number + 1 < len(lines)
            below = _labels(marked[number + 1])[:1] if is_tile and not _labels(marks) else []
            for mark in (one for one in marks if not one.is_label):
                found = _in_row(line, marks, mark, columns) if is_row else []
                found = found or _in_prose(line, marks, mark, beside) + below
                # Naming the labels in one order and their values in the same is no hedge.
                is_hedged = _is_hedged(line, mark, may_be_listed=_is_in_step(marks, mark, beside))
                column = line.count("\t", 0, mark.start) if is_row else None
                labels = frozenset(() if is_hedged else found)
                yield Statement(mark.number, labels, line, is_hedged, column)
            for mark in marks if is_row else ():
                if mark.is_label:
                    columns[line.count("\t", 0, mark.start)] = _labels(_of_cell(line, marks, mark))
            heading = heading if is_row else _labels(marks) or beside
            earlier, since = (own, 0) if (own := _labels(marks)) else (earlier, since + 1)

    def _marks(self, line: str) -> list[Mark]:
        """A label that lies inside a longer one is not there, and nor is a value."""
        marks = [
            Mark(*span, is_label, index)
            for is_label, (index, find) in self._finders
            for span in find(line)
        ]
        kept, covering = [], Mark(0, 0, True, 0)
        for mark in sorted(marks, key=lambda one: (one.start, -one.end)):
            if mark.end > covering.end or mark[:2] == covering[:2]:
                kept.append(mark)
                covering = mark if mark.is_label else covering
        return kept


def _labels(marks: Sequence[Mark]) -> list[int]:
    return list(dict.fromkeys(one.number for one in marks if one.is_label))


def _of_cell(line: str, marks: Sequence[Mark], mark: Mark) -> list[Mark]:
    start, end = line.rfind("\t", 0, mark.start), f"{line}\t".find("\t", mark.start)
    return [one for one in marks if start < one.start < end]


def _in_row(line: str, marks: list[Mark], value: Mark, columns: dict[int, list[int]]) -> list[int]:
    labels = [one for one in marks if one.is_label]
    left = [one for one in labels if one.start < value.start]
    own = _of_cell(line, marks, value)
    found = _in_prose(line, own, value, []) if _labels(own) else []
    for label in labels[:1] + left[-1:]:
        found += _labels(cell) if (cell := _of_cell(line, marks, label)) != own else []
    return found + ([] if labels[1:] else columns.get(line.count("\t", 0, value.start), []))


def _in_prose(line: str, marks: list[Mark], value: Mark, beside: list[int]) -> list[int]:
    if (place := _place_in_step(marks, value, beside)) is not None:
        return [place]

    def joined(one: Mark, by: re.Pattern[str]) -> bool:
        return not by.search(line, min(one.end, value.end), max(one.start, value.start))

    before = [one for one in marks if one.start < value.start]
    after = [one for one in marks if one.start > value.start and joined(one, _SENTENCE_END)]
    behind = _first_labels([one for one in reversed(before) if joined(one, _SENTENCE_END)])
    if any(one.is_label and joined(one, _CLAUSE_END) for one in before):
        after = [one for one in after if joined(one, _CLAUSE_END)]
    ahead = _labels(list(takewhile(lambda one: one.is_label, after)))
    sentence = _SENTENCE_END.split(line[: value.start])[-1]
    is_named = behind or any(one.is_label and joined(one, _CLAUSE_END) for one in after)
    if is_named and not _CONTRAST.search(sentence):
        return behind + ahead
    # The sentence says "it", and so goes on from what was named before.
    earlier = [one for one in before if not joined(one, _SENTENCE_END)]
    named = _first_labels(earlier[::-1]) + _labels(earlier)[:1]
    return behind + _first_labels(after) + (named or beside)


def _first_labels(marks: Sequence[Mark]) -> list[int]:
    runs = (list(run) for is_label, run in groupby(marks, lambda one: one.is_label) if is_label)
    return _labels(next(runs, []))


def _is_in_step(marks: list[Mark], value: Mark, beside: list[int]) -> bool:
    return _place_in_step(marks, value, beside) is not None


def _place_in_step(marks: list[Mark], value: Mark, beside: list[int]) -> int | None:
    """As in "A and B cost 1 and 2", or a row of figures under a row of names."""
    runs = [list(run) for _, run in groupby(marks, lambda one: one.is_label)]
    at = next(number for number, run in enumerate(runs) if value in run)
    starts = list(dict.fromkeys(one.start for one in runs[at]))
    labels = _labels(runs[at - 1]) if at else _labels(runs[1]) if runs[1:] else beside
    return labels[starts.index(value.start)] if len(labels) == len(starts) > 1 else None


def _is_hedged(line: str, value: Mark, *, may_be_listed: bool) -> bool:
    """Whether it is offered beside other figures of its size, with nothing to tell them apart."""
    start = max(line.rfind("\t", 0, value.start) + 1, value.start - 100)
    near = line[start : value.end + 100].partition("\t")[0]
    figures = {found.span(): abs(number) for number, found in located(near)}
    own = value.start - start, value.end - start
    if not figures.get(own) and re.search(r"\d", near[own[0] : own[1]]):  # A date or a time.
        return bool(_OR_ANOTHER.match(near, own[1]) or _ANOTHER_OR.search(near, 0, own[0]))
    if may_be_listed or not figures.get(own):
        return False
    alike = [span for span, one in figures.items() if figures[own] / 3 < one < figures[own] * 3]
    gaps = [near[one[1] : other[0]] for one, other in pairwise(alike)]
    at = alike.index(own)
    if any(map(_OR.fullmatch, gaps[max(at - 1, 0) : at + 1])):
        return True
    listed = "".join("," if _COMMA.fullmatch(gap) else " " for gap in gaps)
    return ",," in listed[max(at - 2, 0) : at + 2]
