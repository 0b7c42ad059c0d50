import io
import random
import string
import zipfile

import docx
import openpyxl
import pptx
import pytest
from PIL import Image

from pytest_agentbench.authoring.replacing import Replacer
from pytest_agentbench.authoring.screening import screen_folder
from pytest_agentbench.authoring.sensitive import find

TAIL = "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
PEM = "PRIVATE" + " KEY-----"
CASES = [
    ("API key", "use {} now", "sk-" + "ant-" + TAIL),
    ("API key", "密钥{}请保存", "gh" + "p_" + TAIL),
    ("API key", "Authorization: Bearer {}", TAIL[::-1] + "7"),
    ("private key", "{}\n", f"-----BEGIN {PEM}\n{TAIL}\n-----END {PEM}"),
    ("password", "DB_PASSWORD={}", "correcthorse"),
    ("password", '{{"password": "{}"}}', "tr0ub&dor"),
    ("password", "FB_PAGE_TOKEN={}", "b2Zmc2V0"),
    ("password", "shop_page_token: {}", "b2Zmc2V1"),
    ("password", '{{"next_page_token": "b2Zmc2V0", "token": "{}"}}', "c2VjcmV0"),
    ("password", "My password is {}.", "hunter22"),
    ("password", "postgres://app:{}@db.corp.io/x", "s3c@ret"),
    ("mail address", "请发给{}谢谢", "mei.lin@corp.io"),
    ("phone number", "Ring {}.", "+44 20 7946 0958"),
    ("phone number", "on {}", "(415) 867-5309"),
    ("phone number", "姓名,手机\n甲,{}", "13812345678"),
    ("payment card", "paid by {}", "4111 1111 1111 1111"),
    ("payment card", "card,{},x", "378282246310005"),
    ("IBAN", "{} EUR", "BE68 5390 0754 7034"),
    ("IBAN", "to {}", "DE89370400440532013000"),
    ("Chinese ID number", "身份证{}。", "11010519491231002X"),
    ("US SSN", "SSN {}", "078-05-1120"),
    ("user name", "/home/{}/work", "meilin"),
    ("user name", "C:\\Users\\{}\\a", "王芳"),
]


@pytest.mark.parametrize(("kind", "frame", "value"), CASES, ids=range(len(CASES)))
def test_a_value_is_found_and_replaced(kind, frame, value):
    text = frame.format(value)
    assert [(one.kind, text[one.start : one.end]) for one in find(text)] == [(kind, value)]
    replacer = Replacer()
    replaced = replacer.text(text)
    assert value not in replaced
    assert not find(replaced)
    assert replacer.text(text) == replacer.text(replaced) == replaced
    assert replacer.counts == {kind: 1}


@pytest.mark.parametrize(
    "text",
    [
        "INV-2024-0001, 4111111111111111, 13812345678, 2024-01-15 10:30:00, +1234.56",
        "Invoice no. 4111 1111 1111 1111; batch 078-05-1120; 电话 订单号：13812345678",
        "card 0.4111111111111111 4111111111111112 110105194912310021 DE89370400440532013001",
        "a@example.com b@shop.test git@github.com logo@2x.png react@18.2.0 UID:1@corp.io",
        "password = os.environ['P']; token = get_token2(); api_key=${KEY}; max_token: 4096",
        "The password is required. secret: settings.key2 postgres://u:password@db",
        "https://corp.io/home/about /home/user/x sk-learn-is-a-library-for-python",
        '{"next_page_token": "b2Zmc2V0", "nextPageToken": "b2Zmc2V0", "NextToken": "b2Zmc2V0"}',
        "/items?page_token=b2Zmc2V0 x-ms-continuation-token: b2Zmc2V0 $skiptoken=b2Zmc2V0",
        "http://localhost:8080?to=a@example.com",
    ],
)
def test_ordinary_data_is_left_alone(text):
    assert find(text) == []


def test_mixed_text_comes_out_clean():
    draw = random.Random(2)
    for _ in range(100):
        cases = draw.choices(CASES, k=8)
        text = draw.choice(["\n", " | ", "，"]).join(f.format(value) for _, f, value in cases)
        replaced = Replacer().text(text)
        assert not find(replaced)
        assert not [value for *_, value in cases if value in replaced]


def test_different_values_get_different_stand_ins():
    replacer = Replacer()
    values = [form.format(n) for n in range(1000, 1400) for form in ("a{}@b.io", "415-867-{}")]
    first = replacer.text("\n".join(values)).split("\n")
    assert len(set(first)) == len(values)
    assert replacer.text("\n".join(values[::-1])).split("\n") == first[::-1]


def test_names_and_values_without_their_context():
    replacer = Replacer(["Ann", "王芳", " "])
    words = replacer.text("Ann ANN Annual 给王芳的 hunter22 password=hunter22").split()
    assert words[0] == words[1] != "Ann"
    assert words[2] == "Annual"
    assert "王芳" not in words[3]
    assert words[5] == f"password={words[4]}" != "password=hunter22"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "gb18030"])
def test_text_files_keep_their_encoding_and_line_ends(encoding):
    replacer, text = Replacer(["王芳"]), "姓名,邮箱地址\r\n王芳,mei@corp.io\r\n"
    result = replacer.file("a.csv", text.encode(encoding))
    assert result == (replacer.text(text).encode(encoding), None)
    assert replacer.counts == {"name": 1, "mail address": 1}


def saved(document, *arguments):
    document.save(stream := io.BytesIO(), *arguments)
    return stream.getvalue()


def test_word_text_is_replaced_across_runs_and_in_properties():
    document, replacer = docx.Document(), Replacer(["Mei Lin"])
    document.core_properties.author = "Mei Lin"
    paragraph = document.add_paragraph("To mei@")
    paragraph.add_run("corp")
    paragraph.add_run(".io today").bold = True
    content, reason = replacer.file("a.docx", saved(document))
    after = docx.Document(io.BytesIO(content))
    assert reason is None
    assert after.paragraphs[0].text == replacer.text("To mei@corp.io today")
    assert [run.text for run in after.paragraphs[0].runs if run.bold] == [" today"]
    assert after.core_properties.author == replacer.text("Mei Lin") != "Mei Lin"


def test_cells_stay_numbers_and_links_are_replaced():
    book, replacer = openpyxl.Workbook(), Replacer()
    book.active.append(["phone", 13812345678, 12.5])
    book.active["A1"].hyperlink = "mailto:mei@corp.io"
    content, reason = replacer.file("a.xlsx", saved(book))
    sheet = openpyxl.load_workbook(io.BytesIO(content)).active
    assert reason is None
    assert sheet["B1"].value == int(replacer.text("13812345678")) != 13812345678
    assert sheet["C1"].value == 12.5
    assert sheet["A1"].hyperlink.target.endswith("@example.com")


def test_slides():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "mei@corp.io"
    content, reason = Replacer().file("a.pptx", saved(deck))
    assert reason is None
    assert (
        pptx.Presentation(io.BytesIO(content)).slides[0].shapes.title.text.endswith("example.com")
    )


def test_what_cannot_be_replaced_has_a_reason():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", "mei@corp.io")
    for name, content, why in [
        ("a.zip", packed.getvalue(), "mail address"),
        ("a.html", b"<p>mei&#64;corp.io</p>", "mail address"),
        ("a.png", saved(Image.new("RGB", (2, 2)), "png"), "pictures"),
        ("a.docx", b"PK\3\4\0\0\0\1\2", "not a valid"),
    ]:
        result, reason = Replacer().file(name, content)
        assert result == content
        assert why in reason


def test_a_folder(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/.env").write_text("PASSWORD=hunter22\nPASSWORD=hunter22")
    (tmp_path / "deep/loop").symlink_to(tmp_path)
    (tmp_path / "dangling").symlink_to("nowhere")
    screening = screen_folder(tmp_path)
    assert [(hit.path, hit.masked) for hit in screening.hits] == [("deep/.env", "hu****")]
    assert list(screening.unscreened) == ["dangling"]
