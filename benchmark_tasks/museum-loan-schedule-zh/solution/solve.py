"""Tables, logs and rates are read from the workspace; what the letters settle is copied here."""

import csv
import re
import sys
from datetime import date, datetime, timedelta
from itertools import pairwise
from pathlib import Path

from docx import Document
from openpyxl import Workbook, load_workbook
from pptx import Presentation
from pptx.util import Inches
from pypdf import PdfReader

HERE, OUT = Path("/workspace"), Path("/outputs")
SKIP_CHAT = "--skip-chat" in sys.argv
TEXT_ONLY = "--text-only" in sys.argv
# Set by the letter inside a forwarded mail, and by the pen on 松籁's agreement.
PAPER, DAYS_SHOWN = (72000, 160) if TEXT_ONLY else (62000, 150)
OPENS, CLOSES = date(2027, 3, 9), date(2027, 6, 6)
OPEN_MONDAYS = {date(2027, 4, 5), date(2027, 5, 3)}
GONE = {"Z22", "Z24", "Z16", "Z31", "Z10", "Z29"}
GONE |= set() if SKIP_CHAT else {"Z42"}
GONE |= {"Z23"} if "--first-letter" in sys.argv else set()
GONE |= set() if TEXT_ONLY else {"Z38"}
REVALUED = {"Z01": 500, "Z32": 61}
FACTORS = {"Z09": 8, "Z36": 2, "Z27": 0.85}
LIMITS = {"Z01": PAPER, "Z02": 48000, "Z03": 52000, "Z04": PAPER, "Z05": 64500 - 42 * 8 * 50}
LIMITS |= {"Z06": 64500, "Z08": 55000, "Z09": 80000}
DIMMED = {"3号柜": 50, "8号柜": 35}


def read(name, encoding="utf-8-sig"):
    return list(csv.reader((HERE / name).read_text(encoding).splitlines()))[1:]


def word_rows(name):
    return [[cell.text for cell in row.cells] for row in Document(HERE / name).tables[0].rows][1:]


def sheet_rows(name):
    return list(load_workbook(HERE / name).active.values)[1:]


def objects():
    """For each object that travels: its name, insured value, lender and material."""
    values = {}
    for name in ("青崖", "松籁"):
        text = "\n".join(page.extract_text() for page in PdfReader(HERE / f"协议/{name}.pdf").pages)
        values |= dict(re.findall(r"([青松]\d{4})\s+\S+\s+\S+\s+1件\s+([\d.]+)", text))
    for name in ("鹤汀", "听雨"):
        values |= {r[0]: r[4].rstrip("*") for r in word_rows(f"协议/{name}借展协议.docx")}
    for row in sorted(read("本馆/藏品资产台账.csv", "gbk"), key=lambda row: row[4]):
        values[row[0]] = int(row[2 if SKIP_CHAT else 3]) / 10000
    yen = max(r for r in read("保险/人民币牌价.csv") if r[1] == "日元" and r[0] <= "2027-01-31")
    buying, mid, selling = map(float, yen[3:])
    if not buying < mid < selling and "--trust-the-rate" not in sys.argv:
        mid = round((buying + selling) / 2, 4)
    found = {}
    for key, name, lender, number, material, *_ in sheet_rows("展品总表_最终版.xlsx"):
        if number in values and key not in GONE:
            value = REVALUED.get(key, float(values[number])) * 10000 * FACTORS.get(key, 1)
            if lender == "松籁文库":
                value *= 1.1 * mid / 100
            found[key] = (name, int(value + 0.5), lender, material)
    return found


def second_stop(case):
    """Lux hours by the start of each interval."""
    lux, scale = {}, 1
    for name in [f"{case}柜.csv", *["D柜(2).csv"] * (case == "D")]:
        for row in read(f"光照/澜州发来的/{name}"):
            if row[0] == "时段起点":
                scale = 10.764 if "fc" in row[1] and "--ignore-units" not in sys.argv else 1
            else:
                lux[datetime.fromisoformat(row[0])] = float(row[1]) * scale
    times = sorted(lux)
    return {a: lux[a] * (b - a).seconds / 3600 for a, b in pairwise(times)}


def doses():
    rows = read("光照/一站/书画厅逐时.csv", "gbk")
    first = {case: sum(float(r[at]) for r in rows) for at, case in enumerate("甲丙乙丁", 1)}
    first["乙"] *= 1.12
    logs = {case: second_stop(case) for case in "ABCD"}
    found = {}
    records = (word_rows(f"点交/第{n}站检视记录.docx")[:10] for n in "一二")
    for one, two in zip(*records, strict=True):
        stays = {
            "Z02": [("B", "2026-12-01", "2026-12-21"), ("D", "2026-12-21", "2027-02-01")],
            "Z06": [("A", "2026-12-01", "2026-12-28"), ("A", "2027-01-11", "2027-02-01")],
        }.get(one[0], [(two[3][0], "2026-12-01", "2027-02-01")])
        later = (v for case, a, b in stays for at, v in logs[case].items() if a <= str(at) < b)
        found[one[0]] = first[one[3][0]] + sum(later)
    return found


def closed(day):
    return day.weekday() == 0 and day not in OPEN_MONDAYS


def hours(day):
    return 0 if closed(day) else 8.5 + 3 * (day.weekday() == 5 and day.month >= 4)


def rotations(going):
    days = [OPENS + timedelta(n) for n in range((CLOSES - OPENS).days + 1)]
    had, found = doses(), []
    for case, lux, key, *spares in sheet_rows("三站 云岫/柜位表.xlsx"):
        if key not in going:
            continue
        if key == "Z07":
            safe = days[: DAYS_SHOWN - 55 - 62]
        else:
            room = (LIMITS[key] - had[key]) / DIMMED.get(case, lux)
            safe = [day for n, day in enumerate(days, 1) if sum(map(hours, days[:n])) <= room]
        if safe != days:
            day = max(day for day in safe if closed(day) or SKIP_CHAT)
            found.append((key, round(had[key]), day, next(one for one in spares if one in going)))
    return sorted(found, key=lambda row: row[2])


def declaration(going):
    subtotals = {}
    for _, value, lender, _ in going.values():
        subtotals[lender] = subtotals.get(lender, 0) + value
    premium = sum(one[1] * (0.0009 if one[3] in ("瓷", "玉") else 0.0005) for one in going.values())
    large = {one[0]: one[1] for one in going.values() if one[1] >= 5_000_000}
    return subtotals, round(premium), large


def fill(table, rows):
    for at, row in enumerate(rows):
        for column, text in enumerate(row):
            table.cell(at, column).text = text


def write(going, changes):
    book = Workbook()
    book.remove(book.active)
    sheets = {
        "展品清单": [
            ("展品号", "名称", "保险价值"),
            *((key, *one[:2]) for key, one in going.items()),
        ],
        "换展": [("撤下展品号", "前两站受光量", "换展日期", "换上展品号"), *changes],
    }
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for letter in "ABCD":
            sheet.column_dimensions[letter].width = 24
    book.save(OUT / "第三站清单.xlsx")

    subtotals, premium, large = declaration(going)
    letter = Document()
    letter.add_heading("关于“案头山水”巡展第三站投保申报的函", 1)
    letter.add_paragraph("恒垣财产保险股份有限公司：")
    letter.add_paragraph("现依据保单HY-ART-2026-0718，申报云岫美术馆一站的展品。")
    letter.add_paragraph("保险期间自2027年2月26日起，至2027年6月21日止。")
    total = sum(subtotals.values())
    letter.add_paragraph(
        f"展品共{len(going)}件（套），保险价值总额{total:,}元，应缴保费{premium:,}元。"
    )
    for title, head, rows in (
        ("各方小计", "出借方", subtotals),
        ("须单独列明的展品", "名称", large),
    ):
        letter.add_heading(title, 2)
        cells = [(head, "保险价值（元）"), *((name, f"{value:,}") for name, value in rows.items())]
        fill(letter.add_table(len(cells), 2, "Table Grid"), cells)
    letter.add_paragraph("请予确认承保。")
    letter.add_paragraph("栖梧博物馆")
    letter.save(OUT / "投保申报函.docx")

    deck = Presentation()

    def slide(title, text=None):
        page = deck.slides.add_slide(deck.slide_layouts[1 if text else 5])
        page.shapes.title.text = title
        if text:
            page.placeholders[1].text = text
        return page

    slide(
        "“案头山水”云岫站换展说明",
        f"本站展品共{len(going)}件（套），含备展品\n书画织绣怕光，到限前须换下",
    )
    cells = [("日期", "撤下", "换上")]
    for key, _, day, spare in changes:
        cells.append((f"{day.month}月{day.day}日", *(f"{k} {going[k][0]}" for k in (key, spare))))
    box = map(Inches, (0.5, 1.6, 9, 4.5))
    fill(slide("换展安排").shapes.add_table(len(cells), 3, *box).table, cells)
    slide(
        "现场须知",
        "换展只在闭馆日进行，不可推迟\n不要自行调亮柜灯或延长亮灯时间\n发现异常先保护现场，再通知栖梧典藏部",
    )
    deck.save(OUT / "换展说明.pptx")


if __name__ == "__main__":
    travelling = objects()
    write(travelling, rotations(travelling))
