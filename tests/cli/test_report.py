import csv
import io
import random
import shutil
from pathlib import Path

import pytest

from pytest_agentbench.cli import main
from pytest_agentbench.report.export import as_csv
from pytest_agentbench.results.summary import summarise
from tests.support.projects import write
from tests.support.stored_runs import failing, store_run


@pytest.fixture(autouse=True)
def _runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store_run(Path("monday"), failing("a", status="timeout", reason="=1+1"))
    store_run(Path("old"), failing("预算", agent="theirs", partial=0.5))
    shutil.copy("old/summary.json", "base.json")


def test_csv_has_one_row_a_trial(capsys):
    assert main(["report", "monday", "base.json", "monday/summary.json", "--format=csv"]) == 0
    first, second = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert (first["run"], first["reason"], first["category"]) == ("monday", "'=1+1", "incomplete")
    assert (second["run"], second["task"], second["partial"]) == ("base.json", "预算", "0.5")
    assert (second["complete"], second["final"], second["model"]) == ("0", "", "")


def test_no_cell_is_a_formula_whatever_the_separator():
    chance = random.Random(1)
    texts = ["".join(chance.choices('=+-@ \t\r\n;,"a', k=6)) for _ in range(2_000)]
    text = as_csv([(Path("-run"), [failing(one, reason=one) for one in texts])])
    assert len(list(csv.reader(io.StringIO(text)))) == len(texts) + 1
    for separator in ",;\t":
        cells = (one for row in csv.reader(io.StringIO(text), delimiter=separator) for one in row)
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


def test_markdown_has_a_section_for_each_run():
    assert main(["report", "monday", "base.json", "--format=markdown", "--out=new/r.md"]) == 0
    first, second = Path("new/r.md").read_text("utf-8").split("## base.json\n")
    assert first.startswith("## monday\n") and "mine" in first
    assert "theirs" in second and "0.5000" in second


def test_markdown_says_that_a_run_stopped_early(capsys):
    write(Path("monday/summary.json"), summarise([failing("a")], 3))
    assert main(["report", "monday", "--format=markdown"]) == 0
    assert "3 trials did not run" in capsys.readouterr().out


def test_html_goes_to_report_html():
    assert main(["report", "monday", "base.json"]) == 0
    assert "theirs" in Path("report.html").read_text("utf-8")
    assert main(["report", "monday", "--out=monday/report.html"]) == 0
    assert "theirs" not in Path("monday/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "out", ["monday/summary.json", "old/trials/report.html", "base.json", "link", "."]
)
@pytest.mark.parametrize("kind", ["html", "csv"])
def test_files_of_runs_are_not_overwritten(out, kind, capsys):
    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    Path("link").symlink_to("old/run.json")
    before = files()
    assert main(["report", "monday", "base.json", f"--format={kind}", f"--out={out}"]) == 4
    assert "Give --out" in capsys.readouterr().err and files() == before
