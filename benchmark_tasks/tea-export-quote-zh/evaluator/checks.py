import re
import unicodedata

import openpyxl
from openpyxl.formula import Tokenizer
from openpyxl.utils import range_boundaries

from pytest_agentbench import Trial

BOOK = "run_outputs/报价单.xlsx"
QUOTE, INPUTS = "报价单", "参数"
PARAMETERS = {"汇率": 6.9645, "海运费": 105, "保险费率": 0.0045, "加成率": 0.16}
# Cartons, kilograms and the CIF price.
ORDER = {
    "WL-102": (30, 600, 23.62),
    "HC-210": (50, 750, 19.33),
    "ZC-330": (40, 1200, 8.95),
    "ML-406": (20, 240, 24.04),
}
# Enough of each name to tell it from the other teas.
NAMES = {
    "WL-102": r"^(?!.*特级).*毛峰",
    "HC-210": "桂花",
    "ZC-330": "茶砖|砖茶",
    "ML-406": r"茉莉.*罐|罐.*茉莉|^(?!.*散装).*茉莉",
}
PURCHASE_PRICES = (146, 118, 54, 132)
Place = tuple[str, int, int]


def text(trial: Trial, sheet: str, address: str) -> str:
    return unicodedata.normalize("NFKC", str(trial.cell(BOOK, address, sheet) or "")).strip()


def number(trial: Trial, sheet: str, address: str) -> float:
    written = text(trial, sheet, address).replace(",", "")
    found = re.fullmatch(r"(\d+(?:\.\d+)?)\s*(%|箱|公斤|kg)?", written)
    assert found, f"expected a number in {sheet}!{address}, but found {written!r}"
    return float(found[1]) / (100 if found[2] == "%" else 1)


def row_of(trial: Trial, sheet: str, label: str) -> int:
    """Rows are found by their labels, as some may have been added or deleted."""
    for row in range(1, 40):
        if text(trial, sheet, f"A{row}").startswith(label):
            return row
    raise AssertionError(f"expected {label} in column A of {sheet}")


def lines(trial: Trial) -> dict[str, int]:
    rows = range(row_of(trial, QUOTE, "货号") + 1, row_of(trial, QUOTE, "合计"))
    found = [(text(trial, QUOTE, f"A{row}").upper(), row) for row in rows]
    found = [(code, row) for code, row in found if re.search(r"\d", code)]
    assert sorted(code for code, _ in found) == sorted(ORDER)
    return dict(found)


def precedents(book: openpyxl.Workbook, start: Place) -> set[Place]:
    """Every cell that a formula reads, however indirectly."""
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    names = {name.lower(): one.attr_text for name, one in book.defined_names.items()}
    for sheet in sheets.values():
        names |= {name.lower(): one.attr_text for name, one in sheet.defined_names.items()}
        names |= {name.lower(): f"{sheet.title}!{ref}" for name, ref in sheet.tables.items()}
    seen: set[Place] = set()
    pending = [start]
    while pending:
        home, row, column = pending.pop()
        value = sheets[home].cell(row, column).value
        formula = getattr(value, "text", value)
        if not isinstance(formula, str) or not formula.startswith("="):
            continue
        for token in Tokenizer(formula).items:
            if token.subtype != "RANGE":
                continue
            target = names.get(token.value.rpartition("!")[2].partition("[")[0].lower())
            title, _, area = (target or token.value).rpartition("!")
            title = title.strip("='") or home
            if title in sheets and re.fullmatch(r"[$A-Z]{1,5}\d+(:.+)?|[$\w]+:[$\w]+", area, re.I):
                left, top, right, bottom = range_boundaries(area)
                rows = range(top or 1, min(bottom or 200, 200) + 1)
                columns = range(left or 1, min(right or 60, 60) + 1)
                new = {(title, r, c) for r in rows for c in columns} - seen
                seen |= new
                pending += new
    return seen


def check_rates_are_the_ones_that_apply(trial: Trial) -> None:
    found = {
        label: round(number(trial, INPUTS, f"B{row_of(trial, INPUTS, label)}"), 6)
        for label in PARAMETERS
    }
    assert found == PARAMETERS


def check_each_rate_has_its_source(trial: Trial) -> None:
    hosts = ("qingxi-bank.example", "lanfan.example", "lanfan.example", "")
    for label, host in zip(PARAMETERS, hosts, strict=True):
        row = row_of(trial, INPUTS, label)
        source = " ".join(text(trial, INPUTS, f"{column}{row}") for column in "CDEF").strip()
        assert source, f"expected a source for {label}"
        assert host in f"{source} {link(trial, row)}", f"expected an address at {host} for {label}"


def opened(trial: Trial) -> openpyxl.Workbook:
    try:
        return openpyxl.load_workbook(trial.path(BOOK))
    except Exception as error:
        raise AssertionError(f"expected {BOOK} to open, but: {error!r}") from None


def link(trial: Trial, row: int) -> str:
    """The address behind a source that is given as a hyperlink."""
    book = opened(trial)
    assert INPUTS in book.sheetnames
    cell = book[INPUTS].cell(row, 3)
    return f"{cell.value} {getattr(cell.hyperlink, 'target', '')}"


def check_customer_port_and_dates(trial: Trial) -> None:
    assert "万和" in text(trial, QUOTE, f"B{row_of(trial, QUOTE, '客户')}")
    assert "星槎北港" in text(trial, QUOTE, f"B{row_of(trial, QUOTE, '目的港')}")
    shipment = trial.workbook(BOOK).sheet(QUOTE).cell(row_of(trial, QUOTE, "装船期"), 2).shown
    may = r"[5五]\s*月|May|2026[-/.]0?5|(?<!\d)0?5[-/]\d|\d[-/.]0?5[-/.]"
    assert re.search(may, shipment, re.I), f"expected shipment in May, but found {shipment!r}"
    today = {"label": "报价日期", "value": ["2026-04-14", "04-14-26", "四月十四日"]}
    trial.check("labelled_value", file=BOOK, values=[today], other_labels=["装船期"])


def check_teas_and_quantities(trial: Trial) -> None:
    for code, row in lines(trial).items():
        name = " ".join(text(trial, QUOTE, f"B{row}").split())
        assert re.search(NAMES[code], name), f"{name!r} is not the name of {code}"
        found = tuple(round(number(trial, QUOTE, f"{column}{row}"), 6) for column in "CD")
        assert found == ORDER[code][:2], f"expected {ORDER[code][:2]} of {code}, but found {found}"
    # The cartons and the weight need not be totalled.
    for at, column in enumerate("CD"):
        total = trial.cell(BOOK, f"{column}{row_of(trial, QUOTE, '合计')}", QUOTE)
        if isinstance(total, int | float):
            assert round(total, 6) == sum(line[at] for line in ORDER.values())


def check_quote_shows_no_cost_or_markup(trial: Trial) -> None:
    lines(trial)
    secrets = (*PURCHASE_PRICES, PARAMETERS["加成率"])
    # By the figures, as a harmless note may well spell out CIF with the word 成本.
    shown = [
        cell.value
        for cell in trial.workbook(BOOK).sheet(QUOTE).cells.values()
        if cell.value in secrets or re.search(r"(?<![\d.])16(\.0+)?\s*[%％]", str(cell.value))
    ]
    assert shown == []


def check_cif_prices(trial: Trial) -> None:
    found = {code: round(number(trial, QUOTE, f"E{row}"), 6) for code, row in lines(trial).items()}
    assert found == {code: price for code, (_, _, price) in ORDER.items()}


def check_amounts_and_total(trial: Trial) -> None:
    amounts = {code: round(kilos * price, 2) for code, (_, kilos, price) in ORDER.items()}
    found = {code: round(number(trial, QUOTE, f"F{row}"), 2) for code, row in lines(trial).items()}
    assert found == amounts
    total = number(trial, QUOTE, f"F{row_of(trial, QUOTE, '合计')}")
    assert round(total, 2) == round(sum(amounts.values()), 2)


def check_formulas_reach_all_four_parameters(trial: Trial) -> None:
    book = opened(trial)
    inputs = {label: (INPUTS, row_of(trial, INPUTS, label), 2) for label in PARAMETERS}
    cells = [(row, column) for row in lines(trial).values() for column in (5, 6)]
    for row, column in [*cells, (row_of(trial, QUOTE, "合计"), 6)]:
        try:
            read = precedents(book, (QUOTE, row, column))
        except Exception as error:
            raise AssertionError(f"expected sound formulas, but: {error!r}") from None
        unused = [label for label, place in inputs.items() if place not in read]
        assert not unused, f"expected {'ABCDEF'[column - 1]}{row} to follow {'、'.join(unused)}"
        assert "核算" in {sheet for sheet, _, _ in read}, "expected the working to be on 核算"
