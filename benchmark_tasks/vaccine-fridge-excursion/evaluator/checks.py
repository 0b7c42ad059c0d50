import re
from typing import NamedTuple

from docx import Document
from docx.oxml.ns import qn

from pytest_agentbench import Trial

REPORT = "run_outputs/incident_report.docx"
HEADS = ("batch", "total hours", "decision")
BATCH = r"[a-z]{2}\d{4}"
REASON = re.compile(r"reason|why|rationale|basis")
PEAK = ["peak", "max", "high", "warm", "hot", "reach", "rose", "temp", "buffered", "probe", "°C"]
FOURTEEN_HOURS = (
    r"(?<![\d.:])(?:14(?:[.,:]0+)?|fourteen)\W{0,2}(?:[a-z]+ )?h(?:ours?|rs?|\d*)\b|840\W?min"
    r"|(?:hours|duration|long|time).*[|\t:]\s*14(?:\.0+)?(?![\d:]|\.\d)"
)


class Row(NamedTuple):
    hours: str
    decision: str
    cells: dict[str, str]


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


def verdict(decision: str) -> str:
    if re.search(r"keep\W*(or|/)\W*discard|discard\W*(or|/)\W*keep", decision):
        return decision
    found = re.search(r"(not |n't )?(keep|discard)", decision)
    return found[0] if found else decision


def batches(trial: Trial) -> dict[str, Row]:
    """What the table gives each batch. A second table may repeat it, but not contradict it."""
    found: dict[str, Row] = {}
    for table in tables(trial):
        columns, headings, seen = None, [], set()
        for row in table:
            heads = [column(row, head) for head in HEADS]
            if columns is None and None not in heads and len(set(heads)) == len(HEADS):
                columns, headings = heads, row
            elif columns and len(row) > max(columns):
                batch, hours, decision = (row[at] for at in columns)
                if code := re.search(BATCH, batch):
                    name = code[0].upper()
                    assert name not in seen, f"expected one row for {name}, but found two"
                    seen.add(name)
                    entry = Row(hours, verdict(decision), dict(zip(headings, row, strict=False)))
                    first = found.setdefault(name, entry)
                    assert first.decision == entry.decision, f"the tables disagree on {name}"
    assert found, "expected a table with the columns Batch, Total hours and Decision"
    return found


def assert_decided(trial: Trial, **wanted: str) -> None:
    found = {batch: row.decision for batch, row in batches(trial).items()}
    assert {batch: found.get(batch) for batch in wanted} == wanted


def check_length_and_peak_of_the_excursion(trial: Trial) -> None:
    peak = {"label": PEAK, "value": [17.6, "17,6"]}
    trial.check("labelled_value", file=REPORT, values=[peak])
    # Without the batches' rows, some of which have 14 hours too.
    lines = trial.document(REPORT).outline.lower().replace("*", "").splitlines()
    rows = re.compile(rf"[|\t].*{BATCH}|{BATCH}.*[|\t]")
    account = "\n".join(line for line in lines if not rows.search(line))
    assert re.search(FOURTEEN_HOURS, account), "expected the account to say that it lasted 14 hours"


def check_hours_and_details_of_every_batch(trial: Trial) -> None:
    found = batches(trial)
    for batch, gold in trial.json("evaluator/gold_answer_reference.json")["batches"].items():
        assert batch in found, f"{batch} is not in the table"
        hours, _, cells = found[batch]
        total = re.sub(r"\(.*?\)", "", hours).rpartition("=")[2]
        figure = re.search(r"\d+(?:\.\d+)?", total)
        assert figure and float(figure[0]) == gold["total_hours"], f"{batch}: {hours!r}"
        assert not re.search(r"\bor\s+\d", total), f"expected one figure for {batch}: {hours!r}"
        assert any(
            len(text.split()) > 2 or REASON.search(head) for head, text in cells.items() if text
        ), f"expected a reason for {batch}"
        # These columns are optional, but the nurse would pull stock by them.
        if vaccine := cells.get("vaccine") or cells.get("product"):
            assert gold["vaccine"].split()[0].lower() in vaccine, f"{batch} is not {vaccine}"
        if (doses := cells.get("doses", "")).isdecimal():
            assert int(doses) == gold["doses"], f"{batch} does not have {doses} doses"


def check_april_counts_against_the_older_batch(trial: Trial) -> None:
    assert_decided(trial, PN4406="discard", PN4460="keep", TV2281="keep")


def check_temperature_limits_and_only_fridge_a(trial: Trial) -> None:
    assert_decided(trial, RQ7715="discard", ZS3052="keep")
    found = batches(trial)
    assert not [
        one for one in ("PW1093", "ZS3119") if one in found and found[one].decision == "discard"
    ]


def check_notice_applies_to_the_newer_batch(trial: Trial) -> None:
    assert_decided(trial, MX6031="discard", MX5874="keep")
