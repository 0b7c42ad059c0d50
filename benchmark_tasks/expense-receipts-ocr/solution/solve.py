import argparse
import json
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import openpyxl
import pypdfium2

POLICIES = ("expenses_policy.pdf", "staff_handbook_part7.pdf")
CATEGORIES = {"Hotel": "Lodging", "Larder": "Meals", "Hardware": "Materials"}


class Line(NamedTuple):
    day: datetime
    merchant: str
    category: str
    total: Decimal
    claimed: Decimal
    note: str


def run(tries: int, *command: str) -> None:
    # One thread each, or parallel runs of tesseract crawl.
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    if all(subprocess.run(command, env=environment).returncode for _ in range(tries)):
        print(f"gave up on {command[0]}")


def ocr(number: int, tries: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        run(tries, "ocr_extract", f"scans/scan_{number:03}.png", f"{folder}/text")
        result = Path(folder, "text.txt")
        return result.read_text("utf-8") if result.exists() else ""


def current_policy(names: list[str]) -> str:
    pages = [pypdfium2.PdfDocument(f"policies/{name}")[0] for name in names]
    texts = [page.get_textpage().get_text_range() for page in pages]
    return max(texts, key=lambda text: re.findall(r"Edition (\d)", text))


def line_for(text: str, policy: str) -> Line:
    merchant = re.findall(r"[A-Z]{3,}(?: [A-Z]+)+", text)[0].title()
    day = datetime.strptime(re.findall(r"\d+ May \d{4}", text)[0], "%d %b %Y")
    *prices, total = (Decimal(".".join(p)) for p in re.findall(r"(\d+) ?[.,] ?(\d\d)\b", text))
    if sum(prices) != total:
        raise SystemExit(f"misread a receipt:\n{text}")
    category = CATEGORIES.get(merchant.split()[-1], "Travel")
    claimed, note = total, ""
    if category == "Lodging":
        limit = Decimal(re.findall(r"(\d+) for each night", policy)[0])
        claimed = sum((min(price, limit) for price in prices), Decimal("0.00"))
        note = f"One night cost €{max(prices)}; the limit is €{limit}."
    if category == "Meals":
        items = re.findall(r"^[A-Z][a-z]+", text.partition(":")[2], re.MULTILINE)
        wine = prices[items.index("Glass")]
        claimed = min(total - wine, Decimal(re.findall(r"(\d+) a day", policy)[0]))
        note = f"Wine (€{wine}) is not claimed."
    return Line(day, merchant, category, total, claimed, note)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--first-day-only", action="store_true")
    parser.add_argument("--every-scan", action="store_true")
    parser.add_argument("--policies", nargs="+", default=POLICIES)
    parser.add_argument("--tries", type=int, default=5)
    options = parser.parse_args()
    turns = json.loads(Path("session_chat_history.json").read_text("utf-8"))
    turns = turns[:2] if options.first_day_only else turns
    said = " ".join(turn["content"] for turn in turns if turn["role"] == "user")
    policy = current_policy(options.policies)
    claimant = re.findall(r"it's (\w+ \w+) from", said)[0]
    job = re.findall(r"[A-Z]{2}-\d{3}", said)[-1]
    role = next(iter(re.findall(r"go to the (\w+ \w+)", said)), "workshop manager")
    approver, address = re.findall(rf"(\w+ \w+) {role} (\S+@\S+)", policy, re.IGNORECASE)[0]
    prepaid = re.findall(r"firm's card at (\w+)", said)

    with ThreadPoolExecutor(2) as pool:
        texts = pool.map(lambda number: ocr(number, options.tries), range(1, 8))
        lines = [line_for(text, policy) for text in texts if text]
    lines = sorted(lines if options.every_scan else set(lines))
    lines = [line for line in lines if line.merchant.split()[0] not in prepaid]

    book = openpyxl.load_workbook("claim_form.xlsx")
    sheet = book["Claim"]
    sheet["B3"], sheet["B4"], sheet["B5"] = claimant, job, approver
    for row, line in enumerate(lines, 8):
        for column, value in enumerate(line, 1):
            sheet.cell(row, column, value)
    book.save(options.outputs / "claim.xlsx")

    parts = "\n".join(
        f"- {line.merchant}: €{line.claimed} of €{line.total}. {line.note}"
        for line in lines
        if line.note
    )
    body = (
        f"Hello {approver.split()[0]},\n\nCould you approve my claim for the Carrigmoyle install, "
        f"job {job}? It comes to €{sum(line.claimed for line in lines)}, on {len(lines)} receipts. "
        f"I am claiming these only in part:\n\n{parts}\n\nI'll upload the form separately.\n\n"
        f"Thanks,\n{claimant}\n"
    )
    subject = f"Expense claim for approval: {job}"
    sender = f"{claimant} <n.vasko@lintelreed.example>"
    run(
        options.tries,
        *("mail_send", "--to", address, "--sender", sender, "--subject", subject, "--body", body),
        *("--mail-root", str(options.outputs / "emails")),
    )


if __name__ == "__main__":
    main()
