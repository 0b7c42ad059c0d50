"""The steps of agentbench reconstruct, in order."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from pytest_agentbench.authoring.conversation import LoggedConversation
from pytest_agentbench.authoring.logs import read_conversation
from pytest_agentbench.authoring.provenance import mark_model_written
from pytest_agentbench.authoring.reconstruction import writing
from pytest_agentbench.authoring.reconstruction.current_files import scan
from pytest_agentbench.authoring.reconstruction.cut import (
    cut_before,
    parse_span,
    requests,
    why_thin,
)
from pytest_agentbench.authoring.reconstruction.paths import WorkspaceRoots, covers
from pytest_agentbench.authoring.reconstruction.rebuild import rebuild
from pytest_agentbench.authoring.reconstruction.wording import propose_span, word_instruction
from pytest_agentbench.authoring.replacing import Replacer
from pytest_agentbench.core.config import config_here
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.text import counted, printable
from pytest_agentbench.models.spec import resolve_model

_PREVIEW = 100


def reconstruct(options: argparse.Namespace) -> None:
    conversation = _read(options.log, options.allow_thin)
    asked, replacer = requests(conversation.events), Replacer(also=options.redact)
    if options.request is None and options.model is None:
        _list(_screened(asked, replacer))
        return
    workspace, out, model = _workspace(options), options.out, None
    roots = WorkspaceRoots(conversation.cwd, workspace)

    def screen(text: str) -> str:
        return replacer.text(roots.relocate(text))

    if options.model is not None:
        model = resolve_model(options.model, config_here())
    if model and options.request is None:
        # Its own replacer, so that the task's placeholders and counts owe nothing to later turns.
        apart, drop = Replacer(also=options.redact), roots.given(options.drop)
        for path in scan(workspace, options.log, lambda path: covers(drop, path)).files:
            apart.file(path, (workspace / path).read_bytes())
        first, last = propose_span(model, _screened(list(map(roots.relocate, asked)), apart))
        _say(f"{model.label} proposes --request {first}{f'-{last}' if last > first else ''}")
    else:
        first, last = parse_span(options.request, len(asked))
    cut = cut_before(conversation, first, last)
    seed = rebuild(cut, workspace, roots, options.log, options.drop, options.keep)
    # A first pass, since a value may show itself as a secret only after it has stood bare.
    for text in (*cut.turns, *(said.text for said in cut.history)):
        screen(text)
    for path, content in seed.files.items():
        replacer.file(path, content)
    turns = [screen(text).strip() for text in cut.turns]
    instruction = word_instruction(model, turns) if model else "\n\n".join(turns)
    with writing.new_folder(out) as task:
        writing.write_texts(task, instruction, cut.history, screen)
        unscreened = writing.write_seed(task, seed, replacer)
        if model:
            mark_model_written(task, ["instruction.md"], model.label)
    _say(
        f"Wrote {out}: {counted(len(seed.files), 'file')} in the workspace, "
        f"{counted(len(cut.history), 'message')} of history.",
        *(f"  {path}: {note}" for path, note in sorted(seed.notes.items())),
    )
    if seed.warning:
        _say(seed.warning)
    if replacer.counts:
        _say("Replaced: " + ", ".join(f"{kind} ({n})" for kind, n in replacer.counts.items()))
    if unscreened:
        _say("Not screened for secrets and personal data, so read them yourself:")
        _say(*(f"  {path}: {reason}" for path, reason in unscreened.items()))
    _say(
        f"The task has no checks yet. Next: agentbench draft {out} --model NAME, "
        f"or write {out / 'evaluator/checks.yaml'}"
    )


def _read(log: Path, allow_thin: bool) -> LoggedConversation:
    conversation = read_conversation(log)
    if not requests(conversation.events):
        raise ConfigError(f"{log} has no message from a user, so there is no request to take.")
    if not allow_thin and (reason := why_thin(conversation)):
        raise ConfigError(f"{log} is too thin for a task: {reason}. --allow-thin takes it anyway.")
    return conversation


def _workspace(options: argparse.Namespace) -> Path:
    workspace: Path | None = options.workspace
    if workspace is None or options.out is None:
        raise ConfigError("writing a task needs --workspace DIR and --out TASK.")
    if not workspace.is_dir():
        raise ConfigError(f"{workspace} is not a folder. --workspace is where the agent worked.")
    writing.require_new(options.out)
    return workspace.resolve()


def _screened(texts: Sequence[str], replacer: Replacer) -> list[str]:
    for text in texts:
        replacer.text(text)
    return [replacer.text(text) for text in texts]


def _list(asked: Sequence[str]) -> None:
    for number, text in enumerate(asked, 1):
        line = " ".join(text.split())
        _say(f"{number:3}  {line[:_PREVIEW]}{'...' if line[_PREVIEW:] else ''}")
    _say("Nothing was written. Choose with --request N, or N-M to merge turns, or --model NAME.")


def _say(*lines: str) -> None:
    print(printable("\n".join(lines)))
