"""Runs of plain rows in a large sheet, read a column at a time and with no XML tree.

A pattern accepts only rows whose meaning is certain. All else is left to the XML parser.
"""

from __future__ import annotations

import operator
import re
from array import array
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from openpyxl.utils import column_index_from_string

from pytest_agentbench.artifacts.excel.fragments import Fragments, plain_texts
from pytest_agentbench.artifacts.excel.source import DAYS_FROM_1900_TO_1904, Block, Strip
from pytest_agentbench.artifacts.office.package import is_on

LAST_ROW, LAST_COLUMN = 2**20, 2**14

_STYLE, _TYPE = r' s="[0-9]{1,6}"', r' t="(?:n|s|b|inlineStr)"'
_CELL = re.compile(
    rf'<c r="([A-Z]{{1,3}})[0-9]+"((?:{_STYLE})?(?:{_TYPE})?|{_TYPE}{_STYLE})'
    r'( ?/>|></c>|><v>|><is><t(?: xml:space="preserve")?>)'
)
_CONTENTS = {
    "n": "([-+.0-9eE]{1,40})</v></c>",
    "s": "([0-9]{1,9})</v></c>",
    "b": "([01])</v></c>",
    "inlineStr": "([^<]+)</t></is></c>",
    "empty": "()",
}
# Past these, a pattern costs more to make and to match than the parser does.
_MOST_FORMS, _MOST_PATTERNS = 400, 40


class _Form(NamedTuple):
    """One way in which the cells of a column are written."""

    column: int
    style: int
    kind: str
    pattern: str


def _form(letters: str, attributes: str, opening: str) -> _Form | None:
    given = dict(re.findall(r'(\w)="(\w+)"', attributes))
    kind = given.get("t", "n") if opening.startswith(("><v", "><is")) else "empty"
    column = column_index_from_string(letters)
    if column > LAST_COLUMN or (kind == "inlineStr") != opening.startswith("><is"):
        return None
    pattern = f'<c r="{letters}[0-9]+"{attributes}{opening}{_CONTENTS[kind]}'
    return _Form(column, int(given.get("s", 0)), kind, pattern)


class BlockReader:
    """``shifted`` has the styles of dates from 1904, and ``is_rich`` tells of shared strings."""

    def __init__(
        self,
        fragments: Fragments,
        strings: Sequence[str],
        is_rich: Callable[[int], bool],
        styles: int,
        shifted: set[int],
    ) -> None:
        self._fragments, self._strings, self._is_rich = fragments, strings, is_rich
        self._styles, self._shifted = styles, shifted
        self._forms: list[_Form] = []
        self._pattern = re.compile("(?!)")
        self._patterns = 0
        self._plain_attributes: set[str] = set()

    def read(self, xml: str) -> Block | None:
        """None unless the text is plain rows, in order, and nothing else."""
        if "<f" in xml:
            return None
        found = self._split(xml) or (self._learn(xml) and self._split(xml))
        if not found:
            return None
        numbers, attributes, *columns = found
        rows = array("i", map(int, numbers))
        if rows[-1] > LAST_ROW or not all(map(operator.lt, rows, rows[1:])):
            return None
        if not all(map(self._is_plain_row, set(attributes) - self._plain_attributes)):
            return None
        strips = []
        for form, texts in zip(self._forms, columns, strict=True):
            places = None
            if None in texts:
                places = array("i", [at for at, text in enumerate(texts) if text is not None])
                texts = [texts[at] for at in places]
            if texts:
                if (values := self._values(form, texts)) is None:
                    return None
                strips.append(Strip(form.column, form.style, places, values))
        return Block(rows, strips)

    def _split(self, xml: str) -> list[list[Any]] | None:
        """What each group of the pattern holds in each row, if no text is left over."""
        parts, step = self._pattern.split(xml), self._pattern.groups + 1
        if "".join(parts[::step]).strip(" \t\r\n") or len(parts) == 1:
            return None
        return [parts[group::step] for group in range(1, step)]

    def _learn(self, xml: str) -> bool:
        """Widen the pattern to the forms of cell in the text. False if that changes nothing."""
        if self._patterns >= _MOST_PATTERNS:
            return False
        seen = (_form(*one) for one in set(_CELL.findall(xml)))
        forms = sorted({*self._forms, *(one for one in seen if one and one.style < self._styles)})
        if not len(self._forms) < len(forms) <= _MOST_FORMS:
            return False
        choices: dict[int, str] = {}
        for form in forms:
            choices[form.column] = f"{choices.get(form.column, '')}{form.pattern}|"
        cells = "".join(f"(?:{one})" for one in choices.values())
        self._pattern = re.compile(f'<row r="([1-9][0-9]{{0,6}})"([^<>/]*)(?:>{cells}</row>|/>)')
        self._forms, self._patterns = forms, self._patterns + 1
        return True

    def _is_plain_row(self, attributes: str) -> bool:
        row = self._fragments.parse(f'<row r="1"{attributes}/>')[0]
        if "xmlns" in attributes or is_on(row.get("hidden")) or is_on(row.get("customFormat")):
            return False
        self._plain_attributes.add(attributes)
        return True

    def _values(self, form: _Form, texts: list[str]) -> Sequence[Any] | None:
        if form.kind == "n":
            numbers = list(map(float, texts))
            if form.style in self._shifted:
                numbers = [one + DAYS_FROM_1900_TO_1904 if one >= 1 else one for one in numbers]
            # A longer integer keeps its digits, which a float would lose.
            return array("d", numbers) if min(numbers) > -1e15 and max(numbers) < 1e15 else None
        if form.kind == "s":
            indexes = list(map(int, texts))
            is_plain = not any(map(self._is_rich, indexes))
            return list(map(self._strings.__getitem__, indexes)) if is_plain else None
        if form.kind == "b":
            return list(map(is_on, texts))
        return plain_texts(texts) if form.kind == "inlineStr" else ()
