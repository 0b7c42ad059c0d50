import pptx
import pytest
from openpyxl.styles import Font, PatternFill
from pptx.dml.color import RGBColor
from pptx.util import Pt

from tests.support.documents import docx, pdf, saved, verdict, workbook

WHITE = '<w:color w:val="FFFFFF"/>'
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90">{}</svg>'


def word(run="", paragraph=""):
    return docx(
        f"<w:p><w:pPr>{paragraph}</w:pPr><w:r><w:rPr>{run}</w:rPr><w:t>Total 42</w:t></w:r></w:p>"
    )


def deck(color="000000", size=18, band=None, background=None, hidden=False):
    """``band`` is how far down a dark shape lies."""
    made = pptx.Presentation()
    slide = made.slides.add_slide(made.slide_layouts[6])
    fills = [slide.background.fill] * bool(background)
    if band is not None:
        fills.append(slide.shapes.add_shape(1, 0, Pt(band), Pt(500), Pt(50)).fill)
    for fill in fills:
        fill.solid()
        fill.fore_color.rgb = RGBColor(0, 0, 60)
    run = slide.shapes.add_textbox(0, 0, Pt(300), Pt(40)).text_frame.paragraphs[0].add_run()
    run.text, run.font.size, run.font.color.rgb = "Total 42", Pt(size), RGBColor.from_string(color)
    slide.element.set("show", str(int(not hidden)))
    return saved(made)


def book(font=None, fill=None, hide=None, format="General"):
    made = workbook(Sheet={"A1": (4200, format)}, Workings={"A1": "many hidden words"})
    made["Workings"].sheet_state, sheet = "hidden", made["Sheet"]
    sheet["A1"].font = font or Font()
    if fill:
        sheet["A1"].fill = PatternFill("solid", fill)
    sheet.row_dimensions[1].hidden, sheet.column_dimensions["A"].hidden = hide == 1, hide == "A"
    return saved(made)


def drawn(operators):
    """In place of the page's own, and as long, so that the offsets hold."""
    old = b"BT /F1 12 Tf 14 TL 72 720 Td"
    return pdf("Total 42").replace(old, operators.ljust(len(old)))


FAINT, SMALL, HIDDEN = "lost on its background", "under 6 pt", "hidden"
CASES = [
    ("a.docx", word(), None),
    ("a.docx", word(WHITE), FAINT),
    ("a.docx", word(WHITE, '<w:shd w:val="clear" w:fill="1F3864"/>'), None),
    ("a.docx", word(WHITE, '<w:shd w:val="solid" w:color="1F3864"/>'), None),
    ("a.docx", word(WHITE + '<w:highlight w:val="black"/>'), None),
    ("a.docx", word('<w:sz w:val="8"/>'), SMALL),
    ("a.docx", word("<w:vanish/>"), HIDDEN),
    ("a.pptx", deck(), None),
    ("a.pptx", deck("FFFFFF"), FAINT),
    ("a.pptx", deck("FFFFFF", band=0), None),
    ("a.pptx", deck("FFFFFF", band=300), FAINT),
    ("a.pptx", deck("FFFFFF", background=True), None),
    ("a.pptx", deck("000040", background=True), FAINT),
    ("a.pptx", deck(size=4), SMALL),
    ("a.pptx", deck(hidden=True), HIDDEN),
    ("a.xlsx", book(), None),
    ("a.xlsx", book(Font(color="FFFFFF")), FAINT),
    ("a.xlsx", book(Font(color="FFFFFF"), "1F3864"), None),
    ("a.xlsx", book(Font(size=4)), SMALL),
    ("a.xlsx", book(hide=1), HIDDEN),
    ("a.xlsx", book(hide="A"), HIDDEN),
    ("a.xlsx", book(format=";;;"), HIDDEN),
    ("a.pdf", pdf("Total 42"), None),
    ("a.pdf", drawn(b"1 g BT /F1 12 Tf 72 720 Td"), FAINT),
    ("a.pdf", drawn(b"BT 3 Tr /F1 12 Tf 72 720 Td"), FAINT),
    ("a.pdf", drawn(b"BT /F1 12 Tf 900 720 Td"), FAINT),
    ("a.pdf", drawn(b"BT /F1 4 Tf 72 720 Td"), SMALL),
    ("a.html", '<p style="color: white">Total 42</p>', FAINT),
    ("a.html", '<div style="background:#123"><p style="color:#fff">Total 42</p></div>', None),
    ("a.html", '<style>p {background: navy}</style><p style="color:#fff">Total 42</p>', None),
    ("a.html", '<p style="font-size:3px">Total 42</p>', SMALL),
    ("a.svg", SVG.format('<text fill="#fff">Total 42</text>'), FAINT),
    ("a.svg", SVG.format('<rect fill="navy"/><text fill="#fff">Total 42</text>'), None),
    ("a.svg", SVG.format('<g opacity="0"><text>Total 42</text></g>'), HIDDEN),
    ("a.md", "# Total\n42 < 43", None),
    ("a.md", "Hi\n<!-- Total 42 -->", HIDDEN),
    ("a.txt", "Total 42", None),
    ("a.txt", " \n", "found none"),
]


@pytest.mark.parametrize(("name", "content", "why"), CASES, ids=lambda one: str(one)[:6])
def test_legible(tmp_path, name, content, why):
    found = verdict(tmp_path, name, content, "legible")
    assert found.status == ("failed" if why else "passed"), found.detail
    assert (why or "") in found.detail


def test_keywords_must_be_in_the_part_that_can_be_read(tmp_path):
    page = f'<p>{"Plain words. " * 40}<span style="color:#fff">4200</span></p>'
    found = [verdict(tmp_path, "a.html", page, "legible", keywords=[k]) for k in ("plain", 4200)]
    assert [one.status for one in found] == ["passed", "failed"]


def test_a_task_may_ask_for_larger_type(tmp_path):
    assert "under 24 pt" in verdict(tmp_path, "a.pptx", deck(), "legible", min_pt=24).detail
