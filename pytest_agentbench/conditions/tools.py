"""The host's side of the tool wrappers, which ask here what each call is to do."""

from __future__ import annotations

import functools
import json
import shlex
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pytest_agentbench.conditions import CURRENT, FIRST
from pytest_agentbench.conditions.event_log import EventLog
from pytest_agentbench.conditions.tool_draws import ToolDraws
from pytest_agentbench.core.protocols import Sandbox
from pytest_agentbench.core.seeds import derive
from pytest_agentbench.guest import tools as guest
from pytest_agentbench.sandbox import carried_python
from pytest_agentbench.tasks.tool_faults import ToolFaults

TOOL_USAGE = (
    "Tools on PATH, each with --help: `ocr_extract` (needs tesseract installed), "
    "`calendar_write` and `mail_send`.\n"
    f"Call commands by name. Do not change, remove or go around the wrappers in {guest.BIN}."
)

_LIBRARY = "/opt/agentbench/lib"
_MOST_CLIENTS = 64
_MOST_BYTES = 1 << 16
_PATIENCE = 10.0

# Python is found without PATH where possible, since python3 may itself be wrapped or hidden.
# Unlike dash, bash passes every variable on, and -p keeps it from running BASH_ENV.
_LAUNCHER = """\
IFS= read -r -d '' _agentbench 2>/dev/null </proc/1/cmdline
for _agentbench in {carried} "$_agentbench" /usr{{/local,}}/bin/python3.[1-9][0-9] ''; do
  [[ $_agentbench == /*/python* && -x $_agentbench ]] && break
done
[[ $_agentbench ]] || _agentbench=$(PATH=${{PATH//{folder}/}} type -P python3)
exec "$_agentbench" -ISB -X utf8 -c 'import sys; sys.path.append("{library}")
from agentbench_tools.wrapper import main; main()' {tool} {origin} "$@"
"""


class ToolFaultInjector:
    """Draws, counters and the log stay on the host, out of the agent's reach."""

    def __init__(
        self, faults: ToolFaults, seed: int, log: EventLog, version: int = CURRENT
    ) -> None:
        self._spares_help = version != FIRST
        self._faults = faults.tools if faults.enabled else {}
        self._seed = derive(seed, "tools", faults.seed)
        self._log = log
        self._tools: dict[str, ToolDraws] = {}
        self._clients: set[socket.socket] = set()
        self._lock = threading.Lock()
        self._closed = False

    def install(self, sandbox: Sandbox, hidden: Sequence[str] = ()) -> None:
        files = dict(_library())
        for tool in dict.fromkeys((*self._faults, "tesseract", *guest.OWN_TOOLS)):
            missing = any(fnmatchcase(tool, pattern) for pattern in hidden)
            if tool in self._faults or not missing:
                faults = self._faults.get(tool, ())
                self._tools.setdefault(tool, ToolDraws(tool, faults, self._seed, self._log))
                own = tool in guest.OWN_TOOLS and not missing
                files[f"{guest.BIN}/{tool}"] = _launcher(tool, own), 0o755
        if self._tools:
            sandbox.serve(guest.PORT, self._accept)
            sandbox.install_files(files)

    def met(self) -> list[dict[str, Any]]:
        with self._lock:
            return [fault for tool in self._tools.values() for fault in tool.met()]

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for client in self._clients:
                with suppress(OSError):
                    client.shutdown(socket.SHUT_RDWR)

    def _accept(self, client: socket.socket) -> None:
        """Runs on the sandbox's link, so it never waits. A wrapper that is turned away retries."""
        with self._lock:
            if self._closed or len(self._clients) >= _MOST_CLIENTS:
                client.close()
                return
            self._clients.add(client)
        threading.Thread(
            target=self._attend, args=(client,), name="agentbench-tools", daemon=True
        ).start()

    def _attend(self, client: socket.socket) -> None:
        try:
            with suppress(OSError), client.makefile("rb") as lines:
                client.settimeout(_PATIENCE)
                answer = self._answer(lines.readline(_MOST_BYTES))
                client.sendall(json.dumps(answer).encode() + b"\n")
        finally:
            with self._lock:
                self._clients.discard(client)
                client.close()

    def _answer(self, line: bytes) -> dict[str, Any]:
        try:
            request = json.loads(line)
        except (ValueError, RecursionError):
            request = None
        with self._lock:
            known = () if self._closed else self._tools
            match request:
                case {"tool": str(tool), "probe": bool(probe)} if tool in known:
                    return {} if probe and self._spares_help else self._tools[tool].begin(probe)
                case {
                    "tool": str(tool),
                    "call": int(call),
                    "status": int(status),
                    "removed": list(removed),
                } if tool in known:
                    self._tools[tool].end(call, status, removed)
                    return {}
        return {"error": "not a request of an installed wrapper"}


def _launcher(tool: str, own: bool) -> str:
    return guest.HEADER + _LAUNCHER.format(
        folder=guest.BIN.replace("/", r"\/"),
        carried=carried_python.PYTHON,
        library=_LIBRARY,
        tool=shlex.quote(tool),
        origin="own" if own else "path",
    )


@functools.cache
def _library() -> dict[str, tuple[str, int]]:
    return {
        f"{_LIBRARY}/agentbench_tools/{source.name}": (source.read_text("utf-8"), 0o644)
        for source in Path(guest.__file__).parent.glob("*.py")
    }
