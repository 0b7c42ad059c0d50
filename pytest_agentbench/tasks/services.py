"""Reading the services of a task.yaml."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.tasks.layout import named_part
from pytest_agentbench.tasks.model import Service

_NAME = re.compile(r"(?!(localhost|sandbox)$)[a-z][a-z0-9_-]{0,62}")


def read_services(task: Path, tables: Mapping[str, Any], where: str) -> tuple[Service, ...]:
    """``tables`` fit the schema."""
    return tuple(_service(task, *one, f"{where}: services.{one[0]}") for one in tables.items())


def _service(task: Path, name: str, table: Mapping[str, Any], where: str) -> Service:
    if not _NAME.fullmatch(name):
        raise TaskError(
            f"{where}: the name is its host's too. Start it with a letter, use only small letters, "
            "digits, - and _, and do not take localhost or sandbox."
        )
    files = named_part(task, table["files"], f"{where}.files") if "files" in table else None
    if files and not files.is_dir():
        raise TaskError(f"{where}.files names the file {files.name}. Name its folder.")
    variables = table.get("env", {}).items()
    return Service(
        name,
        table["command"],
        int(table["port"]),
        files=files,
        install=table.get("install"),
        env={key: one if isinstance(one, str) else json.dumps(one) for key, one in variables},
        image=table.get("image"),
        mcp=f"/{table['mcp'].lstrip('/')}" if "mcp" in table else None,
        start_seconds=table.get("start_timeout_sec", Service.start_seconds),
    )
