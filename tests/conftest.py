import functools
import os
import uuid

import pytest

from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.files import cache_dir
from pytest_agentbench.sandbox.bubblewrap import Bubblewrap
from pytest_agentbench.sandbox.docker import Docker
from tests.support.projects import Project


@pytest.fixture(scope="session", autouse=True)
def _environment():
    with pytest.MonkeyPatch.context() as patch:
        # pytester moves HOME, and the runs that it starts should still share one cache.
        patch.setenv("AGENTBENCH_CACHE", str(cache_dir()))
        for name in ("OPENAI", "ANTHROPIC"):
            patch.delenv(f"{name}_API_KEY", raising=False)
            patch.delenv(f"{name}_BASE_URL", raising=False)
        yield


@pytest.fixture(autouse=True)
def _own_judge_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.getbasetemp() / "verdicts" / uuid.uuid4().hex
    monkeypatch.setenv("AGENTBENCH_JUDGE_CACHE", str(folder))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"a skip fails in CI: {report.longrepr[-1]}"
    return report


@functools.cache
def _backend(name):
    return Docker() if name == "docker" else Bubblewrap()


@pytest.fixture
def docker():
    try:
        return _backend("docker")
    except SandboxError as error:
        pytest.skip(str(error))


@pytest.fixture
def bubblewrap():
    return _backend("bubblewrap")


@pytest.fixture(params=["docker", "bubblewrap"])
def backend(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def project(pytester, monkeypatch):
    for name in ("PYTEST_XDIST_WORKER", "PYTEST_XDIST_WORKER_COUNT"):
        monkeypatch.delenv(name, raising=False)
    # pytester would unload what a test imported, and C extensions do not survive a second import.
    pytester._sys_modules_snapshot.restore = lambda: None
    return Project(pytester, monkeypatch)
