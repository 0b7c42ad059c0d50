"""Writes workspace_seed/. Everything in it is invented and model-written."""

import csv
import io
import json
import random
import re
import shutil
from collections import Counter
from datetime import date, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path

from docx import Document
from docx.shared import Inches
from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Font
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Flowable, Paragraph, SimpleDocTemplate, Spacer, Table

SEED = Path(__file__).parent / "workspace_seed"
R = random.Random(2611)
SHOW = "The Salt Wife"
TICKETS_OUT = Counter()


def place(name):
    (SEED / name).parent.mkdir(parents=True, exist_ok=True)
    return SEED / name


def blocks(text):
    """Paragraphs, and tables where the lines have bars."""
    for one in text.strip().split("\n\n"):
        lines = one.splitlines()
        yield [line.split("|") for line in lines] if "|" in one else " ".join(lines)


class Ink(Flowable):
    """A note in pen, drawn as paths, as a tablet leaves it on a PDF."""

    def __init__(self, text):
        super().__init__()
        self.mask = Image.new("1", (1300, 60))
        draw, left, hand = ImageDraw.Draw(self.mask), 0, random.Random(text)
        pen = ImageFont.truetype("DejaVuSans-Oblique.ttf", 38)
        for letter in text:
            draw.text((left, hand.randint(3, 8)), letter, 1, pen)
            left += pen.getlength(letter)
        self.width, self.height = 430, 24

    def draw(self):
        self.canv.setFillColorRGB(0.1, 0.15, 0.6)
        self.canv.rotate(0.6)
        self.canv.scale(1 / 3, 1 / 3)
        path, pixels = self.canv.beginPath(), self.mask.convert("L").tobytes()
        for run in re.finditer(rb"[^\0]+", pixels):
            top, left = divmod(run.start(), self.mask.width)
            path.rect(left, 60 - top, len(run[0]), 1)
        self.canv.drawPath(path, stroke=0, fill=1)


def pdf(name, text):
    styles, story = getSampleStyleSheet(), []
    for at, one in enumerate(blocks(text)):
        if isinstance(one, list):
            story.append(Table(one, style=[("GRID", (0, 0), (-1, -1), 0.4, "grey")]))
        elif one.startswith("PEN "):
            story.append(Ink(one[4:]))
        else:
            story.append(Paragraph(one, styles["BodyText" if at else "Heading1"]))
        story.append(Spacer(1, 6))
    SimpleDocTemplate(str(place(name)), invariant=1).build(story)


def word(name, text, picture=None):
    document = Document()
    for at, one in enumerate(blocks(text)):
        document.add_paragraph(one, None if at else "Heading 1")
    if picture:
        document.add_picture(picture, Inches(5.8))
    document.save(place(name))


def table(name, rows, **options):
    with place(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n", **options).writerows(rows)


def sheet(name, title, rows, comments=(), struck=()):
    book = Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    for cell, text in comments:
        book.active[cell].comment = Comment(text, "Box office")
    for row in book.active:
        if row[0].value in struck:
            for cell in row:
                cell.font = Font(name="Calibri", size=11, strike=True)
            book.active.oddFooter.left.text = "Ruled through: booking cancelled and money returned"
    for letter in "ABCDEFGH":
        book.active.column_dimensions[letter].width = 19
    book.save(place(name))


def runs(month, evenings, matinees=()):
    times = [datetime(2026, month, day, 19, 30) for day in evenings]
    return sorted(times + [datetime(2026, month, day, 14, 30) for day in matinees])


RUNS = {
    "Aldermere": runs(9, [29, 30]) + runs(10, [1, 2, 3], [3]),
    "Brackwater": runs(10, range(6, 11), [8]),
    "Carrigmoyle": runs(10, range(14, 18)),
    "Dunmarrow": runs(10, range(20, 25), [22]),
    "Eskholt": runs(10, [29, 30, 31]),
    "Farrowgate": runs(11, [3, 4, 5, 6, 7, 10, 11, 12, 13, 14], [8]),
}


def orders(venue, each, top, house=(2, 5)):
    """Sale date, performance, price type, quantity, unit price and tender, as they were sold."""
    prices = {"Full": top, "Concession": top - 3, "Member": top - 4.5, "Under 26": 10}
    rows = []
    for show in RUNS[venue]:
        quiet = 0.62 if show > datetime(2026, 11, 9) else 1
        for _ in range(int(each * quiet * R.uniform(0.8, 1.2))):
            kind = R.choices(list(prices), [10, 5, 3, 2])[0]
            sold, count = show.date() - timedelta(R.randint(1, 70)), R.choice([1, 2, 2, 2, 3, 4])
            tender = R.choices(["Card", "Cash", "Gift voucher"], [16, 3, 1])[0]
            rows.append([sold, show, kind, count, prices[kind], tender])
            if R.random() < 0.02:
                rows.append([sold + timedelta(1), show, kind, -count, prices[kind], tender])
        comps = {"Comp house": R.randint(*house), "Comp company": 4, "Comp companion": 2}
        rows += [[show.date() - timedelta(2), show, kind, n, 0, ""] for kind, n in comps.items()]
    for row in rows:
        TICKETS_OUT[row[1]] += row[3]
    return sorted(rows, key=lambda row: row[0])


def early_box_office():
    old = [["Order", "Sold", "Performance", "Price type", "Qty", "Unit", "Total", "Tender"]]
    new = [
        [
            "txn",
            "source_ref",
            "created",
            "event_start",
            "price_band",
            "qty",
            "amount_minor",
            "method",
        ]
    ]
    for at, (sold, show, kind, n, unit, tender) in enumerate(orders("Aldermere", 105, 23)):
        ref, when = f"A{40100 + at}", f"{show:%d/%m/%Y %H:%M}"
        if sold < date(2026, 9, 7):
            old.append([ref, f"{sold:%d/%m/%Y}", when, kind, n, unit, f"{n * unit:.2f}", tender])
        if sold >= date(2026, 8, 24):
            source, created = ref if sold < date(2026, 9, 7) else "", max(sold, date(2026, 9, 7))
            pence = round(n * unit * 100)
            new.append([f"TX{7000 + at * 3}", source, created, show, kind, n, pence, tender])
    table("box office/aldermere/SaltWife_sales.csv", old)
    table("box office/aldermere/export (1).csv", new)

    rows = [["Ref", "Sold", "Performance", "Item", "Qty", "Unit", "Total", "Booking fee", "Tender"]]
    for at, (sold, show, kind, n, unit, tender) in enumerate(orders("Brackwater", 72, 20)):
        ref = [f"BP{2200 + at}", sold, f"{show:%Y-%m-%d %H:%M}"]
        rows.append([*ref, kind, n, unit, n * unit, 1.75 * (tender == "Card" and n > 0), tender])
        if unit and n > 0 and R.random() < 0.12:
            item, price = R.choice([("Programme", 4), ("Donation", 5), ("Interval drink", 6.5)])
            rows.append([*ref, item, 1, price, price, 0, tender])
    table("box office/brackwater playhouse.csv", rows)

    rows = [["Booking", "Date", "Performance", "Type", "Seats", "Amount", "Paid by"]]
    sales = orders("Carrigmoyle", 88, 26)
    week = [at for at, r in enumerate(sales) if date(2026, 9, 14) <= r[0] <= date(2026, 9, 20)]
    sales[week[0] : week[0]] = [sales[at] for at in week]
    for at, (sold, show, kind, n, unit, tender) in enumerate(sales):
        amount = f"{n * unit:.2f}".replace(".", ",")
        when = [f"{sold:%d.%m.%Y}", f"{show:%d.%m.%Y %H:%M}"]
        rows.append([f"CQ-{900 + at}", *when, kind, n, amount, tender])
    table("box office/from Nuala/quay_report.csv", rows, delimiter=";")


def later_box_office():
    rows, comments = [["Booking", "Sold", "Performance", "Type", "Seats", "Value", "Tender"]], []
    sales = list(enumerate(orders("Dunmarrow", 110, 24, (3, 15))))
    refunded = [[r[1], r[2], -r[3]] for _, r in sales if r[3] < 0]
    cancelled = [(at, r) for at, r in sales if r[3] > 0 and r[4] and r[1:4] not in refunded][45::41]
    struck = {f"L{500 + at}" for at, _ in cancelled}
    for _, row in cancelled:
        TICKETS_OUT[row[1]] -= row[3]
    for show in RUNS["Dunmarrow"]:
        mine = [[f"L{500 + at}", *r[:4], r[3] * r[4], r[5]] for at, r in sales if r[1] == show]
        if show.hour == 14:
            mine.insert(60, ["L1900", date(2026, 9, 21), show, "Comp house", 84, 0, ""])
            note = (
                "Not really comps. Tarn Hill Academy, 84 pupils at £9.00 a ticket incl. levy and "
                "VAT. Invoiced by Learning, and paid in full by bank transfer on 16 Oct. Put "
                "through at nil only to hold the seats."
            )
            comments.append((f"D{len(rows) + 61}", note))
            TICKETS_OUT[show] += 84
        live = [r for r in mine if r[0] not in struck]
        rows += [*mine, ["", "", show, "All types", *(sum(r[i] for r in live) for i in (4, 5))]]
    sheet("box office/Lyceum wk43.xlsx", "Sales", rows, comments, struck)

    keys = ["sold", "performance", "type", "quantity", "unit_price", "tender"]
    sales = [dict(zip(keys, row, strict=True)) for row in orders("Eskholt", 44, 16)]
    report = {"venue": "Eskholt Drill Hall", "event": SHOW, "currency": "GBP", "orders": sales}
    place("box office/drillhall.json").write_text(json.dumps(report, default=str, indent=1))

    head = [
        "Order",
        "Sold",
        "Event",
        "Start",
        "Type",
        "Qty",
        "Ticket value",
        "Levy",
        "Tender",
        "Status",
    ]
    rows = []
    for at, (sold, show, kind, n, unit, tender) in enumerate(orders("Farrowgate", 135, 27, (2, 9))):
        event, status = SHOW, "Refunded" if n < 0 else "Paid" if unit else "Issued"
        row = [30000 + at * 2, sold, event, f"{show:%Y-%m-%d %H:%M}", kind, n, n * unit]
        rows.append([*row, 2 * n * bool(unit), tender, status])
        if unit and n > 0 and R.random() < 0.025:
            rows.append([row[0] + 1, *row[1:], 2 * n, "", "Reserved"])
        elif show.day == 7 and unit and R.random() < 0.15:
            row = [row[0] + 1, sold, "Salt Wife puppet class", "2026-11-07 11:00", "Full", 1, 18]
            rows.append([*row, 0, "Card", "Paid"])
    stamp = "Theatre Royal Farrowgate sales listing, run {} 09:00"
    table("box office/farrowgate/sales_FINAL.csv", [[stamp.format("2026-11-16")], head, *rows])
    early = [row for row in rows if row[1] < date(2026, 10, 5)]
    table("box office/farrowgate/sales_v2_new.csv", [[stamp.format("2026-10-05")], head, *early])


TERMS = """
Lantern Yard Theatre: standard terms of engagement, 2026

1. These terms, the signed Deal Memo and the revision of the Technical Rider that the Deal Memo
names are the whole agreement between Lantern Yard Theatre (the Company) and the Manager of the
venue. Where they differ the Deal Memo prevails.

2. A variation, a credit, or a charge not provided for here binds the parties only when it is agreed
in writing, which includes email, between the two people who signed the Deal Memo.

3. The Company shall provide the production, fully rehearsed, with its cast, stage management,
scenery, costumes and properties, and shall obtain the rights to perform it. Royalties are the
Company's concern and are not deducted by the Manager.

4. The Manager shall provide the theatre, licensed, clean, heated, lit and supplied with power, with
its box office, front of house and performance crew, at its own cost unless the Deal Memo says
otherwise.

5. The Manager sets prices after consulting the Company, and shall keep a record of every admission.
Within fourteen days of the engagement it shall send that record and a note of its charges. Neither
is conclusive, and the Company prepares the settlement.

6. Ticket Money is what the Manager has been paid, by whatever means and through whichever of its
departments, for admission to performances of the play that were given, less refunds. It does not
include booking fees, donations, goods, other events, or a levy charged on top of the ticket price.
A performance that reaches the interval has been given.

7. Net Box Office is Ticket Money less (a) any restoration levy that is included in the ticket
price, on each paid ticket not refunded; (b) the VAT contained in what then remains, the levy being
outside VAT; and (c) card commission, at the Deal Memo's rate, on the whole of the Ticket Money that
was paid by card. It is worked out on the totals for the engagement, or for the week where the deal
is weekly.

8. The Company's complimentary tickets and those of disabled patrons' companions are unlimited. The
Manager may give away six house seats at each performance. For every further one £12 is added to Net
Box Office, without deduction. An allowance not used at one performance is lost.

9. The Company's Share is as the Deal Memo states. A week runs from Monday to Sunday.

10. A guarantee is earned for each performance given, and for each one lost through a failure of the
building or of anything that the Manager provides. None is earned for one that the Company cancels.
The Manager deals with the patrons of a lost performance at its own cost.

11. Contras are the charges that the Manager may set against the Company's Share. They are:
marketing bought for the engagement, at cost, up to the Deal Memo's cap; what the Rider or the Deal
Memo puts on the Company; and anything agreed under clause 2. There are no others.

12. The Company's Share and Contras are reckoned without VAT. Any VAT on them is invoiced separately
and forms no part of the settlement.

13. The Company shall supply print eight weeks ahead. The Manager shall reproduce the billing in
full wherever more than the title appears, and shall permit no recording of the performance.

14. Each party shall insure its own property and hold public liability cover of five million pounds.
The Company shall observe the Manager's fire and safeguarding procedures, and give notice of haze,
naked flame and strobe effects.

15. The balance is the Company's Share less Contras and less payments on account of this engagement.
Whichever party owes it shall pay on the due date. Time runs from the day of the last performance
given, that day not being counted. A due date that is not a working day moves to the next working
day. Working days are Monday to Friday, except bank holidays in England.

16. An engagement in euro is settled in euro throughout, payments on account being taken at the euro
sum sent. Each resulting figure is then turned into sterling, for payment and for every other
purpose, at the Company's bank's mid rate for the day of the last performance given or, if there is
none, the latest before it.

17. Either party may inspect the other's records of the engagement for one year. These terms are
governed by the law of England, and a dispute goes first to mediation.
"""
MEMOS = {
    "Aldermere": (
        "Aldermere Corn Exchange Ltd", "Hugh Pellisier", "70% of Net Box Office.",
        "£1.50 a ticket, included in the price", "20%", "2%", "£600", "B, crew at £18.00 an hour",
        "60 days", "£4,000 on the first day",
    ),
    "Brackwater": (
        "Brackwater Playhouse Trust", "Ines Calloway",
        "A guarantee of £1,650 a performance or 70% of Net Box Office, whichever is the greater "
        "over the engagement.",
        "none", "20%", "2.5%", "£500", "B, crew at £17.50 an hour", "56 days", "£2,500",
    ),
    "Carrigmoyle": (
        "Carrigmoyle Quay Arts CLG", "Nuala Devaney",
        "75% of Net Box Office. This engagement is in euro.",
        "EUR 1.00 a ticket, included in the price", "9%", "1.5%", "EUR 700",
        "C, crew at EUR 20.00 an hour", "the last day of the following month", "EUR 3,000",
    ),
    "Dunmarrow": (
        "Northmarch Leisure Trust, for the Lyceum", "Tobias Wrenfield",
        "Of Net Box Office, a first call of £9,000 to the Company, then a second call of £4,000 to "
        "the Manager, then 60% of the rest to the Company.",
        "£1.00 a ticket, included in the price", "20%", "2%", "£800", "C, crew at £19.00 an hour",
        "63 days", "£5,000",
    ),
    "Eskholt": (
        "Friends of Eskholt Drill Hall", "Maud Ferriby",
        "Net Box Office less a hire fee of £1,150 a performance. The Company also bears front of "
        "house staff, as a Contra, at £135 a performance.",
        "none", "none, the Manager's admissions being exempt", "1.8%", "£300",
        "C, crew at £16.00 an hour", "45 days", "£1,500",
    ),
    "Farrowgate": (
        "Farrowgate Theatre Royal Ltd", "Oswin Tarrant",
        "For each week taken by itself, 60% of Net Box Office up to £22,000 and 75% of the excess.",
        "£2.00 a ticket, charged on top of the price", "20%", "2.25%", "£1,500",
        "C, crew at £21.00 an hour", "20 working days", "£8,000",
    ),
}  # fmt: skip
RIDER = """
The Salt Wife: technical rider, revision {}

We tour five actors, a stage manager and a relighter in one 7.5 tonne truck. The play runs for two
hours and ten minutes with one interval. We need a playing area of 8 m by 7 m, 5.5 m to the grid,
black masking, and a clear crossover. Please tell us a month ahead if the stage is raked.

Lighting. We bring our desk, six moving heads and a hazer. Please pre-rig 48 dimmers to our plan and
isolate the stage smoke heads from the half until the house is clear. The salt fall in Act Two is a
paper product, which we supply and sweep up.

Sound and music. We need a stereo system, two upstage speakers and an upright piano, which the venue
has tuned before the first performance at its own expense.

Crew. The venue gives {} crew hours, counted per person, for the get-in and get-out together. The
Company pays for the hours beyond those at the Deal Memo's rate, with no premium for nights or
Sundays. The hours are those in our stage manager's log, less unpaid breaks.

Access. Where a performance is captioned or described, the venue books it and the cost is shared
equally. We offer a touch tour on request.

Wardrobe. We need three dressing rooms, a washing machine and a drying room. Costumes get wet at
every performance. Laundry, drinking water and parking for the truck are free to the Company.
"""
CHARGES = {
    "Aldermere": "M-311|Season brochure, half page|350.00\nM-318|Solus e-shot|180.00\n"
    "M-322|Social advertising|140.00\nT-90|Get-in and get-out crew, 31 h|558.00\n"
    "T-91|Piano tuning|85.00\n\nPounds, before VAT.",
    "Brackwater": "4471|Leaflet drop, Doorstep job 88213, 6,000 homes|240.00\n"
    "4478|Captioning, 8 October evening|480.00\n4480|Emergency electrician|410.00\n"
    "4483|Poster sites|95.00\n4502|Print distribution (Doorstep 88213)|240.00\n\n"
    "Pounds, before VAT.",
    "Carrigmoyle": "1|Local radio and press advertising|520.00\n2|Additional crew, 4 h|80.00\n"
    "3|Harbour cottages, 5 nights|900.00\n4|Truck parking|60.00\n\nEuro, before VAT.",
    "Dunmarrow": "N/771|Bus-side advertising|540.00\nN/772|Direct mail|240.00\n"
    "N/779|Additional crew, 14 h|319.20\nN/781|Repair to house border|300.00\n\n"
    "Thank you for visiting the Lyceum. Queries to the finance office, quoting the reference.\n\n"
    "Northmarch Leisure Trust states all charges in pounds inclusive of VAT at 20%.",
    "Eskholt": "a|Parish magazine and banner|215.00\nb|Front of house, 3 nights|405.00\n"
    "c|Heating|120.00\n\nPounds. No VAT is charged.",
    "Farrowgate": "R1|Outdoor advertising|900.00\nR2|Digital advertising|750.00\n"
    "R3|Radio advertising|450.00\nR4|Press night drinks|380.00\nR5|Additional crew, 12 h|252.00\n"
    "R6|Audio description, 12 November|530.00\n\nPounds, before VAT. Issued 16 November 2026.",
}


def memo(venue):
    manager, signer, deal, *rest = MEMOS[venue]
    labels = "Restoration levy,VAT on tickets,Card commission,Marketing cap,Rider revision"
    labels = [*labels.split(","), "Balance due", "To be paid on account"]
    shows = RUNS[venue]
    return "\n\n".join(
        [
            f"Deal Memo: {SHOW} at {venue}",
            f"Between Lantern Yard Theatre and {manager}, on the Company's standard terms of 2026.",
            f"{len(shows)} performances, {shows[0]:%d %B} to {shows[-1]:%d %B %Y}.",
            f"Company's Share: {deal}",
            *(f"{label}: {value}." for label, value in zip(labels, rest, strict=True)),
        ]
    ), f"Signed on 12 June 2026 by Rosalind Achebe for the Company and {signer} for the Manager."


def scan():
    page = Image.new("L", (1240, 1250), 243)
    draw, font = ImageDraw.Draw(page), ImageFont.truetype("DejaVuSerif.ttf", 25)
    pen = ImageFont.truetype("DejaVuSans-Oblique.ttf", 27)
    text, signed = memo("Dunmarrow")
    for mark in ("for the Lyceum,", "to the Company, then", "the Manager, then"):
        text = text.replace(f"{mark} ", f"{mark}\n")
    top = 70
    for line in f"{text}\n\n{signed.replace(' and ', chr(10) + 'and ')}".splitlines():
        draw.text((80, top), line, 30, font)
        if "£9,000" in line:
            left = 80 + font.getlength(line.split("£9,000")[0])
            draw.line((left, top + 17, left + 92, top + 13), 20, 3)
            draw.text((left - 10, top - 33), "£10,250  RA  TW", 45, pen)
        top += 34
    draw.text((100, top + 40), "R. Achebe                    T. Wrenfield", 45, pen)
    draw.text((100, top + 100), "First call altered to £10,250 before signing.  RA / TW", 45, pen)
    page = page.rotate(0.7, Image.BICUBIC, fillcolor=225).filter(ImageFilter.GaussianBlur(0.6))
    page.save(place("contracts/scans/IMG_2291.jpg"), quality=45)


SIDE_LETTER = """Side letter to the licence of The Salt Wife
20 August 2026

To help the autumn tour go ahead, we agree that in clause 3
the figure of £75,000 is replaced by £90,000, counted as before
from the first performance under the licence.
Nothing else in the licence changes.

Signed by the Author and for the Company:"""


def side_letter():
    page, file = Image.new("L", (1000, 520), 243), io.BytesIO()
    draw, pen = ImageDraw.Draw(page), ImageFont.truetype("DejaVuSans-Oblique.ttf", 30)
    draw.text((50, 40), SIDE_LETTER, 30, ImageFont.truetype("DejaVuSerif.ttf", 26), spacing=14)
    draw.text((70, 420), "Imogen Quillfeather              R. Achebe", 50, pen)
    page.rotate(-0.5, Image.BICUBIC, fillcolor=225).save(file, "JPEG", quality=45)
    return file


def papers():
    pdf("contracts/standard terms 2026.pdf", TERMS)
    for venue in MEMOS:
        text, signed = memo(venue)
        if venue == "Brackwater":
            text = text.replace("£1,650", '<strike color="#1a2699" width="1.2">£1,650</strike>')
            note = "PEN Guarantee £1,785 a performance.   RA   IC   12/6/26"
            text = text.replace("Restoration levy", f"{note}\n\nRestoration levy")
        if venue == "Dunmarrow":
            word("contracts/Dunmarrow deal memo.docx", f"{text}\n\nFor signature: ______  ______")
        else:
            pdf(f"contracts/{venue} deal memo.pdf", f"{text}\n\n{signed}")
        head = f"{MEMOS[venue][0]}\n\nCharges to Lantern Yard Theatre: {SHOW}\n\nRef|Item|Amount\n"
        pdf(f"contras etc/{venue.lower()} charges.pdf", head + CHARGES[venue])
    scan()
    pdf("tech/rider (old).pdf", RIDER.format("B", 24))
    word("tech/rider.docx", RIDER.format("C", 32))
    word(
        "contracts/creatives/Quillfeather licence.docx",
        """
Licence of the play The Salt Wife

Made on 3 November 2025 between Imogen Quillfeather (the Author) and Lantern Yard Theatre (the
Company).

1. The Author grants the Company the sole right to perform the Play in English in the United Kingdom
and Ireland for two years. No change shall be made to the text without her consent. She may attend
rehearsals, and shall be consulted on casting.

2. The Company has paid an advance of £6,000, which is not returnable but is recouped from royalties
as they arise.

3. The royalty is 8% of the first £75,000 of Net Box Office taken under this licence and 10% of the
rest. Net Box Office has the meaning in the Company's standard terms of engagement, whatever the
Company's own deal with the venue.

4. The Company shall account for each run or tour as a whole, and pay no later than 30 days after
its last performance.

5. The Author's name shall follow the title in type at least half its size. She shall have two seats
at each first night. Film, broadcast and publishing rights are reserved to her.
""",
        side_letter(),
    )
    pdf(
        "contracts/creatives/creative team letters.pdf",
        """
The Salt Wife: letters of agreement, signed January 2026

In each letter Net Box Office has the meaning in the Company's standard terms of engagement. Each
run or tour is accounted for by itself. Fees and expenses are not advances on royalties.

<b>Casimir Oyelaran, composer.</b> Dear Casimir, your fee for the score is £3,200. For each
engagement you will also have 1.5% of Net Box Office or, if it is more, £50 for every performance
given there. We will pay no later than 45 days after the last performance of the tour. The music
remains yours.

<b>Philippa Strand, director.</b> Dear Philippa, your fee is £5,500, with £900 for each week of
re-rehearsal. Your royalty is 2% of Net Box Office, payable no later than 60 days after the last
performance of the tour. You will see the production at least once a month while it plays.

<b>Anselm Varga, designer.</b> Dear Anselm, your fee for set and costumes is £4,400, with model
materials at cost. Your royalty is 1.25% of Net Box Office, payable no later than 21 days after the
last performance of the tour. The model returns to you when the production closes.
""",
    )
    pdf(
        "finance/old/spring royalties.pdf",
        """
The Salt Wife: royalty account for the first run, at Lantern Yard

10 March to 28 March 2026, 16 performances. Net Box Office £31,480.00.

Holder|Earned|Set against advance|Payable
Quillfeather|2,518.40|2,518.40|0.00
Oyelaran|800.00|0.00|800.00
Strand|629.60|0.00|629.60
Varga|393.50|0.00|393.50

Strand and Varga were paid in April. Oyelaran's is held until he sends his new bank details.
""",
    )
    budget = [["Venue", "Performances", "Net box office", "Our share", "Contras"]]
    budget += [[v, len(r), len(r) * 3400, len(r) * 2300, 700] for v, r in RUNS.items()]
    sheet("finance/old/tour budget May.xlsx", "Budget", [*budget, ["Euro at", 0.85]])


def logs():
    calls = {
        "Aldermere": (3, "09:00", "17:00", 60, 4, "22:15", "00:45"),
        "Brackwater": (2, "09:00", "17:00", 60, 4, "10:00", "12:00"),
        "Carrigmoyle": (4, "09:00", "16:00", 60, 4, "22:00", "01:00"),
        "Dunmarrow": (4, "09:00", "17:00", 60, 4, "22:00", "00:30"),
        "Eskholt": (2, "10:00", "17:30", 30, 3, "22:00", "00:00"),
        "Farrowgate": (4, "08:00", "17:00", 60, 4, "22:30", "01:30"),
    }
    rows = [["Venue", "Call", "Venue crew", "From", "To", "Unpaid break (min)"]]
    for venue, (crew, start, end, pause, *out) in calls.items():
        rows += [[venue, "Get-in", crew, start, end, pause], [venue, "Get-out", *out, 0]]
    sheet("tech/SM crew log.xlsx", "Crew", rows)
    events = {
        (10, 7, 19): "House never opened. The theatre's intake panel burnt out at 18:10 and the "
        "building had no power. The street was not affected. Patrons sent home.",
        (
            10,
            10,
            19,
        ): "Called off by us at 16:00. Wilf Harkaway has shingles and we carry no cover. "
        "Get-out moved to Sunday morning.",
        (10, 23, 19): "Fire alarm (bar toaster) ten minutes into Act Two. Building cleared, and we "
        "did not go back up. No refunds offered.",
    }
    notes = [
        "Salt fall late by a bar.",
        "Piano pedal squeaks; oiled.",
        "LX 44 went early.",
        "Phone rang in the letter scene.",
        "Net snagged on the winch and was freed in the blackout.",
        "Oilskins not dry from last night.",
        "Latecomers admitted after the storm.",
        "Haze thin in Act One.",
        "Lantern glass cracked; spare used.",
        "Warm house and two calls.",
        "Radio mic 3 crackled.",
        "Quick change was tight.",
    ]
    text = "THE SALT WIFE, autumn tour. Show reports by Bryony Teague, stage manager\n"
    for venue, shows in RUNS.items():
        for show in shows:
            event = events.get((show.month, show.day, show.hour))
            up = show + timedelta(minutes=R.randint(1, 6))
            usual = f"Up {up:%H:%M}, down {up + timedelta(minutes=R.randint(128, 134)):%H:%M}. "
            usual += f"Tickets out at curtain up, with comps: {TICKETS_OUT[show]}. "
            text += f"\n{venue}, {show:%a %d %b %Y %H:%M}\n"
            text += f"  {event or usual + ' '.join(R.sample(notes, 3))}\n"
    place("tech/show reports.txt").write_text(text)


def money():
    rows = [
        ("09-18", "C OYELARAN", "SALT WIFE ROYALTY SPRING RUN", -800),
        ("09-22", "P STRAND", "RE-REHEARSAL WEEK", -900),
        ("09-29", "ALDERMERE CORN EXCH", "SALT WIFE ON ACCOUNT", 4000),
        ("10-06", "BRACKWATER PLAYHOUSE", "SALT WIFE ON ACCOUNT", 2500),
        ("10-08", "A VARGA", "MODEL MATERIALS", -186.4),
        ("10-09", "ALDERMERE CORN EXCH", "INV 0412 YOUTH WRITING WORKSHOP", 450),
        ("10-12", "CARRIGMOYLE QUAY ARTS", "ON ACCOUNT EUR 3000.00 LESS CHARGES", 2549.1),
        ("10-20", "NORTHMARCH LEISURE", "SW ON ACCOUNT", 5000),
        ("10-22", "P STRAND", "AUTUMN TOUR ROYALTY ON ACCOUNT", -750),
        ("10-29", "FRIENDS OF ESKHOLT DH", "SALT WIFE ON ACCOUNT", 1500),
        ("11-03", "FARROWGATE TH ROYAL", "SALT WIFE ON ACCOUNT", 8000),
        ("11-04", "FARROWGATE TH ROYAL", "SALT WIFE ON ACCOUNT", 8000),
        ("11-05", "FTR LTD", "RETURN OF PAYMENT RECEIVED TWICE 04NOV", -8000),
        ("11-12", "NORTHMARCH LEISURE", "SW FURTHER ON ACCOUNT CHQ 004417", 2000),
        ("11-17", "ITEM 004417", "REFER TO DRAWER", -2000),
    ]
    payees = [("HAULWELL TRUCKS", "FUEL"), ("DIGSFINDER", "TOUR DIGS"), ("RAILHOP", "FARES")]
    payees += [("PETTY CASH", "PROPS"), ("INKMOOR PRINT", "PRINT"), ("PAYROLL", "ALLOWANCES")]
    rates, rate = [["Date", "We buy EUR (GBP)", "Mid (GBP per EUR)", "We sell EUR (GBP)"]], 0.858
    for day in (date(2026, 9, 1) + timedelta(n) for n in range(81)):
        if day.weekday() < 5:
            rate += R.uniform(-0.003, 0.0034)
            rates.append([day, *(f"{rate + step:.4f}" for step in (-0.012, 0, 0.012))])
            for payee in R.sample(payees, 3):
                rows.append((f"{day:%m-%d}", *payee, -R.randint(900, 42000) / 100))
    rows = [[f"2026-{day}", who, ref, f"{amount:.2f}"] for day, who, ref, amount in sorted(rows)]
    table("finance/current account to 20 Nov.csv", [["Date", "Name", "Reference", "GBP"], *rows])
    table("finance/bank euro rates.csv", rates)
    days = {"20261218": "Office party", "20261225": "Bank holiday", "20261228": "Bank holiday"}
    days |= {"20270101": "Bank holiday", "20261201": "Board meeting"}
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Lantern Yard//Office//EN"]
    for day, title in days.items():
        lines += ["BEGIN:VEVENT", f"UID:{day}@lanternyard.example", "DTSTAMP:20260901T090000Z"]
        lines += [f"DTSTART;VALUE=DATE:{day}", f"SUMMARY:{title}", "END:VEVENT"]
    place("office.ics").write_text("\n".join([*lines, "END:VCALENDAR", ""]))


ROS, HUGH, OSWIN = "Rosalind Achebe", "Hugh Pellisier", "Oswin Tarrant"
HOSTS = {
    ROS: "lanternyard", "Bryony Teague": "lanternyard", HUGH: "cornexchange", OSWIN: "royal",
    "Dilys Marr": "cornexchange", "Nuala Devaney": "quayarts", "Gareth Noakes": "lyceum",
    "Ines Calloway": "playhouse", "Petra Lindqvist": "royal", "Maud Ferriby": "drillhall",
}  # fmt: skip
THREADS = {
    "Autumn print": [
        ("08-11", ROS, "Hugh, 5,000 flyers leave the printer on Friday. Since we have lost the "
         "Monday get-in to your craft fair, could you go to 75% for us?"),
        ("08-12", HUGH, "Flyers noted. I can't get 75 past my board. I can do 72.5% on the whole "
         "week, with everything else as signed."),
        ("08-13", ROS, "72.5 it is, thank you. Posters follow next week."),
    ],
    "Your reports": [
        ("10-12", "Dilys Marr", "Two files, I'm afraid, as we changed ticketing systems in "
         "September. I make your share the usual 70%. Lovely show, my mother came twice."),
    ],
    "What a week": [
        ("10-13", "Ines Calloway", "I hope your actor is mending. The sales list is straight off "
         "the system: anything to do with the two dark nights went through our accounts office and "
         "won't show. I assume four guarantees. Would you go halves on the electrician?"),
        ("10-14", ROS, "He is back tonight, thanks. I'll look at all of that when we settle, but "
         "I am not agreeing to anything outside the contract for now."),
    ],
    "Ferry and beds": [
        ("09-02", "Nuala Devaney", "The hotel is full for the oyster festival. I can take the "
         "harbour cottages for you at 900 euro and put it on the settlement. The morning ferry is "
         "the one to get, as the evening boat is often held."),
        ("09-03", ROS, "Yes please to the cottages, on the settlement. Morning boat it is."),
    ],
    "Torn border": [
        ("10-26", "Gareth Noakes", "Bryony, your mast caught our front border on the way out. The "
         "repair is 250 plus VAT. OK to add it? Gareth, chief technician"),
        ("10-26", "Bryony Teague", "Sorry about that. Fine by me, stick it on the bill."),
    ],
    "Sales push": [
        ("10-06", OSWIN, "The second week is slow, as you'll see from yesterday's listing. May we "
         "lift the marketing cap to 2,200? And will you stand the press night drinks, at 380?"),
        ("10-07", ROS, "Yes to both. Please spend it on week two."),
    ],
    "Our charges": [
        ("11-17", ROS, "Oswin, the radio spots gave the wrong dates, and I hear the drinks were "
         "paid for by your sponsor. Can both come off?"),
        ("11-17", OSWIN, "Mortifying. Strike out both, R3 and R4."),
        ("11-19", OSWIN, "I spoke too soon on one. The sponsor paid only 150 of the drinks, so I "
         "must ask for the remainder after all. The other credit stands."),
        ("11-19", ROS, "That's fair, agreed."),
    ],
    "Statement of account": [
        ("11-20", "Petra Lindqvist", "Dear producer, our ledger shows the charges as issued on 16 "
         "November. Please also note that the finance office now pays all visiting companies at 45 "
         "days. Petra, accounts assistant"),
    ],
    "Next year?": [
        ("11-09", "Maud Ferriby", "The village still talks of it. If you come again in 2027 "
         "we could bring the hire down to 950 a night. Someone left a green scarf."),
        ("11-10", ROS, "950 would be very welcome for next time. The scarf is Bryony's."),
    ],
}  # fmt: skip


def address(name):
    return f"{name} <{name.split()[0].lower()}@{HOSTS[name]}.example>"


def mail():
    for subject, messages in THREADS.items():
        body = ""
        for day, who, text in messages:
            quoted = "".join(f"> {line}\n" for line in body.splitlines())
            latest = f"{text}\n\n{who}\n\n{quoted}"
            body = f"On 2026-{day}, {address(who)} wrote:\n{latest}"
        message = EmailMessage()
        message["From"] = address(who)
        message["To"] = address(next((m[1] for m in messages if m[1] != who), ROS))
        message["Subject"] = "Re: " * (len(messages) > 1) + subject
        message["Date"] = format_datetime(datetime.fromisoformat(f"2026-{day}T15:20+00:00"))
        message.set_content(latest, cte="8bit")
        place(f"mail/{subject.strip('?')}.eml").write_bytes(bytes(message))


if __name__ == "__main__":
    shutil.rmtree(SEED, ignore_errors=True)
    for step in (early_box_office, later_box_office, papers, logs, money, mail):
        step()
