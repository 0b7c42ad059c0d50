"""The changes that all formats share."""

from __future__ import annotations

import re
from dataclasses import dataclass
from random import Random
from typing import TypeVar

T = TypeVar("T")

_MONTH = r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
# Dates and times are matched first, so that they stay valid. Digits in identifiers are left alone.
_VALUE = re.compile(
    r"(?P<day>(?<=\d{4}[-/]\d\d[-/])\d\d(?!\d)|(?<=月)\d\d?(?=日)"
    rf"|\b\d\d?(?= (?:of )?{_MONTH}))"
    rf"|(?P<month>{_MONTH} \d\d?\b)"
    r"|(?P<hour>(?<![\d:T+-])\d\d?(?=:\d\d))"
    r"|(?<![\w.:/#&+-])(?P<number>[1-9]\d{0,8}(?:\.\d+)?|0\.\d+)(?![\w:/年月-]|\.\d)",
    re.ASCII,
)
_YEAR = re.compile(r"(19|20)\d\d")


@dataclass
class Edit:
    """One distractor in the making. ``changes`` counts the values that now differ."""

    kind: str
    rng: Random
    chinese: bool
    changes: int = 0

    @property
    def alters_values(self) -> bool:
        return self.kind in ("older_version", "conflicting_values")

    def values(self, text: str) -> str:
        """The text with some figures, days and hours changed, each keeping its width."""
        return _VALUE.sub(self._other, text) if self.alters_values else text

    def picks(self) -> bool:
        """Whether to change the next value. The first always changes."""
        picked = self.alters_values and (not self.changes or self.rng.random() < 0.35)
        self.changes += picked
        return picked

    def parts(self, parts: list[T]) -> list[T]:
        """Lines, rows or pages: an older version lacks the last few, and a pasted one repeats."""
        if self.kind == "older_version" and len(parts) > 2:
            self.changes += 1
            return parts[: -max(1, len(parts) // 5)]
        if self.kind == "duplicated_text" and parts:
            self.changes += 1
            end = self.rng.randint((len(parts) + 1) // 2, len(parts))
            start = max(0, end - min(20, max(1, len(parts) // 4)))
            return parts[:end] + parts[start:]
        return parts

    def _other(self, match: re.Match[str]) -> str:
        old = match[0]
        if match.lastgroup != "number":
            # Only ever earlier: a later date would make the distractor look like the newer file.
            month, space, day = old.rpartition(" ")
            if int(day) <= 1 or not self.picks():
                return old
            return month + space + str(int(day) - 1).zfill(len(day))
        if _YEAR.fullmatch(old) or not self.picks():
            return old
        digits = old.replace(".", "")
        value = int(digits)
        unit = 10 ** max(0, min(len(digits) - len(digits.rstrip("0")), len(str(value)) - 2))
        step = max(1, value // unit * self.rng.randint(3, 15) // 100) * unit
        near = [one for one in (value - step, value + step) if len(str(one)) == len(str(value))]
        new = str(self.rng.choice([one for one in near if one > 0])).zfill(len(digits))
        point = old.find(".")
        return new if point < 0 else f"{new[:point]}.{new[point:]}"
