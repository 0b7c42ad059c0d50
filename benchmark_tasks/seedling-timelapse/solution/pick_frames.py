"""List a tray's usable photos, oldest first, by the rules on the log's "Read me" sheet."""

import argparse
import re
import zipfile
from datetime import datetime, timedelta
from pathlib import Path
from xml.etree import ElementTree

PHOTO = re.compile(r"tray([A-Z]+)_(\d\d-\d\d-\d{4}_\d\d?-\d\d[AP]M)\.png")
RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


def text_of(element: ElementTree.Element) -> str:
    return "".join(part.text or "" for part in element.iterfind(".//{*}t"))


def read_log(path: Path) -> list[dict[str, str]]:
    """The Log sheet's rows by heading, in lower case. Empty cells are left out."""
    with zipfile.ZipFile(path) as book:

        def part(name: str) -> ElementTree.Element:
            return ElementTree.fromstring(book.read(f"xl/{name.removeprefix('/xl/')}"))

        shared = []
        if "xl/sharedStrings.xml" in book.namelist():
            shared = [text_of(item) for item in part("sharedStrings.xml")]
        targets = {one.get("Id"): one.get("Target", "") for one in part("_rels/workbook.xml.rels")}
        tab = part("workbook.xml").find(".//{*}sheet[@name='Log']")
        if tab is None:
            raise SystemExit(f"{path} has no sheet called Log")
        sheet = part(targets[tab.get(RELATION)])
    rows = []
    for row in sheet.iterfind(".//{*}row"):
        cells = {}
        for cell in row:
            text = cell.findtext("{*}v") or text_of(cell)
            text = shared[int(text)] if cell.get("t") == "s" else text
            if text.strip():
                cells[cell.attrib["r"].rstrip("0123456789")] = text.strip().lower()
        rows.append(cells)
    return [{name: row[at] for at, name in rows[0].items() if at in row} for row in rows[1:]]


def moment(serial: str) -> datetime:
    # Excel counts in fractions of a day, which are a hair off the true second.
    return datetime(1899, 12, 30) + timedelta(seconds=round(float(serial) * 86400))


def pick(folder: Path, log: Path, tray: str) -> list[str]:
    spoiled = [
        (moment(row["from"]), moment(row["to"]) if "to" in row else datetime.max)
        for row in read_log(log)
        if row.get("tray") in (tray.lower(), "all")
        and row.get("spoils photos") == "yes"
        and row.get("status") != "withdrawn"
    ]
    photos = []
    for path in folder.iterdir():
        if (name := PHOTO.fullmatch(path.name)) and name[1] == tray.upper():
            taken = datetime.strptime(name[2], "%d-%m-%Y_%I-%M%p")
            if not any(start <= taken <= end for start, end in spoiled):
                photos.append((taken, path.name))
    return [name for _, name in sorted(photos)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of photos")
    parser.add_argument("log", type=Path, help="the cabinet's log workbook")
    parser.add_argument("tray", help="the tray's letter")
    args = parser.parse_args()
    for name in pick(args.folder, args.log, args.tray):
        print(name)
