"""Price every invoice line from the dispatch log. The options make the mistakes in wrong/."""

import argparse
import csv
import math
from pathlib import Path

from openpyxl import Workbook, load_workbook
from openpyxl.styles import Alignment, Font

parser = argparse.ArgumentParser()
parser.add_argument("--outputs", type=Path, default="/outputs")
parser.add_argument("--rates-from", default="1 February 2026")
parser.add_argument("--scale-weight-only", action="store_true")
options = parser.parse_args()

cards = [load_workbook(f"freight/rate_card_{name}.xlsx").active for name in ("FINAL", "latest")]
card = next(one for one in cards if f"from {options.rates_from}" in one["A2"].value)
rates = {row[0]: row[2:] for row in card.iter_rows(min_row=5, values_only=True) if row[2]}
with open("dispatch/dispatch_2026-03.csv", encoding="utf-8") as file:
    shipped = {row["consignment"]: row for row in csv.DictReader(file)}
invoice = load_workbook("freight/invoice_26-03-0418.xlsx").active
lines = [row for row in invoice.iter_rows(min_row=5, values_only=True) if row[0]]


def price(parcel, service, billed_zone, billed_kg):
    box = [int(parcel[f"{side}_cm"]) for side in ("length", "width", "height")]
    volumetric = 0 if options.scale_weight_only else math.prod(box) / 5000
    kg = math.ceil(max(float(parcel["weight_kg"]), volumetric))
    base, further = rates[parcel["zone"]]
    if billed_zone != parcel["zone"]:
        reason = f"Billed as zone {billed_zone}, but {parcel['customer']} is zone {parcel['zone']}."
    elif billed_kg != kg:
        reason = (
            f"Billed as {billed_kg} kg. It weighed {parcel['weight_kg']} kg in a "
            f"{' x '.join(map(str, box))} cm box, so {kg} kg is chargeable."
        )
    elif "handling" in service:
        reason = "Includes a handling charge. Our rate card allows no surcharges."
    else:
        reason = "Billed above the contract rate."
    return base + further * max(kg - 5, 0), reason


book = Workbook()
summary = book.active
summary.title = "Summary"
disputes = book.create_sheet("Disputes")
disputes.append(["Line", "Consignment", "Billed", "Correct", "Overcharge", "Reason"])
first_billed = {}
for line, _, consignment, service, zone, kg, billed in lines:
    if consignment not in shipped:
        correct, reason = 0, "We sent no parcel with this consignment number."
    elif first_billed.setdefault(consignment, line) != line:
        correct, reason = 0, f"Already billed on line {first_billed[consignment]}."
    else:
        correct, reason = price(shipped[consignment], service, zone, kg)
    if billed > correct:
        row = disputes.max_row + 1
        disputes.append([line, consignment, billed, correct, f"=C{row}-D{row}", reason])

last = disputes.max_row
summary.append(["Total of invoice 26-03-0418 (GBP, before VAT)", sum(row[-1] for row in lines)])
summary.append(["Lines disputed", f"=COUNT(Disputes!A2:A{last})"])
summary.append(["Total claimed back (GBP, before VAT)", f"=SUM(Disputes!E2:E{last})"])
summary.column_dimensions["A"].width = 46
for cell in (summary["B1"], summary["B3"], *disputes["C"], *disputes["D"], *disputes["E"]):
    cell.number_format = "#,##0.00"
for cell, width in zip(disputes[1], (7, 15, 11, 11, 13, 80), strict=True):
    cell.font = Font(bold=True)
    cell.alignment = Alignment(horizontal="center")
    disputes.column_dimensions[cell.column_letter].width = width
disputes.sheet_properties.pageSetUpPr.fitToPage = True
book.save(options.outputs / "freight_audit.xlsx")
