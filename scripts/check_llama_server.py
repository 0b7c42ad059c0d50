"""Check our wire formats against llama.cpp's server. See docs/internals/real-model.md."""

from __future__ import annotations

import contextlib
import itertools
import socket
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal

import anthropic
import openai
from llama_server import llama_server, weights
from sdk_questions import MESSAGES, Level, ask, enforces_schemas, model_at

from pytest_agentbench.gateway.gateway import Gateway
from pytest_agentbench.models.client import JsonClient
from pytest_agentbench.models.spec import ANTHROPIC, OPENAI_CHAT, OPENAI_RESPONSES

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
OPTIONS = "-t 1 -np 1 -c 2048 --temp 0 -n 48"
PROTOCOLS = (OPENAI_CHAT, OPENAI_RESPONSES, ANTHROPIC)
OVERLONG = "word " * 3000

Outcome = Literal["ok", "unproven", "FAIL"]


@contextlib.contextmanager
def listening(gateway: Gateway) -> Iterator[str]:
    """A loopback port in place of a sandbox's relay."""

    def accept() -> None:
        with contextlib.suppress(OSError):
            while True:
                gateway.accept(listener.accept()[0])

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=accept)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            thread.join()


def check_pair(origin: str, agent: str, protocol: str, stream: bool) -> tuple[Outcome, str]:
    """The agent must see, and the meter must count, what the server says when asked directly."""
    ask(protocol, origin, "none", stream)  # Fills the server's prompt cache.
    direct = ask(protocol, origin, "none", stream)
    with Gateway(model_at(origin, protocol), print) as gateway, listening(gateway) as front:
        seen = ask(agent, front, gateway.token, stream)
    metered = (gateway.tokens.input, gateway.tokens.cached, gateway.tokens.output)
    if seen == direct and metered == direct[1:] and all(direct) and not gateway.failure:
        return "ok", str(seen)
    return "FAIL", f"server {direct}, agent {seen}, meter {metered}, failure {gateway.failure}"


def check_overlong(origin: str, agent: str, protocol: str, stream: bool) -> tuple[Outcome, str]:
    """The error is the agent's own: it is told the cause, and the endpoint is not blamed."""
    said = "no error"
    with Gateway(model_at(origin, protocol), print) as gateway, listening(gateway) as front:
        try:
            ask(agent, front, gateway.token, stream, OVERLONG)
        except (openai.BadRequestError, anthropic.BadRequestError) as error:
            said = str(error)
        except openai.APIError as error:
            # A translated Responses stream has it as an event, the only form that Codex knows.
            if not (
                stream and agent == OPENAI_RESPONSES and error.code == "context_length_exceeded"
            ):
                raise
            said = str(error)
    return "ok" if "context" in said and not gateway.failure else "FAIL", gateway.failure or said


def check_judge(origin: str, protocol: str) -> tuple[Outcome, str]:
    """The prompt does not hold the levels, so only a schema that was enforced can give one."""
    with contextlib.closing(JsonClient(model_at(origin, protocol))) as client:
        reply = client.ask("Answer in JSON.", MESSAGES, Level.model_json_schema())
    with contextlib.suppress(ValueError):
        return "ok", repr(Level.model_validate_json(reply.text))
    if reply.text and reply.constrained and not enforces_schemas(protocol, origin):
        return (
            "unproven",
            "answered, but the server ignores the schema, also from the SDK's parse()",
        )
    return "FAIL", repr(reply)


def checks(origin: str) -> Iterator[tuple[str, Callable[[], tuple[Outcome, str]]]]:
    for agent, protocol, stream in itertools.product(PROTOCOLS, PROTOCOLS, (False, True)):
        name = f"{agent} agent, {protocol} model{', streamed' if stream else ''}"
        yield name, partial(check_pair, origin, agent, protocol, stream)
        yield f"{name}, overlong", partial(check_overlong, origin, agent, protocol, stream)
    for protocol in PROTOCOLS:
        yield f"{protocol} judge", partial(check_judge, origin, protocol)


def main() -> int:
    outcomes = Counter[Outcome]()
    with (
        tempfile.NamedTemporaryFile() as log,
        llama_server(weights(REPOSITORY), OPTIONS.split(), Path(log.name)) as origin,
    ):
        for name, check in checks(origin):
            try:
                outcome, detail = check()
            except Exception as error:
                outcome, detail = "FAIL", repr(error)
            outcomes[outcome] += 1
            print(f"{outcome:8} {name}: {detail}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
    return 1 if outcomes["FAIL"] else 0


if __name__ == "__main__":
    sys.exit(main())
