import json
import random
import tracemalloc

import pytest

from pytest_agentbench.recordings.matching import Diverged, Matcher
from pytest_agentbench.recordings.messages import MessageReader, request_messages
from pytest_agentbench.recordings.replay import Replayer
from pytest_agentbench.recordings.sharing import SharedParts
from tests.support.traffic import ANTHROPIC, CHAT, PROTOCOLS, Talk, record


def conversation(protocol, calls, mark=""):
    talk = Talk(protocol, "System", "Task")
    pages = (mark + " ".join(f"w{n}x{word}" for word in range(400)) for n in range(calls))
    return [talk.step("Reading.", (f"c{n}", "cat"), page) for n, page in enumerate(pages)]


def peak_of_replay(folder, protocol, calls):
    recording = record(folder, conversation(protocol, calls))
    bodies = [json.dumps(one.request) for one in conversation(protocol, calls, "Changed. ")]
    # As if the recorder had written none of them yet.
    waiting = []
    tracemalloc.start()
    try:
        replayer = Replayer(recording, waiting.append, lambda _: None)
        for body, call in zip(bodies, recording.calls, strict=True):
            assert replayer.answer(protocol, json.loads(body)) is call
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_memory_grows_with_the_conversation_and_not_with_its_square(tmp_path, protocol):
    short, long = (peak_of_replay(tmp_path, protocol, calls) for calls in (30, 120))
    assert long < 5 * short


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_reading_item_by_item_gives_the_messages_of_the_whole_request(protocol):
    talk, reader = Talk(protocol, "System", "Task"), MessageReader()
    said = {"role": "assistant", "content": "And so"}
    for more in (
        [],
        [said],
        [said, 7, said],
        [{}, said],
        [said, said, {"role": "user", "content": "Go."}],
    ):
        talk.step("Looking.", ("c", "ls"))
        talk.step("Thinking.")
        talk.items += more
        request = talk.request()
        assert reader.messages(protocol, request) == request_messages(protocol, request)
    rng, pool = random.Random(0), talk.items[:]
    for _ in range(200):
        talk.items[rng.randrange(1, len(talk.items)) :] = [*rng.choices(pool, k=4), said]
        request = talk.request()
        assert reader.messages(protocol, request) == request_messages(protocol, request)
    request = {"messages": "a", "input": "b"}
    assert reader.messages(protocol, request) == request_messages(protocol, request)


def test_parts_that_python_calls_equal_stay_apart():
    parts = SharedParts()
    for value in (1, True, 1.0, None, float("nan"), "\ud83d"):
        request = {"messages": [{"input": value}], "n": value}
        assert json.dumps(parts.share(request)) == json.dumps(request)


@pytest.mark.parametrize("protocol", [CHAT, ANTHROPIC])
def test_a_divergence_names_a_change_that_was_noted_many_calls_before(tmp_path, protocol):
    matcher = Matcher(record(tmp_path, conversation(protocol, 5)))
    *known, extra = conversation(protocol, 6, "Changed. ")
    for exchange in known:
        matcher.take(protocol, exchange.request)
    with pytest.raises(Diverged, match="a tool's output, against call 2 of conversation 1"):
        matcher.take(protocol, extra.request)
    assert "first in call 2 of conversation 1: message 4" in matcher.notes[0]
