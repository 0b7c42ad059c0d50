"""Checks on the words in a document."""

from __future__ import annotations

import posixpath

from pytest_agentbench.checks.keywords import KEYWORDS, Keyword, spell
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import (
    FILE_ALIASES,
    PATH,
    TEXT,
    Args,
    CheckType,
    arguments,
    expect,
)

_EXCERPT = 200


def contain(trial: Trial, args: Args) -> None:
    name, files, doc_type = _sources(trial, args)
    absent = [word for word in _keywords(args) if not _find(trial, files, doc_type, word)]
    if not absent:
        return
    for file in files:
        trial.require_complete(file, doc_type)
    text = "\n".join(trial.document(file, doc_type).text for file in files).strip()
    found = "no text" if not text else repr(text[:_EXCERPT])
    more = f" and {len(text) - _EXCERPT:,} more characters" if len(text) > _EXCERPT else ""
    words = ", ".join(repr(spell(word)) for word in absent)
    raise AssertionError(f"expected {name} to contain {words}, but found {found}{more}")


def not_contain(trial: Trial, args: Args) -> None:
    name, files, doc_type = _sources(trial, args)
    present = [
        f"{spell(word)!r} in {context!r}"
        for word in _keywords(args)
        if (context := _find(trial, files, doc_type, word))
    ]
    expect(not present, f"expected none of the keywords in {name}, but found {', '.join(present)}")
    for file in files:
        trial.require_complete(file, doc_type)


def _keywords(args: Args) -> list[Keyword]:
    return args["keywords"] if isinstance(args["keywords"], list) else [args["keywords"]]


def _find(trial: Trial, files: list[str], doc_type: str | None, word: Keyword) -> str | None:
    return next(filter(None, (trial.find(file, word, doc_type) for file in files)), None)


def _sources(trial: Trial, args: Args) -> tuple[str, list[str], str | None]:
    """What to call the place searched, the files in it, and their doc_type."""
    if "file" in args:
        return args["file"], [args["file"]], args.get("doc_type")
    roots = [args["testbed_dir"]] if "testbed_dir" in args else ["run_outputs", "run_workspace"]
    mailbox = f"emails/{args['username']}".casefold()
    messages = [
        file
        for root in roots
        for file in trial.glob(posixpath.join(root, "emails/*/*"))
        if posixpath.dirname(file).casefold().endswith(f"/{mailbox}")
        and file.lower().endswith(".eml")
    ]
    name = f"emails/{args['username']}"
    expect(messages, f"expected .eml files in {name} under {' or '.join(roots)}, but found none")
    return name, messages, None


_SCHEMA = {
    **arguments("keywords", file=PATH, doc_type=TEXT, keywords=KEYWORDS, username=TEXT),
    "if": {
        "required": ["doc_type", "username"],
        "properties": {"doc_type": {"enum": ["email", "eml"]}},
    },
    "else": {"required": ["file"]},
}
TYPES = {
    "contain": CheckType(_SCHEMA, contain, FILE_ALIASES),
    "not_contain": CheckType(_SCHEMA, not_contain, FILE_ALIASES),
}
