"""Whatever an agent prints or leaves behind, what it delivered is graded."""

import io
import json
import os

import pytest

from pytest_agentbench.guest import tree
from pytest_agentbench.results.files import TrialFiles
from pytest_agentbench.testing import ScriptedModel, verdict
from tests.support.projects import ANSWER, rubric_files
from tests.support.sandboxes import opened

DELIVER = "cd /outputs; echo 42 >a.txt\n"
NO_EXTRAS = {"id": "tidy", "type": "no_extra_files", "args": {"root": "run_outputs"}}
ODD_NAMES = [b"\xff\xfe.txt", b"a\nb", b"\x1b[2J\x01", b"\xff" * 255, b"]]><b>.html", b"-rf"]
PEAK_MEMORY = """
    import pathlib, re

    def pytest_unconfigure():
        status = pathlib.Path("/proc/self/status").read_text()
        pathlib.Path("peak").write_text(re.search(r"VmHWM:\\s*(\\d+)", status)[1])
"""


def python(code):
    return f"python3 - <<'END'\nimport os\n{code}\nEND\n"


def collected(tmp_path, sizes, entries=1000, size=1000):
    """Make files of these sizes, and return the paths that arrive and those left out."""
    source, target, stream = tmp_path.resolve() / "in", tmp_path / "out", io.BytesIO()
    for path, length in sizes.items():
        (source / path).parent.mkdir(parents=True, exist_ok=True)
        (source / path).write_bytes(bytes(length))
    tree.Collector(stream, [str(source)], entries, size).send(str(source))
    tree.write_entry(stream, "end", "")
    left_out = tree.receive(io.BytesIO(stream.getvalue()), str(target), links=False)
    arrived = {str(path.relative_to(target)): path for path in target.rglob("*")}
    assert len(arrived) <= entries
    assert sum(path.stat().st_size for path in arrived.values() if path.is_file()) <= size
    for path in sizes.keys() - arrived.keys():
        while path not in left_out:
            assert path, "a file is gone without a reason"
            path = os.path.dirname(path)
    return arrived, left_out


@pytest.mark.parametrize("deliverable", ["z.txt", "z/report.txt", "z/src/a/b/c/d.txt"])
@pytest.mark.parametrize("junk", ["a{}", "a{:05}.txt", "a{}/f", "a/{}", "z/a{}", "a/b/c/{}/f"])
@pytest.mark.parametrize("limit", [{"entries": 60}, {"size": 600}], ids=["entries", "bytes"])
def test_junk_that_sorts_first_does_not_crowd_out_a_deliverable(tmp_path, junk, deliverable, limit):
    sizes = {junk.format(number): 10 for number in range(61)} | {deliverable: 4}
    arrived, left_out = collected(tmp_path, sizes, **limit)
    assert deliverable in arrived
    assert left_out


@pytest.mark.parametrize(
    "junk", [{"a.bin": 1000}, {f"a{n}/f": 20 for n in range(50)}, {f"{n}": 20 for n in range(50)}]
)
def test_neither_one_large_file_nor_many_small_ones_take_all_the_room(tmp_path, junk):
    arrived, _ = collected(tmp_path, junk | {"z.pptx": 300})
    assert "z.pptx" in arrived


def test_nothing_is_cut_at_the_limits_exactly(tmp_path):
    sizes = {"a/b/c": 900, "a/d": 0, "e": 99, "f/g": 1}
    assert collected(tmp_path, sizes, entries=7)[1] == {}


def test_long_paths_count_for_more_so_that_the_list_of_them_stays_small(tmp_path):
    sizes = {f"{'d' * 255}/{'e' * 255}/{number}": 0 for number in range(50)}
    arrived, _ = collected(tmp_path, sizes, entries=33)
    assert len(arrived) == 2 + 10


def test_a_file_past_the_entry_limit_costs_only_the_checks_that_need_its_folder(project):
    def absent(name, file):
        return {"id": name, "type": "file_not_exist", "args": {"file": f"run_outputs/{file}"}}

    project.write(
        "conftest.py",
        "from pytest_agentbench.sandbox import supervised\nsupervised.MOST_FILES = 300",
    )
    checks = [ANSWER, absent("whole", "z/draft"), absent("cut", "299")]
    project.task("one", DELIVER + "mkdir z; touch z/a {1..298} 299", checks)
    run = project.run("--agent=oracle").expect(failed=1)
    assert [check["status"] for check in run.trial["checks"]] == ["passed", "passed", "failed"]
    assert "past the limit of 300 files" in run.trial["checks"][2]["detail"]


def test_odd_names_depths_links_and_modes_are_graded_and_reported(project, backend):
    mess = f"""
os.mkdir("site"); os.chdir("site")
for name in {ODD_NAMES}:
    open(name, "w").write("hello")
for number in range(1100):
    os.symlink(str(number + 1), f"/workspace/{{number}}")
os.symlink("/workspace/0", "chain")
os.symlink("/proc/1/fd/0", "closed")
os.symlink(b"/\\x01" * 2000, "far")
for name, levels in (("d", 1100), ("w" * 255, 20)):
    os.chdir("/outputs/site")
    for _ in range(levels):
        os.mkdir(name); os.chdir(name)
"""
    solve = DELIVER + python(mess) + "chmod 0 a.txt site/d site /outputs /workspace /logs"
    rerun = {"id": "rerun", "type": "command", "args": {"run": "grep 42 /outputs/a.txt"}}
    project.task("one", solve, [ANSWER, rerun, NO_EXTRAS], files=rubric_files("run_outputs/site"))
    with ScriptedModel(lambda request: verdict(request, 3)) as model:
        project.use(model)
        run = project.run("--agent=oracle", "--bench-judge=openai/j", sandbox=backend.name)
    assert (run.trial["status"], run.trial["judge"]) == ("finished", 0.75)
    assert [check["status"] for check in run.trial["checks"]] == ["passed", "passed", "failed"]
    files = TrialFiles.saved(project.root, run.file(""), ())
    assert set(ODD_NAMES) <= set(os.listdir(os.fsencode(files.find("run_outputs/site"))))
    left_out = json.loads(run.file("logs/left_out.json").read_text())
    assert left_out["run_outputs/site/chain"] == "it is a link that cannot be followed"
    assert "it is a link" in left_out["run_outputs/site/closed"]
    assert len(left_out["run_outputs/site/far"]) < 200
    assert "64 levels" in left_out["run_outputs/site" + "/d" * 64]
    assert "2048 bytes" in left_out["run_outputs/site" + f"/{'w' * 255}" * 8]
    assert len(run.trial["left_out"]) == 200
    assert run.properties("one")["judge"] == "0.75"
    assert "\x1b" not in run.output
    assert (run.path / "report.html").is_file()


def test_a_sparse_file_stops_at_the_storage_limit_and_above_it_is_left_out(project, backend):
    solve = DELIVER + "truncate -s 50G 0.bin"
    project.task("default", solve)
    project.task("roomy", solve, settings={"environment": {"storage_mb": 60_000}})
    trials = project.run("--agent=oracle", sandbox=backend.name).expect(passed=2).trials
    assert "File size limit exceeded" in trials["default"]["reason"]
    assert trials["roomy"]["status"] == "finished"
    assert "51,200 MB" in trials["roomy"]["left_out"]["run_outputs/0.bin"]


def test_a_flood_without_a_newline_is_not_held_in_memory(project):
    project.write("conftest.py", PEAK_MEMORY)
    project.task("one", DELIVER + "head -c 400M /dev/zero | tr '\\0' '\\377'; false")
    run = project.run("--agent=oracle").expect(passed=1)
    assert int((project.root / "peak").read_text()) >> 10 < 300
    assert len(run.trial["reason"]) < 400


def test_bubblewrap_removes_locked_and_deep_folders(bubblewrap, monkeypatch, tmp_path):
    bubblewrap.prepare(None, print)
    monkeypatch.setenv("AGENTBENCH_CACHE", str(tmp_path))
    nest = 'for _ in range(2100):\n os.mkdir("d"); os.chdir("d"); os.chmod("..", 0)'
    with opened(bubblewrap) as box:
        assert box.run(python(nest)).exit_code == 0
        (workspace,) = tmp_path.glob("*/*/root/workspace")
    assert not workspace.parent.exists()
