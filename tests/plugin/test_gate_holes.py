"""What the gate must never let through unnamed."""

import json

import pytest

from pytest_agentbench.cli import main
from tests.support.own_agents import check
from tests.support.projects import ANSWER

SAFE = check("safe", "file_not_exist", file="run_outputs/leak")
IN_PYTHON = """
    from pytest_agentbench import required

    @required
    def check_safe(trial):
        assert not trial.exists("run_outputs/leak")
"""


def agent(project, leaks):
    command = "echo 42 >/outputs/a.txt" + "; test ! -e risky || touch /outputs/leak" * leaks
    project.write("agentbench.toml", f'[agents.mine]\ncommand = "{command}"')


@pytest.mark.parametrize("in_python", [False, True])
def test_a_required_check_fails_either_gate_and_changes_no_score(project, capsys, in_python):
    files = {
        "workspace_seed/risky": "",
        **({"evaluator/checks.py": IN_PYTHON} if in_python else {}),
    }
    project.task(
        "one", checks=[ANSWER] + [SAFE | {"required": True}] * (not in_python), files=files
    )
    agent(project, leaks=True)
    named = f"required check {'check_' * in_python}safe of one failed in 1 trial"
    first = project.run("--agent=mine", "--bench-fail-under=0.1")
    second = project.run("--agent=mine", f"--bench-baseline={first.path}")
    for run in (first, second):
        assert (run.status, run.trial["partial"]) == (1, 0.5)
        assert f"Gate failed: {named}" in run.output and "warning" not in run.output
        assert named in run.case("gate").find("failure").get("message")
    assert main(["compare", str(first.path), str(second.path)]) == 1
    assert f"Failed: {named}." in capsys.readouterr().out
    agent(project, leaks=False)
    assert project.run("--agent=mine", "--bench-fail-under=0.1").status == 0


def test_what_went_from_always_passing_to_always_failing_is_named(project):
    guards = [SAFE | {"id": f"safe_{number}"} for number in range(12)]
    project.task("one", checks=[ANSWER, *guards], files={"workspace_seed/risky": ""})
    project.task("two")
    agent(project, leaks=False)
    baseline = project.run("--agent=mine").path
    agent(project, leaks=True)
    usual = project.run("--agent=mine", f"--bench-baseline={baseline}")
    strict = project.run("--agent=mine", f"--bench-baseline={baseline}", "--bench-gate=strict")
    assert (usual.status, strict.status) == (0, 1)
    assert "Gate passed, but what always passed now always fails (one, one: safe_0," in usual.output
    assert "Gate failed: what always passed now always fails" in strict.output
    assert "    one: safe_11 (expected" in usual.output
    assert "one: safe\\_11" in (usual.path / "summary.md").read_text()
    (compared,) = usual.summary["gate"]["comparison"]["configs"]
    assert [one["check"] for one in compared["broken"]] == [None, *(one["id"] for one in guards)]
    runs = str(baseline), str(usual.path)
    assert (main(["compare", *runs]), main(["compare", "--strict", *runs])) == (0, 1)
    assert "Add --bench-baseline" in project.run("--agent=mine", "--bench-gate=strict").output


def test_a_run_says_which_configuration_is_best(project, capsys):
    for number in range(6):
        project.task(f"task{number}")
    run = project.run("--agent=oracle,noop")
    said = (
        "Best: oracle / normal, 1.0000 ahead of noop / normal (final score over 6 tasks). "
        "That is beyond chance (p = 0.0312, and at most 0.05 counts)."
    )
    capsys.readouterr()
    assert main(["compare", str(run.path)]) == 0
    files = [(run.path / name).read_text() for name in ("summary.md", "report.html")]
    assert [said in text for text in (run.output, capsys.readouterr().out, *files)] == [True] * 4
    assert main(["compare", "--json", str(run.path)]) == 0
    assert json.loads(capsys.readouterr().out)["rankings"] == run.summary["rankings"]
