"""What one trial learns of an endpoint that the run's other trials must know."""

from __future__ import annotations

import fcntl
import hashlib
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from pytest_agentbench.models.spec import Model


@dataclass
class EndpointState:
    """``refusal`` says why no call can succeed. The rest is a rate limit, in ``time.time()``."""

    refusal: str | None = None
    limited_at: float = 0.0
    limited_until: float = 0.0
    next_turn: float = 0.0
    limits_in_a_row: int = 0


_lock = threading.Lock()
_states: dict[Model, EndpointState] = {}


class SharedState:
    """A model's state for this process, and for the others that name the same ``folder``."""

    def __init__(self, model: Model, folder: Path | None = None) -> None:
        self._model = model
        who = repr((model.label, model.base_url, model.protocol))
        name = hashlib.sha256(who.encode()).hexdigest()[:16]
        self._file = folder and folder / name

    def read(self) -> EndpointState:
        if self._file and self._file.exists():
            with self.edit():
                pass
        return _states.get(self._model) or EndpointState()

    @contextmanager
    def edit(self) -> Iterator[EndpointState]:
        """Change the state under a lock. If the file cannot be used, the process keeps its own."""
        with _lock, ExitStack() as stack:
            file, stored = None, b""
            with suppress(OSError, msgspec.DecodeError):
                if self._file:
                    self._file.parent.mkdir(exist_ok=True)
                    file = stack.enter_context(self._file.open("a+b", buffering=0))
                    fcntl.flock(file, fcntl.LOCK_EX)
                    stored = self._file.read_bytes()
                    _states[self._model] = msgspec.json.decode(stored, type=EndpointState)
            state = _states.setdefault(self._model, EndpointState())
            yield state
            with suppress(OSError):
                if file and (content := msgspec.json.encode(state)) != stored:
                    file.truncate(0)
                    file.write(content)
