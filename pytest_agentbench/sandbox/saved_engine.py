"""Saving and restoring our images and installs through Docker's API, which needs no root."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.sandbox.caching import exclusively
from pytest_agentbench.sandbox.docker_engine import LABEL, engine_errors
from pytest_agentbench.sandbox.docker_images import has_image
from pytest_agentbench.sandbox.docker_volumes import VolumeStore
from pytest_agentbench.sandbox.saved_cache import SavedCache, is_for_one_machine

if TYPE_CHECKING:
    from docker import APIClient

IMAGES = "images.tar"
_BUILT = ("agentbench:", "agentbench-task:")
_WHOLE = re.compile(r"agentbench-(.+-[0-9a-f]{16})(?:\.[0-9a-f]+)?\.whole")
_PLACE = "/install"
_EMPTY_TAR = bytes(1024)


class SavedEngine:
    def __init__(self, api: APIClient, saved: SavedCache) -> None:
        self._api = api
        self._saved = saved
        with engine_errors("describe itself"):
            self._store = VolumeStore(api, api.info().get("ID", ""))

    def save_images(self) -> None:
        """In one archive, since they share layers. The SDK can ask for only one at a time."""
        api = self._api
        with engine_errors("save the images"):
            tags = (tag for image in api.images() for tag in image["RepoTags"] or ())
            if not (ours := sorted(tag for tag in tags if tag.startswith(_BUILT))):
                return
            url = f"{api.base_url}/v{api.api_version}/images/get"
            with api.get(url, params={"names": ours}, stream=True) as response:
                response.raise_for_status()
                self._saved.add(IMAGES, ours, response.iter_content(1 << 20))

    def restore_images(self) -> int:
        with engine_errors("load the images"):
            tags = self._saved.archives[IMAGES].holds
            if not (absent := [tag for tag in tags if not has_image(self._api, tag)]):
                return 0
            with self._saved.verified(IMAGES) as archive:
                for event in self._api.load_image(archive) or ():
                    if "error" in event:
                        raise SandboxError(f"Docker cannot load the images: {event['error']}")
        return len(absent)

    def save_installs(self) -> None:
        with engine_errors("save the installs"):
            volumes = self._api.volumes({"label": LABEL})["Volumes"] or ()
            keys = {found[1] for one in volumes if (found := _WHOLE.fullmatch(one["Name"]))}
            for key in sorted(keys):
                if not is_for_one_machine(key) and (volume := self._store.find(key)):
                    with self._holder(volume) as container:
                        content, _ = self._api.get_archive(container, _PLACE)
                        self._saved.add(f"volume-{key}.tar", [key], content)

    def restore_install(self, name: str) -> int:
        """As in any install, the volume is marked as whole only once it is."""
        key, store = name.removeprefix("volume-").removesuffix(".tar"), self._store
        with exclusively(f"{store.id}-{key}"):
            if store.find(key):
                return 0
            with self._saved.verified(name) as archive, engine_errors(f"restore {key}"):
                try:
                    with self._holder(store.begin(key)) as container:
                        self._api.put_archive(container, "/", archive)
                except BaseException:
                    with suppress(SandboxError):
                        store.discard(key)
                    raise
            store.finish(key)
        return 1

    @contextmanager
    def _holder(self, volume: str) -> Iterator[str]:
        """The engine reaches a volume only through a container. This one is never started."""
        from docker.types import Mount

        api = self._api
        image = json.loads(api.import_image_from_data(_EMPTY_TAR).splitlines()[-1])["status"]
        try:
            mounts = [Mount(_PLACE, volume, no_copy=True)]
            config = api.create_host_config(mounts=mounts, network_mode="none")
            container = api.create_container(
                image, entrypoint=["none"], host_config=config, labels={LABEL: "cache"}
            )["Id"]
            try:
                yield container
            finally:
                api.remove_container(container, force=True)
        finally:
            api.remove_image(image)
