"""Variables in a Compose file."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pytest_agentbench.tasks.reading import read_text
from pytest_agentbench.tasks.variables import HostVariables

_VARIABLE = re.compile(r"\$(?:\$|([A-Za-z_]\w*)|\{(\w+)(?:(:?)([-?+])((?:[^{}]|\{[^{}]*\})*))?\})")
_ASSIGNMENT = re.compile(r"""(?m)^\s*(?:export +)?(\w+) *= *(?:"(.*)"|'(.*)'|(.*?))(?: +#.*)? *$""")


def read_env_file(file: Path) -> dict[str, str]:
    return {name: "".join(values) for name, *values in _ASSIGNMENT.findall(read_text(file))}


class Interpolation:
    """``known`` are the task's own variables, which come before the host's."""

    def __init__(self, known: Mapping[str, str], host: HostVariables) -> None:
        self._known = known
        self._host = host

    def get(self, name: str) -> str | None:
        return self._known[name] if name in self._known else self._host.get(name)

    def apply(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.apply(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.apply(inner) for inner in value]
        return _VARIABLE.sub(self._replacement, value) if isinstance(value, str) else value

    def _replacement(self, found: re.Match[str]) -> str:
        bare, braced, colon, operator, other = found.groups()
        if not (name := bare or braced):
            return "$"
        value = self.get(name)
        is_set = bool(value) if colon else value is not None
        if operator == "+":
            return str(self.apply(other)) if is_set else ""
        if is_set:
            return str(value)
        if operator == "-":
            return str(self.apply(other))
        # Compose would go on with nothing, and so would hide that we kept a variable back.
        if operator == "?" or name in os.environ:
            self._host.missing.append(name)
        return ""
