"""The variables of the host that a task's files ask for. A downloaded task gets none unasked."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from pytest_agentbench.core.config import FILE_NAME
from pytest_agentbench.core.errors import ConfigError

_WHOLE = re.compile(r"\$\{([^}:]+)(?::-(.*))?\}")
_INSIDE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
_allowed: ContextVar[Collection[str]] = ContextVar("allowed", default=())


@contextmanager
def allowing(names: Collection[str]) -> Iterator[None]:
    """A task that is loaded within this may read these."""
    token = _allowed.set(names)
    try:
        yield
    finally:
        _allowed.reset(token)


@dataclass
class HostVariables:
    """``given`` has the values that were handed out, and ``missing`` the names that were not."""

    allowed: Collection[str] = field(default_factory=_allowed.get)
    given: list[str] = field(default_factory=list, repr=False)
    missing: list[str] = field(default_factory=list)

    def get(self, name: str) -> str | None:
        if name not in self.allowed or name not in os.environ:
            return None
        self.given.append(os.environ[name])
        return os.environ[name]

    def need(self, name: str, default: str | None) -> str:
        if (value := self.get(name)) is None and default is None:
            self.missing.append(name)
        return (default or "") if value is None else value

    def in_table(self, table: Mapping[str, str]) -> dict[str, str]:
        """Only a whole value of ${NAME} or ${NAME:-default} is a variable."""
        return {
            key: self.need(found[1], found[2]) if (found := _WHOLE.fullmatch(value)) else value
            for key, value in table.items()
        }

    def in_text(self, text: str) -> str:
        return _INSIDE.sub(lambda found: self.need(found[1], found[2]), text)

    def require_all(self) -> None:
        for name in self.missing:
            if name in self.allowed:
                raise ConfigError(f"the task needs the variable {name}, which is not set. Set it.")
            raise ConfigError(
                f"the task asks for your variable {name}. If you trust it with that, put "
                f'pass_env = ["{name}"] at the top of {FILE_NAME}.'
            )
