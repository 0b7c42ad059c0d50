"""report.html: one file that opens from disk and can reach nothing else."""

from __future__ import annotations

import base64
import hashlib
import json
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template

from pytest_agentbench.artifacts.reader import Reader
from pytest_agentbench.core.files import write_atomically
from pytest_agentbench.report.page.details import details
from pytest_agentbench.report.page.overview import overview
from pytest_agentbench.report.page.trials import gather
from pytest_agentbench.results.record import TrialRecord

_SCRIPTS = ("dom", "charts", "scores", "grid", "timeline", "trial", "main")


def write_report(
    runs: Sequence[tuple[Path, Sequence[TrialRecord]]],
    target: Path,
    readers: Mapping[str, Reader] | None = None,
) -> None:
    """Each run is its directory, where any trial's files may be missing, and its records."""
    columns = gather(runs)
    trials = [trial for column in columns for trial in column.trials]
    packed = {number: _pack(detail) for number, detail in details(trials, readers)}
    style = _asset("page.css")
    script = '"use strict";\n' + "".join(_asset(f"{name}.js") for name in _SCRIPTS)
    page = Template(_asset("page.html")).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        overview=json.dumps(overview(columns), separators=(",", ":")).replace("<", "\\u003c"),
        details="\n".join(packed[number] for number in range(len(trials))),
    )
    write_atomically(target, page.encode())


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _pack(detail: object) -> str:
    """One line that holds no markup, and that the page unpacks when the trial is opened."""
    return base64.b64encode(zlib.compress(json.dumps(detail).encode(), 1)).decode()
