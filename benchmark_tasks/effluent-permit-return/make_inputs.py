"""Write the workspace. Everything is invented and model-written."""

import io
import math
import random
import re
import shutil
import zipfile
from datetime import datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from docx import Document
from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image as Pasted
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


def book(name: str, sheets: dict[str, list], comments: dict | None = None, struck=()) -> None:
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
    for row in struck:
        for cell in workbook.worksheets[0][row]:
            cell.font = Font(strike=True, color="C00000")
    if struck:
        note = "Results struck through are invalid: the drying oven failed.\nN. Averil, Kestrel QA"
        workbook["Notes"].add_image(Pasted(handwriting(note)[0]), "A7")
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

DAYS = [at("2026-01-01") + timedelta(days=n) for n in range(365)]
ME = "Edda Rushworth <edda@wrenfold.example>"
INSPECTOR = "Col Thessaly <c.thessaly@inspectorate.example>"

pdf(
    "Permit stuff/permit RI-4471 (2019).pdf",
    """# Rivers Inspectorate: permit to discharge RI-4471

Issued on 4 February 2019 to Wrenfold Water Ltd for Marlbeck Treatment Works. It authorises the
discharge of treated sewage effluent to the Marl Beck through Outlet 1.

# 1. Management

1.1 The operator shall run and maintain the works under a written management system, using competent
staff, and shall keep every record that this permit requires for six years.

1.2 The discharge shall not cause visible oil, foam or sewage litter in the watercourse. The
operator shall tell the Inspectorate within a day of any failure that may cause pollution.

# 2. Monitoring

2.1 One programmed sample shall be taken each week at the final effluent chamber (point FE), and be
analysed by an accredited laboratory. Flow shall be measured continuously at the outlet flume.

2.2 A return for each calendar year shall be made by 31 January, following the edition of our
guidance on returns that applies to that year.

# 3. Limits

|Determinand                          Limit (mg/l)     Upper tier (mg/l)
BOD (5 day, ATU)                     20               50
Suspended solids                     35               90
Ammoniacal nitrogen (as N)
    1 November to 30 April           8                20
    1 May to 31 October              5                20

3.1 A determinand in the table complies for a year if no result is above its upper tier, and the
number of results above its limit is no more than the following allows for the number of valid
results for that determinand in the year.

|Valid results     17-28    29-39    40-50    51-62    63-75
Allowed             2        3        4        5        6

3.2 A result is disregarded under 3.1 only so far as the Inspectorate agrees in writing that it was
caused by unusual weather.

# 4. Changes

4.1 This permit is changed only by a notice of variation that the Inspectorate has signed. Each
result is judged against the limits in force on the day that the sample was taken.""",
)
pdf(
    "Permit stuff/V1.pdf",
    """# Notice of variation 1 to permit RI-4471

With effect from 1 January 2023, following the installation of ferric dosing, the permit is varied.

In section 3, the limit for suspended solids is 30 mg/l.

Condition 3.3 is added: the load of total phosphorus (as P) discharged in a calendar year shall not
be more than 1,250 kg. No limit is set on its concentration.

Signed for the Inspectorate by C. Thessaly, 18 October 2022.""",
)
pdf(
    "Permit stuff/V2 FINAL.pdf",
    """# Notice of variation 2 to permit RI-4471

Text for the operator's comments, 9 February 2026.

With effect from 1 May 2026, the limit for ammoniacal nitrogen from 1 May to 31 October is 3 mg/l,
and its upper tier is 12 mg/l all year. The limit for BOD is 15 mg/l.

In condition 3.3, the load for 2026 and later years is 1,000 kg.

Signed for the Inspectorate: ______________""",
)
image = page("""
RIVERS INSPECTORATE

Notice of variation 2 to permit RI-4471 (Marlbeck)

Having considered your comments, we vary the permit
with effect from 1 July 2026.

1. The limit for ammoniacal nitrogen (as N) in the season
    1 May to 31 October is 3 mg/l.

2. Its upper tier is 12 mg/l all year.

3. In condition 3.3 the load is 1,050 kg. *

All other limits are unchanged.

Signed for the Inspectorate:


* For the first full calendar year after this notice takes
   effect, and later years.
""")
ink = ImageFont.load_default(32)
ImageDraw.Draw(image).text((440, 744), "C. Thessaly   4 June 2026", 55, ink, stroke_width=1)
scan("Permit stuff/post in/IMG_2291.jpg", image)
GUIDANCE = """
# Results

Use the programmed samples from the permitted point, dated by the day on which they were taken.
Samples that the operator takes for its own purposes are not reported. The sampler's record
establishes where and when a bottle was filled. The laboratory establishes what was in it.

A result that the laboratory declares invalid is left out; the other results of that sample stand.
A resample taken within seven days replaces the invalid result, and only that result. Report every
determinand in mg/l, expressed as the permit expresses it. In all calculations, a result below the
reporting limit is taken as {share}.

A result disregarded for unusual weather is not counted as an exceedance. It remains a valid result,
and stays in the number of results, the mean, the maximum and the load.

# Flow

Days run from midnight to midnight GMT all year. A value recorded while the instrument was faulty or
not responding to the flow is not good. For a day with at least 18 good hourly values, the volume is
their mean rate over 24 hours. For any other day, it is the mean of the volumes of the nearest such
day before and the nearest such day after, once these have had any correction.

Where a verification finds the meter in error by more than five per cent, correct the readings for
the whole error. Correct whole days, ending with the day before the meter was put right, and
starting with the day on which the fault arose if records establish it, or else with the day after
the last satisfactory verification. Smaller errors are not corrected.

# Statistics

The mean is the arithmetic mean of the year's valid results. The annual load is {load}. Do not round
until the end.

# Sending the return

Send a CSV file with the header below and one row for each of the codes BOD, TSS, NH3N and TP.

|return_ref,permit,code,results,mean,maximum,exceedances,load_kg,complies

return_ref is the reference that our portal gave to this return. results is the number of valid
results. Give mean and maximum to three decimals, and load_kg to one, without thousands separators.
exceedances is the number of results counted as above the concentration limit, or 0 where there is
no such limit. complies is Y or N, and covers every condition on that determinand.

Keep certificates and logger files for inspection. Tell us of any error that you later find.
"""
pdf(
    "Permit stuff/guidance/returns guidance (current).pdf",
    "# Guidance on annual returns, edition 4\n\nFor the years 2022 and later.\n"
    + GUIDANCE.format(share="zero", load="that mean multiplied by the year's volume"),
)
pdf(
    "Permit stuff/guidance/download (3).pdf",
    "# Guidance on annual returns, edition 5\n\nReplaces edition 4 for 2026 and later years.\n"
    + GUIDANCE.format(
        share="half of that limit",
        load="the sum, over the twelve months, of the mean of the month's valid results "
        "multiplied by the month's volume",
    ),
)

# BOD, solids, ammonia as N and phosphorus as P, in mg/l.
SPECIAL = {
    "01-20": {0: 23.0, 1: 34},
    "02-03": {2: 9.1},
    "02-17": {0: 31.0, 1: 58, 2: 10.4, 3: 1.9},
    "03-10": {0: 22.0, 1: 32},
    "03-24": {0: 20.0, 2: 6.8},
    "04-14": {0: 27.0, 1: 33},
    "05-19": {2: 4.2},
    "06-09": {0: 24.0, 2: 5.6},
    "06-23": {2: 3.9, 1: 30},
    "07-21": {2: 3.5},
    "08-11": {2: 2.7, 0: 17.0},
    "08-25": {0: 21.0, 1: 28},
    "09-15": {0: 26.0},
    "10-06": {2: 2.5},
    "10-27": {2: 3.4},
    "11-03": {2: 4.6},
    "11-17": {1: 44, 0: 18.0},
    "12-08": {0: 25.0, 1: 38, 2: 10.9},
}
samples = []


def sample(day: datetime, point: str, purpose: str, values: list | None = None) -> None:
    ranges = [(1.5, 14), (3, 24), (0.05, 2.1), (0.55, 1.35)]
    if point == "CR":
        ranges = [(160, 320), (180, 390), (24, 44), (5, 9)]
    drawn = [round(rng.uniform(*r), d) for r, d in zip(ranges, (1, None, 2, 2), strict=True)]
    if (point, purpose) == ("FE", "programme"):
        drawn = [SPECIAL.get(f"{day:%m-%d}", {}).get(i, one) for i, one in enumerate(drawn)]
    bottle = f"B{5200 + len(samples) * 3 + rng.randrange(3)}"
    samples.append((day, point, purpose, bottle, values or drawn))


EXTRA = {
    "02-19": ("process check", [24.0, 37, 8.8, 1.6]),
    "04-17": ("resample for 14/04", [11.0, 35, 1.1, 1.52]),
    "07-23": ("process check", [9.0, 14, 4.4, 0.8]),
    "09-24": ("resample for 15/09", [8.0, 12, 0.9, 0.71]),
    "11-19": ("dosing trial", [7.0, 41, 1.2, 0.21]),
}
for day in DAYS:
    if day.weekday() == 1:
        sample(day, "CR", "programme")
        sample(day, "FE", "programme")
    if f"{day:%m-%d}" in EXTRA:
        sample(day, "FE", *EXTRA[f"{day:%m-%d}"])
log = [[day, point, bottle, purpose, "JM"] for day, point, purpose, bottle, _ in samples]
row_of = {(f"{row[0]:%m-%d}", row[1]): number for number, row in enumerate(log, 2)}
book(
    "site/sampling book 2026.xlsx",
    {
        "Bottles": [
            ["Taken", "Point", "Bottle", "Purpose", "By"],
            *([row[0].date(), *row[1:]] for row in log),
        ],
        "Points": [["Point", "Place"], ["CR", "Crude inlet"], ["FE", "Final effluent chamber"]],
    },
    {
        f"D{row_of['06-09', 'FE']}": "Blower 2 tripped overnight.",
    },
)

POINT = {"CR": "Crude inlet", "FE": "Final effluent"}


def shown(value: float, limit: float) -> str:
    return f"<{limit:g}" if value < limit else f"{value:g}"


def first_lab(month: int, reissue: bool = False) -> str:
    lines = ["Sampled     Bottle  Description      BOD      Solids   Amm. N   Total P"]
    lines.append(" " * 37 + "mg/l     mg/l     mg/l N   mg/l P")
    for day, point, _, bottle, values in samples:
        if day.month != month:
            continue
        key = f"{day:%m-%d} {point}"
        cells = [shown(*pair) for pair in zip(values, (3, 5, 0.2, 0.05), strict=True)]
        if key == "03-10 FE":
            cells[:2] = ["12", "32"] if reissue else ["22", "23"]
        marks = {"04-14 FE": (0, "a"), "01-20 FE": (1, "b"), "06-09 FE": (0, "c")}
        if key in marks:
            cells[marks[key][0]] += f"({marks[key][1]})"
        name = POINT[{"CR": "FE", "FE": "CR"}[point] if key.startswith("05-12") else point]
        lines.append(f"{day:%d/%m/%Y}  {bottle}   {name:17}" + "".join(f"{c:9}" for c in cells))
    issue = "Issue 2, 21 April 2026, replacing issue 1." if reissue else "Issue 1."
    return f"""# Ashlar Analytical: certificate of analysis AA-26{month:02}

Client: Wrenfold Water Ltd, Marlbeck Treatment Works. {issue}

|{chr(10).join(lines)}

All tests are accredited. Descriptions are copied from the client's form. BOD is by five-day
incubation with ATU, solids are dried at 105 C, and nutrients are by colorimetry. Results relate
only to the items as received.

(a) Incubator outside its temperature range; result invalid. (b) Reduced volume filtered; validity
not affected. (c) Mean of two dilutions; validity not affected.

Authorised by H. Sorrel, Quality Manager.

~H. Sorrel"""


TORN = log[row_of["02-24", "FE"] - 2][2]
for month in range(1, 7):
    pen = (TORN, 46, 48, f"{TORN} solids invalid,\nfilter torn. H. Sorrel")
    pdf(f"LAB/ashlar/AA-26{month:02}.pdf", first_lab(month), pen)
pdf("emails/attachments/AA-2603.pdf", first_lab(3, reissue=True))
for quarter, months in (("Q3", (7, 8, 9)), ("Q4", (10, 11, 12))):
    rows = []
    for number, (day, point, _, bottle, values) in enumerate(samples):
        late = (f"{day:%m-%d}", point) == ("09-29", "FE") and quarter == "Q4"
        if day.month not in months and not late:
            continue
        micro = day >= at("2026-10-15")
        tests = [
            ("BOD5 (ATU)", shown(values[0], 4), "mg/l"),
            ("Suspended solids", shown(values[1], 5), "mg/l"),
            ("Ammonium", shown(round(values[2] * 18.039 / 14.007, 2), 0.4), "mg/l NH4"),
            ("Phosphorus, total", f"{values[3] * 1000**micro:g}", "ug/l P" if micro else "mg/l P"),
            ("pH", f"{rng.uniform(6.9, 7.9):.1f}", "pH units"),
            ("Orthophosphate", f"{values[3] * 0.7:.2f}", "mg/l P"),
        ]
        for index, test in enumerate(tests):
            flags = {"09-15 FE 0": "H", "11-24 FE 0": "Q", "08-25 FE 1": "D", "10-27 FE 2": "D"}
            flag = flags.get(f"{day:%m-%d} {point} {index}")
            logged = day + timedelta(days=2 if late else 0)
            job = f"K{70100 + number + 400 * late}"
            rows.append([job, bottle, POINT[point], logged.date(), *test, flag])
    header = ["Lab number", "Client ref", "Description", "Date", "Test", "Result", "Unit", "Flag"]
    notes = [
        ["Kestrel Laboratories: accredited certificate for Wrenfold Water Ltd, Marlbeck"],
        ["Date is the sampling date if the client gave one, and otherwise the date of booking."],
        ["D: diluted before analysis. The result allows for this and is valid."],
        ["H: analysis began after the holding time. The result is invalid."],
        ["Q: the control standard for the batch failed. The result is invalid."],
    ]
    oven = [at("2026-08-18").date(), "Suspended solids"]
    book(
        f"LAB/new lab/Kestrel cert {quarter}.xlsx",
        {"Results": [header, *rows], "Notes": notes},
        struck=[number for number, row in enumerate(rows, 2) if row[3:5] == oven],
    )
mail(
    "emails/RE March certificate.eml",
    "2026-05-06 11:14",
    "H. Sorrel <quality@ashlar.example>",
    ME,
    "RE: RE: certificate AA-2603",
    """
Dear Edda,

Our audit has been back to the bench sheets for the final effluent of 10 March. The solids figure
had indeed been transposed, and that amendment stands. The BOD, however, was amended from another
client's worksheet. We withdraw that amendment, and the figure in issue 1 is the certified result.
Please keep this message with the certificate, as there will be no third issue.

H. Sorrel, Quality Manager

> On 21 April, H. Sorrel wrote:
> I attach issue 2, which amends two results for 10 March. Please destroy issue 1.
""",
)
mail(
    "emails/weather claims.eml",
    "2026-12-02 15:40",
    INSPECTOR,
    ME,
    "RE: RI-4471, unusual weather",
    """
Dear Ms Rushworth,

We do not accept your claim for 17 November. That rain was heavy, but ordinary for the season.

In reviewing it we looked again at February. Your own records show that ammonia was already high two
weeks before the flood, because of the aeration fault. Our agreement of 12 March therefore no longer
extends to ammonia. It is otherwise unchanged.

Col Thessaly, Rivers Inspectorate

> On 20 November, Edda Rushworth wrote:
> May we claim the sample of 17 November too? The storm tanks were full.
>
> > On 12 March, Col Thessaly wrote:
> > We agree that the results for BOD, solids and ammonia in the sample of 17 February were caused
> > by unusual weather, namely the flood and snowmelt.
""",
)
mail(
    "emails/return - my thoughts.eml",
    "2027-01-05 07:48",
    "Jory Maddern <jory@wrenfold.example>",
    ME,
    "The return",
    """
Edda, my tracker is in the site folder, and I make it a pass on BOD. Both storms are off, obviously,
and I'd drop 9 June too as that was only the blower. The meter man found something in May but it was
fixed on the spot, so I've used the logger as it came. Jory
""",
)
tracker = [
    [
        f"{DAYS[0].replace(month=month):%B}",
        round(sum(v[0] for v in values) / len(values), 1),
        round(sum(v[3] for v in values) / len(values), 1),
        "OK",
    ]
    for month in range(1, 13)
    if (values := [s[4] for s in samples if s[0].month == month and s[1] == "FE" and s[4][0] < 23])
]
book("site/compliance tracker MASTER.xlsx", {"2026": [["Month", "BOD", "P", "Status"], *tracker]})

rain = {day: round(rng.expovariate(0.22), 1) * (rng.random() < 0.45) for day in DAYS}
rain |= {at("2026-02-16"): 48.2, at("2026-02-17"): 31.0, at("2026-11-16"): 27.4}
rain |= {at("2026-03-28"): 39.5, at("2026-03-29"): 43.0}
readings, wet = {}, 0.0
for hour in range(-23, 365 * 24 + 10):
    end = DAYS[0] + timedelta(hours=hour)
    start = end - timedelta(hours=1)
    wet = wet * 0.96 + rain.get(start.replace(hour=0), 0) / 24
    rate = 32 + 5 * math.cos(hour / 1394) + 9 * math.sin((start.hour - 7) / 3.82) + wet * 1.5
    rate *= rng.uniform(0.95, 1.05) * (1.12 if at("2026-03-09") <= start < at("2026-05-14") else 1)
    value = f"{rate * (3.6 if start >= at('2026-09-01') else 1):.1f}"
    for first, last, stuck in (
        ("2026-04-20 04:00", "2026-04-22 15:00", "-9999"),
        ("2026-07-07 09:00", "2026-07-07 13:00", "-9999"),
        ("2026-10-09 02:00", "2026-10-13 10:00", "61.3"),
        ("2026-12-14 08:00", "2026-12-14 13:00", "0.0"),
    ):
        value = stuck if at(first) <= start < at(last) else value
    if at("2026-11-15") <= start < at("2026-11-19"):
        value = readings[end - timedelta(days=1)]
    readings[end] = value
for name, first, last in (
    ("flow/downloads/FT01_a.csv", "2025-12-31 00:00", "2026-04-02 10:00"),
    ("flow/downloads/FT01_b.csv", "2026-03-30 00:00", "2026-07-03 14:00"),
    ("flow/downloads/FT01 summer.csv", "2026-07-01 00:00", "2026-09-01 00:00"),
    ("flow/LOG00001.csv", "2026-09-01 00:00", "2027-01-01 09:00"),
):
    write(
        name,
        "# Marlbeck outlet flume. Mean of the hour ending at the time shown. Clock GMT.",
        "time,flow",
        *(f"{t:%Y-%m-%d %H:%M},{v}" for t, v in readings.items() if at(first) < t <= at(last)),
    )
for name, day, rates, remark in (
    ("visit 1", "18 November 2025", (20.2, 40.4, 80.8), "No adjustment made."),
    (
        "visit 2",
        "14 May 2026",
        (22.4, 44.8, 89.6),
        "The level sensor's bracket was found bent, as if struck. Bracket replaced and meter reset "
        "today. As left, it agrees with the reference at all three rates.",
    ),
    (
        "visit 3",
        "10 November 2026",
        (20.6, 41.2, 82.4),
        "No adjustment made. Rates were read from the meter's own display. The replacement logger, "
        "recording since 1 September, stores cubic metres per hour; the old one stored l/s.",
    ),
):
    table = "\n".join(f"{a:<20.1f}{b}" for a, b in zip((20, 40, 80), rates, strict=True))
    pdf(
        f"flow/calibration/{name}.pdf",
        f"# Weirside Metrology: flow meter verification\n\nMarlbeck outlet flume, FT01, {day}.\n\n"
        f"|Reference (l/s)     Meter as found (l/s)\n{table}\n\n{remark}\n\nEngineer: P. Lorne.",
    )
DIARY = {
    "01-27": "Aeration lane 1 diffusers fouled, oxygen low. Reported.",
    "02-16": "Flood and snowmelt. Lane under water, storm tanks spilling.",
    "02-18": "Yesterday the beck came back up the outfall and stood over the throat from 03:00 to "
    "14:00, so the level under the sensor was the beck's, not ours. It never reached the chamber.",
    "03-09": "Contractor's jetting hose caught the sensor bracket over the outlet flume first "
    "thing. Still reading, so left it.",
    "03-29": "Second day of heavy rain. Works coped.",
    "04-20": "Lightning took out the flow signal.",
    "04-22": "Flow signal card replaced mid afternoon.",
    "05-14": "Meter engineer on site.",
    "06-09": "Blower 2 tripped overnight. Reset at 07:30.",
    "07-07": "Electricians isolated the flow panel for the morning.",
    "08-31": "New flow logger wired in, takes over at midnight.",
    "10-13": "Restarted the logger.",
    "12-08": "Final effluent cloudy. Sample taken as usual.",
    "12-14": "Flume sensor unplugged 08:00 to 13:00 for cable work. Discharging as normal.",
}
JOBS = [
    "Raked the inlet screens and emptied the skip.",
    "Hosed the weirs on both final tanks.",
    "Desludged the primary tanks.",
    "Greased the scraper bridge bearings.",
    "Changed over the duty return pump.",
    "Ferric tank dipped and dosing lines flushed.",
    "Walked the outfall, beck running clear.",
    "Tested the standby generator on load.",
    "Cleaned the oxygen probes.",
    "Cleared rag from the grit pump.",
    "Checked fences and gates.",
]
write(
    "site/diary typed up.txt",
    "Marlbeck site diary, 2026\n",
    *(
        f"{day:%a %d %b}  {rng.choice(JOBS[:5])} {DIARY.get(f'{day:%m-%d}', '')} "
        f"{rng.choice(JOBS[5:])} Blanket {rng.uniform(0.3, 1.1):.1f} m.".replace(".  ", ". ")
        for day in DAYS
    ),
)
write("site/rain gauge.csv", "date,mm", *(f"{day:%Y-%m-%d},{mm}" for day, mm in rain.items()))
write(
    "site/scada/aeration.csv",
    "time,lane1_do_mg_l,lane2_do_mg_l,temperature_c",
    *(
        f"{day:%Y-%m-%d} {hour:02}:00,{rng.uniform(1.2, 2.8) / (1 + (25 < n < 52)):.2f},"
        f"{rng.uniform(1.2, 2.8):.2f},{13 - 5 * math.cos((n - 25) / 58) + rng.random():.1f}"
        for n, day in enumerate(DAYS)
        for hour in range(0, 24, 4)
    ),
)
write(
    "site/sludge tankers.csv",
    "date,ticket,m3,dry_solids_percent",
    *(
        f"{day:%d/%m/%Y},T{8100 + n},{rng.choice([13, 18, 27])},{rng.uniform(2.5, 5):.1f}"
        for n, day in enumerate(DAYS)
        if day.weekday() in (0, 2, 4)
    ),
)
write(
    "last year/return 2025 as sent.csv",
    """return_ref,permit,code,results,mean,maximum,exceedances,load_kg,complies
AR-25-31877,RI-4471,BOD,52,8.412,24.000,2,10126.4,Y
AR-25-31877,RI-4471,TSS,52,14.250,33.000,1,17154.2,Y
AR-25-31877,RI-4471,NH3N,52,1.377,8.600,1,1657.6,Y
AR-25-31877,RI-4471,TP,52,0.962,1.610,0,1158.1,Y""",
)
word(
    "last year/board note 2025.docx",
    """# Marlbeck: the 2025 return

The works complied with every condition of its permit in 2025. It discharged 1,203,800 cubic metres,
carrying 1,158 kg of phosphorus against a limit of 1,250 kg.

# Looking ahead

The Inspectorate intends to tighten the summer ammonia limit, and perhaps others, from May 2026. The
diffusers in lane 1 are twelve years old and should be replaced. The laboratory contract ends in
June, and we will put it out to tender.""",
)
