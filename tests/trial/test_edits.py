"""Tasks that are edited while a run is under way."""

import shutil

import pytest

from pytest_agentbench.tasks.digest import task_digest
from pytest_agentbench.testing import ScriptedModel, verdict
from tests.support.projects import ANSWER, rubric_files, write

GOLD = """
def check_gold(trial):
    assert trial.text("run_outputs/a.txt").strip() == trial.text("evaluator/gold.txt")
"""
FILES = {"evaluator/checks.py": GOLD, "evaluator/gold.txt": "42", "workspace_seed/in.txt": "1"}
WANTS_43 = {"checks": [{**ANSWER, "args": {**ANSWER["args"], "keywords": ["43"]}}]}

# A task's name says when it is edited. The new files are in edits/NAME/.
EDITOR = """
import shutil
from pathlib import Path

import pytest

def edit(task, moment, repeat=1):
    if task.name.startswith(moment) and repeat == 1:
        shutil.copytree(task, f"before/{task.name}", symlinks=True)
        shutil.copytree(f"edits/{task.name}", task, dirs_exist_ok=True)
        if task.name.endswith("undone"):
            shutil.copytree(f"before/{task.name}", task, dirs_exist_ok=True)

@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_protocol(item):
    repeat = 2 if "r2" in item.name else 1
    edit(item.path.parent, "waiting", repeat)
    result = yield
    edit(item.path.parent, "between", repeat)
    return result

@pytest.fixture
def sandbox(sandbox, bench_task):
    edit(bench_task.path, "setup")
    return sandbox

@pytest.fixture
def agent(agent, bench_task):
    solve = agent.run
    def run(sandbox, job):
        with open("started.txt", "a") as log:
            print(bench_task.name, file=log)
        edit(bench_task.path, "running")
        return solve(sandbox, job)
    agent.run = run
    return agent
"""


def editable(project, name, edits, files=None):
    project.write("conftest.py", EDITOR)
    for path, content in edits.items():
        project.write(f"edits/{name}/{path}", content)
    return project.task(name, files=FILES | (files or {}))


def started(project):
    return sorted((project.root / "started.txt").read_text().split())


def undo(project, name):
    shutil.rmtree(project.root / "benchmark_tasks" / name)
    shutil.copytree(project.root / "before" / name, project.root / "benchmark_tasks" / name)


def checks_that(statements):
    head = "import sys\nfrom pathlib import Path\nhere = Path(__file__).parent\n"
    return {"evaluator/checks.py": f"{head}def check_it(trial):\n    {statements}\n"}


@pytest.mark.parametrize("extra", [[], ["-n2"]], ids=["alone", "xdist"])
def test_a_score_names_the_version_that_graded_it(project, extra):
    gold = {"evaluator/gold.txt": "43"}
    errors = {
        "running-gold": gold,
        "running-seed": {"workspace_seed/in.txt": "2"},
        "running-list": {"evaluator/checks.yaml": WANTS_43},
        "setup-instruction": {"instruction.md": "Write 43."},
    }
    for name, edits in errors.items():
        editable(project, name, edits)
    waiting = editable(project, "waiting", {"evaluator/checks.yaml": WANTS_43})
    editable(project, "running-undone", gold)
    junk = ["evaluator/.checks.py.swp", "instruction.md~", "workspace_seed/~$in.docx", ".DS_Store"]
    editable(project, "running-junk", dict.fromkeys(junk, "x"))
    (project.root / "benchmark_tasks/running-junk/workspace_seed/.#in.txt").symlink_to("me@host.1")
    editable(project, "checking", {}, checks_that("(here / 'gold.txt').write_text('43')"))
    once = (
        "gold, first = here / 'gold.txt', not Path('once').exists(); Path('once').touch(); "
        "first and gold.write_text('43'); seen = trial.text('evaluator/gold.txt'); "
        "first and gold.write_text('42'); assert seen == '42'"
    )
    editable(project, "checking-undone", {}, checks_that(once))
    digests = {task.name: task_digest(task) for task in waiting.parent.iterdir()}

    run = project.run("--agent=oracle", *extra).expect(passed=3, failed=1, errors=5)
    trials = run.trials
    assert (trials["waiting"]["partial"], trials["waiting"]["task_digest"]) == (
        0.5,
        task_digest(waiting),
    )
    for name in ("running-undone", "running-junk", "checking-undone"):
        assert (trials[name]["partial"], trials[name]["task_digest"]) == (1, digests[name])
    for name, (file,) in {**errors, "checking": gold}.items():
        assert (trials[name]["status"], trials[name]["partial"]) == ("error", None)
        assert f"({file})" in trials[name]["reason"]
    assert "setup-instruction" not in started(project)

    regraded = project.run(f"--bench-regrade={run.path}", "-k", "running-gold", *extra).trial
    assert regraded["partial"] == 2 / 3
    assert regraded["task_digest"] == task_digest(waiting.parent / "running-gold")

    before = started(project)
    undo(project, "running-list")
    again = project.resume(run, "-k", "running", *extra).trials
    assert started(project) == before
    assert (again["running-list"]["partial"], again["running-gold"]["partial"]) == (1, 2 / 3)
    assert "workspace_seed/in.txt" in again["running-seed"]["reason"]


@pytest.mark.parametrize("extra", [[], ["-n1"]], ids=["alone", "xdist"])
def test_repeats_share_a_version_and_a_resume_goes_on_without_the_changed_task(project, extra):
    seed = {f"workspace_seed/many/{number}.txt": "" for number in range(150)}
    editable(project, "between", {"workspace_seed/many/7.txt": "x"}, seed)
    editable(project, "other", {})
    arguments = "--agent=oracle", "--bench-repeats=2", "--bench-faults=off", "--maxfail=1"
    run = project.run(*arguments, *extra)
    assert "(workspace_seed/many/7.txt)" in run.output
    (project.root / "conftest.py").write_text(EDITOR.replace('"between"', '"never"'))

    resumed = project.resume(run, "--bench-fail-under=0.5", *extra).expect(passed=3, errors=1)
    assert resumed.status == 1
    assert "changed since the run began (workspace_seed/many/7.txt)" in resumed.output
    assert "graded before task 'between' changed" in resumed.output
    undo(project, "between")
    assert project.resume(run, *extra).expect(passed=4).status == 0
    assert started(project) == ["between", "between", "other", "other"]


def test_a_rerun_that_cannot_start_leaves_the_work_regradable(project):
    editable(project, "running", {"evaluator/gold.txt": "43"})
    run = project.run("--agent=oracle", "--reruns=1")
    assert (run.trial["status"], started(project)) == ("error", ["running"])
    assert project.run(f"--bench-regrade={run.path}").trial["partial"] == 2 / 3


def test_each_trial_imports_its_own_tasks_helpers(project):
    for name in ("a", "b"):
        check = f"sys.path.append(str(here)); import helper; assert helper.NAME == {name!r}"
        project.task(name, files={**checks_that(check), "evaluator/helper.py": f"NAME = {name!r}"})
    project.run("--agent=oracle").expect(passed=2)


def test_an_edit_that_the_judge_could_see_leaves_no_score(project):
    tasks = {
        name: project.task(
            name, files={**rubric_files(), "workspace_seed/in.txt": "1", "instruction.md": name}
        )
        for name in ("is-edited", "gets-a-swap-file")
    }
    edits = {"is-edited": "workspace_seed/in.txt", "gets-a-swap-file": "evaluator/.a.swp"}

    def judge(request):
        for name in [name for name in edits if name in request.text]:
            write(tasks[name] / edits.pop(name), "2")
        return verdict(request, 4)

    with ScriptedModel(judge) as model:
        project.use(model)
        run = project.run("--agent=oracle", "--bench-judge=openai/j")
        trial = run.trials["is-edited"]
        assert (run.status, trial["status"], trial["final"]) == (1, "error", None)
        assert "(workspace_seed/in.txt)" in trial["reason"]
        assert run.case("is-edited").find("error") is not None
        assert run.trials["gets-a-swap-file"]["final"] == 1
        write(tasks["is-edited"] / "workspace_seed/in.txt", "1")
        again = project.resume(run).trials["is-edited"]
    assert (again["final"], again["seconds"]) == (1, trial["seconds"])
