import difflib
import json
import random
from datetime import UTC, datetime

import pytest

from pytest_agentbench.authoring.conversation import Ran, Said, Touched
from pytest_agentbench.authoring.logs import read_conversation, records
from pytest_agentbench.authoring.logs.changes import hunks
from pytest_agentbench.authoring.reconstruction.shell import moved_or_removed
from pytest_agentbench.core.errors import ConfigError

CHAT = [{"role": "user", "content": "你好\u2028there"}, {"role": "assistant", "content": "Hello"}]


def lines(items):
    return "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in items)


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "log"
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_conversation(path).events

    return read


def spoken(events):
    return [one.text for one in events if isinstance(one, Said)]


@pytest.mark.parametrize(
    "content",
    [
        CHAT,
        {"messages": CHAT},
        lines(CHAT),
        "\ufeff" + lines(CHAT).replace("\n", "\r\n\r\n"),
        json.dumps(CHAT).encode("utf-16"),
    ],
)
def test_chat_in_each_shape(read, content):
    assert read(content) == (Said("user", "你好\u2028there"), Said("assistant", "Hello"))


def test_chat_is_put_in_order_and_keeps_what_the_user_saw(read):
    parts = [{"type": "thinking", "text": "no"}, {"type": "Text", "text": "b"}, {"type": "image"}]
    call = {"function": {"name": "sh", "arguments": '{"command": "rm x"}'}}
    events = read(
        [
            {"role": "user", "content": "c", "ts": 1767225603000},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "content": "no"},
            {"role": "assistant", "content": parts, "ts": "2026-01-01T08:00:02+08:00"},
            {"role": "user", "content": "a", "ts": "2026-01-01 00:00:01"},
        ]
    )
    assert spoken(events) == ["a", "b", "c"]
    assert events[2].time == datetime(2026, 1, 1, 0, 0, 3, tzinfo=UTC)
    assert events[3:] == (Ran("sh", "rm x"),)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n", "is empty"),
        (b"\x89PNG\xff", "not UTF-8"),
        (lines(CHAT) + '{"role": "us', "line 3: not valid JSON"),
        pytest.param("[" * 100_000, "cannot be read as JSON", id="deep"),
        ([1], "entry 1 is not a JSON object"),
        ({"a": 1}, "not a conversation log"),
        (CHAT[1:], "no message from a user"),
        ([*CHAT, {"content": "x"}], "no field 'role'"),
        ([{"role": "robot"}], "'robot' is none of user"),
        ([{"role": "user", "content": 7}], "content is 7"),
        ([{"role": "user", "content": [{"type": "txt", "text": "a"}]}], "type 'txt', not 'text'"),
        ([CHAT[0] | {"ts": "Monday"}], "'Monday' is neither ISO 8601"),
        ([{"uuid": "a", "parentUuid": "a"}], "form a loop"),
    ],
)
def test_a_bad_log_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(ConfigError, match=cause):
        read(content)


def test_a_missing_or_huge_log_is_refused(read, tmp_path, monkeypatch):
    with pytest.raises(ConfigError, match="No such file"):
        read_conversation(tmp_path / "absent")
    monkeypatch.setattr(records, "MAX_BYTES", 10)
    with pytest.raises(ConfigError, match="over the limit"):
        read(CHAT)


def test_atif_leaves_out_side_conversations_but_not_their_tools(read):
    call = {"function_name": "bash", "arguments": {"command": "ls"}}
    steps = [
        {"source": "system", "message": "no"},
        {"source": "user", "message": "<system-reminder>no</system-reminder>\nask"},
        {"source": "agent", "message": "no", "tool_calls": [call], "extra": {"side": True}},
        {"source": "agent", "message": [{"type": "text", "text": "answer"}]},
    ]
    numbered = [step | {"step_id": number} for number, step in enumerate(steps, 1)]
    events = read({"schema_version": "ATIF-v1.8", "steps": numbered[::-1]})
    assert events == (Said("user", "ask"), Ran("bash", "ls"), Said("assistant", "answer"))


def test_a_command_in_words_keeps_its_script_whole(read):
    words = ["bash", "-lc", "cd data && rm old.csv"]
    call = {"function": {"name": "shell", "arguments": {"command": words}}}
    *_, ran = read([{"role": "user", "content": "ask"}, {"role": "ai", "tool_calls": [call]}])
    assert list(moved_or_removed(ran.command)) == ["data/old.csv"]


def node(number, parent, kind, content, **more):
    ids = {"uuid": f"u{number}", "parentUuid": parent and f"u{parent}"}
    return {**ids, "type": kind, "message": {"content": content}, "timestamp": number, **more}


def test_claude_code_keeps_one_branch_and_every_change_in_any_line_order(read):
    use = {"type": "tool_use", "id": "t", "name": "Write"}
    use["input"] = {"file_path": "/w/a", "content": "new"}
    update = {"type": "update", "originalFile": "old"}
    queued = {"type": "queued_command", "prompt": "queued"}
    log = [
        node(1, None, "user", "first"),
        node(2, 1, "assistant", "answer", timestamp=0),
        node(3, 2, "user", "abandoned"),
        node(4, 3, "assistant", [{"type": "text", "text": "abandoned"}, use]),
        node(5, 4, "user", [{"type": "tool_result", "tool_use_id": "t"}], toolUseResult=update),
        node(6, 2, "user", "second<system-reminder>no</system-reminder>"),
        node(7, None, "system", None, subtype="compact_boundary", logicalParentUuid="u6"),
        node(8, 7, "user", "summary", isCompactSummary=True),
        node(9, 8, "user", "meta", isMeta=True),
        node(10, 9, "user", "<command-name>/model</command-name>"),
        node(11, 10, "user", "[Request interrupted by user]"),
        node(12, 11, "attachment", None, attachment=queued),
        node(13, 12, "assistant", "last"),
        node(14, None, "user", "subagent", isSidechain=True),
    ]
    events = read(lines(log))
    assert spoken(events) == ["first", "answer", "second", "queued", "last"]
    assert events[2] == Touched("write", "/w/a", records.moment(5), True, b"old", b"new")
    for seed in range(20):
        assert read(lines(random.Random(seed).sample(log, len(log)))) == events


def test_codex_rollback_deletion_and_a_patch_of_unknown_outcome(read):
    deleted = {"/w/a": {"type": "delete", "content": "old"}}
    patch = "*** Begin Patch\n*** Update File: b\n*** End Patch"
    payloads = [
        {"type": "user_message", "message": "first"},
        {"type": "user_message", "message": "taken back"},
        {"type": "patch_apply_end", "call_id": "1", "success": True, "changes": deleted},
        {"type": "agent_message", "message": "taken back"},
        {"type": "thread_rolled_back", "num_turns": 1},
        {"type": "custom_tool_call", "call_id": "2", "name": "apply_patch", "input": patch},
    ]
    log = [{"type": "event_msg", "payload": one} for one in payloads]
    assert read(lines([{"type": "session_meta", "payload": {}}, *log])) == (
        Said("user", "first"),
        Touched("delete", "/w/a", None, True, b"old"),
        Ran("apply_patch", patch),
        Touched("edit", "b"),
    )


@pytest.mark.parametrize(
    ("shown", "content"),
    [
        ("1: a\n2: 2: b\n\n(End of file - total 2 lines)", b"a\n2: b\n"),
        ("2: b\n\n(End of file - total 2 lines)", None),
        ("1: a\n\n(Showing lines 1-1 of 2. Use offset=2 to continue.)", None),
        ("1: a... (line truncated to 2000 chars)\n\n(End of file - total 1 lines)", None),
        ("1: caf\ufffd\n\n(End of file - total 1 lines)", None),
    ],
)
def test_opencode_gives_a_file_only_if_it_showed_all_of_it(read, shown, content):
    state = {"status": "completed", "input": {"filePath": "a"}, "output": f"<content>\n{shown}"}
    parts = [
        {"type": "text", "text": "ask"},
        {"type": "text", "text": "no", "synthetic": True},
        {"type": "tool", "tool": "read", "state": state},
    ]
    message = {"info": {"role": "user", "time": {"created": 1}}, "parts": parts}
    asked, seen = read({"info": {"directory": "/w"}, "messages": [message]})
    assert (asked.text, seen.before) == ("ask", content)


def test_a_hunk_with_all_context_is_both_files():
    draw = random.Random(0)
    for _ in range(200):
        choices = ["\n", "a\n", "-- b\n", "@@ c\n", "+d\r\n", "\\ e\n"]
        old, new = (draw.choices(choices, k=draw.randrange(6)) for _ in range(2))
        diff = "".join(difflib.unified_diff(old, [*new, "z\n"], n=9))
        assert hunks(diff) == (("".join(old), "".join(new) + "z\n"),)
    assert hunks("@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+b\n") == (("a", "b\n"),)
