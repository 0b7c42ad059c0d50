"""The child process that renders one file, in a folder of its own."""

from __future__ import annotations

import contextlib
import json
import os
import pickle
import pkgutil
import resource
import signal
import sys
import threading
from pathlib import Path

from pytest_agentbench.artifacts.limits import MB
from pytest_agentbench.artifacts.rendering.pieces import RenderError, Rendering, RenderJob
from pytest_agentbench.core.errors import describe


def _end_with_parent() -> None:
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


def _result(function: str, job: RenderJob) -> dict[str, object]:
    try:
        rendering: Rendering = pkgutil.resolve_name(function)(job)
    except RenderError as error:
        return {"error": str(error)}
    except MemoryError:
        return {"error": f"it needs more than the limit of {job.limits.memory_mb} MB of memory"}
    except Exception as error:
        cause = describe(error).replace(str(job.path), job.path.name).partition("\n")[0][:200]
        return {"error": f"the renderer failed ({cause})"}
    for index, piece in enumerate(rendering.pieces):
        Path(f"piece{index}").write_bytes(piece.data)
    pieces = [(piece.label, piece.media_type) for piece in rendering.pieces]
    return {"pieces": pieces, "notes": rendering.notes, "loaded": rendering.loaded}


def main(function: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    job: RenderJob = pickle.loads(Path("job").read_bytes())
    for kind, most in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_DATA, job.limits.memory_mb * MB),
        (resource.RLIMIT_FSIZE, 2048 * MB),
    ):
        # Not every system enforces every limit, and a stricter one may be in force already.
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(kind, (most, most))
    Path("result").write_text(json.dumps(_result(function, job)))


if __name__ == "__main__":
    main(sys.argv[1])
