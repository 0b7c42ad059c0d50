"""Names that people give to stray files. None suggests that it is the one to use."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from random import Random

_ENGLISH = {
    "backup": ("_backup", "_bak", "_autosave"),
    "older_version": ("_old", "_early_draft", "_superseded", "_previous"),
    "duplicated_text": (" - Copy", " copy", "_pasted"),
    "conflicting_values": (" (conflicted copy)", "_unchecked", "_scratch", "_what_if"),
    "corrupted": ("_recovered", "_partial", "_incomplete"),
}
_CHINESE = {
    "backup": ("_备份", "（备份）", "_自动保存"),
    "older_version": ("_旧版", "_初稿", "（作废）", "_历史版本"),
    "duplicated_text": (" - 副本", "_副本", "_复件"),
    "conflicting_values": ("（冲突副本）", "_未核对", "_试算", "_草稿"),
    "corrupted": ("_恢复", "_未传完", "_残缺"),
}
# Compilers, test runners and configuration loaders pick files up by their suffix.
_ENDINGS = {
    "backup": (".bak", ".backup"),
    "older_version": (".old", ".orig"),
    "duplicated_text": (".copy", ".dup"),
    "conflicting_values": (".mine", ".scratch"),
    "corrupted": (".part", ".recovered"),
}
_CODE = re.compile(
    r"|\.(pyi?|[cm]?[jt]sx?|vue|go|rs|java|kt|scala|swift|c|cc|cpp|h|hpp|cs|rb|php|lua|r|sh|sql"
    r"|s?css|toml|ya?ml|ini|cfg|conf|lock|tf|gradle|mod|sum|gz|bz2|xz)"
)
_HAN = re.compile(r"[\u4e00-\u9fff]")
_KANA = re.compile(r"[\u3040-\u30ff]")
_STEM_BYTES = 200


def is_chinese(name: str, instruction: str) -> bool:
    """A name without words, such as 0626.pdf, goes by the instruction."""
    stem = PurePosixPath(name).stem
    text = stem if _HAN.search(stem) or re.search("[A-Za-z]{3}", stem) else instruction
    return bool(_HAN.search(text)) and not _KANA.search(text)


def names_for(name: str, kind: str, chinese: bool, rng: Random) -> Iterator[str]:
    path = PurePosixPath(name)
    if _CODE.fullmatch(path.suffix.lower()) or len(path.suffix) > 10:
        return numbered(name, _shuffled(_ENDINGS[kind], rng), "")
    marks = _shuffled((_CHINESE if chinese else _ENGLISH)[kind], rng)
    return numbered(path.stem, marks, path.suffix)


def numbered(stem: str, marks: list[str], suffix: str) -> Iterator[str]:
    while len(stem.encode("utf-8", "surrogateescape")) > _STEM_BYTES:
        stem = stem[:-1]
    for number in ("", *range(2, 40)):
        for mark in marks:
            yield f"{stem}{mark}{number}{suffix}"


def _shuffled(marks: tuple[str, ...], rng: Random) -> list[str]:
    return rng.sample(marks, len(marks))
