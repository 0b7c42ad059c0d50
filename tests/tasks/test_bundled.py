"""What the docs say of the bundled suite. Other tests validate each task and run the oracle."""

import re

import pytest

from pytest_agentbench import load_task
from pytest_agentbench.authoring.stats import _SCENARIOS
from tests.support.projects import BUNDLED, REPOSITORY


@pytest.mark.parametrize("folder", BUNDLED, ids=lambda one: one.name)
def test_a_task_is_small_and_has_anchored_rubrics_and_a_wrong_solution(folder):
    task = load_task(folder)
    assert {len(one.levels) for rubric in task.rubrics for one in rubric.criteria} == {5}
    assert list(task.solution_dir.glob("wrong/*.sh"))
    files = (one for one in folder.rglob("*") if one.is_file() and one.suffix != ".pyc")
    assert (
        sum(one.stat().st_size for one in files) < (1024 if "hard" in task.keywords else 300) * 1024
    )


def test_the_suite_has_the_papers_range():
    tasks = list(map(load_task, BUNDLED))
    flags = [set(task.capabilities) for task in tasks]
    assert (len(set().union(*flags)), len({task.domain for task in tasks})) == (17, 6)
    spans = [sum(bool(one & group) for group in _SCENARIOS.values()) for one in flags]
    assert sum(span >= 2 for span in spans) >= 0.8 * len(tasks)
    assert sum(span >= 3 for span in spans) >= len(tasks) / 3
    tags = [set(task.keywords) for task in tasks]
    assert sum(bool(one & {"chat-history", "user-profile"}) for one in tags) >= len(tasks) / 3
    assert sum("chinese" in one for one in tags) >= 5


def test_the_docs_list_every_task():
    listed = re.findall(
        r"(?m)^\| `([\w-]+)` \| [A-Z].*\|.*\|$",
        (REPOSITORY / "docs/reference/bundled-tasks.md").read_text("utf-8"),
    )
    assert sorted(listed) == [task.name for task in BUNDLED]


def test_doing_nothing_passes_no_check(project):
    run = project.run("--agent=noop", *BUNDLED).expect(failed=len(BUNDLED))
    assert {check["status"] for one in run.summary["trials"] for check in one["checks"]} == {
        "failed"
    }
