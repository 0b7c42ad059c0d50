"""report.html: one file that opens from disk, and links to the files of its runs."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from urllib.parse import quote

from pytest_agentbench.artifacts.reader import Reader
from pytest_agentbench.core.files import write_atomically
from pytest_agentbench.core.protocols import Progress
from pytest_agentbench.report.page.assets import Assets
from pytest_agentbench.report.page.details import details
from pytest_agentbench.report.page.overview import overview
from pytest_agentbench.report.page.trials import gather
from pytest_agentbench.results.record import TrialRecord

_SCRIPTS = ("dom", "address", "charts", "scores", "grid", "timeline", "files", "changes", "trial")


def write_report(
    runs: Sequence[tuple[Path, Sequence[TrialRecord]]],
    target: Path,
    readers: Mapping[str, Reader] | None = None,
    *,
    project: Path | None = None,
    baseline: Path | None = None,
    progress: Progress | None = None,
) -> None:
    """Each run is its directory, where any trial's files may be missing, and its records."""
    columns, assets = gather(runs, project, baseline), Assets()
    trials = [trial for column in columns for trial in column.trials]

    def address_of(folder: Path) -> str:
        return f"./{quote(os.fsencode(os.path.relpath(folder, target.resolve().parent)))}/"

    packed = {at: _pack(one) for at, one in details(trials, readers, assets, address_of, progress)}
    carried = (base64.b64encode(one).decode() for one in assets.contents)
    lines = "\n".join([*(packed[number] for number in range(len(trials))), *carried])
    write_atomically(target, page_of("stored", overview(columns), lines).encode())


def page_of(source: str, data: object, packed: str = "") -> str:
    """``source`` names the script that gets the data: from the page, or from the viewer."""
    style = _asset("page.css")
    names = (*_SCRIPTS, "main", source)
    script = '"use strict";\n' + "".join(_asset(f"{name}.js") for name in names)
    return Template(_asset("page.html")).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        connect="'self'" if source == "served" else "'none'",
        overview=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        details=packed,
    )


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _pack(detail: object) -> str:
    """One line that holds no markup, and that the page unpacks when the trial is opened."""
    return base64.b64encode(zlib.compress(json.dumps(detail).encode(), 1)).decode()
