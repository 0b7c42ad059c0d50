import os

from pytest_agentbench.tasks.digest import task_digest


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
