"""Write the register and the two editions of the booking rules."""

from datetime import date, datetime, timedelta
from pathlib import Path

from docx import Document
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side

SEED = Path(__file__).parent / "workspace_seed"
TODAY = date(2026, 9, 11)
HIGH, SUGAR, BOTH = "高血压", "糖尿病", "高血压、糖尿病"
ONE, TWO = "第一团队", "第二团队"
# The register's columns, then the days since the last completed visit.
RESIDENTS = [
    ("QH0103", "王桂芳", "女", 71, HIGH, "黄", TWO, "在管", "刘建民（丈夫）", 12),
    ("QH0117", "邵德厚", "男", 83, BOTH, "红", TWO, "在管", "邵敏（女儿）", 23),
    ("QH0126", "闵秀珍", "女", 68, SUGAR, "黄", ONE, "在管", "高磊（儿子）", 52),
    ("QH0138", "葛长顺", "男", 66, HIGH, "红", TWO, "在管", "孙巧云（妻子）", 19),
    ("QH0142", "祁凤英", "女", 77, BOTH, "红", TWO, "住院", "陆晓峰（儿子）", 40),
    ("QH0155", "卞国梁", "男", 59, SUGAR, "黄", TWO, "在管", "蒋丽（妻子）", 47),
    ("QH0161", "路玉兰", "女", 74, HIGH, "黄", TWO, "在管", "韩冬（儿子）", 30),
    ("QH0179", "童有福", "男", 70, HIGH, "绿", TWO, "在管", "童佳（女儿）", 121),
    ("QH0184", "裴素琴", "女", 63, SUGAR, "黄", TWO, "在管", "任志远（丈夫）", 44),
    ("QH0190", "尚文斌", "男", 72, HIGH, "红", ONE, "在管", "尚洁（女儿）", 27),
    ("QH0208", "王桂芳", "女", 80, SUGAR, "黄", TWO, "在管", "赵海波（儿子）", 38),
    ("QH0213", "瞿宝林", "男", 69, HIGH, "绿", TWO, "迁出", "瞿亮（儿子）", 150),
    ("QH0227", "乐美华", "女", 61, SUGAR, "绿", TWO, "在管", "方正平（丈夫）", 96),
    ("QH0235", "倪振邦", "男", 76, HIGH, "黄", TWO, "在管", "倪雪（女儿）", 33),
    ("QH0241", "柴月娥", "女", 65, HIGH, "绿", TWO, "在管", "丁一鸣（儿子）", 75),
    ("QH0256", "翟永康", "男", 58, SUGAR, "红", TWO, "在管", "何静（妻子）", 8),
    ("QH0262", "冉淑贤", "女", 79, HIGH, "绿", ONE, "在管", "马骁（孙子）", 41),
]
UNFINISHED = [("QH0155", 9, "电话", "未接通"), ("QH0138", 3, "门诊", "爽约")]
SLOTS = {
    14: "14:00 14:30 15:00",
    15: "08:00 08:30 09:00 09:30",
    16: "08:00 08:30 09:00",
    17: "08:00 08:30 09:00 09:30",
    18: "08:00 08:30 09:00",
}
TAKEN = {(14, "14:30"): "QH0256", (15, "08:00"): "QH0184"}


def register() -> None:
    book = Workbook()
    book.remove(book.active)
    line = Side("thin", color="999999")

    def sheet(name: str, title: str, heads: dict[str, int], rows: list[tuple[object, ...]]) -> None:
        page = book.create_sheet(name)
        for row in ([title], list(heads), *rows):
            page.append(row)
        for column, width in zip(page.columns, heads.values(), strict=True):
            page.column_dimensions[column[0].column_letter].width = width
            column[1].fill = PatternFill("solid", start_color="E2EFDA")
            for cell in column[1:]:
                cell.font = Font(name="宋体", size=11, bold=cell.row == 2)
                cell.border = Border(line, line, line, line)
                cell.alignment = Alignment("center")
                if isinstance(cell.value, date):
                    cell.number_format = "yyyy-mm-dd"
        page.merge_cells(start_row=1, end_row=1, start_column=1, end_column=len(heads))
        page["A1"].font, page["A1"].alignment = Font(name="黑体", size=14), Alignment("center")
        page.row_dimensions[1].height, page.freeze_panes = 28, "A3"
        page.sheet_properties.pageSetUpPr.fitToPage = True

    heads = {"档案号": 11, "姓名": 10, "性别": 6, "年龄": 6, "病种": 18, "分级": 6}
    heads |= {"签约团队": 12, "状态": 8, "家属联系人": 19}
    sheet("居民名册", "青禾桥社区慢病管理名册", heads, [one[:-1] for one in RESIDENTS])
    visits = list(UNFINISHED)
    for at, (number, *_, days) in enumerate(RESIDENTS):
        visits.append((number, days, "电话" if at % 3 else "门诊", "完成"))
        visits.append((number, days + 21 + at, "门诊", "完成"))
    visits.sort(key=lambda visit: -visit[1])
    rows = [(TODAY - timedelta(days), number, *rest) for number, days, *rest in visits]
    heads = {"日期": 14, "档案号": 12, "方式": 10, "结果": 12}
    sheet("随访记录", "随访记录（截至 9 月 11 日）", heads, rows)
    rows = [
        (date(2026, 9, day), "周" + "一二三四五"[day - 14], start, TAKEN.get((day, start)))
        for day, starts in SLOTS.items()
        for start in starts.split()
    ]
    heads = {"日期": 14, "星期": 8, "开始时间": 12, "已约档案号": 14}
    sheet("门诊时段", "下周随访门诊时段（二号诊室）", heads, rows)
    book.properties.creator, book.properties.created = "公共卫生科", datetime(2026, 9, 11)
    book.save(SEED / "慢病随访登记表.xlsx")


def rules(name: str, year: int, force: str, intervals: tuple[int, int, int]) -> None:
    document = Document()
    normal = document.styles["Normal"]
    normal.font.name, normal.font.size = "Times New Roman", Pt(12)
    normal.element.rPr.rFonts.set(qn("w:eastAsia"), "仿宋")
    normal.paragraph_format.space_after = Pt(6)
    for text, size, colour in (
        ("青禾桥社区卫生服务中心文件", 24, "C00000"),
        (f"青卫公〔{year}〕6 号", 12, "000000"),
        ("慢性病随访预约细则", 17, "000000"),
    ):
        paragraph = document.add_paragraph()
        paragraph.alignment = 1
        run = paragraph.add_run(text)
        run.font.size, run.font.color.rgb = Pt(size), RGBColor.from_string(colour)

    def article(number: str, *text: str) -> None:
        paragraph = document.add_paragraph()
        paragraph.paragraph_format.first_line_indent = Pt(24)
        paragraph.add_run(f"第{number}条　").bold = True
        paragraph.add_run("".join(text))

    article("一", "在管居民按分级定期随访，间隔见下表。住院、迁出的不予预约。")
    table = document.add_table(0, 2, "Table Grid")
    for row in [("分级", "随访间隔（天）"), *zip("红黄绿", map(str, intervals), strict=True)]:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
            cell.paragraphs[0].alignment = 1
    document.add_paragraph()
    article(
        "二",
        "最近一次完成随访的日期加上间隔，为应访日期。门诊、电话随访均可，未接通、爽约不算完成。",
        "办理预约当天减去应访日期，为逾期天数；当天到期的不算逾期。",
    )
    article("三", "逾期居民约到随访门诊，每个时段 30 分钟，只约一人。已有预约的不重约、不改动。")
    article(
        "四",
        "按红、黄、绿的顺序安排，同级中逾期天数多的在前。",
        "依此顺序，逐人约到其可用的最早空余时段。",
    )
    article("五", "患糖尿病的居民须测空腹血糖，只能约上午 8:00 或 8:30 开始的时段。")
    article(
        "六",
        "日历标题须含档案号。日历备注和电话通知均须写明提醒事项：",
        "患糖尿病的，空腹前来；患高血压的，带家庭血压记录；两病兼有的，两项都写。",
    )
    article("七", "年满 80 周岁的，通知其家属联系人；其余通知本人。通知单上写明通知对象的姓名。")
    article("八", force)
    about = document.core_properties
    about.author, about.comments = "公共卫生科", ""
    about.created = about.modified = datetime(year, 3, 1)
    document.save(SEED / "制度" / name)


(SEED / "制度").mkdir(parents=True, exist_ok=True)
register()
rules("随访预约细则（修订版）.docx", 2024, "本细则自 2024 年 4 月 1 日起施行。", (30, 60, 90))
CURRENT = "本细则自 2026 年 4 月 1 日起施行，青卫公〔2024〕6 号同时废止。"
rules("随访预约细则（定稿）.docx", 2026, CURRENT, (14, 30, 90))
