"""The keys of task.toml, with Harbor's defaults."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Struct, field

from pytest_agentbench.core.containers import Artifact, Hook
from pytest_agentbench.core.errors import TaskError, did_you_mean
from pytest_agentbench.core.toml_slips import explained
from pytest_agentbench.tasks.discovery import file_of
from pytest_agentbench.tasks.reading import read_text

Positive = Annotated[float, msgspec.Meta(gt=0, le=1e12)]
NetworkMode = Literal["public", "no-network", "allowlist"]


class McpTable(Struct):
    name: str
    transport: Literal["sse", "stdio", "streamable-http", "http"] = "sse"
    url: str | None = None
    headers: dict[str, str] = field(default_factory=dict)
    command: str | None = None
    args: tuple[str, ...] = ()


class HealthTable(Struct):
    command: str
    interval_sec: float = 5
    timeout_sec: Positive = 30
    retries: int = 3
    start_period_sec: float = 0
    start_interval_sec: float = 5


class NetworkKeys(Struct):
    network_mode: NetworkMode | None = None
    allowed_hosts: tuple[str, ...] | None = None


class EnvironmentTable(NetworkKeys):
    docker_image: str | None = None
    build_timeout_sec: Positive = 600
    os: str = "linux"
    workdir: str | None = None
    cpus: Positive | None = None
    memory_mb: Positive | None = None
    storage_mb: Positive | None = None
    memory: str | int | None = None
    storage: str | int | None = None
    gpus: int = 0
    gpu_types: Any = None
    tpu: Any = None
    allow_internet: bool = True
    env: dict[str, str] = field(default_factory=dict)
    skills_dir: str | None = None
    mcp_servers: tuple[McpTable, ...] = ()
    healthcheck: HealthTable | None = None


class AgentTable(NetworkKeys):
    timeout_sec: Positive | None = None
    user: str | int | None = None


class VerifierTable(NetworkKeys):
    timeout_sec: Positive = 600
    user: str | int | None = None
    env: dict[str, str] = field(default_factory=dict)
    environment: EnvironmentTable | None = None
    environment_mode: Literal["shared", "separate"] | None = None
    collect: tuple[Hook, ...] = ()


class SolutionTable(Struct):
    env: dict[str, str] = field(default_factory=dict)


class StepTable(Struct):
    name: str
    agent: AgentTable = field(default_factory=AgentTable)
    verifier: VerifierTable = field(default_factory=VerifierTable)
    healthcheck: HealthTable | None = None
    artifacts: tuple[str | Artifact, ...] = ()
    min_reward: float | dict[str, float] | None = None


class Settings(Struct):
    schema_version: Any = None
    version: Any = None
    source: Any = None
    task: dict[str, Any] = field(default_factory=dict)
    metadata: dict[str, Any] = field(default_factory=dict)
    environment: EnvironmentTable = field(default_factory=EnvironmentTable)
    agent: AgentTable = field(default_factory=AgentTable)
    verifier: VerifierTable = field(default_factory=VerifierTable)
    solution: SolutionTable = field(default_factory=SolutionTable)
    steps: tuple[StepTable, ...] = ()
    multi_step_reward_strategy: Literal["mean", "final"] = "mean"
    artifacts: tuple[str | Artifact, ...] = ()


def read_settings(file: Path, warnings: list[str]) -> Settings:
    data = _read_toml(file)
    try:
        settings = msgspec.convert(data, Settings, strict=False)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).replace("`", "").partition(" - at $.")
        raise TaskError(f"{file}: {key or 'the top level'}: {problem}. Correct it.") from None
    warnings += [f"{file}: {one}" for one in _unknown_keys(data, settings, "")]
    return settings


def keywords_in(metadata: Any, package: Any) -> tuple[str, ...]:
    tables = [one if isinstance(one, dict) else {} for one in (metadata, package)]
    given = [tables[0].get(key) for key in ("tags", "category", "difficulty")]
    lists = (one if isinstance(one, list) else [one] for one in (*given, tables[1].get("keywords")))
    return tuple(dict.fromkeys(word for one in lists for word in one if isinstance(word, str)))


def harbor_keywords(path: Path) -> tuple[str, ...]:
    with suppress(TaskError):
        data = _read_toml(file_of(path))
        return keywords_in(data.get("metadata"), data.get("task"))
    return ()


def megabytes(size: str | int, where: str) -> float:
    """Of a size such as 2G, or of a count of bytes."""
    if not (found := re.fullmatch(r"\s*(\d+\.?\d*)\s*([kmg]?)i?b?\s*", str(size).lower())):
        raise TaskError(f'{where} is {size!r}, which is no size. Write it as in "2G" or "512M".')
    return float(found[1]) * 2.0 ** (10 * ("", "k", "m", "g").index(found[2]) - 20)


def _read_toml(file: Path) -> dict[str, Any]:
    text = read_text(file)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise TaskError(f"{file} is not valid TOML: {explained(error, text)}") from None


def _unknown_keys(data: Any, made: Any, prefix: str) -> Iterator[str]:
    if isinstance(made, tuple):
        for index, pair in enumerate(zip(data, made, strict=True)):
            yield from _unknown_keys(*pair, f"{prefix[:-1]}[{index}].")
    elif isinstance(made, Struct):
        for key, value in data.items():
            if key in (known := made.__struct_fields__):
                yield from _unknown_keys(value, getattr(made, key), f"{prefix}{key}.")
            else:
                yield f"unknown key {prefix + key!r}.{did_you_mean(key, known)}"
