"""Writes workspace_seed/ and the gold answer. Every person, place and figure is invented."""

import csv
import json
import random
import re
import shutil
from datetime import date, datetime, time, timedelta
from email.utils import format_datetime
from fractions import Fraction
from io import BytesIO
from pathlib import Path
from textwrap import fill, wrap

from docx import Document
from docx.shared import Inches
from openpyxl import Workbook
from openpyxl.comments import Comment
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

HERE = Path(__file__).parent
SEED = HERE / "workspace_seed"
HOST = "wexcombe.example"
rng = random.Random(7)
GIVEN = (
    "Ada Bram Cerys Dov Elin Farid Greta Hugo Ines Jonah Kezia Lorcan Mina "
    "Nico Orla Pavel Rhea Sami Tova Uri Vita Wyn Yara Zeno"
)
FAMILY = (
    "Ashgrave Belcourt Cradwick Dunholt Eskerby Fallowby Garnock Hethering "
    "Iverley Jessamy Kelderby Lathmore Merrowby Nethercot Orrisk Pellwick "
    "Quarrell Rudgard Selwick Thrale Ulverby Vantry Wexley Yarrick"
)
OPTIONS = {
    "HIS301": "The Black Death and After",
    "HIS304": "Ottoman Cities",
    "HIS307": "Atlantic Revolutions",
    "HIS312": "Famine and the State",
    "HIS315": "Print and Dissent",
    "HIS318": "Oral History",
    "HIS322": "Cold War Africa",
    "POL340": "Empire and Political Thought",
}
SPRING = ["HIS312", "HIS315", "HIS318", "HIS322"]
THESIS = "HIS390"
DEADLINES = {
    code: date(2026, 3, 26) if code in SPRING else date(2025, 12, 11) for code in OPTIONS
} | {THESIS: date(2026, 4, 30)}
CLASSES = [(70, "First"), (60, "Upper Second"), (50, "Lower Second"), (40, "Third")]
CODES = {
    "First": "H1",
    "Upper Second": "H21",
    "Lower Second": "H22",
    "Third": "H3",
    "Resit": "RF",
    "Deferred": "DD",
}
# What is true of each planted student. "late" is the working days that are penalised in "module",
# and "l5" is a second-year mark with its attempts and the mark that counts. "tip" is how far the
# module's mark moves if the case is missed, which is made to change the class.
CASES = {
    3: {"module": THESIS, "uploads": ["2026-04-30 11:41"], "late": 0},
    8: {"module": THESIS, "uploads": ["2026-04-30 12:20"], "late": 1},
    12: {"module": THESIS, "uploads": ["2026-05-05 09:14"], "late": 2},
    15: {"module": THESIS, "uploads": ["2026-05-01 15:02"], "late": 2, "plan": "2025-10-06"},
    19: {
        "module": THESIS,
        "uploads": ["2026-05-14 11:25"],
        "late": 1,
        "extension": ("2026-05-14", "Approved", "Chair"),
    },
    22: {"module": "HIS312", "uploads": ["2026-04-02 11:30"], "late": 1, "plan": "2025-10-13"},
    26: {"module": "HIS301", "uploads": ["2025-12-18 11:30"], "late": 0, "plan": "2025-10-02"},
    29: {"module": "HIS304", "uploads": ["2025-12-15 10:05"], "late": 2, "plan": "2026-01-19"},
    33: {"module": "HIS315", "uploads": ["2026-03-26 11:48"], "late": 0},
    37: {"module": "HIS322", "uploads": ["2026-03-25 22:10", "2026-03-27 16:45"], "late": 0},
    41: {"module": "HIS307", "uploads": ["2025-12-12 09:30"], "late": 1},
    44: {"module": "HIS307", "uploads": ["2025-12-15 16:20"], "late": 3},
    48: {"module": "HIS301", "uploads": ["2025-12-16 10:00"], "late": 3, "essay": 48},
    52: {
        "module": "HIS318",
        "uploads": ["2026-04-07 10:12"],
        "late": 1,
        "extension": ("2026-04-02", "Approved", "Senior Tutor"),
    },
    55: {
        "module": "HIS315",
        "uploads": ["2026-03-30 09:40"],
        "late": 2,
        "extension": ("2026-04-02", "Refused", "Senior Tutor"),
    },
    59: {"module": "HIS322", "uploads": ["2026-03-31 08:15"], "late": 3},
    63: {"module": "HIS312", "uploads": ["2026-04-01 10:30"], "late": 1, "level": 60, "tip": -2},
    66: {"module": "HIS304", "uploads": ["2025-12-16 11:00"], "late": 0},
    70: {
        "module": "HIS318",
        "uploads": ["2026-04-07 09:00"],
        "late": 6,
        "essay": 66,
        "exam": 66,
        "result": "Resit",
    },
    74: {"module": "HIS315", "cap": True, "level": 66},
    77: {"module": "HIS301", "result": "Deferred"},
    81: {"module": "HIS304", "essay": 36, "exam": 24, "result": "Resit", "level": 52},
    85: {"module": THESIS, "essay": 38, "result": "Resit", "level": 54},
    88: {"module": "HIS322", "desk": "T2", "level": 69},
    92: {"module": "HIS322", "desk": "T1", "level": 55},
    96: {"l5": ([(31, "First"), (64, "Resit")], 40), "route": "abroad"},
    99: {"l5": ([(0, "Deferred"), (68, "First")], 68)},
    103: {"l5": ([(28, "First"), (57, "Resit")], 40), "route": "direct"},
    106: {"l5": ([(0, "Misconduct"), (61, "Resit")], 40), "route": "direct", "level": 66},
    110: {"route": "break before"},
    113: {"route": "break after"},
    117: {"route": "repeat"},
    120: {"module": "HIS301", "level": 70},
    124: {"module": "HIS315", "essay": 44, "exam": 35, "level": 55},
    127: {"module": THESIS, "remark": 7},
    130: {},
    131: {},
    132: {},
    134: {
        "module": "HIS304",
        "uploads": ["2025-12-11 11:52", "2025-12-15 09:20"],
        "empty": True,
        "late": 2,
        "level": 69,
        "tip": 4,
    },
    135: {
        "module": "HIS301",
        "uploads": ["2025-12-10 21:14", "2025-12-10 21:31"],
        "empty": True,
        "late": 0,
    },
    136: {"module": "HIS322", "uploads": ["2026-03-30 09:05"], "late": 0, "level": 60, "tip": -4},
    138: {
        "module": "HIS312",
        "uploads": ["2026-03-31 09:35"],
        "late": 3,
        "extension": ("2026-04-01", "Approved", "Senior Tutor"),
        "level": 60,
        "tip": 6,
    },
    140: {"module": "HIS315", "exam": 75, "typed": 57, "level": 69, "tip": -11},
}
NAMES = {130: "Philippa Stroudley", 131: "Casimir Oakhanger", 132: "Philip Stroudley"}
ROUTES = {
    "direct": [(2023, "4"), (2024, "5"), (2025, "6")],
    "abroad": [(2022, "4"), (2023, "5"), (2024, "Year abroad"), (2025, "6")],
    "break before": [(2022, "4"), (2023, "Interrupted"), (2024, "5"), (2025, "6")],
    "break after": [(2022, "4"), (2023, "5"), (2024, "Interrupted"), (2025, "6")],
    "repeat": [(2022, "4"), (2023, "4"), (2024, "5"), (2025, "6")],
}
PEOPLE = []


def target(name):
    path = SEED / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_csv(name, rows, delimiter=","):
    with target(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(rows)


def write_xlsx(name, sheets, comments=()):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for column in "ABCDEFGH":
            sheet.column_dimensions[column].width = 20
    for row, column, author, text in comments:
        book.worksheets[0].cell(row, column).comment = Comment(text, author)
    book.save(target(name))


def blocks(text):
    for block in text.strip().split("\n\n"):
        if block.startswith("|"):
            yield "table", [line.strip("|").split("|") for line in block.splitlines()]
        else:
            yield "head" if block.startswith("#") else "text", " ".join(block.lstrip("#").split())


def write_pdf(name, text):
    styles, story = getSampleStyleSheet(), []
    for kind, body in blocks(text):
        if kind == "table":
            cells = [[Paragraph(cell, styles["BodyText"]) for cell in row] for row in body]
            story.append(Table(cells, style=[("GRID", (0, 0), (-1, -1), 0.4, "grey")]))
        else:
            story.append(Paragraph(body, styles["Heading3" if kind == "head" else "BodyText"]))
    SimpleDocTemplate(str(target(name)), invariant=True).build(story)


def write_docx(name, text):
    document = Document()
    for kind, body in blocks(text):
        if kind == "table":
            table = document.add_table(0, len(body[0]), "Table Grid")
            for row in body:
                for cell, value in zip(table.add_row().cells, row, strict=True):
                    cell.text = value
        else:
            document.add_paragraph(body, "Heading 2" if kind == "head" else None)
    document.save(target(name))


def write_scan(name, text):
    page = Image.new("L", (1150, 1000), 238)
    lines = [part for line in text.strip().splitlines() for part in wrap(line, 76) or [""]]
    font = ImageFont.load_default(26)
    ImageDraw.Draw(page).multiline_text((80, 70), "\n".join(lines), 35, font, spacing=11)
    page.rotate(0.7, Image.BICUBIC, fillcolor=225).save(target(name), quality=50)


def ink(text):
    """Pen writing, as a picture: it is on the page and not in the text layer."""
    hand, font = random.Random(text), ImageFont.load_default(40)
    picture, x = Image.new("RGB", (int(font.getlength(text) * 1.05) + 30, 64), "white"), 14
    for letter in text:
        ImageDraw.Draw(picture).text((x, 6 + hand.randint(-3, 3)), letter, (20, 40, 160), font)
        x += font.getlength(letter) * 1.05
    slant = (1, 0.22, -6, 0, 1, 0)
    return picture.transform(picture.size, Image.AFFINE, slant, Image.BICUBIC, fillcolor="white")


def write_letters(name, pages, old, new, signed):
    """One letter a page. Where `old` is typed, it is struck out and altered in pen."""
    canvas = Canvas(str(target(name)), invariant=True)

    def pen(text, x, y):
        picture = ink(text)
        canvas.drawImage(ImageReader(picture), x, y, picture.width / 3, picture.height / 3)

    for page in pages:
        y = 770
        for kind, body in blocks(page):
            font = "Helvetica-Bold" if kind == "head" else "Helvetica"
            canvas.setFont(font, 11)
            for line in wrap(body, 88):
                canvas.drawString(70, y, line)
                if old in line:
                    x = 70 + canvas.stringWidth(line[: line.index(old)], font, 11)
                    canvas.setStrokeColorRGB(0.08, 0.16, 0.63)
                    canvas.line(x - 2, y + 2, x + canvas.stringWidth(old, font, 11) + 2, y + 5)
                    pen(new, x - 4, y - 26)
                    pen(signed, 110, y - 48)
                    y -= 46
                y -= 15
            y -= 12
        canvas.showPage()
    canvas.save()


def write_thread(name, subject, messages):
    """Saves the last message of a thread, with the earlier ones quoted under it."""
    body = ""
    for sender, day, text in messages:
        own = "\n\n".join(fill(one, 74) for _, one in blocks(text))
        whole = f"{own}\n\n{body}".rstrip()
        body = f"On {day}, {sender} wrote:\n" + "\n".join(
            f"> {x}".rstrip() for x in whole.split("\n")
        )
    address = re.sub(r"\W+", ".", sender.split(" (")[0].lower())
    sent = format_datetime(datetime.fromisoformat(f"{day}T10:20+00:00"))
    head = f'From: "{sender}" <{address}@{HOST}>\nTo: office@{HOST}\nDate: {sent}\n'
    head += f"Subject: {subject}\nContent-Type: text/plain; charset=utf-8\n"
    target(name).write_text(f"{head}\n{whole}\n", encoding="utf-8")


def nearest(value):
    return int(value + Fraction(1, 2))


def draw(level):
    return max(43, min(84, round(rng.gauss(level, 4.5))))


def assess(one, code):
    case = one["case"] if one["case"].get("module") == code else {}
    essay, exam = case.get("essay", draw(one["level"] + 1)), case.get("exam", draw(one["level"]))
    late = case.get("late", 0)
    net = 0 if late > 5 else max(essay - 5 * late, min(essay, 40))
    work = {"essay": essay, "net": net, "exam": exam, "case": case, "paper": rng.choice("AAB")}
    if code == "POL340":
        work["exam"] = round(exam * 0.8)
        exam = Fraction(work["exam"] * 100, 80)
    if code == "HIS312" and work["paper"] == "B":
        exam += 4
    share = Fraction({THESIS: 100, "HIS318": 60}.get(code, 40), 100)
    mark = nearest(net * share + exam * (1 - share))
    return work | {"mark": min(mark, 40) if case.get("cap") else mark}


def student(number, name, candidate):
    case = CASES.get(number, {})
    route = case.get("route") or rng.choices(list(ROUTES), [66, 25, 4, 4, 1])[0]
    level = case.get("level", max(46, min(75, rng.gauss(64, 6.5))))
    one = {
        "name": NAMES.get(number, name),
        "candidate": f"X{candidate}",
        "case": case,
        "route": route,
        "level": level,
    }
    one["id"] = f"0{ROUTES[route][0][0] - 2000}{10007 + number * 613}"
    one["rules"] = 2019 if (2023, "5") in ROUTES[route] else 2024
    chosen = [case["module"]] if case.get("module") in OPTIONS else []
    chosen += rng.sample([code for code in OPTIONS if code not in chosen], 4 - len(chosen))
    one["work"] = {code: assess(one, code) for code in [*sorted(chosen), THESIS]}
    one["l5"] = [draw(level - 1) for _ in range(5)]
    if "l5" in case:
        one["l5"][1] = case["l5"][1]
    return one


def classify(one):
    final = [work["mark"] for work in one["work"].values()] + [one["work"][THESIS]["mark"]]
    second = [*one["l5"], one["l5"][0]]
    if one["rules"] == 2024:
        second.remove(
            min(mark for n, mark in enumerate(second) if one is not PEOPLE[106] or n != 1)
        )
    lower, upper = Fraction(sum(second), len(second)), Fraction(sum(final), 6)
    share = Fraction(2, 5) if one["rules"] == 2019 else Fraction(1, 3)
    tenths = nearest(10 * (lower * share + upper * (1 - share)))
    one |= {"averages": [round(float(lower), 3), round(float(upper), 3), tenths / 10]}
    for edge, name in CLASSES:
        if one["rules"] == 2019:
            near = tenths >= edge * 10 - 20 and final[-1] >= edge
        else:
            near = tenths >= edge * 10 - 15 and sum(mark >= edge for mark in final) >= 3
        if near or tenths >= edge * 10:
            one["result"] = one["case"].get("result", name)
            return


def tip(one):
    """Moves the second-year marks until the student's class turns on the planted case."""
    work, start = one["work"][one["case"]["module"]], one["l5"]
    for step in sorted(range(-70, 71), key=abs):
        one["l5"] = [mark + (step + n) // 5 for n, mark in enumerate(start)]
        work["mark"] += one["case"]["tip"]
        classify(one)
        missed = one["result"]
        work["mark"] -= one["case"]["tip"]
        classify(one)
        if missed != one["result"]:
            return
    raise ValueError(f"no class turns on {one['case']}")


def who(number):
    return f"{PEOPLE[number]['name']} ({PEOPLE[number]['id']})"


def records():
    people = sorted(PEOPLE, key=lambda one: one["name"].split()[::-1])
    write_xlsx(
        "from registry/finalists 25-26.xlsx",
        {
            "Finalists": [["Student ID", "Name", "Candidate", "Programme", "Entry year"]]
            + [
                [
                    x["id"],
                    x["name"],
                    x["candidate"],
                    "BA History with a Year Abroad" if x["route"] == "abroad" else "BA History",
                    ROUTES[x["route"]][0][0],
                ]
                for x in people
            ],
            "Enrolments": [["Student ID", "Session", "Level"]]
            + [
                [x["id"], f"{year}/{year - 1999}", level]
                for x in people
                for year, level in ROUTES[x["route"]]
            ],
        },
    )
    rows = [["student_id", "session", "level", "module", "credits", "attempt", "raw_mark"]]
    for one in people:
        years = {level: f"{year}/{year - 1999}" for year, level in ROUTES[one["route"]]}
        rows += [
            [one["id"], years["4"], 4, f"HIS1{n:02}", 20, "First", draw(one["level"] - 3)]
            for n in sorted(rng.sample(range(1, 14), 6))
        ]
        codes = [200, *sorted(rng.sample(range(201, 230), 4))]
        for n, (code, mark) in enumerate(zip(codes, one["l5"], strict=True)):
            attempts = one["case"]["l5"][0] if n == 1 and "l5" in one["case"] else [(mark, "First")]
            rows += [
                [one["id"], years["5"], 5, f"HIS{code}", 20 if n else 40, kind, raw]
                for raw, kind in attempts
            ]
        if one["route"] == "abroad":
            rows.append(
                [one["id"], "2024/25", "YA", "HIS299", 120, "First", draw(one["level"] + 4)]
            )
    write_csv("from registry/prior marks extract.csv", rows)
    target("from registry/about the extract.txt").write_text(
        "Confirmed marks for Levels 4 and 5 and the year abroad, one line for each "
        "sitting.\nraw_mark is the module mark that the markers "
        "returned.\nattempt: First, Resit, Deferred (for good cause) or Misconduct "
        "(found by a panel).\n"
    )
    write_csv(
        "from registry/finance holds.csv",
        [
            ["student_id", "debt", "amount"],
            *(
                [x["id"], rng.choice(["Library", "Rent", "Tuition"]), rng.randint(20, 900)]
                for x in rng.sample(PEOPLE, 7)
            ),
        ],
    )


def sheet_row(code, one):
    work = one["work"][code]
    row = [work["case"].get("desk", one["candidate"]), work["essay"], work["exam"]]
    row[2] = work["case"].get("typed", row[2])
    if code == "HIS307":
        row[1] = work["net"]
    elif code == "HIS312":
        row.append(work["paper"])
    elif code == "HIS322" and "desk" in work["case"]:
        row[1] = None
    elif code == "HIS318":
        row.append(nearest(Fraction(work["essay"] * 2 + work["exam"] * 3, 5)))
    elif code == "HIS304":
        row[1:] = row[:0:-1]
    return row


def mark_sheets():
    for code, title in OPTIONS.items():
        takers = sorted((x for x in PEOPLE if code in x["work"]), key=lambda x: x["candidate"])
        rows = [sheet_row(code, one) for one in takers]
        head = ["Candidate", *(["Exam", "Essay"] if code == "HIS304" else ["Essay", "Exam"])]
        head += {"HIS312": ["Section"], "HIS318": ["Overall"]}.get(code, [])
        rows += [
            [x["candidate"], x["work"][code]["essay"], "ABS"]
            for x in takers
            if "desk" in x["work"][code]["case"]
        ]
        rows += [
            [
                f"V{rng.randint(10000, 99999)}",
                draw(60),
                draw(55),
                *{"HIS312": ["A"], "HIS318": [None]}.get(code, []),
            ]
            for _ in range(2)
        ]
        rows.sort(key=lambda row: row[0])
        if code == "POL340":
            write_csv(
                "marks/politics/pol340_results.csv",
                [["cand", "coursework", "exam_raw"], *rows],
                ";",
            )
            continue
        comments = {
            "HIS307": [
                (2, 2, "Convenor", "I have already taken the lateness deductions off this column.")
            ],
            "HIS301": [(2, 3, "Convenor", "Moderated sample agreed without change.")],
            "HIS315": [
                (2, 2, "Convenor", "A good year. The pamphlet question was the most popular.")
            ],
        }
        write_xlsx(
            f"marks/{'spring' if code in SPRING else 'autumn + May exams'}/{code} {title}.xlsx",
            {"Marks": [[f"{code} {title}, 2025/26"], head, *rows]},
            comments.get(code, []),
        )
    agreed, early = [], []
    for one in sorted(PEOPLE, key=lambda x: x["candidate"]):
        mark = one["work"][THESIS]["essay"] - one["case"].get("remark", 0)
        pair = [mark + rng.randint(0, 4), mark - rng.randint(0, 4)]
        agreed.append([one["candidate"], *pair, mark])
        early.append([one["candidate"], *pair, nearest(Fraction(sum(pair), 2))])
    head = ["Candidate", "First marker", "Second marker", "Mark"]
    write_xlsx(
        "marks/dissertations FINAL.xlsx",
        {
            "Marks": [
                ["HIS390: as agreed between the markers and seen by the external examiner"],
                head,
                *agreed,
            ]
        },
    )
    write_xlsx(
        "marks/dissertations v3 latest.xlsx",
        {"Marks": [["HIS390: markers' mean, for use until each pair has met"], head, *early]},
    )


def submissions():
    rows, extensions, plans = [], [], []
    for one in PEOPLE:
        for code, work in one["work"].items():
            case, due = work["case"], DEADLINES[code]
            if not one["case"] and rng.random() < 0.06:
                due += timedelta(rng.choice([4, 5, 6]) if code != THESIS else 7)
                extensions.append(
                    [
                        one["id"],
                        code,
                        str(due),
                        "Approved",
                        "Chair" if code == THESIS else "Senior Tutor",
                    ]
                )
            noon = datetime.combine(due, time(10, 50))
            times = [
                f"{noon - timedelta(minutes=rng.randint(0, 2500)):%Y-%m-%d %H:%M}"
                for _ in range(rng.choice([1, 1, 2, 3]))
            ]
            rows += [
                [
                    f"{stamp.replace(' ', 'T')}:{rng.randint(0, 59):02}Z",
                    code,
                    one["candidate"],
                    f"{one['candidate']}_{code}.{rng.choice(['pdf', 'docx'])}",
                    0 if case.get("empty") and not n else rng.randint(60, 4000),
                ]
                for n, stamp in enumerate(case.get("uploads", times))
            ]
            if "extension" in case:
                extensions.append([one["id"], code, *case["extension"]])
        if "plan" in one["case"] or (not one["case"] and rng.random() < 0.06):
            plans.append(
                [one["id"], one["case"].get("plan", "2025-10-01"), "Standard coursework adjustment"]
            )
    write_csv(
        "office/portal uploads.csv",
        [["received", "module", "candidate", "file", "kb"], *sorted(rows)],
    )
    write_xlsx(
        "office/extensions etc.xlsx",
        {
            "Extensions": [
                ["Student ID", "Module", "Date asked for", "Decision", "By"],
                *sorted(extensions, key=lambda row: row[2]),
            ],
            "Support plans": [["Student ID", "In place from", "Provision"], *plans],
        },
    )
    write_csv(
        "office/seminar attendance.csv",
        [["student_id", "module", *(f"wk{n}" for n in range(1, 11))]]
        + [
            [one["id"], code, *rng.choices(["present", "absent", "excused"], [16, 2, 1], k=10)]
            for one in PEOPLE
            for code in one["work"]
            if code != THESIS
        ],
    )


RULES = """
# University of Wexcombe: regulations for honours degrees, @YEAR

# 1 Application

@SCOPE

# 2 Structure

A full-time student takes 120 credits at each of Levels 4, 5 and 6. Level 4 and any year abroad
must be passed, but do not count towards the class. Visiting students, whose candidate numbers
begin with V, are reported to their own universities and do not come before the board.

# 3 Marks

A module's mark is the weighted mean of its components, after any scaling and penalty, rounded
to a whole number with halves rounded up. The pass mark is 40. A mark gained at a resit counts
as no more than 40. A sitting that is deferred for good cause is void, and the next is a first
attempt.

# 4 Failure at Level 6

One failed module of 20 credits is compensated if its mark is at least 30: the credit is given,
and the mark stands. A student with any other failure is not classified, and the result is
Resit.

# 5 The final average

@AVERAGE Averages are weighted by credit. Only the final average is rounded, to one decimal
place with halves rounded up, and the rounded figure is used for all that follows.

# 6 Classes

|Class|Final average|
|First|70.0 or more|
|Upper Second|60.0 to 69.9|
|Lower Second|50.0 to 59.9|
|Third|40.0 to 49.9|

# 7 Borderlines

@BORDER The board has no other discretion.

# 8 Outstanding matters

Where an allegation of misconduct has not been decided, the result is Deferred. A debt to the
University may delay the certificate, but affects neither the result nor its publication. Only
students who are awarded a class appear on a pass list.

# 9 Authority

Only Senate may amend these regulations. The chair of the board may scale marks, correct errors,
and waive penalties after a failure of the University's systems. A decision of the Appeals
Committee binds the board and every panel.
"""


def regulations():
    for name, year, scope, average, border in [
        (
            "regs/old/honours regs.pdf",
            "2019",
            "These regulations govern every student for an honours degree from September 2019.",
            "The Level 5 average carries 40 per cent and the Level 6 average 60 per "
            "cent. Each is taken over all 120 credits.",
            "A student whose final average is no more than 2.0 below a class is "
            "awarded that class if the dissertation mark is in it or above.",
        ),
        (
            "regs/honours regs new.pdf",
            "2024",
            "These regulations govern students who enter from September 2023.* Others "
            "remain under the regulations of 2019.",
            "The Level 5 average carries one third and the Level 6 average two thirds. "
            "Level 6 is taken over all 120 credits, and Level 5 over the best 100, for "
            "which part of a larger module may be set aside. A module in which "
            "misconduct was found is never set aside.",
            "A student whose final average is no more than 1.0 below a class is "
            "awarded that class if at least 60 credits at Level 6 are in it or above.",
        ),
    ]:
        text = (
            RULES.replace("@YEAR", year)
            .replace("@SCOPE", scope)
            .replace("@AVERAGE", average)
            .replace("@BORDER", border)
        )
        write_pdf(
            name,
            text + "\n* They also govern earlier entrants who first begin Level 5 in or after "
            "September 2024." * (year == "2024"),
        )
    write_docx(
        "regs/committee papers/Education Cttee Nov 25.docx",
        """
# Education Committee, 12 November 2025: confirmed minutes

# 14 Library hours

The trial of all-night opening was well used in May and little used otherwise. It will be
repeated for the examination period only.

# 15 First review of the 2024 honours regulations

Modelling suggests that the new borderline is narrower than at comparable universities. The
Committee agreed to recommend, for awards from summer 2026: (a) that the margin in regulation 7
become 2.0; (b) that the best 100 credits count at Level 6 as they do at Level 5; and (c) that
the lowest mark that can be compensated become 25.

# 16 Feedback on coursework

Four departments missed the target of twenty working days. Their heads will report in February.
""",
    )
    write_pdf(
        "regs/committee papers/Senate extracts.pdf",
        """
# Senate, 10 December 2025

31. The Vice-Chancellor reported on admissions and on the repair of the Old Hall roof. Members
asked that teaching rooms be found before work begins.

32. Senate considered Education Committee's minute 15 of 12 November. It approved (a) and (c)
from the date proposed, and did not approve (b). The 2019 regulations are not affected.

33. The proposal to rename the Faculty of Letters was withdrawn.

# Senate, 11 March 2026

47. Honorary degrees were approved as listed in the reserved paper.

48. Matters arising, minute 32. Several external examiners have objected, and the modelling was
found to have counted some students twice. Senate rescinded its approval of (c). On (a), it
resolved to go only half as far from the present printed figure as it had agreed in December,
with the same starting date.

49. Senate agreed in principle to a single set of regulations for all students from 2027/28.
""",
    )
    write_docx(
        "office/UG handbook 2025-26.docx",
        """
# Department of History: undergraduate handbook 2025/26

Welcome back. This handbook governs coursework for every student this session, whatever their
year of entry. Degrees are classified under the University's regulations, which prevail over
anything said here.

# Teaching

Each option has a weekly lecture and a two-hour seminar. Tell your tutor if you must miss one.
Attendance is recorded so that we can offer help, and carries no marks. You may have five
meetings with your dissertation supervisor, who will read one chapter in draft.

# Handing in

Work is due on the portal by 12 noon, UK time, on the day in the module catalogue. You may
upload as often as you like. We mark the last copy of the work to reach us by your deadline, or,
if there is none, the first after it, and lateness goes by that copy.
Put your candidate number on the work, and not your name.

# Extensions

Ask the Senior Tutor, or for the dissertation the Chair of the Board. Nobody else can give or
change an extension. An approved extension runs to noon on the date asked for. A support plan with
the standard coursework adjustment adds seven calendar days to each essay deadline that falls
after the plan is in place, with no need to apply. It does not move the dissertation deadline.

# Late work

Work that misses its deadline is one day late until noon on the next working day, two days late
until noon on the working day after that, and so on. Working days are Monday to Friday, in term
or vacation, except when the University is closed. Each day costs five marks out of 100 on that
piece of work, but this cannot take it below 40, and nothing is taken from a mark already below
40. Work more than five days late receives zero. Markers record the mark that the work deserves,
and the office applies penalties before the board.

# Marking

Essays and scripts are marked once and a sample is moderated. What the marker signs is the
record of the mark. Dissertations are marked twice,
and the two markers meet to agree a mark. Once agreed, a mark is changed only by the Chair of
the Board or on appeal. Marks are out of 100 unless the catalogue says otherwise.

# References and careers

Ask before naming a tutor as a referee, and allow two weeks. The careers service sees graduates
for three years after they leave.

# Who is who

Head of Department: Prof Aldous Wren. Chair of the Board: Prof Isolde Marchbank. Senior Tutor:
Dr Honor Amory. Careers: Dr Piers Ockenden. Library and study skills: Dr Lettice Bowe.

# Your degree, in brief

For most of you the final year counts twice as much as the second. If you are just short of a
class, the board will look at your marks again as the regulations provide.
""",
    )
    table = "\n".join(
        f"|{code}|{title}|20|{DEADLINES[code]:%d %B %Y}|" for code, title in OPTIONS.items()
    )
    notes = (
        "\n\nOptions are assessed by an essay (40 per cent) and an examination in "
        "May (60 per cent).\n\nNotes. In HIS318 the essay now includes an "
        "interview project, and from this session the two weights are reversed. "
        "POL340 is taught by Politics under our handbook; its examination is "
        "marked as four answers of 20 marks each. The dissertation is a single "
        "piece of work."
    )
    write_pdf(
        "office/module catalogue L6.pdf",
        "# Level 6 modules in History, 2025/26\n\n|Code|Title|Credits|Coursework "
        f"due|\n{table}\n|HIS390|Dissertation|40|30 April 2026|{notes}",
    )
    events = [
        ("20251222", "20260105", "University closed: winter break"),
        ("20260330", "20260425", "Spring vacation: offices open except on closure days"),
        ("20260403", "20260404", "University closed: Good Friday"),
        ("20260406", "20260407", "University closed: Easter Monday"),
        ("20260504", "20260505", "University closed: bank holiday"),
        ("20260511", "20260523", "Examinations"),
        ("20260618", "20260619", "History examination board"),
    ]
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Wexcombe//Dates//EN"]
    for start, end, title in events:
        lines += [
            "BEGIN:VEVENT",
            f"UID:{start}@{HOST}",
            "DTSTAMP:20250901T090000Z",
            f"DTSTART;VALUE=DATE:{start}",
            f"DTEND;VALUE=DATE:{end}",
            f"SUMMARY:{title}",
            "END:VEVENT",
        ]
    target("office/university dates.ics").write_text(
        "\r\n".join([*lines, "END:VCALENDAR", ""]), newline=""
    )
    write_pdf(
        "from registry/award upload spec FINAL.pdf",
        """
# Registry: uploading awards, for boards held in 2025/26

Send one UTF-8 file, separated by commas, with a row for every finalist who came before the
board. The header is student_id,regs,outcome,average

|Field|Content|
|student_id|All eight digits|
|regs|R19 or R24|
|outcome|H1 First; H21 Upper Second; H22 Lower Second; H3 Third; RF Resit; DD Deferred|
|average|The final average, to one decimal place. Empty where no class is awarded.|

A decision at a borderline changes the outcome and not the average.
""",
    )
    target("from registry/award upload spec v2 (new).txt").write_text(
        "Award uploads to the new student record system\nFor boards held from "
        "September 2026.\n\nHeader: person_id,scheme,award,mark\naward: 1, 2A, 2B, "
        "3, REF or DEF\nmark: the final average as a whole number\n"
    )


def casework():
    write_pdf(
        "cases (confidential)/misconduct panel.pdf",
        f"""
# Academic misconduct panel: History cases, 2025/26

# 22 April 2026

{who(74)}, HIS315 essay. Long passages were copied without acknowledgement. Upheld. The essay
receives zero.

{who(120)}, HIS301 essay, and {who(77)}, HIS301 essay. Alleged collusion. Adjourned for the
students' drafts.

# 3 June 2026

The adjourned cases were resumed. The first student's drafts show that the work was their own,
and that allegation is dismissed. The second student was ill and could not attend, and will be
heard on 8 July.
""",
    )
    write_letters(
        "cases (confidential)/appeals outcomes.pdf",
        [
            f"""
# Appeals Committee: outcomes notified to History, 9 June 2026

{who(74)} appealed against the panel's decision of 22 April. The finding stands, but the penalty
was too severe for a first offence. The essay's mark is restored, and the mark for the module as
a whole is limited to the pass mark.

{who(66)} appealed against the lateness penalty in HIS304, having been in hospital. Upheld, and
the penalty is removed.

{who(63)} appealed against the lateness penalty in HIS312. The evidence covers only part of the
delay. The essay is to be treated as if it had been due at noon on Monday 30 March.

{who(55)} appealed against the refusal of an extension in HIS315. The Committee has sympathy
with the student, and recommends that the department explain its criteria better, but finds no
ground to interfere.

{who(81)} asked for the HIS304 examination to be marked again. Academic judgement cannot be
appealed. Dismissed.

Rosamund Keel, Chair of the Appeals Committee
"""
        ],
        "Monday 30 March",
        "Tuesday 31 March",
        "Typing slip: the Committee decided on the 31st. R. Keel 9/6/26",
    )
    write_scan(
        "marks/spring/IMG_2207.jpg",
        f"""
EXAMINATIONS OFFICE - INVIGILATOR'S REPORT

Paper: HIS322 Cold War Africa       Date: 19 May 2026
Room: Old Hall       Start 09:30       Finish 11:30

Two candidates came without their cards and did not know their numbers. They sat at spare desks \
and wrote the desk number on their scripts. A tutor identified both.

Desk T2:  {PEOPLE[88]["name"]}
Desk T1:  {PEOPLE[92]["name"]}

Drilling outside from 10:05 to 10:10. No extra time given.

Signed: B. Tolliver, senior invigilator
""",
    )


def moderation():
    takers = sorted(
        (x["candidate"], x["work"]["HIS315"]["exam"]) for x in PEOPLE if "HIS315" in x["work"]
    )
    length = -(-len(takers) // 4)
    page, font = Image.new("L", (1100, 230 + 38 * length), 255), ImageFont.load_default(26)
    draw = ImageDraw.Draw(page)
    draw.text((50, 35), "HIS315 Print and Dissent: examination, May 2026. Home candidates", 0, font)
    for n, (candidate, mark) in enumerate(takers):
        x, y = 50 + 260 * (n // length), 100 + 38 * (n % length)
        draw.text((x, y), candidate, 0, font)
        draw.text((x + 130, y), str(mark), 0, font)
    page.paste(ink("Marked by me. C. Dunnage 28/5/26"), (50, 130 + 38 * length))
    picture = BytesIO()
    page.quantize(4).save(picture, "PNG", optimize=True)
    document = Document()
    document.add_heading("HIS315 Print and Dissent: moderator's report", 2)
    document.add_paragraph(
        "I read twelve scripts across the range. The marking is consistent and the comments are "
        "full. The pamphlet question drew the best answers. I propose no change to the marker's "
        "marks. Lettice Bowe, 1 June 2026"
    )
    document.add_picture(picture, width=Inches(6))
    document.save(target("marks/spring/moderation 315.docx"))


ERRANDS = [
    "{name} collected a letter for the council tax office.",
    "{name} asked where to find past papers for {topic}.",
    "{name} left a scarf in room {room}; it is in the box.",
    "{name} wanted {staff}'s office hours, and will try again on {weekday}.",
    "{name} asked how to get more time for {topic}, then thought better of it.",
    "{name} came for a new card. Off to {outing} on {weekday}.",
    "{name} returned the key to room {room}, borrowed for {club}.",
    "{name} put up a poster for {club}.",
    "{name} asked {staff} for a reference; form passed on.",
    "{staff} says yes to lending room {room} to {club} on {weekday}.",
    "{staff} has moved {weekday}'s {topic} seminar to room {room}.",
    "{staff} looked in about the reading list for {topic}.",
    "{staff} rang: away at {outing}, back on {weekday}.",
    "{staff} has taken back the books left out for {topic}.",
    "{staff} wants {room} more copies of the {topic} handout by {weekday}.",
    "Porters say that the radiator in room {room} will be seen to on {weekday}.",
    "Our treasurer of {club} asked about the float; sent to the Union.",
]
WORDS = {
    "topic": ["Black Death", "Ottomans", "Atlantic", "Famine", "Print", "Oral History", "Africa"],
    "room": range(2, 19),
    "staff": ["Dr Amory", "Dr Roake", "Dr Bowe", "Dr Ockenden", "Dr Crake", "Prof Wren"],
    "weekday": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"],
    "outing": ["the record office", "a careers fair", "a wedding", "the dentist", "a lecture"],
    "club": ["the choir", "the film club", "the chess club", "the ramblers", "the debaters"],
}


def day_book():
    talk = random.Random(5)
    open_days = [
        day
        for n in range(145)
        if (day := date(2026, 1, 12) + timedelta(n)).weekday() < 5
        and day not in (date(2026, 4, 3), date(2026, 4, 6), date(2026, 5, 4))
    ]
    rows = [
        [
            str(talk.choice(open_days)),
            talk.choice(ERRANDS).format(
                name=talk.choice(PEOPLE)["name"],
                **{key: talk.choice(values) for key, values in WORDS.items()},
            ),
        ]
        for _ in range(460)
    ]
    rows += [
        ["2026-02-03", f"{PEOPLE[136]['name']} left a bag of foils and a mask behind the desk."],
        [
            "2026-02-17",
            f"{PEOPLE[138]['name']} put up a poster for the boat club, and is their cox.",
        ],
        [
            "2026-03-19",
            "Dr Amory rang: the regatta is off, so she has taken back what she allowed "
            "our cox for Famine and has told them. Same day as everyone else.",
        ],
        [
            "2026-03-23",
            "Dr Amory says yes to our fencer, who is at the nationals all week: Africa "
            "can wait until next Monday, as asked.",
        ],
    ]
    talk.shuffle(rows)
    write_csv(
        "office/front desk day book.csv", [["date", "note"], *sorted(rows, key=lambda row: row[0])]
    )


def mail():
    chair, office = (
        "Prof Isolde Marchbank (Chair of the Board)",
        "Nell Harrowby (examinations officer)",
    )
    write_thread(
        "mail/RE RE externals comments.eml",
        "RE: RE: external's comments",
        [
            (
                "Dr Emeric Salt (external examiner)",
                "2026-06-03",
                "A strong cohort. The Famine examination looks harshly marked, and I "
                "suggest adding six. The Ottoman Cities essays are if anything generous, "
                "and you might take two off. I have no concerns about the dissertations.",
            ),
            (
                chair,
                "2026-06-04",
                "Thank you. Nell, add four to every HIS312 examination mark, and take two "
                "off the HIS304 essays. The convenors' sheets will stay as they are, so do "
                "it at your end.",
            ),
            (
                "Dr Ruan Petherick (HIS304 convenor)",
                "2026-06-05",
                "I must object. Emeric's sample was the top ten essays, since I sent him "
                "the wrong folder.",
            ),
            (
                chair,
                "2026-06-08",
                "Then both changes are withdrawn until he has seen proper samples.",
            ),
            (
                "Dr Emeric Salt (external examiner)",
                "2026-06-10",
                "Ottoman Cities is fine after all. In Famine the trouble is the misprinted "
                "source in Section B; those who chose Section A were fairly marked. I "
                "would still say six.",
            ),
            (
                chair,
                "2026-06-11",
                "For those who answered the section with the misprint, I reinstate my own "
                "earlier figure. Nothing else is scaled.",
            ),
        ],
    )
    write_thread(
        "mail/portal down.eml",
        "RE: portal down",
        [
            (
                "Service desk (IT)",
                "2026-04-30",
                "The submission portal was unavailable from 11:35 to 12:25 this morning, "
                "UK time. Uploads are working again.",
            ),
            (
                "Dr Wilmot Crake (dissertation convenor)",
                "2026-04-30",
                "Students are in a panic. As far as I am concerned anything that arrives "
                "today is on time.",
            ),
            (
                chair,
                "2026-05-01",
                "That is more than the fault warrants. I waive the penalty on "
                "dissertations received by one o'clock yesterday afternoon, our time. For "
                "any other, lateness runs from the usual deadline.",
            ),
        ],
    )
    write_thread(
        "mail/a favour.eml",
        "A favour",
        [
            (
                "Dr Sunniva Roake (HIS322 convenor)",
                "2026-06-02",
                f"I forgot to say that I told {PEOPLE[59]['name']} after a seminar that the "
                "end of March would be fine for the essay. No form, I am afraid.",
            ),
        ],
    )
    right = PEOPLE[127]["work"][THESIS]["essay"]
    write_thread(
        "mail/RE two dissertations.eml",
        "RE: two dissertations",
        [
            (
                "Dr Wilmot Crake (dissertation convenor)",
                "2026-06-09",
                f"Two things on the agreed sheet. For {PEOPLE[127]['candidate']} I copied "
                f"the wrong line, and the signed report gives {right}. And the supervisor "
                f"of {PEOPLE[85]['candidate']} now feels that 40 would be kinder.",
            ),
            (
                chair,
                "2026-06-10",
                "I have seen the report: please correct the first. The second was agreed "
                "by both markers and read by the external, and stays.",
            ),
        ],
    )
    write_thread(
        "mail/debtors.eml",
        "Debtors",
        [
            (
                "Garrick Lume (Finance)",
                "2026-06-08",
                "Registry has passed you our list of holds. We should be grateful if "
                "departments would keep these students off their pass lists until they "
                "have paid.",
            ),
        ],
    )
    write_thread(
        "mail/graduation.eml",
        "Gowns and the garden party",
        [
            (
                office,
                "2026-05-27",
                "History graduates on 16 July at two. Could someone confirm the lawn?",
            ),
            (
                "Perpetua Lisle (ceremonies)",
                "2026-05-29",
                "The lawn is yours from four. Staff gowns must be ordered by the end of June.",
            ),
        ],
    )


TRAPS = {
    "cohorts": (
        "The regulations follow the year in which Level 5 began (the 2024 text's "
        "footnote and the Enrolments sheet), not the entry year."
    ),
    "borderline": (
        "The 2024 margin is 1.5: Senate approved 2.0 and then went half as far. "
        "Best 100 credits at Level 6 was refused, and compensation from 25 "
        "rescinded. The dissertation is 40 of the 60 credits."
    ),
    "level 5": (
        "Resits count as 40, a deferred sitting is void, half of the 40-credit "
        "module may be set aside, and a misconduct module may not."
    ),
    "lateness": (
        "The portal logs UTC, and deadlines from 29 March are in summer time. "
        "Closure days do not count. The chair's waiver ends at 13:00. Support "
        "plans cover neither the dissertation nor earlier deadlines. A convenor "
        "cannot extend. An upload after an on-time one is ignored. HIS307's "
        "penalties are already off (a cell comment)."
    ),
    "mark sheets": (
        "HIS304's columns are in the other order. HIS318 is 60:40 despite its "
        "Overall column, and POL340's examination is out of 80 (the catalogue's "
        "notes). The scan identifies scripts T1 and T2. The dissertation sheet "
        "named FINAL is right, with one correction by the chair."
    ),
    "scaling": (
        "Only Section B of HIS312's examination gains marks, and it gains four (the mail thread)."
    ),
    "cases": (
        "One appeal turns a zero into a module cap, one removes a penalty and one "
        "moves a deadline. One collusion case is dismissed and one is open. Debts "
        "change nothing."
    ),
    "altered appeal": (
        "The Appeals Committee's chair altered the HIS312 deadline in pen from 30 to 31 March. "
        "The text layer keeps the 30th. The essay is one day late, not two."
    ),
    "empty upload": (
        "One HIS304 upload before the deadline has 0 kb, so the first copy of the work came two "
        "days late (handbook). An empty HIS301 upload was replaced in time."
    ),
    "day book": (
        "Dr Amory is the Senior Tutor (handbook). On 19 March she took back the cox's HIS312 "
        "extension, and on 23 March gave the fencer until 30 March for HIS322. Entries of 17 "
        "and 3 February say who they are. The register shows neither change."
    ),
    "signed list": (
        "The marker's signed list, a picture in the HIS315 moderator's report, has 75 where the "
        "sheet has 57. What the marker signs is the record (handbook). This, the altered appeal, "
        "the empty upload and both day book entries each change a class."
    ),
    "conversation": (
        "The pass list has candidate numbers, and no names or marks. Philippa "
        "Stroudley is left off it; Casimir Oakhanger changed his mind, and Philip "
        "Stroudley never asked."
    ),
    "registry": "The specification named FINAL applies. The other starts in September.",
}


def gold():
    students = {
        one["id"]: {
            "candidate": one["candidate"],
            "name": one["name"],
            "regulations": one["rules"],
            "result": one["result"],
            "outcome": CODES[one["result"]],
            "averages": None if "result" in one["case"] else one["averages"],
            "marks": {code: work["mark"] for code, work in one["work"].items()},
        }
        for one in PEOPLE
    }
    cases = {
        f"{one['id']} {one['case']['module']}": one["case"]
        for one in PEOPLE
        if "module" in one["case"]
    }
    decided = [
        f"{PEOPLE[n]['id']} {CASES[n]['module']}"
        for n in (55, 63, 66, 74, 81, 85, 88, 92, 120, 127, 140)
    ]
    head = {
        "traps": TRAPS,
        "opted_out": PEOPLE[130]["candidate"],
        "undecided_mark": f"{PEOPLE[77]['id']} HIS301",
        "casework": decided,
        "lateness": [key for key, case in cases.items() if "late" in case and key not in decided],
    }
    lines = ",\n".join(f'  "{key}": {json.dumps(one)}' for key, one in students.items())
    return f'{json.dumps(head, indent=1)[:-2]},\n "students": {{\n{lines}\n }}\n}}\n'


def main():
    shutil.rmtree(SEED, ignore_errors=True)
    names = rng.sample([f"{a} {b}" for a in GIVEN.split() for b in FAMILY.split()], 146)
    for number, candidate in enumerate(rng.sample(range(10000, 99999), len(names))):
        PEOPLE.append(student(number, names[number], candidate))
    for one in PEOPLE:
        classify(one)
        if "tip" in one["case"]:
            tip(one)
    records()
    mark_sheets()
    submissions()
    regulations()
    casework()
    moderation()
    day_book()
    mail()
    (HERE / "evaluator/gold_answer_reference.json").write_text(gold())


if __name__ == "__main__":
    main()
