"""Other machines, as a run sees them: namespaces with their own network and hidden folders."""

import os
import shlex
import shutil
import signal
import socket
import subprocess
import threading
from contextlib import ExitStack, suppress
from ipaddress import ip_address

import pytest

from tests.support.sandboxes import eventually


def needs(*programs):
    if os.geteuid() or not all(map(shutil.which, programs)):
        pytest.skip(f"needs root, and {', '.join(programs)}")


def sh(script):
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


class Machine(ExitStack):
    """It reaches this one, at ``gateway``, and nothing else."""

    def __init__(self, hidden):
        super().__init__()
        needs("ip", "unshare", "nsenter")
        script = "".join(f"mount -t tmpfs none {shlex.quote(str(one))}; " for one in hidden)
        self._holder = self._started(
            ["unshare", "--net", "--mount", "sh", "-ec", f"{script} echo; exec sleep infinity"],
            stdout=subprocess.PIPE,
        )
        assert self._holder.stdout.readline()
        self._cable = f"abt{self._holder.pid}"
        # In the range that is set aside for network tests, and apart from other tests' machines.
        subnet = ip_address("198.18.0.0") + 4 * (self._holder.pid % 2**15)
        self.gateway, self.address = str(subnet + 1), str(subnet + 2)
        sh(f"""
            ip link add {self._cable} type veth peer name eth0 netns {self._holder.pid}
            ip address add {self.gateway}/30 dev {self._cable}
            ip link set {self._cable} up
        """)
        self.run(f"""
            ip address add {self.address}/30 dev eth0
            ip link set eth0 up
            ip link set lo up
        """)
        assert f"dev {self._cable} " in sh(f"ip route get {self.address}")

    def run(self, script):
        return sh(shlex.join(self._inside(["bash", "-ec", script])))

    def serve(self, command, port, **how):
        process = self._started(self._inside(command), **how)
        eventually(lambda: f":{port} " in self.run("ss -Htln"))
        return process

    def unplug(self):
        """Packets vanish, and neither side is told."""
        self.run("ip link set eth0 down")

    def forward(self, port):
        """Let the machine reach our loopback ``port`` at ``gateway``."""
        listener = self.enter_context(socket.create_server((self.gateway, port)))
        self.callback(listener.shutdown, socket.SHUT_RDWR)
        threading.Thread(target=_relay, args=(listener, port), daemon=True).start()

    def _inside(self, command):
        return ["nsenter", "--net", "--mount", f"--target={self._holder.pid}", *map(str, command)]

    def _started(self, command, **how):
        process = self.enter_context(subprocess.Popen(command, start_new_session=True, **how))
        self.callback(_end, process)
        return process


def _end(process):
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(30)
        process.kill()


def _relay(listener, port):
    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def carry(client):
        with client, socket.create_connection(("127.0.0.1", port)) as server:
            threading.Thread(target=pump, args=(client, server), daemon=True).start()
            pump(server, client)

    with suppress(OSError):
        while True:
            threading.Thread(target=carry, args=(listener.accept()[0],), daemon=True).start()
