"""A user's project, run through a real pytest process."""

import json
import sys
import textwrap
from pathlib import Path
from xml.etree import ElementTree

REPOSITORY = Path(__file__).parents[2]
AGENTBENCH = f"{sys.prefix}/bin/agentbench"
BUNDLED = sorted(path.parent for path in REPOSITORY.glob("benchmark_tasks/*/task.yaml"))
ANSWER = {
    "id": "answer",
    "type": "contain",
    "args": {"file": "run_outputs/a.txt", "keywords": ["42"]},
}
EXISTS = {"id": "exists", "type": "file_exist", "args": {"file": "run_outputs/a.txt"}}
# Each of these would slow down a thousand runs.
_WITHOUT_SLOW_PLUGINS = (
    "-p",
    "no:hypothesispytest",
    "-p",
    "no:anyio",
    "-p",
    "no:unraisableexception",
)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        text = textwrap.dedent(content) if isinstance(content, str) else json.dumps(content)
        path.write_text(text, encoding="utf-8")


def rubric_files(output="run_outputs/a.txt"):
    levels = {str(level): f"level {level}" for level in range(5)}
    criteria = [
        {"id": name, "description": f"It is {name}.", "weight": weight, "levels": levels}
        for name, weight in (("right", 2), ("clear", 1), ("short", 1))
    ]
    artifact = {"id": "answer", "output_file": output, "criteria_file": "evaluator/criteria/a.json"}
    return {
        "evaluator/llm_judge_artifacts.json": {"artifacts": [artifact]},
        "evaluator/criteria/a.json": {"criteria": criteria},
    }


class Project:
    def __init__(self, pytester, monkeypatch):
        self.pytester = pytester
        self.monkeypatch = monkeypatch
        self.root = pytester.path
        self.runs = 0

    def write(self, name, content):
        write(self.root / name, content)

    def task(
        self,
        name,
        solve="echo 42 >/outputs/a.txt",
        checks=(EXISTS, ANSWER),
        settings=None,
        files=None,
        under=None,
    ):
        folder = (under or self.root / "benchmark_tasks") / name
        content = {
            "task.yaml": settings or {"task_id": name},
            "instruction.md": "Write the answer to /outputs/a.txt.",
            "evaluator/checks.yaml": {"checks": list(checks)},
            "solution/solve.sh": solve,
            **(files or {}),
        }
        for path, data in content.items():
            write(folder / path, data)
        return folder

    def use(self, model):
        for name, value in model.env.items():
            self.monkeypatch.setenv(name, value)

    def arguments(self, *args, sandbox="bubblewrap"):
        self.runs += 1
        out = self.root / f"run{self.runs}"
        return out, [
            *_WITHOUT_SLOW_PLUGINS,
            f"--bench-sandbox={sandbox}",
            f"--bench-out={out}",
            f"--junitxml={out}.xml",
            *map(str, args),
        ]

    def run(self, *args, sandbox="bubblewrap"):
        out, arguments = self.arguments(*args, sandbox=sandbox)
        return Run(self.pytester.runpytest_subprocess(*arguments, timeout=600), out)

    def resume(self, run, *args):
        """In place, so with no --bench-out of its own."""
        arguments = f"--bench-resume={run.path}", f"--junitxml={run.path}.xml", *args
        done = self.pytester.runpytest_subprocess(*_WITHOUT_SLOW_PLUGINS, *arguments, timeout=600)
        return Run(done, run.path)


class Run:
    def __init__(self, result, path):
        self.result = result
        self.path = path

    @property
    def status(self):
        return self.result.ret

    @property
    def output(self):
        return "\n".join([*self.result.outlines, *self.result.errlines])

    def expect(self, **outcomes):
        try:
            self.result.assert_outcomes(**outcomes)
        except (AssertionError, ValueError):
            raise AssertionError(f"expected {outcomes}:\n{self.output[-3000:]}") from None
        return self

    @property
    def summary(self):
        return json.loads((self.path / "summary.json").read_text("utf-8"))

    @property
    def trials(self):
        return {trial["task"]: trial for trial in self.summary["trials"]}

    @property
    def trial(self):
        (only,) = self.summary["trials"]
        return only

    def file(self, name, task=None):
        return self.path / (self.trials[task] if task else self.trial)["path"] / name

    @property
    def suite(self):
        return ElementTree.parse(f"{self.path}.xml").find("testsuite")

    def case(self, name):
        (case,) = [case for case in self.suite.iter("testcase") if case.get("name") == name]
        return case

    def properties(self, name):
        return {one.get("name"): one.get("value") for one in self.case(name).iter("property")}

    def files_holding(self, text):
        files = (path for path in self.path.rglob("*") if path.is_file())
        return [path for path in files if text.encode() in path.read_bytes()]
