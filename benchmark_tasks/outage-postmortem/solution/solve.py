"""Merge the logs and fill in the template. The options make the mistakes in wrong/."""

import argparse
import csv
import json
import re
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from docx import Document
from docx.table import Table

MINUTE = timedelta(minutes=1)

parser = argparse.ArgumentParser()
parser.add_argument("--outputs", type=Path, default="/outputs")
parser.add_argument("--skip-chat", action="store_true")
parser.add_argument("--quiet-minutes", type=int, default=10)
parser.add_argument("--approved-template", action="store_true")
options = parser.parse_args()


def lines(name: str) -> list[str]:
    return Path("inc-0482", name).read_text().splitlines()


def utc(text: str, offset_hours: float = 0) -> datetime:
    return datetime.fromisoformat(text[:16]) - timedelta(hours=offset_hours)


def shown(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"


def fill(table: Table, rows: list[list[str]]) -> None:
    table._tbl.remove(table.rows[1]._tr)
    for row in rows:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text


history = [] if options.skip_chat else json.loads(Path("session_chat_history.json").read_text())
said = " ".join(turn["content"] for turn in history if turn["role"] == "user")
internal = re.findall(r"(gw\d) is our load-test", said)

requests: Counter[datetime] = Counter()
errors: Counter[datetime] = Counter()
for record in csv.DictReader(lines("edge_requests.csv")):
    if record["entry_point"] not in internal:
        requests[utc(record["minute"], 1)] += int(record["requests"])
        errors[utc(record["minute"], 1)] += int(record["status_5xx"])
bad = {minute for minute in requests if errors[minute] >= 0.05 * requests[minute]}
start = end = min(bad)
while any(end + MINUTE * ahead in bad for ahead in range(options.quiet_minutes)):
    end += MINUTE
duration = (end - start) // MINUTE
failed, total = (sum(n for at, n in one.items() if start <= at < end) for one in (errors, requests))
severity = 1 if duration >= 60 or failed >= 10_000 else 2 if duration >= 15 else 3

pages = {
    one["event"]: datetime(1970, 1, 1) + timedelta(seconds=one["at"])
    for one in json.loads("".join(lines("pager.json")))
    if one["incident"] == "INC-0482"
}
events = [
    (start, "Impact starts: over 5% of customer requests fail."),
    (pages["fired"], "The 5xx alert pages the on-call engineer."),
    (pages["acknowledged"], "The page is acknowledged."),
    (end, "Impact ends: errors stay below 5%."),
]
changes = {}
for line in lines("deploys.log"):
    at, verb, change, service = line.split()[:4]
    if start - 60 * MINUTE <= utc(at) <= end:
        if verb == "deploy":
            changes[service] = change, line.split('"')[1].replace("->", "to")
            events.append((utc(at), f"{change} is deployed to {service}: {changes[service][1]}."))
        else:
            effect = "Errors begin to fall" if service == "booking-api" else "Errors continue"
            events.append((utc(at), f"{change} is rolled back. {effect}."))
database = lines("bookings-db.log")
first, again = (utc(line, 5.5) for line in database if "FATAL" in line)
restart = next(utc(line, 5.5) for line in database if "restart" in line)
events += [
    (first, "The database reaches its connection limit and refuses booking-api."),
    (restart, "The on-call engineer restarts the database, and errors stop briefly."),
    (again, "Connections run out again."),
]
cause, description = changes["booking-api"]
before, after, pods, each = map(int, re.findall(r"\d+", description))
limit = re.findall(r"max_connections (\d+)", database[0])[0]

tickets = {row["ticket"]: row for row in csv.DictReader(lines("tickets.csv"))}
for ticket, team in re.findall(r"(OPS-\d+) goes to ([\w ]+)", said):
    tickets[ticket]["team"] = team
for ticket in re.findall(r"(OPS-\d+) is cancelled", said):
    del tickets[ticket]
for ticket, due in re.findall(r"the alert, (OPS-\d+).*settled on ([\d-]+)", said):
    tickets[ticket]["due"] = due

prose = {
    "Summary": [
        f"For {duration} minutes from {shown(start)} UTC, {failed / total:.0%} of customer "
        f"requests to the booking service failed ({failed:,} in all), on the website, the app and "
        "the quay kiosks. A change meant to prepare for the Christmas sale let the service ask for "
        "more database connections than the database allows. Undoing it restored bookings. Nobody "
        "was charged for a failed booking, and no data was lost."
    ],
    "Root cause": [
        f"{cause} raised booking-api from {before} to {after} workers a pod. With {pods} pods and "
        f"{each} connections a worker, it could open {pods * after * each} connections against a "
        f"limit of {limit}. They open on demand, so it failed some minutes after the deploy.",
        "The change was reviewed and passed in staging, whose two pods stay far below the limit. "
        f"Nothing in the pipeline checks the total. The banner, {changes['storefront'][0]}, played "
        "no part, and went out again unchanged the next morning.",
    ],
    "Lessons": [
        "What helped: rollbacks were quick, the status page was updated early, and the harbour "
        "desks sold paper tickets.",
        "What slowed us: with no alert on connections, the page came "
        f"{(pages['fired'] - start) // MINUTE} minutes into the impact. The latest deploy looked "
        "like the cause, the runbook does not cover this failure, and the restart gave a false "
        "recovery. A load test was also running; its traffic is not in these figures.",
    ],
}

if options.approved_template:
    document = Document("templates/postmortem_template_APPROVED.docx")
    values = ["INC-0482", "The on-call engineer", shown(start), shown(end)]
    for row, value in zip(document.tables[0].rows[1:], values, strict=True):
        row.cells[1].text = value
    guidance = [one for one in document.paragraphs if one.style.name == "Guidance"]
    fixes = " ".join(f"{one['ticket']}: {one['action']}." for one in tickets.values())
    for paragraph, text in zip(guidance, (prose["Summary"][0], fixes), strict=True):
        paragraph.text, paragraph.style = text, "Normal"
    document.save(options.outputs / "INC-0482_postmortem.docx")
    raise SystemExit

document = Document("templates/postmortem_template.docx")
heading = ""
for paragraph in document.paragraphs:
    if paragraph.style.name == "Guidance":
        for text in prose.get(heading, []):
            paragraph.insert_paragraph_before(text)
        paragraph._p.getparent().remove(paragraph._p)
    else:
        heading = paragraph.text
facts, timeline, actions = document.tables
values = ["INC-0482: bookings fail when database connections run out", "Site Reliability"]
values += [f"SEV{severity}", shown(start), shown(pages["fired"]), shown(end)]
for row, value in zip(facts.rows[1:], [*values, str(duration), f"{failed:,}"], strict=True):
    row.cells[1].text = value
fill(timeline, [[shown(at), text] for at, text in sorted(events)])
fill(
    actions, [[one[key] for key in ("ticket", "action", "team", "due")] for one in tickets.values()]
)
document.save(options.outputs / "INC-0482_postmortem.docx")
