"""Writes the laboratory's workbook and both editions of the invented standard."""

from datetime import datetime
from pathlib import Path

import xlsxwriter
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import HRFlowable, Paragraph, SimpleDocTemplate, Spacer, Table

SEED = Path(__file__).parent / "workspace_seed"
FONT = "/usr/share/fonts/truetype/wqy/wqy-microhei.ttc"
SITES = [
    ("QL01", "苇荡坞村", "上游", 6.82, "ND", 24.6, 8.3),
    ("QL02", "苇荡坞村", "上游", 7.64, 0.16, 31.2, 9.7),
    ("QL03", "苇荡坞村", "上游", 6.21, "ND", 28.4, 7.9),
    ("QL04", "鹭栖畈村", "上游", 7.08, 0.23, 40.5, 12.6),
    ("QL05", "鹭栖畈村", "中游", 5.32, 0.33, 52.7, 14.1),
    ("QL06", "砚石坳村", "中游", 5.14, 0.62, 96.4, 21.8),
    ("QL07", "砚石坳村", "中游", 6.05, 1.86, 63.9, 17.2),
    ("QL08", "砚石坳村", "中游", 6.50, 0.41, 71.3, 19.5),
    ("QL09", "桐荫埠村", "下游", 7.81, 0.58, 104.0, 15.4),
    ("QL10", "桐荫埠村", "下游", 7.22, 0.50, 47.8, 13.3),
    ("QL11", "桐荫埠村", "下游", 7.93, 0.27, 38.1, 26.7),
    ("QL12", "桐荫埠村", "下游", 5.87, 0.19, 35.6, 29.4),
]
RETESTS = [
    ("QL07", "镉", 0.26, "96%", "合格", "初测消解罐疑有残留"),
    ("QL06", "铅", 61.5, "68%", "不合格", "抽检"),
    ("QL05", "镉", 0.36, "103%", "合格", "抽检"),
]


def workbook() -> None:
    with xlsxwriter.Workbook(SEED / "土壤检测结果.xlsx") as book:
        book.set_properties({"created": datetime(2026, 4, 10)})
        base = {"font_name": "宋体", "border": 1, "align": "center"}
        head = book.add_format(base | {"bold": True, "bg_color": "#EADFCB"})
        title = book.add_format({"font_name": "黑体", "font_size": 14, "align": "center"})
        cell, fine, coarse = (
            book.add_format(base | {"num_format": code}) for code in ("General", "0.00", "0.0")
        )
        sheets = [
            (
                "检测结果",
                "青岚河沿岸农田表层土壤检测结果（2026年3月24日）",
                ["点位", "采样地", "河段", "pH", "镉 (mg/kg)", "铅 (mg/kg)", "砷 (mg/kg)"],
                SITES,
                [cell, cell, cell, fine, fine, coarse, coarse],
                "注：ND 表示低于检出限，检出限见“方法”表。本表为初测值，不随复测改动。",
            ),
            (
                "复测",
                "留样复测记录（2026年4月8日）",
                ["点位", "元素", "复测值 (mg/kg)", "加标回收率", "质控结论", "复测原因"],
                RETESTS,
                [cell] * 6,
                "注：加标回收率在 85%～115% 之间为合格。",
            ),
            (
                "方法",
                "分析方法与检出限",
                ["元素", "方法", "检出限 (mg/kg)"],
                [
                    ("镉", "石墨炉原子吸收", 0.06),
                    ("铅", "火焰原子吸收", 2),
                    ("砷", "原子荧光", 0.5),
                ],
                [cell] * 3,
                "注：结果均以干重计。",
            ),
        ]
        for name, caption, headings, rows, formats, note in sheets:
            sheet = book.add_worksheet(name)
            sheet.fit_to_pages(1, 1)
            sheet.set_column(0, len(headings) - 1, 13 if rows is SITES else 21)
            sheet.merge_range(0, 0, 0, len(headings) - 1, caption, title)
            sheet.write_row(1, 0, headings, head)
            for row, values in enumerate(rows, 2):
                for column, value in enumerate(values):
                    sheet.write(row, column, value, formats[column])
            sheet.write(len(rows) + 3, 0, note)


def standard(name: str, year: int, preface: str, limits: list[list[str]]) -> None:
    body = ParagraphStyle("body", fontName="Hei", fontSize=10.5, leading=19, wordWrap="CJK")
    title = ParagraphStyle("title", body, fontSize=19, leading=44, alignment=1)
    head = ParagraphStyle("head", body, fontSize=12.5, spaceBefore=12, spaceAfter=4)
    bands = ["元素", "pH≤5.5", "5.5＜pH≤6.5", "6.5＜pH≤7.5", "pH＞7.5"]
    grid = [
        ("FONTNAME", (0, 0), (-1, -1), "Hei"),
        ("GRID", (0, 0), (-1, -1), 0.5, "black"),
        ("ALIGN", (0, 0), (-1, -1), "CENTER"),
    ]
    rules = [
        "3.1　单因子污染指数 Pi＝实测值÷筛选值，筛选值按该点位的 pH 查表 1。",
        "3.2　Pi 大于 1 为超标；实测值等于筛选值的不算超标。",
        "3.3　未检出的结果按检出限的二分之一参与统计和指数计算。",
        "3.4　复测质控合格的，以复测值代替初测值，不取平均；质控不合格的，复测值作废，仍用初测值。",
    ]
    story = [
        Paragraph(f"青岚河流域农田监测协作组技术标准　QLH/T 03—{year}", body),
        HRFlowable(width="100%", color="black"),
        Paragraph("农田土壤重金属筛选值与评价方法", title),
        Paragraph(preface, body),
        Paragraph("1　范围", head),
        Paragraph("本文件适用于协作组各单位对流域内农田表层土壤的调查评价，不分水田、旱地。", body),
        Paragraph("2　筛选值", head),
        Paragraph("表 1　土壤重金属筛选值（mg/kg）", body),
        Table([bands, *limits], colWidths=86, style=grid),
        Spacer(0, 6),
        Paragraph("3　评价方法", head),
        *(Paragraph(rule, body) for rule in rules),
        Paragraph("4　结果的使用", head),
        Paragraph(
            "超标只表示可能存在风险，应加密采样并同步监测农产品，不能据此认定污染来源。", body
        ),
    ]
    (SEED / "标准").mkdir(exist_ok=True)
    SimpleDocTemplate(str(SEED / "标准" / name), invariant=1, title="筛选值").build(story)


if __name__ == "__main__":
    pdfmetrics.registerFont(TTFont("Hei", FONT))
    workbook()
    lead = ["铅", "75", "95", "125", "165"]
    standard(
        "土壤筛选值（正式版）.pdf",
        2019,
        "2019年6月1日发布，2019年9月1日实施。本文件为首次发布。",
        [["镉", "0.40", "0.45", "0.55", "0.75"], lead, ["砷", "38", "34", "30", "28"]],
    )
    standard(
        "QLH-T03协作组下发.pdf",
        2025,
        "2025年10月15日发布，2026年1月1日实施。本文件代替 QLH/T 03—2019，收严了镉和砷的筛选值。",
        [["镉", "0.25", "0.35", "0.50", "0.70"], lead, ["砷", "36", "32", "27", "22"]],
    )
