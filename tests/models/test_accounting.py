import email.utils
import random
import time

import pytest

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.gateway.call_log import CallLog
from pytest_agentbench.models.failures import resolve_patience, retry_after
from pytest_agentbench.models.protocols.chat import read_usage
from pytest_agentbench.models.protocols.sse import EventSplitter
from pytest_agentbench.models.redaction import one_line
from pytest_agentbench.results.record import Tokens


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({"prompt_tokens_details": None}, Tokens(100, 0, 10, 110)),
        ({"prompt_cache_hit_tokens": 60}, Tokens(100, 60, 10, 110)),
        ({"total_tokens": 150}, Tokens(100, 0, 50, 150)),
        ({"cached_tokens": 500, "total_tokens": 610}, Tokens(600, 500, 10, 610)),
        ({"prompt_tokens": None, "completion_tokens": float("nan")}, None),
    ],
)
def test_dialects_of_usage(more, expected):
    assert read_usage({"prompt_tokens": 100, "completion_tokens": 10} | more) == expected


def test_events_are_the_same_however_the_bytes_are_cut():
    chance = random.Random(1)
    for _ in range(300):
        texts = ["".join(chance.choices("a:表\u2028{", k=chance.randint(1, 9))) for _ in range(4)]
        end = chance.choice(["\n", "\r\n", "\r"])
        data = (end * 2).join(f"id: 1{end}data: {text}" for text in texts).encode()
        step, splitter = chance.randint(1, 12), EventSplitter()
        pieces = [*(data[at : at + step] for at in range(0, len(data), step)), b""]
        assert [one.field("data") for piece in pieces for one in splitter.feed(piece)] == texts


def test_overlapping_waits_count_once():
    chance = random.Random(2)
    for _ in range(100):
        meter, seconds = CallLog(), set()
        for _ in range(8):
            start = chance.randint(-100, -20)
            end = start + chance.randint(0, 15)
            meter.wait(start, end)
            seconds.update(range(start, end))
        assert meter.waited_seconds == len(seconds)


def test_retry_after_is_seconds_or_a_date():
    date = email.utils.formatdate(time.time() + 1000, usegmt=True)
    assert 900 < retry_after({"retry-after": date}) <= 1000
    texts = ["2", "-1", "nan", "soon", ""]
    assert [retry_after({"retry-after": text}) for text in texts] == [2, 0, None, None, None]


@pytest.mark.parametrize("text", ["soon", "0", "-1", "inf", "nan"])
def test_bad_patience(text, monkeypatch):
    monkeypatch.setenv("AGENTBENCH_MODEL_PATIENCE", text)
    with pytest.raises(ConfigError, match="AGENTBENCH_MODEL_PATIENCE"):
        resolve_patience()


def test_a_message_is_redacted_before_it_is_cut():
    key = "sk-abc/def0123456789"
    assert "sk-" not in one_line("x" * 290 + key, key)
    text = "sk-abc\\/def0123456789\n\x1bvia http://me:secret@proxy"
    assert one_line(text, key) == "[redacted] via http://proxy"
