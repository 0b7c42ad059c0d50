"""Finding the formulas that the engine would get wrong, and every cell that depends on them.

The results alone do not show this: IFERROR turns a missing function into a plausible number.
"""

from __future__ import annotations

import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import ironcalc
from openpyxl.utils import range_boundaries

from pytest_agentbench.artifacts.excel.engine_text import engine_misformats
from pytest_agentbench.artifacts.excel.source import Source, tokens
from pytest_agentbench.artifacts.workbook import UNREAD_FORMULA

Key = tuple[int, int, int]
"""A sheet's index, a row and a column."""
_Area = tuple[int, int, int, int, int]

# Excel maps these over a range. The engine gives an error, or takes the first cell.
_ONE_VALUE = (
    "LEN LEFT RIGHT MID SEARCH FIND TRIM UPPER LOWER PROPER EXACT SUBSTITUTE REPLACE REPT TEXT "
    "VALUE CONCATENATE CODE CHAR YEAR MONTH DAY HOUR MINUTE SECOND WEEKDAY WEEKNUM DATE DATEVALUE "
    "DATEDIF DAYS EDATE EOMONTH ROUND ROUNDUP ROUNDDOWN TRUNC MOD POWER FLOOR CEILING NOT N T "
    "ISBLANK ISTEXT ISERROR ISNA ISEVEN ISODD INDIRECT ISNUMBER ISNONTEXT ISERR ISLOGICAL SWITCH "
    "IFS LOG MROUND QUOTIENT TIME YEARFRAC NETWORKDAYS WORKDAY TEXTBEFORE TEXTAFTER NUMBERVALUE"
)
_ONE_VALUE_AT = {
    **dict.fromkeys(_ONE_VALUE.split(), range(255)),
    **dict.fromkeys(("MATCH", "XMATCH", "LOOKUP", "VLOOKUP", "HLOOKUP", "XLOOKUP"), range(1)),
    **dict.fromkeys(("RANK", "RANK.EQ"), range(1)),
    **dict.fromkeys(("COUNTIF", "SUMIF", "AVERAGEIF", "LARGE", "SMALL"), range(1, 2)),
    **dict.fromkeys(("SUMIFS", "AVERAGEIFS", "MAXIFS", "MINIFS"), range(2, 255, 2)),
    "COUNTIFS": range(1, 255, 2),
}
_KEEPS_SHAPE = {"", "IF", "IFERROR", "ABS", "INT", "ROW", "COLUMN", "UNIQUE", "FILTER"}
TAKES_CRITERIA = re.compile(r"(?i)(COUNT|SUM|AVERAGE|MAX|MIN)IFS?\b")
# Excel reads a number in these, and the engine does not. A plain ">50%" is respelled for it.
_ODD_CRITERION = re.compile(r'"(?:(?:=|<>)?-?[0-9.]*%|[<>]=? +-?[0-9.,]+|[<>]=?-?[0-9]+,[0-9.,]+)"')
_ROW_NUMBER = re.compile(r"(?<![\w.])(\$?[A-Za-z]{1,3}\$?)\d+(?![\w(.!])")
_REFERENCE = re.compile(r"(?:(?:'((?:[^']|'')+)'|([^!':]+))!)?([$A-Za-z0-9:]+)")


def _function(token: Any) -> str:
    return re.sub(r"^.*:|@|_XL(FN|WS)\.", "", token.value[:-1].upper())


def _is_well_formed(items: list[Any]) -> bool:
    """The engine closes open brackets and drops what trails, where Excel would refuse the file."""
    depth, after_value = 0, False
    for token in items:
        if token.type == "WHITE-SPACE":
            continue
        # The tokenizer leaves the colon of INDEX(...):B9 on what follows it.
        starts_value = token.type == "OPERAND" or token.subtype == "OPEN"
        if after_value and starts_value and not token.value.startswith(":"):
            return False
        if token.value in (",", ";") and not depth:
            return False
        depth += {"OPEN": 1, "CLOSE": -1}.get(token.subtype, 0)
        after_value = token.type in ("OPERAND", "OPERATOR-POSTFIX") or token.subtype == "CLOSE"
    return after_value and not depth


class UnreliableCells:
    def __init__(self, source: Source) -> None:
        self._probe = ironcalc.create("probe", "en", "UTC")
        scopes = (source.names, *(sheet.names for sheet in source.sheets))
        self._names = {name.upper(): text for scope in scopes for name, text in scope.items()}
        self._hides_rows = any(sheet.looks.hidden_rows for sheet in source.sheets)
        self._about_shape = functools.cache(self._examine)

    def about(self, formula: str) -> str | None:
        # A formula that was filled down a column is examined once.
        return self._about_shape(_ROW_NUMBER.sub(lambda one: one[1] + "1", formula))

    def _examine(self, formula: str) -> str | None:
        calls: list[tuple[str, int]] = []
        if formula == UNREAD_FORMULA:
            return "the formula's source could not be read"
        if not _is_well_formed(tokens(formula)):
            return "the formula engine cannot parse a formula"
        for token in tokens(formula):
            if self._is_many(token) and (name := _single_value_caller(calls)):
                return f"the formula engine cannot apply {name} to a range"
            if token.subtype == "OPEN":
                name = _function(token) if token.type == "FUNC" else ""
                if name and (cause := self._about_function(name)):
                    return cause
                calls.append((name if token.type != "ARRAY" else "{", 0))
            elif token.subtype == "CLOSE":
                calls = calls[:-1]
            elif token.subtype == "ARG" and calls:
                calls[-1] = (calls[-1][0], calls[-1][1] + 1)
            elif cause := self._about_operand(token, calls):
                return cause
        return None

    def _about_function(self, name: str) -> str | None:
        if name == "SUBTOTAL" and self._hides_rows:
            return "the formula engine cannot tell which hidden rows SUBTOTAL leaves out"
        return f"the formula engine lacks {name}" if self._lacks(name) else None

    def _about_operand(self, token: Any, calls: list[tuple[str, int]]) -> str | None:
        is_format = token.subtype == "TEXT" and calls[-1:] == [("TEXT", 1)]
        if is_format and engine_misformats(token.value[1:-1].replace('""', '"')):
            return f"the formula engine lacks the format {token.value}"
        if calls and TAKES_CRITERIA.match(calls[-1][0]) and _ODD_CRITERION.fullmatch(token.value):
            return f"the formula engine misreads the criterion {token.value}"
        return self._about_reference(token.value) if token.subtype == "RANGE" else None

    def _is_many(self, token: Any) -> bool:
        if token.subtype == "RANGE":
            text = self._names.get(token.value.upper(), token.value)
            return ":" in text or ("[" in text and not re.search("@|#This Row", text))
        return bool(token.type == "ARRAY" and token.subtype == "OPEN")

    def _about_reference(self, text: str) -> str | None:
        if re.match(r"'?\[[^\]]+\].*!", text):
            return f"{text} is in another workbook"
        meaning = self._names.get(text.upper())
        if meaning is not None and not ("!" in meaning and _REFERENCE.fullmatch(meaning)):
            return f"the formula engine cannot resolve the name {text}"
        return None

    def _lacks(self, name: str) -> bool:
        self._probe.set_user_input(0, 1, 1, f"={name}()")
        self._probe.evaluate()
        return self._probe.get_cell_value(0, 1, 1) == "#NAME?"


def _single_value_caller(calls: list[tuple[str, int]]) -> str | None:
    for name, position in reversed(calls):
        if name not in _KEEPS_SHAPE:
            return name if position in _ONE_VALUE_AT.get(name, ()) else None
    return None


def spread(source: Source, unknown: dict[Key, str]) -> dict[Key, str]:
    """Add the cells that may depend on the unknown ones."""
    if not unknown:
        return unknown
    of_cell: dict[Key, list[Key]] = defaultdict(list)
    of_area: dict[_Area | None, list[Key]] = defaultdict(list)
    for index, sheet in enumerate(source.sheets):
        for place, formula in sheet.formulas.items():
            for area in _areas(source, index, formula):
                if area and area[1:3] == area[3:]:
                    of_cell[area[:3]].append((index, *place))
                else:
                    of_area[area].append((index, *place))
    pending = list(unknown)
    while pending:
        key = index, row, column = pending.pop()
        bottom, right = source.sheets[index].arrays.get((row, column), (row, column))
        reached = list(itertools.product([index], range(row, bottom + 1), range(column, right + 1)))
        reached += of_cell.pop(key, [])
        for area in [one for one in of_area if one is None or _holds(one, key)]:
            reached += of_area.pop(area)
        for other in reached:
            if other not in unknown:
                unknown[other] = unknown[key]
                pending.append(other)
    return unknown


def _holds(area: _Area, key: Key) -> bool:
    index, top, left, bottom, right = area
    return index == key[0] and top <= key[1] <= bottom and left <= key[2] <= right


def _areas(source: Source, index: int, formula: str) -> Iterator[_Area | None]:
    """What a formula reads. None stands for a reference that could lead anywhere."""
    if formula == UNREAD_FORMULA:
        yield None
    scope = {**source.names, **source.sheets[index].names}
    names = {name.upper(): text for name, text in scope.items()}
    for token in tokens(formula):
        if token.type == "FUNC" and (
            ":" in token.value or _function(token) in ("INDIRECT", "OFFSET")
        ):
            yield None
        elif token.subtype == "RANGE" and not token.value.startswith("_xlpm."):
            yield _area(source, index, names.get(token.value.upper(), token.value))


def _area(source: Source, index: int, text: str) -> _Area | None:
    if not (found := _REFERENCE.fullmatch(text)):
        return None
    try:
        if name := (found[1] or found[2] or "").replace("''", "'"):
            index = [sheet.name.casefold() for sheet in source.sheets].index(name.casefold())
        left, top, right, bottom = range_boundaries(found[3].upper())
    except ValueError:
        return None
    return index, top or 1, left or 1, bottom or 2**20, right or 2**14
