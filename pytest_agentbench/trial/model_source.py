"""Where a trial's model replies come from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile

from pytest_agentbench.models.protocols.json_values import string
from pytest_agentbench.models.spec import Model
from pytest_agentbench.recordings.recording import RecordedCall, Recording


@dataclass(frozen=True)
class ModelSource:
    """A live model, a recording, or a recording that a live model continues.

    ``others`` are the agent's other live models, by the name that it asks for. With ``ignored``, a
    recorded reply is only for the request that it answered, bar what those patterns match.
    """

    live: Model | None = None
    others: Mapping[str, Model] = field(default_factory=dict)
    recording: Recording | None = None
    ignored: tuple[str, ...] | None = None

    @property
    def main(self) -> Model | Recording:
        main = self.live or self.recording
        assert main
        return main

    @property
    def name(self) -> str:
        return self.main.name if isinstance(self.main, Model) else self.main.model

    @property
    def other_names(self) -> Mapping[str, str]:
        """The endpoints' names for the other models, by label."""
        if isinstance(self.main, Recording):
            return self.main.other_models
        return {one.label: one.name for one in self.others.values() if one != self.live}

    def continuing(self, recording: Recording | None, ignored: tuple[str, ...]) -> ModelSource:
        """With as much of the recording as the same models would answer now."""
        recording = recording or Recording(self.name, self.main.protocol, ())

        def is_from_same_model(call: RecordedCall) -> bool:
            model = self.others.get(string(call.request.get("model")), self.live)
            if model is None or model == self.live:
                return call.model is None and recording.model == self.name
            return call.model == model.label and recording.other_models[model.label] == model.name

        calls = tuple(takewhile(is_from_same_model, recording.calls))
        return replace(self, recording=replace(recording, calls=calls), ignored=ignored)
