"""What is asked of a renderer, and what it gives."""

from __future__ import annotations

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pytest_agentbench.core.errors import BenchError

T = TypeVar("T")


class RenderError(BenchError):
    """The renderer is missing, failed, or passed a limit. The message leaves out the path."""


@dataclass(frozen=True)
class RenderLimits:
    """``seconds`` is time on the clock, and ``memory_mb`` holds for each process."""

    pictures: int = 16
    pixels: int = 1568
    sound_seconds: int = 600
    seconds: float = 180
    memory_mb: int = 3072


@dataclass(frozen=True)
class Piece:
    """A picture (image/png or image/jpeg) or a sound (audio/mpeg)."""

    label: str
    media_type: str
    data: bytes

    @property
    def kind(self) -> str:
        return self.media_type.partition("/")[0]


@dataclass(frozen=True)
class Rendering:
    """``notes`` say what is left out. ``loaded`` names the files under the root that were used."""

    pieces: tuple[Piece, ...] = ()
    notes: tuple[str, ...] = ()
    loaded: tuple[str, ...] = ()


@dataclass(frozen=True)
class RenderJob:
    path: Path
    format: str
    root: Path | None
    program: str | None
    limits: RenderLimits


def spread(items: Sequence[T], most: int) -> list[T]:
    """At most so many, at even steps from the first to the last."""
    if len(items) <= most:
        return list(items)
    return [items[index * (len(items) - 1) // max(most - 1, 1)] for index in range(most)]


def sampling_note(shown: int, total: int, what: str) -> tuple[str, ...]:
    return (f"only {shown} of its {total:,} {what} are shown as pictures",) if shown < total else ()


def holds_pictures(office_file: Path) -> bool:
    """Whether a docx, pptx or xlsx file holds a chart or an image."""
    try:
        with zipfile.ZipFile(office_file) as archive:
            return any("/charts/" in name or "/media/" in name for name in archive.namelist())
    except (zipfile.BadZipFile, OSError):
        return False
