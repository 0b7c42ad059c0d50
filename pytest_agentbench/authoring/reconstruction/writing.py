"""Writing a task's folder, whole or not at all."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pytest_agentbench.authoring.conversation import Said
from pytest_agentbench.authoring.reconstruction.rebuild import Seed
from pytest_agentbench.authoring.replacing import Replacer
from pytest_agentbench.core.errors import ConfigError


def require_new(out: Path) -> None:
    if os.path.lexists(out):
        raise ConfigError(f"{out} exists already. Give --out a new folder.")


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".reconstruct-", dir=out.parent) as scratch:
        folder = Path(scratch, "task")
        folder.mkdir()
        yield folder
        require_new(out)
        folder.rename(out)


def write_texts(
    task: Path, instruction: str, history: Sequence[Said], screen: Callable[[str], str]
) -> None:
    texts = {
        "task.yaml": 'schema_version: "0.1"\ntags: [reconstructed]\n',
        "instruction.md": f"{instruction.strip()}\n",
    }
    if history:
        messages = [
            {"role": said.role, "content": screen(said.text)}
            | ({"ts": said.time.isoformat()} if said.time else {})
            for said in history
        ]
        texts["session_chat_history.json"] = json.dumps(messages, ensure_ascii=False, indent=2)
    for name, text in texts.items():
        (task / name).write_text(text, "utf-8", "replace")


def write_seed(task: Path, seed: Seed, replacer: Replacer) -> dict[str, str]:
    """Returns the files that could not be screened, with the reasons."""
    root, unscreened = task / "workspace_seed", {}
    root.mkdir()
    for path in seed.empty_folders:
        (root / _screened(path, replacer)).mkdir(parents=True, exist_ok=True)
    for path, original in seed.files.items():
        name = _screened(path, replacer)
        content, reason = replacer.file(path, original)
        if reason:
            unscreened[name] = reason
        file = root / name
        if file.exists():
            raise ConfigError(f"two files would be named {name}. Leave out {path} with --drop.")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        if path in seed.executable:
            file.chmod(0o755)
    return unscreened


def _screened(path: str, replacer: Replacer) -> str:
    return "/".join(replacer.text(name).replace("/", "_") for name in path.split("/"))
