"""The files that editors, git and other tools leave in a task, and that are no part of it."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Collection, Sequence

_SYSTEM_FILES = {"__pycache__", "__macosx", ".ds_store", "thumbs.db", "desktop.ini"}
_EDITORS = (
    *("*~", ".sw[a-p]", ".*.sw[a-px]", "*.swp", "4913", "#*#", ".#*", "*.kate-swp", ".subl*.tmp"),
    *("*___jb_tmp___", "*___jb_old___", ".goutputstream-*", "*.crswap", "~$*", "~wr*.tmp"),
    ".~lock.*",
)
_SYSTEMS = (".directory", "ehthumbs.db", "*:zone.identifier", ".nfs0*", ".fuse_hidden*")
_CACHES = (".pytest_cache", ".mypy_cache", ".ruff_cache", ".ipynb_checkpoints", ".agentbench")
_ANYWHERE = re.compile("|".join(map(fnmatch.translate, (*_EDITORS, *_SYSTEMS, *_CACHES))))
_IN_GIT = re.compile(r".*\.lock|FETCH_HEAD|ORIG_HEAD|gc\.(log|pid)|gitk\.cache|fsmonitor--daemon.*")
_COPY = re.compile(r"(.+)\.(bak|orig|save|tmp)")
SHOWN_TO_AGENTS = ("workspace_seed", "environment", "web")


def is_system_file(name: str) -> bool:
    """Whether Python or a file manager leaves files of this name behind unasked."""
    return name.lower() in _SYSTEM_FILES or name.startswith("._")


def is_leftover(name: str) -> bool:
    """Whether this is a system file, a tool's cache, or an editor's swap, backup or lock file."""
    return is_system_file(name) or bool(_ANYWHERE.match(name.lower()))


def is_leftover_in(folder: Sequence[str], name: str, siblings: Collection[str]) -> bool:
    """The same for a known place. ``folder`` holds the names that lead there from the task."""
    if is_leftover(name) or (".git" in folder and _IN_GIT.fullmatch(name)):
        return True
    if folder and folder[0].lower() in SHOWN_TO_AGENTS:
        return False  # Here a report.bak or a .vscode is likely to be meant.
    if not folder and name == ".git":
        return True
    copy = _COPY.fullmatch(name)
    return name in (".idea", ".vscode") or bool(copy and copy[1] in siblings)
