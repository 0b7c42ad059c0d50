import re

from tests.support.projects import REPOSITORY

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, as in Debian 12, mismatches these. An atomic group is safe."""
    sources = [
        path
        for folder in ("pytest_agentbench", "benchmark_tasks")
        for path in (REPOSITORY / folder).rglob("*.py")
    ]
    assert sources
    assert [path for path in sources if POSSESSIVE_GROUP.search(path.read_text("latin-1"))] == []
