"""Checks on the tools that the agent called."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import Args, CheckType, arguments, expect
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.text import counted
from pytest_agentbench.results.steps import ToolCall

_LONGEST_CALL = 400


def tool_called(trial: Trial, args: Args) -> None:
    calls = trial.tool_calls
    found = _places(calls, args)
    least, most = _bounds(args)
    wanted = f"expected {_described(args)}"
    if not found and least:
        raise AssertionError(f"{wanted} to be called, but {_nearest(calls, args)}")
    if not least <= len(found) <= most:
        listed = "; ".join(_shown(calls, place) for place in found[:5])
        raise AssertionError(
            f"{wanted} to be called {_how_often(args)}, but it was called "
            f"{counted(len(found), 'time')}: {listed}"
        )
    if found and "after" in args:
        earlier = args["after"] if isinstance(args["after"], Mapping) else {"name": args["after"]}
        before = _places(calls, earlier)
        instead = f"that came later, as {_shown(calls, before[0])}" if before else None
        expect(
            before and before[0] < found[0],
            f"{wanted} to be called only after {_described(earlier)}, but found "
            f"{_shown(calls, found[0])}, and {instead or _nearest(calls, earlier)}",
        )


def tool_not_called(trial: Trial, args: Args) -> None:
    calls = trial.tool_calls
    if found := _places(calls, args):
        more = f" and {len(found) - 1} more" if found[1:] else ""
        raise AssertionError(
            f"expected no call of {_described(args)}, but found {_shown(calls, found[0])}{more}"
        )


def _places(calls: Sequence[ToolCall], wanted: Args) -> list[int]:
    return [
        place
        for place, call in enumerate(calls)
        if fnmatchcase(call.name, wanted["name"])
        and _holds(call.arguments, wanted.get("arguments", {}))
    ]


def _holds(found: Any, wanted: Any) -> bool:
    """A mapping may have more keys than are wanted. A list must have the same length."""
    if isinstance(wanted, Mapping):
        return isinstance(found, dict) and all(
            str(key) in found and _holds(found[str(key)], value) for key, value in wanted.items()
        )
    if isinstance(wanted, list):
        same_length = isinstance(found, list) and len(found) == len(wanted)
        return same_length and all(map(_holds, found, wanted))
    # YAML does not tell 17 from "17" reliably, and neither do models.
    if isinstance(found, str) != isinstance(wanted, str):
        return bool(_spelled(found) == _spelled(wanted))
    return bool(found == wanted and isinstance(found, bool) == isinstance(wanted, bool))


def _spelled(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


def _bounds(args: Args) -> tuple[int, float]:
    times = args.get("times", {})
    if isinstance(times, Mapping):
        return times.get("min", 0 if "max" in times else 1), times.get("max", float("inf"))
    return times, times


def _how_often(args: Args) -> str:
    least, most = _bounds(args)
    if least == most:
        return counted(least, "time")
    if most == float("inf"):
        return f"at least {counted(least, 'time')}"
    return f"{f'{least} to' if least else 'at most'} {counted(int(most), 'time')}"


def _described(wanted: Args) -> str:
    given = wanted.get("arguments")
    with_them = f" with {json.dumps(given, ensure_ascii=False)}" if given else ""
    return f"{wanted['name']}{with_them}"


def _shown(calls: Sequence[ToolCall], place: int) -> str:
    text = str(calls[place])
    return f"call {place + 1}, {text[:_LONGEST_CALL]}{'...' * (len(text) > _LONGEST_CALL)}"


def _nearest(calls: Sequence[ToolCall], wanted: Args) -> str:
    if not calls:
        return "the gateway saw no tool call"

    def wrong_keys(call: ToolCall) -> list[str]:
        given = wanted.get("arguments", {}).items()
        return [str(key) for key, value in given if not _holds(call.arguments, {key: value})]

    def closeness(place: int) -> tuple[float, int]:
        name = calls[place].name
        likeness = SequenceMatcher(None, name[:200], wanted["name"]).ratio()
        return 1 if fnmatchcase(name, wanted["name"]) else likeness, -len(wrong_keys(calls[place]))

    best = max(range(len(calls)), key=closeness)
    keys = wrong_keys(calls[best]) if fnmatchcase(calls[best].name, wanted["name"]) else []
    differs = f", which differs in {', '.join(keys)}" if keys else ""
    return f"the nearest was {_shown(calls, best)}{differs}"


def _verify(args: Args, task: Path) -> None:
    least, most = _bounds(args)
    if least > most:
        raise TaskError("times.min is more than times.max, so it could never pass. Swap them.")


_CALL = {"name": {"type": "string", "minLength": 1}, "arguments": {"type": "object"}}
_COUNT = {"type": "integer", "minimum": 0}
_TIMES = {**arguments(min=_COUNT, max=_COUNT), "type": ["integer", "object"], "minimum": 0}
_AFTER = {**arguments("name", **_CALL), "type": ["string", "object"], "minLength": 1}
TYPES = {
    "tool_called": CheckType(
        arguments("name", **_CALL, times=_TIMES, after=_AFTER),
        tool_called,
        {"tool": "name"},
        _verify,
    ),
    "tool_not_called": CheckType(arguments("name", **_CALL), tool_not_called, {"tool": "name"}),
}
