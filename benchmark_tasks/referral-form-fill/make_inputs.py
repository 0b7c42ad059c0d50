"""Write the referral form, two clinic letters and the laboratory's print run."""

from datetime import datetime
from pathlib import Path

from docx import Document
from docx.shared import Pt, RGBColor
from reportlab.lib.colors import HexColor, black, white
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

SEED = Path(__file__).parent / "workspace_seed"
PLUM = HexColor("#5B2A56")
BOX = {"borderColor": HexColor("#9A8598"), "fillColor": HexColor("#FBF7FB"), "textColor": black}
PATIENT = ("ELLERY, Margaret Anne", "23/09/1957", "WV-20417")
NAMESAKE = ("ELLERY, Margaret Ann", "17/02/1984", "WV-20471")
OTHER = ("ELLIS, Rowan", "30/06/1969", "WV-18852")


def blood(*values: float) -> list[tuple[str, float, str, float, float]]:
    tests = [
        ("Haemoglobin", "g/L", 120, 160),
        ("MCV", "fL", 80, 100),
        ("Platelets", "10^9/L", 150, 400),
        ("Ferritin", "ug/L", 30, 300),
        ("Transferrin saturation", "%", 20, 45),
        ("CRP", "mg/L", 0, 5),
    ]
    return [(test[0], value, *test[1:]) for test, value in zip(tests, values, strict=True)]


IRON = "BLOOD COUNT AND IRON STUDIES"
LIPIDS = [("Cholesterol", 5.4, "mmol/L", 0, 5), ("HbA1c", 39, "mmol/mol", 20, 41)]
AMENDED = [
    "Amended report. Replaces B26-5108, issued 12/05/2026.",
    "Haemoglobin and ferritin re-run after an analyser calibration fault.",
]
# Patient, report, collected, issued, panel, results, comments.
REPORTS = [
    (PATIENT, "B26-5108", "11/05/2026", "12/05/2026", IRON, blood(104, 74, 388, 19, 8, 3), []),
    (OTHER, "B26-5123", "12/05/2026", "12/05/2026", IRON, blood(141, 90, 244, 96, 31, 2), []),
    (PATIENT, "C26-2290", "11/05/2026", "13/05/2026", "LIPIDS AND HBA1C", LIPIDS, []),
    (PATIENT, "B26-5108A", "11/05/2026", "14/05/2026", IRON, blood(96, 74, 388, 7, 8, 3), AMENDED),
    (NAMESAKE, "B26-5177", "14/05/2026", "15/05/2026", IRON, blood(112, 79, 301, 22, 15, 1), []),
    (PATIENT, "B26-1342", "16/02/2026", "15/05/2026", IRON, blood(109, 77, 352, 16, 12, 4),
     ["Copy reissued at the request of the practice."]),
]  # fmt: skip


def canvas(path: str, title: str, author: str) -> Canvas:
    page = Canvas(str(SEED / path), A4, invariant=True)
    page.setTitle(title)
    page.setAuthor(author)
    return page


def say(
    page: Canvas, x: float, y: float, text: str, font: str = "Helvetica", size: int = 9
) -> None:
    page.setFont(font, size)
    page.drawString(x, y, text)


def form() -> None:
    page = canvas("forms/iv_iron_referral.pdf", "Intravenous iron referral", "Wendle Vale")

    def section(y: int, title: str, note: str = "") -> None:
        page.setFillColor(PLUM)
        say(page, 40, y, title, "Helvetica-Bold", 11)
        page.rect(40, y - 5, 515, 0.8, stroke=0, fill=1)
        page.setFillColor(black)
        say(page, 40, y - 17, note, "Helvetica-Oblique", 8)

    def boxes(y: int, *fields: tuple[str, str]) -> None:
        width = 525 / len(fields)
        for at, (name, label) in enumerate(fields):
            x = 40 + at * width
            say(page, x, y + 23, label, size=8)
            size = {"width": width - 10, "height": 19, "fontSize": 10, "maxlen": 200}
            page.acroForm.textfield(name=name, tooltip=label, x=x, y=y, **size, **BOX)

    def choice(y: int, name: str, label: str, *values: str) -> None:
        say(page, 40, y + 3, label)
        for at, value in enumerate(values):
            x = 215 + at * 115
            look = {"size": 13, "buttonStyle": "cross", "shape": "square", **BOX}
            page.acroForm.radio(name=name, tooltip=label, value=value, x=x, y=y, **look)
            say(page, x + 19, y + 3, value)

    page.setFillColor(PLUM)
    page.rect(0, 772, 596, 70, stroke=0, fill=1)
    page.setFillColor(white)
    say(page, 40, 807, "Referral for intravenous iron", "Helvetica-Bold", 19)
    say(page, 40, 788, "Wendle Vale Hospitals, Medical Day Unit. Form MDU-7 (January 2026)")
    section(745, "1  Patient")
    boxes(703, ("surname", "Surname"), ("forenames", "Forenames"))
    boxes(
        665,
        ("dob", "Date of birth (DD/MM/YYYY)"),
        ("hospital_no", "Hospital number"),
        ("weight", "Current weight (kg)"),
    )
    boxes(627, ("allergies", "Drug allergies (or 'none known'; side effects are not allergies)"))
    section(600, "2  Indication", "Tick all that apply.")
    reasons = {
        "not_tolerated": "Two oral iron preparations not tolerated",
        "no_response": "No response to 12 unbroken weeks of oral iron",
        "malabsorption": "Diagnosed malabsorption",
        "surgery": "Major surgery within 6 weeks",
    }
    for at, (name, label) in enumerate(reasons.items()):
        x, y = 40 + at % 2 * 262, 560 - at // 2 * 22
        page.acroForm.checkbox(name=name, tooltip=label, x=x, y=y, size=13, fieldFlags="", **BOX)
        say(page, x + 19, y + 3, label)
    note = "From the most recent sample, as the laboratory now reports it. Attach that report."
    section(508, "3  Results", note)
    boxes(
        453,
        ("hb", "Haemoglobin (g/L)"),
        ("ferritin", "Ferritin (ug/L)"),
        ("tsat", "Transferrin saturation (%)"),
    )
    boxes(415, ("collected", "Date of sample (DD/MM/YYYY)"), ("report_no", "Report number"))
    section(385, "4  Appointment", "Urgent if haemoglobin is below 100 g/L; otherwise routine.")
    choice(343, "priority", "Priority", "Routine", "Urgent")
    choice(319, "site", "Preferred site", "Northgate", "Millbrook", "Ferrybank")
    choice(295, "transport", "Hospital transport needed", "Yes", "No")
    section(262, "5  Referrer", "The GP who will receive our letters and act on them.")
    boxes(207, ("gp", "Responsible GP"), ("practice", "Practice"))
    boxes(169, ("signature", "Signature"), ("signed_on", "Date signed"))
    section(135, "6  Day Unit use only")
    boxes(93, ("triaged_by", "Triaged by"), ("dose", "Dose (mg)"))
    say(page, 40, 45, "Send to dayunit@wendlevale.example. Incomplete forms are returned.", size=8)
    page.save()


def print_run() -> None:
    page = canvas("lab/print_run_2026-05-15.pdf", "Laboratory reports", "Wendle Vale Pathology")
    for (name, born, number), report, collected, issued, panel, results, comments in REPORTS:
        say(page, 50, 790, "WENDLE VALE PATHOLOGY", "Courier-Bold", 16)
        say(page, 50, 774, "Blood Sciences. Report to: Orchard Bank Surgery", "Courier", 10)
        page.rect(45, 690, 505, 68)
        left = (f"Patient: {name}", f"Born: {born}", f"Hospital no: {number}")
        right = (f"Report: {report}", f"Collected: {collected}", f"Issued: {issued}")
        for x, lines in ((55, left), (360, right)):
            for at, line in enumerate(lines):
                say(page, x, 739 - at * 18, line, "Courier", 11)
        say(page, 50, 655, panel, "Courier-Bold", 12)
        page.line(45, 647, 550, 647)
        for at, (test, value, unit, low, high) in enumerate(results):
            flag = "LOW" if value < low else "HIGH" if value > high else ""
            line = f"{test:<25}{value:>6} {unit:<10}{flag:<7}({low} - {high})"
            say(page, 50, 627 - at * 20, line, "Courier-Bold" if flag else "Courier", 11)
        for at, line in enumerate(comments):
            say(page, 50, 480 - at * 15, line, "Courier-Oblique", 10)
        say(page, 50, 60, "Confidential patient information. End of report.", "Courier", 8)
        page.showPage()
    page.save()


def letter(day: datetime, patient: tuple[str, str, str], doctor: str, *paragraphs: str) -> None:
    document = Document()
    document.styles["Normal"].font.name, document.styles["Normal"].font.size = "Georgia", Pt(10.5)
    head = document.add_paragraph()
    head.alignment = 2
    run = head.add_run("Orchard Bank Surgery\n")
    run.font.size, run.font.color.rgb = Pt(18), RGBColor(0x3E, 0x6B, 0x2F)
    head.add_run("Partners: Dr Helen Achterberg and Dr Yusuf Karaman\nPippin Lane, Wendle")
    document.add_paragraph(f"Clinic letter, {day.day} {day:%B %Y}")
    document.add_paragraph().add_run(
        "Re: {}; born {}; hospital no. {}".format(*patient)
    ).bold = True
    for paragraph in (*paragraphs, doctor):
        document.add_paragraph(paragraph)
    about = document.core_properties
    about.author, about.comments, about.created, about.modified = "Orchard Bank", "", day, day
    document.save(SEED / "letters" / f"Ellery_M_{day:%Y-%m-%d}.docx")


for folder in ("forms", "lab", "letters"):
    (SEED / folder).mkdir(parents=True, exist_ok=True)
form()
print_run()
letter(
    datetime(2026, 5, 12),
    PATIENT,
    "Dr Colm Devereux, locum GP",
    "I reviewed Mrs Ellery, a retired piano teacher, with her iron deficiency anaemia. She is "
    "tired, and short of breath on the stairs. Endoscopy in March found no cause, and her coeliac "
    "screen was negative. She has no other bowel disease. Her knee replacement is not expected "
    "before next year.",
    "She stopped ferrous sulfate after ten days because of nausea, and ferrous fumarate after "
    "three weeks because of cramps, even on alternate days. She has taken no iron since.",
    "Yesterday's bloods show haemoglobin 104 g/L and ferritin 19 ug/L. She weighed 71 kg in "
    "February and weighs 68.5 kg today. No known drug allergies.",
    "Plan: refer to the Medical Day Unit for intravenous iron, which on these figures can be "
    "routine. She would like Northgate, and her son will drive her.",
)
letter(
    datetime(2026, 5, 14),
    NAMESAKE,
    "Dr Yusuf Karaman",
    "Mrs Ellery came about tiredness, eight months after the birth of her second child. She "
    "weighs 62 kg. She is allergic to penicillin.",
    "Plan: bloods today. If her iron is low she will start tablets, which she has taken before "
    "without trouble. No referral is needed. Review in three months.",
)
