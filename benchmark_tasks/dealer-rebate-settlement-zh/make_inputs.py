"""Writes the workspace from input_texts.txt and seeded books, and the figures of the gold answer.

The figures come from what the books were made from, and not from reading the files back.
"""

import csv
import json
import math
import random
import shutil
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from itertools import groupby
from pathlib import Path

from docx import Document
from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Font
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from reportlab import rl_config
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate

rl_config.invariant = 1
TASK = Path(__file__).parent
SEED = TASK / "workspace_seed"
FONT = "wqy-microhei.ttc"
RANDOM = random.Random(2025)
DAY = date.fromisoformat
SWITCH, RENAMED, NEW_NAME = DAY("2025-07-01"), DAY("2025-08-18"), "澜序智家科技有限公司"
# Name, region, and the attainment and collection rate that its target and payments are set for.
DEALERS = {
    1: ("青屿恒泰商贸", "华东", 1.0, 0.97),
    2: ("柘湾润禾电器", "华东", 1.03, 0.91),
    3: ("榕浦启澄商贸", "华南", 1.17, 0.96),
    4: ("荔洲沐川家电", "华南", 1.0, 0.943),
    5: ("澜序百川商贸", "华东", 1.08, 0.98),
    6: ("朔原晴野电器", "华北", 0.78, 0.955),
    7: ("雁岭嘉沅商贸", "华北", 0.93, 0.84),
    8: ("鹤汀远泽家电", "华南", 1.2, 0.956),
    9: ("岚谷双溪商贸", "西南", 1.15, 0.9),
    10: ("岚谷叠泉电器", "西南", 0.9, 0.97),
    11: ("栖澳浦源环保", "华东", 1.01, 0.954),
    12: ("砚北长汐家电", "华北", 0.74, 0.97),
    13: ("筠山清越商贸", "西南", 0.79, 0.88),
    14: ("芦川新沐电器", "华北", 0.98, 0.93),
}
NAMES = {n: one[0] + "有限公司" for n, one in DEALERS.items()}
NAMES[15] = "青屿恒泰机电有限公司"
PRODUCTS = {
    "R400": ("反渗透净水机 400G", "整机", 1100),
    "R600": ("反渗透净水机 600G", "整机", 1500),
    "R800": ("反渗透净水机 800G", "整机", 2100),
    "G20": ("壁挂管线机", "整机", 700),
    "Q10": ("前置过滤器", "整机", 300),
    "F01": ("复合滤芯", "滤芯", 60),
    "F02": ("反渗透膜滤芯", "滤芯", 190),
    "P05": ("鹅颈龙头", "配件", 80),
    "W02": ("门店展架", "物料", 240),
}
PER_BOX = {"F01": 24, "F02": 12}
ORDERS, BANK = [], []
BASE, PROJECT, BILLED, PAID = (defaultdict(float) for _ in range(4))


def target(name):
    path = SEED / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_csv(name, rows, encoding="utf-8-sig"):
    with target(name).open("w", newline="", encoding=encoding) as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def write_book(name, rows, comments=(), struck=(), prose=None):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cell in book.active[1]:
        cell.font = Font(bold=True)
        book.active.column_dimensions[cell.column_letter].width = 20
    for cell, text in comments:
        book.active[cell].comment = Comment(text, "经办")
    for row in struck:
        for cell in book.active[row]:
            cell.font = Font(name="Calibri", size=11, strike=True, color="C00000")
        book.active.oddFooter.left.text = "划线的单据已作废"
    if prose:
        book.active.column_dimensions[prose].width = 100
        for cell in book.active[prose]:
            cell.alignment = Alignment(wrap_text=True)
    book.save(target(name))


def write_scan(name, text, seals=()):
    lines = text.split("\n")
    image = Image.new("RGB", (1100, 150 + 54 * len(lines) + 170 * bool(seals)), "#efede6")
    draw = ImageDraw.Draw(image)
    for row, line in enumerate(lines):
        draw.text((70, 70 + 54 * row), line, "#222", ImageFont.truetype(FONT, 30))
    for index, seal in enumerate(seals):
        x, y = 260 + 480 * index, image.height - 140
        draw.ellipse((x - 105, y - 105, x + 105, y + 105), outline="#b33", width=5)
        font = ImageFont.truetype(FONT, 26)
        draw.text((x, y), f"{seal}\n合同专用章", "#b33", font, "mm", align="center")
    image = image.rotate(0.5, Image.BICUBIC, fillcolor="#ccc")
    image.filter(ImageFilter.GaussianBlur(0.5)).save(target(name), quality=50)


def pen(canvas, x, y, text, size):
    """Draws words as shapes, so that like ink they are no part of the page's text."""
    font = ImageFont.truetype(FONT, size * 4)
    image = Image.new("1", (int(font.getlength(text)) + 8, size * 6))
    ImageDraw.Draw(image).text((0, 0), text, 1, font)
    path = canvas.beginPath()
    for row in range(image.height):
        left = 0
        for inked, run in groupby(image.getpixel((n, row)) for n in range(image.width)):
            width = len(list(run))
            if inked:
                path.rect(left, -row, width, 1)
            left += width
    canvas.saveState()
    canvas.translate(x, y + size)
    canvas.rotate(2)
    canvas.scale(0.25, 0.25)
    canvas.drawPath(path, stroke=0, fill=1)
    canvas.restoreState()


class Amended(Paragraph):
    """A contract's target, struck out and rewritten in ink under both parties' seals."""

    def __init__(self, line, style):
        self.printed, self.goal = line.split("[ink]")
        super().__init__(self.printed, style)

    def draw(self):
        super().draw()
        canvas = self.canv
        left = pdfmetrics.stringWidth(self.printed.split()[0], "Hei", 10)
        canvas.setStrokeColor("navy")
        canvas.setFillColor("navy")
        canvas.line(left, 9, left + 44, 12)
        pen(canvas, 266, 5, f"改为 {self.goal} 万元", 13)
        pen(canvas, 266, 24, "双方确认 2025.1.8", 10)
        canvas.setStrokeColor("firebrick")
        canvas.setFillColor("firebrick")
        for x, party in ((382, "澄岚净水"), (446, NAMES[6][:4])):
            canvas.circle(x, 24, 31)
            pen(canvas, x - 20, 27, party, 10)
            pen(canvas, x - 22, 13, "合同专用章", 9)


def write_text(name, lines):
    path = target(name)
    if path.suffix == ".pdf":
        body = ParagraphStyle("body", fontName="Hei", leading=17, spaceAfter=6, wordWrap="CJK")
        head = ParagraphStyle("head", body, fontSize=13, spaceBefore=8)
        story = []
        for line in lines:
            kind = Amended if "[ink]" in line else Paragraph
            style = head if line.startswith("#") else body
            story.append(kind(line.lstrip("# "), style) if line else PageBreak())
        SimpleDocTemplate(str(path)).build(story)
    elif path.suffix == ".docx":
        paper = Document()
        for line in lines:
            paper.add_paragraph(line.lstrip("# "), "Heading 2" if line[0] == "#" else None)
        paper.save(path)
    elif path.suffix == ".eml":
        mail = EmailMessage()
        mail["From"], sent, mail["Subject"] = lines[0].split("|")
        mail["To"] = "channel@chenglan.example"
        mail["Date"] = format_datetime(datetime.fromisoformat(sent).replace(hour=2, tzinfo=UTC))
        mail.set_content("\n\n".join(lines[1:]), cte="8bit")
        path.write_bytes(bytes(mail))
    else:
        path.write_text("\n\n".join(lines) + "\n", encoding="utf-8")


def name_on(dealer, day):
    return NEW_NAME if dealer == 5 and day >= RENAMED else NAMES[dealer]


def in_term(dealer, day):
    return date(2025, 4 if dealer == 14 else 1, 1) <= day <= date(2025, 12, 31)


def count(order, quantity):
    if order["kind"] == "换货补发" or order["void"]:
        return
    dealer, amount = order["dealer"], quantity * order["price"]
    if not in_term(dealer, order["signed"]):
        return
    BILLED[dealer] += amount * 1.13
    reclassed = order["sku"] == "Q10" and order["signed"] >= DAY("2025-09-01")
    if PRODUCTS[order["sku"]][1] in ("整机", "滤芯") and not reclassed:
        BASE[dealer] += amount * (order["kind"] == "常规")
        PROJECT[dealer] += amount * (order["kind"] == "工程")


def add_order(dealer, sent, sku, quantity, kind="常规", **odd):
    rate = {"工程": 0.8, "样机": 0.5}.get(kind, RANDOM.choice([1, 1, 0.95]))
    order = {"dealer": dealer, "sent": sent, "sku": sku, "quantity": quantity, "kind": kind}
    order |= {"price": round(PRODUCTS[sku][2] * rate), "typed": kind, "void": False}
    order["signed"] = order["shown"] = sent + timedelta(RANDOM.randint(2, 6))
    ORDERS.append(order | odd)
    return ORDERS[-1]


def shipments():
    for _ in range(2700):
        sku = RANDOM.choice([*PRODUCTS, "R400", "R600", "R800"])
        kind = RANDOM.choices(["常规", "工程", "样机", "换货补发"], [94, 2, 2, 2])[0]
        quantity = RANDOM.randint(2, 9) * PER_BOX.get(sku, 5)
        if kind != "常规":
            sku = RANDOM.choice(["R400", "R600", "R800"])
            quantity = RANDOM.randint(40, 90) if kind == "工程" else RANDOM.randint(1, 4)
        sent = DAY("2024-12-16") + timedelta(RANDOM.randrange(389))
        add_order(RANDOM.randint(1, 15), sent, sku, quantity, kind, void=RANDOM.random() < 0.015)
    for dealer, day in ((4, "2025-05-13"), (11, "2025-10-15"), (7, "2025-08-06")):
        add_order(dealer, DAY(day), "R600", 80, "工程", typed="常规")
    refused = add_order(8, DAY("2025-11-04"), "R800", 45)
    dates = {"shown": DAY("2025-12-31"), "signed": DAY("2026-01-03")}
    late = add_order(13, DAY("2025-12-29"), "R800", 60, **dates)
    early = add_order(1, DAY("2025-12-27"), "R600", 50, shown=None, signed=DAY("2025-12-30"))
    ORDERS.sort(key=lambda one: one["sent"])
    old = [["单号", "发货日", "签收日", "客户", "类型", "型号", "数量", "价税合计", "状态"]]
    new = [["订单号", "发货日期", "签收日期", "客户编码", "类型", "型号", "数量", "金额", "税额"]]
    new[0] += ["状态", "来源单号"]
    for index, one in enumerate(ORDERS):
        count(one, one["quantity"])
        amount, source = one["quantity"] * one["price"], None
        shown = None if one["void"] else one["shown"]
        middle = [one["typed"], one["sku"], one["quantity"]]
        if one["sent"] < SWITCH:
            one["id"] = source = f"FH{index + 3100}"
            signed = shown if shown and shown < SWITCH else ""
            state = "作废" if one["void"] else "已审"
            row = [source, one["sent"], signed, NAMES[one["dealer"]], *middle]
            old.append([*row, f"{amount * 1.13:.2f}", state])
        if one["sent"] >= DAY("2025-06-21"):
            one["id"] = f"SO{len(new) + 70000}"
            code = 16 if name_on(one["dealer"], one["sent"]) == NEW_NAME else one["dealer"]
            if shown and DAY("2025-09-01") <= shown <= DAY("2025-09-08"):
                shown = date(2025, shown.day, shown.month)
            row = [one["id"], one["sent"], shown, customer(code), *middle, amount]
            new.append([*row, round(amount * 0.13, 2), "作废" if one["void"] else "已审", source])
    write_csv("发货/旧系统导出.csv", old, "gbk")
    write_book("发货/新系统/订单明细(1).xlsx", new)
    rows = [[customer(n), name] for n, name in (NAMES | {16: NEW_NAME}).items()]
    write_book("发货/新系统/客户档案.xlsx", [["客户编码", "客户名称"], *sorted(rows)])
    approved = [one for one in ORDERS if one["kind"] == "工程" or one is refused]
    rows = [
        [
            one["id"],
            name_on(one["dealer"], one["sent"]),
            RANDOM.choice(["酒店", "公寓", "学校"]),
            "驳回，按原价" if one is refused else "同意",
        ]
        for one in approved
    ]
    write_book("市场部/工程特价审批.xlsx", [["订单号", "申请单位", "项目", "审批意见"], *rows])
    for name, one in (("IMG_0412", late), ("IMG_0413", early)):
        day = one["signed"]
        write_scan(
            f"发货/回单照片/{name}.jpg",
            f"驿桥物流  送货回单\n订单号：{one['id']}\n收货单位：{NAMES[one['dealer']]}\n"
            f"货物：{one['sku']} 净水机 {one['quantity']} 台，外包装完好\n"
            f"签收日期：{day.year} 年 {day.month} 月 {day.day} 日\n收货人：仓管（已签字）",
        )
    return {"late": late["id"], "early": early["id"]}


def customer(number):
    return f"K{200 + number * 7 % 17}"


def returns():
    sold = [
        one
        for one in ORDERS
        if one["kind"] in ("常规", "工程") and not one["void"] and one["shown"] == one["signed"]
    ]
    rows, struck, cancelling = [], [], {2, 8, 10, 11}
    chosen = [(one, one["signed"] + timedelta(RANDOM.randint(8, 45))) for one in sold[3::15]]
    december = [one for one in sold[4::15] if f"{one['signed']:%Y%m}" == "202512"]
    chosen += [(one, DAY("2026-01-15") + timedelta(n % 2)) for n, one in enumerate(december)]
    for one, day in sorted(chosen, key=lambda pair: pair[1]):
        if day > DAY("2026-01-19"):
            continue
        quantity, unit, size = RANDOM.randint(1, 8), "支" if one["sku"] in PER_BOX else "台", 1
        if unit == "支" and RANDOM.random() < 0.6:
            quantity, unit, size = RANDOM.randint(1, 2), "箱", PER_BOX[one["sku"]]
        unit = "件" if one["sku"] in ("P05", "W02") else unit
        way = "换货" if RANDOM.random() < 0.2 else "退货"
        machine = way == "退货" and one["sku"][0] in "RG" and day > DAY("2025-03-01")
        if machine and one["dealer"] in cancelling:
            cancelling.remove(one["dealer"])
            struck.append(len(rows) + 2)
        elif way == "退货" and day <= DAY("2026-01-15"):
            count(one, -quantity * size)
        row = [f"TH{len(rows) + 501}", day, name_on(one["dealer"], day), one["id"], one["sku"]]
        rows.append([*row, quantity, unit, way])
    header = ["退货单号", "入库日期", "客户", "原订单号", "型号", "数量", "单位", "处理方式"]
    write_book("仓库/退货入库登记.xlsx", [header, *rows], struck=struck)
    rows = [[sku, *one, PER_BOX.get(sku, 1)] for sku, one in PRODUCTS.items()]
    note = ("C6", "自 2025 年 9 月 1 日起改列配件，此前仍为整机。")
    header = ["型号", "名称", "类别", "不含税标准价", "每箱数量"]
    write_book("杂/产品目录2025.xlsx", [header, *rows], [note])


def pay(dealer, day, amount, memo="货款", payer=None, counts=True):
    day = DAY(str(day))
    BANK.append((day, payer or name_on(dealer, day), amount, memo))
    PAID[dealer] += amount * (counts and in_term(dealer, day))


def acceptances():
    rows = []
    for n in range(34):
        dealer, face = RANDOM.randint(1, 13), RANDOM.randrange(8, 26)
        got = DAY("2024-09-10") + timedelta(n * 14 + RANDOM.randrange(9))
        due, number, banked = got + timedelta(182), f"PJ{6200 + n * 13}", n % 4 != 1
        state = "已兑付" if due <= DAY("2026-01-15") else "持有"
        if n in (13, 26):
            state = "背书不连续，已退票" if banked else "到期拒付"
        kind = "银行承兑" if banked else "商业承兑"
        rows.append([number, kind, name_on(dealer, got), face, got, due, state])
        PAID[dealer] += face * 10000 * (banked and n != 26 and in_term(dealer, got))
        if state == "已兑付":
            pay(dealer, due, face * 10000, f"票据到期 {number}", counts=not banked)
    # The register has this bill's digits the wrong way round, and the bank has them right.
    got, due = DAY("2025-04-22"), DAY("2025-10-21")
    rows.append(["PJ6401", "银行承兑", NAMES[11], 12, got, due, "已兑付"])
    rows.sort(key=lambda row: row[4])
    PAID[11] += 210000
    pay(11, due, 210000, "票据到期 PJ6401", counts=False)
    header = ["票号", "种类", "交票单位", "票面（万元）", "收票日", "到期日", "状态"]
    write_book("财务给的/承兑台账.xlsx", [header, *rows])


def payments():
    pay(4, "2025-04-17", 86000, "代荔洲沐川付货款", "栾秋实")
    pay(4, "2025-09-30", 54000, "货款", "栾秋实")
    pay(4, "2025-11-12", 120000, "代荔洲沐川付货款", "栾秋实", False)
    pay(8, "2025-06-09", 150000, "货款", "鹤汀仓储有限公司")
    pay(8, "2025-12-22", 95000, "往来货款", "鹤汀仓储有限公司")
    pay(12, "2025-03-14", 60000, "代砚北长汐付货款", "邝小满", False)
    pay(14, "2025-04-08", 100000, "履约保证金", counts=False)
    pay(7, "2025-02-11", 80000, "补交保证金", counts=False)
    pay(3, "2025-10-28", 8000, "窜货罚款", counts=False)
    pay(2, "2025-08-13", -72000, "退多付货款")
    pay(6, "2025-05-20", -30000, "退保证金", counts=False)
    pay(14, "2025-02-18", 410000)
    pay(14, "2025-03-27", 365000)
    for dealer in NAMES:
        owed = BILLED[dealer] * (DEALERS[dealer][3] if dealer in DEALERS else 0.9) - PAID[dealer]
        first = date(2025, 4 if dealer == 14 else 1, 2)
        weights = [RANDOM.uniform(1, 4) for _ in range(34)]
        for weight in weights:
            day = first + timedelta(RANDOM.randrange((DAY("2026-01-01") - first).days))
            memo = RANDOM.choice(["货款", "货款", "净水机款", "付货款"])
            pay(dealer, day, round(owed * weight / sum(weights), -1), memo)
        for day in ("2024-12-27", "2026-01-05"):
            pay(dealer, day, RANDOM.randrange(50, 200) * 1000)
    for month in range(1, 13):
        for payee, memo in (("驿桥物流有限公司", "运费"), ("砾川膜材有限公司", "材料款")):
            BANK.append((date(2025, month, 20), payee, -RANDOM.randrange(90000, 900000), memo))
    rows = [["交易日期", "流水号", "对方户名", "借方（支出）", "贷方（收入）", "摘要"]]
    for day, payer, amount, memo in sorted(BANK):
        sides = [f"{-amount:.2f}", ""] if amount < 0 else ["", f"{amount:.2f}"]
        rows.append([f"{day:%Y%m%d}", f"L{len(rows) + 40000}", payer, *sides, memo])
    write_csv("财务给的/银行流水.csv", rows)


def contracts(done):
    """Sets each target so that the dealer lands where DEALERS says, and returns those in force."""
    goals = {n: math.floor(done[n] / one[2] / 10000) for n, one in DEALERS.items()}
    goals[4] += 1
    lines = []
    for n, (_, region, *_) in DEALERS.items():
        printed, ink = goals[n] + 70 * (n == 2), ""
        if n == 6:
            printed, ink = math.floor(done[n] / 8000), f"[ink]{goals[n]}"
        terms = "按甲方当年签发的返利办法执行。"
        if n == 3:
            terms += "达成率达到 100% 时不按档次计，计返净额中超过年度任务的部分返 6%，其余返 3%。"
        if n == 9:
            terms += "乙方回款率达到 88% 即视为满足回款奖励对回款率的要求。"
        lines += [
            f"# 2025 年度经销合同（经销商编号 JX{n:02}）",
            f"甲方：澄岚净水设备有限公司。乙方：{NAMES[n]}。",
            f"一、授权。甲方授权乙方在约定区域内经销澄岚牌产品，由甲方{region}大区管理。",
            f"二、期限。自 2025 年 {4 if n == 14 else 1} 月 1 日起至 2025 年 12 月 31 日止。",
            f"三、任务。合同期内的年度任务为 {printed} 万元（不含税）。{ink}",
            "四、价格。按甲方价格表执行，调价应提前十五日通知。乙方不得低于指导价公开销售。",
            "五、交付。甲方送货至乙方仓库，风险自签收时转移。数量异议应在三日内提出。",
            "六、付款。乙方以电汇或承兑汇票付款。保证金不是货款，合同终止后无息退还。",
            f"七、返利。{terms}",
            "八、售后。整机保修两年，滤芯不在保修之列。安装由乙方负责，配件由甲方供应。",
            "九、其他。双方对价格和返利负有保密义务。争议先行协商，协商不成的向甲方所在地法院起诉。",
            "甲方（已盖章）　乙方（已盖章）",
            "",
        ]
    write_text("政策和合同/经销合同合订本.pdf", lines[:-1])
    write_scan(
        "政策和合同/补充协议/扫描_0021.jpg",
        f"补充协议（补字 05 号）\n甲方：澄岚净水设备有限公司\n乙方：{NAMES[2]}\n"
        "因汛期停业，乙方 2025 年度任务调减 70 万元。\n其余条款不变。\n2025 年 8 月 26 日",
        ["澄岚净水", "柘湾润禾"],
    )
    write_scan(
        "政策和合同/补充协议/扫描_0022.jpg",
        f"补充协议（补字 06 号）\n甲方：澄岚净水设备有限公司\n乙方：{NAMES[11]}\n"
        "因新增区域未能交接，补字 02 号第一条自始不再执行。\n其余条款不变。\n2025 年 9 月 5 日",
        ["澄岚净水", "栖澳浦源"],
    )
    return {n: goal * 10000 for n, goal in goals.items()}


def prepaid():
    amounts = {n: round(BASE[n] * 0.005, -2) for n in range(1, 14)}
    rows = [
        [f"JX{n:02}", NAMES[n], one / 10000, "暂缓" if n == 7 else "已发放"]
        for n, one in amounts.items()
    ]
    note = ("C12", "此为审批数。其中 0.5 万元因窜货调查扣住，一直没有发。")
    header = ["编号", "经销商", "金额（万元）", "状态"]
    write_book("财务给的/半年预付返利.xlsx", [header, *rows], [note])
    return amounts | {7: 0, 11: amounts[11] - 5000, 14: 0}


def calls():
    """Routine calls, put together from the phrases in calls.txt, around its dated entries."""
    parts = (TASK / "calls.txt").read_text(encoding="utf-8").strip().split("\n\n")
    matters, endings, dated = (part.split("\n") for part in parts)
    chance = random.Random(7)
    rows = [[DAY(day), *rest] for day, *rest in (line.split("|") for line in dated)]
    days = [day for n in range(378) if (day := date(2025, 1, 6) + timedelta(n)).weekday() < 5]
    for day in chance.choices(days, k=380):
        dealer = chance.randint(1, 14 if day >= DAY("2025-04-01") else 13)
        asked = chance.sample(matters, chance.randint(1, 2))
        text = "，另外".join(asked).format(n=chance.randint(2, 9))
        rows.append([day, name_on(dealer, day)[:4], f"{text}。{chance.choice(endings)}。"])
    write_book("杂/渠道部来电登记.xlsx", [["日期", "来电方", "内容"], *sorted(rows)], prose="C")


def write_gold(done, goals, advances, slips):
    dealers = {}
    for n, (_, region, *_) in DEALERS.items():
        group = (9, 10) if n in (9, 10) else (n,)
        reached = sum(done[one] for one in group) / sum(goals[one] for one in group)
        rate = max(rate for bar, rate in {0: 0, 0.8: 2, 1: 3, 1.2: 4}.items() if reached >= bar)
        rebate = BASE[n] * (rate + 0.5 * (n == 11)) / 100
        if n == 3:
            rebate = goals[n] * 0.03 + (BASE[n] - goals[n]) * 0.06
            assert BASE[n] > goals[n]
        collected = PAID[n] / BILLED[n]
        rebate = round(rebate * (0.8 if collected < 0.85 else 1), 2)
        bonus = round(BASE[n] * 0.005 * (collected >= (0.88 if n == 9 else 0.95) and rate > 0), 2)
        kept = {3: 12000, 6: 9400, 11: 23000}.get(n, 0) + {1: 6500, 5: 6500, 11: 13000}.get(n, 0)
        dealers[f"JX{n:02}"] = {
            "经销商名称": name_on(n, RENAMED),
            "大区": region,
            "年度任务": goals[n],
            "计返净额": BASE[n],
            "达成率": round(reached, 6),
            "回款额": PAID[n],
            "回款率": round(collected, 4),
            "基础返利": rebate,
            "回款奖励": bonus,
            "扣款": kept,
            "已预付": advances[n],
            "应付返利": round(rebate + bonus - kept - advances[n], 2),
        }
    path = TASK / "evaluator/gold_answer_reference.json"
    gold = json.loads(path.read_text(encoding="utf-8")) | {"slips": slips, "dealers": dealers}
    path.write_text(json.dumps(gold, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def main():
    shutil.rmtree(SEED, ignore_errors=True)
    pdfmetrics.registerFont(TTFont("Hei", ImageFont.truetype(FONT).path, subfontIndex=0))
    slips = shipments()
    returns()
    acceptances()
    payments()
    calls()
    done = {n: BASE[n] + PROJECT[n] / 2 for n in DEALERS}
    write_gold(done, contracts(done), prepaid(), slips)
    names = {f"n{n}": name for n, name in NAMES.items()}
    names |= {f"s{n}": name[:4] for n, name in NAMES.items()}
    text = (TASK / "input_texts.txt").read_text(encoding="utf-8").format(**names)
    for section in text.split("=== ")[1:]:
        name, *lines = section.strip().split("\n")
        write_text(name, lines)


if __name__ == "__main__":
    main()
