"""What every [agents.NAME] table may have: files and their install, variables and models."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from pytest_agentbench.agents.files import AgentFiles
from pytest_agentbench.agents.runtimes import node, spare_python, uv
from pytest_agentbench.core.config import FILE_NAME, read_preamble
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.protocols import Bundle
from pytest_agentbench.guest import agent_env
from pytest_agentbench.sandbox.bundles import first_release_digest
from pytest_agentbench.sandbox.caching import short_digest
from pytest_agentbench.tasks.model import Task

_DOWNLOADS = "/opt/agentbench/downloads"
# PYTHONUSERBASE sends even the system's own pip to the environment.
_INSTALL = """\
python3 -c {helper} begin {place}/.venv {copy}
export VIRTUAL_ENV={place}/.venv PYTHONUSERBASE={place}/.venv npm_config_prefix={place}/.packages
export PIP_CACHE_DIR={downloads}/pip UV_CACHE_DIR={downloads}/uv npm_config_cache={downloads}/npm
export UV_LINK_MODE=copy UV_COMPILE_BYTECODE=1 UV_VENV_CLEAR=1 UV_PYTHON_INSTALL_DIR={place}/.python
bash -ec {install}
python3 -c {helper} keep {place}/.venv {copy}
"""


class AgentTable:
    """One for each agent of a run, so that all its trials have the same files and version."""

    def __init__(self, name: str, settings: Mapping[str, Any], project: Path) -> None:
        self.name = name
        self.settings = settings
        self.project = project
        self.preamble = read_preamble(settings.get("preamble"))
        self.files, self.home = (
            AgentFiles(
                f"agents.{name}.{key} in {FILE_NAME}",
                settings[key],
                project,
                gitignore=settings.get("gitignore", False),
            )
            if key in settings
            else None
            for key in ("files", "home")
        )

    @cached_property
    def version(self) -> str:
        home = [self.home.digest] if self.home else []
        return short_digest(dict(self.settings), self.files and self.files.digest, *home)

    @cached_property
    def first_release_version(self) -> str:
        files = self.files and first_release_digest(self.files.folder)
        return short_digest(dict(self.settings), files)

    @property
    def passed(self) -> dict[str, str]:
        """The variables that it takes from the user's environment."""
        names = self.settings.get("pass_env", ())
        if unset := [name for name in names if name not in os.environ]:
            raise ConfigError(
                f"agents.{self.name}.pass_env in {FILE_NAME} names {', '.join(unset)}, which is "
                "not set. Set it, or take it off the list."
            )
        return {name: os.environ[name] for name in names}

    @property
    def env(self) -> dict[str, str]:
        return {**self.settings.get("env", {}), **self.passed}

    def bundles(self, task: Task) -> list[Bundle]:
        language, _, version = self.settings.get("runtime", "python").partition("@")
        needs = [node(version) if version else node()] if language == "node" else []
        if not needs and (task.container or task.build) and "extends" not in self.settings:
            needs = [spare_python()]
        install = self.settings.get("install")
        if not self.files and not install:
            return needs
        return [installed(self.name, "/agent", self.files, install, needs)]


def installed(
    name: str, place: str, files: AgentFiles | None, install: str | None, needs: list[Bundle]
) -> Bundle:
    """The files at ``place``, and what ``install`` adds, in a virtual environment if for Python."""
    folder, skip = (files.folder, files.skips) if files else (None, None)
    if not install:
        return Bundle(name, place, files=folder, needs=tuple(needs), skip=skip)
    copy = f"{_DOWNLOADS}/{short_digest(place, install, files and files.dependencies_digest)}.tar"
    script = _INSTALL.format(
        helper=shlex.quote(Path(agent_env.__file__).read_text("utf-8")),
        install=shlex.quote(install),
        place=place,
        copy=copy,
        downloads=_DOWNLOADS,
    )
    return Bundle(
        name,
        place,
        files=folder,
        install=script,
        needs=(*needs, *([uv()] if re.search(r"(^|[;&|\n])\s*uvx? ", install) else [])),
        path=(f"{place}/.venv/bin", f"{place}/.packages/bin"),
        env={"PYTHONPATH": f"{place}/.packages"},
        skip=skip,
        downloads=_DOWNLOADS,
    )
