"""Whether a figure in a text is negative, and whether a point before it is a decimal point."""

from __future__ import annotations

import re

POSITIVE, NEGATIVE, EITHER = (1,), (-1,), (1, -1)

_SYMBOLS = "$¢£¥€₹₩₽₺₫₪₱฿￥＄"
_CODES = ("USD", "RMB", "CNY", "EUR", "GBP", "JPY", "HKD", "CHF", "CAD", "AUD", "SGD", "INR")
_CODE = "|".join(_CODES)
CURRENCY = rf"(?:(?:US|HK|CN|NT|NZ|AU|CA|[ACRS])?[{_SYMBOLS}]|{_CODE})"
UNIT = rf"(?:%|[千百]?[万亿]?[美欧日港]?元|[万亿]|[kmb]|bn|[mb]illion|thousand|{CURRENCY})"
"""What may follow the figure of an amount."""
MINUS = "-−–‐‑‒﹣－"
LEADING_POINT = rf"""\.(?=[0-9])(?<![^{MINUS}\s(\[{{（:：=<>≤≥~≈±+,，;|*`"'{_SYMBOLS}]\.)"""
"""The point of .5, and not that of No.5 or of a sentence's end."""

_WINDOW = 24
_LONGEST_MARK = len("-USD ")
_GAP = "[ \u00a0\u202f]?"
_HAN = "\u2e80-\u9fff"
_MARK = re.compile(rf"([{MINUS}负(（])(?:{CURRENCY}{_GAP})?\Z|(?<=[:=] )[{MINUS}] \Z", re.I)
_DATE_OR_TIME = re.compile(r"\d{4}([-/.])\d\d?\1\d|\d\d?([-/.])\d\d?\2\d{4}|\d\d?:\d\d")
_BEFORE_A_DASH = [
    (re.compile(rf"(?:{pattern})\Z", re.I), found)
    for pattern, found in (
        # Ranges, as in 10%-20% and 10 €-20 €.
        (rf"""\d(?:{_GAP}{UNIT}|[°℃℉‰+'’"”′″])""", POSITIVE),
        (rf"[{_SYMBOLS}]", NEGATIVE),
        # These may also be a range, a name or a margin: 1日-5日, 图-1, EUR-7, 10--20, +/-5.
        (rf"\d[{_HAN}]|[号图表件单票码录]|\b(?:{_CODE})|\d[{MINUS}]|\+/?", EITHER),
        (rf"[{_HAN}\uac00-\ud7af]", NEGATIVE),
        # A hyphen, as in 10-20, INV-7 and a.m.-5.
        (rf"[^\W_]\.?|[{MINUS})\]）%]", POSITIVE),
    )
]
_RANGE_OF_ONE_UNIT = re.compile(rf"\d([{_HAN}]{{1,3}})[{MINUS}][\d.,]+\1")
_BRACKETED = re.compile(
    rf"(?P<figure>(?:\d+(?:[,.'’ \u00a0\u202f]\d{{3}})*)?(?:\.\d+)?|\d+(?:\.\d{{3}})+,\d+)"
    rf"(?:{_GAP}(?P<unit>{UNIT}))?[)）]",
    re.I,
)
_TRAILING_MINUS = re.compile(r"([\d,.]{1,60})[-−]")
_OPENS_A_VALUE = re.compile(r"(?:\A|[\n\t|:：=]|  )[ *]*\Z")
_ENDS_A_VALUE = re.compile(rf"\**(?: ?{UNIT})?(?:  | *(?:[\n\t|。；，]|[.,;]\s|\.?\Z))", re.I)
_AFTER_CURRENCY = re.compile(rf"(?<!\w)(?<!\d ){CURRENCY} *\Z", re.I)
_LABEL = re.compile(r"\d\d?|(?:19|20)\d\d")


def signs(text: str, start: int) -> tuple[int, ...]:
    """The signs that the figure at ``start`` can have, with the one that a table means last."""
    mark = _MARK.search(text, max(start - _LONGEST_MARK, 0), start)
    if mark is None:
        return _before_a_minus(text, start)
    if _DATE_OR_TIME.match(text, start):
        return POSITIVE
    before = text[max(mark.start() - _WINDOW, 0) : mark.start()]
    if mark[1] in ("(", "（"):
        return _in_brackets(text, start, before, has_currency=len(mark[0]) > 1)
    if mark[1] is None:
        return EITHER
    if mark[1] == "负":
        return EITHER if re.search(r"[\d正胜肩担背]\Z", before) else NEGATIVE
    if not before or before[-1].isspace():
        return NEGATIVE
    if before[-1].isascii() and before[-1].isalnum() and not before.upper().endswith(_CODES):
        return POSITIVE
    ranges = _RANGE_OF_ONE_UNIT.finditer(text, mark.start() - len(before), start + _WINDOW)
    if any(one.end(1) == mark.start() for one in ranges):
        return POSITIVE
    return next((found for pattern, found in _BEFORE_A_DASH if pattern.search(before)), NEGATIVE)


def _before_a_minus(text: str, start: int) -> tuple[int, ...]:
    """Ledgers export a loss as 1250-, but a range may be left open or wrapped in the same way."""
    found = _TRAILING_MINUS.match(text, start)
    if not found or _LABEL.fullmatch(found[1]) or not _ENDS_A_VALUE.match(text, found.end()):
        return POSITIVE
    before = text[max(start - _WINDOW, 0) : start]
    if not _OPENS_A_VALUE.search(before):
        return POSITIVE
    is_cell = before.endswith("\t") or text.startswith("\t", found.end())
    return NEGATIVE if is_cell else EITHER


def _in_brackets(text: str, start: int, before: str, *, has_currency: bool) -> tuple[int, ...]:
    """Accountants bracket a loss, but prose brackets an aside, a year or an item's number."""
    inside = _BRACKETED.match(text, start)
    if inside is None:
        return POSITIVE
    if _AFTER_CURRENCY.search(before):
        return NEGATIVE
    is_label = not has_currency and not inside["unit"] and _LABEL.fullmatch(inside["figure"])
    if _OPENS_A_VALUE.search(before) and _ENDS_A_VALUE.match(text, inside.end()):
        if is_label:
            return EITHER if before.strip(" *")[-1:] not in ("", "\n") else POSITIVE
        return EITHER if inside["unit"] == "%" else NEGATIVE
    is_call = re.search(r"[A-Za-z_]\Z", before)
    is_area_code = re.match(r" ?\d{3,4}[- ]\d{4}", text[inside.end() : inside.end() + _WINDOW])
    return POSITIVE if is_label or is_call or is_area_code else EITHER
