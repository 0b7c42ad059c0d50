"""The copies themselves, for every format."""

import json
import sqlite3
from contextlib import closing

import pytest
import xlwt

from pytest_agentbench.artifacts.builtin import pytest_agentbench_readers
from pytest_agentbench.artifacts.document_cache import SAMPLES, DocumentCache
from pytest_agentbench.authoring.mutation.figures import figures_in
from pytest_agentbench.authoring.mutation.formats import OPENERS
from pytest_agentbench.authoring.mutation.mutants import Attempts, Mutants
from pytest_agentbench.tasks.model import Task
from tests.support.documents import docx, edited, pdf, read, saved, write, xlsx

READERS = pytest_agentbench_readers()
ROWS = [["Item", "Cost"], ["pears", 1250], ["plums", 3470], ["figs", 9120]]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
LINES = [f"{name} cost {cost}" for name, cost in ROWS[1:]]


def grid(table, row, cell):
    rows = (row.format("".join(map(cell.format, one))) for one in ROWS)
    return table.format("".join(rows))


def old_workbook():
    sheet = (book := xlwt.Workbook()).add_sheet("S")
    for down, row in enumerate([*ROWS, [17.125, 1234.567], [15, 16, 17]]):
        for across, value in enumerate(row):
            sheet.write(down, across, value)
    return saved(book)


def open_document():
    spaces = (
        f'xmlns:{one}="urn:oasis:names:tc:opendocument:xmlns:{one}:1.0"'
        for one in ("office", "text")
    )
    text = "".join(f"<text:p>{one}</text:p>" for one in LINES)
    body = f"<office:body><office:text>{text}</office:text></office:body>"
    new = f"<office:document {' '.join(spaces)}>{body}</office:document>"
    old = "<document><body><text><p>Sample</p></text></body></document>"
    return edited((SAMPLES / "sample.odt").read_bytes(), "content.xml", old, new)


WITH_FIGURES = {
    "a.txt": "\n".join(LINES),
    "a.md": grid("{}", "|{}\n", " {} |").replace("\n", "\n|--|--|\n", 1),
    "a.csv": "".join(f"{name};{cost}\n" for name, cost in ROWS),
    "a.json": json.dumps({"rows": RECORDS}),
    "a.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "a.yaml": json.dumps(dict(ROWS[1:])),
    "a.toml": "".join(f"{name} = {cost}\n" for name, cost in ROWS[1:]),
    "a.html": grid("<table>{}</table>", "<tr>{}</tr>", "<td>{}</td>"),
    "a.xml": grid("<a>{}</a>", "<b>{}</b>", "<c>{}</c>"),
    "a.svg": grid('<svg xmlns="http://www.w3.org/2000/svg">{}</svg>', "{}", "<text>{}</text>"),
    "a.rtf": r"{\rtf1\ansi\fs24 " + r"\par ".join(LINES) + "}",
    "a.eml": "Subject: Costs\n\n" + "\n".join(LINES),
    "a.docx": docx(
        grid(
            "<w:tbl>{}</w:tbl>",
            "<w:tr>{}</w:tr>",
            "<w:tc><w:p><w:r><w:t>{}</w:t></w:r></w:p></w:tc>",
        )
    ),
    "a.xlsx": xlsx({f"{at}{n}": row[at == "B"] for n, row in enumerate(ROWS, 1) for at in "AB"}),
    "a.xls": old_workbook(),
    "a.odt": open_document(),
    "a.pdf": pdf("\n".join(LINES), "The end"),
}


def mutants(root, name, content, seed=0, instruction="", seeds=None):
    write(root / "solved/outputs" / name, content)
    for file, data in (seeds or {}).items():
        write(root / "task/workspace_seed" / file, data)
    seed_dir = root / "task/workspace_seed" if seeds else None
    task = Task("task", root / "task", instruction, seed_dir=seed_dir)
    attempts = Attempts(root / "idle", root / "solved", {})
    return list(Mutants(task, attempts, DocumentCache(READERS), seed, pytest.fail))


def test_every_format_that_is_read_can_be_changed():
    assert set(READERS) <= set(OPENERS)


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda one: one.suffix)
def test_each_copy_of_a_sample_is_still_a_valid_file(tmp_path, sample):
    made = mutants(tmp_path, sample.name, sample.read_bytes())
    assert made[0].kind == "missing"
    for one in made[1:]:
        assert not read(tmp_path / one.kind / sample.name, one.content).defect


@pytest.mark.parametrize("name", WITH_FIGURES)
def test_spoiling_changes_the_figures_and_harmless_changes_keep_them(tmp_path, name):
    made = mutants(tmp_path, name, WITH_FIGURES[name])
    assert {"figures-changed", "one-figure-changed", "figures-swapped"} <= {m.kind for m in made}
    own = figures_in(read(tmp_path / name, WITH_FIGURES[name]).text)
    for number, one in enumerate(made[1:]):
        document = read(tmp_path / str(number) / name, one.content)
        found = figures_in(document.text)
        assert not document.defect
        if one.kind == "figures-changed":
            assert found and not found & {"1250", "3470", "9120"}
        if one.is_harmless or (one.kind.endswith("swapped") and name != "a.xls"):
            assert found == own, one.description


def test_the_seed_decides_the_copies(tmp_path):
    first, again, other = (
        mutants(tmp_path, "a.md", WITH_FIGURES["a.md"], one) for one in (1, 1, 2)
    )
    assert first == again != other


def test_a_stale_source_gives_its_own_figure(tmp_path):
    seeds = {"new.txt": "Unit price 4,310", "old.txt": "Unit price 3,990"}
    made = mutants(tmp_path, "a.txt", "We pay 4,310.", seeds=seeds)
    assert [one.content for one in made if one.kind == "stale-source"] == [b"We pay 3,990."]


def test_an_edit_is_changed_only_where_it_was_edited(tmp_path):
    old = "\n".join(LINES)
    made = mutants(tmp_path, "a.txt", f"{old}\ntotal 13840", seeds={"a.txt": old})
    assert {"unedited", "figures-changed"} <= {one.kind for one in made}
    assert all(one.content.startswith(old.encode()) for one in made[1:] if not one.is_harmless)


@pytest.mark.parametrize(
    ("content", "kind", "plain", "special"),
    [
        (xlsx({"A1": 2, "A2": "=A1*21"}), "formulas-frozen", False, "Use live formulas."),
        (WITH_FIGURES["a.xlsx"], "rows-reordered", True, "Sort it by cost."),
    ],
    ids=["formulas", "order"],
)
def test_the_instruction_decides_what_is_wrong(tmp_path, content, kind, plain, special):
    made = (mutants(tmp_path, "a.xlsx", content, instruction=one) for one in ("", special))
    assert [kind in {one.kind for one in each} for each in made] == [plain, not plain]


def test_a_database_loses_a_row(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "a.db")) as database, database:
        database.execute("CREATE TABLE t (item, cost INTEGER)")
        database.executemany("INSERT INTO t VALUES (?, ?)", ROWS[1:])
    (lost,) = [
        one for one in mutants(tmp_path, "a.db", file.read_bytes()) if one.kind == "row-lost"
    ]
    with closing(sqlite3.connect(write(file, lost.content))) as database:
        assert database.execute("SELECT count(*) FROM t").fetchone() == (2,)
