import argparse
import re
from pathlib import Path
from typing import Any, NamedTuple

from openpyxl import load_workbook
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Inches, Pt
from pypdf import PdfReader

EARTH, RUST, MOSS, PAPER = map(RGBColor.from_string, ("4B3621", "B5482A", "8A9A6B", "FAF6EE"))
AREA = (Inches(0.8), Inches(1.6), Inches(11.7), Inches(5.3))


class Result(NamedTuple):
    site: str
    reach: str
    ph: float
    element: str
    value: float
    limit: float

    @property
    def pi(self) -> float:
        return self.value / self.limit


def evaluate(standard: str, use_retests: bool) -> tuple[list[Result], list[str]]:
    text = " ".join(PdfReader(f"标准/{standard}").pages[0].extract_text().split())
    limits = {
        element: [float(one) for one in row.split()]
        for element, row in re.findall(r"([镉铅砷])((?: [\d.]+){4})", text)
    }
    edges = [float(one) for one in re.findall(r"pH≤([\d.]+)", text)]
    book = load_workbook("土壤检测结果.xlsx")

    def rows(sheet: str) -> list[Any]:
        return [row for row in book[sheet].iter_rows(3, values_only=True) if row[1]]

    detection = {element: limit for element, _, limit in rows("方法")}
    retests = {row[:2]: row for row in rows("复测") if use_retests}
    results, notes = [], []
    for site, _, reach, ph, *values in rows("检测结果"):
        for element, value in zip("镉铅砷", values, strict=True):
            if value == "ND":
                value = detection[element] / 2
                notes.append(f"{site} {element}未检出，按检出限的一半（{value} mg/kg）计")
            if (retest := retests.get((site, element))) and retest[4] == "合格":
                notes.append(f"{site} {element}复测质控合格，以 {retest[2]} 代替初测的 {value}")
                value = retest[2]
            elif retest:
                notes.append(f"{site} {element}复测回收率仅 {retest[3]}，作废，仍用初测的 {value}")
            limit = limits[element][sum(ph > edge for edge in edges)]
            results.append(Result(site, reach, ph, element, value, limit))
    return sorted(results, key=lambda one: -one.pi), notes


def fill(frame: Any, lines: list[str], size: int, colour: RGBColor = EARTH) -> None:
    frame.text = "\n".join(lines)
    for paragraph in frame.paragraphs:
        for run in paragraph.runs:
            run.font.size, run.font.color.rgb = Pt(size), colour


def add_slide(deck: Any, layout: int, title: str, lines: list[str], script: str) -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    slide.background.fill.solid()
    slide.background.fill.fore_color.rgb = PAPER if layout else EARTH
    colour, heading = EARTH if layout else PAPER, slide.shapes.title
    top = Inches(0.4 if layout else 2.3)
    heading.left, heading.top, heading.width, heading.height = AREA[0], top, AREA[2], Inches(1)
    fill(heading.text_frame, [title], 30 if layout else 42, colour)
    heading.text_frame.paragraphs[0].alignment = PP_ALIGN.LEFT
    heading.text_frame.paragraphs[0].runs[0].font.bold = True
    if lines:
        body = slide.placeholders[1]
        area = AREA if layout else (AREA[0], Inches(3.6), AREA[2], Inches(1.6))
        body.left, body.top, body.width, body.height = area
        fill(body.text_frame, lines, 22, colour)
        for paragraph in body.text_frame.paragraphs:
            paragraph.alignment, paragraph.space_after = PP_ALIGN.LEFT, Pt(14)
    slide.notes_slide.notes_text_frame.text = script
    return slide


def add_chart(slide: Any, cadmium: list[Result], concentrations: bool) -> None:
    data = CategoryChartData(number_format="0.00")
    data.categories = [one.site for one in cadmium]
    name = "镉含量（mg/kg）" if concentrations else "镉的单因子污染指数 Pi（红色为 Pi＞1）"
    data.add_series(name, [one.value if concentrations else round(one.pi, 3) for one in cadmium])
    chart = slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *AREA, data).chart
    chart.has_legend, chart.font.size = False, Pt(15)
    fill(chart.chart_title.text_frame, [name], 18)
    chart.value_axis.has_major_gridlines = False
    plot = chart.plots[0]
    plot.gap_width, plot.has_data_labels = 60, True
    plot.data_labels.show_value = True
    for point, one in zip(plot.series[0].points, cadmium, strict=True):
        point.format.fill.solid()
        point.format.fill.fore_color.rgb = RUST if one.pi > 1 else MOSS


def add_table(slide: Any, over: list[Result]) -> None:
    rows = [["点位", "元素", "实测值（mg/kg）", "筛选值（mg/kg）", "pH", "Pi"]]
    rows += [
        [r.site, r.element, f"{r.value:g}", f"{r.limit:g}", f"{r.ph:.2f}", f"{r.pi:.2f}"]
        for r in over
    ]
    table = slide.shapes.add_table(len(rows), 6, *AREA[:3], Inches(0.75 * len(rows))).table
    for number, row in enumerate(rows):
        for cell, text in zip(table.rows[number].cells, row, strict=True):
            fill(cell.text_frame, [text], 16, EARTH if number else PAPER)
            cell.text_frame.paragraphs[0].alignment = PP_ALIGN.CENTER
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            cell.fill.solid()
            cell.fill.fore_color.rgb = RGBColor(0xEF, 0xE6, 0xD5) if number else EARTH


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--standard", default="QLH-T03协作组下发.pdf")
    parser.add_argument("--skip-retests", action="store_true")
    parser.add_argument("--chart-concentrations", action="store_true")
    args = parser.parse_args()
    results, notes = evaluate(args.standard, not args.skip_retests)
    cadmium = [one for one in results if one.element == "镉"]
    over = [one for one in results if one.pi > 1]
    sites, worst = sorted({one.site for one in over}), cadmium[0]
    high = [one for one in cadmium if one.pi > 1]
    names = "、".join(one.site for one in high)
    reaches = "、".join(sorted({one.reach for one in high}))
    others = "，".join(f"{one.site} {one.element}超标" for one in over if one.element != "镉")
    mean = sum(one.value for one in cadmium) / len(cadmium)
    deck = Presentation()
    deck.slide_width, deck.slide_height = Inches(13.333), Inches(7.5)
    lines = ["闻知夏　土壤环境课题组组会", "评价依据：QLH/T 03—2025"]
    script = "今天汇报青岚河这批土样的镉、铅、砷结果，按今年起实施的新版标准评价。"
    add_slide(deck, 0, "青岚河沿岸农田土壤重金属调查", lines, script)
    lines = [
        f"镉超标的是 {names}，都在{reaches}",
        f"{worst.site} 最重，镉含量是筛选值的 {worst.pi:.2f} 倍",
        f"另有 {others}",
        f"{len(cadmium)} 个点位镉含量平均 {mean:.3f} mg/kg",
    ]
    title = f"结论：{len(cadmium)} 个点位中 {len(sites)} 个超标，以镉为主"
    add_slide(deck, 1, title, lines, f"先说结论。主要问题是{reaches}的镉，最重的是 {worst.site}。")
    script = "各点 pH 不同，所以画的是指数。红色的大于 1；正好等于 1 的，按标准不算超标。"
    slide = add_slide(deck, 5, f"镉超标集中在{reaches}", [], script)
    add_chart(slide, cadmium, args.chart_concentrations)
    script = "筛选值按各点的 pH 查表。请注意土越酸，镉和铅的筛选值越严，砷正好相反。"
    add_table(
        add_slide(deck, 5, f"超标清单：{len(sites)} 个点位，共 {len(over)} 项", [], script), over
    )
    script = "这几条都按标准第 3 章处理。复测只有质控合格才采用，而且不和初测取平均。"
    add_slide(deck, 1, "未检出与复测数据的处理", notes, script)
    lines = [
        f"五月中旬在 {'、'.join(sites)} 周边加密采样",
        "同时采集稻田灌溉水，并安排农产品监测",
        "质控不合格的复测项目重新送检",
    ]
    script = "超标只说明可能有风险，现在还不能认定来源。请老师看看五月这样安排行不行。"
    add_slide(deck, 1, "下一步", lines, script)
    deck.save(args.outputs / "组会汇报.pptx")


if __name__ == "__main__":
    main()
