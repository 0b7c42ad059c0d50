import re

from openpyxl.utils import get_column_letter

from pytest_agentbench import Trial

BOOK = "run_outputs/triage.xlsx"
NOTE = "run_outputs/note.md"
GOLD = "evaluator/gold_answer_reference.json"
LAPSE = r"laps|expir|accept|waiver|exception|exempt|renew|r[au]n out|\bnov|11\D30|30\D11"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = rf"\d{{4}}-\d\d-\d\d|\d\d?(?:st|nd|rd|th)? {MONTH}|{MONTH} \d\d?(?!\d)"
WITHDRAWN = r"withdr|retract|rescind|revok|cancel|no longer|not in force|invalid|in error"


def plain(value: object) -> str:
    return " ".join(str("" if value is None else value).casefold().replace("‑", "-").split())


def versions(text: str) -> set[str]:
    return set(re.findall(r"\d+\.\d+\.\d+", text))


def table(trial: Trial, name: str, *columns: str) -> list[tuple[str, ...]]:
    """The sorted rows that start with an advisory's id, so that titles and remarks are free."""
    sheet = trial.workbook(BOOK).sheet(name)
    assert sheet, f"expected a sheet named {name}"
    wanted = [plain(column) for column in ("Advisory", *columns)]
    rows: dict[int, dict[str, int]] = {}
    for (row, column), cell in sorted(sheet.cells.items()):
        rows.setdefault(row, {}).setdefault(plain(cell.value), column)
    top = next((row for row in rows if set(wanted) <= rows[row].keys()), None)
    assert top, f"expected the columns {wanted} on the sheet {name}"
    letters = [get_column_letter(rows[top][column]) for column in wanted]
    found = [
        tuple(plain(trial.cell(BOOK, f"{letter}{row}", name)) for letter in letters)
        for row in rows
        if row > top
    ]
    return sorted(row for row in found if re.fullmatch(r"spa-\d+-\d+", row[0]))


def expected(trial: Trial, name: str, *columns: str) -> list[tuple[str, ...]]:
    rows = trial.json(GOLD)[name]
    return sorted(tuple(plain(row[column]) for column in ("Advisory", *columns)) for row in rows)


def assert_column(trial: Trial, column: str) -> None:
    """Surplus rows are left to check_affected_versions, so that one slip costs one check."""
    found = table(trial, "Affected", column)
    missing = [row for row in expected(trial, "affected", column) if row not in found]
    assert not missing, f"expected under {column}: {missing}"


def check_affected_versions(trial: Trial) -> None:
    columns = ("Package", "Installed")
    assert table(trial, "Affected", *columns) == expected(trial, "affected", *columns)
    trial.check("legible", file=BOOK)


def check_current_severities(trial: Trial) -> None:
    assert_column(trial, "Severity")


def check_upgrades_clear_every_advisory(trial: Trial) -> None:
    assert_column(trial, "Upgrade to")


def check_actions_follow_the_rules(trial: Trial) -> None:
    assert_column(trial, "Action")


def check_dismissed_with_reasons(trial: Trial) -> None:
    rows = table(trial, "Dismissed", "Package", "Reason")
    assert all(row[2] for row in rows), "expected a reason in every row"
    # Either may be shown as looked at: the safe second copy of quoin-yaml, and the look-alike fork.
    optional = {"spa-2026-0240", "spa-2026-0331"}
    found = [row[0] for row in rows if row[0] not in optional]
    assert found == [row[0] for row in expected(trial, "dismissed")]
    packages = dict(expected(trial, "dismissed", "Package"))
    lock = trial.json("workspace_seed/loanbox/spindle.lock")
    installed = [one.split("@") for one in lock["packages"]]
    for advisory, package, reason in (row for row in rows if row[0] not in optional):
        name = packages[advisory]
        assert name in package, f"expected {advisory} to name {name}, but found {package!r}"
        page = trial.text(f"web/security.spindle.example/advisories/{advisory.upper()}.html")
        own = versions(page) | {version for one, version in installed if one == name}
        if advisory == "spa-2026-0290":
            fits = re.search(WITHDRAWN, reason)
        else:
            # The wording is free, but versions that it cites must be this package's.
            fits = versions(reason) & own or not (versions(reason) or "was withdrawn" in reason)
        assert fits, f"expected the reason why {advisory} does not apply, but found {reason!r}"


def check_short_note_has_the_urgent_upgrades_and_the_lapse(trial: Trial) -> None:
    trial.check("legible", file=NOTE)
    text = plain(trial.text(NOTE))
    urgent = [row for row in trial.json(GOLD)["affected"] if row["Action"] == "Fix now"]
    for row in urgent:
        version = rf"(?<![\d.]){re.escape(row['Upgrade to'])}(?!\d|-rc)"
        assert re.search(version, text), f"expected {row['Upgrade to']} for {row['Package']}"
    targets = {row["Package"]: row["Upgrade to"] for row in urgent}
    pairs = [{"label": name, "value": [one, f"v{one}"]} for name, one in targets.items()]
    trial.check("labelled_value", file=NOTE, values=pairs)
    assert "csvanner" in text or "0204" in text, "expected the lapsed acceptance of csvanner"
    assert re.search(LAPSE, text), "expected word of the lapse, and not just the package's name"
    # The day of the lapse is optional, but one that is given must be right.
    days = re.findall(rf"(?:lapsed|expired|ran out)(?: on)?[ *(]+({DATE})", text)
    assert not days or any(
        re.search(r"11-30|30\D+nov|nov\D+30|\b0?1\D+dec|dec\D+1$|12-01", day) for day in days
    ), f"expected the acceptance to have run until 30 November, but found {days}"
    words = [word for word in text.split() if re.search(r"\w", word)]
    assert len([word for word in words if not re.fullmatch(r"\d[.)]", word)]) <= 200
