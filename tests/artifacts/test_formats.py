import io
import zipfile
from email.message import EmailMessage

import pytest

from pytest_agentbench.artifacts.reader import Unreadable
from pytest_agentbench.checks.keywords import SearchableText
from tests.support.documents import pdf, read, verdict, write


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def svg(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="140">{body}</svg>'


def ics(*lines):
    event = ("BEGIN:VEVENT", "DTSTART;TZID=Asia/Shanghai:20240517T103000", *lines, "END:VEVENT")
    return "\r\n".join(("BEGIN:VCALENDAR", *event, "END:VCALENDAR", ""))


def mail(body, subject="Hello", **options):
    message = EmailMessage()
    message["Subject"], message["To"], message["Message-ID"] = subject, "bob@a.test", "<777@a>"
    message.set_content(body, **options)
    message.add_attachment(b"payload", "application", "pdf", filename="附件.pdf")
    return message.as_bytes()


def odt(body):
    content = f"<document><body><text>{body}</text></body></document>"
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


PAGE = """<title>Report</title><style>.secret {}</style><!-- note --><h1 class="lead">Net
<b>Rev</b>enue &amp; 年度
报告</h1><table><tr><td>1<td>40</table><p hidden>draft</p><img alt="chart"></html>after"""
FOLDED = ics("SUMMARY:年度报告").encode().replace("度".encode(), b"\xe5\r\n \xba\xa6")
GBK_NAME = zipped({"xxxx.txt": "a"}).replace(b"xxxx", "报告".encode("gbk"))
CASES = [
    (
        "a.html",
        PAGE,
        ["Report", "net revenue & 年度报告", 40, "chart", "after"],
        ["secret", "note", "lead", "table", "draft", 140],
    ),
    ("a.htm", "<p hidden>tab</p><script>code</script>", ["tab"], ["code"]),
    ("a.html", '<meta charset="koi8-r">Выручка'.encode("koi8-r"), ["выручка"], []),
    ("a.html", "<span>1</span><span>40</span>", [40], []),
    ("a.html", "<div>" * 400 + "deep", ["deep"], []),
    (
        "a.svg",
        svg('<style>fill</style><text>Re<tspan>v</tspan><tspan x="0" dy="9">up</tspan></text>'),
        ["Rev up"],
        ["fill", "w3.org", 140],
    ),
    ("a.svg", svg('<g id="text_1"><!-- Sales --></g><!-- tool -->stray'), ["sales"], ["tool"]),
    ("a.svg", svg("<foreignObject><div>a <b>b</b></div></foreignObject>"), ["a b"], ["div"]),
    ("a.xml", "<a n='7'>R&amp;D <b>1</b>st &#24180;</a>", ["R&D 1st 年", "<b>", 7], [24180]),
    ("a.yml", 'a: [100,222]\nb: !Ref "\\u5e74" # 7\n---\nc: 1', [222, "年", 7, "c: 1"], [100222]),
    ("a.zip", zipped({"d/n.txt": "Berlin", "b.pdf": pdf("x")}), ["d/n.txt", "berlin"], ["Catalog"]),
    ("a.zip", GBK_NAME, ["报告.txt"], []),
    ("a.ics", ics("SUMMARY:plan", " ning\\, 1\\,040\\nice"), ["planning, 1040"], ["nice", 40]),
    ("a.ics", ics("DURATION:PT30M"), ["DTSTART:20240517T103000", "DTEND:20240517T110000"], []),
    ("a.ics", FOLDED, ["年度报告"], []),
    (
        "a.eml",
        mail("净收入 net revenue", "年度报告 " * 9, cte="base64"),
        ["Subject: 年度报告", "To: bob@a.test", "净收入", "附件.pdf"],
        ["base64", "payload", 777],
    ),
    ("a.eml", mail("é" + "x" * 70 + " revenue", cte="quoted-printable"), ["revenue"], ["=C3"]),
    ("a.eml", mail("<p>net <b>revenue</b>", subtype="html"), ["net revenue"], ["<b>"]),
    ("a.eml", "Subject: 年度报告\n\n螺丝钉".encode("gbk"), ["Subject: 年度报告", "螺丝钉"], []),
    ("a.rtf", r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}caf\'e9 {\b net}}", ["café net"], ["Arial"]),
    ("a.odt", odt("<p>net<s/><span>rev</span>enue</p><p>1</p><p>4</p>"), ["net revenue"], [14]),
]


@pytest.mark.parametrize(("name", "content", "shown", "unseen"), CASES, ids=lambda x: str(x)[:8])
def test_text_is_what_a_person_sees(tmp_path, name, content, shown, unseen):
    document = read(tmp_path / name, content)
    assert document.defect is None
    assert [word for word in (*shown, *unseen) if SearchableText(document).find(word)] == shown


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.html", "<p>{}</p>\r\n"),
        ("a.svg", svg("<text>{}</text>")),
        ("a.xml", "<a>{}</a>"),
        ("a.yaml", "a: {}\r\n"),
        ("a.ics", ics("SUMMARY:{}")),
        ("a.eml", "Subject: a\r\n\r\n{}"),
    ],
    ids=lambda one: one[:6],
)
def test_any_encoding(tmp_path, name, form, encoding):
    assert "螺丝钉" in read(tmp_path / name, form.format("螺丝钉").encode(encoding)).text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.html", "only words", "no tag"),
        ("a.html", "<p>a</p><script>let a", "cut off"),
        ("a.html", '<p>a</p><a href="', "cut off"),
        ("a.svg", svg("<text>R&D</text>"), "not valid SVG"),
        ("a.svg", "<html/>", "not <svg>"),
        ("a.xml", "", "not valid XML"),
        ("a.yaml", "a: [1", "not valid YAML"),
        ("a.yaml", "a: *b", "no anchor"),
        ("a.py", "return 1", "not valid Python"),
        ("a.toml", "a = ", "not valid TOML"),
        ("a.rtf", r"{\rtf1 a", "cut off"),
        ("a.ics", "hello", "BEGIN:VCALENDAR"),
        ("a.ics", ics()[:-15], "cut off"),
        ("a.ics", ics("DTEND:tomorrow"), "DTEND"),
        ("a.eml", "hello", "no From"),
        ("a.eml", mail("a")[:-50], "cut off"),
        ("a.zip", zipped({"a": "hello"})[:-9], "not a valid zip"),
        ("a.zip", zipped({"a": "hello"}).replace(b"hello", b"jello"), "CRC"),
        ("a.odt", zipped({"a": "hello"}), "no odt document"),
        *((f"a.{suffix}", "words", "plain text") for suffix in ("jpg", "bmp", "mp3", "mp4", "zip")),
    ],
    ids=lambda one: str(one)[:10],
)
def test_an_invalid_file_fails_with_the_cause(tmp_path, name, content, cause):
    result = verdict(tmp_path, name, content, "file_format_valid", doc_type="txt")
    assert result.status == "failed"
    assert cause in result.detail


def test_code_is_parsed_and_never_run(tmp_path):
    assert read(tmp_path / "a.py", "raise SystemExit('\\d')").defect is None
    assert read(tmp_path / "a.toml", "a = 1").defect is None
    made = tmp_path / "made"
    assert read(tmp_path / "a.yaml", f"!!python/object/apply:os.mkdir ['{made}']").defect is None
    assert not made.exists()


@pytest.mark.parametrize("name", ["a.xml", "a.svg"])
def test_entities_read_no_file_and_do_not_explode(tmp_path, name):
    def document(entities):
        return read(tmp_path / name, f"<!DOCTYPE svg [{entities}]>{svg('<text>&e9;</text>')}")

    other = write(tmp_path / "other.txt", "classified")
    outside = document(f'<!ENTITY e9 SYSTEM "{other.as_uri()}">')
    assert outside.defect
    assert not SearchableText(outside).find("classified")
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    assert "amplification" in document(f'<!ENTITY e0 "ha">{levels}').defect
    assert document('<!ENTITY e9 "fine">').defect is None


def test_aliases_are_not_expanded(tmp_path):
    levels = "".join(f"k{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(20))
    document = read(tmp_path / "a.yaml", f"k: &a0 ha\n{levels}")
    assert (document.defect, document.fields.count("ha")) == (None, 1)


def test_a_locked_archive_says_so(tmp_path):
    data = bytearray(zipped({"a": "b"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(Unreadable, match="password"):
        read(tmp_path / "a.zip", bytes(data))
