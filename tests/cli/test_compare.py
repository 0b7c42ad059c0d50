import json

import pytest

from pytest_agentbench.cli import main
from pytest_agentbench.results.summary import summarise
from tests.support.scored import run_of, trial


@pytest.fixture
def compared(tmp_path, capsys):
    def run(baseline, current, *options):
        files = tmp_path / "a.json", tmp_path / "b.json"
        for file, records in zip(files, (baseline, current), strict=True):
            file.write_text(json.dumps(summarise(records, 0)))
        status = main(["compare", *map(str, files), *options])
        return status, "".join(capsys.readouterr())

    return run


def test_a_regression_names_tasks_and_checks(compared):
    baseline = [*run_of([1] * 12, passed=["total"]), trial("up", 0, failed=["file"])]
    current = [*run_of([0.5] * 12, failed=["total"]), trial("up", 1, passed=["file"])]
    status, text = compared(baseline, current)
    assert status == 1
    assert "t0 1.0000 -> 0.5000; worse: total (100% -> 0%)" in text
    assert "up 0.0000 -> 1.0000; better: file (0% -> 100%)" in text
    assert "and 2 more" in text
    assert "Smallest detectable drop: about" in text
    assert text.endswith("Regression in mine / m / normal.\n")
    data = json.loads(compared(baseline, current, "--json")[1])
    assert data["regressed"] and len(data["configs"][0]["changes"]) == 13


def test_too_few_tasks_and_other_labels_are_said(compared):
    status, text = compared(run_of([1] * 3), run_of([0] * 3, agent="other"))
    assert status == 0
    assert "too few tasks to detect any" in text
    assert "paired with the baseline's mine / m / normal" in text


@pytest.mark.parametrize("options", [[], ["--markdown"], ["--json"]])
def test_a_problem_exits_4(compared, options):
    status, text = compared(run_of([1]), run_of([1], task_digest="new"), *options)
    assert status == 4
    assert "content changed" in text


@pytest.mark.parametrize("options", [[], ["--markdown"]])
def test_text_from_tasks_stays_text(compared, options):
    name = "<b>\x1b[2J\n# x"
    now = trial(name, 0, failed=[name], status="diverged", reason=name, replayed=True)
    status, text = compared([trial(name, 1, passed=[name])], [now], *options)
    assert status == 1
    assert "Newly failing (1)" in text and "Diverged (1)" in text
    assert "\x1b" not in text and "\n# x" not in text
    assert ("<b>" in text) != bool(options)
