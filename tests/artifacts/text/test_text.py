from random import Random

import pytest

from pytest_agentbench.artifacts.reader import Unreadable
from pytest_agentbench.artifacts.text.encoding import decode
from tests.support.documents import pdf, read

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *((encoding, "name,total\n螺丝钉,40\n") for encoding in UNICODE),
        ("gbk", "名称,数量\n螺丝钉,40\n"),
        ("gbk", "男"),
        ("big5", "這是一份關於臺灣的報告，請參閱。"),
        ("big5", "報告"),
        ("cp949", "보고"),
        ("shift_jis", "売上の報告書です"),
        ("cp1252", "Müller’s café costs €5"),
        ("cp1252", "Äpfel, Größe"),
        ("cp1252", "name,total\nSão_Paulo,12\nSmith,7\nnaïve,3\nPeña,9"),
        ("cp1251", "Это годовой отчёт о продажах нашей компании за прошлый год, и он готов."),
    ],
)
def test_encodings(tmp_path, encoding, text):
    assert read(tmp_path / "a.txt", text.replace("\n", "\r\n").encode(encoding)).text == text


def test_valid_utf8_is_never_misread():
    pieces = ["a", " ", "\n", "+AGE-", "~{", "~}", "é", "报告", "Ж", "😀", "\\", "BM", "RIFF"]
    pieces += ["\x1b[0m", "# coding: cp1252\n", "<?xml version='1.0' encoding='latin1'?>"]
    pieces += [f'<meta charset="{name}">' for name in ("gbk", "utf-16", "shift_jis")]
    chance = Random(0)
    texts = ["".join(chance.choices(pieces, k=chance.randint(0, 7))) for _ in range(2000)]
    for text in (*texts, "a" * 300_000 + "é"):
        assert decode(text.encode()) == text


def test_utf8_that_is_cut_inside_a_character_is_still_read(tmp_path):
    assert read(tmp_path / "a.txt", "年度报告".encode()[:-1]).text.startswith("年度报")


def test_binary_data_is_not_text(tmp_path):
    with pytest.raises(Unreadable, match="binary"):
        read(tmp_path / "a.txt", bytes(range(256)))


def test_a_large_file_reads_alike(tmp_path):
    text = "名称,数量\n" + "螺丝钉,40\n" * 60000
    assert read(tmp_path / "a.csv", text.encode("gbk")).text == text


def test_pdf_pages_notes_and_fields(tmp_path):
    annotations = (
        "<</Subtype/FreeText/Rect[0 0 9 9]/Contents(a note)>>"
        "<</Subtype/Widget/FT/Tx/Rect[0 0 9 9]/V(typed in)>>"
        "<</Subtype/Widget/FT/Btn/Rect[0 0 9 9]/V/Off>>"
    )
    assert read(tmp_path / "a.pdf", pdf("a", annotations=annotations)).text == "a\na note\ntyped in"
    document = read(tmp_path / "b.pdf", pdf("one", "two"))
    assert (document.text, document.outline) == ("one\ntwo", "## Page 1\none\n\n## Page 2\ntwo")
