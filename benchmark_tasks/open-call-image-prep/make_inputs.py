"""Draws the prints and writes the inventory."""

from datetime import date, datetime
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from PIL import Image, ImageDraw

SEED = Path(__file__).parent / "workspace_seed"
PAPER, INK, RUST, TEAL, OCHRE = "#f1e8d2", "#20262b", "#b5482a", "#3d7a7c", "#dca63c"
WORKS = [
    ("MA-31", "Pump House", 2023, "Linocut", 40, 30, "I", 12, 3),
    ("MA-36", "Teasel", 2024, "Woodcut", 36, 36, "I", 20, 5),
    ("MA-38", "Sluice No. 4", 2025, "Screenprint", 42, 56, "II", 15, 4),
    ("MA-39", "Sluice No. 5", 2025, "Screenprint", 42, 56, "I", 15, None),
    ("MA-41", "Eel Traps at Dusk", 2025, "Reduction linocut", 60, 45, "I", 10, 2),
    ("MA-44", "Heron, Waiting", 2026, "Linocut", 52, 39, "III", 25, 1),
    ("MA-45", "Washland Moon", 2026, "Woodcut", 33, 44, "I", 18, 6),
]
PHOTOS = [
    ("pumphouse.png", "MA-31", "I", date(2025, 2, 8), "Scan"),
    ("teasel_cutout.png", "MA-36", "I", date(2024, 9, 14), "Round sheet, masked"),
    ("sluice_b.png", "MA-38", "II", date(2025, 5, 3), "Scan"),
    ("sluice_4.png", "MA-39", "I", date(2025, 5, 3), "Scan, fourth try"),
    ("IMG_2207.jpg", "MA-41", "I", date(2025, 11, 22), "Camera"),
    ("heron_scan.png", "MA-44", "III", date(2026, 4, 18), "Scan"),
    ("heron_FINAL.png", "MA-44", "II", date(2026, 8, 30), "Scanned for the workshop talk"),
    ("moon copy.jpg", "MA-45", "I", date(2026, 7, 11), "Camera"),
]


def blank(width: int, height: int, ground: str) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGB", (width, height), PAPER)
    pen = ImageDraw.Draw(image)
    pen.rectangle((80, 80, width - 81, height - 81), ground)
    return image, pen


def water(pen: ImageDraw.ImageDraw, box: tuple[int, int, int, int], colour: str) -> None:
    left, top, right, bottom = box
    pen.rectangle(box, colour)
    for row, y in enumerate(range(top + 48, bottom - 24, 64)):
        for x in range(left + 32 + row % 3 * 64, right - 160, 288):
            pen.rectangle((x, y, x + 127, y + 7), PAPER)


def heron(editioned: bool) -> Image.Image:
    image, pen = blank(1260, 1680, OCHRE if editioned else PAPER)
    if editioned:
        pen.ellipse((160, 180, 480, 500), RUST)
    water(pen, (80, 1200, 1179, 1599), TEAL)
    pen.polygon([(330, 1050), (520, 760), (760, 720), (790, 860), (620, 1010)], INK)
    pen.line([(740, 780), (800, 620), (720, 500), (770, 400)], INK, 56, "curve")
    pen.polygon([(730, 370), (810, 350), (1040, 430), (760, 440)], INK)
    pen.line([(600, 1000), (600, 1400)], INK, 14)
    pen.line([(660, 960), (740, 1140), (620, 1190)], INK, 14)
    return image


def eel_traps() -> Image.Image:
    image, pen = blank(1248, 1664, RUST)
    pen.ellipse((720, 400, 1040, 720), OCHRE)
    water(pen, (80, 896, 1167, 1583), INK)
    for x, top in ((208, 480), (496, 640), (832, 800)):
        pen.rectangle((x, top, x + 15, 1103), INK)
        pen.polygon([(x - 90, top + 80), (x + 106, top + 80), (x + 8, top + 440)], TEAL)
    return image


def sluice(sky: str, gates: int) -> Image.Image:
    image, pen = blank(1680, 1260, sky)
    water(pen, (80, 820, 1599, 1179), INK)
    pen.rectangle((200, 380, 300 + 340 * gates, 430), INK)
    for x in range(270, 270 + 340 * gates, 340):
        pen.rectangle((x, 500, x + 270, 900), RUST)
        pen.rectangle((x + 125, 300, x + 145, 500), INK)
        pen.ellipse((x + 65, 190, x + 205, 330), outline=INK, width=18)
    return image


def teasel() -> Image.Image:
    image = Image.new("RGBA", (1400, 1400))
    pen = ImageDraw.Draw(image)
    pen.ellipse((40, 40, 1360, 1360), PAPER)
    pen.ellipse((100, 100, 1300, 1300), TEAL)
    for x, y in ((450, 560), (730, 380), (980, 680)):
        pen.line([(700, 1290), (x, y + 260), (x, y)], INK, 16, "curve")
        for step in range(-120, 121, 30):
            pen.line([(x - 115, y + step - 30), (x, y + step), (x + 115, y + step - 30)], INK, 6)
        pen.ellipse((x - 75, y - 140, x + 75, y + 140), OCHRE)
    return image


def moon() -> Image.Image:
    image, pen = blank(1664, 1248, INK)
    pen.ellipse((1040, 200, 1360, 520), PAPER)
    water(pen, (80, 768, 1583, 1167), TEAL)
    for x in range(192, 704, 96):
        pen.rectangle((x, 560 + x % 160, x + 15, 767), OCHRE)
    return image


def pump_house() -> Image.Image:
    image, pen = blank(1260, 1680, TEAL)
    water(pen, (80, 1250, 1179, 1599), INK)
    pen.polygon([(260, 1250), (260, 850), (520, 650), (780, 850), (780, 1250)], RUST)
    pen.rectangle((830, 350, 940, 1250), INK)
    pen.rectangle((460, 940, 580, 1150), PAPER)
    return image


def photograph(image: Image.Image, name: str, orientation: int) -> None:
    exif = Image.Exif()
    exif.update({274: orientation, 315: "Marisol Achterberg", 33432: "(c) Marisol Achterberg"})
    image.save(SEED / "photos" / name, quality=70, optimize=True, exif=exif)


def add_sheet(book: Workbook, name: str, head: dict[str, int], rows: list[Any]) -> None:
    sheet = book.create_sheet(name)
    for row in (list(head), *rows):
        sheet.append(row)
    for column, width in zip(sheet.columns, head.values(), strict=True):
        sheet.column_dimensions[column[0].column_letter].width = width
        for cell in column:
            cell.alignment = Alignment(horizontal="left", vertical="top", wrap_text=True)
            cell.font = Font(name="Georgia", size=10, bold=cell.row == 1)
        column[0].fill = PatternFill("solid", fgColor="EBD9A8")
    sheet.row_dimensions[1].height = 30
    sheet.freeze_panes = "B2"
    sheet.page_setup.orientation = "landscape"
    sheet.sheet_properties.pageSetUpPr.fitToPage = True


def main() -> None:
    scans = {
        "pumphouse.png": pump_house(),
        "sluice_b.png": sluice(OCHRE, 3),
        "sluice_4.png": sluice(TEAL, 2),
        "heron_scan.png": heron(True),
        "heron_FINAL.png": heron(False),
    }
    for name, image in scans.items():
        image.quantize(8).save(SEED / "photos" / name, optimize=True)
    teasel().save(SEED / "photos/teasel_cutout.png", optimize=True)
    photograph(eel_traps().transpose(Image.Transpose.ROTATE_90), "IMG_2207.jpg", 6)
    photograph(moon(), "moon copy.jpg", 1)

    book = Workbook()
    book.remove(book.active)
    book.properties.creator = "Studio"
    book.properties.created = datetime(2026, 12, 1)
    head = {"No.": 8, "Title": 21, "Year editioned": 16, "Medium": 20, "Sheet height (cm)": 14}
    head |= {"Sheet width (cm)": 14, "State editioned": 12, "Edition of": 9, "Northlode 2027": 12}
    add_sheet(book, "Works", head, WORKS)
    head = {"File": 22, "Work": 9, "State shown": 9, "Taken": 13, "Note": 34}
    add_sheet(book, "Photos", head, PHOTOS)
    book.save(SEED / "studio_inventory.xlsx")


if __name__ == "__main__":
    main()
