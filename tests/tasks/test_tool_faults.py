import pytest

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.tasks.tool_faults import ToolFault, default_tool_faults, read_tool_faults


def read(folder, text):
    (folder / "tool_faults.yaml").write_text(text)
    warnings = []
    return read_tool_faults(folder, warnings), warnings


def one(fault):
    return f"tools:\n  curl:\n    faults:\n      - {{{fault}}}\n"


def test_no_file_gives_the_defaults(tmp_path):
    faults = read_tool_faults(tmp_path, [])
    assert faults == default_tool_faults()
    assert [fault.probability for fault in faults.tools["mail_send"]] == [0.15, 0.25]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("kind: 503, stderr: no, exit_code: 7", ToolFault("503", exit_code=7, stderr="no")),
        ("kind: X, probability: '0.5', stderr: ", ToolFault("X", 0.5)),
        (
            "kind: OUTPUT_FIELD_MISSING, missing_fields: on",
            ToolFault("OUTPUT_FIELD_MISSING", fields=("on",)),
        ),
        (
            "kind: NONDETERMINISTIC_TIMEOUT, timeout_seconds: 2",
            ToolFault("NONDETERMINISTIC_TIMEOUT", min_timeout_seconds=2, max_timeout_seconds=2),
        ),
    ],
)
def test_a_fault_is_read_as_written(tmp_path, text, expected):
    faults, warnings = read(
        tmp_path, "enabled: false\nseed: 7\n" + one(f"max_injections: 1, {text}")
    )
    assert (faults.enabled, faults.seed, faults.tools) == (False, 7, {"curl": (expected,)})
    assert not warnings


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (one("kind: X, probability: 40"), "tools.curl.faults[0].probability must be at most 1"),
        (one("probability: 1"), "kind is missing"),
        (one("kind: X, exit_code: 256"), "exit_code must be at most 255"),
        (one("kind: OUTPUT_FIELD_MISSING"), "fields is missing"),
        (one("kind: X, min_timeout_seconds: 3, max_timeout_seconds: 2"), "below the minimum"),
        ("tools: {../curl: {faults: []}}", "not a command name"),
        ("tools: [curl]", "tools must be a mapping"),
    ],
)
def test_an_error_names_the_file_and_the_key(tmp_path, text, said):
    with pytest.raises(TaskError, match=r"tool_faults\.yaml") as error:
        read(tmp_path, text)
    assert said in str(error.value)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (one("kind: X"), "never fires"),
        (one("kind: X, max_injections: 1, probabilty: 1"), "probability"),
        (one("kind: delayed_response, max_injections: 1"), "Did you mean DELAYED_RESPONSE?"),
        (one("kind: X, max_injections: 1, delay_seconds: 1"), "has no effect"),
        ("", "is empty"),
    ],
)
def test_a_likely_slip_is_a_warning(tmp_path, text, said):
    [warning] = read(tmp_path, text)[1]
    assert said in warning
