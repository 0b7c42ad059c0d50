import http.client
import json
import socket

import pytest

from pytest_agentbench.recordings.replay import Replayer
from tests.support.traffic import CHAT, PROTOCOLS, USAGE, Talk, record

PATHS = dict(
    zip(PROTOCOLS, ["/v1/chat/completions", "/v1/responses", "/v1/messages?beta=true"], strict=True)
)


def ask(replayer, method, path, body=None, headers=None):
    connection = http.client.HTTPConnection("replay")
    connection.sock, theirs = socket.socketpair()
    connection.sock.settimeout(30)
    replayer.accept(theirs)
    try:
        headers = headers or {"Authorization": f"Bearer {replayer.token}"}
        connection.request(method, path, body and json.dumps(body), headers)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers
    finally:
        connection.close()


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("stream", [False, True])
def test_replies_and_rejections_are_served_as_recorded(tmp_path, protocol, stream):
    talk = Talk(protocol, "System", "Task", stream=stream)
    exchanges = [talk.step("你好", ("c", "ls"), "x" * 2**21), talk.rejection(), talk.step("Done.")]
    seen, times = [], []
    with Replayer(record(tmp_path, exchanges), seen.append, times.append) as replayer:
        key = {"x-api-key": replayer.token} if protocol == "anthropic" else None
        for number, one in enumerate(exchanges, 1):
            status, text, headers = ask(replayer, "POST", PATHS[protocol], one.request, key)
            assert (status, text, times[-1]) == (one.status, one.reply, number)
            assert ("event-stream" in headers["Content-Type"]) == one.streamed
        assert (replayer.divergence, replayer.notes) == (None, [])
        talk.items.append({"role": "user", "content": "More!"})
        status, text, headers = ask(replayer, "POST", PATHS[protocol], talk.request())
    assert (status, headers["x-should-retry"]) == (400, "false")
    assert "diverged" in json.loads(text)["error"]["message"]
    assert "call 4 of conversation 1" in replayer.divergence
    assert '"More!"' in replayer.divergence
    assert (replayer.calls, replayer.tokens) == (2, USAGE + USAGE)
    assert [(one.request, one.reply) for one in seen] == [(e.request, e.reply) for e in exchanges]


def test_a_picture_is_counted_as_the_gateway_counts_it(tmp_path):
    source = {"type": "base64", "media_type": "image/png", "data": "A" * 400_000}
    request = {"messages": [{"role": "user", "content": [{"type": "image", "source": source}]}]}
    with Replayer(record(tmp_path, []), print, print) as replayer:
        counted = ask(replayer, "POST", "/v1/messages/count_tokens", request)
    assert 1600 <= json.loads(counted[1])["input_tokens"] < 1700


def test_probes_and_bad_requests_use_up_nothing(tmp_path):
    exchange = Talk(CHAT, "System", "Task").step("Done.")
    with Replayer(record(tmp_path, [exchange]), print, print) as replayer:
        assert ask(replayer, "HEAD", "/")[0] == 200
        assert json.loads(ask(replayer, "GET", "/v1/models")[1])["data"][0]["id"] == "m"
        counted = ask(replayer, "POST", "/v1/messages/count_tokens", exchange.request)
        assert json.loads(counted[1])["input_tokens"] > 0
        assert ask(replayer, "GET", "/api/tags")[0] == 404
        assert ask(replayer, "POST", PATHS[CHAT], exchange.request, {"x-api-key": "no"})[0] == 401
        assert ask(replayer, "POST", PATHS[CHAT], [1])[0] == 400
    assert (replayer.calls, replayer.divergence) == (0, None)
    assert "1 of 1 recorded call unused" in replayer.notes[0]
