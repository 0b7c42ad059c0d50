"""The user's own agent: an [agents.NAME] table of agentbench.toml."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from pytest_agentbench.agents.runtimes import node
from pytest_agentbench.core.config import FILE_NAME
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.protocols import Bundle, Endpoint, Job, Sandbox
from pytest_agentbench.sandbox.bundles import files_digest
from pytest_agentbench.sandbox.caching import short_digest
from pytest_agentbench.tasks.model import Task

_HOME = "/agent"
_PACKAGES = f"{_HOME}/.packages"


def model_variables(endpoint: Endpoint, url: str) -> dict[str, str]:
    stated = {
        f"AGENTBENCH_MODEL_{name.upper()}": str(value).lower()
        for name, value in asdict(endpoint.traits).items()
        if value is not None
    }
    return {
        "OPENAI_BASE_URL": f"{url}/v1",
        "OPENAI_API_KEY": endpoint.token,
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": endpoint.token,
        "AGENTBENCH_MODEL": endpoint.model,
        **stated,
    }


class CommandAgent:
    needs_model = False

    def __init__(self, name: str, table: Mapping[str, Any], root: Path) -> None:
        self.name = name
        self.image: str | None = table.get("image")
        self._table = table
        self._files = root / Path(table["files"]).expanduser() if "files" in table else None
        if self._files and not self._files.is_dir():
            raise ConfigError(
                f"agents.{name}.files in {FILE_NAME} must be a folder, and {self._files} is not."
            )

    @cached_property
    def version(self) -> str:
        return short_digest(dict(self._table), self._files and files_digest(self._files))

    @property
    def secrets(self) -> Sequence[str]:
        return list(self._passed().values())

    def bundles(self, task: Task) -> Sequence[Bundle]:
        self._passed()
        language, _, version = self._table.get("runtime", "python").partition("@")
        runtime = ((node(version) if version else node()),) if language == "node" else ()
        install = self._table.get("install")
        if not self._files and not install:
            return runtime
        bundle = Bundle(
            self.name,
            _HOME,
            files=self._files,
            install=install
            and f"export PIP_TARGET={_PACKAGES} npm_config_prefix={_PACKAGES}\n{install}",
            needs=runtime,
            path=(f"{_PACKAGES}/bin",) if install else (),
            env={"PYTHONPATH": _PACKAGES} if install else {},
        )
        return (bundle,)

    def run(self, sandbox: Sandbox, job: Job) -> int:
        env = {**self._table.get("env", {}), **self._passed()}
        if job.endpoint:
            env |= model_variables(job.endpoint, job.endpoint.url)
        return sandbox.run(self._table["command"], stdin=job.prompt, env=env, log=job.log).exit_code

    def _passed(self) -> dict[str, str]:
        names = self._table.get("pass_env", ())
        if unset := [name for name in names if name not in os.environ]:
            raise ConfigError(
                f"agents.{self.name}.pass_env in {FILE_NAME} names {', '.join(unset)}, which is "
                "not set. Set it, or take it off the list."
            )
        return {name: os.environ[name] for name in names}
