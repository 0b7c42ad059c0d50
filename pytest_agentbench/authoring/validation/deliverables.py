"""Files that are graded, though nothing tells the agent to make them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from pytest_agentbench.authoring.validation.visible import VisibleContent, files_under, folded
from pytest_agentbench.checks.arguments import prepare
from pytest_agentbench.checks.types import CheckType
from pytest_agentbench.results.files import task_path
from pytest_agentbench.tasks.model import Task

_NEED_NO_FILE = ("file_not_exist", "file_not_exists", "no_extra_files")
_READS = ("cell", "contains", "csv", "document", "find", "json", "path", "text", "workbook")
_NAMING_RULE = re.compile(r"\bnamed? (\w+ ){0,2}(after|by|for|with)\b|命名")


def deliverables(task: Task, types: Mapping[str, CheckType]) -> dict[str, str]:
    """Each file that must be there when the agent ends, with the first thing that needs it."""
    needs: list[tuple[str, str]] = []
    for check in task.checks:
        if check.type in _NEED_NO_FILE:
            continue
        prepared = prepare(check, types)
        paths = prepared.paths
        if check.type == "directory_structure":
            root = prepared.args.get("root", "run_outputs")
            paths = [f"{root}/{one}" for one in prepared.args.get("required_files", ())]
        needs += [(path, f"check {check.id}") for path in paths]
    needs += [(rubric.output_file, f"rubric {rubric.id}") for rubric in task.rubrics]
    if task.checks_module:
        needs += [(path, "checks.py") for path in _read_by(task.checks_module)]
    return {
        path: who
        for path, who in reversed(needs)
        if re.fullmatch(r"run_(outputs|workspace)/[^*?]+\.\w+", path)
    }


def never_asked_for(visible: VisibleContent, needed: Mapping[str, str]) -> Iterator[str]:
    for path, who in sorted(needed.items()):
        if not _is_asked_for(PurePosixPath(folded(path)), visible):
            yield (
                f"{who} needs {path}, but neither the instruction, the history nor a workspace "
                "file names it. Ask for it, or correct the path."
            )


def _is_asked_for(path: PurePosixPath, visible: VisibleContent) -> bool:
    """Any sign that an agent could arrive at the name counts, since a false alarm does harm."""
    request = folded(visible.request)
    suffix = re.escape(path.suffix)
    placeholder = rf"([>}}\]*]|[A-Z]{{2}}|xx)(?i:{suffix})\b"
    if (
        _mentions(request, path.name)
        or (len(path.stem) > 1 and _mentions(request, path.stem))
        or any(folded(file.stem) == path.stem for file in visible.files)
        or re.search(placeholder, visible.request)
    ):
        return True
    word = path.stem if _NAMING_RULE.search(request) else path.name
    scheme = rf"(?i)(YYYY|<\w+>)\S*{suffix}\b"
    texts = map(visible.text, [*visible.files, *files_under(visible.task.web_dir)])
    return any(_mentions(folded(text), word) or re.search(scheme, text) for text in texts)


def _mentions(text: str, word: str) -> bool:
    """As a whole, and not as the stem of another file. Chinese has no spaces to go by."""
    return bool(re.search(rf"(?<![a-z0-9_]){re.escape(word)}(?![a-z0-9_]|\.[a-z])", text))


def _read_by(module: Path) -> Iterator[str]:
    """The paths, literal or module constants, that checks.py hands to the trial's readers."""
    tree = ast.parse(module.read_bytes())
    constants = {
        target.id: node.value
        for node in tree.body
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    read, optional = [], set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.args:
            first = node.args[0]
            value = constants.get(first.id) if isinstance(first, ast.Name) else first
            if isinstance(value, ast.Constant) and isinstance(value.value, str):
                if node.func.attr in _READS:
                    read.append(task_path(value.value))
                elif node.func.attr == "exists":
                    optional.add(task_path(value.value))
    return (path for path in read if path not in optional)
