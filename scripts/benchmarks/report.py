"""Writing and opening report.html, for a made-up run.

Each task has 16 trials: four agents at four noise levels.
"""

from __future__ import annotations

import gzip
import itertools
import json
import multiprocessing
import random
import resource
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pytest_agentbench.artifacts.rendering.render import find_chromium
from pytest_agentbench.report.page import write_report
from pytest_agentbench.results.record import (
    ArtifactVerdict,
    CheckResult,
    CriterionVerdict,
    Tokens,
    TrialRecord,
)

from .context import Context
from .figures import Figure

AGENTS = {"alpha": 0.95, "beta": 0.88, "gamma": 0.8, "delta": 0.65}
NOISE = ("normal", "low", "medium", "high")
CAPABILITIES = ("coding", "documents", "spreadsheets", "web_research", "file_organisation")
DOMAINS = ("finance", "education", "legal", "software")
WORDS = "the total of each region is in sheet two but rates for March were missing from it".split()  # noqa: SIM905
STEPS = 30


def prose(chance: random.Random, words: int) -> str:
    return " ".join(chance.choices(WORDS, k=words))


def make_record(chance: random.Random, task: int, agent: str, noise: str) -> TrialRecord:
    skill = AGENTS[agent] - 0.04 * NOISE.index(noise)
    passed = [chance.random() < skill for _ in range(8)]
    levels = [sum(chance.random() < skill for _ in range(4)) for _ in range(5)]
    partial, judge = sum(passed) / 8, sum(levels) / 20
    criteria = [
        CriterionVerdict(f"criterion_{n}", 1, level, [level], prose(chance, 30))
        for n, level in enumerate(levels)
    ]
    return TrialRecord(
        task=f"task-{task:03}",
        agent=agent,
        model="made-up",
        noise=noise,
        repeat=1,
        path=f"trials/{task}-{agent}-{noise}",
        status="timeout" if chance.random() < 0.1 else "finished",
        checks=[
            CheckResult(f"check_{n}", "passed" if ok else "failed", "" if ok else prose(chance, 15))
            for n, ok in enumerate(passed)
        ],
        complete=all(passed),
        partial=partial,
        judge=judge,
        final=0.3 * partial + 0.7 * judge,
        judge_model="made-up",
        artifacts=[ArtifactVerdict("a", "run_outputs/answer.md", "judged", judge, "", criteria)],
        seconds=chance.uniform(90, 160) * AGENTS[agent],
        tokens=Tokens(total=chance.randrange(50_000, 400_000)),
        cost=chance.uniform(0.1, 0.5) * AGENTS[agent] ** 3,
        model_calls=STEPS,
        capabilities=[CAPABILITIES[task % 5], CAPABILITIES[task % 3]],
        domain=DOMAINS[task % 4],
    )


def make_files(chance: random.Random, folder: Path) -> None:
    start = datetime(2026, 1, 1, tzinfo=UTC)
    steps = [
        {
            "timestamp": (start + timedelta(seconds=n and 2 * n + chance.random())).isoformat(),
            "source": "agent",
            "message": prose(chance, 20),
            "tool_calls": [{"function_name": "bash", "arguments": {"command": prose(chance, 10)}}],
            "observation": {"results": [{"content": prose(chance, 30) * 10}]},
        }
        for n in range(STEPS)
    ]
    events = [
        {"event": event, "kind": "dns_fail", "host": "rates.example.com", "t": t}
        for event, t in (("apply", 0), ("met", 3), ("clear", 8), ("apply", 45), ("clear", 51))
    ]
    for name, content in {
        "instruction.md": prose(chance, 150),
        "outputs/answer.md": prose(chance, 800),
        "trajectory.json": json.dumps({"steps": steps}),
        "logs/network_faults.jsonl": "\n".join(map(json.dumps, events)),
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    recording = f'{{"format": 1}}\n{json.dumps({"at": 1.5, "request": prose(chance, 50) * 100})}\n'
    (folder / "recording.jsonl.gz").write_bytes(gzip.compress(recording.encode(), 1))


def measure_opening(report: Path) -> Iterator[Figure]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        began = time.perf_counter()
        page.goto(report.as_uri())
        page.wait_for_selector(".chip")
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        yield Figure("open the page", time.perf_counter() - began, "s", ("<", 2))
        began = time.perf_counter()
        page.evaluate("document.querySelector('.chip').click()")
        page.wait_for_selector("#checks")
        yield Figure("open a trial", time.perf_counter() - began, "s")


def write_and_open(run: Path, tasks: int) -> list[Figure]:
    """Run in a fresh process, whose peak memory is then the report's."""
    chance = random.Random(0)
    trials = itertools.product(range(tasks), AGENTS, NOISE)
    records = [make_record(chance, *trial) for trial in trials]
    for record in records:
        make_files(chance, run / record.path)
    report = run / "report.html"
    began, processor = time.perf_counter(), time.process_time()
    write_report([(run, records)], report)
    return [
        Figure(f"write {len(records):,} trials", time.perf_counter() - began, "s"),
        Figure("CPU time", time.process_time() - processor, "s"),
        Figure("the file", report.stat().st_size / 1e6, "MB"),
        Figure("peak memory", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, "MB"),
        *measure_opening(report),
    ]


def measure(context: Context) -> Iterator[Figure]:
    tasks = context.options.tasks or context.size(250, quick=1)
    with (
        tempfile.TemporaryDirectory(dir=context.scratch) as scratch,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        run = (context.options.keep or Path(scratch)).absolute()
        yield from pool.submit(write_and_open, run, tasks).result()
