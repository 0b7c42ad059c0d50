import json
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import openai
import pytest
import trustme

from pytest_agentbench.core.errors import ModelError
from pytest_agentbench.models.proxy_and_tls import proxy_for
from pytest_agentbench.results.record import Tokens
from pytest_agentbench.testing import Failure, Reply, ScriptedModel, ToolCall
from tests.support.endpoints import KEY, raw_endpoint
from tests.support.gateway_agent import COMPLETION, DONE, USAGE, agent_of, chunk
from tests.support.sandboxes import eventually

REPLY = Reply("你好", [ToolCall("bash", {"command": "ls"})], 900, 600, 50)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("path", ["/v1/chat/completions", "/chat/completions?x=1"])
def test_swaps_key_and_model_and_meters(stream, path):
    with ScriptedModel([REPLY]) as model, agent_of(model.url, model.api_key) as agent:
        status, text = agent.ask(path=path, stream=stream, models=["fallback"], seed=3)
    [request] = model.requests
    assert status == 200 and "bash" in text
    assert request.body["model"] == "real-name" and request.body["seed"] == 3
    assert "models" not in request.body and agent.gateway.token not in str(request.headers)
    assert agent.gateway.tokens == Tokens(900, 600, 50, 950)
    assert (agent.gateway.calls, agent.gateway.notes, agent.gateway.failure) == (1, [], None)
    assert agent.gateway.waited_seconds == 0


def test_the_openai_sdk_streams_through_it_on_one_connection(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("s") / "s")
    with (
        ScriptedModel([REPLY]) as model,
        agent_of(model.url, model.api_key) as agent,
        socket.socket(socket.AF_UNIX) as listener,
    ):
        listener.bind(path)
        listener.listen()
        threading.Thread(target=lambda: agent.gateway.accept(listener.accept()[0])).start()
        http = httpx2.Client(transport=httpx2.HTTPTransport(uds=path), trust_env=False)
        with openai.OpenAI(
            base_url="http://gateway/v1", api_key=agent.gateway.token, http_client=http, timeout=20
        ) as client:
            assert [one.id for one in client.models.list()] == ["real-name"]
            ask = {"model": "x", "messages": [{"role": "user", "content": "go"}]}
            assert client.chat.completions.create(**ask).choices[0].message.content == "你好"
            chunks = client.chat.completions.create(**ask, stream=True)
            assert "".join(one.choices[0].delta.content or "" for one in chunks) == "你好"
    assert agent.gateway.tokens.total == 1900


def test_usage_reaches_only_an_agent_that_asked():
    with ScriptedModel(["hi"]) as model, agent_of(model.url, model.api_key) as agent:
        assert "usage" not in agent.ask(stream=True)[1]
        assert "usage" in agent.ask(stream=True, stream_options={"include_usage": True})[1]
    assert agent.gateway.tokens.total == 30


def test_chunks_arrive_as_they_come_and_running_usage_counts_once():
    seen = threading.Event()
    first = chunk("a", usage={"prompt_tokens": 7, "completion_tokens": 1})
    events = (first, seen.wait, chunk("b", "stop", usage=USAGE), DONE)
    with raw_endpoint(lambda x: x.stream(*events)) as endpoint, agent_of(endpoint.url) as agent:
        response = agent.send(stream=True).getresponse()
        assert b'"a"' in response.readline()
        seen.set()
        assert response.read().endswith(DONE.encode())
    assert agent.gateway.tokens == Tokens(7, 0, 3, 10)


def test_an_agent_that_hangs_up_is_still_metered():
    gone = threading.Event()
    events = (chunk("a"), gone.wait, *[chunk("b")] * 50, chunk("", "stop", usage=USAGE), DONE)
    with raw_endpoint(lambda x: x.stream(*events)) as endpoint, agent_of(endpoint.url) as agent:
        connection = agent.send(stream=True)
        connection.getresponse().close()
        connection.close()
        gone.set()
        eventually(lambda: agent.gateway.calls)
    assert (agent.gateway.tokens.total, agent.gateway.failure) == (10, None)


def test_an_endpoint_without_stream_options_still_works_and_is_noted():
    def behave(exchange):
        if "stream_options" in exchange.body:
            exchange.reply(422, {"detail": "stream_options: extra inputs are not permitted"})
        else:
            exchange.stream(chunk("hi", "stop"))

    with raw_endpoint(behave) as endpoint, agent_of(endpoint.url) as agent:
        assert agent.ask(stream=True)[0] == 200
    assert agent.gateway.notes == [
        "1 model call went without stream_options, which the endpoint refused",
        "1 model call reported no usage, so the tokens and the cost hold an estimate",
    ]


@pytest.mark.parametrize("status", [400, 413, 422])
def test_the_agents_own_error_stays_its_own(status):
    def script(request):
        refusal = Failure(status, message=f"too long for {model.api_key}")
        return refusal if request.text == "go" else "OK"

    with ScriptedModel(script) as model, agent_of(model.url, model.api_key) as agent:
        found, text = agent.ask()
    assert (found, json.loads(text)["error"]["message"]) == (status, "too long for [redacted]")
    assert (agent.gateway.failure, len(model.requests)) == (None, 2)
    assert "too long for [redacted]" in agent.gateway.notes[0]


@pytest.mark.parametrize(
    ("request_", "status", "expected"),
    [
        ({"path": "/v1/images/edits"}, 404, "Chat Completions"),
        ({"method": "GET", "path": "/api/tags"}, 404, "Chat Completions"),
        ({"headers": {"Authorization": "Bearer wrong"}}, 401, "OPENAI_API_KEY"),
        ({"raw": b"\xff{"}, 400, "JSON object"),
        ({"raw": "[" * 100_000}, 400, "JSON object"),
        ({"raw": "", "headers": {"Content-Length": str(2**30)}}, 413, "128 MiB"),
    ],
)
def test_bad_requests_never_leave(request_, status, expected):
    with ScriptedModel(["hi"]) as model, agent_of(model.url, model.api_key) as agent:
        found, text = agent.ask(**request_)
    assert found == status and expected in json.loads(text)["error"]["message"]
    assert not model.requests and agent.gateway.failure is None


def test_a_large_body_and_many_calls_at_once():
    with ScriptedModel(["hi"]) as model, agent_of(model.url, model.api_key) as agent:
        assert agent.ask(messages=[{"role": "user", "content": "x" * 20_000_000}])[0] == 200
        with ThreadPoolExecutor(20) as pool:
            assert set(pool.map(lambda n: agent.ask(stream=n % 2 == 0)[0], range(60))) == {200}
    assert len(model.requests[0].text) == 20_000_000
    assert (agent.gateway.calls, agent.gateway.tokens.total) == (61, 61 * 15)


@pytest.mark.parametrize(("key", "expected"), [(KEY, "is [redacted]"), ("none", "is none")])
@pytest.mark.parametrize("stream", [False, True])
def test_a_reply_loses_a_real_key_but_not_a_stand_in_word(key, expected, stream):
    def behave(exchange):
        reply = chunk(f"is {key}", "stop")
        return exchange.stream(reply, DONE) if stream else exchange.reply(200, reply)

    with raw_endpoint(behave) as endpoint, agent_of(endpoint.url, key) as agent:
        assert expected in agent.ask(stream=stream)[1]


def test_the_hosts_proxy_is_used_except_for_loopback_and_no_proxy(monkeypatch):
    with raw_endpoint(lambda x: x.reply(200, COMPLETION)) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "direct.test")
        assert proxy_for("http://direct.test/v1") is proxy_for(proxy.url) is None
        assert proxy_for("http://model.test/v1")
        with agent_of("http://model.test/v1") as agent:
            assert agent.ask()[0] == 200
    assert proxy.seen[0].path == "http://model.test/v1/chat/completions"


def test_the_hosts_ca_bundle_is_used(monkeypatch, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with raw_endpoint(lambda x: x.reply(200, COMPLETION), tls=tls) as endpoint:
        with agent_of(endpoint.url) as agent:
            assert agent.ask()[0] == 502
        assert "Set SSL_CERT_FILE" in agent.gateway.failure
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
        with pytest.raises(ModelError, match="REQUESTS_CA_BUNDLE"), agent_of(endpoint.url):
            pass
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        with agent_of(endpoint.url) as agent:
            assert agent.ask()[0] == 200
