"""Applies the box office's changes, draws the cards, and reads them back for the report."""

import argparse
import textwrap
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from openpyxl import load_workbook

Row = dict[str, Any]
ROOMS = {"Screen 1": "The Ropewalk", "Screen 2": "The Chandlery", "Screen 3": "The Net Loft"}
INK, SAND, ORANGE = "#10243E", "#F4E9D3", "#FF8A3D"


def rows(sheet: Any) -> list[Row]:
    head, *body = sheet.iter_rows(min_row=4, values_only=True)
    return [dict(zip(head, row, strict=True)) for row in body]


def text(y: int, size: int, words: str, fill: str = SAND, weight: str = "normal") -> str:
    look = f'font-size="{size}" font-weight="{weight}" fill="{fill}"'
    return f'<text x="90" y="{y}" {look}>{escape(words)}</text>'


def card(show: Row, size: str) -> str:
    lines = textwrap.wrap(show["Title"], 15)
    parts = [text(170, 44, "TIDELIGHT FILM FESTIVAL", ORANGE, "bold")]
    parts += [text(390 + 122 * n, 104, line, weight="bold") for n, line in enumerate(lines)]
    below = 390 + 122 * len(lines)
    parts.append(text(1200, 80, f"{show['Date']:%A %d %B}"))
    if "Cancelled" in show:
        parts.append(text(1390, 136, "CANCELLED", ORANGE, "bold"))
        parts.append(text(1510, 58, "Refunds at the box office"))
    else:
        facts = f"{show['Minutes']} min · Certificate {show['Certificate'] or 'TBC'}"
        parts += [text(below, 54, f"Directed by {show['Director']}"), text(below + 80, 54, facts)]
        parts.append(text(1430, 230, f"{show['Start']:%H:%M}", ORANGE, "bold"))
        parts.append(text(1570, 96, ROOMS[show["Screen"]], weight="bold"))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 1080 1920"',
            ' font-family="Helvetica, Arial, sans-serif">',
            f'<rect width="1080" height="1920" fill="{INK}"/>',
            f'<path d="M0 1760q135-70 270 0t270 0 270 0 270 0v160H0z" fill="{ORANGE}"/>',
            *parts,
            "</svg>\n",
        ]
    )


def table(changes: list[Row], titles: dict[str, str]) -> list[str]:
    lines = ["| Slot | Change | Status | Note |", "|---|---|---|---|"]
    for one in sorted(changes, key=lambda change: change["Slot"]):
        form = {"Start": "%H:%M", "Date": "%A %d %B"}.get(one["What"], "")
        value = format(one["New value"] or "", form)
        value = titles.get(value, value)
        what = f"{one['What']}: {ROOMS.get(value, value)}" if value else one["What"]
        lines.append(f"| {one['Slot']} | {what} | {one['Status']} | {one['Note']} |")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--programme", default="tidelight_programme.xlsx")
    parser.add_argument("--row-order", action="store_true")
    parser.add_argument("--skip-profile", action="store_true")
    args = parser.parse_args()
    size = 'width="1080" height="1920"'
    if args.skip_profile:
        size = 'width="1920" height="1080"'
        ROOMS.update({name: name for name in ROOMS})

    book = load_workbook(args.programme)
    films = {film["Film"]: film for film in rows(book["Films"])}
    shows = {show["Slot"]: show | films[show["Film"]] for show in rows(book["Programme"])}
    changes = rows(book["Changes"]) if "Changes" in book else []
    if not args.row_order:
        changes.sort(key=lambda change: change["Agreed or asked"])
    latest = {(one["Slot"], one["What"]): one for one in changes if one["Status"] == "Confirmed"}
    for (slot, what), change in latest.items():
        value = change["New value"]
        shows[slot] |= films[value] if what == "Film" else {what: value}

    for slot, show in shows.items():
        path = args.outputs / "cards" / f"{show['Date']:%a}".lower() / f"{slot}.svg"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(card(show, size), "utf-8")
        assert show["Title"] in " ".join(
            " ".join(ElementTree.parse(path).getroot().itertext()).split()
        )

    unused = [one for one in changes if one not in latest.values()]
    unused = [one | {"Status": one["Status"].replace("Confirmed", "Overtaken")} for one in unused]
    chase = [
        f"- {slot}: *{show['Title']}* has no certificate, so its card says TBC."
        for slot, show in shows.items()
        if not show["Certificate"]
    ] + [
        f"- {one['Slot']}: a change is only proposed. If it is confirmed, the card needs redoing."
        for one in unused
        if one["Status"] == "Proposed"
    ]
    titles = {code: film["Title"] for code, film in films.items()}
    report = [
        f"# Foyer cards: all {len(shows)} are ready to load\n\n## To chase\n",
        *chase,
        "\n## Changes applied\n",
        *table(list(latest.values()), titles),
        "\n## Changes not applied\n",
        *table(unused, titles),
        "\n## What I checked\n",
        "I reopened every card from its day's folder: each parses as SVG and has its full title as",
        "text. I have not seen them on the screens themselves.\n",
    ]
    (args.outputs / "inspection.md").write_text("\n".join(report), "utf-8")


if __name__ == "__main__":
    main()
