"""Rebuilding a workspace, against real files whose true past is known."""

import os
import random
import subprocess
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from pytest_agentbench.authoring.conversation import LoggedConversation, Ran, Said, Touched
from pytest_agentbench.authoring.reconstruction import shell
from pytest_agentbench.authoring.reconstruction.cut import cut_before
from pytest_agentbench.authoring.reconstruction.paths import WorkspaceRoots
from pytest_agentbench.authoring.reconstruction.rebuild import Unrecoverable, rebuild
from pytest_agentbench.core.errors import ConfigError


class Story:
    def __init__(self, folder, files):
        self.root, self.events, self.truths = folder / "work", [], []
        self.time = datetime(2024, 1, 1, tzinfo=UTC)
        self.root.mkdir(parents=True)
        self.log = self.root / "log.jsonl"
        self.log.write_text("the log")
        self.files = {}
        for name, content in files.items():
            self.put(name, content)

    def tick(self):
        self.time += timedelta(seconds=10)
        return self.time

    def put(self, name, content):
        file = self.root / name
        if content is None:
            file.unlink()
            del self.files[name]
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        os.utime(file, (self.time.timestamp() + 1,) * 2)
        self.files[name] = content

    def ask(self, text="Go on."):
        self.events.append(Said("user", text, self.tick()))
        self.truths.append(dict(self.files))

    def touch(self, action, name, content=None, **logged):
        self.events.append(Touched(action, f"/srv/job/{name}", self.tick(), **logged))
        if action != "read":
            self.put(name, content)

    def run(self, command, changes=()):
        self.events.append(Ran("shell", command, self.tick()))
        for name, content in dict(changes).items():
            self.put(name, content)

    def commit(self):
        date = self.tick().isoformat()
        environment = {"PATH": os.environ["PATH"], "GIT_COMMITTER_DATE": date}
        for call in ("init -q", "add .", "-c user.name=a -c user.email=a@b.test commit -qm x"):
            subprocess.run(["git", *call.split()], cwd=self.root, env=environment, check=True)

    def lose_times(self):
        for name in self.files:
            os.utime(self.root / name)

    def rebuild(self, request=1, **options):
        events = (*self.events, Said("assistant", "Done.", self.tick()))
        cut = cut_before(LoggedConversation("test", events), request, request)
        return rebuild(cut, self.root, WorkspaceRoots("/srv/job", self.root), self.log, **options)


def act(story, draw, name, fresh):
    old = story.files.get(name)
    kind = draw.choice(["write", "shell", "look"] + ["read", "edit", "delete", "rm"] * bool(old))
    before = draw.choice([old, old, None])
    if kind == "write":
        existed = draw.choice([bool(old), bool(old), None])
        story.touch("write", name, fresh, before=before, after=fresh, existed=existed)
    elif kind == "edit":
        word, new_word = draw.choice(old.split()), draw.choice([fresh.split()[0], b"same"])
        new, pairs = old.replace(word, new_word), ((word.decode(), new_word.decode()),)
        story.touch("edit", name, new, before=before, replacements=pairs, existed=True)
    elif kind in ("read", "delete"):
        story.touch(kind, name, before=before, existed=True)
    elif kind == "rm":
        story.run(f"rm -f {name}", {name: None})
    elif kind == "shell":
        story.run("python3 job.py", {name: fresh})
    else:
        story.run("ls -la | head")


def test_any_history_gives_the_true_workspace_or_stops(tmp_path):
    names, outcomes = ["a.txt", "b.txt", "sub/c.txt"], Counter()
    for seed in range(500):
        draw = random.Random(seed)
        start = {name: f"<{name}> same".encode() for name in draw.sample(names, draw.randint(0, 3))}
        story = Story(tmp_path / str(seed), start)
        for turn in range(3):
            story.ask(f"Work on {' and '.join(names)}.")
            for step in range(draw.randint(0, 3)):
                act(story, draw, draw.choice(names), f"<{turn}.{step}> same".encode())
        if draw.random() < 0.3:
            story.lose_times()
        request = draw.randint(1, 3)
        try:
            files = story.rebuild(request).files
        except Unrecoverable:
            outcomes["stopped"] += 1
        else:
            assert files == story.truths[request - 1], seed
            outcomes["as now" if files == story.files else "restored"] += 1
    assert min(outcomes[one] for one in ("stopped", "as now", "restored")) > 50, outcomes


def test_a_file_from_a_command_stops_it_only_if_it_is_essential(tmp_path):
    story = Story(tmp_path, {"in.csv": b"1"})
    story.ask("Sum in.csv.")
    story.run("python3 -m job > sum.txt", {"sum.txt": b"2", "scratch": b"3"})
    story.touch("read", "sum.txt", before=b"2")
    with pytest.raises(Unrecoverable, match=r"sum\.txt: it was made or changed after the cut"):
        story.rebuild()
    seed = story.rebuild(drop=["sum.txt"])
    assert seed.files == {"in.csv": b"1"}
    assert seed.notes["scratch"].startswith("left out")
    assert story.rebuild(keep=["*.txt"]).files == {"in.csv": b"1", "sum.txt": b"2"}
    with pytest.raises(ConfigError, match=r"Did you mean 'sum\.txt'"):
        story.rebuild(drop=["sun.txt"])


def test_git_proves_a_version_in_a_copy_and_offers_one_that_it_cannot_prove(tmp_path):
    story = Story(tmp_path, {"same.txt": b"same", "code.py": b"old"})
    story.commit()
    story.ask("Fix code.py by same.txt.")
    story.run("sed -i s/old/new/ code.py", {"code.py": b"new"})
    story.commit()
    story.lose_times()
    with pytest.raises(Unrecoverable, match=r"code\.py: .*--keep takes it from commit") as stop:
        story.rebuild()
    assert "same.txt" not in str(stop.value)
    seed = story.rebuild(keep=["code.py"])
    assert seed.files == {"same.txt": b"same", "code.py": b"old"}
    assert "as in a copy" in seed.warning


def test_state_the_log_and_links_stay_out(tmp_path):
    story = Story(tmp_path, {"a": b"1", "sub/.claude/plan": b"2", "copy": b"the log"})
    (tmp_path / "outside").write_text("private")
    (story.root / "link").symlink_to(tmp_path / "outside")
    story.ask()
    seed = story.rebuild(keep=["."])
    assert seed.files == {"a": b"1"}
    assert set(seed.notes) == {"sub/.claude", "copy", "log.jsonl", "link"}


@pytest.mark.parametrize(
    ("command", "writes"),
    [
        ("bash -lc 'cd a && ls 2>/dev/null | wc -l'", False),
        ("sed -n '1,20p' a.py; git status", False),
        ("ls\nmake", True),
        ("cat a > b", True),
        ("echo $(make)", True),
        ("find . -delete", True),
        ("sed -n 1p -i a", True),
    ],
)
def test_which_commands_may_write(command, writes):
    assert shell.may_write(command) is writes


def test_paths_under_the_cwd_move_and_no_others(tmp_path):
    text = "看/srv/job/a, /srv/job. /srv/job2/a /x/srv/job"
    moved = WorkspaceRoots("/srv/job/", tmp_path).relocate(text)
    assert moved == "看/workspace/a, /workspace. /srv/job2/a /x/srv/job"
    windows = WorkspaceRoots("C:\\job", tmp_path)
    assert windows.relocate("C:\\job\\a\\b.txt") == "/workspace/a/b.txt"
    assert [windows.inside(one) for one in ("C:\\job\\a", "..\\a", "D:\\a")] == ["a", None, None]


def test_a_file_that_may_have_been_new_stops_it_only_if_the_request_names_it(tmp_path):
    story = Story(tmp_path, {"a": b"1"})
    story.ask("Fill in form.txt.")
    story.touch("write", "form.txt", b"2", after=b"2")
    story.touch("write", "other.txt", b"3", after=b"3")
    with pytest.raises(Unrecoverable, match=r"form\.txt: .* whether it was new"):
        story.rebuild()
    assert story.rebuild(drop=["form.txt"]).files == {"a": b"1"}
