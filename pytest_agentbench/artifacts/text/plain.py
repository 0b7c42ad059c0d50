"""Plain text, Markdown and source code, and RTF."""

from __future__ import annotations

import re
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

from pytest_agentbench.artifacts.reader import Document, parsing
from pytest_agentbench.artifacts.text import raised
from pytest_agentbench.artifacts.text.encoding import decode

_INLINE_MARKUP = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|\[(?P<label>[^\[\]\n]{1,200})\]\([^()\n]{0,500}\)"
    r"|(?<![^\W_])[*_]+|[*_]+(?![^\W_])|\*\*|`+|~~|^ {0,3}>+",
    re.M,
)
_RAISED = re.compile(r"(\\(super|sub)\b(?>(?:\s*\\[a-z]+-?\d*+)*)\s*)(\d+)")
_CHINESE = "\u2e80-\u9fff\uff00-\uffef\U00020000-\U0003ffff"
_GAP = re.compile(f" (?=[{_CHINESE}])|(?<=[{_CHINESE}]) ")


def read_text(path: Path) -> Document:
    return Document("text", decode(path.read_bytes()), wrapped=True)


def read_markdown(path: Path) -> Document:
    text = decode(path.read_bytes())
    rendered = _INLINE_MARKUP.sub(lambda found: found["escaped"] or found["label"] or "", text)
    return Document("markdown", text, spellings=(rendered,), wrapped=True)


def read_code(path: Path) -> Document:
    text = decode(path.read_bytes())
    return Document("code", text, fields=commas_both_ways(text))


def read_python(path: Path) -> Document:
    document = read_code(path)
    try:
        compile(document.text, "source", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        cause = str(error) or "it is nested too deeply"
        return replace(document, defect=f"it is not valid Python {version} ({cause})")
    return document


def read_toml(path: Path) -> Document:
    document = read_code(path)
    try:
        tomllib.loads(document.text)
    except (ValueError, RecursionError) as error:
        return replace(document, defect=f"it is not valid TOML ({error})")
    return document


def read_rtf(path: Path) -> Document:
    from striprtf.striprtf import rtf_to_text

    source = decode(path.read_bytes())
    with parsing("RTF file"):
        text = rtf_to_text(_RAISED.sub(_marked_in_rtf, source), errors="replace")  # type: ignore[no-untyped-call]
    # RTF writes a character beyond 16 bits as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = raised.settled(text)
    bare = re.sub(r"\\.", "", source, flags=re.S)
    cut = bare.count("{") > bare.count("}")
    return Document("rtf", text, defect="it is not valid RTF (it is cut off)" if cut else None)


def _marked_in_rtf(found: re.Match[str]) -> str:
    start, end = (f"{{\\uc0\\u{ord(one)} }}" for one in (raised.WAYS[found[2]], raised.END))
    return found[1] + start + found[3] + end


def commas_both_ways(text: str) -> str:
    """In code, 100,222 is two arguments as often as it is one number."""
    return f"{text}\n{text.replace(',', ', ')}"


def without_gaps(text: str) -> str:
    """Typesetting sets Chinese a little apart from Latin, which a PDF's text shows as a space."""
    return text if text.isascii() else _GAP.sub("", text)
