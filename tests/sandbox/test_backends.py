import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.files import remove_tree
from pytest_agentbench.sandbox import host_system, supervisor_pipe
from pytest_agentbench.sandbox.bubblewrap import Bubblewrap
from tests.support.projects import REPOSITORY
from tests.support.sandboxes import eventually, opened


def test_auto_prefers_docker_and_falls_back(project, docker, monkeypatch):
    project.task("one")
    assert "sandbox docker" in project.run("--agent=oracle", sandbox="auto").expect(passed=1).output
    monkeypatch.setenv("DOCKER_HOST", f"unix://{project.root}/none.sock")
    run = project.run("--agent=oracle", sandbox="auto").expect(passed=1)
    assert "sandbox bubblewrap" in run.output
    assert run.trial["sandbox"]["backend"] == "bubblewrap"
    refused = project.run("--agent=oracle", sandbox="docker")
    assert refused.status == 4
    assert "no Docker engine answers" in refused.output


def test_sudo_works_on_docker_when_the_task_allows_it(docker):
    with opened(docker, sudo=True) as box:
        assert box.run("sudo -n id -u").stdout == "0\n"
        box.run("sudo kill -9 1; sudo rm -rf /usr/lib/python3* /usr/local/lib/python3*")
        box.write("/outputs/a", "still here")
        assert box.read("/outputs/a") == b"still here"


def test_a_lost_container_is_our_error(docker):
    with opened(docker) as box:
        docker._api.kill(box._process._container)
        with pytest.raises(SandboxError, match="the sandbox was lost"):
            box.run("true")


def test_a_container_is_removed_by_force_and_never_asked_to_stop(docker, monkeypatch):
    stops = []
    monkeypatch.setattr(docker._api, "stop", lambda *args, **_: stops.append(args))
    with opened(docker) as box:
        container = box._process._container
        docker._api.pause(container)  # Or it would end by itself when its pipe closes.
    eventually(lambda: not docker._api.containers(all=True, filters={"id": container}))
    assert not stops


def test_an_image_needs_docker(bubblewrap):
    with pytest.raises(SandboxError, match="needs Docker"):
        bubblewrap.prepare("some:image", print)


def test_bubblewrap_and_python_are_fetched_when_the_host_lacks_them(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    monkeypatch.setattr(host_system, "_usable_version", lambda _: None)
    with opened(Bubblewrap()) as box:
        assert box.run("python3 -V").stdout.startswith("Python 3.12")
        assert "(python 3.12)" in box.run("pip -V").stdout


def readable_view(*needed):
    """Mounts that let another user reach these folders, which may lie in private ones."""
    closed = {one for path in needed for one in (path, *path.parents) if not one.stat().st_mode & 1}
    shown = {one for path in needed for one in (path.iterdir() if path in closed else [path])}
    words = []
    for path in sorted(closed | shown):
        words += [word for up in reversed(path.parents) for word in ("--dir", up)]
        words += ["--tmpfs", path] if path in closed else ["--ro-bind", path, path]
    return words


def test_bubblewrap_works_for_an_ordinary_user():
    """Under root, this runs the bubblewrap tests again as somebody else."""
    if os.geteuid():
        with opened(Bubblewrap()) as box:
            assert box.run("id -u").stdout == "1000\n"
        return
    home = Path(tempfile.mkdtemp(dir="/tmp"))
    os.chown(home, 61_001, 61_001)
    view = readable_view(Path(sys.base_prefix), Path(sys.prefix), REPOSITORY)
    backend = Bubblewrap()
    backend.prepare(None, print)
    command = [backend._prepared[0], "--dev-bind", "/", "/", *view, "--"]
    command += ["setpriv", "--reuid=61001", "--regid=61001", "--clear-groups", "--inh-caps=-all"]
    command += [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", "bubblewrap"]
    command += ["tests/sandbox/test_contract.py", "tests/agents/test_opencode.py"]
    command += ["tests/sandbox/test_limits.py", "tests/network/test_faults.py"]
    command += ["tests/trial/test_messy_agents.py"]
    env = {**os.environ, "HOME": str(home), "TMPDIR": str(home), "AGENTBENCH_CACHE": f"{home}/c"}
    env["PATH"] = os.defpath + ":/usr/sbin"
    try:
        done = subprocess.run(command, cwd=REPOSITORY, env=env, capture_output=True, text=True)
    finally:
        remove_tree(home)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_sandbox_with_another_version_of_python_compiles_the_supervisor(bubblewrap, monkeypatch):
    monkeypatch.setattr(supervisor_pipe, "MAGIC_NUMBER", b"none")
    monkeypatch.setattr(supervisor_pipe, "_program", supervisor_pipe._program.__wrapped__)
    with opened(bubblewrap) as sandbox:
        assert sandbox.run("echo hello").stdout == "hello\n"
