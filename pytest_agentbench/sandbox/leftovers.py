"""What killed runs leave behind. Nothing that a live run holds is ever listed."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_agentbench.core.files import cache_dir, remove_tree
from pytest_agentbench.core.scratch import abandoned_scratch, if_abandoned
from pytest_agentbench.sandbox.bubblewrap import FolderStore
from pytest_agentbench.sandbox.caching import cache_id, exclusively
from pytest_agentbench.sandbox.cgroups import groups_named
from pytest_agentbench.sandbox.docker_engine import LABEL, engine_errors
from pytest_agentbench.sandbox.docker_process import CACHE_LABEL, OWNER_LABEL
from pytest_agentbench.sandbox.docker_volumes import VolumeStore

if TYPE_CHECKING:
    from docker import APIClient

# A live run starts its container at once, and it removes itself when it stops.
_STOPPED_FOR_GOOD_SECONDS = 3600


@dataclass(frozen=True)
class Leftover:
    """Call ``remove`` before asking for the next one: until then, no run can take this one up."""

    kind: str
    name: str
    remove: Callable[[], object]


def on_this_machine() -> Iterator[Leftover]:
    for folder in abandoned_scratch():
        yield from _sandbox(folder, cgroup=folder.name)
    # Earlier releases named these after their process, and held no lock.
    for folder in sorted(cache_dir().glob("sandboxes/[0-9]*-*")):
        if not _is_running(folder.name.partition("-")[0]):
            yield from _sandbox(folder, cgroup=f"agentbench-{folder.name}")
    for draft in sorted(cache_dir().glob("bundles/*.draft")):
        with suppress(TimeoutError), exclusively(f"{FolderStore.id}-{draft.stem}", timeout=0):
            if draft.exists():
                yield Leftover("unfinished install", str(draft), partial(_remove_folder, draft))


def on_the_engine(api: APIClient) -> Iterator[Leftover]:
    with engine_errors("list its containers"):
        containers = api.containers(all=True, filters={"label": LABEL})
        store = VolumeStore(api, api.info().get("ID", ""))
    for container in filter(_is_orphan, containers):
        yield Leftover("container", container["Id"][:12], partial(_remove, api, container["Id"]))
    for key in store.unfinished():
        with suppress(TimeoutError), exclusively(f"{store.id}-{key}", timeout=0):
            if key in store.unfinished():
                yield Leftover("unfinished install", f"volume {key}", partial(store.discard, key))


def _sandbox(folder: Path, cgroup: str) -> Iterator[Leftover]:
    for group in groups_named(cgroup):
        yield Leftover("cgroup", str(group), group.rmdir)
    yield Leftover("folder", str(folder), partial(_remove_folder, folder))


def _remove_folder(folder: Path) -> None:
    remove_tree(folder)
    with suppress(FileNotFoundError):
        folder.rmdir()  # For the cause, if it is still there.


def _is_running(pid: str) -> bool:
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return False
    except (OSError, ValueError, OverflowError):
        pass
    return True


def _is_orphan(container: Mapping[str, Any]) -> bool:
    labels = container["Labels"]
    if labels.get(CACHE_LABEL) == cache_id():
        with if_abandoned(Path(labels[OWNER_LABEL])) as is_free:
            return is_free
    is_old: bool = time.time() - container["Created"] > _STOPPED_FOR_GOOD_SECONDS
    return is_old and container["State"] in ("created", "exited", "dead")


def _remove(api: APIClient, container: str) -> None:
    from docker.errors import APIError

    with engine_errors("remove it"):
        try:
            api.remove_container(container, force=True, v=True)
        except APIError as error:
            if error.status_code not in (404, 409):  # Gone, or already removing itself.
                raise
