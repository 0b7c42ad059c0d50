import io
import json

import pytest

from pytest_agentbench.cli import main
from pytest_agentbench.tasks.digest import task_digest

YES = "y\n\n" * 5
CHECKS = "checks:\n- {type: file_exists, path: run_outputs/a.md}\n"


def make_task(folder, **files):
    basics = {
        "task.yaml": "tags: []",
        "instruction.md": "Write /outputs/a.md.",
        "evaluator/checks.yaml": CHECKS,
    }
    for name, content in (basics | files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return folder


@pytest.fixture
def task(tmp_path):
    provenance = {"format": 1, "model_written": {"evaluator/checks.yaml": "m1", "gone.json": "m1"}}
    return make_task(tmp_path / "suite/memo", **{"provenance.json": provenance})


@pytest.fixture
def call(monkeypatch, capsys):
    def call(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return main([*map(str, arguments)]), *capsys.readouterr()

    return call


def test_an_acceptance_holds_until_an_edit(task, call):
    digest = task_digest(task)
    assert call("review", task, "--status")[:2] == (1, "never reviewed\n")
    code, out, _ = call("review", task, typed="\nTester\nmaybe\n" + YES)
    assert code == 0
    assert "evaluator/checks.yaml (m1)" in out
    review = json.loads((task / "review.json").read_text())
    assert (review["reviewer"], review["task_digest"]) == ("Tester", digest)
    assert list(review["criteria"]) == ["fidelity", "workspace", "leakage", "privacy"]
    assert call("review", task, "--status")[:2] == (0, "accepted\n")
    (task / "evaluator/review.json").write_text("{}")
    assert call("review", task, "--status")[:2] == (1, "reopened\n")


def test_one_no_rejects(task, call):
    assert call("review", task, "--reviewer=T", typed="n\n\ntoo vague\n" + YES)[0] == 1
    assert call("review", task, "--status")[:2] == (1, "rejected\n")
    review = json.loads((task / "review.json").read_text())
    assert review["criteria"]["fidelity"] == {"met": False, "note": "too vague", "findings": []}


def test_end_of_input_records_nothing(task, call):
    assert call("review", task, "--reviewer=T", typed=YES[:-1])[0] == 2
    assert not (task / "review.json").exists()


def test_findings_are_shown_and_overruling_them_needs_a_reason(task, call):
    make_task(task, **{"workspace_seed/a.txt": "mei@corp.io"})
    (task / "workspace_seed/b.bin").write_bytes(bytes(range(256)))
    code, out, _ = call("review", task, "--reviewer=T", typed="y\n\n" * 4 + "made up\ny\n\n")
    privacy = out.partition("4 of 4")[2]
    assert code == 0
    assert "a.txt" in privacy
    assert "b.bin" in privacy
    stored = (task / "review.json").read_text()
    assert json.loads(stored)["criteria"]["privacy"]["note"] == "made up"
    assert "mei@corp.io" not in out + stored


def test_an_edit_during_the_review_is_not_accepted(task, call, monkeypatch):
    def answer(_):
        (task / "instruction.md").write_text("Something else.")
        return "y"

    monkeypatch.setattr("builtins.input", answer)
    code, out, _ = call("review", task)
    assert (code, out.splitlines()[-1]) == (1, "reopened")


@pytest.mark.parametrize("content", ["{", "[]", '{"format": 2}', '{"format": 1, "decision": []}'])
def test_a_strange_review_file_is_named_and_kept(task, call, content):
    (task / "review.json").write_text(content)
    code, _, err = call("review", task, "--reviewer=T", typed=YES)
    assert code == 4
    assert "review.json" in err
    assert (task / "review.json").read_text() == content


def test_stats_count_a_suite_and_leave_out_what_is_broken(task, call):
    flags = {"read_pdf": 1, "read_docx": 1, "edit_docx": 1, "code_writing": 1, "web_retrieval": 0}
    files = {
        "task.yaml": "domain: science",
        "task_type_feature.json": flags,
        "evaluator/checks.py": "def check_a(trial): ...\ndef helper(): ...",
    }
    make_task(task.parent / "lab", **files)
    make_task(task.parent / "bad", **{"instruction.md": ""})
    code, out, err = call("stats", task.parent, task, "--json")
    stats = json.loads(out)
    assert code == 1
    assert list(stats["broken"]) == [str(task.parent / "bad")]
    assert "instruction.md is empty" in err
    assert stats["totals"] == {
        "tasks": 2,
        "capability_flags": 4,
        "checks": 3,
        "rubrics": 0,
        "criteria": 0,
        "unreviewed_drafts": 1,
    }
    assert stats["scenarios"]["document reading"] == 1
    assert stats["scenarios_per_task"] == {"0": 1, "3": 1}
    assert len(stats["scenario_pairs"]) == 3
    assert stats["scenario_combinations"]["coding + document editing + document reading"] == 1
    assert stats["domains"] == {"(none)": 1, "science": 1}
    assert stats["check_types"] == {"file_exists": 2, "checks.py": 1}
    call("review", task, "--reviewer=T", typed=YES)
    stats = json.loads(call("stats", task.parent, "--json")[1])
    assert stats["review_status"] == {"accepted": 1, "never reviewed": 1}
    assert stats["totals"]["unreviewed_drafts"] == 0
    assert ["file_exists", "2", "66.7%"] in map(
        str.split, call("stats", task.parent)[1].split("\n")
    )


def test_a_folder_without_tasks_is_refused(tmp_path, call):
    assert call("stats", tmp_path)[0] == call("review", tmp_path)[0] == 4


def test_only_a_real_change_reopens_a_review_and_is_named(task, call):
    call("review", task, "--reviewer=Tester", typed=YES)
    (task / ".instruction.md.swp").write_text("x")
    assert call("review", task, "--status") == (0, "accepted\n", "")
    (task / "task.yaml").write_text("tags: [a]")
    assert "changed since its review (task.yaml)" in call("review", task, "--status")[2]
