"""Writes the cost sheets, the template and the two recorded sites."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import xlsxwriter

TASK = Path(__file__).parent
SEED = TASK / "workspace_seed"
MADE = {"created": datetime(2026, 4, 1)}
FONT = {"font_name": "宋体", "font_size": 11, "valign": "vcenter"}
BOX = {**FONT, "border": 1, "border_color": "#9DB39A"}
HEAD = {**BOX, "bold": True, "bg_color": "#E2EEDB", "align": "center", "text_wrap": True}
TITLE = {**FONT, "bold": True, "font_size": 15, "font_color": "#2F5D34"}
TEAS = [
    ("WL-101", "雾岭毛峰（特级）", 268, 22, 20, 22.5, 0.096),
    ("WL-102", "雾岭毛峰（一级）", 146, 22, 20, 22.5, 0.096),
    ("HC-210", "桂花红茶", 118, 19, 15, 17, 0.072),
    ("HC-215", "工夫红茶", 96, 19, 15, 17, 0.072),
    ("ZC-330", "陈香茶砖", 54, 14, 30, 33, 0.028),
    ("ML-405", "茉莉银毫（散装）", 132, 22, 20, 22.5, 0.096),
    ("ML-406", "茉莉银毫（罐装）", 132, 168, 12, 19, 0.105),
]
RULES = [
    "1. 一律按每公斤净重核价，以美元报价。",
    "2. 净茶价＝含税收购价－退税；退税＝含税收购价÷（1＋增值税率）×退税率。"
    "增值税率 13%，退税率 9%。",
    "3. 人民币成本＝净茶价＋每箱包装费÷每箱净重＋国内费用。国内费用每公斤 2.6 元。"
    "包装费和国内费用不退税。",
    "4. FOB 价＝人民币成本×（1＋加成率）÷汇率。加成率一般为 20%，业务经理另有交代的从其交代。",
    "5. 汇率用报价当日开户行的美元现汇买入价。",
    "6. 每公斤运费＝每箱计费吨×海运费÷每箱净重。"
    "从澜屿港发运，海运费取装船月份的运价，含各项附加费。",
    "7. CIF 单价＝（FOB 价＋每公斤运费）÷（1－110%×保险费率）。茶叶一律投保一切险。",
    "8. 中间各步不取整，只把 CIF 单价四舍五入到两位小数；金额＝取整后的单价×数量。",
]


def costs(name: str, period: str, factor: float) -> None:
    with xlsxwriter.Workbook(SEED / "成本" / name) as book:
        book.set_properties(MADE)
        sheet = book.add_worksheet("成本")
        sheet.write("A1", f"雾岭茶业出口成本表（适用于{period}的报价）", book.add_format(TITLE))
        header = ["货号", "品名", "含税收购价\n（元/公斤）", "包装费\n（元/箱）"]
        header += ["每箱净重\n（公斤）", "每箱毛重\n（公斤）", "每箱体积\n（立方米）"]
        sheet.write_row("A3", header, book.add_format(HEAD))
        sheet.set_row(2, 34)
        sheet.set_column("A:G", 14)
        sheet.set_column("B:B", 22)
        for row, (code, tea, price, *rest) in enumerate(TEAS, 3):
            sheet.write_row(row, 0, [code, tea, round(price * factor), *rest], book.add_format(BOX))
        rules = book.add_worksheet("核价办法")
        rules.set_column("A:A", 110)
        rules.write("A1", "出口核价办法", book.add_format(TITLE))
        rules.write_column("A3", RULES, book.add_format(FONT))
        for one in (sheet, rules):
            one.fit_to_pages(1, 1)


def template() -> None:
    with xlsxwriter.Workbook(SEED / "报价单模板.xlsx") as book:
        book.set_properties(MADE)
        head, box, font = map(book.add_format, (HEAD, BOX, FONT))
        money = book.add_format({**BOX, "num_format": "#,##0.00"})
        sheet = book.add_worksheet("报价单")
        sheet.set_default_row(22)
        sheet.hide_gridlines(2)
        centred = book.add_format({**TITLE, "align": "center"})
        sheet.merge_range("A1:F1", "雾岭茶业有限公司　出口报价单", centred)
        for row, label in enumerate(("客户", "报价日期", "目的港", "装船期"), 2):
            sheet.write(row, 0, label, head)
            sheet.write_blank(row, 1, None, book.add_format({**BOX, "align": "left"}))
        header = ["货号", "品名", "箱数", "数量（公斤）", "CIF 单价\n（美元/公斤）", "金额（美元）"]
        sheet.write_row("A8", header, head)
        sheet.set_row(7, 36)
        for column, width in enumerate((12, 24, 8, 15, 16, 16)):
            sheet.set_column(column, column, width)
            for row in range(8, 15):
                sheet.write_blank(row, column, None, money if column > 3 else box)
        sheet.write("A15", "合计", head)
        sheet.write("A17", "本报价七日内有效。付款方式：电汇，订金三成，余款见提单副本付清。", font)
        sheet.write("A18", "联系人：岑晓禾　cen@wuling-tea.example", font)
        inputs = book.add_worksheet("参数")
        inputs.write_row("A1", ["参数", "数值", "出处"], head)
        for row, (label, look) in enumerate((
            ("汇率（1 美元折人民币元）", "0.0000"), ("海运费（美元/计费吨，含附加费）", "0.00"),
            ("保险费率", "0.00%"), ("加成率", "0.0%"),
        ), 1):  # fmt: skip
            inputs.write_row(row, 0, [label, None, None], box)
            entry = book.add_format({**BOX, "num_format": look, "bg_color": "#FFF8DC"})
            inputs.write_blank(row, 1, None, entry)
        for column, width in enumerate((36, 12, 80)):
            inputs.set_column(column, column, width)
        book.add_worksheet("核算")
        for one in book.worksheets():
            one.set_paper(9)
            one.fit_to_pages(1, 1)


def table(*rows: Sequence[object]) -> str:
    lines = [
        "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in row) + "</tr>"
        for tag, row in zip(["th", *["td"] * len(rows)], rows, strict=False)
    ]
    return "<table>\n" + "\n".join(lines) + "\n</table>"


def site(host: str, name: str, colour: str, pages: dict[str, tuple[str, str]]) -> None:
    links = "　".join(f'<a href="/{path}">{title}</a>' for path, (title, _) in pages.items())
    for path, (title, body) in pages.items():
        file = TASK / "web" / host / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(
            f'<!DOCTYPE html>\n<html lang="zh-CN">\n<head>\n<meta charset="utf-8">\n'
            f"<title>{title} - {name}</title>\n<style>body{{max-width:52em;margin:2em auto;"
            f"font-family:sans-serif}}h1,a{{color:{colour}}}table{{border-collapse:collapse}}"
            "td,th{border:1px solid #ccc;padding:.4em 1em}</style>\n</head>\n<body>\n"
            f"<h1>{name}</h1>\n<nav>{links}</nav>\n<h2>{title}</h2>\n{body}\n"
            f"<footer><p>© 2026 {name}</p></footer>\n</body>\n</html>\n",
            "utf-8",
        )


def tariff(month: int, prices: tuple[int, int, int]) -> tuple[str, str]:
    rows = zip(("星槎港", "星槎北港", "椰澳港"), prices, (12, 12, 15), (9, 11, 14), strict=True)
    return f"{month}月拼箱运价", (
        f"<p>澜屿港起运，适用于2026年{month}月装船的货物。单位：美元/计费吨。</p>\n"
        + table(("目的港", "基本运费", "燃油附加费", "航程（天）"), *rows)
        + "\n<p>计费吨按体积（立方米）与毛重（吨）择大计收，不进位。"
        '临时附加费不在表内，见<a href="/notices.html">航线公告</a>。</p>'
    )


def forwarder() -> None:
    site("www.lanfan.example", "澜帆国际货运", "#155A8A", {
        "index.html": ("首页", "<p>澜屿港出口拼箱，每周二、周五开船，可代办报关和保险。</p>\n"
                       '<p>本月运价：<a href="/lcl/2026-04.html">4月拼箱运价</a>。'
                       "下月运价已公布。</p>"),
        "lcl/2026-04.html": tariff(4, (58, 66, 83)),
        "lcl/2026-05.html": tariff(5, (64, 75, 88)),
        "notices.html": ("航线公告", "<h3>2026年4月10日：星槎北港加收拥堵附加费</h3>\n"
                         "<p>因码头改造，5月1日至6月30日装船运往星槎北港的货物，"
                         "每计费吨加收 18 美元，"
                         "随海运费预付。其他港口不受影响。</p>\n"
                         "<h3>2026年1月6日：春节旺季附加费</h3>\n"
                         "<p>1月15日至2月28日装船的货物，各港每计费吨加收 25 美元。</p>"),
        "insurance.html": ("代办保险", table(
            ("货类", "平安险", "水渍险", "一切险"), ("五金、建材", "0.08%", "0.12%", "0.25%"),
            ("茶叶、干货", "0.15%", "0.22%", "0.45%"), ("陶瓷、玻璃", "0.20%", "0.35%", "0.90%"),
        ) + "\n<p>以上费率2026年全年有效，各航线相同。</p>"),
    })  # fmt: skip


def rates(day: int, dollar: float) -> tuple[str, str]:
    rows = [
        (name, *(f"{middle * spread:.2f}" for spread in (0.998, 0.99, 1.002, 1)))
        for name, middle in (("欧元", dollar * 1.11), ("美元", dollar), ("港币", dollar / 7.8))
    ]
    return f"4月{day}日牌价", (
        f"<p>2026年4月{day}日 09:30 发布，当日有效。单位：人民币元/100 外币。</p>\n"
        + table(("币种", "现汇买入价", "现钞买入价", "卖出价", "中间价"), *rows)
    )


def bank() -> None:
    site("fx.qingxi-bank.example", "青溪商业银行外汇牌价", "#9A2A22", {
        "index.html": ("首页", "<p>本行每个工作日发布一次对公结售汇牌价，请按日期查询。</p>\n"
                       "<p>市场回顾：一季度美元兑人民币平均约为 7.12。</p>"),
        "daily/0414.html": rates(14, 697.85),
        "daily/0413.html": rates(13, 700.4),
        "daily/0409.html": rates(9, 704.15),
    })  # fmt: skip


if __name__ == "__main__":
    (SEED / "成本").mkdir(parents=True, exist_ok=True)
    costs("出口成本表_修订版.xlsx", "2025年9月至2026年3月", 0.92)
    costs("出口成本表_最终版.xlsx", "2026年4月至8月", 1)
    template()
    forwarder()
    bank()
