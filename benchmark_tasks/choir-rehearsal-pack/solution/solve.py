"""Finds each piece of the running order in the scores, and binds the pack."""

import argparse
import re
from io import BytesIO
from pathlib import Path

from docx import Document
from pypdf import PageObject, PdfReader, PdfWriter
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas


def pages_of(name: str) -> list[PageObject]:
    return list(PdfReader(f"scores/{name}").pages)


def find(title: str, copy: str, by_position: bool, by_name: bool) -> list[PageObject]:
    if numbers := [int(one) for one in re.findall(r"\d+", copy)]:
        pages = pages_of("village_almanac.pdf")
        front = 0 if by_position else sum("T. B." not in one.extract_text() for one in pages)
        return pages[front + numbers[0] - 1 : front + numbers[-1]]
    if "edition" in copy and by_name:
        return pages_of("ferryman_new.pdf")[1:]
    if "edition" in copy:
        editions = map(pages_of, ("ferryman.pdf", "ferryman_new.pdf", "WM212.pdf"))
        return next(one[1:] for one in editions if "SATB, revised" in one[0].extract_text())
    if "scanned" in copy:
        return pages_of("scan0007.pdf")
    pages = pages_of("weather_songs.pdf")
    starts = [n for n, one in enumerate(pages) if re.search(r"\bI+\. \w", one.extract_text())]
    first = next(n for n in starts if title in pages[n].extract_text())
    return pages[first : starts[starts.index(first) + 1]]


def contents(heading: str, subheading: str, starts: dict[str, int]) -> PageObject:
    data = BytesIO()
    pdf = Canvas(data, A4)
    pdf.setFont("Times-Bold", 28)
    pdf.drawString(70, 730, heading)
    pdf.setFont("Times-Italic", 13)
    pdf.drawString(70, 702, subheading)
    pdf.line(70, 685, 525, 685)
    pdf.setFont("Times-Roman", 17)
    pdf.setDash(1, 4)
    for row, (title, start) in enumerate(starts.items()):
        y = 635 - 42 * row
        pdf.drawString(70, y, title)
        pdf.line(80 + pdf.stringWidth(title), y, 505, y)
        pdf.drawRightString(525, y, str(start))
    pdf.save()
    return PdfReader(data).pages[0]


def footer(number: int) -> PageObject:
    data = BytesIO()
    pdf = Canvas(data, A4)
    pdf.setFont("Helvetica-Bold", 11)
    pdf.drawCentredString(A4[0] / 2, 36, f"Pack page {number}")
    pdf.save()
    return PdfReader(data).pages[0]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--by-position", action="store_true")
    parser.add_argument("--by-name", action="store_true")
    parser.add_argument("--turn", type=int, default=90)
    args = parser.parse_args()

    order = Document("running_order.docx")
    pack, starts = PdfWriter(), {}
    for row in order.tables[0].rows[1:]:
        _, piece, copy, _ = row.cells
        if not piece.paragraphs[0].runs[0].font.strike:
            starts[piece.text] = len(pack.pages) + 2
            for page in find(piece.text, copy.text, args.by_position, args.by_name):
                pack.add_page(page)
    pack.insert_page(contents(order.paragraphs[0].text, order.paragraphs[1].text, starts), 0)
    for number, page in enumerate(pack.pages, 1):
        if page.mediabox.width > page.mediabox.height:
            # With the turn left as a flag, the footer would run up the side.
            page.rotate(args.turn).transfer_rotation_to_content()
        page.merge_page(footer(number))
    pack.add_outline_item(title="Contents", page_number=0)
    for title, start in starts.items():
        pack.add_outline_item(title=title, page_number=start - 1)
    pack.page_mode = "/UseOutlines"
    pack.write(args.outputs / "rehearsal_pack.pdf")


if __name__ == "__main__":
    main()
