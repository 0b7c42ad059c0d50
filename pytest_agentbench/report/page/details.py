"""What the page shows of one trial."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from pytest_agentbench.artifacts.builtin import pytest_agentbench_readers
from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.artifacts.reader import Reader
from pytest_agentbench.core.protocols import Progress
from pytest_agentbench.report.page.assets import Assets
from pytest_agentbench.report.page.previews import LIMITS, Previews, link_to, read_ends
from pytest_agentbench.report.page.timeline import Timelines
from pytest_agentbench.report.page.trials import ShownTrial, clip
from pytest_agentbench.report.page.wording import plain_words
from pytest_agentbench.report.trial_diff import Event, diff_trials, from_the_difference, score_of
from pytest_agentbench.results.files import ANSWER, TRAJECTORY, TURNS
from pytest_agentbench.results.record import ArtifactVerdict
from pytest_agentbench.results.rerun import rerun_command
from pytest_agentbench.results.turns import read_turns

_REPORT_CHARACTERS = 24_000_000
_TRIAL_CHARACTERS = 200_000
_INSTRUCTION = 20_000
_REMARK = 4_000
_MOST_COMPARED = 300
_WORDS_OF_A_CRITERION = ("id", "evidence", "description", "level_wording")
_LOG = "logs/agent.log"
_LINKED = {"log": _LOG, "steps": TRAJECTORY, "answer": ANSWER, "instruction": "instruction.md"}


def details(
    trials: Sequence[ShownTrial],
    readers: Mapping[str, Reader] | None,
    assets: Assets,
    address_of: Callable[[Path], str],
    progress: Progress | None = None,
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Incomplete trials come first, so that they get the budgets: people open those."""
    share = min(_TRIAL_CHARACTERS, _REPORT_CHARACTERS // max(len(trials), 1))
    previews, timelines = Previews(share // 3, readers, assets), Timelines(share * 2 // 3)
    ordered = sorted(
        enumerate(trials), key=lambda one: (not one[1].better, bool(one[1].record.complete))
    )
    previews.draw_pages((trial for _, trial in ordered), progress)
    for place, (number, trial) in enumerate(ordered):
        texts = {
            "instruction": _text(trial, "instruction.md"),
            "answer": _text(trial, ANSWER, share // 6),
            "log": _text(trial, _LOG, min(share // 8, _REMARK)),
            "turns": _turns(trial, share),
            "folder": trial.folder and address_of(trial.folder),
            "links": {name: link_to(trial, file) for name, file in _LINKED.items()},
            "changes": _changes(trial, readers, share) if place < _MOST_COMPARED else None,
        }
        files = {**texts, **previews.of(trial), **timelines.of(trial)}
        yield number, {**_recorded(trial), **files}


def _text(trial: ShownTrial, name: str, most: int = _INSTRUCTION) -> str | None:
    with suppress(OSError):
        return read_ends(path, most) if (path := trial.file(name)) else None
    return None


def _changes(
    trial: ShownTrial, readers: Mapping[str, Reader] | None, characters: int
) -> dict[str, Any] | None:
    if not (old := trial.better):
        return None
    diff = diff_trials(old, trial, DocumentCache(readers or pytest_agentbench_readers(), LIMITS))
    most = max(200, min(_REMARK, characters // (2 * len(diff.rows) + 1)))

    def side(event: Event | None, other: Event | None, is_first: bool) -> list[str] | None:
        if not event:
            return None
        text = from_the_difference(event.text, other.text if other else "")
        return [event.kind, clip(event.name, 200), clip(text, _REMARK if is_first else most)]

    return {
        "scores": [score_of(old.record, trial.record), score_of(trial.record, old.record)],
        "repeat": old.record.repeat,
        "headline": clip(diff.headline, 400) if old.folder else None,
        "notes": diff.notes,
        "first": diff.first,
        "rows": [
            [side(a, b, at == diff.first), side(b, a, at == diff.first), a == b]
            for at, (a, b) in enumerate(diff.rows)
        ],
    }


def _turns(trial: ShownTrial, characters: int) -> list[list[str]]:
    with suppress(OSError, ValueError, msgspec.ValidationError):
        if trial.record.turns > 1 and trial.folder and trial.file(TURNS):
            turns = read_turns(trial.folder)
            most = max(characters // (2 * len(turns)), 200)
            return [[clip(one.message, most), clip(one.answer, most)] for one in turns]
    return []


def _recorded(trial: ShownTrial) -> dict[str, Any]:
    record, diagnosis = trial.record, trial.diagnosis
    left_out = [f"{path} was not collected: {why}" for path, why in record.left_out.items()]
    return {
        "path": plain_words(record.path),
        "rerun": trial.settings
        and record.task_path
        and clip(rerun_command(record, trial.settings, record.task_path), _REMARK),
        "reason": plain_words(record.reason),
        "seconds": record.seconds,
        "tokens": record.tokens.total,
        "cost": record.cost,
        "calls": record.model_calls,
        "estimatedCalls": record.estimated_calls,
        "judging": {
            "calls": record.judge_calls,
            "estimatedCalls": record.judge_estimated_calls,
            "tokens": record.judge_tokens.total,
            "cost": record.judge_cost,
        },
        "logTail": record.log_tail and clip(record.log_tail, _REMARK),
        "lastFaults": [plain_words(one) for one in record.last_faults],
        "user": record.user
        and {
            "calls": record.user.calls,
            "tokens": record.user.tokens.total,
            "cost": record.user.cost,
        },
        "settings": [
            [plain_words(name), plain_words(json.dumps(value, ensure_ascii=False))]
            for name, value in record.model_settings.items()
        ],
        "checks": [
            [plain_words(one.id), one.status, plain_words(one.detail), one.required]
            for one in record.checks
        ],
        "judge": plain_words(record.judge_model),
        "judgeNote": plain_words(record.judge_note),
        "artifacts": [_verdict(artifact) for artifact in record.artifacts],
        "notes": [plain_words(note) for note in (*record.notes, *left_out)],
        "met": [
            {key: plain_words(fault.get(key)) for key in ("kind", "target", "count")}
            | {"recovered": bool(fault.get("recovered"))}
            for fault in record.faults.get("met", ())
        ],
        "diagnosis": diagnosis
        and {"evidence": plain_words(diagnosis.evidence), "by": plain_words(diagnosis.labelled_by)},
    }


def _verdict(artifact: ArtifactVerdict) -> dict[str, Any]:
    return {
        "file": plain_words(artifact.file),
        "status": artifact.status,
        "score": artifact.score,
        "notes": [plain_words(note) for note in (artifact.detail, *artifact.notes) if note],
        "criteria": [
            vars(one) | {key: plain_words(getattr(one, key)) for key in _WORDS_OF_A_CRITERION}
            for one in artifact.criteria
        ],
    }
