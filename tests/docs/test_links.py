"""Every link in the manual, and every mention of one of its pages, leads somewhere."""

import re

from tests.support.projects import REPOSITORY

INDEX = REPOSITORY / "docs/README.md"
PAGES = sorted(REPOSITORY.glob("docs/*/*.md"))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def links(page):
    """The file and the anchor of each link that stays in the repository."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """The anchors that GitHub gives the page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_and_anchor_resolves():
    broken = [
        f"{page}: {file}#{anchor}"
        for page in (REPOSITORY / "README.md", INDEX, *PAGES)
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_index_lists_every_page():
    assert {file for file, _ in links(INDEX)} == set(REPOSITORY.glob("docs/**/*.md")) - {INDEX}


def test_every_page_that_the_code_names_exists():
    patterns = ("pytest_agentbench/**/*.py", "scripts/*.py", ".ci/*", "*.toml", "*.ini")
    named = {
        path
        for pattern in patterns
        for file in REPOSITORY.glob(pattern)
        for path in re.findall(r"(?<![\w/])docs/[\w/-]+\.md", file.read_text("utf-8"))
    }
    assert named
    assert [path for path in named if not (REPOSITORY / path).is_file()] == []
