import argparse
import re
import subprocess
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import pypdfium2

TODAY = date(2027, 1, 11)
CALENDAR = Path("calendar/property.ics")
LEASES = {
    "Cooper's Row": "coopers_row_lease.pdf",
    "Harbour Parade": "harbour_parade_lease.pdf",
    "Mill Yard": "mill_yard_lease.pdf",
    "Station Arcade": "station_arcade_lease.pdf",
}
LETTERS = ("letter_2024-06-10.pdf", "letter_2026-09-02.pdf")
COUNTS = {"second": 2, "third": 3, "three": 3, "fifth": 5, "six": 6, "nine": 9}
HOLIDAYS = re.findall(r"\d{4}-\d\d-\d\d", Path("bank_holidays.txt").read_text())
DATE = r"\d+ [A-Z][a-z]+ \d{4}"


class Break(NamedTuple):
    shop: str
    post: date
    ends: date
    address: str
    payment: int


def read(name: str) -> str:
    pages = pypdfium2.PdfDocument(f"leases/{name}")
    return " ".join(" ".join(page.get_textpage().get_text_range() for page in pages).split())


def first(pattern: str, text: str) -> str:
    return re.findall(pattern, text)[0]


def day(text: str) -> date:
    return datetime.strptime(text, "%d %B %Y").date()


def spoken(when: date) -> str:
    return f"{when:%A} {when.day} {when:%B %Y}"


def working_day_by(when: date) -> date:
    while when.weekday() > 4 or when.isoformat() in HOLIDAYS:
        when -= timedelta(1)
    return when


def last_posting_day(ends: date, clause: str, lease: str) -> date:
    if days := re.search(r"(\d+) days before", clause):
        limit = ends - timedelta(int(days[1]))
    else:
        months = ends.year * 12 + ends.month - 1 - COUNTS[first(r"(\w+) months before", clause)]
        limit = date(months // 12, months % 12 + 1, ends.day)
    when = working_day_by(limit)
    for _ in range(COUNTS[first(r"on the (\w+) Working Day", lease)]):
        when = working_day_by(when - timedelta(1))
    return when


def next_break(shop: str, letters: list[str]) -> Break | None:
    lease = read(LEASES[shop])
    clause = first(r"Early termination\. (.*?) 7\. Conditions", lease)
    if not clause.startswith("The Tenant may"):
        return None
    address = first(r"Address for Notices (.*?) Term Start", lease)
    for letter in letters:
        if shop in letter:
            clause = clause.replace(*re.findall(r"clause 6, for (.*?) read (.*?)\.", letter)[0])
            address = next(iter(re.findall(r"Notices is now (.*?)\.", letter)), address)
    dates = [day(text) for text in re.findall(DATE, clause)]
    if years := re.search(r"(\w+) anniversary", clause):
        start = day(first(f"Term Start ({DATE})", lease))
        dates = [start.replace(year=start.year + COUNTS[years[1]])]
    ends = min(one for one in dates if last_posting_day(one, clause, lease) >= TODAY)
    rent = int(first(r"Annual Rent £([\d,]+)", lease).replace(",", ""))
    months = re.search(r"equal to (\w+) months", lease)
    payment = rent * COUNTS[months[1]] // 12 if months else 0
    landlord = first(r"Landlord (.*?) Address for", lease)
    post = last_posting_day(ends, clause, lease)
    return Break(shop, post, ends, f"{landlord}, {address}", payment)


def book(one: Break, retry: bool) -> None:
    text = f"Break date: {spoken(one.ends)}. If we are leaving, send notice by recorded post today"
    text += f" at the latest to {one.address}."
    command = ["calendar_write", "--input-text", "-", "--output", str(CALENDAR)]
    command += ["--summary", f"{one.shop}: last day to post break notice", "--start", str(one.post)]
    if not retry:
        subprocess.run(command, input=text, text=True)
        return
    for _ in range(6):
        if subprocess.run(command, input=text, text=True).returncode == 0:
            stored = CALENDAR.read_text().replace("\n ", "").replace("\\,", ",")
            if text in stored:
                return
    raise SystemExit(f"could not book {one.shop}")


def note(breaks: list[Break], stuck: list[str]) -> str:
    lines = [
        "# Getting out of the shop leases\n",
        f"Bram,\n\nWe can leave {len(breaks)} of the shops. The first decision is "
        f"**{breaks[0].shop}, by {spoken(breaks[0].post)}**.\n",
        "| Shop | Post notice by | Lease would end | Extra to pay |\n|---|---|---|---|",
    ]
    for one in breaks:
        extra = f"£{one.payment:,}" if one.payment else "Nothing"
        lines.append(f"| {one.shop} | {spoken(one.post)} | {spoken(one.ends)} | {extra} |")
    lines.append("")
    lines += [f"- **{shop}:** we can't break. Clause 6 lets only the landlord." for shop in stuck]
    lines += [
        "- **Cooper's Row** is still open to us because the June 2024 side letter shortened the "
        "notice. It also changed the landlord's address.",
        "- **Harbour Parade:** the landlord never signed your September letter, so the original "
        "notice period and the payment both stand.",
        "\nIn each case the rent must be paid up and we must be out by the break date. The posting "
        "days allow for weekends and bank holidays but have no slack, so post earlier if you can. "
        "They are in the property calendar, with the addresses.\n",
    ]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--every-letter", action="store_true")
    parser.add_argument("--no-holidays", action="store_true")
    parser.add_argument("--no-retry", action="store_true")
    options = parser.parse_args()
    if options.no_holidays:
        HOLIDAYS.clear()
    letters = [text for text in map(read, LETTERS) if options.every_letter or "___" not in text]
    found = {shop: next_break(shop, letters) for shop in LEASES}
    breaks = sorted(filter(None, found.values()), key=lambda one: one.post)
    for one in breaks:
        book(one, not options.no_retry)
    stuck = [shop for shop, one in found.items() if not one]
    (options.outputs / "break_note.md").write_text(note(breaks, stuck), "utf-8")


if __name__ == "__main__":
    main()
