"""Answers that were paid for once."""

from __future__ import annotations

import contextlib
import json
import os
import threading
import weakref
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path

from pytest_agentbench.core.files import cache_dir, write_json
from pytest_agentbench.judging.answer import MalformedAnswer, read_answer
from pytest_agentbench.judging.fencing import hash_of
from pytest_agentbench.judging.prompt import Prompt
from pytest_agentbench.models.client import JsonReply
from pytest_agentbench.models.request_settings import merged, with_stated_effort
from pytest_agentbench.models.spec import Model

CACHE_VARIABLE = "AGENTBENCH_JUDGE_CACHE"

_guard = threading.Lock()
_locks: weakref.WeakValueDictionary[Hashable, threading.Lock] = weakref.WeakValueDictionary()


@contextlib.contextmanager
def one_at_a_time(key: Hashable) -> Iterator[None]:
    with _guard:
        lock = _locks.setdefault(key, threading.Lock())
    with lock:
        yield


def answer_key(model: Model, prompt: Prompt, repeat: int) -> str:
    asked = [model.protocol, model.base_url, model.name, prompt.identity, repeat]
    stated = merged(with_stated_effort({}, model), model.extra_body)
    return hash_of([*asked, json.dumps(stated, sort_keys=True)] if stated else asked)


class AnswerCache:
    def __init__(self) -> None:
        chosen = os.environ.get(CACHE_VARIABLE, "").strip()
        self._off = chosen.lower() == "off"
        self._folder = (
            Path(os.path.expanduser(chosen)).absolute() if chosen else cache_dir() / "verdicts"
        )

    def holding(self, key: str) -> contextlib.AbstractContextManager[None]:
        """Other threads wait for this key's answer instead of paying for their own."""
        return contextlib.nullcontext() if self._off else one_at_a_time(self._path(key))

    def get(self, key: str, ids: Sequence[str]) -> JsonReply | None:
        """An entry is checked like a fresh answer. One that fails is a miss."""
        if self._off:
            return None
        with contextlib.suppress(OSError, ValueError, RecursionError, MalformedAnswer):
            match json.loads(self._path(key).read_bytes()):
                case {"key": found, "text": str(text), "constrained": bool(held)} if found == key:
                    read_answer(text, ids)
                    return JsonReply(text, held)
        return None

    def put(self, key: str, reply: JsonReply) -> None:
        """Raises OSError."""
        if not self._off:
            entry = {"key": key, "text": reply.text, "constrained": reply.constrained}
            write_json(self._path(key), entry)

    def _path(self, key: str) -> Path:
        return self._folder / key[:2] / f"{key}.json"
