"""The workspace noise of one trial."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Noise:
    level: str = "normal"
