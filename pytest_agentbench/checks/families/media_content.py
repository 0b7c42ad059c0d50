"""The check that a picture or a recording holds something."""

from __future__ import annotations

from statistics import StatisticsError, correlation
from typing import TYPE_CHECKING, cast

from pytest_agentbench.artifacts.reader import Media
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import (
    FILE_ALIASES,
    PATH,
    Args,
    CheckType,
    arguments,
    expect,
    list_of,
)
from pytest_agentbench.core.errors import TaskError

if TYPE_CHECKING:
    from pytest_agentbench.artifacts.media.content import MediaContent

_PICTURES = ("png", "jpeg", "gif", "webp", "bmp", "tiff", "ico", "avif")
_LEAST_SEEN, _LEAST_HEARD, _LEAST_LIKENESS = 0.5, 0.1, 0.6


def media_content(trial: Trial, args: Args) -> None:
    name = args["file"]
    found = _content(trial, name)
    has = {"picture": (found.seen or 0) >= _LEAST_SEEN, "sound": (found.heard or 0) >= _LEAST_HEARD}
    main = "sound" if found.seen is None else "picture"
    for part, wanted in ({main: True} | {one: args[one] for one in has if one in args}).items():
        lack = "it is blank" if part == "picture" else "it is silent"
        expect(has[part] or not wanted, f"expected {name} to have a {part}, but {lack}")
        expect(wanted or not has[part], f"expected {name} to have no {part}, but it has one")
    if "like" in args:
        expect(found.thumbnail, f"expected {name} to be a picture")
        _compare(trial, args, found.thumbnail)


def _compare(trial: Trial, args: Args, thumbnail: bytes) -> None:
    from PIL import Image

    from pytest_agentbench.artifacts.media.content import SIDE

    def likeness(other: bytes) -> float:
        try:
            return correlation(list(thumbnail), list(other))
        except StatisticsError:
            return 0

    name, like = args["file"], args["like"]
    named = {one: _content(trial, one).thumbnail for one in (like, *args.get("unlike", ()))}
    if lacking := [one for one, its in named.items() if not its]:
        raise TaskError(f"{lacking[0]} is no picture, so nothing can be compared with it.")
    own = likeness(wanted := named.pop(like))
    expect(own >= _LEAST_LIKENESS, f"expected {name} to look like {like}, but it does not")
    for way in Image.Transpose:
        turned = Image.frombytes("L", (SIDE, SIDE), wanted).transpose(way).tobytes()
        # A picture that is nearly the same both ways may tip either way.
        expect(own > likeness(turned) - 0.02, f"expected {name} not to be turned or mirrored")
    for other, its in named.items():
        expect(own >= likeness(its), f"expected {name} to look like {like}, and not like {other}")


def _content(trial: Trial, name: str) -> MediaContent:
    document = trial.document(name)
    if not isinstance(document, Media) or document.format == "svg":
        raise trial.unreadable(name, f"it is {document.format}, and not pixels or sound")
    reader = "read_picture" if document.format in _PICTURES else "read_recording"
    found = trial.read_with(name, f"pytest_agentbench.artifacts.media.content:{reader}")
    return cast("MediaContent", found)


_FLAG = {"type": "boolean"}
_SCHEMA = {
    **arguments("file", file=PATH, picture=_FLAG, sound=_FLAG, like=PATH, unlike=list_of(PATH)),
    "dependentRequired": {"unlike": ["like"]},
}
TYPES = {"media_content": CheckType(_SCHEMA, media_content, FILE_ALIASES)}
