import json

import pytest

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.tasks.loader import load_task

MINIMAL = {
    "instruction.md": "Write the report.\n",
    "evaluator/checks.yaml": "checks:\n- {type: file_exist, file: run_outputs/report.md}\n",
}


@pytest.fixture
def write_task(tmp_path):
    """Write a minimal task plus these files: text, bytes, JSON data, or None to leave one out."""

    def write(files=(), name="sample"):
        folder = tmp_path / name
        folder.mkdir(exist_ok=True)
        for path, content in (MINIMAL | dict(files)).items():
            if content is None:
                continue
            if not isinstance(content, str | bytes):
                content = json.dumps(content)
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder

    return write


@pytest.fixture
def load(write_task):
    return lambda files=(): load_task(write_task(files))


@pytest.fixture
def refusal(load):
    def message(files):
        with pytest.raises(TaskError) as caught:
            load(files)
        return str(caught.value)

    return message
