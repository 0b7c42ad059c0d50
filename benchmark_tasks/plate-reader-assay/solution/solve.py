import argparse
import json
import re
from pathlib import Path

from openpyxl import Workbook, load_workbook
from openpyxl.chart import Reference, ScatterChart, Series
from openpyxl.chart.trendline import Trendline
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.worksheet.worksheet import Worksheet
from pypdf import PdfReader


def dress(sheet: Worksheet, widths: list[int], formats: dict[str, str]) -> None:
    for cell, width in zip(sheet[1], widths, strict=False):
        cell.font = Font(bold=True, color="FFFFFF")
        cell.fill = PatternFill("solid", fgColor="5B2C83")
        cell.alignment = Alignment(horizontal="center", vertical="center", wrap_text=True)
        sheet.column_dimensions[cell.column_letter].width = width
    sheet.row_dimensions[1].height = 32
    for area, code in formats.items():
        for row in sheet[area]:
            for cell in row:
                cell.number_format = code
                cell.alignment = Alignment(horizontal="center")
    sheet.page_setup.orientation = "landscape"
    sheet.sheet_properties.pageSetUpPr.fitToPage = True


def bench_notes() -> tuple[str, str, int, int]:
    """The bubbled well, the misdiluted lysate, its factor, and the µg for a lane."""
    chat = json.loads(Path("session_chat_history.json").read_text("utf-8"))
    said = " ".join(turn["content"] for turn in chat if turn["role"] == "user")
    return (
        re.findall(r"bubble in ([A-H]\d+)", said)[-1],
        re.findall(r"it was (KO-\d)", said)[-1],
        int(re.findall(r"so it's (\d+)x", said)[-1]),
        int(re.findall(r"(\d+) µg a lane", said)[-1]),
    )


def add_curve(sheet: Worksheet, insert: str, all_standards: bool) -> None:
    vials = re.findall(r"^([1-7])\s+(\d{3,4})\s+[\d.]+$", insert, re.M)
    low, high = map(int, re.findall(r"Standard\s+(\d+)\s+(\d+)", insert)[0])
    sheet.append(["Standard", "Protein (µg/mL)", "Mean A562", "Less blank", "In the fit"])
    fitted = []
    for row, (vial, protein) in enumerate(vials, 2):
        used = all_standards or low <= int(protein) <= high
        fitted += [row] * used
        mean = f"=AVERAGE(Raw!B{row}:D{row})"
        sheet.append(
            [f"Vial {vial}", int(protein), mean, f"=C{row}-$B$10", "yes" if used else "no"]
        )
    first, last = fitted[0], fitted[-1]
    points = f"(D{first}:D{last},B{first}:B{last})"
    sheet.append([])
    sheet.append(["Blank", "=AVERAGE(Raw!B9:D9)"])
    for label, function in (("Slope", "SLOPE"), ("Intercept", "INTERCEPT"), ("R²", "RSQ")):
        sheet.append([label, f"={function}{points}"])
    sheet.append(["Linear from (µg/mL)", low])
    sheet.append(["Linear to (µg/mL)", high])
    formats = {"B2:B15": "0", "C2:E8": "0.000", "B10:B13": "0.000000"}
    dress(sheet, [21, 12, 12, 12, 10], formats)
    x, y = (Reference(sheet, column, first, column, last) for column in (2, 4))
    series = Series(y, x)
    series.marker.symbol, series.marker.size = "circle", 8
    series.marker.graphicalProperties.solidFill = "5B2C83"
    series.graphicalProperties.solidFill = "5B2C83"
    series.graphicalProperties.line.noFill = True
    series.trendline = Trendline(trendlineType="linear", dispEq=False, dispRSqr=False)
    chart = ScatterChart()
    chart.series.append(series)
    chart.title, chart.legend, chart.height = "Albumin standard curve", None, 9
    chart.x_axis.title, chart.y_axis.title = "Protein (µg/mL)", "A562 less blank"
    chart.x_axis.delete = chart.y_axis.delete = False
    sheet.add_chart(chart, "G1")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--skip-chat", action="store_true")
    parser.add_argument("--all-standards", action="store_true")
    parser.add_argument("--read", default="Read 2")
    args = parser.parse_args()
    bubble, misdiluted, factor, lane = ("", "", 0, 30) if args.skip_chat else bench_notes()
    insert = "\n".join(
        page.extract_text() for page in PdfReader("kit/VioletQuant_insert.pdf").pages
    )
    layout = load_workbook("plate_map.xlsx")["Map"]
    book = Workbook()
    results = book.active
    results.title = "Results"
    curve, samples, raw = map(book.create_sheet, ("Curve", "Dilutions", "Raw"))
    for values in load_workbook("reader/plate_0312.xlsx")[args.read].iter_rows(7, values_only=True):
        raw.append(values)
    raw["A1"], raw["A11"] = "A562", "From plate_0312.xlsx, Read 2 (30 minutes)."
    dress(raw, [8] * 13, {"A2:M9": "0.000"})
    add_curve(curve, insert, args.all_standards)
    samples.append(["Sample", "Dilution", "Less blank", "In well (µg/mL)", "In range", "Wells"])
    results.append(["Sample", "Concentration (mg/mL)", "Load (µL)", "Dilution used", "Note"])
    for index, letter in enumerate("ABCDEFGH"):
        row, notes = index + 2, []
        for start in (4, 7):
            name, planned = layout.cell(index + 4, start + 1).value.split()
            fold = int(planned.removesuffix("x"))
            if name == misdiluted and start == 4:
                notes.append(f"The {planned} wells were really {factor}x.")
                fold = factor
            wells = [n for n in range(start, start + 3) if f"{letter}{n}" != bubble]
            notes += [f"Well {bubble} left out (bubble)."] * (len(wells) < 3)
            cells = ",".join(f"Raw!{raw.cell(row, n + 1).coordinate}" for n in wells)
            at = samples.max_row + 1
            samples.append(
                [
                    name,
                    fold,
                    f"=AVERAGE({cells})-Curve!$B$10",
                    f"=(C{at}-Curve!$B$12)/Curve!$B$11",
                    f'=IF(AND(D{at}>=Curve!$B$14,D{at}<=Curve!$B$15),"yes","no")',
                    ", ".join(f"{letter}{n}" for n in wells),
                ]
            )
        stock = used = '"out of range"'
        for line in (at, at - 1):
            valid = f'IF(Dilutions!E{line}="yes",Dilutions!B{line}'
            stock, used = f"{valid}*Dilutions!D{line}/1000,{stock})", f"{valid},{used})"
        load = f'=IF(ISNUMBER(B{row}),$B$11/B{row},"out of range")'
        results.append([name, f"={stock}", load, f"={used}", " ".join(notes)])
    results["A11"], results["B11"] = "Per lane (µg)", lane
    dress(results, [14, 16, 14, 14, 34], {"B2:C9": "0.00", "D2:D9": '0"x"', "B11:B11": "0"})
    dress(samples, [12] * 6, {"B2:B17": '0"x"', "C2:C17": "0.000", "D2:F17": "0.0"})
    book.save(args.outputs / "protein_assay.xlsx")


if __name__ == "__main__":
    main()
