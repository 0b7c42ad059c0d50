"""Whether the agent's data made a check raise, or the check has a bug of its own."""

from __future__ import annotations

import ast
import datetime
import inspect
import itertools
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from types import FrameType, TracebackType

from pytest_agentbench.artifacts.mistakes import is_bad_call, no_input_causes
from pytest_agentbench.artifacts.reader import Document
from pytest_agentbench.checks.data_flow import DataFlow, operands, unpacks
from pytest_agentbench.checks.reads import span_of
from pytest_agentbench.checks.trial import Trial, UnknownName
from pytest_agentbench.core.errors import BenchError

_PACKAGE = Path(__file__).parents[1]
_VALUES = (
    *(dict, list, tuple, str, bytes, int, float, bool, Decimal),
    *(datetime.datetime, datetime.date, datetime.time, datetime.timedelta),
)
# No file holds one of these, so the check chose to use it where it does not fit.
_NOT_A_VALUE = re.compile(
    r"(?:'|not |got )(?:Trial|Document|StyledDocument|Media|Workbook|Sheet|Cell|Completed"
    r"|function|method|builtin_function_or_method|module|type|generator|map|filter|zip"
    r"|dict_keys|dict_values|dict_items|(?:_io\.)?TextIOWrapper|(?<!for /: ')PosixPath)\b"
    r"|^isinstance\(\) arg 2"
)


def caused_by_agents_data(error: BaseException, trial: Trial) -> bool:
    """Whether data can cause the exception, and the expression that raised it had the agent's."""
    source, steps = trial.reads.source, list(_steps(error.__traceback__))
    own = [step for step in steps if step.tb_frame.f_code.co_filename == source]
    if not source or not own or not _data_can_cause(error):
        return False
    if isinstance(error, FileNotFoundError):
        # What a library misses may be a program, or a file of its own.
        opener = steps[-1].tb_frame.f_globals.get("__name__", "")
        is_plain_open = steps[-1] is own[-1] or opener.startswith("pathlib")
        if not is_plain_open or Path(str(error.filename)).is_relative_to(trial.task.path):
            return False
    try:
        tree = ast.parse(Path(source).read_bytes())
    except (OSError, SyntaxError, ValueError):
        return False
    flow = DataFlow(tree, trial.reads.spans(), _fixed_names(step.tb_frame for step in own))
    # A deep recursion repeats its calls.
    spans = [span_of(step.tb_frame.f_code, step.tb_lasti) for step in own]
    nodes = [flow.node_at(span) for span in (*dict.fromkeys(spans[:-1]), spans[-1])]
    for call, callee in itertools.pairwise(nodes):
        flow.enter(call, callee)
    in_our_code = bool(own[-1].tb_next and _is_ours(own[-1].tb_next.tb_frame))
    names = flow.names_at(nodes[-1])
    suspects = _possible_causes(error, nodes[-1], flow, in_our_code=in_our_code)
    return any(flow.depends(one, names) for one in suspects)


def _data_can_cause(error: BaseException) -> bool:
    if not isinstance(error, Exception) or no_input_causes(error):
        return False
    if isinstance(error, BenchError):
        return isinstance(error, UnknownName)
    if isinstance(error, AttributeError):
        return _fits_another_value(error)
    if isinstance(error, TypeError):
        return not _NOT_A_VALUE.search(str(error))
    vague = (Exception, RuntimeError, NotImplementedError)
    return type(error) not in vague and not isinstance(error, MemoryError | re.error | Warning)


def _fits_another_value(error: AttributeError) -> bool:
    """A list has no ``items`` but a mapping has, whereas ``itmes`` is a slip on any data."""
    kind, name = type(error.obj), error.name or ""
    if kind in _VALUES:
        return any(hasattr(other, name) for other in _VALUES)
    if isinstance(error.obj, Document):
        return any(hasattr(other, name) for other in Document.__subclasses__())
    # None stands for what was not found, and other libraries choose a class by a file's content.
    return not kind.__module__.startswith((_PACKAGE.name, "pathlib"))


def _possible_causes(
    error: BaseException, node: ast.AST, flow: DataFlow, *, in_our_code: bool
) -> list[ast.AST]:
    """The parts of the source that decided the exception."""
    if isinstance(node, ast.Call) and is_bad_call(error):
        return unpacks(node)
    if isinstance(node, ast.Call) and in_our_code:
        given = [*node.args, *(one.value for one in node.keywords)]
        if isinstance(error, UnknownName):
            written = [one.value for one in given if isinstance(one, ast.Constant)]
            return [] if error.name in written else list(given)
        # The first of several arguments is a path, whose file was found.
        return list(given[1:] or given) if isinstance(error, TypeError | AttributeError) else []
    if isinstance(error, UnknownName):
        return []
    if isinstance(node, ast.Raise):
        return [node, *_conditions(node, flow)]
    return operands(node) if isinstance(node, ast.stmt) else [node]


def _conditions(node: ast.AST, flow: DataFlow) -> Iterator[ast.AST]:
    """What led to a statement: the tests around it, and the earlier ways out that were missed."""
    for parent in flow.ancestors(node):
        is_function = isinstance(parent, ast.FunctionDef)
        if isinstance(node, ast.ExceptHandler):
            yield from getattr(parent, "body", ())
        elif not is_function:
            yield from operands(parent)
        block = getattr(parent, "body", [])
        for earlier in block[: block.index(node)] if node in block else ():
            if any(isinstance(one, ast.Return | ast.Continue) for one in ast.walk(earlier)):
                yield earlier
        if is_function:
            return
        node = parent


def _steps(step: TracebackType | None) -> Iterator[TracebackType]:
    while step:
        yield step
        step = step.tb_next


def _fixed_names(frames: Iterable[FrameType]) -> set[str]:
    return {
        name
        for frame in frames
        for name, value in {**frame.f_globals, **frame.f_locals}.items()
        if isinstance(value, Trial) or inspect.ismodule(value)
    }


def _is_ours(frame: FrameType) -> bool:
    return Path(frame.f_code.co_filename).is_relative_to(_PACKAGE)
