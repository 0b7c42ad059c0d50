"""--bench-shard and `agentbench merge`, through real pytest runs."""

import json
import shutil
from xml.etree import ElementTree

import pytest

from pytest_agentbench.cli import main
from pytest_agentbench.testing import ScriptedModel, verdict
from tests.support.projects import rubric_files

WRONG = "echo 41 >/outputs/a.txt"
GATE = "--bench-fail-under=0"


@pytest.fixture
def merge(project, capsys):
    """Returns the exit status, the output and the merged summary, if one was written."""

    def merge(*args):
        shutil.rmtree(out := project.root / "merged", ignore_errors=True)
        capsys.readouterr()
        status = main(["merge", f"--out={out}", *(str(getattr(one, "path", one)) for one in args)])
        summary = json.loads((out / "summary.json").read_bytes()) if out.exists() else None
        return status, "".join(capsys.readouterr()), summary

    return merge


def shard(project, which, *args):
    return project.run("--agent=oracle", f"--bench-shard={which}", *args)


def scores(summary):
    names = "path", "status", "checks", "complete", "partial", "judge", "final", "seeds"
    return [[trial[name] for name in names] for trial in summary["trials"]]


def test_merged_shards_have_the_scores_and_the_verdict_of_the_whole_run(project, merge):
    names = "a-one", "b-two", "c-three", "d-unwanted", "e-four"
    for name in names:
        project.task(name, files=rubric_files() | {"workspace_seed/notes.txt": "Some notes."})
    project.write("agentbench.toml", '[agents.mine]\ncommand = "echo 42 >/outputs/a.txt"')
    options = ["--agent=mine", "--bench-repeats=2", "-k", "not unwanted", "--bench-judge=openai/j"]
    with ScriptedModel(lambda request: verdict(request, 3)) as judge:
        project.use(judge)
        baseline = project.run(*options).expect(passed=8)
        project.write("agentbench.toml", f'[agents.mine]\ncommand = "{WRONG}"')
        options += [f"--bench-baseline={baseline.path}", "--bench-gate=strict"]
        whole = project.run(*options)
        shards = [
            project.run(*options, f"--bench-shard={number}/3", *workers)
            for number, workers in ((1, ["-n2"]), (2, []), (3, []))
        ]
    assert [sorted(one.trials) for one in shards] == [["a-one", "e-four"], ["b-two"], ["c-three"]]
    for one in shards:
        assert (one.status, one.summary["gate"]) == (0, None) and "gives no verdict" in one.output

    status, output, summary = merge(*reversed(shards), "--junitxml=merged.xml")
    assert status == whole.status == 1 and "Gate failed: " in output
    assert scores(summary) == scores(whole.summary) and summary["trials"][0]["judge"] == 0.75
    for key in ("gate", "not_run", "tasks_left_out", "rankings"):
        assert summary[key] == whole.summary[key]
    for key in ("partial", "final", "intervals", "pass_all_k"):
        assert summary["configs"][0][key] == whole.summary["configs"][0][key]
    merged = project.root / "merged"
    assert "Gate failed" in (merged / "summary.md").read_text()
    assert (merged / "report.html").is_file()
    assert (merged / summary["trials"][0]["path"] / "outputs/a.txt").read_text() == "41\n"
    suite = ElementTree.parse("merged.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["9", "1", "8"]
    assert merge(*shards, f"--baseline={whole.path}")[0] == 0
    assert merge(*shards, f"--baseline={whole.path}", "--fail-under=0.9")[0] == 1


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_an_empty_shard_passes_but_an_empty_selection_does_not(project, merge, workers):
    project.task("one")
    project.task(".hidden")
    full, empty = (shard(project, which, workers) for which in ("1/2", "2/2"))
    assert (full.status, empty.status) == (0, 0)
    (empty.path / "trials").rmdir()  # As an artifact store does.
    status, _, summary = merge(full, empty)
    assert (status, summary["gate"], len(summary["trials"])) == (0, None, 1)
    assert list(summary["tasks_left_out"]) == ["benchmark_tasks/.hidden"]
    status, output, _ = merge(empty)
    assert status == 1 and "shard 1/2 is missing; no trial ran" in output
    assert shard(project, "1/1", "-ktypo", workers).status == 5


def test_less_than_the_whole_run_fails_until_it_is_finished(project, merge):
    project.task("a", solve=WRONG)
    for name in "bcd":
        project.task(name)
    first, second = shard(project, "1/2", "-x"), shard(project, "2/2")
    status, output, summary = merge(first, second, "--fail-under=0")
    assert (status, summary["not_run"]) == (1, 1) and "shard 1/2 is unfinished" in output

    assert (
        "began without b" in project.resume(first, "-k", "not a or b", "benchmark_tasks/b").output
    )
    project.resume(first).expect(failed=1, passed=1)
    assert merge(first, second, "--fail-under=0")[0] == 0
    status, output, _ = merge(first, second)
    assert status == 1 and "checks failed: answer" in output

    status, output, summary = merge(second)
    assert (status, summary["not_run"]) == (1, 2) and "Gate failed: shard 1/2 is missing" in output
    resumed = project.pytester.runpytest_subprocess("--bench-resume=merged")
    resumed.assert_outcomes(passed=3, failed=1)

    shutil.rmtree(second.file("", "b"))
    status, output, _ = merge(first, second, "--fail-under=0")
    assert status == 1 and "shard 2/2 has lost 1 trial" in output


def test_a_killed_shard_is_unfinished(project, merge):
    project.task("a")
    project.task("b")
    first = shard(project, "1/2", GATE)
    project.write("conftest.py", "import os\ndef pytest_runtest_teardown(): os._exit(9)")
    status, output, summary = merge(first, shard(project, "2/2", GATE))
    assert (status, len(summary["trials"])) == (1, 2) and "shard 2/2 is unfinished" in output


def test_shards_of_different_runs_are_refused(project, merge):
    for name in ("a", "b", "extra"):
        project.task(name)

    def run(which, *args, answer=42):
        project.write("agent/answer", str(answer))
        table = '[agents.mine]\nfiles = "agent"\ncommand = "cp /agent/answer /outputs/a.txt"'
        project.write("agentbench.toml", table)
        return project.run("--agent=mine", *[f"--bench-shard={which}"] * bool(which), *args)

    first = run("1/2")
    others = {
        "are both shard 1/2": first,
        "has no run.json": project.root / "nowhere",
        "was run without --bench-shard": run(None, "-kextra"),
        "one is of 2 shards, and the other of 3": run("2/3"),
        "--bench-seed is unset in one and 7 in the other": run("2/2", "--bench-seed=7"),
        "--bench-fail-under is unset in one and 0.0": run("2/2", GATE),
        "selected other tasks (extra)": run("2/2", "-knot extra"),
        "the agent was ": run("2/2", answer=421),
    }
    project.task("a", solve=WRONG)
    others["other versions of the tasks (a)"] = run("2/2")
    for cause, other in others.items():
        status, output, summary = merge(first, other)
        assert (status, summary) == (4, None) and cause in output, output


def test_other_tests_run_once_and_a_skipped_task_is_no_gap(project, merge):
    project.task("a")
    project.task("b")
    project.write("test_plain.py", "def test_plain(): pass")
    project.write(
        "conftest.py",
        """
        import pytest

        def pytest_itemcollected(item):
            if item.name == "b":
                item.add_marker(pytest.mark.skip("not today"))
        """,
    )
    first = shard(project, "1/2", ".", GATE).expect(passed=2)
    second = shard(project, "2/2", ".", GATE).expect(skipped=1)
    status, output, _ = merge(first, second)
    assert status == 0 and "Gate passed, with 1 task left out" in output

    project.write("test_plain.py", "def test_plain(): assert False")
    status, output, _ = merge(shard(project, "1/2", ".", GATE), second)
    assert status == 1 and "test_plain.py::test_plain failed in shard 1/2" in output


@pytest.mark.parametrize("text", ["0/2", "3/2", "2", "a/b"])
def test_a_bad_shard_is_a_usage_error(project, text):
    run = shard(project, text)
    assert run.status == 4 and "Write I/N" in run.output
