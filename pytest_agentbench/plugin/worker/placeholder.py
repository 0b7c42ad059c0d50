"""An item that does nothing, which controller/scheduling.py sends after each trial."""

from __future__ import annotations

from collections.abc import Generator
from functools import partial

import pytest

from pytest_agentbench.plugin import compat


class Placeholder(pytest.Item):
    def runtest(self) -> None:
        raise AssertionError("it is never run")


class PlaceholderHooks:
    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        session.items.append(Placeholder.from_parent(session, name="session fixtures"))
        try:
            return (yield)
        finally:
            session.items.pop()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> bool | None:
        if not isinstance(item, Placeholder):
            return None
        if nextitem is None:  # No test is left to tear the session's fixtures down.
            end = partial(compat.tear_down_all, item.session)
            call = pytest.CallInfo.from_call(end, "teardown", reraise=KeyboardInterrupt)
            if call.excinfo:
                item.ihook.pytest_runtest_logreport(
                    report=pytest.TestReport.from_item_and_call(item, call)
                )
        return True
