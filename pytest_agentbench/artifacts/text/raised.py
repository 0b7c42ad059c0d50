"""Keeping a raised or lowered figure, such as a footnote's mark, out of the number beside it."""

from __future__ import annotations

import re

_SHIFTED = {"\ue0f0": "⁰¹²³⁴⁵⁶⁷⁸⁹", "\ue0f1": "₀₁₂₃₄₅₆₇₈₉"}
UP, DOWN = _SHIFTED
END = "\ue0f2"
"""A reader puts UP or DOWN before such text and END after it, and then calls ``settled``."""
WAYS = {"superscript": UP, "subscript": DOWN, "sup": UP, "super": UP, "sub": DOWN}
_MARKED = re.compile(f"([{UP}{DOWN}])([^{UP}{DOWN}{END}]*){END}?|{END}")


def marked(text: str, way: str | None) -> str:
    return f"{way}{text}{END}" if way and text else text


def settled(text: str) -> str:
    """Digits that would join a number get their Unicode forms. Others stay, as in m2 and H2O."""
    if text.isascii():
        return text
    text = re.sub(f"{END}[{UP}{DOWN}]", "", text)

    def spelled(found: re.Match[str]) -> str:
        inner = found[2] or ""
        around = text[max(found.start() - 2, 0) : found.start()], text[found.end() :][:1]
        if not re.search(r"\d[.,]?$", around[0]) and not around[1].isdigit():
            return inner
        return inner.translate(str.maketrans("0123456789", _SHIFTED[found[1] or UP]))

    return _MARKED.sub(spelled, text)
