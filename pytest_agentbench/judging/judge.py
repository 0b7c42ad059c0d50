"""The rubric judge."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.artifacts.reader import Reader, Unreadable, Unsupported
from pytest_agentbench.core.errors import ConfigError, describe
from pytest_agentbench.judging.asking import Asker, Rated, Ratings
from pytest_agentbench.judging.cache import AnswerCache
from pytest_agentbench.judging.evidence import NOUNS, Evidence
from pytest_agentbench.judging.fencing import encodable
from pytest_agentbench.judging.gathering import GOLD_ANSWER, EvidenceCollector
from pytest_agentbench.judging.renderings import Renderings
from pytest_agentbench.models.client import JsonClient
from pytest_agentbench.models.meter import Meter
from pytest_agentbench.models.redaction import one_line
from pytest_agentbench.models.spec import Model
from pytest_agentbench.results.files import ANSWER, TrialFiles
from pytest_agentbench.results.record import ArtifactStatus, ArtifactVerdict, CriterionVerdict
from pytest_agentbench.results.scores import artifact_score, median_level
from pytest_agentbench.tasks.model import Criterion, Rubric


class Judge:
    """Thread-safe. Whatever goes wrong with an artifact becomes its verdict's status."""

    def __init__(
        self,
        model: Model,
        readers: Mapping[str, Reader],
        *,
        repeats: int = 1,
        patience: float | None = None,
        most_cost: float | None = None,
    ) -> None:
        if repeats < 1:
            raise ConfigError(f"the judge needs at least 1 repeat, not {repeats}.")
        self.model = model
        self._readers = readers
        self._repeats = repeats
        self._client = JsonClient(model, patience, most_cost)
        self._cache = AnswerCache()
        self._renderings = Renderings()

    def judge(
        self,
        instruction: str,
        rubrics: Sequence[Rubric],
        files: TrialFiles,
        meter: Meter | None = None,
    ) -> list[ArtifactVerdict]:
        """The calls are charged to ``meter``. A verdict from the cache costs nothing."""
        named = [{one.name for one in rubric.references} for rubric in rubrics]
        common = {posixpath.basename(GOLD_ANSWER), *set.intersection(*named or [set()])}
        asker = Asker(
            self.model, self._client, self._cache, self._repeats, meter or Meter(), common
        )
        collector = EvidenceCollector(files, DocumentCache(self._readers), self._renderings)
        verdicts = []
        for rubric in rubrics:
            try:
                verdicts.append(self._judge_artifact(instruction, rubric, files, collector, asker))
            except Exception as error:
                detail = one_line(describe(error), self.model.api_key, 1000)
                verdicts.append(_verdict(rubric, "error", None, detail))
        return verdicts

    def close(self) -> None:
        """Artifacts that are still being judged get the status error at once."""
        self._client.close()

    def _judge_artifact(
        self,
        instruction: str,
        rubric: Rubric,
        files: TrialFiles,
        collector: EvidenceCollector,
        asker: Asker,
    ) -> ArtifactVerdict:
        path = files.find(rubric.output_file)
        if path is None:
            cause = files.why_left_out(rubric.output_file)
            detail = f"it was not collected: {cause}" if cause else "it does not exist"
            return _verdict(rubric, "missing", 0.0, detail)
        if rubric.output_file == f"run_{ANSWER}" and not path.read_bytes().strip():
            return _verdict(rubric, "missing", 0.0, "the agent gave no answer")
        try:
            if not (artifact := collector.artifact(rubric.output_file, path)):
                return _verdict(rubric, "missing", 0.0, "it is a folder with no files")
            beside = (
                *collector.references(rubric.references),
                *collector.earlier_state(rubric.output_file, path, artifact[0]),
                *collector.claim(rubric.output_file),
            )
            evidence = Evidence(artifact, beside)
            if evidence.is_blank:
                detail = f"it has no text to judge, and {'; '.join(Evidence(artifact).notes)}"
                return replace(_verdict(rubric, "error", None, detail), notes=evidence.notes)
            rated = asker.rate(instruction, rubric, evidence)
        except Unreadable as error:
            return _verdict(rubric, "unreadable", 0.0, str(error))
        except Unsupported as error:
            return _verdict(rubric, "unsupported", None, str(error))
        return _scored(rubric, evidence, rated)


def _scored(rubric: Rubric, evidence: Evidence, rated: Rated) -> ArtifactVerdict:
    criteria = [_combine(criterion, rated.rounds) for criterion in rubric.criteria]
    open_ids = [one.id for one in criteria if None in one.levels]
    if open_ids and (cause := _our_fault(evidence, rated)):
        # cannot_assess counts 0, which is for the agent's faults only.
        detail = f"{', '.join(open_ids)} could not be assessed, and {cause}"
        return replace(_verdict(rubric, "error", None, detail), notes=rated.notes)
    verdict = _verdict(rubric, "judged", artifact_score(criteria))
    return replace(verdict, criteria=criteria, notes=rated.notes)


def _our_fault(evidence: Evidence, rated: Rated) -> str | None:
    if any(one.has_gaps for one in evidence.artifact):
        return "our reader missed content"
    if any(one.unrendered for one in evidence.artifact):
        return "it was not rendered"
    for one in evidence.references:
        if (one.unrendered and one.lacks_essence) or (one.has_gaps and not one.digest):
            return f"we could show nothing of the reference {one.name}"
    if rated.withheld:
        nouns = " or ".join(sorted(NOUNS[kind] for kind in rated.withheld))
        return f"the judge took no {nouns}. Name a judge that does"
    return None


def _verdict(
    rubric: Rubric, status: ArtifactStatus, score: float | None, detail: str = ""
) -> ArtifactVerdict:
    return ArtifactVerdict(rubric.id, rubric.output_file, status, score, detail)


def _combine(criterion: Criterion, rounds: Sequence[Ratings]) -> CriterionVerdict:
    ratings = [one[criterion.id] for one in rounds]
    levels = [rating.level for rating in ratings]
    level = median_level(levels)
    nearest = min(ratings, key=lambda rating: abs((rating.level or 0) - level))
    wording = "" if nearest.level is None else criterion.levels.get(str(nearest.level), "")
    found = level, levels, encodable(nearest.evidence)
    return CriterionVerdict(criterion.id, criterion.weight, *found, criterion.description, wording)
