"""Which call of a tool meets which fault, and what came of it."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Sequence
from typing import Any

from pytest_agentbench.conditions.event_log import EventLog
from pytest_agentbench.core.seeds import derive
from pytest_agentbench.tasks.tool_faults import DELAY, FIELD_MISSING, TIMEOUT, ToolFault

_MOST_OPEN_CALLS = 10_000
# Up to here a fault is logged even if the agent has filled the log with other calls.
_ALWAYS_LOGGED = 100


class ToolDraws:
    """One tool in one trial. The caller holds a lock."""

    def __init__(self, tool: str, faults: Sequence[ToolFault], seed: int, log: EventLog) -> None:
        self._tool, self._faults, self._seed, self._log = tool, faults, seed, log
        self._calls = 0
        self._spent: Counter[int] = Counter()
        self._met: Counter[str] = Counter()
        # For each kind, the first call whose success is a recovery.
        self._unrecovered: dict[str, int] = {}
        self._open: dict[int, tuple[int | None, bool]] = {}

    def begin(self, probe: bool) -> dict[str, Any]:
        """The order for the next call. A ``probe`` only asks for help or the version."""
        self._calls += 1
        call, index = self._calls, self._select()
        order: dict[str, Any] = {}
        if index is None:
            self._log_untouched(call)
        else:
            self._spent[index] += 1
            self._event("selected", self._faults[index].kind, call)
            order = self._order(self._faults[index], call)
        if "fail" not in order and (order or (self._unrecovered and not probe)):
            if len(self._open) >= _MOST_OPEN_CALLS:
                del self._open[next(iter(self._open))]
            self._open[call] = index, probe
            order["call"] = call
        return order

    def end(self, call: int, status: int, removed: Sequence[str]) -> None:
        if call not in self._open:
            return
        index, probe = self._open.pop(call)
        fault = None if index is None else self._faults[index]
        if index is not None and fault and fault.kind == FIELD_MISSING:
            if really := [name for name in fault.fields if name in removed]:
                self._apply(fault.kind, call, fields=fault.fields, removed_fields=really)
                return
            self._spent[index] -= 1
            self._event("skip", fault.kind, call)
            self._log_untouched(call)
        for kind, first in list(self._unrecovered.items()):
            own_delay = kind == DELAY and call == first
            if status == 0 and call >= first and (own_delay or not probe):
                del self._unrecovered[kind]
                self._event("recovered", kind, call)

    def met(self) -> list[dict[str, Any]]:
        return [
            {
                "layer": "tool",
                "kind": kind,
                "target": self._tool,
                "count": count,
                "recovered": kind not in self._unrecovered,
            }
            for kind, count in self._met.items()
        ]

    def _select(self) -> int | None:
        for index, fault in enumerate(self._faults):
            left = fault.max_injections - self._spent[index]
            if left > 0 and self._draw(self._calls, index) < fault.probability:
                return index
        return None

    def _draw(self, call: int, purpose: int | str) -> float:
        return random.Random(derive(self._seed, self._tool, call, purpose)).random()

    def _order(self, fault: ToolFault, call: int) -> dict[str, Any]:
        if fault.kind == FIELD_MISSING:
            return {"omit": fault.fields, "exit_code": fault.exit_code, "stderr": fault.stderr}
        if fault.kind == DELAY:
            self._apply(fault.kind, call, delay_seconds=fault.delay_seconds)
            return {"wait": fault.delay_seconds}
        if fault.kind == TIMEOUT:
            span = fault.max_timeout_seconds - fault.min_timeout_seconds
            wait = round(fault.min_timeout_seconds + span * self._draw(call, "duration"), 3)
            self._apply(fault.kind, call, timeout_seconds=wait)
            status, message = 124, f"{self._tool}: no answer after {wait:.1f} s"
        else:
            self._apply(fault.kind, call)
            wait, status, message = 0, 1, f"{self._tool}: temporary failure"
        return {
            "wait": wait,
            "fail": status if fault.exit_code is None else fault.exit_code,
            "stderr": message if fault.stderr is None else fault.stderr,
        }

    def _apply(self, kind: str, call: int, **details: Any) -> None:
        self._met[kind] += 1
        self._unrecovered[kind] = call if kind == DELAY else self._calls + 1
        self._log.write(
            routine=self._met[kind] > _ALWAYS_LOGGED,
            tool=self._tool,
            fault_injected=True,
            kind=kind,
            **details,
            call=call,
        )

    def _log_untouched(self, call: int) -> None:
        self._log.write(routine=True, tool=self._tool, fault_injected=False, call=call)

    def _event(self, event: str, kind: str, call: int) -> None:
        self._log.write(routine=True, event=event, kind=kind, tool=self._tool, call=call)
