"""Writes the workspace from input_texts.txt and seeded books, and the figures of the gold answer.

The figures come from what the books were made from, and not from reading the files back.
"""

import csv
import json
import random
import shutil
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from itertools import groupby
from pathlib import Path
from xml.sax.saxutils import escape

from docx import Document
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Font
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from reportlab import rl_config
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

rl_config.invariant = 1
TASK = Path(__file__).parent
SEED = TASK / "workspace_seed"
RANDOM = random.Random(2026)
DAY = date.fromisoformat
START, END = DAY("2025-04-01"), DAY("2026-03-31")
FLATS = range(1, 37)
PEOPLE = """Ansel Brightwater, Maud Okonedo, Tobias Renwold, Ilse Carraway, Quillon Lettings Ltd,
Dorian Pask, Nerys Aldous, Kofi Lanthorn, Sunniva Breck, Emeric Doyne, Quillon Lettings Ltd,
Halima Stroud, Jory Penhale, Wanda Eskell, Rafiq Tollemy, Greta Mossop, Lorcan Abara, Tam Yelland,
Osric Naylan, Fenella Garrick, Matthias Orrell, Zainab Corliss, Piers Wendover, Anouk Selby,
Caspar Idowu, Rhoda Kestle, Evander Quist, Mirela Thackray, Quillon Lettings Ltd, Barnaby Ferrow,
Leonie Haskett, Idris Mallender, Sorcha Vellacott, Hugo Ravelin, Bram Ostrey, Yevgenia Stroud"""
NAMES = dict(zip(FLATS, (one.strip() for one in PEOPLE.split(",")), strict=True))
A = dict(enumerate([2.0, 2.4, 3.1, 3.5, 2.3, 3.2] * 5 + [2.2, 2.6, 3.3, 3.6, 2.4, 3.4], 1))
B = dict(enumerate([0] * 6 + [2.4, 2.9, 3.8, 4.2, 2.8, 3.9] * 5, 1))
REPAIRS = "General repairs"
BUDGET = {
    "Cleaning": ("A", 9400),
    "Gardening": ("A", 4300),
    "Electricity": ("A", 4600),
    "Insurance": ("A", 15200),
    REPAIRS: ("A", 12000),
    "Roof repairs": ("A", 1500),
    "Fire safety": ("A", 1800),
    "Management fee": ("A", 10368),
    "Accountancy": ("A", 950),
    "Reserve fund contribution": ("A", 12000),
    "Lift contract": ("B", 2700),
    "Lift repairs": ("B", 2000),
    "Lift telephone": ("B", 330),
    "Gas": ("C", 21500),
    "Boiler servicing": ("C", 1400),
}
JOBS = """Replace failed light fittings, Ease and adjust landing window, Refix loose handrail,
Renew door entry button, Fill and paint scuffed wall, Refix stair nosing, Renew lock to meter
cupboard, Reset light timer, Reglaze cracked pane, Repair riser cupboard hinge"""
PLACES = ["east stair", "west stair", "ground floor hall", "rear lobby", "basement passage"]
ACTUAL = defaultdict(float)
PAPERS, BANK, NUMBERS = [], [], {}


def target(name):
    path = SEED / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_csv(name, rows):
    with target(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def write_book(name, rows, comments=(), prose=None):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cell in book.active[1]:
        cell.font = Font(bold=True)
        book.active.column_dimensions[cell.column_letter].width = 24
    for cell, text in comments:
        book.active[cell].comment = Comment(text, "IT")
    if prose:
        book.active.column_dimensions[prose].width = 110
        for cell in book.active[prose]:
            cell.alignment = Alignment(wrap_text=True)
    book.save(target(name))


def write_scan(name, text):
    lines = text.split("\n")
    image = Image.new("L", (1150, 150 + 46 * len(lines)), 238)
    font = ImageFont.truetype("DejaVuSerif.ttf", 27)
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((70, 70 + 46 * row), line, 35, font)
    image = image.rotate(0.5, Image.BICUBIC, fillcolor=215).filter(ImageFilter.GaussianBlur(0.5))
    image.save(target(name), quality=55)


def pen(canvas, x, y, text, size):
    """Draws words as shapes, so that like ink they are no part of the page's text."""
    font = ImageFont.truetype("DejaVuSerif-Italic.ttf", size * 4)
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


def track(paragraph, text):
    change = OxmlElement("w:ins")
    for key, value in (("id", "1"), ("author", "Cordelia Vane"), ("date", "2025-12-11T16:20:00Z")):
        change.set(qn(f"w:{key}"), value)
    change.append(paragraph.add_run(text).element)
    paragraph._p.append(change)


def write_text(name, lines, opening):
    path = target(name)
    if path.suffix == ".pdf":
        styles, story = getSampleStyleSheet(), []
        for line in lines:
            if line == "TABLE":
                rows = [
                    [n, (n - 1) // 6 or "Ground", f"{A[n]:.2f}%", f"{B[n]:.2f}%"] for n in FLATS
                ]
                story.append(Table([["Flat", "Floor", "Schedule A", "Schedule B"], *rows]))
            elif line == "BALANCES":
                rows = [
                    [n, f"{one:,.2f}" if one >= 0 else f"({-one:,.2f})"]
                    for n, one in (opening | {"Total": sum(opening.values())}).items()
                ]
                story.append(Table([["Flat", "Owing (in credit)"], *rows], repeatRows=1))
            else:
                style = styles["Heading2" if line[0] == "#" else "BodyText"]
                story.append(Paragraph(escape(line.lstrip("# ")), style))
        SimpleDocTemplate(str(path)).build(story)
    elif path.suffix == ".docx":
        paper = Document()
        for line in lines:
            text, _, added = line.lstrip("# ").partition("[tracked]")
            paragraph = paper.add_paragraph(text, "Heading 2" if line[0] == "#" else None)
            if added:
                track(paragraph, added)
        paper.save(path)
    elif path.suffix == ".eml":
        mail = EmailMessage()
        mail["From"], sent, mail["Subject"] = lines[0].split("|")
        mail["To"] = "Imogen Tarrow <imogen@tarrowblocks.example>"
        mail["Date"] = format_datetime(datetime.fromisoformat(sent).replace(hour=10, tzinfo=UTC))
        mail.set_content("\n\n".join(lines[1:]), cte="7bit")
        path.write_bytes(bytes(mail))
    else:
        path.write_text("\n\n".join(lines) + "\n", encoding="utf-8")


def month(offset, day=1):
    """A day of the month that is so many months after April 2025."""
    year, index = divmod(2025 * 12 + 3 + offset, 12)
    return date(year, index + 1, day)


def bill(supplier, head, text, net, first, last=None, *, vat=20, cost=None, **odd):
    """Books a paper. `cost` is what the block bears, where that is not the paper's total."""
    first, last = DAY(str(first)), DAY(str(last or first))
    NUMBERS[supplier] = NUMBERS.get(supplier, RANDOM.randrange(1000, 8000)) + RANDOM.randint(2, 19)
    gross = round(net * (100 + vat) / 100, 2)
    paper = {
        "supplier": supplier,
        "number": f"{supplier[:3].upper()}-{NUMBERS[supplier]}",
        "dated": last + timedelta(RANDOM.randint(2, 12)),
        "site": "Wrenfold Court",
        "job": f"J{RANDOM.randrange(10000, 99999)}",
        "coded": head,
        "keyed": gross,
        "paid": net > 0,
        "text": text,
        "net": net,
        "vat": vat,
        "gross": gross,
        "first": first,
        "last": last,
    } | odd
    PAPERS.append(paper)
    inside = max((min(last, END) - max(first, START)).days + 1, 0)
    ACTUAL[head] += (gross if cost is None else cost) * inside / ((last - first).days + 1)
    return paper


def regular_bills():
    gas = [2480, 1790, 1120, 760, 690, 700, 980, 1710, 2390, 2950, 3120, 2840, 2530, 1820]
    for n in range(-1, 13):
        span = month(n), month(n + 1) - timedelta(1)
        bill("Brisk Cleaning", "Cleaning", "Cleaning of common parts", 640 + 32 * (n > 5), *span)
        bill("Thyme Gardens", "Gardening", "Grounds contract", 355, *span, vat=0)
        net = gas[n + 1] + RANDOM.randrange(9000) / 100
        bill("Norland Gas", "Gas", "Gas to boiler house", net, *span, vat=5)
    for n in range(-2, 11, 3):
        span = month(n, 15), month(n + 3, 14)
        net = RANDOM.randrange(98000, 131000) / 100
        text = "Landlord's supply, actual reading"
        if n == 7:
            guess = "Landlord's supply, estimated reading"
            old = bill("Voltaic Energy", "Electricity", guess, 1688.4, *span, vat=5, cost=0)
            old["paid"] = False
            text += f". Replaces {old['number']}"
        bill("Voltaic Energy", "Electricity", text, net, *span, vat=5)
        span = month(n), month(n + 3) - timedelta(1)
        net = 545 if n < 7 else 590
        bill("Corvane Lifts", "Lift contract", "Maintenance contract", net, *span, dated=span[0])
    for n in range(0, 13, 3):
        span = month(n), month(n + 3) - timedelta(1)
        bill("Tarrow Block Management", "Management fee", "Fee", 2160, *span, dated=span[0])
        bill("Beacon Fire", "Fire safety", "Test alarm and smoke vents", 362, month(n, 16))
    for year, net in ((2024, 14235), (2025, 16790)):
        span = date(year, 6, 24), date(year + 1, 6, 23)
        text = "Buildings policy, premium tax included"
        bill("Sable Brokers", "Insurance", text, net, *span, vat=0, dated=span[0])
    for day, agreed in (("2025-05-14", None), ("2025-11-19", 540)):
        text = "Service communal boiler"
        bill("Emberline Heat", "Boiler servicing", text, 585, day, cost=agreed, agreed=agreed)


def odd_bills():
    pike, fennick = "Pike & Daughter", "Fennick Maintenance"
    jobs, made = [" ".join(one.split()) for one in JOBS.split(",")], []
    work = [f"{job}, {place}" for job in jobs for place in PLACES]
    RANDOM.shuffle(work)
    for n, text in enumerate(work):
        day = DAY("2025-03-06") + timedelta(n * 8 + RANDOM.randrange(5))
        odd = {"site": "Wrenfold Mews", "cost": 0} if n in (13, 37) else {}
        net = RANDOM.randrange(70, 290)
        made.append(bill(RANDOM.choice([pike, fennick]), REPAIRS, text, net, day, **odd))
    made[21]["keyed"] = made[21]["net"]
    twin = made[28]
    again = {"job": twin["job"], "dated": twin["dated"] + timedelta(47), "paid": False, "cost": 0}
    bill(twin["supplier"], REPAIRS, twin["text"], twin["net"], twin["first"], **again)
    twin = made[8]
    bill(twin["supplier"], REPAIRS, twin["text"] + " (vandalised)", twin["net"], "2026-01-20")
    for text, net, day, cost in [
        ("Make good hall ceiling after leak from Flat 8", 405, "2025-06-17", 0),
        ("Rehang lobby door after Flat 23 removal", 295, "2025-08-27", None),
        ("Clear sofa and wardrobe from bin store", 190, "2025-12-02", 0),
        ("Renew top landing ceiling after burst tank", 1950, "2025-10-22", 500),
        ("Relay sunken paving at entrance", 760, "2025-03-27", None),
        ("Repair cycle store gate", 335, "2026-03-30", 0),
    ]:
        bill(pike, REPAIRS, text, net, day, cost=cost, dated=DAY(day) + timedelta(11))
    bill("Limner Decorating", REPAIRS, "Redecorate stairs", 11400, "2025-07-25", cost=0, paid=False)
    bill("Weft Flooring", REPAIRS, "Stair carpet", 3615, "2025-08-14", cost=1338)
    lifts = "Corvane Lifts", "Lift repairs"
    bill(*lifts, "Renew drive and controller", 8870, "2025-09-15", cost=8870 * 1.2 - 4000)
    bill(*lifts, "Renew car door rollers", 415, "2026-01-08", coded=REPAIRS)
    text = "Renew north valley and parapet flashings"
    bill("Ashlar Roofing", "Roof repairs", text, 6150, "2025-11-20")
    text = "Scaffold to north side, for Ashlar"
    bill("Upright Access", "Roof repairs", text, 1570, "2025-11-03", coded=REPAIRS)
    text = "Certifying the statement for the year ended 31 March 2025"
    bill("Pellam Oake", "Accountancy", text, 775, "2025-07-08", cost=0)
    text = "Credit for two missed visits"
    bill("Brisk Cleaning", "Cleaning", text, -148, "2025-08-01", "2025-08-31", keyed=177.6)
    text = "Credit for vent test charged but not done"
    late = {"keyed": None, "dated": DAY("2026-05-06")}
    bill("Beacon Fire", "Fire safety", text, -120, "2026-01-16", **late)
    ACTUAL[REPAIRS] += 594
    ACTUAL["Accountancy"] += 1008
    ACTUAL["Reserve fund contribution"] += 12000
    for n in range(-1, 13):
        amount = 26.4 if n < 9 else 28.8
        BANK.append((month(n, 18), "DD LINNET TELECOM", -amount))
        ACTUAL["Lift telephone"] += amount * (0 <= n < 12)


def write_bills():
    PAPERS.sort(key=lambda one: one["dated"])
    ledger = [["Date", "Supplier", "Invoice", "Head", "Amount"]]
    for part in range(4):
        canvas = Canvas(str(target(f"Invoices/lever arch {part + 1}.pdf")), (595, 420))
        for one in PAPERS[part * 36 : (part + 1) * 36]:
            when = f"Period: {one['first']:%d %b %Y} to {one['last']:%d %b %Y}"
            if one["first"] == one["last"]:
                when = f"Work done: {one['first']:%d %b %Y}    Job sheet: {one['job']}"
            lines = [
                f"{'Invoice' if one['net'] > 0 else 'Credit note'} {one['number']}",
                f"Date: {one['dated']:%d %b %Y}",
                "To: Harrowmere Freeholds Limited, c/o Tarrow Block Management",
                f"Site: {one['site']}, Sallow Lane",
                when,
                f"Details: {one['text']}",
                f"Net: £{abs(one['net']):,.2f}",
                f"VAT at {one['vat']}%: £{abs(one['gross'] - one['net']):,.2f}",
                f"Total: £{abs(one['gross']):,.2f}",
            ]
            canvas.setFont("Helvetica-Bold", 17)
            canvas.drawString(50, 365, one["supplier"])
            canvas.line(50, 355, 545, 355)
            canvas.setFont("Helvetica", 11)
            for row, line in enumerate(lines):
                canvas.drawString(50 if row < 6 else 380, 325 - 28 * row, line)
            if agreed := one.get("agreed"):
                canvas.setStrokeColor("navy")
                canvas.setFillColor("navy")
                canvas.line(410, 103, 458, 107)
                pen(canvas, 465, 101, f"£{agreed}.00", 14)
                pen(canvas, 50, 120, "Billed for two men, only one came.", 14)
                pen(canvas, 50, 98, f"Emberline accept £{agreed} inc. VAT in full", 14)
                pen(canvas, 50, 76, "settlement. Pay that. IT 3/12/25", 14)
            canvas.showPage()
            if one["keyed"]:
                ledger.append(
                    [one[key] for key in ("dated", "supplier", "number", "coded", "keyed")]
                )
            if one["paid"]:
                text = f"BP {one['supplier'].upper()} {one['number']}"
                BANK.append((one["dated"] + timedelta(14), text, -(agreed or one["gross"])))
        canvas.save()
    assert len(PAPERS) <= 4 * 36
    write_book("Accounts/purchase ledger (temp).xlsx", ledger)


def heat():
    days = sorted({DAY("2025-03-17") + timedelta(7 * n) for n in range(58)} | {END})
    swap, used = DAY("2025-10-13"), defaultdict(float)
    register = [["Meter", "Tagged flat", "Model", "Display", "Fitted", "Removed"]]
    rows = []
    for flat in FLATS:
        meter, scale = f"H{RANDOM.randrange(100000, 999999)}", 1
        value = 96840 if flat == 14 else RANDOM.randrange(20000, 80000)
        rate = A[flat] * RANDOM.uniform(30, 75)
        register.append([meter, flat, "Calor 5", "kWh", "2014-06-02", str(swap) * (flat > 30)])
        for before, day in zip([days[0], *days], days, strict=False):
            season = 0.3 + abs(day.month - 7) / 4
            step = round(rate * season * RANDOM.uniform(0.8, 1.2) * (day - before).days / 7)
            value += step
            used[{16: 17, 17: 16}.get(flat, flat)] += step * (START <= day <= END)
            rows.append([day, meter, value % 100000 if scale == 1 else f"{value / scale:.3f}"])
            if flat == 22 and day == DAY("2026-01-12"):
                value = 0
                rows.append([day, meter, value])
            if flat > 30 and day == swap:
                meter, scale = f"H{RANDOM.randrange(100000, 999999)}", 1000
                value = RANDOM.randrange(120, 480)
                register.append([meter, flat, "Calor 9", "MWh", str(swap), ""])
                rows.append([day, meter, f"{value / scale:.3f}"])
    rows.sort(key=lambda row: row[:2])
    write_csv("Heating/portal export.csv", [["read_on", "meter", "reading"], *rows])
    write_book("Heating/meter register.xlsx", register)
    return used


def totals(amounts):
    return [sum(amounts[head] for head in BUDGET if BUDGET[head][0] == one) for one in "ABC"]


def demands():
    a, b, c = totals({head: amount for head, (_, amount) in BUDGET.items()})
    half = {n: round(((a + c) * A[n] + b * B[n]) / 200, 2) for n in FLATS}
    rows = []
    for day in (START, month(6), month(12)):
        for n in FLATS:
            amount = round(half[n] * (1.08 if day > END else 1), 2)
            if (n, day) == (26, month(6)):
                rows += [[day, n, "SC on account", amount + 900]]
                rows += [[day, n, "SC on account, reversal", -amount - 900]]
            rows.append([day, n, "SC on account", amount])
            if day.month == 4:
                rows.append([day, n, "Ground rent", 200])
    rows = [[f"D{4100 + n}", *row[:3], f"{row[3]:.2f}"] for n, row in enumerate(rows)]
    write_csv("Accounts/demands raised.csv", [["demand", "due", "flat", "type", "amount"], *rows])
    return half


def receipts(half):
    got = defaultdict(float)

    def pay(flat, day, amount, text=None, other=0):
        day = DAY(str(day))
        if text is None:
            first, last = NAMES[flat].upper().split()
            ref = [f"FLAT {flat}", f"WC{flat:02}", f"{flat} WRENFOLD CT", "SERVICE CHG"][flat % 4]
            ref = "FLAT 21" if flat == 12 and month(7) <= day <= END else ref
            text = f"FPI {first[0]} {last} {ref}"
        BANK.append((day, text, round(amount + other, 2)))
        got[flat] += amount * (START <= day <= END)

    for n in sorted(set(FLATS) - {2, 3, 5, 9, 11, 20, 25, 29, 31}):
        if n % 3 == 0 or n in (19, 22, 28):
            for offset in range(-1, 13):
                pay(n, month(offset, n % 24 + 2), half[n] // 6)
        else:
            for offset in (0, 6, 12):
                amount = round(half[n] * (1.08 if offset == 12 else 1), 2)
                pay(n, month(offset, RANDOM.randint(1, 24)), amount)
    for n in (2, 3, 20, 25):
        pay(n, month(0, n), half[n])
    pay(3, "2025-10-09", half[3])
    pay(9, "2025-04-03", half[9], "FPI S BRECK FLAT 9 SC AND GR", 200)
    pay(9, "2025-10-02", half[9])
    pay(31, "2025-10-17", half[15] // 6, "FPI R TOLLEMY SERVICE CHG")
    pay(18, "2026-01-22", -(half[18] // 6), "PAYMENT RECALLED T YELLAND")
    pay(7, "2025-06-12", -180.35, "BP N ALDOUS SC REFUND")
    pay(20, "2025-10-04", 700)
    pay(20, "2026-02-02", 250, "FPI P LINDQVIST-OBI WRENFOLD")
    pay(31, "2025-05-19", 400)
    pay(31, "2025-12-17", 1500, "BGC TIDEWELL BS TW-88214")
    pay(2, "2025-11-05", 1150, "COUNTER CREDIT 500114", 975)
    pay(25, "2026-03-31", 500)
    pay(25, "2026-04-01", 475)
    for flat in (5, 11, 29):
        got[flat] += half[flat] + (350 if flat == 29 else half[flat])
    quillon = round(half[5] + half[11] + 350, 2)
    for day, text, amount in [
        ("2025-04-07", "BGC QUILLON LETTINGS WC05", round(half[5] + half[11] + half[29], 2)),
        ("2025-10-06", "BGC QUILLON LETTINGS WC05", quillon),
        ("2025-04-28", "TFR HARROWMERE GR FLAT 9", -200),
        ("2025-05-06", "FPI S VELLACOTT GROUND RENT 33", 200),
        ("2025-11-11", "UNPAID CHEQUE 000731", -975),
        ("2025-07-02", "FPI R DUNMORE 4 WRENFOLD MEWS", 410),
        ("2025-07-30", "TFR TO MEWS ACCOUNT DUNMORE", -410),
        ("2026-01-15", "BGC HALCYON INSURANCE WC-5521", 1840),
        ("2025-09-12", "TFR FROM RESERVE WEFT", 3000),
        ("2025-04-30", "TFR TO RESERVE", -6000),
        ("2026-04-09", "TFR TO RESERVE 25-26 SECOND HALF", -6000),
    ]:
        BANK.append((DAY(day), text, amount))
    return got, quillon


def write_bank():
    balance = 48216.77
    old = [["Date", "Narrative", "Paid out", "Paid in", "Balance"]]
    new = []
    for day, text, amount in sorted(BANK, key=lambda line: line[0]):
        if not month(-1) <= day < month(13):
            continue
        balance += amount
        if day < month(7):
            sides = [f"{-amount:.2f}", ""] if amount < 0 else ["", f"{amount:.2f}"]
            old.append([f"{day:%d/%m/%Y}", text, *sides, f"{balance:.2f}"])
        if day >= month(6):
            new.insert(0, [day, text, f"{amount:.2f}", f"{balance:.2f}"])
    write_csv("Bank/client account.csv", old)
    write_csv("Bank/new site/download (2).csv", [["posted", "details", "amount", "balance"], *new])


def write_lists():
    opening = dict.fromkeys(FLATS, 0) | {
        n: RANDOM.randrange(-16000, 19000) / 100 for n in FLATS if n % 5
    }
    opening |= {7: -180.35, 20: 64.18, 24: -312.4, 27: 412.6, 31: 1640.25, 32: 288.1, 13: 301.75}
    opening[26] = 263.4
    rows = [[n, abs(one), "Cr" if one < 0 else "Dr"] for n, one in (opening | {26: 236.4}).items()]
    notes = [
        ("B28", "200.00 of this is the 2024 ground rent, put here in error. Not service charge."),
        ("B14", "Disputes this and wants it written off. Landlord has refused."),
    ]
    header = ["Flat", "Balance at 31 March 2025", "Dr/Cr"]
    write_book("Accounts/2024-25/balances carried forward.xlsx", [header, *rows], notes)
    opening[27] -= 200
    rows = [[n, NAMES[n], (n - 1) // 6 or "Ground", A[n] / 100, B[n] / 100] for n in FLATS]
    header = ["Flat", "Leaseholder (January 2025)", "Floor", "Schedule A", "Schedule B"]
    write_book("Office/flat list.xlsx", [header, *rows])
    revised = {"Lift repairs": 11000, "Reserve fund contribution": 15000, "Insurance": 16200}
    for name, changes in (("FINAL", {}), ("v2 Sept revised", revised)):
        rows = [[head, one, changes.get(head, amount)] for head, (one, amount) in BUDGET.items()]
        rows.append(["Total", None, sum(row[2] for row in rows)])
        write_book(f"Accounts/budget 25-26 {name}.xlsx", [["Head", "Schedule", "Budget"], *rows])
    return opening


def write_day_book():
    """Routine calls, put together from the phrases in day_book.txt, around its dated entries."""
    parts = (TASK / "day_book.txt").read_text(encoding="utf-8").strip().split("\n\n")
    ways, matters, endings, dated = (part.split("\n") for part in parts)
    chance = random.Random(7)
    rows = [[DAY(line[:10]), line[11:]] for line in dated]
    days = [day for n in range(365) if (day := START + timedelta(n)).weekday() < 5]
    callers = [NAMES[n] for n in FLATS if n not in (3, 5, 11, 20, 29)]
    for day in chance.choices(days, k=340):
        first, second = (one.format(chance.choice(PLACES)) for one in chance.sample(matters, 2))
        also = f" Also {second}." * (chance.random() < 0.4)
        text = f"{chance.choice(callers)} {chance.choice(ways)} {first}.{also}"
        rows.append([day, f"{text} {chance.choice(endings)}"])
    write_book("Office/day book.xlsx", [["Date", "Note"], *sorted(rows)], prose="B")


def write_scans():
    write_scan(
        "Legal/scan0007.pdf",
        f"""DEED OF VARIATION, dated 19 March 2025
Wrenfold Court, Flats 20 and 21

1. The box room of Flat 21 is added to Flat 20.
2. The surveyor having measured both flats, the percentages
for the Year beginning 1 April 2025 and all later Years are:

Flat 20:   Schedule A 2.85%    Schedule B 3.45%
Flat 21:   Schedule A 2.65%    Schedule B 3.25%

3. In all other respects the leases continue in force.

Executed as a deed, before a witness, by:
Cordelia Vane, director, for the Landlord   (signed)
{NAMES[20]}, Flat 20   (signed)
{NAMES[21]}, Flat 21   (signed)""",
    )
    write_scan(
        "Office/phone photos/IMG_2207.jpg",
        """PAYING-IN BOOK, Wrenfold Court client account
Slip 500114        5 November 2025

Cheque 004418    Okonedo    1,150.00
Cheque 000731    Idowu    975.00

Total    2,125.00""",
    )
    write_scan(
        "Office/phone photos/IMG_2391.jpg",
        """CULVERT BROTHERS, drainage engineers
Invoice 7734        Date: 21 May 2026
To: Harrowmere Freeholds Limited
Site: Wrenfold Court, Sallow Lane

17 March 2026: jet and clear main drain    495.00
28 April 2026: camera survey of main drain    260.00

Net    755.00
VAT at 20%    151.00
Total to pay    906.00""",
    )


def write_gold(used, half, got, opening):
    a, b, c = totals(ACTUAL)
    roof, flats = ACTUAL["Roof repairs"], {}
    names = NAMES | {20: "Perpetua Lindqvist-Obi", 3: "Odile Marchetti-Rao"}
    for n in FLATS:
        pa, pb = {20: (2.85, 3.45), 21: (2.65, 3.25)}.get(n, (A[n], B[n]))
        parts = [
            round((a - roof) * pa / 100 + min(roof * pa / 100, 250), 2),
            round(b * pb / 100, 2),
            round(c * (0.3 * pa / 100 + 0.7 * used[n] / sum(used.values())), 2),
        ]
        extra = {8: 486, 25: 402, 30: 228}.get(n, 0) - 90 * (n > 18 and opening[n] <= 250)
        row = dict(zip(("Schedule A", "Schedule B", "Schedule C"), parts, strict=True)) | {
            "Share of costs": sum(parts),
            "Demanded on account": 2 * half[n],
            "Balancing charge": sum(parts) - 2 * half[n],
            "received": got[n],
            "balance": opening[n] + sum(parts) + extra - got[n],
        }
        flats[n] = {key: round(one, 2) for key, one in row.items()} | {"leaseholder": names[n]}
    path = TASK / "evaluator/gold_answer_reference.json"
    gold = json.loads(path.read_text(encoding="utf-8"))
    gold["heads"] = {h: {"Budget": BUDGET[h][1], "Actual": round(ACTUAL[h], 2)} for h in BUDGET}
    gold["flats"] = flats
    path.write_text(json.dumps(gold, indent=2) + "\n", encoding="utf-8")


def main():
    shutil.rmtree(SEED, ignore_errors=True)
    regular_bills()
    odd_bills()
    write_bills()
    used, half = heat(), demands()
    got, quillon = receipts(half)
    write_bank()
    write_scans()
    write_day_book()
    opening = write_lists()
    write_gold(used, half, got, opening)
    text = (TASK / "input_texts.txt").read_text(encoding="utf-8")
    text = text.format(
        percentages="TABLE",
        balances="BALANCES",
        quillon=f"{quillon:,.2f}",
        budget_total=f"{sum(amount for _, amount in BUDGET.values()):,}",
        **{f"name{n}": name for n, name in NAMES.items()},
    )
    for section in text.split("=== ")[1:]:
        name, *lines = section.strip().split("\n")
        write_text(name, lines, opening)


if __name__ == "__main__":
    main()
