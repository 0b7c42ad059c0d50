"""Making one kind of distractor from one source, whatever its format."""

from __future__ import annotations

from pathlib import Path

from pytest_agentbench.artifacts.mistakes import is_bad_call, no_input_causes
from pytest_agentbench.conditions.noise.edits import Edit

_MOST_BYTES = 8 << 20
_FRAGMENT = 256 << 10
_OFFICE = (".docx", ".docm", ".xlsx", ".xlsm", ".pptx", ".pptm")
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".tif", ".tiff")


def variant(source: Path, edit: Edit) -> bytes | None:
    """The distractor's content, or None if this source cannot have one of this kind."""
    size = source.stat().st_size
    if edit.kind == "corrupted":
        with source.open("rb") as file:
            return file.read(min(size, _FRAGMENT) * edit.rng.randint(35, 70) // 100) or None
    if size > _MOST_BYTES:
        return None
    data = source.read_bytes()
    try:
        content = _vary(data, source.suffix.lower(), edit)
    except Exception as error:
        if isinstance(error, MemoryError) or is_bad_call(error) or no_input_causes(error):
            raise
        # Media, and files that are damaged or encrypted: parsers refuse them in many ways.
        return data if edit.kind == "backup" else None
    return content if edit.changes or edit.kind == "backup" else None


def _vary(data: bytes, suffix: str, edit: Edit) -> bytes:
    if suffix in _OFFICE:
        from pytest_agentbench.conditions.noise import office

        return office.vary(data, edit)
    if suffix == ".pdf":
        from pytest_agentbench.conditions.noise import pdf

        return pdf.vary(data, edit)
    if suffix in _IMAGES:
        from pytest_agentbench.conditions.noise import image

        return image.vary(data, edit)
    from pytest_agentbench.conditions.noise import text

    return text.vary(data, suffix, edit)
