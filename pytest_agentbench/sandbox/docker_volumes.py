"""Bundles on a Docker engine."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from pytest_agentbench.sandbox.caching import cache_id, short_digest
from pytest_agentbench.sandbox.docker_engine import LABEL, engine_errors

if TYPE_CHECKING:
    from docker import APIClient


class VolumeStore:
    """A bundle is a volume; a second, empty volume says that it is whole.

    Machines that share an engine share no lock, so each builds under a name of its own, and all
    use any that is whole.
    """

    def __init__(self, api: APIClient, engine: str) -> None:
        self._api = api
        self.id = f"docker-{short_digest(engine)}"

    def find(self, key: str) -> str | None:
        names = self._names(f"agentbench-{key}")
        fits = re.compile(rf"agentbench-{re.escape(key)}(\.[0-9a-f]+)?").fullmatch
        return min(
            (name for name in names if fits(name) and f"{name}.whole" in names), default=None
        )

    def begin(self, key: str) -> str:
        self.discard(key)
        with engine_errors("make a volume"):
            self._api.create_volume(_own_name(key), labels={LABEL: "bundle"})
        return _own_name(key)

    def finish(self, key: str) -> str:
        with engine_errors("make a volume"):
            self._api.create_volume(f"{_own_name(key)}.whole", labels={LABEL: "bundle"})
        return _own_name(key)

    def unfinished(self) -> list[str]:
        """The keys of the bundles that this machine has begun and not finished."""
        names = self._names("agentbench-")
        ours = (re.fullmatch(rf"agentbench-(.+)\.{cache_id()}", name) for name in sorted(names))
        return [found[1] for found in ours if found and f"{found[0]}.whole" not in names]

    def discard(self, key: str) -> None:
        from docker.errors import NotFound

        with engine_errors("remove a volume"):
            for name in (f"{_own_name(key)}.whole", _own_name(key)):
                with suppress(NotFound):
                    self._api.remove_volume(name)

    def _names(self, part: str) -> set[str]:
        with engine_errors("list volumes"):
            return {one["Name"] for one in self._api.volumes({"name": part})["Volumes"] or ()}


def _own_name(key: str) -> str:
    return f"agentbench-{key}.{cache_id()}"
