"""A measured figure, its target, and the table of them."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import asdict, dataclass

RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt}
MB = 2**20


@dataclass(frozen=True)
class Figure:
    """A value of None was not measured. A target is a relation and a bound, as in ("<", 10)."""

    name: str
    value: float | None
    unit: str = ""
    target: tuple[str, float] | None = None
    failed: bool = False

    @property
    def met(self) -> bool | None:
        if self.value is None or self.target is None:
            return None
        relation, bound = self.target
        return RELATIONS[relation](self.value, bound)

    def as_json(self) -> dict[str, object]:
        return {**asdict(self), "met": self.met}

    def cells(self) -> tuple[str, str, str, str]:
        absent = "FAILED" if self.failed else "not run"
        return (
            self.name,
            absent if self.value is None else self._amount(self.value),
            f"{self.target[0]} {self._amount(self.target[1])}" if self.target else "",
            {True: "yes", False: "NO", None: ""}[self.met],
        )

    def _amount(self, value: float) -> str:
        number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
        return f"{number}{self.unit}" if self.unit in ("", "x", "%") else f"{number} {self.unit}"


def table(figures: Sequence[tuple[str, Figure]]) -> str:
    rows = [("Part", "Figure", "Measured", "Target", "Met")]
    rows += [(part, *figure.cells()) for part, figure in figures]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [" | ".join(map(str.ljust, row, widths)) for row in rows]
    lines.insert(1, " | ".join("-" * width for width in widths))
    return "\n".join(f"| {line} |" for line in lines)
