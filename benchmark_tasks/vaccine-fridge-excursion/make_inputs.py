"""Write the logger exports, the stock workbook and the makers' sites."""

import math
from datetime import date, datetime, timedelta
from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill

HERE = Path(__file__).parent
SEED = HERE / "workspace_seed"
CORVANE, HALDEN, LUMERA = "Corvane Biologics", "Halden & Rusk", "Lumera Vaccines"
STOCK = [
    ("Tetravane", CORVANE, "TV2281", "A", date(2026, 2, 24), date(2027, 5, 31), 40, 22.75),
    ("Pneumovane 15", CORVANE, "PN4406", "A", date(2026, 3, 17), date(2027, 2, 28), 12, 48.5),
    ("Pneumovane 15", CORVANE, "PN4460", "A", date(2026, 5, 12), date(2027, 8, 31), 30, 48.5),
    ("Pneumovane 20", CORVANE, "PW1093", "B", date(2026, 4, 28), date(2027, 6, 30), 20, 56.8),
    ("Rotamere", HALDEN, "RQ7715", "A", date(2026, 6, 2), date(2027, 1, 31), 18, 31.2),
    ("Zostrel", HALDEN, "ZS3052", "A", date(2026, 1, 20), date(2027, 3, 31), 9, 142),
    ("Zostrel", HALDEN, "ZS3119", "B", date(2026, 5, 26), date(2027, 9, 30), 10, 142),
    ("Morbivex", LUMERA, "MX5874", "A", date(2026, 4, 21), date(2026, 12, 31), 14, 9.4),
    ("Morbivex", LUMERA, "MX6031", "A", date(2026, 6, 9), date(2027, 10, 31), 25, 9.4),
]
RULES = [
    "Store vaccines at 2 to 8 °C. Stock stays in the fridge that it was delivered to.",
    "Judge an excursion by the buffered probe, which follows the vials. Ignore the air probe.",
    "Each reading above 8.0 °C counts as 15 minutes out of range.",
    "Add the hours of any earlier excursion that the batch was in.",
    "Keep a batch only if both its hours and its peak are within the maker's current limits.",
    "Mark kept stock 'use first'. Value discarded stock at cost, and return it to pharmacy.",
]


def logger(fridge: str) -> None:
    lines = [f"# ColdTrace CT-2 export;Fridge {fridge}", "Time;Air (C);Buffered (C);Door"]
    for step in range(264):
        when = datetime(2026, 6, 19, 14) + timedelta(minutes=15 * step)
        air, buffered = 4.8 + 0.9 * math.sin(step * 1.3), 4.9 + 0.3 * math.sin(step / 5)
        opened = step in (5, 78, 84)
        air += 4.5 * opened
        since = step - 112
        if fridge == "A" and 0 <= since <= 52:
            opened = True
            air = 9 + 12.3 * math.sqrt(since / 52)
            buffered = 5.6 + 0.7 * since if since < 4 else 8.3 + 9.3 * ((since - 4) / 48) ** 0.7
        elif fridge == "A" and 52 < since < 63:
            air, buffered = max(air, 21.3 - 3 * (since - 52)), 17.6 - 1.25 * (since - 52)
        door = "open" if opened else "shut"
        lines.append(f"{when:%d/%m/%Y %H:%M};{air:.1f};{buffered:.1f};{door}")
    (SEED / "logger" / f"CT2_fridge_{fridge}_20260622.csv").write_text("\n".join(lines) + "\n")


def workbook() -> None:
    book = Workbook()
    book.remove(book.active)

    def sheet(title: str, heads: dict[str, int], rows: list[tuple[object, ...]]) -> None:
        page = book.create_sheet(title)
        for row in (list(heads), *rows):
            page.append(row)
        for column, width in zip(page.columns, heads.values(), strict=True):
            page.column_dimensions[column[0].column_letter].width = width
            column[0].font = Font(name="Calibri", bold=True, color="0B4F79")
            column[0].fill = PatternFill("solid", start_color="D6ECF8")
            for cell in column:
                cell.alignment = Alignment("left")
                if isinstance(cell.value, date):
                    cell.number_format = "dd mmm yyyy"
                elif "£" in column[0].value:
                    cell.number_format = "0.00"
        page.freeze_panes, page.page_setup.orientation = "A2", "landscape"
        page.sheet_properties.pageSetUpPr.fitToPage = True

    heads = {"Vaccine": 17, "Maker": 19, "Batch": 10, "Fridge": 8, "Delivered": 14, "Expires": 14}
    sheet("Stock 19 June", heads | {"Doses": 8, "Cost per dose (£)": 18}, STOCK)
    sheet(
        "Past excursions",
        {"Date": 14, "Fridge": 8, "Hours above 8 °C": 18, "Peak (°C)": 11, "What happened": 52},
        [
            (date(2025, 11, 3), "A", 5, 10.1, "Thermostat knocked. All stock kept."),
            (date(2026, 4, 9), "A", 6, 11.2, "Power cut overnight. All stock kept."),
            (date(2026, 5, 18), "B", 9, 12.4, "Unplugged by the decorators. All stock kept."),
        ],
    )
    sheet("Cold chain rules", {"No.": 5, "Rule": 90}, list(enumerate(RULES, 1)))
    crib = [("Tetravane", 25, 72), ("Pneumovane", 25, 48), ("Rotamere", 25, 24)]
    crib += [("Zostrel", 20, 24), ("Morbivex", 25, 24)]
    sheet("Crib sheet 2023", {"Vaccine": 17, "Up to (°C)": 12, "Hours": 9}, crib)
    book.properties.creator, book.properties.created = "Tern Street", datetime(2026, 6, 19)
    book.save(SEED / "vaccine_stock.xlsx")


def site(host: str, maker: str, style: str, pages: dict[str, tuple[str, str]]) -> None:
    for name, (title, body) in pages.items():
        path = HERE / "web" / host / f"{name}.html"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f'<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
            f"<title>{title} | {maker}</title>\n<style>body {{max-width: 46em; margin: 2em auto}} "
            f"td, th {{padding: .4em 1em; text-align: left}} {style}</style>\n</head>\n<body>\n"
            f'<nav><a href="/">{maker}</a></nav>\n<h1>{title}</h1>\n{body}\n'
            f"<footer><small>{maker}. For healthcare professionals.</small></footer>\n"
            "</body>\n</html>\n",
            "utf-8",
        )


def links(*targets: tuple[str, str]) -> str:
    items = "".join(f'<li><a href="/{path}.html">{text}</a></li>\n' for path, text in targets)
    return f"<ul>\n{items}</ul>"


def corvane() -> None:
    limits = [("Tetravane", 72), ("Pneumovane 20", 48), ("Pneumovane 15", 18)]
    rows = "".join(f"<tr><td>{name}</td><td>25 °C</td><td>{n} h</td></tr>\n" for name, n in limits)
    menu = links(("products", "Our vaccines"), ("hcp/excursions", "Temperature excursions"))
    pages = {
        "index": ("Protection from the first weeks of life", menu),
        "products": (
            "Our vaccines",
            "<p>Tetravane is a four-in-one infant vaccine. Pneumovane 15 (infants) and Pneumovane "
            "20 (adults) are formulated differently. Store all three at 2 to 8 °C.</p>\n"
            + links(("hcp/excursions", "If your fridge has been out of range")),
        ),
        "hcp/excursions": (
            "Temperature excursions",
            "<p>Reviewed February 2026. Vaccine within both limits may be used until it expires."
            "</p>\n<table>\n<tr><th>Product</th><th>Highest temperature</th>"
            f"<th>Time above 8 °C*</th></tr>\n{rows}</table>\n"
            "<p>* In total, over all excursions since delivery. Discard anything frozen.</p>",
        ),
    }
    site("www.corvane.example", CORVANE, "body {font-family: Arial} h1, a {color: #046}", pages)


def halden() -> None:
    menu = links(("faq/rotamere", "Rotamere oral suspension"), ("faq/zostrel", "Zostrel injection"))
    question = "<h2>Our fridge got warm. Can we still use it?</h2>\n"
    pages = {
        "index": ("Medical information", f"<p>Choose a product for storage answers.</p>\n{menu}"),
        "faq/rotamere": (
            "Rotamere: storage questions",
            f"{question}<p>Rotamere tolerates up to 15 °C for a cumulative 48 hours. If it has "
            "been any warmer, however briefly, discard it. This replaces the advice that we gave "
            "before October 2025.</p>\n<h2>Does it need protecting from light?</h2>\n"
            "<p>Yes. Leave the tubes in their carton.</p>",
        ),
        "faq/zostrel": (
            "Zostrel: storage questions",
            f"{question}<p>Unopened vials tolerate up to 20 °C for a cumulative 24 hours. Beyond "
            "either limit, discard them.</p>\n<h2>How long does it keep once mixed?</h2>\n"
            "<p>Use it within 6 hours.</p>",
        ),
    }
    site("medinfo.haldenrusk.example", "Halden &amp; Rusk", "body {font-family: Georgia}", pages)


def lumera() -> None:
    notice = ("notices/2026-05", "May 2026: storage notice for some Morbivex batches")
    pages = {
        "index": (
            "Lumera for clinics",
            links(("morbivex", "Morbivex"), notice, ("notices/2026-01", "January 2026: cartons")),
        ),
        "morbivex": (
            "Morbivex",
            "<p>Live measles vaccine, in packs of one and ten.</p>\n<h2>Stability</h2>\n"
            "<p>Stable at up to 25 °C for a cumulative 24 hours, unless a notice says otherwise "
            f"for your batch. Page updated August 2025.</p>\n<aside>{links(notice)}</aside>",
        ),
        "notices/2026-05": (
            "Storage notice, 18 May 2026",
            "<p>Morbivex batches beginning MX6 are made with a new stabiliser. They are stable at "
            "up to 25 °C for a cumulative 12 hours, and must be discarded after that. Other "
            "batches are unaffected. This is not a recall.</p>",
        ),
        "notices/2026-01": (
            "New cartons, 7 January 2026",
            "<p>From March, Morbivex comes in a smaller carton that takes less fridge space.</p>",
        ),
    }
    site("lumera.example", LUMERA, "body {font-family: Verdana} h1 {color: #a31}", pages)


(SEED / "logger").mkdir(parents=True, exist_ok=True)
logger("A")
logger("B")
workbook()
corvane()
halden()
lumera()
