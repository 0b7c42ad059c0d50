"""Which trial a node id names. An xdist controller collects nothing, and sees only the ids."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pytest_agentbench.tasks.discovery import is_task_file
from pytest_agentbench.trial.settings import Variant

_SPELLED_OUT = re.compile(r"\\(r|x[0-9a-f]{2}|u[0-9a-f]{4})")


def task_folder(nodeid: str, rootpath: Path) -> Path | None:
    path = nodeid.partition("::")[0]
    if _SPELLED_OUT.search(path) and not os.path.exists(rootpath / path):
        path = _SPELLED_OUT.sub(lambda found: found[0].encode().decode("unicode_escape"), path)
    file = rootpath / path
    return file.parent if is_task_file(file.name) else None


def variant_of(nodeid: str, variants: Mapping[str, Variant]) -> Variant:
    parameters = _parameters(nodeid)
    if parameters in variants:
        return variants[parameters]
    # The project has added parameters of its own.
    named = (name for name in variants if name in parameters)
    name = max(named, key=len, default=next(iter(variants)))
    return replace(variants[name], arm=arm_of(nodeid, name))


def arm_of(nodeid: str, variant_name: str) -> str | None:
    """What the id's parameters hold besides the name of our own."""
    parameters = f"-{_parameters(nodeid)}-"
    # pytest escapes what is not ASCII, unless it is told not to.
    for name in (variant_name, variant_name.encode("unicode_escape").decode()):
        if name and f"-{name}-" in parameters:
            return parameters.replace(f"-{name}-", "-", 1)[1:-1] or None
    return parameters[1:-1] or None


def _parameters(nodeid: str) -> str:
    return nodeid.partition("::")[2].partition("[")[2][:-1]
