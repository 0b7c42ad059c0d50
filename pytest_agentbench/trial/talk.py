"""Writing down what was said and done in a trial: the trajectory, the answer and the turns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

from pytest_agentbench.agents.baselines import Oracle
from pytest_agentbench.core.files import write_json
from pytest_agentbench.models.protocols.json_values import present
from pytest_agentbench.recordings.recording import Recording
from pytest_agentbench.recordings.trajectory import reply_among, trajectory
from pytest_agentbench.results.files import RECORDING, TRAJECTORY
from pytest_agentbench.results.steps import ToolCall, last_reply
from pytest_agentbench.results.turns import StoredTurn
from pytest_agentbench.trial.agent_run import AgentOutcome
from pytest_agentbench.trial.answers import last_answer, write_conversation
from pytest_agentbench.trial.plan import TrialPlan
from pytest_agentbench.trial.prompt import build_prompt


def write_talk(
    plan: TrialPlan, outcome: AgentOutcome, folder: Path, recording: Recording | None
) -> None:
    if plan.variant.model and not recording:
        recording = Recording.open(folder / RECORDING)
    *earlier, last = outcome.turns
    is_solution, stated = isinstance(plan.agent, Oracle), None
    if isinstance(plan.agent, Oracle):
        stated = plan.agent.stated_calls(folder / "logs/agent", len(outcome.turns))

    def document(turns: Sequence[StoredTurn] = ()) -> dict[str, Any]:
        return trajectory(
            recording,
            agent=plan.agent.name,
            version=str(plan.agent.version),
            model=outcome.model.name,
            prompt=build_prompt(plan.task, plan.agent),
            started=outcome.started,
            turn_starts=[one.calls_before for one in outcome.turns],
            stand_in=list(_steps_without_a_model(outcome, turns, stated or {})),
        )

    made = document()
    reply = reply_among(recording, last.calls_before) if recording and earlier else ""
    answer = last_answer(folder, (reply if earlier else last_reply(made["steps"])) or last.answer)
    turns = [
        *(StoredTurn(one.message, one.answer) for one in earlier),
        StoredTurn(last.message, answer),
    ]
    if not (recording and recording.calls) and (earlier or stated):
        made = document(turns)
    if is_solution:
        made["extra"] = {"tool_calls": "unknown" if stated is None else "stated"}
    write_conversation(folder, turns, made["steps"])
    write_json(folder / TRAJECTORY, made)


def _steps_without_a_model(
    outcome: AgentOutcome, turns: Sequence[StoredTurn], stated: Mapping[int, Sequence[ToolCall]]
) -> Iterator[dict[str, Any]]:
    for number, (turn, taken) in enumerate(zip(turns, outcome.turns, strict=False), 1):
        moment = outcome.started + timedelta(seconds=taken.at)
        step = {"timestamp": moment.isoformat(), "source": "agent", "extra": {"turn": number}}
        yield {**step, "source": "user", "message": turn.message}
        for place, call in enumerate(stated.get(number, ())):
            name = f"stated-{number}-{place}"
            made = {"tool_call_id": name, "function_name": call.name, "arguments": call.arguments}
            results = [present(source_call_id=name, content=call.result)]
            yield {**step, "message": "", "tool_calls": [made], "observation": {"results": results}}
        yield {**step, "message": turn.answer, "llm_call_count": 0}
