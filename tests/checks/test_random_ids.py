"""A UUID or a digest holds small numbers by chance, and no check may take them for an answer."""

from random import Random
from uuid import UUID

import pytest

from pytest_agentbench.artifacts.reader import Document
from pytest_agentbench.checks.keywords import SearchableText
from pytest_agentbench.checks.numbers import mentions
from tests.support.documents import verdict

ID = "42f49d61-d37a-440d-a451-3496fcb34d42"
IDS = {
    "uuid": lambda random: str(UUID(int=random.getrandbits(128), version=4)),
    "guid": lambda random: f"{{{UUID(int=random.getrandbits(128))}}}".upper(),
    "md5": lambda random: f"run_{random.randbytes(16).hex()}.log",
    "sha512": lambda random: random.randbytes(64).hex(),
}


@pytest.mark.parametrize("kind", IDS)
def test_only_the_number_beside_an_id_is_found(kind):
    random = Random(kind)
    for _ in range(40):
        number = random.randrange(100)
        text = random.choice(["{0} {1}", "{1} {0}", "{0}, {1}", "{1}: {0}."])
        text = text.format(number, IDS[kind](random))
        haystack = SearchableText(Document("text", text))
        assert [one for one in range(100) if haystack.find(one)] == [number], text
        assert [value for value, _ in mentions(text) if value in range(100)] == [number], text


@pytest.mark.parametrize(("total", "status"), [(41, "failed"), (42, "passed")])
@pytest.mark.parametrize(
    ("kind", "args"),
    [
        ("contain", {"keywords": [42]}),
        ("number_near", {"value": 42}),
        ("labelled_value", {"values": [{"label": "Total", "value": 42}]}),
    ],
)
def test_an_id_does_not_pass_a_wrong_answer(tmp_path, kind, args, total, status):
    result = verdict(tmp_path, "a.txt", f"Total of job {ID}: {total}", kind, **args)
    assert result.status == status, result.detail


@pytest.mark.parametrize(
    ("text", "keyword"),
    [
        (ID, ID),
        (ID, "42f49d61"),
        (f"{ID}-7", 7),
        ("commit 1234567" + "a" * 33, "1234567"),
        ("CAD42", 42),
        ("AB-0042-CD", 42),
    ],
)
def test_an_id_its_short_form_and_a_code_are_still_found(text, keyword):
    assert SearchableText(Document("text", text)).find(keyword)
