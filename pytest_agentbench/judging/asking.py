"""Getting valid ratings from a model, on as much of the evidence as it takes."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from pytest_agentbench.artifacts.reader import Unsupported
from pytest_agentbench.judging.answer import Rating, answer_schema, read_answer
from pytest_agentbench.judging.cache import CACHE_VARIABLE, AnswerCache, answer_key
from pytest_agentbench.judging.evidence import NOUNS, Evidence
from pytest_agentbench.judging.prompt import Prompt, write_prompt
from pytest_agentbench.judging.retrying import ask_until_usable
from pytest_agentbench.models.client import JsonClient, JsonReply, MediaRefused, TooLong
from pytest_agentbench.models.meter import Meter
from pytest_agentbench.models.spec import ANTHROPIC, Model
from pytest_agentbench.tasks.model import Rubric

_MOST_HALVINGS = 4
_LONGEST_ECHO = 2000
_UNCONSTRAINED = "the judge's endpoint took no JSON schema, so only our own check held it to one"
# A refusal's words do not say reliably which kind is meant, so each is left out in turn.
_OMISSIONS = ((), ("audio",), ("image",), ("audio", "image"))

Ratings = Mapping[str, Rating]


@dataclass(frozen=True)
class Rated:
    """``withheld`` names the kinds of pieces that the model would not take."""

    rounds: list[Ratings]
    notes: list[str]
    withheld: frozenset[str]


class Asker:
    """Asks about one trial's artifacts, and charges the calls to its ``meter``."""

    def __init__(
        self,
        model: Model,
        client: JsonClient,
        cache: AnswerCache,
        repeats: int,
        meter: Meter,
        common: Collection[str] = (),
    ) -> None:
        self._model = model
        self._client = client
        self._cache = cache
        self._repeats = repeats
        self._meter = meter
        self._common = common

    def rate(self, instruction: str, rubric: Rubric, whole: Evidence) -> Rated:
        """Raises Unsupported if the artifact is all of a kind that the model does not take."""
        evidence = whole
        if self._model.protocol == ANTHROPIC:
            evidence = whole.without(["audio"], "Anthropic Messages carries none")
            if evidence.is_blank:
                raise Unsupported(_advice("it is only sound, and Anthropic Messages carries none"))
        refusals: list[MediaRefused] = []
        for kinds in _OMISSIONS:
            # The endpoint's words stay out of the prompt: they may hold an id that never recurs.
            offered = evidence.without(kinds, "the judge's endpoint refused that kind of input")
            if not evidence.kinds.issuperset(kinds) or offered.is_blank:
                continue
            try:
                rounds, notes = self._rate_what_fits(instruction, rubric, offered)
            except MediaRefused as refusal:
                refusals.append(refusal)
            else:
                causes = dict.fromkeys(map(str, refusals))
                return Rated(rounds, [*notes, *causes], whole.kinds - offered.kinds)
        nouns = " and ".join(sorted({NOUNS[one.essence] for one in whole.artifact if one.essence}))
        if not refusals[-1].certain:
            raise refusals[-1]
        raise Unsupported(_advice(f"it is only {nouns}, which the judge refused ({refusals[-1]})"))

    def _rate_what_fits(
        self, instruction: str, rubric: Rubric, evidence: Evidence
    ) -> tuple[list[Ratings], list[str]]:
        ids = [criterion.id for criterion in rubric.criteria]
        halvings = 0
        while True:
            shown = evidence.fitted(halvings)
            prompt = write_prompt(instruction, rubric, shown, self._common)
            notes = shown.notes
            try:
                rounds = [self._rate(prompt, ids, number, notes) for number in range(self._repeats)]
                return rounds, list(dict.fromkeys(notes))
            except TooLong:
                later = range(halvings + 1, _MOST_HALVINGS + 1)
                halvings = next((n for n in later if evidence.fitted(n) != shown), 0)
                if not halvings:
                    raise

    def _rate(self, prompt: Prompt, ids: Sequence[str], repeat: int, notes: list[str]) -> Ratings:
        key = answer_key(self._model, prompt, repeat)
        with self._cache.holding(key):
            if not (reply := self._cache.get(key, ids)):
                reply = self._valid_reply(prompt, ids)
                try:
                    self._cache.put(key, reply)
                except OSError as error:
                    notes.append(
                        f"the verdict could not be cached ({error.strerror}). "
                        f"Set {CACHE_VARIABLE} to a folder that can be written, or to off"
                    )
        if not reply.constrained:
            notes.append(_UNCONSTRAINED)
        return read_answer(reply.text, ids)

    def _valid_reply(self, prompt: Prompt, ids: Sequence[str]) -> JsonReply:
        reply, _ = ask_until_usable(
            self._client,
            self._model,
            prompt.system,
            prompt.user,
            answer_schema(),
            lambda text: read_answer(text, ids),
            longest_echo=_LONGEST_ECHO,
            meter=self._meter,
        )
        return reply


def _advice(cause: str) -> str:
    return f"{cause}. Name a judge that takes such input"
