import shutil
import time

from pytest_agentbench.testing import Reply, ScriptedModel
from tests.support.projects import rubric_files, write
from tests.support.react import SOLVES, bash, configure


def record(project, script, *arguments, more=""):
    with ScriptedModel(script) as model:
        configure(project, model, more=more)
        run = project.run("--model=m", *arguments)
    project.monkeypatch.delenv("M_KEY")
    return run


def test_a_committed_run_replays_with_no_key_model_or_judge(project):
    task = project.task("one", files=rubric_files())
    project.task("other")
    first = record(project, SOLVES, "--agent=react", "-k", "one", "--bench-repeats=2").expect(
        passed=2
    )
    for name in ("outputs", "workspace", "logs"):
        for folder in first.path.glob(f"trials/*/{name}"):
            shutil.rmtree(folder)
    write(task / "instruction.md", "Write the answer to /outputs/a.txt, please.")
    project.write("agentbench.toml", 'judge = "opus"')
    again = project.run(f"--bench-replay={first.path}", "-n2").expect(passed=2)
    for before, after in zip(first.summary["trials"], again.summary["trials"], strict=True):
        assert (after["checks"], after["tokens"]) == (before["checks"], before["tokens"])
        assert (after["status"], after["cost"], after["judge"]) == ("finished", None, None)
        assert after["notes"], "the changed prompt is noted"
    missing = project.run(f"--bench-replay={first.path}", "benchmark_tasks/other").expect(errors=2)
    assert "has no recording of this trial" in missing.output


def test_asking_for_more_than_was_recorded_diverges_and_fails(project):
    project.task("one")
    first = record(project, SOLVES, "--agent=react", "--bench-max-tokens=1500")
    assert first.trial["status"] == "over_budget"
    assert project.run(f"--bench-replay={first.path}").trial["status"] == "over_budget"

    first = record(project, [SOLVES[0], bash("true")], "--agent=react", "--bench-max-tokens=1500")
    again = project.run(f"--bench-replay={first.path}", "--bench-max-tokens=9999").expect(failed=1)
    assert (again.trial["status"], again.trial["partial"]) == ("diverged", 1)
    assert f"diverged: {again.trial['reason'][:30]}" in again.output


def test_faults_follow_the_recorded_steps_and_not_the_clock(project):
    """Live, the second reply comes after the fault. In the replay it comes at once."""
    faults = {"startup_faults": [{"kind": "dns_fail", "duration_seconds": 6}]}
    project.task("one", files={"network_faults.yaml": faults, "web/a.example/index.html": "42"})
    fetch = bash("curl -s a.example >/outputs/a.txt; echo $? >>/outputs/statuses")

    def slow(request):
        time.sleep(6 if request.turn == 1 else 0)
        return [fetch, fetch, Reply("Done.")][request.turn]

    first = record(project, slow, "--agent=react").expect(passed=1)
    again = project.run(f"--bench-replay={first.path}").expect(passed=1)
    for run in (first, again):
        assert run.file("outputs/statuses").read_text() == "6\n0\n"
