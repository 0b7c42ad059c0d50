"""Where the project keeps files, and how it writes them."""

from __future__ import annotations

import json
import os
import subprocess
import uuid
from contextlib import suppress
from pathlib import Path


def cache_dir() -> Path:
    if chosen := os.environ.get("AGENTBENCH_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "agentbench"


def bundled(name: str) -> Path:
    """Find a top-level folder of the project, in a wheel or in a checkout."""
    package = Path(__file__).parent.parent
    in_wheel = package / "_bundled" / name
    return in_wheel if in_wheel.is_dir() else package.parent / name


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, value: object) -> None:
    text = json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
    # A file name that is not UTF-8 holds lone surrogates, which JSON can carry only as escapes.
    write_atomically(path, text.encode("utf-8", "backslashreplace"))


def remove_tree(path: Path) -> None:
    """Remove a folder that an agent may have made unreadable, or deeper than Python can recurse."""
    with suppress(OSError):
        path.rmdir()
    if not os.path.lexists(path):
        return
    if subprocess.run(["rm", "-rf", "--", path], capture_output=True).returncode:
        subprocess.run(["chmod", "-R", "u+rwX", "--", path], capture_output=True)
        subprocess.run(["rm", "-rf", "--", path], capture_output=True)
