"""Write the agreements, October's records and the expected pay. Everything is invented.

The expected pay comes from this machine's time zone database, independently of the solution.
"""

import csv
import io
import json
import subprocess
import sys
import zipfile
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

from docx import Document
from docx.document import Document as WordDocument
from docx.shared import Cm, Pt, RGBColor

TASK = Path(__file__).parent
REPO = TASK / "workspace_seed/payroll"
LONDON = ZoneInfo("Europe/London")
STAFF = {row["staff_id"]: row for row in csv.DictReader((REPO / "data/staff.csv").open())}
HOLIDAYS = {row["date"] for row in csv.DictReader((REPO / "data/holidays.csv").open())}

HIDDEN = {
    "midnight": [
        "LH07 2026-11-07 21:00 07:00", "LH08 2026-11-08 21:00 07:00", "LH11 2026-11-14 19:45 08:10",
        "LH12 2026-11-15 16:00 00:00", "LH12 2026-11-14 18:00 00:01", "LH03 2026-11-10 07:00 15:00",
        "LH15 2026-11-10 08:00 14:00", "LH18 2026-11-11 21:00 07:00", "LH18 2027-07-31 21:00 07:00",
    ],
    "small hours": [
        "LH21 2026-11-04 00:00 07:00", "LH15 2026-11-05 05:15 13:00", "LH11 2026-11-08 02:30 07:00",
        "LH03 2026-11-17 05:30 22:30",
    ],
    "holidays": [
        "LH07 2026-12-24 21:00 07:00", "LH08 2026-12-25 21:00 07:00", "LH18 2026-12-26 21:00 07:00",
        "LH11 2026-12-31 20:00 08:00", "LH21 2027-05-03 21:00 07:00", "LH03 2027-12-26 07:00 15:00",
    ],
    "autumn": [
        "LH07 2026-10-24 21:00 07:00", "LH11 2027-10-30 20:00 08:00", "LH21 2027-10-30 23:00 05:00",
        "LH08 2027-10-23 21:00 07:00", "LH18 2028-10-29 00:00 07:00", "LH12 2027-10-30 18:00 00:30",
        "LH03 2027-10-31 07:00 15:00",
    ],
    "spring": [
        "LH07 2027-03-27 21:00 07:00", "LH21 2027-03-27 23:00 06:00", "LH11 2028-03-25 20:00 08:00",
        "LH18 2027-03-28 21:00 07:00", "LH08 2027-03-28 03:00 07:00", "LH12 2028-03-26 00:00 08:00",
        "LH08 2028-03-18 21:00 07:00",
    ],
}  # fmt: skip


def save(document: WordDocument, path: Path) -> None:
    """With fixed dates in the archive, so that each run writes the same bytes."""
    properties = document.core_properties
    properties.author = properties.last_modified_by = properties.comments = ""
    buffer = io.BytesIO()
    document.save(buffer)
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(buffer) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)


def agreement(
    name: str, edition: str, status: str, night: str, clauses: dict[str, list[str]]
) -> None:
    document = Document()
    section = document.sections[0]
    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.footer.paragraphs[0].text = f"Larkhollow House staff agreement, {edition}"
    document.styles["Normal"].font.name = "Georgia"
    document.styles["Normal"].font.size = Pt(10.5)
    for style in ("Title", "Heading 1"):
        document.styles[style].font.color.rgb = RGBColor(0x2F, 0x55, 0x3A)
    document.add_heading("Staff Agreement on Hours and Pay", 0)
    document.add_paragraph().add_run(f"Larkhollow House Residential Care, {edition}").bold = True
    document.add_paragraph(status)
    for number, (heading, paragraphs) in enumerate(clauses.items(), 1):
        document.add_heading(f"{number}. {heading}", 1)
        for part, text in enumerate(paragraphs, 1):
            layout = document.add_paragraph(f"{number}.{part}\t{text}").paragraph_format
            layout.left_indent, layout.first_line_indent = Cm(1.1), Cm(-1.1)
    document.add_heading("Schedule A. Enhancements", 1)
    table = document.add_table(0, 3, "Light List Accent 3")
    for row in (
        ("Enhancement", "When", "Added to the basic rate"),
        ("Night", "22:00 to 06:00, every night", night),
        ("Sunday", "Sundays", "50%"),
        ("Public holiday", "The dates on the payroll office's list", "100%"),
    ):
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    save(document, TASK / "workspace_seed/hr" / name)


def agreements() -> None:
    common = {
        "Scope": [
            "This agreement covers all hourly paid staff, bank staff included.",
            "Rotas are posted four weeks ahead. Swaps need the consent of the senior on duty.",
        ],
        "Time worked": [
            "Time worked is the time that really passes from the start of a shift to its end. It "
            "is paid by the minute at the basic hourly rate, plus any enhancement in Schedule A.",
            "Where time worked in a shift is more than six hours, 30 minutes' pay at the basic "
            "rate is deducted for the meal break. Enhancements are not reduced for the break.",
            "The pay for each shift is rounded once, to the nearest penny. A half penny goes up.",
        ],
    }
    highest = "Enhancements are never added together. If several apply, the highest is paid."
    agreement(
        "Staff Agreement (revised).docx",
        "fourth edition",
        "Agreed with the Staff Council on 12 March 2024. In force from 1 April 2024.",
        "20%",
        common
        | {
            "Enhancements": ["A shift belongs wholly to the day on which it starts.", highest],
            "When the clocks change": [
                "Despite clause 2.1, staff are paid the hours shown on the rota, as the long night "
                "and the short night even out over the year."
            ],
            "Mistakes in pay": ["The net difference is settled in the next month's pay."],
        },
    )
    agreement(
        "Staff Agreement FINAL.docx",
        "fifth edition",
        "Agreed with the Staff Council on 18 August 2026. In force from 1 October 2026, when it "
        "replaces all earlier editions.",
        "25%",
        common
        | {
            "Enhancements": [
                "Each minute earns the enhancement for the day and the time on the clock at which "
                "it is worked. A Sunday or public holiday runs from midnight to midnight.",
                highest,
            ],
            "When the clocks change": [
                "The clocks go forward from 01:00 to 02:00 on the last Sunday in March, and back "
                "from 02:00 to 01:00 on the last Sunday in October. On those two nights no shift "
                "starts or ends between 00:45 and 02:15.",
                "In October the repeated hour is time worked like any other.",
                "In March the missing hour is not time worked. Anyone on duty when the clocks go "
                "forward is still paid for that hour, at the basic rate with no enhancement.",
            ],
            "Mistakes in pay": [
                "Arrears are worked out shift by shift, and paid with the next month's pay.",
                "Where the Home's own mistake has overpaid a shift, the excess is neither "
                "recovered nor set against arrears for any other shift.",
            ],
        },
    )


def due(shift: str) -> Decimal:
    staff, day, *clock = shift.split()
    start, end = (datetime.fromisoformat(f"{day} {one}").replace(tzinfo=LONDON) for one in clock)
    end += timedelta(days=end < start)
    first = start.astimezone(UTC)
    worked = (end.astimezone(UTC) - first) // timedelta(minutes=1)
    units = -3000 * (worked > 360) + 6000 * (bool(end.dst()) and not start.dst())
    for minute in range(worked):
        now = (first + timedelta(minutes=minute)).astimezone(LONDON)
        night, sunday = not 6 <= now.hour < 22, now.weekday() == 6
        units += 100 + max(25 * night, 50 * sunday, 100 * (str(now.date()) in HOLIDAYS))
    exact = Decimal(STAFF[staff]["hourly_rate"]) * units / 6000
    return exact.quantize(Decimal("0.01"), ROUND_HALF_UP)


def october() -> list[str]:
    shifts = ["LH21 2026-10-14 00:00 07:00", "LH21 2026-10-24 23:00 05:00"]
    for number in range(1, 32):
        day = date(2026, 10, number)
        weekday = day.weekday()
        shifts.append(f"{'LH03' if weekday in (0, 1, 2, 6) else 'LH12'} {day} 07:00 15:00")
        carer = ("LH18", "LH18", "LH08", "LH08", "LH07", "LH07", "LH18")[weekday]
        if number in (10, 11):
            carer = "LH08"
        shifts.append(f"{carer} {day} 21:00 07:00")
        if weekday < 5:
            shifts.append(f"LH15 {day} 08:00 14:00")
        if weekday in (1, 3) or number in (24, 25):
            shifts.append(f"LH11 {day} 20:00 08:00")
    return sorted(shifts, key=lambda shift: shift.split()[1:])


def timesheet(name: str, shifts: list[str]) -> None:
    rows = [f"S{number},{shift.replace(' ', ',')}" for number, shift in enumerate(shifts, 1001)]
    (REPO / "timesheets").mkdir(exist_ok=True)
    (REPO / "timesheets" / name).write_text(
        "\n".join(["shift_id,staff_id,date,start,end", *rows, ""])
    )


def records() -> None:
    shifts = october()
    timesheet("2026-10.csv", shifts)
    timesheet("2026-10_rota.csv", [one for one in shifts if not one.startswith("LH21")])
    command = [sys.executable, "-B", "-m", "shiftpay", "timesheets/2026-10.csv"]
    paid = subprocess.check_output(command, cwd=REPO, text=True)
    (REPO / "paid").mkdir(exist_ok=True)
    (REPO / "paid/2026-10.csv").write_text(paid)
    owed: dict[str, Decimal] = defaultdict(Decimal)
    differences = []
    for shift, row in zip(shifts, csv.DictReader(paid.splitlines()), strict=True):
        gap = due(shift) - Decimal(row["pay"])
        if gap:
            differences.append(f"{shift}: paid {row['pay']}, due {due(shift)}")
        if gap > 0:
            owed[row["staff_id"]] += gap
    arrears = [
        {"staff_id": staff, "name": STAFF[staff]["name"], "arrears": float(amount)}
        for staff, amount in sorted(owed.items())
    ]
    gold = {
        "agreement": "The fifth edition applies. The file named revised is the fourth.",
        "causes": [
            "The Sunday or holiday rate of the day on which a shift starts was used for all of it.",
            "Time was read off the clock, so the repeated hour on 25 October went unpaid.",
            "A shift that starts between midnight and 06:00 got no night enhancement.",
        ],
        "march": "The missing hour is paid at the basic rate, and is not time worked.",
        "overpayments": "Sunday nights were overpaid. Clause 5.2 bars recovery and set-off.",
        "arrears": arrears,
        "total": float(sum(owed.values())),
        "mispaid_shifts": differences,
    }
    hidden = {group: {one: str(due(one)) for one in cases} for group, cases in HIDDEN.items()}
    for name, value in (("gold_answer_reference", gold), ("gold_shifts", hidden)):
        (TASK / f"evaluator/{name}.json").write_text(json.dumps(value, indent=2) + "\n")


if __name__ == "__main__":
    agreements()
    records()
