"""agentbench.toml."""

from __future__ import annotations

import math
import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.schema import mapping_of, validate
from pytest_agentbench.core.toml_slips import explained

FILE_NAME = "agentbench.toml"

_TEXT = {"type": "string", "minLength": 1}
_TEXTS = {"type": "array", "items": _TEXT}
_COUNT = {"type": "integer", "minimum": 1}
_POSITIVE = {"type": "number", "exclusiveMinimum": 0, "maximum": 1_000_000}

_MODEL = mapping_of(
    protocol={"enum": ["openai-chat", "openai-responses", "anthropic"]},
    name=_TEXT,
    base_url=_TEXT,
    api_key_env=_TEXT,
    context_window=_COUNT,
    max_output_tokens=_COUNT,
    images={"type": "boolean"},
    reasoning_effort={"enum": ["none", "minimal", "low", "medium", "high", "xhigh", "max"]},
    extra_body={"type": "object"},
    price=mapping_of(
        "input",
        "output",
        **{
            kind: {"type": "number", "minimum": 0}
            for kind in ("input", "output", "cached", "cache_write")
        },
    ),
)
_VARIABLES = {"type": "object", "additionalProperties": {"type": "string"}}
_WORDS = {"type": "array", "items": {"type": "string"}}
_MCP_SERVER = mapping_of(
    command={**_TEXTS, "type": ["string", "array"], "minLength": 1, "minItems": 1},
    args=_WORDS,
    env=_VARIABLES,
    url={"type": "string", "pattern": "^https?://", "description": "an http or https URL"},
    headers=_VARIABLES,
)
MCP_NAME = {"pattern": "^[A-Za-z0-9_-]+$", "description": "named with letters, digits, _ and -"}
_AGENT = mapping_of(
    command=_TEXT,
    protocol={"enum": ["prompt", "step"]},
    max_steps={"type": "integer", "minimum": 1},
    files=_TEXT,
    gitignore={"type": "boolean"},
    install=_TEXT,
    runtime={
        "type": "string",
        "pattern": r"^(python|node(@[0-9.]+)?)$",
        "description": '"python", "node" or "node@VERSION"',
    },
    image=_TEXT,
    env=_VARIABLES,
    pass_env=_TEXTS,
    models={"type": "object", "additionalProperties": _TEXT},
    preamble={"type": ["string", "boolean"]},
    extends=_TEXT,
    home=_TEXT,
    args=_WORDS,
    mcp={"type": "object", "propertyNames": MCP_NAME, "additionalProperties": _MCP_SERVER},
)
_PORTS = {"type": "array", "items": {"type": "integer", "minimum": 1, "maximum": 65535}}
_SCHEMA = mapping_of(
    tasks={**_TEXTS, "minItems": 1},
    judge=_TEXT,
    user=_TEXT,
    models={"type": "object", "additionalProperties": _MODEL},
    agents={"type": "object", "additionalProperties": _AGENT},
    network=mapping_of(allow_hosts=_TEXTS, ports=_PORTS),
    replay=mapping_of(ignore=_TEXTS),
    images={"type": "object", "additionalProperties": _TEXT},
    pass_env=_TEXTS,
    kubernetes=mapping_of(
        image=_TEXT,
        start_timeout_sec=_POSITIVE,
        reserve_cpus=_POSITIVE,
        reserve_memory_mb=_COUNT,
        node_selector=_VARIABLES,
        tolerate=_TEXTS,
    ),
)


@dataclass(frozen=True)
class Cluster:
    """The [kubernetes] table."""

    image: str | None = None
    start_timeout_sec: float = 600
    reserve_cpus: float = 0.25
    reserve_memory_mb: int = 2048
    node_selector: Mapping[str, str] = field(default_factory=dict)
    tolerate: Sequence[str] = ()


@dataclass(frozen=True)
class Config:
    """``root`` is the project's folder: where the file is, or would be."""

    root: Path
    tasks: tuple[str, ...] = ("benchmark_tasks",)
    judge: str | None = None
    models: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    agents: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    allow_hosts: tuple[str, ...] = ()
    ports: tuple[int, ...] = ()
    replay_ignore: tuple[str, ...] = ()
    user: str | None = None
    images: Mapping[str, str] = field(default_factory=dict)
    pass_env: tuple[str, ...] = ()
    cluster: Cluster = field(default_factory=Cluster)

    def relative(self, path: Path) -> str:
        """A path as we store it: from the project if it is inside, so that both can move."""
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)


def seconds_from_environment(variable: str, default: float) -> float:
    text = os.environ.get(variable, "").strip()
    try:
        seconds = float(text or default)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise ConfigError(f"{variable} must be a number of seconds above 0, not {text!r}.")
    return seconds


def find_project(start: Path) -> Path | None:
    """The nearest folder, from ``start`` upwards, that holds an agentbench.toml."""
    return next((one for one in (start, *start.parents) if (one / FILE_NAME).is_file()), None)


def config_here() -> Config:
    """The config of the project that the working directory is in."""
    return load_config(find_project(Path.cwd()) or Path.cwd())


def load_config(root: Path) -> Config:
    path = root / FILE_NAME
    if not path.is_file():
        return Config(root)
    try:
        data = tomllib.loads(text := path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8, as TOML must be. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{path}: {explained(error, text)}") from None
    except OSError as error:
        raise ConfigError(f"{path}: {error}") from None
    findings = validate(data, _SCHEMA)
    problems = findings.unknown_keys + findings.errors
    if problems := problems + ([] if findings.errors else list(_contradictions(data))):
        raise ConfigError(f"{path}: {' '.join(problems)}")
    network = data.get("network", {})
    return Config(
        root=root,
        tasks=tuple(data.get("tasks", Config.tasks)),
        judge=data.get("judge"),
        user=data.get("user"),
        images=data.get("images", {}),
        pass_env=tuple(data.get("pass_env", ())),
        models=data.get("models", {}),
        agents=data.get("agents", {}),
        allow_hosts=tuple(network.get("allow_hosts", ())),
        ports=tuple(network.get("ports", ())),
        replay_ignore=tuple(data.get("replay", {}).get("ignore", ())),
        cluster=Cluster(**data.get("kubernetes", {})),
    )


def _contradictions(data: Mapping[str, Any]) -> Iterator[str]:
    for index, pattern in enumerate(data.get("replay", {}).get("ignore", ())):
        try:
            re.compile(pattern)
        except re.error as error:
            yield f"replay.ignore[{index}] is not a regular expression ({error}). Correct it."
    for name, table in data.get("agents", {}).items():
        yield from (f"agents.{name}.{problem}" for problem in _agent_problems(table))


def _agent_problems(table: Mapping[str, Any]) -> Iterator[str]:
    if "extends" in table:
        for key in sorted(table.keys() & {"command", "protocol", "max_steps"}):
            yield f"{key} does not go with extends, which runs that CLI. Remove one."
    else:
        if "command" not in table:
            yield 'command is missing. Add it, or build on a CLI, as in extends = "opencode".'
        for key in sorted(table.keys() & {"home", "args", "mcp"}):
            yield f"{key} is for an agent that builds on a CLI. Add extends, or remove it."
    for name, server in table.get("mcp", {}).items():
        others = {"args", "env", "command"} if "url" in server else {"headers"}
        if not server.keys() & {"command", "url"} or server.keys() & others:
            yield f"mcp.{name} needs either a command, with any args and env, or a url."


def read_preamble(value: str | bool | None) -> str | None:
    """None stands for ours, and empty text for none."""
    return value if isinstance(value, str) else "" if value is False else None
