"""Finding, by trial and error, the form of a request that an endpoint accepts."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import partial

from pytest_agentbench.gateway.adjusting import changes
from pytest_agentbench.gateway.adjusting.attachments import Attachment, attachments_in, replaced
from pytest_agentbench.gateway.adjusting.changes import RequestChange, names
from pytest_agentbench.gateway.adjusting.hosted_tools import offline
from pytest_agentbench.gateway.adjusting.opaque_fields import OpaqueFields, with_stand_in_signatures
from pytest_agentbench.models.failures import CallFailed
from pytest_agentbench.models.protocols.json_values import Json
from pytest_agentbench.models.protocols.requests import offers_tools
from pytest_agentbench.models.request_settings import (
    effort_of,
    merged,
    with_output_limit,
    with_stated_effort,
    with_stated_limit,
)
from pytest_agentbench.models.spec import OPENAI_CHAT, Model

_MOST_TRIES = 12
# Some endpoints put a request's id into each message.
_REQUEST_ID = re.compile(r"(?=[\w-]{0,40}\d)[\w-]{12,}")
_ABOUT_ONE_FILE = re.compile(
    r"format|mime|media.type|upload|decod|corrupt|animat|dimension|pixel|size", re.IGNORECASE
)
_OFFLINE = RequestChange(
    "went without a provider's own access to the internet, which is off", offline
)

Changes = tuple[RequestChange, ...]


class RequestAdjuster:
    """Applies the changes that the model's table states, and those that this trial has learned.

    ``built_in`` says that we set the agent up ourselves.
    """

    def __init__(self, model: Model, *, built_in: bool = False, internet: bool = True) -> None:
        self.model = model
        self.built_in = built_in
        self.internet = internet
        self.opaque = OpaqueFields(model.protocol)
        self.learned: list[RequestChange] = []
        self.last_accepted: Json = {}
        self.effort: str | None = None
        """The effort of the last request with tools, or of the last one if none had any."""
        self._has_had_tools = False

    def adjusted(self, body: Json, more: Collection[RequestChange]) -> tuple[Json, list[str]]:
        """The request as it is to be sent, and the notes of the changes that it needed."""
        model, notes = self.model, []
        # "models" lists fallbacks at routers, and would let another model answer.
        body = {key: body[key] for key in body if key != "models"} | {"model": model.name}
        body = with_stated_effort(body, model)
        if self.built_in:
            body = with_stated_limit(body, model)
        if model.protocol == OPENAI_CHAT and body.get("stream"):
            body = merged(body, {"stream_options": {"include_usage": True}})
        for change in (*self._stated(), *self.learned, *more, *self._final()):
            before, body = body, change.apply(body)
            if change.note and body != before:
                notes.append(change.note)
        return body, notes

    def _stated(self) -> Iterator[RequestChange]:
        yield RequestChange("", self.opaque.with_signatures)
        if most := self.model.traits.max_output_tokens:
            yield RequestChange("", partial(with_output_limit, most=most))
        if self.model.traits.images is False:
            yield _no_attachments({"picture", "document"})

    def _final(self) -> Iterator[RequestChange]:
        """The changes that come last, so that no other change can undo them."""
        yield RequestChange("", partial(merged, more=self.model.extra_body))
        if not self.internet:
            yield _OFFLINE

    def learn(self, body: Json, needed: Collection[RequestChange]) -> None:
        self.learned += [one for one in needed if one.lasting and one not in self.learned]
        if (has_tools := offers_tools(body)) or not self._has_had_tools:
            self._has_had_tools = has_tools
            self.last_accepted, self.effort = body, effort_of(body, self.model.protocol)


class AdjustedRequest:
    """One call's request. ``body`` is its form for the next attempt."""

    def __init__(self, adjuster: RequestAdjuster, asked: Json, *, translated: bool = False) -> None:
        self._adjuster = adjuster
        self._asked = asked
        self._is_ours = translated or adjuster.built_in
        self._needed: Changes = ()
        self._trying: Changes = ()
        self._tried: set[tuple[str, ...]] = set()
        self._last_message = ""
        self.body, self.notes = adjuster.adjusted(asked, ())

    def adjust(self, refusal: CallFailed) -> bool:
        """Make the next change to try, if any. The last one stays if the refusal has changed."""
        if refusal.kind != "request" and refusal.status != 500 and not refusal.is_about_media:
            return False
        message = _REQUEST_ID.sub("", refusal.message)
        if message != self._last_message:
            self._needed += self._trying
        self._trying, self._last_message = (), message
        self.body, self.notes = self._adjuster.adjusted(self._asked, self._needed)
        for candidate in self._candidates(refusal) if len(self._tried) < _MOST_TRIES else ():
            body, notes = self._adjuster.adjusted(self._asked, self._needed + candidate)
            useful = tuple(one for one in candidate if one.note in notes)
            key = tuple(one.note for one in useful)
            if body != self.body and key not in self._tried:
                self._tried.add(key)
                self._trying, self.body, self.notes = useful, body, notes
                return True
        return False

    def mark_accepted(self) -> None:
        self._adjuster.learn(self.body, self._needed + self._trying)

    def _candidates(self, refusal: CallFailed) -> Iterator[Changes]:
        protocol = self._adjuster.model.protocol
        if refusal.kind == "request":
            yield from zip(changes.output_limit_changes(self.body, protocol, refusal))
        if refusal.is_overlong or refusal.status == 413:
            return
        attachments = self._attachment_changes(refusal)
        if refusal.is_about_media:
            yield from zip(attachments)
        yield (changes.JSON_ARGUMENTS,)
        if refusal.kind != "request":
            return
        optional = changes.optional_settings(self.body, protocol, built_in=self._adjuster.built_in)
        yield from zip(self._for_what_it_names(refusal, optional))
        yield from self._for_any_refusal(optional, attachments)

    def _for_what_it_names(
        self, refusal: CallFailed, optional: list[str]
    ) -> Iterator[RequestChange]:
        adjuster = self._adjuster
        if names(refusal, "thought_signature"):
            yield RequestChange(
                "had a stand-in for an unknown thought signature", with_stand_in_signatures
            )
        yield from changes.reasoning_changes(self.body, adjuster.model.protocol, refusal)
        if names(refusal, "reasoning_content", "reasoning", "thinking"):
            yield RequestChange(
                "had reasoning put back that the endpoint missed", adjuster.opaque.with_reasoning
            )
        yield from changes.named_omissions(self.body, optional, refusal)
        if self._is_ours:
            yield from changes.inner_omissions(refusal)

    def _for_any_refusal(
        self, optional: list[str], attachments: list[RequestChange]
    ) -> Iterator[Changes]:
        """Changes for an endpoint that names no cause, from the least loss to the most."""
        role = changes.DEVELOPER_AS_SYSTEM
        yield (role,)
        yield from ((role, one) for one in attachments)
        ours = [name for name in optional if self._is_ours or name not in self._asked]
        spared = (*changes.REASONING, "stream_options", "response_format")
        for fields in ([name for name in ours if name not in spared], ours):
            settings = changes.omission(self.body, fields)
            yield role, settings
            yield from ((role, settings, one) for one in attachments[-1:])

    def _attachment_changes(self, refusal: CallFailed) -> list[RequestChange]:
        """Changes that leave out new files. A whole kind goes only if the model takes none."""
        present, taken = attachments_in(self.body), attachments_in(self._adjuster.last_accepted)
        new = present - taken
        kinds = {one.kind for one in new} - {one.kind for one in taken}
        if self._adjuster.model.traits.images:
            kinds.discard("picture")
        if kinds and refusal.is_about_media and not _ABOUT_ONE_FILE.search(refusal.message[:400]):
            return [_no_attachments(kinds)]
        return [_not_these(new)] if new else []


def _no_attachments(kinds: Collection[str]) -> RequestChange:
    nouns = " or ".join(sorted(kinds, reverse=True))
    return RequestChange(
        f"had a line of text in place of a {nouns}, since the model takes none",
        partial(replaced, chosen=lambda one: one.kind in kinds, why="this model cannot take it"),
    )


def _not_these(refused: Collection[Attachment]) -> RequestChange:
    nouns = " or ".join(sorted({one.kind for one in refused}, reverse=True))
    return RequestChange(
        f"had a line of text in place of a {nouns} that the endpoint refused",
        partial(replaced, chosen=refused.__contains__, why="this model cannot take it"),
    )
