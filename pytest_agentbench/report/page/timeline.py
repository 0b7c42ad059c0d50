"""An agent's steps and the faults that it worked under, on one clock."""

from __future__ import annotations

import gzip
import itertools
import json
import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, TypeGuard

from pytest_agentbench.artifacts.limits import MB
from pytest_agentbench.models.spec import EMBEDDINGS
from pytest_agentbench.report.page.trials import ShownTrial, clip
from pytest_agentbench.report.trial_folder import DAMAGE
from pytest_agentbench.results.steps import spelled, strike_in

_REPORT_BYTES = 400 * MB
_FILE_BYTES = 32 * MB
_MOST_STEPS = 500
_MOST_FAULTS = 200
_MOST_LOG_LINES = 60_000
_UNALIGNED = (
    "The recording cannot be read, so steps are timed from the first request, and faults from "
    "the agent's start. The steps came later than drawn."
)
# An agent may start a tool this long before the reply that calls it has ended.
_HEAD_START_SECONDS = 0.2


class Timelines:
    def __init__(self, characters_per_trial: int) -> None:
        self._characters = characters_per_trial
        self._bytes_left = _REPORT_BYTES

    def of(self, trial: ShownTrial) -> dict[str, Any]:
        try:
            steps, notes = self._steps(trial)
        except DAMAGE:
            steps, notes = [], ["trajectory.json is damaged."]
        windows, strikes = _faults(trial)
        if _UNALIGNED not in notes:
            mark_struck(steps, strikes)
        if max(len(windows), len(strikes)) > _MOST_FAULTS:
            notes.append(f"Only the first {_MOST_FAULTS} fault windows and strikes are drawn.")
        return {
            "steps": steps,
            "windows": windows[:_MOST_FAULTS],
            "strikes": strikes[:_MOST_FAULTS],
            "timelineNotes": notes,
        }

    def _steps(self, trial: ShownTrial) -> tuple[list[dict[str, Any]], list[str]]:
        if (path := trial.file("trajectory.json")) is None:
            return [], ["There is no trajectory.json."]
        if (size := path.stat().st_size) > min(_FILE_BYTES, self._bytes_left):
            return [], ["The steps are past this report's budget. They are in trajectory.json."]
        self._bytes_left -= size
        steps = json.loads(path.read_bytes())["steps"]
        notes = []
        if (zero := _agents_start(trial, steps)) is None:
            zero = datetime.fromisoformat(steps[0]["timestamp"])
            notes.append(_UNALIGNED)
        if (extra := len(steps) - _MOST_STEPS) > 0:
            steps = steps[: _MOST_STEPS // 2] + steps[-_MOST_STEPS // 2 :]
            notes.append(f"{extra:,} steps from the middle are only in trajectory.json.")
        most = max(40, min(4_000, self._characters // (2 * len(steps))))
        times = ((datetime.fromisoformat(one["timestamp"]) - zero).total_seconds() for one in steps)
        return [shown_step(step, t, most) for step, t in zip(steps, times, strict=True)], notes


def mark_struck(steps: Sequence[dict[str, Any]], strikes: Sequence[Mapping[str, Any]]) -> None:
    """A fault goes to the step whose tools were running, which is until the model is next asked."""
    spans, ends = [], dict[object, float]()
    for step in reversed(steps):
        if "Calls" in step["parts"]:
            began = step["t"] - min(step["seconds"], _HEAD_START_SECONDS)
            spans.append((began, ends.get(step["conversation"], math.inf), step))
        if step["source"] == "agent":
            ends[step["conversation"]] = step["t"] - step["seconds"]
    for strike in strikes:
        if struck := next((step for began, end, step in spans if began <= strike["t"] < end), None):
            mark = [strike["kind"], strike["target"]]
            struck["struck"] += [mark] * (mark not in struck["struck"])


def _agents_start(trial: ShownTrial, steps: list[dict[str, Any]]) -> datetime | None:
    """The fault logs' t = 0. The first step is later, by the time the agent took to start up.

    The recording has the first reply's time on the faults' clock, which ties the two together.
    """
    replies = (
        step
        for step in steps
        if (step["source"] == "agent" or "status" in step.get("extra", {}))
        and step.get("extra", {}).keys() != {"turn"}  # No model made such a step.
    )
    if (reply := next(replies, None)) is None:
        return datetime.fromisoformat(steps[0]["timestamp"])
    if (path := trial.file("recording.jsonl.gz")) is None:
        return None
    try:
        with gzip.open(path) as file:
            file.readline(MB)
            calls = map(json.loads, iter(lambda: file.readline(_FILE_BYTES), None))
            call = next(one for one in calls if one["protocol"] != EMBEDDINGS)
        return datetime.fromisoformat(reply["timestamp"]) - timedelta(seconds=call["at"])
    except (*DAMAGE, EOFError, zlib.error, OverflowError):
        return None


def shown_step(step: Mapping[str, Any], t: float, most: int) -> dict[str, Any]:
    extra = step.get("extra", {})
    calls = step.get("tool_calls", ())
    results = step.get("observation", {}).get("results", ())
    parts = {
        "Reasoning": step.get("reasoning_content"),
        "Message": step.get("message"),
        "Calls": "\n".join(
            f"{one['function_name']} {spelled(one.get('arguments', {}))}" for one in calls
        ),
        "Output": "\n".join(str(result.get("content", "")) for result in results),
    }
    return {
        "t": round(t, 3),
        "seconds": float(extra.get("seconds", 0)),
        "conversation": int(extra.get("conversation", 0)),
        "source": "rejected" if "status" in extra else clip(step["source"], 20),
        "side": bool(extra.get("side")),
        "turn": int(extra.get("turn", 0)),
        "parts": {name: clip(text, most) for name, text in parts.items() if text},
        "cut": any(len(str(text)) > most for text in parts.values() if text),
        "struck": [],
    }


def shown_strike(strike: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "kind": clip(strike["kind"], 60),
        "t": strike["t"],
        "target": clip(strike["target"] or "", 100),
    }


def _faults(trial: ShownTrial) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The windows of network faults, and the moments at which a fault struck the agent."""
    windows, strikes = [], []
    unended: list[dict[str, Any]] = []
    for t, kind, event in _events(trial, "logs/network_faults.jsonl"):
        if event.get("event") == "apply":
            seconds = event.get("duration_seconds")
            due = t + seconds if _is_time(seconds) else None
            windows.append({"kind": kind, "from": t, "to": due})
            unended.append(windows[-1])
        elif event.get("event") == "clear":
            # Windows of one kind can overlap, and the log does not say which one ends.
            if alike := [window for window in unended if window["kind"] == kind]:
                window = min(alike, key=lambda one: one["to"] or math.inf)
                unended.remove(window)
                window["to"] = t
        elif strike := strike_in(event):
            strikes.append(shown_strike(strike))
    tool_events = (event for *_, event in _events(trial, "logs/tool_faults.jsonl"))
    strikes += map(shown_strike, filter(None, map(strike_in, tool_events)))
    return windows, sorted(strikes, key=lambda strike: strike["t"])


def _events(trial: ShownTrial, name: str) -> Iterator[tuple[float, str, dict[str, Any]]]:
    if (path := trial.file(name)) is None:
        return
    try:
        with path.open("rb") as file:
            lines = list(itertools.islice(file, _MOST_LOG_LINES))
    except OSError:
        return
    for line in lines:
        try:
            event = json.loads(line)
            if _is_time(event["t"]):
                yield event["t"], clip(event["kind"], 60), event
        except DAMAGE:
            continue


def _is_time(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and 0 <= value < 1e9
