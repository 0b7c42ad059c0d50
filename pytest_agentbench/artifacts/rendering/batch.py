"""Small pictures of the pages of many files, as far as a time limit allows."""

from __future__ import annotations

import io
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pytest_agentbench.artifacts.rendering.pieces import (
    Piece,
    RenderError,
    Rendering,
    RenderJob,
    RenderLimits,
)
from pytest_agentbench.artifacts.rendering.render import (
    OFFICE,
    SIDE_BY_SIDE,
    find_libreoffice,
    in_child,
)
from pytest_agentbench.core import loop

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
    waiting = iter(list(_batches(jobs)))

    def draw() -> None:
        for batch in waiting:
            made.update(_before(deadline, batch))

    try:
        for work in [loop.in_thread(draw) for _ in range(SIDE_BY_SIDE)]:
            work.result()
    finally:
        deadline = 0  # After Ctrl-C, no further batch begins.
    return {path: made[path.absolute()] for path in files if path.absolute() in made}


def _batches(jobs: Sequence[RenderJob]) -> Iterator[list[RenderJob]]:
    while jobs:
        yield (batch := [one for one in jobs if one.format == jobs[0].format][:_AT_ONCE])
        jobs = [one for one in jobs if one not in batch]


def _before(deadline: float, batch: Sequence[RenderJob]) -> dict[Path, Rendering]:
    if time.monotonic() >= deadline:
        return {}
    try:
        return in_child(_render_batch, batch, LIMITS)
    except RenderError:  # One file may have cost the others their pictures.
        singles = [_before(deadline, [job]) for job in batch] if batch[1:] else []
        return {path: pages for found in singles for path, pages in found.items()}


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
