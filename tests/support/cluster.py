"""The test cluster, set up as the guide says and shared by the workers that need it at once."""

import fcntl
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support import cluster_node
from tests.support.projects import REPOSITORY
from tests.support.sandboxes import eventually

PROGRAMS = Path("/var/tmp/agentbench-ci-kubernetes/bin")
OTHER_IMAGE = "registry.example/team/tools:1"


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.kubeconfig = folder / "user.json"

    def kubectl(self, *words, stdin=None, check=True):
        """As the administrator."""
        command = [PROGRAMS / "kubectl", f"--kubeconfig={self.folder}/admin.json"]
        command += [f"--cache-dir={self.folder}/kubectl", *words]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done.stdout

    def items(self, kinds, namespace):
        return json.loads(self.kubectl("get", kinds, "-n", namespace, "-ojson"))["items"]

    def add_namespace(self, name, access="ReadWriteMany"):
        """From the guide, with a volume for its claim. Returns the user's kubeconfig for it."""
        guide = (REPOSITORY / "docs/guides/kubernetes.md").read_text()
        manifest = re.search(r"```yaml\n(.*?)```", guide, re.DOTALL)[1]
        manifest = re.sub(r"(namespace:|\n  name:) agentbench", rf"\1 {name}", manifest)
        (storage := self.folder / "volumes" / name).mkdir(parents=True)
        volume = {
            "accessModes": [access],
            "capacity": {"storage": "20Gi"},
            "claimRef": {"name": "agentbench", "namespace": name},
            "hostPath": {"path": str(storage)},
        }
        manifest = manifest.replace("ReadWriteMany", access)
        head = {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}}
        volume = json.dumps({**head, "spec": volume})
        self.kubectl("create", "-f-", stdin=f"---\n{volume}\n---\n{manifest}")
        config = json.loads(self.kubeconfig.read_text())
        config["contexts"][0]["context"]["namespace"] = name
        (path := self.folder / f"user-{name}.json").write_text(json.dumps(config))
        return path


@contextmanager
def shared_cluster(folder, docker):
    needed = PROGRAMS / "kubelet", "/usr/lib/cni/bridge", "containerd"
    if os.geteuid() or not all(map(shutil.which, needed)):
        pytest.skip("a cluster needs root, and the programs that .ci/cluster-programs installs")
    cluster, turn = Cluster(folder), FileLock(f"{folder}.lock")
    mark, users = folder / f"worker-{os.getpid()}", None
    try:
        with turn:
            if is_first := not _is_running(folder):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(mode=0o700)
            mark.touch()
            fcntl.flock(users := os.open(folder / "users", os.O_CREAT), fcntl.LOCK_SH)
            if is_first:
                _start(cluster, docker)
        yield cluster
    finally:
        with turn:
            mark.unlink(missing_ok=True)
            if users:
                os.close(users)
            if not any(folder.glob("worker-*")):
                eventually(lambda: not _is_running(folder))
                shutil.rmtree(folder, ignore_errors=True)


def _is_running(folder):
    try:
        with open(folder / "alive") as alive:
            fcntl.flock(alive, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _start(cluster, docker):
    folder, tag = cluster.folder, docker.prepare(None, print).description
    api = docker._api
    # The pause image only has to sleep.
    container = api.create_container(tag, entrypoint=["sleep", "infinity"], command=[])["Id"]
    try:
        api.commit(container, *cluster_node.PAUSE.split(":"))
    finally:
        api.remove_container(container)
    api.tag(tag, *OTHER_IMAGE.split(":"))
    save = ["docker", "save", "-o", folder / "images.tar", tag, cluster_node.PAUSE, OTHER_IMAGE]
    try:
        subprocess.run(save, check=True)
    finally:
        for name in (cluster_node.PAUSE, OTHER_IMAGE):
            api.remove_image(name)
    # The node holds this lock until it has cleared up. It is no child of ours, and may outlive us.
    node = ["flock", folder / "alive", sys.executable, cluster_node.__file__, folder, PROGRAMS]
    with open(folder / "log", "w") as log:
        subprocess.run(["setsid", "-f", *node], stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def is_ready():
        assert "Traceback" not in (said := (folder / "log").read_text()), said
        has_begun = (folder / "kubelet.log").exists()
        return has_begun and " Ready " in cluster.kubectl("get", "nodes", check=False)

    eventually(is_ready, 300)
    cluster.add_namespace("agentbench")
