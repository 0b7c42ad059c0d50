"""What we need of the system and of Python. Every project imports this, so it stays light."""

from __future__ import annotations

import os
import sys

NEEDS_WSL = (
    "pytest-agentbench does not run on Windows itself, because it needs Linux's processes, file "
    "locks and sandboxes. Use WSL 2: run `wsl --install`, then install pytest-agentbench and run "
    "the same command inside that Linux."
)


def is_windows() -> bool:
    return sys.platform == "win32"


def can_restart_in_utf8() -> bool:
    """Whether Python can name only ASCII files, and has not yet been asked for UTF-8."""
    return sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1"


def restart_in_utf8() -> None:
    """Replace this process with the same command in UTF-8 mode, which is fixed at start-up.

    Otherwise no check could find a file with a Chinese name, and the agent would be blamed.
    """
    sys.stdout.flush()
    sys.stderr.flush()
    os.execve(sys.executable, sys.orig_argv, {**os.environ, "PYTHONUTF8": "1"})


def encoding_warning() -> str | None:
    if (encoding := sys.getfilesystemencoding()) == "utf-8":
        return None
    return (
        f"Python reads file names as {encoding}, so checks cannot find a file whose name is in "
        "UTF-8 and not in ASCII. Set PYTHONUTF8=1."
    )
