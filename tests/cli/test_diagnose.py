import json
import re

from pytest_agentbench.cli import main
from pytest_agentbench.report.diagnosis import Diagnosis, diagnoses
from pytest_agentbench.results.past import read_records
from pytest_agentbench.testing import Reply, ScriptedModel
from tests.support.stored_runs import failing, store_run

LABEL = Reply(json.dumps({"evidence": "Off by one.\x1b[2J", "category": "implementation"}))


def test_a_real_run_is_diagnosed_by_rule_and_then_by_model(project, capsys):
    project.task("wrong", solve="echo 41 >/outputs/a.txt")
    project.task("crash", solve="echo 41 >/outputs/a.txt; exit 3")
    run = project.run("--agent=oracle,noop").expect(failed=4).path
    capsys.readouterr()
    assert main(["diagnose", str(run)]) == 0
    printed = capsys.readouterr().out
    noop, oracle = printed.split("oracle / normal: 2 of 2 trials incomplete")
    assert re.search(r"budget exhaustion +2 +100% +0", noop) and "found nothing" in noop
    assert re.search(r"Undecided +1 +50%", oracle) and "exited with status 3" in oracle
    assert not (run / "diagnosis.json").exists()
    page = (run / "report.html").read_bytes()

    with ScriptedModel(lambda _: LABEL) as model:
        project.use(model)
        for _ in range(2):
            assert main(["diagnose", str(run), "--model=openai/m"]) == 0
    (request,) = model.requests
    assert "Write the answer to /outputs/a.txt." in request.text and "step 1, user" in request.text
    assert request.body["response_format"]["type"] == "json_schema"
    printed = capsys.readouterr().out
    assert re.search(r"tool use +1 +50% +1", printed) and "\x1b" not in printed
    assert "(model-labelled by openai/m)" in printed
    assert (run / "report.html").read_bytes() != page


def test_only_bad_answers_and_changed_checks_are_asked_about_again(project, capsys):
    run = store_run(project.root / "run", failing("a"), failing("b", "puzzling"), failing("c"))
    command = ["diagnose", str(run), "--model=anthropic/m"]
    with ScriptedModel(lambda one: Reply("Hm.") if "puzzling" in one.text else LABEL) as model:
        project.use(model)
        assert main(command) == 1
    assert "trials/b stays undecided: the answer is not JSON" in capsys.readouterr().err

    store_run(run, failing("c", "another cause"))
    found = diagnoses(run, read_records(run))
    assert found["trials/a"] == Diagnosis(
        "implementation", "Off by one.\x1b[2J", "model:anthropic/m"
    )
    assert found["trials/b"].category is found["trials/c"].category is None
    with ScriptedModel(lambda _: LABEL) as model:
        project.use(model)
        assert main(command) == 0
    assert len(model.requests) == 2


def test_damaged_labels_are_asked_for_again_and_a_later_releases_stay(project, capsys):
    run = store_run(project.root / "run", failing("a"), failing("b"))
    file, command = run / "diagnosis.json", ["diagnose", str(run), "--model=anthropic/m"]
    with ScriptedModel(lambda _: LABEL) as model:
        project.use(model)
        assert main(command) == 0
        stored = json.loads(whole := file.read_text())
        stored["labels"]["trials/b"] = 7
        file.write_text(json.dumps(stored))
        assert main(command) == 0
        assert (len(model.requests), file.read_text()) == (3, whole)
        assert json.loads((run / "diagnosis.json.damaged").read_text()) == stored
        file.write_text('{"format": 99}')
        assert main(command) == 4
    assert file.read_text() == '{"format": 99}' and "Upgrade" in capsys.readouterr().err


def test_no_run_or_no_key_is_a_usage_error(project, capsys):
    assert main(["diagnose", "."]) == 4
    assert "is not a run" in capsys.readouterr().err
    run = store_run(project.root / "run", failing())
    assert main(["diagnose", str(run), "--model=openai/m"]) == 4
    assert "OPENAI_API_KEY" in capsys.readouterr().err
