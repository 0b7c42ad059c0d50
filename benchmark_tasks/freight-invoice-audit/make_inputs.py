"""Write this task's workspace files. Needs openpyxl. All names and figures are invented."""

import csv
import math
import random
from datetime import date
from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill

SEED = Path(__file__).parent / "workspace_seed"
RATES = {
    2025: {"A": (6.00, 0.50), "B": (7.75, 0.50), "C": (13.50, 1.00)},
    2026: {"A": (6.50, 0.50), "B": (8.25, 0.75), "C": (14.75, 1.25)},
}
AREAS = {"A": "England and Wales", "B": "Scottish Lowlands", "C": "Highlands and islands"}
CUSTOMERS = {
    "Larch & Ladle, Ludlow": "A",
    "The Salt Pantry, Whitby": "A",
    "Ottery Kitchen Shop": "A",
    "Brindle Cafe, Stroud": "A",
    "Tweedside Table, Kelso": "B",
    "Wynd Home, Stirling": "B",
    "Selkie Stores, Portree": "C",
}
BOXES = [(30, 25, 20), (40, 30, 25), (45, 40, 30), (60, 40, 35)]


def sheet(title, heading, subheading, columns, rows):
    page = Workbook().active
    page.title = title
    for row in ([heading], [subheading], [], list(columns), *rows):
        page.append(row)
    page["A1"].font = Font(bold=True, size=14)
    for cell, (width, number_format) in zip(page[4], columns.values(), strict=True):
        cell.font = Font(bold=True, color="FFFFFF")
        cell.fill = PatternFill("solid", fgColor="24523B")
        page.column_dimensions[cell.column_letter].width = width
        for row in range(4, page.max_row + 1):
            below = page.cell(row, cell.column)
            below.number_format = number_format
            below.alignment = Alignment(horizontal="right" if "." in number_format else "left")
    page.sheet_properties.pageSetUpPr.fitToPage = True
    return page


def rate_card(name, year):
    page = sheet(
        "Rates",
        "Fernway Parcels: contract rates for Kiln Lane Ceramics",
        f"Valid from 1 February {year} to 31 January {year + 1}. GBP, before VAT.",
        {
            "Zone": (8, "@"),
            "Area": (32, "@"),
            "First 5 kg": (16, "0.00"),
            "Each further kg": (20, "0.00"),
        },
        [[zone, AREAS[zone], *prices] for zone, prices in RATES[year].items()],
    )
    page.append([])
    page.append(["Chargeable weight is the greater of actual and volumetric weight,"])
    page.append(["rounded up to a whole kg. Volumetric kg = length x width x height (cm) / 5000."])
    page.append(["Fuel is included. No other surcharge applies to this account."])
    page.parent.save(SEED / "freight" / name)


def parcels(month, count, first):
    chance = random.Random(month)
    days = [day for day in range(1, 28) if date(2026, month, day).weekday() < 5]
    for number, day in enumerate(sorted(chance.choices(days, k=count))):
        customer = chance.choice(list(CUSTOMERS))
        box = chance.choice(BOXES)
        weight = round(math.prod(box) / 5000 * chance.uniform(0.6, 1.5), 1)
        consignment = f"FW{first + number * 7}"
        yield [date(2026, month, day), consignment, customer, CUSTOMERS[customer], weight, *box]


def dispatch_log(name, rows):
    with (SEED / "dispatch" / name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        sizes = ["length_cm", "width_cm", "height_cm"]
        writer.writerows([["date", "consignment", "customer", "zone", "weight_kg", *sizes], *rows])


def invoice(shipped):
    billed = [
        [day, consignment, zone, math.ceil(max(weight, math.prod(box) / 5000)), 0]
        for day, consignment, _, zone, weight, *box in shipped
    ]
    billed[4][3] += 10
    billed[27][3] += 6
    billed[19][3] -= 2
    next(row for row in billed[9:] if row[2] == "A")[2] = "C"
    billed[31][4] = 12.50
    billed.insert(24, [billed[23][0], "FW509114", "B", 22, 0])
    billed.append(billed[15])
    rows = []
    for line, (day, consignment, zone, weight, extra) in enumerate(billed, 1):
        base, further = RATES[2026][zone]
        amount = base + further * max(weight - 5, 0) + extra
        service = "Next day + handling" if extra else "Next day"
        rows.append([line, day, consignment, service, zone, weight, amount])
    rows.append([None, None, None, "Total before VAT", None, None, sum(row[-1] for row in rows)])
    columns = {
        "Line": (7, "0"),
        "Collected": (14, "dd mmm yyyy"),
        "Consignment": (15, "@"),
        "Service": (22, "@"),
        "Zone": (7, "@"),
        "Charged kg": (13, "0"),
        "Amount": (12, "#,##0.00"),
    }
    heading = "Fernway Parcels: invoice 26-03-0418"
    page = sheet("Invoice", heading, "Kiln Lane Ceramics, March 2026. GBP.", columns, rows)
    for cell in page[page.max_row]:
        cell.font = Font(bold=True)
    page.parent.save(SEED / "freight" / "invoice_26-03-0418.xlsx")


if __name__ == "__main__":
    for folder in ("freight", "dispatch"):
        (SEED / folder).mkdir(parents=True, exist_ok=True)
    march = list(parcels(3, 38, 482301))
    dispatch_log("dispatch_2026-03.csv", march)
    dispatch_log("dispatch_2026-02.csv", parcels(2, 29, 471150))
    rate_card("rate_card_latest.xlsx", 2025)
    rate_card("rate_card_FINAL.xlsx", 2026)
    invoice(march)
