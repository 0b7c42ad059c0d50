"""What makes checks cheap on large files must leave their verdicts alone."""

import random
import tracemalloc

import pytest

from pytest_agentbench.artifacts import document_cache
from pytest_agentbench.artifacts.builtin import pytest_agentbench_readers
from pytest_agentbench.artifacts.reader import Unreadable
from tests.support.documents import verdict, write, xlsx

FILLER = "nothing to see here\n" * 1100


@pytest.mark.parametrize(
    ("line", "value", "status"),
    [
        ("total 1250", 1250, "passed"),
        ("total 1,250", 1250, "passed"),
        ("total -1250", 1250, "failed"),
        ("total -1250", -1250, "passed"),
        ("(1250)", 1250, "failed"),
        ("total 11250 and 1250.5", 1250, "failed"),
        ("1250 million", 1250, "failed"),
        ("on 2024-05-17", 2024, "failed"),
    ],
)
def test_number_near_reads_a_long_text_as_it_does_a_short_one(tmp_path, line, value, status):
    for text in (line, f"{FILLER}{line}\n{FILLER}"):
        assert verdict(tmp_path, "a.txt", text, "number_near", value=value).status == status


@pytest.mark.parametrize("tolerance", [0, 0.001])
def test_table_match_keeps_little_of_each_row(tmp_path, tolerance):
    lines = [f"order-{n},2024-05-{n % 28 + 1},{n % 9},{n}.25\n" for n in range(4000)]
    write(tmp_path / "task/gold.csv", "".join(["id,day,units,price\n", *lines]))
    random.Random(0).shuffle(lines)
    args = {"expected_file": "gold.csv", "tolerance": tolerance}
    found = "".join(["id,day,units,price\n", *lines])
    wrong = verdict(tmp_path, "a.csv", found + lines[0], "table_match", **args)
    assert "but 1 are not expected" in wrong.detail
    tracemalloc.start()
    try:
        assert verdict(tmp_path, "a.csv", found, "table_match", **args).status == "passed"
        assert tracemalloc.get_traced_memory()[1] < 1500 * len(lines)
    finally:
        tracemalloc.stop()


def test_a_file_is_identified_once_until_it_changes(tmp_path, monkeypatch):
    calls, identify = [], document_cache.identify
    monkeypatch.setattr(document_cache, "identify", lambda *a: calls.append(a) or identify(*a))
    library = document_cache.DocumentCache(pytest_agentbench_readers())
    path = write(tmp_path / "a.xlsx", xlsx({"A1": 1}))
    assert library.read(path) is library.read(path)
    assert len(calls) == 1
    with pytest.raises(Unreadable, match="plain text"):
        library.read(write(path, "no workbook"))
