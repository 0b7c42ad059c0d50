"""Make the run behind the README's picture in a folder, and take that picture.

The react agent really works on bundled tasks, under their faults. Its model is scripted: it runs a
task's solution in the baseline, and a wrong solution in the run that is gated.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from pytest_agentbench.artifacts.rendering.render import find_chromium
from pytest_agentbench.results.past import read_records
from pytest_agentbench.testing import Reply, Request, ScriptedModel, ToolCall

ROOT = Path(__file__).resolve().parent.parent
TASKS = ("river-gauge-bulletin", "board-deck-refresh", "freight-invoice-audit", "lab-freezer-memo")
CONFTEST = """
from pytest_agentbench.agents.baselines import Oracle
from pytest_agentbench.agents.react import React


class Sample(React):
    name, bundles = "sample", Oracle().bundles

    def run(self, sandbox, job):
        sandbox.upload(job.task.solution_dir, "/solution")
        return super().run(sandbox, job)


def pytest_agentbench_agents():
    return {"sample": Sample}
"""


def script(request: Request, solution: str) -> Reply:
    pages = re.findall(r"https://[\w./-]+\w", request.text)[:1]
    steps = [
        ("I will look at the files first.", "find . -type f | sort"),
        *(("Now the page that the request names.", f"curl -sS {page}") for page in pages * 2),
        ("That is enough to do the work.", f"bash {solution} && ls /outputs"),
    ]
    if request.turn >= len(steps):
        return Reply("The files are in /outputs.", input_tokens=4200, output_tokens=40)
    said, command = steps[request.turn]
    return Reply(
        said, [ToolCall("bash", {"command": command})], input_tokens=3000, output_tokens=90
    )


def run(folder: Path, solution: str, *options: str) -> None:
    with ScriptedModel(lambda request: script(request, solution)) as model:
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "--agent=sample",
            "--model=openai/scripted",
        ]
        subprocess.run([*command, *options], cwd=folder, env=os.environ | model.env)


def main(folder: Path) -> None:
    for task in TASKS:
        shutil.copytree(ROOT / "benchmark_tasks" / task, folder / "benchmark_tasks" / task)
    (folder / "agentbench.toml").touch()
    (folder / "conftest.py").write_text(CONFTEST)
    run(folder, "/solution/solve.sh", "--bench-out=runs/monday")
    gate = "--bench-baseline=runs/monday", "--bench-gate=strict"
    run(folder, "$(ls /solution/wrong/*.sh | tail -1)", "--bench-out=runs/tuesday", *gate)
    (shown,) = [one for one in read_records(folder / "runs/tuesday") if one.task == TASKS[0]]
    if not shown.faults["met"]:
        raise SystemExit("no fault struck the trial that the picture shows")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        page = browser.new_page(viewport={"width": 1500, "height": 900})
        page.goto(f"{(folder / 'runs/tuesday/report.html').as_uri()}#trial={Path(shown.path).name}")
        page.locator("#timeline .steps").evaluate("one => one.scrollIntoView({block: 'end'})")
        page.screenshot(path=ROOT / "docs/report.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
