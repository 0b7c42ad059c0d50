"""Showing a stored number as its cell's format does, in Excel for US English."""

from __future__ import annotations

import functools
import operator
import re
from collections.abc import Callable, Sequence
from decimal import Decimal

from openpyxl.utils.datetime import from_excel

from pytest_agentbench.artifacts.excel.date_formats import LAST_DAY, is_date_token, show_date
from pytest_agentbench.artifacts.excel.digit_formats import show_digits
from pytest_agentbench.artifacts.workbook import Value, plain

_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|General|G/通用格式|AM/PM|A/P|上午/下午|E[-+]|'
    r"y+|m+|d+|h+|s+|a{3,}|.",
    re.I | re.S,
)
_CONDITION = re.compile(r"\[(<>|[<>]=?|=) *(-?[0-9]*\.?[0-9]+)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
# This format follows the computer's region, so no one spelling of it is the true one.
_REGIONAL_DATE = "mm-dd-yy"
_OF_THE_SYSTEM = {"[$-F800]": "dddd, mmmm d, yyyy", "[$-F400]": "h:mm:ss AM/PM"}
_SIMPLE = re.compile(r"(0|#,##0)(?:\.(0{1,4}))?")
# Python rounds an exact half to even, and Excel rounds it away from zero.
_PAST_HALF = 1 + 2**-51


class _Section:
    """Its ``tokens`` are in small letters, except literal text, which starts with a quote."""

    def __init__(self, tokens: list[str]) -> None:
        tests = (found for one in tokens if (found := _CONDITION.fullmatch(one)))
        self.condition = next(((one[1], float(one[2])) for one in tests), None)
        self.brackets = "".join(one.lower() for one in tokens if one.startswith("["))
        self.tokens = list(filter(None, map(_meaning, tokens)))
        self.is_date = any(map(is_date_token, self.tokens))
        self.is_span = any(one.startswith("[") for one in self.tokens)

    def takes(self, number: float) -> bool:
        return not self.condition or _COMPARISONS[self.condition[0]](number, self.condition[1])

    @property
    def takes_only_negatives(self) -> bool:
        kind, bound = self.condition or ("", 0)
        return bound < 0 if kind in ("<=", "=") else kind == "<" and bound <= 0


def _meaning(token: str) -> str:
    if token[0] in '"\\':
        return '"' + (token[1:].removesuffix('"') if token[0] == '"' else token[1:])
    if token[0] in "_*":
        return '" ' if token[0] == "_" else ""
    if token[:2] == "[$":
        return '"' + token[2:-1].partition("-")[0]
    if token[0] == "[":
        return token.lower() if re.fullmatch(r"(?i)\[(h+|m+|s+)\]", token) else ""
    if token.lower() in ("general", "g/通用格式"):
        return "general"
    if token[1:] in ("+", "-") or token.lower() == "a/p":
        return token
    return token.lower() if is_date_token(token.lower()) or token in "0#?.,%/@" else f'"{token}'


class NumberFormat:
    """``show`` gives a number's value, a date if the format makes it one, and its text."""

    def __init__(self, code: str) -> None:
        self._code = code
        groups: list[list[str]] = [[]]
        for token in _TOKEN.findall(_OF_THE_SYSTEM.get(code[:8].upper(), code)):
            if token == ";":
                groups.append([])
            else:
                groups[-1].append(token)
        sections = list(map(_Section, groups[:3]))
        self._sections = [one for one in sections if "@" not in one.tokens] or [
            _Section(["General"])
        ]
        self.is_date, self.is_span = self._sections[0].is_date, self._sections[0].is_span
        self.show: Callable[[float], tuple[Value, str]] = functools.lru_cache(65536)(self.in_full)
        self._spec = ""
        if simple := _SIMPLE.fullmatch(code):
            self._spec = "," * (simple[1] != "0") + f".{len(simple[2] or '')}f"
            self.show = self._simply

    def _simply(self, number: float) -> tuple[Value, str]:
        """The commonest formats, many times faster."""
        if not 0 <= number < 1e9:
            return self.in_full(number)
        return number, format(number * _PAST_HALF, self._spec)

    def show_all(self, numbers: Sequence[float]) -> list[str] | None:
        """Their texts, if all can take the fast way."""
        if not self._spec or min(numbers) < 0 or max(numbers) >= 1e9:
            return None
        # Adding 0 takes the sign off a negative zero.
        return [format(number * _PAST_HALF + 0.0, self._spec) for number in numbers]

    def in_full(self, number: float) -> tuple[Value, str]:
        value: Value = number
        if self.is_date and 0 <= number <= LAST_DAY:
            value = from_excel(number, timedelta=self.is_span)
        if self._code == _REGIONAL_DATE or not abs(number) < 1e300:
            return value, plain(value)
        return value, self.text(number)

    def text(self, number: float) -> str:
        if not (chosen := self._choose(number)):
            return plain(number)
        section, sign = chosen[0], "-" * (chosen[1] and number < 0)
        if not section.is_date:
            return show_digits(section.tokens, Decimal(f"{abs(number):.15g}"), sign).strip()
        has_day = any(one[0] in "yd" for one in section.tokens)
        if abs(number) > LAST_DAY or (sign and has_day):
            return plain(number)
        return sign + show_date(section.tokens, abs(number), section.brackets).strip()

    def _choose(self, number: float) -> tuple[_Section, bool] | None:
        """The section for a number, and whether it shows the number's own sign."""
        first, *others = self._sections
        if not any(one.condition for one in self._sections):
            if number < 0 and others:
                return others[0], False
            return (others[1] if number == 0 and others[1:] else first), True
        if first.takes(number) if first.condition else number > 0:
            return first, not first.takes_only_negatives
        if others and others[0].condition and others[0].takes(number):
            return others[0], not others[0].takes_only_negatives
        if others and not others[0].condition and (number < 0 or not others[1:]):
            kind, bound = first.condition or ("", 0)
            return others[0], not (others[1:] or (kind in (">", ">=") and bound <= 0))
        return (others[1], True) if others[1:] else None


@functools.lru_cache(1024)
def counts_from_a_date(code: str) -> bool:
    """A duration means the same in a workbook whose dates start in 1904."""
    format = NumberFormat(code)
    return format.is_date and not format.is_span
