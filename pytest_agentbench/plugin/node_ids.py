"""Which trial a node id names. An xdist controller collects nothing, and sees only the ids."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from pytest_agentbench.plugin.conftests import ANCHORS
from pytest_agentbench.trial.settings import Variant


def task_folder(nodeid: str, rootpath: Path) -> Path | None:
    file = rootpath / nodeid.partition("::")[0]
    return file.parent if file.name.lower() in ANCHORS else None


def variant_of(nodeid: str, variants: Mapping[str, Variant]) -> Variant:
    parameters = nodeid.partition("::")[2].partition("[")[2][:-1]
    if parameters in variants:
        return variants[parameters]
    # The project has added parameters of its own.
    named = (name for name in variants if name in parameters)
    return variants[max(named, key=len, default=next(iter(variants)))]
