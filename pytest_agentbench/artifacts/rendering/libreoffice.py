"""Pages of documents, decks and workbooks, by way of LibreOffice and PDF."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from pytest_agentbench.artifacts.rendering.office_copy import write_cells, write_copy
from pytest_agentbench.artifacts.rendering.pictures import pdf_pages
from pytest_agentbench.artifacts.rendering.pieces import RenderError, Rendering, RenderJob

# The import filter (named, so that LibreOffice does not guess), its program, and its unit.
_KINDS = {
    "docx": ("MS Word 2007 XML", "Writer", "page"),
    "pptx": ("Impress MS PowerPoint 2007 XML", "Impress", "slide"),
    "xlsx": ("Calc MS Excel 2007 XML", "Calc", "page"),
    "xls": ("Calc MS Excel 2007 XML", "Calc", "page"),
    "odt": ("writer8", "Writer", "page"),
    "odp": ("impress8", "Impress", "slide"),
    "ods": ("calc8", "Calc", "page"),
}
_SETTINGS = (
    ("Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Common/Security/Scripting", "MacroSecurityLevel", "3"),
    ("Common/Security/Scripting", "DisableActiveContent", "true"),
    ("Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
    # The two programs number "never" differently.
    ("Writer/Content/Update", "Link", "2"),
    ("Calc/Content/Update", "Link", "1"),
)
_SYSTEM = (
    *("/usr", "/bin", "/lib", "/lib64", "/nix/store", "/etc/alternatives", "/etc/ld.so.cache"),
    *("/etc/fonts", "/etc/libreoffice", "/var/cache/fontconfig", "/var/lib/libreoffice"),
)


def render(job: RenderJob) -> Rendering:
    (found,) = convert([job])
    if isinstance(found, RenderError):
        raise found
    return found


def convert(jobs: Sequence[RenderJob]) -> Iterator[Rendering | RenderError]:
    """Files of one format, in one start of LibreOffice, since starting is most of its work."""
    import_filter, part, unit = _KINDS[jobs[0].format]
    program = Path(str(jobs[0].program))
    if not (folder := Path("office").absolute()).exists():
        _write_profile(folder / "profile")
    # Not a random name, which a document could print.
    (work := folder / str(len(os.listdir(folder)))).mkdir()
    copies = [_copy(job, work / str(number)) for number, job in enumerate(jobs)]
    command = [
        *_sandbox_command(program, folder),
        str(program),
        f"-env:UserInstallation={(folder / 'profile').as_uri()}",
        *("--headless", "--norestore", "--nolockcheck", f"--infilter={import_filter}"),
        *("--convert-to", "pdf", "--outdir", str(work), *(str(copy) for copy, _ in copies)),
    ]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    for job, (copy, notes) in zip(jobs, copies, strict=True):
        if (pdf := work / f"{copy.parent.name}.pdf").is_file():
            pages = pdf_pages(pdf, unit, job.limits)
            yield Rendering(pages.pieces, (*pages.notes, *notes))
        else:
            said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
            cause = said or f"status {done.returncode}"
            yield RenderError(
                f"LibreOffice made no pages of it ({cause}). It needs {part} installed"
            )


def _copy(job: RenderJob, folder: Path) -> tuple[Path, list[str]]:
    folder.mkdir()
    source, format = job.path, job.format
    if format == "xls":  # Its links and macros cannot be taken out, so its cells are copied.
        write_cells(source, source := folder / "cells.xlsx")
        format = "xlsx"
    copy = folder / f"{folder.name}.{format}"
    return copy, write_copy(source, copy, format)


def _write_profile(profile: Path) -> None:
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{path}">'
        f'<prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop></item>'
        for path, name, value in _SETTINGS
    )
    (profile / "user").mkdir(parents=True)
    (profile / "user/registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    )


def _sandbox_command(program: Path, folder: Path) -> list[str]:
    """Where bubblewrap works, LibreOffice has no network and sees only the system's programs."""
    if not (bwrap := shutil.which("bwrap")):
        return []
    command = [bwrap, "--unshare-all", "--die-with-parent", "--proc", "/proc", "--dev", "/dev"]
    command += ["--tmpfs", "/tmp", "--bind", str(folder), str(folder), "--chdir", str(folder)]
    command += ["--setenv", "HOME", str(folder), "--setenv", "TMPDIR", str(folder)]
    installed = [one for one in program.resolve().parents if "office" in one.name.lower()]
    for path in map(str, (*_SYSTEM, *installed[:1])):
        command += ["--ro-bind-try", path, path]
    probe = subprocess.run([*command, "test", "-x", program], capture_output=True)
    return [] if probe.returncode else command
