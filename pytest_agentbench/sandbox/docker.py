"""The Docker back end: the paper's environment, on a local or remote engine."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pytest_agentbench.core.containers import Build
from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.protocols import Mount, Progress, Sandbox, SandboxSpec, Store, System
from pytest_agentbench.sandbox import carried_python
from pytest_agentbench.sandbox.cgroups import SPARE_PROCESSES
from pytest_agentbench.sandbox.docker_builds import ensure_built
from pytest_agentbench.sandbox.docker_engine import (
    answers,
    connect,
    engine_errors,
    wait_for_restart,
)
from pytest_agentbench.sandbox.docker_images import (
    ensure_image,
    ensure_own_image,
    has_image,
    own_tag,
)
from pytest_agentbench.sandbox.docker_process import ContainerProcess
from pytest_agentbench.sandbox.docker_volumes import VolumeStore
from pytest_agentbench.sandbox.environment import HOSTNAME
from pytest_agentbench.sandbox.image_names import renamed
from pytest_agentbench.sandbox.image_sandbox import ImageSandbox
from pytest_agentbench.sandbox.supervised import SupervisedSandbox
from pytest_agentbench.sandbox.supervisor_pipe import boot_command

_UID = 1000
_SUDOERS = f"Defaults !env_reset, !secure_path, always_set_home\n#{_UID} ALL=(ALL) NOPASSWD: ALL\n"


class Docker:
    """``images`` is the config's table of names to replace."""

    name = "docker"

    def __init__(self) -> None:
        self._api = connect()
        with engine_errors("describe itself"):
            self._engine: dict[str, Any] = self._api.info()
        self.store: Store = VolumeStore(self._api, self._engine.get("ID", ""))
        self._systems: dict[str | None, System] = {}
        self.images: Mapping[str, str] = {}
        self._of_tasks: dict[str, tuple[Mount, Mapping[str, Any]]] = {}
        self._is_down = False

    def has_image(self) -> bool:
        with engine_errors("list its images"):
            return has_image(self._api, own_tag(self.images))

    def prepare(self, image: str | None, progress: Progress) -> System:
        if image not in self._systems:
            with engine_errors(f"get the image {image or 'that we build'}"):
                if image:
                    ensure_image(self._api, name := renamed(image, self.images), progress)
                else:
                    name = ensure_own_image(self._api, self.images, progress)
                found = self._api.inspect_image(name)
            self._systems[image] = System(found["Id"], name, found["Architecture"])
        return self._systems[image]

    def adopt(self, image: str | Build, progress: Progress) -> str:
        """Get or build a task's image, which may have no Python. Returns its name in a spec."""
        with engine_errors(f"get the image {getattr(image, 'dockerfile', image)}"):
            if isinstance(image, Build):
                name = ensure_built(self._api, image, self.images, progress)
            else:
                ensure_image(self._api, name := renamed(image, self.images), progress)
            found = self._api.inspect_image(name)
            machine, key = found["Architecture"], f"{name} of a task"
            python = carried_python.volume(self._api, self.store, name, machine, progress)
        self._systems[key] = System(found["Id"], name, machine, is_a_tasks=True)
        self._of_tasks[key] = Mount(python, carried_python.PLACE), found["Config"] or {}
        return key

    def open(self, spec: SandboxSpec) -> Sandbox:
        system = self.prepare(spec.image, lambda _: None)
        if system.is_a_tasks:
            python, config = self._of_tasks[spec.image or ""]
            spec = replace(spec, mounts=(*spec.mounts, python))
        try:
            process = self._start(system, spec)
        except SandboxError:
            # Or every remaining trial would error in the seconds that a restart takes.
            if self._is_down or answers(self._api):
                raise
            self._is_down = not wait_for_restart(self._api)
            process = self._start(system, spec)
        self._is_down = False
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
        if spec.container:
            return ImageSandbox(process, spec, facts, enforced, config)
        return SupervisedSandbox(process, spec, facts, uid=_UID, enforced=enforced, files=files)

    def _start(self, system: System, spec: SandboxSpec) -> ContainerProcess:
        with engine_errors("start a container"):
            return ContainerProcess(
                self._api,
                image=system.id,
                entrypoint=boot_command(
                    *carried_python.COMMAND if system.is_a_tasks else ["python3"]
                ),
                command=[],
                user="0",
                working_dir="/",
                hostname=HOSTNAME,
                # Not detached, so that the engine closes its input when we go away.
                stdin_open=True,
                detach=False,
                healthcheck={"test": ["NONE"]},
                use_config_proxy=False,
                host_config=self._host_config(spec),
            )

    def _host_config(self, spec: SandboxSpec) -> Any:
        from docker import types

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
            cap_add=["NET_ADMIN", *["SYS_PTRACE"] * bool(spec.container)],  # For the supervisor.
            cap_drop=["MKNOD"],
            security_opt=[] if spec.sudo or spec.container else ["no-new-privileges"],
            log_config=types.LogConfig(type="none"),
            mounts=[
                types.Mount(one.target, one.source, read_only=not one.writable, no_copy=True)
                for one in spec.mounts
            ],
        )
