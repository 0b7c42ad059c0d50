"""Text with how it looks, in any format."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from pytest_agentbench.artifacts.office.theme import color_distance, hex_color
from pytest_agentbench.artifacts.reader import Document

# Of 255, in the channel that differs most. Light grey on white, D9D9D9, is just over it.
LEAST_CONTRAST = 32


class Look(NamedTuple):
    """What we cannot work out counts as legible."""

    points: float | None = None
    is_faint: bool = False
    is_hidden: bool = False


@dataclass(frozen=True)
class Appearance(Document):
    pieces: tuple[tuple[str, Look], ...] = ()


def appearance(format: str, pieces: Iterable[tuple[str, Look]]) -> Appearance:
    runs = groupby(pieces, lambda piece: piece[1])
    joined = tuple(("".join(text for text, _ in run), look) for look, run in runs)
    return Appearance(format, "", pieces=joined)


def is_faint(inks: Iterable[str | None], grounds: Iterable[str | None]) -> bool:
    """Whether every colour that the text may have is lost on everything that may be behind it."""
    pairs = [(ink, ground) for ground in map(hex_color, grounds) for ink in map(hex_color, inks)]
    return bool(pairs) and all(
        ink and ground and color_distance(ink, ground) < LEAST_CONTRAST for ink, ground in pairs
    )
