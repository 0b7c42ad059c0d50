import re

AUDIT = "run_outputs/freight_audit.xlsx"
HEADINGS = ["Line", "Consignment", "Billed", "Correct", "Overcharge", "Reason"]
OVERCHARGED = {
    5: ["FW482329", 26.25, 18.75, 7.50],
    10: ["FW482364", 37.25, 15.50, 21.75],
    25: ["FW509114", 21.00, 0, 21.00],
    29: ["FW482490", 13.00, 10.00, 3.00],
    33: ["FW482518", 25.25, 12.75, 12.50],
    40: ["FW482406", 13.50, 0, 13.50],
}
CAUSES = {
    5: r"kg|kilo|weigh",
    10: r"zone",
    25: r"\b(?:no|not|never|cannot|none|neither)\b|n['’]t|unknown|unrecogni|unmatch|absent|missing",
    29: r"kg|kilo|weigh",
    33: r"handling|surcharg|extra|addition|added|\bfee|12\.5",
    40: r"duplicat|twice|again|repeat|already|same|second|double|earlier|previous|\b16\b",
}
# Two lines share a cause. These are the billed and the chargeable weight of the other one.
OTHER_WEIGHTS = {5: {"18", "12"}, 29: {"29", "19"}}
CLAIM = r"claim|disput|overcharg|overbill|refund|credit|back|recover|owed|due"
COUNT = r"line|count|number|\bno\b|item|how many"
MONEY = r"total|amount|value|sum|£|gbp|claim|refund|credit"


def tidy(value):
    """A number to the penny, even one that was typed as text; anything else as text."""
    text = "" if value is None else str(value).strip()
    try:
        return round(float(text.lstrip("£")), 2)
    except ValueError:
        return text


def disputes(trial):
    def row(number):
        return [tidy(trial.cell(AUDIT, f"{column}{number}", "Disputes")) for column in "ABCDEF"]

    assert [str(heading).title() for heading in row(1)] == HEADINGS
    filled = {number for number, _ in trial.workbook(AUDIT).sheet("Disputes").cells}
    return [values for values in map(row, sorted(filled - {1})) if any(values)]


def summary(trial, row, value):
    """Checks the row's number, and gives a test of its label, whose wording is free."""
    match = {"sheet": "Summary", "row": row, "col": 2, "value": value}
    trial.check("excel_cell_value", file=AUDIT, matches=[match])
    label = str(trial.cell(AUDIT, f"A{row}", "Summary") or "").strip().lower()
    assert label, f"expected a label in A{row}"
    return lambda words: bool(re.search(words, label))


def check_invoice_total(trial):
    trial.check("legible", file=AUDIT)
    says = summary(trial, 1, 554.75)
    assert says("invoic|bill") or not says(CLAIM), "A1 is the label of another row"


def check_disputed_line_count(trial):
    says = summary(trial, 2, 6)
    assert says(f"{COUNT}|disput") or not says("invoic|£|gbp|amount|back"), (
        "A2 is the label of another row"
    )


def check_total_claimed(trial):
    """The claim uses the 2026 rates and does not net off the undercharge."""
    says = summary(trial, 3, 79.25)
    assert says(MONEY) or not says(COUNT), "A3 is the label of a count"
    assert says(CLAIM) or not says("invoic"), "A3 is the label of the invoice's total"


def check_disputed_lines(trial):
    lines = [row[0] for row in disputes(trial)]
    assert sorted(lines, key=str) == sorted(map(float, OVERCHARGED), key=str)


def check_disputed_amounts(trial):
    found = {row[0]: row[1:5] for row in disputes(trial) if row[0] in OVERCHARGED}
    assert found == OVERCHARGED


def check_each_reason_gives_its_lines_cause(trial):
    reasons = {row[0]: str(row[5]).lower() for row in disputes(trial)}
    for line, cause in CAUSES.items():
        reason = reasons.get(line, "")
        assert re.search(cause, reason), f"expected the cause of line {line}, but found {reason!r}"
    for line, weights in OTHER_WEIGHTS.items():
        given = set(re.findall(r"([\d.]+) ?kg", reasons[line]))
        assert not weights <= given, f"the reason for line {line} has another parcel's weights"
