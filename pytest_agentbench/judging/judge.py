"""The rubric judge."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pytest_agentbench.artifacts.library import Library
from pytest_agentbench.artifacts.reader import Reader, Unreadable, Unsupported
from pytest_agentbench.core.errors import ConfigError, ModelError, describe
from pytest_agentbench.judging.answer import Malformed, Rating, answer_schema, read_answer
from pytest_agentbench.judging.evidence import Evidence, Exhibit, read_references
from pytest_agentbench.judging.prompt import Prompt, encodable, write_prompt
from pytest_agentbench.models.client import JsonClient, TooLong
from pytest_agentbench.models.redaction import one_line
from pytest_agentbench.models.sdks import Message
from pytest_agentbench.models.spec import Model
from pytest_agentbench.results.files import TrialFiles
from pytest_agentbench.results.record import ArtifactStatus, ArtifactVerdict, CriterionVerdict
from pytest_agentbench.results.scores import artifact_score, median_level
from pytest_agentbench.tasks.model import Criterion, Rubric

_ANSWER_ATTEMPTS = 3
_MOST_HALVINGS = 4
_LONGEST_ECHO = 2000
_UNCONSTRAINED = "the judge's endpoint took no JSON schema, so only our own check held it to one"

Ratings = Mapping[str, Rating]


class Judge:
    """Thread-safe. Whatever goes wrong with an artifact becomes its verdict's status."""

    def __init__(
        self,
        model: Model,
        readers: Mapping[str, Reader],
        *,
        repeats: int = 1,
        patience: float | None = None,
    ) -> None:
        if repeats < 1:
            raise ConfigError(f"the judge needs at least 1 repeat, not {repeats}.")
        self.model = model
        self._readers = readers
        self._repeats = repeats
        self._client = JsonClient(model, patience)

    def judge(
        self, instruction: str, rubrics: Sequence[Rubric], files: TrialFiles
    ) -> list[ArtifactVerdict]:
        library = Library(self._readers)
        verdicts = []
        for rubric in rubrics:
            try:
                verdicts.append(self._judge_artifact(instruction, rubric, files, library))
            except Exception as error:
                detail = one_line(describe(error), self.model.api_key, 1000)
                verdicts.append(_verdict(rubric, "error", None, detail))
        return verdicts

    def close(self) -> None:
        """Artifacts that are still being judged get the status error at once."""
        self._client.close()

    def _judge_artifact(
        self, instruction: str, rubric: Rubric, files: TrialFiles, library: Library
    ) -> ArtifactVerdict:
        path = files.find(rubric.output_file)
        if path is None:
            cause = files.why_left_out(rubric.output_file)
            detail = f"it was not collected: {cause}" if cause else "it does not exist"
            return _verdict(rubric, "missing", 0.0, detail)
        try:
            document = library.read(path)
        except Unreadable as error:
            return _verdict(rubric, "unreadable", 0.0, str(error))
        except Unsupported as error:
            return _verdict(rubric, "unsupported", None, str(error))
        evidence = Evidence(
            Exhibit.of(rubric.output_file, document),
            read_references(rubric.references, files, library),
        )
        rounds, notes = self._rate_what_fits(instruction, rubric, evidence)
        criteria = [_combine(criterion, rounds) for criterion in rubric.criteria]
        if document.gaps and (open_ids := [one.id for one in criteria if None in one.levels]):
            # cannot_assess counts 0, and here the cause may be our reader.
            detail = f"{', '.join(open_ids)} could not be assessed, and our reader missed content"
            return replace(_verdict(rubric, "error", None, detail), notes=notes)
        verdict = _verdict(rubric, "judged", artifact_score(criteria))
        return replace(verdict, criteria=criteria, notes=notes)

    def _rate_what_fits(
        self, instruction: str, rubric: Rubric, evidence: Evidence
    ) -> tuple[list[Ratings], list[str]]:
        ids = [criterion.id for criterion in rubric.criteria]
        halvings = 0
        while True:
            shown = evidence.fitted(halvings)
            prompt = write_prompt(instruction, rubric, shown)
            notes = shown.notes
            try:
                return [self._rate(prompt, ids, notes) for _ in range(self._repeats)], notes
            except TooLong:
                later = range(halvings + 1, _MOST_HALVINGS + 1)
                halvings = next((n for n in later if evidence.fitted(n) != shown), 0)
                if not halvings:
                    raise

    def _rate(self, prompt: Prompt, ids: Sequence[str], notes: list[str]) -> Ratings:
        messages = [Message(role="user", content=prompt.user)]
        for _ in range(_ANSWER_ATTEMPTS):
            reply = self._client.ask(prompt.system, messages, answer_schema(ids))
            if not reply.constrained and _UNCONSTRAINED not in notes:
                notes.append(_UNCONSTRAINED)
            try:
                return read_answer(reply.text, ids)
            except Malformed as error:
                problem = encodable(str(error))[:_LONGEST_ECHO]
            echo = encodable(reply.text[:_LONGEST_ECHO]).strip() or "(nothing)"
            correction = f"That answer is not usable: {problem}. Give the whole JSON object again."
            messages += [
                Message(role="assistant", content=echo),
                Message(role="user", content=correction),
            ]
        raise ModelError(
            f"model {self.model.label} gave no usable answer in {_ANSWER_ATTEMPTS} attempts. "
            f"The last one failed because {problem}: {one_line(echo, self.model.api_key, 120)}"
        )


def _verdict(
    rubric: Rubric, status: ArtifactStatus, score: float | None, detail: str = ""
) -> ArtifactVerdict:
    return ArtifactVerdict(rubric.id, rubric.output_file, status, score, detail)


def _combine(criterion: Criterion, rounds: Sequence[Ratings]) -> CriterionVerdict:
    ratings = [one[criterion.id] for one in rounds]
    levels = [rating.level for rating in ratings]
    level = median_level(levels)
    nearest = min(ratings, key=lambda rating: abs((rating.level or 0) - level))
    return CriterionVerdict(
        criterion.id, criterion.weight, level, levels, encodable(nearest.evidence)
    )
