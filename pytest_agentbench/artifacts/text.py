"""Plain text, Markdown and source code."""

from __future__ import annotations

import re
from pathlib import Path

from pytest_agentbench.artifacts.encoding import decode
from pytest_agentbench.artifacts.reader import Document

_INLINE_MARKUP = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|\[(?P<label>[^\[\]\n]{1,200})\]\([^()\n]{0,500}\)"
    r"|(?<![^\W_])[*_]+|[*_]+(?![^\W_])|\*\*|`+|~~|^ {0,3}>+",
    re.M,
)


def read_text(path: Path) -> Document:
    text, *others = decode(path.read_bytes())
    return Document("text", text, spellings=tuple(others), wrapped=True)


def read_markdown(path: Path) -> Document:
    text, *others = decode(path.read_bytes())
    rendered = _INLINE_MARKUP.sub(lambda found: found["escaped"] or found["label"] or "", text)
    return Document("markdown", text, spellings=(rendered, *others), wrapped=True)


def read_code(path: Path) -> Document:
    text, *others = decode(path.read_bytes())
    # In code, 100,222 is two arguments as often as it is one number.
    return Document("code", text, spellings=tuple(others), fields=f"{text}\n{_spaced(text)}")


def _spaced(text: str) -> str:
    return text.replace(",", ", ")
