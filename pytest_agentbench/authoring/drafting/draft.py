"""Filling in what a task lacks. Nothing is written until all of it loads."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from pytest_agentbench.authoring.asking import ask
from pytest_agentbench.authoring.drafting import questions
from pytest_agentbench.authoring.drafting.material import material
from pytest_agentbench.authoring.mutation.testing import MutationTesting
from pytest_agentbench.authoring.provenance import mark_model_written
from pytest_agentbench.authoring.validation.running import running_findings
from pytest_agentbench.checks.builtin import pytest_agentbench_check_types
from pytest_agentbench.checks.runner import validate_checks
from pytest_agentbench.core.errors import BenchError, TaskError
from pytest_agentbench.core.files import write_atomically
from pytest_agentbench.core.protocols import Progress
from pytest_agentbench.core.scratch import Scratch
from pytest_agentbench.models.spec import Model
from pytest_agentbench.results.files import task_path
from pytest_agentbench.tasks.layout import inner_path
from pytest_agentbench.tasks.loader import load_task
from pytest_agentbench.tasks.reading import find, read_text, read_yaml

_MOST_ARTIFACTS = 30
_RUBRIC_FILES = (
    questions.ARTIFACTS,
    "evaluator/criteria",
    "evaluator/llm_judge_criteria.json",
    "evaluator/llm_judge_rubric.json",
)


class Draft:
    def __init__(self, task_dir: Path, model: Model, progress: Progress) -> None:
        self._dir = task_dir = Path(os.path.abspath(task_dir))
        self._model = model
        self._progress = progress
        self._has_flags = bool(find(task_dir, questions.FLAGS, "task_type_features.json"))
        self._has_rubrics = bool(find(task_dir, *_RUBRIC_FILES))
        self._settings_file = find(task_dir, "task.yaml", "task.yml")
        self._settings = (self._settings_file and read_yaml(self._settings_file)) or {}
        if not isinstance(self._settings, dict):
            raise TaskError(f"{self._settings_file} must be a mapping.")
        listed = find(task_dir, questions.CHECKS, "evaluator/checks.yml")
        match self._settings:
            case {"evaluation": {"checks_file": str(name)}} if name.strip():
                name = inner_path(name, f"{self._settings_file}: evaluation.checks_file")
                if name != questions.CHECKS:
                    listed = find(task_dir, name) or task_dir / name
        self._checks = [file for file in (listed, find(task_dir, "evaluator/checks.py")) if file]

    def write(self) -> list[str]:
        """Return the files that were written."""
        blocks, notes = material(self._dir)
        if self._checks:
            load_task(self._dir)  # The author's own mistakes are not for the model to mend.
        if self._checks and self._has_flags and self._has_rubrics and self._settings.get("domain"):
            return []
        for note in notes:
            self._progress(f"note: {note}")
        plan = ask(self._model, questions.PLAN, blocks, questions.plan_schema(), self._try_plan)
        files = self._files_of(plan)
        checks = files.get(questions.CHECKS) or "\n".join(map(read_text, self._checks))
        rubrics: dict[str, object] = {}
        for artifact in () if self._has_rubrics else _artifacts(plan):
            self._progress(f"drafting the rubric of {artifact}")
            shown = {**blocks, "checks": checks, "deliverable to rate": artifact}
            check = partial(self._try_rubric, files, artifact)
            rubrics[artifact] = ask(
                self._model, questions.RUBRIC, shown, questions.rubric_schema(), check
            )
        files |= questions.rubric_files(rubrics)
        mark_model_written(self._dir, files, self._model.label)
        for name, text in files.items():
            self._put(name, text)
        if questions.CHECKS in files and load_task(self._dir).has_solution:
            try:
                self._strengthen(blocks, checks)
            except BenchError as error:
                self._progress(f"note: the checks were not tested and mended: {error}")
        return list(files)

    def _put(self, name: str, text: str) -> None:
        write_atomically(self._dir / name, text.encode(errors="replace"))

    def _strengthen(self, blocks: Mapping[str, str], first: str) -> None:
        """The model learns the kinds of change that it missed, and nothing of the solution."""
        self._progress("testing the checks on changed copies of the solution's files")
        findings, tested = self._mutate()
        if tested.missed:
            shown = {
                **blocks,
                "your checks": first,
                "missed": "\n".join(dict.fromkeys(tested.missed)),
            }
            question = f"{questions.PLAN}\n\n{questions.MISSED}"
            plan = ask(self._model, question, shown, questions.plan_schema(), self._try_plan)
            is_better = False
            try:
                self._put(questions.CHECKS, questions.checks_file(plan))
                second, again = self._mutate()
                # Nothing is mutated if the new checks fail the solution.
                if is_better := bool(again.counts) and len(second) < len(findings):
                    findings, tested = second, again
            finally:
                if not is_better:
                    self._put(questions.CHECKS, first)
        for line in (*findings, *(tested.totals() if tested.counts else ())):
            self._progress(line)

    def _mutate(self) -> tuple[list[str], MutationTesting]:
        tested = MutationTesting()
        found = running_findings(self._dir, "auto", lambda _: None, tested)
        return [one.text for one in found], tested

    def _files_of(self, plan: Mapping[str, Any]) -> dict[str, str]:
        files = {}
        if not self._checks:
            files[questions.CHECKS] = questions.checks_file(plan)
        if not self._has_flags:
            files[questions.FLAGS] = questions.as_json(dict.fromkeys(plan["capabilities"], 1))
        if not self._settings.get("domain"):
            name = self._settings_file.name if self._settings_file else "task.yaml"
            files[name] = self._with_domain(plan["domain"])
        return files

    def _with_domain(self, domain: str) -> str:
        """One more line keeps the author's comments, where the file's style allows it."""
        before = read_text(self._settings_file).rstrip("\n") if self._settings_file else ""
        appended = f"{before}\ndomain: {domain}\n".lstrip("\n")
        with suppress(yaml.YAMLError):
            if "domain" not in self._settings and yaml.safe_load(appended):
                return appended
        return yaml.safe_dump(
            {**self._settings, "domain": domain}, allow_unicode=True, sort_keys=False
        )

    def _try_plan(self, plan: dict[str, Any]) -> None:
        artifacts = _artifacts(plan)
        if len(artifacts) > _MOST_ARTIFACTS:
            raise ValueError(f"name {_MOST_ARTIFACTS} artifacts at most.")
        if wrong := [
            one for one in artifacts if not one.startswith(("run_outputs/", "run_workspace/"))
        ]:
            raise ValueError(f"the artifact {wrong[0]} is not in run_outputs/ or run_workspace/.")
        self._try(self._files_of(plan))

    def _try_rubric(self, files: Mapping[str, str], artifact: str, rubric: dict[str, Any]) -> None:
        self._try({**files, **questions.rubric_files({artifact: rubric})})

    def _try(self, files: Mapping[str, str]) -> None:
        """Load a stand-in for the task: these files, and links to its others."""
        with Scratch() as staged:
            for name, text in files.items():
                write_atomically(staged / name, text.encode(errors="replace"))
            _link_rest(self._dir, staged)
            try:
                task = load_task(staged)
                warnings = list(task.warnings)
                if questions.CHECKS in files:
                    warnings += validate_checks(task, pytest_agentbench_check_types())
            except TaskError as error:
                raise ValueError(str(error).replace(f"{staged}/", "")) from None
        ours = [name for name in files if name.startswith("evaluator/")]
        if complaints := [one for one in warnings if any(name in one for name in ours)]:
            raise ValueError(" ".join(complaints).replace(f"{staged}/", ""))


def _artifacts(plan: Mapping[str, Any]) -> list[str]:
    return list(dict.fromkeys(map(task_path, plan["artifacts"])))


def _link_rest(source: Path, staged: Path) -> None:
    for entry in source.iterdir():
        if (staged / entry.name).is_dir():
            _link_rest(entry, staged / entry.name)
        elif not (staged / entry.name).exists():
            (staged / entry.name).symlink_to(entry)
