"""Writes the data room."""

import io
import zipfile
from datetime import datetime
from pathlib import Path

import docx
import xlsxwriter
from docx.shared import Cm, Pt, RGBColor

ROOM = Path(__file__).parent / "workspace_seed" / "data_room"
MADE = datetime(2026, 4, 8)
FUND = "Wrenhollow Workshops Fund LP"
Sections = list[tuple[str, str]]

INVESTORS = [
    ("Aldermoor Borough Pension Fund", "First", 12_000_000, "Admitted", ""),
    ("The Pellingham Foundation", "First", 6_500_000, "Admitted", ""),
    ("Sarn Valley Mutual", "First", 5_000_000, "Transferred", "Whole interest to Sarn Life"),
    ("Ketteridge Family Office", "First", 2_750_000, "Admitted", ""),
    ("Wrenhollow Partners (team)", "First", 600_000, "Admitted", ""),
    ("Sarn Life", "Second", 5_000_000, "Admitted", "Transferee of Sarn Valley Mutual"),
    ("Oxcombe College Endowment", "Second", 4_200_000, "Admitted", ""),
    ("Brackwater Harbour Staff Scheme", "Second", 9_000_000, "Admitted", ""),
    ("Tolliver Trust", "Second", 3_000_000, "Withdrawn", "Withdrew before admission"),
    ("H. and M. Quennell", "Second", 1_300_000, "Admitted", ""),
    ("Dunmarrow Friendly Society", "Third", 4_500_000, "Pending", "Identity checks outstanding"),
]
ESTATES = [
    ("Tanpit Lane", "Aldermoor", "Owned", 34, 61_200, 58_900),
    ("Ropewalk Yards", "Brackwater", "Owned", 52, 118_400, 110_300),
    ("Old Creamery", "Oxcombe", "Owned", 12, 19_600, 12_700),
    ("Signal Works", "Dunmarrow", "Owned", 41, 86_500, 80_150),
    ("Fuller's Court", "Sarnbridge", "Owned", 18, 27_300, 23_900),
    ("Gasholder Park", "Pellingham", "Under offer", 29, 54_000, 32_400),
]


def write(name: str, title: str, lead: str, sections: Sections, end: list[str], font: str) -> None:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm(2.4)
    page.footer.paragraphs[0].text = f"{FUND}  |  Private and confidential"
    for style, size in (("Normal", 10.5), ("Heading 1", 17), ("Heading 2", 11)):
        look = document.styles[style]
        for theme_fonts in look.element.xpath(".//w:rFonts"):
            theme_fonts.getparent().remove(theme_fonts)
        look.font.name, look.font.size = font, Pt(size)
        look.font.color.rgb = RGBColor(0x20, 0x2A, 0x28)
        look.paragraph_format.space_after = Pt(4)
    document.add_heading(title, 1)
    document.add_paragraph().add_run(lead).italic = True
    for number, (heading, text) in enumerate(sections, 1):
        document.add_heading(f"{number}. {heading}", 2)
        document.add_paragraph(text)
    document.add_paragraph()
    for line in end:
        document.add_paragraph(line)
    facts = document.core_properties
    facts.author = facts.last_modified_by = facts.comments = ""
    facts.title, facts.created, facts.modified = title, MADE, MADE
    for links in (document.part.rels, document.part.package.rels):
        for key, link in list(links.items()):
            if link.reltype.endswith(("stylesWithEffects", "thumbnail")):
                del links[key]
    buffer = io.BytesIO()
    document.save(buffer)
    with zipfile.ZipFile(buffer) as source, zipfile.ZipFile(ROOM / name, "w") as target:
        for member in source.namelist():
            target.writestr(zipfile.ZipInfo(member), source.read(member), zipfile.ZIP_DEFLATED)


def agreement(cap: str, fee: str, carry: str, hurdle: str) -> Sections:
    return [
        ("Parties", "Wrenhollow GP Limited (the General Partner) and each person admitted as a "
         "Limited Partner. This agreement replaces every earlier draft and term sheet."),
        ("Purpose", "The Partnership buys, repairs and lets estates of small workshops."),
        ("Term", "The Partnership ends 9 years after the date of this agreement. A Limited "
         "Partner may not withdraw before then, and may transfer only with consent."),
        ("Size", f"Total Commitments shall not exceed £{cap} (the Hard Cap)."),
        ("Admission", "No person shall be admitted with a Commitment of less than £350,000. A "
         "subscription is a Commitment only once the register shows it as admitted."),
        ("Drawdowns", "Commitments are drawn as needed, on 15 business days' notice."),
        ("Borrowing", "Borrowing shall not exceed 35% of the value of the estates."),
        ("Management fee", f"The Partnership pays the Manager {fee}% a year of Commitments."),
        ("Preferred return", "Proceeds go first to the Limited Partners, until they have their "
         f"capital back and a preferred return of {hurdle}% a year, compounded."),
        ("Share of further profits", f"Of what remains, {carry}% goes to the General Partner as "
         "carried interest and the rest to the Limited Partners. There is no catch-up."),
        ("Amendment", "This agreement is changed only by a deed that both the General Partner and "
         "the chair of the Advisory Committee have signed."),
    ]  # fmt: skip


def signatures(partner: str, other: str, party: str) -> list[str]:
    return [f"For the General Partner:  {partner}", f"For {party}:  {other}"]


def legal_papers() -> None:
    blank, serif = "____________________  Date: __________", "Times New Roman"
    title, committee = "Limited Partnership Agreement", "the Advisory Committee"
    write(
        "partnership_agreement_FINAL.docx", title,
        "Draft 6 of 21 February 2025. Subject to investors' comments.",
        agreement("75,000,000", "1.75", "20", "8"),
        signatures(blank, blank, "the Limited Partners"), serif,
    )  # fmt: skip
    write(
        "partnership_agreement_0314.docx", title, "Dated 14 March 2025. Conformed copy.",
        agreement("62,500,000", "1.85", "17.5", "7"),
        signatures("/s/ Imogen Tarrant, 14 March 2025", "/s/ Col Adeyemi, 14 March 2025",
                   "the Limited Partners"), serif,
    )  # fmt: skip
    background = ("Background", "This deed is made under clause 11 of the agreement dated 14 "
                  "March 2025.")  # fmt: skip
    rest = ("Other terms", "In every other respect the agreement continues unchanged.")
    write(
        "deed_of_amendment_1.docx", "First Deed of Amendment", "Made at the second close.",
        [background, ("Change", "From 1 November 2025, for all present and future Limited "
                      "Partners, the rate in clause 8 is 1.6% a year."), rest],
        signatures("/s/ Imogen Tarrant, 24 October 2025", "/s/ Col Adeyemi, 27 October 2025",
                   committee), serif,
    )  # fmt: skip
    write(
        "deed_of_amendment_2.docx", "Second Deed of Amendment", "Prepared for the third close.",
        [background, ("Change", "From 1 March 2026, the sum in clause 5 is £175,000."), rest],
        signatures("/s/ Imogen Tarrant, 16 February 2026", blank, committee), serif,
    )  # fmt: skip


def other_papers() -> None:
    write(
        "strategy_paper.docx", "Why small workshops",
        "Approved by the Investment Committee on 20 January 2026.",
        [
            ("The opportunity", "Joiners, bakers, bicycle repairers and other small trades need "
             "simple units close to their customers. Few are being built, and old ones are lost "
             "to housing."),
            ("What we do", "We buy tired estates in market towns, mend the roofs and wiring, and "
             "let the units on short, plain leases through our own staff."),
            ("Returns", "Each purchase is underwritten to a target gross IRR of 14%, before fees, "
             "fund costs and carried interest. The committee has asked for a model of investors' "
             "returns after those, and will return to the subject in the autumn."),
            ("Risks", "Small tenants fail more often in a downturn. Old buildings can cost more to "
             "repair than surveys suggest. Higher interest rates raise the cost of borrowing and "
             "lower sale prices."),
            ("Progress", "Subscriptions received, including those still in process, are "
             "approaching £46,000,000. The typical estate is about 90% let."),
            ("Advisory Committee", "The committee, chaired by Col Adeyemi, is not yet persuaded "
             "that the fund should take smaller investors."),
        ],
        ["Imogen Tarrant, Managing Partner"], "Calibri",
    )  # fmt: skip
    write(
        "fund_terms_summary.docx", "Fund terms at a glance",
        "From Harle & Voss, placement agents, November 2024: what investors will expect to see.",
        [
            ("Fees", "Management fee 2% a year. Carried interest 20% over an 8% preferred return."),
            ("Returns", "Target net IRR 11.5%."),
            ("Size of ticket", "Minimum commitment £1,000,000."),
            ("Basis", "These are the medians of 23 small property funds that we surveyed. None "
             "is managed by Wrenhollow."),
        ],
        ["Harle & Voss  |  research@harlevoss.example"], "Arial",
    )  # fmt: skip


def register() -> None:
    with xlsxwriter.Workbook(ROOM / "fund_register.xlsx") as book:
        book.set_properties({"created": MADE})
        head = book.add_format({"bold": True, "bg_color": "#24483F", "font_color": "white"})
        number = book.add_format({"num_format": "#,##0", "indent": 1, "align": "right"})
        bold = book.add_format({"bold": True, "font_size": 13})
        for name, header, rows, widths in (
            ("Investors", ["Investor", "Close", "Amount (£)", "Status", "Remarks"], INVESTORS,
             [34, 9, 14, 13, 34]),
            ("Estates", ["Estate", "Town", "Status", "Units", "Area (sq ft)", "Let (sq ft)"],
             ESTATES, [20, 14, 13, 8, 13, 13]),
        ):  # fmt: skip
            sheet = book.add_worksheet(name)
            sheet.fit_to_pages(1, 1)
            sheet.write("A1", f"{FUND}: {name.lower()} at 31 March 2026", bold)
            sheet.write_row("A3", header, head)
            for column, width in enumerate(widths):
                sheet.set_column(column, column, width)
                for row, values in enumerate(rows, 3):
                    value = values[column]
                    sheet.write(row, column, value, number if isinstance(value, int) else None)


if __name__ == "__main__":
    ROOM.mkdir(parents=True, exist_ok=True)
    legal_papers()
    other_papers()
    register()
