"""What a reader is, what it returns, and whose fault it is when it cannot."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pytest_agentbench.artifacts.mistakes import is_bad_call, no_input_causes
from pytest_agentbench.core.errors import BenchError, describe


class Unreadable(BenchError):
    """The file's fault: it is corrupt, locked, past a limit, or not what its name says."""


class Unsupported(BenchError):
    """No reader knows the file's format."""


class ReaderError(BenchError):
    """Our fault: a reader broke, or could not work something out."""


@dataclass(frozen=True)
class Document:
    """The content of one file."""

    format: str
    text: str
    """All the text that a reader can find, and no markup of ours."""
    outline: str = ""
    """The same content with its structure, for a judge. It defaults to ``text``."""
    spellings: tuple[str, ...] = ()
    """Other true readings of the same content, such as cell values without their formats."""
    fields: str | None = None
    """A data file's values, set apart. Numbers are sought here: 100,222 in a CSV row is two."""
    wrapped: bool = False
    """Whether a line break may be mere wrapping, and so fall inside a word."""
    defect: str | None = None
    """Why the file is not valid in its format, although its text could be read."""
    gaps: tuple[str, ...] = ()
    """Content that we failed to work out. No verdict may rest on its absence."""
    pages: int | None = None
    """How many pages or slides there are, in a format that fixes them."""

    def __post_init__(self) -> None:
        if not self.outline:
            object.__setattr__(self, "outline", self.text)


@dataclass(frozen=True)
class Media(Document):
    """A picture, a sound or a video."""

    size: tuple[float, float] | None = None
    """Width and height in pixels, as displayed."""
    seconds: float | None = None
    """How long it plays, measured by decoding it."""


@dataclass(frozen=True)
class Pdf(Document):
    absent_fonts: tuple[str, ...] = ()
    """Those that it neither embeds nor may expect every viewer to have."""


@dataclass(frozen=True)
class Reader:
    """How to read one format.

    ``read`` takes a path and returns a Document. Given as ``"module:function"`` it runs in a
    child process under the limits, unless the file is smaller than ``inline_bytes``. Given as a
    function, as from a conftest.py, it runs in this process.

    ``suffixes`` are the file extensions and ``doc_type`` values that mean this format, besides
    the name that it is registered under. ``magic`` lists the bytes that its files can start with.
    """

    read: str | Callable[[Path], Document]
    suffixes: tuple[str, ...] = ()
    magic: tuple[bytes, ...] = ()
    inline_bytes: int = 0


@contextmanager
def parsing(what: str, refusal: type[Exception] = Exception) -> Iterator[None]:
    """Blame the file when a library rejects it. Keep our own logic out of the block.

    Give ``refusal`` for a library that rejects every bad file with one class of exception.
    """
    try:
        yield
    except (BenchError, MemoryError, ImportError):
        raise
    except Exception as error:
        if not isinstance(error, refusal) or is_bad_call(error) or no_input_causes(error):
            raise ReaderError(f"its reader failed ({describe(error)})") from error
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise Unreadable(f"it is not a valid {what} ({cause})") from None
