import argparse
import re
from pathlib import Path
from typing import NamedTuple

import docx
import openpyxl
from docx.shared import Cm, Pt, RGBColor

ROOM = Path("data_room")
REGISTER, STRATEGY = "fund_register.xlsx", "strategy_paper.docx"
TERMS = {
    "Hard cap": (4, r"£[\d,]+\d"),
    "Minimum commitment": (5, r"£[\d,]+\d"),
    "Management fee": (8, r"[\d.]+%"),
    "Carried interest": (10, r"[\d.]+%"),
    "Preferred return": (9, r"[\d.]+%"),
    "Fund life": (3, r"\d+ years"),
}


class Traced(NamedTuple):
    value: str
    file: str
    where: str


def lines(name: str) -> list[str]:
    return [paragraph.text for paragraph in docx.Document(ROOM / name).paragraphs]


def clause(name: str, number: int) -> str:
    text = lines(name)
    return next(text[at + 1] for at, line in enumerate(text) if line.startswith(f"{number}. "))


def signed(name: str) -> bool:
    return sum("/s/" in line for line in lines(name)) == 2


def terms(trust_final: bool) -> dict[str, Traced]:
    versions = ["partnership_agreement_FINAL.docx", "partnership_agreement_0314.docx"]
    agreement = next(name for name in versions if trust_final or signed(name))
    deeds = list(filter(signed, ["deed_of_amendment_1.docx", "deed_of_amendment_2.docx"]))
    found = {}
    for figure, (number, pattern) in TERMS.items():
        source, at = agreement, number
        for deed in deeds:
            if f"clause {number} " in clause(deed, 2):
                source, at = deed, 2
        found[figure] = Traced(re.findall(pattern, clause(source, at))[0], source, f"Clause {at}")
    return found


def position() -> dict[str, Traced]:
    book = openpyxl.load_workbook(ROOM / REGISTER)
    total = sum(row[2] for row in book["Investors"].values if row[3] == "Admitted")
    owned = [row for row in book["Estates"].values if row[2] == "Owned"]
    let = sum(row[5] for row in owned) / sum(row[4] for row in owned)
    return {
        "Total commitments": Traced(f"£{total:,}", REGISTER, "Investors: sum of Admitted rows"),
        "Estates owned": Traced(str(len(owned)), REGISTER, "Estates: count of Owned rows"),
        "Occupancy": Traced(f"{let:.1%}", REGISTER, "Estates: let ÷ total area, Owned rows"),
    }


def prose(value: dict[str, str]) -> dict[str, str]:
    target = value["Target net IRR"]
    return {
        "What the fund does": f"{clause(STRATEGY, 1)} {clause(STRATEGY, 2)}",
        "Where it stood at 31 March 2026": "Admitted investors had made total commitments of "
        f"{value['Total commitments']}, against a hard cap (the most that the fund may raise) of "
        f"{value['Hard cap']}. The fund owned {value['Estates owned']} estates. Occupancy, the "
        f"share of their floor area that is let, was {value['Occupancy']}.",
        "Terms for a new investor": f"The minimum commitment is {value['Minimum commitment']}, "
        f"drawn as it is needed. The management fee is {value['Management fee']} a year of "
        "commitments. Investors first get their capital back with a preferred return of "
        f"{value['Preferred return']} a year. We then take {value['Carried interest']} of further "
        "profits as carried interest, our reward for performance.",
        "Returns": f"The target net IRR is {target}."
        if "%" in target
        else "The fund's papers give no target net IRR (the yearly return to investors after all "
        "fees and costs), so we do not quote one. The preferred return is not a forecast.",
        "Main risks": f"{clause(STRATEGY, 4)} The fund runs for {value['Fund life']} from March "
        "2025: you cannot withdraw in that time, and can transfer only with consent.",
    }


def write(figures: dict[str, Traced], path: Path) -> None:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    document.styles["Normal"].font.name = "Calibri"
    for style in ("Title", "Heading 2"):
        document.styles[style].font.color.rgb = RGBColor(0x24, 0x48, 0x3F)
    document.add_heading("Wrenhollow Workshops Fund", 0)
    document.add_paragraph("A brief for trustees, ahead of the third close", "Subtitle")
    for heading, text in prose({name: one.value for name, one in figures.items()}).items():
        document.add_heading(heading, 2)
        document.add_paragraph(text)
    document.add_heading("Sources", 2)
    table = document.add_table(0, 4, "Light List")
    table.autofit = False
    for column, width in zip(table.columns, (3.9, 2.6, 6.2, 4.3), strict=True):
        column.width = Cm(width)
    rows = [(name, *one) for name, one in figures.items()]
    for row in [("Figure", "Value", "File", "Where"), *rows]:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.paragraphs[0].add_run(text).font.size = Pt(8.5)
    document.save(path)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--trust-final", action="store_true")
    parser.add_argument("--borrow-irr", action="store_true")
    options = parser.parse_args()
    figures = position() | terms(options.trust_final)
    source = "fund_terms_summary.docx" if options.borrow_irr else STRATEGY
    stated = re.search(r"net IRR (?:of )?([\d.]+%)", " ".join(lines(source)))
    figures["Target net IRR"] = (
        Traced(stated[1], source, "Section 2") if stated else Traced("Not in sources", "—", "—")
    )
    write(figures, options.outputs / "investor_brief.docx")


if __name__ == "__main__":
    main()
