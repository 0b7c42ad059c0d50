import copy
import json
import random
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from pytest_agentbench.recordings.matching import Matcher
from pytest_agentbench.recordings.trajectory import trajectory
from tests.support.traffic import CHAT, PROTOCOLS, Talk, record

STARTED = datetime(2030, 1, 1, tzinfo=UTC)
IMAGES = dict(zip(PROTOCOLS, ["image_url", "input_image", "image"], strict=True))


def build(recording):
    return trajectory(recording, agent="a", version="1", model="m", prompt="Task", started=STARTED)


def story(document):
    return [(s["source"], s["message"], "side" in s["extra"]) for s in document["steps"]]


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("stream", [False, True])
def test_traffic_becomes_steps(tmp_path, protocol, stream):
    talk = Talk(protocol, "System", "Task", stream=stream)
    output = [{"type": "text", "text": "a.png"}, {"type": IMAGES[protocol], "data": "AAAA"}]
    exchanges = [
        Talk(protocol, "Name it.", "Task", ()).step("Title"),
        talk.step("Looking.", ("c1", "ls"), output),
        talk.rejection(),
        talk.step("Done."),
    ]
    document = build(record(tmp_path, exchanges))
    assert story(document) == [
        ("system", "Name it.", True),
        ("user", "Task", True),
        ("agent", "Title", True),
        ("system", "System", False),
        ("user", "Task", False),
        ("agent", "Looking.", False),
        ("system", exchanges[2].reply, False),
        ("agent", "Done.", False),
    ]
    assert document["steps"][5] == {
        "step_id": 6,
        "timestamp": "2030-01-01T00:00:02+00:00",
        "source": "agent",
        "message": "Looking.",
        "reasoning_content": "Hm.",
        "tool_calls": [
            {"tool_call_id": "c1", "function_name": "shell", "arguments": {"command": "ls"}}
        ],
        "observation": {"results": [{"source_call_id": "c1", "content": "a.png\n[image]"}]},
        "metrics": {
            "prompt_tokens": 10,
            "completion_tokens": 3,
            "cached_tokens": 4,
            "cost_usd": 0.25,
            "extra": {"cache_write_tokens": 2},
        },
        "extra": {"conversation": 2, "seconds": 0.5},
    }
    assert document["final_metrics"] == {
        "total_prompt_tokens": 30,
        "total_completion_tokens": 9,
        "total_cached_tokens": 12,
        "total_cost_usd": 0.75,
        "total_steps": 8,
    }


def test_the_main_conversation_goes_on_after_compaction(tmp_path):
    talk = Talk(CHAT, "System", "Task")
    first = talk.step("One.", ("c1", "ls"))
    summary = copy.deepcopy(talk)
    summary.system, summary.tools = "You summarise.", ()
    exchanges = [first, summary.step("Short."), Talk(CHAT, "System", "Short.").step("Two.")]
    document = build(record(tmp_path, exchanges, cost=None))
    said = [(text, side) for source, text, side in story(document) if source == "agent"]
    assert said == [("One.", False), ("Short.", True), ("Two.", False)]
    assert "total_cost_usd" not in document["final_metrics"]


def test_a_turn_that_the_agent_wrote_does_not_hide_the_observation(tmp_path):
    talk = Talk(CHAT, "System", "Task")
    first = talk.step("One.", ("c1", "ls"), "files")
    talk.items += [{"role": "assistant", "content": "(empty)"}, {"role": "user", "content": "Go."}]
    steps = build(record(tmp_path, [first, talk.step("Two.")]))["steps"]
    assert [step["message"] for step in steps[2:]] == ["One.", "(empty)", "Go.", "Two."]
    assert steps[2]["observation"]["results"][0]["content"] == "files"


def test_without_calls_there_is_only_the_prompt(tmp_path):
    for recording in (None, record(tmp_path, [])):
        document = build(recording)
        assert [(s["source"], s["message"]) for s in document["steps"]] == [("user", "Task")]
        assert document["final_metrics"] == {"total_steps": 1}


def spoil(value, rng):
    if rng.random() < 0.08:
        return rng.choice([None, 7, "x", [], {}, [None], [[1]], {"type": []}, True])
    if isinstance(value, dict):
        return {key: spoil(item, rng) for key, item in value.items()}
    return [spoil(item, rng) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_malformed_traffic_still_gives_a_trajectory_and_replays(tmp_path, protocol):
    for seed in range(30):
        rng = random.Random(seed)
        talk = Talk(protocol, "System", "Task", stream=bool(seed % 2))
        exchanges = []
        for one in [talk.step("Hi", (f"c{n}", "ls")) for n in range(3)]:
            lines = [line.partition("{") for line in one.reply.split("\n")]
            reply = "\n".join(
                head + (brace and json.dumps(spoil(json.loads(brace + rest), rng)))
                for head, brace, rest in lines
            )
            request = {key: spoil(value, rng) for key, value in one.request.items()}
            exchanges.append(replace(one, request=request, reply=reply))
        recording = record(tmp_path, exchanges)
        assert sum(step["source"] == "agent" for step in build(recording)["steps"]) == 3
        matcher = Matcher(recording)
        assert [matcher.take(protocol, one.request).at for one in exchanges] == [1, 2, 3]
