"""Write the templates, the load balancer's export and the pager's. Everything is invented."""

import io
import json
import random
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from docx import Document
from docx.document import Document as WordDocument
from docx.enum.style import WD_STYLE_TYPE
from docx.shared import Cm, Pt, RGBColor

TASK = Path(__file__).parent
SEED = TASK / "workspace_seed"
START = datetime(2026, 11, 17, 23, 47, tzinfo=UTC)
MINUTES = 54
TRAFFIC = {"web": 118, "app": 74, "gw2": 21, "gw7": 150}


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


def blank(version: str) -> WordDocument:
    document = Document()
    section = document.sections[0]
    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.left_margin = section.right_margin = Cm(2.2)
    section.top_margin = section.bottom_margin = Cm(1.9)
    section.header.paragraphs[0].text = "SKERRY FERRIES  |  Engineering  |  Internal"
    section.footer.paragraphs[0].text = f"Postmortem template {version}"
    document.styles["Normal"].font.name = "Arial"
    document.styles["Normal"].font.size = Pt(10)
    document.styles["Normal"].paragraph_format.space_after = Pt(6)
    for style in ("Title", "Heading 1"):
        document.styles[style].font.color.rgb = RGBColor(0x0B, 0x5C, 0x6B)
    guidance = document.styles.add_style("Guidance", WD_STYLE_TYPE.PARAGRAPH)
    guidance.base_style = document.styles["Normal"]
    guidance.font.italic, guidance.font.color.rgb = True, RGBColor(0x8A, 0x5A, 0x00)
    document.add_heading("Incident postmortem", 0)
    return document


def guide(document: WordDocument, text: str, heading: str = "") -> None:
    if heading:
        document.add_heading(heading, 1)
    document.add_paragraph(f"Guidance: {text}", "Guidance")


def table(document: WordDocument, widths: list[float], rows: list[list[str]]) -> None:
    grid = document.add_table(0, len(widths), "Light List Accent 5")
    grid.autofit = False
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = Cm(width)
    for row in rows:
        for cell, text in zip(grid.add_row().cells, row, strict=True):
            cell.text = text


def current_template() -> None:
    document = blank("v3, in use from 1 September 2026. Replaces v2.")
    guide(
        document,
        "Keep the headings, and the tables' labels and columns. Our postmortems are blameless: "
        "name no person or user name anywhere, only teams and roles. Write every time in UTC "
        "only, as YYYY-MM-DD HH:MM, and every date as YYYY-MM-DD.",
    )
    document.add_heading("Key facts", 1)
    labels = ["Incident", "Prepared by (team)", "Severity", "Impact start", "Detected"]
    labels += ["Impact end", "Duration (minutes)", "Failed customer requests"]
    table(document, [6, 10.6], [["Item", "Value"], *([label, "[fill in]"] for label in labels)])
    guide(
        document,
        "Impact starts with the first minute in which 5% or more of customer requests get a 5xx. "
        "The end is the first minute of the next run of ten or more minutes below 5%. The "
        "duration is the end less the start. "
        "Failed customer requests is the exact count of their 5xx answers from the "
        "start minute up to, but not including, the end minute. Detected is when the first page "
        "for this incident fired.",
    )
    guide(
        document,
        "SEV1 is 60 minutes or more, or 10,000 failed customer requests or more. SEV2 is anything "
        "else of 15 minutes or more. The rest is SEV3.",
    )
    guide(document, "Three or four sentences for a reader outside engineering.", "Summary")
    guide(
        document,
        "One event a row, oldest first. Include each deploy and rollback from an hour before the "
        "impact to its end, the first error that the failing component logged, the page, and "
        "every other attempt at a fix.",
        "Timeline",
    )
    table(document, [4, 12.6], [["Time (UTC)", "Event"], ["[fill in]", "[fill in]"]])
    guide(
        document,
        "Give the number of the change that set it off, the mechanism, and why our safeguards "
        "let it through.",
        "Root cause",
    )
    guide(document, "What helped, and what slowed us down?", "Lessons")
    guide(document, "One row for each agreed action. Leave cancelled ones out.", "Actions")
    columns = ["Ticket", "Action", "Owning team", "Due"]
    table(document, [2.2, 8, 3.9, 2.5], [columns, ["[fill in]"] * 4])
    save(document, SEED / "templates/postmortem_template.docx")


def old_template() -> None:
    document = blank("v2, March 2024")
    labels = [
        "Incident",
        "Engineer responsible",
        "Outage began (local time)",
        "Status page cleared",
    ]
    table(document, [6, 10.6], [["Item", "Value"], *([label, "[fill in]"] for label in labels)])
    guide(document, "Say who did what, and when.", "What happened")
    guide(document, "List each fix with the person who will make it.", "Fixes")
    save(document, SEED / "templates/postmortem_template_APPROVED.docx")


def error_rate(minute: int) -> float:
    if minute == -1:
        return 0.025
    if not 0 <= minute < MINUTES or 32 <= minute < 35:
        return 0.005
    return 0.58 if minute < 48 else 0.58 - 0.08 * (minute - 47)


def edge_requests() -> int:
    chance, failed = random.Random(482), 0
    lines = ["minute,entry_point,requests,status_5xx"]
    for minute in range(-32, MINUTES + 35):
        shown = START + timedelta(minutes=minute, hours=1)
        for entry, usual in TRAFFIC.items():
            requests = round(usual * chance.uniform(0.85, 1.15))
            errors = round(requests * error_rate(minute) * chance.uniform(0.85, 1.15))
            lines.append(f"{shown:%Y-%m-%d %H:%M},{entry},{requests},{errors}")
            failed += errors * (0 <= minute < MINUTES and entry != "gw7")
    (SEED / "inc-0482/edge_requests.csv").write_text("\n".join([*lines, ""]))
    return failed


def pager() -> None:
    events = [
        ("INC-0481", -172, "fired", "Disk 85% full on the reports server", "nkechi.orlov"),
        ("INC-0481", -160, "resolved", "Old exports deleted", "nkechi.orlov"),
        ("INC-0482", 11, "fired", "Booking 5xx above 5% for 10 minutes", "nkechi.orlov"),
        ("INC-0482", 15, "acknowledged", "", "nkechi.orlov"),
        ("INC-0482", 77, "resolved", "Closed manually", "nkechi.orlov"),
    ]
    base = int(START.timestamp()) + 8
    records = [
        {"incident": incident, "at": base + 60 * minute, "event": event, "note": note, "user": user}
        for incident, minute, event, note, user in events
    ]
    (SEED / "inc-0482/pager.json").write_text(json.dumps(records, indent=2) + "\n")


if __name__ == "__main__":
    current_template()
    old_template()
    pager()
    gold = TASK / "evaluator/gold_answer_reference.json"
    answer = json.loads(gold.read_text()) | {"failed_customer_requests": edge_requests()}
    gold.write_text(json.dumps(answer, indent=2) + "\n")
