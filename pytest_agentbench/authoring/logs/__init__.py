"""Reading conversation logs. Each module knows one format."""

from __future__ import annotations

from pathlib import Path

from pytest_agentbench.authoring.conversation import LoggedConversation, Said
from pytest_agentbench.authoring.logs import atif, chat, claude_code, codex, opencode
from pytest_agentbench.authoring.logs.records import load_records
from pytest_agentbench.core.errors import ConfigError

# Plain chat is last, since the others hold messages too.
_READERS = (atif, claude_code, codex, opencode, chat)


def read_conversation(path: Path) -> LoggedConversation:
    """Read a log, whose content tells its format."""
    records = load_records(path)
    reader = next((one for one in _READERS if one.recognises(records)), None)
    if reader is None:
        raise ConfigError(
            f"{path} is not a conversation log. Give a session of Claude Code or Codex, the output "
            "of `opencode export`, an ATIF trajectory, or JSON messages with role and content."
        )
    if reader is claude_code:
        records += claude_code.subagent_records(path)
    try:
        conversation: LoggedConversation = reader.read(records)
    except KeyError as error:
        raise ConfigError(f"{path} is a damaged {reader.FORMAT} log: no field {error}.") from None
    except (AttributeError, TypeError, ValueError) as error:
        raise ConfigError(f"{path} is a damaged {reader.FORMAT} log: {error}.") from None
    if not any(isinstance(one, Said) and one.role == "user" for one in conversation.events):
        raise ConfigError(
            f"{path} holds no message from a user. If it is a subagent's log, give the main one."
        )
    return conversation
