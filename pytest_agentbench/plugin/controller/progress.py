"""What the terminal shows while trials run, from a thread of its own."""

from __future__ import annotations

import os
import textwrap
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from pytest_agentbench.core.text import counted, first_few, printable, shortened
from pytest_agentbench.results.live import LiveRun, LiveTrial, live_file, mark_alive
from pytest_agentbench.results.run import RunDirectory

_TICK_SECONDS = 0.25
_LONGEST_STREAMED = 1200

Summary = Callable[[Sequence[LiveTrial]], str | None]
"""Gives a line on the run's progress, if one is due."""


class Progress:
    """With ``streams``, each step is printed as it happens."""

    def __init__(self, run: RunDirectory, summary: Summary) -> None:
        self.streams = False
        self._run, self._summary = run, summary
        self._live = LiveRun(run)
        self._lock = threading.Lock()
        self._is_over = threading.Event()
        # While a trial runs, pytest points the usual descriptor at its capture.
        self._terminal = open(os.dup(1), "w", errors="backslashreplace")  # noqa: SIM115
        threading.Thread(target=self._watch, name="agentbench-progress", daemon=True).start()

    def ended(self, trial_path: str) -> None:
        if self.streams:
            self._tick()
        with suppress(OSError):
            live_file(self._run, trial_path).unlink()

    def running(self) -> list[LiveTrial]:
        with self._lock:
            self._print_steps()
            return self._live.trials

    def close(self) -> None:
        self._is_over.set()
        with self._lock, suppress(OSError):
            self._terminal.close()

    def _watch(self) -> None:
        while True:
            mark_alive(self._run)
            if self._is_over.wait(_TICK_SECONDS if self.streams else 4 * _TICK_SECONDS):
                return
            self._tick()

    def _tick(self) -> None:
        if line := self._summary(self.running()):
            with self._lock:
                self._print(f"\nagentbench: {line}")

    def _print_steps(self) -> None:
        for event in self._live.refresh():
            for line in _step_lines(event) if self.streams else ():
                self._print(line)

    def _print(self, text: str) -> None:
        with suppress(OSError, ValueError):
            print(printable(text), file=self._terminal, flush=True)


def running_line(trials: Sequence[LiveTrial]) -> str:
    def shown(trial: LiveTrial) -> str:
        minutes, seconds = divmod(round(time.time() - trial.started), 60)
        steps = f", {counted(len(trial.steps), 'step')}" * bool(trial.steps)
        return f"{trial.name['task']} ({minutes}:{seconds:02}{steps})"

    return f"\n  running: {first_few(list(map(shown, trials)))}" if trials else ""


def _step_lines(event: dict[str, Any]) -> Iterator[str]:
    def block(mark: str, text: str) -> str:
        lines = textwrap.indent(shortened(text.strip(), _LONGEST_STREAMED), " " * 11)
        return f"{mark:>10} {lines.lstrip()}"

    match event:
        case {"trial": _}:
            yield ""
        case {"step": step}:
            calls = (
                f"{one['function_name']}: {one['arguments']['input']}" for one in step["tool_calls"]
            )
            yield block(
                f"{step['t']:.1f} s", "\n".join(filter(None, (step["message"].strip(), *calls)))
            )
        case {"result": text}:
            yield block("output", text)
        case {"strike": {"kind": kind, "target": target}}:
            yield block("fault", f"{kind} struck {target}")
