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


def check_disputed_lines(trial):
    lines = [row[0] for row in disputes(trial)]
    assert sorted(lines, key=str) == sorted(map(float, OVERCHARGED), key=str)


def check_disputed_amounts(trial):
    found = {row[0]: row[1:5] for row in disputes(trial) if row[0] in OVERCHARGED}
    assert found == OVERCHARGED


def check_each_overcharge_has_a_reason(trial):
    explained = {row[0] for row in disputes(trial) if row[5]}
    assert explained >= set(OVERCHARGED)
