"""An agent's side of the gateway, over a socket pair as in a trial."""

import contextlib
import http.client
import json
import socket
import tempfile
import threading
from dataclasses import replace

from pytest_agentbench.gateway.gateway import Gateway
from tests.support.endpoints import KEY, model_at

DONE = "data: [DONE]\n\n"
USAGE = {"prompt_tokens": 7, "completion_tokens": 3}
COMPLETION = {"choices": [{"message": {"content": "hi"}, "finish_reason": "stop"}], "usage": USAGE}


def chunk(text="", finish=None, **more):
    return {"choices": [{"delta": {"content": text}, "finish_reason": finish}], **more}


class Agent:
    def __init__(self, gateway, failures, exchanges=()):
        self.exchanges = exchanges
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
def agent_of(url, key=KEY, patience=20, protocol="openai-chat", stated=(), **options):
    failures, exchanges = [], []
    model = replace(model_at(url, key, protocol), **dict(stated))
    with Gateway(
        model, failures.append, patience=patience, on_exchange=exchanges.append, **options
    ) as gateway:
        agent = Agent(gateway, failures, exchanges)
        try:
            yield agent
        finally:
            for connection in agent.connections:
                connection.close()


@contextlib.contextmanager
def sdk_of(gateway, protocol):
    """The provider's own client, on a socket that leads to the gateway."""
    import anthropic
    import httpx2
    import openai

    def serve():
        with contextlib.suppress(OSError):
            while True:
                gateway.accept(listener.accept()[0])

    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/s")
        listener.listen()
        threading.Thread(target=serve, daemon=True).start()
        transport = httpx2.HTTPTransport(uds=f"{folder}/s", verify=False)
        http = httpx2.Client(transport=transport, trust_env=False)
        make, path = (
            (anthropic.Anthropic, "") if protocol == "anthropic" else (openai.OpenAI, "/v1")
        )
        options = {"api_key": gateway.token, "http_client": http, "timeout": 20, "max_retries": 0}
        with make(base_url=f"http://gateway{path}", **options) as client:
            yield client
        listener.shutdown(socket.SHUT_RDWR)
