"""What the cluster is asked to run for a sandbox.

It is a Job, because only a Job removes its pod when we are no longer there to do so.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

from pytest_agentbench.core.config import Cluster
from pytest_agentbench.core.limits import Limits
from pytest_agentbench.core.protocols import SandboxSpec
from pytest_agentbench.sandbox.environment import HOSTNAME
from pytest_agentbench.sandbox.kubernetes.api import LABEL, Object
from pytest_agentbench.sandbox.supervisor_pipe import boot_command

CLAIM = "agentbench"
CONTAINER = "sandbox"
PORT = 65535
_MARGIN_SECONDS = 5  # So that we give up, and can still see why, before the cluster does.
_KEPT_SECONDS = 10  # For us to read why a pod ended.
_SPARE_MEMORY_MB = 1024
# Docker's, less MKNOD, and NET_ADMIN for the supervisor. Runtimes differ in their defaults.
_CAPABILITIES = """AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL NET_ADMIN NET_BIND_SERVICE
NET_RAW SETFCAP SETGID SETPCAP SETUID SYS_CHROOT"""

# A pod's own streams are copied to its node's log, which must not get the agent's traffic and
# files. So the supervisor's pipe is the one connection that it accepts.
_ACCEPT = """
import os, socket
with socket.create_server(("127.0.0.1", {port})) as server:
    server.settimeout({seconds})
    with server.accept()[0] as host:
        host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        host.sendall(b"!")
        os.dup2(host.fileno(), 0)
        os.dup2(host.fileno(), 1)
"""


@dataclass(frozen=True)
class Image:
    """``architecture`` is known once it has run. ``advice`` is for when a node cannot get it."""

    name: str
    advice: str
    may_pull: bool = True
    architecture: str | None = None


def job(name: str, image: Image, spec: SandboxSpec, cluster: Cluster, one_node: bool) -> Object:
    """``one_node`` says that the claim cannot be mounted on several at once."""
    seconds = math.ceil(cluster.start_timeout_sec) + _MARGIN_SECONDS
    *python, boot = boot_command("python3")
    container = {
        "name": CONTAINER,
        "image": image.name,
        "imagePullPolicy": "IfNotPresent" if image.may_pull else "Never",
        "command": [*python, _ACCEPT.format(port=PORT, seconds=seconds) + boot],
        "workingDir": "/",
        "resources": _resources(spec.limits, cluster),
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "securityContext": {
            "allowPrivilegeEscalation": spec.sudo,
            "capabilities": {"drop": ["ALL"], "add": _CAPABILITIES.split()},
        },
        "volumeMounts": [
            {
                "name": CLAIM,
                "subPath": one.source,
                "mountPath": one.target,
                "readOnly": not one.writable,
            }
            for one in spec.mounts
        ],
    }
    architecture = {"kubernetes.io/arch": image.architecture} if image.architecture else {}
    pod: Object = {
        "containers": [container],
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 1,
        "hostname": HOSTNAME,
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "dnsPolicy": "Default",
        "nodeSelector": {"kubernetes.io/os": "linux", **architecture, **cluster.node_selector},
        "tolerations": [{"key": key, "operator": "Exists"} for key in cluster.tolerate],
        "securityContext": {
            "runAsUser": 0,
            "runAsGroup": 0,
            "seccompProfile": {"type": "RuntimeDefault"},
            "sysctls": [{"name": "net.ipv4.ip_unprivileged_port_start", "value": "0"}],
        },
    }
    labels = {LABEL: "sandbox", "sidecar.istio.io/inject": "false"}
    if spec.mounts:
        labels[f"{LABEL}.claim"] = CLAIM
        pod["volumes"] = [{"name": CLAIM, "persistentVolumeClaim": {"claimName": CLAIM}}]
    if spec.mounts and one_node:
        together = {
            "labelSelector": {"matchLabels": {f"{LABEL}.claim": CLAIM}},
            "topologyKey": "kubernetes.io/hostname",
        }
        rule = {"requiredDuringSchedulingIgnoredDuringExecution": [together]}
        pod["affinity"] = {"podAffinity": rule}
    annotations = {
        "cluster-autoscaler.kubernetes.io/safe-to-evict": "false",
        "karpenter.sh/do-not-disrupt": "true",
        "linkerd.io/inject": "disabled",
    }
    return {
        "metadata": {"name": name, "labels": {LABEL: "sandbox"}},
        "spec": {
            "backoffLimit": 0,
            "activeDeadlineSeconds": seconds,  # Lifted once we are connected.
            "ttlSecondsAfterFinished": _KEPT_SECONDS,
            "template": {"metadata": {"labels": labels, "annotations": annotations}, "spec": pod},
        },
    }


def _resources(limits: Limits, cluster: Cluster) -> Object:
    """At a pod's own memory limit most clusters kill all of it, and the agent's files with it.

    So that limit is set higher, and the supervisor holds the agent to the task's.
    """
    spare = max(_SPARE_MEMORY_MB, limits.memory_mb // 4)
    return {
        "limits": {"cpu": _cores(limits.cpus), "memory": f"{limits.memory_mb + spare}Mi"},
        "requests": {
            "cpu": _cores(min(limits.cpus, cluster.reserve_cpus)),
            "memory": f"{min(limits.memory_mb, cluster.reserve_memory_mb)}Mi",
        },
    }


def _cores(cpus: float) -> str:
    return f"{max(10, round(cpus * 1000))}m"
