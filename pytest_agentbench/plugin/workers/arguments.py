"""The command line as remote workers get it."""

from __future__ import annotations

import os
from collections.abc import Sequence


def without_local_paths(args: Sequence[str], paths: Sequence[str]) -> list[str]:
    """xdist refuses any argument that is a path here. Workers get ``paths`` in their orders."""
    args = list(args)
    for path in paths:
        places = [at for at, arg in enumerate(args) if arg == path]
        if places:
            del args[max(places, key=lambda at: not (at and _may_take_value(args[at - 1])))]
    joined: list[str] = []
    for arg in args:
        if joined and _may_take_value(joined[-1]) and os.path.exists(arg.partition("::")[0] or "."):
            joined[-1] += f"={arg}" if joined[-1].startswith("--") or not arg else arg
        else:
            joined.append(arg)
    return joined


def _may_take_value(arg: str) -> bool:
    return arg.startswith("-") and "=" not in arg
