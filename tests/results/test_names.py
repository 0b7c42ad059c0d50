"""The names under which an agent's files are stored."""

import json
import os
import random
import re

import pytest

from pytest_agentbench.report.page.assets import Assets
from pytest_agentbench.report.page.details import details
from pytest_agentbench.report.page.trials import gather
from pytest_agentbench.results.files import TrialFiles
from pytest_agentbench.results.names import RENAMED, StoredNames, store_under_safe_names
from pytest_agentbench.results.past import PastRun
from pytest_agentbench.testing import ScriptedModel, verdict
from tests.support.projects import rubric_files, write

KEY = "sk-" + "".join(random.Random(1).choices("abcdefXYZ0123456789", k=120))
SLASHED = 'wJalrXUtnFEMI/K7MDENG/bPx"fiCYzz91KEY'


def refused_by_upload_artifact(folder):
    paths = (str(path.relative_to(folder)) for path in folder.rglob("*"))
    return [path for path in paths if re.search('["<>:|*?\r\n\udc80-\udcff]', path)]


def contents(folder):
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_text()
        for path in (folder / "outputs").rglob("*")
    }


@pytest.mark.parametrize("seed", range(8))
def test_any_names_are_stored_safely_and_come_back(tmp_path, seed):
    rng = random.Random(seed)
    folders, letters = [tmp_path / "outputs"], [*'_:?"\n\\.a', "~2", "\udcff", "名"]
    folders[0].mkdir()
    for number in range(150):
        name = "".join(rng.choices(letters, k=rng.randint(1, 2)))
        name += rng.choice(["", "", ".txt", "x" * (255 - len(os.fsencode(name)))])
        if (path := rng.choice(folders[:6]) / name).exists():
            continue
        if number % 5:
            write(path, str(number))
        else:
            path.mkdir()
            folders.append(path)
    before = contents(tmp_path)
    for _ in range(2):
        store_under_safe_names(tmp_path)
    assert not refused_by_upload_artifact(tmp_path)
    names, stored = StoredNames.of(tmp_path), contents(tmp_path)
    assert {names.real(path): text for path, text in stored.items()} == before
    assert {names.stored(path) for path in before} == stored.keys()
    files = TrialFiles.saved(tmp_path, tmp_path, ())
    assert contents(mirror := files.trial_dir) == before
    del files
    assert not mirror.exists()


def test_a_listed_name_cannot_lead_out_of_the_trial(tmp_path):
    write(tmp_path / "outputs/a", "42")
    write(tmp_path / RENAMED, {"outputs/a": "../../planted", "outputs": ".."})
    assert TrialFiles.saved(tmp_path, tmp_path, ()).find("run_outputs/a").read_text() == "42"


@pytest.mark.parametrize("link", ["outputs", "logs", "workspace/deeper"])
def test_nothing_is_renamed_or_written_through_a_link(tmp_path, link):
    write(tmp_path / "host/agent/a:b", "42")
    write(tmp_path / "trial/workspace/c:d", "42")
    (tmp_path / "trial" / link).symlink_to(tmp_path / "host")
    store_under_safe_names(tmp_path / "trial")
    assert [path.name for path in (tmp_path / "host").rglob("*")] == ["agent", "a:b"]


def test_checks_judge_and_regrade_find_a_file_under_its_real_name(project):
    solve = """
        cd /outputs; mkdir 'why?'; echo 42 right >'why?/10:30.txt'; echo wrong >'why?/10_30.txt'
        touch '/logs/a|b' '/workspace/<b>'
    """
    file = "run_outputs/why?/10:30.txt"
    checks = [
        {"id": "says", "type": "contain", "args": {"file": file, "keywords": ["right"]}},
        {"id": "runs", "type": "command", "args": {"run": "grep right '/outputs/why?/10:30.txt'"}},
    ]
    by_hand = """
        def check_by_hand(trial):
            assert [one.name for one in trial.outputs.iterdir()] == ["why?"]
            assert "right" in (trial.outputs / "why?/10:30.txt").read_text()
            assert trial.glob("run_workspace/*") == ["run_workspace/<b>"]
    """
    project.task("one", solve, checks, files={**rubric_files(file), "evaluator/checks.py": by_hand})
    with ScriptedModel(lambda request: verdict(request, 4)) as model:
        project.use(model)
        run = project.run("--agent=oracle", "--bench-judge=openai/j").expect(passed=1)
        again = project.run(f"--bench-regrade={run.path}", "--bench-judge=openai/j")
    assert "42 right" in model.requests[0].text
    for one in (run, again):
        assert one.trial["final"] == 1
        assert not refused_by_upload_artifact(one.path)
    (trial,) = gather([(run.path, PastRun.open(run.path).records)])[0].trials
    ((_, shown),) = details([trial], None, Assets(), str)
    previews = {one["name"]: one["text"] for one in shown["files"]}
    assert previews == {"outputs/why?/10:30.txt": "42 right\n", "outputs/why?/10_30.txt": "wrong\n"}


def test_the_regrade_of_a_run_with_real_names_has_safe_ones(project):
    check = {"id": "made", "type": "file_exist", "args": {"file": "run_outputs/a:b"}}
    project.task("one", "touch /outputs/a:b", [check])
    run = project.run("--agent=oracle").expect(passed=1)
    run.file("outputs/a_b").rename(run.file("outputs/a:b"))
    run.file(RENAMED).unlink()
    again = project.run(f"--bench-regrade={run.path}").expect(passed=1)
    assert not refused_by_upload_artifact(again.path)
    assert run.file("outputs/a:b").exists()


def test_no_name_keeps_a_secret(project, monkeypatch):
    script = """
        cd /outputs; echo 42 >"$STAGE.txt"
        mkdir -p "in-$KEY" "$SLASHED" /logs/$KEY; echo 1 >"in-$KEY/$KEY.txt"; touch "$SLASHED/a"
        echo 2 >"$KEY.md"; echo 3 >"${KEY//?/*}.md"; ln -s in-*/*.txt link; mkfifo "pipe-$KEY"
        ln -s "/etc/$KEY" outside; ln -s "/etc/$SLASHED" outside2; ln -s "$SLASHED" inside
        cp -r /workspace "copy-$KEY"
    """
    variables = {"KEY": KEY, "SLASHED": SLASHED, "STAGE": "production"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    project.write(
        "agentbench.toml",
        f"[agents.mine]\ncommand = {json.dumps(script)}\npass_env = {list(variables)}",
    )
    checks = [
        {"id": "tidy", "type": "no_extra_files", "args": {"root": "run_outputs"}},
        {"id": "listed", "type": "file_exist", "args": {"file": "run_outputs/none"}},
        {"id": "made", "type": "file_exist", "args": {"file": "run_outputs/production.txt"}},
        {
            "id": "link",
            "type": "command",
            "args": {"run": "test -L /outputs/link && grep 1 /outputs/link"},
        },
    ]
    files = {**rubric_files("run_outputs/production.txt"), "workspace_seed/a.txt": "Lunch at 12."}
    project.task("one", checks=checks, files=files)
    with ScriptedModel(lambda request: verdict(request, 4)) as model:
        project.use(model)
        run = project.run("--agent=mine", "--bench-judge=openai/j", "--bench-noise=high")
    again = project.run(f"--bench-regrade={run.path}")
    assert run.trial["judge"] == 1
    assert any(path.startswith("run_outputs/copy-*") for path in run.trial["distractors"])
    assert sorted(path.read_text() for path in run.file("outputs").glob("*.md")) == ["2\n", "3\n"]
    for one in (run, again):
        statuses = [check["status"] for check in one.trial["checks"]]
        assert statuses == ["failed", "failed", "passed", "passed"]
        assert not refused_by_upload_artifact(one.path)
        said = "\n".join([one.output, *map(str, one.path.rglob("*"))])
        for piece in (KEY[:16], KEY[-16:], *re.split('[/"]', SLASHED)[::3], "K7MDENG"):
            assert piece not in said
            assert not one.files_holding(piece)
