"""Having a model label the trials that no rule decides."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from pytest_agentbench.core.errors import ModelError
from pytest_agentbench.core.files import write_json
from pytest_agentbench.models.client import JsonClient
from pytest_agentbench.models.spec import Model
from pytest_agentbench.report.diagnosis import LABELS, checks_digest, diagnoses, stored_labels
from pytest_agentbench.report.diagnosis_prompt import SCHEMA, question, read_label
from pytest_agentbench.results.record import FORMAT, TrialRecord

_AT_ONCE = 4


def label_undecided(run_dir: Path, records: Sequence[TrialRecord], model: Model) -> dict[str, str]:
    """Store each label as it arrives. Return why a trial got none, by its path."""
    known = diagnoses(run_dir, records)
    undecided = [one for one in records if one.path in known and not known[one.path].category]
    labels = stored_labels(run_dir)
    failures: dict[str, str] = {}
    lock = threading.Lock()

    def store() -> None:
        write_json(run_dir / LABELS, {"format": FORMAT, "labels": dict(sorted(labels.items()))})

    def label(record: TrialRecord) -> None:
        system, user = question(run_dir, record)
        try:
            reply = client.ask(system, [{"role": "user", "content": user}], SCHEMA)
            category, evidence = read_label(reply.text)
        except ModelError as error:
            failures[record.path] = str(error)
            return
        with lock:
            labels[record.path] = {
                "category": category,
                "evidence": evidence,
                "model": model.label,
                "checks": checks_digest(record),
            }
            store()

    if undecided:
        store()  # A folder that cannot be written to should fail before anything is paid for.
    # The client closes first, so that Ctrl-C does not wait for questions in flight.
    with ThreadPoolExecutor(_AT_ONCE) as pool, closing(JsonClient(model)) as client:
        list(pool.map(label, undecided))
    return dict(sorted(failures.items()))
