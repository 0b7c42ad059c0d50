import shutil

import pytest

from pytest_agentbench.testing import ScriptedModel, verdict
from tests.support.projects import ANSWER, EXISTS, rubric_files, write


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("extra", [[], ["-n2"]], ids=["alone", "xdist"])
def test_saved_files_get_new_checks_and_a_judge(project, tmp_path_factory, extra):
    data = tmp_path_factory.mktemp("data")
    solve = "echo 43 >/outputs/a.txt; exit 1"
    strict = project.task("strict", solve, files=rubric_files(), under=data)
    buggy = project.task(
        "buggy", files={"evaluator/checks.py": "def check_it(trial): 1 / 0"}, under=data
    )
    first = project.run("--agent=oracle", "--bench-repeats=2", data).expect(failed=2, errors=2)
    before = snapshot(first.path)

    fixed = {**ANSWER, "args": {**ANSWER["args"], "keywords": ["43"]}}
    write(strict / "evaluator/checks.yaml", {"checks": [EXISTS, fixed]})
    write(strict / "instruction.md", "Write 43.")
    (buggy / "evaluator/checks.py").unlink()
    project.task("never-ran", under=data)
    for task in (strict, buggy):
        shutil.rmtree(task / "solution")
    with ScriptedModel(lambda request: verdict(request, 2)) as model:
        project.use(model)
        arguments = f"--bench-regrade={first.path}", "--bench-judge=openai/j", *extra
        second = project.run(*arguments).expect(passed=4)
        third = project.run(*arguments, "-k", "strict and r1").expect(passed=1)
    assert len(model.requests) == 1, "the same content is paid for once"
    assert snapshot(first.path) == before
    trial = second.trials["strict"]
    assert (trial["status"], trial["partial"], trial["final"]) == ("agent_failed", 1, 0.65)
    assert trial["seconds"] == first.trials["strict"]["seconds"]
    assert (second.trials["buggy"]["status"], second.trials["buggy"]["final"]) == ("finished", 1)
    assert "instruction has changed" in second.output
    assert "3 saved trials not regraded" in third.output


def test_what_is_not_a_run_is_a_usage_error(project):
    project.task("one")
    run = project.run("--bench-regrade=benchmark_tasks")
    assert run.status == 4
    assert "is not a run" in run.output
