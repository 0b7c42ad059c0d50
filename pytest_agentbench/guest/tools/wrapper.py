"""Stands in for a command: asks the host what this call is to do, and does it."""

from __future__ import annotations

import json
import os
import socket
import sys
import time
from contextlib import suppress

from . import PORT, process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .fields import Omission

_PATIENCE = 60.0


def main() -> None:
    tool, origin, *arguments = sys.argv[1:]
    process.restore_signals()
    order = _ask(tool=tool, probe=_is_probe(arguments))
    time.sleep(order.get("wait", 0))
    if "fail" in order:
        process.complain(order["stderr"])
        sys.exit(order["fail"])
    omission = None
    if "omit" in order:
        from .fields import Omission

        omission = Omission(order["omit"])
    if origin == "own":
        status = _run_own(tool, arguments, omission)
    elif omission:
        from .capture import run_omitting

        status = run_omitting(tool, arguments, omission)
    elif "call" in order:
        status = process.wait(process.start(tool, arguments))
    else:
        process.become(tool, arguments)
    removed = sorted(omission.removed) if omission else []
    if "call" in order:
        _ask(tool=tool, call=order["call"], status=status, removed=removed)
    if removed:
        process.complain(order["stderr"])
        status = status or order["exit_code"] or 0
    process.leave(status)


def _is_probe(arguments: list[str]) -> bool:
    return arguments in (["-h"], ["-v"], ["-V"], ["help"]) or bool(
        {"--help", "--version"} & set(arguments)
    )


def _ask(**request: object) -> dict[str, Any]:
    """The host's answer. Where no host listens, as in a nested sandbox, there is no order."""
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        with socket.socket() as host:
            host.settimeout(_PATIENCE)
            if host.connect_ex(("127.0.0.1", PORT)):
                break
            with suppress(OSError, ValueError), host.makefile("rb") as lines:
                host.sendall(json.dumps(request).encode() + b"\n", socket.MSG_NOSIGNAL)
                return dict(json.loads(lines.readline()))
        time.sleep(0.05)
    return {}


def _run_own(tool: str, arguments: list[str], omission: Omission | None) -> int:
    module = __import__(f"{__package__}.{tool}", fromlist=["main"])
    try:
        return int(module.main(arguments, omission))
    except SystemExit as stop:
        return int(stop.code or 0)
    except (OSError, ValueError, OverflowError) as error:
        if omission:
            omission.removed.clear()
        if isinstance(error, OSError) and error.filename:
            process.complain(f"{tool}: {os.fspath(error.filename)}: {error.strerror}")
        else:
            process.complain(f"{tool}: {error}")
        return 1
