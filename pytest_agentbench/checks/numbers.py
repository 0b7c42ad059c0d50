"""Reading numbers as people write them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Context, Decimal

from pytest_agentbench.checks.random_ids import is_in_random_id
from pytest_agentbench.checks.signs import CURRENCY, LEADING_POINT, signs

_NARROW = str.maketrans("０１２３４５６７８９．－＋％–﹣‐‑‒（）￥＄", "0123456789.-+%-----()¥$")
_WIDE_COMMA = re.compile("(?<=[０-９])，(?=[０-９]{3}(?![０-９]))")
_POWERS = {
    "万亿": 12,
    "千亿": 11,
    "百亿": 10,
    "十亿": 9,
    "亿": 8,
    "億": 8,
    "千万": 7,
    "百万": 6,
    "十万": 5,
    "万": 4,
    "萬": 4,
    "千": 3,
    "百": 2,
    "trillion": 12,
    "billion": 9,
    "bn": 9,
    "million": 6,
    "thousand": 3,
}
# These may be a unit instead, as 5M is, or be meant as the figure alone, as 5% may.
_OPTIONAL_POWERS = {"%": -2, "percent": -2, "‰": -3, "k": 3, "m": 6, "b": 9}
_SCALES = "|".join(
    word + ("(?![a-z])" if word.isascii() and word.isalpha() else "")
    for word in (*_POWERS, *_OPTIONAL_POWERS)
)
_NUMBER = re.compile(
    rf"""
    (?P<date>(?<!\d)(?:\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{{4}}|\d\d?(?::\d\d)+)(?!\d))
    | (?P<open>\()?
      (?:(?<![a-z\d%)万亿-])[-−]|负)?
      (?:{CURRENCY}\ *(?:[-−]|(?P<inner_open>\())? | (?<![a-z\d])(?<!\d\.))
      (?: (?P<continental>[1-9]\d{{0,2}}(?:(?:\.\d{{3}}){{1,9}},\d{{1,9}}|(?:\.\d{{3}}){{2,9}}))
        | (?P<plain>
            (?: [1-9]\d{{0,2}}(?:[,'’\u00a0\u202f\u2009]\d{{3}}){{1,9}}(?!\d)
              | [1-9]\d?(?:,\d\d){{1,9}},\d{{3}}(?!\d)
              | \d{{1,60}} | (?={LEADING_POINT}) )
            (?:\.\d{{1,60}})? (?:e[-+]?\d{{1,3}})? ) )
      (?!\.?\d)
      (?:[\ \u00a0]?(?P<scale>{_SCALES})(?!(?<=[千百])[克米瓦卡分]))?
      (?P<rest>(?<=[亿万千])(?:\d{{1,4}}(?:千万|百万|万|千|百)){{0,4}}(?:\d{{3,4}}(?![\d.年]))?)?
      (?P<close>\))?
    """,
    re.X | re.I | re.A,
)
_PART = re.compile(r"(\d+)(\D*)")
_SIMPLE = re.compile(r"-?[0-9]{1,60}(?:\.[0-9]{1,60})?")
_DECIMAL_COMMA = re.compile(r"([-−]?[0-9]+(?:\s[0-9]{3}){0,9}),([0-9]{1,2}|[0-9]{4,})( ?%)?")
_MONEY_AFTER = re.compile(r" ?(?:[美欧日港]?元|[€$£])(?=\)?$)")


def decimal(number: float) -> Decimal:
    return Decimal(str(number))


def mentions(text: str) -> Iterator[tuple[Decimal, str]]:
    """Each value that a number in the text can stand for, with its spelling."""
    return ((value, found[0]) for value, found in located(text))


def located(text: str) -> Iterator[tuple[Decimal, re.Match[str]]]:
    for found in _NUMBER.finditer(_narrow(text)):
        if not found["date"] and not is_in_random_id(found.string, *_figure(found)):
            for value in _readings(found):
                yield value, found


def whole_number(text: str) -> Decimal | None:
    """The value of text that is one number and nothing else."""
    if _SIMPLE.fullmatch(text):
        return Decimal(text)
    text = _MONEY_AFTER.sub("", _narrow(text).strip().rstrip("⁰¹²³⁴⁵⁶⁷⁸⁹")).removeprefix("+")
    if comma := _DECIMAL_COMMA.fullmatch(text):
        text = f"{comma[1]}.{comma[2]}{comma[3] or ''}"
    found = _NUMBER.fullmatch(re.sub(r"(?<=\d) (?=\d{3}\b)", "\u00a0", text))
    if not found or found["date"] or (found["scale"] or "").lower() in ("k", "m", "b"):
        return None
    is_balanced = bool(found["open"] or found["inner_open"]) == bool(found["close"])
    return _readings(found)[-1] if is_balanced else None


def spelled(number: Decimal | float, digits: int = 12) -> str:
    """A number for a message, without an exponent or the noise of binary fractions."""
    exact = Decimal(str(number))
    whole = max(exact.adjusted() + 1, 0)
    return f"{exact.normalize(Context(prec=max(digits, whole))):f}"


def _narrow(text: str) -> str:
    return text if text.isascii() else _WIDE_COMMA.sub(",", text).translate(_NARROW)


def _figure(found: re.Match[str]) -> tuple[int, int]:
    return found.span("continental" if found["continental"] else "plain")


def _readings(found: re.Match[str]) -> list[Decimal]:
    """The one that a table cell would mean comes last."""
    if found["continental"]:
        value = Decimal(found["continental"].replace(".", "").replace(",", "."))
    else:
        value = Decimal(re.sub(r"[,'’\s]", "", found["plain"]))
    scale = (found["scale"] or "").lower()
    if scale in _POWERS:
        value = value.scaleb(_POWERS[scale])
    for digits, unit in _PART.findall(found["rest"] or ""):
        value += Decimal(digits).scaleb(_POWERS.get(unit, 0))
    values = [value]
    if scale in _OPTIONAL_POWERS:
        values.append(value.scaleb(_OPTIONAL_POWERS[scale]))
    possible = signs(found.string, _figure(found)[0])
    return [one if sign > 0 else one.copy_negate() for sign in possible for one in values]
