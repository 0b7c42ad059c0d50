"""The part of a number format that shows dates, times and durations."""

from __future__ import annotations

import datetime
import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

LAST_DAY = 2_958_465.99999
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Saturday Sunday Monday Tuesday Wednesday Thursday Friday"
_CHINESE_DAYS, _CHINESE_DIGITS = "六日一二三四五", "〇一二三四五六七八九"
_IS_CHINESE = re.compile(r"\[\$-(?:[0-9a-f]*[48c]04|zh[\w-]*)\]")
_HALVES = ("am/pm", "a/p", "上午/下午")
_SECONDS = {"h": 3600, "m": 60, "s": 1}


def is_date_token(token: str) -> bool:
    return token.lower() in _HALVES or bool(re.fullmatch(r"y+|m+|d+|h+|s+|a{3,}|\[.*", token))


def show_date(tokens: Sequence[str], days: float, brackets: str) -> str:
    """A time is rounded to the second, or to the places shown, and then cut to each unit."""
    tokens = _with_fractions(tokens)
    places = max((len(one) - 1 for one in tokens if one.startswith(".0")), default=0)
    exact = Decimal(days) * 86400
    total = exact.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    moment = _Moment(total, brackets, any(one.lower() in _HALVES for one in tokens))
    units = [(at, one.strip("[")[0]) for at, one in enumerate(tokens) if _is_unit(one)]
    minutes = {
        at
        for place, (at, unit) in enumerate(units)
        if unit == "m" and len(tokens[at]) <= 2 and _is_by_the_clock(units, place)
    }
    return "".join(moment.show(one, at in minutes) for at, one in enumerate(tokens))


def _is_unit(token: str) -> bool:
    return token[0] in "ymdhs["


def _is_by_the_clock(units: list[tuple[int, str]], place: int) -> bool:
    before, after = units[max(place - 1, 0)][1], units[min(place + 1, len(units) - 1)][1]
    return before in "hs" or after == "s"


def _with_fractions(tokens: Sequence[str]) -> list[str]:
    """The point and the zeros after it become one token."""
    joined: list[str] = []
    for token in tokens:
        if token == "0" and joined and joined[-1].startswith("."):
            joined[-1] += token
        else:
            joined.append(token)
    return joined


class _Moment:
    def __init__(self, seconds: Decimal, brackets: str, has_halves: bool) -> None:
        self._seconds, self._has_halves = seconds, has_halves
        self._is_chinese = bool(_IS_CHINESE.search(brackets))
        self._spells_numbers = "[dbnum1]" in brackets
        self._serial, self._clock = divmod(int(seconds), 86400)
        # Excel counts a 29 February 1900.
        start = datetime.date(1899, 12, 30 if self._serial > 60 else 31)
        date = (start + datetime.timedelta(self._serial)).timetuple()[:3]
        self._year, self._month, self._day = {0: (1900, 1, 0), 60: (1900, 2, 29)}.get(
            self._serial, date
        )

    def show(self, token: str, is_minute: bool) -> str:
        size, hour = len(token), self._clock // 3600
        if token.lower() in _HALVES:
            half = token.split("/")[hour >= 12]
            return half.upper() if size == 5 else half
        if token[0] == "[":
            return f"{int(self._seconds) // _SECONDS[token[1]]:0{size - 2}}"
        if token.startswith(".0"):
            return f"{self._seconds % 1:.{size - 1}f}"[1:]
        if not is_date_token(token):
            return token.removeprefix('"')
        if token[0] == "y":
            year = str(self._year)[0 if size > 2 else 2 :]
            return (
                "".join(_CHINESE_DIGITS[int(one)] for one in year) if self._spells_numbers else year
            )
        if size > 2 and token[0] in "mda":
            return self._name(token)
        number = {
            "m": self._clock // 60 % 60 if is_minute else self._month,
            "d": self._day,
            "h": (hour % 12 or 12) if self._has_halves else hour,
            "s": self._clock % 60,
        }[token[0]]
        return _in_chinese(number) if self._spells_numbers else f"{number:0{min(size, 2)}}"

    def _name(self, token: str) -> str:
        if token[0] == "m":
            name = _MONTHS.split()[self._month - 1]
            if self._is_chinese:
                return f"{self._month if len(token) == 3 else _in_chinese(self._month)}月"
            return name[: {3: 3, 5: 1}.get(len(token))]
        if token[0] == "a" or self._is_chinese:
            short = "周" if self._is_chinese else ""
            return (short if len(token) == 3 else "星期") + _CHINESE_DAYS[self._serial % 7]
        return _DAYS.split()[self._serial % 7][: 3 if len(token) == 3 else None]


def _in_chinese(number: int) -> str:
    tens, ones = divmod(number, 10)
    start = "" if not tens else "十" if tens == 1 else f"{_CHINESE_DIGITS[tens]}十"
    return start + (_CHINESE_DIGITS[ones] if ones or not tens else "")
