import re
import zipfile
from typing import Any

from lxml import etree
from openpyxl import load_workbook
from openpyxl.formula import Tokenizer
from openpyxl.utils import get_column_letter, range_boundaries

from pytest_agentbench import Trial

BOOK = "run_outputs/protein_assay.xlsx"
GOLD = "evaluator/gold_answer_reference.json"
HEADINGS = ("sample", "concentration", "load")
UNITS = (r"mg\s*(?:/|per|·)?\s*ml", r"[µμu]l\b|microlit")
FIT_LABELS = {
    "slope": r"slope|gradient|\b[abm]\b",
    "intercept": r"intercept|offset|\b[abc]\b",
    "R²": r"r\W*[2²]|r\W*sq|determination",
}
Place = tuple[str, int, int]


def result_cells(trial: Trial, lysate: str) -> tuple[Place, Place]:
    sheet = trial.workbook(BOOK).sheet("Results")
    assert sheet, "expected a sheet called Results"

    def text(row: int, column: int) -> str:
        return re.sub(r"[\u2010-\u2015]", "-", str(sheet.cell(row, column).value)).strip().lower()

    places = sorted(sheet.cells)
    for top, left in places:
        if all(text(top, left + n).startswith(word) for n, word in enumerate(HEADINGS)):
            for row, column in places:
                if row > top and column == left and text(row, left).startswith(lysate.lower()):
                    return (sheet.name, row, left + 1), (sheet.name, row, left + 2)
    # A name that we could not compute is our gap, not the agent's mistake.
    trial.require_complete(BOOK)
    raise AssertionError(f"expected a row for {lysate} under Sample, Concentration and Load")


def value(trial: Trial, place: Place) -> Any:
    return trial.cell(BOOK, f"{get_column_letter(place[2])}{place[1]}", place[0])


def quantified(trial: Trial) -> dict[str, Any]:
    return {name: one for name, one in trial.json(GOLD)["lysates"].items() if isinstance(one, dict)}


def texts_above(sheet: Any, row: int, column: int) -> list[str]:
    """The nearest comes first."""
    values = (sheet.cell(above, column).value for above in range(row - 1, 0, -1))
    return [one for one in values if isinstance(one, str) and one.strip()]


def labels(sheet: Any, row: int, column: int) -> str:
    beside = (cell.value for place, cell in sheet.cells.items() if place[0] == row)
    texts = [one for one in beside if isinstance(one, str)]
    return " | ".join(texts + texts_above(sheet, row, column)[:1])


def compare(trial: Trial, column: int, key: str) -> None:
    sheet = trial.workbook(BOOK).sheet("Results")
    for name, gold in quantified(trial).items():
        place = result_cells(trial, name)[column]
        found = value(trial, place)
        number = re.match(r"\s*[0-9]+(\.[0-9]+)?", str(found))
        # The margin lets a load be worked out from the rounded concentration.
        assert number and abs(float(number[0]) - gold[key]) <= 0.005 + 0.0025 * gold[key], (
            f"expected {gold[key]:.2f} for {name}, but found {found!r}"
        )
        forms = (sheet.cell(*place[1:]).shown, number[0])
        assert any(re.match(r"\s*\d+(?:[.,]\d\d?)?(?![\d.,])", one) for one in forms), (
            f"expected two decimals for {name}, but found {forms[0]}"
        )
        headings = " ".join(texts_above(sheet, *place[1:]))
        assert re.search(UNITS[column], headings, re.I), "expected the unit in the heading"


def named_ranges(trial: Trial) -> dict[str, str]:
    """Defined names and tables, each as a formula."""
    try:
        book = load_workbook(trial.path(BOOK))
        names = {}
        for scope in (book, *book.worksheets):
            names |= {key.lower(): f"={one.attr_text}" for key, one in scope.defined_names.items()}
        for sheet in book.worksheets:
            names |= {t.name.lower(): f"='{sheet.title}'!{t.ref}" for t in sheet.tables.values()}
    except Exception:
        return {}
    return names


def precedents(formula: str, home: str, places: list[Place], names: dict[str, str]) -> set[Place]:
    """What a formula reads. One that we cannot follow gets the benefit of the doubt."""
    if re.search(r"INDIRECT\(|OFFSET\(|ANCHORARRAY\(", formula, re.I):
        return set(places)
    found: set[Place] = set()
    try:
        for token in Tokenizer("=" + formula.removeprefix("=")).items:
            if token.subtype != "RANGE":
                continue
            sheet, _, area = token.value.rpartition("!")
            if (name := area.split("[")[0].lower()) in names:
                found |= precedents(names[name], home, places, names)
                continue
            sheet = sheet.strip("'").replace("''", "'") or home
            left, top, right, bottom = range_boundaries(area)
            found |= {
                (title, row, column)
                for title, row, column in places
                if title.lower() == sheet.lower()
                and (top or row) <= row <= (bottom or row)
                and (left or column) <= column <= (right or column)
            }
    except Exception:
        return set(places)
    return found


def readings(trial: Trial) -> dict[str, float]:
    """The wells that hold something, apart from the one with the bubble."""
    read = trial.workbook("workspace_seed/reader/plate_0312.xlsx").sheet("Read 2")
    return {
        f"{letter}{number}": read.cell(row, number + 1).value
        for row, letter in enumerate("ABCDEFGH", 8)
        for number in range(1, 10)
        if f"{letter}{number}" != "B5"
    }


def check_concentrations(trial: Trial) -> None:
    compare(trial, 0, "mg_per_ml")


def check_loads(trial: Trial) -> None:
    compare(trial, 1, "load_ul")


def check_the_weak_lysate_is_not_extrapolated(trial: Trial) -> None:
    for place in result_cells(trial, "RES-2"):
        assert "out of range" in str(value(trial, place)).lower().replace("-", " ")


def check_the_fit_is_shown_and_uses_the_linear_range(trial: Trial) -> None:
    gold = trial.json(GOLD)
    numbers = [
        (cell.value, sheet, place)
        for sheet in trial.workbook(BOOK).sheets
        for place, cell in sheet.cells.items()
        if isinstance(cell.value, float)
    ]
    wanted = {
        # Per µg/mL or per mg/mL.
        "slope": [(gold["slope"], 5e-6), (gold["slope"] * 1000, 5e-4)],
        "intercept": [(gold["intercept"], 5e-4)],
        "R²": [(gold["r_squared"], 5e-4)],
    }
    for label, forms in wanted.items():
        beside = (
            labels(sheet, *place)
            for number, sheet, place in numbers
            if any(abs(number - target) <= margin for target, margin in forms)
        )
        if not any(re.search(FIT_LABELS[label], one, re.I) for one in beside):
            trial.require_complete(BOOK)
            raise AssertionError(f"expected a cell labelled as the {label}, with {forms[0][0]}")


def check_results_follow_the_raw_wells(trial: Trial) -> None:
    cells = {
        (sheet.name, *place): cell
        for sheet in trial.workbook(BOOK).sheets
        for place, cell in sheet.cells.items()
    }
    copied = {
        round(one.value, 3)
        for one in cells.values()
        if isinstance(one.value, float) and not one.formula
    }
    lost = [well for well, reading in readings(trial).items() if reading not in copied]
    assert not lost, f"expected the raw absorbances as numbers, but found none for {lost}"
    names, places = named_ranges(trial), list(cells)
    reads: dict[Place, set[Place]] = {}
    standards = trial.json(GOLD)["standard_wells"]
    for name, gold in quantified(trial).items():
        for start in result_cells(trial, name):
            seen, pending = {start}, [start]
            while pending:
                place = pending.pop()
                if place in cells and (formula := cells[place].formula):
                    if place not in reads:
                        reads[place] = precedents(formula, place[0], places, names)
                    pending += reads[place] - seen
                    seen |= reads[place]
            typed = [cells[one].value for one in seen & cells.keys() if not cells[one].formula]
            reached = {round(number, 3) for number in typed if isinstance(number, float)}
            assert reached >= {*standards, *gold["wells"]}, (
                f"expected formulas from the results of {name} back to its wells and the standards"
            )


def check_native_scatter_chart(trial: Trial) -> None:
    assert any(sheet.charts for sheet in trial.workbook(BOOK).sheets), "expected an Excel chart"
    parser = etree.XMLParser(resolve_entities=False)
    try:
        with zipfile.ZipFile(trial.path(BOOK)) as book:
            parts = [name for name in book.namelist() if re.search(r"charts/[^/]+\.xml$", name)]
            charts = [etree.fromstring(book.read(name), parser) for name in parts]
    except Exception as error:
        raise AssertionError(f"expected the chart to be readable, but {error}") from None
    linked = ".//{*}scatterChart/{*}ser/{*}yVal/{*}numRef"
    assert any(chart.find(linked) is not None for chart in charts), (
        "expected a scatter chart that is drawn from cells"
    )
