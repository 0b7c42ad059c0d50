"""Runs whose files are damaged, and runs that the first release stored."""

import json
import shutil

import pytest

from pytest_agentbench.cli import main
from pytest_agentbench.results.past import read_records
from pytest_agentbench.results.spending import spent
from pytest_agentbench.testing import ScriptedModel
from tests.support.first_release import as_released, commit_all, refresh_index
from tests.support.projects import write
from tests.support.react import CALL_COST, SOLVES, configure
from tests.support.stored_runs import failing, store_run


@pytest.fixture
def call(capsys):
    def call(*arguments):
        capsys.readouterr()
        return main([*map(str, arguments)]), "".join(capsys.readouterr())

    return call


def cut(file, size):
    file.write_bytes(file.read_bytes()[:size])


def test_the_rest_of_a_damaged_run_goes_on(project, call):
    for name in ("cut", "em pty", "sound", "tape"):
        project.task(name)
    with ScriptedModel(SOLVES) as model:
        configure(project, model, "anthropic")
        run = project.run("--agent=react", "--model=m").expect(passed=4)
        whole = shutil.copytree(run.path, project.root / "whole")
        damaged = [run.file("trial.json", name) for name in ("cut", "em pty")]
        cut(damaged[0], 200)
        cut(damaged[1], 0)
        cut(run.file("recording.jsonl.gz", "tape"), 50)
        restorable = shutil.copytree(run.path, project.root / "restorable")
        cut(run.path / "summary.json", 100)
        write(run.path / "spent.txt", "0.001\n\0\0\nnan\n")
        write(run.path / "planned.txt", "")

        for command in (["report", "--format=markdown"], ["diagnose"], ["report"]):
            status, text = call(*command, run.path)
            assert status == 0
            assert all(str(file) in text for file in damaged)
        assert "over 2 of 4 trials" in call("report", "--format=markdown", run.path)[1]
        for pair in ((whole, run.path), (run.path / "summary.json", whole)):
            status, text = call("compare", *pair)
            assert (status, "2 damaged trials" in text) == (4, True)
        assert call("compare", whole, restorable)[0] == 0

        project.run(f"--bench-replay={run.path}").expect(passed=1, errors=3)
        gated = project.run(f"--bench-regrade={run.path}", "--bench-fail-under=0.5", "-n1")
        assert gated.expect(passed=2, errors=2).status == 1
        gated = project.run(f"--bench-regrade={restorable}", f"--bench-baseline={run.path}")
        assert (gated.expect(passed=4).status, "2 damaged trials" in gated.output) == (1, True)

        assert len(model.requests) == 8
        part = project.resume(run, "-k", "cut", "--bench-run-cost=9").expect(passed=1)
        assert all(name in part.output for name in ("spent.txt", "planned.txt", str(damaged[1])))
        assert spent(run.path) == pytest.approx(6 * CALL_COST)
        assert project.resume(run).expect(passed=4).status == 0
        assert len(model.requests) == 12
        run.path = restorable
        assert "Its copy in summary.json is used" in project.resume(run).expect(passed=4).output
        assert len(model.requests) == 12


@pytest.mark.parametrize(
    "change",
    [
        *({"partial": value} for value in ("1", None, 7, float("nan"))),
        *({"status": "fine"}, {"checks": [{"id": 1, "status": "passed"}]}, {"tokens": []}),
        *({"repeat": "1"}, {"format": None}, {"task_files": {"a": "?"}}, {"notes": "x"}),
    ],
    ids=str,
)
def test_json_that_is_not_a_record_counts_as_an_error(tmp_path, change):
    run = store_run(tmp_path, failing("a"), failing("b"))
    (run / "summary.json").unlink()
    file = run / "trials/a/trial.json"
    write(file, json.loads(file.read_bytes()) | change)
    assert [(one.task, one.status) for one in read_records(run)] == [
        ("a", "error"),
        ("b", "finished"),
    ]


def test_a_summary_cut_anywhere_never_passes_for_a_smaller_run(tmp_path, call):
    run = store_run(tmp_path / "run", *(failing(name) for name in "abc"))
    text, file = (run / "summary.json").read_bytes(), tmp_path / "baseline.json"
    end = text.index(b'], "configs"')
    for size in range(0, len(text), 41):
        file.write_bytes(text[:size])
        status, output = call("compare", file, run)
        assert (status, str(file) in output) == (0 if size > end else 4, True)
        assert ("no regression" in output or "too few" in output) == (size > end / 3 + 30)


def test_released_runs_match_their_tasks_and_real_changes_are_named(project, call):
    files = {"workspace_seed/a.txt": "a", "workspace_seed/~$meant.docx": "x"}
    repository, plain = (project.task(name, files=files) for name in ("repository", "plain"))
    commit_all(repository / "workspace_seed")
    old = project.run("--agent=oracle").expect(passed=2)
    as_released(old.path, project.root)
    write(plain / "evaluator/.checks.yaml.swp", "x")
    refresh_index(repository / "workspace_seed")

    new = project.run("--agent=oracle", f"--bench-baseline={old.path}").expect(passed=2)
    assert new.summary["gate"]["comparison"]["configs"][0]["tasks"] == 2
    assert json.loads(call("compare", old.path, new.path, "--json")[1])["configs"][0]["tasks"] == 2
    resumed = project.resume(old).expect(passed=2)
    assert "changed" not in resumed.output

    write(plain / "workspace_seed/a.txt", "b")
    named = "plain (workspace_seed/a.txt)"
    refused = project.run("--agent=oracle", f"--bench-baseline={new.path}", "-k", "plain")
    assert (refused.status, named in refused.output) == (4, True)
    later = project.run("--agent=oracle")
    assert named in call("compare", new.path / "summary.json", later.path)[1]
