"""Join the certificates to the sampling book, clean the flow record, and write the return.

What the permit, letters and diary settle in prose is written out in the constants below.
"""

import argparse
import csv
import re
from collections import defaultdict
from datetime import date, datetime, timedelta
from itertools import groupby
from pathlib import Path
from statistics import mean

from docx import Document
from openpyxl import Workbook, load_workbook
from pypdf import PdfReader

parser = argparse.ArgumentParser()
parser.add_argument("--outputs", type=Path, default="/outputs")
parser.add_argument("--mistake")
options = parser.parse_args()

CODES = ["BOD", "TSS", "NH3N", "TP"]
NAMES = ["BOD", "Suspended solids", "Ammonia", "Phosphorus"]
TESTS = ["BOD5 (ATU)", "Suspended solids", "Ammonium", "Phosphorus, total"]
UNITS = {"mg/l NH4": 1 if options.mistake == "ammonium-as-n" else 14.007 / 18.039, "ug/l P": 0.001}
ERROR = 1 if options.mistake == "uncorrected-meter" else 44.8 / 40
BENT = (date(2026, 3, 9), date(2026, 5, 14))
VARIED, FLOOD = date(2026, 7, 1), date(2026, 2, 17)
# The bottle whose solids the laboratory struck out in ink on February's certificate.
TORN = "B5250"
DROWNED = (datetime(2026, 2, 17, 3), datetime(2026, 2, 17, 14))
LOGS = ["downloads/FT01_a", "downloads/FT01_b", "downloads/FT01 summer", "LOG00001"]


def value(text: str) -> float | None:
    if "(a)" in text:
        return None
    return float(re.search(r"[\d.]+", text)[0]) / (2 if "<" in text else 1)


def certificate(path: str) -> dict[str, list]:
    text = "\n".join(page.extract_text() for page in PdfReader(path).pages)
    rows = [line.split() for line in text.splitlines() if re.match(r"\d\d/\d\d/2026", line)]
    return {row[1]: [value(cell) for cell in row[-4:]] for row in rows}


bottles = defaultdict(lambda: [None] * 4)
for month in range(1, 7):
    bottles.update(certificate(f"LAB/ashlar/AA-26{month:02}.pdf"))
if options.mistake != "reads-only-the-text":
    bottles[TORN][1] = None
for bottle, values in certificate("emails/attachments/AA-2603.pdf").items():
    # The laboratory withdrew the amended BOD.
    kept = 0 if options.mistake == "trusts-the-reissue" else 1
    bottles[bottle][kept:] = values[kept:]
for quarter in ("Q3", "Q4"):
    sheet = load_workbook(f"LAB/new lab/Kestrel cert {quarter}.xlsx")["Results"]
    for row in sheet.rows:
        _, bottle, _, _, test, result, unit, flag = (cell.value for cell in row)
        struck = row[5].font.strike and options.mistake != "reads-only-the-text"
        if test in TESTS and flag not in ("H", "Q") and not struck:
            bottles[bottle][TESTS.index(test)] = value(result) * UNITS.get(unit, 1)

samples = {}
for taken, point, bottle, purpose, _ in load_workbook("site/sampling book 2026.xlsx").active.values:
    if point == "FE" and purpose == "programme":
        samples[taken.date()] = bottles[bottle]
    elif purpose.startswith("resample"):
        first = datetime.strptime(f"{purpose[-5:]}/2026", "%d/%m/%Y").date()
        if (taken.date() - first).days <= 7:
            pairs = zip(samples[first], bottles[bottle], strict=True)
            samples[first] = [new if old is None else old for old, new in pairs]

readings = {}
for name in LOGS:
    for time, rate in csv.reader(Path(f"flow/{name}.csv").read_text().splitlines()[2:]):
        start = datetime.fromisoformat(time) - timedelta(hours=1)
        readings[start] = float(rate) * (1 if name == "LOG00001" else 3.6)
hours = defaultdict(list)
for rate, run in groupby(sorted(readings), readings.get):
    times = list(run)
    if rate > 0 and len(times) < 6:
        for time in times:
            if not DROWNED[0] <= time < DROWNED[1]:
                error = ERROR if BENT[0] <= time.date() < BENT[1] else 1
                hours[time.date()].append(rate / error)
replayed = [day for day, rates in hours.items() if rates == hours.get(day - timedelta(1))]
if options.mistake != "keeps-replayed-days":
    for day in replayed:
        del hours[day]
good = {day: mean(rates) * 24 for day, rates in hours.items() if len(rates) >= 18}
daily, volumes = {}, defaultdict(float)
for day in (date(2026, 1, 1) + timedelta(n) for n in range(365)):
    before, after = max(d for d in good if d <= day), min(d for d in good if d >= day)
    daily[day] = (good[before] + good[after]) / 2
    volumes[day.month] += daily[day]


def limits(code: str, day: date) -> tuple[float, float]:
    summer = 3 if day >= VARIED else 5
    ammonia = (summer if 5 <= day.month <= 10 else 8, 12 if day >= VARIED else 20)
    return {"BOD": (20, 50), "TSS": (30, 90), "NH3N": ammonia}[code]


lines = {}
for index, code in enumerate(CODES):
    valid = {day: row[index] for day, row in samples.items() if row[index] is not None}
    load = sum(
        mean(one for day, one in valid.items() if day.month == month) * volume / 1000
        for month, volume in volumes.items()
    )
    over, complies = 0, load <= 1250
    if code != "TP":
        judged = {day: one for day, one in valid.items() if day != FLOOD or code == "NH3N"}
        over = sum(one > limits(code, day)[0] for day, one in judged.items())
        upper = any(one > limits(code, day)[1] for day, one in judged.items())
        complies = not upper and over <= (5 if len(valid) > 50 else 4)
    lines[code] = {
        "return_ref": "AR-26-40952",
        "permit": "RI-4471",
        "code": code,
        "results": len(valid),
        "mean": f"{mean(valid.values()):.3f}",
        "maximum": f"{max(valid.values()):.3f}",
        "exceedances": over,
        "load_kg": f"{load:.1f}",
        "complies": "Y" if complies else "N",
    }
with (options.outputs / "return_2026.csv").open("w", newline="") as file:
    writer = csv.DictWriter(file, list(lines["BOD"]))
    writer.writeheader()
    writer.writerows(lines.values())

workbook = Workbook()
sheet = workbook.active
sheet.title = "Samples"
sheet.append(["Date", *CODES])
for day, row in samples.items():
    sheet.append([day, *(one and round(one, 4) for one in row)])
sheet = workbook.create_sheet("Flow")
sheet.append(["Month", "Volume"])
for month, volume in volumes.items():
    sheet.append([f"2026-{month:02}", round(volume, 1)])
for sheet in workbook:
    sheet.column_dimensions["A"].width = sheet.column_dimensions["B"].width = 13
workbook.save(options.outputs / "workings.xlsx")

report = Document()


def table(*rows: tuple) -> None:
    grid = report.add_table(0, len(rows[0]), "Table Grid")
    for row in rows:
        for cell, text in zip(grid.add_row().cells, row, strict=True):
            cell.text = str(text)


peak = max(daily, key=daily.get)
report.add_heading("Marlbeck: the 2026 discharge return", 1)
report.add_paragraph("The works failed its permit on BOD, solids and ammonia. Phosphorus complied.")
table(
    ("Figure", "Value"),
    ("Annual volume", f"{sum(volumes.values()):,.0f} m³"),
    ("Phosphorus load", f"{float(lines['TP']['load_kg']):,.0f} kg"),
    ("Highest daily volume", f"{daily[peak]:,.0f} m³ on {peak.day} {peak:%B %Y}"),
)
report.add_heading("Compliance", 2)
table(
    ("Determinand", "Exceedances", "Complied"),
    *(
        (name, line["exceedances"], "Yes" if line["complies"] == "Y" else "No")
        for name, line in zip(NAMES, lines.values(), strict=True)
    ),
)
for text in (
    "BOD and solids are allowed only four exceedances each, because each has two invalid results "
    "that were not replaced in time. Ammonia is allowed five. No result broke an upper tier.",
    "The February flood is excused for BOD and solids, but no longer for ammonia, whose summer "
    "limit tightened in July. The November storm is not excused.",
    "Phosphorus met the limit of 1,250 kg, but would fail the lower one that applies from 2027.",
    "Flows from March to mid May are corrected for a bent sensor bracket, and gaps are filled as "
    "the guidance requires. They include the day on which the beck drowned the flume, and four "
    "days in November on which the logger repeated itself.",
):
    report.add_paragraph(text)
report.save(options.outputs / "board_report.docx")
