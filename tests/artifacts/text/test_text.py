import pytest

from pytest_agentbench.artifacts.reader import Unreadable
from tests.support.documents import pdf, read

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *((encoding, "name,total\n螺丝钉,40\n") for encoding in UNICODE),
        ("gbk", "名称,数量\n螺丝钉,40\n"),
        ("gbk", "男"),
        ("big5", "這是一份關於臺灣的報告，請參閱。"),
        ("shift_jis", "売上の報告書です"),
        ("cp1252", "Müller’s café costs €5"),
        ("cp1252", "Äpfel, Größe"),
        ("cp1251", "Это годовой отчёт о продажах нашей компании за прошлый год, и он готов."),
    ],
)
def test_encodings(tmp_path, encoding, text):
    assert read(tmp_path / "a.txt", text.replace("\n", "\r\n").encode(encoding)).text == text


@pytest.mark.parametrize(
    ("encoding", "text"), [("gbk", "小时"), ("big5", "報告"), ("cp949", "보고")]
)
def test_bytes_that_allow_several_readings_keep_them_all(tmp_path, encoding, text):
    document = read(tmp_path / "a.txt", text.encode(encoding))
    assert text in (document.text, *document.spellings)


def test_one_stray_byte_does_not_spoil_utf8(tmp_path):
    assert read(tmp_path / "a.txt", "年度报告".encode() + b"\xff").text.startswith("年度报告")


def test_binary_data_is_not_text(tmp_path):
    with pytest.raises(Unreadable, match="binary"):
        read(tmp_path / "a.txt", bytes(range(256)))


def test_a_large_file_reads_alike(tmp_path):
    assert read(tmp_path / "a.csv", ("名称,1\n" * 60000).encode("gbk")).text == "名称,1\n" * 60000


def test_pdf_pages_notes_and_fields(tmp_path):
    annotations = (
        "<</Subtype/FreeText/Rect[0 0 9 9]/Contents(a note)>>"
        "<</Subtype/Widget/FT/Tx/Rect[0 0 9 9]/V(typed in)>>"
        "<</Subtype/Widget/FT/Btn/Rect[0 0 9 9]/V/Off>>"
    )
    assert read(tmp_path / "a.pdf", pdf("a", annotations=annotations)).text == "a\na note\ntyped in"
    document = read(tmp_path / "b.pdf", pdf("one", "two"))
    assert (document.text, document.outline) == ("one\ntwo", "## Page 1\none\n\n## Page 2\ntwo")
