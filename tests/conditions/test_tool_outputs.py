import email
import email.policy
import json
import os
import random
from datetime import UTC, date, datetime

import pytest
from icalendar import Calendar

from pytest_agentbench.guest.tools import calendar_write, mail_send
from pytest_agentbench.guest.tools.fields import Omission


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def add_event(folder, text, *options, omission=None):
    (folder / "in.txt").write_text(text)
    calendar_write.main(["--input-text", "in.txt", "--output", "a.ics", *options], omission)
    return Calendar.from_ical((folder / "a.ics").read_bytes()).walk("VEVENT")


def send(folder, to, subject="Hi", omission=None):
    options = ["--to", to, "--subject", subject, "--body", "正文\nline", "--mail-root", "mail"]
    mail_send.main(options, omission)
    return {
        path.parent.name: email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
        for path in folder.glob("mail/*/*.eml")
    }


def test_any_text_survives_escaping_and_folding(tmp_path):
    chance = random.Random(1)
    for _ in range(100):
        text = "".join(chance.choices('会议😀é a;,:"\n\\', k=chance.randrange(1, 200))).strip()
        [event] = add_event(tmp_path, text)
        assert event["DESCRIPTION"] == text
        for line in (tmp_path / "a.ics").read_bytes().split(b"\r\n"):
            assert len(line) <= 75 and "\n" not in line.decode()


@pytest.mark.parametrize(
    ("given", "start", "end"),
    [
        ("2025-03-01 9:30", datetime(2025, 3, 1, 9, 30), datetime(2025, 3, 1, 10, 30)),
        ("20250301T090000+0800", *(datetime(2025, 3, 1, hour, tzinfo=UTC) for hour in (1, 2))),
        ("2025-03-01", date(2025, 3, 1), date(2025, 3, 2)),
    ],
)
def test_times(tmp_path, given, start, end):
    [event] = add_event(tmp_path, "x", "--start", given)
    assert (event["DTSTART"].dt, event["DTEND"].dt) == (start, end)


def test_an_omission_spares_other_events_and_a_retry_mends_it(tmp_path):
    add_event(tmp_path, "first", "--summary", "A")
    events = add_event(tmp_path, "长" * 99, "--summary", "B", omission=Omission(["description"]))
    assert [event.get("DESCRIPTION") for event in events] == ["first", None]
    assert "长" not in (tmp_path / "a.ics").read_text()
    events = add_event(tmp_path, "second", "--summary", "B")
    assert [event["DESCRIPTION"] for event in events] == ["first", "second"]


@pytest.mark.parametrize(
    ("options", "said"),
    [((), "not a whole calendar"), (("--end", "2019-01-01T10:00"), "must be later")],
)
def test_a_refused_event_changes_nothing(tmp_path, options, said):
    (tmp_path / "a.ics").write_text("notes")
    with pytest.raises(ValueError, match=said):
        add_event(tmp_path, "x", *options)
    assert (tmp_path / "a.ics").read_text() == "notes"


@pytest.mark.parametrize("more", ["Ann Lee", "李四@例子.cn"])
def test_mail_reaches_everyone_and_reads_back(tmp_path, more):
    subject = "会议通知" * 20
    folders = send(tmp_path, f'张三，"Ray, Bob" <bob@b.org>,{more}', subject)
    assert set(folders) == {"张三", "bob", more.partition("@")[0], "agent"}
    for message in folders.values():
        assert (message["Subject"], message.get_content()) == (subject, "正文\nline\n")
        shown = [one.display_name for one in message["To"].addresses[:2]]
        assert [os.fsdecode(os.fsencode(name)) for name in shown] == ["张三", "Ray, Bob"]
        assert not message.defects


@pytest.mark.parametrize(
    "name", ["..", "../x", "/tmp/x", "a/b@c.org", "..@c.org", "a\nBcc: b", ","]
)
def test_a_name_cannot_leave_the_mail_root(tmp_path, name):
    with pytest.raises(ValueError, match="name"):
        send(tmp_path, name)
    assert not list(tmp_path.iterdir())


def test_mail_loses_a_folded_header_and_its_body(tmp_path):
    omission = Omission(["subject", "BODY", "Cc"])
    message = send(tmp_path, "Bob", "word " * 40, omission)["Bob"]
    assert (message["Subject"], message["To"], message.get_content()) == (
        None,
        "Bob@example.com",
        "",
    )
    assert omission.removed == {"subject", "BODY"}


def test_json_loses_the_named_keys_and_nothing_else():
    chance = random.Random(2)

    def value(depth):
        if not depth or chance.random() < 0.2:
            return chance.choice(["a", '"a": [\\', 1.5, None, "中"])
        items = {key: value(depth - 1) for key in chance.sample("abcd", chance.randrange(5))}
        return items if chance.random() < 0.7 else list(items.values())

    def pruned(pairs):
        return {key: item for key, item in pairs if key not in "ab"}

    for _ in range(300):
        text = json.dumps(value(3), indent=chance.choice([None, 2]))
        altered = Omission(["a", "b"]).from_json(text.encode())
        assert json.loads(altered) == json.loads(text, object_pairs_hook=pruned)
    old = b'{"a": 0}\n'
    assert Omission(["a"]).from_file(".jsonl", old + b'{"n":1.10,"a":2}\n', old) == (
        old + b'{"n":1.10}\n'
    )
    assert Omission(["a"]).from_json(b'{"a": 1, oops') == b'{"a": 1, oops'
