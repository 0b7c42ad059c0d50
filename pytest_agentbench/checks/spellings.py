"""Where a label or a value stands in a line, however it is spelled."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal

from pytest_agentbench.checks.numbers import decimal, located

Span = tuple[int, int]
Finder = Callable[[str], list[Span]]

_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)")
_TIME = re.compile(r"(\d\d?):(\d\d)")
_MONTHS = "january february march april may june july august september october november december"
_TYPOGRAPHY = str.maketrans("‘’“”‐‑", "''\"\"--", "\xad\u200b*`")


def plain_line(text: str) -> str:
    """Lower case and without emphasis. The Chinese comma stays, as it never groups digits."""
    parts = (unicodedata.normalize("NFKC", one) for one in text.casefold().split("，"))
    return "，".join(parts).translate(_TYPOGRAPHY)


def finder(wanted: Sequence[str | float], tolerance: float = 0) -> Finder:
    """Finds any of ``wanted`` in a plain line."""
    numbers = [decimal(one) for one in wanted if not isinstance(one, str)]
    words = sorted((one for one in wanted if isinstance(one, str)), key=len, reverse=True)
    pattern = re.compile(
        "|".join(_pattern(plain_line(one).strip() or one) for one in words) or "(?!)"
    )
    # A computed cell may be off in its last binary digit.
    margin = max(decimal(tolerance), Decimal("1e-9"))

    def find(line: str) -> list[Span]:
        spans = {found.span() for found in pattern.finditer(line)}
        for value, found in located(line) if numbers else ():
            if any(abs(value - one) <= margin for one in numbers):
                spans.add(found.span())
        return sorted(spans)

    return find


def _pattern(word: str) -> str:
    if date := _DATE.fullmatch(word):
        return _date_pattern(*map(int, date.groups()))
    if time := _TIME.fullmatch(word):
        hour, minute = int(time[1]), time[2]
        of_twelve = rf"{hour % 12 or 12}(?:[:.]{minute}){'?' * (minute == '00')}"
        half = "p" if hour >= 12 else "a"
        return rf"(?<![\d:])(?:0?{hour}[:.h点时]{minute}(?!\d)|0?{of_twelve} ?{half}\.?m\b)"
    start = "(?<![a-z0-9])" * (word[0].isascii() and word[0].isalnum()) + "v?" * word[0].isdigit()
    end = r"(?!\.?\d)" if word[-1].isdigit() else "(?![a-z])" * (len(word) < 4 and word.isascii())
    return start + r"[\s_-]*".join(map(re.escape, re.split(r"[\s_-]+", word))) + end


def _date_pattern(year: int, month: int, day: int) -> str:
    """The year may be left out, but no other may stand there."""
    name = _MONTHS.split()[month - 1]
    named, d, m = rf"(?:{name}|{name[:4]}\b|{name[:3]}\b)\.?", f"0?{day}", f"0?{month}"
    nth, no_other = rf"{d}(?:st|nd|rd|th)?", rf"(?!,? (?!{year})(?:19|20)\d\d\b)"
    spellings = (
        rf"{year}[-/.]{m}[-/.]{d}(?!\d)",
        rf"(?:{d}[-/.]{m}|{m}/{d})[-/.](?:{year}|{year % 100:02})(?!\d)",
        rf"{nth}[ -](?:of )?{named}{no_other}",
        rf"{named} {nth}\b{no_other}",
        rf"(?:{year} ?年 ?|(?<!年)){m} ?月 ?{d} ?[日号]",
    )
    return rf"(?<!\d)(?:{'|'.join(spellings)})"
