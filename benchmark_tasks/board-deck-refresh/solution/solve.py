import argparse
from collections import Counter, defaultdict
from pathlib import Path

import openpyxl
import pptx
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.slide import Slide
from pptx.text.text import TextFrame

NOW, YEAR_AGO = "Q3 2026", "Q3 2025"
FIELDS = ("passengers", "Fares", "Freight", "run", "on time")
RED, NAVY = RGBColor.from_string("C0392B"), RGBColor.from_string("12344D")
Ledger = dict[str, dict[str, Counter[str]]]


def read(path: str) -> Ledger:
    """Sums by quarter and route, in the workbook's order of time."""
    ledger: Ledger = defaultdict(lambda: defaultdict(Counter))
    for month, route, *values in list(openpyxl.load_workbook(path)["Monthly"].values)[1:]:
        if route != "Charters":
            quarter = ledger[f"Q{(month.month + 2) // 3} {month.year}"]
            for name in (route, "Total"):
                quarter[name].update(dict(zip(FIELDS, values, strict=True)))
    return ledger


def revenue(sums: Counter[str]) -> float:
    return (sums["Fares"] + sums["Freight"]) / 1000


def on_time(sums: Counter[str]) -> float:
    return sums["on time"] / sums["run"]


def put(frame: TextFrame, text: str, paragraph: int = 0) -> None:
    """Through the run, which keeps the formatting."""
    frame.paragraphs[paragraph].runs[0].text = text


def retell(slide: Slide, title: str, notes: str) -> None:
    put(slide.shapes.title.text_frame, title)
    put(slide.notes_slide.notes_text_frame, notes)


def headlines(slide: Slide, now: Counter[str]) -> None:
    people, taken = f"{now['passengers']:,}", f"£{revenue(now):,.0f}k"
    retell(slide, f"{NOW} at a glance", f"We carried {people} passengers in Q3 and took {taken}.")
    tiles = {"Revenue": taken, "Passengers": people, "On time": f"{on_time(now):.1%}"}
    for shape in slide.shapes:
        if value := tiles.get(shape.name.removesuffix(" tile")):
            put(shape.text_frame, value)


def trend(slide: Slide, ledger: Ledger, append: bool) -> None:
    now, before = ledger[NOW]["Total"], ledger[YEAR_AGO]["Total"]
    change = revenue(now) / revenue(before) - 1
    retell(
        slide,
        f"Q3 revenue was {abs(change):.1%} {'up' if change > 0 else 'down'} on a year earlier",
        f"The same quarter last year brought in £{revenue(before):,.0f}k. "
        f"Freight was £{now['Freight'] / 1000:,.0f}k this quarter.",
    )
    chart = next(shape.chart for shape in slide.shapes if shape.has_chart)
    data = CategoryChartData(number_format="#,##0")
    data.categories = quarters = list(ledger)[-5:]
    for series in chart.series:
        values = [round(ledger[one]["Total"][series.name] / 1000) for one in quarters]
        data.add_series(series.name, [*series.values[1:], values[-1]] if append else values)
    chart.replace_data(data)


def routes(slide: Slide, now: dict[str, Counter[str]]) -> None:
    ranked = sorted(now.keys() - {"Total"}, key=lambda name: -revenue(now[name]))
    (late,) = (name for name in ranked if on_time(now[name]) < 0.9)
    retell(
        slide,
        f"{late} was the only route to miss the on-time target",
        f"{late} ran {on_time(now[late]):.1%} of its sailings on time, against our target of 90%.",
    )
    table = next(shape.table for shape in slide.shapes if shape.has_table)
    put(table.cell(0, 0).text_frame, f"Route, {NOW}")
    for row, name in enumerate([*ranked, "Total"], 1):
        sums = now[name]
        texts = (name, f"{sums['passengers']:,}", f"{revenue(sums):,.0f}", f"{on_time(sums):.1%}")
        for column, text in enumerate(texts):
            put(table.cell(row, column).text_frame, text)
        font = table.cell(row, 3).text_frame.paragraphs[0].runs[0].font
        font.color.rgb = RED if on_time(sums) < 0.9 else NAVY


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--ledger", default="finance/route_ledger.xlsx")
    parser.add_argument("--append", action="store_true")
    options = parser.parse_args()
    ledger, deck = read(options.ledger), pptx.Presentation("board_2026Q2.pptx")
    subtitle = deck.slides[0].placeholders[1].text_frame
    put(subtitle, f"Board report, {NOW}")
    put(subtitle, "22 October 2026", 1)
    headlines(deck.slides[1], ledger[NOW]["Total"])
    trend(deck.slides[2], ledger, options.append)
    routes(deck.slides[3], ledger[NOW])
    deck.save(options.outputs / "board_2026Q3.pptx")


if __name__ == "__main__":
    main()
