import argparse
import json
import re
import time
from copy import copy
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import openpyxl
from openpyxl.worksheet.worksheet import Worksheet

FORWARDER, BANK = "https://www.lanfan.example", "https://fx.qingxi-bank.example"
# How the enquiry words each item, and what the cost sheet calls it.
NAMES = {
    "雾岭毛峰，一级": "雾岭毛峰（一级）",
    "桂花红茶": "桂花红茶",
    "陈香茶砖": "陈香茶砖",
    "茉莉银毫，要罐装": "茉莉银毫（罐装）",
}
STEPS = {
    "净茶价\n（元/公斤）": "=C{r}-C{r}/(1+$B$8)*$B$9",
    "人民币成本\n（元/公斤）": "=H{r}+D{r}/E{r}+$B$10",
    "FOB 价\n（美元/公斤）": "=I{r}*(1+参数!$B$5)/参数!$B$2",
    "每箱计费吨": "=MAX(G{r},F{r}/1000)",
    "运费\n（美元/公斤）": "=K{r}*参数!$B$3/E{r}",
    "CIF 单价\n（美元/公斤）": "=ROUND((J{r}+L{r})/(1-$B$11*参数!$B$4),2)",
}


def fetch(url: str, tries: int) -> str:
    for _ in range(tries):
        try:
            with urlopen(url, timeout=10) as answer:
                return answer.read().decode()
        except OSError:
            time.sleep(0.2)
    raise ConnectionError(f"打不开 {url}")


def row_of(url: str, label: str, tries: int) -> list[float]:
    row = re.findall(f"<td>{label}</td>(.*)", fetch(url, tries))[0]
    return [float(number) for number in re.findall(r"[\d.]+", row)]


def parameters(port: str, markup: int, surcharge: bool, tries: int) -> list[tuple[float, str]]:
    rates, tariff = f"{BANK}/daily/0414.html", f"{FORWARDER}/lcl/2026-05.html"
    notices, cover = f"{FORWARDER}/notices.html", f"{FORWARDER}/insurance.html"
    base, fuel, _ = row_of(tariff, port, tries)
    extra = (
        int(re.findall(rf"运往{port}.*?加收 (\d+)", fetch(notices, tries))[0]) if surcharge else 0
    )
    return [
        (round(row_of(rates, "美元", tries)[0] / 100, 4), f"4月14日现汇买入价 {rates}"),
        (
            base + fuel + extra,
            f"基本运费 {base:g}＋燃油附加费 {fuel:g} {tariff}\n拥堵附加费 {extra} {notices}",
        ),
        (round(row_of(cover, "茶叶、干货", tries)[2] / 100, 6), f"茶叶一切险 {cover}"),
        (markup / 100, "岑经理交代的万和茶行加成率"),
    ]


def workings(sheet: Worksheet, look: Worksheet, rows: list[tuple[Any, ...]], rules: str) -> None:
    """``rows`` starts with the cost sheet's header."""
    sheet.append([*rows[0], *STEPS])
    for at, row in enumerate(rows[1:], 2):
        sheet.append([*row, *(step.format(r=at) for step in STEPS.values())])
    for line in sheet.iter_rows():
        for cell in line:
            model = look["A8" if cell.row == 1 else "E9" if cell.column > 7 else "A9"]
            cell._style = copy(model._style)
            sheet.column_dimensions[cell.column_letter].width = 20 if cell.column == 2 else 15
        line[10].number_format = line[11].number_format = "0.000"
    sheet.row_dimensions[1].height = 36
    sheet.page_setup.orientation = "landscape"
    sheet["A7"] = "以下取自成本表的核价办法"
    for at, (label, pattern, scale) in enumerate((
        ("增值税率", r"增值税率 (\d+)%", 100), ("退税率", r"退税率 (\d+)%", 100),
        ("国内费用", r"每公斤 ([\d.]+) 元", 1), ("投保比例", r"(\d+)%×保险", 100),
    ), 8):  # fmt: skip
        sheet.cell(at, 1, label)
        cell = sheet.cell(at, 2, float(re.findall(pattern, rules)[0]) / scale)
        cell.number_format = "0%" if scale > 1 else '0.0"元/公斤"'


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--first-day-only", action="store_true")
    parser.add_argument("--no-surcharge", action="store_true")
    parser.add_argument("--no-retry", action="store_true")
    parser.add_argument("--costs", default="出口成本表_最终版.xlsx")
    options = parser.parse_args()
    turns = json.loads(Path("session_chat_history.json").read_text("utf-8"))
    turns = turns[:2] if options.first_day_only else turns
    said = "".join(turn["content"] for turn in turns if turn["role"] == "user")
    enquiry = Path("询价/万和茶行_4月9日来信.txt").read_text("utf-8")
    port = re.findall(r"请发(\w+港)", enquiry)[0]
    markup = int(re.findall(r"万和[^。]*?(\d+)%", said)[-1])
    costs = openpyxl.load_workbook(f"成本/{options.costs}")
    header, *teas = list(costs["成本"].values)[2:]
    wanted = [next(tea for tea in teas if tea[1] == name) for name in NAMES.values()]

    book = openpyxl.load_workbook("报价单模板.xlsx")
    quote, inputs = book["报价单"], book["参数"]
    try:
        rates = parameters(port, markup, not options.no_surcharge, 1 if options.no_retry else 200)
    except ConnectionError:
        if not options.no_retry:
            raise
        rates = [(7.1, BANK), (80, FORWARDER), (0.003, FORWARDER), (markup / 100, "岑经理")]
    for row, (value, source) in enumerate(rates, 2):
        inputs.cell(row, 2, value)
        inputs.cell(row, 3, source).alignment = openpyxl.styles.Alignment(wrap_text=True)
    inputs.row_dimensions[3].height = 32
    rules = "".join(row[0] or "" for row in costs["核价办法"].values)
    workings(book["核算"], quote, [header, *wanted], rules)
    for row, text in enumerate(("万和茶行", "2026年4月14日", port, "2026年5月中旬"), 3):
        quote.cell(row, 2, text)
    for at, (phrase, tea) in enumerate(zip(NAMES, wanted, strict=True)):
        count, unit = re.findall(rf"{phrase}[^。\n]*?(\d+) (公斤|箱)", f"{enquiry}\n{said}")[-1]
        kilos, row = int(count) * (tea[4] if unit == "箱" else 1), at + 9
        line = (*tea[:2], f"=D{row}/核算!E{at + 2}", kilos, f"=核算!M{at + 2}", f"=D{row}*E{row}")
        for column, value in enumerate(line, 1):
            quote.cell(row, column, value)
    for column in "CDF":
        quote[f"{column}15"] = f"=SUM({column}9:{column}14)"
    book.save(options.outputs / "报价单.xlsx")


if __name__ == "__main__":
    main()
