import random
from dataclasses import replace
from decimal import Decimal
from itertools import permutations

import pytest

from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.checks import bounded, line_diff
from pytest_agentbench.checks.families import folders
from pytest_agentbench.checks.row_matching import unpaired
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.results.files import TrialFiles
from pytest_agentbench.tasks.model import Check
from tests.support.documents import grade, make_task, verdict, write, xlsx

ROWS = {"rows": [{"name": "Al", "n": 1200}, {"name": "Bo", "n": 2}], "tolerance": 0.1}
CENTS = {"schema": {"items": {"multipleOf": 0.01}}}


@pytest.mark.parametrize(
    ("kind", "args", "name", "right", "wrong"),
    [
        ("number_near", {"value": 12000}, "a.txt", "约１.２万元", "1.2亿"),
        ("number_near", {"value": 300000}, "a.txt", "30万分给各组", "300千克"),
        ("number_near", {"value": 0.5}, "a.txt", "50%分给各组", "50分"),
        ("table_match", {"rows": [{"t": "9:30"}]}, "a.csv", "t\n09:30:00", "t\n09:30:01"),
        ("number_near", {"value": -1200.5}, "a.txt", "-$1,200.50.", "3-1200.5"),
        ("number_near", {"value": 0.12, "tolerance": 0.005}, "a.txt", "12.5%", "12.6%"),
        ("number_near", {"value": 222}, "a.csv", "a,100,222", 'a,"100,222"'),
        ("table_match", {"rows": [{"d": "2024-05-17"}]}, "a.csv", "d\n17/05/2024", "d\n17/06/2024"),
        ("table_match", ROWS, "a.csv", "name;n\nAl;1 200,0\nBo;2", "name;n\nAl;1,2\nBo;2"),
        ("regex", {"pattern": "^a+$"}, "a.txt", "b\r\naa\r\n", "ab"),
        ("json_schema", CENTS, "a.json", "[19.99]", "[1.001]"),
        ("table_match", ROWS, "a.csv", "Title\nN;Name\n2,05;Bo\n1,200;Al", "name,n\nAl,2\nBo,1200"),
        ("gold_answer", {"answer": ["Paris", 40]}, "a.txt", "paris: 40", "Paris: 140"),
        ("gold_answer", {"answer": "no", "exact": True}, "a.txt", "No.\n", "Not sure"),
        ("gold_answer", {"answer": {"a": 1}}, "a.json", '{"a": 1.0}', '{"a": 2, "b": 1}'),
        ("log_budget", {"max_tokens": 9}, "a.json", '{"tokens": 9}', '{"total_tokens": 10}'),
        ("log_budget", {"max_time_seconds": 9}, "a.log", "elapsed: 8.5", "done"),
    ],
)
def test_one_file(tmp_path, kind, args, name, right, wrong):
    results = [verdict(tmp_path, name, one, kind, **args) for one in (right, wrong)]
    assert [one.status for one in results] == ["passed", "failed"], results


@pytest.mark.parametrize(
    ("kind", "args", "name", "contents"),
    [
        ("exact_match", {}, "a.txt", ["a\nb", "\ufeffa\r\nb\r\n", "b\na"]),
        ("exact_match", {}, "a.xlsx", [xlsx({"A1": v}) for v in (2, "=1+1", 20)]),
        ("diff_contain_text", {"keywords": ["Al", 7]}, "a.csv", ["Al,7\nB,8", "B,8", "Al,7"]),
        ("no_unexpected_diff", {"allowed_patterns": ["^v"]}, "a.txt", ["v1\na", "v2\na", "v2"]),
    ],
)
def test_two_files(tmp_path, kind, args, name, contents):
    write(tmp_path / "task" / name, contents[0])
    args = {**args, "expected_file" if kind == "exact_match" else "input_file": name}
    results = [verdict(tmp_path, name, one, kind, **args) for one in contents[1:]]
    assert [one.status for one in results] == ["passed", "failed"], results


def test_folders_and_bytes(tmp_path):
    write(tmp_path / "task/a", "1")
    root = {"root": "run_outputs/"}
    checks = [
        Check("a", "no_extra_files", {**root, "expected_files": ["r/a"]}),
        Check("b", "no_extra_files", {**root, "expected_files": ["run_outputs/r/a"]}),
        Check("c", "directory_structure", {**root, "forbidden_paths": ["r/b"]}),
        Check(
            "d", "files_unchanged", {"matches": [{"file": "/outputs/r/a", "reference_file": "a"}]}
        ),
    ]

    def passed(files, left_out=None):
        results = grade(tmp_path, files, checks, left_out=left_out)
        assert all(one.status != "error" for one in results), results
        return "".join(one.id for one in results if one.status == "passed")

    assert passed({"r/a": "1"}) == "abcd"
    assert passed({}, {"run_outputs/r/b": "it is a link to nothing"}) == "d"
    assert passed({}, {"run_outputs/r": "past the limit"}) == "d"
    assert passed({"r/a": "22", ".stray": ""}) == "c"


def test_a_pattern_cannot_hang(tmp_path, monkeypatch):
    monkeypatch.setattr(bounded, "CPU_SECONDS", 0.3)
    result = verdict(tmp_path, "a.txt", "a" * 60 + "!", "regex", pattern="(a+)+$")
    assert result.status == "failed" and "processor time" in result.detail


@pytest.mark.parametrize(
    ("kind", "args", "message"),
    [
        ("regex", {"pattern": "("}, "not a regular expression"),
        ("json_schema", {"schema": {"items": {"$ref": "other.json"}}}, "not inside the schema"),
        ("table_match", {"expected_file": "run_outputs/b.csv"}, "the agent could write"),
        ("gold_answer", {}, "no file evaluator/gold_answer_reference.json"),
    ],
)
def test_bad_arguments_break_the_task(tmp_path, kind, args, message):
    with pytest.raises(TaskError, match=message):
        verdict(tmp_path, "a.txt", "", kind, **args)


def test_both_diff_methods_agree():
    rng = random.Random(1)
    for _ in range(500):
        old, new = (rng.choices("abc", k=rng.randrange(9)) for _ in "12")
        kept = len(line_diff._by_edits(old, new))
        assert [len(side) for side in line_diff.changed(old, new)] == [
            len(old) - kept,
            len(new) - kept,
        ]


def test_pairing_agrees_with_trying_every_order():
    rng = random.Random(2)
    for _ in range(200):
        rows = [(Decimal(rng.randrange(5)), Decimal(rng.randrange(5))) for _ in range(8)]
        best = max(
            sum(
                abs(a[0] - b[0]) <= 1 >= abs(a[1] - b[1]) for a, b in zip(rows, order, strict=False)
            )
            for order in permutations(rows[4:])
        )
        assert len(unpaired(rows[:4], rows[4:], [Decimal(1)] * 2)[0]) == 4 - best


def test_distractors_do_not_count(tmp_path):
    write(tmp_path / "trial/outputs/a copy.txt", "")
    task, args = make_task(tmp_path), {"root": "run_outputs", "forbidden_paths": ["a copy.txt"]}
    ours = TrialFiles(task.path, tmp_path / "trial", added=frozenset(["run_outputs/a copy.txt"]))
    for check in (folders.no_extra_files, folders.directory_structure):
        check(Trial(task, ours, DocumentCache({})), args)
        with pytest.raises(AssertionError, match="a copy"):
            check(Trial(task, TrialFiles(task.path, ours.trial_dir), DocumentCache({})), args)


def test_the_chat_history_that_we_put_there_is_no_extra_file(tmp_path):
    write(tmp_path / "trial/workspace/session_chat_history.json", "[]")
    task, args = make_task(tmp_path), {"root": "run_workspace"}
    files = TrialFiles(task.path, tmp_path / "trial")
    with_history = replace(task, chat_history=task.path / "session_chat_history.json")
    folders.no_extra_files(Trial(with_history, files, DocumentCache({})), args)
    with pytest.raises(AssertionError, match="session_chat_history"):
        folders.no_extra_files(Trial(task, files, DocumentCache({})), args)
