"""Why a pod does not start, or has ended, from what the cluster says of it."""

from __future__ import annotations

from pytest_agentbench.sandbox.kubernetes.api import GUIDE, Object
from pytest_agentbench.sandbox.kubernetes.manifest import CONTAINER, Image

_NEVER_PULLED = ("ErrImageNeverPull", "InvalidImageName")
_NOT_PULLED_YET = ("ErrImagePull", "ImagePullBackOff")


def container_of(pod: Object) -> Object:
    statuses = pod["status"].get("containerStatuses", ())
    return next((one for one in statuses if one["name"] == CONTAINER), {"state": {}})


def why_ended(pod: Object) -> str | None:
    status, name = pod["status"], f"the pod {pod['metadata']['name']}"
    if disruption := _condition(pod, "DisruptionTarget", "True"):
        return f"{name} was evicted ({_said(disruption)})"
    if status.get("phase") == "Failed" and status.get("reason"):
        return f"{name} was ended by its node ({_said(status)})"
    if pod["metadata"].get("deletionTimestamp"):
        return f"{name} was deleted"
    if not (ending := container_of(pod)["state"].get("terminated")):
        return None
    if ending.get("reason") == "OOMKilled":
        return (
            f"{name} was killed for lack of memory (OOMKilled). If its node is overbooked, raise "
            "kubernetes.reserve_memory_mb"
        )
    hint = ". The image must have python3 on its PATH" if '"python3"' in _said(ending) else ""
    return f"{name} ended with status {ending['exitCode']} ({_said(ending)}){hint}"


def why_hopeless(pod: Object, image: Image) -> str | None:
    """A failed pull is the end only for an image that has never run: a registry may be busy."""
    waiting = container_of(pod)["state"].get("waiting", {})
    final = _NEVER_PULLED if image.architecture else _NEVER_PULLED + _NOT_PULLED_YET
    if waiting.get("reason") in final:
        return f"the cluster cannot get the image {image.name} ({_said(waiting)}). {image.advice}"
    return why_ended(pod) or _why_unsafe(pod["spec"])


def why_refused(warning: str) -> str | None:
    """From a warning on a Job with no pod. A quota frees up, and a new namespace gets ready."""
    passing = any(
        one in warning for one in ("exceeded quota", "unknown for quota", "service account")
    )
    if passing or not ("forbidden" in warning or "denied" in warning):
        return None
    return f"the cluster refuses the pod ({warning}). {GUIDE} says what the namespace must allow."


def why_waiting(pod: Object | None, warning: str) -> str:
    if not pod:
        return f"was never created ({warning or 'the cluster gives no reason'})"
    if unscheduled := _condition(pod, "PodScheduled", "False"):
        return f"was never scheduled ({_said(unscheduled)})"
    waiting = container_of(pod)["state"].get("waiting", {})
    return f"did not start ({warning or _said(waiting) or 'the cluster gives no reason'})"


def last_warning(events: list[Object]) -> str:
    warnings = [one for one in events if one.get("type") == "Warning"]
    return _said(max(warnings, key=lambda one: one.get("lastTimestamp") or "", default={}))


def _why_unsafe(spec: Object) -> str | None:
    """Admission may change a pod. On the node's network, the supervisor would cut off the node."""
    volumes = spec.get("volumes", ())
    sources = (one for volume in volumes for one in volume.get("projected", {}).get("sources", ()))
    if spec.get("hostNetwork"):
        added = "its node's network"
    elif any("serviceAccountToken" in source for source in sources):
        added = "a service account's token"
    else:
        return None
    return f"the cluster gave the pod {added}. Exempt the namespace from the rule that does so."


def _condition(pod: Object, kind: str, status: str) -> Object | None:
    conditions = pod["status"].get("conditions", ())
    return next((one for one in conditions if (one["type"], one["status"]) == (kind, status)), None)


def _said(part: Object) -> str:
    message = part.get("message", "").strip().rstrip(".")
    return ": ".join(filter(None, (part.get("reason"), message)))
