"""Writes the scans, the two policies and the blank form."""

import random
from datetime import datetime
from pathlib import Path

import xlsxwriter
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

SEED = Path(__file__).parent / "workspace_seed"
FIRM = "Lintel & Reed Pipe Organs"
# The merchant, its strapline, the number, the date, the items and the last line.
Receipt = tuple[str, str, int, str, dict[str, float], str]
DINNER = (
    "THE SALT LARDER", "Quay Street, Carrigmoyle", 7315, "12 May 2026 19:52",
    {"Chowder": 8.5, "Baked hake": 21.0, "Glass red wine": 7.8, "Coffee": 3.4}, "Table 6, 1 guest",
)  # fmt: skip
RECEIPTS: list[Receipt] = [
    ("WESTMARCH RAIL", "Ardnalee to Carrigmoyle", 52964, "12 May 2026 07:14",
     {"Standard return": 58.4, "Seat booking": 5.0}, "Keep for inspection"),
    DINNER,
    ("HERON CABS", "Station to cathedral", 4127, "12 May 2026 10:26",
     {"Fare": 14.6, "Luggage": 2.0}, "Safe home"),
    ("GANNET HOUSE HOTEL", "Check-out, room 14", 2893, "14 May 2026 08:05",
     {"Room 12 May": 162.0, "Room 13 May": 128.0}, "Guest: N. Vasko"),
    DINNER,
    ("MULVEY HARDWARE", "Bridge End, Carrigmoyle", 6472, "13 May 2026 11:41",
     {"Hide glue": 18.95, "Brass screws": 12.3, "Felt strip": 16.5}, "No refund on cut goods"),
    ("HERON CABS", "Cathedral to station", 4359, "14 May 2026 16:48",
     {"Fare": 14.6, "Luggage": 2.0}, "Safe home"),
]  # fmt: skip


def scan(number: int, receipt: Receipt) -> None:
    merchant, strapline, serial, when, items, last = receipt
    priced = [f"{name:<19}{price:>7.2f}" for name, price in items.items()]
    total = f"{'TOTAL EUR':<19}{sum(items.values()):>7.2f}"
    lines = [merchant, strapline, f"Receipt {serial}", when, "", *priced, "", total]
    lines += ["VAT included. Card sale", "", last]
    name = "DejaVuSansMono.ttf" if serial % 2 else "LiberationMono-Regular.ttf"
    font, draw = ImageFont.truetype(name, 26), random.Random(number)
    paper = Image.new("L", (500, 36 * len(lines) + 70), 255)
    pen = ImageDraw.Draw(paper)
    for at, line in enumerate(lines):
        pen.text((250, 50 + 36 * at), line, fill=20 + 8 * number, font=font, anchor="mm")
    pen.rectangle((8, 8, 491, paper.height - 9), outline=205, width=2)
    for _ in range(60):
        pen.point((draw.randrange(paper.width), draw.randrange(paper.height)), fill=190)
    tilted = paper.rotate(draw.uniform(-0.9, 0.9), Image.Resampling.BICUBIC, True, fillcolor=255)
    tilted.quantize(8).save(SEED / "scans" / f"scan_{number:03}.png", optimize=True)


def policy(name: str, edition: str, night: int, meal: int) -> None:
    body = ParagraphStyle("body", fontName="Helvetica", fontSize=10, leading=14, spaceAfter=6)
    head = ParagraphStyle("head", body, fontName="Helvetica-Bold", fontSize=12, spaceBefore=10)
    title = ParagraphStyle("title", head, fontSize=19, leading=24, textColor="#7A4A12")
    look = [("BACKGROUND", (0, 0), (-1, 0), "#F3E6D0"), ("GRID", (0, 0), (-1, -1), 0.4, "#B9A27C")]
    limits = [
        ["Category", "What it covers", "Limit, VAT included"],
        ["Travel", "Standard-class rail, buses, taxis; extras included", "None"],
        ["Lodging", "The room", f"€{night} for each night"],
        ["Meals", "Food and drink, but never alcohol", f"€{meal} a day"],
        ["Materials", "Small purchases needed on site", "€150 a receipt"],
    ]
    people = [
        ["Name", "Role", "Mail"],
        ["Philippa Oduya", "Workshop manager", "p.oduya@lintelreed.example"],
        ["Anselm Roarty", "Head voicer", "a.roarty@lintelreed.example"],
        ["Ansel Rourke", "Contracts manager", "a.rourke@lintelreed.example"],
    ]
    story = [
        Paragraph(f"{FIRM}: expenses policy", title),
        Paragraph(edition, body),
        Paragraph("1. Limits", head),
        Table(limits, [80, 230, 130], style=look, spaceAfter=8),
        Paragraph("Above a limit, claim the limit and pay the rest yourself. Each night and each "
                  "day stands alone: a cheap one does not make up for a dear one.", body),
        Paragraph("2. The form", head),
        Paragraph("Use one line for each receipt, with the date of payment, its full total and "
                  "the part that you claim. If the two differ, say why in the note. Leave off "
                  "anything that the firm has paid for, by company card or on account. Give the "
                  "code of the job that bears the cost.", body),
        Paragraph("3. Approval", head),
        Paragraph("The workshop manager approves claims, or names one of the others below to do "
                  "so in her absence. Mail the approver with the job code in the subject. In the "
                  "message give your name and the total claimed, and explain any receipt that you "
                  "claim only in part.", body),
        Table(people, [130, 130, 180], style=look),
    ]  # fmt: skip
    path = str(SEED / "policies" / name)
    SimpleDocTemplate(path, pagesize=A4, invariant=1, title="", author="", subject="").build(story)


def form() -> None:
    with xlsxwriter.Workbook(SEED / "claim_form.xlsx") as book:
        book.set_properties({"created": datetime(2026, 4, 1)})
        sheet = book.add_worksheet("Claim")
        box = {"border": 1, "border_color": "#B9A27C", "valign": "top"}
        head = book.add_format({**box, "bold": True, "bg_color": "#F3E6D0"})
        text = book.add_format({**box, "text_wrap": True})
        day = book.add_format({**box, "num_format": "yyyy-mm-dd", "align": "left"})
        money = book.add_format({**box, "num_format": "#,##0.00"})
        sheet.write("A1", f"{FIRM}: expense claim", book.add_format({"bold": 1, "font_size": 15}))
        for row, label in enumerate(("Claimant", "Job code", "Approver"), 2):
            sheet.write(row, 0, label, head)
            sheet.write_blank(row, 1, None, text)
        header = ["Date", "Merchant", "Category", "Receipt total (€)", "Claimed (€)", "Note"]
        sheet.write_row("A7", header, head)
        looks = (day, text, text, money, money, text)
        for column, width in enumerate((13, 26, 12, 17, 13, 46)):
            sheet.set_column(column, column, width)
            for row in range(7, 17):
                sheet.write_blank(row, column, None, looks[column])
        categories = ["Travel", "Lodging", "Meals", "Materials"]
        sheet.data_validation("C8:C17", {"validate": "list", "source": categories})
        sheet.write("D18", "Total claimed", head)
        sheet.write_formula("E18", "=SUM(E8:E17)", money)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 1)
        sheet.hide_gridlines(2)


if __name__ == "__main__":
    for folder in ("scans", "policies"):
        (SEED / folder).mkdir(parents=True, exist_ok=True)
    for number, receipt in enumerate(RECEIPTS, 1):
        scan(number, receipt)
    policy("expenses_policy.pdf", "Edition 3, for spending from 1 January 2024.", 120, 30)
    policy(
        "staff_handbook_part7.pdf",
        "Edition 4, for spending from 1 April 2026. It replaces edition 3.", 140, 45,
    )  # fmt: skip
    form()
