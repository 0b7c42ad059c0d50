"""The Docker back end: the paper's environment, on a local or remote engine."""

from __future__ import annotations

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.protocols import Progress, Sandbox, SandboxSpec, Store, System
from pytest_agentbench.sandbox.caching import short_digest
from pytest_agentbench.sandbox.cgroups import SPARE_PROCESSES
from pytest_agentbench.sandbox.docker_images import ensure_image, has_image, own_tag
from pytest_agentbench.sandbox.docker_process import ContainerProcess
from pytest_agentbench.sandbox.environment import HOSTNAME
from pytest_agentbench.sandbox.link import boot_command
from pytest_agentbench.sandbox.supervised import SupervisedSandbox

if TYPE_CHECKING:
    from docker import APIClient

_UID = 1000
_LABEL = "pytest-agentbench"
_SUDOERS = f"Defaults !env_reset, !secure_path, always_set_home\n#{_UID} ALL=(ALL) NOPASSWD: ALL\n"


@contextmanager
def _engine_errors(purpose: str) -> Iterator[None]:
    from docker.errors import DockerException

    try:
        yield
    except (DockerException, OSError) as error:
        cause = getattr(error, "explanation", None) or error
        hint = " The image must have python3 on its PATH." if '"python3"' in str(cause) else ""
        raise SandboxError(f"Docker cannot {purpose}: {cause}.{hint}") from error


class VolumeStore:
    """A bundle is a volume; a second, empty volume says that it is whole."""

    def __init__(self, api: APIClient, engine: str) -> None:
        self._api = api
        self.id = f"docker-{short_digest(engine)}"

    def find(self, key: str) -> str | None:
        with _engine_errors("list volumes"):
            volumes = self._api.volumes({"name": f"agentbench-{key}"})["Volumes"] or []
        wanted = {f"agentbench-{key}", f"agentbench-{key}.whole"}
        return f"agentbench-{key}" if wanted <= {one["Name"] for one in volumes} else None

    def begin(self, key: str) -> str:
        from docker.errors import NotFound

        with _engine_errors("make a volume"):
            for name in (f"agentbench-{key}.whole", f"agentbench-{key}"):
                with suppress(NotFound):
                    self._api.remove_volume(name)
            self._api.create_volume(f"agentbench-{key}", labels={_LABEL: "bundle"})
        return f"agentbench-{key}"

    def finish(self, key: str) -> str:
        with _engine_errors("make a volume"):
            self._api.create_volume(f"agentbench-{key}.whole", labels={_LABEL: "bundle"})
        return f"agentbench-{key}"


class Docker:
    name = "docker"

    def __init__(self) -> None:
        self._api = _connect()
        with _engine_errors("describe itself"):
            self._engine: dict[str, Any] = self._api.info()
        self.store: Store = VolumeStore(self._api, self._engine.get("ID", ""))
        self._systems: dict[str | None, System] = {}

    def has_image(self) -> bool:
        with _engine_errors("list its images"):
            return has_image(self._api, own_tag())

    def prepare(self, image: str | None, progress: Progress) -> System:
        if image not in self._systems:
            with _engine_errors(f"get the image {image or 'that we build'}"):
                name, identity = ensure_image(self._api, image, progress)
                architecture = self._api.inspect_image(identity)["Architecture"]
            self._systems[image] = System(identity, name, architecture)
        return self._systems[image]

    def open(self, spec: SandboxSpec) -> Sandbox:
        system = self.prepare(spec.image, lambda _: None)
        with _engine_errors("start a container"):
            container = self._api.create_container(
                system.id,
                entrypoint=boot_command("python3"),
                command=[],
                user="0",
                working_dir="/",
                hostname=HOSTNAME,
                # Not detached, so that the engine closes its input when we go away.
                stdin_open=True,
                detach=False,
                healthcheck={"test": ["NONE"]},
                use_config_proxy=False,
                labels={_LABEL: f"{socket.gethostname()}:{os.getpid()}"},
                host_config=self._host_config(spec),
            )
            process = ContainerProcess(self._api, container["Id"])
        facts = {
            "backend": self.name,
            "image": system.description,
            "system": system.id,
            "sudo": spec.sudo,
        }
        files = {"/etc/sudoers.d/agentbench": (_SUDOERS, 0o440)} if spec.sudo else {}
        if spec.hidden_commands and spec.sudo:
            # Or apt would answer that the package of a removed command is already there.
            files["/etc/apt/apt.conf.d/agentbench"] = ('APT::Get::ReInstall "true";\n', 0o644)
        enforced = {
            "cpus": "cgroup" if self._engine.get("CpuCfsQuota") else None,
            "memory_mb": "cgroup" if self._engine.get("MemoryLimit") else None,
            "processes": "cgroup" if self._engine.get("PidsLimit") else "polling",
        }
        return SupervisedSandbox(process, spec, facts, uid=_UID, enforced=enforced, files=files)

    def _host_config(self, spec: SandboxSpec) -> Any:
        from docker.types import LogConfig, Mount

        limits, cores = spec.limits, self._engine["NCPU"]
        cpus = max(0.01, min(limits.cpus, cores)) if self._engine.get("CpuCfsQuota") else 0
        return self._api.create_host_config(
            nano_cpus=int(cpus * 1e9),
            mem_limit=limits.memory_mb << 20,
            memswap_limit=limits.memory_mb << 20,
            pids_limit=limits.processes + SPARE_PROCESSES,
            network_mode="none",
            auto_remove=True,
            init=False,
            cap_add=["NET_ADMIN"],
            cap_drop=["MKNOD"],
            security_opt=[] if spec.sudo else ["no-new-privileges"],
            log_config=LogConfig(type="none"),
            mounts=[
                Mount(one.target, one.source, read_only=not one.writable, no_copy=True)
                for one in spec.mounts
            ],
        )


def _connect() -> APIClient:
    """Reach the engine that the docker command would: by DOCKER_HOST, or the current context."""
    import docker

    try:
        client = docker.from_env(timeout=10)
    except Exception as error:
        raise SandboxError(
            f"no Docker engine answers ({str(error)[:200]}). Start one, set DOCKER_HOST, or pass "
            "--bench-sandbox=bubblewrap."
        ) from error
    client.api.timeout = 300
    return client.api
