"""llama.cpp's server on a loopback port, with a SmolLM2 model. Both are kept in the cache."""

from __future__ import annotations

import contextlib
import json
import platform
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Sequence
from http.client import HTTPResponse
from pathlib import Path
from typing import Literal

from pytest_agentbench.core.files import cache_dir
from pytest_agentbench.sandbox import conda

PACKAGE = "llama.cpp ==9222 cpu*"


def program(name: str) -> Path:
    return conda.fetch([PACKAGE], platform.machine(), None, print) / "bin" / name


def weights(repository: str, quantisation: str | None = None) -> Path:
    """The model as a GGUF file, in 16 bits or in a quantisation such as Q4_0."""
    name = repository.rpartition("/")[2] + (f"-{quantisation}" if quantisation else "")
    target = cache_dir() / "models" / f"{name.lower()}.gguf"
    if target.exists():
        return target
    unfinished = target.with_suffix(".part")
    if quantisation:
        command = [program("llama-quantize"), weights(repository), unfinished, quantisation]
        subprocess.run(list(map(str, command)), check=True)
    else:
        from smollm_gguf import convert

        convert(repository, unfinished)
    return unfinished.rename(target)


@contextlib.contextmanager
def llama_server(
    model: Path, options: Sequence[str], log: Path, own: Path | None = None
) -> Iterator[str]:
    """Give the server's origin. It runs at a low priority, so that agents are not starved."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    origin = f"http://127.0.0.1:{port}"
    command = ["nice", "-n", "5", str(own or program("llama-server")), "-m", str(model), *options]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    with (
        log.open("ab") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + 300
            while not _is_up(origin):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"llama-server did not start:\n{log.read_text()[-2000:]}")
                time.sleep(0.2)
            yield origin
        finally:
            server.kill()


def prompt_cache(origin: str, action: Literal["save", "restore"], name: str) -> None:
    """Move the server's prompt cache to or from a file in its --slot-save-path."""
    body = json.dumps({"filename": name}).encode()
    _open(f"{origin}/slots/0?action={action}", body, timeout=600).close()


def _open(url: str, body: bytes | None, timeout: float) -> HTTPResponse:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return opener.open(url, body, timeout)


def _is_up(origin: str) -> bool:
    with contextlib.suppress(OSError), _open(f"{origin}/health", None, timeout=5):
        return True
    return False
