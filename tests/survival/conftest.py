import os
import signal
from contextlib import suppress

import pytest

from pytest_agentbench.core.files import cache_dir
from pytest_agentbench.testing import ScriptedModel, verdict
from tests.support.experiments import Experiment
from tests.support.sandboxes import remove_cgroups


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
