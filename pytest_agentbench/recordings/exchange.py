"""One answered call, as the agent saw it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pytest_agentbench.results.record import Tokens


@dataclass(frozen=True)
class Exchange:
    """Everything is in the agent's ``protocol``, before and after any translation.

    ``reply`` is the whole body that the agent was sent: JSON, or server-sent events if
    ``streamed``. ``tokens`` is None for a rejected request, and may be ``estimated``.
    ``started`` (the request arrived) and ``ended`` are ``time.monotonic()`` readings. ``model`` is
    the label of the model that answered, unless that was the trial's own.
    """

    protocol: str
    request: Mapping[str, Any]
    status: int
    streamed: bool
    reply: str
    tokens: Tokens | None
    started: float
    ended: float
    estimated: bool = False
    model: str | None = None
    cost: float | None = None
