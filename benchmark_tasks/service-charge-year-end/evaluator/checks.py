import re
from functools import cache
from string import ascii_uppercase

from pytest_agentbench import Trial

BOOK = "run_outputs/service_charge_2025-26.xlsx"
BALANCES = "run_outputs/balances.csv"
LETTER = "run_outputs/letter_flat_20.docx"
GOLD = "evaluator/gold_answer_reference.json"
# Pence may be rounded at each head or only at the end.
PENCE = 0.06
SHARES = ["Share of costs", "Demanded on account", "Balancing charge"]


def plain(value: object) -> str:
    """A heading or a row's name, without brackets, case or the word before a flat's number."""
    text = re.sub(r"\(.*?\)|[£*:\ufeff]", " ", "" if value is None else str(value))
    text = " ".join(text.casefold().split())
    flat = re.fullmatch(r"(?:flat )?0*(\d+)(?:\.0)?", text)
    return flat[1] if flat else text


def amount(value: object) -> float:
    text = re.sub(r"[£,\s]", "", "" if value is None else str(value)).replace("−", "-")
    if text in ("", "-", "–", "—"):
        return 0.0
    text = re.sub(r"^\((.*)\)$", r"-\1", text)
    assert re.fullmatch(r"[-+]?[\d.]+(e-?\d+)?", text), f"expected an amount, but found {value!r}"
    return float(text)


def records(rows: list[list], key: str) -> list[dict]:
    for index, row in enumerate(rows):
        header = [plain(cell) for cell in row]
        if key in header and sum(map(bool, header)) > 2:
            return [dict(zip(header, one, strict=False)) for one in rows[index + 1 :]]
    raise AssertionError(f"expected a table with the column {key!r}")


def grid(trial: Trial, name: str) -> list[list]:
    page = trial.workbook(BOOK).sheet(name)
    assert page is not None, f"expected a sheet named {name}"

    def value(row: int, column: int) -> object:
        cell = page.cell(row, column)
        # trial.cell makes a formula that cannot be worked out an error, and not a wrong answer.
        address = f"{ascii_uppercase[column - 1]}{row}"
        return trial.cell(BOOK, address, name) if cell.unknown else cell.value

    return [[value(row, column) for column in range(1, 27)] for row in range(1, 91)]


@cache
def sheet(trial: Trial, name: str, key: str) -> list[dict]:
    return records(grid(trial, name), key)


def compare(rows: list[dict], key: str, gold: dict, columns: list[str]) -> None:
    wrong = []
    for name, expected in gold.items():
        found = [row for row in rows if plain(row.get(key)) == plain(name)]
        assert len(found) == 1, f"expected one row for {key} {name}, but found {len(found)}"
        for column in columns:
            assert plain(column) in found[0], f"expected the column {column!r}"
            value = amount(found[0][plain(column)])
            if abs(value - expected[column]) > PENCE:
                wrong.append(f"{name}, {column}: expected {expected[column]}, but found {value}")
    assert not wrong, f"{len(wrong)} wrong: " + "; ".join(wrong[:6])


def heads(trial: Trial, *names: str) -> None:
    gold = trial.json(GOLD)["heads"]
    rows = sheet(trial, "Expenditure", "head")
    compare(rows, "head", {name: gold[name] for name in names}, ["Budget", "Actual"])


def flats(trial: Trial, *columns: str) -> None:
    compare(sheet(trial, "Flats", "flat"), "flat", trial.json(GOLD)["flats"], list(columns))


def check_costs_for_a_period_are_spread_over_its_days(trial: Trial) -> None:
    heads(trial, "Insurance", "Electricity", "Lift contract", "Gas", "Gardening", "Management fee")


def check_credit_notes_and_costs_outside_the_ledger(trial: Trial) -> None:
    heads(trial, "Cleaning", "Fire safety", "Accountancy", "Lift telephone", "Boiler servicing")
    heads(trial, "Reserve fund contribution")


def check_general_repairs(trial: Trial) -> None:
    heads(trial, "General repairs")


def check_lift_and_roof_works(trial: Trial) -> None:
    heads(trial, "Lift repairs", "Roof repairs")
    flats(trial, "Schedule B")


def check_schedule_a_with_the_deed_and_the_roof_cap(trial: Trial) -> None:
    flats(trial, "Schedule A")


def check_heating_follows_the_meters(trial: Trial) -> None:
    flats(trial, "Schedule C")


def check_balancing_charges_and_totals(trial: Trial) -> None:
    flats(trial, *SHARES)
    gold = trial.json(GOLD)
    for name, key, group, columns in (
        ("Expenditure", "head", "heads", ["Budget", "Actual"]),
        ("Flats", "flat", "flats", ["Schedule A", "Schedule B", "Schedule C", *SHARES]),
    ):
        rows = sheet(trial, name, key)
        totals = [row for row in rows if plain(row.get(key)) == "total"]
        totals = totals or [row for row in rows if "total" in map(plain, row.values())]
        totals = totals or [row for row in rows if "total" in plain(row.get(key))]
        assert totals, f"expected a Total row on {name}"
        for column in columns:
            expected = sum(one[column] for one in gold[group].values())
            found = amount(totals[-1].get(plain(column)))
            assert abs(found - expected) < 1, f"{column}: expected {expected:.2f}, found {found}"
    trial.check("legible", file=BOOK, keywords=["Balancing charge", "General repairs"])


def check_money_received_from_each_flat(trial: Trial) -> None:
    compare(records(trial.csv(BALANCES), "flat"), "flat", trial.json(GOLD)["flats"], ["received"])


def check_closing_balances_and_present_leaseholders(trial: Trial) -> None:
    gold = trial.json(GOLD)["flats"]
    rows = records(trial.csv(BALANCES), "flat")
    compare(rows, "flat", gold, ["balance"])
    names = {plain(row.get("flat")): plain(row.get("leaseholder")) for row in rows}
    for flat, one in gold.items():
        name = one["leaseholder"].removesuffix(" Ltd")
        assert plain(name) in names[flat], f"expected {name} at Flat {flat}, found {names[flat]!r}"


def check_letter_gives_the_flats_figures(trial: Trial) -> None:
    gold = trial.json(GOLD)["flats"]["20"]
    values = [{"label": label, "value": gold[label]} for label in SHARES]
    values.append({"label": "Balance to pay", "value": gold["balance"]})
    trial.check("labelled_value", file=LETTER, values=values, tolerance=PENCE)


def check_letter_is_addressed_and_dated(trial: Trial) -> None:
    trial.check("legible", file=LETTER, keywords=["Lindqvist", "48 Cinder Wharf", "Flat 20"])
    trial.check("labelled_value", file=LETTER, values=[{"label": "Pay by", "value": "2026-07-10"}])
    dated = r"19(th)?\s+(of\s+)?June?,?\s+2026|June\s+19(th)?,?\s+2026|19[./-]0?6[./-](20)?26"
    trial.check("regex", file=LETTER, pattern=dated + "|2026-06-19", ignore_case=True)
    gold = trial.json(GOLD)["flats"]
    others = [one["leaseholder"] for flat, one in gold.items() if flat != "20"]
    trial.check("not_contain", file=LETTER, keywords=sorted(set(others)))
