"""A run that the first release stored, as git keeps it: in another place, with no empty folders."""

import base64
import json
import re
import shutil
import zlib

import pytest

from pytest_agentbench.cli import main
from pytest_agentbench.testing import ScriptedModel
from tests.released.store_run import PROJECT, point_at, script
from tests.support.projects import Run

FINISHED = json.loads((PROJECT / "finished.json").read_text())
STORED = json.loads((PROJECT / "stored/summary.json").read_text())
GRADE = "status", "checks", "complete", "partial", "tokens", "distractors", "task_digest", "seeds"
JUDGED = *GRADE, "judge", "final", "cost"


@pytest.fixture
def stored(project):
    shutil.copytree(PROJECT, project.root, dirs_exist_ok=True)
    return Run(None, project.root / "stored")


@pytest.fixture
def model(project):
    with ScriptedModel(script) as model:
        project.use(model)
        point_at(model, project.root)
        yield model


def as_released(now, before):
    """Without the fields that were added since, at any depth."""
    if isinstance(before, dict):
        return {name: as_released(now[name], one) for name, one in before.items()}
    if isinstance(before, list):
        return [as_released(*pair) for pair in zip(now, before, strict=True)]
    return now


def only(summary, fields):
    return {one["task"]: {name: one[name] for name in fields} for one in summary["trials"]}


def test_a_resume_ends_as_it_did_in_the_release_and_passes_the_gate(project, stored, model):
    run = project.resume(stored, "--bench-baseline=finished.json").expect(passed=3, xfailed=1)
    assert (run.status, run.summary["not_run"]) == (0, 0), run.output
    assert only(run.summary, JUDGED) == only(FINISHED, JUDGED)
    (means,), (released,) = run.summary["configs"], FINISHED["configs"]
    assert {name: means[name] for name in released} == released
    assert len(model.requests) == 4, "two calls each, for the error and the trial not run"
    for before in STORED["trials"][1:]:
        assert as_released(run.trials[before["task"]], before) == before


def test_a_regrade_gives_the_same_scores(project, stored, model):
    run = project.run("--bench-regrade=stored").expect(passed=1, failed=1, errors=1)
    assert only(run.summary, JUDGED) == only(STORED, JUDGED)
    assert [request.tools for request in model.requests] == [[]]


def test_a_replay_needs_no_model_and_its_gate_sees_a_changed_outcome(project, stored):
    options = "--bench-replay=stored", "--bench-baseline=stored", "-k", "judged or failed"
    run = project.run(*options).expect(passed=1, xfailed=1)
    assert run.status == 0, run.output
    assert only(run.summary, GRADE) == only({"trials": STORED["trials"][1:]}, GRADE)

    project.write(
        "conftest.py",
        """
        import pytest

        @pytest.fixture
        def sandbox(sandbox):
            sandbox.run("mkdir /outputs/a.txt")
            return sandbox
        """,
    )
    worse = project.run(*options)
    assert (worse.status, worse.summary["gate"]["passed"]) == (1, False)
    assert [one["status"] for one in worse.trials.values()] == ["finished"] * 2


def test_a_report_shows_its_trials_and_their_conversations(stored):
    assert main(["report", "stored"]) == 0
    page = (stored.path.parent / "report.html").read_text()
    # The page holds each trial's details packed.
    for packed in re.findall(r"\beA[\w+/]{100,}=*", page):
        page += zlib.decompress(base64.b64decode(packed)).decode()
    for text in ("a-error", "HTTP 404", "0.825", "Scripted.", "echo 41", "Six sevens."):
        assert text in page
    assert stored.summary == STORED


def test_it_compares_with_a_summary_of_the_release(stored, capsys):
    assert main(["compare", "--json", "finished.json", "stored"]) == 0
    (compared,) = json.loads(capsys.readouterr().out)["configs"]
    assert (compared["baseline"], compared["current"]) == (0.6625, 0.6625)
    assert compared["set_aside"].keys() == {"a-error", "d-not-run"}
