"""--bench-repeats=auto: every task once, then again, until the gate's verdict is settled."""

from __future__ import annotations

from collections.abc import Callable

import pytest

from pytest_agentbench.plugin.node_ids import task_folder, variant_of
from pytest_agentbench.trial.bench import Bench


class Rounds:
    """``stops_after`` is asked once for each round, when all of its trials have ended."""

    def __init__(
        self, config: pytest.Config, bench: Bench, stops_after: Callable[[int], bool]
    ) -> None:
        self._config, self._bench, self._stops_after = config, bench, stops_after
        # A resumed run does not go back on a round that it has begun.
        self.current = max((variant.repeat for _, variant in bench.history.kept), default=1)
        self._is_over = False

    def of(self, nodeid: str) -> int:
        """A test that is no trial is in round 0."""
        is_trial = task_folder(nodeid, self._config.rootpath)
        return variant_of(nodeid, self._bench.variants).repeat if is_trial else 0

    def reach(self, number: int) -> bool:
        """Whether that round is to run. No trial of an earlier one may still be running."""
        if number > self.current and not self._is_over:
            self._is_over = self._stops_after(self.current)
            self.current = self.current if self._is_over else number
        return number <= self.current

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        session.items.sort(key=lambda item: self.of(item.nodeid))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool | None:
        """Without workers. With them, scheduling.py keeps to the rounds."""
        return None if self.reach(self.of(item.nodeid)) else True
