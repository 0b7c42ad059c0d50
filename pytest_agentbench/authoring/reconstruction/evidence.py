"""Weighing the log, file times and git to tell what each file held at the cut."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_agentbench.authoring.conversation import Event, Ran, Touched
from pytest_agentbench.authoring.reconstruction import shell
from pytest_agentbench.authoring.reconstruction.commit import Commit
from pytest_agentbench.authoring.reconstruction.current_files import CurrentFiles
from pytest_agentbench.authoring.reconstruction.cut import Cut
from pytest_agentbench.authoring.reconstruction.file_times import FileTimes
from pytest_agentbench.authoring.reconstruction.paths import WorkspaceRoots, covers, is_named
from pytest_agentbench.authoring.reconstruction.versions import (
    NoContent,
    Step,
    Version,
    backwards,
    forwards,
)


@dataclass(frozen=True)
class Unproven:
    """``nearest`` is what --keep takes, and ``source`` says where that is from."""

    reason: str
    nearest: bytes | None = None
    source: str = ""


class _Side:
    """The events on one side of the cut."""

    def __init__(self, events: Sequence[Event], roots: WorkspaceRoots) -> None:
        self.touches: dict[str, list[tuple[int, Touched]]] = defaultdict(list)
        self.writers: dict[int, str] = {}
        for place, event in enumerate(events):
            if isinstance(event, Touched) and (path := roots.inside(event.path)):
                self.touches[path].append((place, event))
            elif isinstance(event, Ran) and shell.may_write(event.command):
                self.writers[place] = event.command

    def steps(self, path: str) -> list[Step]:
        steps: dict[int, Step] = dict.fromkeys(self.writers)
        steps.update(self.touches.get(path, ()))
        return [steps[place] for place in sorted(steps)]


class FileEvidence:
    def __init__(
        self, cut: Cut, workspace: Path, present: CurrentFiles, roots: WorkspaceRoots
    ) -> None:
        self._workspace, self._present = workspace, present
        self._earlier, self._later = _Side(cut.earlier, roots), _Side(cut.later, roots)
        self._commit = Commit(workspace, cut.time)
        self._changes = {
            path: touch
            for path, touches in self._later.touches.items()
            for _, touch in touches
            if touch.action != "read"
        }
        self.times = FileTimes(cut, present.files, self._changes)
        commands = self._later.writers.values()
        operands = (one for command in commands for one in shell.moved_or_removed(command))
        self._moved = {path for one in operands if (path := roots.inside(one)) and path != "."}
        self._reverted = any(map(shell.may_revert, commands))
        self._text = "\n".join(
            [*cut.turns, *(said.text for said in cut.history)]
            + [event.command for event in cut.later if isinstance(event, Ran)]
        )

    def paths(self) -> list[str]:
        """Every file that may have been there at the cut."""
        known = {*self._present.files, *self._present.others, *self._commit.blobs}
        known |= {*self._earlier.touches, *self._later.touches}
        gone = {
            one
            for one in self._moved
            if not re.search(r"[*?$]", one) and not any(covers([one], path) for path in known)
        }
        return sorted(
            path
            for path in known | gone
            if path in self._changes or not (self._workspace / path).is_dir()
            if path not in self._present.others
        )

    def is_essential(self, path: str) -> bool:
        # Work that starts by writing a file which nobody mentioned did not depend on it.
        used = path in self._later.touches and not self._written_unread(path)
        return used or covers(self._moved, path) or is_named(path, self._text)

    def _written_unread(self, path: str) -> bool:
        touches = self._later.touches.get(path)
        if not touches or path in self._earlier.touches or path in self._commit.blobs:
            return False
        _, first = touches[0]
        return first.action == "write" and first.existed is None and first.before is None

    def now(self, path: str) -> bytes | None:
        return (self._workspace / path).read_bytes() if path in self._present.files else None

    def at_cut(self, path: str) -> bytes | Unproven | None:
        """None: there was no such file."""
        status, now, moved = (
            self._present.files.get(path),
            self.now(path),
            covers(self._moved, path),
        )
        if status and path not in self._changes and not moved and self.times.predates_cut(status):
            return now
        steps = self._later.steps(path)
        unlogged = status is not None and self.times.shows_unlogged_change(path, status)
        if status and unlogged and path not in self._changes:
            # What was read after that change is no sight of the file at the cut.
            steps = [
                one if one and one.time and one.time.timestamp() < status.st_mtime else None
                for one in steps
            ]
        back = backwards(Version(NoContent.ABSENT if now is None else now, not unlogged), steps)
        forth = forwards(self._earlier.steps(path))
        if back.sure and isinstance(back.content, bytes) and any(steps):
            return back.content
        if back.sure and back.content is NoContent.ABSENT and path in self._changes:
            return None
        if forth.sure:
            return forth.content if isinstance(forth.content, bytes) else None
        if back.sure:
            return back.content if isinstance(back.content, bytes) else None
        return self._corroborated(path, back.content, forth.content, moved)

    def _corroborated(
        self, path: str, back: bytes | NoContent, forth: bytes | NoContent, moved: bool
    ) -> bytes | Unproven | None:
        """Neither side is sure, but a file that is the same on both sides did not change."""
        committed, now = self._commit.read(path), self.now(path)
        earlier = committed if forth is NoContent.UNKNOWN else forth
        if back is NoContent.ABSENT and earlier in (None, NoContent.ABSENT) and not moved:
            return None
        if isinstance(back, bytes) and back == earlier and not (self._reverted or moved):
            return back
        if back is NoContent.ABSENT:
            reason = "a command may have deleted it after the cut"
        elif self._written_unread(path):
            reason = "it was written after the cut, and the log does not say whether it was new"
        elif isinstance(back, NoContent):
            reason = "it was written or deleted after the cut, and the log lacks what it held"
        elif self.times.useless or path in self._changes:
            reason = "a command may have made or changed it after the cut"
        else:
            reason = "it was made or changed after the cut, by a command or outside the log"
        for content, source in (
            (back if back != now or path in self._changes else None, "as the log next shows it"),
            (forth, "as the log last shows it before the cut"),
            (committed, f"from commit {self._commit.name[:10]}"),
            (now, "as it is now"),
        ):
            if isinstance(content, bytes):
                return Unproven(reason, content, source)
        return Unproven(reason)
