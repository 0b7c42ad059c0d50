"""A large sheet is read in pieces, and must come out as it does when it is parsed whole."""

import random
import zipfile

import pytest

from pytest_agentbench.artifacts.excel import fragments, xlsx
from pytest_agentbench.artifacts.excel.packed_block import BlockRows
from pytest_agentbench.artifacts.limits import ReadLimits
from pytest_agentbench.artifacts.reader_call import call_reader, call_reader_in_child
from pytest_agentbench.artifacts.workbook import Workbook, address

READER = "pytest_agentbench.artifacts.excel.xlsx:read"
MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\r\n'
FORMATS = [
    *("General", "@", "0", "#,##0.00", "0.0%", "yyyy-mm-dd", "mm-dd-yy", "[h]:mm", "h:mm AM/PM"),
    *("#,##0;(#,##0)", "0.00E+00", ";;;", "# ?/?"),
]
NUMBERS = [
    "0",
    "-0",
    "-0.0",
    "1",
    "007",
    "2.5",
    "1.005",
    "1E-7",
    "1.5e-12",
    "60",
    "1e9",
    "+3",
    ".5",
]
TEXTS = [
    *("plain", " spaced ", "1,234", "-5", "a&amp;b &lt;c&gt;", "&#10;&#x4e2d;", "中文 😀", "x > y"),
    *(
        "a_x000D_b",
        "_x005F_x0041_",
        "one\r\ntwo\rthree\n",
        "tab\there",
        "_x0000_",
        "\ue0f0",
    ),
]
RAISED = '<r><t>10</t></r><r><rPr><b/><vertAlign val="superscript"/></rPr><t>2</t></r>'
GUIDED = '<t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh>'
STRINGS = [*(f"<t>{one}</t>" for one in (*TEXTS, "") * 6), RAISED, GUIDED, "<t/>"]
RARE_CELLS = [
    't="e"><v>#DIV/0!</v>',
    't="d"><v>2024-02-29T12:00:00</v>',
    't="str"><v>a_x0041_</v>',
    't="b"><v>true</v>',
    f't="inlineStr"><is>{RAISED}</is>',
    't="inlineStr"><is><t></t></is>',
    't="inlineStr"><v>3</v>',
    't="inlineStr"><is><t><![CDATA[a<b]]></t></is>',
    *(f't="s"><v>{len(STRINGS) - n}</v>' for n in (1, 2, 3)),
    's="3"><v>12345678901234567890</v>',
    "><v> 4 </v>",
    "><v></v>",
    "><f>SUM(A1:A60)+COUNTA(B1:C60)</f><v>1</v>",
    "><f>NOSUCH(1)</f>",
]


def cell(chance, kind, style, oddness):
    """What follows the cell's address."""
    if chance.random() < oddness:
        return f" {chance.choice(RARE_CELLS)}</c>".replace(" >", ">", 1)
    style = f' s="{style}"' if style else ""
    if kind == "empty":
        return style + chance.choice(["/>", " />", "></c>"])
    if kind == "inline":
        space = chance.choice(["", ' xml:space="preserve"'])
        return f'{style} t="inlineStr"><is><t{space}>{chance.choice(TEXTS)}</t></is></c>'
    attribute, value = {
        "shared": (' t="s"', chance.randrange(len(STRINGS) - 3)),
        "truth": (' t="b"', chance.randrange(2)),
        "whole": (' t="n"', chance.randrange(50_000)),
        "amount": ("", chance.randrange(10**7) / 1000 * 3),
        "signed": ("", chance.uniform(-1, 1) * 10 ** chance.randrange(-9, 15)),
        "edge": ("", chance.choice(NUMBERS)),
    }[kind]
    return f"{style}{attribute}><v>{value}</v></c>"


def rows(chance):
    kinds = ["empty", "inline", "shared", "truth", "whole", "amount", "signed", "edge"]
    forms = [(chance.choice(kinds), chance.randrange(len(FORMATS))) for _ in range(7)]
    oddness, gaps = chance.choice([0, 0.01]), chance.choice([0, 0.05, 0.7])
    number = 0
    for _ in range(60):
        number += 1 + (chance.random() < gaps)
        cells = "".join(
            f'<c r="{address(number, column)}"'
            + cell(chance, *(chance.choice(forms) if chance.random() < gaps else form), oddness)
            for column, form in zip((1, 2, 3, 5, 26, 27), forms, strict=False)
            if chance.random() >= gaps
        )
        more = chance.choice(["", ' spans="1:27" x:dy="0.25"', ' hidden="false"'])
        if chance.random() < 2 * oddness:
            more = chance.choice([' hidden="1"', ' s="3" customFormat="1"'])
        yield f'<row r="{number}"{more}' + (f">{cells}</row>" if cells else "/>")


def write(path, sheets, *, from_1904=False, strings=STRINGS, start=DECLARATION):
    def links(*pairs):
        listed = (
            f'<Relationship Id="{target}" Type="{LINKS}/{kind}" Target="{target}.xml"/>'
            for kind, target in pairs
        )
        return f"<Relationships>{''.join(listed)}</Relationships>"

    names = [f"s{n}" for n in range(len(sheets))]
    codes = (f'<numFmt numFmtId="{200 + n}" formatCode="{f}"/>' for n, f in enumerate(FORMATS))
    styles = (f'<xf numFmtId="{200 + n}"/>' for n in range(len(FORMATS)))
    tabs = (
        f'<sheet name="{name}" r:id="{name}" state="{"hidden" if n else "visible"}"/>'
        for n, name in enumerate(names)
    )
    parts = {
        "_rels/.rels": links(("officeDocument", "xl/book")),
        "xl/_rels/book.xml.rels": links(
            ("styles", "styles"), ("sharedStrings", "strings"), *(("worksheet", n) for n in names)
        ),
        "xl/book.xml": f'<workbook {MAIN} xmlns:r="{LINKS}"><workbookPr date1904="{from_1904:d}"/>'
        f"<sheets>{''.join(tabs)}</sheets></workbook>",
        "xl/styles.xml": f"<styleSheet {MAIN}><numFmts>{''.join(codes)}</numFmts>"
        f"<cellXfs>{''.join(styles)}</cellXfs></styleSheet>",
        "xl/strings.xml": f"<sst {MAIN}>{''.join(f'<si>{one}</si>' for one in strings)}</sst>",
    }
    for name, xml in zip(names, sheets, strict=True):
        parts[f"xl/{name}.xml"] = (
            f'{start}<worksheet {MAIN} xmlns:x="x"><cols><col min="4" max="4" style="3"/></cols>'
            f'<sheetData>{xml}</sheetData><mergeCells><mergeCell ref="A1:B1"/></mergeCells>'
            "<headerFooter><oddFooter>&amp;Cend</oddFooter></headerFooter></worksheet>"
        )
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml.encode(errors="surrogateescape"))
    return path


def everything(book):
    if not isinstance(book, Workbook):
        return type(book), str(book)
    sheets = [
        (
            (sheet.name, sheet.hidden, sheet.notes, len(sheet.cells)),
            # 1, 1.0 and True are equal, but do not compare alike in a check.
            [repr(one) for one in sheet.cells.items()],
            {**vars(sheet.looks), "cells": dict(sheet.looks.cells)},
            [(sheet.cell(n, 4), sheet.looks.number(n, 4)) for n in range(130)],
        )
        for sheet in book.sheets
    ]
    return book.text, book.spellings, book.fields, book.outline, book.gaps, sheets


@pytest.fixture
def compare(monkeypatch):
    def both_ways(path):
        """Whether some rows were read as blocks."""
        monkeypatch.setattr(fragments, "PIECE_BYTES", 10**8)
        whole = call_reader(READER, path, ReadLimits())
        monkeypatch.setattr(fragments, "PIECE_BYTES", 900)
        pieces = call_reader(READER, path, ReadLimits())
        assert everything(pieces) == everything(whole), path.name
        return any(isinstance(one.cells.rows, BlockRows) for one in getattr(pieces, "sheets", ()))

    return both_ways


def test_generated_workbooks_read_alike_both_ways(tmp_path, monkeypatch, compare):
    monkeypatch.setattr(xlsx, "_OUTLINE_CHARACTERS", 2500)
    with_blocks = 0
    for seed in range(40):
        chance = random.Random(seed)
        sheets = [chance.choice(["", "\n "]).join(rows(chance)) for _ in range(2)]
        with_blocks += compare(write(tmp_path / f"{seed}.xlsx", sheets, from_1904=seed % 3 == 0))
    assert with_blocks > 25


def plain_rows(first, last):
    cells = '<c r="A{0}" s="3"><v>{0}.5</v></c><c r="B{0}" t="inlineStr"><is><t>n{0}</t></is></c>'
    return "".join(f'<row r="{n}">{cells.format(n)}</row>' for n in range(first, last + 1))


def one_row(cell, attributes='r="41"'):
    return f'<row {attributes}><c r="A41"{cell}</c></row>'


INTRUDERS = {
    "a comment": f"<!--{plain_rows(41, 70)}-->",
    "an instruction": f"<?skip {plain_rows(41, 70)}?>",
    "character data": f"<![CDATA[{plain_rows(41, 70)}]]>",
    "another namespace": f'<other xmlns="other">{plain_rows(41, 70)}</other>',
    "a row in another namespace": one_row("><v>1</v>", 'r="41" xmlns="other"'),
    "rows in a row": f'<row r="41">{plain_rows(42, 70)}</row>',
    "a second list": f'</sheetData><sheetData xmlns="other">{plain_rows(41, 70)}',
    "a row twice": plain_rows(40, 40).replace("A40", "C40"),
    "an earlier row": one_row("><v>1</v>", 'r="20"'),
    "earlier rows": plain_rows(10, 35).replace(".5", ".25"),
    "a row with no number": "<row><c><v>1</v></c></row>",
    "cells out of order": '<row r="41"><c r="B41"><v>1</v></c><c r="A41"><v>2</v></c></row>',
    "a cell twice": '<row r="41"><c r="A41"><v>1</v></c><c r="A41" s="3"/></row>',
    "an array over plain rows": one_row('><f t="array" ref="A41:A100">ROW(B1:B60)</f>'),
    "a spill into plain rows": one_row("><f>SEQUENCE(60)</f>"),
    "a row past the last": one_row("><v>1</v>", 'r="1048577"'),
    "a column past the last": '<row r="41"><c r="XFE41"><v>1</v></c></row>',
    "an unknown style": one_row(' s="99"><v>1</v>'),
    "an unknown string": one_row(' t="s"><v>999</v>'),
    "an unknown prefix": one_row("><v>1</v>", 'r="41" y:a="1"'),
    "an attribute twice": one_row("><v>1</v>", 'r="41" r="42"'),
    "too large a number": one_row("><v>1e999</v>"),
    "no number": one_row("><v>1-2</v>"),
    "an open tag": '<row r="41">',
    **{
        f"the text {text!a}": one_row(f' t="inlineStr"><is><t>{text}</t></is>')
        for text in ("a & b", "&#0;", "\x01", "]]>", "\uffff", "\udcff", "_xD83D_")
    },
}


@pytest.mark.parametrize("name", INTRUDERS)
def test_odd_or_corrupt_xml_among_plain_rows_reads_alike(tmp_path, compare, name):
    compare(write(tmp_path / "a.xlsx", [plain_rows(1, 40) + INTRUDERS[name] + plain_rows(71, 110)]))


@pytest.mark.parametrize(
    "start",
    ['<?xml version="1.0" encoding="ISO-8859-1"?>', '<!DOCTYPE w [<!ATTLIST c s CDATA "5">]>'],
)
def test_a_start_that_changes_the_meaning_of_rows_is_obeyed(tmp_path, compare, start):
    xml = plain_rows(1, 40).replace("<t>n", "<t>é")
    assert not compare(write(tmp_path / "a.xlsx", [xml], start=start))


def test_a_corrupt_shared_string_is_refused_alike(tmp_path, compare):
    strings = [*STRINGS[:50], "<t>a & b</t>", *STRINGS[50:]]
    assert not compare(write(tmp_path / "a.xlsx", [plain_rows(1, 40)], strings=strings))


def test_blocks_come_from_the_child_and_obey_its_limits(tmp_path):
    path = write(tmp_path / "a.xlsx", [plain_rows(1, 3000)])
    sheet = call_reader_in_child(READER, path, ReadLimits()).sheets[0]
    assert isinstance(sheet.cells.rows, BlockRows)
    assert sheet.cell(2999, 1)[:2] == (2999.5, "2,999.50")
    assert "past the limit" in str(
        call_reader_in_child(READER, path, ReadLimits(text_characters=9))
    )
