"""What the page shows of one trial."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from pytest_agentbench.artifacts.reader import Reader
from pytest_agentbench.report.page.previews import Previews
from pytest_agentbench.report.page.timeline import Timelines
from pytest_agentbench.report.page.trials import ShownTrial, clip
from pytest_agentbench.results.files import ANSWER, TURNS
from pytest_agentbench.results.record import ArtifactVerdict
from pytest_agentbench.results.turns import read_turns

_REPORT_CHARACTERS = 24_000_000
_TRIAL_CHARACTERS = 200_000
_INSTRUCTION = 20_000
_REMARK = 4_000


def details(
    trials: Sequence[ShownTrial], readers: Mapping[str, Reader] | None
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Incomplete trials come first, so that they get the budgets: people open those."""
    share = min(_TRIAL_CHARACTERS, _REPORT_CHARACTERS // max(len(trials), 1))
    previews, timelines = Previews(share // 3, readers), Timelines(share * 2 // 3)
    for number, trial in sorted(enumerate(trials), key=lambda one: bool(one[1].record.complete)):
        texts = {
            "instruction": _text(trial, "instruction.md"),
            "answer": _text(trial, ANSWER, share // 3),
            "turns": _turns(trial, share),
        }
        files = {**texts, **previews.of(trial), **timelines.of(trial)}
        yield number, {**_recorded(trial), **files}


def _text(trial: ShownTrial, name: str, most: int = _INSTRUCTION) -> str | None:
    try:
        path = trial.file(name)
        return clip(path.read_bytes().decode(errors="replace"), most) if path else None
    except OSError:
        return None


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
        "path": _remark(record.path),
        "onDisk": trial.folder is not None,
        "reason": _remark(record.reason),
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
        "logTail": _remark(record.log_tail),
        "lastFaults": [_remark(one) for one in record.last_faults],
        "user": record.user
        and {
            "calls": record.user.calls,
            "tokens": record.user.tokens.total,
            "cost": record.user.cost,
        },
        "settings": [
            [_remark(name), _remark(json.dumps(value, ensure_ascii=False))]
            for name, value in record.model_settings.items()
        ],
        "checks": [
            [_remark(one.id), one.status, _remark(one.detail), one.required]
            for one in record.checks
        ],
        "judge": _remark(record.judge_model),
        "judgeNote": _remark(record.judge_note),
        "artifacts": [_verdict(artifact) for artifact in record.artifacts],
        "notes": [_remark(note) for note in (*record.notes, *left_out)],
        "met": [
            {key: _remark(fault.get(key)) for key in ("kind", "target", "count")}
            | {"recovered": bool(fault.get("recovered"))}
            for fault in record.faults.get("met", ())
        ],
        "diagnosis": diagnosis
        and {"evidence": _remark(diagnosis.evidence), "by": _remark(diagnosis.labelled_by)},
    }


def _verdict(artifact: ArtifactVerdict) -> dict[str, Any]:
    return {
        "file": _remark(artifact.file),
        "status": artifact.status,
        "score": artifact.score,
        "notes": [_remark(note) for note in (artifact.detail, *artifact.notes) if note],
        "criteria": [
            {**vars(one), "id": _remark(one.id), "evidence": _remark(one.evidence)}
            for one in artifact.criteria
        ],
    }


def _remark(text: object) -> str:
    return "" if text is None else clip(text, _REMARK)
