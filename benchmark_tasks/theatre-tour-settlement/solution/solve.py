"""Settles the tour. Sales, hours, rates and payments are read; terms are copied from the papers."""

import csv
import json
import re
import sys
from collections import Counter
from datetime import date, datetime, timedelta
from pathlib import Path

from docx import Document
from openpyxl import Workbook, load_workbook

HERE, OUT = Path("/workspace"), Path("/outputs")
SKIP_CHAT = "--skip-chat" in sys.argv
TEXT_ONLY = "--text-only" in sys.argv
# Altered in pen on Brackwater's memo, and by the side letter pasted into the author's licence.
GUARANTEE, STEP = (1650, 75000) if TEXT_ONLY else (1785, 90000)
HOLIDAYS = {date(2026, 12, 25), date(2026, 12, 28), date(2027, 1, 1)}
# Levy in the price, VAT, card commission, free crew hours, crew rate, and names at the bank.
TERMS = {
    "Aldermere": (1.5, 0.2, 0.02, 24, 18, "ALDERMERE"),
    "Brackwater": (0, 0.2, 0.025, 24, 17.5, "BRACKWATER"),
    "Carrigmoyle": (1, 0.09, 0.015, 32, 20, "CARRIGMOYLE"),
    "Dunmarrow": (1, 0.2, 0.02, 32, 19, "NORTHMARCH"),
    "Eskholt": (0, 0, 0.018, 32, 16, "ESKHOLT"),
    "Farrowgate": (0, 0.2, 0.0225, 32, 21, "FARROWGATE|FTR"),
}
ALLOWED = {
    "Aldermere": min(600, 350 + 180 + 140),
    "Brackwater": 240 + 95 + 480 / 2,
    "Carrigmoyle": 520 + 900,
    "Dunmarrow": (540 + 240) / 1.2,
    "Eskholt": 215 + 3 * 135,
    "Farrowgate": 900 + 750 + (0 if "--whole-credit" in sys.argv else 380 - 150) + 530 / 2,
}
DISPUTES = [
    "Aldermere's box office expects the signed split, but its manager agreed a better one by mail. "
    "Marketing is held to the cap, piano tuning is refused, and only extra crew hours are allowed.",
    "Brackwater expects to pay for the nights played, but also owes the guarantee for its power "
    "failure, at the rate raised in pen at signing. The electrician, a repeated leaflet bill and "
    "half of the captioning are refused.",
    "Carrigmoyle charged for truck parking, which the rider makes free. Its listing has one week's "
    "sales twice, and they are counted once.",
    "Dunmarrow's first call was raised at signing. A school party and excess house seats are added "
    "to its sales. VAT, overstated crew hours and a repair that was not properly agreed come off. "
    "Its November cheque bounced, so that sum is still owed.",
    "Eskholt charged for heating, which is its own cost.",
    "Farrowgate's accounts office has not applied the agreed credits, charges all of the audio "
    "description, and cannot lengthen the payment term by itself.",
]


def read(name, **options):
    return list(csv.reader((HERE / name).read_text("utf-8").splitlines(), **options))


def once(rows):
    """Drops a run of bookings that follows itself under new numbers, the dates starting again."""
    days, bare = [r[1].split(".")[::-1] for r in rows], [r[1:] for r in rows]
    for at in range(1, len(rows)):
        if days[at] < days[at - 1] and "--trust-the-listing" not in sys.argv:
            size = at - days.index(days[at])
            if bare[at - size : at] == bare[at : at + size]:
                return rows[:at] + rows[at + size :]
    return rows


def sales():
    """For each venue: performance, price type, tickets, money and tender."""
    iso, parse = datetime.fromisoformat, datetime.strptime
    old = read("box office/aldermere/SaltWife_sales.csv")[1:]
    known = set() if "--count-twice" in sys.argv else {r[0] for r in old}
    rows = [(parse(r[2], "%d/%m/%Y %H:%M"), r[3], int(r[4]), float(r[6]), r[7]) for r in old]
    new = [r for r in read("box office/aldermere/export (1).csv")[1:] if r[1] not in known]
    yield rows + [(iso(r[3]), r[4], int(r[5]), int(r[6]) / 100, r[7]) for r in new]

    rows = read("box office/brackwater playhouse.csv")[1:]
    rows = [r for r in rows if r[3] not in ("Programme", "Donation", "Interval drink")]
    yield [(iso(r[2]), r[3], int(r[4]), float(r[6]), r[8]) for r in rows]

    yield [
        (parse(r[2], "%d.%m.%Y %H:%M"), r[3], int(r[4]), float(r[5].replace(",", ".")), r[6])
        for r in once(read("box office/from Nuala/quay_report.csv", delimiter=";")[1:])
    ]

    rows = []
    for row in load_workbook(HERE / "box office/Lyceum wk43.xlsx").active.iter_rows(min_row=2):
        ref, _, show, kind, seats, value, tender = (cell.value for cell in row)
        if row[3].comment:
            kind, value = "School", seats * float(re.search(r"£([\d.]+)", row[3].comment.text)[1])
        if ref and (TEXT_ONLY or not row[0].font.strike):
            rows.append((show, kind, seats, value, tender))
    yield rows

    rows = json.loads((HERE / "box office/drillhall.json").read_text())["orders"]
    rows = [list(row.values()) for row in rows]
    yield [(iso(r[1]), r[2], r[3], r[3] * r[4], r[5]) for r in rows]

    rows = read("box office/farrowgate/sales_FINAL.csv")[2:]
    rows = [r for r in rows if r[2] == "The Salt Wife" and r[9] != "Reserved"]
    yield [(iso(r[3]), r[4], int(r[5]), float(r[6]), r[8]) for r in rows]


def net_of(venue, rows):
    levy, vat, commission = TERMS[venue][:3]
    house = Counter()
    for show, kind, seats, _, _ in rows:
        house[show] += seats * (kind == "Comp house")
    taken = sum(r[3] - levy * r[2] for r in rows if r[3])
    cards = sum(r[3] for r in rows if r[4] == "Card")
    return taken / (1 + vat) - commission * cards + 12 * sum(max(0, n - 6) for n in house.values())


def share_of(venue, rows, net, given):
    if venue == "Farrowgate":
        weeks = {r[0].isocalendar()[1] for r in rows}
        nets = [net_of(venue, [r for r in rows if r[0].isocalendar()[1] == w]) for w in weeks]
        return sum(0.6 * one + 0.15 * max(0, one - 22000) for one in nets)
    return {
        "Aldermere": 0.725 * net,
        "Brackwater": max(GUARANTEE * (given + 1), 0.7 * net),
        "Carrigmoyle": 0.75 * net,
        "Dunmarrow": 10250 + 0.6 * (net - 10250 - 4000),
        "Eskholt": net - 1150 * given,
    }[venue]


def crew_hours():
    hours = Counter()
    log = load_workbook(HERE / "tech/SM crew log.xlsx").active
    for venue, _, crew, start, end, pause in list(log.values)[1:]:
        span = datetime.strptime(end, "%H:%M") - datetime.strptime(start, "%H:%M")
        hours[venue] += crew * (span.seconds / 3600 - pause / 60)
    return hours


def due(venue, last):
    days = (last + timedelta(n) for n in range(1, 100))
    working = [day for day in days if day.weekday() < 5 and day not in HOLIDAYS]
    if venue == "Farrowgate":
        return working[19]
    if venue == "Carrigmoyle":
        day = date(last.year, last.month + 2, 1) - timedelta(1)
    else:
        terms = {"Aldermere": 60, "Brackwater": 56, "Dunmarrow": 63, "Eskholt": 45}
        day = last + timedelta(terms[venue])
    return next(one for one in working if one >= day)


def payment_run(day):
    while not SKIP_CHAT and (day.weekday() != 3 or (day.month == 12 and day.day in (24, 31))):
        day -= timedelta(1)
    return day


def settle():
    reports = (HERE / "tech/show reports.txt").read_text()
    lost = re.findall(r", (.*)\n  (?:House never opened|Called off)", reports)
    lost = {datetime.strptime(one, "%a %d %b %Y %H:%M") for one in lost}
    bank, hours = read("finance/current account to 20 Nov.csv")[1:], crew_hours()
    bounced = {r[1].split()[-1] for r in bank if r[2] == "REFER TO DRAWER"}
    bank = [r for r in bank if not bounced & set(r[2].split())]
    venues, nets, composer = [], {}, 0
    for venue, everything in zip(TERMS, sales(), strict=True):
        rows = [r for r in everything if r[0] not in lost]
        shows, (free, hourly, payer) = {r[0] for r in rows}, TERMS[venue][3:]
        last, net, rate = max(shows).date(), net_of(venue, rows), 1
        entries = [r for r in bank if re.search(payer, r[1]) and "WORKSHOP" not in r[2]]
        paid = sum(float(r[3]) for r in entries)
        if venue == "Carrigmoyle":
            rates = read("finance/bank euro rates.csv")[1:]
            rate = float(max(r for r in rates if r[0] <= str(last))[2])
            paid = sum(float(re.search(r"EUR ([\d.]+)", r[2])[1]) for r in entries)
        share = share_of(venue, rows, net, len(shows))
        contras = ALLOWED[venue] + hourly * max(0, hours[venue] - free)
        figures = [round(rate * one, 2) for one in (net, share, contras, paid)]
        balance, day = round(figures[1] - figures[2] - figures[3], 2), due(venue, last)
        venues.append([venue, *figures, balance, day if balance > 0 else payment_run(day)])
        nets[venue] = figures[0]
        composer += max(0.015 * figures[0], 50 * len(shows))
    total = sum(nets.values())
    interim = -sum(float(r[3]) for r in bank if r[1] == "P STRAND" and "ROYALTY" in r[2])
    holders = [
        ("Imogen Quillfeather", 0.1 * total - 0.02 * (STEP - 31480), 6000 - 2518.4, 30),
        ("Casimir Oyelaran", composer, 0, 45),
        ("Philippa Strand", 0.02 * (total - (0 if SKIP_CHAT else nets["Eskholt"])), interim, 60),
        ("Anselm Varga", 0.0125 * total, 0, 21),
    ]
    return venues, [
        [name, round(earned, 2), round(earned - paid, 2), payment_run(last + timedelta(days))]
        for name, earned, paid, days in holders
    ]


def write(venues, holders):
    book = Workbook()
    book.remove(book.active)
    heads = {
        "Venues": ["Venue", "Net box office", "Company share", "Contras", "Already paid"],
        "Royalties": ["Holder", "Royalty earned"],
    }
    for (title, head), rows in zip(heads.items(), (venues, holders), strict=True):
        sheet = book.create_sheet(title)
        for row in ([*head, "Balance", "Payment date"], *rows):
            sheet.append(row)
        for column in sheet.columns:
            sheet.column_dimensions[column[0].column_letter].width = 20
            for cell in column:
                if isinstance(cell.value, int | float):
                    cell.number_format = "#,##0.00"
    book.save(OUT / "settlement.xlsx")

    payments = [(r[0], r[-2], r[-1]) for r in venues] + [(r[0], -r[2], r[3]) for r in holders]
    document = Document()
    document.add_heading("The Salt Wife: settlement of the autumn tour", 1)
    document.add_paragraph(f"Still to come in: £{sum(max(0, p[1]) for p in payments):,.2f}.")
    document.add_paragraph(f"Still to go out: £{sum(max(0, -p[1]) for p in payments):,.2f}.")
    table = document.add_table(0, 4, "Table Grid")
    rows = [
        (name, "Owes us" if amount > 0 else "We owe", f"£{abs(amount):,.2f}", f"{day:%d %B %Y}")
        for name, amount, day in payments
    ]
    for row in [("Party", "Direction", "Balance", "Payment date"), *rows]:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    document.add_heading("Where the venues may argue", 2)
    for text in DISPUTES:
        document.add_paragraph(text)
    document.save(OUT / "statement.docx")

    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Lantern Yard//Settlement//EN"]
    for name, amount, day in payments:
        party, verb = name.split()[-1], "Receive from" if amount > 0 else "Pay"
        lines += ["BEGIN:VEVENT", f"UID:{party}@lanternyard.example", "DTSTAMP:20261123T090000Z"]
        lines += [f"DTSTART;VALUE=DATE:{day:%Y%m%d}", f"SUMMARY:{verb} {party} £{abs(amount):.2f}"]
        lines.append("END:VEVENT")
    (OUT / "payments.ics").write_bytes("\r\n".join([*lines, "END:VCALENDAR", ""]).encode())


if __name__ == "__main__":
    write(*settle())
