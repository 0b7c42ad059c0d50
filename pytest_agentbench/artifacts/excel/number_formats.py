"""Showing a stored number as its cell's format does."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

import ironcalc
from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel

from pytest_agentbench.artifacts.excel.unreliable_cells import tokens
from pytest_agentbench.artifacts.workbook import Value, plain

_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|(?P<bare>[^\x00-\x7f]+|[xX])')
# This format follows the computer's region, so no one spelling of it is the true one.
_REGIONAL_DATE = "mm-dd-yy"
# The engine rounds an exact half to even, and Excel rounds it away from zero.
_PAST_HALF = 1 + 2**-51
_SIMPLE = re.compile(r"(0|#,##0)(?:\.(0{1,4}))?")
_DIGITS = re.compile(r"[^0#?.]*[0#?,]*?(?:\.([0#?]*))?(,*)[^0#?.,/Ee]*")
_CURRENCY = re.compile(r"\[\$([^\]-]*)[^\]]*\]")
_TEXT_OPENING = "TEXT(LET(shown_,"
# Arithmetic also turns text such as "19900307" into a number, as Excel's TEXT does.
_TEXT_ROUNDING = ",IF(ISLOGICAL(shown_),shown_,IFERROR({},shown_)))"
# What rounds to 0 keeps this trace of itself, if its sign is to choose a section of the format.
_TRACE = 1e-20


def _quoted(format: str) -> str:
    """The engine takes a letter such as 年 only in quotes."""
    return _LITERAL.sub(lambda one: f'"{one[0]}"' if one["bare"] else one[0], format)


@functools.lru_cache(1024)
def _places(format: str) -> int | None:
    """The decimal place that a format rounds to, if it has one.

    The engine needs a number rounded beforehand: it shows 0.997 as 0.00, and 0.47 as 1.
    """
    found = set()
    for section in _LITERAL.sub("", format).split(";"):
        if re.search("[0#?]", section):
            if is_date_format(section) or not (parts := _DIGITS.fullmatch(section)):
                return None
            found.add(len(parts[1] or "") + 2 * section.count("%") - 3 * len(parts[2]))
    return found.pop() if len(found) == 1 else None


def _signed(format: str) -> str:
    """With no section for negative numbers, the engine shows -1 and -0.1 without their sign."""
    if ";" in format or _places(format) is None:
        return format
    return f"{format};-" + _CURRENCY.sub(r'"\1"', format)


def with_excels_text(formula: str) -> str:
    """Respell calls of TEXT so that the engine gives Excel's result."""
    if "TEXT(" not in formula.upper():
        return formula
    pieces, items = ["="], tokens(formula)
    # For each open bracket: the argument of TEXT that we are in, or None for any other.
    positions: list[int | None] = [None]
    for at, token in enumerate(items, 1):
        piece = token.value
        if token.subtype == "OPEN":
            positions.append(0 if piece.upper() == "TEXT(" else None)
            piece = piece if positions[-1] is None else _TEXT_OPENING
        elif token.subtype == "CLOSE":
            positions.pop()
        elif token.subtype == "ARG" and positions[-1] == 0:
            positions[-1], piece = 1, _rounding(items[at:]) + piece
        elif token.subtype == "TEXT" and positions[-1] == 1:
            piece = _literal(_quoted(_content(token)))
        pieces.append(piece)
    return "".join(pieces)


def _rounding(rest: list[Any]) -> str:
    """The end of TEXT's first argument, given the tokens after it. A literal format gets signed."""
    ahead = [one for one in rest if one.type != "WHITE-SPACE"][:2]
    format = _content(ahead[0]) if [one.subtype for one in ahead] == ["TEXT", "CLOSE"] else ""
    if (places := _places(format)) is None:
        return _TEXT_ROUNDING.format("shown_*(1+2^-51)")
    ahead[0].value = _literal(_signed(format))
    return _TEXT_ROUNDING.format(f"ROUND(shown_*1,{places})+shown_*{_TRACE * (';' in format)}")


def _content(text: Any) -> str:
    return str(text.value[1:-1].replace('""', '"'))


def _literal(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


class NumberFormat:
    """``show`` gives a number's value, a date if the format makes it one, and its text."""

    def __init__(self, code: str) -> None:
        self._code, self._places = code, _places(code)
        self._is_date, self._is_span = is_date_format(code), is_timedelta_format(code)
        self.show: Callable[[float], tuple[Value, str]] = functools.lru_cache(65536)(self.by_engine)
        if simple := _SIMPLE.fullmatch(code):
            self._spec = "," * (simple[1] != "0") + f".{len(simple[2] or '')}f"
            self.show = self._simply

    def _simply(self, number: float) -> tuple[Value, str]:
        """The commonest formats need no engine."""
        if not 0 <= number < 1e9:
            return self.by_engine(number)
        return number, format(number * _PAST_HALF, self._spec)

    @functools.cached_property
    def _model(self) -> ironcalc.Model:
        model = ironcalc.create("formats", "en", "UTC")
        model.update_cell_with_text(0, 1, 2, _quoted(_signed(self._code)))
        model.update_cell_with_formula(0, 1, 3, "=TEXT(A1,B1)")
        return model

    def by_engine(self, number: float) -> tuple[Value, str]:
        value: Value = number
        if self._is_date and 0 <= number < 2_958_466:
            value = from_excel(number, timedelta=self._is_span)
        if self._code == _REGIONAL_DATE:
            return value, plain(value)
        self._model.update_cell_with_number(0, 1, 1, self._rounded(number))
        self._model.evaluate()
        shown = str(self._model.get_cell_value(0, 1, 3)).strip()
        return value, plain(value) if shown.startswith("#") else shown

    def _rounded(self, number: float) -> float:
        if self._places is None or self._places > 12 or not abs(number) < 1e15:
            return number * _PAST_HALF if number % 1 else number
        step = Decimal(1).scaleb(-self._places)
        rounded = float(Decimal(f"{number:.15g}").quantize(step, ROUND_HALF_UP))
        return rounded + number * _TRACE * (";" in self._code)
