"""Two trials of one task side by side, and the first place where they part."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.artifacts.limits import MB
from pytest_agentbench.core.errors import BenchError
from pytest_agentbench.recordings.common_text import common_start
from pytest_agentbench.recordings.outline import PromptText
from pytest_agentbench.recordings.packing import unmarked
from pytest_agentbench.recordings.recording import Recording
from pytest_agentbench.report.trial_folder import DAMAGE, TrialFolder
from pytest_agentbench.results.files import RECORDING, TRAJECTORY
from pytest_agentbench.results.pairing import pair
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.steps import spelled

_MOST_EVENTS = 1000
_MOST_FILES = 50
_LARGEST = 32 * MB
_CONTEXT = 80


@dataclass(frozen=True)
class Event:
    """``kind`` is prompt, tool call, result or file. Two events are the same if their keys are."""

    kind: str
    name: str = field(compare=False)
    text: str = field(compare=False)
    key: str


@dataclass(frozen=True)
class TrialDiff:
    """A row lacks a side where the other did something more. ``first`` is a row's index."""

    rows: Sequence[tuple[Event | None, Event | None]]
    first: int | None
    notes: Sequence[str]

    @property
    def headline(self) -> str:
        if self.first is None:
            return "Their prompts, tool calls, results and files are the same."
        old, new = self.rows[self.first]
        event = new or old
        assert event
        how = "differs" if old and new else "is new" if new else "is missing"
        return f"First difference: a {event.kind} {how} ({event.name})."


def from_the_difference(text: str, other: str) -> str:
    """Without the long start that both share."""
    shared = text[: common_start(text, other)]
    kept = "\n".join(shared[-_CONTEXT:].split("\n")[-2:])
    return text if text == other or kept == shared else f"…{kept}{text[len(shared) :]}"


def score_of(record: TrialRecord, other: TrialRecord) -> float:
    both_judged = record.final is not None and other.final is not None
    return (record.final if both_judged else record.partial) or 0


def counterparts(
    baseline: Sequence[TrialRecord], current: Sequence[TrialRecord]
) -> Iterator[tuple[TrialRecord, TrialRecord]]:
    """Each scored trial with a baseline's: its own repeat if that was better, or else the best."""

    def key(one: TrialRecord) -> tuple[str, str | None, str]:
        return one.agent_label, one.model, one.noise

    old, new = ([one for one in side if one.partial is not None] for side in (baseline, current))
    partners = pair(set(map(key, old)), set(map(key, new)), across_labels=True)
    earlier: dict[object, list[TrialRecord]] = {}
    for record in old:
        earlier.setdefault((key(record), record.task), []).append(record)
    for now in new:
        if alike := earlier.get((partners[key(now)], now.task)):
            yield max(alike, key=partial(_fitness, now)), now


def _fitness(now: TrialRecord, old: TrialRecord) -> tuple[bool, bool, float]:
    return score_of(old, now) > score_of(now, old), old.repeat == now.repeat, score_of(old, now)


def diff_trials(old: TrialFolder, new: TrialFolder, documents: DocumentCache) -> TrialDiff:
    sides = {"The baseline": old, "This run": new}
    notes = [
        f"{name} has no steps on disk." for name, one in sides.items() if not one.file(TRAJECTORY)
    ]
    before, after = ([] if notes else list(islice(_steps(one), _MOST_EVENTS)) for one in (old, new))
    if _MOST_EVENTS in (len(before), len(after)):
        notes.append(f"Only the first {_MOST_EVENTS:,} prompts, calls and results are compared.")
    rows: list[tuple[Event | None, Event | None]] = []
    for _, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        rows += zip_longest(before[a:b], after[c:d])
    if old.folder and new.folder:
        earlier, later = (dict(_files(one, documents)) for one in (old, new))
        rows += [(earlier.get(name), later.get(name)) for name in sorted(earlier | later)]
    return TrialDiff(rows, next((at for at, (a, b) in enumerate(rows) if a != b), None), notes)


def _event(kind: str, name: str, text: str) -> Event:
    return Event(kind, name, text, PromptText(f"{name} {text}").without_stamps)


def _steps(trial: TrialFolder) -> Iterator[Event]:
    """What a model merely says is left out, as it is never twice the same."""
    with suppress(*DAMAGE):
        if (file := trial.file(TRAJECTORY)) and file.stat().st_size <= _LARGEST:
            steps = [
                one
                for one in json.loads(file.read_bytes())["steps"]
                if not one.get("extra", {}).get("side")
            ]
            yield from _tools(trial)
            for step in steps:
                yield from _of_step(step)


def _of_step(step: Mapping[str, Any]) -> Iterator[Event]:
    if step["source"] != "agent":
        yield _event("prompt", f"{step['source']} message", str(step["message"]))
    names = {one.get("tool_call_id"): one["function_name"] for one in step.get("tool_calls", ())}
    for call in step.get("tool_calls", ()):
        text = spelled(call.get("arguments", {}))
        # A date in a call is the agent's choice, and no time stamp.
        yield Event("tool call", call["function_name"], text, f"{call['function_name']} {text}")
    for result in step.get("observation", {}).get("results", ()):
        name = names.get(result.get("source_call_id"), "a tool")
        yield _event("result", name, str(result.get("content", "")))


def _tools(trial: TrialFolder) -> Iterator[Event]:
    """As the first call that had any described them."""
    with suppress(BenchError):
        file = trial.file(RECORDING)
        count = min(trial.record.model_calls, 3)
        offered = (
            one.request.get("tools") for one in (Recording.open(file, count).calls if file else ())
        )
        if tools := next(filter(None, offered), None):
            text = json.dumps(
                list(map(unmarked, tools)), indent=1, sort_keys=True, ensure_ascii=False
            )
            yield _event("prompt", "the tools' descriptions", text)


def _files(trial: TrialFolder, documents: DocumentCache) -> Iterator[tuple[str, Event]]:
    for name in islice(trial.deliverables, _MOST_FILES):
        with suppress(OSError):
            if path := trial.file(name):
                text = _content(path, documents)
                yield name, Event("file", name, text, text)


def _content(path: Path, documents: DocumentCache) -> str:
    """Its text if it has any, as an Office file's bytes differ with each saving."""
    with suppress(BenchError):
        if (text := documents.read(path).text).strip():
            return text
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:12]
        return f"{os.fstat(file.fileno()).st_size:,} bytes, SHA-256 {digest}…"
