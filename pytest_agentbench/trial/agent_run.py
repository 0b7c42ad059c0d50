"""A trial's second phase: the agent takes its turns, under faults, until it ends or is stopped."""

from __future__ import annotations

import time
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from pytest_agentbench.agents.baselines import Noop
from pytest_agentbench.agents.cli import Cli
from pytest_agentbench.agents.react import React
from pytest_agentbench.agents.tuned import TunedCli
from pytest_agentbench.conditions.last_faults import last_faults
from pytest_agentbench.core import loop
from pytest_agentbench.core.errors import BenchError, ConfigError, ModelError, SandboxError
from pytest_agentbench.core.protocols import Endpoint, Job, Stopped
from pytest_agentbench.models.meter import Budget
from pytest_agentbench.recordings.recording import Recording
from pytest_agentbench.recordings.trajectory import reply_among
from pytest_agentbench.results.files import RECORDING, USER_RECORDING
from pytest_agentbench.tasks.model import UserMessage
from pytest_agentbench.trial.agent_log import AgentLog
from pytest_agentbench.trial.answers import LONGEST_IN_A_TURN, OWN_ANSWER
from pytest_agentbench.trial.endings import Ending, audited, ending_of, in_hindsight
from pytest_agentbench.trial.live_feed import LiveFeed
from pytest_agentbench.trial.model_connection import ModelConnection, ModelUse
from pytest_agentbench.trial.plan import TrialPlan
from pytest_agentbench.trial.preparing import Conditions
from pytest_agentbench.trial.prompt import build_prompt, preamble
from pytest_agentbench.trial.redaction import Redactor
from pytest_agentbench.trial.steps import take_steps
from pytest_agentbench.trial.users import Respondent, ScriptedUser, SimulatedUser

_POLL_SECONDS = 0.05
_SECONDS_TO_LET_GO = 600
_SET_UP_BY_US = (Cli, React, TunedCli)


@dataclass(frozen=True)
class TakenTurn:
    """It began ``at`` on the faults' clock, after ``calls_before`` model calls.

    ``answer`` is what the agent printed, until the next turn needs the real one.
    """

    message: str
    at: float
    calls_before: int
    answer: str = ""


@dataclass(frozen=True)
class AgentOutcome:
    """How the agent's work ended, how long it took, and what it used and met on the way."""

    ending: Ending
    started: datetime
    seconds: float
    turns: list[TakenTurn]
    model: ModelUse
    user: ModelUse | None
    faults_met: list[dict[str, Any]]
    log_tail: str | None
    last_faults: list[str]


def run_agent(
    plan: TrialPlan, conditions: Conditions, folder: Path, feed: LiveFeed | None = None
) -> AgentOutcome:
    """When this returns, no process of the agent's or of a service's is left."""
    with AgentSession(plan, conditions, folder, feed) as session:
        if plan.task.steps:
            take_steps(session, plan, conditions, folder)
        else:
            session.converse(plan.task.instruction)
    return session.outcome()


class AgentSession:
    """An agent in its sandbox, with its model, its log and its user. Leaving stops it."""

    def __init__(
        self, plan: TrialPlan, conditions: Conditions, folder: Path, feed: LiveFeed | None = None
    ) -> None:
        self._feed = feed
        self.ending = Ending("finished")
        self._plan = plan
        self._conditions = conditions
        self._folder = folder
        self._redact = Redactor(plan.secrets).text
        self._turns: list[TakenTurn] = []
        self._prompts: list[str] = []
        self._seconds = self._ended = 0.0
        self._limit = plan.limits.seconds
        self._setback: Ending | None = None
        self._work: Future[int] = Future()
        self._model: ModelConnection | None = None
        self._endpoint: Endpoint | None = None
        self._user_model: ModelConnection | None = None

    def __enter__(self) -> Self:
        plan, folder = self._plan, self._folder
        source = plan.bench.source(plan.task.name, plan.name.variant, plan.agent)
        # In a task's own image, only a tool that is to meet a fault gets a wrapper.
        hidden = ["*"] if plan.task.container else plan.task.missing_tools
        seeds, version = self._conditions.seeds, plan.bench.settings.conditions
        faults = plan.faults.in_force(plan.sandbox, seeds, folder / "logs", hidden, version)
        with ExitStack() as stack:
            self._clock, self._met = stack.enter_context(faults)
            self._log = stack.enter_context(closing(AgentLog(folder / "logs/agent.log")))
            self._user = self._choose_user(stack)
            if source:
                self._model = ModelConnection(
                    source, plan.budget, self._clock, plan.sandbox, internet=plan.has_internet
                )
                if self._feed:
                    self._model.on_exchange = self._feed.add
                built_in = isinstance(plan.agent, _SET_UP_BY_US)
                opened = self._model.open(folder / RECORDING, self._redact, built_in=built_in)
                self._endpoint = stack.enter_context(opened)
            if self._model or self._user_model:
                self._clock.restart()  # Starting a gateway must not use up the first fault.
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: Any) -> None:
        try:
            if exception[0] is None:
                self._stop()
        finally:
            self._stack.__exit__(*exception)
        self.ending = in_hindsight(self.ending, self._model, self._plan.sandbox)

    def converse(self, text: str) -> None:
        """Send a message, and then whatever the task's user has to say, while the agent answers."""
        message: UserMessage | None = UserMessage(text.strip())
        while message:
            self._take_turn(message)
            if not self._user or self.ending.status != "finished":
                return
            message = self._ask_user(self._user)

    def start_over(self, text: str, seconds: float) -> None:
        """Give the agent a turn with its own time limit, in a new conversation."""
        if self.ending.status != "finished":
            self._setback = self._setback or self.ending
        self._prompts.clear()
        self._limit = self._seconds + seconds
        self._take_turn(UserMessage(text))

    @property
    def can_start_over(self) -> bool:
        """It can after a crash or a time-out too, once its last turn has let go."""
        is_allowed = self.ending.status in ("finished", "agent_failed", "timeout")
        is_last = len(self._turns) >= len(self._plan.task.steps)
        return is_allowed and not is_last and bool(wait([self._work], _SECONDS_TO_LET_GO).done)

    def without_faults(self) -> AbstractContextManager[None]:
        return self._clock.lifted()

    @property
    def can_go_on(self) -> bool:
        """After a failed model call, only closing the session tells whose fault that was."""
        is_in_trouble = self._model and self._model.is_in_trouble
        return self.ending.status == "finished" and not is_in_trouble

    def recording(self) -> Recording | None:
        return self._model.recording() if self._model else None

    def outcome(self) -> AgentOutcome:
        plan, ending, model, user = self._plan, self.ending, self._model, self._user_model
        if self._user and self._user.note:
            ending = replace(ending, notes=(*ending.notes, self._user.note))
        told = getattr(plan.agent, "told", None)
        has_crashed = ending.status in ("agent_failed", "timeout")
        return AgentOutcome(
            ending,
            self._clock.started,
            round(self._seconds, 3),
            list(self._turns),
            model.use(told, plan.variant.model or "") if model else ModelUse(),
            user.use(None, plan.bench.user_label or "") if user else None,
            self._met,
            log_tail=self._log.last_lines or None if has_crashed else None,
            last_faults=last_faults(self._folder / "logs", self._ended) if has_crashed else [],
        )

    def _choose_user(self, stack: ExitStack) -> Respondent | None:
        plan = self._plan
        if not (user := plan.task.user):
            return None
        _require_turns(plan)
        if user.turns:
            return ScriptedUser(user.turns)
        if isinstance(plan.agent, Noop):  # A script cannot talk, so it needs no model to talk to.
            everything = UserMessage("\n".join(user.knows) or "Go on.")
            return ScriptedUser([everything] * (plan.agent.turns_taken(plan.task) - 1))
        source = plan.bench.user_source(plan.task.name, plan.name.variant)
        self._user_model = ModelConnection(source, Budget(), self._clock, None, internet=False)
        opened = self._user_model.open(self._folder / USER_RECORDING, self._redact, built_in=True)
        return SimulatedUser(user, plan.task.instruction, stack.enter_context(opened))

    def _ask_user(self, user: Respondent) -> UserMessage | None:
        try:
            return user.reply(self._answer())
        except ModelError as error:
            known = self._user_model.stop_reason if self._user_model else None
            status, reason = known or ("error", str(error))
            self.ending = Ending(status, f"the simulated user could not answer: {reason}")
            return None

    def _answer(self) -> str:
        """Of the turn that has just ended."""
        with suppress(SandboxError):
            return self._plan.sandbox.read(OWN_ANSWER)[:LONGEST_IN_A_TURN].decode(errors="replace")
        turn, recording = self._turns[-1], self.recording()
        return (recording and reply_among(recording, turn.calls_before)) or turn.answer

    def _take_turn(self, message: UserMessage) -> None:
        plan, model, is_first = self._plan, self._model, not self._prompts
        if not is_first:
            _require_turns(plan)
        if self._turns:
            self._turns[-1] = replace(self._turns[-1], answer=self._answer())
            try:
                _hand_over(plan, message)
            except (SandboxError, Stopped) as error:
                # It may have put something in a file's way. A lost sandbox is found on stopping.
                self.ending = Ending("agent_failed", f"its next turn could not begin: {error}")
                return
        self._clock.resume()
        answers = [one.answer for one in self._turns[len(self._turns) - len(self._prompts) :]]
        first = replace(plan.task, instruction=message.text)
        job = Job(
            build_prompt(first, plan.agent) if is_first else f"{message.text}\n",
            first if is_first else plan.task,
            self._endpoint,
            self._log,
            preamble(plan.task, plan.agent),
            mcp=self._conditions.services.mcp,
            turn=len(self._turns) + 1,
            earlier=tuple(zip(self._prompts, answers, strict=True)),
            workdir=getattr(plan.sandbox, "workdir", Job.workdir),
            home=getattr(plan.sandbox, "home", Job.home),
        )
        self._prompts.append(job.prompt)
        self._conditions.services.begin_turn(job.turn)
        began = self._clock.time_of(time.monotonic()), model.exchanges if model else 0
        self.ending = self._run(job)
        self._ended = self._clock.logs[0].elapsed
        self._clock.pause()
        printed = self._log.take_printed()
        # A CLI prints events, with the output of its tools in them.
        answer = "" if isinstance(plan.agent, _SET_UP_BY_US) else printed
        self._turns.append(TakenTurn(message.text, *began, answer))

    def _run(self, job: Job) -> Ending:
        """In a thread, so that the limits hold even for an agent that hangs on the host."""
        plan, model = self._plan, self._model
        method = getattr(plan.agent, "resume" if job.earlier else "run")
        limit = self._limit - self._seconds if plan.task.steps else self._limit
        zero = time.monotonic() - self._seconds - self._waited
        work = self._work = loop.in_thread(lambda: method(plan.sandbox, job), "agentbench-agent")
        try:
            while True:
                wait([work], timeout=_POLL_SECONDS)
                self._seconds = max(time.monotonic() - zero - self._waited, 0)
                self._publish(at_once=False)
                if failure := self._conditions.services.failure:
                    return Ending("error", failure)
                if model and model.stop_reason:
                    return Ending(*model.stop_reason)
                if work.done():
                    return ending_of(plan.agent, work, self._log, self._redact)
                if self._seconds >= self._limit:
                    return Ending("timeout", f"stopped at the time limit of {limit:g} s")
        finally:
            job.over.set()
            self._publish(at_once=True)

    def _publish(self, *, at_once: bool) -> None:
        if self._feed:
            self._feed.publish(self._model.meter if self._model else None, at_once=at_once)

    @property
    def _waited(self) -> float:
        return self._model.waited_seconds if self._model else 0.0

    def _stop(self) -> None:
        """Kill what still runs, and see whether a limit of the sandbox was the real cause."""
        sandbox = self._plan.sandbox
        if self._setback and self.ending.status == "finished":
            self.ending = self._setback
        try:
            sandbox.stop()
            audit = sandbox.audit(thorough=self.ending.status == "agent_failed")
            self.ending = audited(self.ending, audit, self._plan.limits)
            if failure := self._conditions.services.stop():
                self.ending = replace(self.ending, status="error", reason=failure)
        except BenchError as error:
            self.ending = Ending("error", str(error))
        wait([self._work], timeout=0.5)  # For the last of its output.


def _require_turns(plan: TrialPlan) -> None:
    if not hasattr(plan.agent, "resume"):
        raise ConfigError(
            f"agent {plan.agent.name!r} cannot take a second turn, which this conversation needs. "
            "Give its class a method resume(sandbox, job), which gets each later message."
        )


def _hand_over(plan: TrialPlan, message: UserMessage) -> None:
    """Clear the last turn's answer, and add the files that come with this one."""
    sandbox = plan.sandbox
    sandbox.run(["/bin/rm", "-rf", OWN_ANSWER], cwd="/")
    for target, source in message.files:
        if source.is_dir():
            sandbox.upload(source, f"/workspace/{target}")
        else:
            sandbox.write(f"/workspace/{target}", source.read_bytes())
