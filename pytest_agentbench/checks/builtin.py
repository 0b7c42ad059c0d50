"""The built-in check types: one module for each family."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from typing import TYPE_CHECKING

from pytest_agentbench.core.hookspecs import hookimpl

if TYPE_CHECKING:
    from pytest_agentbench.checks.types import CheckType

_FAMILIES = ("files", "content", "cells", "logs", "judged")


@hookimpl(trylast=True)
def pytest_agentbench_check_types() -> Mapping[str, CheckType]:
    families = (importlib.import_module(f"{__package__}.{name}") for name in _FAMILIES)
    return {name: kind for family in families for name, kind in family.TYPES.items()}
