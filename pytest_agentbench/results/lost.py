"""The error that stands in for a trial whose record is lost, so that no mean forgets it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import trial_path

_MARK = "no score, because "
_UNKNOWN = "(unknown)"
_WHO = re.compile(r'"(task|agent|model|noise)":\s*("(?:[^"\\]|\\.)*")')
_REPEAT = re.compile(r"--r(\d+)-[0-9a-f]{6}$")


def is_lost(record: TrialRecord) -> bool:
    return record.status == "error" and (record.reason or "").startswith(_MARK)


def is_unknown(record: TrialRecord) -> bool:
    """Whether not even its task could be told."""
    return is_lost(record) and record.task == _UNKNOWN


def lost_record(
    path: str,
    why: str,
    remains: str,
    others: Sequence[TrialRecord],
    settings: Mapping[str, Any],
    tasks: Iterable[str] = (),
) -> TrialRecord:
    """The folder's name ends in a hash of the trial's names, against which guesses are tried."""
    said: dict[str, str] = {}
    for key, text in _WHO.findall(remains):
        with suppress(ValueError):
            said.setdefault(key, json.loads(text))
    known = dict.fromkeys((one.agent, one.model, one.noise) for one in others)
    agents, models, levels = (settings.get(key) or () for key in ("agents", "models", "noise"))
    groups = [*known, *product(agents, (*models, None), levels)]
    if "noise" in said and "agent" in said:
        groups.insert(0, (said["agent"], said.get("model"), said["noise"]))
    repeat = int(found[1]) if (found := _REPEAT.search(path)) else 1
    start = path.removeprefix("trials/").partition("--")[0]
    names = dict.fromkeys([said.get("task", start), *(one.task for one in others), *tasks])
    guesses = (
        (name, group)
        for name, group in product(names, dict.fromkeys(groups))
        if trial_path(name, *group, f"r{repeat}") == path
    )
    fallback = said.get("task", _UNKNOWN), groups[0] if groups else (_UNKNOWN, None, "normal")
    task, (agent, model, noise) = next(guesses, fallback)
    return TrialRecord(
        task=task,
        agent=agent,
        model=model,
        noise=noise,
        repeat=repeat,
        path=path,
        status="error",
        reason=_MARK + why,
        notes=[_MARK + why],
    )
