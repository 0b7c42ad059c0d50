"""Checks that a file is there, is not there, or opens."""

from __future__ import annotations

from pytest_agentbench.checks.families.folders import uncollected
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


def file_exist(trial: Trial, args: Args) -> None:
    trial.path(args["file"])


def file_not_exist(trial: Trial, args: Args) -> None:
    file = args["file"]
    if trial.exists(file):
        found = trial.path(file).absolute()
        holds_only_distractors = found.is_dir() and trial.name_of(found) in trial.files.added
        expect(holds_only_distractors, f"expected no {file}, but it exists")
    if cause := uncollected(trial, trial.name_of(file)):
        raise AssertionError(f"expected no {file}, but {cause}")


def file_format_valid(trial: Trial, args: Args) -> None:
    document = trial.document(args["file"], args.get("doc_type"))
    if document.format == "text":
        # Asking for the source of an SVG does not make a broken one valid.
        document = trial.document(args["file"])
    if defect := document.defect:
        raise trial.unreadable(args["file"], defect)


_ONE_FILE = arguments("file", file=PATH, doc_type=TEXT)
TYPES = {
    name: CheckType(_ONE_FILE, function, FILE_ALIASES)
    for name, function in {
        "file_exist": file_exist,
        "file_exists": file_exist,
        "file_not_exist": file_not_exist,
        "file_not_exists": file_not_exist,
        "file_format_valid": file_format_valid,
    }.items()
}
