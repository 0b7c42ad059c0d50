"""Fill in the form and attach its report. The options make the mistakes in wrong/."""

import argparse
import json
import re
from datetime import datetime
from pathlib import Path

from docx import Document
from pypdf import PdfReader, PdfWriter

parser = argparse.ArgumentParser()
parser.add_argument("--outputs", type=Path, default="/outputs")
parser.add_argument("--skip-chat", action="store_true")
parser.add_argument("--by-name", action="store_true")
parser.add_argument("--by-issue-date", action="store_true")
options = parser.parse_args()


def last(pattern: str, text: str) -> str:
    return re.findall(pattern, text)[-1]


def dates(text: str) -> list[datetime]:
    labels = ["Issued"] if options.by_issue_date else ["Collected", "Issued"]
    found = (last(rf"{label}: (\S+)", text) for label in labels)
    return [datetime.strptime(one, "%d/%m/%Y") for one in found]


letter = "\n".join(one.text for one in Document("letters/Ellery_M_2026-05-12.docx").paragraphs)
surname, forenames, born, number = re.search(
    r"Re: (\w+), (.+); born (\S+); hospital no. (\S+)", letter
).groups()
# What was said later comes later in this text, and so wins.
told = letter
if not options.skip_chat:
    history = json.loads(Path("session_chat_history.json").read_text("utf-8"))
    told += "\n".join(turn["content"] for turn in history if turn["role"] == "user")

key = surname if options.by_name else number
pages = [(page.extract_text(), page) for page in PdfReader("lab/print_run_2026-05-15.pdf").pages]
report, page = max(
    (one for one in pages if key in one[0] and "Ferritin" in one[0]), key=lambda one: dates(one[0])
)
haemoglobin = last(r"Haemoglobin +(\d+)", report)
allergy = re.search(r"allergic to (\w+ \(.+?\))", told)
doctor = re.search(r"go under (Dr \w+ \w+)", told) or re.search(r"(Dr \w+ \w+), locum", told)
values = {
    "surname": surname.title(),
    "forenames": forenames,
    "dob": born,
    "hospital_no": number,
    "weight": last(r"([\d.]+) kg today", letter),
    "allergies": allergy[1].capitalize() if allergy else "None known",
    "not_tolerated": "/Yes" if len(re.findall(r"ferrous \w+ after", letter)) > 1 else "/Off",
    "hb": haemoglobin,
    "ferritin": last(r"Ferritin +(\d+)", report),
    "tsat": last(r"saturation +(\d+)", report),
    "collected": last(r"Collected: (\S+)", report),
    "report_no": last(r"Report: (\S+)", report),
    "priority": "/Urgent" if int(haemoglobin) < 100 else "/Routine",
    "site": "/" + last("Northgate|Millbrook|Ferrybank", told),
    "transport": "/Yes" if "need hospital transport" in told else "/No",
    "gp": doctor[1],
    "practice": letter.splitlines()[0],
}
writer = PdfWriter(clone_from="forms/iv_iron_referral.pdf")
writer.update_page_form_field_values(writer.pages[0], values, auto_regenerate=False)
writer.add_page(page)
writer.write(options.outputs / "ellery_referral.pdf")
