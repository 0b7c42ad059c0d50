"""Values that look like the real thing, and that can be nobody's."""

from __future__ import annotations

import random
import re

from pytest_agentbench.authoring.sensitive import digits

_NUMBERS = ("phone number", "payment card", "IBAN", "Chinese ID number", "US SSN")
_GIVEN = "Alex Robin Casey Morgan Jamie Quinn Avery Rowan Drew Sasha Noel Remy"
_STEMS = "Ash Bram Cald Dun Elm Fen Gar Hol Kel Lang Mar Nor Pen Red Stan Thorn Wex"
_ENDINGS = "by combe den field ford ham hurst ley mere stead ton wick worth"


def identity(kind: str, value: str) -> str:
    """What two spellings of one value have in common."""
    if kind in _NUMBERS:
        return re.sub(r"\W", "", value).upper()
    return value.lower() if kind in ("mail address", "name") else value


def invent(kind: str, value: str, draw: random.Random, attempt: int) -> str:
    """Of the value, only its shape is used. Later attempts draw from a wider range."""

    def figures(count: int) -> str:
        return "".join(draw.choices("0123456789", k=count))

    serial = figures(4 + attempt // 10)
    length = len(digits(value))
    match kind:
        case "mail address":
            return f"person{serial}@example.com"
        case "user name":
            return f"user{serial}"
        case "phone number":
            start = "1" if length > 10 else ""
            start += draw.choice("3456789")
            return f"{start}{figures(length - 7 - len(start) + attempt // 100)}55501{figures(2)}"
        case "payment card":
            return "99" + figures(length - 2)
        case "IBAN":
            return f"{value[:2]}00{figures(len(identity(kind, value)) - 4)}"
        case "Chinese ID number":
            return f"99{figures(4)}19{figures(2)}0101{figures(4)}"
        case "US SSN":
            return f"9{figures(2)}0{figures(5)}"
        case "name":
            return _name(value, draw) + (serial if attempt > 20 else "")
    return f"example-{kind.lower().replace(' ', '-')}-{serial}"


def spelled_like(kind: str, value: str, stand_in: str) -> str:
    """Give a number the spaces and dashes that the value was written with."""
    if kind not in _NUMBERS or len(identity(kind, value)) != len(stand_in):
        return stand_in
    characters = iter(stand_in)
    return re.sub(r"\w", lambda _: next(characters), value)


def _name(value: str, draw: random.Random) -> str:
    if re.search("[\u4e00-\u9fff]", value):
        return draw.choice("赵钱孙周吴郑冯陈") + "".join(draw.sample("安柏辰澜宁青书远知舟", 2))
    family = draw.choice(_STEMS.split()) + draw.choice(_ENDINGS.split())
    return f"{draw.choice(_GIVEN.split())} {family}" if " " in value else family
