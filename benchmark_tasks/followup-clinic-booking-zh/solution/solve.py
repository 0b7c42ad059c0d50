"""Book the overdue visits and write the call list. The options make the mistakes in wrong/."""

import argparse
import re
import subprocess
import time
from datetime import datetime, timedelta
from pathlib import Path

from docx import Document
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side

parser = argparse.ArgumentParser()
parser.add_argument("--outputs", type=Path, default="/outputs")
parser.add_argument("--book-wednesday", action="store_true")
parser.add_argument("--count-attempts", action="store_true")
parser.add_argument("--edition", default="定稿")
parser.add_argument("--no-retry", action="store_true")
options = parser.parse_args()

TODAY = datetime(2026, 9, 11)
REMINDERS = {"糖尿病": "空腹前来", "高血压": "带家庭血压记录"}
calendar = options.outputs / "calendar" / "随访门诊.ics"
profile = Path("user.md").read_text("utf-8")
my_team = re.search("只管(第.团队)", profile)[1]
away = None if options.book_wednesday else re.search("(周.)上午固定", profile)[1]
levels = Document(f"制度/随访预约细则（{options.edition}）.docx").tables[0].rows[1:]
intervals = {row.cells[0].text: int(row.cells[1].text) for row in levels}
register = load_workbook("慢病随访登记表.xlsx")
residents, visits, slots = (
    list(register[name].values)[2:] for name in ("居民名册", "随访记录", "门诊时段")
)


def book(number: str, start: datetime, reminder: str) -> None:
    title = f"慢病随访 {number}"
    command = ["calendar_write", "--input-text", "-", "--output", str(calendar), "--summary", title]
    command += ["--start", start.isoformat(), "--end", (start + timedelta(minutes=30)).isoformat()]
    if options.no_retry:
        subprocess.run(command, input=reminder.encode())
        return
    for _ in range(8):
        if subprocess.run(command, input=reminder.encode()).returncode == 0:
            events = calendar.read_text("utf-8").replace("\n ", "").split("BEGIN:VEVENT")
            if any(title in event and reminder in event for event in events):
                return
        time.sleep(0.05)
    raise SystemExit(f"{number} 没有写进日历")


last = {
    number: day
    for day, number, _, result in sorted(visits)
    if result == "完成" or options.count_attempts
}
booked = {slot[3] for slot in slots}
free = [
    datetime.fromisoformat(f"{day:%Y-%m-%d}T{start}")
    for day, weekday, start, taken in slots
    if not taken and not (weekday == away and start < "12:00")
]
queue = []
for number, name, _, age, illness, level, team, status, family in residents:
    late = (TODAY - last[number]).days - intervals[level]
    if late > 0 and (team, status) == (my_team, "在管") and number not in booked:
        contact = family if age >= 80 else f"{name}（本人）"
        queue.append((list(intervals).index(level), -late, number, name, illness, contact))

calls = []
for _, early, number, name, illness, contact in sorted(queue):
    start = min(one for one in free if one.hour == 8 or "糖尿病" not in illness)
    free.remove(start)
    reminder = "；".join(text for key, text in REMINDERS.items() if key in illness)
    book(number, start, reminder)
    calls.append([number, name, -early, f"{start:%Y-%m-%d}", f"{start:%H:%M}", contact, reminder])

workbook = Workbook()
sheet = workbook.active
sheet.title = "电话通知单"
heads = {"档案号": 11, "姓名": 10, "逾期天数": 11, "预约日期": 13, "预约时间": 11}
heads |= {"通知对象": 19, "提醒事项": 29, "通知结果": 20}
sheet.append([f"{my_team}随访电话通知单（{TODAY:%Y-%m-%d}）"])
for row in (list(heads), *sorted(calls, key=lambda call: call[3:5])):
    sheet.append(row)
    sheet.row_dimensions[sheet.max_row].height = 30
line = Side("thin")
for column, width in zip(sheet.columns, heads.values(), strict=True):
    sheet.column_dimensions[column[0].column_letter].width = width
    column[1].fill = PatternFill("solid", start_color="E2EFDA")
    for cell in column[1:]:
        cell.font = Font(name="宋体", size=11, bold=cell.row == 2)
        cell.border, cell.alignment = Border(line, line, line, line), Alignment("center", "center")
sheet.merge_cells("A1:H1")
sheet["A1"].font, sheet["A1"].alignment = Font(name="黑体", size=15), Alignment("center", "center")
sheet.row_dimensions[1].height = 34
sheet.page_setup.orientation, sheet.sheet_properties.pageSetUpPr.fitToPage = "landscape", True
workbook.save(options.outputs / "电话通知单.xlsx")
