"""What a trial may use."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    seconds: float = 1800
    cpus: float = 2
    memory_mb: int = 8192
    storage_mb: int = 12000
    processes: int = 1024
