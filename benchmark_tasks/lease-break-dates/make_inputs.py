"""Writes the leases, the letters and the calendar."""

from pathlib import Path

from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, HRFlowable, Paragraph, SimpleDocTemplate, Spacer, Table

SEED = Path(__file__).parent / "workspace_seed"
BODY = ParagraphStyle("body", fontName="Times-Roman", fontSize=11, leading=15, spaceAfter=8)
TITLE = ParagraphStyle("title", BODY, fontName="Times-Bold", fontSize=18, leading=26, alignment=1)
LETTER = ParagraphStyle("letter", BODY, fontName="Helvetica", fontSize=10.5, spaceAfter=12)
LETTERHEAD = ParagraphStyle("head", LETTER, fontSize=17, leading=22, textColor="#6B2737")
TENANT = "Pennywort Bakehouse Ltd"
MONTHS = "on or before the same day of the month {} months before"


def build(name: str, story: list[Flowable]) -> None:
    path = str(SEED / "leases" / name)
    SimpleDocTemplate(path, pagesize=A4, invariant=1, title="", author="", subject="").build(story)


def lease(name: str, shop: str, facts: dict[str, str], breaking: list[str], served: str) -> None:
    particulars = {"Premises": f"The ground-floor shop at {shop}", "Tenant": TENANT, **facts}
    clauses = [
        ("Letting", "The Landlord lets the Premises to the Tenant for ten years from and including "
         "the Term Start, for use as a bakery and coffee shop."),
        ("Rent", "The Tenant shall pay the Annual Rent quarterly in advance. No VAT is charged on "
         "any sum due under this lease."),
        ("Repair", "The Tenant shall keep the interior and shopfront in good repair, and have the "
         "oven flues cleaned every six months."),
        ("Insurance", "The Landlord shall insure the building, and give 28 days' notice of any "
         "change of insurer."),
        ("Assignment", "The Tenant may assign the whole with the Landlord's written consent."),
        *zip(("Early termination", "Conditions"), breaking, strict=True),
        ("Notices", "A notice must be in writing and sent by recorded post to the Address for "
         f"Notices. It is treated as received on the {served} Working Day after the day of "
         "posting, whenever it in fact arrives. A Working Day is any day but a Saturday, a Sunday "
         "or a bank holiday."),
        ("Time", "Time is of the essence. A time limit that ends on a day which is not a Working "
         "Day is not extended."),
        ("Variation", "This lease may be varied only in writing signed by both parties."),
    ]  # fmt: skip
    rows = [[Paragraph(f"<b>{k}</b>", BODY), Paragraph(v, BODY)] for k, v in particulars.items()]
    look = [("GRID", (0, 0), (-1, -1), 0.4, "#777777"), ("VALIGN", (0, 0), (-1, -1), "TOP")]
    story = [Paragraph(f"Lease of {shop}", TITLE), Table(rows, [120, 320], style=look)]
    story.append(Spacer(1, 14))
    story += [Paragraph(f"<b>{n}. {h}.</b> {t}", BODY) for n, (h, t) in enumerate(clauses, 1)]
    story.append(Paragraph("<i>Executed as a deed by both parties on the date above.</i>", BODY))
    build(name, story)


def leases() -> None:
    vacant = "The Tenant must have paid the rent due and must give up occupation by the Break Date."
    lease(
        "coopers_row_lease.pdf", "Cooper's Row",
        {"Date": "3 August 2022", "Landlord": "Quarlby Estates Ltd",
         "Address for Notices": "4 Minster Gate, Thornwick", "Term Start": "29 September 2022",
         "Annual Rent": "£46,000"},
        ["The Tenant may end this lease on the fifth anniversary of the Term Start (the Break "
         f"Date) by a notice received {MONTHS.format('nine')} the Break Date.", vacant],
        "second",
    )  # fmt: skip
    lease(
        "harbour_parade_lease.pdf", "Harbour Parade",
        {"Date": "17 April 2023", "Landlord": "Selkmouth Quay Trustees",
         "Address for Notices": "The Old Customs House, Selkmouth", "Term Start": "1 May 2023",
         "Annual Rent": "£38,600"},
        ["The Tenant may end this lease on 31 October 2027 (the Break Date) by a notice received "
         "on or before the day that falls 120 days before the Break Date, counting the day before "
         "the Break Date as the first.",
         f"{vacant} It must also by then pay a sum equal to three months of the Annual Rent."],
        "third",
    )  # fmt: skip
    lease(
        "mill_yard_lease.pdf", "Mill Yard",
        {"Date": "12 November 2021", "Landlord": "Odile Farthing",
         "Address for Notices": "Weir Cottage, Nether Ludden", "Term Start": "1 December 2021",
         "Annual Rent": "£21,000"},
        ["The Tenant may end this lease on 1 December 2025, 1 December 2027 or 1 December 2029 "
         f"(each a Break Date) by a notice received {MONTHS.format('three')} that Break Date.",
         f"{vacant} If it ends the lease on the first Break Date it must also pay £4,000."],
        "second",
    )  # fmt: skip
    lease(
        "station_arcade_lease.pdf", "Station Arcade",
        {"Date": "8 January 2024", "Landlord": "Ludden Junction Properties Ltd",
         "Address for Notices": "2 Sidings Road, Ludden", "Term Start": "15 January 2024",
         "Annual Rent": "£29,500"},
        ["The Landlord may end this lease on 15 January 2028 (the Break Date) by a notice "
         f"received {MONTHS.format('six')} the Break Date.",
         "The Tenant must then give up occupation by the Break Date, and is repaid any rent "
         "paid for the time after it."],
        "second",
    )  # fmt: skip


def letter(name: str, sender: str, paragraphs: list[str]) -> None:
    story = [Paragraph(sender, LETTERHEAD), HRFlowable(width="100%", spaceAfter=18)]
    build(name, story + [Paragraph(text, LETTER) for text in paragraphs])


def letters() -> None:
    letter("letter_2024-06-10.pdf", "Quarlby Estates Ltd", [
        "10 June 2024", f"The Directors, {TENANT}",
        "<b>Side letter: lease of Cooper's Row dated 3 August 2022</b>",
        "In return for your putting up with our scaffolding this summer, we agree to vary the "
        "lease for the rest of its term, as follows.",
        "1. In clause 6, for nine months read six months.",
        "2. The Address for Notices is now 18 Saddlers Court, Thornwick.",
        "3. Nothing else in the lease changes.",
        "Signed for the Landlord: <i>Piers Quarlby</i>, 10 June 2024",
        "Signed for the Tenant: <i>Bram Oakeshott</i>, 13 June 2024",
    ])  # fmt: skip
    letter("letter_2026-09-02.pdf", TENANT, [
        "2 September 2026", "The Clerk, Selkmouth Quay Trustees",
        "<b>Side letter: lease of Harbour Parade dated 17 April 2023</b>",
        "We should like to see the whole summer's trade before deciding about the shop. Please "
        "countersign to agree the following.",
        "1. In clause 6, for 120 days read 60 days.",
        "2. The payment in clause 7 is waived.",
        "Signed for the Tenant: <i>Bram Oakeshott</i>, 2 September 2026",
        "Signed for the Landlord: ______________________",
        "<i>Solicitors' file note, 4 January 2027: chased twice, no reply.</i>",
    ])  # fmt: skip


def calendar() -> None:
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Pennywort//Property//EN"]
    for uid, day, title in (
        ("flues", 20270216, "Mill Yard: flue cleaning"),
        ("rent", 20270325, "Quarter's rent due on all shops"),
        ("awning", 20270512, "Harbour Parade: awning fitted"),
        ("alarm", 20270714, "Station Arcade: fire alarm test"),
    ):
        lines += ["BEGIN:VEVENT", f"UID:{uid}@pennywort.example", "DTSTAMP:20261201T090000Z"]
        lines += [f"DTSTART;VALUE=DATE:{day}", f"DTEND;VALUE=DATE:{day + 1}"]
        lines += [f"SUMMARY:{title}", "END:VEVENT"]
    text = "\r\n".join([*lines, "END:VCALENDAR", ""])
    (SEED / "calendar" / "property.ics").write_bytes(text.encode())


if __name__ == "__main__":
    for folder in ("leases", "calendar"):
        (SEED / folder).mkdir(parents=True, exist_ok=True)
    leases()
    letters()
    calendar()
