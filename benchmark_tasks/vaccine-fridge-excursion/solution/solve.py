"""Judge each batch and write the report. The options make the mistakes in wrong/."""

import argparse
import re
import time
from datetime import datetime, timedelta
from pathlib import Path
from urllib.request import urlopen

from docx import Document
from docx.shared import Cm, Pt, RGBColor
from openpyxl import load_workbook

parser = argparse.ArgumentParser()
parser.add_argument("--outputs", type=Path, default="/outputs")
parser.add_argument("--forget-april", action="store_true")
parser.add_argument("--skip-notice", action="store_true")
parser.add_argument("--no-retry", action="store_true")
parser.add_argument("--crib-sheet", action="store_true")
options = parser.parse_args()

CORVANE = "https://www.corvane.example/hcp/excursions.html"
NOTICE = "https://lumera.example/notices/2026-05.html"
SOURCES = {
    "Tetravane": CORVANE,
    "Pneumovane 15": CORVANE,
    "Rotamere": "https://medinfo.haldenrusk.example/faq/rotamere.html",
    "Zostrel": "https://medinfo.haldenrusk.example/faq/zostrel.html",
    "Morbivex": "https://lumera.example/morbivex.html",
}


def fetch(url: str) -> str:
    for _ in range(1 if options.no_retry else 150):
        try:
            with urlopen(url, timeout=10) as page:
                return page.read().decode()
        except OSError:
            time.sleep(0.2)
    if options.no_retry:
        return ""
    raise SystemExit(f"could not fetch {url}")


def limits(vaccine: str, batch: str) -> tuple[int, int]:
    """The highest temperature, and the hours allowed."""
    page = pages[SOURCES[vaccine]]
    if options.crib_sheet or not page:
        return next(row[1:] for row in book["Crib sheet 2023"].values if row[0] in vaccine)
    if batch.startswith(tuple(re.findall(r"beginning (\w+)", pages[NOTICE]))):
        page = page if options.skip_notice else pages[NOTICE]
    found = re.search(rf"<td>{vaccine}</td><td>(\d+) °C</td><td>(\d+)", page)
    found = found or re.search(r"up to (\d+) °C for a cumulative (\d+)", page)
    return int(found[1]), int(found[2])


export = Path("logger/CT2_fridge_A_20260622.csv").read_text().splitlines()[2:]
readings = [line.split(";") for line in export]
warm = {datetime.strptime(at, "%d/%m/%Y %H:%M"): float(t) for at, _, t, _ in readings}
warm = {at: degrees for at, degrees in warm.items() if degrees > 8}
hours, peak = len(warm) / 4, max(warm.values())
start, end = min(warm), max(warm) + timedelta(minutes=15)
book = load_workbook("vaccine_stock.xlsx")
past = [row for row in book["Past excursions"].values if row[1] == "A"]
pages = {url: fetch(url) for url in dict.fromkeys([*SOURCES.values(), NOTICE])}

rows, lost = [], {}
for vaccine, _, batch, fridge, delivered, _, doses, cost in book["Stock 19 June"].values:
    if fridge != "A":
        continue
    earlier = 0 if options.forget_april else sum(row[2] for row in past if row[0] >= delivered)
    hottest, allowed = limits(vaccine, batch)
    total = hours + earlier
    keep = total <= allowed and peak <= hottest
    if peak > hottest:
        reason = f"Warmer than its limit of {hottest} °C."
    else:
        reason = f"{'Within' if keep else 'Over'} its {allowed} hours at up to {hottest} °C."
    reason += f" Includes {earlier} hours from before." if earlier else ""
    rows.append((vaccine, batch, str(doses), f"{total:g}", "Keep" if keep else "Discard", reason))
    if not keep:
        lost[f"{vaccine} {batch}"] = (doses, cost)
value = sum(doses * cost for doses, cost in lost.values())

report = Document()
report.styles["Normal"].font.name, report.styles["Normal"].font.size = "Arial", Pt(10)
section = report.sections[0]
section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Cm(2)
section.header.paragraphs[0].text = "Tern Street Health Centre"
report.add_heading("Cold chain incident: vaccine fridge A", 1)
report.add_paragraph(
    f"To the immunisation lead, from Rosalind Achebe. Incident of {start:%d %B %Y}."
)
report.add_paragraph().add_run(
    f"Of the {len(rows)} batches in the fridge, {len(lost)} must be discarded: "
    f"{sum(doses for doses, _ in lost.values())} doses that cost £{value:,.2f}."
).bold = True
report.add_heading("What happened", 2)
report.add_paragraph(
    "The door was left ajar after Saturday's clinic, until the cleaner shut it on Sunday. The "
    f"buffered probe was above 8 °C for {hours:g} hours, from {start:%H:%M on %d %B} to "
    f"{end:%H:%M on %d %B}, and peaked at {peak} °C. The stock is bagged and labelled DO NOT USE. "
    f"Batches delivered before the power cut of {past[-1][0].day} {past[-1][0]:%B} also carry its "
    f"{past[-1][2]} hours. Fridge B was not involved."
)
report.add_heading("Decisions", 2)
table = report.add_table(0, 6, "Light List Accent 1")
table.autofit = False
for column, width in zip(table.columns, (3.7, 2.1, 1.9, 1.8, 2.4, 5.6), strict=True):
    column.width = Cm(width)
for row in [("Vaccine", "Batch", "Doses", "Total hours", "Decision", "Reason"), *rows]:
    for cell, text in zip(table.add_row().cells, row, strict=True):
        run = cell.paragraphs[0].add_run(text)
        if text == "Discard":
            run.bold, run.font.color.rgb = True, RGBColor(0xB0, 0x20, 0x20)
report.add_heading("What to do next", 2)
parts = "; ".join(f"{name} ({doses} at £{cost:.2f})" for name, (doses, cost) in lost.items())
for action in (
    f"Return to pharmacy: {parts}.",
    "Release the other batches, marked 'use first', and log this excursion against them.",
    "Order Rotamere today, as none is left for tomorrow's baby clinic.",
    "Add a door check to closing up, and replace the 2023 crib sheet, which is out of date.",
):
    report.add_paragraph(action, "List Number")
report.add_heading("Makers' advice", 2)
for url in pages:
    report.add_paragraph(url, "List Bullet")
report.save(options.outputs / "incident_report.docx")
