"""Giving each worker one trial at a time, the longest first.

A worker starts an item only once it knows the next, so under xdist's own schedulers a trial waits
behind each running one while other workers idle. We send a placeholder as the next item, which
worker/placeholder.py adds to the end of each worker's collection.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import pytest
from xdist.scheduler import LoadScheduling

from pytest_agentbench.plugin import compat
from pytest_agentbench.plugin.controller.rounds import Rounds


class TrialScheduling(LoadScheduling):  # type: ignore[misc]
    """``priority`` is None for a test that is no trial. Those run last, as xdist would run them."""

    collection: list[str] | None
    maxschedchunk: int | None

    def __init__(
        self,
        config: pytest.Config,
        log: object,
        priority: Callable[[str], float | None],
        rounds: Rounds | None = None,
    ) -> None:
        super().__init__(config, log)
        self._priority = priority
        self._rounds = rounds
        self._trials: dict[int, float] = {}

    def add_node_collection(self, node: Any, collection: Sequence[str], *more: object) -> None:
        super().add_node_collection(node, collection, *more)
        if node not in self.node2collection:  # A replacement, which has found other tests.
            node.shutdown()

    def schedule(self) -> None:
        if self.collection is None:
            ids = next(iter(self.node2collection.values()))
            rated = enumerate(map(self._priority, ids))
            self._trials = {index: priority for index, priority in rated if priority is not None}
            if self._trials:
                if not compat.collections_agree(self):
                    return
                self.collection = ids
                self.pending[:] = sorted(range(len(ids)), key=lambda i: -self._trials.get(i, -1))
                if rounds := self._rounds:
                    self.pending.sort(key=lambda i: rounds.of(ids[i]) or math.inf)
                self.maxschedchunk = self.maxschedchunk or len(ids)
        super().schedule()

    def check_schedule(self, node: Any, duration: float = 0) -> None:
        # A replacement is known before it has collected.
        if node.shutting_down or node not in self.node2collection:
            return
        if any(index in self._trials for index in self.node2pending[node]):
            return
        if self._awaits_next_round():
            self._begin_next_round()
        elif self.pending and self.pending[0] in self._trials:
            assert self.collection
            self.node2pending[node].append(trial := self.pending.pop(0))
            with suppress(OSError):  # xdist is about to report that worker as crashed.
                node.send_runtest_some([trial, len(self.collection)])
        else:
            super().check_schedule(node, duration)

    def _awaits_next_round(self) -> bool:
        if not (self._rounds and self.collection and self.pending):
            return False
        return self._rounds.of(self.collection[self.pending[0]]) > self._rounds.current

    def _begin_next_round(self) -> None:
        assert self._rounds and self.collection
        if any(one in self._trials for sent in self.node2pending.values() for one in sent):
            return
        if not self._rounds.reach(self._rounds.of(self.collection[self.pending[0]])):
            self.pending[:] = [one for one in self.pending if one not in self._trials]
        for node in self.nodes:
            self.check_schedule(node)

    def mark_test_complete(self, node: Any, item_index: int, duration: float = 0) -> None:
        if self.collection and item_index < len(self.collection):
            super().mark_test_complete(node, item_index, duration)
