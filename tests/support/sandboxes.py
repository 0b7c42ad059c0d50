"""Sandboxes, and servers of our own for them to reach."""

import http.server
import os
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from pytest_agentbench.core.protocols import SandboxSpec
from pytest_agentbench.network.policy import Policy
from pytest_agentbench.network.router import NetworkRouter
from pytest_agentbench.sandbox.cgroups import groups_named


def opened(backend, network=None, **spec):
    return closing(backend.open(SandboxSpec(network or NetworkRouter(Policy(False)), **spec)))


@contextmanager
def web_server(body=b"hello"):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.paths.append(self.path)
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.port = [], server.server_address[1]
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


def remove_cgroups(scratch_names):
    """For killed runs whose cache is thrown away: `clean` finds cgroups only through it."""

    def left():
        return [group for name in scratch_names for group in groups_named(name)]

    def removed():
        for group in left():
            with suppress(OSError):  # Busy for a moment after its last process.
                group.rmdir()
        return not left()

    eventually(removed)


def running(marker):
    """Whether a process on this machine has the marker as its name."""
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if Path(f"/proc/{pid}/cmdline").read_bytes().startswith(marker.encode()):
                return True
    return False
