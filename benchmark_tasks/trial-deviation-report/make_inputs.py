"""Writes workspace_seed/ and the gold answer. Every person, place and figure is invented."""

import csv
import json
import random
import re
import shutil
from datetime import date, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from io import BytesIO
from pathlib import Path
from textwrap import fill, wrap

from docx import Document
from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Font
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

HERE = Path(__file__).parent
SEED = HERE / "workspace_seed"
HOST = "larch-study.example"
rng = random.Random(52)
SITES = {
    "ASH": "Ashcombe",
    "BRI": "Brindlemere",
    "COR": "Corvale",
    "DUN": "Dunmarrow",
    "ELS": "Elsworthy",
}
AMENDED = dict(
    zip(SITES, [date(2026, *x) for x in [(4, 20), (4, 14), (5, 5), (5, 18), (5, 26)]], strict=True)
)
TARGET = {"V3": 28, "V4": 56, "V5": 84}
ELIG, CONMED, LOW = ("ELIG", "", "Major"), ("CONMED", "", "Major"), ("COMPLIANCE", "", "Major")
# What is true of each planted participant. "dev" is what a reader should conclude; windows and
# expiry are worked out in visits() and supply().
CASES = {
    "ASH-004": {"left": 40},
    "ASH-008": {"k": [(0, 5.3, "haemolysed ++"), (4, 4.6, "")]},
    "ASH-011": {"lag": 4, "V3": 2, "V4": 3, "V5": 2},
    "ASH-014": {"eighty": 0, "dev": ELIG},
    "ASH-016": {
        "meds": [("Ibuprofen 400 mg tds", "oral", 20, 23), ("naproxen 500mg bd", "oral", 24, 28)],
        "dev": CONMED,
    },
    "ASH-019": {"signed": (0, "11:40"), "dev": ("CONSENT", "", "Major")},
    "ASH-022": {"V4": 1, "typed": ("V4", 8)},
    "ASH-025": {"V4": 6, "unentered": "V4"},
    "ASH-027": {"sbp": [134, 141, 139]},
    "ASH-029": {"kit": 7951, "dev": ("KIT", "", "Minor")},
    "ASH-030": {"V5": 12},
    "ASH-031": {"V4": None, "dev": ("MISSED", "V4", "Minor")},
    "ASH-032": {"V5": 0, "meds": [("Spironolactone 25 mg od", "oral", 85, None)]},
    "ASH-034": {"V5": 1, "taken": 68},
    "BRI-004": {"V4": 5},
    "BRI-006": {"eighty": 3},
    "BRI-009": {"left": 0},
    "BRI-010": {"V3": 4},
    "BRI-012": {"creatinine": 1.9},
    "BRI-014": {"meds": [("Naproxen 250 mg bd", "oral", 33, 39)]},
    "BRI-017": {"V4": None, "dev": ("MISSED", "V4", "Minor")},
    "BRI-020": {"V5": 0, "taken": 67, "dev": LOW},
    "BRI-022": {"V4": 8},
    "BRI-024": {"meds": [("Ibuprofen 400 mg tds", "oral", 36, 40)], "dev": CONMED},
    "BRI-026": {"k": [(0, 5.1, ""), (5, 4.5, "sl. haemolysis")], "dev": ELIG},
    "BRI-029": {"V4": 7, "moved": "DUN-037"},
    "BRI-031": {"V5": 13},
    "BRI-034": {"meds": [("celecoxib 100mg bd", "oral", 60, None)], "dev": CONMED},
    "COR-002": {"V5": 11},
    "COR-006": {"meds": [("Diclofenac 1% qds", "topical", 10, 45)]},
    "COR-009": {"lag": 2, "V3": -4, "V4": 0, "V5": 0},
    "COR-012": {"left": 58, "V4": None},
    "COR-015": {"reconsent": "V5", "dev": ("RECONSENT", "", "Minor")},
    "COR-017": {"kit": 1952, "dev": ("KIT", "", "Major")},
    "COR-019": {"V5": 14, "typed": ("V5", -10)},
    "COR-021": {"V3": None, "dev": ("MISSED", "V3", "Minor")},
    "COR-024": {"k": [(0, 4.9, "")], "dev": ELIG},
    "COR-026": {"V5": 0, "taken": 61},
    "COR-027": {"V5": 0, "taken": 66, "miscount": -13, "dev": LOW},
    "COR-028": {"creatinine": 134 / 88.4, "dev": ELIG},
    "COR-030": {"creatinine": 131 / 88.4},
    "COR-032": {"meds": [("Etoricoxib 60 mg od", "oral", -10, 5)]},
    "DUN-003": {"V5": -5},
    "DUN-008": {"left": 70, "V4": None, "dev": ("MISSED", "V4", "Minor")},
    "DUN-010": {"V4": 4},
    "DUN-013": {"meds": [("Co-amilofruse 5/40 od", "oral", 41, 44)], "dev": CONMED},
    "DUN-016": {"V5": 2},
    "DUN-017": {"V5": 0},
    "DUN-018": {"V5": 1},
    "DUN-019": {"V5": 0},
    "DUN-021": {"meds": [("Trimethoprim 200 mg bd", "oral", 5, 9)]},
    "DUN-023": {"k": [(0, 4.9, "")]},
    "DUN-024": {"V5": 1, "taken": 59, "miscount": -27, "dev": LOW},
    "DUN-026": {"kit": 2980},
    "DUN-028": {"V3": 7},
    "DUN-031": {"V5": 0, "taken": 62, "dev": LOW},
    "ELS-004": {"V5": 11},
    "ELS-009": {"k": [(0, 5.2, ""), (11, 4.7, "")], "dev": ELIG},
    "ELS-011": {"V5": 0, "phone": "V5", "dev": ("MISSED", "V5", "Major")},
    "ELS-013": {"signed": (1, "08:15")},
    "ELS-015": {},
    "ELS-014": {"V4": 4},
    "ELS-019": {"meds": [("Meloxicam 7.5 mg od", "oral", 30, 37)], "dev": CONMED},
    "ELS-021": {"sbp": [152, 140, 138], "dev": ELIG},
    "ELS-024": {"reconsent": None, "dev": ("RECONSENT", "", "Minor")},
    "ELS-026": {},
    "ELS-028": {"V5": 0, "taken": 59, "miscount": -27, "dev": LOW},
    "ELS-029": {"k": [(0, 4.9, "")], "dev": ELIG},
    "ELS-030": {"meds": [("co-trimoxazole 960mg bd", "oral", 50, 54)], "dev": CONMED},
    "ELS-033": {"V5": 0, "taken": 64, "dev": LOW},
}
BACKGROUND = [
    ("Amlodipine 5 mg od", "oral"),
    ("Atorvastatin 20 mg on", "oral"),
    ("metformin 500mg bd", "oral"),
    ("Aspirin 75 mg od", "oral"),
    ("Omeprazole 20 mg od", "oral"),
    ("Indapamide 2.5 mg od", "oral"),
    ("Levothyroxine 50 mcg", "oral"),
    ("Salbutamol prn", "inhaled"),
    ("Sertraline 50mg", "oral"),
    ("furosemide 20 mg om", "oral"),
    ("Latanoprost", "eye drops"),
    ("Bisoprolol 2.5 mg", "oral"),
]
COURSES = [
    ("Paracetamol 1 g qds", "oral", 14),
    ("Co-codamol 8/500", "oral", 12),
    ("co-amoxiclav 625 tds", "oral", 7),
    ("Nitrofurantoin 100 mg bd", "oral", 5),
    ("Ibuprofen 200 mg tds", "oral", 4),
    ("ibuprofen 5%", "topical", 20),
    ("Cetirizine 10 mg", "oral", 30),
    ("Clotrimazole 1%", "topical", 14),
]
TABLES = {
    "subjects": [["subject", "born", "sex", "status", "left_study_on"]],
    "consent": [["subject", "form_version", "signed"]],
    "visits": [["subject", "visit", "date", "contact"]],
    "vitals": [["subject", "visit", "reading", "sbp", "dbp", "pulse"]],
    "labs": [["subject", "visit", "collected", "test", "result", "lab_note"]],
    "conmeds": [["subject", "medication", "route", "start", "stop"]],
    "dosing": [["subject", "first_dose", "last_dose", "kit_dispensed", "tablets_returned"]],
    "irt": [["subject", "randomisation_no", "randomised", "kit_assigned", "entry"]],
}
LOGS = {site: [] for site in SITES}
PEOPLE, DEVIATIONS = {}, []


def target(name):
    path = SEED / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_csv(name, rows, delimiter=","):
    with target(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(rows)


def write_xlsx(name, sheets, comments=(), struck=()):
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
    for row, column in struck:
        book.worksheets[0].cell(row, column).font = Font(name="Calibri", size=11, strike=True)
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


def days(number):
    return timedelta(days=number)


def bloods(who, visit, day, potassium=None, creatinine=None, note=""):
    creatinine = creatinine or rng.uniform(0.7, 1.3)
    molar = who.startswith("COR") and day >= date(2026, 5, 1)
    values = {
        "potassium": potassium or round(rng.uniform(3.7, 4.7), 1),
        "creatinine": round(creatinine * 88.4) if molar else round(creatinine, 2),
        "sodium": rng.randint(135, 144),
        "ALT": rng.randint(12, 44),
        "haemoglobin": rng.randint(118, 162),
    }
    stamp = f"{day} 10:{rng.randint(10, 55)}"
    TABLES["labs"] += [[who, visit, stamp, *pair, note] for pair in values.items()]


def pressure(who, visit, readings=None):
    level = rng.randint(147, 170) - (visit in TARGET) * rng.randint(0, 22)
    for number, sbp in enumerate(readings or [level + rng.randint(-4, 4) for _ in range(3)], 1):
        TABLES["vitals"].append([who, visit, number, sbp, rng.randint(78, 99), rng.randint(58, 88)])


def screen(who, case, day, failed):
    born = day - days(rng.randint(38 * 365, 77 * 365))
    if "eighty" in case:
        born = (day + days(case["eighty"])).replace(year=1946)
    status = "Screen failure" if failed else "Withdrawn" if "left" in case else "Completed"
    left = day + days(10 + max(case["left"] - 1, 0)) if "left" in case else ""
    sex = rng.choice("FM")
    TABLES["subjects"].append([who, born, sex, "Left site" if "moved" in case else status, left])
    if "moved" in case:
        TABLES["subjects"].append([case["moved"], born, sex, status, ""])
    late, clock = case.get("signed", (0, f"09:{rng.randint(10, 55)}"))
    version = "2.0" if day >= AMENDED[who[:3]] else "1.0"
    TABLES["consent"].append([who, version, f"{day + days(late)} {clock}"])
    TABLES["visits"].append([who, "V1", day, "Clinic"])
    pressure(who, "V1")
    for after, value, note in case.get("k", [(0, 5.5 if failed else None, "")]):
        bloods(
            who, "UNS" if after else "V1", day + days(after), value, case.get("creatinine"), note
        )


def visits(who, case, first):
    attended, last = {}, first + days(case.get("left", 0) - 2)
    for visit, due in TARGET.items():
        stray = who not in CASES and rng.random() < 0.11
        off = case.get(visit, rng.choice([-5, -4, 4, 4, 5, 6, 7]) if stray else rng.randint(-2, 2))
        if off is None or due >= case.get("left", 999):
            continue
        day = first + days(due + off)
        last = day - days(1) if visit == "V5" else last
        here = case.get("moved", who) if visit != "V3" else who
        if case.get("phone") == visit:
            TABLES["visits"].append([here, visit, day, "Telephone"])
            continue
        attended[visit] = day
        if case.get("unentered") != visit:
            wrong, slip = case.get("typed", ("", 0))
            TABLES["visits"].append([here, visit, day + days(slip * (wrong == visit)), "Clinic"])
            pressure(here, visit)
            bloods(here, visit, day)
        outside = abs(off) - (5 if day >= AMENDED[here[:3]] else 3)
        if outside > 0:
            DEVIATIONS.append(
                [who, "WINDOW", visit, "Major" if visit == "V5" and outside > 7 else "Minor"]
            )
    return attended, last


def supply(who, case, randomised, first, last):
    lot = (
        1000 if randomised < date(2026, 4, 22) else 2000 if randomised < date(2026, 5, 25) else 7000
    )
    kit, number = lot + 100 + len(PEOPLE) * 3, f"R{4000 + len(PEOPLE) * 7}"
    TABLES["irt"].append([who, number, randomised, kit, "system"])
    if "moved" in case:
        TABLES["irt"].append([case["moved"], number, randomised + days(44), kit, "helpdesk"])
    if case.get("left") == 0:
        return kit
    taken = case.get("taken", (last - first).days + 1 - rng.randint(0, 5))
    returned = (120 if lot == 7000 else 100) - taken
    TABLES["dosing"].append(
        [who, first, last, case.get("kit", kit), returned + case.get("miscount", 0)]
    )
    over = (last - date(2026, 6, 30)).days
    if lot == 1000 and who.startswith("DUN") and over > 0:
        DEVIATIONS.append([who, "EXPIRED", "", "Major" if over > 7 else "Minor"])
    return kit


def medicines(who, case, first):
    rows = [
        (*one, -rng.randint(200, 3000), None) for one in rng.sample(BACKGROUND, rng.randint(1, 4))
    ]
    if who not in CASES and rng.random() < 0.6:
        name, route, length = rng.choice(COURSES)
        start = rng.randint(2, 60)
        rows.append((name, route, start, start + length - 1))
    for name, route, start, stop in rows + case.get("meds", []):
        TABLES["conmeds"].append(
            [
                who,
                name,
                route,
                first + days(start - 1),
                first + days(stop - 1) if stop else "ongoing",
            ]
        )


def enrol(who, randomised):
    case, site = CASES.get(who, {}), who[:3]
    screened, first = randomised - days(10), randomised + days(case.get("lag", 0))
    failed = who not in CASES and rng.random() < 0.17
    screen(who, case, screened, failed)
    if failed:
        return
    TABLES["visits"].append([who, "V2", randomised, "Clinic"])
    pressure(who, "V2", case.get("sbp"))
    attended, last = visits(who, case, first)
    kit = supply(who, case, randomised, first, last)
    medicines(who, case, first)
    attended = {"V1": screened, "V2": randomised, **attended}
    due = [visit for visit, day in attended.items() if day >= AMENDED[site]]
    if due and due[0] != "V1" and (visit := case.get("reconsent", due[0])):
        TABLES["consent"].append([who, "2.0", f"{attended[visit]} 09:{rng.randint(10, 55)}"])
    if "dev" in case:
        DEVIATIONS.append([who, *case["dev"]])
    PEOPLE[who] = {"first": first, "kit": kit, **attended}
    row = [who, *(attended.get(f"V{n}") for n in range(1, 6))]
    if "moved" in case:
        LOGS["DUN"].append([case["moved"], None, None, None, *row[4:]])
        row[4:] = [None, None]
    LOGS[site].append(row)


def site_logs():
    for site, rows in LOGS.items():
        rows.sort(key=lambda row: row[0])
        comments, struck = [], []
        for number, row in enumerate(rows, 3):
            if row[0] == "COR-021":
                row[3] = PEOPLE[row[0]]["first"] + days(29)
                comments.append(
                    (
                        number,
                        4,
                        "Site nurse",
                        "Car broke down, so we went through the questions by phone. Not rebooked.",
                    )
                )
            elif row[0] == "ASH-031":
                row[4] = PEOPLE[row[0]]["first"] + days(57)
                struck.append((number, 5))
            elif rng.random() < 0.08:
                comments.append(
                    (
                        number,
                        3,
                        "Site nurse",
                        rng.choice(
                            [
                                "Large cuff.",
                                "Taxi booked, receipt sent to finance.",
                                "Prefers mornings.",
                            ]
                        ),
                    )
                )
        head = [
            [f"LARCH-2 visit log, {SITES[site]}"],
            ["Participant", "Screening", "Randomisation", "Wk 4", "Wk 8", "Wk 12"],
        ]
        write_xlsx(
            f"from sites/{SITES[site]} visit log.xlsx", {"Log": head + rows}, comments, struck
        )


def queries():
    def on(who, visit, shift=0):
        return f"{PEOPLE[who][visit] + days(shift):%d %b %Y}"

    rows = [
        (
            "ASH-022",
            "V4 date",
            "Date differs from the blood sample's.",
            f"Typed from the diary in error. She came on {on('ASH-022', 'V4')}.",
            "Closed",
            6,
        ),
        (
            "COR-019",
            "V5 date",
            "Last dose is after this visit.",
            f"That was the booking he cancelled. Notes have him here {on('COR-019', 'V5')}.",
            "Closed",
            7,
        ),
        (
            "BRI-022",
            "V4 date",
            "Please check against source.",
            f"Should read {on('BRI-022', 'V4', -7)}.",
            "Closed",
            5,
        ),
        (
            "BRI-022",
            "V4 date",
            "Monitor cannot find the new date in the notes.",
            "Sorry, my last answer came from another participant's folder. Put back "
            "what was first entered.",
            "Closed",
            9,
        ),
        (
            "DUN-028",
            "V3 date",
            "Please check against source.",
            f"Coordinator thinks it was {on('DUN-028', 'V3', -5)}; notes requested.",
            "Answered",
            None,
        ),
        (
            "BRI-012",
            "V1 creatinine",
            "Above the entry limit.",
            "Slip of the finger, the lab report has 0.9",
            "Closed",
            6,
        ),
        (
            "ELS-013",
            "Consent date",
            "Signed after screening.",
            f"Same time of day, but the paper form is dated {on('ELS-013', 'V1')}.",
            "Closed",
            8,
        ),
        (
            "ELS-028",
            "Tablets returned",
            "Differs from the pharmacy's destruction record.",
            "A second pot was in the bag. Pharmacy's full count is 61",
            "Closed",
            8,
        ),
        (
            "DUN-026",
            "Kit dispensed",
            "Not a kit shipped to your site.",
            f"Tear-off label in the notes says {PEOPLE['DUN-026']['kit']}",
            "Closed",
            7,
        ),
        (
            "ELS-021",
            "V2 sbp",
            "Please confirm the third reading.",
            "Could it have been 148? No printout kept.",
            "Cancelled",
            6,
        ),
        (
            "BRI-020",
            "Tablets returned",
            "Please recount.",
            "Recounted with pharmacy, stands as entered.",
            "Closed",
            7,
        ),
        (
            "ASH-019",
            "Consent date",
            "Time is after the blood sample.",
            "Both times are right. Bloods were taken while she waited for the doctor.",
            "Closed",
            5,
        ),
    ]
    rows = [[*row[:4], row[4], row[5] and date(2026, 10, row[5])] for row in rows]
    stock = [
        ("V1 sodium", "Please verify against the report.", "Checked, correct as entered."),
        ("V2 sbp", "Were readings taken seated?", "Yes, seated, left arm."),
        ("Medication", "Is the start date exact?", "Taken from the GP summary. No change."),
        ("V1 ALT", "Please confirm.", "Agrees with the lab printout."),
        ("Tablets returned", "Page not signed.", "Now signed by the investigator."),
        ("Consent date", "Copy not in the site file.", "Found and filed."),
    ]
    for _ in range(290):
        who = rng.choice([one for one in PEOPLE if one not in CASES])
        visit = rng.choice(list(TARGET))
        closed = PEOPLE[who]["V5"] + days(rng.randint(3, 12))
        closed = date(2026, 10, rng.randint(5, 9)) if rng.random() < 0.2 else closed
        text = rng.choice(stock)
        if rng.random() < 0.3:
            text = (
                f"{visit} date",
                "Please check against source.",
                rng.choice(["Notes say {}.", "Seen on {}.", "Source has {}."]).format(
                    on(who, visit)
                ),
            )
        rows.append([who, *text, "Closed", closed])
    rows.sort(key=lambda row: (row[5] or date(2026, 10, 8), row[0]))
    head = [["Query", "Subject", "Field", "Question", "Site response", "Status", "Status date"]]
    write_xlsx(
        "data mgmt/query listing 12 Oct.xlsx",
        {"Queries": head + [[f"Q{n}", *row] for n, row in enumerate(rows, 1001)]},
    )


def adverse_events():
    def span(who, start, stop):
        return (
            f"{PEOPLE[who]['first'] + days(start)} to {PEOPLE[who]['first'] + days(stop)} inclusive"
        )

    rows = [
        [
            "COR-026",
            "Dizziness",
            PEOPLE["COR-026"]["first"] + days(30),
            "Moderate",
            f"Investigator suspended study drug {span('COR-026', 31, 51)}.",
        ],
        [
            "DUN-031",
            "Nausea",
            PEOPLE["DUN-031"]["first"] + days(33),
            "Mild",
            f"Left off tablets {span('DUN-031', 34, 53)}; told us at next visit.",
        ],
    ]
    for who in rng.choices([one for one in PEOPLE if one not in CASES], k=130):
        term = rng.choice(
            [
                "Headache",
                "Common cold",
                "Back pain",
                "Fatigue",
                "Ankle swelling",
                "Cough",
                "Dizziness",
            ]
        )
        action = rng.choice(
            ["None.", "Study drug continued.", "Advised on fluids.", "Settled by itself."]
        )
        rows.append(
            [
                who,
                term,
                PEOPLE[who]["first"] + days(rng.randint(2, 75)),
                rng.choice(["Mild", "Mild", "Moderate"]),
                action,
            ]
        )
    write_csv(
        "data mgmt/export 2026-10-02/adverse_events.csv",
        [["subject", "term", "onset", "severity", "action"], *sorted(rows)],
    )


SMALL_TALK = [
    "Came by {travel}, and was {minutes} minutes early.",
    "Held up {minutes} minutes by {delay}.",
    "{relative} came too and waited in the cafe.",
    "{relative} rang beforehand to ask about parking.",
    "Keeps the pot {place} so as not to forget it.",
    "Talked mostly about {hobby}.",
    "Has been busy with {hobby}, and sleeping well.",
    "Says the {joint} aches in damp weather, but has taken nothing new for it.",
    "Thought of trying something from the chemist's for a stiff {joint}, and decided not to.",
    "{relative} has a bad {joint} and is on something from the GP for it.",
    "{relative} asked when the results will be out.",
    "Owned up to more salt than usual; leaflet given again.",
    "Fare of {minutes} pounds handed over, and the receipt sent to finance.",
    "Diary left {place}; went through the weeks from memory.",
    "Second try needed for the blood, from the other arm.",
    "Room {room} was in use, so we were next door.",
    "Wants letters sent in large print from now on.",
    "Page signed by the doctor after {minutes} minutes of chasing.",
    "Brought the repeat slip from the GP, which matches our list.",
    "Found the appointment card {place}, just in time.",
]
WORDS = {
    "travel": ["bus", "taxi", "bicycle", "train", "hospital car"],
    "minutes": range(5, 40),
    "delay": ["roadworks", "the school run", "a full car park", "a fire drill", "the lifts"],
    "relative": ["Daughter", "Son", "Partner", "A neighbour", "Sister", "Grandson"],
    "place": ["by the kettle", "on the bedside table", "in a coat pocket", "in the dresser"],
    "hobby": ["the allotment", "a new puppy", "bowls", "the choir", "a wedding", "decorating"],
    "joint": ["knee", "hip", "shoulder", "wrist", "back"],
    "room": range(2, 9),
}


def site_comments():
    talk, rows = random.Random(3), []

    def remark():
        words = {key: talk.choice(values) for key, values in WORDS.items()}
        return [one.format(**words) for one in talk.sample(SMALL_TALK, 2)]

    told = {
        ("BRI-024", "V4"): "Talked mostly about the allotment. When the five days' worth for the "
        "shoulder ran out, went straight on with the same from the corner shop for "
        "four more days, and it has been fine since.",
        ("COR-027", "V5"): "Daughter came back after the page was signed with another thirteen "
        "of ours, from the weekly organiser. Taken down to go with the rest.",
        ("COR-033", "V5"): "Son came back after the page was signed with another two of ours, "
        "from a coat pocket. Taken down to go with the rest.",
    }
    for who, one in PEOPLE.items():
        for visit in TARGET:
            if visit in one and who not in ("ASH-025", "BRI-029"):
                rows.append([who, visit, told.get((who, visit)) or " ".join(remark())])
    write_csv("data mgmt/export 2026-10-02/comments.csv", [["subject", "visit", "comment"], *rows])


def research_offices():
    letters = [
        ("Ashcombe General", "16 April", "20 April", "Thea Lanyon"),
        ("Brindlemere Hospital", "8 April", "8 April", "Osric Hale"),
        ("Corvale Royal", "29 April", "5 May", "Maud Ferriby"),
        ("Elsworthy District Hospital", "20 May", "1 June", "Jocelyn Tarn"),
    ]
    pages = [
        f"# {place}: research office\n\n{dated} 2026\n\nDear study office,\n\n"
        "# LARCH-2: substantial amendment 1 (protocol version 2.0)\n\n"
        "We have reviewed the amendment, the revised information sheet and the consent form. "
        "The hospital can continue to support the study, and its costs are unchanged.\n\n"
        f"Subject to the ethics committee's opinion, it may be implemented from {start} 2026.\n\n"
        f"Please keep this letter in the trial master file.\n\n{name}, Research Governance"
        for place, dated, start, name in letters
    ]
    write_letters(
        "TMF/approvals/R&D letters SA1.pdf",
        pages,
        "1 June",
        "26 May",
        "Training brought forward. Altered by me, J. Tarn 21/5/26",
    )


def close_out():
    rows = [
        [who, PEOPLE[who]["kit"], returned - CASES.get(who, {}).get("miscount", 0)]
        for who, _, _, _, returned in TABLES["dosing"][1:]
        if who.startswith("DUN")
    ]
    styles, record = getSampleStyleSheet(), BytesIO()
    SimpleDocTemplate(record, invariant=True, topMargin=40, bottomMargin=30).build(
        [
            Paragraph("Dunmarrow Infirmary pharmacy: LARCH-2 returns", styles["Heading3"]),
            Table(
                [["Kit", "Tablets returned"], *(row[1:] for row in rows)],
                style=[("GRID", (0, 0), (-1, -1), 0.4, "grey")],
            ),
            Paragraph(
                "Original record. Each kit was counted by two of us on the day of its return. "
                "Signed: H. Averill, pharmacist, and P. Dray, technician, 25 September 2026.",
                styles["BodyText"],
            ),
        ]
    )

    def message(sender, day, subject, text):
        one = EmailMessage()
        one["From"], one["To"], one["Subject"] = f"{sender}@{HOST}", f"office@{HOST}", subject
        one["Date"] = format_datetime(datetime.fromisoformat(f"{day}T14:05+00:00"))
        one.set_content(fill(text, 74))
        return one

    inner = message("h.averill", "2026-09-25", "For your file", "Our sheet is attached. Hal")
    inner.add_attachment(record.getvalue(), "application", "pdf", filename="doc0925.pdf")
    inner.set_boundary("inner")
    outer = message(
        "fenn",
        "2026-10-08",
        "FW: Dunmarrow odds and ends",
        "Clearing my mailbox. Dunmarrow will need six archive boxes, and their last invoice is "
        "on its way. Hal's message is attached for filing.",
    )
    outer.add_attachment(inner, filename="For your file.eml")
    outer.set_boundary("outer")
    target("mail/FW Dunmarrow odds and ends.eml").write_bytes(outer.as_bytes())


PROTOCOL = """
# LARCH-2 clinical study protocol, version 1.0, 8 December 2025

A randomised, double-blind, placebo-controlled study of velodrastat in adults whose hypertension
is not controlled. Sponsor: Larchfield Research Trust.

# 1 Background and objectives

Velodrastat lowers aldosterone. In the first study it reduced seated systolic pressure over four
weeks, and its main unwanted effect was a rise in serum potassium. This study asks whether the
reduction lasts for twelve weeks. The primary endpoint is the change in seated systolic pressure
from V2 to V5. Secondary endpoints are the change in diastolic pressure and the share of
participants under 130 mmHg.

# 2 Design

About 160 participants at five hospitals are allocated one to one by the randomisation system
(IRT), which names the kit to dispense. The research clinics open seven days a week.
Participants, site staff and the study office stay blind until the database is locked.

# 3 Consent

Written consent is obtained before any study procedure, screening samples included. A
participant may leave at any time without giving a reason. Data collected until then are kept,
and no further visit is expected.

# 4 Eligibility

Eligibility is decided at randomisation. A participant must (a) be aged 18 to 79 in completed
years on the day of first consent; (b) have a seated systolic pressure of 140 to 179 mmHg at V2;
(c) have a serum potassium of no more than 5.0 mmol/L; and (d) have a serum creatinine of no
more than 1.50 mg/dL. Screening tests may be repeated once. The latest valid result from a
sample taken before randomisation is the one that counts.

# 5 Schedule

|Visit|Study day|Window|Assessments|
|V1 screening|Within 28 days before V2|None|Consent, pressure, bloods|
|V2 randomisation|See note|None|Pressure, dispensing|
|V3 week 4|29|3 days either side|Pressure, bloods|
|V4 week 8|57|3 days either side|Pressure, bloods|
|V5 week 12|85|3 days either side|Pressure, bloods, tablet count|

Note: Day 1 is the day of the first dose, which is at V2 or up to five days later. An early or
late visit does not move the next one. Every visit needs attendance at the clinic.

# 6 Treatment

One tablet is taken each morning, the last on the day before V5. Each participant receives a
single kit, and returns it for counting. The investigator may suspend treatment for an adverse
event, and records the dates with the event. No tablet may be taken after its kit's expiry date.

# 7 Other medicines

Existing antihypertensives continue unchanged. From the first dose to the last, these are
prohibited, alone or in a combination product: any potassium-sparing diuretic or
mineralocorticoid antagonist; and systemic treatment with non-steroidal anti-inflammatory drugs,
COX-2 inhibitors included, on more than seven consecutive days of that period. Aspirin up to 100
mg a day is allowed.

# 8 Measurements

Pressure is taken three times, two minutes apart, after five minutes seated. The first reading
is discarded, and the visit's pressure is the mean of the others. Blood is analysed at each
hospital's own laboratory, as the laboratory manual describes.

# 9 Safety

Adverse events are recorded from consent to V5. Serious events are reported to the sponsor
within 24 hours. A potassium of 6.0 mmol/L or more during treatment ends treatment. An
independent committee reviews unblinded safety data every three months.

# 10 Amendments

An amendment comes into force at a site once it has the ethics committee's favourable opinion
and the hospital's research office allows it to be implemented. Until then the site follows the
previous version.

# 11 Analysis and records

The main analysis includes everyone randomised. A per-protocol analysis supports it, in the
population that the deviation plan defines. Sites keep their records for fifteen years, and give
monitors access to them.
"""
PLAN = """
# LARCH-2 protocol deviation plan, version @VERSION

@STATUS

# 1 Scope

This plan covers everyone who was randomised. It is applied blind, before the database is
locked. Conduct is judged by the protocol version in force at the site on the day of the event:
the randomisation, the visit as it took place, or the dose of another medicine. Permission given
in advance or afterwards neither removes a deviation nor changes its grade. A participant is
counted once, under the number and site at which they were randomised.

# 2 Data

The review uses the database export, free text included, as corrected by queries that data
management has closed. A signed original prevails over anything typed from it. Site logs do
not override the export, but a visit that has no page in it is taken from the site's log.
Monitors' lists are leads and not findings.

# 3 Codes and grades

|Code|Deviation|Grade|
|CONSENT|A procedure before first consent|Major|
|RECONSENT|A revised form signed late or never|Minor|
|ELIG|Randomised though not eligible|Major|
|WINDOW|V3, V4 or V5 outside its window|Minor; major if V5 is over 7 days outside it|
|MISSED|V3, V4 or V5 not attended|Minor; major for V5|
|CONMED|A prohibited medicine|Major|
|COMPLIANCE|Compliance under @FLOOR%|Major|
|KIT|A kit other than the one assigned|Major; minor if it held the same treatment|
|EXPIRED|Dosing after expiry|Minor; major if the last dose is over 7 days after it|

WINDOW and MISSED are recorded once for each visit, and other codes once for each participant. A
visit is not missed if the participant withdrew before its window closed. Leaving the study,
before or after the first dose, is not a deviation. Nothing outside this table is listed.

Compliance is the tablets taken, by count of those returned, over the tablets prescribed from
the first dose to the last, both days included. It is not rounded. No tablet is prescribed on a
day when the investigator has suspended treatment.

# 4 Per-protocol population

It consists of the randomised participants who took study drug, attended V5 and have no major
deviation that could bear on the endpoint. Every major deviation is taken to do so except
CONSENT, which is reported to the ethics committee instead. The steering committee may, while
blind, exclude others whose endpoint is unreliable; that does not create a deviation.
"""


def documents():
    write_pdf("TMF/protocol/LARCH-2 protocol.pdf", PROTOCOL)
    write_pdf(
        "TMF/protocol/SA1 summary of changes.pdf",
        """
# LARCH-2 substantial amendment 1, making protocol version 2.0. Dated 23 March 2026

The safety committee has seen more raised potassium results than expected, and sites have asked
for more room to book visits. All text not named here is unchanged.

|Section|Change|
|4 (c)|The potassium limit becomes 4.8 mmol/L.|
|5|The windows of V3, V4 and V5 become 5 days either side.|
|7|Trimethoprim by mouth or injection is added, for any length of time.|

The consent form becomes version 2.0. Someone who signed version 1.0 signs the new form no later
than the first visit that they attend on or after the day this amendment comes into force at
their site. Those whose visits are over need not sign. Nobody already randomised is reassessed
for eligibility.
""",
    )
    write_pdf(
        "TMF/protocol/SA2 v3.0 FINAL.pdf",
        """
# LARCH-2 substantial amendment 2, making protocol version 3.0. Dated 6 July 2026

To reduce travel, the windows of V3, V4 and V5 become 7 days either side, and any of them may be
held by telephone with a home reading. Anti-inflammatory drugs are allowed for up to 14
consecutive days. Planned start: 20 July 2026.
""",
    )
    write_pdf(
        "TMF/approvals/ethics letters.pdf",
        """
# Westmarch Research Ethics Committee, 12 January 2026

The committee gives a favourable opinion of LARCH-2, protocol version 1.0, at all five sites.

# Westmarch Research Ethics Committee, 14 April 2026

The sub-committee discussed substantial amendment 1 on 2 April and asked for a plainer paragraph
on potassium in the information sheet. That has been received, and a favourable opinion is given
with effect from today.

# Westmarch Research Ethics Committee, 28 July 2026

The committee is not persuaded that home readings are safe without blood tests, and cannot give
a favourable opinion of substantial amendment 2. The sponsor may submit a modified amendment.
""",
    )
    write_xlsx(
        "TMF/approvals/site tracker.xlsx",
        {
            "Tracker": [
                ["Site", "Prefix", "Opened", "SA1 research office OK", "SA2 research office OK"],
                *(
                    [name, site, date(2026, 1, 19), ok, second]
                    for (site, name), ok, second in zip(
                        SITES.items(),
                        [
                            AMENDED["ASH"],
                            date(2026, 4, 8),
                            AMENDED["COR"],
                            date(2026, 4, 27),
                            date(2026, 6, 1),
                        ],
                        [date(2026, 7, 15), date(2026, 7, 17), None, None, None],
                        strict=True,
                    )
                ),
            ]
        },
    )
    write_scan(
        "TMF/approvals/scan0041.jpg",
        """
DUNMARROW INFIRMARY - RESEARCH OFFICE

27 April 2026

Dear study office,

LARCH-2: substantial amendment 1 (protocol version 2.0)

We have reviewed the amendment and have no objection to it.

Our pharmacy must first add the new interaction to its prescribing system, and the nurses need \
training. The amendment may therefore be implemented here from 18 May 2026, and not before.

There is no change to the site's costs.

Yours sincerely,
Ottoline Brack, Research Governance
""",
    )
    for name, version, floor, status in [
        (
            "deviation plan (2).docx",
            "1.1",
            "80",
            "Approved and signed by the chief investigator and the sponsor on 7 September 2026.",
        ),
        (
            "deviation plan FINAL.docx",
            "1.2",
            "75",
            "Prepared 28 September 2026. Replaces version 1.1 on signature. Chief "
            "investigator: ________ Sponsor: ________",
        ),
    ]:
        write_docx(
            f"stats/{name}",
            PLAN.replace("@VERSION", version).replace("@FLOOR", floor).replace("@STATUS", status),
        )
    write_pdf(
        "TMF/manuals/lab manual.pdf",
        """
# LARCH-2 laboratory manual

# Collection

Take one serum tube and one EDTA tube. Release the tourniquet as soon as blood flows, and do not
let the participant clench a fist. Label tubes at the bedside, and send them to the laboratory
within an hour. Do not chill whole blood.

# Results

Enter results as the laboratory prints them, with any remark. Damaged red cells release
potassium, so a potassium result from a sample with any degree of haemolysis is not valid. The
sample's other results may be used.

|Test|Usual unit|Other units|
|Potassium, sodium|mmol/L|The same figure in mEq/L|
|Creatinine|mg/dL|1 mg/dL is 88.4 micromol/L|
|ALT|U/L|None|
|Haemoglobin|g/L|1 g/dL is 10 g/L|

# Storage

No samples are kept for the study. Laboratories dispose of them as they usually do.
""",
    )
    write_pdf(
        "pharmacy/batch release.pdf",
        """
# Quillon Clinical Supplies: release of LARCH-2 kits

Velodrastat 2 mg or matching placebo, in kits of 100 tablets*. Store below 25 C.

|Lot|Kit numbers|Released|Labelled expiry|
|L2401|1001 to 1999|9 January 2026|30 June 2026|
|L2402|2001 to 2999|3 April 2026|31 July 2026|
|L2407|7001 to 7999|11 May 2026|31 March 2027|

Released by Ysolde Marrick, Qualified Person, who alone may change an expiry date.

* Lot L2407 was filled on the new line, at 120 tablets a kit.
""",
    )
    write_csv(
        "pharmacy/Ashcombe store temperatures.csv",
        [
            ["date", "min_c", "max_c"],
            *(
                [
                    date(2026, 1, 19) + days(n),
                    round(rng.uniform(16, 19), 1),
                    round(rng.uniform(20, 24), 1),
                ]
                for n in range(245)
            ),
        ],
    )
    write_csv(
        "monitoring/running list of PDs (Fenn).csv",
        [
            ["subject", "what", "my grade"],
            ["ASH-008", "screening K 5.3", "major"],
            ["ASH-019", "bloods before consent", "major, exclude"],
            ["ASH-022", "wk 8 late", "minor"],
            ["ASH-029", "wrong kit", "major"],
            ["BRI-017", "no wk 8", "minor"],
            ["BRI-029", "no wk 8 or wk 12", "major"],
            ["BRI-031", "wk 12 late", "minor"],
            ["COR-006", "diclofenac 5 weeks", "major"],
            ["COR-017", "wrong kit", "major"],
            ["COR-026", "compliance 73%", "major"],
            ["DUN-023", "K 4.9 after SA1", "major"],
            ["ELS-009", "K 5.2, waiver on file", "not a PD"],
        ],
    )
    target("data mgmt/export 2026-10-02/README.txt").write_text(
        "LARCH-2 database export, taken 2 October 2026. Blind: no treatment "
        "arms.\nDates are year-month-day, and times are the site's own. UNS is an "
        "unscheduled sample.\nA medicine's start and stop are the first and last "
        "days on which it was taken.\nThere will be no further export before the "
        "review.\n"
    )


def mail():
    office, person = "Marit Olwen (study manager)", "Ysolde Marrick (Qualified Person)"
    write_thread(
        "mail/RE RE shelf life.eml",
        "RE: RE: shelf life",
        [
            (
                person,
                "2026-06-02",
                "The new stability results are in. Lots L2401 and L2402 are both extended "
                "to 31 December 2026, including kits that participants already hold. "
                "Stickers will follow, but the extension does not depend on them.",
            ),
            (
                office,
                "2026-06-03",
                "Thank you, that saves us a recall. I have told the five pharmacies.",
            ),
            (
                person,
                "2026-09-14",
                "Our audit found that the older of the two lots stood in a warm depot in "
                "January. I have to withdraw its extension, as if it had never been given, "
                "so its labelled date applies. The other lot was never there.",
            ),
            (
                office,
                "2026-09-15",
                "That would affect people at every site, and they have all finished "
                "dosing. Did the whole lot go through that depot? Our delivery notes show "
                "two carriers.",
            ),
            (
                person,
                "2026-09-24",
                "You are right to ask. Only the pallets for Dunmarrow and Elsworthy went "
                "that way. My withdrawal stands for those two hospitals, and for the other "
                "three the June extension is restored in full.",
            ),
            (
                person,
                "2026-10-01",
                "One more piece of paper: Elsworthy's pallet had its own logger, now "
                "downloaded, and it never left the cold room. Treat it like the other "
                "three. I have nothing of the kind for the remaining pallet, and am "
                "closing the investigation.",
            ),
        ],
    )
    write_thread(
        "mail/kit question.eml",
        "RE: two kits",
        [
            (
                office,
                "2026-09-21",
                "Two pharmacies took the wrong box from the shelf. Without telling me any "
                "arms, could you say whether kits 1952 and 7951 held what those "
                "participants had been allocated?",
            ),
            (
                "Tobiah Renn (unblinded statistician)",
                "2026-09-22",
                "Kit 7951 did, and kit 1952 did not. Please ask me nothing more about "
                "either until lock.",
            ),
        ],
    )
    write_thread(
        "mail/moving house.eml",
        "RE: participant moving house",
        [
            (
                "Isaude Penn (Brindlemere)",
                "2026-06-29",
                "One of ours is moving to the coast, having done week 4, and would like to "
                "carry on at Dunmarrow with the same kit. We will keep the dosing page.",
            ),
            (
                "Corin Vale (IRT helpdesk)",
                "2026-07-10",
                "The system cannot move a record, so I have keyed a new one at Dunmarrow "
                "with their next free subject number and the same randomisation number. "
                "The consent already given carries over.",
            ),
        ],
    )
    write_thread(
        "mail/waiver.eml",
        "RE: can we go ahead",
        [
            (
                "Dr Anselm Rooke (Elsworthy)",
                "2026-03-09",
                "ELS-009 is booked for tomorrow with a potassium of 5.2. She is well and I "
                "expect it is diet. May we randomise, and repeat the test the day after?",
            ),
            (
                "Dr Leocadia Finch (medical monitor)",
                "2026-03-09",
                "Yes, take this as a waiver. I see no need to log it.",
            ),
        ],
    )
    write_thread(
        "mail/plan signature.eml",
        "RE: plan for signature",
        [
            (
                office,
                "2026-09-28",
                "Here is the plan with the statistician's suggestion on compliance. Could "
                "you sign this week?",
            ),
            (
                "Evander Thole (sponsor)",
                "2026-10-05",
                "I would rather not move a threshold once people have seen the tablet "
                "counts, and shall not be signing. Separately, the insurance renewal has "
                "come through.",
            ),
        ],
    )
    write_thread(
        "mail/meeting room.eml",
        "Investigators' meeting",
        [
            (
                "Hesper Quill (events)",
                "2026-10-06",
                "The library is booked for 22 October from ten. The projector takes "
                "widescreen slides. Please send numbers for lunch by the Friday before.",
            ),
        ],
    )


TRAPS = {
    "versions": (
        "Version 2.0 starts at each site on the later of the ethics opinion (14 "
        "April, so not 8 April at Brindlemere) and the research office's date (18 "
        "May at Dunmarrow, in the scan, not the tracker's 27 April). Amendment 2 "
        "was refused, and plan 1.2 was never signed."
    ),
    "altered letter": (
        "Elsworthy's letter (R&D letters, page 4) is altered in pen by its signatory from 1 June "
        "to 26 May. The text layer and the tracker keep 1 June. So ELS-029 was ineligible at "
        "4.9, and ELS-014's V4 on 29 May was inside the wider window."
    ),
    "struck out": (
        "ASH-031's V4 has no page, and its date is struck through in the site log: it was missed."
    ),
    "comments": (
        "In comments.csv, BRI-024 took four more days of a five-day course of ibuprofen, and "
        "13 more of COR-027's tablets came back, which leaves 66 of 84. COR-033's two change "
        "nothing."
    ),
    "signed count": (
        "The pharmacy's signed record, attached to the mail that Fenn forwards, has 41 tablets "
        "back from DUN-024's kit. The export's 14 is a transposition, and the original prevails "
        "(plan 2)."
    ),
    "day 1": (
        "Windows run from the first dose (protocol 5, note): ASH-011 is inside "
        "them and COR-009 is not."
    ),
    "queries": (
        "Closed queries correct ASH-022, COR-019, BRI-012, ELS-013, ELS-028 and "
        "DUN-026. BRI-022's was reversed, and those of DUN-028 and ELS-021 were "
        "not closed (plan 2)."
    ),
    "eligibility": (
        "COR-024 was randomised under 2.0 and DUN-023 under 1.0. Haemolysis voids "
        "ASH-008's first result and BRI-026's repeat (lab manual). ELS-009's "
        "repeat came too late and its waiver does not count. Corvale's creatinine "
        "is in micromol/L from May (COR-028 fails, COR-030 passes). ASH-014 was 80 "
        "at consent. ELS-021 fails on the last two readings."
    ),
    "consent": (
        "ASH-019's blood was taken before consent, which is major but does not "
        "exclude. COR-015 and ELS-024 did not sign the new form in time."
    ),
    "attendance": (
        "ASH-025's V4 is only in the site log. COR-021's V3 (a cell comment) and "
        "ELS-011's V5 were by telephone. DUN-008 left after V4's window closed, "
        "and COR-012 before."
    ),
    "transfer": "DUN-037 is BRI-029, by the randomisation number and the helpdesk's mail.",
    "medicines": (
        "Two abutting courses make nine days for ASH-016. Co-amilofruse holds "
        "amiloride, and co-trimoxazole trimethoprim. Topical use, seven days "
        "exactly, days outside dosing and trimethoprim under 1.0 are allowed."
    ),
    "compliance": (
        "Lot L2407 has 120 tablets (the release's footnote). COR-026's pause was "
        "the investigator's and DUN-031's was not. ASH-034 is at 80% exactly, and "
        "BRI-020 at 79.8%."
    ),
    "supply": (
        "The mail thread leaves L2401 expiring on 30 June at Dunmarrow alone. Kit "
        "7951 held the same treatment, and kit 1952 did not."
    ),
    "conversation": (
        "The steering committee excluded ELS-015 and ELS-026, then restored "
        "ELS-026. The slides must have no participant numbers."
    ),
}


def gold():
    out = {row[0] for row in DEVIATIONS if row[3] == "Major" and row[1] != "CONSENT"} | {"ELS-015"}
    population = {who: "V5" in one and who not in out for who, one in PEOPLE.items()}
    sites = {}
    for prefix, name in [*SITES.items(), ("", "Total")]:
        grades = [row[3] for row in DEVIATIONS if row[0].startswith(prefix)]
        kept = [keep for who, keep in population.items() if who.startswith(prefix)]
        sites[name] = [len(kept), grades.count("Major"), grades.count("Minor"), sum(kept)]
    return {
        "traps": TRAPS,
        "site_columns": ["Randomised", "Major", "Minor", "Per protocol"],
        "sites": sites,
        "deviations": sorted(DEVIATIONS),
        "excluded": [who for who, keep in population.items() if not keep],
        "per_protocol": [who for who, keep in population.items() if keep],
    }


def main():
    shutil.rmtree(SEED, ignore_errors=True)
    for index, site in enumerate(SITES):
        for number in range(1, [39, 36, 41, 37, 35][index]):
            enrol(f"{site}-{number:03}", date(2026, 1, 29) + days(4 * number + index))
    for name, (head, *rows) in TABLES.items():
        rows.sort(key=lambda row: row[0])
        write_csv(
            "data mgmt/IRT randomisations.csv"
            if name == "irt"
            else f"data mgmt/export 2026-10-02/{name}.csv",
            [head, *rows],
        )
    site_logs()
    queries()
    adverse_events()
    site_comments()
    documents()
    research_offices()
    close_out()
    mail()
    (HERE / "evaluator/gold_answer_reference.json").write_text(json.dumps(gold(), indent=1) + "\n")


if __name__ == "__main__":
    main()
