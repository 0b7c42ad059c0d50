"""Writes the scans, the two filing guides and the finding aid."""

import random
import textwrap
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from docx import Document
from docx.shared import Cm, Pt, RGBColor
from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from PIL import Image, ImageDraw, ImageFont

SEED = Path(__file__).parent / "workspace_seed"
FONTS = "/usr/share/fonts/truetype/liberation/Liberation"


class Letter(NamedTuple):
    head: str
    dated: str
    greeting: str
    text: str
    signed: str
    stamp: str = ""


OFFER = Letter(
    "HARBIN & SONS, MUSIC PUBLISHERS",
    "14 March 1931",
    "Dear Miss Penhallow,",
    "We will take forty of the songs, at a royalty of ten per cent, if the coarser "
    "verses are left out.",
    "Edwin Sallow, for the firm",
    "17 MAR 1931",
)
INCOMING = {
    "SCN_0412": Letter(
        "Gull House, Porthenna",
        "3.11.32",
        "Dearest Maud,",
        "Mother's piano is sold. Do come home for Christmas, and leave the phonograph behind.",
        "Your loving sister, Dolly",
    ),
    "SCN_0413": OFFER,
    "SCN_0415": Letter(
        "The Forge, Trewarren",
        "9 June 1930",
        "Dear Miss Penhallow,",
        "Since this morning's post I have recalled the last verse of The Drowned "
        "Carter, which you asked for on 28 May 1930.",
        "Tobias Renn",
    ),
    "SCN_0416": Letter(
        "The Vicarage, Lanvessy",
        "Tuesday",
        "Dear Madam,",
        "Our sexton knows six carols that are in no book. He will sing them for you after harvest.",
        "Ambrose Kitto",
        "22 SEP 1933",
    ),
    "SCN_0419": Letter(
        "CARBON COPY",
        "20 March 1931",
        "Dear Mr Sallow,",
        "The verses stay as they were sung to me, or Harbin & Sons shall not have the book at all.",
        "Maud Penhallow",
    ),
    "SCN_0420": OFFER,
    "SCN_0423": Letter(
        "Net Loft Lane, Porthenna",
        "12 February 1929",
        "Dear Miss Penhallow,",
        "Father is willing to sing his hauling songs into your machine, but not on a Sunday.",
        "Dorothy Verrill",
        "15 FEB 1929",
    ),
}
FILED = {
    "1_Family/1927-12-18_Verrall": Letter(
        "Gull House, Porthenna",
        "18 December 1927",
        "Dearest Maud,",
        "The baby is to be named after you. Try to look pleased.",
        "Your loving sister, Dolly",
    ),
    "2_Singers/1930-06-09_Renn": Letter(
        "The Forge, Trewarren",
        "9 June 1930",
        "Dear Miss Penhallow,",
        "Here are five verses of The Drowned Carter. The sixth has gone clean out of my head.",
        "Tobias Renn",
    ),
    "3_Publishers/1930-10-02_Ostler": Letter(
        "THE OSTLER PRESS",
        "2 October 1930",
        "Dear Madam,",
        "We regret that there is no market for sea songs at present.",
        "J. Amory, for the Press",
    ),
}
LISTED = [
    (
        "Reference",
        "Date",
        "Date from",
        "Correspondent",
        "Direction",
        "File name",
        "Scanner name",
        "Summary",
    ),
    (
        "PEN/1/1",
        date(1927, 12, 18),
        "letter",
        "Verrall, Dorothea",
        "in",
        "1927-12-18_Verrall.png",
        "SCN_0288.png",
        "The baby is to be named after Maud.",
    ),
    (
        "PEN/2/1",
        date(1928, 4, 5),
        "letter",
        "Renn, Tobias",
        "in",
        "not scanned",
        "not scanned",
        "Agrees to a visit. Too fragile to scan.",
    ),
    (
        "PEN/2/2",
        date(1930, 6, 9),
        "letter",
        "Renn, Tobias",
        "in",
        "1930-06-09_Renn.png",
        "SCN_0291.png",
        "Sends five verses of The Drowned Carter.",
    ),
    (
        "PEN/3/1",
        date(1930, 10, 2),
        "letter",
        "Ostler Press",
        "in",
        "1930-10-02_Ostler.png",
        "SCN_0295.png",
        "Declines the collection of sea songs.",
    ),
]
NAMES = [
    ("Correspondent", "Short name", "Series", "Notes"),
    ("Harbin & Sons", "Harbin", "3_Publishers", "Music publishers. Edwin Sallow was their editor."),
    ("Kitto, Ambrose", "Kitto", "2_Singers", "Vicar of Lanvessy, who found singers for her."),
    ("Ostler Press", "Ostler", "3_Publishers", "J. Amory was its reader."),
    ("Renn, Tobias", "Renn", "2_Singers", "Blacksmith at Trewarren."),
    ("Verrall, Dorothea", "Verrall", "1_Family", "Maud's sister, born Penhallow. Signs as Dolly."),
    ("Verrill, Dorothy", "Verrill", "2_Singers", "Wrote for her father, a fisherman. No relation."),
]
GUIDE = {
    "The scans": [
        "A scan is moved and renamed, never edited, converted or overwritten.",
        "If the same letter was scanned twice, file the scan with more pixels. Move the other, "
        "under its scanner name, to penhallow/duplicates, and do not list it.",
    ],
    "Whose letter is it?": [
        "The correspondent is the person at the other end from Maud Penhallow: the writer of a "
        "letter to her (direction: in), or the addressee of her own carbon (direction: out). "
        "Someone acting for a firm counts as the firm.",
        "The Names sheet of the finding aid gives each correspondent's proper form, short name "
        "and series. The series is the folder.",
    ],
    "Dates and file names": [
        "Use the date on which the letter was written (date from: letter). Dates in figures are "
        "day first, and all fall between 1920 and 1939. Only if the letter has no full date, use "
        "her RECEIVED stamp (date from: stamp).",
        "Name the file YYYY-MM-DD_Shortname.png, as in 1927-12-18_Verrall.png. If a different "
        "letter already has that name, add _2 before .png.",
    ],
    "The finding aid": [
        "Add a row to the Letters sheet for each letter, filling every column as the existing rows "
        "do. The summary is one sentence of your own on what the letter says.",
        "A reference is PEN/series/item. New items carry on from the highest item number in their "
        "series, the earliest letter of the batch first. Existing rows never change, since "
        "researchers have cited them.",
    ],
}
OLD_GUIDE = {
    "Scans": [
        "Name each file Surname_DD-MM-YYYY.png after whoever signed it, and keep one "
        "folder a year.",
        "Use the RECEIVED stamp where there is one. Delete any second scan.",
    ]
}


def scan(letter: Letter, path: Path, scale: float = 1) -> None:
    draw = random.Random(path.name)
    sheet = Image.new("L", (900, 600), 255)
    pen = ImageDraw.Draw(sheet)
    typed = ImageFont.truetype(f"{FONTS}Mono-Regular.ttf", 26)
    pen.text((450, 50), letter.head, 0, ImageFont.truetype(f"{FONTS}Serif-Bold.ttf", 30), "mm")
    pen.text((830, 100), letter.dated, 0, typed, "ra")
    lines = [letter.greeting, "", *textwrap.wrap(letter.text, 48), "", f"    {letter.signed}"]
    for at, line in enumerate(lines):
        pen.text((70, 165 + 38 * at), line, 0, typed)
    if letter.stamp:
        pen.text(
            (470, 520),
            f"RECEIVED {letter.stamp}",
            0,
            ImageFont.truetype(f"{FONTS}Sans-Bold.ttf", 27),
        )
        pen.line((460, 506, 825, 506), 0, 3)
        pen.line((460, 564, 825, 564), 0, 3)
    for _ in range(25):
        pen.point((draw.randrange(900), draw.randrange(600)), 130)
    sheet = sheet.rotate(draw.uniform(-0.7, 0.7), Image.Resampling.BICUBIC, fillcolor=255)
    sheet = sheet.resize((round(900 * scale), round(600 * scale)), Image.Resampling.LANCZOS)
    sheet = sheet.point(lambda grey: round(grey / 85))
    sheet.putpalette([44, 38, 36, 110, 102, 92, 180, 172, 156, 244, 237, 218])
    path.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(path, bits=2, optimize=True, dpi=(150 * scale, 150 * scale))


def guide(name: str, status: str, sections: dict[str, list[str]]) -> None:
    paper = Document()
    paper.styles["Normal"].font.name, paper.styles["Normal"].font.size = "Arial", Pt(10)
    for style in ("Title", "Heading 2"):
        paper.styles[style].font.color.rgb = RGBColor(0x5B, 0x3A, 0x1E)
    page = paper.sections[0]
    page.left_margin = page.right_margin = Cm(2.5)
    page.footer.paragraphs[0].text = "Porthenna Record Office  |  Notes for staff and volunteers"
    paper.add_heading("Filing the Penhallow letters", 0)
    paper.add_paragraph().add_run(status).italic = True
    for heading, rules in sections.items():
        paper.add_heading(heading, 2)
        for rule in rules:
            paper.add_paragraph(rule, "List Number")
    about = paper.core_properties
    about.author = about.comments = ""
    about.created = about.modified = datetime(2025, 9, 1)
    (SEED / "guides").mkdir(exist_ok=True)
    paper.save(str(SEED / "guides" / name))


def finding_aid() -> None:
    book = Workbook()
    book.remove(book.active)
    for name, rows, widths in (
        ("Letters", LISTED, (11, 12, 11, 20, 10, 27, 16, 62)),
        ("Names", NAMES, (22, 13, 15, 52)),
    ):
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell, width in zip(sheet[1], widths, strict=True):
            cell.font, cell.fill = Font(bold=True), PatternFill("solid", fgColor="E8DCC4")
            sheet.column_dimensions[cell.column_letter].width = width
        sheet.freeze_panes, sheet.page_setup.orientation = "A2", "landscape"
        sheet.sheet_properties.pageSetUpPr.fitToPage = True
    for cell in book["Letters"]["B"]:
        cell.alignment = Alignment(horizontal="left")
    book.properties.creator, book.properties.created = "", datetime(2025, 9, 1)
    book.save(SEED / "penhallow" / "finding_aid.xlsx")


def main() -> None:
    for name, letter in INCOMING.items():
        scan(letter, SEED / "incoming" / f"{name}.png", 0.75 if name == "SCN_0413" else 1)
    for name, letter in FILED.items():
        scan(letter, SEED / "penhallow" / f"{name}.png")
    guide(
        "filing_guide_FINAL.docx", "Revised September 2025. This replaces the guide of 2016.", GUIDE
    )
    guide("filing_guide_v2.docx", "Issued May 2016.", OLD_GUIDE)
    finding_aid()


if __name__ == "__main__":
    main()
