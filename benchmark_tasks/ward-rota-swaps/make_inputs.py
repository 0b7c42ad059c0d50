"""Write the rota, the two issues of the procedure and the mailbox."""

from datetime import UTC, date, datetime, time, timedelta
from email.message import EmailMessage
from pathlib import Path

from docx import Document
from docx.shared import Pt, RGBColor
from openpyxl import Workbook
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

SEED = Path(__file__).parent / "workspace_seed"
STAMP = datetime(2026, 2, 9, 9)
TEAL = "1F5F5B"
STAFF = [
    ("Amara Oyelaran", "RN", "E E L O O E E O O E E L L O"),
    ("Tomasz Wrobel", "RN", "L L O E E O O E E L O O E L"),
    ("Bethan Pryce", "RN", "O O E L L L O L L O O E E E"),
    ("Samuel Adeyemi", "RN", "N N N O O O L L O O L L O O"),
    ("Samantha Reid", "RN", "O O O N N N N O O O E E O O"),
    ("Ilse Vandermolen", "RN", "E L L O O O O N N N N O O O"),
    ("Devraj Nair", "RN", "AL AL AL AL AL O O O E E O N N N"),
    ("Gwen Tolliver", "HCA", "E E E L L O O E E O O L L L"),
    ("Marcus Okonjo", "HCA", "L L O O E E E O O L L O E E"),
    ("Noor Haddad", "HCA", "O O E E O L L L L O E E O O"),
]
SHIFTS = [
    ("E", "Early", time(7), time(15), 7.5, "FFF2CC"),
    ("L", "Late", time(13, 30), time(21, 30), 7.5, "D9EAD3"),
    ("N", "Night", time(21), time(7, 30), 10, "C9D4F0"),
    ("AL", "Annual leave", None, None, 7.5, "F4D6E4"),
    ("O", "Off", None, None, 0, "F5F5F5"),
]
# File, day and hour in February, sender, copy, subject, body.
MAIL = [
    ("lates-first-week", 11, 8, "Amara Oyelaran", "Tomasz Wrobel", "Lates in the first week",
     "Dear Philippa,\n\nTomasz has agreed to swap with me on Monday 2 March and Tuesday 3 March,\n"
     "so that I can get to my evening class.\n\nAmara"),
    ("swap-with-bethan", 16, 15, "Tomasz Wrobel", "Bethan Pryce", "Swap with Bethan",
     "Hi Philippa,\n\nHope it's sunny. Bethan will do my late on Wednesday 11 March (parents'\n"
     "evening) and I'll do her early on Friday 13 March. She's agreed.\n\nTomasz"),
    ("friday-saturday", 17, 10, "Gwen Tolliver", "Noor Haddad", "Friday/Saturday",
     "Philippa, Noor's happy to take my late on Friday 6 March if I take hers on\n"
     "Saturday 7 March. I've got tickets for something! OK with you?\n\nGwen x"),
    ("sunday", 18, 7, "Samuel Adeyemi", "Amara Oyelaran", "Sunday",
     "Morning,\n\nAmara and I would like to trade on Sunday 8 March: me on the early, her on the\n"
     "late. It's my nephew's birthday tea.\n\nSam"),
    ("rota-request", 18, 21, "Marcus Okonjo", "Noor Haddad", "Rota request",
     "Hello Philippa\n\nNoor has said yes to covering my early on Saturday 14 March, and I would\n"
     "work her late on Monday 9 March in return.\n\nThanks, Marcus"),
    ("a-favour", 19, 13, "Samantha Reid", "Bethan Pryce", "A favour",
     "Hi Philippa,\n\nMy driving test has finally come through. Bethan says she'll do my early on\n"
     "Thursday 12 March, and I'll do hers on Sunday 15 March. Fingers crossed!\n\nSam"),
    ("tunics", 19, 16, "Linen Room", "", "Tunic order",
     "The spring order for tunics closes on Friday 6 March. Please send us sizes for any\n"
     "new starters on Heron.\n\nLinen Room"),
    ("re-rota-request", 20, 6, "Marcus Okonjo", "Noor Haddad", "Re: Rota request",
     "Sorry, I had the match on the wrong day. It's my early on Sunday 15 March that Noor is\n"
     "covering, and I work the Saturday as normal. Monday 9 March is as I said. Noor's fine\n"
     "with it.\n\nMarcus"),
    ("nights", 20, 23, "Ilse Vandermolen", "Devraj Nair", "Nights",
     "Dear Philippa,\n\nDevraj and I have agreed he takes my night on Thursday 12 March and I\n"
     "take his on Sunday 15 March, if you have no objection.\n\nKind regards,\nIlse"),
    ("manual-handling", 22, 18, "Noor Haddad", "Gwen Tolliver", "Manual handling certificate",
     "Hi Philippa,\n\nI passed the refresher, and the certificate is in your tray.\n\n"
     "Also, I have to call off what I'd arranged with Gwen, as I've no childcare that evening\n"
     "after all. She knows. The one with Marcus is still fine.\n\nNoor"),
]  # fmt: skip


def fill(colour: str) -> PatternFill:
    return PatternFill("solid", start_color=colour, end_color=colour)


def dress(sheet: Worksheet, area: str, *, head: bool = False, left: str = "A") -> None:
    line = Side("thin", color="B7C4C3")
    for row in sheet[area]:
        sheet.row_dimensions[row[0].row].height = 21
        for cell in row:
            cell.font = Font(name="Arial", size=10, bold=head, color="FFFFFF" if head else "222222")
            cell.border = Border(line, line, line, line)
            cell.alignment = Alignment("left" if cell.column_letter in left else "center", "center")
            if head:
                cell.fill = fill(TEAL)


def grid(sheet: Worksheet) -> None:
    sheet["A1"] = "Heron Ward: duty rota, 2 to 15 March 2026"
    sheet["A1"].font = Font(name="Arial", size=15, bold=True, color=TEAL)
    sheet.merge_cells("A1:Q1")
    sheet["A2"] = "Saltmarsh Community Hospital. Ward manager: Philippa Garside."
    days = [date(2026, 3, 2) + timedelta(n) for n in range(14)]
    sheet.append([None, None, *(f"{day:%a}" for day in days)])
    sheet.append(["Name", "Role", *days, "Hours"])
    for row, (name, role, codes) in enumerate(STAFF, 5):
        hours = (f"COUNTIF(C{row}:P{row},Shifts!$A${n})*Shifts!$E${n}" for n in range(2, 6))
        sheet.append([name, role, *codes.split(), "=" + "+".join(hours)])
    columns = "CDEFGHIJKLMNOP"
    for row, (code, label, *_) in enumerate(SHIFTS[:3], 16):
        sheet[f"A{row}"] = f"RNs on {label.lower()}"
        for at in columns:
            sheet[f"{at}{row}"] = f'=COUNTIFS($B$5:$B$14,"RN",{at}5:{at}14,"{code}")'
    dress(sheet, "A3:Q4", head=True)
    dress(sheet, "A5:Q14")
    dress(sheet, "A16:P18")
    for at in columns:
        sheet[f"{at}4"].number_format = "d mmm"
        sheet.column_dimensions[at].width = 7.5
    sheet.column_dimensions["A"].width = 21
    for code, *_, colour in SHIFTS:
        rule = CellIsRule("equal", [f'"{code}"'], fill=fill(colour))
        sheet.conditional_formatting.add("C5:P14", rule)
    sheet.add_data_validation(DataValidation("list", '"E,L,N,AL,O"', sqref="C5:P14"))
    sheet.freeze_panes = "C5"


def rota() -> None:
    book = Workbook()
    book.active.title = "Rota"
    grid(book["Rota"])
    shifts = book.create_sheet("Shifts")
    shifts.append(["Code", "Shift", "Starts", "Ends", "Paid hours"])
    for row, shift in enumerate(SHIFTS, 2):
        shifts.append(shift[:5])
        shifts[f"C{row}"].number_format = shifts[f"D{row}"].number_format = "hh:mm"
    dress(shifts, "A1:E1", head=True)
    dress(shifts, "A2:E6")
    log = book.create_sheet("Swap log")
    log.append(["Received", "Requested by", "With", "Dates", "Outcome", "Note"])
    first = [date(2026, 2, 11), "Amara Oyelaran", "Tomasz Wrobel", "2 and 3 March", "Approved"]
    log.append([*first, "On the rota. PG"])
    dress(log, "A1:F1", head=True, left="ABCDEF")
    dress(log, "A2:F14", left="ABCDEF")
    for row in range(2, 15):
        log[f"A{row}"].number_format = "d mmm yyyy"
    log.add_data_validation(DataValidation("list", '"Approved,Refused,Withdrawn"', sqref="E2:E14"))
    for sheet, widths in ((shifts, (8, 16, 10, 10, 13)), (log, (13, 20, 20, 18, 13, 62))):
        for at, width in zip("ABCDEF", widths, strict=False):
            sheet.column_dimensions[at].width = width
    for sheet in book:
        sheet.sheet_view.showGridLines = False
        sheet.page_setup.orientation = "landscape"
        sheet.sheet_properties.pageSetUpPr.fitToPage = True
    book.properties.creator, book.properties.created = "Heron Ward", STAMP
    book.save(SEED / "heron_rota_march.xlsx")


def procedure(name: str, issue: str, rest: int) -> None:
    document = Document()
    document.styles["Normal"].font.name, document.styles["Normal"].font.size = "Arial", Pt(10)
    for style in ("Heading 1", "Heading 2"):
        document.styles[style].font.color.rgb = RGBColor.from_string(TEAL)
    document.sections[0].header.paragraphs[0].text = "Saltmarsh Community Hospital | Nursing"
    document.add_heading("Swapping shifts on the inpatient wards", 1)
    document.add_paragraph().add_run(issue).italic = True
    parts = {
        "Asking": [
            "In a swap, two people with the same role exchange whatever the rota gives them on "
            "each date named, days off included. One of them mails the ward manager and copies "
            "in the other.",
            "Until the rota is posted, either of them may correct or withdraw the request.",
        ],
        "Deciding": [
            "Take requests in the order in which they first arrived. Judge each against the rota "
            "as it stands after the swaps already approved.",
            f"Both people must be left with at least {rest} hours of rest between the end of one "
            "shift and the start of the next. The times are on the rota's Shifts sheet. Staff "
            "cannot waive this.",
            "Every shift must keep at least one registered nurse (RN).",
            "Approve a swap that meets these rules. If any part of it does not, refuse all of it.",
        ],
        "Recording": [
            "Give each request one line in the swap log, with full names and the outcome: "
            "Approved, Refused or Withdrawn. A correction is not a new request.",
            "A refusal goes in writing to the person who asked. If the reason is rest, name the "
            "person who would be short of it, the shifts concerned, the hours of rest that they "
            "would get, and the minimum.",
        ],
    }
    for heading, rules in parts.items():
        document.add_heading(heading, 2)
        for rule in rules:
            document.add_paragraph(rule, "List Number")
    about = document.core_properties
    about.author, about.comments, about.created, about.modified = "Nursing", "", STAMP, STAMP
    document.save(SEED / "procedures" / name)


def address(name: str) -> str:
    return f"{name} <{name.lower().replace(' ', '.')}@example.com>"


def mailbox() -> None:
    for name, day, hour, sender, copy, subject, body in MAIL:
        message = EmailMessage()
        message["From"], message["To"] = address(sender), address("Philippa Garside")
        if copy:
            message["Cc"] = address(copy)
        message["Subject"] = subject
        message["Date"] = datetime(2026, 2, day, hour, day * hour % 60, tzinfo=UTC)
        message["Message-ID"] = f"<heron-{day}-{hour}@example.com>"
        message.set_content(body, cte="quoted-printable")
        (SEED / "inbox" / f"{name}.eml").write_bytes(message.as_bytes())


for folder in ("inbox", "procedures"):
    (SEED / folder).mkdir(parents=True, exist_ok=True)
rota()
procedure("shift_swaps_final.docx", "Issue 3, in force from 1 April 2023.", 9)
procedure("NP-14_shift_swaps.docx", "Issue 4, in force from 5 January 2026. Replaces issue 3.", 11)
mailbox()
