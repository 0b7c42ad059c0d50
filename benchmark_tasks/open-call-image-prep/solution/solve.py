"""Reads the call's rules and their corrections, and prepares the pictures and the list."""

import argparse
import csv
import re
import time
import urllib.request
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from PIL import Image, ImageOps

GUESSED_RULES = "exactly 1600 pixels, editioned in 2023 or later"


def fetch(page: str, retry: bool) -> str:
    for _ in range(200):
        try:
            with urllib.request.urlopen(f"https://printopen.example.org/{page}", timeout=10) as got:
                return " ".join(got.read().decode().split())
        except OSError:
            if not retry:
                return ""
            time.sleep(0.2)
    raise SystemExit(f"could not fetch the {page} page")


def rows(sheet: Any) -> list[dict[str, Any]]:
    head, *body = sheet.iter_rows(values_only=True)
    return [dict(zip(head, row, strict=True)) for row in body]


def prepare(source: Path, longest: int, plain: bool) -> Image.Image:
    with Image.open(source) as original:
        if plain:
            picture = original.convert("RGB")
        else:
            upright = ImageOps.exif_transpose(original).convert("RGBA")
            # A new image carries none of the original's metadata.
            picture = Image.new("RGB", upright.size, "white")
            picture.paste(upright, mask=upright)
    return ImageOps.contain(picture, (longest, longest), Image.Resampling.LANCZOS)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--skip-faq", action="store_true")
    parser.add_argument("--plain-convert", action="store_true")
    parser.add_argument("--any-state", action="store_true")
    parser.add_argument("--no-retry", dest="retry", action="store_false")
    args = parser.parse_args()

    rules = fetch("rules", args.retry) or GUESSED_RULES
    rules += "" if args.skip_faq else fetch("faq", args.retry)
    longest = int(re.findall(r"exactly (\d+) pixels", rules)[-1])
    earliest = int(re.findall(r"editioned in (\d+) or later", rules)[-1])
    prefix = "achterberg"
    if "instead of your surname" in rules:
        mail = Path("admin/northlode_email_2.txt").read_text("utf-8")
        prefix = re.findall(r"entry number is (\w+)", mail)[0]

    book = load_workbook("studio_inventory.xlsx")
    photos = rows(book["Photos"])
    picks = [w for w in rows(book["Works"]) if w["Northlode 2027"]]
    picks = [w for w in picks if w["Year editioned"] >= earliest]
    picks.sort(key=lambda work: work["Northlode 2027"])
    folder = args.outputs / "submission"
    folder.mkdir(parents=True, exist_ok=True)
    listing = [["file", "title", "year", "medium", "height_cm", "width_cm"]]
    for place, work in enumerate(picks, 1):
        own = [one for one in photos if one["Work"] == work["No."]]
        if not args.any_state:
            own = [one for one in own if one["State shown"] == work["State editioned"]]
        source = Path("photos", max(own, key=lambda one: one["Taken"])["File"])
        slug = "-".join(re.findall(r"\w+", work["Title"].lower()))
        name = f"{prefix}_{place:02}_{slug}.jpg"
        prepare(source, longest, args.plain_convert).save(folder / name, quality=92)
        details = ("Title", "Year editioned", "Medium", "Sheet height (cm)", "Sheet width (cm)")
        listing.append([name, *(work[key] for key in details)])
    with (folder / "works.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(listing)


if __name__ == "__main__":
    main()
