"""Writes the loan register and both editions of the gallery's label rules."""

from datetime import datetime
from pathlib import Path
from typing import Any

from docx import Document
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side

SEED = Path(__file__).parent / "workspace_seed"
WORKS = [
    ("J01", 4, "溪山夜话", "闻砚秋", "行书", 2019, "纸本立轴", 138, 69, "闻砚秋", 46000),
    ("J02", 1, "松风入砚", "郗望舒", "篆书", 2021, "纸本横披", 48, 180, "半亩山房", 82000),
    ("J03", 7, "江村即事", "臧鹤汀", "草书", 2016, "纸本立轴", 178, 96, "裴景荃", 125000),
    ("J04", 10, "渡口晚钟", "宓青禾", "隶书", 2023, "绢本镜心", 66, 45, "宓青禾", 28000),
    ("J05", 5, "寒塘鹤影", "冼伯樵", "草书", 2012, "纸本手卷", 33, 420, "汀洲书社", 210000),
    ("J06", 2, "种竹小记", "蔺采苓", "楷书", 2024, "纸本册页", 32, 24, "汀洲书社", 19000),
    ("J07", 9, "雪窗读帖", "闻砚秋", "楷书", 2022, "纸本斗方", 68, 68, "裴景荃", 37000),
    ("J08", 3, "云水襟怀", "逯半溪", "隶书", 2018, "纸本横披", 53, 234, "逯半溪", 64000),
    ("J09", 8, "春涧试茶", "阚雨农", "行书", 2025, "纸本扇面", 26, 57, "裴景筠", 15000),
]
CHANGES = [
    ("2027-02-18", "J08", "撤展", "作者另有展约，档期冲突"),
    ("2027-02-22", "J01", "尺寸更正", "点交实测，纵 136、横 67"),
    ("2027-02-25", "J05", "撤展", "点交发现卷首有霉斑，退回修复；展位留空，其余展位号不变"),
    ("2027-03-01", "J08", "恢复参展", "对方展览延期，作品已入库"),
    ("2027-03-02", "J04", "申请换件", "未获同意，仍展原作"),
]
EXHIBITION = [
    ("展览名称", "纸上听雨"),
    ("副标题", "汀洲当代书法邀请展"),
    ("馆名", "栖砚美术馆"),
    ("展厅", "二楼澄怀厅"),
    ("开幕", "2027年3月13日"),
    ("闭幕", "2027年4月25日"),
    ("参观", "免费，周一闭馆"),
]


def add_sheet(book: Workbook, name: str, head: dict[str, int], rows: list[Any]) -> None:
    sheet = book.create_sheet(name)
    for row in ([f"栖砚美术馆　{name}"], list(head), *rows):
        sheet.append(row)
    for cell, width in zip(sheet[2], head.values(), strict=True):
        sheet.column_dimensions[cell.column_letter].width = width
        cell.fill = PatternFill("solid", fgColor="E8DFCE")
    for row in sheet.iter_rows(min_row=2):
        for cell in row:
            cell.font = Font(name="宋体", size=11, bold=cell.row == 2)
            cell.border = Border(*[Side("thin", color="999999")] * 4)
            cell.alignment = Alignment(horizontal="center")
    sheet.merge_cells(start_row=1, end_row=1, start_column=1, end_column=len(head))
    sheet["A1"].font = Font(name="黑体", size=15)
    sheet["A1"].alignment = Alignment(horizontal="center")
    sheet.page_setup.orientation = "landscape"
    sheet.sheet_properties.pageSetUpPr.fitToPage = True


def register() -> None:
    book = Workbook()
    book.remove(book.active)
    book.properties.creator = "典藏部"
    book.properties.created = datetime(2027, 3, 2)
    head = {"登记号": 8, "展位号": 8, "作品名称": 12, "作者": 9, "书体": 7, "创作年份": 10}
    head |= {"材质形制": 11, "纵（厘米）": 12, "横（厘米）": 12, "出借方": 11, "保险估值（元）": 16}
    add_sheet(book, "初始登记", head, WORKS)
    add_sheet(book, "变更记录", {"日期": 13, "登记号": 9, "事项": 12, "说明": 62}, CHANGES)
    add_sheet(book, "展览信息", {"项目": 14, "内容": 30}, EXHIBITION)
    book.save(SEED / "借展登记表.xlsx")


def rules(name: str, issued: str, fonts: list[tuple[str, str]]) -> None:
    document = Document()
    document.core_properties.author = "展览部"
    document.core_properties.comments = ""
    document.core_properties.modified = datetime(2026, 9, 1)
    normal = document.styles["Normal"]
    normal.font.name, normal.font.size = "宋体", Pt(12)
    normal.element.rPr.rFonts.set(qn("w:eastAsia"), "宋体")
    heading = document.add_paragraph()
    heading.alignment = 1
    run = heading.add_run("栖砚美术馆展签制作规范")
    run.bold, run.font.size, run.font.color.rgb = True, Pt(22), RGBColor(0xA8, 0x22, 0x1B)
    document.add_paragraph(issued).alignment = 1
    document.add_paragraph("一、一件作品一张展签，每张独占一页，A5 横向，文字横排、左对齐。")
    document.add_paragraph("二、展签自上而下共四行，内容与字体、字号如下表。")
    lines = ("作品名称，不加书名号", "作者姓名", "书体、材质形制、尺寸、创作年份", "收藏信息")
    rows = [
        (f"第{n}行", line, *font) for n, line, font in zip("一二三四", lines, fonts, strict=True)
    ]
    table = document.add_table(0, 4, "Table Grid")
    table.autofit = False
    for column, width in zip(table.columns, (70, 220, 70, 70), strict=True):
        column.width = Pt(width)
    for row in [("位置", "内容", "字体", "字号"), *rows]:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.paragraphs[0].add_run(text).bold = row[0] == "位置"
    for line in (
        "",
        "三、尺寸先纵后横，写作“100×50厘米”。年份用阿拉伯数字，写作“2020年”。",
        "四、收藏信息写作出借方名称加“藏”字。作者本人出借的，写“作者自藏”；"
        "出借方要求不具名的，写“私人收藏”。",
        "五、保险估值属内部信息，不得出现在展签及任何宣传品上。",
    ):
        document.add_paragraph(line)
    document.save(SEED / "馆内规范" / name)


if __name__ == "__main__":
    register()
    current = [("黑体", "二号"), ("楷体", "三号"), ("宋体", "四号"), ("宋体", "小四")]
    rules("展签制作规范（定稿）.docx", "2026年9月1日起施行，2021年版同时废止", current)
    old = [("宋体", "小二"), ("仿宋", "四号"), ("仿宋", "小四"), ("仿宋", "五号")]
    rules("展签制作规范（修订版）.docx", "2021年5月1日起施行", old)
