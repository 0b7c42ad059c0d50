"""Cost the quotations and write the memo. The options make the mistakes in wrong/."""

import argparse
import json
import re
from pathlib import Path

from docx import Document
from pypdfium2 import PdfDocument

parser = argparse.ArgumentParser()
parser.add_argument("--outputs", type=Path, default="/outputs")
parser.add_argument("--skip-chat", action="store_true")
parser.add_argument("--first-quotations", action="store_true")
options = parser.parse_args()


def last(pattern, text):
    return float(re.findall(pattern, text)[-1].replace(",", ""))


# What was said later comes later in this text, and so wins.
brief = " ".join(one.text for one in Document("freezer_requirements.docx").paragraphs)
if not options.skip_chat:
    history = json.loads(Path("session_chat_history.json").read_text("utf-8"))
    brief += " ".join(turn["content"] for turn in history if turn["role"] == "user")
tariff = last(r"£([\d.]+) per kWh", brief)
door = last(r"(\d+) mm", brief)
boxes = last(r"at least (\d+)", brief)
room = re.findall(r"room ([A-Z]\d+)", brief)[-1]

quotes = ("ashby_quote_v2", "ashby_quote_final", "calder_quote", "northmere_Q7731")
pages = [PdfDocument(f"quotes/{name}.pdf")[0] for name in quotes]
texts = [page.get_textpage().get_text_range().replace("\r", "") for page in pages]
texts.sort(key=lambda text: last(r"(\d+) February", text), reverse=options.first_quotations)
offers = []
for model, page in {re.search(r"Model: (.+)", text)[1]: text for text in texts}.items():
    text = " ".join(page.split())
    purchase = last(r"racks £([\d,]+)", text) + last(r"installation £([\d,]+)", text)
    service = last(r"per year £([\d,]+)", text) * (5 - last(r"servicing for (\d)", text))
    power = round(last(r"kWh/day\) ([\d.]+)", text) * 365 * 5 * tariff)
    width, capacity = last(r"\(mm\) (\d+)", text), last(r"boxes\) (\d+)", text)
    offers.append(
        {
            "model": model,
            "supplier": page.splitlines()[0],
            "quotation": re.search(r"Quotation ([^,]+)", text)[1],
            "costs": (purchase, service, power, purchase + service + power),
            "width": width,
            "qualifies": width <= door and capacity >= boxes and "Remote alarm Yes" in text,
        }
    )
offers.sort(key=lambda offer: offer["costs"][-1])
best, runner_up, *_ = (offer for offer in offers if offer["qualifies"])
saving = runner_up["costs"][-1] - best["costs"][-1]

memo = Document()
memo.add_heading("Replacement -80 °C freezer", 1)
memo.add_paragraph("To: Dr Okafor\nFrom: Ines Marlow")
memo.add_paragraph().add_run(
    f"Recommendation: order the {best['model']} from {best['supplier']} "
    f"(quotation {best['quotation']})."
).bold = True
memo.add_paragraph(
    f"It meets all our requirements and costs £{best['costs'][-1]:,.0f} over five years, "
    f"£{saving:,.0f} less than the {runner_up['model']}, which also qualifies. "
    f"The order itself comes to £{best['costs'][0]:,.0f}, with delivery and installation."
)
table = memo.add_table(0, 6, "Light Grid Accent 1")
rows = [["Model", "Purchase", "Service", "Energy", "5 years", "Qualifies"]]
for offer in offers:
    costs = (f"£{cost:,.0f}" for cost in offer["costs"])
    rows.append([offer["model"], *costs, "Yes" if offer["qualifies"] else "No"])
for row in rows:
    for cell, value in zip(table.add_row().cells, row, strict=True):
        cell.text = value
memo.add_paragraph()
for offer in offers:
    if offer["width"] > door:
        memo.add_paragraph(
            f"The {offer['model']} is ruled out: it is {offer['width']:.0f} mm wide on delivery, "
            f"and the door to room {room} is {door:.0f} mm."
        )
memo.add_paragraph(
    f"Costs are before VAT, with electricity at {tariff * 100:.0f}p per kWh and servicing "
    "counted only for the years after each warranty ends."
)
memo.save(options.outputs / "freezer_memo.docx")
