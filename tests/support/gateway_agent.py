"""An agent's side of the gateway, over a socket pair as in a trial."""

import contextlib
import http.client
import json
import socket

from pytest_agentbench.models.gateway import Gateway
from tests.support.endpoints import KEY, model_at

DONE = "data: [DONE]\n\n"
USAGE = {"prompt_tokens": 7, "completion_tokens": 3}
COMPLETION = {"choices": [{"message": {"content": "hi"}, "finish_reason": "stop"}], "usage": USAGE}


def chunk(text="", finish=None, **more):
    return {"choices": [{"delta": {"content": text}, "finish_reason": finish}], **more}


class Agent:
    def __init__(self, gateway, failures):
        self.gateway, self.failures, self.connections = gateway, failures, []

    def send(self, method="POST", path="/v1/chat/completions", raw=None, headers=(), **fields):
        connection = http.client.HTTPConnection("gateway")
        connection.sock, theirs = socket.socketpair()
        connection.sock.settimeout(30)
        self.connections.append(connection)
        self.gateway.accept(theirs)
        body = {"model": "own-choice", "messages": [{"role": "user", "content": "go"}], **fields}
        headers = {"Authorization": f"Bearer {self.gateway.token}", **dict(headers)}
        connection.request(method, path, json.dumps(body) if raw is None else raw, headers)
        return connection

    def ask(self, *args, **fields):
        """The status and the text. A response that was cut off has the status "cut"."""
        response = self.send(*args, **fields).getresponse()
        try:
            return response.status, response.read().decode()
        except http.client.IncompleteRead as error:
            return "cut", error.partial.decode()


@contextlib.contextmanager
def agent_of(url, key=KEY, patience=20):
    failures = []
    with Gateway(model_at(url, key), failures.append, patience=patience) as gateway:
        agent = Agent(gateway, failures)
        try:
            yield agent
        finally:
            for connection in agent.connections:
                connection.close()
