import re

from docx import Document
from docx.oxml.ns import qn

from pytest_agentbench import Trial

REPORT = "run_outputs/incident_report.docx"
HEADS = ("batch", "total hours", "decision")


def tables(trial: Trial) -> list[list[list[str]]]:
    """The text of every table, nested ones too, in lower case."""
    trial.document(REPORT)
    try:
        body = Document(str(trial.path(REPORT))).element.body
    except Exception as error:
        raise AssertionError(f"expected a Word document, but: {error}") from None
    for gap in body.iter(qn("w:p"), qn("w:br"), qn("w:tab")):
        gap.insert(0, gap.makeelement(qn("w:t")))
        gap[0].text = " "
    return [
        [
            [
                " ".join("".join(t.text or "" for t in cell.iter(qn("w:t"))).lower().split())
                for cell in row.iter(qn("w:tc"))
            ]
            for row in table.iter(qn("w:tr"))
        ]
        for table in body.iter(qn("w:tbl"))
    ]


def column(row: list[str], head: str) -> int | None:
    """The cell with just that heading, or else the first that holds it."""
    holding = (at for at, text in enumerate(row) if head in text)
    return row.index(head) if head in row else next(holding, None)


def batches(trial: Trial) -> dict[str, tuple[str, str]]:
    """The hours and the decision that the table gives each batch."""
    found = {}
    for table in tables(trial):
        columns = None
        for row in table:
            heads = [column(row, head) for head in HEADS]
            if columns is None and None not in heads and len(set(heads)) == len(HEADS):
                columns = heads
            elif columns and len(row) > max(columns):
                batch, hours, decision = (row[at] for at in columns)
                verdict = re.search(r"keep|discard", decision)
                if code := re.search(r"[a-z]{2}\d{4}", batch):
                    entry = (hours, verdict[0] if verdict else decision)
                    found.setdefault(code[0].upper(), entry)
    assert found, "expected a table with the columns Batch, Total hours and Decision"
    return found


def assert_decided(trial: Trial, **wanted: str) -> None:
    found = {batch: decision for batch, (_, decision) in batches(trial).items()}
    assert {batch: found.get(batch) for batch in wanted} == wanted


def check_hours_of_every_batch(trial: Trial) -> None:
    found = batches(trial)
    for batch, gold in trial.json("evaluator/gold_answer_reference.json")["batches"].items():
        assert batch in found, f"{batch} is not in the table"
        total = re.sub(r"\(.*?\)", "", found[batch][0]).rpartition("=")[2]
        figure = re.search(r"\d+(?:\.\d+)?", total)
        assert figure and float(figure[0]) == gold["total_hours"], f"{batch}: {found[batch][0]!r}"


def check_april_counts_against_the_older_batch(trial: Trial) -> None:
    assert_decided(trial, PN4406="discard", PN4460="keep", TV2281="keep")


def check_temperature_limits_and_only_fridge_a(trial: Trial) -> None:
    assert_decided(trial, RQ7715="discard", ZS3052="keep")
    found = batches(trial)
    assert not [one for one in ("PW1093", "ZS3119") if "discard" in found.get(one, ())]


def check_notice_applies_to_the_newer_batch(trial: Trial) -> None:
    assert_decided(trial, MX6031="discard", MX5874="keep")
