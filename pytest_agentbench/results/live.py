"""What the trials under way have done so far. Each has a file of JSON lines while it runs."""

from __future__ import annotations

import json
import posixpath
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pytest_agentbench.results.run import RunDirectory

_ALIVE = "alive"
_SILENT_SECONDS = 15


def live_file(run: RunDirectory, trial_path: str) -> Path:
    return run.work / "live" / f"{posixpath.basename(trial_path)}.jsonl"


def add_lines(run: RunDirectory, trial_path: str, lines: str) -> None:
    """No trial is lost over this."""
    with suppress(OSError):
        (file := live_file(run, trial_path)).parent.mkdir(exist_ok=True)
        with file.open("a", encoding="ascii") as out:
            out.write(lines)


def mark_alive(run: RunDirectory) -> None:
    with suppress(OSError):
        (run.work / _ALIVE).touch()


def is_alive(run: RunDirectory) -> bool:
    """A run that was killed leaves its files, which then grow old."""
    with suppress(OSError):
        return time.time() - (run.work / _ALIVE).stat().st_mtime < _SILENT_SECONDS
    return False


@dataclass
class LiveTrial:
    """``name`` has the fields that tell it from others. ``steps`` are as in a trajectory."""

    name: dict[str, Any] = field(default_factory=dict)
    started: float = 0
    steps: list[dict[str, Any]] = field(default_factory=list)
    strikes: list[dict[str, Any]] = field(default_factory=list)
    usage: dict[str, Any] = field(default_factory=lambda: {"tokens": 0, "cost": None, "calls": 0})
    offset: int = 0

    def read_on(self, file: Path) -> Iterator[dict[str, Any]]:
        """Take in the lines that are new, and yield each."""
        with suppress(OSError, ValueError), file.open("rb") as lines:
            lines.seek(self.offset)
            for line in lines:
                if line.endswith(b"\n"):
                    self.offset += len(line)
                    self._take(event := json.loads(line))
                    yield event

    def _take(self, event: dict[str, Any]) -> None:
        match event:
            case {"trial": name, "started": started}:
                self.name, self.started, self.steps, self.strikes = name, started, [], []
            case {"step": step}:
                self.steps.append(step)
            case {"strike": strike}:
                self.strikes.append(strike)
            case {"usage": usage}:
                self.usage = usage
            case {"result": text} if callers := [one for one in self.steps if one["tool_calls"]]:
                results = callers[-1].setdefault("observation", {"results": []})["results"]
                results.append({"content": text})


class LiveRun:
    def __init__(self, run: RunDirectory) -> None:
        self._folder = run.work / "live"
        self._trials: dict[Path, LiveTrial] = {}

    def refresh(self) -> list[dict[str, Any]]:
        """Returns what has happened since the last call."""
        files = sorted(self._folder.glob("*.jsonl"))
        self._trials = {one: self._trials.get(one) or LiveTrial() for one in files}
        return [event for file, one in self._trials.items() for event in one.read_on(file)]

    @property
    def trials(self) -> list[LiveTrial]:
        return sorted(
            (one for one in self._trials.values() if one.name), key=lambda one: one.started
        )
