"""What only one protocol has, and what a translation could lose."""

import contextlib
import json
import threading

import pytest

from pytest_agentbench.gateway.call_log import CallLog
from pytest_agentbench.models.protocols.sse import named_event as event
from pytest_agentbench.results.record import Tokens
from tests.support.endpoints import KEY, Exchange, raw_endpoint
from tests.support.gateway_agent import COMPLETION, DONE, USAGE, agent_of, chunk

CHAT, RESPONSES, MESSAGES = PROTOCOLS = ("openai-chat", "openai-responses", "anthropic")
GO = {"role": "user", "content": "go"}
ASK = {
    CHAT: {},
    RESPONSES: {"path": "/v1/responses", "input": "go"},
    MESSAGES: {"path": "/v1/messages", "max_tokens": 9000},
}
START = event(
    "message_start",
    message={"usage": {"input_tokens": 7, "cache_read_input_tokens": 2, "output_tokens": 1}},
)
STOP = event(
    "message_delta",
    delta={"stop_reason": "end_turn"},
    usage={"input_tokens": 0, "output_tokens": 3},
) + event("message_stop")
MESSAGE = {"content": [{"type": "text", "text": "hi"}], "usage": {"input_tokens": 1}}


def block(**fields):
    return event("content_block_start", index=0, content_block=fields)


def delta(**fields):
    return event("content_block_delta", index=0, delta=fields)


def events(text):
    return [json.loads(line[6:]) for line in text.splitlines() if line.startswith("data: {")]


class AnyProtocol(Exchange):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.close_connection = True
        self.server.seen.append(self)
        self.server.behave(self)


@contextlib.contextmanager
def answering(protocol, *answers):
    """An answer is a list of events, a body, or a status and a body. The last one repeats."""

    def behave(exchange):
        answer = answers[min(len(endpoint.seen), len(answers)) - 1]
        if isinstance(answer, list):
            exchange.stream(*answer)
        else:
            exchange.reply(*(answer if isinstance(answer, tuple) else (200, answer)))

    with raw_endpoint(behave) as endpoint, agent_of(endpoint.url, protocol=protocol) as agent:
        endpoint.RequestHandlerClass = AnyProtocol
        yield agent, endpoint.seen


def test_messages_pass_unchanged_with_their_headers_and_query():
    stream = [START, block(type="text", text="hi"), STOP]
    headers = {"anthropic-beta": "a,b", "anthropic-version": "2099-01-01", "Authorization": ""}
    with answering(MESSAGES, stream) as (agent, seen):
        headers["x-api-key"] = agent.gateway.token
        answer = agent.ask(path="/v1/messages?beta=true", headers=headers, stream=True, new=1)
        assert agent.ask("HEAD", "/", raw="")[0] == 200
    assert answer == (200, "".join(stream)) == (200, agent.exchanges[0].reply)
    assert seen[0].path == "/v1/messages?beta=true"
    assert seen[0].body == {"model": "real-name", "messages": [GO], "stream": True, "new": 1}
    names = ("anthropic-beta", "anthropic-version", "x-api-key", "Authorization")
    assert [seen[0].headers[name] for name in names] == ["a,b", "2099-01-01", KEY, None]
    assert agent.gateway.tokens == Tokens(9, 2, 3, 12)


@pytest.mark.parametrize(
    ("theirs", "answer", "expected"),
    [
        (MESSAGES, {"input_tokens": 77}, 77),
        (MESSAGES, (404, ""), 3),
        (CHAT, {"input_tokens": 77}, 3),
    ],
)
def test_counting_tokens_is_never_metered(theirs, answer, expected):
    with answering(theirs, answer) as (agent, _):
        assert json.loads(agent.ask(path="/v1/messages/count_tokens")[1]) == {
            "input_tokens": expected
        }
    assert (agent.gateway.calls, agent.exchanges, agent.gateway.failure) == (0, [], None)


PREAMBLES = {MESSAGES: START, RESPONSES: event("response.created", response={"error": None})}
CONTENT = {
    MESSAGES: block(type="text", text="hi"),
    RESPONSES: event("response.output_text.delta", delta="hi"),
}
ENDS = {
    MESSAGES: STOP,
    RESPONSES: event(
        "response.completed",
        response={"output": [], "usage": {"input_tokens": 9, "output_tokens": 3}},
    ),
}
OVERLOADS = {
    MESSAGES: event("error", error={"type": "overloaded_error", "message": "busy"}),
    RESPONSES: event(
        "response.failed", response={"error": {"code": "server_error", "message": "busy"}}
    ),
}


@pytest.mark.parametrize("ours", PROTOCOLS)
@pytest.mark.parametrize("theirs", [RESPONSES, MESSAGES])
def test_a_stream_that_fails_early_is_retried_and_one_that_breaks_late_is_cut(ours, theirs):
    begun = [PREAMBLES[theirs], CONTENT[theirs]]
    answers = [PREAMBLES[theirs], OVERLOADS[theirs]], [*begun, ENDS[theirs]], begun
    with answering(theirs, *answers) as (agent, _):
        status, text = agent.ask(**ASK[ours], stream=True)
        assert (status, agent.gateway.tokens.total) == (200, 12)
        assert '"hi"' in text and "busy" not in text
        status, broken = agent.ask(**ASK[ours], stream=True)
    assert status == "cut" and "endpoint failed" in broken
    assert [one.reply for one in agent.exchanges] == [text]
    assert "ended before the reply was complete" in agent.gateway.failure


@pytest.mark.parametrize("ours", PROTOCOLS)
def test_an_overlong_context_inside_a_stream(ours):
    error = event("error", error={"code": "context_length_exceeded", "message": "No."})
    with answering(RESPONSES, [PREAMBLES[RESPONSES], error], [ENDS[RESPONSES]]) as (agent, _):
        last = events(agent.ask(**ASK[ours], stream=True)[1])[-1]
    error = last.get("response", last)["error"]
    assert ("response" in last) == (ours == RESPONSES)
    assert (
        error.get("code") == "context_length_exceeded" or "prompt is too long" in error["message"]
    )
    assert (agent.gateway.failure, agent.gateway.calls, len(agent.exchanges)) == (None, 0, 1)


THINKING = {"type": "thinking", "thinking": "hm", "signature": "SIG"}
REDACTED = {"type": "redacted_thinking", "data": "RED"}
SEALED = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "ENC"}
GEMINI = {"google": {"thought_signature": "GEM"}}
FUNCTION = {"name": "f", "arguments": "{}"}
THOUGHTS = {
    MESSAGES: (
        [
            START,
            block(type="thinking", thinking=""),
            delta(thinking="hm"),
            delta(signature="SIG"),
            block(**REDACTED),
            block(type="tool_use", id="call_1", name="f", input={}),
            STOP,
        ],
        [THINKING, REDACTED],
    ),
    RESPONSES: (
        [
            event(
                "response.completed",
                response={
                    "output": [SEALED, {"type": "function_call", "call_id": "call_1", **FUNCTION}]
                },
            )
        ],
        [SEALED],
    ),
    CHAT: (
        [
            {
                "choices": [
                    {
                        "delta": {
                            "reasoning": "hm",
                            "tool_calls": [
                                {"id": "call_1", "function": FUNCTION, "extra_content": GEMINI}
                            ],
                        }
                    }
                ]
            },
            DONE,
        ],
        [GEMINI, "hm"],
    ),
}
# As an agent sends them that drops reasoning, and the punctuation in ids.
HISTORIES = {
    CHAT: {
        "messages": [
            GO,
            {"role": "assistant", "tool_calls": [{"id": "call1", "function": FUNCTION}]},
        ]
    },
    RESPONSES: {"input": [GO, {"type": "function_call", "call_id": "call1", **FUNCTION}]},
    MESSAGES: {
        "messages": [
            GO,
            {
                "role": "assistant",
                "content": [{"type": "tool_use", "id": "call1", "name": "f", "input": {}}],
            },
        ]
    },
}


@pytest.mark.parametrize(
    ("ours", "theirs"), [(a, b) for a in PROTOCOLS for b in PROTOCOLS if a != b]
)
def test_the_model_gets_its_signatures_back(ours, theirs):
    stream, expected = THOUGHTS[theirs]
    with answering(theirs, stream) as (agent, seen):
        assert '"call_1"' in agent.ask(**ASK[ours], stream=True)[1]
        status, again = agent.ask(**ASK[ours] | HISTORIES[ours], stream=True)
    assert all(json.dumps(one) in json.dumps(seen[1].body) for one in expected)
    assert status == 200 and '"call_1"' not in again


def test_codex_tools_and_late_instructions_on_a_chat_model():
    def fragment(index, arguments, name=None):
        call = {"index": index, "id": name, "function": {"name": name, "arguments": arguments}}
        return {"choices": [{"delta": {"tool_calls": [call]}}]}

    stream = [
        fragment(0, '{"input":', "patch"),
        fragment(1, "{", "mcp__ls"),
        fragment(0, '"a\\nb"}'),
    ]
    tools = [
        {"type": "custom", "name": "patch", "format": {"definition": "start: X"}},
        {"type": "namespace", "name": "mcp", "tools": [{"type": "function", "name": "ls"}]},
        {"type": "web_search"},
    ]
    history = [
        {"role": "developer", "content": "early"},
        GO,
        {"type": "custom_tool_call", "call_id": "a", "name": "patch", "input": "x"},
        {"role": "developer", "content": "late"},
        {"type": "custom_tool_call_output", "call_id": "a", "output": "ok"},
    ]
    with answering(CHAT, [*stream, fragment(1, "}"), chunk("", "stop", usage=USAGE)]) as (
        agent,
        seen,
    ):
        text = agent.ask(path="/responses", input=history, tools=tools, stream=True)[1]
    patch, ls = events(text)[-1]["response"]["output"]
    assert (patch["type"], patch["input"]) == ("custom_tool_call", "a\nb")
    assert (ls["namespace"], ls["name"], ls["arguments"]) == ("mcp", "ls", "{}")
    sent = seen[0].body["messages"]
    assert [one["role"] for one in sent] == ["system", "user", "assistant", "tool", "user"]
    assert sent[2]["tool_calls"][0]["function"]["arguments"] == '{"input": "x"}'
    assert "late" in sent[4]["content"] and "start: X" in str(seen[0].body["tools"])
    assert "web_search" in agent.gateway.notes[0]


@pytest.mark.parametrize(
    ("ours", "expected"), [(RESPONSES, "max_output_tokens"), (MESSAGES, "max_tokens")]
)
def test_a_cut_off_reply_says_so_even_if_the_endpoint_does_not_stream(ours, expected):
    body = {"choices": [{"message": {"content": "hi"}, "finish_reason": "length"}]}
    with answering(CHAT, body) as (agent, _):
        text = agent.ask(**ASK[ours], stream=True)[1]
    assert events(text) and f'reason": "{expected}"' in text and '"hi"' in text


def test_a_refused_setting_is_renamed_once_for_the_trial():
    refusal = 400, {"error": {"message": "Unsupported: 'max_tokens'. Use 'max_completion_tokens'."}}
    with answering(CHAT, refusal, COMPLETION) as (agent, seen):
        assert [agent.ask(**ASK[MESSAGES])[0] for _ in range(2)] == [200, 200]
    assert [one.body.get("max_completion_tokens") for one in seen] == [None, 9000, 9000]
    assert len(agent.exchanges) == 2 and "max_tokens" in agent.gateway.notes[0]


def test_an_older_anthropic_model_gets_a_budget_and_its_own_limit():
    refusals = ["adaptive thinking is not supported", "max_tokens: 32000 > 8192, the maximum"]
    with answering(MESSAGES, *[(400, {"error": one}) for one in refusals], MESSAGE) as (
        agent,
        seen,
    ):
        assert agent.ask(reasoning_effort="high", temperature=0)[0] == 200
    assert seen[2].body["thinking"] == {"type": "enabled", "budget_tokens": 6144}
    assert seen[2].body["max_tokens"] == 8192 and "temperature" not in seen[2].body


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"previous_response_id": "r"}, "whole conversation"),
        ({"input": [{"type": "item_reference", "id": "r"}]}, "whole conversation"),
        ({"input": [3]}, "malformed"),
        ({"input": [{"role": "user", "content": [{"type": "input_audio"}]}]}, "input_audio"),
    ],
)
def test_what_cannot_be_translated_is_refused_by_name(fields, expected):
    with answering(CHAT, COMPLETION) as (agent, seen):
        status, text = agent.ask(**ASK[RESPONSES] | fields)
    assert status == 400 and expected in text
    assert (seen, agent.exchanges[0].status) == ([], 400)
    assert (agent.gateway.failure is None) == (expected == "malformed")


def test_translated_text_arrives_as_it_comes():
    read = threading.Event()
    with answering(CHAT, [chunk("a"), read.wait, chunk("b", "stop"), DONE]) as (agent, _):
        response = agent.send(**ASK[MESSAGES], stream=True).getresponse()
        assert any(b'"text": "a"' in line for line in response)
        assert not agent.exchanges and agent.gateway.model_seconds > 0
        read.set()
        assert b"message_stop" in response.read()


def test_model_time_counts_overlaps_once_and_leaves_out_waits(monkeypatch):
    class Clock:
        now = 0

        def monotonic(self):
            return self.now

    monkeypatch.setattr("pytest_agentbench.gateway.call_log.time", clock := Clock())
    meter = CallLog()
    clock.now = 10
    with meter.in_flight():
        clock.now = 12
        with meter.in_flight():
            meter.wait(12, 15)
            clock.now = 18
        clock.now = 20
    clock.now = 99
    assert (meter.model_seconds, meter.waited_seconds) == (7, 3)


@pytest.mark.parametrize("ours", [RESPONSES, MESSAGES])
def test_the_agent_hears_something_while_a_tool_call_is_held(ours, monkeypatch):
    monkeypatch.setattr("pytest_agentbench.gateway.translation._KEEP_ALIVE_SECONDS", -1)
    read = threading.Event()
    with answering(CHAT, [THOUGHTS[CHAT][0][0], chunk(), read.wait, DONE]) as (agent, _):
        response = agent.send(**ASK[ours], stream=True).getresponse()
        pulses = (line for line in response if line.endswith((b"ping\n", b"in_progress\n")))
        assert next(pulses) and (ours == MESSAGES or next(pulses))
        read.set()
        assert b"call_1" in response.read()
