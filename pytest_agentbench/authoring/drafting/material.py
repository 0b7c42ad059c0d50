"""What a model may see of a task: the request and its references, and never an answer to it."""

from __future__ import annotations

from pathlib import Path

from pytest_agentbench.artifacts.builtin import pytest_agentbench_readers
from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.core.errors import BenchError, TaskError
from pytest_agentbench.guest.tree import walk_trusted
from pytest_agentbench.judging.evidence import fair_limit
from pytest_agentbench.tasks.leftovers import is_system_file
from pytest_agentbench.tasks.reading import find, read_text
from pytest_agentbench.tasks.references import default_references

_CHARACTERS = 100_000
_MOST_FILES = 100
_ALSO = ("session_chat_history.json", "evaluator/gold_answer_reference.json", "web")
_ANSWERS = ("solution", "run_outputs", "run_workspace", "run_logs")


def material(task_dir: Path) -> tuple[dict[str, str], list[str]]:
    """The blocks by name, and notes on what they lack."""
    if not (instruction := find(task_dir, "instruction.md")):
        raise TaskError(f"{task_dir} has no instruction.md. Write the request there first.")
    files = _reference_files(task_dir)
    notes = [f"only {_MOST_FILES} of {len(files)} files were shown"] * (len(files) > _MOST_FILES)
    documents, texts = DocumentCache(pytest_agentbench_readers()), {}
    for name, path in list(files.items())[:_MOST_FILES]:
        try:
            texts[name] = documents.read(path).outline
        except BenchError as error:
            texts[name] = f"[not shown: {error}]"
            notes.append(f"{name} was not shown: {error}")
    limit = fair_limit([len(text) for text in texts.values()], _CHARACTERS)
    notes += [f"{name} was cut to fit" for name, text in texts.items() if len(text) > limit]
    blocks = {
        f"file {name}": text if len(text) <= limit else f"{text[:limit]}\n[cut here]"
        for name, text in texts.items()
    }
    return {"instruction": read_text(instruction), **blocks}, notes


def _reference_files(task_dir: Path) -> dict[str, Path]:
    def is_clutter(path: str) -> bool:
        return Path(path).name in (".git", "node_modules") or is_system_file(Path(path).name)

    listed = [reference.path for reference in default_references(task_dir, [])]
    files: dict[str, Path] = {}
    for name in dict.fromkeys([*_ALSO, *listed]):
        if (found := find(task_dir, name)) and found.is_dir():
            entries = walk_trusted(str(found), is_clutter)
            files |= {f"{name}/{path}": found / path for kind, path, _ in entries if kind == "file"}
        elif found:
            files[name] = found
    inner = {name.removeprefix("./"): path for name, path in files.items()}
    return {name: path for name, path in inner.items() if name.split("/")[0] not in _ANSWERS}
