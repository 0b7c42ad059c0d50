"""Reads each scan, files it by the revised guide and lists it."""

import argparse
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from openpyxl import load_workbook
from PIL import Image

SCANS = [Path(f"incoming/SCN_0{number}.png") for number in (412, 413, 415, 416, 419, 420, 423)]
COLLECTION = Path("penhallow")
SUMMARIES = {
    "piano": "Their mother's piano is sold; asks Maud home for Christmas.",
    "royalty": "Offers to publish forty songs if the coarser verses are cut.",
    "Carter": "Has remembered the last verse of The Drowned Carter.",
    "sexton": "His sexton will sing six unpublished carols after harvest.",
    "CARBON": "Maud refuses to let the verses be cut.",
    "hauling": "Her father will record his hauling songs, but not on a Sunday.",
}


class Letter(NamedTuple):
    day: datetime
    basis: str
    name: tuple[str, ...]
    direction: str
    summary: str


def ocr(scan: Path, tries: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "page.txt")
        for _ in range(tries):
            done = subprocess.run(
                ["ocr_extract", scan, result.with_suffix("")],
                env=os.environ | {"OMP_THREAD_LIMIT": "1"},
                capture_output=True,
            )
            if done.returncode == 0 and result.exists() and "Dear" in result.read_text("utf-8"):
                return result.read_text("utf-8")
    print(f"could not read {scan}: {done.stderr.decode()}")
    return ""


def read(text: str, names: list[tuple[str, ...]], prefer_stamp: bool) -> Letter:
    # A date in the body is that of some other letter.
    heading = text.split("Dear")[0]
    dates = [
        (datetime.strptime(century.join(found.groups()), form), basis)
        for pattern, where, century, form, basis in (
            (r"(\d+ [A-Z][a-z]+ 19\d\d)", heading, "", "%d %B %Y", "letter"),
            (r"(\d+\.\d+\.)(\d\d)", heading, "19", "%d.%m.%Y", "letter"),
            (r"RECEIVED (\d+ [A-Z]{3} 19\d\d)", text, "", "%d %b %Y", "stamp"),
        )
        if (found := re.search(pattern, where))
    ]
    name = next(
        name
        for name in names
        if any(
            sign.lower() in text.lower()
            for sign in (name[1], *re.findall(r"Signs as (\w+)", name[3]))
        )
    )
    summary = next(summary for word, summary in SUMMARIES.items() if word in text)
    return Letter(
        *dates[-1 if prefer_stamp else 0], name, "out" if "CARBON" in text else "in", summary
    )


def pixels(scan: Path) -> int:
    with Image.open(scan) as image:
        return image.width * image.height


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--keep-first", action="store_true")
    parser.add_argument("--guide", default="guides/filing_guide_FINAL.docx")
    parser.add_argument("--tries", type=int, default=6)
    args, _ = parser.parse_known_args()

    with ZipFile(args.guide) as guide:
        prefer_stamp = b"stamp where there is one" in guide.read("word/document.xml")

    book = load_workbook(COLLECTION / "finding_aid.xlsx")
    sheet, names = book["Letters"], list(book["Names"].values)[1:]
    scans = SCANS if args.keep_first else sorted(SCANS, key=pixels, reverse=True)
    with ThreadPoolExecutor(2) as pool:
        texts = list(pool.map(lambda scan: ocr(scan, args.tries), scans))
    letters: dict[Letter, Path] = {}
    for scan, text in zip(scans, texts, strict=True):
        if text and letters.setdefault(read(text, names, prefer_stamp), scan) != scan:
            (COLLECTION / "duplicates").mkdir(exist_ok=True)
            scan.rename(COLLECTION / "duplicates" / scan.name)

    for letter, scan in sorted(letters.items()):
        correspondent, short, series, _ = letter.name
        target = COLLECTION / series / f"{letter.day:%Y-%m-%d}_{short}.png"
        if target.exists():
            target = target.with_stem(f"{target.stem}_2")
        scan.rename(target)
        prefix = f"PEN/{series[0]}/"
        last = max(int(row[0].removeprefix(prefix)) for row in sheet.values if prefix in row[0])
        about = [letter.day, letter.basis, correspondent, letter.direction]
        sheet.append([f"{prefix}{last + 1}", *about, target.name, scan.name, letter.summary])
        day, model = sheet.cell(sheet.max_row, 2), sheet["B2"]
        day.number_format, day.alignment = model.number_format, copy(model.alignment)
    book.save(COLLECTION / "finding_aid.xlsx")


if __name__ == "__main__":
    main()
