"""Writes last quarter's deck and Finance's workbooks."""

import io
import random
import re
import zipfile
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import pptx
import xlsxwriter
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.presentation import Presentation
from pptx.slide import Slide
from pptx.text.text import TextFrame
from pptx.util import Inches, Pt

SEED = Path(__file__).parent / "workspace_seed"
MADE = datetime(2026, 7, 16)
NAVY, TEAL, MIST, RED, WHITE = "12344D", "2A8C8C", "E8F1F2", "C0392B", "FFFFFF"
# A typical month: passengers, fare, freight, sailings.
ROUTES = {
    "Inverlay": (21000, 7.9, 61000, 420),
    "Tarsay": (9800, 11.2, 30000, 180),
    "Holm Point": (12500, 6.4, 44000, 300),
    "Little Orsk": (3100, 13.5, 12000, 60),
    "Charters": (900, 38.0, 0, 14),
}
SEASON = (0.6, 0.62, 0.75, 0.95, 1.1, 1.25, 1.55, 1.6, 1.15, 0.85, 0.62, 0.66)
CREDIT = 38_400


class Month(NamedTuple):
    month: datetime
    route: str
    passengers: int
    fares: int
    freight: int
    sailings: int
    on_time: int


def ledger() -> list[Month]:
    draw, rows = random.Random(5), []
    for count in range(3, 21):
        month = datetime(2025 + count // 12, count % 12 + 1, 1)
        for route, (people, fare, freight, sailings) in ROUTES.items():
            growth, punctual = 1.06 if month.year == 2026 else 1, draw.uniform(0.925, 0.965)
            if route == "Holm Point" and 15 <= count < 18:
                punctual -= 0.07
            if route == "Tarsay" and count >= 18:
                growth, punctual = 0.68, punctual - 0.11
            carried = round(people * SEASON[count % 12] * growth * draw.uniform(0.97, 1.03))
            run = round(sailings * draw.uniform(0.95, 1.05))
            cargo = round(freight * growth * draw.uniform(0.93, 1.07))
            fares = round(carried * fare)
            rows.append(Month(month, route, carried, fares, cargo, run, round(run * punctual)))
    return rows


def total(rows: list[Month], field: str, year: int, quarter: int, route: str = "") -> int:
    return sum(
        getattr(row, field)
        for row in rows
        if (row.month.year, (row.month.month + 2) // 3) == (year, quarter)
        and (row.route == route if route else row.route != "Charters")
    )


def workbook(name: str, rows: list[Month], notes: list[str]) -> None:
    with xlsxwriter.Workbook(SEED / "finance" / name) as book:
        book.set_properties({"created": MADE})
        sheet = book.add_worksheet("Monthly")
        header = ["Month", "Route", "Passengers", "Fares (£)", "Freight (£)", "Sailings run"]
        head = book.add_format({"bold": True, "bg_color": f"#{NAVY}", "font_color": "white"})
        sheet.write_row(0, 0, [*header, "Sailings on time"], head)
        sheet.set_column(0, 1, 13, book.add_format({"num_format": "mmm yyyy", "align": "left"}))
        sheet.set_column(2, 6, 16, book.add_format({"num_format": "#,##0"}))
        for at, row in enumerate(rows, 1):
            sheet.write_row(at, 0, row)
        sheet.freeze_panes(1, 0)
        sheet.fit_to_pages(1, 0)
        about = book.add_worksheet("Notes")
        about.set_column(0, 0, 85, book.add_format({"text_wrap": True, "valign": "top"}))
        about.fit_to_pages(1, 1)
        for at, note in enumerate(notes):
            about.set_row(at, 36)
            about.write(at, 0, note)


def put(frame: TextFrame, text: str, size: int, colour: str = NAVY, bold: bool = False) -> None:
    frame.text = text
    for paragraph in frame.paragraphs:
        for run in paragraph.runs:
            run.font.size, run.font.bold = Pt(size), bold
            run.font.color.rgb = RGBColor.from_string(colour)


def add(deck: Presentation, layout: int, title: str, notes: str) -> Slide:
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    put(slide.shapes.title.text_frame, title, 26, bold=True)
    slide.shapes.title.text_frame.paragraphs[0].alignment = PP_ALIGN.LEFT
    slide.notes_slide.notes_text_frame.text = notes
    if layout:
        box = slide.shapes.add_textbox(Inches(0.5), Inches(6.95), Inches(9), Inches(0.3))
        box.name, box.text_frame.word_wrap = "Footer", True
        put(box.text_frame, "Skerrow Sound Ferries  |  Board papers, in confidence", 10, TEAL)
    return slide


def cover(deck: Presentation) -> None:
    slide = add(deck, 0, "", "Reminder: apologies and declarations of interest first.")
    slide.background.fill.solid()
    slide.background.fill.fore_color.rgb = RGBColor.from_string(NAVY)
    put(slide.shapes.title.text_frame, "Skerrow Sound Ferries", 44, WHITE, True)
    put(slide.placeholders[1].text_frame, "Board report, Q2 2026\n23 July 2026", 22, "9FD8D8")


def figures(rows: list[Month], year: int, route: str = "") -> tuple[int, float, float]:
    people, fares, freight, run, punctual = (
        total(rows, field, year, 2, route) for field in Month._fields[2:]
    )
    return people, (fares + freight) / 1000, punctual / run


def headlines(deck: Presentation, rows: list[Month]) -> None:
    people, revenue, punctual = figures(rows, 2026)
    notes = f"We carried {people:,} passengers in Q2 and took £{revenue:,.0f}k.\n"
    notes += "Reminder: thank the pier volunteers."
    slide = add(deck, 5, "Q2 2026 at a glance", notes)
    tiles = {
        "Revenue": f"£{revenue:,.0f}k",
        "Passengers": f"{people:,}",
        "On time": f"{punctual:.1%}",
    }
    for at, (label, value) in enumerate(tiles.items()):
        box = (Inches(0.6 + 3 * at), Inches(2.4), Inches(2.8), Inches(2.4))
        tile = slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *box)
        tile.name = f"{label} tile"
        tile.fill.solid()
        tile.fill.fore_color.rgb = RGBColor.from_string(MIST)
        tile.line.fill.background()
        tile.shadow.inherit = False
        put(tile.text_frame, f"{value}\n{label}", 18)
        font = tile.text_frame.paragraphs[0].runs[0].font
        font.size, font.bold = Pt(40), True
        for paragraph in tile.text_frame.paragraphs:
            paragraph.alignment = PP_ALIGN.CENTER


def trend(deck: Presentation, rows: list[Month]) -> None:
    now, before = figures(rows, 2026)[1], figures(rows, 2025)[1]
    notes = f"The same quarter last year brought in £{before:,.0f}k. "
    notes += f"Freight was £{total(rows, 'freight', 2026, 2) / 1000:,.0f}k this quarter.\n"
    notes += "Reminder: the council's grant is not in these figures."
    slide = add(deck, 5, f"Q2 revenue was {now / before - 1:.1%} up on a year earlier", notes)
    quarters = [(2025, 2), (2025, 3), (2025, 4), (2026, 1), (2026, 2)]
    data = CategoryChartData(number_format="#,##0")
    data.categories = [f"Q{quarter} {year}" for year, quarter in quarters]
    for name in ("Fares", "Freight"):
        data.add_series(name, [round(total(rows, name.lower(), *q) / 1000) for q in quarters])
    box = (Inches(0.6), Inches(1.5), Inches(8.8), Inches(5.3))
    chart = slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_STACKED, *box, data).chart
    chart.font.size, chart.has_legend = Pt(14), True
    chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
    put(chart.chart_title.text_frame, "Revenue by quarter, £k", 14)
    chart.value_axis.visible = chart.value_axis.has_major_gridlines = False
    chart.plots[0].gap_width = 60
    for series, colour in zip(chart.series, (NAVY, TEAL), strict=True):
        series.format.fill.solid()
        series.format.fill.fore_color.rgb = RGBColor.from_string(colour)
        series.data_labels.show_value = True
        series.data_labels.font.color.rgb = RGBColor.from_string(WHITE)


def routes(deck: Presentation, rows: list[Month]) -> None:
    found = {route: figures(rows, 2026, route) for route in ROUTES if route != "Charters"}
    notes = f"Holm Point ran {found['Holm Point'][2]:.1%} of its sailings on time, against our "
    notes += "target of 90%.\nReminder: take questions on the boats under Torquil's item."
    slide = add(deck, 5, "Holm Point was the only route to miss the on-time target", notes)
    table = slide.shapes.add_table(6, 4, Inches(0.6), Inches(1.8), Inches(8.8), Inches(4.2)).table
    for column, width in zip(table.columns, (2.8, 2, 2.2, 1.8), strict=True):
        column.width = Inches(width)
    ranked = [*sorted(found.items(), key=lambda one: -one[1][1]), ("Total", figures(rows, 2026))]
    lines = [("Route, Q2 2026", "Passengers", "Revenue (£k)", "On time")]
    lines += [(name, f"{a:,}", f"{b:,.0f}", f"{c:.1%}") for name, (a, b, c) in ranked]
    for row, line in enumerate(lines):
        for column, text in enumerate(line):
            cell = table.cell(row, column)
            late = text.endswith("%") and float(text[:-1]) < 90
            put(cell.text_frame, text, 18, RED if late else NAVY if row else WHITE, row in (0, 5))
            cell.text_frame.paragraphs[0].alignment = PP_ALIGN.RIGHT if column else PP_ALIGN.LEFT
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            cell.fill.solid()
            cell.fill.fore_color.rgb = RGBColor.from_string((WHITE, MIST)[row % 2] if row else NAVY)


def fleet(deck: Presentation) -> None:
    for title, points, notes in (
        ("Replacing the Guillemot", [
            "The board approved a battery-hybrid replacement in Q2 2026",
            "The budget is £6,400k, of which the grant covers £4,100k",
            "Charging berth at Holm Point: consent granted on 2 July 2026",
            "Delivery is planned for Q2 2028",
        ], "Torquil presents. The yard's price was fixed in Q2 2026."),
        ("Winter refits", [
            "Shearwater: 9 to 27 November, shaft seals and ramp",
            "Storm Petrel: 11 to 29 January, five-year survey",
            "The relief boat covers Tarsay throughout",
            "Every boat is back before Q2 2027",
        ], "Torquil presents. The slip is booked."),
    ):  # fmt: skip
        put(add(deck, 1, title, notes).placeholders[1].text_frame, "\n".join(points), 22)


def repeatable(data: bytes) -> bytes:
    """The same package with no trace of the clock, in the chart's workbook too."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(result, "w") as target:
        for name in source.namelist():
            part = source.read(name)
            if name.endswith(".xlsx"):
                part = repeatable(part)
            elif name == "docProps/core.xml":
                part = re.sub(rb"\d{4}-[-\d]+T[\d:]+", MADE.isoformat().encode(), part)
            target.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED)
    return result.getvalue()


def presentation(rows: list[Month]) -> None:
    deck = pptx.Presentation()
    cover(deck)
    for slide in (headlines, trend, routes):
        slide(deck, rows)
    fleet(deck)
    facts = deck.core_properties
    facts.title, facts.author, facts.last_modified_by, facts.comments = "Board report", "", "", ""
    buffer = io.BytesIO()
    deck.save(buffer)
    (SEED / "board_2026Q2.pptx").write_bytes(repeatable(buffer.getvalue()))


def main() -> None:
    (SEED / "finance").mkdir(parents=True, exist_ok=True)
    booked = ledger()
    presentation(booked)
    september, may = datetime(2026, 9, 1), (datetime(2026, 5, 1), "Inverlay")
    flash = [
        row._replace(passengers=round(row.passengers * 1.12), fares=round(row.fares * 1.12))
        if row.month == september
        else row
        for row in booked
    ]
    workbook("Q3_board_numbers.xlsx", flash, [
        "Flash, 25 September 2026.",
        "September is an estimate. Use the closed ledger once it is issued.",
    ])  # fmt: skip
    closed = [r._replace(freight=r.freight - CREDIT) if r[:2] == may else r for r in booked]
    workbook("route_ledger.xlsx", closed, [
        "Closed to 30 September 2026. Issued 12 October 2026.",
        f"May 2026 is restated: £{CREDIT:,} of Inverlay freight had been billed twice. The Monthly "
        "sheet already has the corrected figure.",
        "Tarsay's linkspan was under repair from July to September, so sailings depended on the "
        "tide and many visitors stayed away.",
    ])  # fmt: skip


if __name__ == "__main__":
    main()
