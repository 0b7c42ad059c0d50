"""The part of a number format that lays digits out: decimals, exponents and fractions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from pytest_agentbench.artifacts.workbook import plain

_EMPTY = {"0": "0", "#": "", "?": " "}
_EXACT = Context(prec=800, rounding=ROUND_HALF_UP)
_FRACTION = re.compile(r"(?P<whole>.*?)(?P<top>[0#?]+) */ *(?P<bottom>[1-9][0-9]*|[0#?]+)")


def show_digits(tokens: Sequence[str], number: Decimal, sign: str) -> str:
    """``number`` is not negative. A ``sign`` is left out if only zeros are shown."""
    number = number.scaleb(2 * tokens.count("%"))
    exponent = next((at for at, one in enumerate(tokens) if one[0] in "Ee"), None)
    # One character for each token, with a literal digit as itself.
    shape = "".join(one[-1] if re.fullmatch(r'"[1-9 ]|.', one) else "_" for one in tokens)
    if "general" in tokens:
        return sign + "".join(
            plain(float(number)) if one == "general" else _text(one) for one in tokens
        )
    if exponent is not None:
        return sign + _scientific(
            tokens[:exponent], tokens[exponent], tokens[exponent + 1 :], number
        )
    if found := _FRACTION.match(shape):
        text, is_zero = _fraction(tokens, found, Fraction(number))
    else:
        text, is_zero = _decimal(tokens, number)
    return text if is_zero else sign + (text if found else text.lstrip())


def _text(token: str) -> str:
    return token.removeprefix('"')


def _decimal(tokens: Sequence[str], number: Decimal) -> tuple[str, bool]:
    """Its text, and whether that is of a zero."""
    kept: list[str] = []
    point = tokens.index(".") if "." in tokens else len(tokens)
    is_grouped = False
    for at, token in enumerate(tokens):
        if token != "," or not kept or kept[-1] not in (*_EMPTY, "."):
            kept.append(token)
        elif any(one in _EMPTY for one in tokens[at : point if at < point else None]):
            is_grouped |= at < point
        else:
            number = number.scaleb(-3)
    point = kept.index(".") if "." in kept else len(kept)
    before, after = kept[:point], kept[point + 1 :]
    places = sum(one in _EMPTY for one in after)
    rounded = number.quantize(Decimal(1).scaleb(-places), context=_EXACT)
    whole, _, fraction = f"{rounded:f}".partition(".")
    if "." not in kept:
        return _whole(before, whole, is_grouped), not rounded and bool(_EMPTY.keys() & set(kept))
    digits = iter(fraction.rstrip("0"))
    rest = "".join(next(digits, _EMPTY[one]) if one in _EMPTY else _text(one) for one in after)
    before = before if _EMPTY.keys() & set(before) else [*before, "#"]
    return f"{_whole(before, whole, is_grouped)}.{rest}", not rounded


def _whole(tokens: Sequence[str], digits: str, is_grouped: bool = False) -> str:
    """Digits fill the places from the right, and the first place takes all that are left."""
    left = list(digits.lstrip("0"))
    first = next((at for at, one in enumerate(tokens) if one in _EMPTY), None)
    pieces, count = [], 0
    for at, token in reversed(list(enumerate(tokens))):
        if token not in _EMPTY:
            pieces.append(_text(token))
            continue
        taken = [left.pop() for _ in range(len(left) if at == first else min(len(left), 1))]
        for digit in taken or [_EMPTY[token]]:
            is_new_group = is_grouped and digit.isdigit() and count and not count % 3
            pieces.append(digit + "," * bool(is_new_group))
            count += digit.isdigit()
    return "".join(reversed(pieces))


def _scientific(before: Sequence[str], mark: str, after: Sequence[str], number: Decimal) -> str:
    point = before.index(".") if "." in before else len(before)
    width, places = (
        sum(one in _EMPTY for one in part) for part in (before[:point], before[point:])
    )

    def power_of(value: Decimal) -> int:
        return (
            (value.adjusted() // width * width if width else value.adjusted() + 1) if value else 0
        )

    step = Decimal(1).scaleb(power_of(number) - places)
    power = power_of(number := number.quantize(step, context=_EXACT))
    sign = "-" if power < 0 else mark[1].strip("-")
    digits = _decimal(before, number.scaleb(-power))[0]
    return f"{digits}{mark[0]}{sign}{_whole(after, str(abs(power))) or 0}"


def _fraction(tokens: Sequence[str], found: re.Match[str], number: Fraction) -> tuple[str, bool]:
    before, bottom = tokens[: found.end("whole")], found["bottom"]
    has_whole = bool(_EMPTY.keys() & set(before))
    is_fixed = bottom[0] not in _EMPTY
    nearest = _convergent(number, 10 ** len(bottom) - 1)
    under = int(bottom) if is_fixed else nearest.denominator
    over = int(number * under + Fraction(1, 2)) if is_fixed else nearest.numerator
    whole, over = divmod(over, under) if has_whole else (0, over)
    start = _decimal(before, Decimal(whole))[0]
    end = "".join(map(_text, tokens[found.end() :]))
    if has_whole and not over:
        return (start if whole or "0" in start else f"{start.rstrip()}0") + end, not whole
    bar = "".join(map(_text, tokens[found.end("top") : found.start("bottom")]))
    return f"{start}{over}{bar}{under}{end}", not number


def _convergent(number: Fraction, most: int) -> Fraction:
    """Excel takes the last step of the continued fraction that fits, not the nearest fraction."""
    (top, bottom), earlier, rest = (int(number), 1), (1, 0), number % 1
    while rest:
        term, rest = divmod(1 / rest, 1)
        if term * bottom + earlier[1] > most:
            break
        earlier, top, bottom = (top, bottom), term * top + earlier[0], term * bottom + earlier[1]
    return Fraction(top, bottom)
