"""What every back end must do."""

import hashlib
import os
import random
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.protocols import Stopped
from pytest_agentbench.sandbox import supervised
from tests.support.sandboxes import eventually, opened, running


@pytest.fixture
def box(backend):
    with opened(backend) as sandbox:
        yield sandbox


def test_the_agent_is_not_root_and_owns_only_its_folders(box):
    assert box.run("id -un; pwd").stdout == "agent\n/workspace\n"
    assert box.run("id -u").stdout != "0\n"
    assert box.run("touch /workspace/a /outputs/a /logs/a /tmp/a /dev/shm/a ~/a").exit_code == 0
    assert box.run("touch /usr/bin/a").exit_code != 0
    assert box.run("sudo -n true").exit_code != 0
    assert "CapEff:\t0000000000000000" in box.run("cat /proc/self/status").stdout


def test_a_command_has_its_streams_status_and_variables(box):
    done = box.run('cat; echo "$X" >/dev/stderr; exit 3', stdin="é'\"$x", env={"X": "a b"})
    assert (done.exit_code, done.stdout, done.stderr) == (3, "é'\"$x", "a b\n")
    assert box.run("kill -9 $$").exit_code == 137
    missing = box.run(["no-such-program"])
    assert missing.exit_code == 127
    assert "no-such-program" in missing.stderr


def test_large_streams_arrive_whole_and_an_unread_input_does_not_block(box):
    data = random.Random(1).randbytes(6 << 20)
    seen = bytearray()
    box.run("cat", stdin=data, log=seen.extend)
    assert seen == data
    assert box.run("echo ok", stdin=data).stdout == "ok\n"


def test_commands_run_side_by_side(box):
    with ThreadPoolExecutor(8) as pool:
        said = pool.map(lambda n: box.run(f"seq {n} 20000 | head -1").stdout, range(24))
    assert list(said) == [f"{n}\n" for n in range(24)]


def test_a_background_process_outlives_its_command_and_may_keep_printing(box):
    pid = box.run("(while echo noise; do echo >>/tmp/beats; sleep .01; done) & echo $! >&2").stderr
    eventually(lambda: int(box.run("cat /tmp/beats | wc -l").stdout) > 10)
    assert box.run(f"kill {pid}").exit_code == 0


def test_a_command_can_be_timed_out(box):
    done = box.run("echo begun; sleep 600", timeout=1)
    assert (done.timed_out, done.stdout) == (True, "begun\n")


def test_a_command_that_redirects_all_its_output_is_still_timed_out(box):
    done = box.run("exec >/tmp/log 2>&1; sleep 20", timeout=0.5)
    assert (done.timed_out, done.exit_code) == (True, 137)


def test_a_command_that_redirects_all_its_output_gets_all_its_input(box):
    data = random.Random(1).randbytes(6 << 20)
    assert box.run("exec >copy 2>&1; sleep .2; cat", stdin=data).exit_code == 0
    assert len(box.read("copy")) == len(data)


def test_a_background_process_that_holds_the_input_does_not_hold_up_its_command(box):
    done = box.run("sleep 600 <&0 & echo ok", stdin=bytes(6 << 20), timeout=60)
    assert (done.stdout, done.timed_out) == ("ok\n", False)


def test_the_host_is_out_of_sight(backend, tmp_path, monkeypatch):
    monkeypatch.setenv("HOST_SECRET", "hunter2")
    with opened(backend) as box:
        assert "hunter2" not in box.run("env; cat /proc/*/environ").stdout
        for path in (tmp_path, Path(__file__), Path.home() / ".cache"):
            assert box.run(["test", "-e", str(path)]).exit_code == 1
        assert box.run("python3 -c 'import pip'").exit_code == 0
        assert box.run("python3 -c 'import yaml' || python3 -c 'import pytest'").exit_code == 1
        assert box.run("command -v soffice libreoffice tesseract").stdout == ""


def test_loopback_is_the_only_interface(box):
    routes = box.run("tail -n +2 /proc/net/route").stdout
    assert {line.split()[0] for line in routes.splitlines()} <= {"lo"}


def test_stop_kills_even_detached_processes_and_keeps_the_files(box, tmp_path):
    marker = f"loop-{uuid.uuid4().hex}"
    box.run(f"setsid -f bash -c \"exec -a {marker} sh -c 'while :; do echo >>/outputs/a; done'\"")
    eventually(lambda: running(marker) and box.run("test -s /outputs/a").exit_code == 0)
    box.stop()
    assert not running(marker)
    box.collect("/outputs", tmp_path)
    assert (tmp_path / "a").read_bytes() == box.read("/outputs/a")
    with pytest.raises(Stopped):
        box.run("true")


def test_the_agent_cannot_kill_the_supervisor(box):
    box.run("kill -INT 1; kill -TERM 1; kill -STOP 1; kill -9 1; kill -9 -1")
    assert box.run("echo alive").stdout == "alive\n"


def test_a_folder_goes_in_and_comes_out_the_same(box, tmp_path):
    seed, store = tmp_path / "seed", tmp_path / "store"
    (seed / "数据/empty").mkdir(parents=True)
    store.write_text("from the store")
    blob = random.Random(2).randbytes(3 << 20)
    (seed / "数据/a b\n.bin").write_bytes(blob)
    (seed / ".hidden").write_text("")
    (seed / ".hidden").chmod(0o444)
    (seed / "linked").symlink_to(store)
    (seed / "run.sh").write_text("echo ran")
    (seed / "run.sh").chmod(0o755)
    box.upload(seed, "/workspace")
    done = box.run("./run.sh; echo x >.hidden; sha256sum <数据/*.bin; printf 1 >$'\\xff'")
    assert done.stdout == f"ran\n{hashlib.sha256(blob).hexdigest()}  -\n"
    assert box.collect("/workspace", tmp_path / "out") == {}
    assert (tmp_path / "out/数据/a b\n.bin").read_bytes() == blob
    assert (tmp_path / "out/数据/empty").is_dir()
    assert (tmp_path / "out/linked").read_text() == "from the store"
    assert (tmp_path / "out/.hidden").read_text() == "x\n"
    assert (tmp_path / "out" / os.fsdecode(b"\xff")).read_text() == "1"


def test_collection_follows_no_link_out_and_drops_what_is_not_a_file(box, tmp_path):
    box.run(
        """cd /outputs; mkdir -p locked /workspace/d; echo in >locked/a; chmod 0 locked/a locked
        echo mine >/workspace/d/real; ln -s /workspace/d/real inner; ln -s /workspace/d folder
        ln -s /etc/passwd out; ln -s / root; ln -s . loop; ln -s gone broken; mkfifo pipe
        truncate -s 3G sparse"""
    )
    box.stop()
    left_out = box.collect("/outputs", tmp_path)
    assert set(left_out) == {"out", "root", "loop", "broken", "pipe", "sparse"}
    assert "link to the outside" in left_out["out"]
    assert "limit of 2,048 MB" in left_out["sparse"]
    assert not any(path.is_symlink() for path in tmp_path.rglob("*"))
    files = {
        str(p.relative_to(tmp_path)): p.read_text() for p in tmp_path.rglob("*") if p.is_file()
    }
    assert files == {"locked/a": "in\n", "inner": "mine\n", "folder/real": "mine\n"}


@pytest.mark.parametrize("folder", ["data", "/workspace/data/", "/home/agent/data"])
def test_any_folder_of_the_agent_goes_in_and_out(box, tmp_path, folder):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a").write_text("42")
    box.upload(tmp_path / "in", folder)
    assert box.read(f"{folder}/a") == b"42"
    assert box.collect(folder, tmp_path / "out") == {}
    assert (tmp_path / "out/a").read_text() == "42"


def test_the_file_limit_cuts_deep_bulk_first(box, tmp_path, monkeypatch):
    monkeypatch.setattr(supervised, "MOST_FILES", 20)
    box.run("mkdir -p a/b data; touch a/b/{1..50} data/answer")
    assert list(box.collect("/workspace", tmp_path)) == ["a/b"]
    assert (tmp_path / "data/answer").exists()


def test_a_failed_transfer_names_its_cause(box, tmp_path):
    with pytest.raises(SandboxError, match="/workspace/nothing is not a file"):
        box.read("nothing")
    with pytest.raises(SandboxError, match=r"cannot write /usr/bin/a.*(denied|Read-only)"):
        box.write("/usr/bin/a", b"x" * (5 << 20))
    (tmp_path / "dangling").symlink_to("/no/such/file")
    with pytest.raises(SandboxError, match="dangling is a link to nothing"):
        box.upload(tmp_path, "/workspace")


def test_a_sandbox_dies_with_its_owner(backend):
    marker = f"orphan-{uuid.uuid4().hex}"
    script = f"""
from pytest_agentbench.sandbox.builtin import pytest_agentbench_backends
from tests.support.sandboxes import opened
with opened(pytest_agentbench_backends()["{backend.name}"]()) as box:
    box.run("exec -a {marker} sleep 600")
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=Path(__file__).parents[2]) as owner:
        try:
            eventually(lambda: running(marker), 300)
        finally:
            owner.kill()
    eventually(lambda: not running(marker))
