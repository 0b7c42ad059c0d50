"""Checks on what a folder holds."""

from __future__ import annotations

import os
import posixpath
import unicodedata
from fnmatch import fnmatchcase
from pathlib import Path

from pytest_agentbench.checks.task_inputs import require_any
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import PATH, Args, CheckType, arguments, expect, list_of
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.results.files import RUN_ROOTS, task_path

_STRUCTURE = ("required_files", "required_dirs", "forbidden_paths")
_SHOWN = 10


def directory_structure(trial: Trial, args: Args) -> None:
    faults = []
    for key, kind in (("required_files", "file"), ("required_dirs", "folder")):
        for name in _paths(args, key):
            try:
                if trial.path(name).is_dir() != (kind == "folder"):
                    faults.append(f"expected {name} to be a {kind}, but it is not")
            except AssertionError as absence:
                faults.append(str(absence))
    for name in _paths(args, "forbidden_paths"):
        if cause := _presence(trial, name):
            faults.append(f"expected no {name}, but {cause}")
    expect(not faults, "; ".join(faults))


def _presence(trial: Trial, name: str) -> str | None:
    if trial.exists(name):
        ours = trial.name_of(trial.path(name).absolute()) in trial.files.added
        return None if ours else "it exists"
    return uncollected(trial, name)


def uncollected(trial: Trial, name: str) -> str | None:
    """Why a path that is not among the collected files may have been there all the same."""
    left_out = {_composed(path): why for path, why in trial.files.left_out.items()}
    name = _composed(name)
    while name.strip("/"):
        if name in left_out:
            return f"{name} was not collected in full: {left_out[name]}"
        if trial.exists(name):
            break
        name = posixpath.dirname(name)
    return None


def no_extra_files(trial: Trial, args: Args) -> None:
    root, expected = _root(args), set(_paths(args, "expected_files"))
    patterns = [_composed(one) for one in args.get("ignore_patterns", [])]
    folders = [root]
    if root == ".":
        # The task's own files are not the agent's doing.
        named = {path.partition("/")[0] for path in expected}
        folders = ["run_outputs", *named & {"run_workspace"}]
    if trial.task.chat_history:
        expected.add("run_workspace/session_chat_history.json")
    extra = [
        shown
        for folder in folders
        for path, shown in _files_below(trial, folder)
        if path not in expected and not _ignored(path, folder, patterns)
    ]
    more = f" and {len(extra) - _SHOWN:,} more" if len(extra) > _SHOWN else ""
    found = ", ".join(extra[:_SHOWN]) + more
    expect(not extra, f"expected no other files in {' or '.join(folders)}, but found {found}")


def _files_below(trial: Trial, root: str) -> list[tuple[str, str]]:
    """The files below ``root``, and how to name each. A cut listing stands as ``folder/``."""
    if not trial.exists(root) and (cause := uncollected(trial, root)):
        raise AssertionError(f"expected to list {root}, but {cause}")
    base = trial.path(root)
    if not base.is_dir():
        raise trial.unreadable(root, "it is a file, not a folder")
    paths, prefix = trial.walk(root), f"{trial.name_of(root)}/"
    collected = {root, *map(_composed, paths)}
    found = [
        (_composed(path), repr(path))
        for path in paths
        if not os.path.isdir(f"{base}/{path.removeprefix(prefix)}")
    ]
    for path, why in trial.files.left_out.items():
        if f"{_composed(path)}/".startswith(f"{root}/") and path not in trial.files.added:
            if _composed(path) in collected:
                found.append((f"{_composed(path)}/", f"a cut listing of {path!r} ({why})"))
            else:
                found.append((_composed(path), f"{path!r} ({why})"))
    return found


def _ignored(path: str, root: str, patterns: list[str]) -> bool:
    spellings = (path, path.removeprefix(f"{root}/"), "/" + path.removeprefix("run_"))
    return any(
        fnmatchcase(spelling, form)
        for pattern in patterns
        for bare in {pattern.removeprefix("./"), pattern.removeprefix("**/")}
        for form in (bare, bare.rstrip("/") + "/*")
        for spelling in spellings
    )


def _root(args: Args) -> str:
    return _composed(args.get("root", args.get("testbed_dir", ".")))


def _paths(args: Args, key: str) -> list[str]:
    root, paths = _root(args), []
    for given in args.get(key, []):
        path = task_path(_composed(given))
        if path.partition("/")[0] not in RUN_ROOTS:
            path = task_path(posixpath.join(root, path))
        if path.partition("/")[0] in ("", "..") or "\\" in path:
            raise TaskError(f"{key} holds {given!r}. Give a path inside the task, with / in it.")
        paths.append(path)
    return paths


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _verify_structure(args: Args, task: Path) -> None:
    require_any(args, *_STRUCTURE)
    _paths(args, "forbidden_paths")
    _verify_places(args, "required_files", task)
    _verify_places(args, "required_dirs", task)


def _verify_extras(args: Args, task: Path) -> None:
    _verify_places(args, "expected_files", task)


def _verify_places(args: Args, key: str, task: Path) -> None:
    for path in _paths(args, key):
        top = path.partition("/")[0]
        if top not in RUN_ROOTS and not (task / top).exists():
            raise TaskError(
                f"{key} holds {path!r}, which the agent cannot make. Add root: run_outputs, or "
                "start the path with run_outputs/ or run_workspace/."
            )


_NAMES = list_of({"type": "string", "minLength": 1})
TYPES = {
    "directory_structure": CheckType(
        arguments(root=PATH, **dict.fromkeys(_STRUCTURE, _NAMES)),
        directory_structure,
        verify=_verify_structure,
    ),
    "no_extra_files": CheckType(
        arguments(root=PATH, expected_files=_NAMES, ignore_patterns=_NAMES),
        no_extra_files,
        verify=_verify_extras,
    ),
}
