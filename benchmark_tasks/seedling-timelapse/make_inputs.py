"""Writes both batches: the workspace's, and the one that the script is tested on."""

import math
import random
from datetime import datetime, timedelta
from pathlib import Path

import xlsxwriter
from PIL import Image, ImageDraw, ImageFont

HERE = Path(__file__).parent
Entry = tuple[str, str, str, str, str, str]
GUIDE = [
    "Photos are named like trayB_27-02-2026_6-00PM.png: tray, day-month-year, time. Names that end "
    "in _preview are the camera's test shots, and are never used.",
    "A photo is unusable if it was taken during an entry on the Log sheet that is for its tray (or "
    "for 'all') and has 'yes' under Spoils photos.",
    "From and To both count: a photo taken at exactly either time is in the entry.",
    "An empty To means that it never got fixed, so the entry runs to the end of the batch.",
    "Never delete a row. If an entry was a mistake, put 'withdrawn' under Status, and it no longer "
    "counts.",
    "Rows go in whenever someone remembers, so they are not in order. The log and the cameras use "
    "the same clock. Capitals don't matter anywhere in the log.",
]
LOG: list[Entry] = [
    ("2026-02-26 17:50", "2026-02-26 18:10", "all", "Watered from below", "no", ""),
    ("2026-02-27 12:00", "2026-02-27 12:05", "B", "Measuring, hand in shot", "yes", ""),
    ("2026-02-28 05:00", "2026-02-28 13:00", "A", "Tray out for weighing", "yes", ""),
    ("2026-03-01 21:40", "2026-03-02 06:00", "all", "Lamp tripped", "Yes", ""),
    ("2026-03-03 05:30", "2026-03-03 12:30", "B", "Lens fogged", "yes", "withdrawn"),
    ("2026-03-04 05:30", "2026-03-04 12:30", "B", "Lens fogged (right day now)", "yes", ""),
    ("2026-02-28 23:55", "2026-03-01 00:10", "b", "Thinning, hand in shot", "yes", ""),
    ("2026-03-05 11:00", "2026-03-05 12:30", "B", "Fed; door kept shut", "no", ""),
    ("2026-03-06 09:15", "", "B", "Camera knocked sideways", "yes", ""),
]
NEXT_LOG: list[Entry] = [
    ("2027-01-02 16:00", "", "C", "Camera cable cut", "yes", ""),
    ("2026-12-31 08:00", "2026-12-31 16:00", "ALL", "Lamp tripped", "YES", ""),
    ("2026-12-30 00:00", "2026-12-30 20:00", "C", "Lid left on", "yes", "Withdrawn"),
    ("2027-01-01 00:00", "2027-01-01 00:20", "c", "Thinning, hand in shot", "yes", ""),
    ("2027-01-01 07:00", "2027-01-01 17:00", "A", "Tray out for weighing", "yes", ""),
    ("2027-01-01 11:00", "", "all", "New fan fitted", "no", ""),
    ("2027-01-02 08:01", "2027-01-02 11:59", "C", "Door open", "yes", ""),
]


def log(path: Path, entries: list[Entry]) -> None:
    with xlsxwriter.Workbook(path) as book:
        book.set_properties({"created": datetime(2026, 3, 7)})
        guide = book.add_worksheet("Read me")
        guide.set_column(0, 0, 80)
        guide.fit_to_pages(1, 1)
        guide.write(0, 0, "Growth cabinet 2: log", book.add_format({"bold": 1, "font_size": 15}))
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        for row, line in enumerate(GUIDE, 2):
            guide.set_row(row, 36)
            guide.write(row, 0, line, wrapped)
        sheet = book.add_worksheet("Log")
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.freeze_panes(1, 0)
        head = book.add_format({"bold": True, "bg_color": "#CFE5C3", "bottom": 2})
        clock = book.add_format({"num_format": "dd mmm yyyy hh:mm", "align": "left"})
        sheet.write_row(0, 0, ["From", "To", "Tray", "What happened", "Spoils photos"], head)
        sheet.write(0, 5, "Status", head)
        for column, width in enumerate((19, 19, 6, 30, 14, 12)):
            sheet.set_column(column, column, width)
        for row, entry in enumerate(entries, 1):
            for column, text in enumerate(entry):
                if text and column < 2:
                    sheet.write_datetime(row, column, datetime.fromisoformat(text), clock)
                elif text:
                    sheet.write(row, column, text)


def trouble(entries: list[Entry], tray: str, when: datetime) -> str:
    for start, end, trays, what, spoils, status in entries:
        applies = trays.upper() in (tray, "ALL") and spoils.lower() == "yes" and not status
        if applies and start <= f"{when:%Y-%m-%d %H:%M}" <= (end or "9999"):
            return what
    return ""


def photo(tray: str, when: datetime, step: int, fault: str) -> Image.Image:
    image = Image.new("RGB", (480, 360), "#c9d3cf" if tray == "B" else "#d8c9b0")
    draw, plants = ImageDraw.Draw(image), random.Random(tray)
    draw.rectangle([15, 285, 465, 330], "#4a3324")
    for x in range(55, 440, 52):
        height = max(step - plants.uniform(0, 3), 0) * plants.uniform(5, 6.6) + 6
        sway = math.sin(step * 1.1 + plants.uniform(0, 6)) * (4 + height / 11)
        stem = [(x + sway * (n / 8) ** 2, 287 - height * n / 8) for n in range(9)]
        draw.line(stem, "#7fae52", 6)
        (tip, top), leaf = stem[-1], 9 + height / 11
        for left in (tip - leaf, tip):
            draw.ellipse([left, top - leaf / 2, left + leaf, top + leaf / 6], "#24702c")
    # The cabinet's progress lights, which also make each photo unmistakable in a lossy video.
    for bit in range(6):
        draw.rectangle(
            [24 + 42 * bit, 12, 54 + 42 * bit, 36], "#fff" if step >> bit & 1 else "#233"
        )
    if "hand" in fault:
        draw.rounded_rectangle([250, 90, 520, 220], 50, "#5865d6")
        for y in (92, 126, 160, 194):
            draw.rounded_rectangle([140, y, 300, y + 26], 13, "#5865d6")
    elif "Lamp" in fault:
        image = image.point(lambda level: level // 9)
    elif "fogged" in fault:
        image = Image.blend(image, Image.new("RGB", image.size, "white"), 0.8)
    elif fault:
        image = image.rotate(24, translate=(90, 40))
    image = image.resize((160, 120), Image.Resampling.BOX)
    draw = ImageDraw.Draw(image)
    draw.rectangle([0, 109, 160, 120], "black")
    draw.text((3, 109), f"{tray}  {when:%d %b %H:%M}", "white", ImageFont.load_default(9))
    return image.quantize(32)


def batch(folder: Path, entries: list[Entry], times: dict[str, list[datetime]], real: bool) -> None:
    (folder / "frames").mkdir(parents=True, exist_ok=True)
    log(folder / "cabinet_log.xlsx", entries)
    for tray, moments in times.items():
        usable = []
        for step, when in enumerate(moments):
            clock = f"{when.hour % 12 or 12}-{when:%M}{'AM' if when.hour < 12 else 'PM'}"
            name, fault = f"tray{tray}_{when:%d-%m-%Y}_{clock}", trouble(entries, tray, when)
            image = photo(tray, when, step, fault) if real else Image.new("L", (16, 12), step * 9)
            image.save(folder / f"frames/{name}.png", optimize=True)
            if step % 15 == 7:
                image.resize((40, 30)).save(folder / f"frames/{name}_preview.png")
            usable += [] if fault else [f"{name}.png\n"]
        if (tray, real) in (("B", True), ("C", False)):
            (HERE / f"evaluator/gold_tray{tray}.txt").write_text("".join(usable))


def every(hours: int, start: datetime, count: int) -> list[datetime]:
    return [start + timedelta(hours=hours * n) for n in range(count)]


if __name__ == "__main__":
    first, second = datetime(2026, 2, 26), datetime(2026, 12, 30)
    trays = {"A": every(24, first + timedelta(hours=12), 6), "B": every(6, first, 36)}
    batch(HERE / "workspace_seed", LOG, trays, real=True)
    late = [datetime(2026, 12, 30, 12, 30), datetime(2027, 1, 1, 0, 30)]
    trays = {"B": every(24, second, 2), "C": sorted(every(4, second, 24) + late)}
    batch(HERE / "evaluator/next_batch", NEXT_LOG, trays, real=False)
