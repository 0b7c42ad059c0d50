"""Text with its effective formatting, as Word and PowerPoint would show it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from pytest_agentbench.artifacts.reader import Document


class Font(NamedTuple):
    """None marks what we could not work out. An empty name leaves the font to the viewer."""

    latin: str | None
    east_asian: str | None
    font_size_pt: float | None
    bold: bool | None
    italic: bool | None
    underline: bool | None
    color_rgb: str | None


class Run(NamedTuple):
    text: str
    font: Font


class Layout(NamedTuple):
    style_names: tuple[str, ...]
    alignment: str
    left_indent_pt: float
    right_indent_pt: float
    first_line_indent_pt: float
    space_before_pt: float
    space_after_pt: float
    line_spacing: float
    line_spacing_in_points: bool


class Paragraph(NamedTuple):
    runs: tuple[Run, ...]
    number: int | None
    """From 1: its place in a Word document's body, if it stands there, or its slide."""
    layout: Layout | None = None
    behind: tuple[str, ...] = ()
    """The colours that may lie behind it. Empty if they are not known."""

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


@dataclass(frozen=True)
class StyledDocument(Document):
    passages: tuple[tuple[Paragraph, ...], ...] = ()
    """Each is one paragraph in Word, and one shape or table cell in PowerPoint."""
    hidden_text: str = ""
    """What Word does not show."""
    hidden_slides: tuple[int, ...] = ()
