"""An endpoint's failure must never become the agent's zero."""

import http.client
import threading
import time
import uuid

import pytest

from pytest_agentbench.gateway.gateway import refusal
from pytest_agentbench.models import watchdog
from pytest_agentbench.testing import Failure, ScriptedModel
from tests.support.endpoints import KEY, dead_endpoint, in_order, raw_endpoint
from tests.support.gateway_agent import COMPLETION, DONE, USAGE, agent_of, chunk
from tests.support.sandboxes import eventually

BROKEN_STREAMS = {
    "ends early": lambda x: x.stream(chunk("a")),
    "half an event": lambda x: x.stream(chunk("a"), 'data: {"choi'),
    "error chunk": lambda x: x.stream(chunk("a"), {"error": {"message": KEY}}, DONE),
    "error event": lambda x: x.stream(chunk("a"), "event: error\ndata: busy\n\n", DONE),
    "error finish": lambda x: x.stream(chunk("a"), chunk("", "error"), DONE),
}


def good_stream(exchange):
    exchange.stream(chunk("whole", "stop", usage=USAGE), DONE)


@pytest.mark.parametrize(
    "failure",
    [
        lambda x: x.reply(429, {}),
        lambda x: x.reply(529, "overloaded"),
        lambda x: None,
        lambda x: x.reply(200, "<html>maintenance</html>"),
        lambda x: x.reply(200, {"error": {"code": 502, "message": "provider down"}}),
        lambda x: x.stream(": waiting\n\n", {"error": {"message": "overloaded"}}),
        lambda x: x.stream(DONE),
    ],
)
def test_a_brief_failure_is_hidden(failure):
    with (
        raw_endpoint(in_order(failure, good_stream)) as endpoint,
        agent_of(endpoint.url, patience=5) as agent,
    ):
        status, text = agent.ask(stream=True)
    assert status == 200 and "whole" in text and "error" not in text
    assert (agent.gateway.failure, agent.gateway.calls, agent.gateway.tokens.total) == (None, 1, 10)
    assert agent.gateway.waited_seconds > 0


def test_retry_after_is_honoured_and_booked():
    script = in_order(Failure(429, retry_after=0.5), "hi")
    with ScriptedModel(script) as model, agent_of(model.url, model.api_key, 5) as agent:
        assert agent.ask()[0] == 200
    assert agent.gateway.waited_seconds >= 0.5


@pytest.mark.parametrize(
    ("status", "message", "requests"),
    [
        (401, "Incorrect API key provided: {key}, or {key:.8}****cdef", 1),
        (402, "Pay up", 1),
        (403, "Forbidden", 2),
        (404, "No such model", 2),
        (307, "Moved", 2),
    ],
)
def test_a_refusal_fails_at_once_and_hides_the_key(status, message, requests):
    key = f"sk-{uuid.uuid4().hex}"
    body = {"error": {"message": message.format(key=key)}}
    with (
        raw_endpoint(lambda x: x.reply(status, body, Location="/v1/moved")) as endpoint,
        agent_of(endpoint.url, key) as agent,
    ):
        answers = [agent.ask(), agent.ask()]
    assert agent.failures == [agent.gateway.failure] and len(endpoint.seen) == requests
    assert f"HTTP {status}" in agent.gateway.failure
    assert key[:8] not in f"{answers} {agent.failures} {agent.gateway.notes}"
    assert refusal(agent.gateway.model).startswith(agent.gateway.failure)


@pytest.mark.parametrize(
    ("failure", "expected"),
    [(Failure(500), "attempts in"), (Failure(429, 3600), "AGENTBENCH_MODEL_PATIENCE")],
)
def test_a_lasting_failure(failure, expected):
    with ScriptedModel([failure]) as model, agent_of(model.url, model.api_key, 1) as agent:
        assert agent.ask()[0] == 502
    assert agent.failures == [agent.gateway.failure]
    assert expected in agent.gateway.failure


@pytest.mark.parametrize("listening", [False, True])
def test_a_dead_or_mute_endpoint(listening, monkeypatch):
    monkeypatch.setenv("AGENTBENCH_MODEL_PATIENCE", "0.4")
    with dead_endpoint(listening=listening) as url, agent_of(url, patience=None) as agent:
        assert agent.ask()[0] == 502
    [reason] = agent.failures
    assert ("no answer" if listening else "connection failed") in reason


def test_a_slow_endpoint_that_is_alive_is_waited_for():
    def behave(exchange):
        time.sleep(2.5)
        exchange.reply(200, COMPLETION)

    with raw_endpoint(behave) as endpoint, agent_of(endpoint.url, patience=2) as agent:
        assert agent.ask()[0] == 200
    assert (agent.gateway.failure, agent.gateway.waited_seconds) == (None, 0)


def test_keep_alives_do_not_make_the_wait_endless(monkeypatch):
    monkeypatch.setattr(watchdog, "LONGEST_SILENCE", 1)

    def behave(exchange):
        exchange.stream(chunk("a"), *[": wait\n\n", lambda: time.sleep(0.02)] * 2000)

    with raw_endpoint(behave) as endpoint, agent_of(endpoint.url, patience=1) as agent:
        agent.ask(stream=True)
    assert "no answer" in agent.failures[0]


@pytest.mark.parametrize("how", BROKEN_STREAMS)
def test_a_trial_that_ends_on_a_broken_stream_has_failed(how):
    with raw_endpoint(BROKEN_STREAMS[how]) as endpoint, agent_of(endpoint.url) as agent:
        status, text = agent.ask(stream=True)
        assert agent.gateway.failure is None
    assert status == "cut" and "server_error" in text and "[DONE]" not in text
    assert "before it recovered" in agent.gateway.failure
    assert KEY not in text + agent.gateway.failure


def test_a_connection_lost_in_the_middle_of_a_stream():
    seen = threading.Event()
    with (
        raw_endpoint(lambda x: x.stream(chunk("a"), seen.wait, end=False)) as endpoint,
        agent_of(endpoint.url) as agent,
    ):
        response = agent.send(stream=True).getresponse()
        seen.set()
        with pytest.raises(http.client.IncompleteRead):
            response.read()
    assert "connection failed" in agent.gateway.failure


def test_an_agent_may_recover_from_a_broken_stream():
    behave = in_order(BROKEN_STREAMS["ends early"], good_stream)
    with raw_endpoint(behave) as endpoint, agent_of(endpoint.url) as agent:
        assert [agent.ask(stream=True)[0] for _ in range(2)] == ["cut", 200]
    assert agent.gateway.failure is None


def test_streams_that_keep_breaking_stop_an_agent_that_retries_for_ever():
    with (
        raw_endpoint(BROKEN_STREAMS["ends early"]) as endpoint,
        agent_of(endpoint.url, patience=0.3) as agent,
    ):
        eventually(lambda: agent.ask(stream=True) and agent.failures)
    assert agent.failures == [agent.gateway.failure]


def test_an_earlier_side_call_does_not_make_good_a_later_failure():
    release = threading.Event()
    behave = in_order(lambda x: release.wait() and good_stream(x), BROKEN_STREAMS["ends early"])
    with raw_endpoint(behave) as endpoint, agent_of(endpoint.url) as agent:
        side_call = agent.send(stream=True)
        eventually(lambda: endpoint.seen)
        assert agent.ask(stream=True)[0] == "cut"
        release.set()
        assert b"whole" in side_call.getresponse().read()
    assert "before it recovered" in agent.gateway.failure


def test_an_error_event_about_the_request_is_the_agents():
    error = {"error": {"message": "too long", "code": "context_length_exceeded"}}
    behave = in_order(lambda x: x.stream(error), good_stream)
    with raw_endpoint(behave) as endpoint, agent_of(endpoint.url) as agent:
        assert "context_length_exceeded" in agent.ask(stream=True)[1]
    assert (agent.gateway.failure, agent.gateway.calls) == (None, 0)


def test_a_trial_that_ends_during_a_back_off_has_failed():
    with ScriptedModel([Failure(503, 15)]) as model, agent_of(model.url, model.api_key) as agent:
        agent.send()
        eventually(lambda: agent.gateway.waited_seconds > 0.1)
    assert "HTTP 503" in agent.gateway.failure and agent.gateway.waited_seconds < 15


@pytest.mark.parametrize("alive", [True, False])
def test_a_trial_that_ends_in_a_pause_has_failed_only_if_the_endpoint_died(alive):
    with (
        raw_endpoint(lambda x: x.stream(chunk("a"), x.hang), answers_probes=alive) as endpoint,
        agent_of(endpoint.url, patience=4) as agent,
    ):
        assert agent.send(stream=True).getresponse().readline()
    assert (agent.gateway.failure is None) == alive
    assert "hold an estimate" in agent.gateway.notes[0]


def test_a_trial_that_never_got_an_answer_has_failed():
    with raw_endpoint(lambda x: x.hang()) as endpoint, agent_of(endpoint.url, patience=3) as agent:
        agent.send()
        eventually(lambda: endpoint.seen)
    assert "no answer" in agent.gateway.failure
