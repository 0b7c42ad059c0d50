"""`agentbench cache`, from one machine's cache and engine to an empty one."""

import os
import shutil
import subprocess
import tempfile

import pytest

from pytest_agentbench.cli import main
from pytest_agentbench.core.files import cache_dir
from pytest_agentbench.sandbox.docker_images import own_tag
from tests.support.machines import needs, sh
from tests.support.sandboxes import eventually

# The install needs no download, and leaves a link, a mode and an owner to be kept.
AGENT = """
    [agents.mine]
    files = "agent"
    install = "cp main.sh tool; chmod 700 tool; ln -s /agent/tool link"
    command = "/agent/link"
"""


@pytest.fixture
def cache(project, monkeypatch, tmp_path):
    """A new cache, which shares only the programs that would have to be fetched."""
    (folder := tmp_path / "cache").mkdir()
    (shared := cache_dir() / "programs").mkdir(parents=True, exist_ok=True)
    for program in (*shared.glob("bubblewrap-*"), *shared.glob("uv-*")):
        shutil.copytree(program, folder / "programs" / program.name, symlinks=True)
    monkeypatch.setenv("AGENTBENCH_CACHE", str(folder))
    project.task("one")
    project.write("agent/main.sh", "#!/bin/sh\necho 42 >/outputs/a.txt")
    project.write("agentbench.toml", AGENT)
    return folder


@pytest.fixture
def no_engine(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")


@pytest.fixture
def own_engine(docker, monkeypatch):
    """It has only our image, since the engine that the tests share is too large to save."""
    needs("dockerd", "docker")
    docker.prepare(None, print)
    with tempfile.TemporaryDirectory() as state:  # A short path, since it will hold sockets.
        host = f"unix://{state}/docker.sock"
        sh(f"echo '{{}}' >{state}/settings")
        command = (
            f"dockerd -H {host} --config-file={state}/settings --bridge=none "
            f"--data-root={state}/data --exec-root={state}/exec --pidfile={state}/pid "
            "--iptables=false --ip-forward=false --ip-masq=false --cgroup-parent=agentbench"
        ).split()
        # In a network of its own, so that it cannot touch the machine's.
        with subprocess.Popen(["unshare", "--net", *command], stderr=subprocess.DEVNULL) as engine:
            try:
                eventually(lambda: os.path.exists(f"{state}/docker.sock"))
                sh(f"docker save {own_tag({})} | docker -H {host} load")
                monkeypatch.setenv("DOCKER_HOST", host)
                yield
            finally:
                engine.terminate()


@pytest.fixture
def command(capsys):
    def command(action, folder="saved", status=0):
        capsys.readouterr()
        assert main(["cache", action, str(folder)]) == status
        return "".join(capsys.readouterr())

    return command


def installs(project, sandbox):
    return "installing mine" in project.run("--agent=mine", sandbox=sandbox).expect(passed=1).output


def cut(file):
    """Between two members, where tar would notice nothing."""
    whole = file.read_bytes()
    file.write_bytes(whole[:512])
    return whole


@pytest.mark.usefixtures("own_engine")
def test_an_empty_engine_gets_the_image_and_only_whole_installs(project, cache, command):
    assert installs(project, "docker")
    sh("docker volume create agentbench-half-0123456789abcdef.00 --label pytest-agentbench=bundle")
    assert "1 image, " in command("save")
    assert not list(project.root.glob("saved/*half*"))
    sh("docker volume rm $(docker volume ls -q); docker rmi $(docker images -q)")
    shutil.rmtree(cache)

    (archive,) = project.root.glob("saved/volume-mine-*")
    whole = cut(archive)
    output = command("restore")
    assert f"{archive.name} is damaged" in output and "1 image" in output
    assert "mine" not in sh("docker volume ls -q")

    archive.write_bytes(whole)
    assert "restored 1 Docker install " in command("restore")
    assert "restored nothing" in command("restore")
    assert sh("docker ps -aq") == "" and len(sh("docker images -q").split()) == 1
    assert not installs(project, "docker")


@pytest.mark.usefixtures("no_engine")
def test_an_empty_machine_gets_the_files_unless_they_are_damaged(project, cache, command):
    assert installs(project, "bubblewrap")
    (cache / "bundles/half.draft").mkdir()
    (cache / "programs/half").mkdir(parents=True)
    command("save")
    command("save")
    shutil.rmtree(cache)

    whole = cut(archive := project.root / "saved/files.tar")
    assert "files.tar is damaged" in command("restore")
    assert not list(cache.glob("*/*"))

    archive.write_bytes(whole)
    command("restore")
    assert not [*cache.glob("*/half*"), *cache.glob("id")]
    assert not installs(project, "bubblewrap")


@pytest.mark.usefixtures("no_engine")
def test_folders_that_hold_no_saved_cache(project, cache, command):
    assert "the cache is cold" in command("restore", "missing")
    assert "holds other files" in command("save", "agent", status=4)
    assert "is a file" in command("restore", "agentbench.toml", status=4)
    assert "in the cache itself" in command("save", cache / "saved", status=4)
    command("save")
    project.write("saved/agentbench-cache.json", "{")
    assert "is damaged" in command("restore")
