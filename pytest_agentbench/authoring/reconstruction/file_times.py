"""What file times tell about the cut."""

from __future__ import annotations

import os
from collections.abc import Mapping

from pytest_agentbench.authoring.conversation import Event
from pytest_agentbench.authoring.reconstruction.cut import Cut

_SLACK = 2.0  # Seconds from a tool call's entry in the log to its effect.


class FileTimes:
    """``changes`` has the last logged change after the cut for each file that has one."""

    def __init__(
        self, cut: Cut, files: Mapping[str, os.stat_result], changes: Mapping[str, Event]
    ) -> None:
        self._changes = changes
        self._times = [event.time.timestamp() for event in cut.later if event.time]
        self.useless: str | None = None
        if cut.time is None:
            self.useless = "the log has no time for the request"
        elif files and all(one.st_mtime > max(self._times) for one in files.values()):
            self.useless = "every file is newer than the conversation, as in a copy"
        elif any(
            files[path].st_mtime < self._times[0] - _SLACK for path in changes if path in files
        ):
            self.useless = "a file that was changed after the cut has a time before it"

    def predates_cut(self, status: os.stat_result) -> bool:
        if self.useless:
            return False
        # Moving and unpacking keep the modification time, but not the inode's.
        cut, end = self._times[0], max(self._times)
        return status.st_mtime < cut and not cut <= status.st_ctime <= end

    def shows_unlogged_change(self, path: str, status: os.stat_result) -> bool:
        if self.useless:
            return False
        if path not in self._changes:
            return not self.predates_cut(status)
        logged = self._changes[path].time
        if logged is None:
            return True
        following = (time for time in self._times if time > logged.timestamp())
        return status.st_mtime > min(following, default=logged.timestamp()) + _SLACK
