"""The ocr_extract tool."""

from __future__ import annotations

import argparse

from . import process
from .fields import Omission


def main(arguments: list[str], omission: Omission | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="ocr_extract",
        description="Read the text in an image into OUTPUT_BASE.txt. Needs tesseract on PATH.",
        epilog="Example: ocr_extract notes.png /outputs/notes",
    )
    parser.add_argument("image", metavar="IMAGE")
    parser.add_argument("base", metavar="OUTPUT_BASE", help="without .txt; 'stdout' prints instead")
    parser.add_argument("-l", "--lang", help="tesseract's languages, such as chi_sim+eng")
    given = parser.parse_args(arguments)
    if not process.find_real("tesseract"):
        process.complain("ocr_extract: tesseract: command not found. Install it first.")
        return 127
    languages = ["-l", given.lang] if given.lang else []
    return process.wait(process.start("tesseract", [given.image, given.base, *languages]))
