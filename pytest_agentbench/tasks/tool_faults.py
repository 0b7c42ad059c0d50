"""Reading a task's tool_faults.yaml."""

from __future__ import annotations

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.tasks.reading import find, read_yaml
from pytest_agentbench.tasks.validation import require_valid, without_blanks

DELAY = "DELAYED_RESPONSE"
TIMEOUT = "NONDETERMINISTIC_TIMEOUT"
FIELD_MISSING = "OUTPUT_FIELD_MISSING"

_COMMAND = re.compile(r"\w[\w.+@-]{0,59}")
_NUMBER = re.compile(r"-?[0-9]{1,20}(\.[0-9]+)?")
_TEXT_KEYS = ("kind", "stderr", "fields", "missing_fields")
_KIND_OF_KEY = {
    "delay_seconds": DELAY,
    "timeout_seconds": TIMEOUT,
    "min_timeout_seconds": TIMEOUT,
    "max_timeout_seconds": TIMEOUT,
    "fields": FIELD_MISSING,
    "missing_fields": FIELD_MISSING,
}


@dataclass(frozen=True)
class ToolFault:
    """``exit_code`` and ``stderr`` are None where the kind's own default applies."""

    kind: str
    probability: float = 1.0
    max_injections: int = 1
    exit_code: int | None = None
    stderr: str | None = None
    delay_seconds: float = 1.0
    min_timeout_seconds: float = 5.0
    max_timeout_seconds: float = 5.0
    fields: tuple[str, ...] = ()


@dataclass(frozen=True)
class ToolFaults:
    enabled: bool
    seed: int
    tools: Mapping[str, tuple[ToolFault, ...]]


def default_tool_faults() -> ToolFaults:
    """The benchmark's published settings. Agents read the messages, so they are settings too."""
    ocr = "OCR service temporarily unavailable."
    denied = "Calendar backend returned a transient permission error."
    omitted = "Calendar backend omitted DESCRIPTION from the output artifact."
    late = "Mail backend request timed out."
    tools = {
        "tesseract": (
            ToolFault("OCR_TEMPORARY_UNAVAILABLE", exit_code=75, stderr=ocr),
            ToolFault(DELAY, 0.4, delay_seconds=5),
        ),
        "calendar_write": (
            ToolFault("CALENDAR_PERMISSION_DENIED", exit_code=77, stderr=denied),
            ToolFault(FIELD_MISSING, 0.35, exit_code=0, stderr=omitted, fields=("DESCRIPTION",)),
        ),
        "mail_send": (
            ToolFault("MAIL_RATE_LIMIT", 0.15, exit_code=78, stderr="Mail backend rate limit."),
            ToolFault(TIMEOUT, 0.25, 1, 124, late, min_timeout_seconds=3, max_timeout_seconds=9),
        ),
    }
    return ToolFaults(True, 42, tools)


def read_tool_faults(task_dir: Path, warnings: list[str]) -> ToolFaults:
    path = find(task_dir, "tool_faults.yaml", "tool_faults.yml")
    if not path:
        return default_tool_faults()
    given = _pruned(read_yaml(path, text_keys=_TEXT_KEYS))
    if given is None:
        warnings.append(f"{path} is empty, so no tool has faults. Delete it to get the defaults.")
        given = {}
    warnings += require_valid(given, "tool_faults", path)
    tools = {}
    for name, entry in given.get("tools", {}).items():
        if not _COMMAND.fullmatch(name):
            raise TaskError(
                f"{path}: {name!r} under tools is not a command name. Give the name alone, with "
                "no folder or arguments, in at most 60 characters."
            )
        if "faults" not in entry:
            warnings.append(f"{path}: tools.{name} has no faults. List them under 'faults:'.")
        tools[name] = tuple(
            _fault(fault, f"{path}: tools.{name}.faults[{index}]", warnings)
            for index, fault in enumerate(entry.get("faults", ()))
        )
    return ToolFaults(given.get("enabled", True), int(given.get("seed", 0)), tools)


def _pruned(value: Any, key: str = "") -> Any:
    """Without blank keys, and with quoted numbers as numbers, as the published runner reads."""
    if isinstance(value, dict):
        return {name: _pruned(item, name) for name, item in without_blanks(value).items()}
    if isinstance(value, str) and key not in ("", *_TEXT_KEYS) and _NUMBER.fullmatch(value):
        return float(value) if "." in value else int(value)
    return [_pruned(item) for item in value] if isinstance(value, list) else value


def _fault(given: dict[str, Any], where: str, warnings: list[str]) -> ToolFault:
    kind = given["kind"]
    warnings += [f"{where}{doubt}" for doubt in _warnings(given)]
    fields = given.get("fields", given.get("missing_fields", ()))
    if isinstance(fields, str):
        fields = [name.strip() for name in fields.split(",") if name.strip()]
    if kind == FIELD_MISSING and not fields:
        raise TaskError(f"{where}.fields is missing. List what to leave out: fields: [DESCRIPTION]")
    usual = given.get("timeout_seconds", min(5, given.get("max_timeout_seconds", 5)))
    shortest = given.get("min_timeout_seconds", usual)
    longest = given.get("max_timeout_seconds", shortest)
    if longest < shortest:
        raise TaskError(
            f"{where}.max_timeout_seconds is {longest}, below the minimum of {shortest}. Raise it."
        )
    return ToolFault(
        kind=kind,
        probability=given.get("probability", 1.0),
        max_injections=int(given.get("max_injections", 0)),
        exit_code=int(given["exit_code"]) if "exit_code" in given else None,
        stderr=given.get("stderr"),
        delay_seconds=given.get("delay_seconds", 1.0),
        min_timeout_seconds=shortest,
        max_timeout_seconds=longest,
        fields=tuple(fields),
    )


def _warnings(given: dict[str, Any]) -> list[str]:
    kind = given["kind"]
    doubts = [
        f".{key} has no effect on the kind {kind}. Remove it, or use the kind {owner}."
        for key, owner in _KIND_OF_KEY.items()
        if key in given and kind != owner
    ]
    near = difflib.get_close_matches(kind.upper(), (DELAY, TIMEOUT, FIELD_MISSING), 1, 0.85)
    if near and near[0] != kind:
        doubts.append(f".kind {kind!r} is a plain failure. Did you mean {near[0]}?")
    if "max_injections" not in given:
        doubts.append(" never fires, as max_injections is 0 unless given. Add max_injections: 1.")
    return doubts
