import re

from openpyxl.utils import get_column_letter

from pytest_agentbench import Trial

BOOK = "run_outputs/triage.xlsx"
NOTE = "run_outputs/note.md"
GOLD = "evaluator/gold_answer_reference.json"
LAPSE = r"laps|expir|accept|waiver|exception|exempt|renew|r[au]n out|\bnov|11\D30|30\D11"


def plain(value: object) -> str:
    return " ".join(str("" if value is None else value).casefold().replace("‑", "-").split())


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
    found = {row[0] for row in rows} - optional
    assert found == {row[0] for row in expected(trial, "dismissed")}


def check_short_note_has_the_urgent_upgrades_and_the_lapse(trial: Trial) -> None:
    text = plain(trial.text(NOTE))
    for row in trial.json(GOLD)["affected"]:
        if row["Action"] == "Fix now":
            assert row["Package"] in text
            version = rf"(?<![\d.]){re.escape(row['Upgrade to'])}(?!\d|-rc)"
            assert re.search(version, text), f"expected {row['Upgrade to']} for {row['Package']}"
    assert "csvanner" in text or "0204" in text, "expected the lapsed acceptance of csvanner"
    assert re.search(LAPSE, text), "expected word of the lapse, and not just the package's name"
    words = [word for word in text.split() if re.search(r"\w", word)]
    assert len([word for word in words if not re.fullmatch(r"\d[.)]", word)]) <= 200
