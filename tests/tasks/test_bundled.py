"""The bundled tasks' solutions, run outside a sandbox and graded by the real checks."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_agentbench.artifacts.builtin import pytest_agentbench_readers as readers
from pytest_agentbench.artifacts.library import Library
from pytest_agentbench.checks.builtin import pytest_agentbench_check_types as check_types
from pytest_agentbench.checks.runner import run_checks, validate_checks
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.core.files import bundled
from pytest_agentbench.results.files import TrialFiles
from pytest_agentbench.tasks.discovery import is_task
from pytest_agentbench.tasks.loader import load_task


@pytest.fixture(
    params=sorted(filter(is_task, bundled("benchmark_tasks").iterdir())), ids=lambda one: one.name
)
def task(request):
    return load_task(request.param)


def grade(task, script, folder):
    shutil.copytree(task.seed_dir, folder / "workspace")
    if task.chat_history:
        shutil.copy(task.chat_history, folder / "workspace")
    (folder / "outputs").mkdir()
    if script:
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        command = ["bash", script, "--outputs", folder / "outputs"]
        subprocess.run(command, cwd=folder / "workspace", env={"PATH": path}, check=True)
    trial = Trial(task, TrialFiles(task.path, folder), Library(readers()))
    return run_checks(task, trial, check_types())


def test_the_task_is_clean_and_has_anchored_rubrics(task):
    assert [*task.warnings, *validate_checks(task, check_types())] == []
    assert {len(one.levels) for rubric in task.rubrics for one in rubric.criteria} == {5}


def test_the_solution_passes_every_check(task, tmp_path):
    results = grade(task, task.solution_dir / "solve.sh", tmp_path)
    assert [result for result in results if result.status != "passed"] == []
    files = TrialFiles(task.path, tmp_path)
    assert all(files.find(rubric.output_file) for rubric in task.rubrics)


def test_doing_nothing_passes_no_check(task, tmp_path):
    assert {result.status for result in grade(task, None, tmp_path)} == {"failed"}


def test_every_wrong_solution_is_caught(task, tmp_path):
    scripts = sorted(task.solution_dir.glob("wrong/*.sh"))
    assert scripts
    for script in scripts:
        statuses = {result.status for result in grade(task, script, tmp_path / script.stem)}
        assert "failed" in statuses and "error" not in statuses, script.name
