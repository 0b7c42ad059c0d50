"""Checks on how many pages a file has, how large it is on screen, and how long it plays."""

from __future__ import annotations

import math
from typing import Any

from pytest_agentbench.artifacts.reader import Document, Media
from pytest_agentbench.checks.numbers import spelled
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import FILE_ALIASES, PATH, Args, CheckType, arguments, expect
from pytest_agentbench.core.errors import TaskError

_BOUNDS = {"equals": "", "min": "at least ", "max": "at most "}
# Encoders pad sound to a whole frame.
_DURATION_TOLERANCE = 0.1
# 854 x 480 and 1366 x 768 are sold as 16:9.
_ASPECT_TOLERANCE = 0.01


def page_count(trial: Trial, args: Args) -> None:
    document = _intact(trial, args)
    if document.pages is None:
        raise TaskError(
            f"{args['file']} is {document.format}, whose pages depend on the program and the fonts "
            "that lay it out. Have the task ask for a PDF or slides, and count those."
        )
    _within(args["file"], "a page count", document.pages, args)


def media_size(trial: Trial, args: Args) -> None:
    file, document = args["file"], _intact(trial, args)
    if not isinstance(document, Media) or document.size is None:
        raise AssertionError(f"expected {file} to have a size, but this {document.format} has none")
    width, height = document.size
    for side, found in (("width", width), ("height", height)):
        wanted = args.get(side, {})
        _within(
            file, f"a {side}", found, wanted if isinstance(wanted, dict) else {"equals": wanted}
        )
    if "aspect" in args:
        across, _, down = str(args["aspect"]).partition(":")
        holds = math.isclose(
            width * float(down or 1), height * float(across), rel_tol=_ASPECT_TOLERANCE
        )
        expect(
            holds,
            f"expected the aspect {args['aspect']}, but {file} is {width:g} x {height:g}",
        )


def media_duration(trial: Trial, args: Args) -> None:
    file, document = args["file"], _intact(trial, args)
    if not isinstance(document, Media) or document.seconds is None:
        raise AssertionError(f"expected {file} to play, but this {document.format} does not")
    tolerance = args.get("tolerance", _DURATION_TOLERANCE)
    _within(file, "a duration in seconds", document.seconds, args, tolerance)


def _intact(trial: Trial, args: Args) -> Document:
    document = trial.document(args["file"])
    if document.defect:
        raise trial.unreadable(args["file"], document.defect)
    return document


def _within(file: str, what: str, found: float, bounds: Args, tolerance: float = 0) -> None:
    given = {key: bounds[key] for key in _BOUNDS if key in bounds}
    low = max(given.get("min", -math.inf), given.get("equals", -math.inf))
    high = min(given.get("max", math.inf), given.get("equals", math.inf))
    wanted = " and ".join(f"{_BOUNDS[key]}{spelled(value)}" for key, value in given.items())
    if low > high:
        raise TaskError(f"nothing has {what} of {wanted}. Correct the check's bounds.")
    slack = tolerance + 1e-9
    expect(
        low - slack <= found <= high + slack,
        f"expected {file} to have {what} of {wanted}, but found {spelled(round(found, 4))}",
    )


def _any_of(schema: dict[str, Any], *keys: str) -> dict[str, Any]:
    """With none of the keys the check could not fail, so the first is then asked for."""
    others = {"anyOf": [{"required": [key]} for key in keys[1:]]}
    return {**schema, "if": others, "else": {"required": [keys[0]]}}


def _bounded(*required: str, kind: str = "number", **properties: object) -> dict[str, Any]:
    bounds = {key: {"type": kind, "minimum": 0} for key in _BOUNDS}
    return _any_of(arguments(*required, **bounds, **properties), *_BOUNDS)


_SIDE = {"type": ["number", "object"], "if": {"type": "object"}, "then": _bounded()}
# YAML reads an unquoted 16:9 as 969, in base 60.
_ASPECT = {
    "if": {"type": "number"},
    "then": {"not": {"minimum": 61}, "description": 'a ratio in quotes, such as "16:9"'},
    "else": {
        "type": "string",
        "pattern": r"^[0-9]+(\.[0-9]+)? *(: *[0-9]+(\.[0-9]+)?)?$",
        "description": 'a ratio such as "16:9"',
    },
}
_SIZE = arguments("file", file=PATH, width=_SIDE, height=_SIDE, aspect=_ASPECT)
_DURATION = _bounded("file", file=PATH, tolerance={"type": "number", "minimum": 0})
TYPES = {
    "page_count": CheckType(_bounded("file", kind="integer", file=PATH), page_count, FILE_ALIASES),
    "media_size": CheckType(_any_of(_SIZE, "width", "height", "aspect"), media_size, FILE_ALIASES),
    "media_duration": CheckType(_DURATION, media_duration, FILE_ALIASES),
}
