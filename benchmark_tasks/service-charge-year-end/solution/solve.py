"""Closes the year from the workspace. Constants hold what scans, mail and notes settle."""

import csv
import re
import sys
from collections import defaultdict
from datetime import date, datetime, timedelta
from itertools import pairwise
from pathlib import Path

import pypdfium2
from docx import Document
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Font

WORK, OUT = Path("/workspace"), Path("/outputs")
START, END = date(2025, 4, 1), date(2026, 3, 31)
TRUST_LEDGER, SKIP_CHAT, NO_CAP, TEXT_ONLY, SKIP_DAY_BOOK = (
    flag in sys.argv
    for flag in ("--trust-ledger", "--skip-chat", "--no-cap", "--text-only", "--skip-day-book")
)
REPAIRS = "General repairs"
DEED = {20: (0.0285, 0.0345), 21: (0.0265, 0.0325)}
ASSIGNED = {20: "Perpetua Lindqvist-Obi", 3: "Odile Marchetti-Rao"}
RECHARGED = {"leak from Flat 8": 8, "sofa": 30} | (
    {} if SKIP_DAY_BOOK else {"cycle store gate": 25}
)
RECODED = {"Corvane Lifts": "Lift repairs", "Upright Access": "Roof repairs"}
FROM_RESERVE = {"Limner Decorating": float("inf"), "Weft Flooring": 3000}
FROM_RESERVE |= {} if TEXT_ONLY else {"drive and controller": 4000}
LETTER_DATE = date(2026, 6, 12 if SKIP_CHAT else 19)


def sheet(name):
    return list(load_workbook(WORK / name).active.values)[1:]


def table(name):
    with (WORK / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def papers():
    for part in range(1, 5):
        for page in pypdfium2.PdfDocument(WORK / f"Invoices/lever arch {part}.pdf"):
            yield page.get_textpage().get_text_range().replace("\r", "")


def bank():
    """Both exports. The running balance tells an overlap from a payment made twice."""
    lines = set()
    for row in table("Bank/client account.csv"):
        amount = float(row["Paid in"] or 0) - float(row["Paid out"] or 0)
        day = datetime.strptime(row["Date"], "%d/%m/%Y").date()
        lines.add((day, row["Narrative"], amount, row["Balance"]))
    for row in table("Bank/new site/download (2).csv"):
        day = date.fromisoformat(row["posted"])
        lines.add((day, row["details"], float(row["amount"]), row["balance"]))
    return [line[:3] for line in sorted(lines) if START <= line[0] <= END]


def expenditure(budget, lines):
    ledger = sheet("Accounts/purchase ledger (temp).xlsx")
    heads = {row[2]: row[3] for row in ledger} | {row[1]: row[3] for row in ledger}
    actual, recharges, jobs, texts = defaultdict(float), {}, set(), list(papers())
    replaced = re.findall(r"Replaces (\S+)", "\n".join(texts))
    paid = {text.split()[-1]: -one for _, text, one in lines if text.startswith("BP ")}
    for text in texts:
        supplier, title = text.split("\n")[:2]
        number = title.split()[-1]
        amount = float(re.search(r"Total: £(\S+)", text)[1].replace(",", ""))
        # One bill was settled for less, as the ink on it says.
        amount = amount if TEXT_ONLY else paid.get(number, amount)
        job = re.search(r"Job sheet: (\S+)", text)
        job = job[1] if job else number
        if number in replaced or job in jobs or "Mews" in text or "year ended" in text:
            continue
        jobs.add(job)
        head = heads.get(number, heads[supplier])
        head = RECODED.get(supplier, head) if head == REPAIRS else head
        if flats := [flat for words, flat in RECHARGED.items() if words in text]:
            recharges[flats[0]] = amount
            continue
        amount = max(amount - sum(one for words, one in FROM_RESERVE.items() if words in text), 0)
        days = re.findall(r"\d\d \w{3} \d{4}", text)[1:]
        first, last = (datetime.strptime(days[n], "%d %b %Y").date() for n in (0, -1))
        inside = max((min(last, END) - max(first, START)).days + 1, 0)
        sign = -1 if title.startswith("Credit") else 1
        actual[head] += sign * amount * inside / ((last - first).days + 1)
    actual[REPAIRS] += 495 * 1.2 - sum(one for _, text, one in lines if "WC-5521" in text)
    actual["Accountancy"] += 840 * 1.2
    if TRUST_LEDGER:
        actual.clear()
        for day, _, _, head, amount in ledger:
            actual[head] += amount * (START <= day.date() <= END)
    actual["Lift telephone"] = -sum(one for _, text, one in lines if "LINNET" in text)
    actual["Reserve fund contribution"] = budget["Reserve fund contribution"][1]
    return {head: round(actual[head], 2) for head in budget}, recharges


def heat():
    readings, used = defaultdict(list), defaultdict(float)
    for row in table("Heating/portal export.csv"):
        if "2025-03-31" <= row["read_on"] <= "2026-03-31":
            readings[row["meter"]].append((row["read_on"], float(row["reading"])))
    for meter, flat, _, unit, *_ in sheet("Heating/meter register.xlsx"):
        # A second reading on one day is a counter set back, and any other fall is one going round.
        steps = sum(
            (after - before) % 100000
            for (first, before), (second, after) in pairwise(readings[meter])
            if first != second
        )
        used[{16: 17, 17: 16}.get(flat, flat)] += steps * (1000 if unit == "MWh" else 1)
    return {flat: one / sum(used.values()) for flat, one in used.items()}


def received(names, lines, demands):
    payers = {f" {name[0]} {name.split()[-1]}".upper(): flat for flat, name in names}
    payers |= {"TW-88214": 31, "CREDIT 500114": 25, "CHEQUE 000731": 25}
    got = defaultdict(float, {2: 1150, 25: -1150})
    for day, text, amount in lines:
        if "QUILLON" in text:
            for flat in (5, 11):
                due = demands[flat][f"{day:%Y-%m}-01"]
                got[flat] += due
                amount -= due
            got[29] += amount
        elif "GROUND RENT" not in text:
            for flat in {flat for words, flat in payers.items() if words in text}:
                got[flat] += amount - 200 * ("AND GR" in text)
    if not SKIP_DAY_BOOK:
        for_sister = next(one for _, text, one in lines if "TOLLEMY" in text)
        got[15] -= for_sister
        got[31] += for_sister
    return got


def certified_balances():
    pages = pypdfium2.PdfDocument(WORK / "Accounts/2024-25/notes to the accounts.pdf")
    text = "\n".join(page.get_textpage().get_text_range() for page in pages)
    return {
        int(flat): float(amount.replace(",", "")) * (-1 if credit else 1)
        for flat, credit, amount in re.findall(r"(?m)^(\d+) (\(?)([\d,]+\.\d\d)", text)
    }


def write_book(tables):
    book = Workbook()
    book.remove(book.active)
    for name, (header, rows) in tables.items():
        page = book.create_sheet(name)
        sums = [round(sum(column), 2) for column in list(zip(*rows, strict=True))[1:]]
        for row in (header, *rows, ["Total", *sums]):
            page.append(row)
        for column in page.columns:
            page.column_dimensions[column[0].column_letter].width = 26
            column[0].font = column[-1].font = Font(bold=True)
            for cell in column[1:]:
                cell.number_format = "#,##0.00" if cell.column > 1 else "General"
        page.freeze_panes = "B2"
    book.save(OUT / "service_charge_2025-26.xlsx")


def write_letter(row, balance, opening, paid):
    letter = Document()
    letter.add_paragraph("Tarrow Block Management")
    letter.add_paragraph(f"{ASSIGNED[20]}\n48 Cinder Wharf\nHallowby")
    letter.add_paragraph(f"{LETTER_DATE:%d %B %Y}")
    letter.add_paragraph("Dear Ms Lindqvist-Obi,")
    letter.add_heading("Flat 20, Wrenfold Court: service charge for the year to 31 March 2026", 2)
    letter.add_paragraph("I am sorry to have kept you waiting. Here is your statement.")
    grid = letter.add_table(0, 2, "Table Grid")
    labels = ["Share of costs", "Demanded on account", "Balancing charge", "Balance to pay"]
    values = [f"£{one:,.2f}" for one in (*row[4:], balance)]
    values.append(f"{LETTER_DATE + timedelta(21):%d %B %Y}")
    for label, value in zip([*labels, "Pay by"], values, strict=True):
        cells = grid.add_row().cells
        cells[0].text, cells[1].text = label, value
    for text in (
        f"The account runs with the flat. It began the year owing £{opening:,.2f}, and we have "
        f"received £{paid:,.2f}. The landlord has also credited £90 for the weeks without a lift.",
        "Your percentages rose because a deed added a box room to the flat, while the demands "
        "still used the old ones. The tribunal limited what you pay for the roof to £250.",
        "Yours sincerely,\n\nImogen Tarrow",
    ):
        letter.add_paragraph(text)
    letter.save(OUT / "letter_flat_20.docx")


def main():
    budget = {row[0]: row[1:] for row in sheet("Accounts/budget 25-26 FINAL.xlsx") if row[1]}
    lines, flats, share = bank(), sheet("Office/flat list.xlsx"), heat()
    actual, recharges = expenditure(budget, lines)
    a, b, c = (sum(actual[head] for head in budget if budget[head][0] == one) for one in "ABC")
    demands = defaultdict(lambda: defaultdict(float))
    for row in table("Accounts/demands raised.csv"):
        if row["type"].startswith("SC") and row["due"] <= str(END):
            demands[int(row["flat"])][row["due"]] += float(row["amount"])
    got = received([row[:2] for row in flats] + list(ASSIGNED.items()), lines, demands)
    opening = certified_balances()
    rows, balances = [], [["flat", "leaseholder", "received", "balance"]]
    for flat, name, floor, *percentages in flats:
        pa, pb = DEED.get(flat, percentages)
        lost = 0 if NO_CAP else max(actual["Roof repairs"] * pa - 250, 0)
        parts = [
            round(one, 2) for one in (a * pa - lost, b * pb, c * (0.3 * pa + 0.7 * share[flat]))
        ]
        total, demanded = round(sum(parts), 2), round(sum(demands[flat].values()), 2)
        rows.append([flat, *parts, total, demanded, round(total - demanded, 2)])
        goodwill = 90 * (floor in (3, 4, 5) and opening[flat] <= 250 and not SKIP_CHAT)
        balance = opening[flat] + total + recharges.get(flat, 0) - goodwill - got[flat]
        balances.append([flat, ASSIGNED.get(flat, name), f"{got[flat]:.2f}", f"{balance:.2f}"])
        if flat == 20:
            write_letter(rows[-1], balance, opening[flat], got[flat])
    header = ["Flat", "Schedule A", "Schedule B", "Schedule C", "Share of costs"]
    heads = [[head, budget[head][1], actual[head]] for head in budget]
    write_book(
        {
            "Expenditure": (["Head", "Budget", "Actual"], heads),
            "Flats": ([*header, "Demanded on account", "Balancing charge"], rows),
        }
    )
    with (OUT / "balances.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(balances)


main()
