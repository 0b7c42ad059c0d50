"""Showing a stored number as its cell's format does."""

from __future__ import annotations

import functools
import re

import ironcalc
from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel

from pytest_agentbench.artifacts.excel_source import Stored
from pytest_agentbench.artifacts.workbook import Value, plain

_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|(?P<bare>[^\x00-\x7f]+)')
# This format follows the computer's region, so no one spelling of it is the true one.
_REGIONAL_DATE = "mm-dd-yy"
# The engine rounds an exact half to even, and Excel rounds it away from zero.
_PAST_HALF = 1 + 4e-16


class NumberFormats:
    def __init__(self) -> None:
        self._model = ironcalc.create("formats", "en", "UTC")
        self._format: str | None = None
        self._formatted = functools.lru_cache(maxsize=65536)(self._format_number)

    def apply(self, stored: Stored, format: str | None) -> tuple[Value, str]:
        """The value, a date if the format makes it one, and the text that shows."""
        if isinstance(stored, float) and stored.is_integer() and abs(stored) < 1e15:
            stored = int(stored)
        if format is None or stored is None or isinstance(stored, str | bool):
            return stored, plain(stored)
        return self._formatted(stored, format)

    def _format_number(self, number: float, format: str) -> tuple[Value, str]:
        value: Value = number
        if is_date_format(format) and 0 <= number < 2_958_466:
            value = from_excel(number, timedelta=is_timedelta_format(format))
        if format == _REGIONAL_DATE:
            return value, plain(value)
        if format != self._format:
            quoted = _LITERAL.sub(lambda one: f'"{one[0]}"' if one["bare"] else one[0], format)
            self._model.update_cell_with_text(0, 1, 2, quoted)
            self._model.update_cell_with_formula(0, 1, 3, "=TEXT(A1,B1)")
            self._format = format
        self._model.update_cell_with_number(0, 1, 1, number * _PAST_HALF if number % 1 else number)
        self._model.evaluate()
        shown = str(self._model.get_cell_value(0, 1, 3)).strip()
        return value, plain(value) if shown.startswith("#") else shown
