"""What a provider's profile consists of."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass

from pytest_agentbench.testing.script import Failure, Request
from pytest_agentbench.testing.wire import Json


@dataclass(frozen=True)
class Profile:
    """How one provider's endpoint differs from the plain scripted model."""

    protocols: Collection[str]
    context_window: int
    # The error body for a status and a message.
    error: Callable[[int, str], object]
    # All that is wrong with a request, which may have any shape. The first is the answer.
    refusals: Callable[[Request], Iterator[Failure]]
    # The answer to a prompt of so many tokens, given the limit.
    overflow: Callable[[int, int], Failure]
    # Edits the body of a reply in place.
    adapt_reply: Callable[[Request, Json], None]
    accounts: Mapping[str, Failure]
    rate_limit_message: str
    extra_roles: Collection[str] = ()
