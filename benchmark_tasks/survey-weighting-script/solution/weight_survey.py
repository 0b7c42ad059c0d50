"""Weights a wave of the Brackenhithe residents' survey to the census, and prints JSON.

Follows edition 2 of the codebook, with the steering group's two changes, marked below.
"""

import argparse
import csv
import json
import re
import sys
import zipfile
from collections import Counter
from collections.abc import Iterable
from typing import Any
from xml.etree import ElementTree

CAP = 3  # Steering group; the codebook says 4.
SUPPORT_BASE = {"1", "2", "8"}  # Steering group; the codebook leaves out don't know (8).
SHEET = "In households"
WARDS = {"1": "Tanpits", "2": "Abbey Fields", "3": "Millrace"}
ITEMS = ("b1", "b2", "b3", "b4")
REVERSED = {"b3"}
SCALE = {"1", "2", "3", "4", "5"}
ALLOWED = {
    "ward": {*WARDS, "7", "9"},
    "age": {*map(str, range(111)), "998", "999"},
    "q5": {"1", "2", "8", "9", ""},
    **dict.fromkeys(ITEMS, SCALE | {"8", "9", ""}),
}
Form = dict[str, str]
Cell = tuple[str, str]


def band(age: int) -> str:
    return "18-34" if age < 35 else "35-64" if age < 65 else "65+"


def read_sheet(path: str) -> list[dict[str, str]]:
    """Each row of the household sheet, by column letter."""
    with zipfile.ZipFile(path) as book:

        def find(part: str, tag: str) -> list[ElementTree.Element]:
            if part not in book.namelist():
                return []
            return ElementTree.fromstring(book.read(part)).findall(f".//{{*}}{tag}")

        sheets = [one for one in find("xl/workbook.xml", "sheet") if one.get("name") == SHEET]
        if not sheets:
            raise ValueError(f"{path} has no sheet named {SHEET!r}")
        link = next(value for key, value in sheets[0].items() if key.endswith("}id"))
        links = find("xl/_rels/workbook.xml.rels", "Relationship")
        target = next(one.attrib["Target"] for one in links if one.get("Id") == link)
        strings = ["".join(one.itertext()) for one in find("xl/sharedStrings.xml", "si")]
        rows = find(target[1:] if target.startswith("/") else f"xl/{target}", "row")

    def value(cell: ElementTree.Element) -> str:
        text = cell.findtext("{*}v") or cell.findtext("{*}is/{*}t") or ""
        return strings[int(text)] if cell.get("t") == "s" else text

    return [{cell.attrib["r"].rstrip("0123456789"): value(cell) for cell in row} for row in rows]


def read_population(path: str) -> Counter[Cell]:
    rows = {row.get("A"): row for row in read_sheet(path)}
    if missing := {"Ward", *WARDS.values()} - set(rows):
        raise ValueError(f"{path} has no row for {', '.join(sorted(missing))}")
    people: Counter[Cell] = Counter()
    for column, heading in rows["Ward"].items():
        youngest = re.match(r"\d+", heading)
        if youngest and int(youngest[0]) >= 18:
            for ward in WARDS.values():
                people[ward, band(int(youngest[0]))] += round(float(rows[ward][column]))
    return people


def read_respondents(path: str) -> list[Form]:
    with open(path, encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file, restval="")
        if missing := {"form_id", "received", *ALLOWED} - set(reader.fieldnames or ()):
            raise ValueError(f"{path} has no column {', '.join(sorted(missing))}")
        forms = list(reader)
    slips = [
        f"form {form['form_id']}: {column} is {form[column]!r}, which the codebook does not allow"
        for form in forms
        for column, codes in ALLOWED.items()
        if form[column] not in codes
    ]
    if slips:
        raise ValueError("\n".join(slips))
    latest = {form["form_id"]: form for form in sorted(forms, key=lambda form: form["received"])}
    return [one for one in latest.values() if one["ward"] in WARDS and 18 <= int(one["age"]) <= 110]


def mean(pairs: Iterable[tuple[float, float]]) -> float | None:
    weighted = list(pairs)
    total = sum(weight for weight, _ in weighted)
    return round(sum(weight * value for weight, value in weighted) / total, 4) if total else None


def summarise(forms: list[Form], people: Counter[Cell]) -> dict[str, Any]:
    cells = [(WARDS[form["ward"]], band(int(form["age"]))) for form in forms]
    sizes = Counter(cells)
    if empty := set(people) - set(sizes):
        raise ValueError(f"nobody answered in {', '.join(map(' '.join, sorted(empty)))}")
    votes, scores = [], []
    for form, cell in zip(forms, cells, strict=True):
        weight = min(CAP, people[cell] / people.total() * len(forms) / sizes[cell])
        if form["q5"] in SUPPORT_BASE:
            votes.append((cell[0], (weight, 100 * (form["q5"] == "1"))))
        valid = [
            6 - int(form[b]) if b in REVERSED else int(form[b]) for b in ITEMS if form[b] in SCALE
        ]
        if len(valid) >= 3:
            scores.append((weight, sum(valid) / len(valid)))
    return {
        "n": len(forms),
        "support_pct": mean(vote for _, vote in votes),
        "support_by_ward": {
            name: mean(vote for ward, vote in votes if ward == name) for name in WARDS.values()
        },
        "belonging_mean": mean(scores),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("responses", help="the wave's CSV file")
    parser.add_argument("census", help="the county's workbook (.xlsx)")
    args = parser.parse_args()
    try:
        results = summarise(read_respondents(args.responses), read_population(args.census))
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        sys.exit(str(error))
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
