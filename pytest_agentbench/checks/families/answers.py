"""Checks that a document gives an answer: a pattern, a number or a gold answer."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from pytest_agentbench.checks.bounded import first_match, run_bounded
from pytest_agentbench.checks.families.content import contain
from pytest_agentbench.checks.families.tables import table_match, verify_table
from pytest_agentbench.checks.numbers import decimal, located, mentions, spelled
from pytest_agentbench.checks.tables import entry, is_records
from pytest_agentbench.checks.task_inputs import task_json
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import (
    FILE_ALIASES,
    PATH,
    REGEX,
    TEXT,
    Args,
    CheckType,
    arguments,
    expect,
)
from pytest_agentbench.core.errors import TaskError

_GOLD = "evaluator/gold_answer_reference.json"
_LONG_TEXT, _LIKELY_LINES, _AROUND = 20_000, 200, 100


def regex(trial: Trial, args: Args) -> None:
    file, pattern = args["file"], args["pattern"]
    document = trial.document(file, args.get("doc_type"))
    readings = (document.text, *document.spellings)
    composed = (unicodedata.normalize("NFC", text) for text in readings)
    texts = list(dict.fromkeys((*readings, *composed)))
    flags = re.M | (re.I if args.get("ignore_case") else 0)
    found = run_bounded(first_match, file, pattern=pattern, flags=flags, texts=texts)
    if found is None:
        trial.require_complete(file, args.get("doc_type"))
    if args.get("absent"):
        expect(found is None, f"expected no match for /{pattern}/ in {file}, but found {found!r}")
    else:
        text = document.text[:200]
        expect(found is not None, f"expected {file} to match /{pattern}/, but found {text!r}")


def number_near(trial: Trial, args: Args) -> None:
    _number_near(trial, args, decimal(args["value"]))


def _number_near(trial: Trial, args: Args, wanted: Decimal) -> None:
    file, slack = args["file"], _slack(args, wanted)
    document = trial.document(file, args.get("doc_type"))
    texts = (document.text, *document.spellings) if document.fields is None else (document.fields,)
    nearest: tuple[Decimal, str] | None = None
    if any(abs(one - wanted) <= slack for text in texts for one in _likely(text, wanted)):
        return
    for text in dict.fromkeys(texts):
        for value, spelling in mentions(text):
            distance = abs(value - wanted)
            if distance <= slack:
                return
            if nearest is None or distance < nearest[0]:
                nearest = distance, spelling
    trial.require_complete(file, args.get("doc_type"))
    within = f" ± {spelled(allowed, 6)}" if (allowed := _tolerance(args, wanted)) else ""
    found = f"the nearest is {nearest[1]!r}" if nearest else "it has no number"
    raise AssertionError(f"expected {file} to give {spelled(wanted, 15)}{within}, but {found}")


def _likely(text: str, wanted: Decimal) -> Iterator[Decimal]:
    """The numbers in a few lines with the wanted one's digits, to spare reading a long text."""
    end, digits = 0, spelled(abs(wanted), 15)
    for _ in range(_LIKELY_LINES if len(text) > _LONG_TEXT else 0):
        if (at := text.find(digits, end)) < 0:
            return
        start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at) + 1 or len(text)
        # A number stays within its line, but its sign may hang on the lines around it.
        first = text.rfind("\n", 0, max(start - _AROUND, 0)) + 1
        last = text.find("\n", end + _AROUND) + 1 or len(text)
        if last - first > _LONG_TEXT:
            return
        numbers = located(text[first:last])
        yield from (value for value, found in numbers if start <= first + found.start() < end)


def _tolerance(args: Args, wanted: Decimal) -> Decimal:
    relative = decimal(args.get("relative_tolerance", 0)) * abs(wanted)
    return max(decimal(args.get("tolerance", 0)), relative)


def _slack(args: Args, wanted: Decimal) -> Decimal:
    # Spreadsheets keep 15 digits, and programs print 0.30000000000000004.
    noise = abs(wanted).scaleb(-14) if abs(wanted) < 10**12 else Decimal(0)
    return _tolerance(args, wanted) or noise


def gold_answer(trial: Trial, args: Args) -> None:
    answer = _answer(args, trial.files.task_dir)
    if _is_table(answer):
        table_match(trial, _table_args(args, answer))
    elif args.get("exact"):
        _whole_answer(trial, args, answer)
    else:
        for item in answer if isinstance(answer, list) else [answer]:
            if isinstance(wanted := entry(item), Decimal):
                _number_near(trial, args, wanted)
            else:
                contain(trial, {**args, "keywords": [item]})


def _whole_answer(trial: Trial, args: Args, answer: object) -> None:
    text = trial.text(args["file"], args.get("doc_type")).strip()
    wanted, found = (entry(str(one).rstrip(".。"), ignore_case=True) for one in (answer, text))
    same = wanted == found
    if isinstance(wanted, Decimal) and isinstance(found, Decimal):
        same = abs(found - wanted) <= _slack(args, wanted)
    shown = spelled(answer, 15) if isinstance(answer, float) else repr(answer)
    expect(same, f"expected {args['file']} to say only {shown}, but found {text[:200]!r}")


def _is_table(answer: object) -> bool:
    return isinstance(answer, dict) or is_records(answer)


def _table_args(args: Args, answer: Any) -> Args:
    return {**args, "rows": [answer] if isinstance(answer, dict) else answer}


def _answer(args: Args, task: Path) -> Any:
    if "answer" in args:
        return args["answer"]
    name = args.get("gold_file", _GOLD)
    gold = task_json(task, name)
    listed = gold.get("gold_answers", [gold]) if isinstance(gold, dict) else gold
    if not is_records(listed) or any("answer" not in one for one in listed):
        raise TaskError(f'{name} must list {{"id": ..., "answer": ...}} under "gold_answers".')
    chosen = [one for one in listed if args.get("answer_id") in (None, str(one.get("id")))]
    if len(chosen) != 1:
        ids = ", ".join(str(one.get("id")) for one in listed)
        raise TaskError(f"answer_id must name one answer of {name}, which has {ids}.")
    return chosen[0]["answer"]


def _verify_gold(args: Args, task: Path) -> None:
    if "answer" in args and ("answer_id" in args or "gold_file" in args):
        raise TaskError("give either answer, or answer_id and gold_file.")
    answer = _answer(args, task)
    if args.get("exact") and isinstance(answer, list | dict):
        raise TaskError("exact needs an answer that is one text or number.")
    if _is_table(answer):
        if "relative_tolerance" in args:
            raise TaskError("records take tolerance, not relative_tolerance.")
        verify_table(_table_args(args, answer), task)
        return
    items = answer if isinstance(answer, list) and answer else [answer]
    if any(type(item) not in (str, int, float) or not str(item).strip() for item in items):
        raise TaskError(
            f"the answer must be text, a number, a list of those, or records, not {answer!r:.80}. "
            "Put a word such as yes in quotes."
        )


# An unquoted 55.10 stays text, since for other checks its last digit counts.
_NUMBER = {"type": ["number", "string"], "pattern": r"^[-+]?\d+\.\d+$", "description": "a number"}
_FLAG = {"type": "boolean"}
_SLACK = {"type": "number", "minimum": 0}
_SOURCE = {"file": PATH, "doc_type": TEXT}
_NEAR = {**_SOURCE, "tolerance": _SLACK, "relative_tolerance": _SLACK}
TYPES = {
    "regex": CheckType(
        arguments("file", "pattern", **_SOURCE, pattern=REGEX, ignore_case=_FLAG, absent=_FLAG),
        regex,
        FILE_ALIASES,
    ),
    "number_near": CheckType(
        arguments("file", "value", **_NEAR, value=_NUMBER), number_near, FILE_ALIASES
    ),
    "gold_answer": CheckType(
        arguments("file", **_NEAR, answer={}, answer_id=TEXT, gold_file=PATH, exact=_FLAG),
        gold_answer,
        FILE_ALIASES,
        _verify_gold,
    ),
}
