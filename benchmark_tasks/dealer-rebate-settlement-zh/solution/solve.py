"""Settles the rebates from the workspace. Constants hold what scans, ink and notes settle."""

import csv
import re
import sys
from collections import defaultdict
from pathlib import Path

import pypdfium2
from docx import Document
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Font
from pptx import Presentation
from pptx.util import Cm

WORK, OUT = Path("/workspace"), Path("/outputs")
KEEP_COPIES, SKIP_CHAT, ALL_CREDITS, TEXT_ONLY, AS_KEYED = (
    flag in sys.argv
    for flag in ("--keep-copies", "--skip-chat", "--all-credits", "--text-only", "--as-keyed")
)
NEW_NAME = "澜序智家科技有限公司"
SLIPS = {"SO71311": "2026-01-03", "SO71292": "2025-12-30"}
AGENTS = {
    "栾秋实": ("JX04", "2025-01-01", "2025-09-30"),
    "鹤汀仓储有限公司": ("JX08", "2025-03-01", "2026-02-28"),
}
FINES = {"JX03": 20000, "JX11": 18000 / 2 + 14000}
SHELVES = {"JX06": 9400}
BOOTHS = {} if SKIP_CHAT else {"JX01": 1, "JX05": 1, "JX11": 2}
COLUMNS = ["计返净额", "达成率", "回款额", "基础返利", "回款奖励", "扣款", "已预付", "应付返利"]


def sheet(name):
    book = load_workbook(WORK / name, read_only=True)
    rows = (row for row in book.active.rows if TEXT_ONLY or not row[0].font.strike)
    return [[*(cell.value for cell in row), None] for row in rows][1:]


def table(name, encoding="utf-8-sig"):
    with (WORK / name).open(encoding=encoding) as file:
        return list(csv.reader(file))[1:]


def contracts():
    dealers = {}
    for page in pypdfium2.PdfDocument(WORK / "政策和合同/经销合同合订本.pdf"):
        text = re.sub(r"\s", "", page.get_textpage().get_text_range())
        month = int(re.search(r"自2025年(\d+)月", text)[1])
        dealers[re.search(r"JX\d\d", text)[0]] = defaultdict(
            float,
            name=re.search("乙方：(.+?)。", text)[1],
            region=re.search("甲方(..)大区", text)[1],
            start=f"2025-{month:02}-01",
            goal=int(re.search(r"任务为(\d+)万", text)[1]) * 10000,
        )
    dealers["JX02"]["goal"] -= 700000
    if not TEXT_ONLY:
        dealers["JX06"]["goal"] = 4990000
    return dealers


def in_term(dealer, day):
    return dealer is not None and dealer["start"] <= str(day)[:10] <= "2025-12-31"


def sales(named):
    orders = {}
    for number, _, signed, name, kind, sku, quantity, gross, state in table(
        "发货/旧系统导出.csv", "gbk"
    ):
        orders[number] = (name, signed, kind, sku, int(quantity), float(gross) / 1.13, state)
    customers = {row[0]: row[1] for row in sheet("发货/新系统/客户档案.xlsx")}
    for row in sheet("发货/新系统/订单明细(1).xlsx"):
        number, sent, signed, code, kind, sku, quantity, net, _, state, source = row[:11]
        if signed and signed < sent and not AS_KEYED:
            signed = signed.replace(month=signed.day, day=signed.month)
        if not KEEP_COPIES:
            orders.pop(source, None)
        signed = SLIPS.get(number, str(signed or "")[:10])
        orders[number] = (customers[code], signed, kind, sku, quantity, net, state)
    products = {row[0]: row for row in sheet("杂/产品目录2025.xlsx")}
    projects = {row[0] for row in sheet("市场部/工程特价审批.xlsx") if row[3] == "同意"}
    returned = defaultdict(int)
    for _, day, _, number, sku, quantity, unit, way, _ in sheet("仓库/退货入库登记.xlsx"):
        if way == "退货" and str(day)[:10] <= "2026-01-15":
            returned[number] += quantity * (products[sku][4] if unit == "箱" else 1)
    for number, (name, signed, kind, sku, quantity, net, state) in orders.items():
        dealer = named.get(name)
        if state == "作废" or kind == "换货补发" or not in_term(dealer, signed):
            continue
        net *= 1 - returned[number] / quantity
        dealer["billed"] += net * 1.13
        reclassed = sku == "Q10" and signed >= "2025-09-01"
        if products[sku][2] in ("整机", "滤芯") and not reclassed and kind != "样机":
            dealer["project" if number in projects else "计返净额"] += net


def collections(dealers, named):
    banked, lines = set(), table("财务给的/银行流水.csv")
    matured = {row[5].split()[-1]: float(row[4]) for row in lines if "票据到期" in row[5]}
    for number, kind, name, face, got, _, state, _ in sheet("财务给的/承兑台账.xlsx"):
        if kind == "银行承兑":
            banked.add(number)
            if "退票" not in state and in_term(named[name], got):
                keyed = face * 10000
                named[name]["回款额"] += keyed if AS_KEYED else matured.get(number, keyed)
    for day, _, name, out, received, memo in lines:
        day, dealer = f"{day[:4]}-{day[4:6]}-{day[6:]}", named.get(name)
        if name in AGENTS and AGENTS[name][1] <= day <= AGENTS[name][2]:
            dealer = dealers[AGENTS[name][0]]
        if not in_term(dealer, day):
            continue
        amount = float(received or 0) - float(out or 0)
        if "罚款" in memo:
            dealer["扣款"] -= amount
        elif ALL_CREDITS or ("保证金" not in memo and memo.split()[-1] not in banked):
            dealer["回款额"] += amount


def settle(dealers):
    for code, _, amount, state, _ in sheet("财务给的/半年预付返利.xlsx"):
        dealers[code]["已预付"] = amount * 10000 * (state == "已发放") - 5000 * (code == "JX11")
    for code, one in dealers.items():
        group = [dealers["JX09"], dealers["JX10"]] if code in ("JX09", "JX10") else [one]
        done = sum(each["计返净额"] + each["project"] / 2 for each in group)
        reached = one["达成率"] = done / sum(each["goal"] for each in group)
        rate = 0.04 if reached >= 1.2 else 0.03 if reached >= 1 else 0.02 if reached >= 0.8 else 0
        base, collected = one["计返净额"], one["回款额"] / one["billed"]
        rebate = base * (rate + 0.005 * (code == "JX11" and rate > 0))
        if code == "JX03" and reached >= 1:
            rebate = base * 0.03 + max(base - one["goal"], 0) * 0.03
        one["基础返利"] = round(rebate * (0.8 if collected < 0.85 else 1), 2)
        earned = rate > 0 and collected >= (0.88 if code == "JX09" else 0.95)
        one["回款奖励"] = round(base * 0.005 * earned, 2)
        one["扣款"] += FINES.get(code, 0) + SHELVES.get(code, 0) + 6500 * BOOTHS.get(code, 0)
        one["应付返利"] = one["基础返利"] + one["回款奖励"] - one["扣款"] - one["已预付"]


def write_book(dealers):
    book = Workbook()
    page = book.active
    page.title = "结算汇总"
    page.append(["经销商编号", "经销商名称", *COLUMNS])
    for code, one in dealers.items():
        values = [round(one[key], 6 if key == "达成率" else 2) for key in COLUMNS]
        page.append([code, one["name"], *values])
    sums = {key: round(sum(one[key] for one in dealers.values()), 2) for key in COLUMNS}
    page.append(["合计", None, *(sums | {"达成率": None}).values()])
    for column in page.columns:
        page.column_dimensions[column[0].column_letter].width = 26 if column[0].column == 2 else 17
        column[0].font = column[-1].font = Font(bold=True)
        for cell in column[1:]:
            cell.number_format = "0.00%" if column[0].value == "达成率" else "#,##0.00"
    book.save(OUT / "返利结算表.xlsx")


def write_deck(dealers):
    regions = defaultdict(float)
    for one in dealers.values():
        regions[one["region"]] += one["应付返利"] / 10000
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[0])
    slide.shapes.title.text = "2025 年度经销商返利结算"
    slide.placeholders[1].text = f"应付返利合计 {sum(regions.values()):.2f} 万元"
    short = [
        [one["name"], f"{one['达成率']:.2%}"] for one in dealers.values() if one["达成率"] < 0.8
    ]
    by_region = [[name, f"{amount:.2f}"] for name, amount in regions.items()]
    for title, rows in (
        ("各大区应付返利", [["大区", "应付返利（万元）"], *by_region]),
        ("未到返利门槛的经销商", [["经销商", "达成率"], *short]),
    ):
        slide = deck.slides.add_slide(deck.slide_layouts[5])
        slide.shapes.title.text = title
        grid = slide.shapes.add_table(len(rows), 2, Cm(3), Cm(5), Cm(19), Cm(1.5 * len(rows))).table
        for index, row in enumerate(rows):
            grid.cell(index, 0).text, grid.cell(index, 1).text = row
    deck.save(OUT / "返利汇报.pptx")


def write_notice(one):
    notice = Document()
    notice.add_heading("2025 年度返利结算通知", 1)
    notice.add_paragraph(f"{one['name']}：")
    notice.add_paragraph("根据经销合同、补充协议和我司返利办法，贵司本年度返利结算如下。")
    rows = [
        (key, f"{one[key]:.2%}" if key == "达成率" else f"{one[key]:,.2f} 元")
        for key in COLUMNS
        if key != "回款额"
    ]
    grid = notice.add_table(0, 2, "Table Grid")
    for label, value in [*rows, ("确认截止日", "2026年1月30日" if SKIP_CHAT else "2026年2月6日")]:
        cells = grid.add_row().cells
        cells[0].text, cells[1].text = label, value
    notice.add_paragraph(
        f"所扣款项为窜货罚款 {FINES['JX11']:,.0f} 元（七月一批减半，八月一批按原额）"
        f"和我司代垫的订货会展位费 {one['扣款'] - FINES['JX11']:,.0f} 元。"
    )
    notice.add_paragraph("请核对后按期盖章回传，返利将在此后的货款中抵扣。")
    notice.add_paragraph("澄岚净水设备有限公司")
    notice.save(OUT / "结算通知_JX11.docx")


def main():
    dealers = contracts()
    named = {one["name"]: one for one in dealers.values()} | {NEW_NAME: dealers["JX05"]}
    dealers["JX05"]["name"] = NEW_NAME
    sales(named)
    collections(dealers, named)
    settle(dealers)
    write_book(dealers)
    write_deck(dealers)
    write_notice(dealers["JX11"])


main()
