"""What the log tells of one file at the cut, followed from either end."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum

from pytest_agentbench.authoring.conversation import Touched


class NoContent(Enum):
    ABSENT = "there was no such file"
    UNSEEN = "there was a file, of unknown content"
    UNKNOWN = "nothing is known"


# None stands for something that may have changed any file, such as a shell command.
Step = Touched | None


@dataclass(frozen=True)
class Version:
    """``sure``: no unlogged change can lie between the sight of it and the cut."""

    content: bytes | NoContent
    sure: bool


def forwards(steps: Iterable[Step]) -> Version:
    """From the start of the conversation up to the cut."""
    version = Version(NoContent.UNKNOWN, False)
    for step in steps:
        if step is None:
            version = replace(version, sure=False)
        elif step.action == "delete":
            version = Version(NoContent.ABSENT, True)
        elif step.after is not None:
            version = Version(step.after, True)
        else:
            if step.before is not None:
                version = Version(step.before, True)
            if step.action != "read" or isinstance(version.content, NoContent):
                version = _edited(version, step.replacements)
    return version


def backwards(version: Version, steps: Sequence[Step]) -> Version:
    """From the file as it is now back to the cut."""
    for step in reversed(steps):
        if step is None:
            version = replace(version, sure=False)
        elif step.existed is False:
            version = Version(NoContent.ABSENT, True)
        elif step.before is not None:
            version = Version(step.before, True)
        elif step.action == "write":
            version = Version(NoContent.UNSEEN if step.existed else NoContent.UNKNOWN, False)
        elif step.action != "read" or isinstance(version.content, NoContent):
            if step.after is not None:
                version = Version(step.after, True)
            version = _edited(version, [(new, old) for old, new in reversed(step.replacements)])
    return version


def _edited(version: Version, replacements: Sequence[tuple[str, str]]) -> Version:
    """Only a text that stands exactly once shows where an edit was made."""
    content = version.content
    if isinstance(content, NoContent) or not replacements:
        return Version(NoContent.UNSEEN, False)
    for pair in replacements:
        old, new = (text.encode(errors="replace") for text in pair)
        if not old or not 0 <= content.find(old) == content.rfind(old):
            return Version(NoContent.UNSEEN, False)
        content = content.replace(old, new)
    return Version(content, version.sure)
