"""Digests and runs as the first release stored them."""

import hashlib
import json
import subprocess


def git(folder, *arguments):
    settings = "-c", "user.name=T", "-c", "user.email=t@example.com"
    subprocess.run(["git", *settings, *arguments], cwd=folder, check=True, capture_output=True)


def commit_all(folder, *init_options):
    git(folder, "init", *init_options)
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Start")


def refresh_index(folder):
    before = (folder / ".git/index").read_bytes()
    for file in folder.glob("*.txt"):
        content = file.read_bytes()
        file.with_suffix(".new").write_bytes(content)
        file.with_suffix(".new").replace(file)
    git(folder, "status")
    assert (folder / ".git/index").read_bytes() != before


def released_digest(task):
    """For a task with no links, no review and no file manager's litter."""
    files = {file.relative_to(task).as_posix(): file for file in task.rglob("*") if file.is_file()}
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(name.encode() + b"\0" + hashlib.sha256(files[name].read_bytes()).digest())
    return digest.hexdigest()


def as_released(run, project):
    for file in (run / "summary.json", *run.glob("trials/*/trial.json")):
        data = json.loads(file.read_bytes())
        for trial in data.get("trials", [data]):
            del trial["task_aliases"], trial["task_files"]
            trial["task_digest"] = released_digest(project / trial["task_path"])
        file.write_text(json.dumps(data, indent=2))
