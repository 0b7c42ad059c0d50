import pytest

from pytest_agentbench.tasks.model import Check
from tests.support.documents import grade, pdf, verdict, write


def test_existence_in_every_spelling(tmp_path):
    checks = [
        Check("a", "file_exist", {"file": "run_outputs/r/a.txt"}),
        Check("b", "file_exists", {"path": "/outputs/r"}),
        Check("c", "file_exist", {"output_file": "a.txt"}, testbed_dir="run_outputs/r"),
        Check("d", "file_exist", {"file": "r/a.txt", "testbed_dir": "run_outputs"}),
        Check("e", "file_not_exists", {"path": "run_outputs/r/A.txt"}),
    ]
    assert {one.status for one in grade(tmp_path, {"r/a.txt": ""}, checks)} == {"passed"}


def test_a_missing_file_is_reported_with_what_is_there(tmp_path):
    (result,) = grade(
        tmp_path, {"A.txt": ""}, [Check("a", "file_exist", {"file": "/outputs/a.txt"})]
    )
    assert result.status == "failed"
    assert (
        result.detail == "expected run_outputs/a.txt to exist, but run_outputs holds only 'A.txt'"
    )


@pytest.mark.parametrize("kind", ["file_exist", "file_not_exist"])
def test_a_file_that_was_not_collected_passes_neither_way(tmp_path, kind):
    check = Check("a", kind, {"file": "run_outputs/a"})
    (result,) = grade(tmp_path, {}, [check], left_out={"run_outputs/a": "it is a FIFO"})
    assert (result.status, result.detail[-12:]) == ("failed", "it is a FIFO")


@pytest.mark.parametrize(
    ("name", "content", "status"),
    [
        ("a.md", "# Hello", "passed"),
        ("a.json", b'\xef\xbb\xbf{"a": 1}', "passed"),
        ("a.jsonl", "1\n\n{}\n", "passed"),
        ("a.csv", 'title\na,"b\nc"\n', "passed"),
        ("a.pdf", pdf("a"), "passed"),
        ("a.json", "", "failed"),
        ("a.json", "[NaN]", "failed"),
        ("a.json", "[" * 100_000, "failed"),
        ("a.jsonl", "1\n{", "failed"),
        ("a.csv", 'a,"b', "failed"),
        ("a.pdf", "%PDF-1.4\n", "failed"),
        ("a.txt", pdf("a"), "failed"),
        ("a.png", "text", "failed"),
        ("a.png", b"\x89PNG\r\n", "failed"),
        ("a.txt", b"\x1f\x8b\x08", "failed"),
        ("a.gz", b"\x1f\x8b\x08", "error"),
    ],
    ids=lambda one: str(one)[:12],
)
def test_format(tmp_path, name, content, status):
    assert verdict(tmp_path, name, content, "file_format_valid").status == status


def test_a_folder_is_not_a_valid_file(tmp_path):
    check = Check("a", "file_format_valid", {"file": "run_outputs/a.txt"})
    assert grade(tmp_path, {"a.txt/b": ""}, [check])[0].detail.endswith("it is a folder")


def test_a_bad_file_of_the_task_is_not_the_agents_failure(tmp_path):
    write(tmp_path / "task/evaluator/a.pdf", "%PDF-")
    checks = [Check(name, "file_format_valid", {"file": f"evaluator/{name}.pdf"}) for name in "ab"]
    assert [one.status for one in grade(tmp_path, {}, checks)] == ["error", "error"]
