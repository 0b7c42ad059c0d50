import os
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_agentbench.sandbox.caching import cache_id, exclusively
from pytest_agentbench.sandbox.cgroups import groups_named
from pytest_agentbench.sandbox.docker_engine import LABEL, connect
from pytest_agentbench.sandbox.docker_process import CACHE_LABEL, OWNER_LABEL
from tests.support.sandboxes import eventually, opened


@pytest.fixture(autouse=True)
def _own_installs(own_cache):
    (own_cache / "bundles").unlink()


def clean(*arguments):
    command = [Path(sys.executable).with_name("agentbench"), "clean", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_it_takes_what_a_dead_run_left_and_spares_a_live_one(experiment, own_cache, backend):
    experiment.stall(sandbox=backend.name)
    assert clean() == "nothing to clean\n"
    (dead,) = own_cache.glob("scratch/*")
    experiment.process.kill()
    experiment.wait()
    eventually(lambda: not experiment.is_stalled)
    with opened(backend) as live:
        live.write("mine", "still here")
        assert f"would remove folder {dead}" in clean("--dry-run")
        assert dead.exists()
        assert f"removed folder {dead}" in clean()
        assert (dead.exists(), groups_named(dead.name)) == (False, [])
        assert live.run("cat mine").stdout == "still here"
    assert clean() == "nothing to clean\n"
    experiment.assert_resumes(again=["c-stalls", "d-last"])


def test_it_takes_only_containers_whose_owner_is_known_to_be_dead(docker, own_cache):
    api, image = connect(), docker.prepare(None, print).id
    labels = {LABEL: "host:1", OWNER_LABEL: str(own_cache / "scratch/gone")}
    ours, theirs = (
        api.create_container(image, "true", labels={**labels, CACHE_LABEL: cache})["Id"]
        for cache in (cache_id(), "another machine")
    )
    try:
        assert clean().splitlines() == [f"removed container {ours[:12]}", "removed 1 leftover"]
        left = {one["Id"] for one in api.containers(all=True)}
        assert (ours in left, theirs in left) == (False, True)
    finally:
        api.remove_container(theirs)


def test_it_takes_an_unfinished_install_only_when_nobody_is_at_it(backend):
    key = f"half-done-{os.getpid()}"
    with exclusively(f"{backend.store.id}-{key}"):
        backend.store.begin(key)
        assert clean() == "nothing to clean\n"
    assert key in clean()
    assert clean() == "nothing to clean\n"


def test_it_leaves_what_is_not_ours(own_cache, tmp_path):
    with subprocess.Popen(["true"]) as ended:
        pass
    dead, live = (own_cache / f"sandboxes/{pid}-abc" for pid in (ended.pid, os.getpid()))
    users = tmp_path / "tmp/agentbench-results"
    for folder in (dead, live, users):
        folder.mkdir(parents=True)
    (tmp_path / "tmp/agentbench~link").symlink_to(users)
    clean()
    assert [one.exists() for one in (dead, live, users)] == [False, True, True]
