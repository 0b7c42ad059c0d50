"""Files as people and programs really write them, each with the verdict of someone who opens it."""

import datetime
import io
import random
import zipfile

import pytest
from openpyxl.utils.datetime import MAC_EPOCH
from pptx import Presentation

from pytest_agentbench.checks import line_diff
from tests.support.documents import docx, pdf, read, saved, verdict, workbook, write, xlsx


def passes(tmp_path, name, content, type, **args):
    result = verdict(tmp_path, name, content, type, **args)
    assert result.status in ("passed", "failed"), result.detail
    return result.status == "passed"


def test_what_cells_show_where_libreoffice_is_no_guide(tmp_path):
    shown = {
        (-47.8, '[>=1000]0.0,"K";0'): "-48",
        (5551234, "[<=9999999]###-####;(###) ###-####"): "555-1234",
        (-0.001, "0.00"): "0.00",
        (0.099, "0 ?/?"): "0",
        (45419, '[DBNum1][$-804]yyyy"年"m"月"d"日" aaaa'): "二〇二四年五月七日 星期二",
        (45419.9999999, "yyyy-mm-dd hh:mm"): "2024-05-08 00:00",
        ("=1000.1+0.2-1000.3", "General"): "0",
        ("=SUM('Jan 1:Feb'!A:A)", "General"): "9",
        ('="Jan 1:Feb!A1"', "General"): "Jan 1:Feb!A1",
    }
    cells = {f"A{row}": case for row, case in enumerate(shown, 1)}
    book = workbook(Sheet=cells, **{"Jan 1": {"A1": 4}, "Feb": {"A1": 5}})
    found = read(tmp_path / "a.xlsx", saved(book))
    assert [one.shown for one in found.sheets[0].cells.values()] == list(shown.values())
    assert not found.gaps


def test_a_duration_is_not_moved_with_the_dates_of_a_1904_workbook(tmp_path):
    day = datetime.date(2024, 5, 7)
    book = workbook(Sheet={"A1": (1.5, "[h]:mm"), "A2": day, "A3": "=A1*24", "A4": "=YEAR(A2)"})
    book.epoch = MAC_EPOCH
    cells = read(tmp_path / "a.xlsx", saved(book)).sheets[0].cells.values()
    assert [one.shown for one in cells] == ["36:00", "2024-05-07", "36", "2024"]


def test_a_workbook_may_keep_its_parts_anywhere(tmp_path):
    moved = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(xlsx({"A1": "hello"}))) as old,
        zipfile.ZipFile(moved, "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name.removeprefix("xl/"), old.read(name).replace(b"xl/", b""))
    assert passes(tmp_path, "a.xlsx", moved.getvalue(), "contain", keywords=["hello"])


def slide_with_a_mark():
    deck = Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text_frame.paragraphs[0]
    paragraph.add_run().text = "It was 1040"
    (mark := paragraph.add_run()).text = "1"
    mark.font._element.set("baseline", "30000")
    return saved(deck)


def cell_with_a_mark():
    from openpyxl.cell.rich_text import CellRichText, TextBlock
    from openpyxl.cell.text import InlineFont

    return xlsx({"A1": CellRichText("1040", TextBlock(InlineFont(vertAlign="superscript"), "1"))})


@pytest.mark.parametrize(
    ("name", "make"),
    [("a.pptx", slide_with_a_mark), ("a.xlsx", cell_with_a_mark)],
)
def test_a_footnotes_mark_is_no_digit(tmp_path, name, make):
    assert passes(tmp_path, name, make(), "contain", keywords=[1040])
    assert not passes(tmp_path, name, make(), "number_near", value=10401)


def test_equations_read_as_they_are_typed(tmp_path):
    def part(name, *inner):
        texts = (one if "<" in one else f"<m:r><m:t>{one}</m:t></m:r>" for one in inner)
        return f"<m:{name}>{''.join(texts)}</m:{name}>"

    square = part("sSup", part("e", "10"), part("sup", "2"))
    equations = {
        part("oMath", "1", part("f", part("num", "3"), part("den", "4"))): "1 3/4",
        part("oMath", "y=", part("f", part("num", square, "+1"), part("den", "2"))): "y=(10^2+1)/2",
        part("oMath", part("rad", part("deg"), part("e", "a+b"))): "√(a+b)",
    }
    found = read(tmp_path / "a.docx", docx("".join(f"<w:p>{one}</w:p>" for one in equations)))
    assert found.text.split("\n") == list(equations.values())
    assert passes(tmp_path, "a.txt", "1¾ cups", "contain", keywords=["1 3/4"])


@pytest.mark.parametrize(
    ("text", "there", "absent"),
    [
        ("name;amount\nAl;1040,5\nBo;2.300", [1040.5, 2300], [1040, 5, 2.3]),
        ("amount\n1040,5\n7", [1040.5, 7], [1040]),
        ('name,amount\nAl,"1.040,50 €"', [1040.5], [50]),
        ('name,rooms\nAl,"1,2"', [1, 2], [1.2]),
        ("name;amount\nAl;1,040\nBo;2.5", [1040, 2.5], [1.04]),
    ],
)
def test_a_comma_is_decimal_where_the_file_says_so(tmp_path, text, there, absent):
    found = [passes(tmp_path, "a.csv", text, "number_near", value=one) for one in (*there, *absent)]
    assert found == [True] * len(there) + [False] * len(absent)


@pytest.mark.parametrize(
    ("column", "second", "is_right"),
    [
        ("17.05.2024 03.06.2024", "2024-06-03", True),
        ("17.05.2024 03.06.2024", "2024-03-06", False),
        ("5/17/2024 6/3/2024", "2024-06-03", True),
        ("2024-05-17 03/06/2024", "2024-06-03", False),
        ("17/05/2024 03/06/2024", "03/06/2024", True),
    ],
)
def test_a_columns_dates_are_all_read_one_way(tmp_path, column, second, is_right):
    text, rows = "\n".join(["day", *column.split()]), [{"day": "2024-05-17"}, {"day": second}]
    assert passes(tmp_path, "a.csv", text, "table_match", rows=rows) is is_right


def test_a_pdfs_field_may_have_its_value_on_its_parent(tmp_path):
    from pypdf import PdfWriter
    from pypdf.generic import ArrayObject, DictionaryObject, NameObject, TextStringObject

    def table(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = PdfWriter(clone_from=io.BytesIO(pdf("Name:", annotations=WIDGET)))
    widget = writer._add_object(writer.pages[0]["/Annots"].pop())
    named = {"T": TextStringObject("name"), "V": TextStringObject("Alice")}
    field = writer._add_object(table(FT=NameObject("/Tx"), Kids=ArrayObject([widget]), **named))
    widget.get_object()[NameObject("/Parent")] = field
    writer.pages[0]["/Annots"].append(widget)
    writer.root_object[NameObject("/AcroForm")] = table(Fields=ArrayObject([field]))
    writer.write(content := io.BytesIO())
    assert passes(tmp_path, "a.pdf", content.getvalue(), "contain", keywords=["Alice"])


WIDGET = "<</Type/Annot/Subtype/Widget/Rect[10 10 150 40]>>"


@pytest.mark.parametrize("kinds", [(2, 100, 100), (1, 2, 2)])
def test_a_large_table_of_numbers_rounded_to_cents(tmp_path, kinds):
    chance = random.Random(1)
    rows = [[chance.randrange(most) + chance.random() / 9 for most in kinds] for _ in range(3000)]
    write(tmp_path / "task/gold.csv", "a,b,c\n" + "\n".join(",".join(map(str, r)) for r in rows))
    chance.shuffle(rows)

    def is_right(rows):
        text = "a,b,c\n" + "\n".join(",".join(f"{one:.2f}" for one in row) for row in rows)
        args = {"expected_file": "gold.csv", "tolerance": 0.01}
        return passes(tmp_path, f"{rows[0][2]}.csv", text, "table_match", **args)

    assert is_right(rows)
    assert not is_right([[*rows[0][:2], rows[0][2] + 0.5], *rows[1:]])


def test_an_edit_of_many_repeated_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(line_diff, "STEPS", 10_000)  # So that a small file passes the limit.
    chance = random.Random(1)
    lines = [
        f"{chance.choice(['open', 'shut', 'idle'])} {chance.randrange(3)}" for _ in range(5000)
    ]
    write(tmp_path / "task/before.txt", "\n".join(lines))
    after = "\n".join(lines).replace("open 1", "shut 1")

    def holds(name, text, type, **args):
        return passes(tmp_path, name, text, type, input_file="before.txt", **args)

    assert holds("a.txt", after, "diff_contain_text", keywords=["open 1", "shut 1"])
    assert not holds("a.txt", after, "diff_contain_text", keywords=["idle"])
    assert holds("a.txt", after, "no_unexpected_diff", allowed_patterns=[" 1$"])
    moved = after.replace("idle 2\nidle 0", "idle 0\nidle 2", 1)
    assert not holds("b.txt", moved, "no_unexpected_diff", allowed_patterns=[" 1$"])
