"""Finding and reading a task's text, JSON and YAML files, however an editor saved them."""

from __future__ import annotations

import codecs
import json
import math
import os
import stat
import unicodedata
from collections.abc import Container, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import TaskError

MAX_BYTES = 4 * 2**20

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)
_listings: ContextVar[dict[str, dict[str, list[str]]]] = ContextVar("listings")


def find(folder: Path, *names: str) -> Path | None:
    """The first of these relative paths that is there, in any letter case or Unicode form.

    A broken link is there too, so that reading it fails instead of leaving a default in force.
    """
    for name in names:
        found: Path | None = folder
        for part in name.split("/"):
            found = found and _child(found, part)
        if found:
            return found
    return None


@contextmanager
def listing_once() -> Iterator[None]:
    """Within this, ``find`` lists no folder twice."""
    token = _listings.set({})
    try:
        yield
    finally:
        _listings.reset(token)


def _spellings(folder: Path) -> dict[str, list[str]]:
    remembered = _listings.get({})
    if (key := str(folder)) not in remembered:
        spellings: dict[str, list[str]] = {}
        try:
            for name in sorted(os.listdir(key)):
                spellings.setdefault(_fold(name), []).append(name)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            raise TaskError(f"{folder} cannot be read: {error.strerror}.") from None
        remembered[key] = spellings
    return remembered[key]


def _child(folder: Path, name: str) -> Path | None:
    alike = _spellings(folder).get(_fold(name), [])
    if name in alike:
        return folder / name
    if len(alike) > 1:
        raise TaskError(f"{folder} holds both {alike[0]} and {alike[1]}. Keep one, as {name}.")
    return folder / alike[0] if alike else None


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def read_text(path: Path) -> str:
    """The file's text, with no byte order mark and with ``\\n`` for every line end."""
    raw = _read_bytes(path)
    encoding = next((name for marks, name in _MARKS if raw.startswith(marks)), "utf-8")
    try:
        text = raw.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        # Legacy encodings cannot be told apart for sure, and a wrong guess changes keywords.
        line = raw.count(b"\n", 0, error.start) + 1
        raise TaskError(
            f"{path}, line {line}: not valid {encoding.upper()}. The file may be cut short, or in "
            "an encoding such as GBK or Windows-1252. Save it as UTF-8."
        ) from None
    if "\0" in text:
        raise TaskError(
            f"{path} holds NUL bytes: it is not text, or is UTF-16 with no byte order mark. "
            "Save it as UTF-8."
        )
    if text.startswith("version https://git-lfs."):
        raise TaskError(f"{path} is a Git LFS pointer, not the file. Run `git lfs pull`.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _read_bytes(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise TaskError(f"{path} is not a regular file. Put a file in its place.")
        if status.st_size > MAX_BYTES:
            raise TaskError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB. Shorten it.")
        return path.read_bytes()
    except OSError as error:
        if isinstance(error, FileNotFoundError) and path.is_symlink():
            raise TaskError(f"{path} is a broken link. Restore its target.") from None
        raise TaskError(f"{path} cannot be read: {error.strerror}.") from None


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        return json.loads(
            text, object_pairs_hook=_mapping, parse_float=_finite, parse_constant=_finite
        )
    except json.JSONDecodeError as error:
        raise TaskError(
            f"{path}, line {error.lineno}: not valid JSON ({error.msg}). JSON needs straight "
            "double quotes, and allows no comments and no comma after the last item."
        ) from None
    except ValueError as error:
        raise TaskError(f"{path}: {error}") from None
    except RecursionError:
        raise TaskError(f"{path} is nested too deeply. Flatten it.") from None


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if mapping.setdefault(key, value) != value:
            raise ValueError(f"the key {key!r} is given twice, with different values. Keep one.")
    return mapping


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number. Replace it with one.")
    return number


def read_yaml(path: Path, *, text_keys: Container[str] = ()) -> Any:
    """Plain JSON types, or None for an empty file. Values of ``text_keys`` stay as written."""
    return parse_yaml(read_text(path), path, text_keys=text_keys)


def parse_yaml(text: str, path: Path, *, text_keys: Container[str] = ()) -> Any:
    from pytest_agentbench.tasks.yaml_values import YamlProblem, parse

    try:
        return parse(text, text_keys)
    except YamlProblem as problem:
        raise TaskError(f"{path}, line {problem.line + 1}: {problem.message}") from None
