"""The programs that a solution asks for."""

import pytest

from pytest_agentbench.agents.baselines import Oracle
from pytest_agentbench.tasks.loader import load_task


@pytest.mark.parametrize(
    ("text", "specs"),
    [
        (b"", []),
        (b"# none yet\n\n  \n", []),
        (b"# OCR\n\n  tesseract  # for the scans\n\njq >=1.7", [("tesseract", "jq >=1.7")]),
        (b"\xef\xbb\xbftesseract\r\n\r\njq\r\n", [("tesseract", "jq")]),
    ],
)
def test_comments_and_blank_lines_name_no_program(project, text, specs):
    task = load_task(project.task("one", files={"solution/programs.txt": text}))
    assert [bundle.conda for bundle in Oracle().bundles(task)] == specs


def test_a_program_is_installed_and_an_unknown_one_is_an_error_of_its_task_alone(project):
    solve = "command -v rg | grep ^/opt/agentbench/ && echo 42 | rg 4 >/outputs/a.txt"
    programs = {"known": "# search\n\nripgrep # rg\n", "unknown": "agentbench-no-such-program\n"}
    for name, text in programs.items():
        project.task(name, solve, files={"solution/programs.txt": text})
    trials = project.run("--agent=oracle").trials
    assert trials["known"]["partial"] == 1
    assert (trials["unknown"]["status"], trials["unknown"]["partial"]) == ("error", None)
    assert "cannot fetch agentbench-no-such-program from conda-forge" in trials["unknown"]["reason"]
    assert "Check the name" in trials["unknown"]["reason"]
