"""Engraves the scores and writes the running orders."""

import random
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import pypdfium2
from docx import Document
from docx.shared import Cm, Pt, RGBColor
from PIL import Image
from reportlab import rl_config
from reportlab.lib.pagesizes import A4, landscape
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

SEED = Path(__file__).parent / "workspace_seed"
rl_config.useA85 = 0


class Page(NamedTuple):
    title: str
    lines: list[str]


ALMANAC = [
    Page(
        "Candlemas Morning",
        [
            "Snow on the sill and a flame in the hall",
            "Light for the great and light for the small",
            "Winter is long but it is not all",
        ],
    ),
    Page(
        "Last Light on the Water",
        [
            "Leave the oars and let her drift",
            "Watch the evening curtain lift",
            "All the day has been a gift",
        ],
    ),
    Page(
        "Plough Monday",
        [
            "Turn the furrow and turn the year",
            "Rooks behind and the headland near",
            "Home by dark for the bread and beer",
        ],
    ),
    Page(
        "",
        [
            "Mud to the ankle and mud to the knee",
            "Never a penny for horse or me",
            "Still it is where I would rather be",
        ],
    ),
    Page(
        "Lantern Round",
        [
            "Carry it carefully over the hill",
            "One little light when the wind is still",
            "Follow it follow it down to the mill",
        ],
    ),
    Page(
        "",
        [
            "Pass it along to the one behind",
            "Leave it aglow for the last to find",
            "Dark is the lane but the door is kind",
        ],
    ),
    Page(
        "Swifts",
        [
            "Over the steeple and gone again",
            "Stitching the summer across the rain",
            "Nobody calls to a swift in vain",
        ],
    ),
]
FERRYMAN = [
    Page(
        "The Ferryman's Lullaby",
        [
            "Hush now the rope is coiled and dry",
            "Hush now the heron has passed us by",
            "Only the river and you and I",
        ],
    ),
    Page(
        "",
        [
            "No one is calling from either shore",
            "No one is knocking upon the door",
            "Sleep till the morning and then sleep more",
        ],
    ),
    Page(
        "",
        [
            "Over and back is the way we go",
            "Steady above and deep below",
            "Hush now my darling and let it flow",
        ],
    ),
]
WEATHER = [
    Page(
        "I. Hail",
        [
            "Who is that rattling the garden gate",
            "Throwing his gravel at pane and slate",
            "Tell him the household is sleeping late",
        ],
    ),
    Page(
        "II. Thaw",
        [
            "Drip from the gutter and drip from the thorn",
            "Somewhere a trickle is being born",
            "Patches of green on the edge of the lawn",
        ],
    ),
    Page(
        "",
        [
            "Ditches are singing the whole night through",
            "Ice on the pond has a crack or two",
            "Even the sky is remembering blue",
        ],
    ),
    Page(
        "III. Sea Fret",
        [
            "Softly it swallows the end of the pier",
            "Nothing is distant and nothing is near",
            "Wait for the noon and the coast will clear",
        ],
    ),
]
SALT_ROAD = [
    Page(
        "The Salt Road",
        [
            "White is the load and the way is steep",
            "Miles to the market and none for sleep",
            "All that we carry we cannot keep",
        ],
    )
]
WASSAIL = Page(
    "Pippin Wassail",
    [
        "Wake up old tree for we bring you toast",
        "Cider for you and a cup for the host",
        "Bear for us well and we'll love you most",
    ],
)


def stave(pdf: Canvas, y: float, voice: str, words: list[str], rng: random.Random) -> None:
    pdf.setLineWidth(0.5)
    pdf.lines([(70, y + 6 * line, 540, y + 6 * line) for line in range(5)])
    pdf.lines([(x, y, x, y + 24) for x in (70, 540)])
    pdf.setFont("Times-Roman", 10)
    pdf.drawRightString(64, y + 9, voice)
    pdf.setFont("Times-Bold", 15)
    for lift in (1, 13):
        pdf.drawString(78, y + lift, "4")
    widths = [pdf.stringWidth(word, "Times-Roman", 11) for word in words]
    gap = (410 - sum(widths)) / (len(words) - 1)
    pdf.setFont("Times-Roman", 11)
    pdf.drawString(106, y - 19, " ".join(words), wordSpace=gap - 2.75)
    x, pitch = 106.0, rng.randrange(2, 7)
    for beat, width in enumerate(widths):
        pitch = min(8, max(0, pitch + rng.choice((-2, -1, 1, 2))))
        middle, height, up = round(x + width / 2), y + 3 * pitch, 1 if pitch < 4 else -1
        pdf.ellipse(middle - 4, height - 3, middle + 4, height + 3, stroke=0, fill=1)
        pdf.line(middle + 3.7 * up, height, middle + 3.7 * up, height + 20 * up)
        x += width + gap
        if beat % 4 == 3 and beat + 1 < len(words):
            pdf.line(x - gap / 2, y, x - gap / 2, y + 24)


def music(pdf: Canvas, page: Page, number: int, header: str, voices: tuple[str, ...]) -> None:
    pdf.setFont("Times-Italic", 9)
    pdf.drawString(70, 800, header)
    pdf.drawRightString(540, 800, str(number))
    pdf.setFont("Times-Bold", 22)
    pdf.drawCentredString(305, 750, page.title)
    rng = random.Random(header + page.lines[0])
    for system, line in enumerate(page.lines):
        top = 670 - 205 * system
        pdf.setLineWidth(2)
        pdf.line(68, top + 24, 68, top - 78)
        for row, voice in enumerate(voices):
            stave(pdf, top - 78 * row, voice, line.split(), rng)
    pdf.showPage()


def score(name: str, header: str, pages: list[Page], *front: list[str]) -> None:
    pdf = Canvas(str(SEED / "scores" / name), A4, invariant=True)
    pdf.setAuthor("Withy Music")
    for title, *lines in front:
        pdf.rect(50, 50, 495, 742)
        pdf.setFont("Times-Bold", 28)
        pdf.drawCentredString(297, 600, title)
        pdf.setFont("Times-Roman", 14)
        for row, line in enumerate(lines):
            pdf.drawCentredString(297, 540 - 28 * row, line)
        pdf.showPage()
    for number, page in enumerate(pages, 1):
        music(pdf, page, number, header, ("S. S.", "A.") if "SSA" in header else ("S. A.", "T. B."))
    pdf.save()


def scan() -> None:
    typeset = BytesIO()
    pdf = Canvas(typeset, A4)
    music(pdf, WASSAIL, 1, "As sung at Nether Quoin, set down by Ada Thrupp", ("High", "Low"))
    pdf.save()
    image = pypdfium2.PdfDocument(typeset.getvalue())[0].render(1.6).to_pil().convert("L")
    image = image.rotate(0.4, Image.Resampling.BICUBIC, fillcolor=255)
    image = image.point(lambda value: min(240, value // 52 * 60)).rotate(90, expand=True)
    pdf = Canvas(str(SEED / "scores/scan0007.pdf"), landscape(A4), invariant=True)
    pdf.drawImage(ImageReader(image), 0, 0, *landscape(A4))
    pdf.save()


def running_order(name: str, day: str, rows: list[tuple[str, ...]], note: str) -> None:
    document = Document()
    document.core_properties.author = "Gwilym Prosser-Nye"
    document.core_properties.comments = ""
    document.core_properties.modified = datetime(2027, 1, 11)
    document.styles["Normal"].font.name = "Georgia"
    document.styles["Normal"].font.size = Pt(10.5)
    heading = document.add_paragraph().add_run("Quoin Valley Singers")
    heading.font.size, heading.font.color.rgb = Pt(22), RGBColor(0x5B, 0x2A, 0x54)
    document.add_paragraph(f"Running order for Thursday {day}, 7.30 in the Reading Room")
    table = document.add_table(0, 4, "Light List Accent 4")
    table.autofit = False
    for column, width in zip(table.columns, (1.5, 4, 5.7, 4), strict=True):
        column.width = Cm(width)
    for row in [("Time", "Piece", "Copy", "To work on"), *rows]:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.paragraphs[0].add_run(text).font.strike = row[0] == "–"
    document.add_paragraph()
    document.add_paragraph(note)
    document.add_paragraph("Bring a pencil. G.")
    document.save(SEED / name)


def main() -> None:
    book, weather = "A Village Almanac", "Three Weather Songs"
    starts = [f"{page.title}, page {n}" for n, page in enumerate(ALMANAC, 1) if page.title]
    cover = [book, "Five part-songs by Ada Thrupp", "Withy Music"]
    score("village_almanac.pdf", book, ALMANAC, cover, ["Contents", *starts])
    score("weather_songs.pdf", weather, WEATHER, [weather, "Idris Vantongeren"])
    score("salt_road.pdf", "Traditional, arranged by Idris Vantongeren", SALT_ROAD)
    for name, edition in (
        ("ferryman.pdf", "SATB, first edition, 2019"),
        ("ferryman_new.pdf", "SSA, revised edition, 2024"),
        ("WM212.pdf", "SATB, revised edition, 2024"),
    ):
        score(name, edition, FERRYMAN, [FERRYMAN[0].title, "Noemi Halloran-Oke", edition])
    scan()
    rows = [
        ("7.30", "Lantern Round", f"{book}, pages 5–6", "Warm-up"),
        (
            "7.45",
            FERRYMAN[0].title,
            "All of it. SATB, in the revised edition: the first has different notes.",
            "Tenor entries",
        ),
        ("–", "The Salt Road", "Single sheet", "Words"),
        ("8.15", "Pippin Wassail", "The sheet that Bettany scanned", "From memory soon"),
        (
            "8.40",
            "Thaw",
            f"The second of {weather}, complete. Not the other two.",
            "Keeping it light",
        ),
        ("9.05", "Last Light on the Water", f"{book}, page 2", "Sing through and go home"),
    ]
    note = "Page numbers are those printed on the music. The piece I have crossed out must wait "
    running_order("running_order.docx", "14 January", rows, note + "until the basses are back.")
    rows = [
        ("7.30", "Swifts", f"{book}, page 7", "Warm-up"),
        ("8.00", FERRYMAN[0].title, "SSA edition", "Notes"),
    ]
    running_order("running_order (1).docx", "7 January", rows, "Upper voices only this week.")


if __name__ == "__main__":
    main()
