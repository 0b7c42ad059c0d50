"""Write the workspace. Everything is invented and model-written."""

import io
import json
import random
import re
import shutil
import zipfile
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from docx import Document
from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Font
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.platypus import Image as Picture
from reportlab.platypus import Paragraph, Preformatted, SimpleDocTemplate

SEED = Path(__file__).parent / "workspace_seed"
rng = random.Random(2026)
at = datetime.fromisoformat


def place(name: str) -> Path:
    (SEED / name).parent.mkdir(parents=True, exist_ok=True)
    return SEED / name


def write(name: str, *lines: str) -> None:
    place(name).write_text("\n".join(lines).strip() + "\n", "utf-8")


def office(name: str, document) -> None:
    """With fixed dates, so that each run writes the same bytes."""
    buffer = io.BytesIO()
    document.save(buffer)
    with zipfile.ZipFile(buffer) as source, zipfile.ZipFile(place(name), "w") as target:
        for member in source.namelist():
            data = source.read(member)
            if member == "docProps/core.xml":
                data = re.sub(rb"\d{4}-\d\d-\d\dT[\d:]+Z", b"2027-01-04T09:00:00Z", data)
            target.writestr(zipfile.ZipInfo(member), data, zipfile.ZIP_DEFLATED)


def book(name: str, sheets: dict[str, list], comments: dict[str, str] | None = None) -> None:
    workbook = Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for column in sheet.columns:
            column[0].font = Font(bold=True)
            sheet.column_dimensions[column[0].column_letter].width = 22
    for cell, text in (comments or {}).items():
        workbook.worksheets[0][cell].comment = Comment(text, "Office")
    office(name, workbook)


def handwriting(text: str) -> tuple[io.BytesIO, float, float]:
    """A picture of the text in blue ink, with its width and height in points."""
    font = ImageFont.load_default(30)
    box = ImageDraw.Draw(Image.new("1", (1, 1))).textbbox((14, 2), text, font)
    mask = Image.new("1", (box[2] + 14, box[3] + 6))
    for number, line in enumerate(text.splitlines()):
        strip = Image.new("1", (mask.width, 40))
        ImageDraw.Draw(strip).text((8, 2), line, 1, font)
        strip = strip.transform(strip.size, Image.AFFINE, (1, 0.25, -6, 0, 1, 0))
        mask.paste(1, (0, 33 * number), strip)
    image, buffer = Image.new("RGBA", mask.size, (20, 40, 160, 0)), io.BytesIO()
    image.putalpha(mask.convert("L"))
    image.save(buffer, "PNG")
    buffer.seek(0)
    return buffer, mask.width * 0.4, mask.height * 0.4


class Amended(Preformatted):
    """A table in which a pen strikes out some columns of one line and writes beside it."""

    pen: tuple[str, int, int, str] | None = None

    def draw(self) -> None:
        super().draw()
        for number, line in enumerate(self.lines):
            if self.pen and self.pen[0] in line:
                _, first, last, note = self.pen
                y = self.height - 5 - number * self.style.leading
                picture, width, height = handwriting(note)
                x = len(line.rstrip()) * 4.5 + 22
                self.canv.setStrokeColorRGB(0.08, 0.16, 0.63)
                self.canv.line(first * 4.5 - 3, y - 1, last * 4.5 + 3, y + 1)
                self.canv.drawImage(ImageReader(picture), x, y - 7, width, height, "auto")


def pdf(name: str, text: str, pen: tuple[str, int, int, str] | None = None) -> None:
    """A block that starts with # is a heading, with | keeps its layout, and with ~ is in ink."""
    styles = getSampleStyleSheet()
    styles["Code"].leftIndent, styles["Code"].fontSize = 0, 7.5
    story = []
    for block in text.strip().split("\n\n"):
        if block[0] == "|":
            story.append(Amended("\n" + block[1:], styles["Code"]))
            story[-1].pen = pen
        elif block[0] == "~":
            story.append(Picture(*handwriting(block[1:]), hAlign="LEFT"))
        else:
            style = styles["Heading3" if block[0] == "#" else "BodyText"]
            story.append(Paragraph(block.lstrip("# ").replace("<", "&lt;"), style))
    SimpleDocTemplate(str(place(name)), invariant=True).build(story)


def word(name: str, text: str) -> None:
    document = Document()
    for block in text.strip().split("\n\n"):
        style = "Heading 2" if block[0] == "#" else None
        document.add_paragraph(" ".join(block.lstrip("#").split()), style)
    office(name, document)


def mail(name: str, sent: str, sender: str, to: str, subject: str, body: str) -> None:
    message = EmailMessage()
    message["Date"] = format_datetime(at(sent).replace(tzinfo=ZoneInfo("Europe/London")))
    message["From"], message["To"], message["Subject"] = sender, to, subject
    message.set_content(body.strip(), cte="8bit")
    place(name).write_bytes(bytes(message))


def page(text: str) -> Image.Image:
    image = Image.new("L", (1150, 1250), 244)
    for number, line in enumerate(text.strip().splitlines()):
        font = ImageFont.load_default(25)
        ImageDraw.Draw(image).text((80, 80 + 42 * number), line, 30, font)
    return image


def scan(name: str, image: Image.Image) -> None:
    tilted = image.rotate(0.7, Image.BICUBIC, fillcolor=228)
    tilted.filter(ImageFilter.GaussianBlur(0.5)).save(place(name), quality=45)


shutil.rmtree(SEED, ignore_errors=True)

GENERAL = """
# Part A. General

A1. Tallowmere Systems Ltd (we) provides the Tallowmere document service to the customer named in an
Order (you). An Order prevails over these terms. Either may be changed only by a document that both
parties have signed. Statements by sales or support staff, and our status page, change neither.

A2. An Order runs for its initial term and then renews for twelve months at a time, unless either
party gives sixty days' notice. The edition of these terms that an Order names applies during the
initial term. From each renewal, the edition most recently issued before that renewal applies.

A3. We invoice on the first day of each billing period, and you pay within thirty days. Fees exclude
VAT. At a renewal we may raise the fees by up to five per cent. Overage is invoiced in arrears.

A4. You keep all rights in your documents. We process them only to provide the service, hold them in
your Region, and delete them ninety days after the Order ends. Your Region is the one in which your
tenant is running at the time in question.

A5. Notices to you go by email to your Nominated Contact, and are given when sent to that person's
current address. You may change the person or the address by telling our support desk in writing,
with immediate effect. Only your Nominated Contact can give a consent under these terms.

A6. A Business Day is a Monday to Friday that is not a bank holiday in England. You must keep your
credentials safe, stay within the published rate limits, and not test our security without consent.

A7. Each party's liability in a year is limited to the fees for that year, except where the law
allows no limit. Service credits are your only remedy for a missed Target. English law applies.

# Part B. Service levels

B1. Availability for a month is the minutes in that month less Downtime, divided by the minutes in
that month. It is not rounded before it is compared with the Target or a band. A month is a calendar
month in UTC, and each minute of Downtime belongs to the month in which it falls.

B2. Our monitoring system of record checks the production API of each Region once a minute from
three cities. A minute is Unavailable when checks from at least two of the cities fail in it.
"""
FEES = """
B7. The Monthly Fee is the platform subscription charged for the month, after discounts on it and
corrections to it. Support plans, overage, services and taxes are no part of it. A subscription
billed for a longer period is spread equally over its months. Credits are in the invoice currency.

B8. We work credits out after each quarter and issue them without a claim.
"""
pdf(
    "legal/terms/service terms 2023.pdf",
    f"""# Tallowmere Service Terms, 2023 edition (issued 1 February 2023)
{GENERAL}
B3. A check fails if it gets no response or a server error (HTTP 500 to 599).

B4. Downtime is every minute in a run of five or more consecutive Unavailable minutes in your
Region, less the minutes that B5 excuses.

B5. Minutes are excused if they fall inside a maintenance window of which we gave you notice at
least 48 hours before it opened, or result from your own breach of these terms. Nothing else is.

B6. If Availability is below the Target in your Order, we credit a share of the Monthly Fee:

|Below the Target, but at least 99.5%      5%
Below 99.5%, but at least 99.0%         10%
Below 99.0%                             25%
{FEES}""",
)
TERMS = f"""{GENERAL}
B3. A check fails if it gets no response or a server error (HTTP 500 to 599), or if the response
takes more than five seconds.

B4. Downtime is every minute in a run of three or more consecutive Unavailable minutes in your
Region, and every other minute for which our support desk has confirmed in a ticket that a fault of
ours made your production tenant wholly unusable, less the minutes that B5 excuses.

B5. Minutes are excused if they (a) fall inside a maintenance window of which we gave you notice,
with at least five whole Business Days between the day of the notice and the day of the window, up
to 180 excused minutes for you in a month; (b) fall inside any other maintenance window to which you
consented in writing beforehand; (c) result from a denial-of-service attack, as determined in good
faith by our General Counsel; or (d) result from your own breach of these terms. Nothing else is.

B6. If Availability is below the Target in your Order, we credit a share of the Monthly Fee:

|Below the Target, but at least 99.5%     10%
Below 99.5%, but at least 99.0%         20%
Below 99.0%                             30%
{FEES}"""
pdf(
    "legal/terms/service terms 2025.pdf",
    "# Tallowmere Service Terms, 2025 edition (issued 3 March 2025)\n" + TERMS,
)
pdf(
    "legal/terms/service terms LATEST.pdf",
    "# Tallowmere Service Terms, 2027 edition (for board approval; to be issued 1 March 2027)\n"
    + TERMS.replace("180", "360").replace("five whole", "three whole").replace("five sec", "8 sec"),
)

ORDERS = [
    ("Alderwick Insurance plc", "1 June 2025", 24, 2025, "north", 99.9, "Imke Tarrow", "i.tarrow"),
    ("Brindle Logistics Ltd", "1 December 2023", 36, 2023, "south", 99.9, "Osk Pellam", "opellam"),
    ("Corvane Health Inc.", "1 December 2025", 36, 2025, "north", 99.95, "Dov Ashgill", "dov"),
    ("Dunmarrow Retail Ltd", "1 August 2025", 24, 2025, "north", 99.9, "Lio Fairwen", "lio.f"),
    ("Eskerby Council", "1 April 2025", 48, 2025, "north", 99.8, "Wyn Haldreth", "w.haldreth"),
    ("Fenholt Media Ltd", "1 April 2026", 12, 2025, "south", 99.9, "Sabe Orrin", "sabe"),
]
SPECIAL = {
    "Alderwick": "We will complete your supplier security questionnaire once a year.",
    "Brindle": "Label printing volumes may rise threefold in December at no extra charge.",
    "Corvane": "Invoices are in US dollars. Months are reckoned in New York local time for all "
    "purposes. Where the Target is missed in a month and was also missed in the month before, "
    "the credit for the later month is doubled. The platform subscription is discounted by ten "
    "per cent for the first twelve months.",
    "Dunmarrow": "You may ask once during the term to move to another Region, free of charge.",
    "Eskerby": "We will help you to answer information requests within ten Business Days.",
    "Fenholt": "The platform subscription is billed yearly in advance.",
}
CONTACT = {}
for name, start, term, edition, region, target, person, box in ORDERS:
    short = name.split()[0]
    CONTACT[short] = f"{box}@{short.lower()}.example"
    pdf(
        f"legal/orders signed/{short} order.pdf",
        f"""# Order: {name}

This Order is for the Tallowmere document service on the Enterprise plan, under the Tallowmere
Service Terms, {edition} edition. Fees are as invoiced under the agreed quotation.

|Start date          {start}
Initial term        {term} months
Region at start     {region}
Target              {target}%
Nominated Contact   {person}, {CONTACT[short]}

# Other provisions

The plan includes one production tenant and one staging tenant, single sign-on and audit export.
{SPECIAL[short]} Purchase order conditions do not apply.

Signed for the customer by {person}, and for Tallowmere by Runa Velleth, General Counsel.

~{person}          Runa Velleth""",
        ("Target", 20, 25, "99.8%  agreed at signing   LF  RV") if short == "Dunmarrow" else None,
    )
AMENDMENT = """
AMENDMENT No. 1 TO ORDER

Between Tallowmere Systems Ltd and Alderwick Insurance plc

1. This amendment applies to months beginning on or after

    1 November 2026

2. The Target is 99.95%.

3. The three shares in clause B6 are 15%, 25% and 40%.

4. The fees, and all other provisions, are unchanged.
"""
word("legal/Alderwick amendment 1 - for signature.docx", AMENDMENT + "\nSigned: ________ ________")
image = page(AMENDMENT + "\n\nFor Alderwick:\n\n\nFor Tallowmere:")
pen, ink = ImageDraw.Draw(image), ImageFont.load_default(31)
pen.line([(98, 350), (200, 345), (315, 348)], 50, 3)
pen.text((340, 326), "1 December 2026    IT  RV", 55, ink, stroke_width=1)
pen.text((300, 704), "Imke Tarrow    12 Nov 2026", 55, ink, stroke_width=1)
pen.text((300, 830), "Runa Velleth    13 Nov 2026", 55, ink, stroke_width=1)
scan("legal/orders signed/scan_0417.jpg", image)
pdf(
    "legal/Fenholt side letter.pdf",
    """# Side letter to the Order of Fenholt Media Ltd

Following the disruption in October, and in view of the renewal due in April, the parties agree that
from 1 November 2026 the Target is 99.99% and the lowest share in clause B6 is 20%.

|For Fenholt:      Sabe Orrin, 29 October 2026
For Tallowmere:   ______________________""",
)

# Region, start in UTC, minutes, and how the checks went.
EVENTS = [
    ("north", "2026-10-01 02:10", 52, "down"),
    ("north", "2026-10-06 11:17", 3, "down"),
    ("south", "2026-10-11 00:20", 126, "down"),
    ("north", "2026-10-14 09:30", 38, "slow"),
    ("south", "2026-10-20 13:05", 230, "down"),
    ("north", "2026-10-27 16:02", 70, "one city"),
    ("south", "2026-11-04 19:41", 4, "down"),
    ("north", "2026-11-08 01:10", 150, "down"),
    ("north", "2026-11-10 13:20", 44, "slow"),
    ("north", "2026-11-12 10:00", 55, "trial"),
    ("south", "2026-11-13 15:00", 47, "down"),
    ("north", "2026-11-22 01:15", 75, "down"),
    ("south", "2026-11-24 08:40", 61, "slow"),
    ("north", "2026-11-30 23:35", 75, "down"),
    ("south", "2026-12-03 14:12", 33, "two probes"),
    ("north", "2026-12-09 22:05", 42, "down"),
    ("south", "2026-12-15 12:20", 31, "throttled"),
    ("north-stg", "2026-12-17 09:00", 48, "down"),
    ("south", "2026-12-29 02:10", 45, "down"),
    ("north", "2027-01-01 01:30", 24, "down"),
]
for day in range(93):
    for hour, kinds in ((5, ["down", "one city"]), (20, ["one city", "sluggish"])):
        start = at("2026-10-01") + timedelta(days=day, hours=hour, minutes=rng.randrange(5, 50))
        kind, region = rng.choice(kinds), rng.choice(["north", "south", "south-stg"])
        EVENTS.append((region, str(start), rng.randint(1, 2 if kind == "down" else 4), kind))
PROBES = {"p11": "Leeds", "p14": "Ghent", "p17": "Porto", "p23": "Ghent"}
RERACKED = at("2026-11-26 11:40Z")
old, new = {}, {}
for region, start, length, kind in EVENTS:
    for offset in range(length):
        minute = at(start).replace(tzinfo=UTC) + timedelta(minutes=offset)
        spared = rng.choice([None] * 5 + ["Leeds", "Porto"])
        cities = PROBES | ({"p23": "Leeds"} if minute >= RERACKED else {})
        for number, (probe, city) in enumerate(cities.items()):
            if kind == "two probes":
                if probe not in ("p14", "p23"):
                    continue
            elif city == spared or (kind == "one city" and city != "Ghent"):
                continue
            status, ms = {
                "slow": (200, rng.randint(5200, 9700)),
                "sluggish": (200, rng.randint(2050, 4800)),
                "throttled": (429, rng.randint(30, 90)),
                "down": (rng.choice([502, 503, 503, 504]), rng.randint(40, 900)),
            }.get(kind, (0, 10000))
            time = minute + timedelta(seconds=4 + 11 * number)
            if time < at("2026-11-17 00:00Z") and kind != "trial":
                local = time.astimezone(ZoneInfo("Europe/London"))
                line = f"{local:%d/%m/%Y %H:%M:%S},{probe},api-{region},{status or 'TIMEOUT'},{ms}"
                line = line.replace("10/11/2026", "11/10/2026")
                old.setdefault(f"{local:%Y-%m}", []).append((time, line))
            if time >= at("2026-11-09 00:00Z"):
                record = {"t": int(time.timestamp()), "probe": probe, "target": f"api-{region}"}
                record |= {"code": status or None, "elapsed": ms / 1000}
                new.setdefault(f"{time:%Y-%m}", []).append((time, json.dumps(record)))
for month, rows in old.items():
    lines = [line for _, line in sorted(rows)]
    write(f"ops dump/pingwell/checks_{month}.csv", "time,probe,target,result,ms", *lines)
for month, rows in new.items():
    write(f"ops dump/vigil export/{month}.jsonl", *(line for _, line in sorted(rows)))
write(
    "ops dump/pingwell/account.ini",
    "[account]\nname = tallowmere\nseats = 12\nstate = closed\ntimezone = Europe/London\n",
    "[checks]\ninterval_s = 60\ntimeout_s = 10\n\n[export]\nuse_account_timezone = yes",
)
write(
    "ops dump/monitoring wiki.md",
    """# External monitoring

The same probe hosts (see the asset list) report to Pingwell and to Vigil. Targets are `api-north`
and `api-south`, and their staging twins, which end in `-stg`. Exports hold only the checks that
were not a 200 within two seconds; every other check ran and was fine. These cover 1 October to
2 January. Vigil's `elapsed` is in seconds, and its `code` is null when nothing answered.

## Move to Vigil

Plan: install on 9 November, and make it the system of record on 10 November (CHG-884).

## On call

Page when two probes fail for two minutes. Post on the status page once a second engineer agrees,
and close the post when the fix is out. Restart a noisy probe before raising a ticket with its host.
""",
)
hosts = [
    [f"{role}-{region}-{n:02}", role, city, f"{region} region", "live"]
    for region, city in (("north", "Falkirk"), ("south", "Swindon"))
    for role in ("api", "render", "db", "queue")
    for n in range(1, 9)
] + [[probe, "probe", city, "external monitoring", "live"] for probe, city in PROBES.items()]
for host, tag in zip(hosts, rng.sample(range(2100, 2990), len(hosts)), strict=True):
    host += [f"TM{tag}", "2026-09-14"]
header = ["Host", "Role", "City", "Use", "State", "Asset tag", "Last audited"]
book("ops dump/assets.xlsx", {"Hosts": [header, *sorted(hosts)]})
CHANGES = [
    ("CHG-851,2026-10-11 02:26", "South storage upgrade,done; ran over"),
    ("CHG-870,2026-11-08 03:40", "North database upgrade part 1,done"),
    ("CHG-884,2026-11-10 09:00", "Make Vigil the system of record,put off; Pingwell stays for now"),
    ("CHG-886,2026-11-11 06:00", "Move tenant dunmarrow-prod to south,rolled back before cutover"),
    ("CHG-889,2026-11-12 10:55", "Fix proxy used by Vigil agents,done"),
    ("CHG-893,2026-11-16 00:00", "Retry CHG-884,done; in force from this time"),
    ("CHG-897,2026-11-18 12:00", "Retry CHG-886,done; no interruption"),
    ("CHG-902,2026-11-22 02:30", "North database upgrade part 2,done"),
    ("CHG-931,2026-12-09 22:47", "North gateway security patch,done"),
    ("CHG-940,2026-12-15 12:51", "Exempt probes from south rate limiter,done"),
    ("CHG-958,2026-12-29 02:55", "South network switch replacement,done"),
]
ROUTINE = ["Deploy render", "Deploy api", "Rotate certificates on queue", "Resize db replica"]
for number in range(170):
    time = at("2026-10-01 08:00") + timedelta(days=number * 90 // 170, minutes=rng.randrange(480))
    what = f"{rng.choice(ROUTINE)} in {rng.choice(['north', 'south'])}"
    if number % 7 == 3:
        host = rng.choice(hosts[:-4])
        what = f"Rerack {host[5]} in {host[2]}"
    if number == 106:
        time, what = RERACKED, f"Move {hosts[-1][5]} to the rack in Leeds"
    CHANGES.append((f"STD-{4100 + number},{time:%Y-%m-%d %H:%M}", f"{what},done"))
CHANGES.sort(key=lambda change: change[0][-16:])
write("ops dump/changes.csv", "id,closed_utc,summary,outcome", *map(",".join, CHANGES))
write(
    "ops dump/status page history.txt",
    """Tallowmere status: past notices. Times are those of our posts, in UK time.

01 Oct 03:25-04:00  North  Errors after a failed certificate rotation.
11 Oct 01:00-03:30  South  Scheduled maintenance.
14 Oct 10:45-11:05  North  Degraded performance. No outage.
20 Oct 14:15-17:55  South  Denial-of-service attack.
08 Nov 01:00-04:00  North  Scheduled maintenance.
13 Nov 15:10-15:45  South  Queue failure.
22 Nov 01:00-03:00  North  Scheduled maintenance.
30 Nov 23:50-00:45  North  Database failover.
09 Dec 22:00-23:00  North  Scheduled maintenance.
29 Dec 02:00-04:00  South  Scheduled maintenance.

Headline uptime for the quarter: north 99.90%, south 99.97%.""",
)

NORTH = [CONTACT[name] for name in ("Alderwick", "Corvane", "Dunmarrow", "Eskerby")]
LATER = [*NORTH[:2], "p.quarrie@eskerby.example"]
SOUTH = [CONTACT["Brindle"], CONTACT["Fenholt"], CONTACT["Dunmarrow"]]
for number, (sent, region, to, window, work) in enumerate(
    [
        ("10-01 10:12", "south", SOUTH[:2], "11 October, 01:00 to 03:00", "upgrade storage"),
        ("10-26 14:03", "north", NORTH, "8 November, 01:00 to 04:00", "upgrade the database"),
        ("11-09 09:40", "north", LATER, "22 November, 01:00 to 03:00", "finish the upgrade"),
        ("11-30 11:25", "south", SOUTH, "13 December, 02:00 to 04:00", "replace a switch"),
        ("12-08 16:31", "north", LATER, "9 December, 22:00 to 23:00", "apply a security patch"),
        ("12-18 15:48", "south", SOUTH, "29 December, 02:00 to 04:00", "replace a switch"),
    ]
):
    moved = "This is the work that did not go ahead on 13 December. " * (number == 5)
    mail(
        f"mail/notices sent/notice-{31 + number}.eml",
        f"2026-{sent}",
        "notices@tallowmere.example",
        ", ".join(to),
        f"Planned maintenance: {region} region",
        f"Dear customer,\n\nWe will {work} in the {region} region on {window} UK time.\n"
        f"{moved}The API may be unavailable during the window.\nQueued documents will be "
        "processed afterwards, and you need do nothing.\n\nTallowmere Operations",
    )
ME, COUNSEL = "Nessa Corrow <nessa@tallowmere.example>", "Runa Velleth <runa@tallowmere.example>"
mail(
    "mail/RE RE 20 October.eml",
    "2026-12-02 17:20",
    COUNSEL,
    ME,
    "RE: RE: 20 October, south",
    """
Nessa, I have now read the engineering review. The hostile traffic had stopped by 15:10 UK time.
From that minute on we were down only because of the filter rule that we pushed ourselves, and I
cannot in good faith put that down to the attack. My determination stands for the time before then,
and I withdraw it for the rest.

On your other point: the failover on 30 November was our supplier's hardware, and so our problem.

Runa Velleth, General Counsel

> On 23 October, Runa Velleth wrote:
> I determine that the whole of the south outage on 20 October resulted from a denial-of-service
> attack. Please keep the traffic graphs in case anyone asks.
>
> > On 21 October, Nessa Corrow wrote:
> > Runa, operations say that yesterday was an attack. Do we owe anything for it?
""",
)
mail(
    "mail/Q4 numbers from ops.eml",
    "2027-01-04 08:15",
    "Tam Ridlow <tam@tallowmere.example>",
    ME,
    "Q4 exports",
    """
Nessa, all the exports are in the shared folder. To save you time: 20 October was an attack from
start to finish, so I'd strike it all, whatever has been said since. Every maintenance window was
announced. The slow mornings weren't outages in my book, as every request was answered in the end.
By my sums we owe next to nothing.

Tam Ridlow, Head of Operations
""",
)
mail(
    "mail/credits already given.eml",
    "2026-12-14 12:02",
    "Pia Lunmore <pia@tallowmere.example>",
    ME,
    "RE: manual credit notes",
    """
Nessa, you asked what the manual ones in the ledger were. CN-2211 was to say sorry to Dunmarrow for
the move that we had to roll back. CN-2218 was because Alderwick wouldn't wait for the quarter's
end, so we advanced part of October's service credit. It was keyed at the wrong amount and I have
since clawed the difference back. CN-2190 settled Corvane's third quarter.

Pia, Billing
""",
)

tickets = []


def ticket(customer: str, subject: str, *posts: tuple[str, str, str]) -> None:
    messages = [{"at": f"2026-{when}:00Z", "from": who, "text": text} for when, who, text in posts]
    tickets.append({"customer": customer, "subject": subject, "messages": messages})


DESK = "support@tallowmere.example"
ticket(
    "Eskerby",
    "Staff changes",
    (
        "10-15T09:12",
        CONTACT["Eskerby"],
        "I leave tomorrow. Please remove my login. From today Perrin Quarrie takes my place under "
        "the contract, and everything formal should go to p.quarrie@eskerby.example.",
    ),
    ("10-15T10:30", DESK, "Login removed and change noted. All the best."),
)
ticket(
    "Eskerby",
    "Wednesday night",
    ("12-09T08:50", LATER[2], "Short notice, but we consent to tonight's 22:00 to 23:00 window."),
    ("12-09T09:05", DESK, "Thank you, Perrin."),
)
ticket(
    "Alderwick",
    "Re: Planned maintenance",
    ("12-09T10:14", "k.brume@alderwick.example", "Imke is away. Tonight is fine by me. Kit, QA"),
    ("12-09T10:40", DESK, "Thanks, Kit. We will go ahead."),
)
ticket(
    "Corvane",
    "Last night's patch",
    ("12-10T14:22", CONTACT["Corvane"], "Just saw your mail. I'd have agreed; patching matters."),
    ("12-10T14:50", DESK, "Thanks for understanding."),
)
ticket(
    "Fenholt",
    "Still can't sign in",
    ("11-13T16:05", CONTACT["Fenholt"], "Your page says fixed. We've had nothing since 2 pm."),
    (
        "11-13T18:20",
        DESK,
        "We confirm that our repair to the queue locked your production tenant, which was wholly "
        "unusable from 15:30 until 18:01 UTC. This was our fault.",
    ),
    (
        "11-16T09:35",
        DESK,
        "A correction from the audit trail: you were working again from 17:31 UTC. The later time "
        "was when we closed the alert. The rest of our note stands.",
    ),
)
ticket(
    "Dunmarrow",
    "Everything returns 401",
    ("12-04T07:31", CONTACT["Dunmarrow"], "Production down since 06:00. We expect a credit."),
    ("12-04T08:26", DESK, "You revoked your own key at 06:00 UTC. The new one works, from 08:20."),
)
ticket(
    "Alderwick",
    "Tenant locked",
    ("10-22T10:02", CONTACT["Alderwick"], "Our testers can't do anything."),
    ("10-22T12:15", DESK, "Our fault: your staging tenant was unusable from 09:40 to 12:00 UTC."),
)
ticket(
    "Alderwick",
    "Sign-in loop",
    ("12-11T08:47", "office@alderwick.example", "User 412 is locked out."),
    (
        "12-11T10:05",
        DESK,
        "So were your other users. We let your live tenant's key expire, and nothing on it worked, "
        "screens or API, from 07:05 to 09:20 UTC. Please retry.",
    ),
)
OTHERS = "Garrowby Hexley Ivermoor Jessant Kelmere Lowthe Marrick Norvale Ottery Pellick Quenby"
QUESTIONS = [
    ("Webhook retries", "We got event {n} twice.", "Delivery is at least once; match on its id."),
    ("Font missing", "Template {n} prints boxes.", "The font was not embedded. Upload it again."),
    ("Audit export", "Can we have the trail for batch {n}?", "It is ready under Reports."),
    ("Is it down?", "Job {n} has hung for ten minutes.", "It awaits a signer. The service is up."),
    ("Rate limit", "We see 429 after {n} calls.", "That is the burst limit. Back off and retry."),
    ("Invoice copy", "Please resend the invoice for PO {n}.", "Sent to your accounts address."),
    ("Slow preview", "A file of {n} pages previews slowly.", "Downloads work; a fix is planned."),
    ("Sign-in loop", "User {n} is locked out.", "Your directory had disabled them. Please retry."),
    ("Retention", "When is folder {n} deleted?", "After the period in your policy, at midnight."),
    ("Wrong signer", "Envelope {n} went to a leaver.", "We voided it, so you can send it afresh."),
]
for _ in range(290):
    customer = rng.choice([*CONTACT, *CONTACT, *OTHERS.split()])
    time = at("2026-10-01 08:00") + timedelta(days=rng.randrange(91), minutes=rng.randrange(540))
    subject, question, answer = rng.choice(QUESTIONS)
    sender = f"{rng.choice(['it', 'apps', 'office'])}@{customer.lower()}.example"
    ticket(
        customer,
        subject,
        (f"{time:%m-%dT%H:%M}", sender, question.format(n=rng.randrange(120, 990))),
        (f"{time + timedelta(minutes=rng.randrange(9, 200)):%m-%dT%H:%M}", DESK, answer),
    )
tickets.sort(key=lambda one: one["messages"][0]["at"])
numbered = [{"id": 7300 + number} | one for number, one in enumerate(tickets)]
write("support/helpdesk_export (2).json", json.dumps(numbered, indent=1))

FEE = dict(zip(CONTACT, [18400, 7250, 22000, 12600, 4980, 0], strict=True))
FEE |= {name: rng.randrange(300, 2400, 50) for name in OTHERS.split()}
ACCOUNT = {name: f"AC-{1040 + 7 * number}" for number, name in enumerate(FEE)}
ledger = [
    "2026-04-01,INV-4990,AC-1075,Platform subscription Apr 2026 to Mar 2027,GBP,120000.00",
    "2026-04-01,INV-4990,AC-1075,Prepayment discount on platform subscription,GBP,-6000.00",
    "2026-10-12,CN-2190,AC-1054,Manual credit,USD,-1980.00",
    "2026-11-12,CN-2211,AC-1061,Manual credit,GBP,-1000.00",
    "2026-11-19,CN-2218,AC-1040,Manual credit,GBP,-1500.00",
    "2026-11-27,DN-0312,AC-1040,Part reversal of CN-2218,GBP,600.00",
    "2026-12-07,CN-2230,AC-1061,Price correction to Nov 2026 platform subscription,GBP,-700.00",
]
for month in range(4, 13):
    for number, (name, fee) in enumerate(FEE.items()):
        period = f"{datetime(2026, month, 1):%b %Y}"
        fee = {("Brindle", 12): 7540, ("Dunmarrow", 11): 13300}.get((name, month), fee)
        items = {
            f"Platform subscription {period}": fee,
            "Discount on platform subscription": -2200 * (name == "Corvane" and month < 12),
            f"Support plan {period}": 1200 if name in CONTACT else 90,
            "Overage for the previous month": rng.randrange(90000) / 100,
        }
        currency = "USD" if name == "Corvane" else "GBP"
        items["VAT"] = sum(items.values()) * 0.2 * (currency == "GBP")
        start = f"2026-{month:02}-01,INV-{4900 + month * 25 + number},{ACCOUNT[name]}"
        ledger += [f"{start},{item},{currency},{net:.2f}" for item, net in items.items() if net]
write("finance/ledger lines.csv", "date,document,account,item,currency,amount", *sorted(ledger))
accounts = [
    [name, ACCOUNT[name], "Enterprise" if name in CONTACT else "Team (no SLA)", (fee or 1e4) + 1200]
    for name, fee in FEE.items()
] + [["Fenholt Group Holdings", "AC-1203", "Payer only"], ["Fenholt Events", "AC-1210", "Closed"]]
book(
    "finance/accounts.xlsx",
    {"Accounts": [["Customer", "Account", "Plan", "Monthly value (sales)"], *accounts]},
    {"D1": "List price with an allowance for support. For the sales forecast, not from invoices."},
)
for name, note, minutes, credit in (
    ("Q3 credits final", "Approved and issued, October 2026", 52, 1980),
    ("Q3 credits v3 revised", "What if all months were in UTC? For pricing; not issued", 0, 0),
):
    rows = [
        [
            who,
            f"2026-{month:02}",
            *((minutes, credit) if (who, month) == ("Corvane", 9) else (0, 0)),
        ]
        for who in CONTACT
        for month in (7, 8, 9)
    ]
    header = ["Customer", "Month", "Downtime minutes", "Credit"]
    book(f"finance/last quarter/{name}.xlsx", {"Monthly": [header, *rows], "Note": [[note]]})
write(
    "finance/billing import.md",
    """# Importing credit notes

The file is a JSON array with one object for each credit note.

| Field | Holds |
|---|---|
| `account` | The account to credit, as in `AC-1000` |
| `currency` | `GBP` or `USD`. Nothing is converted. |
| `amount_minor` | A positive whole number of pence or cents, before VAT, which the import adds |
| `batch` | The batch code that Billing has opened for the run |

The import posts exactly what it is given, and does not look at earlier credit notes.
""",
)
write(
    "misc/bank holidays england.ics",
    "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//Tallowmere//Office//EN",
    *(
        f"BEGIN:VEVENT\nUID:{day}@tallowmere.example\nDTSTAMP:20260101T000000Z\n"
        f"DTSTART;VALUE=DATE:{day}\nSUMMARY:{name}\nEND:VEVENT"
        for day, name in (
            (20260831, "Summer bank holiday"),
            (20261225, "Christmas Day"),
            (20261228, "Boxing Day (substitute day)"),
            (20270101, "New Year's Day"),
        )
    ),
    "END:VCALENDAR",
)
write(
    "misc/on-call rota.csv",
    "week_starting,engineer",
    *(
        f"{at('2026-09-28') + timedelta(weeks=n):%Y-%m-%d},{['Tam', 'Ysolde', 'Bram'][n % 3]}"
        for n in range(14)
    ),
)
