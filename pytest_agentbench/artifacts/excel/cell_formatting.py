"""How a sheet's cells look, wherever the file keeps that."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Place = tuple[int, int]
Style = Mapping[str, Any]
"""Formatting, under the names that excel_cell_style gives it."""

ANY = "(not known)"
"""The value of a property that we cannot work out."""

_COMPARISONS = {
    "equal": operator.eq,
    "notEqual": operator.ne,
    "greaterThan": operator.gt,
    "greaterThanOrEqual": operator.ge,
    "lessThan": operator.lt,
    "lessThanOrEqual": operator.le,
    "between": lambda value, *ends: min(ends) <= value <= max(ends),
    "notBetween": lambda value, *ends: not min(ends) <= value <= max(ends),
}
_UNSTYLED = {"bold": False, "font_color_rgb": "000000", "fill_color_rgb": None}


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right


class Rule(NamedTuple):
    """Conditional formatting."""

    areas: tuple[Area, ...]
    style: Style
    priority: int = 0
    comparison: str = ""
    bounds: tuple[float, ...] = ()
    stops: bool = False

    def applies(self, value: object) -> bool | None:
        """None if we cannot tell."""
        if self.comparison not in _COMPARISONS or not self.bounds or isinstance(value, bool):
            return None
        if not isinstance(value, int | float):
            return None
        compare: Any = _COMPARISONS[self.comparison]
        return bool(compare(value, *self.bounds[: 2 if "etween" in self.comparison else 1]))


@dataclass
class CellFormatting:
    """The numbers in ``cells``, ``rows`` and ``columns`` are positions in ``styles``."""

    styles: Sequence[Style] = ({},)
    default: int = 0
    cells: dict[int, Mapping[int, int]] = field(default_factory=dict)
    """By row, then column. Rows that are alike share one mapping."""
    rows: dict[int, int] = field(default_factory=dict)
    columns: list[tuple[Area, int]] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)
    runs: dict[Place, tuple[Style, ...]] = field(default_factory=dict)
    """The fonts of the pieces of a cell's text, where they have their own."""
    rules: list[Rule] = field(default_factory=list)
    tables: list[tuple[Area, tuple[str, ...]]] = field(default_factory=list)
    """The properties that a table's style may set, unless the cell does."""
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)

    def anchor(self, row: int, column: int) -> Place:
        """The cell that shows at a place: the first one of a merged range."""
        return next((one[:2] for one in self.merged if one.holds(row, column)), (row, column))

    def number(self, row: int, column: int) -> int:
        if column in self.cells.get(row, ()):
            return self.cells[row][column]
        of_column = (number for area, number in self.columns if area.holds(row, column))
        return self.rows.get(row, next(of_column, self.default))

    def possible(self, place: Place, key: str, value: object) -> list[tuple[Any, ...]]:
        """Each look that a property may have, as its values across the pieces of the text."""
        found = []
        settled = True
        for rule in sorted(self.rules, key=lambda one: one.priority):
            applies = any(one.holds(*place) for one in rule.areas) and rule.applies(value)
            if key in rule.style and applies is not False:
                found.append((rule.style[key],))
                if applies and settled:
                    return found
            if rule.stops and applies:
                break
            settled = settled and not (rule.stops and applies is None)
        own = self.styles[self.number(*place)].get(key)
        if any(area.holds(*place) and key in keys for area, keys in self.tables):
            own = ANY if own == _UNSTYLED[key] else own
        return [*found, tuple({run.get(key, own): None for run in self.runs.get(place, ({},))})]
