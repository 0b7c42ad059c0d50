"""A table of text, for the terminal and for Markdown."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_agentbench.core.text import printable


@dataclass(frozen=True)
class Table:
    """The first row is the header. The first ``text_columns`` are text, and the rest numbers."""

    rows: Sequence[Sequence[str]]
    text_columns: int = 1

    def plain(self) -> list[str]:
        cells = [[_one_line(cell) for cell in row] for row in self.rows]
        widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]

        def padded(column: int, cell: str) -> str:
            gap = " " * (widths[column] - _width(cell))
            return cell + gap if column < self.text_columns else gap + cell

        return ["  ".join(padded(*one) for one in enumerate(row)).rstrip() for row in cells]

    def markdown(self) -> list[str]:
        header, *body = (f"| {' | '.join(map(markdown_text, row))} |" for row in self.rows)
        rule = ("---" if n < self.text_columns else "---:" for n in range(len(self.rows[0])))
        return [header, f"|{'|'.join(rule)}|", *body]


def markdown_text(text: str) -> str:
    """Text that stays text on a pull request: no markup, link or mention comes of it."""
    escaped = re.sub(r"[\\`*_\[\]<>|&~$!#]", r"\\\g<0>", _one_line(text))
    return re.sub(r"@|:(?=//)|(?<=www)\.", "\\g<0>\u2060", escaped)


def score(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"


def _one_line(text: str) -> str:
    return re.sub(r"[\n\t]", " ", printable(text))


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)
