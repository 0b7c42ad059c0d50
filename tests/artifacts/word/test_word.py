import docx as python_docx
import pytest

from pytest_agentbench.artifacts.reader import Unreadable
from tests.support.documents import docx, read, saved


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def paragraph(content):
    return f"<w:p>{content}</w:p>"


def table(content, row=""):
    return f"<w:tbl><w:tr>{row}<w:tc>{content}</w:tc></w:tr></w:tbl>"


BOX = f"<w:txbxContent>{paragraph(run('boxed'))}</w:txbxContent>"
BODIES = {
    "revenue": paragraph(run("rev") + f"<w:hyperlink>{run('enue')}</w:hyperlink>"),
    "Berlin": table(table(paragraph(run("Berlin")))),
    "control": f"<w:sdt><w:sdtContent>{paragraph(run('control'))}</w:sdtContent></w:sdt>",
    "new": paragraph(
        f"<w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:ins>{run('new')}</w:ins>"
        f"<w:moveFrom>{run('moved')}</w:moveFrom>"
    ),
    "joined": paragraph(f"<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('join')}")
    + paragraph(run("ed")),
    "": table(paragraph(run("gone")), "<w:trPr><w:del/></w:trPr>"),
    "7": paragraph(f"<w:r><w:instrText>PAGE</w:instrText></w:r>{run('7')}"),
    "anchor\nboxed": paragraph(
        f"{run('anchor')}<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice>"
        f"<mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></w:r>"
    ),
}


@pytest.mark.parametrize("text", BODIES)
def test_text_is_what_a_person_reads(tmp_path, text):
    assert read(tmp_path / "a.docx", docx(BODIES[text])).text == text


def test_structure_is_in_the_outline_alone(tmp_path):
    made = python_docx.Document()
    made.add_comment(made.add_heading("Plan", 2).runs, "remark")
    made.add_paragraph("first", "List Number")
    made.add_paragraph("second", "List Number")
    left, right = made.add_table(1, 2).rows[0].cells
    left.text, right.text = "a", "b"
    made.sections[0].header.paragraphs[0].text = "top"
    made.sections[0].footer.paragraphs[0].text = "bottom"
    document = read(tmp_path / "a.docx", saved(made))
    assert document.text == "Plan\nfirst\nsecond\na\tb\nremark\ntop\nbottom"
    assert document.outline.startswith("## Plan\n\n1. first\n\n2. second\n\n| a | b |")
    assert "[footer]\nbottom" in document.outline
    assert "2. second" in document.spellings[0]


def test_footnotes(tmp_path):
    from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
    from docx.opc.packuri import PackURI
    from docx.opc.part import Part

    made = python_docx.Document()
    notes = (
        f'<w:footnotes xmlns:w="w"><w:footnote>{paragraph(run("ibid"))}</w:footnote></w:footnotes>'
    )
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode())
    made.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    assert read(tmp_path / "a.docx", saved(made)).text == "ibid"


@pytest.mark.parametrize(
    "body", ["<w:p>", "<w:sdt>" * 5000 + "</w:sdt>" * 5000], ids=["cut", "deep"]
)
def test_bad_xml_is_the_files_fault(tmp_path, body):
    with pytest.raises(Unreadable):
        read(tmp_path / "a.docx", docx(body))
