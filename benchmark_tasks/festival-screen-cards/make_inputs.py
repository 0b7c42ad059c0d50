"""Writes the two programme workbooks."""

from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill

SEED = Path(__file__).parent / "workspace_seed"
FILMS = [
    ("The Lighthouse Accountant", "Maren Oskeby", 104, "12A"),
    ("Brine & Bramble", "Tobiah Quennell", 88, "PG"),
    ("Nobody Feeds the Ferry Cat", "Ilka Dravnik", 76, "U"),
    ("Kelp Season", "Noor Halabane", 97, "15"),
    ("Les Marées d'Odette", "Célestin Varroux", 112, "12A"),
    ("Dead Reckoning for Beginners", "Priya Thackwell", 93, "15"),
    ("The Paper Regatta", "Joss Pellerine", 64, "U"),
    ("Forty Fathoms of Wool", "Sigrun Aldmoor", 82, "PG"),
    ("A Borrowed Foghorn", "Emeka Lindqvale", 101, "PG"),
    ("Visibility < One Mile", "Ruth Ansakari", 79, "12A"),
    ("What the Dredger Brought Up on the Last Day of Winter", "Anselm Okoro-Pike", 126, "15"),
    ("Gull Court", "Dagny Ferrowe", 91, "18"),
    ("Pebble and the Big Wave", "Mina Castellow", 58, "U"),
    ("The Cockle Strike", "Bronagh Teviot", 109, "12A"),
    ("Letters to a Tide Gauge", "Yusuf Marrable", 71, None),
    ("Low Water Waltz", "Elspeth Narvaro", 99, "PG"),
    ("Eleven Beach Huts", "Kit Sorrowby", 84, "12A"),
    ("Harbour Dues", "Wanjiru Holm", 118, "15"),
    ("The Night Pilot's Daughter", "Lazlo Imrith", 107, "15"),
    ("All Ashore", "Fenna Rookwood", 95, "PG"),
    ("Harbour Blues", "Otto Brisenden", 86, "12A"),
    ("The Mudlark's Almanac", "Tamsin Ekwall", 73, "PG"),
]
DAYS = {
    16: "13:00/1 13:30/2 16:00/3 17:30/1 18:15/2 20:45/1",
    17: "10:30/1 11:00/3 13:15/2 14:00/3 16:30/1 20:30/2 10:15/2",
    18: "11:00/1 12:30/3 14:15/2 15:00/1 17:45/2 18:00/3 20:15/1",
}
# The day and time in October, slot, subject, new value, status and note.
CHANGES = [
    ("12 09:20", "TL04", "Start", time(17, 50), "Confirmed", "Director's train gets in late"),
    ("12 15:05", "TL09", "Certificate", "12A", "Confirmed", "Council's decision received"),
    ("13 10:40", "TL05", "Screen", "Screen 1", "Declined", "Would clash with TL04"),
    ("13 16:10", "TL17", "Film", "F22", "Confirmed", "Distributor has pulled F17"),
    ("15 17:30", "TL04", "Start", time(18, 10), "Confirmed", "Later train again"),
    ("14 11:15", "TL08", "Screen", "Screen 2", "Declined", "Would clash with TL13"),
    ("14 12:00", "TL10", "Date", date(2026, 10, 18), "Confirmed", "Room needed for repairs"),
    ("14 12:02", "TL10", "Start", time(15, 20), "Confirmed", "Goes with the new date"),
    ("15 09:45", "TL12", "Cancelled", None, "Confirmed", "Print held at customs"),
    ("15 14:20", "TL03", "Screen", "Screen 2", "Confirmed", "Step-free access for school party"),
    ("16 08:30", "TL20", "Start", time(21, 0), "Proposed", "If the awards overrun; ask Pim"),
    ("14 18:00", "TL04", "Start", time(17, 40), "Confirmed", "From a paper slip, typed up late"),
]
FORMATS = {time: "hh:mm", date: "ddd d mmm yyyy", datetime: "d mmm hh:mm"}


def add_sheet(book: Workbook, name: str, note: str, head: dict[str, int], rows: list[Any]) -> None:
    sheet = book.create_sheet(name)
    for row in ([f"Tidelight 2026: {name}"], [note], [], list(head), *rows):
        sheet.append(row)
    sheet["A1"].font = Font(size=15, bold=True, color="10243E")
    sheet["A2"].font = Font(italic=True, color="666666")
    for cell, width in zip(sheet[4], head.values(), strict=True):
        cell.font = Font(bold=True, color="F4E9D3")
        cell.fill = PatternFill("solid", fgColor="10243E")
        sheet.column_dimensions[cell.column_letter].width = width
    for row in sheet.iter_rows(min_row=5):
        for cell in row:
            cell.number_format = FORMATS.get(type(cell.value), "General")
            cell.alignment = Alignment(horizontal="left")
    sheet.freeze_panes = "A5"
    sheet.page_setup.orientation = "landscape"
    sheet.sheet_properties.pageSetUpPr.fitToPage = True


def write(name: str, note: str, with_changes: bool) -> None:
    book = Workbook()
    book.remove(book.active)
    book.properties.creator = "Tidelight box office"
    book.properties.created = datetime(2026, 9, 21)
    shows = [(day, *show.split("/")) for day, line in DAYS.items() for show in line.split()]
    slots = [
        (f"TL{n:02}", date(2026, 10, day), time.fromisoformat(at), f"Screen {room}", f"F{n:02}")
        for n, (day, at, room) in enumerate(shows, 1)
    ]
    head = {"Slot": 9, "Date": 20, "Start": 10, "Screen": 14, "Film": 30}
    add_sheet(book, "Programme", note, head, slots)
    head = {"Film": 7, "Title": 54, "Director": 22, "Minutes": 10, "Certificate": 12}
    films = [(f"F{n:02}", *film) for n, film in enumerate(FILMS, 1)]
    add_sheet(book, "Films", "F21 and F22 are reserves.", head, films)
    if with_changes:
        head = {"Agreed or asked": 18, "Slot": 8, "What": 13, "New value": 18, "Status": 12}
        rows = [(datetime.fromisoformat(f"2026-10-{when}"), *rest) for when, *rest in CHANGES]
        note = "Only confirmed changes count. Where two conflict, the one agreed last stands."
        add_sheet(book, "Changes", note, {**head, "Note": 38}, rows)
    book.save(SEED / name)


if __name__ == "__main__":
    write("tidelight_programme.xlsx", "As printed. Anything later is in Changes.", True)
    write("tidelight_programme_FINAL.xlsx", "Sent to the printer on 21 September.", False)
