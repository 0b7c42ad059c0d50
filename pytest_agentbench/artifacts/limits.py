"""What reading one file, or one call in a child process, may cost."""

from __future__ import annotations

from dataclasses import dataclass

MB = 1024 * 1024


@dataclass(frozen=True)
class ReadLimits:
    """Time is processor time, so that a busy machine cannot fail an agent's file."""

    file_mb: int = 256
    unpacked_mb: int = 1024
    text_characters: int = 64_000_000
    memory_mb: int = 6144
    cpu_seconds: float = 120


@dataclass(frozen=True)
class ChildLimits:
    """``seconds`` is time on the clock. A ``cpu_seconds`` of 0 sets no limit."""

    memory_mb: int
    seconds: float
    cpu_seconds: float = 0
