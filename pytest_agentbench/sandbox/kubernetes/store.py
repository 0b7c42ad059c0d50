"""Bundles on a cluster."""

from __future__ import annotations

import secrets
from collections.abc import Callable

from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.sandbox.caching import cache_id, short_digest
from pytest_agentbench.sandbox.kubernetes.api import GUIDE, LABEL, Namespace
from pytest_agentbench.sandbox.kubernetes.manifest import CLAIM


class ClaimStore:
    """A bundle is a folder on the claim; a ConfigMap names it and says whether it is whole.

    Machines that share a cluster share no lock, so each builds in a folder of its own, and all use
    any that is whole. ``empty`` removes what is in a folder.
    """

    def __init__(self, namespace: Namespace, empty: Callable[[str], None]) -> None:
        if not (claim := namespace.get("persistentvolumeclaims", CLAIM)):
            raise SandboxError(
                f"the namespace {namespace.name} has no PersistentVolumeClaim named {CLAIM}, which "
                f"holds the agents' installs. Create it as in {GUIDE}, or choose another namespace "
                "with kubectl config set-context --current --namespace=NAME."
            )
        self._namespace = namespace
        self._empty = empty
        self._claim: str = claim["metadata"]["uid"]
        self._begun: dict[str, str] = {}
        self.id = f"kubernetes-{short_digest(self._claim)}"
        self.is_on_one_node = "ReadWriteMany" not in claim["spec"]["accessModes"]

    def find(self, key: str) -> str | None:
        notes = self._namespace.find("configmaps", labelSelector=f"{LABEL}={self._label(key)}")
        return min((one["data"]["folder"] for one in notes if "whole" in one["data"]), default=None)

    def begin(self, key: str) -> str:
        if unfinished := self._namespace.get("configmaps", name := self._own_name(key)):
            self._empty(unfinished["data"]["folder"])
            self._namespace.delete("configmaps", name)
        # A new folder, since the pod of a killed install may still be writing to the old one.
        folder = self._begun[key] = f"{key}.{secrets.token_hex(4)}"
        owner = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "name": CLAIM}
        metadata = {
            "name": name,
            "labels": {LABEL: self._label(key)},
            "ownerReferences": [{**owner, "uid": self._claim}],
        }
        self._namespace.create("configmaps", {"metadata": metadata, "data": {"folder": folder}})
        return folder

    def finish(self, key: str) -> str:
        self._namespace.patch("configmaps", self._own_name(key), {"data": {"whole": "yes"}})
        return self._begun.pop(key)

    def _label(self, key: str) -> str:
        return short_digest(self._claim, key)

    def _own_name(self, key: str) -> str:
        return f"agentbench-{self._label(key)}-{cache_id()}"
