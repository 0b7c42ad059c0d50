import random
from itertools import pairwise

import pptx
import pytest
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.util import Pt

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.tasks.model import Check
from tests.support.documents import docx, edited, grade, saved, verdict

FONT, LAYOUT, SLIDES = "docx_font_style", "docx_paragraph_format", "pptx_text_style"
BOX = (0, 0, 900_000, 900_000)


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(content, properties="", style=None):
    named = f'<w:pStyle w:val="{style}"/>' if style else ""
    return f"<w:p><w:pPr>{named}{properties}</w:pPr>{content}</w:p>"


def table(*cells, options=""):
    rows = "".join(f"<w:tr><w:tc>{cell}</w:tc></w:tr>" for cell in cells)
    return f"<w:tbl><w:tblPr>{options}</w:tblPr>{rows}</w:tbl>"


def assert_verdicts(root, type, content, **matches_by_status):
    """Each match is a check of its own, and must get the status that it is listed under."""
    name = f"a.{type[:4]}"
    cases = [(status, one) for status, matches in matches_by_status.items() for one in matches]
    checks = [
        Check(str(index), type, {"file": f"run_outputs/{name}", "matches": [match]})
        for index, (_, match) in enumerate(cases)
    ]
    for (status, match), result in zip(cases, grade(root, {name: content}, checks), strict=True):
        assert result.status == status, (match, result.detail)


X = run("x")
GRID = '<w:tblStyle w:val="LightList-Accent1"/>'
SONG = '<w:rFonts w:ascii="Arial" w:eastAsia="宋体"/>'
FONTS = {
    "defaults": (
        paragraph(X),
        [{"font_name": "cambria", "font_size_pt": "11", "bold": False, "color_rgb": 0}],
        [{"bold": True}, {"font_size_pt": 12}, {"underline": True}, {"text": "y"}],
    ),
    "heading": (
        paragraph(X, style="Heading1"),
        [{"bold": True, "font_name": "Calibri", "font_size_pt": 14, "color_rgb": "#365f91"}],
        [{"bold": "false"}, {"color_rgb": "4F81BD"}],
    ),
    "style chain": (paragraph(X, style="TOCHeading"), [{"bold": True}], [{"italic": True}]),
    "switched off": (
        paragraph(run("x", '<w:b w:val="0"/>') + run(" "), style="Heading1"),
        [{"bold": False}],
        [{"bold": True}],
    ),
    "toggle": (
        paragraph(run("a") + run("b", '<w:rStyle w:val="Emphasis"/>'), style="Quote"),
        [{"run_text": "a", "italic": True}, {"run_index": 1, "italic": False}],
        [{"run_text": "b", "italic": True}, {"run_index": 2}],
    ),
    "a theme font beats a name": (
        paragraph(run("x", '<w:rFonts w:ascii="Arial" w:asciiTheme="majorHAnsi"/>')),
        [{"font_name": "Calibri"}],
        [{"font_name": "Arial"}],
    ),
    "stale theme colour": (
        paragraph(run("x", '<w:color w:val="FF0000" w:themeColor="text2"/>')),
        [{"color_rgb": "1F497D"}],
        [{"color_rgb": "FF0000"}],
    ),
    "chinese": (
        paragraph(run("报告 2024", SONG)),
        [{"font_name": "宋体"}, {"font_name": "SimSun"}, {"font_name": "Arial"}],
        [{"run_text": "报告", "font_name": "Arial"}, {"run_text": 2024, "font_name": "宋体"}],
    ),
    "a chinese font in the latin slot": (
        paragraph(run("报告 2024", '<w:rFonts w:ascii="黑体" w:eastAsia="宋体"/>')),
        [{"font_name": "宋体"}],
        [{"font_name": "黑体"}],
    ),
    "header row of a nested table": (
        table(table(paragraph(run("head")), paragraph(run("body")), options=GRID)),
        [{"text": "head", "bold": True, "color_rgb": "FFFFFF"}],
        [{"text": "body", "color_rgb": "FFFFFF"}, {"paragraph_number": 1}],
    ),
    "header row switched off": (
        table(paragraph(X), options=GRID + '<w:tblLook w:val="0000"/>'),
        [{"bold": False}],
        [{"bold": True}],
    ),
    "hidden, deleted and linked": (
        paragraph(
            run("x", "<w:b/><w:vanish/>")
            + f"<w:del>{run('y', '<w:b/>')}</w:del>"
            + f"<w:hyperlink>{run('cafe&#x301;', '<w:i/>')}</w:hyperlink>"
        ),
        [{"run_text": "café", "italic": True}],
        [{"bold": True}],
    ),
    "numbers count empty paragraphs": (
        paragraph("") + table(paragraph(run("y"))) + paragraph(X),
        [{"paragraph_number": "2", "text": "x"}, {"paragraph_index": 1}],
        [{"paragraph_number": 2, "text": "y"}, {"paragraph_number": 3}],
    ),
}
LAYOUTS = {
    "defaults": (
        paragraph(X),
        [{"style_name": "正文", "alignment": "LEFT", "space_after_pt": 10, "line_spacing": 1.15}],
        [{"alignment": "center"}, {"line_spacing": 1}, {"left_indent_pt": 1}],
    ),
    "heading": (
        paragraph(X, '<w:jc w:val="both"/><w:spacing w:after="60"/>', "Heading1"),
        [
            {"style_name": "Heading 1", "space_before_pt": 24, "space_after_pt": 3},
            {"style_name": "标题 1", "alignment": "justify"},
        ],
        [{"style_name": "Normal"}],
    ),
    "list": (
        paragraph(X, style="ListBullet2"),
        [{"left_indent_pt": 36, "first_line_indent_pt": -18}],
        [{"first_line_indent_pt": 18}],
    ),
    "own indent in a list": (
        paragraph(X, '<w:ind w:start="1in" w:firstLine="0"/>', "ListBullet2"),
        [{"left_indent_pt": 72, "first_line_indent_pt": 0}],
        [{"left_indent_pt": 36}],
    ),
    "characters and lines": (
        paragraph(
            run("正文", '<w:sz w:val="32"/>'),
            '<w:ind w:firstLineChars="200" w:firstLine="420"/><w:spacing w:beforeLines="50"/>',
        ),
        [{"first_line_indent_pt": 32, "space_before_pt": 6}],
        [{"first_line_indent_pt": 21}],
    ),
    "fixed height": (
        paragraph(X, '<w:spacing w:line="560" w:lineRule="exact"/>'),
        [{"line_spacing": 28}, {"line_spacing": 355600}],
        [{"line_spacing": 2.33}],
    ),
    "table style": (
        table(paragraph(X), options='<w:tblStyle w:val="TableGrid"/>'),
        [{"space_after_pt": 0, "line_spacing": 1}],
        [{"space_after_pt": 10}],
    ),
    "an empty paragraph is not evidence": (
        paragraph("", '<w:jc w:val="center"/>') + paragraph(X),
        [{"paragraph_number": 1, "alignment": "center"}],
        [{"alignment": "center"}],
    ),
}


@pytest.mark.parametrize(("body", "passed", "failed"), FONTS.values(), ids=FONTS)
def test_word_fonts(tmp_path, body, passed, failed):
    assert_verdicts(tmp_path, FONT, docx(body), passed=passed, failed=failed)


@pytest.mark.parametrize(("body", "passed", "failed"), LAYOUTS.values(), ids=LAYOUTS)
def test_word_paragraphs(tmp_path, body, passed, failed):
    assert_verdicts(tmp_path, LAYOUT, docx(body), passed=passed, failed=failed)


def test_a_phrase_is_bold_if_all_of_it_is_however_the_runs_are_cut(tmp_path):
    dice, text = random.Random(4), "abcdefghijkl季度报告"
    cuts = [0, *sorted(dice.sample([1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13], 6)), len(text)]
    cuts = sorted({*cuts, 3, 14})
    runs = [run(text[a:b], "<w:b/>" * (3 <= a < 14)) for a, b in pairwise(cuts)]
    matches = {"passed": [], "failed": []}
    for _ in range(40):
        start, end = sorted(dice.sample(range(len(text) + 1), 2))
        status = "passed" if start >= 3 and end <= 14 else "failed"
        matches[status].append({"run_text": text[start:end], "bold": True})
    assert all(matches.values())
    assert_verdicts(tmp_path, FONT, docx(paragraph("".join(runs))), **matches)


def test_a_style_based_on_itself_and_nonsense_values_do_no_harm(tmp_path):
    body = paragraph(run("x", '<w:sz w:val="big"/><w:color w:val="red"/>'), style="Heading1")
    loop = '<w:basedOn w:val="Normal"/>', '<w:basedOn w:val="Heading1"/>'
    content = edited(docx(body), "word/styles.xml", *loop)
    assert_verdicts(tmp_path, FONT, content, passed=[{"bold": True}])


def test_a_failure_says_what_was_expected_and_found(tmp_path):
    matches = [{"text": "x", "font_size_pt": 16}]
    result = verdict(tmp_path, "a.docx", docx(paragraph(X)), FONT, matches=matches)
    assert "expected font_size_pt 16 at text 'x', but found font_size_pt 11.0 in 'x'" in (
        result.detail
    )
    result = verdict(tmp_path, "b.docx", docx(paragraph(X)), SLIDES, matches=matches)
    assert (result.status, "not a PowerPoint" in result.detail) == ("failed", True)


@pytest.mark.parametrize(
    "match", [{}, {"paragraph_number": 0}, {"font_size_pt": "12pt"}, {"color_rgb": "red"}]
)
def test_a_bad_match_is_refused(tmp_path, match):
    with pytest.raises(TaskError, match="matches"):
        verdict(tmp_path, "a.docx", b"", FONT, matches=[match])


@pytest.fixture(scope="module")
def slides():
    deck = pptx.Presentation()
    cover = deck.slides.add_slide(deck.slide_layouts[2])
    cover.shapes.title.text = "Section"
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Agenda 议程"
    frame = slide.placeholders[1].text_frame
    frame.text = "First\nSecond\nThird"
    frame.paragraphs[1].level = 1
    frame.paragraphs[2].font.bold = True
    box = slide.shapes.add_group_shape().shapes.add_textbox(*BOX).text_frame.paragraphs[0]
    for text in ("Road", "map"):
        piece = box.add_run()
        piece.text, piece.font.size = text, Pt(20)
        piece.font.color.theme_color = MSO_THEME_COLOR.ACCENT_1
        piece.font.color.brightness = -0.25
    link = box.add_run()
    link.text, link.hyperlink.address = "Link", "https://example.com"
    slide.shapes.add_shape(1, *BOX).text = "Button"
    cells = slide.shapes.add_table(2, 1, *BOX).table
    cells.cell(0, 0).text, cells.cell(1, 0).text = "Head", "Cell"
    slide.notes_slide.notes_text_frame.text = "Aside"
    return saved(deck)


def test_slide_text_inherits_from_layout_master_and_theme(tmp_path, slides):
    passed = [
        {"slide_number": 1, "bold": True, "font_size_pt": 40},
        {"slide_index": 1, "text": "Agenda", "font_size_pt": 44, "font_name": "Calibri"},
        {"run_text": "议程", "font_name": "SimSun", "bold": False, "color_rgb": "000000"},
        {"text": "First", "font_size_pt": 32},
        {"text": "First", "run_text": "Second", "font_size_pt": 28},
        {"text": "Third", "bold": True},
        {"run_text": "Roadmap", "font_size_pt": 20, "color_rgb": "376092"},
        {"run_text": "Link", "underline": True, "color_rgb": "0000FF", "font_size_pt": 18},
        {"text": "Button", "color_rgb": "FFFFFF"},
        {"text": "Head", "bold": True, "color_rgb": "FFFFFF"},
        {"text": "Cell", "bold": False, "color_rgb": "000000"},
    ]
    failed = [
        {"slide_number": 1, "text": "Agenda"},
        {"slide_number": 3},
        {"text": "First", "bold": True},
        {"run_text": "议程", "font_name": "Calibri"},
        {"run_text": "mapLink", "font_size_pt": 20},
        {"text": "Agenda", "underline": True},
        {"text": "Aside"},
    ]
    assert_verdicts(tmp_path, SLIDES, slides, passed=passed, failed=failed)


def test_a_dark_master_and_shrunk_text(tmp_path, slides):
    master = "ppt/slideMasters/slideMaster1.xml"
    content = edited(slides, master, 'tx1="dk1"', 'tx1="lt1"')
    shrunk = '<a:bodyPr><a:normAutofit fontScale="62500"/></a:bodyPr>'
    content = edited(content, "ppt/slides/slide2.xml", "<a:bodyPr/>", shrunk)
    passed = [{"text": "First", "color_rgb": "FFFFFF", "font_size_pt": 20}]
    assert_verdicts(tmp_path, SLIDES, content, passed=passed)


def test_an_undefined_table_style_gives_no_made_up_verdict(tmp_path, slides):
    assert_verdicts(
        tmp_path,
        SLIDES,
        edited(slides, "ppt/slides/slide2.xml", "5C22544A", "00000000"),
        passed=[{"text": "Head", "font_size_pt": 18}],
        failed=[{"text": "Head", "bold": True, "font_size_pt": 9}],
        error=[{"text": "Head", "bold": True}],
    )
