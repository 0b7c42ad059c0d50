"""Requests that a provider refuses as the agent wrote them."""

import contextlib
import copy
import json
import random

import pytest

from pytest_agentbench import ModelTraits
from pytest_agentbench.gateway.adjusting.adjuster import AdjustedRequest, RequestAdjuster
from pytest_agentbench.models.failures import status_failure
from pytest_agentbench.testing import Failure, Reply, ScriptedModel, ToolCall
from tests.support.endpoints import model_at
from tests.support.gateway_agent import agent_of

CHAT, RESPONSES, MESSAGES = PROTOCOLS = ("openai-chat", "openai-responses", "anthropic")
PATHS = {CHAT: "/v1/chat/completions", RESPONSES: "/v1/responses", MESSAGES: "/v1/messages"}
GO = {"role": "user", "content": "go"}
SCHEMA = {"type": "object", "properties": {}}
TOOLS = {
    CHAT: {"type": "function", "function": {"name": "ls", "parameters": SCHEMA}},
    RESPONSES: {"type": "function", "name": "ls", "parameters": SCHEMA, "strict": False},
    MESSAGES: {"name": "ls", "input_schema": SCHEMA},
}
CALLS = Reply("Looking.", [ToolCall("ls")], reasoning="Hm.")


@contextlib.contextmanager
def endpoint(script, protocol=CHAT, profile=None, traits=(), extra_body=(), **options):
    stated = {"traits": ModelTraits(**dict(traits)), "extra_body": dict(extra_body)}
    with (
        ScriptedModel(script, profile=profile) as model,
        agent_of(model.url, model.api_key, protocol=protocol, stated=stated, **options) as agent,
    ):
        yield model, agent


def ask(agent, protocol=CHAT, turns=(GO,), **fields):
    body = {"input" if protocol == RESPONSES else "messages": list(turns), **fields}
    body = {"max_tokens": 4000} | body if protocol == MESSAGES else body
    return agent.ask(path=PATHS[protocol], raw=json.dumps(body))


def picture(protocol, data="QUJD", url=None):
    url = url or f"data:image/png;base64,{data}"
    source = {"type": "base64", "media_type": "image/png", "data": data}
    return {
        CHAT: {"type": "image_url", "image_url": {"url": url}},
        RESPONSES: {"type": "input_image", "image_url": url},
        MESSAGES: {
            "type": "image",
            "source": {"type": "url", "url": url} if url[0] == "h" else source,
        },
    }[protocol]


def showing(*parts):
    return [{"role": "user", "content": list(parts)}]


@pytest.mark.parametrize(
    ("profile", "protocol", "asked", "arrives"),
    [
        ("openai", CHAT, {"max_tokens": 900}, {"max_completion_tokens": 900}),
        ("openai", CHAT, {"max_tokens": 200_000}, {"max_completion_tokens": 128_000}),
        ("openai", CHAT, {"temperature": 0, "top_p": 0.5, "stop": ["x"], "seed": 1}, {"seed": 1}),
        ("openai", CHAT, {"reasoning_effort": "max"}, {"reasoning_effort": "high"}),
        (
            "openai",
            CHAT,
            {"reasoning_effort": "low", "tools": [TOOLS[CHAT]]},
            {"tools": [TOOLS[CHAT]]},
        ),
        (
            "openai",
            RESPONSES,
            {"reasoning": {"effort": "minimal"}},
            {"reasoning": {"effort": "low"}},
        ),
        ("gemini", CHAT, {"store": False, "seed": 1, "temperature": 0}, {"temperature": 0}),
        ("zai", CHAT, {"max_tokens": 200_000}, {"max_tokens": 131_072}),
        ("deepseek", CHAT, {"max_tokens": 500_000}, {"max_tokens": 393_216}),
        (
            "anthropic",
            MESSAGES,
            {"temperature": 0.1, "thinking": {"type": "enabled", "budget_tokens": 2000}},
            {
                "max_tokens": 4000,
                "thinking": {"type": "adaptive"},
                "output_config": {"effort": "low"},
            },
        ),
    ],
)
def test_a_refused_setting_is_changed_once_for_the_trial(profile, protocol, asked, arrives):
    with endpoint(["hi"], protocol, profile) as (model, agent):
        assert ask(agent, protocol, **asked)[0] == 200
        refused = len(model.refused)
        assert ask(agent, protocol, **asked)[0] == 200
    assert 0 < refused == len(model.refused)
    for request in model.requests:
        sent = {k: v for k, v in request.body.items() if k not in ("model", "messages", "input")}
        assert sent == arrives
    assert agent.gateway.failure is None and agent.gateway.notes[0].startswith("2 model calls")
    assert [one.status for one in agent.exchanges] == [200, 200]


@pytest.mark.parametrize("mistake", [{"temperature": 9}, {"temprature": 0}, {"max_tokens": -1}])
def test_a_setting_that_no_endpoint_takes_is_the_agents_mistake(mistake):
    with endpoint(["hi"], profile="openai") as (_, agent):
        assert ask(agent, **mistake)[0] == 400
    assert agent.gateway.failure is None


def test_an_endpoint_that_does_not_say_what_it_minds():
    def script(request):
        roles = [one["role"] for one in request.body["messages"]]
        minds = "think" in request.body or "developer" in roles or request.images
        return Failure(400, message="Invalid API parameter.") if minds else "hi"

    turns = [{"role": "developer", "content": "Be brief."}, *showing(picture(CHAT))]
    with endpoint(script, built_in=True) as (model, agent):
        assert ask(agent, turns=turns, think=False, reasoning_effort="low")[0] == 200
    assert model.requests[-1].body["reasoning_effort"] == "low"


def test_a_word_of_the_message_costs_no_innocent_setting():
    def script(request):
        refusal = Failure(400, message="The user may not stop sampling with temperature.")
        return refusal if "temperature" in request.body else "hi"

    with endpoint(script) as (model, agent):
        assert ask(agent, user="me", stop=["x"], temperature=0)[0] == 200
    assert model.requests[-1].body.keys() == {"model", "messages", "user", "stop"}


@pytest.mark.parametrize("ours", PROTOCOLS)
@pytest.mark.parametrize(("profile", "images"), [("zai", None), ("deepseek", None), ("zai", False)])
def test_a_picture_becomes_a_line_of_text(ours, profile, images):
    with endpoint(["hi"], profile=profile, traits={"images": images}) as (model, agent):
        for data in ("QUJD", "REVG"):
            assert ask(agent, ours, showing(picture(ours, data)))[0] == 200
    assert len(model.refused) == (images is None)
    assert all("A picture was left out" in request.text for request in model.requests)
    assert "2 model calls had a line of text in place of a picture" in agent.gateway.notes[0]


@pytest.mark.parametrize(
    "refusal",
    [
        Failure(500, message="image input is not supported - hint: provide the mmproj"),
        Failure(404, message="No endpoints found that support image input"),
        Failure(400, message="Bad request"),
    ],
)
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_other_ways_to_refuse_a_picture(refusal, protocol):
    with endpoint(lambda one: refusal if one.images else "hi", protocol) as (model, agent):
        assert ask(agent, protocol, showing(picture(protocol)))[0] == 200
    assert agent.gateway.failure is None and "left out" in model.requests[-1].text


def test_one_bad_picture_costs_no_good_one():
    def script(request):
        return Failure(400, message="Could not decode") if b"BAD" in request.images else "hi"

    good, bad, later = (picture(CHAT, data) for data in ("QUJD", "QkFE", "REVG"))
    with endpoint(script) as (model, agent):
        for parts in ([good], [good, bad], [good, bad, later]):
            assert ask(agent, turns=showing(*parts))[0] == 200
    assert model.requests[-1].images == [b"ABC", b"DEF"] and len(model.requests) == 4


@pytest.mark.parametrize(
    ("message", "images"),
    [
        ("You uploaded an unsupported image. Use one of these formats: png, jpeg.", None),
        ("This image is not supported.", True),
    ],
)
def test_a_bad_first_picture_costs_no_later_one(message, images):
    def script(request):
        return Failure(400, message=message) if b"BAD" in request.images else "hi"

    bad, later = picture(CHAT, "QkFE"), picture(CHAT, "REVG")
    with endpoint(script, traits={"images": images}) as (model, agent):
        for parts in ([bad], [bad, later]):
            assert ask(agent, turns=showing(*parts))[0] == 200
    assert model.requests[-1].images == [b"DEF"]


def test_a_request_id_in_the_message_keeps_no_change_that_did_not_help():
    ids = iter(range(2030_0101_0000_0001, 2030_0101_0000_0099))

    def script(request):
        refusal = Failure(400, message=f"Invalid parameter. (request id: {next(ids)}aB)")
        return refusal if "think" in request.body else "hi"

    with endpoint(script, built_in=True) as (model, agent):
        assert ask(agent, turns=showing(picture(CHAT)), think=False)[0] == 200
    assert model.requests[-1].images == [b"ABC"]


@pytest.mark.parametrize("profile", ["gemini", "deepseek"])
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("new_id", [lambda old, step: old, lambda old, step: f"mine{step}"])
def test_an_agent_that_drops_what_the_model_wants_back(profile, stream, new_id):
    turns = [GO]
    with endpoint([CALLS, CALLS, "Done."], profile=profile) as (model, agent):
        for step in range(3):
            status, text = ask(agent, turns=turns, tools=[TOOLS[CHAT]], stream=stream)
            assert status == 200
            call_id = new_id(text.partition('"id": "call_')[2].partition('"')[0], step)
            call = {
                "id": call_id,
                "type": "function",
                "function": {"name": "ls", "arguments": "{}"},
            }
            turns += [
                {"role": "assistant", "content": None, "tool_calls": [call]},
                {"role": "tool", "tool_call_id": call_id, "content": "a"},
            ]
    first, second = model.requests[-1].body["messages"][1::2]
    if profile == "gemini":
        assert not model.refused and "skip_" not in json.dumps([first, second])
    else:
        assert first["reasoning_content"] == second["reasoning_content"] == "Hm."


@pytest.mark.parametrize(
    ("protocol", "kind", "history"),
    [
        (
            MESSAGES,
            "thinking",
            lambda reply: [
                {"role": "assistant", "content": reply["content"][-1:]},
                *showing({"type": "tool_result", "tool_use_id": reply["content"][-1]["id"]}),
            ],
        ),
        (
            RESPONSES,
            "reasoning",
            lambda reply: [
                call := reply["output"][-1],
                {"type": "function_call_output", "call_id": call["call_id"], "output": "a"},
            ],
        ),
    ],
)
def test_dropped_reasoning_goes_back_in_the_other_protocols(protocol, kind, history):
    def script(request):
        if request.turn and f'"type": "{kind}"' not in json.dumps(request.body):
            return Failure(400, message=f"A call came without its {kind}.")
        return CALLS

    with endpoint(script, protocol) as (_, agent):
        reply = json.loads(ask(agent, protocol)[1])
        assert ask(agent, protocol, [GO, *history(reply)])[0] == 200


@pytest.mark.parametrize("status", [400, 500])
def test_a_server_that_cannot_read_back_a_call_that_it_cut_short(status):
    def script(request):
        try:
            return str(
                json.loads(request.body["messages"][1]["tool_calls"][0]["function"]["arguments"])
            )
        except ValueError:
            return Failure(status, message="Failed to parse tool call arguments as JSON")

    call = {"id": "a", "type": "function", "function": {"name": "ls", "arguments": '{"pa'}}
    result = {"role": "tool", "tool_call_id": "a", "content": "Bad arguments."}
    with endpoint(script) as (_, agent):
        found, text = ask(agent, turns=[GO, {"role": "assistant", "tool_calls": [call]}, result])
    assert (found, agent.gateway.failure) == (200, None) and "invalid_json" in text


def test_translation_keeps_a_messages_phase():
    with endpoint([CALLS, "Done."], RESPONSES, "openai") as (model, agent):
        message = json.loads(ask(agent, tools=[TOOLS[CHAT]])[1])["choices"][0]["message"]
        result = {"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": "a"}
        assert ask(agent, turns=[GO, message, result], tools=[TOOLS[CHAT]])[0] == 200
    items = model.requests[1].body["input"]
    assert [one.get("phase") for one in items if one.get("role") == "assistant"] == ["commentary"]


def test_translation_keeps_an_agents_own_cache_marks():
    mark = {"type": "ephemeral", "ttl": "1h"}
    parts = [{"type": "text", "text": str(n), "cache_control": mark} for n in range(6)]
    turns = [{"role": "system", "content": "s"}, *showing(*parts, {"type": "text", "text": "new"})]
    with endpoint(["hi"], MESSAGES, "anthropic") as (model, agent):
        assert ask(agent, turns=turns)[0] == 200
    sent = model.requests[0].body
    blocks = [*sent["system"], *sent["messages"][0]["content"]]
    assert [one["text"] for one in blocks if one.get("cache_control") == mark] == list("s345")


@pytest.mark.parametrize("ours", PROTOCOLS)
def test_what_a_table_states_reaches_the_endpoint(ours):
    traits = {"reasoning_effort": "high", "max_output_tokens": 2000}
    limit = {"max_output_tokens" if ours == RESPONSES else "max_tokens": 9000}
    with endpoint(["hi"], traits=traits, extra_body={"thinking": {"keep": True}}) as (model, agent):
        ask(agent, ours, **limit)
    sent = model.requests[0].body
    assert (sent["reasoning_effort"], sent["max_tokens"]) == ("high", 2000)
    assert sent["thinking"] == {"keep": True} and agent.gateway.notes == []


def test_an_agents_own_effort_stands_and_the_record_has_it():
    with endpoint(["hi"], traits={"reasoning_effort": "high"}) as (model, agent):
        ask(agent, reasoning_effort="low")
    assert model.requests[0].body["reasoning_effort"] == "low"
    assert agent.gateway.settings["reasoning_effort"] == "low"


def test_a_refused_extra_body_is_an_error_and_is_never_dropped():
    with endpoint(["hi"], profile="gemini", extra_body={"seed": 1}) as (model, agent):
        assert ask(agent)[0] == 400
    assert "extra_body" in agent.gateway.failure and not model.requests


SEARCHES = [
    (MESSAGES, {"type": "web_search_20250305", "name": "web_search"}),
    (MESSAGES, {"type": "web_fetch_20250910", "name": "web_fetch"}),
    (RESPONSES, {"type": "web_search"}),
    (RESPONSES, {"type": "mcp", "server_url": "https://web.test"}),
    (CHAT, {"type": "web_search", "web_search": {"enable": True}}),
]


@pytest.mark.parametrize(("protocol", "search"), SEARCHES)
@pytest.mark.parametrize("internet", [True, False])
def test_a_providers_search_needs_the_internet(protocol, search, internet):
    with endpoint(["hi"], protocol, internet=internet) as (model, agent):
        alone = ask(agent, protocol, tools=[search])
        assert ask(agent, protocol, tools=[search, TOOLS[protocol]])[0] == 200
    offered = [request.body["tools"] for request in model.requests]
    assert offered == ([[search], [search, TOOLS[protocol]]] if internet else [[TOOLS[protocol]]])
    assert ("no internet" in alone[1]) != internet and agent.gateway.failure is None


def test_no_setting_or_address_gets_round_the_internet_being_off():
    turns = showing(picture(CHAT, url="https://web.test/a.png"), picture(CHAT))
    with endpoint(["hi"], internet=False, extra_body={"enable_search": True}) as (model, agent):
        ask(agent, turns=turns, web_search_options={})
    (request,) = model.requests
    assert request.body.keys() == {"model", "messages"} and request.images == [b"ABC"]
    assert "web.test" not in str(request.body) and "internet" in agent.gateway.notes[0]


def test_a_search_that_cannot_be_translated_is_not_left_to_the_models_fancy():
    with endpoint(["Here are the results."]) as (model, agent):
        status, text = ask(agent, MESSAGES, tools=[SEARCHES[0][1]])
        assert ask(agent, MESSAGES, tools=[TOOLS[MESSAGES]])[0] == 200
    assert status == 400 and "web search" in text
    assert len(model.requests) == 1 and agent.gateway.failure is None


def test_any_request_runs_out_of_forms_and_is_never_changed_in_place():
    chance = random.Random(4)
    words = [
        *(
            "messages",
            "input",
            "tools",
            "content",
            "type",
            "text",
            "role",
            "tool_calls",
            "function",
        ),
        *(
            "max_tokens",
            "thinking",
            "reasoning",
            "reasoning_effort",
            "effort",
            "image_url",
            "image",
        ),
        *("developer", "cache_control", "properties", "stream", "tool_choice", "temperature", "id"),
        *("thought_signature", "adaptive", "budget_tokens", "output_config", "extra_body", "none"),
    ]

    def value(depth):
        kind = chance.randrange(5 if depth else 3)
        if kind == 3:
            return [value(depth - 1) for _ in range(chance.randrange(3))]
        if kind == 4:
            return {name: value(depth - 1) for name in chance.sample(words, 5)}
        return [chance.choice(words), chance.randrange(9000), None][kind]

    for _ in range(1500):
        model = model_at("http://model.test/v1", protocol=chance.choice(PROTOCOLS))
        asked = {name: value(4) for name in chance.sample(words, 12)}
        before = copy.deepcopy(asked)
        fitting = AdjustedRequest(
            RequestAdjuster(model, built_in=chance.random() < 0.5, internet=False), asked
        )
        for _ in range(20):
            if not fitting.adjust(
                status_failure(model, 400, " ".join(chance.sample(words, 6)), {})
            ):
                break
        else:
            pytest.fail(f"no end to the forms of {asked}")
        assert asked == before
