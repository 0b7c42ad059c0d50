import json

import pytest

from pytest_agentbench import load_task
from pytest_agentbench.cli import main
from pytest_agentbench.testing import ScriptedModel
from tests.support.endpoints import in_order
from tests.support.projects import write


def plan(args=None, artifacts=("/outputs/总结.md",)):
    args = args or {"file": "run_outputs/总结.md", "keywords": ["007", "a: b"]}
    check = {
        "id": "code",
        "description": "Has: the code",
        "type": "contain",
        "args_json": json.dumps(args),
    }
    labels = {"capabilities": ["text_generation"], "domain": "business"}
    return json.dumps({"checks": [check], "artifacts": list(artifacts), **labels})


def rubric(count=3):
    levels = {str(level): f"anchor {level}" for level in range(5)}
    one = {"dimension": "readability", "description": "Reads well", "weight": 1, "levels": levels}
    return json.dumps({"criteria": [{"id": f"c{n}", **one} for n in range(count)]})


@pytest.fixture
def task(project):
    files = {
        "instruction.md": "Put the code in /outputs/总结.md.",
        "task.yaml": "# Mine.\ntags: [memo]",
        "workspace_seed/note.txt": "The code is 007.",
        "web_reference/page.md": "A source.",
        "run_outputs/总结.md": "ANSWER of an agent",
    }
    for name, text in files.items():
        write(project.root / "benchmark_tasks/t" / name, text)
    return project.root / "benchmark_tasks/t"


def draft(project, task, *answers):
    with ScriptedModel(in_order(*answers)) as model:
        project.use(model)
        return main(["draft", str(task), "--model=openai/m"]), model.requests


def test_a_draft_loads_runs_and_is_marked_and_no_answer_was_shown(project, task):
    write(task / "solution/solve.sh", "echo 'ANSWER 007 a: b' >/outputs/总结.md")
    status, requests = draft(project, task, plan(), rubric(), plan())
    loaded = load_task(task)
    assert (status, loaded.warnings, loaded.keywords) == (
        0,
        (),
        ("memo", "text_generation", "business"),
    )
    assert loaded.checks[0].args["keywords"] == ["007", "a: b"]
    assert [(one.output_file, len(one.criteria)) for one in loaded.rubrics] == [
        ("run_outputs/总结.md", 3)
    ]
    assert (task / "task.yaml").read_text().startswith("# Mine.")
    assert all("The code is 007." in one.text and "A source." in one.text for one in requests)
    assert not any("ANSWER" in one.text for one in requests)
    assert "Has: the code" in requests[1].text
    marked = json.loads((task / "provenance.json").read_text())["model_written"]
    assert (len(marked), marked["evaluator/checks.yaml"]) == (5, "openai/m")
    project.run("--agent=oracle").expect(passed=1)
    assert draft(project, task, "unused") == (0, [])


def test_a_draft_that_would_not_load_is_sent_back_with_the_reason(project, task):
    answers = (
        plan({"file": "run_outputs/a"}),
        plan(artifacts=["/etc/passwd"]),
        plan(),
        rubric(1),
        rubric(),
    )
    status, requests = draft(project, task, *answers)
    assert (status, len(requests)) == (0, 5)
    assert "keywords" in requests[1].body["messages"][-1]["content"]


def test_a_model_that_never_gets_it_right_changes_nothing(project, task, capsys):
    before = sorted(task.rglob("*"))
    assert draft(project, task, plan(), "Sure!", "Sure!", "Sure!")[0] == 4
    assert "no usable answer" in capsys.readouterr().err
    assert sorted(task.rglob("*")) == before


def test_the_authors_own_checks_are_kept(project, task):
    own = "checks: [{id: mine, type: file_exist, args: {file: run_outputs/总结.md}}]"
    write(task / "evaluator/checks.yaml", own)
    write(task / "task.yaml", {"tags": ["memo"]})
    _, requests = draft(project, task, plan(), rubric())
    assert (task / "evaluator/checks.yaml").read_text() == own
    assert own in requests[1].text
    assert load_task(task).keywords == ("memo", "text_generation", "business")


def test_checks_in_a_file_that_the_task_names_are_the_authors_own(project, task):
    own = "checks: [{id: mine, type: file_exist, args: {file: run_outputs/总结.md}}]"
    write(task / "evaluator/mine.yaml", own)
    write(task / "task.yaml", {"evaluation": {"checks_file": "evaluator/mine.yaml"}})
    status, requests = draft(project, task, plan(), rubric())
    assert status == 0 and own in requests[1].text
    assert not (task / "evaluator/checks.yaml").exists()


@pytest.mark.parametrize(("second", "kept"), [(["code", 4711], 2), (["code", 9999], 1)])
def test_checks_that_miss_a_mutant_are_drafted_again(project, task, capsys, second, kept):
    write(task / "solution/solve.sh", "echo 'code 4711' >/outputs/a.txt")
    plans = [plan({"file": "run_outputs/a.txt", "keywords": one}, ()) for one in (["code"], second)]
    status, requests = draft(project, task, *plans)
    assert (status, len(load_task(task).checks[0].args["keywords"])) == (0, kept)
    assert "run_outputs/a.txt: figures-changed" in requests[1].text
    assert "4711" not in requests[1].text
    assert ("figures-changed" in capsys.readouterr().out) == (kept == 1)
