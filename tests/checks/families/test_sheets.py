import random

import pytest
import xlwt
from openpyxl.chart import BarChart, Reference
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Color, Font, PatternFill

from pytest_agentbench.artifacts.excel.number_formats import NumberFormat
from pytest_agentbench.core.errors import TaskError
from tests.support.documents import edited, read, saved, verdict, workbook, xlsx


def modern():
    book = workbook(S={"A1": 10, "A2": 50, "A3": "=SUM(A1:A2)", "B1": "title"})
    book["S"]["B1"].font = Font(bold=True, color="FF0000")
    book["S"].merge_cells("B1:C1")
    return book


def old():
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    for row, value in enumerate((10, 50, xlwt.Formula("SUM(A1:A2)"))):
        sheet.write(row, 0, value)
    sheet.write_merge(0, 0, 1, 2, "title", xlwt.easyxf("font: bold on, colour red"))
    return book


@pytest.mark.parametrize(("name", "make"), [("a.xlsx", modern), ("a.xlsm", modern), ("a.xls", old)])
@pytest.mark.parametrize(
    ("type", "place", "right", "wrong"),
    [
        ("cell_number_tolerance", (3, 1), {"value": 60.1, "tolerance": 0.1}, {"value": 70}),
        ("cell_value", (1, 1), {"value": "10"}, {"value": "1"}),
        (
            "cell_comparator",
            (3, 1),
            {"comparator": "lambda x: 5 < int(x.strip()) <= 60"},
            {"comparator": "lambda x: int(x) > 60"},
        ),
        ("formula", (3, 1), {"formula": "= _xlfn.sum( 'S'!a1:a2 )"}, {"formula": "=SUM(A1:A3)"}),
        ("cell_style", (1, 3), {"bold": True, "font_color_rgb": "FF0000"}, {"italic": True}),
    ],
)
def test_every_format_gives_the_same_verdict(tmp_path, name, make, type, place, right, wrong):
    for keys, status in ((right, "passed"), (wrong, "failed")):
        match = {"row": place[0], "col": place[1], **keys}
        result = verdict(tmp_path, name, saved(make()), f"excel_{type}", matches=[match])
        assert result.status == status, result.detail


@pytest.mark.parametrize("body", ["x * 9**9", "x > 1"])
def test_a_bad_lambda_is_the_tasks_fault(tmp_path, body):
    match = {"row": 1, "col": 1, "comparator": f"lambda x: {body}"}
    assert (
        verdict(
            tmp_path, "a.xlsx", saved(modern()), "excel_cell_comparator", matches=[match]
        ).status
        == "error"
    )


def test_inherited_fills(tmp_path):
    book = modern()
    book["S"].column_dimensions["E"].fill = PatternFill("solid", Color(theme=4, tint=0.7999817))
    book["S"].row_dimensions[9].fill = PatternFill("solid", Color(indexed=13))
    book["S"].conditional_formatting.add(
        "A1:A3", CellIsRule("greaterThan", ["55"], fill=PatternFill(bgColor="00FF00"))
    )
    fills = ((8, 5, "DCE6F1"), (9, 5, "FFFF00"), (3, 1, "00FF00"), (2, 1, None))
    matches = [{"row": row, "col": col, "fill_color_rgb": rgb} for row, col, rgb in fills]
    result = verdict(tmp_path, "a.xlsx", saved(book), "excel_cell_style", matches=matches)
    assert result.status == "passed", result.detail


@pytest.mark.parametrize(("name", "status"), [("SimSun", "passed"), ("SimHei", "failed")])
def test_a_font_goes_by_either_of_its_names(tmp_path, name, status):
    book, match = modern(), {"row": 1, "col": 1, "font_name": name}
    book["S"]["A1"].font = Font(name="宋体")
    result = verdict(tmp_path, "a.xlsx", saved(book), "excel_cell_style", matches=[match])
    assert result.status == status


def test_sheet_names(tmp_path):
    for key, status in (("required_sheets", "passed"), ("forbidden_sheets", "failed")):
        assert (
            verdict(tmp_path, "a.xls", saved(old()), "excel_sheet_exists", **{key: ["s"]}).status
            == status
        )


def test_charts_are_described(tmp_path):
    book, chart = modern(), BarChart()
    chart.title = "Trend"
    chart.add_data(Reference(book["S"], 1, 1, 1, 3))
    book["S"].add_chart(chart)
    described = "title 'Trend'; clustered column chart with series (values 'S'!$A$1:$A$3)"
    assert described in read(tmp_path / "a.xlsx", saved(book)).outline


def test_a_shared_formula_moves_with_its_cell(tmp_path):
    part, content = "xl/worksheets/sheet1.xml", xlsx({"A2": 4, "B1": "=A1*2", "B2": "=0"})
    content = edited(content, part, "<f>A1", '<f t="shared" si="0" ref="B1:B2">A1')
    content = edited(content, part, "<f>0</f>", '<f t="shared" si="0"/>')
    cell = read(tmp_path / "a.xlsx", content).sheets[0].cell(2, 2)
    assert (cell.formula, cell.value) == ("=A2*2", 8)


def test_xls_formulas_keep_their_source(tmp_path):
    results = {"-(A1+2)*$A$1": -15, 'IF(A1>=3,"a""b",1.5)': 'a"b', "ROUND('S'!A1/7,2)": 0.43}
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    sheet.write(0, 0, 3)
    for row, formula in enumerate(results, 1):
        sheet.write(row, 0, xlwt.Formula(formula))
    _, *cells = read(tmp_path / "a.xls", saved(book)).sheets[0].cells.values()
    assert {cell.formula[1:]: cell.value for cell in cells} == results


@pytest.mark.parametrize(
    ("keyword", "status"), [("2", "failed"), ("A3", "failed"), ("SUM", "failed"), ("60", "passed")]
)
def test_addresses_and_formula_source_are_not_content(tmp_path, keyword, status):
    for name, book in (("a.xlsx", modern()), ("a.xls", old())):
        assert verdict(tmp_path, name, saved(book), "contain", keywords=[keyword]).status == status


@pytest.mark.parametrize("body", ["open(x)", "x.__class__", "[y for y in x]"])
def test_a_lambda_outside_the_language_is_refused_at_collection(tmp_path, body):
    match = {"row": 1, "col": 1, "comparator": f"lambda x: {body}"}
    with pytest.raises(TaskError, match="may not use"):
        verdict(tmp_path, "a.xlsx", b"", "excel_cell_comparator", matches=[match])


@pytest.mark.parametrize("code", ["0", "0.00", "#,##0", "#,##0.00"])
def test_the_short_cut_shows_numbers_as_the_engine_does(code):
    format, chance = NumberFormat(code), random.Random(1)
    for number in (chance.randrange(10**7) / 1000 for _ in range(500)):
        assert format.show(number) == format.in_full(number)
