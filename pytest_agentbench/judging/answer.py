"""The form of a judge's answer: how we ask for it, and how strictly we read it."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pytest_agentbench.core.schema import record_of
from pytest_agentbench.results.scores import TOP_LEVEL

CANNOT_ASSESS = "cannot_assess"
_LEVELS = list(range(TOP_LEVEL + 1))
_IDS_LABEL = "Criterion ids: "
_BLOCK = re.compile(r"^BEGIN (\w{32}) .*?^END \1$", re.DOTALL | re.MULTILINE)
_THINKING = re.compile(r"\A<think>.*?</think>", re.DOTALL)
_CODE_BLOCK = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


class MalformedAnswer(Exception):
    """An answer that cannot be used. The message is a clause that says why."""


@dataclass(frozen=True)
class Rating:
    """``level`` is None for cannot_assess."""

    level: int | None
    evidence: str


def answer_schema() -> dict[str, Any]:
    """Only keywords that the strict modes of both protocols take. Evidence precedes the score.

    It names no ids, because providers cache a prompt only under the same schema.
    """
    levels = [{"type": "integer", "enum": _LEVELS}, {"type": "string", "enum": [CANNOT_ASSESS]}]
    entry = record_of(
        id={"type": "string"},
        evidence={"type": "string"},
        score={"anyOf": levels},
    )
    return record_of(criteria={"type": "array", "items": entry})


def answer_instructions(ids: Sequence[str]) -> str:
    return (
        "Answer with one JSON object and nothing else, in this form:\n"
        '{"criteria": [{"id": "<id>", "evidence": "<what you found>", "score": <level>}]}\n'
        f'A level is a whole number from 0 to {TOP_LEVEL}, or "{CANNOT_ASSESS}". '
        "Give exactly one entry for each id.\n"
        f"{_IDS_LABEL}{json.dumps(list(ids), ensure_ascii=False)}"
    )


def asked_ids(prompt: str) -> list[str] | None:
    """The ids that ``answer_instructions`` put into a prompt, outside its blocks of data."""
    found = re.search(rf"^{_IDS_LABEL}(\[.*\])$", _BLOCK.sub("", prompt), re.MULTILINE)
    return list(json.loads(found[1])) if found else None


def read_answer(text: str, ids: Sequence[str]) -> dict[str, Rating]:
    entries = _entries(text)
    given = Counter(str(entry.get("id")) for entry in entries)
    for problem, names in (
        ("omits", [name for name in ids if name not in given]),
        ("repeats", [name for name in given if given[name] > 1]),
        ("invents", [name for name in given if name not in ids]),
    ):
        if names:
            raise MalformedAnswer(f"it {problem} criterion {', '.join(names)}")
    return {str(entry.get("id")): _rating(entry) for entry in entries}


def read_json(text: str) -> Any:
    """JSON is never picked out of prose: the model may be quoting it from the data."""
    text = _THINKING.sub("", text.strip()).strip()
    if block := _CODE_BLOCK.fullmatch(text):
        text = block[1]
    try:
        return json.loads(text, strict=False, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError):
        raise MalformedAnswer("it is not JSON" if text else "it is empty") from None


def _entries(text: str) -> list[dict[str, Any]]:
    value = read_json(text)
    entries = value.get("criteria") if isinstance(value, dict) else None
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise MalformedAnswer('it has no list of objects under "criteria"')
    return entries


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        raise MalformedAnswer("it gives one key twice in an object")
    return value


def _rating(entry: dict[str, Any]) -> Rating:
    name, score, evidence = entry.get("id"), entry.get("score"), entry.get("evidence")
    if not isinstance(evidence, str):
        raise MalformedAnswer(f"it gives no evidence for criterion {name}")
    if score == CANNOT_ASSESS:
        return Rating(None, evidence)
    for level in _LEVELS:
        if score in (level, str(level)) and not isinstance(score, bool):
            return Rating(level, evidence)
    raise MalformedAnswer(f"it scores criterion {name} {json.dumps(score)}, not 0 to {TOP_LEVEL}")
