"""Small pictures of the pages of many files, as far as a time limit allows."""

from __future__ import annotations

import io
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pytest_agentbench.artifacts.rendering.pieces import (
    Piece,
    RenderError,
    Rendering,
    RenderJob,
    RenderLimits,
)
from pytest_agentbench.artifacts.rendering.render import OFFICE, find_libreoffice, in_child

LIMITS = RenderLimits(pictures=12, pixels=1100, seconds=45)
_AT_ONCE = 16


def render_many(files: Mapping[Path, str], seconds: float) -> dict[Path, Rendering]:
    """``files`` has each one's format. Those that fail or come too late are left out."""
    program, deadline = find_libreoffice(), time.monotonic() + seconds
    jobs = [
        RenderJob(path.absolute(), format, None, program, LIMITS)
        for path, format in files.items()
        if program or format not in OFFICE
    ]
    made: dict[Path, Rendering] = {}
    while jobs and time.monotonic() < deadline:
        batch = [one for one in jobs if one.format == jobs[0].format][:_AT_ONCE]
        jobs = [one for one in jobs if one not in batch]
        try:
            made |= in_child(_render_batch, batch, LIMITS)
        except RenderError:  # One file may have cost the others their pictures.
            for job in batch if batch[1:] else ():
                with suppress(RenderError):
                    if time.monotonic() < deadline:
                        made |= in_child(_render_batch, [job], LIMITS)
    return {path: made[path.absolute()] for path in files if path.absolute() in made}


def _render_batch(jobs: Sequence[RenderJob]) -> dict[Path, Rendering]:
    from pytest_agentbench.artifacts.rendering import libreoffice, pictures

    is_office = jobs[0].format in OFFICE
    found = libreoffice.convert(jobs) if is_office else map(pictures.render_pdf, jobs)
    pairs = zip(jobs, found, strict=True)
    return {job.path: smaller(one) for job, one in pairs if isinstance(one, Rendering)}


def smaller(rendering: Rendering) -> Rendering:
    from PIL import Image

    def packed(piece: Piece) -> Piece:
        Image.open(io.BytesIO(piece.data)).save(out := io.BytesIO(), "WEBP", quality=60, method=2)
        return Piece(piece.label, "image/webp", out.getvalue())

    return replace(rendering, pieces=tuple(map(packed, rendering.pieces)))
