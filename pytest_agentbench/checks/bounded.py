"""Matching an author's patterns against an agent's text, in a child that cannot hang us."""

from __future__ import annotations

import json
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import BenchError

CPU_SECONDS = 20
MEMORY_MB = 3072
_CHILD = Path(__file__).with_name("bounded_child.py")


def run_bounded(job: str, subject: str, **inputs: object) -> Any:
    """What the child's function ``job`` returns. Passing a limit fails the check."""
    # -P, or this folder's types.py and numbers.py would hide the standard ones.
    command = [sys.executable, "-P", str(_CHILD), job, str(CPU_SECONDS), str(MEMORY_MB)]
    done = subprocess.run(command, input=json.dumps(inputs).encode(), capture_output=True)
    if done.returncode == -signal.SIGPROF:
        raise AssertionError(
            f"matching {subject} passed the limit of {CPU_SECONDS} s of processor time"
        )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise BenchError(f"matching {subject} broke: {cause or f'exit status {done.returncode}'}")
    reply = json.loads(done.stdout)
    if "limit" in reply:
        raise AssertionError(f"matching {subject} passed the limit of {reply['limit']}")
    return reply["result"]
