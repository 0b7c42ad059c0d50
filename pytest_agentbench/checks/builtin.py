"""The built-in check types: one module for each family."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Mapping
from typing import TYPE_CHECKING

from pytest_agentbench.checks import families
from pytest_agentbench.core.hookspecs import hookimpl

if TYPE_CHECKING:
    from pytest_agentbench.checks.types import CheckType


@hookimpl(trylast=True)
def pytest_agentbench_check_types() -> Mapping[str, CheckType]:
    found = pkgutil.iter_modules(families.__path__, f"{families.__name__}.")
    modules = (importlib.import_module(one.name) for one in found)
    return {name: kind for module in modules for name, kind in module.TYPES.items()}
