import gzip
import json
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_agentbench.core.errors import BenchError
from pytest_agentbench.recordings.packing import Packer, Unpacker
from pytest_agentbench.recordings.recording import Recorder, Recording
from tests.support.traffic import CHAT, PROTOCOLS, RESPONSES, USAGE, Talk, record

NAME = "recording.jsonl.gz"


def stored(directory):
    return gzip.decompress((directory / NAME).read_bytes()).decode()


def long_run(protocol, steps, habit):
    rng = random.Random(1)
    system = rng.randbytes(2000).hex()
    talk = Talk(protocol, system, "Work.", stream=True)
    for step in range(steps):
        output = rng.randbytes(100).hex()
        if habit == "repeats itself":
            yield talk.step("Again.", ("c", "ls"), "same")
            continue
        if habit == "compacts" and step % 20 == 19:
            talk.items[:-12] = [{"role": "user", "content": f"Summary {step}"}]
        elif habit == "has a clock" and protocol != RESPONSES:
            talk.system = f"{system[:2000]} {step} {system[2000:]}"
        elif habit == "keeps one prompt":
            talk.items = [{"role": "user", "content": talk.items[0]["content"] + output}]
        yield talk.step("Next.", (f"c{step}", "ls"), output)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(
    "habit", ["appends", "repeats itself", "compacts", "has a clock", "keeps one prompt"]
)
def test_a_recording_grows_with_the_conversation(tmp_path, protocol, habit):
    sizes = []
    for steps in (30, 60, 90):
        exchanges = list(long_run(protocol, steps, habit))
        recording = record(tmp_path, exchanges)
        sizes.append(len(stored(tmp_path)))
    assert sizes[2] - sizes[1] < 1.03 * (sizes[1] - sizes[0])
    assert sizes[2] - sizes[1] < 30 * 2000
    assert [call.reply for call in recording.calls] == [one.reply for one in exchanges]
    if protocol != "anthropic":
        assert [call.request for call in recording.calls] == [one.request for one in exchanges]


def test_a_message_is_stored_once_although_its_cache_mark_moves(tmp_path):
    talk = Talk("anthropic", "SYSTEM", "TASK")
    record(tmp_path, [talk.step("", (f"c{n}", "ls"), f"OUTPUT{n}") for n in range(4)])
    assert [stored(tmp_path).count(word) for word in ("SYSTEM", "TASK", "OUTPUT1")] == [1, 1, 1]


TEXTS = st.builds(
    lambda a, b: a + "long \ud800 文" * 40 + b,
    st.text("ab", max_size=2),
    st.text('"\\', max_size=2),
)
VALUES = st.recursive(
    st.none() | st.integers(0, 2) | TEXTS,
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from("xy"), inner),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.dictionaries(st.sampled_from(["messages", "tools"]), VALUES), max_size=6))
def test_any_request_and_reply_come_back(requests):
    packer, unpacker = Packer(str), Unpacker()
    for request in requests:
        reply = json.dumps(request)
        line = json.loads(json.dumps(packer.pack(request, reply)))
        assert unpacker.unpack(line) == (request, reply)


def test_secrets_are_kept_out_of_every_part(tmp_path):
    talk = Talk(RESPONSES, "Use SECRET. " * 50, "SECRET", tools=["SECRET"], stream=True)
    first = talk.step("SECRET", ("c", "SECRET"), "SECRET")
    talk.system += "And SECRET."
    second = talk.step("Done.")
    second = replace(second, request={**second.request, "SECRET": {"SECRET": 1}})
    recording = record(tmp_path, [first, second], lambda text: text.replace("SECRET", "*"))
    assert "SECRET" not in stored(tmp_path)
    assert recording.calls[1].request["instructions"] == "Use *. " * 50 + "And *."


def test_a_file_that_cannot_be_written_is_trouble_and_no_exception(tmp_path):
    recorder = Recorder(tmp_path, model="m", protocol=CHAT, redact=str)
    recorder.add(Talk(CHAT, "s", "t").step("a"), 1, None)
    recorder.close()
    recorder.close()
    assert "could not be written" in recorder.trouble


FORMAT_1 = """\
{"format":1,"model":"m","protocol":"openai-chat"}
{"at":1.5,"seconds":1,"protocol":"openai-chat","status":200,"streamed":false,"tokens":\
{"input":10,"cached":4,"output":3,"total":13,"cache_write":2},"cost":0.5,"pieces":[{"value":"ab"}],\
"base":null,"request":{"messages":[0]},"reply":["x",0]}
{"at":2,"seconds":1,"protocol":"openai-chat","status":400,"streamed":false,"tokens":null,\
"cost":null,"pieces":[{"like":0,"head":2,"text":"-","tail":2}],"base":0,\
"request":{"messages":[[0,1],1]},"reply":["y"]}
{"calls":2}
"""


def test_format_1_stays_readable(tmp_path):
    (tmp_path / NAME).write_bytes(gzip.compress(FORMAT_1.encode()))
    first, second = Recording.open(tmp_path / NAME).calls
    assert (first.reply, first.tokens, first.cost, first.at) == ("xab", USAGE, 0.5, 1.5)
    assert (second.request, second.rejected) == ({"messages": ["ab", "a-b"]}, True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format":1', '"format":2', "Upgrade"),
        ('"format":1', '"format":"x"', "damaged"),
        ('{"calls":2}\n', "", "damaged"),
        ('"calls":2', '"calls":3', "damaged"),
        ("[0,1]", "[0,5]", "damaged"),
        ('"like":0', '"like":-1', "damaged"),
        ('"at":2', '"at":NaN', "damaged"),
        (FORMAT_1, "", "damaged"),
    ],
    ids=range(8),
)
def test_a_damaged_or_newer_file_is_refused(tmp_path, old, new, message):
    (tmp_path / NAME).write_bytes(gzip.compress(FORMAT_1.replace(old, new).encode()))
    with pytest.raises(BenchError, match=message):
        Recording.open(tmp_path / NAME)


def test_a_cut_or_missing_file_is_refused(tmp_path):
    with pytest.raises(BenchError, match="cannot be read"):
        Recording.open(tmp_path / NAME)
    whole = gzip.compress(FORMAT_1.encode())
    for length in range(len(whole)):
        (tmp_path / NAME).write_bytes(whole[:length])
        with pytest.raises(BenchError, match="is damaged"):
            Recording.open(tmp_path / NAME)
