"""Opening sandboxes in the kubeconfig's current namespace."""

from __future__ import annotations

import secrets
import shlex
import socket
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import replace
from functools import cached_property

from pytest_agentbench.core.config import FILE_NAME, Config, config_here
from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.files import bundled
from pytest_agentbench.core.protocols import (
    Mount,
    Progress,
    Relay,
    Sandbox,
    SandboxSpec,
    Store,
    System,
)
from pytest_agentbench.sandbox.docker import _SUDOERS, _UID
from pytest_agentbench.sandbox.docker_images import own_tag
from pytest_agentbench.sandbox.image_names import renamed
from pytest_agentbench.sandbox.kubernetes import manifest
from pytest_agentbench.sandbox.kubernetes.api import Namespace
from pytest_agentbench.sandbox.kubernetes.causes import container_of
from pytest_agentbench.sandbox.kubernetes.manifest import Image
from pytest_agentbench.sandbox.kubernetes.process import PodProcess
from pytest_agentbench.sandbox.kubernetes.store import ClaimStore
from pytest_agentbench.sandbox.supervised import SupervisedSandbox
from pytest_agentbench.sandbox.supervisor_pipe import Message

_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
_ENFORCED = {"cpus": "cgroup", "memory_mb": "polling", "processes": "polling"}


class Kubernetes:
    name = "kubernetes"

    def __init__(self) -> None:
        self._namespace = Namespace()
        self._claim = ClaimStore(self._namespace, self._empty)
        self.store: Store = self._claim
        self._images: dict[str | None, Image] = {}
        self._systems: dict[str | None, System] = {}

    @cached_property
    def config(self) -> Config:
        """The project's, which may also be assigned."""
        return config_here()

    def prepare(self, image: str | None, progress: Progress) -> System:
        """Only a pod can say what an image is, to one who has no rights beyond a namespace."""
        if image not in self._systems:
            named = self._named(image)
            progress(f"trying the image {named.name} in the namespace {self._namespace.name}")
            with closing(self._start(named, SandboxSpec(_NoNetwork()))) as sandbox:
                machine = sandbox.run(["uname", "-m"]).stdout.strip()
            architecture = _ARCHITECTURES.get(machine, machine)
            self._images[image] = replace(named, architecture=architecture)
            system = f"{sandbox.facts['system']} {architecture}"  # A digest may cover several.
            self._systems[image] = System(system, named.name, architecture)
        return self._systems[image]

    def open(self, spec: SandboxSpec) -> Sandbox:
        self.prepare(spec.image, lambda _: None)
        return self._start(self._images[spec.image], spec)

    def _start(self, image: Image, spec: SandboxSpec) -> Sandbox:
        cluster, name = self.config.cluster, f"agentbench-{secrets.token_hex(6)}"
        job = manifest.job(name, image, spec, cluster, self._claim.is_on_one_node)
        process = PodProcess(self._namespace, job, image, cluster.start_timeout_sec)
        facts = {
            "backend": self.name,
            "image": image.name,
            "system": container_of(process.pod)["imageID"].rpartition("@")[2],
            "sudo": spec.sudo,
        }
        files = {"/etc/sudoers.d/agentbench": (_SUDOERS, 0o440)} if spec.sudo else {}
        if spec.hidden_commands and spec.sudo:
            # Or apt would answer that the package of a removed command is already there.
            files["/etc/apt/apt.conf.d/agentbench"] = ('APT::Get::ReInstall "true";\n', 0o644)
        return _PodSandbox(process, spec, facts, uid=_UID, enforced=_ENFORCED, files=files)

    def _named(self, image: str | None) -> Image:
        images = self.config.images
        if image:
            advice = (
                f"Push it where the nodes can pull it, or map it under [images] in {FILE_NAME}."
            )
            return Image(renamed(image, images), advice)
        tag, named = own_tag(images), self.config.cluster.image
        pushed = named or f"REGISTRY/{tag}"
        advice = (
            "A cluster cannot build our image, so run: "
            f"docker build -t {pushed} {shlex.quote(str(bundled('images')))} && "
            f'docker push {pushed}, and have image = "{pushed}" under [kubernetes] in {FILE_NAME}.'
        )
        # Without a registry, the name would be looked up on Docker Hub, where it is not ours.
        return Image(named or tag, advice, may_pull=bool(named))

    def _empty(self, folder: str) -> None:
        mounts = (Mount(folder, "/unfinished", writable=True),)
        spec = SandboxSpec(_NoNetwork(), image=next(iter(self._images), None), mounts=mounts)
        with closing(self.open(spec)) as sandbox:
            done = sandbox.run("chmod -R u+rwX /unfinished; find /unfinished -mindepth 1 -delete")
        if done.exit_code:
            raise SandboxError(f"cannot remove the unfinished install {folder}: {done.stderr}")


class _PodSandbox(SupervisedSandbox):
    def _furnishing(self, spec: SandboxSpec, files: Mapping[str, tuple[str, int]]) -> Message:
        return {**super()._furnishing(spec, files), "is_a_pod": True}

    def _variables(self, spec: SandboxSpec, of_system: Mapping[str, str]) -> dict[str, str]:
        own = {key: value for key, value in of_system.items() if not key.startswith("KUBERNETES_")}
        return super()._variables(spec, own)


class _NoNetwork:
    """For our own commands, which call nobody."""

    addresses = "11.77.0.1", "255.255.0.0"

    def attach(self, relay: Relay) -> None:
        pass

    def certificates(self) -> str:
        return ""

    def resolve(self, query: bytes, reply: Callable[[bytes], None]) -> None:
        pass

    def connect(
        self, address: str, port: int, client: socket.socket, reset: Callable[[], None]
    ) -> None:
        client.close()

    def knocked(self, address: str, port: int) -> None:
        pass

    def close(self) -> None:
        pass
