"""A trial's model traffic as a document in the Agent Trajectory Interchange Format (ATIF)."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from pytest_agentbench.models.protocols.json_values import present
from pytest_agentbench.recordings.conversations import PlacedCall, main_conversations, place_calls
from pytest_agentbench.recordings.messages import Message
from pytest_agentbench.recordings.recording import RecordedCall, Recording
from pytest_agentbench.results.record import Tokens
from pytest_agentbench.results.steps import last_reply

Step = dict[str, Any]


def trajectory(
    recording: Recording | None,
    *,
    agent: str,
    version: str,
    model: str | None,
    prompt: str,
    started: datetime,
    turn_starts: Sequence[int] = (0,),
    stand_in: Sequence[Step] = (),
) -> dict[str, Any]:
    """``turn_starts`` counts the calls before each turn. ``stand_in`` is for an agent with none."""
    calls = recording.calls if recording else ()
    if recording and (entries := place_calls(recording)):
        turns = {id(call): bisect_right(turn_starts, place) for place, call in enumerate(calls)}
        steps = _StepBuilder(entries, started, turns if turn_starts[1:] else {}).steps
    else:
        first = {"timestamp": started.isoformat(), "source": "user", "message": prompt}
        steps = [*stand_in] or [first]
    return {
        "schema_version": "ATIF-v1.8",
        "agent": present(name=agent, version=version, model_name=model),
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        "final_metrics": {**_totals(calls), "total_steps": len(steps)},
    }


def reply_among(recording: Recording, start: int) -> str:
    """The last reply in the main conversation of the calls from ``start`` on."""
    entries = place_calls(replace(recording, calls=recording.calls[start:]))
    return last_reply(_StepBuilder(entries, datetime.now(), {}).steps) if entries else ""


def _metrics(tokens: Tokens | None, cost: float | None) -> dict[str, Any]:
    return present(
        prompt_tokens=tokens and tokens.input,
        completion_tokens=tokens and tokens.output,
        cached_tokens=tokens and tokens.cached,
        cost_usd=cost,
    )


def _totals(calls: tuple[RecordedCall, ...]) -> dict[str, Any]:
    """What no call reported is left out, and so is a cost that is known only in part."""
    usage = [call.tokens for call in calls if call.tokens]
    costs = [call.cost for call in calls if not call.rejected]
    cost = math.fsum(filter(None, costs)) if costs and None not in costs else None
    totals = _metrics(sum(usage, Tokens()) if usage else None, cost)
    return {f"total_{name}": value for name, value in totals.items()}


class _StepBuilder:
    def __init__(
        self, entries: list[PlacedCall], started: datetime, turns: Mapping[int, int]
    ) -> None:
        self._turns = turns
        self.steps: list[Step] = []
        self._started = started
        self._main = main_conversations(entries)
        self._replies: dict[PlacedCall, Step] = {}
        self._systems: dict[int, str] = {}
        for entry in entries:
            for message in self._new_messages(entry):
                if not self._observe(entry, message):
                    source = message.role if message.role in ("system", "user") else "system"
                    step = self._add(entry, source, message.said, -entry.call.seconds)
                    if source != message.role:
                        step["extra"]["role"] = message.role
            self._add_reply(entry)

    def _new_messages(self, entry: PlacedCall) -> list[Message]:
        outline = entry.outline
        changed = self._systems.get(entry.conversation) != outline.system.without_stamps
        self._systems[entry.conversation] = outline.system.without_stamps
        if entry.parent is None and entry.position == 1:
            return outline.messages()
        messages = entry.unseen
        if not outline.depth:
            messages = [one for one in messages if one.role != "system"]
        elif entry.parent and not entry.parent.outline.opening.same(outline.opening):
            # Compaction has put a summary in front of the turns that it kept.
            messages = [Message("user", outline.opening.raw), *messages]
        if entry.waits_for:
            seen = {(one.role, one.text) for one in entry.waits_for.unseen}
            messages = [one for one in messages if (one.role, one.text) not in seen]
        system = [Message("system", outline.system.raw)] if changed and outline.system.raw else []
        return system + messages

    def _observe(self, entry: PlacedCall, message: Message) -> bool:
        """Attach a tool's output to the step that called the tool. The first report stands."""
        if message.role != "tool" or entry.parent is None:
            return False
        step = self._replies[entry.parent]
        results = step.setdefault("observation", {"results": []})["results"]
        # Some agents strip the punctuation from ids.
        ids = [
            call.id for call in entry.parent.reply.calls if _bare(call.id) == _bare(message.answers)
        ]
        result = present(source_call_id=ids[0] if ids else None, content=message.text)
        reports = sum(old.get("source_call_id") in ids for old in results)
        if reports < len(ids) or (not ids and result not in results):
            results.append(result)
        return True

    def _add(self, entry: PlacedCall, source: str, message: str, offset: float = 0.0) -> Step:
        moment = self._started + timedelta(seconds=max(entry.call.at + offset, 0))
        extra = {"conversation": entry.conversation}
        if entry.conversation not in self._main:
            extra["side"] = True
        if self._turns:
            extra["turn"] = self._turns[id(entry.call)]
        self.steps.append(
            {"timestamp": moment.isoformat(), "source": source, "message": message, "extra": extra}
        )
        return self.steps[-1]

    def _add_reply(self, entry: PlacedCall) -> None:
        call, reply = entry.call, entry.reply
        if call.rejected:
            self._add(entry, "system", call.reply)["extra"]["status"] = call.status
            return
        step = self._replies[entry] = self._add(entry, "agent", reply.text)
        step["extra"]["seconds"] = call.seconds
        tool_calls = [
            {"tool_call_id": one.id, "function_name": one.name, "arguments": one.arguments}
            for one in reply.calls
        ]
        metrics = _metrics(call.tokens, call.cost)
        if call.tokens and call.tokens.cache_write:
            metrics["extra"] = {"cache_write_tokens": call.tokens.cache_write}
        step |= present(
            model_name=call.model,
            reasoning_content=reply.reasoning or None,
            tool_calls=tool_calls or None,
            metrics=metrics or None,
        )


def _bare(call_id: str) -> str:
    return "".join(filter(str.isalnum, call_id))
