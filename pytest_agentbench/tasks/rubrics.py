"""Which artifacts are judged, and by which rubric."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.tasks.checklist import numbered
from pytest_agentbench.tasks.criteria import parse_criteria
from pytest_agentbench.tasks.layout import find_folder, inner_path
from pytest_agentbench.tasks.leftovers import is_leftover
from pytest_agentbench.tasks.model import Check, Criterion, Reference, Rubric
from pytest_agentbench.tasks.reading import find, read_json
from pytest_agentbench.tasks.references import default_references, locate, read_references
from pytest_agentbench.tasks.validation import require_valid, without_blanks

_MANIFEST = "evaluator/llm_judge_artifacts.json"
_SHARED_RUBRICS = ("evaluator/llm_judge_criteria.json", "evaluator/llm_judge_rubric.json")
_CRITERIA_KEYS = ("criteria", "criteria_file", "rubric_file")
_REFERENCE_LIST_KEYS = ("reference_file", "references_file")
_REFERENCE_FOLDER_KEYS = ("reference_dir", "web_reference_dir")
_OUTPUT_ROOTS = ("run_outputs/", "run_workspace/", "run_services/")
_SAID = ("run_logs/answer.md", "run_logs/conversation.md")
_NO_DELIVERABLE = {"file_not_exist", "file_not_exists", "files_unchanged", "sqlite_query"}


def read_rubrics(task: Path, checks: Sequence[Check], warnings: list[str]) -> tuple[Rubric, ...]:
    reader = _RubricReader(task, warnings)
    if manifest := find(task, _MANIFEST):
        rubrics = reader.from_manifest(manifest)
    else:
        rubrics = reader.from_checks(checks)
    for file in _rubric_files(task):
        if file not in reader.criteria_files:
            raise TaskError(
                f"{file} belongs to no artifact. Name it as an artifact's criteria_file in "
                f"{_MANIFEST}, or remove it."
            )
    return rubrics


def _rubric_files(task: Path) -> Iterator[Path]:
    if shared := find(task, *_SHARED_RUBRICS):
        yield shared
    if folder := find_folder(task, "evaluator/criteria"):
        for file in sorted(folder.iterdir()):
            if file.suffix.lower() == ".json" and not is_leftover(file.name):
                yield file


@dataclass
class _RubricReader:
    task: Path
    warnings: list[str]
    criteria_files: dict[Path, tuple[Criterion, ...]] = field(default_factory=dict)
    reference_files: dict[Path, tuple[Reference, ...]] = field(default_factory=dict)

    def from_checks(self, checks: Sequence[Check]) -> tuple[Rubric, ...]:
        shared = find(self.task, *_SHARED_RUBRICS)
        if shared is None:
            return ()
        outputs = list(dict.fromkeys(path for check in checks for path in _deliverables(check)))
        if not outputs:
            return ()
        criteria = self._criteria_in(shared)
        references = default_references(self.task, self.warnings)
        ids = numbered([posixpath.basename(path) for path in outputs])
        return tuple(
            Rubric(name, path, criteria, references=references)
            for name, path in zip(ids, outputs, strict=True)
        )

    def from_manifest(self, path: Path) -> tuple[Rubric, ...]:
        data = without_blanks(read_json(path))
        if isinstance(data, list):
            data = {"artifacts": data}
        if isinstance(data, dict) and isinstance(data.get("artifacts"), list):
            data["artifacts"] = [without_blanks(entry) for entry in data["artifacts"]]
        self.warnings += require_valid(data, "artifacts", path)
        entries = [{"path": one} if isinstance(one, str) else one for one in data["artifacts"]]
        places = [f"{path}: artifacts[{index}]" for index in range(len(entries))]
        outputs = list(map(_output_file, entries, places))
        names = zip(entries, map(posixpath.basename, outputs), strict=True)
        ids = numbered([str(entry.get("id", file_name)) for entry, file_name in names])
        return tuple(
            Rubric(
                id=name,
                output_file=output,
                criteria=self._criteria([(entry, f"{place}."), (data, f"{path}: ")]),
                artifact_type=entry.get("artifact_type", entry.get("type", "")),
                references=self._references([(entry, f"{place}."), (data, f"{path}: ")]),
            )
            for entry, place, output, name in zip(entries, places, outputs, ids, strict=True)
        )

    def _criteria(self, sources: list[tuple[dict[str, Any], str]]) -> tuple[Criterion, ...]:
        """``sources`` are the artifact and then the manifest, each with its place for messages."""
        for source, place in sources:
            for key in filter(source.__contains__, _CRITERIA_KEYS):
                if key == "criteria":
                    return parse_criteria(source[key], place.rstrip(".: "), self.warnings)
                return self._criteria_in(self._named_file(source[key], place + key))
        if shared := find(self.task, *_SHARED_RUBRICS):
            return self._criteria_in(shared)
        raise TaskError(f"{sources[0][1]}criteria_file is missing. Give the artifact a rubric.")

    def _criteria_in(self, file: Path) -> tuple[Criterion, ...]:
        if file not in self.criteria_files:
            self.criteria_files[file] = parse_criteria(read_json(file), str(file), self.warnings)
        return self.criteria_files[file]

    def _references(self, sources: list[tuple[dict[str, Any], str]]) -> tuple[Reference, ...]:
        for source, place in sources:
            for key in filter(source.__contains__, _REFERENCE_LIST_KEYS):
                file = self._named_file(source[key], place + key)
                if file not in self.reference_files:
                    self.reference_files[file] = read_references(self.task, file, self.warnings)
                return self.reference_files[file]
            if keys := [key for key in _REFERENCE_FOLDER_KEYS if key in source]:
                return tuple(
                    reference
                    for key in keys
                    if source[key] != "-"
                    for reference in locate(self.task, source[key], "", place + key, self.warnings)
                )
        return default_references(self.task, self.warnings)

    def _named_file(self, text: str, where: str) -> Path:
        path = inner_path(text, where)
        if found := find(self.task, path, f"evaluator/{path}"):
            return found
        raise TaskError(f"{where} names {path}, which is not there. Add it, or correct the path.")


def _output_file(entry: dict[str, Any], place: str) -> str:
    given = entry.get("output_file", entry.get("path"))
    if given is None:
        raise TaskError(f"{place}.output_file is missing. Add it.")
    if path := _as_output(given):
        return path
    raise TaskError(
        f"{place}.output_file must be a file under run_outputs/ or run_workspace/, not "
        f"{given!r}. It may also be under run_services/, or be {' or '.join(_SAID)}."
    )


def _as_output(text: str) -> str | None:
    path = posixpath.normpath(text.strip().replace("\\", "/"))
    if path.startswith(("/outputs/", "/workspace/")):
        path = f"run_{path[1:]}"
    return path if path.startswith(_OUTPUT_ROOTS) or path in _SAID else None


def _deliverables(check: Check) -> Iterator[str]:
    if check.type in _NO_DELIVERABLE:
        return
    names = [check.args.get(key) for key in ("file", "path", "output_file", "result_file")]
    root, required = check.args.get("root"), check.args.get("required_files")
    for name in required if isinstance(required, list) else []:
        from_task = not root or str(name).startswith(_OUTPUT_ROOTS)
        names.append(name if from_task else f"{root}/{name}")
    for name in names:
        path = isinstance(name, str) and _as_output(posixpath.join(check.testbed_dir, name))
        # file_exist passes on a folder too, and a folder is no artifact.
        if path and (posixpath.splitext(path)[1] or not check.type.startswith("file_exist")):
            yield path
