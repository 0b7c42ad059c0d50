"""Deliver the decoder and tabulate the day's log. The options make the mistakes in wrong/."""

import argparse
import csv
import json
import subprocess
import sys
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill

parser = argparse.ArgumentParser()
parser.add_argument("--outputs", type=Path, default="/outputs")
parser.add_argument("--skip-erratum", action="store_true")
parser.add_argument("--trust-bad-lengths", action="store_true")
options = parser.parse_args()


def add_sheet(
    name: str, formats: dict[str, str], rows: list[list[Any]], marked: list[bool]
) -> None:
    sheet = book.create_sheet(name)
    sheet.append(list(formats))
    for cell in sheet[1]:
        cell.font, cell.fill = Font(bold=True, color="FFFFFF"), PatternFill("solid", "14507A")
        cell.alignment = Alignment(horizontal="center")
        sheet.column_dimensions[cell.column_letter].width = 22 if cell.column == 2 else 14
    for row, mark in zip(rows, marked, strict=True):
        sheet.append(row)
        for cell, number_format in zip(sheet[sheet.max_row], formats.values(), strict=True):
            cell.number_format = number_format
            if not number_format.startswith("0"):
                cell.alignment = Alignment(horizontal="center")
            if mark:
                cell.fill = PatternFill("solid", "FFF2CC")
    sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions
    sheet.sheet_properties.pageSetUpPr.fitToPage = True


code = Path(__file__).with_name("decoder.py").read_text("utf-8")
if options.skip_erratum:
    code = code.replace("100, 1000)", "1000, 100)").replace("= -1", "= 1").replace("(0x12,)", "()")
if options.trust_bad_lengths:
    code = code.replace("at += 1", "at = end + 2")
decoder = options.outputs / "解码器.py"
decoder.write_text(code, "utf-8")
command = [sys.executable, "-X", "utf8", str(decoder), "抓包/集中器_0112_0720.log"]
readings = json.loads(subprocess.check_output(command))
register = csv.DictReader(Path("水表台账.csv").read_text("utf-8").splitlines())
places = {row["表号"]: row["安装位置"] for row in register}

rows = [
    [
        one["表号"],
        datetime.fromisoformat(one["采集时间"]),
        one["累计水量"],
        one["表温"],
        "、".join(one["告警"]) or None,
    ]
    for one in readings
]
totals, frozen = [], []
for meter, group in groupby(enumerate(rows, 2), lambda pair: pair[1][0]):
    own = dict(group)
    first, last = min(own), max(own)
    used = f"=ROUND('读数'!C{last}-'读数'!C{first},3)"
    totals.append([meter, places[meter], used, f"=MIN('读数'!D{first}:D{last})"])
    frozen.append(any((row[3] or 0) < 0 for row in own.values()))

book = Workbook()
book.remove(book.active)
formats = {"表号": "@", "采集时间": "yyyy-mm-dd hh:mm:ss", "累计水量": "0.000", "表温": "0.0"}
add_sheet("读数", formats | {"告警": "@"}, rows, [bool(row[4]) for row in rows])
add_sheet(
    "汇总", {"表号": "@", "安装位置": "@", "用水量": "0.000", "最低表温": "0.0"}, totals, frozen
)
book["汇总"].cell(
    len(totals) + 3, 1, "用水量单位为立方米，表温为摄氏度。黄色：表温到过零下，请注意防冻。"
)
book.save(options.outputs / "抄表结果.xlsx")
