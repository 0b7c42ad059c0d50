"""Apart from the other helpers, whose imports would use up its memory limit."""

import os
import signal
from pathlib import Path

from pytest_agentbench.artifacts.reader import Document


def misbehave(path: Path) -> Document:
    """A reader that does what its file says, and otherwise reports its process."""
    match path.read_text():
        case "crash":
            os.kill(os.getpid(), signal.SIGSEGV)
        case "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        case "spin":
            while True:
                pass
        case "grow":
            bytearray(2**30)
        case "bug":
            raise KeyError("oops")
    return Document("probe", str(os.getpid()))
