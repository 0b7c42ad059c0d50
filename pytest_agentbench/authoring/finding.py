"""Something wrong with a task."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Topic = Literal["format", "fidelity", "workspace", "leakage", "privacy", "verdicts"]


@dataclass(frozen=True)
class Finding:
    """``topic`` is the review criterion that it bears on. ``text`` names the cause and the fix."""

    task: str
    topic: Topic
    text: str
