from random import Random

import pytest

from pytest_agentbench.artifacts.reader import Document
from pytest_agentbench.checks.keywords import SearchableText
from pytest_agentbench.tasks.model import Check
from tests.support.documents import grade, pdf, read, verdict, write, xlsx

CASES = [
    ("a.txt", "NET   Revenue", "net revenue", True),
    ("a.txt", "net\r\n  revenue", "net revenue", True),
    ("a.txt", "netrevenue", "net revenue", False),
    ("a.txt", "年度\n报告", "年度报告", True),
    ("a.txt", "年度\n\n报告", "年度报告", False),
    ("a.csv", "年度\n报告", "年度报告", False),
    ("a.txt", "cafe\u0301 ﬁnal ＡＢＣ", "Café final abc", True),
    ("a.txt", "it’s se\u200bcret", "it's secret", True),
    ("a.txt", "a.b", "a*b", False),
    ("a.md", "net **revenue** [up](http://x)", "net revenue up", True),
    ("a.md", "snake_case", "snakecase", False),
    ("a.md", "## Title", "## Title", True),
    ("a.json", '{"a": "\\u62a5\\u544a"}', "报告", True),
    ("a.json", '{"a": "\\u0040"}', 40, False),
    ("a.json", "[100,222]", 222, True),
    ("a.json", '{"broken": 40', 40, True),
    ("a.py", "f(100,222)", 222, True),
    ("a.csv", "Alice,100,222", 222, True),
    ("a.csv", "Alice,100,222", 100222, False),
    ("a.csv", "Alice,100,222", "Alice,100", True),
    ("a.csv", 'Alice,"1,040"', 1040, True),
    ("a.csv", "a;b\nx;1,040", 40, False),
    *(
        ("a.txt", text, 40, True)
        for text in ("40", "is 40.", "40.00", "30-40", "10,40", "共４０个")
    ),
    *(("a.txt", text, "40", False) for text in ("140", "400", "40.5", "3.40", "1,040", "40,000")),
    ("a.txt", "100，200", 200, True),
    ("a.txt", "1234567", "1,234,567", True),
    ("a.txt", "$190,000.00", "190000.00", True),
    ("a.txt", "1,234元", "1234元", True),
    ("a.txt", "13.14", 3.14, False),
    ("a.txt", "−5", -5, True),
    ("a.txt", "5", -5, False),
    ("a.txt", "0.5", 0, False),
    *(("a.txt", "2024.05.17", part, True) for part in (2024, 5, 17)),
    ("a.pdf", pdf("net\nrevenue"), "net revenue", True),
    ("a.pdf", pdf("the reve-\nnue is well-\nknown"), "revenue is well-known", True),
    ("a.pdf", pdf("one", "two"), "page", False),
]


@pytest.mark.parametrize(
    ("name", "content", "keyword", "there"), CASES, ids=lambda one: str(one)[:16]
)
def test_contain_and_not_contain_are_opposites(tmp_path, name, content, keyword, there):
    found = [
        verdict(tmp_path, name, content, kind, keywords=[keyword]).status
        for kind in ("contain", "not_contain")
    ]
    assert found == (["passed", "failed"] if there else ["failed", "passed"])


def spaced_pdf(text):
    """Each piece between bars is set a little apart, as typesetting does between scripts."""
    pieces = " -400 ".join(f"<{one.encode('utf-16-be').hex()}>" for one in text.split("|"))
    font = (
        "/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
        "/Subtype/CIDFontType0/BaseFont/STSong-Light>>]"
    )
    return pdf(f") Tj [{pieces}] TJ (", font=font)


@pytest.mark.parametrize(
    ("keyword", "status"),
    [("2024年度KPI", "passed"), ("年度 KPI", "passed"), ("KPI12", "failed"), (1234, "failed")],
)
def test_a_gap_beside_chinese_in_a_pdf_is_no_space(tmp_path, keyword, status):
    content = spaced_pdf("2024|年度|KPI|12|34")
    assert read(tmp_path / "a.pdf", content).text == "2024 年度 KPI 12 34"
    write(tmp_path / "task/a.pdf", pdf("before"))
    for kind, args in (("contain", {}), ("diff_contain_text", {"input_file": "a.pdf"})):
        result = verdict(tmp_path, "a.pdf", content, kind, keywords=[keyword], **args)
        assert result.status == status, result.detail


def test_a_whole_number_matches_itself_and_no_other():
    random = Random(7)
    for _ in range(200):
        number = random.randrange(10 ** random.randint(1, 9))
        written = random.choice(["{}", "{:,}", "{:,.2f}"]).format(number)
        haystack = SearchableText(Document("text", f"Total: {written}."))
        others = {number // 10, number % 1000, number // 1000, number * 10} - {number}
        assert haystack.find(number)
        assert not [other for other in others if haystack.find(other)], written


def test_a_workbook_holds_its_values_and_not_its_coordinates(tmp_path):
    content = xlsx({"B2": (0.25, "0%"), "C9": "=30+30"})

    def status(kind, *keywords):
        return verdict(tmp_path, "a.xlsx", content, kind, keywords=list(keywords)).status

    assert status("contain", "25%", 0.25, 60) == "passed"
    assert status("not_contain", 2, "B2", 30) == "passed"


@pytest.mark.parametrize(
    ("kind", "keyword", "status"),
    [
        ("contain", "here", "passed"),
        ("contain", "absent", "error"),
        ("not_contain", "here", "failed"),
        ("not_contain", "absent", "error"),
    ],
)
def test_no_verdict_rests_on_a_cell_that_was_not_computed(tmp_path, kind, keyword, status):
    content = xlsx({"A1": "here", "A2": "=CUBEVALUE(1)"})
    assert verdict(tmp_path, "a.xlsx", content, kind, keywords=[keyword]).status == status


def test_details_say_what_was_expected_and_found(tmp_path):
    args = {"keywords": ["draft", "secret"]}
    assert verdict(tmp_path, "a.txt", "A draft", "contain", **args).detail == (
        "expected run_outputs/a.txt to contain 'secret', but found 'A draft'"
    )
    detail = verdict(tmp_path, "a.txt", "A draft", "not_contain", **args).detail
    assert detail.endswith("found 'draft' in 'a draft'")


def test_not_contain_needs_the_file(tmp_path):
    check = Check("it", "not_contain", {"file": "run_outputs/a.txt", "keywords": "x"})
    assert grade(tmp_path, {}, [check])[0].status == "failed"


def test_a_mailbox_is_found_in_any_case(tmp_path):
    check = Check("it", "contain", {"doc_type": "email", "username": "bob", "keywords": ["x"]})
    assert grade(tmp_path, {"emails/Rob/1.eml": "x"}, [check])[0].status == "failed"
    (result,) = grade(tmp_path, {"emails/Bob/1.eml": "x"}, [check])
    assert result.status == "passed"
