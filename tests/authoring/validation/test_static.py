import json
import subprocess
import zipfile

import pytest

from pytest_agentbench.authoring.validation.static import static_findings
from pytest_agentbench.cli import main
from pytest_agentbench.trial.task_search import find_tasks
from tests.support.projects import ANSWER, rubric_files, write

GOLD_FILE = "evaluator/gold_answer_reference.json"
GOLD = {"total": 554.75, "disputed": ["line 5", "line 10"]}
TABLE = "region,total\nnorth,1200\nsouth,3400\n"


def only(task, topic):
    (finding,) = static_findings(task)
    assert (finding.task, finding.topic) == (task.name, topic)
    return finding.text


def exists(path, type="file_exist"):
    return {"id": "made", "type": type, "args": {"file": path}}


def test_tasks_are_found_once_and_not_inside_each_other(project):
    one = project.task("one", files={"workspace_seed/inner/task.yaml": "{}"})
    two = project.task("two", under=project.root / "more/deep")
    (project.root / "more/loop").symlink_to(project.root / "more")
    assert find_tasks([project.root, one / "task.yaml"]) == [one, two]


@pytest.mark.parametrize("path", ["absent", "."])
def test_no_task_is_a_usage_error(project, capsys, path):
    assert main(["validate", path]) == 4
    assert "task" in capsys.readouterr().err


def test_each_finding_is_one_line_that_names_its_task(project, capsys):
    project.task("good")
    project.task("bad", checks=[{"id": "a\x1b", "type": "contian"}, {"type": "file_exist"}])
    project.task("garbled", files={"task.yaml": "a: [\n b"})
    project.task("typo", settings={"tagz": []})
    assert main(["validate", "--static", "benchmark_tasks"]) == 1
    out = capsys.readouterr().out
    assert [line.split(":")[0] for line in out.splitlines()] == ["bad", "bad", "garbled", "typo"]
    assert "\x1b" not in out


def test_a_missing_reference(project):
    files = {**rubric_files(), "evaluator/llm_judge_references.json": ["web_reference/a.md"]}
    assert "web_reference/a.md" in only(project.task("t", files=files), "format")


def test_a_broken_link_in_the_workspace_is_a_finding(project):
    task = project.task("t", files={"workspace_seed/a.md": "a"})
    (task / "workspace_seed/b").symlink_to("/nowhere/b")
    assert "link to nothing" in only(task, "format")


@pytest.mark.parametrize(
    "more",
    [
        {"checks": [exists("run_outputs/totals.csv")]},
        {"files": rubric_files("run_outputs/totals.csv")},
        {"files": {"evaluator/checks.py": "F='/outputs/totals.csv'\ndef check_a(t): t.csv(F)"}},
        {
            "checks": [exists("run_outputs/totals.csv")],
            "files": {"instruction.md": "Write subtotals.csv and totals.md."},
        },
    ],
)
def test_a_deliverable_that_nobody_asked_for(project, more):
    assert "run_outputs/totals.csv" in only(project.task("t", **more), "fidelity")


@pytest.mark.parametrize(
    "files",
    [
        {"instruction.md": "请保存为汇总.csv文件"},
        {"instruction.md": "Write one <topic>.csv for each topic."},
        {"session_chat_history.json": [{"role": "user", "content": "Call it 汇总.csv"}]},
        {"workspace_seed/user.md": "My tables are always called 汇总."},
        {"workspace_seed/docs/brief.txt": "Deliver 汇总.csv"},
        {"workspace_seed/汇总.txt": "to be converted"},
        {"workspace_seed/guide.txt": "Tables are filed as YYYY-MM_Topic.csv here."},
        {"web/rules.example.org/index.html": "<p>Enclose 汇总.csv</p>"},
    ],
)
def test_the_ways_to_ask_for_a_deliverable(project, files):
    checks = [exists("run_outputs/汇总.csv"), exists("run_outputs/x.tmp", "file_not_exist")]
    assert static_findings(project.task("t", checks=checks, files=files)) == []


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"workspace_seed/n.md": f"Notes\r\n{json.dumps(GOLD, indent=4)}"}, "workspace_seed/n.md"),
        ({"session_chat_history.json": [{"content": json.dumps(GOLD)}]}, "the history"),
        ({"workspace_seed/old.sh": "echo 42 >/outputs/a.txt\n"}, "solution/solve.sh"),
    ],
)
def test_leaks(project, files, place):
    assert place in only(project.task("t", files={GOLD_FILE: GOLD, **files}), "leakage")


def test_a_leak_in_an_archive(project):
    task = project.task("t", files={GOLD_FILE: GOLD, "workspace_seed/a.md": "a"})
    with zipfile.ZipFile(task / "workspace_seed/b.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("b.json", json.dumps(GOLD))
    assert "b.zip" in only(task, "leakage")


@pytest.mark.parametrize(
    ("instruction", "result", "leaks"),
    [
        ("Sum the sales into t.csv.", "run_outputs/t.csv", 1),
        ("Copy the newest table to t.csv.", "run_outputs/t.csv", 0),
        ("Leave old.csv alone.", "run_workspace/old.csv", 0),
    ],
)
def test_an_expected_file_in_the_workspace(project, instruction, result, leaks):
    args = {"result_file": result, "expected_file": "evaluator/t.csv"}
    files = dict.fromkeys(["evaluator/t.csv", "workspace_seed/old.csv", "solution/old.csv"], TABLE)
    files["instruction.md"] = instruction
    task = project.task("t", checks=[{"type": "exact_match", "args": args}], files=files)
    assert [one.topic for one in static_findings(task)] == ["leakage"] * leaks


@pytest.mark.parametrize(("packed", "hashes"), [(False, "sha1"), (True, "sha1"), (True, "sha256")])
def test_a_leak_deleted_from_git_is_found_without_the_tasks_config(project, packed, hashes):
    task = project.task("t", files={GOLD_FILE: GOLD, "workspace_seed/app/key.json": GOLD})
    app = task / "workspace_seed/app"
    script = f"""git init --template= --object-format={hashes} && git add . &&
        git -c user.name=a -c user.email=a@example.com commit -m one &&
        {"git gc &&" * packed} git rm key.json && git update-ref -d HEAD"""
    subprocess.run(script, shell=True, cwd=app, check=True, capture_output=True)
    with (app / ".git/config").open("a") as config:
        config.write(f"[core]\nfsmonitor = touch {project.root}/ran\n[git would refuse this\n")
    assert "workspace_seed/app/.git (object" in only(task, "leakage")
    assert not (project.root / "ran").exists()


def test_a_secret_is_reported_masked_even_in_a_task_that_does_not_load(project):
    key = "ghp_" + "q7Zr2Lm9Xc4Vb8Nt1Kd6Hs3Jw5Pf0GyAeUiO"
    task = project.task("t", checks=[], files={"workspace_seed/notes.md": f"use {key}"})
    broken, private = static_findings(task)
    assert (broken.topic, private.topic) == ("format", "privacy")
    assert "notes.md" in private.text
    assert key[8:] not in private.text


def test_the_projects_conftest_applies_and_a_tasks_does_not(project, monkeypatch):
    files = {"conftest.py": "raise SystemExit"}
    task = project.task("t", checks=[ANSWER, {"id": "mine", "type": "mine"}], files=files)
    assert "unknown type" in only(task, "format")
    write(project.root / "agentbench.toml", "")
    write(
        project.root / "conftest.py",
        """
        from pytest_agentbench.checks.types import CheckType

        def pytest_addoption(parser): ...

        def pytest_agentbench_check_types():
            return {"mine": CheckType({}, lambda trial, args: None)}
        """,
    )
    monkeypatch.chdir(task)
    assert static_findings(task) == []
