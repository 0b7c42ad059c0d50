import os

from pytest_agentbench.artifacts import preloading
from pytest_agentbench.artifacts.reader import Reader
from tests.support.sandboxes import eventually


def test_only_the_readers_of_checked_files_are_imported_and_not_here(tmp_path, monkeypatch):
    for name in ("wanted", "other"):
        noted = f"open({str(tmp_path / name)!r}, 'w').write(str(os.getpid()))"
        (tmp_path / f"{name}_reader.py").write_text(f"import os\n{noted}\nread = None\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(preloading, "_AFTER_SECONDS", 0)
    readers = {"other": Reader("other_reader:read"), "a": Reader("wanted_reader:read", ("dwg",))}

    with preloading.readers_preloaded(["run_outputs/Plan.DWG"], readers):
        eventually(lambda: (tmp_path / "wanted").exists() and (tmp_path / "wanted").read_text())

    assert (tmp_path / "wanted").read_text() != str(os.getpid())
    assert not (tmp_path / "other").exists()
