import base64
import json
import re
import sys
import zlib

READERS = """
    from pytest_agentbench import Document, Reader

    def pytest_agentbench_readers():
        read = lambda path: Document("mirror", path.read_bytes().decode().strip("\\0")[::-1])
        return {"mirror": Reader(read, suffixes=(".mir",))}
"""


def previews(page):
    packed = re.search(r'id="details"[^>]*>([^<]*)', page.read_text())[1].split()[0]
    return [
        one.get("text") for one in json.loads(zlib.decompress(base64.b64decode(packed)))["files"]
    ]


def test_previews_come_from_the_projects_readers(project):
    solve = r"cd /outputs; printf 42 >a.txt; printf 'olleh\0' >binary.mir; printf txet >text.mir"
    project.task("t", solve)
    project.write("benchmark_tasks/conftest.py", READERS)
    run = project.run("--agent=oracle").expect(passed=1)
    assert previews(run.path / "report.html") == ["42", "hello", "text"]
    command = f"{sys.prefix}/bin/agentbench", "report", run.path
    assert project.pytester.run(*command).ret == 0
    assert previews(project.root / "report.html") == ["42", "hello", "text"]
    project.write("benchmark_tasks/conftest.py", "import missing")
    assert "only the built-in readers" in project.pytester.run(*command).stderr.str()
    assert previews(project.root / "report.html")[-1] == "txet"
