"""A conversation that a test of the user's own holds with an agent, and checks by itself."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.core.errors import BenchError, ConfigError
from pytest_agentbench.trial.agent_run import AgentSession
from pytest_agentbench.trial.collecting import collect
from pytest_agentbench.trial.opening import open_trial
from pytest_agentbench.trial.plan import TrialPlan
from pytest_agentbench.trial.preparing import prepare
from pytest_agentbench.trial.runner import agent_status, saved_work


class UnscoredConversation:
    """Each message gives a trial in a folder of its own, which later ones leave as it is."""

    def __init__(self, plan: TrialPlan, new_folder: Callable[[], Path], stack: ExitStack) -> None:
        self._plan = plan
        self._new_folder = new_folder
        self._folder = new_folder()
        self._conditions = stack.enter_context(prepare(plan, self._folder))
        self._running = stack.enter_context(ExitStack())
        self._session = AgentSession(plan, self._conditions, self._folder)
        self._running.enter_context(self._session)
        self._has_ended = False

    def send(self, message: str) -> Trial:
        plan, session = self._plan, self._session
        if self._has_ended:
            why = session.ending.reason or session.ending.status
            raise ConfigError(f"the conversation is over ({why}), so bench_run cannot continue it.")
        session.converse(message)
        # An agent that takes only one turn is stopped at once, with all that it left running.
        if not (session.can_go_on and hasattr(plan.agent, "resume")):
            self._has_ended = session.ending.status != "finished" or hasattr(plan.agent, "resume")
            self._running.close()
        recording, outcome, folder = session.recording(), session.outcome(), self._new_folder()
        shutil.copytree(self._folder, folder, dirs_exist_ok=True)
        files = collect(plan, self._conditions, outcome, folder, recording)
        status, reason = agent_status(outcome, files)
        if status == "error":
            raise BenchError(reason)
        return open_trial(plan.bench, plan.task, saved_work(plan, outcome, files))
