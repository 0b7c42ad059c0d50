"""Which trial a node id names. An xdist controller collects nothing, and sees only the ids."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

from pytest_agentbench.plugin.conftests import TASK_FILES
from pytest_agentbench.trial.settings import Variant

_SPELLED_OUT = re.compile(r"\\(r|x[0-9a-f]{2}|u[0-9a-f]{4})")


def task_folder(nodeid: str, rootpath: Path) -> Path | None:
    path = nodeid.partition("::")[0]
    if _SPELLED_OUT.search(path) and not os.path.exists(rootpath / path):
        path = _SPELLED_OUT.sub(lambda found: found[0].encode().decode("unicode_escape"), path)
    file = rootpath / path
    return file.parent if file.name.lower() in TASK_FILES else None


def variant_of(nodeid: str, variants: Mapping[str, Variant]) -> Variant:
    parameters = nodeid.partition("::")[2].partition("[")[2][:-1]
    if parameters in variants:
        return variants[parameters]
    # The project has added parameters of its own.
    named = (name for name in variants if name in parameters)
    return variants[max(named, key=len, default=next(iter(variants)))]
