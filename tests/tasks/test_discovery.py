import pytest

from pytest_agentbench.tasks.discovery import is_task


@pytest.mark.parametrize(
    ("names", "loose", "strict"),
    [
        ("task.yaml", True, False),
        ("task.yaml instruction.md", True, True),
        ("Task.yaml Evaluator/", True, True),
        ("instruction.md evaluator/", True, True),
        ("instruction.md evaluator", False, False),
        ("instruction.md", False, False),
        ("evaluator/", False, False),
    ],
)
def test_what_marks_a_task(tmp_path, names, loose, strict):
    for name in names.split():
        (tmp_path / name).mkdir() if name.endswith("/") else (tmp_path / name).touch()
    assert (is_task(tmp_path), is_task(tmp_path, strict=True)) == (loose, strict)


def test_a_file_or_nothing_is_no_task(tmp_path):
    (tmp_path / "task.yaml").touch()
    assert not is_task(tmp_path / "task.yaml")
    assert not is_task(tmp_path / "absent")
