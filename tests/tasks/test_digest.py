import os
import random

import pytest

from pytest_agentbench.core.task_version import TaskVersion, short_listing
from pytest_agentbench.tasks.digest import snapshot, task_digest
from tests.support.first_release import commit_all, git, refresh_index, released_digest
from tests.support.projects import write

LEFTOVERS = [
    *(".instruction.md.swp", "instruction.md~", "#instruction.md#", "instruction.md.bak"),
    *("evaluator/4913", ".idea/a.xml", ".git/HEAD", ".pytest_cache/v/a", "a:Zone.Identifier"),
    *("workspace_seed/~$a.docx", "workspace_seed/.~lock.a.ods#", "workspace_seed/.a.txt.swo"),
]


def test_place_links_litter_and_unicode_form_do_not_count(write_task, tmp_path):
    plain = write_task({"seed/\u00e9.txt": "a"}, name="plain")
    litter = {".DS_Store": "x", "._task.yaml": "x", "evaluator/__pycache__/checks.pyc": "x"}
    linked = write_task(litter, name="linked")
    (tmp_path / "blob").write_text("a")
    (tmp_path / "store").mkdir()
    (tmp_path / "store/e\u0301.txt").symlink_to(tmp_path / "blob")
    (linked / "seed").symlink_to(tmp_path / "store")
    (linked / "loop").symlink_to(linked)
    os.mkfifo(linked / "pipe")
    assert task_digest(linked) == task_digest(plain)


def test_names_and_content_count(write_task):
    variants = [{}, {"a": ""}, {"a": "b"}, {"ab": ""}, {"a/b": ""}, {"a": "c"}, {".a": "b"}]
    digests = {task_digest(write_task(files, name=str(n))) for n, files in enumerate(variants)}
    assert len(digests) == len(variants)


def test_leftovers_do_not_count_and_released_digests_still_match(write_task):
    task = write_task({"workspace_seed/a.txt": "a"})
    digest = task_digest(task)
    assert digest == released_digest(task)
    for name in LEFTOVERS:
        stored = TaskVersion(released_digest(task))
        write(task / name, "x")
        assert task_digest(task) == digest
        assert snapshot(task).version.same_as(stored)
    write(task / "workspace_seed/a.txt.bak", "a distractor")
    assert not snapshot(task).version.same_as(stored)


@pytest.mark.parametrize(("layout", "objects"), [(2, "sha1"), (3, "sha256"), (4, "sha1")])
def test_git_status_is_no_change_but_staging_is(write_task, layout, objects):
    names = ["a.txt", "ab.txt", "b/c", "seven.t", "eight.tx", "x" * 150, "z.txt"]
    task = write_task({f"workspace_seed/{name}": name for name in names})
    commit_all(seed := task / "workspace_seed", f"--object-format={objects}")
    if layout == 3:
        git(seed, "update-index", "--skip-worktree", "b/c")
    git(seed, "update-index", f"--index-version={layout}")
    before = snapshot(task)
    assert before.version.same_as(TaskVersion(released_digest(task)))
    refresh_index(seed)
    write(seed / ".git/FETCH_HEAD", "")
    assert task_digest(task) == before.digest
    git(seed, "rm", "--cached", "z.txt")
    assert snapshot(task).edited_since(before) == ["workspace_seed/.git/index"]


def test_an_edit_that_keeps_size_and_time_is_seen(write_task):
    task = write_task({"a": "1"})
    digest, status = task_digest(task), (task / "a").stat()
    write(task / "a", "2")
    os.utime(task / "a", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert task_digest(task) != digest


@pytest.mark.parametrize("seed", range(20))
def test_a_short_listing_points_at_each_change_and_at_nothing_else(seed):
    dice = random.Random(seed)

    def files(count):
        folders = ("", "a/", "a/b/", "ab/", "c/", "c/d/e/")
        return {f"{dice.choice(folders)}{dice.random()}": dice.randbytes(4) for _ in range(count)}

    old = files(dice.choice([5, 99, 100, 300, 900]))
    new = old | files(2) | {dice.choice(sorted(old)): b"edited"}
    del new[dice.choice(sorted(old))]
    before, after = (TaskVersion("", files=short_listing(one)) for one in (old, new))
    changed, found = {name for name, _ in old.items() ^ new.items()}, before.differences(after)
    assert len(after.files) <= 100
    assert all(name.startswith(tuple(found)) for name in changed)
    assert all(any(name.startswith(one) for name in changed) for one in found)
    assert len(old) > 90 or set(found) == changed
