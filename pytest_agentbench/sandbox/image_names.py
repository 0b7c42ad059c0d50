"""The config's [images], applied to an image's name and to a Dockerfile."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

_HUB = "docker.io"
_CONTINUED = re.compile(r"\\[ \t]*\n(?:[ \t]*(?:#.*)?\n)*")
_INSTRUCTION = re.compile(rf"(?:{_CONTINUED.pattern}|.)*\n?")
_HEREDOC = re.compile(r"""(?<![<\w])<<-?(["']?)([A-Za-z_][\w.-]*)\1""")
_FROM = re.compile(r"(?i)\s*FROM\s+(?:--\S+\s+)*(\S+)(?:\s+AS\s+(\S+))?")
_FLAGS = re.compile(r"(?i)\s*(?:COPY|RUN)(?:\s+--\S+)+")
_SOURCE = re.compile(r"(?i)(?:(?<=--from=)|(?<=[=,]from=))[^\s,]+")
_SYNTAX = re.compile(r"(?i)(?:\A|(?<=\n))(#\s*syntax\s*=\s*)(\S+)")
_ARGUMENT = re.compile(r"\$(\w+)|\$\{(\w+)(?::?-([^}]*))?\}")


def renamed(name: str, images: Mapping[str, str]) -> str:
    """A key that ends in * stands for all that start with it, and the longest of those wins."""
    plain, _, digest = name.partition("@")
    whole = {_in_full(key): value for key, value in images.items() if not key.endswith("*")}
    if found := whole.get(_in_full(name)) or whole.get(_in_full(plain)):
        return found
    full = _in_full(plain) + "@" * bool(digest) + digest
    for key in sorted(images, key=len, reverse=True):
        if key.endswith("*") and full.startswith(key[:-1]):
            return images[key].replace("*", full[len(key) - 1 :])
    return name


def _in_full(name: str) -> str:
    first, slash, rest = name.partition("/")
    if not slash or not (first == "localhost" or re.search("[.:]", first)):
        first, rest = _HUB, name
    if first.endswith(_HUB) and "/" not in rest:
        rest = f"library/{rest}"
    return f"{first}/{rest}{'' if ':' in rest else ':latest'}"


@dataclass(frozen=True)
class Recipe:
    """A Dockerfile's ``text``, and the images that it starts or copies from."""

    text: str
    images: tuple[str, ...]


def recipe(dockerfile: str, args: Mapping[str, str], images: Mapping[str, str]) -> Recipe:
    known: dict[str, str] = {}
    stages, used = {"scratch"}, []

    def image(written: str) -> str:
        name = _expanded(written.strip("\"'"), known)
        if not name or name.lower() in stages or name.isdecimal():
            return written
        used.append(renamed(name, images))
        return written if used[-1] == name else used[-1]

    parts, has_begun = [], False
    for text, is_instruction in _pieces(dockerfile):
        line = _CONTINUED.sub("", text) if is_instruction else ""
        if found := _FROM.match(line):
            text = line[: found.start(1)] + image(found[1]) + line[found.end(1) :]
            stages.add((found[2] or "").lower())
            has_begun = True
        elif (found := _FLAGS.match(line)) and _SOURCE.search(found[0]):
            text = _SOURCE.sub(lambda one: image(one[0]), found[0]) + line[found.end() :]
        elif not has_begun and line.upper().split()[:1] == ["ARG"]:
            for name, _, default in (word.partition("=") for word in line.split()[1:]):
                known[name] = args.get(name, _expanded(default.strip("\"'"), known))
        parts.append(text)
    text = _SYNTAX.sub(lambda found: found[1] + renamed(found[2], images), "".join(parts), count=1)
    return Recipe(text, tuple(dict.fromkeys(used)))


def _pieces(dockerfile: str) -> Iterator[tuple[str, bool]]:
    """Each instruction, and between them the comments and here-documents, which hold no image."""
    at = 0
    while at < len(dockerfile):
        comment = re.compile(r"[ \t]*#.*\n?").match(dockerfile, at)
        found = comment or _INSTRUCTION.match(dockerfile, at)
        assert found
        yield found[0], not comment
        at = found.end()
        for _, word in () if comment else _HEREDOC.findall(found[0]):
            if end := re.compile(rf"(?m)^\t*{re.escape(word)}$\n?").search(dockerfile, at):
                yield dockerfile[at : end.end()], False
                at = end.end()


def _expanded(text: str, known: Mapping[str, str]) -> str:
    return _ARGUMENT.sub(lambda found: known.get(found[1] or found[2]) or found[3] or "", text)
