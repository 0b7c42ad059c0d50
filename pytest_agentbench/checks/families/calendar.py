"""Checks on calendars."""

from __future__ import annotations

import posixpath

from pytest_agentbench.artifacts.reader import ReaderError, Unreadable
from pytest_agentbench.artifacts.text.ics import Calendar
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import (
    FILE_ALIASES,
    PATH,
    TEXT,
    Args,
    CheckType,
    arguments,
    expect,
)


def calendar_no_overlap(trial: Trial, args: Args) -> None:
    file = args["file"] if "file" in args else _calendar_of(trial, args)
    calendar = trial.document(file, "ics")
    if not isinstance(calendar, Calendar):
        raise trial.unreadable(file, f"it is {calendar.format}, not a calendar")
    if calendar.defect or isinstance(calendar.doubt, Unreadable):
        raise trial.unreadable(file, calendar.defect or str(calendar.doubt))
    if calendar.doubt:
        raise ReaderError(f"{file}: {calendar.doubt}")
    expect(not calendar.clash, f"expected no overlap in {file}, but {calendar.clash}")


def _calendar_of(trial: Trial, args: Args) -> str:
    """A delivered calendar outranks the one in the workspace, which may be the untouched seed."""
    roots = [args["testbed_dir"]] if "testbed_dir" in args else ["run_outputs", "run_workspace"]
    name = f"calendar/{args['username']}.ics"
    for root in roots:
        path = posixpath.join(root, name)
        if trial.exists(path) or trial.files.why_left_out(path):
            return path
    return posixpath.join(roots[0], name)


_USERNAME = {**TEXT, "pattern": r"^[^/\\]+$", "description": "a name without slashes"}
_SCHEMA = {
    **arguments(username=_USERNAME, file=PATH),
    "if": {"required": ["file"]},
    "else": {"required": ["username"]},
}
TYPES = {"calendar_no_overlap": CheckType(_SCHEMA, calendar_no_overlap, FILE_ALIASES)}
