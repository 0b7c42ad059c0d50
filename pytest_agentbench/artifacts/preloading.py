"""Importing readers while the agent works, when the processor has little else to do."""

from __future__ import annotations

import pkgutil
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress

from pytest_agentbench.artifacts.child_process import ChildError, call_in_shared_child
from pytest_agentbench.artifacts.limits import ChildLimits, ReadLimits
from pytest_agentbench.artifacts.reader import Reader
from pytest_agentbench.artifacts.text.encoding import encoding_of

_AFTER_SECONDS = 2.0  # A shorter trial gains nothing.
_LONGEST_SECONDS = 60


@contextmanager
def readers_preloaded(files: Iterable[str], readers: Mapping[str, Reader]) -> Iterator[None]:
    suffixes = {name.rpartition(".")[2].lower() for name in files}
    needed = [
        reader.read
        for format, reader in readers.items()
        if isinstance(reader.read, str)
        and not reader.inline_bytes
        and suffixes & {format, *reader.suffixes}
    ]
    timer = threading.Timer(_AFTER_SECONDS, _preload, [needed])
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _preload(functions: list[str]) -> None:
    encoding_of(b"text")  # The first call loads chardet's tables.
    if not functions:
        return
    limits = ChildLimits(ReadLimits().memory_mb, _LONGEST_SECONDS, _LONGEST_SECONDS)
    with suppress(ChildError, OSError):  # The read itself will say what is wrong.
        call_in_shared_child(_import_all, functions, limits=limits, keep_child=lambda _: True)


def _import_all(functions: list[str]) -> None:
    for name in functions:
        pkgutil.resolve_name(name)
