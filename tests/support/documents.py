"""Making the files that agents deliver, and a finished trial to hold them."""

import io
import zipfile

from pytest_agentbench.artifacts.builtin import pytest_agentbench_readers
from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.checks.builtin import pytest_agentbench_check_types
from pytest_agentbench.checks.runner import run_checks, validate_checks
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.plugin.compat import rewrite_asserts
from pytest_agentbench.results.files import TrialFiles
from pytest_agentbench.tasks.model import Check, Task


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def workbook(**sheets):
    """Each keyword is a sheet, given as a mapping from address to value or (value, format)."""
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for address, content in cells.items():
            if isinstance(content, tuple):
                content, sheet[address].number_format = content
            sheet[address] = content
    return book


def xlsx(cells):
    return saved(workbook(Sheet=cells))


def docx(body):
    """A Word file whose body is this XML."""
    import docx as python_docx

    blank = saved(python_docx.Document())
    return edited(blank, "word/document.xml", "<w:body>", f"<w:body>{body}")


def edited(package, member, old, new):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(package)) as source, zipfile.ZipFile(buffer, "w") as target:
        assert old.encode() in source.read(member)
        for name in source.namelist():
            content = source.read(name)
            if name == member:
                content = content.replace(old.encode(), new.encode())
            target.writestr(name, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def pdf(*pages, annotations="", font="/Subtype/Type1/BaseFont/Helvetica"):
    """Each page is text, with a line of the page for each of its lines."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<</Type/Font{font}>>",
    ]
    for page in pages:
        lines = " ".join(f"({line}) Tj T*" for line in page.split("\n"))
        stream = f"BT /F1 12 Tf 14 TL 72 720 Td {lines} ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects) + 2} 0 R"
            f"/Resources<</Font<</F1 3 0 R>>>>/Annots[{annotations}]>>"
        )
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    text, table = "%PDF-1.4\n", ""
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    return (
        f"{text}xref\n0 {size}\n0000000000 65535 f \n{table}"
        f"trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(text)}\n%%EOF\n"
    ).encode()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(path, content, doc_type=None):
    return DocumentCache(pytest_agentbench_readers()).read(write(path, content), doc_type)


def make_task(root, checks=(), module=None):
    path = root / "task"
    path.mkdir(exist_ok=True)
    source = None if module is None else write(path / "evaluator/checks.py", module)
    return Task("task", path, "", checks=tuple(checks), checks_module=source)


def grade(root, outputs, checks=(), module=None, left_out=None):
    """Validate and run checks on a trial that left these files in /outputs."""
    for name, content in outputs.items():
        write(root / "trial/outputs" / name, content)
    task, types = make_task(root, checks, module), pytest_agentbench_check_types()
    validate_checks(task, types)
    files = TrialFiles(task.path, root / "trial", left_out or {})
    trial = Trial(task, files, DocumentCache(pytest_agentbench_readers()))
    return run_checks(task, trial, types, rewrite_asserts)


def verdict(root, name, content, type, **args):
    """The result of one check on one file."""
    check = Check("it", type, {"file": f"run_outputs/{name}", **args})
    return grade(root, {name: content}, [check])[0]
