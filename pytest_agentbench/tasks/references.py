"""The files that the judge gets beside an artifact."""

from __future__ import annotations

import posixpath
from pathlib import Path
from typing import Any

from pytest_agentbench.tasks.layout import find_folder, find_seed, inner_path
from pytest_agentbench.tasks.model import Reference
from pytest_agentbench.tasks.reading import find, read_json, read_text
from pytest_agentbench.tasks.validation import require_valid, without_blanks

_OF_THE_TRIAL = ("run_services/", "run_logs/answer.md", "run_logs/conversation.md")


def default_references(task: Path, warnings: list[str]) -> tuple[Reference, ...]:
    """The task's reference list, or with none its seed and web_reference/."""
    if listed := find(task, "evaluator/llm_judge_references.json"):
        return read_references(task, listed, warnings)
    folders = find_seed(task), find_folder(task, "web_reference", "evaluator/web_reference")
    return tuple(Reference(one.relative_to(task).as_posix(), one.name) for one in folders if one)


def read_references(task: Path, path: Path, warnings: list[str]) -> tuple[Reference, ...]:
    data: Any
    if path.suffix.lower() == ".json":
        data = read_json(path)
    else:
        lines = map(str.strip, read_text(path).split("\n"))
        data = [line for line in lines if line and not line.startswith("#")]
    if isinstance(data, list):
        data = {"references": data}
    if isinstance(data, dict) and isinstance(data.get("references"), list):
        data["references"] = [without_blanks(entry) for entry in data["references"]]
    warnings += require_valid(data, "references", path)
    found = []
    for index, entry in enumerate(data["references"]):
        given = {"path": entry} if isinstance(entry, str) else entry
        where = f"{path}: references[{index}]"
        found += locate(task, given["path"], given.get("as", ""), where, warnings)
    return tuple(dict.fromkeys(found))


def locate(task: Path, text: str, label: str, where: str, warnings: list[str]) -> list[Reference]:
    """The reference, or nothing and a warning. Some copies keep these folders a level down."""
    path = inner_path(text, where)
    if path.startswith(_OF_THE_TRIAL):
        return [Reference(path, label or posixpath.basename(path))]
    found = find(task, path, f"evaluator/{path}", f"environment/{path}")
    if found is None or not found.exists():
        warnings.append(
            f"{where} names {path}, which is not there, so the judge goes without it. "
            "Add it, or correct the path."
        )
        return []
    return [Reference(found.relative_to(task).as_posix(), label or posixpath.basename(path))]
