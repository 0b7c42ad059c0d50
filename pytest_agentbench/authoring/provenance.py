"""Which of a task's files a model wrote."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pytest_agentbench.core.files import write_json
from pytest_agentbench.results.past import read_stored

FILE_NAME = "provenance.json"


def mark_model_written(task_dir: Path, paths: Iterable[str], model: str) -> None:
    file = task_dir / FILE_NAME
    stored: dict[str, Any] = read_stored(file) if file.exists() else {"format": 1}
    written = {**stored.get("model_written", {}), **dict.fromkeys(map(str, paths), model)}
    write_json(file, {**stored, "model_written": written})
