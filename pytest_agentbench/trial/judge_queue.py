"""Judging in the background while other trials run."""

from __future__ import annotations

import json
import posixpath
import queue
import re
import threading
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path

import msgspec

from pytest_agentbench.artifacts.rendering.render import IMAGES, SOUNDS, VIDEOS
from pytest_agentbench.core.errors import TaskError, describe
from pytest_agentbench.core.protocols import Progress
from pytest_agentbench.judging.judge import Judge
from pytest_agentbench.models.meter import Meter
from pytest_agentbench.models.prices import price_of
from pytest_agentbench.results.files import TrialFiles, task_path
from pytest_agentbench.results.record import ArtifactVerdict, TrialRecord
from pytest_agentbench.results.scores import with_verdicts
from pytest_agentbench.results.spending import add_spending
from pytest_agentbench.results.turns import read_turns, transcript
from pytest_agentbench.results.versions import version_of
from pytest_agentbench.tasks.digest import Snapshot
from pytest_agentbench.tasks.model import Rubric, Task
from pytest_agentbench.trial.edits import TaskChanged, undisturbed

_AT_ONCE = 4
_QUIET_SECONDS = 5
_NEED_THEIR_FILE = (
    "file_exist",
    "file_exists",
    "file_format_valid",
    "media_content",
    "media_duration",
    "media_size",
)
_MEDIA = re.compile(rf"(?i)run_(outputs|workspace)/.*\.({'|'.join(IMAGES | SOUNDS | VIDEOS)}|jpg)")


@dataclass(frozen=True)
class JudgeInput:
    """What the judge is given of a task, as it was when the trial began.

    ``unrated`` are the pictures, sounds and videos that its checks ask for and no rubric covers.
    """

    task_dir: str
    instruction: str
    rubrics: tuple[Rubric, ...]
    unrated: tuple[str, ...] = ()

    @classmethod
    def of(cls, task: Task) -> JudgeInput:
        asked = (
            task_path(posixpath.join(check.testbed_dir, str(check.args.get(key, ""))))
            for check in task.checks
            if check.type in _NEED_THEIR_FILE
            for key in ("file", "path", "output_file")
        )
        rated = tuple(f"{rubric.output_file.rstrip('/')}/" for rubric in task.rubrics)
        media = (one for one in asked if _MEDIA.fullmatch(one) and not f"{one}/".startswith(rated))
        return cls(str(task.path), task.instruction, task.rubrics, tuple(dict.fromkeys(media)))

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    @lru_cache(1024)  # A slow judge leaves thousands of trials waiting, and they share few tasks.
    def loads(text: str) -> JudgeInput:
        return msgspec.convert(json.loads(text), JudgeInput)


class JudgeQueue:
    def __init__(
        self, judge: Judge, label: str, run_dir: Path, on_judged: Callable[[TrialRecord], None]
    ) -> None:
        self._judge = judge
        self._label = label
        self._run_dir = run_dir
        self._on_judged = on_judged
        self._queue: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._waiting: dict[str, tuple[TrialRecord, JudgeInput]] = {}
        self._added = 0
        self._began = time.time_ns()
        self._changed = threading.Condition()
        for _ in range(_AT_ONCE):
            threading.Thread(target=self._work, name="agentbench-judge", daemon=True).start()

    def add(self, record: TrialRecord, judge_input: JudgeInput) -> None:
        with self._changed:
            self._waiting[record.path] = record, judge_input
            self._added += 1
        self._queue.put(record.path)

    def forget(self, record: TrialRecord) -> None:
        """Want no verdict on an earlier attempt at this trial."""
        with self._changed:
            self._waiting.pop(record.path, None)

    def wait(self, progress: Progress) -> None:
        with self._changed:
            while not self._changed.wait_for(lambda: not self._waiting, _QUIET_SECONDS):
                progress(f"judged {self._added - len(self._waiting)} of {self._added} trials")

    def close(self) -> None:
        """Give up on what is still waiting."""
        with self._changed:
            abandoned = list(self._waiting.values())
            for record, judge_input in abandoned:
                verdicts = _failed(judge_input, "the run was interrupted")
                self._settle(record, with_verdicts(record, verdicts))
        for _ in range(_AT_ONCE):
            self._queue.put(None)
        if not abandoned:
            self._judge.close()

    def _work(self) -> None:
        while path := self._queue.get():
            if waiting := self._waiting.get(path):
                meter = Meter(price_of(self._judge.model))
                judged = self._judged(*waiting, meter)
                if meter.cost:
                    add_spending(self._run_dir, meter.cost)
                self._settle(waiting[0], _with_usage(judged, meter))

    def _judged(self, record: TrialRecord, judge_input: JudgeInput, meter: Meter) -> TrialRecord:
        task, version = Path(judge_input.task_dir), version_of(record)

        def ask(now: Snapshot) -> list[ArtifactVerdict]:
            if version.digest and not now.version.same_as(version):
                edited = now.changes_from(version, self._began)
                raise TaskChanged(task, "before the judge was done", edited)
            files = TrialFiles.saved(task, self._run_dir / record.path, record.distractors)
            instruction = judge_input.instruction
            if record.turns > 1:  # A later message may have changed what was asked for.
                instruction = transcript(read_turns(files.trial_dir), without_last_answer=True)
            missing = [
                ArtifactVerdict(posixpath.basename(name), name, "missing", 0.0, "it does not exist")
                for name in judge_input.unrated
                if not files.find(name)
            ]
            return [*self._judge.judge(instruction, judge_input.rubrics, files, meter), *missing]

        try:
            return with_verdicts(record, undisturbed(task, ask))
        except TaskError as error:
            failed = with_verdicts(record, _failed(judge_input, str(error)))
            return replace(failed, status="error", reason=str(error), partial=None, complete=None)
        except Exception as error:
            return with_verdicts(record, _failed(judge_input, describe(error)))

    def _settle(self, record: TrialRecord, judged: TrialRecord) -> None:
        with self._changed:
            if (waiting := self._waiting.get(record.path)) and waiting[0] is record:
                del self._waiting[record.path]
                self._changed.notify_all()
                self._on_judged(replace(judged, judge_model=self._label))


def _with_usage(record: TrialRecord, meter: Meter) -> TrialRecord:
    """In a resumed run, the record already holds what a failed judging used."""
    return replace(
        record,
        judge_tokens=record.judge_tokens + meter.tokens,
        judge_cost=None if meter.cost is None else round(meter.cost + (record.judge_cost or 0), 8),
        judge_calls=record.judge_calls + meter.calls,
        judge_estimated_calls=record.judge_estimated_calls + meter.estimated_calls,
    )


def _failed(judge_input: JudgeInput, why: str) -> list[ArtifactVerdict]:
    return [
        ArtifactVerdict(one.id, one.output_file, "error", None, why) for one in judge_input.rubrics
    ]
