"""Measure what the installed plugin adds to the start-up of a project that does not use it."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 41


def main() -> None:
    seconds: dict[str, list[float]] = {"with": [], "without": []}
    with tempfile.TemporaryDirectory() as folder:
        conftest = "def pytest_addoption(parser): parser.addoption('--model')"
        Path(folder, "conftest.py").write_text(conftest)
        Path(folder, "test_own.py").write_text("def test_own(): assert 1 + 1 == 2")
        for _ in range(RUNS):
            for name, extra in (("with", []), ("without", ["-p", "no:agentbench"])):
                command = [sys.executable, "-m", "pytest", "-q", "--model=theirs", *extra]
                started = time.perf_counter()
                subprocess.run(command, cwd=folder, capture_output=True, check=True)
                seconds[name].append(time.perf_counter() - started)
    loaded, bare = map(statistics.median, seconds.values())
    print(f"with the plugin {loaded:.3f} s, without {bare:.3f} s: {loaded / bare - 1:+.1%}")


if __name__ == "__main__":
    main()
