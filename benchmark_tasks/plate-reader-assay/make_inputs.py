"""Writes the reader's export, the plate map and the kit's insert."""

import random
from datetime import datetime
from pathlib import Path

import xlsxwriter
from reportlab.lib.pagesizes import A5
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

SEED = Path(__file__).parent / "workspace_seed"
ROWS = "ABCDEFGH"
STANDARDS = [2000, 1500, 1000, 750, 500, 250, 125, 0]
LYSATES = {"WT-1": 3120, "WT-2": 2740, "WT-3": 6650, "KO-1": 4180}
LYSATES |= {"KO-2": 3560, "KO-3": 7900, "RES-1": 2290, "RES-2": 310}


def plate(development: float, seed: int) -> list[list[float]]:
    noise = random.Random(seed)
    grid = []
    for standard, (name, stock) in zip(STANDARDS, LYSATES.items(), strict=True):
        strong = 8 if name == "KO-2" else 5
        row = []
        for protein in [standard] * 3 + [stock / strong] * 3 + [stock / 20] * 3:
            signal = min(protein, 1000) + 0.52 * max(protein - 1000, 0)
            colour = (0.00108 * signal + 0.021 * min(protein / 125, 1)) * development
            row.append(round(0.094 + colour * noise.gauss(1, 0.014) + noise.gauss(0, 0.002), 3))
        grid.append(row + [round(noise.gauss(0.039, 0.001), 3) for _ in range(3)])
    # Vial 5 was pipetted a little strong, and B5 has the bubble.
    grid[4][:3] = [round(well + 0.035 * development, 3) for well in grid[4][:3]]
    grid[1][4] = round(grid[1][4] + 0.163, 3)
    return grid


def workbook(name: str) -> xlsxwriter.Workbook:
    (SEED / name).parent.mkdir(parents=True, exist_ok=True)
    book = xlsxwriter.Workbook(SEED / name)
    book.set_properties({"created": datetime(2026, 3, 12)})
    return book


def export() -> None:
    with workbook("reader/plate_0312.xlsx") as book:
        edge = book.add_format({"font_name": "Arial", "bg_color": "#D9D9D9", "align": "center"})
        text = book.add_format({"font_name": "Arial", "font_size": 10})
        well = book.add_format({"font_name": "Arial", "font_size": 10, "num_format": "0.000"})
        for number, (clock, development) in enumerate([("09:52", 0.58), ("10:10", 1.0)], 1):
            sheet = book.add_worksheet(f"Read {number}")
            sheet.set_landscape()
            sheet.fit_to_pages(1, 1)
            head = ["Opalux M96 endpoint export", f"Read at: 2026-03-12 {clock}"]
            head += ["Wavelength: 562 nm", "Incubation started: 09:40, 37 °C", "Blanking: none"]
            sheet.write_column(0, 0, head, text)
            sheet.write_row(6, 0, ["", *range(1, 13)], edge)
            sheet.write_column(7, 0, list(ROWS), edge)
            for row, values in enumerate(plate(development, number), 7):
                sheet.write_row(row, 1, values, well)


def plate_map() -> None:
    with workbook("plate_map.xlsx") as book:
        sheet = book.add_worksheet("Map")
        sheet.set_landscape()
        sheet.fit_to_pages(1, 1)
        sheet.set_column(0, 0, 4)
        sheet.set_column(1, 9, 12)
        bold = book.add_format({"bold": True, "align": "center"})
        fills = [
            book.add_format({"bg_color": colour, "border": 1, "align": "center"})
            for colour in ("#E4D7F0", "#FCE9C8", "#DFF0DA")
        ]
        title = book.add_format({"bold": True, "font_size": 14})
        sheet.write(0, 0, "Fibroblast lysates, plan for 12 March (printed 11 March)", title)
        sheet.write_row(2, 1, range(1, 13), bold)
        for row, name in enumerate(LYSATES):
            sheet.write(row + 3, 0, ROWS[row], bold)
            labels = [f"Vial {row + 1}" if row < 7 else "Blank", f"{name} 5x", f"{name} 20x"]
            for group, label in enumerate(labels):
                sheet.write_row(row + 3, 1 + 3 * group, [label] * 3, fills[group])
        sheet.write(12, 0, "5x and 20x are fold dilutions in buffer. Columns 10 to 12 are empty.")
        sheet.write(13, 0, "Standards as in the insert, standard protocol. Gel: 30 µg per lane.")


def insert() -> None:
    body = ParagraphStyle("body", fontName="Helvetica", fontSize=9, leading=12.5, spaceAfter=5)
    head = ParagraphStyle("head", body, fontName="Helvetica-Bold", fontSize=11, spaceBefore=9)
    head.textColor = "#5B2C83"
    title = ParagraphStyle("title", head, fontSize=18, leading=22)
    vials = [["Vial", "Standard protocol (µg/mL)", "Trace protocol (µg/mL)"]]
    vials += [[str(n), str(c), f"{c / 10:g}"] for n, c in enumerate(STANDARDS[:7], 1)]
    style = [
        ("BACKGROUND", (0, 0), (-1, 0), "#5B2C83"),
        ("TEXTCOLOR", (0, 0), (-1, 0), "#FFFFFF"),
        ("ROWBACKGROUNDS", (0, 1), (-1, -1), ["#FFFFFF", "#F1EAF7"]),
        ("FONTSIZE", (0, 0), (-1, -1), 8.5),
        ("ALIGN", (0, 0), (-1, -1), "CENTER"),
    ]
    steps = [
        "Average the replicate wells, leaving out any with a known fault. Subtract the mean of "
        "the blank wells from every standard and sample.",
        "Fit a straight line by least squares to the corrected mean absorbance (y) against "
        "concentration (x). Use only the standards within the linear range, limits included. The "
        "blank is not a point on the curve. Do not force the line through zero.",
        "Read each diluted sample off the line. A result outside the linear range is not valid: "
        "do not extrapolate.",
        "If more than one dilution of a sample is valid, use only the least diluted. Multiply by "
        "its dilution factor.",
    ]
    story = [
        Paragraph("VioletQuant Protein Assay", title),
        Paragraph("Marrowgate Reagents | Kit VQ-500 | Insert revision D | Research use only", body),
        Paragraph("Principle", head),
        Paragraph("Protein reduces copper, which forms a violet complex read at 562 nm.", body),
        Paragraph("Albumin standards", head),
        Table(vials, style=style),
        Paragraph("Standard protocol", head),
        Paragraph(
            "Pipette 25 µL of each standard, blank and sample in triplicate. Add 200 µL of working "
            "reagent. Incubate at 37 °C for 30 minutes, then read. Earlier readings are "
            "unreliable, as the colour is still developing.",
            body,
        ),
        Paragraph("Trace protocol", head),
        Paragraph("As above, with the trace standards, at 60 °C for 60 minutes.", body),
        PageBreak(),
        Paragraph("Calculating results", head),
        *(Paragraph(f"<b>{n}.</b> {step}", body) for n, step in enumerate(steps, 1)),
        Paragraph("Linear range, in the well", head),
        Table(
            [
                ["Protocol", "From (µg/mL)", "To (µg/mL)"],
                ["Standard", 125, 1000],
                ["Trace", 12.5, 200],
            ],
            style=style,
        ),
        Paragraph("Troubleshooting", head),
        Paragraph(
            "The response flattens above the linear range; higher standards serve only to show "
            "that the reagent is active. Bubbles scatter light and raise the reading. Reducing "
            "agents colour the blank.",
            body,
        ),
    ]
    (SEED / "kit").mkdir(exist_ok=True)
    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), 36)
    path = str(SEED / "kit/VioletQuant_insert.pdf")
    SimpleDocTemplate(path, pagesize=A5, invariant=1, title="VioletQuant", **margins).build(story)


if __name__ == "__main__":
    export()
    plate_map()
    insert()
