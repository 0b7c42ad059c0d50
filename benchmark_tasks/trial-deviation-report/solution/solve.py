"""Reviews LARCH-2. The constants are what its documents and mail decide; the rest is computed."""

import csv
import re
import sys
from collections import defaultdict
from datetime import date, datetime, timedelta
from email import message_from_bytes
from io import BytesIO
from pathlib import Path

from docx import Document
from openpyxl import Workbook, load_workbook
from pptx import Presentation
from pptx.util import Inches
from pypdf import PdfReader

ROOT, OUT = Path("/workspace"), Path("/outputs")
SITES = {
    "ASH": "Ashcombe",
    "BRI": "Brindlemere",
    "COR": "Corvale",
    "DUN": "Dunmarrow",
    "ELS": "Elsworthy",
}
TARGET = {"V3": 28, "V4": 56, "V5": 84}
ETHICS, EXPORTED, EXPIRY = date(2026, 4, 14), datetime(2026, 10, 2), date(2026, 6, 30)
SAME_TREATMENT = {"7951"}
COMMITTEE = set() if "--skip-chat" in sys.argv else {"ELS-015"}
# What the sites' comments add: days of a course, and tablets that came back late.
LONGER, FOUND = {"BRI-024": 4}, {"COR-027": 13, "COR-033": 2}
NSAID = "ibuprofen|naproxen|diclofenac|meloxicam|coxib"


def day(text):
    return date.fromisoformat(text[:10])


def span(start, stop):
    return {start + timedelta(n) for n in range((stop - start).days + 1)}


def read(name):
    with (ROOT / "data mgmt" / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def sheet(name):
    return list(load_workbook(ROOT / name).active.values)[1:]


def load():
    people, first, alias = {}, {}, {}
    for row in sorted(read("IRT randomisations.csv"), key=lambda row: row["randomised"]):
        who = alias[row["subject"]] = first.setdefault(row["randomisation_no"], row["subject"])
        people.setdefault(who, defaultdict(list, irt=row))
    for form in [
        "subjects",
        "consent",
        "visits",
        "vitals",
        "labs",
        "conmeds",
        "dosing",
        "adverse_events",
    ]:
        for row in read(f"export 2026-10-02/{form}.csv"):
            if row["subject"] in alias:
                people[alias[row["subject"]]][form].append(row)
    for name in SITES.values():
        log = load_workbook(ROOT / f"from sites/{name} visit log.xlsx").active
        for row in log.iter_rows(min_row=3):
            pages = people[alias[row[0].value]]["visits"]
            for visit, cell in zip(TARGET, row[3:], strict=True):
                phoned = cell.comment and "phone" in cell.comment.text
                came = cell.value and not phoned and not cell.font.strike
                if came and all(one["visit"] != visit for one in pages):
                    pages.append(
                        {
                            "subject": row[0].value,
                            "visit": visit,
                            "date": str(cell.value),
                            "contact": "Clinic",
                        }
                    )
    return dict(sorted(people.items()))


def correct(people):
    answers = {}
    for _, who, field, _, answer, status, closed in sheet("data mgmt/query listing 12 Oct.xlsx"):
        if status == "Closed" and closed > EXPORTED:
            if "first entered" in answer:
                del answers[who, field]
            elif found := re.search(r"\d\d \w{3} 2026|[\d.]*\d$", answer):
                answers[who, field] = found[0]
    for (who, field), value in answers.items():
        one = people[who]
        if field.endswith("date"):
            value = str(datetime.strptime(value, "%d %b %Y").date())
        if field == "Consent date":
            one["consent"][0]["signed"] = value + one["consent"][0]["signed"][10:]
        elif field.endswith("date"):
            next(row for row in one["visits"] if row["visit"] == field[:2])["date"] = value
        elif field == "V1 creatinine":
            next(row for row in one["labs"] if row["test"] == "creatinine")["result"] = value
        else:
            one["dosing"][0][field.lower().replace(" ", "_")] = value


def reconcile(people):
    mail = message_from_bytes((ROOT / "mail/FW Dunmarrow odds and ends.eml").read_bytes())
    part = next(x for x in mail.walk() if x.get_content_type() == "application/pdf")
    pages = PdfReader(BytesIO(part.get_payload(decode=True))).pages
    signed = dict(re.findall(r"\b(\d{4})\s+(\d+)\b", " ".join(x.extract_text() for x in pages)))
    for who, one in people.items():
        for dose in one["dosing"]:
            returned = signed.get(dose["kit_dispensed"], dose["tablets_returned"])
            dose["tablets_returned"] = int(returned) + FOUND.get(who, 0)
        for row in one["conmeds"]:
            if who in LONGER and re.search(NSAID, row["medication"], re.I):
                row["stop"] = str(day(row["stop"]) + timedelta(LONGER[who]))


def entry(one, amended):
    randomised, signed = day(one["irt"]["randomised"]), one["consent"][0]["signed"]
    if min(row["collected"] for row in one["labs"]) < signed:
        yield "CONSENT", "", "Major", "Blood taken before consent"
    latest = {
        row["test"]: float(row["result"])
        for row in one["labs"]
        if day(row["collected"]) < randomised
        and not (row["test"] == "potassium" and "haemoly" in row["lab_note"])
    }
    readings = [int(row["sbp"]) for row in one["vitals"] if row["visit"] == "V2"]
    tests = {
        "Age": day(one["subjects"][0]["born"]) <= day(signed).replace(year=1946),
        "Systolic pressure": not 140 <= sum(readings[1:]) / 2 <= 179,
        "Potassium": latest["potassium"] > (4.8 if randomised >= amended else 5.0),
        "Creatinine": latest["creatinine"] / (88.4 if latest["creatinine"] > 20 else 1) > 1.5,
    }
    if any(tests.values()):
        yield "ELIG", "", "Major", f"{max(tests, key=tests.get)} outside the entry limit"
    due = [
        day(row["date"])
        for row in one["visits"]
        if row["contact"] == "Clinic" and day(row["date"]) >= amended
    ]
    renewed = [day(row["signed"]) for row in one["consent"] if row["form_version"] == "2.0"]
    if due and min(renewed, default=date.max) > min(due):
        yield "RECONSENT", "", "Minor", "Revised form not signed in time"


def schedule(who, one, amended):
    seen = {row["visit"]: row for row in one["visits"] if row["contact"] == "Clinic"}
    left = day(one["subjects"][0]["left_study_on"] or "2026-12-31")
    for visit, offset in TARGET.items():
        due = day(one["dosing"][0]["first_dose"]) + timedelta(offset)
        row = seen.get(visit, {"date": str(due), "subject": who})
        width = 5 if day(row["date"]) >= amended[row["subject"][:3]] else 3
        outside = abs((day(row["date"]) - due).days) - width
        if visit not in seen and due + timedelta(width) < left:
            yield (
                "MISSED",
                visit,
                "Major" if visit == "V5" else "Minor",
                "Did not attend the clinic",
            )
        elif outside > 0:
            yield (
                "WINDOW",
                visit,
                "Major" if visit == "V5" and outside > 7 else "Minor",
                "Visit outside its window",
            )


def treatment(who, one, amended):
    dose = one["dosing"][0]
    last, kit = day(dose["last_dose"]), dose["kit_dispensed"]
    dosed = span(day(dose["first_dose"]), last)

    def taking(pattern):
        rows = [
            row
            for row in one["conmeds"]
            if row["route"] == "oral" and re.search(pattern, row["medication"], re.I)
        ]
        return dosed & {
            x
            for row in rows
            for x in span(day(row["start"]), last if row["stop"] == "ongoing" else day(row["stop"]))
        }

    nsaid = taking(NSAID)
    if (
        any(span(x, x + timedelta(7)) <= nsaid for x in nsaid)
        or taking("spironolactone|amilo")
        or any(x >= amended for x in taking("trimethoprim|co-trimoxazole"))
    ):
        yield "CONMED", "", "Major", "Prohibited medicine during treatment"
    held = set()
    for event in one["adverse_events"]:
        if "suspended" in event["action"]:
            held |= span(*map(day, re.findall(r"\d{4}-\d\d-\d\d", event["action"])))
    taken = (120 if kit.startswith("7") else 100) - int(dose["tablets_returned"])
    if taken * 5 < len(dosed - held) * 4:
        yield "COMPLIANCE", "", "Major", "Too few of the prescribed tablets taken"
    if kit != one["irt"]["kit_assigned"]:
        yield "KIT", "", "Minor" if kit in SAME_TREATMENT else "Major", "Wrong kit dispensed"
    if who.startswith("DUN") and kit.startswith("1") and last > EXPIRY:
        yield (
            "EXPIRED",
            "",
            "Major" if (last - EXPIRY).days > 7 else "Minor",
            "Dosed after the kit expired",
        )


def review():
    people = load()
    if "--skip-queries" not in sys.argv:
        correct(people)
    reconcile(people)
    amended = {
        row[1]: max(row[3].date(), ETHICS) for row in sheet("TMF/approvals/site tracker.xlsx")
    }
    if "--trust-tracker" not in sys.argv:
        amended["DUN"] = date(2026, 5, 18)
    if "--text-layer" not in sys.argv:
        amended["ELS"] = date(2026, 5, 26)
    deviations, reasons = [], {}
    for who, one in people.items():
        found = list(entry(one, amended[who[:3]]))
        if one["dosing"]:
            found += [*schedule(who, one, amended), *treatment(who, one, amended[who[:3]])]
        deviations += [[who, *row] for row in found]
        why = [row[3] for row in found if row[2] == "Major" and row[0] != "CONSENT"]
        if one["subjects"][0]["status"] == "Withdrawn":
            why.append("Withdrew before the last visit" if one["dosing"] else "Never dosed")
        if who in COMMITTEE:
            why.append("Steering committee: unreliable endpoint reading")
        reasons[who] = "; ".join(why)
    return deviations, reasons


def add_table(document, rows):
    table = document.add_table(0, len(rows[0]), "Light Grid Accent 1")
    for row in rows:
        for cell, value in zip(table.add_row().cells, row, strict=True):
            cell.text = str(value)


def slides(sites, summary):
    deck = Presentation()
    for title, text in [
        ("LARCH-2 blind data review", summary),
        ("Deviations and population by site", None),
        (
            "What to take back to your site",
            "Check entry results before randomising\nCount visit days from the first "
            "dose\nAsk about new medicines at every visit\nRead the kit number back "
            "before dispensing",
        ),
    ]:
        slide = deck.slides.add_slide(deck.slide_layouts[1 if text else 5])
        slide.shapes.title.text = title
        if text:
            slide.placeholders[1].text = text
            continue
        table = slide.shapes.add_table(
            len(sites), 5, Inches(0.5), Inches(1.8), Inches(9), Inches(4)
        ).table
        for y, row in enumerate(sites):
            for x, value in enumerate(row):
                table.cell(y, x).text = str(value)
    deck.save(OUT / "larch2_slides.pptx")


def main():
    deviations, reasons = review()
    sites = [["Site", "Randomised", "Major", "Minor", "Per protocol"]]
    for prefix, name in [*SITES.items(), ("", "Total")]:
        grades = [row[3] for row in deviations if row[0].startswith(prefix)]
        kept = [not why for who, why in reasons.items() if who.startswith(prefix)]
        sites.append([name, len(kept), grades.count("Major"), grades.count("Minor"), sum(kept)])
    _, randomised, major, minor, kept = sites[-1]
    summary = (
        f"Of {randomised} participants randomised, {kept} are in the per-protocol "
        f"population. There were {major} major and {minor} minor deviations."
    )
    book = Workbook()
    book.remove(book.active)
    for title, rows in {
        "Deviations": [["Subject", "Code", "Visit", "Grade", "Detail"], *deviations],
        "Population": [
            ["Subject", "Per protocol", "Reason"],
            *([who, "No" if why else "Yes", why] for who, why in reasons.items()),
        ],
    }.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
        for column in "ABCDE":
            page.column_dimensions[column].width = 45 if column == "ABCDE"[len(rows[0]) - 1] else 15
        page.freeze_panes = "A2"
    book.save(OUT / "larch2_review.xlsx")
    report = Document()
    report.add_heading("LARCH-2 protocol deviation report", 0)
    report.add_paragraph(summary)
    report.add_heading("By site", 1)
    add_table(report, sites)
    report.add_heading("Excluded from the per-protocol population", 1)
    add_table(report, [["Subject", "Reason"], *(pair for pair in reasons.items() if pair[1])])
    report.add_heading("Basis", 1)
    report.add_paragraph(
        "The review follows the signed deviation plan and uses the export as "
        "corrected by closed queries. The first amendment applies from each site's "
        "own start, which for Dunmarrow and Elsworthy is in the letter (altered in "
        "pen at Elsworthy) and not in the tracker. Dunmarrow's signed tablet counts "
        "prevail over the export, the sites' comments are applied, and a visit struck "
        "out of a log is missed. "
        "The second was refused. The oldest lot lost its extension at Dunmarrow "
        "alone. The participant who moved is counted once, at Brindlemere. The "
        "consent deviation does not exclude, but must go to the ethics committee."
    )
    report.save(OUT / "larch2_report.docx")
    slides(sites, summary)


if __name__ == "__main__":
    main()
