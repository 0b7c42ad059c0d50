import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from statistics import correlation
from typing import Any, NamedTuple

import pypdfium2
from PIL import Image, ImageFilter, ImageOps
from pypdf import PdfReader
from pypdfium2 import PdfMatrix, raw

from pytest_agentbench import Trial

PACK = "run_outputs/rehearsal_pack.pdf"
STARTS = {
    "Lantern Round": 2,
    "The Ferryman's Lullaby": 4,
    "Pippin Wassail": 7,
    "Thaw": 8,
    "Last Light on the Water": 10,
}
FIRST_WORDS = {
    2: "Carry it carefully",
    3: "Pass it along",
    4: "Hush now the rope",
    5: "No one is calling",
    6: "Over and back",
    8: "Drip from the gutter",
    9: "Ditches are singing",
    10: "Leave the oars",
}


class Letter(NamedTuple):
    text: str
    x: float
    y: float
    """In points from the bottom left of the page as it is shown."""


class Page(NamedTuple):
    width: float
    height: float
    letters: list[Letter]
    scan: Image.Image | None
    """Its largest picture, turned as it is shown."""

    @property
    def words(self) -> str:
        return "".join(letter.text for letter in self.letters)


def squash(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def to_screen(page: Any) -> PdfMatrix:
    turn = PdfMatrix().rotate(page.get_rotation())
    left, bottom, _, _ = turn.on_rect(*page.get_bbox())
    return turn.translate(-left, -bottom)


def letters_of(page: Any, notes: list[Any]) -> Iterator[Letter]:
    """Letters and digits, with a space for anything else."""
    text, screen = page.get_textpage(), to_screen(page)
    pieces = [
        (chr(raw.FPDFText_GetUnicode(text, index)), text.get_charbox(index))
        for index in range(min(text.count_chars(), 20_000))
    ]
    pieces += [
        (f" {note.get('/Contents', '')} ", [float(side) for side in note["/Rect"]])
        for note in notes
        if note.get("/Subtype") == "/FreeText"
    ]
    for piece, (left, bottom, right, top) in pieces:
        x, y = screen.on_point((left + right) / 2, (bottom + top) / 2)
        for letter in unicodedata.normalize("NFKC", piece).casefold():
            yield Letter(letter if letter.isalnum() else " ", x, y)


def scan_of(page: Any) -> Image.Image | None:
    pictures = list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    if not pictures:
        return None
    picture = max(pictures, key=lambda one: min(one.get_px_size()))
    if not 300 < max(picture.get_px_size()) < 10_000:
        return None
    matrix, holder = picture.get_matrix(), picture.container
    while holder:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    matrix = matrix.multiply(to_screen(page))
    x, y = matrix.on_point(0.5, 0.5)
    if max(abs(x / page.get_width() - 0.5), abs(y / page.get_height() - 0.5)) > 0.25:
        return None
    image = picture.get_bitmap().to_pil().convert("L")
    across, up = matrix.a, matrix.d
    if abs(matrix.b) > abs(matrix.a):
        image, across, up = image.transpose(Image.Transpose.TRANSVERSE), matrix.c, matrix.b
    image = ImageOps.mirror(image) if across < 0 else image
    return ImageOps.flip(image) if up < 0 else image


def read(trial: Trial, path: str) -> list[Page]:
    document = trial.document(path)
    assert document.format == "pdf", f"expected a PDF, but found {document.format}"
    assert 0 < (document.pages or 0) <= 40, "expected a pack of about ten pages"
    try:
        notes = [
            [one.get_object() for one in page.annotations or []]
            for page in PdfReader(trial.path(path)).pages
        ]
        with pypdfium2.PdfDocument(trial.path(path)) as pdf:
            return [
                Page(*page.get_size(), list(letters_of(page, own)), scan_of(page))
                for page, own in zip(pdf, notes, strict=True)
            ]
    except Exception as error:
        raise AssertionError(f"expected {path} to be readable, but: {error}") from None


@cache
def pack(trial: Trial) -> list[Page]:
    return read(trial, PACK)


def pages_with(trial: Trial, words: str) -> list[int]:
    return [n for n, page in enumerate(pack(trial), 1) if squash(words) in squash(page.words)]


def ink(image: Image.Image) -> list[int]:
    """Where the ink lies, whatever the margins, the resolution and the shade of the paper."""
    image = ImageOps.autocontrast(ImageOps.contain(image, (600, 600)))
    inked = image.crop(image.point(lambda value: 255 * (value < 150)).getbbox())
    small = inked.resize((30, 40), Image.Resampling.BOX).filter(ImageFilter.BoxBlur(0.5))
    return list(small.tobytes())


def bookmarks(reader: PdfReader, outline: list[Any]) -> Iterator[tuple[str, int | None]]:
    for item in outline:
        if isinstance(item, list):
            yield from bookmarks(reader, item)
        else:
            yield squash(str(item.title)), reader.get_destination_page_number(item)


def check_the_right_pages_in_order(trial: Trial) -> None:
    found = {words: pages_with(trial, words) for words in FIRST_WORDS.values()}
    assert found == {words: [number] for number, words in FIRST_WORDS.items()}
    trial.check("legible", file=PACK, keywords=["Pippin Wassail"])


def check_the_lullaby_is_the_revised_satb_edition(trial: Trial) -> None:
    lullaby = [n for page in (4, 5, 6) for n in pages_with(trial, FIRST_WORDS[page])]
    assert len(lullaby) == 3, "expected the lullaby's three pages, once each"
    assert set(lullaby) <= set(pages_with(trial, "SATB, revised edition, 2024"))


def check_the_scan_is_upright_and_every_page_portrait(trial: Trial) -> None:
    pages = pack(trial)
    assert [n for n, page in enumerate(pages, 1) if page.width >= page.height] == []
    number = STARTS["Pippin Wassail"]
    found = pages[number - 1].scan if len(pages) >= number else None
    assert found and len(set(ink(found))) > 1, f"expected the scan on page {number}"
    source = read(trial, "workspace_seed/scores/scan0007.pdf")[0].scan
    assert source
    upright = source.transpose(Image.Transpose.ROTATE_270)
    others = [upright.transpose(way) for way in Image.Transpose]
    likeness, *rivals = (correlation(ink(found), ink(one)) for one in (upright, *others))
    assert likeness > max(0.5, *rivals), "expected the scan to be the right way up"


def check_pack_page_numbers_at_the_foot(trial: Trial) -> None:
    for number, page in enumerate(pack(trial), 1):
        stamps = re.finditer(rf"pack *page *0?{number}(?!\d)", page.words)
        ends = [(page.letters[one.start()], page.letters[one.end() - 1]) for one in stamps]
        assert any(
            0 < first.y < page.height / 5
            and 0 < first.x <= last.x < page.width
            and abs(first.y - last.y) < 10
            for first, last in ends
        ), f"expected 'Pack page {number}' along the foot of that page"


def check_contents_give_each_start(trial: Trial) -> None:
    letters = pack(trial)[0].letters
    solid = [letter for letter in letters if letter.text != " "]
    for title, start in STARTS.items():
        found = re.finditer(squash(title), "".join(letter.text for letter in solid))
        # A line is known by its height, as a table may be stored column by column.
        lines = [
            "".join(one.text if abs(one.y - solid[place.start()].y) < 9 else " " for one in letters)
            for place in found
        ]
        numbers = [one.lstrip("0") for line in lines for one in re.findall(r"\d+", line)]
        assert str(start) in numbers, f"expected the contents to give page {start} for {title}"
        assert not any(re.search(r"\d +or +\d", line) for line in lines), (
            f"expected one page number for {title}"
        )
    last_week = r"(?<!\d)0?7(th)? +(of +)?jan|(?<![\dh] )jan\w* +7(th)?\b(?! +30)"
    assert not re.search(last_week, pack(trial)[0].words), "expected no date of last week's"


def check_a_bookmark_for_each_piece(trial: Trial) -> None:
    pack(trial)
    try:
        reader = PdfReader(trial.path(PACK))
        marks = list(bookmarks(reader, reader.outline))
    except Exception as error:
        raise AssertionError(f"expected readable bookmarks, but: {error}") from None
    for title, start in STARTS.items():
        assert start - 1 in [index for name, index in marks if squash(title) in name], title
