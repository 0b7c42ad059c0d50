"""Calls of TEXT, which the formula engine gets right only with help."""

from __future__ import annotations

import functools
import re
from typing import Any

import ironcalc
from openpyxl.styles.numbers import is_date_format

from pytest_agentbench.artifacts.excel.number_formats import NumberFormat
from pytest_agentbench.artifacts.excel.source import tokens

_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|(?P<bare>[^\x00-\x7f]+|[xX])')
_DIGITS = re.compile(r"[^0#?.]*[0#?,]*?(?:\.([0#?]*))?(,*)[^0#?.,/Ee]*")
_CURRENCY = re.compile(r"\[\$([^\]-]*)[^\]]*\]")
_AMOUNTS = 0, 0.25, 7, 25.5, 1234.5678, -3.75, 19900307
_MOMENTS = 61.5, 45419 + 14 / 24, 45651.0625
_US_ENGLISH = re.compile(r"\[\$-(?:409|en-US)\]")
# The engine cuts a time off where Excel rounds it, so it gets a little more than a whole second.
WHOLE_SECONDS = "(ROUND({0}*86400,0)+0.01)/86400"
_TEXT_OPENING = "TEXT(LET(shown_,"
# Arithmetic also turns text such as "19900307" into a number, as Excel's TEXT does.
_TEXT_ROUNDING = ",IF(ISLOGICAL(shown_),shown_,IFERROR({},shown_)))"
# What rounds to 0 keeps this trace of itself, if its sign is to choose a section of the format.
_TRACE = 1e-20


def _quoted(format: str) -> str:
    """The engine takes a letter such as 年 only in quotes."""
    format = _US_ENGLISH.sub("", format)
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
    if is_date_format(format):
        return _TEXT_ROUNDING.format(WHOLE_SECONDS.format("shown_"))
    if (places := _places(format)) is None:
        return _TEXT_ROUNDING.format("shown_*(1+2^-51)")
    ahead[0].value = _literal(_signed(format))
    return _TEXT_ROUNDING.format(f"ROUND(shown_*1,{places})+shown_*{_TRACE * (';' in format)}")


def _content(text: Any) -> str:
    return str(text.value[1:-1].replace('""', '"'))


def _literal(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def engine_misformats(code: str) -> bool:
    """Found by trying the format, since the engine gives no sign of what it does not know."""
    format, model = NumberFormat(code), ironcalc.create("formats", "en", "UTC")
    numbers = _MOMENTS if format.is_date else _AMOUNTS
    for row, number in enumerate(numbers, 1):
        model.update_cell_with_formula(
            0, row, 1, with_excels_text(f"=TEXT({number},{_literal(code)})")
        )
    model.evaluate()
    found = (str(model.get_cell_value(0, row, 1)).strip() for row in range(1, len(numbers) + 1))
    return any(text != format.text(one) for text, one in zip(found, numbers, strict=True))
