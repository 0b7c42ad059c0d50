import pytest
from playwright.sync_api import sync_playwright

from pytest_agentbench.artifacts.rendering.render import find_chromium
from pytest_agentbench.report.page import write_report


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium()).new_context().new_page()


@pytest.fixture
def report(tab, tmp_path):
    """Opens a report, and fails on any script error, refusal by the policy, or request."""
    problems = []
    target = tmp_path / "report.html"
    listeners = {
        "pageerror": lambda error: problems.append(error),
        "console": lambda message: problems.append(message.text),
        "request": lambda request: (
            request.url.startswith((tmp_path.as_uri(), "data:", "blob:"))
            or problems.append(request.url)
        ),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def show(*records, runs=None, **options):
        write_report(runs or [(tmp_path, records)], target, **options)
        tab.goto("about:blank")
        tab.goto(target.as_uri())
        return tab

    show.problems = problems
    yield show
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not problems
