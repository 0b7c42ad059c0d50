"""What the installed plugin adds to the start-up of a project that does not use it."""

from __future__ import annotations

import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .context import Context
from .figures import Figure
from .processes import execute


def measure(context: Context) -> Iterator[Figure]:
    seconds: dict[str, list[float]] = {"with": [], "without": []}
    with tempfile.TemporaryDirectory(dir=context.scratch) as folder:
        conftest = "def pytest_addoption(parser): parser.addoption('--model')"
        Path(folder, "conftest.py").write_text(conftest)
        Path(folder, "test_own.py").write_text("def test_own(): assert 1 + 1 == 2")
        for _ in range(context.size(41, quick=1)):
            for name, extra in (("with", []), ("without", ["-p", "no:agentbench"])):
                command = [sys.executable, "-m", "pytest", "-q", "--model=theirs", *extra]
                seconds[name].append(execute(command, cwd=Path(folder)).seconds)
    loaded, bare = map(statistics.median, seconds.values())
    yield Figure("with the plugin", loaded, "s")
    yield Figure("without", bare, "s")
    yield Figure("added", 100 * (loaded / bare - 1), "%")
