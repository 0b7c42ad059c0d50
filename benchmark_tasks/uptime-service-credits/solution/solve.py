"""Count each customer's downtime from the probe logs, and price it from the ledger.

What the contracts, notices and tickets settle in prose is written out in the tables below.
"""

import argparse
import csv
import json
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta
from fractions import Fraction
from pathlib import Path

from docx import Document
from openpyxl import Workbook, load_workbook

parser = argparse.ArgumentParser()
parser.add_argument("--outputs", type=Path, default="/outputs")
parser.add_argument("--mistake")
options = parser.parse_args()

at = datetime.fromisoformat
MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)
TARGETS = {"Corvane": "99.95", "Eskerby": "99.8"}
if options.mistake != "reads-only-the-typed-order":
    TARGETS["Dunmarrow"] = "99.8"
HOLIDAYS = [] if options.mistake == "forgets-bank-holidays" else ["2026-12-25", "2026-12-28"]


def span(start: str, end: str) -> set[datetime]:
    return {at(start) + n * MINUTE for n in range((at(end) - at(start)) // MINUTE)}


# Region, the day of the notice, and the window in UTC.
WINDOWS = [
    ("south", "2026-10-01", span("2026-10-11 00:00", "2026-10-11 02:00")),
    ("north", "2026-10-26", span("2026-11-08 01:00", "2026-11-08 04:00")),
    ("north", "2026-11-09", span("2026-11-22 01:00", "2026-11-22 03:00")),
    ("north", "2026-12-08", span("2026-12-09 22:00", "2026-12-09 23:00")),
    ("south", "2026-12-18", span("2026-12-29 02:00", "2026-12-29 04:00")),
]
MISADDRESSED = ("Eskerby", "2026-10-26")
CONSENTED = {"Eskerby": WINDOWS[3][2]}
CONFIRMED = {
    "Fenholt": span("2026-11-13 15:30", "2026-11-13 17:31"),
    "Alderwick": span("2026-12-11 07:05", "2026-12-11 09:20"),
}
RERACKED = at("2026-11-26 11:40")
ATTACK = span("2026-10-20 13:05", "2026-10-20 14:10")
CUTOVER, MOVE = at("2026-11-16"), at("2026-11-18 12:00")


def table(path: str) -> list[dict[str, str]]:
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def read_checks():
    for month in ("2026-10", "2026-11"):
        for row in table(f"ops dump/pingwell/checks_{month}.csv"):
            time = datetime.strptime(row["time"], "%d/%m/%Y %H:%M:%S")
            if f"{time:%Y-%m}" != month and options.mistake != "trusts-swapped-dates":
                time = time.replace(month=time.day, day=time.month)
            time -= HOUR * (time < at("2026-10-25 02:00"))
            if time < CUTOVER:
                error = row["result"][0] in "T5"
                yield time, row["probe"], row["target"], error, int(row["ms"]) / 1000
    for month in ("2026-11", "2026-12", "2027-01"):
        for row in map(
            json.loads, Path(f"ops dump/vigil export/{month}.jsonl").read_text().splitlines()
        ):
            time = at("1970-01-01") + timedelta(seconds=row["t"])
            if time >= CUTOVER:
                yield time, row["probe"], row["target"], (row["code"] or 500) >= 500, row["elapsed"]


CHECKS = list(read_checks())
CITY = {row[0]: row[2] for row in load_workbook("ops dump/assets.xlsx").active.values}
ACCOUNTS = {
    row[0]: row[1]
    for row in load_workbook("finance/accounts.xlsx").active.values
    if row[2] == "Enterprise"
}
LEDGER = table("finance/ledger lines.csv")


def outages(region: str, old_terms: bool) -> set[datetime]:
    failed = defaultdict(set)
    for time, probe, target, error, seconds in CHECKS:
        if target == f"api-{region}" and (error or (seconds > 5 and not old_terms)):
            city = "Leeds" if probe == "p23" and time >= RERACKED else CITY[probe]
            place = probe if options.mistake == "counts-probes-not-cities" else city
            failed[time.replace(second=0)].add(place)
    down = {minute for minute, places in failed.items() if len(places) >= 2}
    runs = ({minute + n * MINUTE for n in range(5 if old_terms else 3)} for minute in down)
    return set().union(*(run for run in runs if run <= down))


def region_of(name: str, minute: datetime) -> str:
    moved = name == "Dunmarrow" and minute >= MOVE
    return "south" if moved or name in ("Brindle", "Fenholt") else "north"


def in_time(sent: str, opens: datetime, old_terms: bool) -> bool:
    days = [at(sent).date() + timedelta(n) for n in range(1, (opens - at(sent)).days)]
    working = [day for day in days if day.weekday() < 5 and str(day) not in HOLIDAYS]
    return len(days) >= 2 if old_terms else len(working) >= 5


def bounds(name: str, month: int) -> tuple[datetime, datetime]:
    starts = [datetime(2026 + m // 13, (m - 1) % 12 + 1, 1) for m in (month, month + 1)]
    if name == "Corvane":
        starts = [day + HOUR * (4 if day <= at("2026-11-01") else 5) for day in starts]
    return starts[0], starts[1]


def downtime(name: str, month: int, old_terms: bool) -> int:
    down = set(CONFIRMED.get(name, ()))
    for region in ("north", "south"):
        down |= {one for one in outages(region, old_terms) if region_of(name, one) == region}
    start, end = bounds(name, month)
    down = {one for one in down if start <= one < end} - CONSENTED.get(name, set())
    planned = sum(
        len(down & window)
        for region, sent, window in WINDOWS
        if region == region_of(name, min(window))
        and (name, sent) != MISADDRESSED
        and in_time(sent, min(window), old_terms)
    )
    return len(down) - planned if old_terms else len(down - ATTACK) - min(planned, 180)


def fee(name: str, month: int) -> Fraction:
    total = Fraction()
    for row in LEDGER:
        if row["account"] == ACCOUNTS[name] and "platform" in row["item"].lower():
            if name == "Fenholt":
                total += Fraction(row["amount"]) / 12
            elif row["document"].startswith("CN"):
                total += Fraction(row["amount"]) * (f"{date(2026, month, 1):%b}" in row["item"])
            elif int(row["date"][5:7]) == month:
                total += Fraction(row["amount"])
    return total


workbook = Workbook()
sheet = workbook.active
sheet.title = "Monthly"
sheet.append(["Customer", "Month", "Downtime minutes", "Availability", "Credit"])
workings = workbook.create_sheet("Workings")
workings.append(["Account", "Period", "Target %", "Share %", "Monthly Fee"])
due = Counter()
for name, account in ACCOUNTS.items():
    missed_before = False
    for month in (9, 10, 11, 12):
        old_terms = name == "Brindle" and month < 12
        amended = name == "Alderwick" and month == 12
        minutes = downtime(name, month, old_terms)
        start, end = bounds(name, month)
        availability = 100 - Fraction(100 * minutes, (end - start) // MINUTE)
        target = Fraction("99.95" if amended else TARGETS.get(name, "99.9"))
        shares = (5, 10, 25) if old_terms else (15, 25, 40) if amended else (10, 20, 30)
        share = shares[(availability < 99.5) + (availability < 99)] * (availability < target)
        share *= 2 if name == "Corvane" and missed_before else 1
        missed_before = availability < target
        if month > 9:
            base, period = float(fee(name, month)), f"2026-{month}"
            due[name] += base * share / 100
            sheet.append([name, period, minutes, float(availability / 100), base * share / 100])
            sheet.cell(sheet.max_row, 4).number_format = "0.000%"
            sheet.cell(sheet.max_row, 5).number_format = "#,##0.00"
            workings.append([account, period, float(target), share, base])
for one in workbook:
    for column in "ABCDE":
        one.column_dimensions[column].width = 19
workbook.save(options.outputs / "q4_credits.xlsx")

for row in LEDGER:
    if "CN-2218" in row["document"] + row["item"]:
        due["Alderwick"] += float(row["amount"])
    if row["document"] == "CN-2211" and options.mistake == "deducts-goodwill":
        due["Dunmarrow"] += float(row["amount"])
currency = {name: "USD" if name == "Corvane" else "GBP" for name in due}
payers = ACCOUNTS | {"Fenholt": "AC-1203"}
notes = [
    {
        "account": payers[name],
        "currency": currency[name],
        "amount_minor": round(amount * 100),
        "batch": "SVC-0127-B",
    }
    for name, amount in due.items()
]
(options.outputs / "credit_notes.json").write_text(json.dumps(notes, indent=2))

memo = Document()
memo.add_heading("Service credits for the fourth quarter", 1)
sterling = sum(amount for name, amount in due.items() if currency[name] == "GBP")
memo.add_paragraph(
    f"Marit, please approve the credit notes below. The sterling total is £{sterling:,.2f}. "
    "The dollar total is the single note to Corvane. All are before VAT."
)
grid = memo.add_table(0, 3, "Table Grid")
rows = [(name, currency[name], f"{amount:,.2f}") for name, amount in due.items()]
for row in [("Customer", "Currency", "To issue"), *rows]:
    for cell, text in zip(grid.add_row().cells, row, strict=True):
        cell.text = text
memo.add_heading("Calls that may be challenged", 2)
for text in (
    "Only the first part of October's attack is excused, as Runa finally determined. None of it is "
    "for Brindle, whose older terms ran until its December renewal.",
    "Neither December window had enough notice. Only Eskerby validly consented, and only its "
    "notice of the first November window went to the wrong person.",
    "Alderwick's better terms start in December, as altered on the signed amendment. Its advance "
    "is deducted. Dunmarrow's goodwill is not.",
    "Alderwick's December includes the expired key that support confirmed, which lifts it a band.",
    "Dunmarrow's Target is the lower one inked on its signed order, so December earns nothing.",
    "One day of November's checks was exported with day and month swapped, and is put back. A "
    "probe moved to Leeds later that month, so the failures of early December span two cities.",
    "Corvane's months run on New York time, and each credit is doubled as a repeated miss.",
    "Fenholt's side letter was never signed by us. Its November includes the tenant lock and sits "
    "exactly on the edge of the lowest band. Its note goes to its parent company.",
):
    memo.add_paragraph(text, "List Bullet")
memo.save(options.outputs / "memo.docx")
