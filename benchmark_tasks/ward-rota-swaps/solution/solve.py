"""Decide the swaps, update the rota and mail the refusal. The options make wrong/'s mistakes."""

import argparse
import re
import subprocess
import time
from datetime import datetime, timedelta
from email import message_from_bytes, policy
from email.message import EmailMessage
from itertools import pairwise
from pathlib import Path

from docx import Document
from openpyxl import load_workbook

parser = argparse.ArgumentParser()
parser.add_argument("--outputs", type=Path, default="/outputs")
parser.add_argument("--miss-withdrawal", action="store_true")
parser.add_argument("--procedure", default="NP-14_shift_swaps.docx")
parser.add_argument("--no-retry", action="store_true")
options = parser.parse_args()

INBOX = (
    "a-favour friday-saturday lates-first-week manual-handling nights re-rota-request "
    "rota-request sunday swap-with-bethan tunics"
)
rules = " ".join(one.text for one in Document(f"procedures/{options.procedure}").paragraphs)
minimum = int(re.search(r"at least (\d+) hours", rules)[1])
book = load_workbook("heron_rota_march.xlsx")
rota, log = book["Rota"], book["Swap log"]
shifts = {row[0]: row[1:4] for row in list(book["Shifts"].values)[1:] if row[2]}
days = [cell.value for cell in rota[4][2:16]]
cells = {row[0].value: row[2:16] for row in rota[5:14]}


def read(path: str | Path) -> EmailMessage:
    return message_from_bytes(Path(path).read_bytes(), policy=policy.default)


def exchange(people: tuple[str, str], dates: list[int]) -> None:
    for day, one, other in zip(days, cells[people[0]], cells[people[1]], strict=True):
        if day.day in dates:
            one.value, other.value = other.value, one.value


def short_rest(person: str) -> tuple[float, str] | None:
    """The hours of the person's first rest that is too short, and the shifts around it."""
    duties = []
    for day, cell in zip(days, cells[person], strict=True):
        if cell.value in shifts:
            label, start, end = shifts[cell.value]
            finish = datetime.combine(day + timedelta(end < start), end)
            name = f"the {label.lower()} on {day:%A} {day.day} March"
            duties.append((name, datetime.combine(day, start), finish))
    for (first, _, end), (second, start, _) in pairwise(duties):
        if (hours := (start - end) / timedelta(hours=1)) < minimum:
            return hours, f"finish {first} at {end:%H:%M} and start {second} at {start:%H:%M}"
    return None


def send(to: str, subject: str, body: str) -> None:
    command = ["mail_send", "--to", to, "--subject", subject, "--body", body]
    command += ["--sender", "Philippa Garside <philippa.garside@example.com>"]
    command += ["--mail-root", str(options.outputs / "emails")]
    for _ in range(8):
        done = subprocess.run(command, capture_output=True, text=True)
        if options.no_retry:
            return
        if done.returncode == 0:
            delivered = read(done.stdout.splitlines()[1]).get_content()
            if delivered.split() == body.split():
                return
        time.sleep(0.1)
    raise SystemExit(f"could not mail {to}")


requests = {}
mails = [read(f"inbox/{name}.eml") for name in INBOX.split()]
for mail in sorted(mails, key=lambda one: one["Date"].datetime):
    if not mail["Cc"]:
        continue
    people = tuple(mail[header].addresses[0].display_name for header in ("From", "Cc"))
    request = requests.setdefault(frozenset(people), {"people": people, "mail": mail})
    text = " ".join(mail.get_content().split())
    if "call off" in text:
        request["withdrawn"] = None if options.miss_withdrawal else people[0]
    else:
        request["dates"] = sorted(map(int, re.findall(r"(\d+) March", text)))

logged = [frozenset(row[1:3]) for row in log.values if row[1]]
fresh = [request for pair, request in requests.items() if pair not in logged]
for row, request in enumerate(fresh, len(logged) + 1):
    people, dates, mail = request["people"], request["dates"], request["mail"]
    when = " and ".join(map(str, dates)) + " March"
    outcome, note = "Approved", "On the rota."
    exchange(people, dates)
    if request.get("withdrawn"):
        outcome, note = "Withdrawn", f"Called off by {request['withdrawn']}."
    elif tired := next(filter(short_rest, people), None):
        hours, reason = short_rest(tired)
        outcome, note = "Refused", f"{tired} would get {hours:g} hours of rest (minimum {minimum})."
        send(
            mail["From"].addresses[0].addr_spec,
            f"Your swap for {when}",
            f"Dear {people[0].split()[0]},\n\nI'm sorry, but I can't approve your swap with "
            f"{people[1]} on {when}. After a swap that came in before yours, {tired} would "
            f"{reason}. That is {hours:g} hours of rest, and the minimum is {minimum}.\n\n"
            "Your shifts on both days stay as they were. I know this one matters to you, so if "
            "someone else can swap, let me know and I'll look at it straight away.\n\nPhilippa",
        )
    if outcome != "Approved":
        exchange(people, dates)
    for column, value in enumerate([mail["Date"].datetime.date(), *people, when, outcome, note], 1):
        log.cell(row, column, value)
book.save(options.outputs / "heron_rota_march.xlsx")
