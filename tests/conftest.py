import functools
import os
import signal
import uuid
from contextlib import suppress

import pytest

from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.files import cache_dir
from pytest_agentbench.sandbox.bubblewrap import Bubblewrap
from pytest_agentbench.sandbox.docker import Docker
from pytest_agentbench.testing import ScriptedModel, verdict
from tests.support.experiments import Experiment
from tests.support.projects import Project
from tests.support.sandboxes import remove_cgroups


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


@pytest.fixture
def experiment(project):
    with ScriptedModel(lambda request: verdict(request, 3)) as judge:
        project.use(judge)
        yield (made := Experiment(project))
        if made.process and made.process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(made.process.pid, signal.SIGKILL)
            made.process.wait()


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """A cache with the usual installs, in which no other test leaves or cleans anything."""
    (cache := tmp_path / "cache").mkdir()
    for name in ("bundles", "downloads", "locks", "programs"):
        (cache_dir() / name).mkdir(parents=True, exist_ok=True)
        (cache / name).symlink_to(cache_dir() / name)
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("AGENTBENCH_CACHE", str(cache))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    yield cache
    remove_cgroups([folder.name for folder in cache.glob("scratch/*")])
