"""A program in a real terminal."""

import os
from contextlib import closing

import pexpect


def terminal(*command, cwd):
    arguments = list(map(str, command[1:]))
    env = {**os.environ, "TERM": "dumb", "PY_COLORS": "0"}
    options = {"env": env, "encoding": "utf-8", "timeout": 120, "dimensions": (24, 200)}
    return closing(pexpect.spawn(command[0], arguments, cwd=cwd, **options))
