import re
from datetime import date

from pytest_agentbench import Trial

BOOK = "run_outputs/q4_credits.xlsx"
NOTES = "run_outputs/credit_notes.json"
MEMO = "run_outputs/memo.docx"
GOLD = "evaluator/gold_answer_reference.json"
HEADINGS = ["customer", "month", "downtime minutes", "availability", "credit"]
DOLLARS, POUNDS = re.compile(r"(?i)\$|usd|dollar"), re.compile(r"(?i)£|gbp|pound|sterling")


def number(value: object) -> float:
    if isinstance(value, int | float):
        return value
    found = re.findall(r"-?\d+(?:\.\d+)?", str(value).replace(",", ""))
    assert len(found) == 1, f"expected one number, but found {value!r}"
    return float(found[0])


def monthly(trial: Trial, customer: str) -> list[list]:
    """The month, minutes, availability and credit of each of the customer's rows, by month."""
    sheet = trial.workbook(BOOK).sheet("Monthly")
    assert sheet and not sheet.hidden, "expected a visible sheet named Monthly"
    lines: dict[int, dict] = {}
    for (row, column), cell in sorted(sheet.cells.items()):
        lines.setdefault(row, {})[column] = cell.value
    columns, found = None, []
    for line in lines.values():
        names = {
            str(v).split("(")[0].strip(" %\n").casefold(): k for k, v in reversed(line.items())
        }
        if set(HEADINGS) <= set(names):
            columns = [names[heading] for heading in HEADINGS]
        elif columns:
            name, month, *figures = (line.get(column) for column in columns)
            month = f"{month:%Y-%m}" if isinstance(month, date) else str(month).strip()
            if customer.casefold() in str(name).casefold() and re.fullmatch(r"\d{4}-\d\d", month):
                found.append([month, *map(number, figures)])
    assert columns, f"expected the headings {HEADINGS}"
    return sorted(found)


def compare(trial: Trial, customer: str) -> None:
    found, gold = monthly(trial, customer), trial.json(GOLD)["monthly"][customer]
    assert [row[:2] for row in found] == [[row["month"], row["minutes"]] for row in gold]
    for (month, _, availability, credit), row in zip(found, gold, strict=True):
        percent = availability * 100 if availability <= 1 else availability
        assert abs(percent - row["availability"]) < 0.0011, f"{month}: availability is {percent}"
        assert abs(credit - row["credit"]) < 0.011, f"{month}: the credit is {credit}"


def check_alderwick_months(trial: Trial) -> None:
    compare(trial, "Alderwick")


def check_brindle_months(trial: Trial) -> None:
    compare(trial, "Brindle")


def check_corvane_months(trial: Trial) -> None:
    compare(trial, "Corvane")


def check_dunmarrow_months(trial: Trial) -> None:
    compare(trial, "Dunmarrow")


def check_eskerby_months(trial: Trial) -> None:
    compare(trial, "Eskerby")


def check_fenholt_months(trial: Trial) -> None:
    compare(trial, "Fenholt")


def notes_match(trial: Trial, *fields: str) -> None:
    found, gold = trial.json(NOTES), trial.json(GOLD)["credit_notes"]
    assert isinstance(found, list), "expected a JSON array"
    assert len(found) == len(gold)
    rows = [[note[field] for field in fields] for note in found]
    for note in gold:
        assert [note[field] for field in fields] in rows


def check_notes_go_to_the_agreed_accounts_and_batch(trial: Trial) -> None:
    notes_match(trial, "account", "currency", "batch")


def check_notes_deduct_the_advance_but_not_goodwill(trial: Trial) -> None:
    notes_match(trial, "account", "amount_minor")


def check_memo_gives_each_customers_amount(trial: Trial) -> None:
    amounts = trial.json(GOLD)["to_issue"]
    values = [{"label": name, "value": amount} for name, amount in amounts.items()]
    trial.check("labelled_value", file=MEMO, values=values, tolerance=0.5)
    lines = trial.text(MEMO).replace(",", "").splitlines()
    for name, amount in amounts.items():
        right, wrong = (DOLLARS, POUNDS) if name == "Corvane" else (POUNDS, DOLLARS)
        stated = [line for line in lines if name in line and str(int(amount)) in line]
        crossed = [line for line in stated if wrong.search(line) and not right.search(line)]
        assert not stated or crossed != stated, f"{name}'s amount is in the wrong currency"


def check_memo_gives_the_sterling_total(trial: Trial) -> None:
    trial.check("number_near", file=MEMO, value=trial.json(GOLD)["total_gbp"], tolerance=0.5)


def check_workbook_and_memo_can_be_read(trial: Trial) -> None:
    for file in (BOOK, MEMO):
        trial.check("legible", file=file, keywords=list(trial.json(GOLD)["to_issue"]))
