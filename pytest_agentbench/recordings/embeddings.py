"""Choosing the recorded embeddings for a request."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from pytest_agentbench.core.text import counted
from pytest_agentbench.models.protocols.embeddings import inputs_of
from pytest_agentbench.recordings.exact import RequestComparer
from pytest_agentbench.recordings.matching import Diverged
from pytest_agentbench.recordings.recording import RecordedCall


class EmbeddingsMatcher:
    """Gives out each recorded reply once. With ``exact``, only for the request that it answered."""

    def __init__(self, calls: Iterable[RecordedCall], exact: RequestComparer | None) -> None:
        self._unused = [call for call in calls if call.is_embedding]
        self._exact = exact
        self._change: str | None = None

    @property
    def notes(self) -> list[str]:
        left = f"the replay left {counted(len(self._unused), 'recorded embeddings call')} unused"
        return [*filter(None, [self._change]), *[left] * bool(self._unused)]

    def take(self, request: Mapping[str, Any]) -> RecordedCall:
        comparer = self._exact or RequestComparer()
        call = next((one for one in self._unused if one.request == request), None) or next(
            (one for one in self._unused if not comparer.difference(one.request, request)), None
        )
        if call is None:
            if not self._unused:
                raise Diverged("the recording has no further call for embeddings.")
            fitting = [one for one in self._unused if _shape(one.request) == _shape(request)]
            call = (fitting or self._unused)[0]
            found = comparer.difference(call.request, request)
            difference = f"a call for embeddings differs from the recording in {found}"
            if self._exact or not fitting:
                raise Diverged(difference)
            self._change = self._change or " ".join(difference.split())
        self._unused.remove(call)
        return call


def _shape(request: Mapping[str, Any]) -> tuple[object, ...]:
    return len(inputs_of(request)), request.get("encoding_format"), request.get("dimensions")
