"""What the text of a shell command tells about the files that it changed."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator

_READERS = frozenset(
    {"cat", "cd", "cut", "df", "diff", "du", "echo", "grep", "head", "ls", "md5sum", "mkdir", "nl"}
    | {"printf", "pwd", "rg", "sha256sum", "sleep", "stat", "tail", "test", "true", "wc", "which"}
)
_READING_CALL = re.compile(
    r"git (status|log|diff|show|ls-files|blame)\b(?!.*--output)"
    r"|sed -n [\d,$]+p( [^-]\S*)*$"
    r"|find\b(?!.* -(delete|exec|ok|fprint|fls))"
)
_DISCARDED = re.compile(r"[\d&]?>\s*/dev/null\b|\d?>&\d\b")
_PUNCTUATION = "();<>|&\n"


def may_write(command: str) -> bool:
    """False only for commands that are known to change no file."""
    command = _DISCARDED.sub(" ", _unwrapped(command))
    if re.search(r"[>`]|\$\(", command):
        return True
    return any(
        words[0] not in _READERS and not _READING_CALL.match(" ".join(words))
        for words in _calls(command)
    )


def may_revert(command: str) -> bool:
    """Whether it can bring an old version back, which then only looks unchanged."""
    return bool(re.search(r"\bgit\b.*\b(checkout|restore|stash|reset|switch)\b", command))


def moved_or_removed(command: str) -> Iterator[str]:
    """The operands of rm and mv, from the folder in which the command started."""
    folder = ""
    for words in _calls(_DISCARDED.sub(" ", _unwrapped(command))):
        program, *rest = words[1:] if words[0] in ("git", "sudo") and words[1:] else words
        operands = [posixpath.join(folder, word) for word in rest if not word.startswith("-")]
        if program == "cd" and operands:
            folder = operands[0]
        elif program in ("rm", "mv", "unlink"):
            yield from operands


def _unwrapped(command: str) -> str:
    if re.match(r"(\S*/)?(ba|z)?sh -l?c ", command):
        try:
            _, _, script = shlex.split(command)
        except ValueError:
            return command
        return script
    return command


def _calls(command: str) -> list[list[str]]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=_PUNCTUATION)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    calls: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word.strip(_PUNCTUATION):
                calls[-1].append(word)
            else:
                calls.append([])
    except ValueError:
        calls.append([command])
    return [words for words in calls if words]
