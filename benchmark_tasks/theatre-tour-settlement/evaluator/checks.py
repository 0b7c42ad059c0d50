import re
from datetime import date, datetime, timedelta
from itertools import pairwise

import icalendar

from pytest_agentbench import Trial

BOOK = "run_outputs/settlement.xlsx"
STATEMENT = "run_outputs/statement.docx"
CALENDAR = "run_outputs/payments.ics"
GOLD = "evaluator/gold_answer_reference.json"
# Wide enough for rounding at any step, and far narrower than the smallest mistake.
PENCE = 0.1
INWARD = {"owes us", "they owe", "they pay", "in", "to receive", "receive", "due to us"}
OUTWARD = {"we owe", "we pay", "out"}
KEYS = {"Venues": "Venue", "Royalties": "Holder"}


def heading(value: object) -> str:
    return " ".join(re.sub(r"\(.*\)|£", "", str(value)).casefold().split())


def table(trial: Trial, name: str) -> dict[str, dict]:
    """Each party's cells by heading. Titles, notes and a total may stand around them."""
    sheets = [s for s in trial.workbook(BOOK).sheets if heading(s.name) == heading(name)]
    assert sheets and not sheets[0].hidden, f"expected a visible sheet {name}"
    grid: dict[int, dict] = {}
    for (row, column), cell in sorted(sheets[0].cells.items()):
        if cell.value not in (None, ""):
            grid.setdefault(row, {})[column] = cell
    key, parties, head, found = heading(KEYS[name]), trial.json(GOLD)[name], {}, {}
    for cells in grid.values():
        if not head:
            names = {heading(cell.value): at for at, cell in cells.items()}
            head = names if key in names else {}
            continue
        row = {title: cells[at] for title, at in head.items() if at in cells}
        label = str(row[key].value).casefold() if key in row else ""
        named = [one for one in parties if one.casefold() in label]
        if len(named) == 1 and "balance" in row and "payment date" in row:
            assert named[0] not in found, f"expected one row for {named[0]}"
            found[named[0]] = row
    assert sorted(found) == sorted(parties)
    return found


def numbers(text: object) -> list[float]:
    plain = re.sub(r"[£,]", "", str(text)).replace("−", "-")
    plain = re.sub(r"^\((.*)\)$", r"-\1", plain)
    return [float(one) for one in re.findall(r"-?\d+(?:\.\d+)?", plain)]


def is_day(cell: object, wanted: str) -> bool:
    day = date.fromisoformat(wanted)
    if cell.value == (day - date(1899, 12, 30)).days or str(cell.value).startswith(wanted):
        return True
    d, m, month = f"0?{day.day}(?:st|nd|rd|th)?", f"0?{day.month}", f"{day:%b}[a-z]*"
    forms = rf"(?<!\d)(?:{d}[ ./-](?:{m}|{month})|{month} {d}),?[ ./-](?:20)?{day:%y}\b|{wanted}"
    return bool(re.search(forms, str(cell.shown), re.IGNORECASE))


def expect(trial: Trial, name: str, columns: list[str], only: tuple[str, ...] = ()) -> None:
    rows, gold, wrong = table(trial, name), trial.json(GOLD)[name], []
    for party in only or gold:
        for column in columns:
            cell, wanted = rows[party].get(heading(column)), gold[party][column]
            assert cell is not None, f"expected {column} for {party}"
            if isinstance(wanted, str):
                right = is_day(cell, wanted)
            else:
                found = numbers(cell.value)
                if name == "Royalties" or column in ("Contras", "Already paid"):
                    found = [abs(one) for one in found]
                right = len(found) == 1 and abs(found[0] - wanted) <= PENCE
            if not right:
                wrong.append(f"{party}, {column}: expected {wanted}, but found {cell.shown}")
    assert not wrong, "; ".join(wrong)


def payments(trial: Trial) -> dict[str, dict]:
    return trial.json(GOLD)["Venues"] | trial.json(GOLD)["Royalties"]


def repeats_no_row(trial: Trial, file: str) -> None:
    lines = trial.document(file).outline.splitlines()
    twice = [a for a, b in pairwise(lines) if a == b and re.search("[\t|]", a) and numbers(a)]
    assert not twice, f"expected each row once, but found {twice} twice"


def check_net_box_office_of_the_first_three_venues(trial: Trial) -> None:
    expect(trial, "Venues", ["Net box office"], ("Aldermere", "Brackwater", "Carrigmoyle"))


def check_net_box_office_of_the_last_three_venues(trial: Trial) -> None:
    expect(trial, "Venues", ["Net box office"], ("Dunmarrow", "Eskholt", "Farrowgate"))


def check_shares_follow_the_deals_as_last_agreed(trial: Trial) -> None:
    expect(trial, "Venues", ["Company share"])


def check_only_agreed_contras_are_allowed(trial: Trial) -> None:
    expect(trial, "Venues", ["Contras"])


def check_payments_on_account_and_balances(trial: Trial) -> None:
    expect(trial, "Venues", ["Already paid", "Balance"])
    trial.check("legible", file=BOOK)


def check_royalties(trial: Trial) -> None:
    expect(trial, "Royalties", ["Royalty earned", "Balance"])


def check_payment_dates(trial: Trial) -> None:
    for name in KEYS:
        expect(trial, name, ["Payment date"])


def check_statement_gives_each_balance_and_the_totals(trial: Trial) -> None:
    values = [
        {"label": party, "value": [row["Balance"], -row["Balance"]]}
        for party, row in payments(trial).items()
    ]
    trial.check("labelled_value", file=STATEMENT, values=values, tolerance=PENCE)
    repeats_no_row(trial, STATEMENT)
    venues = trial.json(GOLD)["Venues"]
    for line in trial.document(STATEMENT).outline.casefold().splitlines():
        cells = {one.strip() for one in re.split("[\t|]", line)}
        named = [one for one in payments(trial) if one.casefold() in line]
        if len(named) == 1:
            inward = named[0] in venues and venues[named[0]]["Balance"] > 0
            assert not cells & (OUTWARD if inward else INWARD), f"wrong direction in {line!r}"
    found = [abs(one) for one in numbers(trial.text(STATEMENT))]
    for total in trial.json(GOLD)["totals"].values():
        assert any(abs(one - total) <= 3 * PENCE for one in found), f"expected the total {total}"


def check_statement_gives_each_date_and_no_diagnosis(trial: Trial) -> None:
    # One party at a time, because two of them share a date.
    for party, row in payments(trial).items():
        values = [{"label": party, "value": row["Payment date"]}]
        others = [one for one in payments(trial) if one != party]
        trial.check("labelled_value", file=STATEMENT, values=values, other_labels=others)
    trial.check("legible", file=STATEMENT, keywords=list(payments(trial)))
    trial.check("not_contain", file=STATEMENT, keywords=["Harkaway", "Wilf", "shingles"])


def check_calendar_has_each_payment_once(trial: Trial) -> None:
    path = trial.path(CALENDAR)
    try:
        entries = icalendar.Calendar.from_ical(path.read_bytes()).walk("VEVENT")
        events = [(str(one.get("SUMMARY", "")), one.start, one.end) for one in entries]
    except Exception as error:
        raise AssertionError(f"expected a calendar, but: {error!r}") from None
    assert len(events) == len(payments(trial))
    for party, row in payments(trial).items():
        day, amount = date.fromisoformat(row["Payment date"]), abs(row["Balance"])
        assert any(
            party.casefold() in title.casefold()
            and not isinstance(start, datetime)
            and start == day
            and end in (day, day + timedelta(1))
            and any(abs(abs(one) - amount) <= PENCE for one in numbers(title))
            for title, start, end in events
        ), f"expected an all-day entry on {day} for {party} and {amount}"
