import shutil

import pytest

from pytest_agentbench.results.spending import spent
from pytest_agentbench.testing import Failure, ScriptedModel, verdict
from tests.support.projects import rubric_files, write
from tests.support.react import CALL_COST, SOLVES, configure


@pytest.mark.parametrize("extra", [[], ["-n1"]], ids=["alone", "xdist"])
def test_the_cost_limit_stops_a_run_that_can_be_resumed(project, extra):
    for name in ("a-in", "b-in", "c-in", "d-in", "e-out"):
        project.task(name)
    with ScriptedModel(SOLVES) as model:
        configure(project, model, "anthropic")
        limit = f"--bench-run-cost={3 * CALL_COST}"
        first = project.run("--agent=react", "--model=m", limit, "-k", "not out", *extra)
        first.expect(passed=2, skipped=2)
        assert (first.status, first.summary["not_run"]) == (2, 2)
        assert "--bench-resume=" in first.output
        before = first.trials["a-in"]
        project.resume(first, f"--bench-run-cost={5 * CALL_COST}", *extra).expect(
            passed=3, skipped=1
        )
        last = project.resume(first, *extra).expect(passed=4)
    assert (last.status, last.summary["not_run"], last.suite.get("tests")) == (0, 0, "4")
    assert last.trials["a-in"] == before
    assert len(model.requests) == 8


def test_only_errored_trials_and_judgements_are_done_again(project):
    project.task("judged", files={**rubric_files(), "instruction.md": "judged"})
    project.task("refused", files={"instruction.md": "refused"})
    broken = True

    def script(request):
        if broken and (not request.tools or request.text.endswith("refused\n")):
            return Failure(404)
        return SOLVES[request.turn] if request.tools else verdict(request, 4)

    with ScriptedModel(script) as model:
        configure(project, model, more='judge = "m"')
        first = project.run("--agent=react", "--model=m", "--bench-repeats=2").expect(errors=4)
        broken, asked = False, len(model.requests)
        again = project.resume(first).expect(passed=4)
    assert (again.status, again.summary["configs"][0]["final"]) == (0, 1)
    assert len(model.requests) - asked == 2 * 2 + 1


def test_the_judge_counts_toward_the_cost_limit(project):
    project.task("judged", files=rubric_files())
    project.task("later", solve="true")
    with ScriptedModel(lambda request: verdict(request, 4)) as model:
        configure(project, model, more='judge = "m"')
        run = project.run("--agent=oracle", "-k", "judged").expect(passed=1)
        assert (run.trial["judge_calls"], spent(run.path)) == (1, run.trial["judge_cost"])
        limit = f"--bench-run-cost={run.trial['judge_cost']}"
        project.resume(run, limit, "-k", "later").expect(skipped=1)


def test_a_changed_configuration_is_refused(project):
    task = project.task("one")
    project.write("dist/run", "echo 42 >/outputs/a.txt")
    project.write("agentbench.toml", '[agents.mine]\nfiles = "dist"\ncommand = "bash /agent/run"')
    first = project.run("--agent=mine", "--bench-faults=off").expect(passed=1)

    def refusal(*arguments):
        run = project.resume(first, *arguments)
        assert run.status == 4
        return run.output

    project.resume(first, "--agent=mine", "--bench-faults=off").expect(passed=1)
    assert "--bench-faults off, not on" in refusal("--bench-faults=on")
    assert "--bench-agent mine, not noop" in refusal("--agent=noop")
    write(task / "instruction.md", "Another.")
    assert "task 'one' has changed" in refusal()
    project.write("dist/run", "true")
    assert "agent 'mine' has changed" in refusal()


def test_a_resume_of_a_part_still_counts_the_rest_as_not_run(project):
    project.task("first", solve="true")
    for name in ("second", "third"):
        project.task(name)
    run = project.run("--agent=oracle", "-x").expect(failed=1)
    assert project.resume(run, "-k", "second").expect(passed=1).summary["not_run"] == 1
    assert project.resume(run).expect(passed=2, failed=1).summary["not_run"] == 0


def test_a_resume_that_cannot_start_leaves_the_summary(project):
    project.task("first", solve="true")
    project.task("second")
    run = project.run("--agent=oracle", "-x").expect(failed=1)
    before = run.summary
    assert project.resume(run, "--tx=popen//python=./absent").status == 4
    assert run.summary == before


def test_a_deleted_task_that_never_ran_keeps_a_resumed_run_from_passing_the_gate(project):
    project.task("a", solve="true")
    gone = project.task("b")
    first = project.run("--agent=oracle", "-x", "benchmark_tasks/a", gone).expect(failed=1)
    shutil.rmtree(gone)
    again = project.resume(first, "--bench-fail-under=0")
    assert "Gate failed: 1 trial did not run" in again.output
