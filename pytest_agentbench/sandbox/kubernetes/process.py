"""A pod whose supervisor is connected to us."""

from __future__ import annotations

import socket
import time
from contextlib import suppress

from pytest_agentbench.core.config import FILE_NAME
from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.sandbox.kubernetes import causes
from pytest_agentbench.sandbox.kubernetes.api import Namespace, Object
from pytest_agentbench.sandbox.kubernetes.manifest import PORT, Image
from pytest_agentbench.sandbox.kubernetes.tunnel import open_tunnel

_STATUS_SECONDS = 15  # A node reports a pod's end some time after it.


class PodProcess:
    """``pod`` is the pod as it was when it started."""

    def __init__(self, namespace: Namespace, job: Object, image: Image, seconds: float) -> None:
        self._namespace = namespace
        self._job: str = job["metadata"]["name"]
        self._loss = ""
        self.pod: Object = {}
        self.channel: socket.socket
        try:
            namespace.create("jobs", job)
            self.channel = self._connect(image, seconds)
            namespace.patch("jobs", self._job, {"spec": {"activeDeadlineSeconds": None}})
        except BaseException:
            self.destroy()
            raise

    def complaints(self) -> str:
        return self._loss

    def destroy(self) -> None:
        if hasattr(self, "channel"):
            self.channel.close()
        with suppress(SandboxError):  # The Job also removes itself.
            self._namespace.delete("jobs", self._job)

    def _connect(self, image: Image, seconds: float) -> socket.socket:
        began, unreached = time.monotonic(), ""
        while True:
            if pod := self._find_pod():
                self.pod = pod
                hopeless = causes.why_hopeless(pod, image)
            elif self.pod:
                hopeless = self._gone()
            else:
                hopeless = causes.why_refused(self._warning(self._job))
            if hopeless:
                raise SandboxError(hopeless)
            if pod and "running" in causes.container_of(pod)["state"]:
                try:
                    return open_tunnel(self._namespace, self._name, PORT, self._explain_loss)
                except ConnectionError as error:
                    unreached = f"could not be reached ({error})"
            if (waited := time.monotonic() - began) > seconds:
                why = unreached or causes.why_waiting(pod, self._warning(self._name))
                raise SandboxError(
                    f"the pod {self._name} {why}. The wait of {seconds:g} s is "
                    f"kubernetes.start_timeout_sec in {FILE_NAME}."
                )
            time.sleep(min(max(0.1, waited / 20), 2))

    def _explain_loss(self) -> None:
        deadline = time.monotonic() + _STATUS_SECONDS
        self._loss = f"the connection to the pod {self._name} broke"
        try:
            while time.monotonic() < deadline:
                pod = self._find_pod()
                if not (why := causes.why_ended(pod) if pod else self._gone()):
                    time.sleep(0.1)
                    continue
                # The supervisor's only clean exit is at the end of its pipe.
                if not pod or pod["status"].get("phase") != "Succeeded":
                    self._loss = why
                return
        except SandboxError as error:
            self._loss += f", and {error}"

    @property
    def _name(self) -> str:
        return str(self.pod["metadata"]["name"]) if self.pod else self._job

    def _gone(self) -> str:
        return f"the pod {self._name} was evicted or deleted"

    def _find_pod(self) -> Object | None:
        return next(iter(self._namespace.find("pods", labelSelector=f"job-name={self._job}")), None)

    def _warning(self, name: str) -> str:
        events = self._namespace.find("events", fieldSelector=f"involvedObject.name={name}")
        return causes.last_warning(events)
