"""Reading a Harbor task's docker-compose.yaml into containers."""

from __future__ import annotations

import graphlib
import os
import platform
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_agentbench.core.containers import MAIN, Access, Build, Container, Healthcheck
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.limits import Limits
from pytest_agentbench.tasks.harbor.interpolation import Interpolation, read_env_file
from pytest_agentbench.tasks.harbor.settings import megabytes
from pytest_agentbench.tasks.harbor.uploads import inside
from pytest_agentbench.tasks.reading import read_yaml
from pytest_agentbench.tasks.validation import require_valid, without_blanks
from pytest_agentbench.tasks.variables import HostVariables

_HONOURED = """
    build command container_name cpus depends_on deploy entrypoint env_file environment expose
    healthcheck hostname image mem_limit network_mode networks platform ports restart user volumes
    working_dir init labels logging pull_policy stdin_open stop_grace_period stop_signal tty
""".split()  # noqa: SIM905
# Harbor sets these for every Compose file. It mounts the logs, which we collect instead.
_OWN_IMAGE, _LOGS = "(the task's image)", "(the logs)"
_OF_HARBOR = {
    "MAIN_IMAGE_NAME": _OWN_IMAGE,
    "PREBUILT_IMAGE_NAME": _OWN_IMAGE,
    **{f"HOST_{name}_PATH": _LOGS for name in ("VERIFIER_LOGS", "AGENT_LOGS", "ARTIFACTS")},
    "ENV_VERIFIER_LOGS_PATH": "/logs/verifier",
    "ENV_AGENT_LOGS_PATH": "/logs/agent",
    "ENV_ARTIFACTS_PATH": "/logs/artifacts",
}
_SECONDS = {"us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


class _EveryKey:
    def __contains__(self, key: object) -> bool:
        return True


class Compose:
    """``main`` is the agent's container as task.toml has it, and the file is laid over that."""

    def __init__(self, file: Path, task: Path, main: Container, host: HostVariables) -> None:
        self._file, self._task, self._main = file, task, main
        self._folder = folder = file.parent
        own = read_env_file(inside(task, folder / ".env")) if (folder / ".env").is_file() else {}
        sizes = {"CPUS": f"{main.limits.cpus:g}", "MEMORY": f"{main.limits.memory_mb}M"}
        known = {**own, **main.env, **sizes, **_OF_HARBOR, "CONTEXT_DIR": str(folder)}
        self._variables = Interpolation(known, host)
        self._data = without_blanks(self._variables.apply(read_yaml(file, text_keys=_EveryKey())))
        self._data = self._data or {}
        require_valid(self._data, "compose", file)
        tables = {MAIN: None, **self._data.get("services", {})}.items()
        self._services: dict[str, dict[str, Any]] = {
            name: without_blanks(table or {})
            for name, table in tables
            if not (table or {}).get("profiles")
        }

    def containers(self, limits: Limits, build_seconds: float) -> dict[str, Container]:
        """In the order of their start, with the agent's last. ``limits`` are a sidecar's own."""
        needs = {name: list(one.get("depends_on", ())) for name, one in self._services.items()}
        if unknown := {name for names in needs.values() for name in names} - needs.keys():
            raise TaskError(f"{self._file}: depends_on names {min(unknown)}, which is no service.")
        try:
            order = [one for one in graphlib.TopologicalSorter(needs).static_order() if one != MAIN]
        except graphlib.CycleError as error:
            cycle = " and ".join(error.args[1][1:])
            raise TaskError(f"{self._file}: {cycle} depend on each other. Undo that.") from None
        bare = Container("", limits, access=self._main.access)
        bases = {**dict.fromkeys(order, bare), MAIN: self._main}
        return {name: self._container(name, base, build_seconds) for name, base in bases.items()}

    def is_cut_off(self) -> bool:
        return self._services[MAIN].get("network_mode") == "none"

    def unsupported(self) -> Iterator[str]:
        keys = [*self._data.keys() & {"include", "secrets", "configs"}]
        networks = {one: table or {} for one, table in self._data.get("networks", {}).items()}
        keys += [f"networks.{one}.{key}" for one in networks for key in networks[one]]
        keys = [key for key in keys if not key.endswith((".driver", ".name"))]
        joined = (set(one.get("networks") or ["default"]) for one in self._services.values())
        keys += [] if set.intersection(*joined) else ["networks"]
        for name, table in self._services.items():
            keys += [f"services.{name}.{key}" for key in self._unsupported_in(name, table)]
        return (f"{key} in {self._file.name}" for key in keys)

    def _unsupported_in(self, name: str, table: Mapping[str, Any]) -> Iterator[str]:
        yield from (key for key in table if key not in _HONOURED and not key.startswith("x-"))
        build = table["build"] if isinstance(table.get("build"), dict) else {}
        for key in build.keys() - {"context", "dockerfile", "args", "target", "network", "labels"}:
            yield f"build.{key}"
        resources = table.get("deploy", {}).get("resources", {})
        others = [one for key, one in self._services.items() if key != name]
        theirs = {source for one in others for source, *_ in self._volumes(one)}
        ours = _ARCHITECTURES.get(platform.machine(), platform.machine())
        networks = table["networks"].values() if isinstance(table.get("networks"), dict) else ()
        problems = {
            "deploy": table.get("deploy", {}).keys() - {"resources"}
            or "devices" in resources.get("reservations", {}),
            "network_mode": table.get("network_mode", "bridge") != "bridge"
            and (others or not self.is_cut_off()),
            "networks": any((one or {}).keys() - {"aliases"} for one in networks),
            "depends_on": MAIN in table.get("depends_on", ()),
            "platform": table.get("platform", f"linux/{ours}").split("/")[1:2] != [ours],
            "ports": "udp" in str((table.get("ports"), table.get("expose"))),
            "volumes": any(
                (source == _LOGS and name != MAIN)
                or (source not in ("", _LOGS) and source in theirs and not is_read_only)
                or (_is_path(source) and not self._path(source).is_relative_to(self._task))
                or (source and not _is_path(source) and source != _LOGS and source in theirs)
                for source, _, is_read_only in self._volumes(table)
            ),
        }
        yield from (key for key, is_so in problems.items() if is_so)

    def _container(self, name: str, base: Container, build_seconds: float) -> Container:
        table, where = self._services[name], f"{self._file}: services.{name}"
        files = _listed(table.get("env_file", []))
        paths = (self._path(one["path"] if isinstance(one, dict) else one) for one in files)
        stored = [read_env_file(inside(self._task, one)) for one in paths if one.is_file()]
        env = {key: value for one in stored for key, value in one.items()}
        networks = table["networks"].values() if isinstance(table.get("networks"), dict) else ()
        aliases = [alias for one in networks for alias in (one or {}).get("aliases", ())]
        mounts = [
            (target, inside(self._task, self._path(source)))
            for source, target, _ in self._volumes(table)
            if _is_path(source) and self._path(source).is_relative_to(self._task)
        ]
        conditions = (
            need.get("condition")
            for one in self._services.values()
            if isinstance(one.get("depends_on"), dict) and (need := one["depends_on"].get(name))
        )
        return replace(
            base,
            image=self._image(name, table, build_seconds),
            limits=_limits(table, base.limits, where),
            workdir=base.workdir or table.get("working_dir"),
            user=table.get("user"),
            env={**env, **self._pairs(table.get("environment", {})), **base.env},
            access=Access(()) if self.is_cut_off() else base.access,
            entrypoint=_words(table.get("entrypoint"), f"{where}.entrypoint"),
            command=_words(table.get("command"), f"{where}.command"),
            files=tuple(one for one in mounts if one[1].exists()),
            healthcheck=_healthcheck(table.get("healthcheck"), f"{where}.healthcheck"),
            restarts=table.get("restart", "no") != "no",
            runs_once="service_completed_successfully" in conditions,
            aliases=(*filter(None, map(table.get, ("hostname", "container_name"))), *aliases),
        )

    def _image(self, name: str, table: Mapping[str, Any], seconds: float) -> str | Build:
        named = table.get("image", _OWN_IMAGE if name == MAIN else None)
        is_prebuilt = name == MAIN and self._main.image and isinstance(self._main.image, str)
        if "build" in table and not is_prebuilt:
            given = table["build"]
            given = without_blanks(given) if isinstance(given, dict) else {"context": given}
            context = inside(self._task, self._path(given.get("context", ".")), whole=False)
            file = inside(self._task, context / given.get("dockerfile", "Dockerfile"))
            args = self._pairs(given.get("args", {}))
            return Build(context, file, args, given.get("target"), seconds)
        if not named:
            raise TaskError(f"{self._file}: services.{name} needs an image or a build. Add one.")
        is_built = name == MAIN and isinstance(self._main.image, Build)
        return self._main.image if named == _OWN_IMAGE or is_built else str(named)

    def _pairs(self, given: Any) -> dict[str, str]:
        """A name with no value asks for the variable of that name."""
        if isinstance(given, list):
            given = {key: text if sign else None for key, sign, text in map(_split, given)}
        values = {
            key: self._variables.get(key) if text in (None, "null", "~") else text
            for key, text in given.items()
        }
        return {key: text for key, text in values.items() if text is not None}

    def _volumes(self, table: Mapping[str, Any]) -> Iterator[tuple[str, str, bool]]:
        """The source, which is empty if it has none, the target, and whether it is read-only."""
        for one in table.get("volumes", ()):
            if isinstance(one, dict):
                yield one.get("source") or "", one["target"], one.get("read_only") == "true"
            else:
                source, target, *options = one.split(":") if ":" in one else ("", one)
                yield source, target, "ro" in ",".join(options).split(",")

    def _path(self, text: str) -> Path:
        return Path(os.path.normpath(self._folder / os.path.expanduser(text)))


def _split(text: str) -> tuple[str, str, str]:
    return text.partition("=")


def _is_path(source: str) -> bool:
    return source.startswith((".", "/", "~"))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _words(command: str | list[str] | None, where: str) -> tuple[str, ...] | None:
    try:
        words = shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise TaskError(f"{where}: {error}. Correct its quotes.") from None
    return None if words is None else tuple(words)


def _limits(table: Mapping[str, Any], limits: Limits, where: str) -> Limits:
    given = table.get("deploy", {}).get("resources", {}).get("limits", {})
    if memory := given.get("memory") or table.get("mem_limit"):
        limits = replace(limits, memory_mb=int(megabytes(memory, f"{where}: its memory")))
    return replace(limits, cpus=float(given.get("cpus") or table.get("cpus") or limits.cpus))


def _healthcheck(table: Mapping[str, Any] | None, where: str) -> Healthcheck | None:
    if not table or not table.keys() & {"test", "disable"}:
        return None
    test = ["NONE"] if table.get("disable") == "true" else table.get("test", ["NONE"])
    times = {
        key: _seconds(table[key], f"{where}.{key}")
        for key in table.keys() & {"interval", "timeout", "start_period"}
    }
    return Healthcheck.of_docker(
        ["CMD-SHELL", test] if isinstance(test, str) else test, int(table.get("retries", 3)), times
    )


def _seconds(text: str, where: str) -> float:
    parts = re.findall(r"(\d+\.?\d*)(us|ms|s|m|h)", text)
    if "".join(map("".join, parts)) != text:
        raise TaskError(f"{where} is {text!r}, which is no duration. Write it as in 5s or 1m30s.")
    return sum(float(number) * _SECONDS[unit] for number, unit in parts)
