"""Checks whose expectation is a file of the task."""

import json

import pytest

from pytest_agentbench.tasks.model import Check
from tests.support.documents import docx, grade, pdf, write, xlsx

OURS = "evaluator/expected"


def sheet(total):
    return xlsx({"A1": "total", "B1": "name", "A2": total, "B2": "Al"})


def paragraph(text):
    return docx(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>")


@pytest.mark.parametrize(
    ("kind", "args", "file", "expected", "name", "right", "wrong"),
    [
        (
            "table_match",
            "expected_file",
            ".csv",
            "name,total\nAl,7",
            "a.xlsx",
            sheet("=3+4"),
            sheet(8),
        ),
        (
            "table_match",
            "expected_file",
            ".xlsx",
            sheet(7),
            "a.json",
            '[{"name": "Al", "total": 7}]',
            "[]",
        ),
        (
            "json_schema",
            "schema_file",
            ".json",
            '{"required": ["id"]}',
            "a.json",
            '{"id": 1}',
            "{}",
        ),
        (
            "gold_answer",
            "gold_file",
            ".json",
            json.dumps({"gold_answers": [{"id": "n", "answer": 40}]}),
            "a.txt",
            "It is 40.",
            "140",
        ),
        (
            "exact_match",
            "expected_file",
            ".docx",
            paragraph("Yes"),
            "a.docx",
            paragraph("Yes"),
            paragraph("No"),
        ),
        (
            "exact_match",
            "expected_file",
            ".pdf",
            pdf("net revenue"),
            "a.pdf",
            pdf("net\nrevenue"),
            pdf("net loss"),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isidentifier() else "",
)
def test_right_passes_and_wrong_fails(tmp_path, kind, args, file, expected, name, right, wrong):
    write(tmp_path / "task" / f"{OURS}{file}", expected)
    output = "result_file" if kind == "exact_match" else "file"
    check = Check("it", kind, {output: f"run_outputs/{name}", args: f"{OURS}{file}"})
    results = [grade(tmp_path, {name: content}, [check])[0] for content in (right, wrong)]
    assert [result.status for result in results] == ["passed", "failed"], results
