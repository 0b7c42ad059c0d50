import shutil

import pytest

from pytest_agentbench.cli import main
from pytest_agentbench.tasks.links import link_warnings
from pytest_agentbench.tasks.loader import load_task
from tests.support.projects import write

FILES = {
    "evaluator/gold.txt": "42",
    "data/in.txt": "input",
    "workspace_seed/own.txt": "own",
}
OUTSIDE, EVALUATOR, SOLUTION = "outside the task", "task's evaluator/", "task's solution/"


def linked_task(project, links):
    task = project.task("one", files=FILES)
    write(project.root / "host/private.txt", "private")
    write(project.root / "host/workspace_seed/a.txt", "a")
    for name, target in links.items():
        link = task / name
        link.parent.mkdir(parents=True, exist_ok=True)
        if link.is_dir():
            shutil.rmtree(link)
        link.unlink(missing_ok=True)
        link.symlink_to(target.format(host=project.root / "host", task=task))
    return task


@pytest.mark.parametrize(
    ("links", "expected"),
    [
        ({"workspace_seed/a": "own.txt", "workspace_seed/d/up": ".."}, {}),
        ({"workspace_seed/a": "{task}/data/in.txt", "workspace_seed/b": "../data"}, {}),
        ({"workspace_seed/a": "a", "evaluator/b": "{host}", "solution/c": "{host}"}, {}),
        ({"workspace_seed/d/e/a": "{host}/private.txt"}, {"workspace_seed/d/e/a": OUTSIDE}),
        ({"workspace_seed/a": "../evaluator/gold.txt"}, {"workspace_seed/a": EVALUATOR}),
        ({"workspace_seed/a": "../solution"}, {"workspace_seed/a": SOLUTION}),
        ({"workspace_seed/a": ".."}, {"workspace_seed/a": EVALUATOR}),
        (
            {"workspace_seed/a": "../data/b", "data/b": "../evaluator/gold.txt"},
            {"workspace_seed/a": EVALUATOR},
        ),
        (
            {"workspace_seed/a": "../evaluator/b", "evaluator/b": "../data/in.txt"},
            {"workspace_seed/a": EVALUATOR},
        ),
        (
            {"workspace_seed/a": "../data", "data/b": "{host}/private.txt"},
            {"workspace_seed/a/b": OUTSIDE},
        ),
        (
            {
                "workspace_seed": "{host}",
                "../../host/near": "private.txt",
                "../../host/back": "{task}/solution/solve.sh",
            },
            {"workspace_seed": OUTSIDE, "workspace_seed/back": SOLUTION},
        ),
        ({"instruction.md": "evaluator/gold.txt"}, {"instruction.md": EVALUATOR}),
        (
            {"session_chat_history.json": "{host}/private.txt"},
            {"session_chat_history.json": OUTSIDE},
        ),
        ({"web/a.example": "../evaluator"}, {"web/a.example": EVALUATOR}),
        (
            {"solution": "{host}", "workspace_seed/a": "{host}/private.txt"},
            {"workspace_seed/a": SOLUTION},
        ),
    ],
)
def test_which_links_are_warned_of(project, links, expected):
    task = linked_task(project, links)
    alias = project.root / "alias"
    alias.symlink_to(task)
    for path in (task, alias):
        found = dict(text.split(" is a link to ") for text in link_warnings(load_task(path)))
        assert found.keys() == {str(path / name) for name in expected}
        assert all(harm in found[str(path / name)] for name, harm in expected.items())


def test_a_seed_in_a_linked_folder_is_warned_of(project):
    task = linked_task(project, {"environment": "{host}"})
    shutil.rmtree(task / "workspace_seed")
    (text,) = link_warnings(load_task(task))
    assert text.startswith(f"{task}/environment is a link to {project.root}/host, ")


def test_the_run_warns_and_goes_on_as_before(project):
    task = linked_task(project, {"workspace_seed/a": "../evaluator/gold.txt"})
    write(task / "solution/solve.sh", "test ! -L a && cp a /outputs/a.txt")
    said = "workspace_seed/a is a link to ../evaluator/gold.txt"
    assert said in project.run("--agent=oracle").expect(passed=1).output
    assert said not in project.run("--agent=oracle", "--collect-only").output


def test_validate_names_link_and_target(project, capsys):
    task = linked_task(
        project, {"workspace_seed/a": "../data/b", "data/b": "../evaluator/gold.txt"}
    )
    assert main(["validate", "--static", str(task)]) == 1
    said = "one: leakage: workspace_seed/a is a link to ../data/b (that is, evaluator/gold.txt), so"
    assert said in capsys.readouterr().out
