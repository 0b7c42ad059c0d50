"""Classifies the finalists. Rulings are as read from the papers; the marks are computed."""

import csv
import re
import sys
from collections import defaultdict
from datetime import date, datetime, time, timedelta
from email import message_from_bytes
from fractions import Fraction
from pathlib import Path

from docx import Document
from openpyxl import Workbook, load_workbook
from pypdf import PdfReader

ROOT, OUT = Path("/workspace"), Path("/outputs")
THESIS = "HIS390"
AUTUMN = {
    "HIS301": "The Black Death and After",
    "HIS304": "Ottoman Cities",
    "HIS307": "Atlantic Revolutions",
}
SPRING = {
    "HIS312": "Famine and the State",
    "HIS315": "Print and Dissent",
    "HIS318": "Oral History",
    "HIS322": "Cold War Africa",
}
CLOSED = {date(2026, 4, 3), date(2026, 4, 6), date(2026, 5, 4)}
CLASSES = {"First": 70, "Upper Second": 60, "Lower Second": 50, "Third": 40}
CODES = dict(
    zip([*CLASSES, "Resit", "Deferred"], ["H1", "H21", "H22", "H3", "RF", "DD"], strict=True)
)
DESKS = {"T2": "Farid Selwick", "T1": "Bram Jessamy"}
# Where the marker's signed list, a picture in the moderator's report, differs from the sheet.
SIGNED = {"X96584": 75}
OPTED_OUT = "Philippa Stroudley"


def sheet(name, title=None):
    book = load_workbook(ROOT / name)
    return list((book[title] if title else book.active).values)[1:]


def table(name, delimiter=","):
    with (ROOT / name).open(encoding="utf-8") as file:
        return list(csv.reader(file, delimiter=delimiter))[1:]


def students_in(name):
    pages = PdfReader(ROOT / "cases (confidential)" / name).pages
    return re.findall(r"\((\d{8})\)", " ".join(page.extract_text() for page in pages))


def nearest(value):
    return int(value + Fraction(1, 2))


def raw_marks(by_name):
    marks = defaultdict(lambda: defaultdict(dict))
    for code, title in (AUTUMN | SPRING).items():
        head, *rows = sheet(
            f"marks/{'spring' if code in SPRING else 'autumn + May exams'}/{code} {title}.xlsx"
        )
        for row in rows:
            candidate = by_name[DESKS[row[0]]] if row[0] in DESKS else row[0]
            marks[candidate][code] |= {
                k: v for k, v in zip(head, row, strict=True) if v not in (None, "ABS")
            }
    for candidate, essay, exam in table("marks/politics/pol340_results.csv", ";"):
        marks[candidate]["POL340"] = {"Essay": int(essay), "Exam": Fraction(int(exam) * 100, 80)}
    for row in sheet("marks/dissertations FINAL.xlsx")[1:]:
        marks[row[0]][THESIS] = {"Essay": row[3], "Exam": 0}
    mail = message_from_bytes((ROOT / "mail/RE two dissertations.eml").read_bytes()).get_payload()
    candidate, mark = re.search(r"(X\d+)\D+(\d+)", mail).groups()
    marks[candidate][THESIS]["Essay"] = int(mark)
    for candidate, mark in SIGNED.items():
        marks[candidate]["HIS315"]["Exam"] = mark
    return marks


def uploads():
    found = defaultdict(list)
    for stamp, code, candidate, _, size in table("office/portal uploads.csv"):
        if size == "0":
            continue
        moment = datetime.fromisoformat(stamp[:-1])
        summer = moment >= datetime(2026, 3, 29, 1) and "--utc" not in sys.argv
        found[candidate, code].append(moment + timedelta(hours=summer))
    return found


def days_late(received, due):
    if due == date(2026, 4, 30) and received <= datetime(2026, 4, 30, 13):
        return 0
    late = 0
    while received > datetime.combine(due, time(12)):
        due += timedelta(1)
        while due.weekday() > 4 or due in CLOSED:
            due += timedelta(1)
        late += 1
    return late


def module_marks(people):
    raw, received = raw_marks({row[1]: row[2] for row in people}), uploads()
    register = "office/extensions etc.xlsx"
    extended = {
        row[:2]: date.fromisoformat(row[2]) for row in sheet(register) if row[3] == "Approved"
    }
    plans = {row[0]: date.fromisoformat(row[1]) for row in sheet(register, "Support plans")}
    capped, excused, moved, *_ = students_in("appeals outcomes.pdf")
    extended[moved, "HIS312"] = date(2026, 3, 30 if "--text-layer" in sys.argv else 31)
    notes = [note for _, note in table("office/front desk day book.csv")]
    fencer, cox = (
        next(row[0] for note in notes for row in people if clue in note and row[1] in note)
        for clue in ("foils", "cox")
    )
    extended[fencer, "HIS322"] = date(2026, 3, 30)
    del extended[cox, "HIS312"]
    marks = defaultdict(dict)
    for who, _, candidate, *_ in people:
        for code, work in raw[candidate].items():
            due = date(2026, 3, 26) if code in SPRING else date(2025, 12, 11)
            due += timedelta(7 * (plans.get(who, date.max) < due))
            due = extended.get((who, code), date(2026, 4, 30) if code == THESIS else due)
            late = days_late(min(received[candidate, code]), due)
            if code == "HIS307" or (who, code) == (excused, "HIS304"):
                late = 0
            essay = 0 if late > 5 else max(work["Essay"] - 5 * late, min(work["Essay"], 40))
            exam = work["Exam"] + 4 * (work.get("Section") == "B")
            share = Fraction({THESIS: 100, "HIS318": 60}.get(code, 40), 100)
            mark = nearest(essay * share + exam * (1 - share))
            marks[who][code] = min(mark, 40) if (who, code) == (capped, "HIS315") else mark
    return marks


def level_five(rows, rules):
    tainted = {row[3] for row in rows if row[5] == "Misconduct"}
    latest = {row[3]: row for row in rows}
    blocks = sorted(
        (code in tainted, min(int(row[6]), 40 if row[5] == "Resit" else 100))
        for code, row in latest.items()
        for _ in range(int(row[4]) // 20)
    )[rules == 2024 :]
    return Fraction(sum(mark for _, mark in blocks), len(blocks))


def classify(marks, lower, rules):
    blocks = [*marks.values(), marks[THESIS]]
    failed = [mark for mark in blocks if mark < 40]
    if len(failed) > 1 or min(blocks) < 30:
        return [None, None, None, "Resit", "A failure that cannot be compensated"]
    upper, share = Fraction(sum(blocks), 6), Fraction(2, 5) if rules == 2019 else Fraction(1, 3)
    average = nearest(10 * (lower * share + upper * (1 - share))) / 10
    for name, edge in CLASSES.items():
        if rules == 2019:
            raised = average >= edge - 2 and marks[THESIS] >= edge
        else:
            raised = average >= edge - 1.5 and sum(mark >= edge for mark in blocks) >= 3
        if average >= edge or raised:
            note = (
                "Raised at the borderline"
                if average < edge
                else "One module compensated"
                if failed
                else None
            )
            return [round(float(lower), 2), round(float(upper), 2), average, name, note]
    raise ValueError("an average below every class")


def write_book(results, marks):
    book = Workbook()
    book.remove(book.active)
    for title, rows in {
        "Classifications": [
            [
                "Student ID",
                "Regulations",
                "Level 5 average",
                "Level 6 average",
                "Final average",
                "Result",
                "Note",
            ],
            *results,
        ],
        "Module marks": [
            ["Student ID", "Module", "Mark"],
            *([who, *pair] for who, one in marks.items() for pair in one.items()),
        ],
    }.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
        for column in "ABCDEFG":
            page.column_dimensions[column].width = 38 if column == "G" else 17
        page.freeze_panes = "A2"
    book.save(OUT / "board_workbook.xlsx")


def main():
    finalists = "from registry/finalists 25-26.xlsx"
    people = sheet(finalists)
    marks, prior = module_marks(people), table("from registry/prior marks extract.csv")
    began = {row[0]: int(row[1][:4]) for row in sheet(finalists, "Enrolments") if row[2] == "5"}
    undecided = students_in("misconduct panel.pdf")[-1]
    results, listed = [], defaultdict(list)
    for who, name, candidate, _, entered in people:
        rules = (
            2024 if (entered >= 2023 if "--by-entry" in sys.argv else began[who] >= 2024) else 2019
        )
        lower = level_five([row for row in prior if row[0] == who and row[2] == "5"], rules)
        outcome = classify(marks[who], lower, rules)
        if who == undecided:
            outcome = [None, None, None, "Deferred", "Misconduct hearing still to come"]
        results.append([who, rules, *outcome])
        if name != OPTED_OUT or "--skip-chat" in sys.argv:
            listed[outcome[3]].append(candidate)
    write_book(results, marks)
    document = Document()
    document.add_heading("University of Wexcombe: History pass list, June 2026", 0)
    for name in filter(listed.get, CLASSES):
        document.add_heading(name, 1)
        for candidate in sorted(listed[name]):
            document.add_paragraph(candidate).paragraph_format.space_after = 0
    document.save(OUT / "pass_list.docx")
    with (OUT / "registry_upload.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [[row[0], f"R{row[1] - 2000}", CODES[row[5]], row[4]] for row in results]
        csv.writer(file).writerows([["student_id", "regs", "outcome", "average"], *rows])


if __name__ == "__main__":
    main()
