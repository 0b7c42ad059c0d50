"""The conftest.py of each measured project. It notes what only the process itself can see."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

import pytest

spans: dict[str, list[float]] = {}
levels: list[dict[str, int]] = []


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    spans.setdefault(report.nodeid, [report.start, report.stop])[1] = report.stop


def pytest_runtest_logfinish() -> None:
    if os.environ.get("BENCHMARK_LEVELS"):
        import psutil

        own = psutil.Process()
        levels.append(
            {
                "descriptors": own.num_fds(),
                "threads": own.num_threads(),
                "child processes": len(own.children()),
                "rss": own.memory_info().rss,
            }
        )


@pytest.hookimpl(trylast=True)
def pytest_unconfigure() -> None:
    # Unlike getrusage's, this peak does not start at the parent's.
    kilobytes = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    seen = {"peak_rss": int(kilobytes) * 1024, "spans": spans, "levels": levels}
    name = os.environ.get("PYTEST_XDIST_WORKER", "controller")
    Path(os.environ["BENCHMARK_PROBES"], f"{name}.json").write_text(json.dumps(seen))
