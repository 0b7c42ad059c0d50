import pytest

from pytest_agentbench.cli import main
from pytest_agentbench.testing import ScriptedModel, verdict
from tests.support.projects import rubric_files

FILE = "run_outputs/a.txt"
SOLVE = "printf 'Pears: 1,250\nPlums: 3,470\n' >/outputs/a.txt"
WEAK = {"id": "has", "type": "contain", "args": {"file": FILE, "keywords": [1250, 3470]}}
PAIRS = [{"label": "pears", "value": 1250}, {"label": "plums", "value": 3470}]
STRONG = {"type": "labelled_value", "args": {"file": FILE, "values": PAIRS}}


def mutate(task, capsys, *options):
    status = main(["validate", "--mutate", "--sandbox=bubblewrap", *options, str(task)])
    printed = capsys.readouterr()
    assert status == (1 if printed.out else 0), printed.err
    return printed.out.splitlines(), printed.err


def test_survivors_are_listed_until_they_are_caught_or_left_to_a_judge(project, capsys):
    (swapped, listed), totals = mutate(project.task("t", SOLVE, [WEAK]), capsys)
    assert "a.txt (figures-swapped: 1,250 became 3,470, 3,470 became 1,250) passes every" in swapped
    assert "candidates-listed" in listed
    assert "2 of 7 spoiled copies survived the checks (28.6%), 0 of them left to a judge" in totals
    assert mutate(project.task("t", SOLVE, [STRONG]), capsys)[0] == []
    excuse = {"file": "/outputs/*", "changes": ["figures-swapped"], "reason": "Any wording goes."}
    task = project.task("t", SOLVE, [WEAK], files={"solution/survivors.yaml": [excuse]})
    findings, notes = mutate(task, capsys)
    assert (findings, "left to a judge: Any wording goes." in notes) == ([listed], True)


def test_a_check_that_is_too_strict_or_breaks_is_named(project, capsys):
    module = """
        def check_it(trial):
            if "Pears" not in trial.text("run_outputs/a.txt"):
                raise RuntimeError("unforeseen")
            assert "1,250" in trial.text("run_outputs/a.txt")
    """
    checks = [{"type": "file_exist", "args": {"file": FILE}}]
    task = project.task("t", SOLVE, checks, files={"evaluator/checks.py": module})
    findings = "\n".join(mutate(task, capsys)[0])
    assert "a harmless change to run_outputs/a.txt (number-format: 1,250 and its like" in findings
    assert "is gone) makes an error of check check_it" in findings


def test_a_bad_list_of_survivors_names_the_cause(project, capsys):
    files = {"solution/survivors.yaml": [{"file": FILE, "changes": ["swaped"], "reason": "x"}]}
    (finding,), _ = mutate(project.task("t", SOLVE, [WEAK], files=files), capsys)
    assert "solution/survivors.yaml" in finding and "swaped" in finding


def test_a_judge_is_shown_to_notice_some_changes_and_not_others(project, capsys):
    task = project.task("t", SOLVE, [WEAK], files=rubric_files())
    with ScriptedModel(
        lambda asked: verdict(asked, 1 if "Pears: 3,470" in asked.text else 4)
    ) as model:
        project.use(model)
        (swapped, listed), notes = mutate(task, capsys, "--judge=openai/m")
    assert swapped.endswith("went from 1.00 to 0.25.") and listed.endswith("1.00 to 1.00.")
    assert "The score from openai/m fell for 2 of the 7 spoiled copies" in notes


@pytest.mark.parametrize("option", ["--judge=m", "--seed=1"])
def test_its_options_need_it(project, capsys, option):
    assert main(["validate", option, str(project.task("t"))]) == 4
    assert "Add --mutate" in capsys.readouterr().err
