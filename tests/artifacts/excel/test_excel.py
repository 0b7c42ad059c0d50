import datetime
import random
from decimal import ROUND_HALF_UP, Decimal

import pytest
import xlwt
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

from pytest_agentbench.artifacts.excel.number_formats import NumberFormat
from pytest_agentbench.artifacts.reader import Unreadable
from tests.support.documents import edited, read, saved, workbook, xlsx

SHEET = "xl/worksheets/sheet1.xml"
DATA = {"A1": "key", "B1": "n", "A2": "a", "B2": 1, "A3": "b", "B3": 2, "A4": "a", "B4": 3}


def column(tmp_path, contents):
    cells = {f"D{row}": content for row, content in enumerate(contents, 1)}
    book = workbook(Sheet={**DATA, **cells}, 其他={"A1": 5, "A2": "=Sheet!D1"})
    book.defined_names["rate"] = DefinedName("rate", attr_text="'其他'!$A$1")
    book.defined_names["其他"] = DefinedName("其他", attr_text="Sheet!$B$3")
    sheet = read(tmp_path / "a.xlsx", saved(book)).sheets[0]
    return [sheet.cell(row, 4) for row in range(1, len(contents) + 1)]


def test_values_that_the_formula_engine_refuses_do_not_spoil_the_workbook(tmp_path):
    cells = {"A1": "ok _xD83D__xDE00_", "A2": "_xD83D_", "A3": 777, "B1": '=A1&"!"', "B3": "=A3+1"}
    content = edited(xlsx(cells), SHEET, "777", "1e999")
    sheet = read(tmp_path / "a.xlsx", content).sheets[0]
    shown = [sheet.cell(*place).shown for place in ((1, 2), (2, 1), (3, 2))]
    assert shown == ["ok 😀!", "\ufffd", "#NUM!"]


def test_formulas_are_computed(tmp_path):
    results = {
        "=SUM(B2:B4)": 6,
        "=其他!A2*rate": 30,
        '=IFERROR(其他*其他!A1,0)&"其他"': "10其他",
        '=SUMPRODUCT((A2:A4="a")*B2:B4)': 4,
        '=_xlfn.XLOOKUP("b",A2:A4,B2:B4)': 2,
        '=VLOOKUP("b",A:B,2,FALSE)': 2,
        '=ROUND(AVERAGEIF(A2:A4,"a",B2:B4)/3,2)': 0.67,
        '=COUNTIFS(A2:A4,"a",B2:B4,">1")': 1,
        "=_xlfn.LET(_xlpm.x,2,_xlpm.x+1)": 3,
        '="FOO("&B2': "FOO(1",
        '=IF(B2>5,"x","")': "",
        "=B2>0": True,
        '=TEXT(DATE(2024,5,7),"yyyy年m月d日")': "2024年5月7日",
        '=TEXT(SUM(B3,0.5),"0")&TEXT(A2,"0")': "3a",
        '=TEXT(45419.5,"yyyy-mm-dd hh:mm:ss")': "2024-05-07 12:00:00",
        '=TEXT(MID("x19900307",2,8),"0000-00-00")': "1990-03-07",
        '=TEXT("2024-05-07","yyyy/m")&TEXT("","0")&TEXT(TRUE,"0")': "2024/5TRUE",
        '=TEXT(0.0099,"0.0%")&TEXT(0.47,"0")&TEXT(0.997,"0.00")': "1.0%01.00",
        '=TEXT(TEXT(0.46,"0.0"),IF(B2,"0.00","0"))': "0.50",
        '=TEXT(-0.01,"0%")&TEXT(-1,"0")&TEXT("a","0.0")': "-1%-1a",
        '=1.1*B4&"%"': "3.3%",
        '=CONCATENATE(B2/3,"|","1101011990030712345")': "0.333333333333333|1101011990030712345",
        '=COUNTIF(B2:B4,">150%")&">150%"': "2>150%",
        '=SUMIFS(B2:B4,B2:B4,"<=200%")': 3,
        "=SUBTOTAL(109,B2:B4)": 6,
        "=A2+1": "#VALUE!",
        "=1/0": "#DIV/0!",
        "=nope+1": "#NAME?",
        "=Nope!A1": "#REF!",
    }
    cells = column(tmp_path, results)
    assert {cell.formula: cell.unknown or cell.value for cell in cells} == results


def test_what_the_engine_cannot_do_is_unknown_and_so_is_what_depends_on_it(tmp_path):
    doubtful = [
        "=IFERROR(CUBEVALUE(1),5)",
        "=IFERROR(D1+1,0)",
        '=COUNTIF(D1:D2,"x")',
        "=其他!A2",
        '=INDIRECT("D1")',
        '=SUMPRODUCT(--ISNUMBER(SEARCH("a",A2:A4)))',
        "=SUMPRODUCT(1/COUNTIF(A2:A4,A2:A4))",
        "=IFERROR([1]Other!A1,0)",
        "=SUM(B2:B4",
        "=SUM(B2:B4))",
        "=B2+1 units",
        "=B2,B3",
        "=SUMPRODUCT(--ISNUMBER(B1:B4))",
        '=SUMIF(A2:A4,"a",B2)',
        '=COUNTIF(B2:B4,"100%")',
        '=COUNTIF(B2:B4,"<1,000")',
        '=COUNTIF(B2:B4,"> 1")',
        '=TEXT(B2,"aaaa")',
        '=IFERROR(TEXT(B2,"[DBNum2]0"),"")',
    ]
    *cells, sound = column(tmp_path, [*doubtful, "=SUM(B:B)"])
    assert [cell.formula for cell in cells if cell.unknown and cell.value is None] == doubtful
    assert sound.value == 6


def test_a_saved_value_counts_only_where_a_spreadsheet_program_made_it(tmp_path):
    plain = xlsx({"A1": "=CUBEVALUE(1)", "A2": "=1+1"})
    placeholder = edited(plain, SHEET, "</f>", "</f><v>9</v>")
    calculated = edited(placeholder, "xl/workbook.xml", 'fullCalcOnLoad="1"', "")
    assert read(tmp_path / "a.xlsx", placeholder).gaps
    document = read(tmp_path / "b.xlsx", calculated)
    assert (document.text, document.gaps) == ("Sheet\n9\n2", ())


def test_a_subtotal_over_hidden_rows_is_not_guessed(tmp_path):
    book = workbook(Sheet={**DATA, "D1": "=SUBTOTAL(109,B2:B4)", "E1": "=SUM(B2:B4)"})
    book.active.row_dimensions[3].hidden = True
    old = xlwt.Workbook()
    sheet = old.add_sheet("Sheet")
    sheet.write(0, 3, xlwt.Formula("SUBTOTAL(9,B2:B4)"))
    sheet.write(0, 4, xlwt.Formula("SUM(B2:B4)"))
    sheet.write(2, 1, 6)
    sheet.row(2).hidden = True
    for name, one in (("a.xlsx", book), ("a.xls", old)):
        sheet = read(tmp_path / name, saved(one)).sheets[0]
        assert "hidden" in sheet.cell(1, 4).unknown
        assert sheet.cell(1, 5).value == 6


def test_tables_and_array_formulas(tmp_path):
    book = workbook(Sheet={**DATA, "D1": ArrayFormula("D1:D3", "=B2:B4*2"), "E1": "=SUM(D1:D3)"})
    assert read(tmp_path / "a.xlsx", saved(book)).sheets[0].cell(1, 5).value == 12
    book.active.add_table(Table(displayName="Sales", ref="A1:B4"))
    book.active["E2"] = "=SUM(Sales[n])"
    book.active["C3"] = "=Sales[[#This Row],[n]]*5"
    sheet = read(tmp_path / "b.xlsx", saved(book)).sheets[0]
    assert (sheet.cell(2, 5).value, sheet.cell(3, 4).value, sheet.cell(3, 3).value) == (6, 6, 10)


def test_a_long_chain_of_references(tmp_path):
    chain = {f"A{row}": f"=A{row + 1}+1" for row in range(1, 10001)}
    assert read(tmp_path / "a.xlsx", xlsx(chain)).sheets[0].cell(1, 1).value == 10000


def test_number_formats(tmp_path):
    shown = {
        (0.255, "0.0%"): "25.5%",
        (1234.5, "¥#,##0.00"): "¥1,234.50",
        (1234.5, '_("$"* #,##0.00_)'): "$1,234.50",
        (2.5, "0"): "3",
        (7, "000"): "007",
        (0.0099, "0.0%"): "1.0%",
        (-1, "0"): "-1",
        (-0.001, "0.0%"): "-0.1%",
        (-0.0001, "0.0%"): "0.0%",
        (-5, "[Red]0"): "-5",
        (-1, "[$¥-804]#,##0"): "-¥1",
        (-1, "$#,##0"): "-$1",
        (-2, "[$-409]0"): "-2",
        (0.0047, "0%"): "0%",
        (0.997, '0.00"元"'): "1.00元",
        (-0.125, "0.00_);(0.00)"): "(0.13)",
        (0.01, '0.0;-0.0;"-"'): "0.0",
        (970, '0.0,"k"'): "1.0k",
        (0.00123, "0.0E+00"): "1.2E-03",
        (2.54, "0.0x"): "2.5x",
        ("=0.1+0.2", "General"): "0.3",
        (0.00005, "General"): "0.00005",
        (datetime.date(2024, 5, 7), "yyyy年m月d日"): "2024年5月7日",
        ("=DATE(2024,5,7)", "mm-dd-yy"): "2024-05-07",
    }
    cells = column(tmp_path, shown)
    assert [cell.shown.replace(" ", "") for cell in cells] == list(shown.values())


def test_dates_counted_from_1904(tmp_path):
    book = workbook(Sheet={"A1": datetime.date(2024, 5, 7), "A2": "=YEAR(A1)"})
    book.epoch = MAC_EPOCH
    assert read(tmp_path / "a.xlsx", saved(book)).text == "Sheet\n2024-05-07\n2024"


def test_text_outside_the_cells(tmp_path):
    book = workbook(Data={"B2": "=1+2"})
    book["Data"]["B2"].comment = Comment("remark", "someone")
    book["Data"].oddFooter.center.text = "bottom"
    chart = BarChart()
    chart.title = "Trend"
    chart.add_data(Reference(book["Data"], 2, 2, 2, 2))
    book.create_chartsheet("Chart").add_chart(chart)
    document = read(tmp_path / "a.xlsx", saved(book))
    assert document.text == "Data\n3\nbottom\nremark\nChart\nTrend"
    assert document.outline.startswith("## Sheet: Data\nB2: 3 [=1+2]")


def test_a_sheets_claimed_size_is_ignored(tmp_path):
    content = edited(xlsx({"A1": 1, "XFD1048576": 2}), SHEET, "A1:XFD1048576", "A1:A1")
    assert read(tmp_path / "a.xlsx", content).text == "Sheet\n1\n2"


def test_a_broken_sheet_is_the_files_fault(tmp_path):
    with pytest.raises(Unreadable):
        read(tmp_path / "a.xlsx", edited(xlsx({"A1": 1}), SHEET, "</sheetData>", ""))


@pytest.mark.parametrize(("code", "places"), [("0%", 0), ("0.0%", 1), ("0.00%", 2)])
def test_a_percentage_rounds_half_away_from_zero(code, places):
    format, chance = NumberFormat(code), random.Random(1)
    for _ in range(500):
        number = Decimal(chance.randrange(10**4)).scaleb(-chance.randrange(2, 7))
        shown = (number * 100).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
        assert format.show(float(number))[1] == f"{shown}%"
