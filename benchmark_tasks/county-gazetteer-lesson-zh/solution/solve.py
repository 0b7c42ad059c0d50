"""Collates the transcription with the edition and its errata, and finishes the slides."""

import argparse
import re
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import pypdfium2
from docx import Document
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import PP_ALIGN
from pptx.shapes.autoshape import Shape
from pptx.slide import Slide
from pptx.util import Inches, Pt

DIGITS = "一二三四五六七八九"
RED, INK = RGBColor(0x8C, 0x2F, 0x24), RGBColor(0x33, 0x30, 0x2B)
DEEDS = {
    "始筑": "带领百姓筑起土堰",
    "堰决": "招工修好被大水冲垮的堰",
    "易土以石": "把土堰改砌成石堰",
    "立碑": "立碑，定下两乡分水的规矩",
    "增置": "在堰东添了两座水闸",
    "捐田": "捐出田地，用田租年年修堰",
    "浚之": "召集众人挖去淤沙",
}
REASONS = {
    "十": "衍文，即多出了字。职官表中，麦守谦成化十一年已经去任，也可作旁证。",
    "壁": "形近而误。职官表也写作“璧”，下面是“玉”。",
    "三": "讹字。景区解说词虽也说“三千亩”，但它未核县志，不足为据。",
    "": "脱文，即漏了字。少一个“不”，禁令就成了许可。",
    "已": "形近而误。天干里只有“己”，没有“已”。",
}


class Event(NamedTuple):
    year: int
    reign: str
    person: str
    deed: str


def numeral(number: int) -> str:
    tens, ones = divmod(number, 10)
    text = (DIGITS[tens - 1] if tens > 1 else "") + ("十" if tens else "")
    return "元" if number == 1 else text + (DIGITS[ones - 1] if ones else "")


def cycle(year: int) -> str:
    return "甲乙丙丁戊己庚辛壬癸"[(year - 4) % 10] + "子丑寅卯辰巳午未申酉戌亥"[(year - 4) % 12]


def event(passage: str, eras: dict[str, int], arrivals: dict[str, str]) -> Event:
    def count(text: str) -> int:
        return next(n for n in range(1, 62) if text[2:].startswith(numeral(n) + "年"))

    era = passage[:2]
    person = re.findall(r"(?:知县|县丞|主簿|孀妇|贡生)(.{3})", passage)[0]
    if passage[2] in DIGITS + "十":
        number = count(passage)
    else:
        # A long reign meets a cyclical name twice; the official's term says which is meant.
        since = count(arrivals[person]) if person in arrivals else 1
        number = next(n for n in range(since, 62) if cycle(eras[era] + n - 1) == passage[2:4])
    deed = next(deed for key, deed in DEEDS.items() if key in passage)
    return Event(eras[era] + number - 1, f"{era}{numeral(number)}年", person, deed)


def draw(slide: Slide, events: list[Event]) -> None:
    def add(kind: MSO_SHAPE, *box: float, colour: RGBColor = RED) -> Shape:
        shape = slide.shapes.add_shape(kind, *map(Inches, box))
        shape.fill.solid()
        shape.fill.fore_color.rgb, shape.line.color.rgb = colour, RED
        shape.shadow.inherit = False
        return shape

    prompt = slide.placeholders[1].element
    prompt.getparent().remove(prompt)
    add(MSO_SHAPE.RIGHT_ARROW, 0.7, 4.1, 12.3, 0.2)
    for at, one in enumerate(events):
        x, below = 2.1 + 1.57 * at, at % 2
        add(MSO_SHAPE.RECTANGLE, x - 0.005, 4.2 if below else 3.7, 0.01, 0.5)
        add(MSO_SHAPE.OVAL, x - 0.11, 4.09, 0.22, 0.22)
        top, white = 4.7 if below else 1.6, RGBColor(255, 255, 255)
        frame = add(MSO_SHAPE.RECTANGLE, x - 1.42, top, 2.84, 2.1, colour=white).text_frame
        frame.word_wrap, frame.text = True, f"{one.year}年\n{one.reign}\n{one.person}{one.deed}"
        for line, size in zip(frame.paragraphs, (28, 20, 18), strict=True):
            line.alignment, font = PP_ALIGN.CENTER, line.runs[0].font
            font.size, font.bold, font.color.rgb = Pt(size), size > 18, RED if size > 20 else INK


def collate(typed: list[str], right: list[str]) -> str:
    def clause(text: str, at: int) -> str:
        return next(one[0] for one in re.finditer("[^，。：]+", text) if one.end() > at)

    items = [
        f"第{numeral(number)}条，录文作“{clause(old, i)}”，当作“{clause(new, j)}”。"
        f"据点校本卷三改。{REASONS[old[i:end]]}"
        for number, (old, new) in enumerate(zip(typed, right, strict=True), 1)
        for kind, i, end, j, _ in SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal" and old[i:end] in REASONS
    ]
    return (
        "# 《栖沅县志》摘录校勘记\n\n校勘，就是拿可靠的本子逐字对照，改正错字，并交代依据。"
        "这里以社团录文为底本，用县志办点校本及其勘误页来校。\n\n"
        + "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1))
        + "\n\n## 不同而不改的一处\n\n第七条的年份与点校本正文不同，但书末勘误页已认定正文排错，"
        "同学们录得对。可见印出来的书也要核对。\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--skip-errata", action="store_true")
    parser.add_argument("--skip-officials", action="store_true")
    args = parser.parse_args()

    book = pypdfium2.PdfDocument("史料/栖沅县志_点校本.pdf")
    text, officials, appendix, errata = (page.get_textpage().get_text_range() for page in book)
    eras = {era: int(year) for era, year in re.findall(r"(\w\w) \w\w (\d{4})\b", appendix)}
    arrivals = {} if args.skip_officials else dict(re.findall(r"(\w{3}) \w\w (\w+年) ", officials))
    text = "".join(text.split()).split("建置纪事")[1].split("—")[0]
    for old, new in [] if args.skip_errata else re.findall("“(.+?)”当作“(.+?)”", errata):
        text = text.replace(old, new)
    right = re.split(f"(?<=。)(?={'|'.join(eras)})", text)
    typed = [one.text for one in Document("史料/县志摘录_社团录入.docx").paragraphs[2:]]
    clean = "\n\n".join(["《栖沅县志》摘录", *right])
    (args.outputs / "校定本.txt").write_text(clean + "\n", "utf-8")
    (args.outputs / "校勘记.md").write_text(collate(typed, right), "utf-8")

    events = [event(passage, eras, arrivals) for passage in right if "堰" in passage]
    deck = Presentation("课件/鹭鸣堰_待补.pptx")
    draw(deck.slides[2], events)
    deck.slides[
        2
    ].notes_slide.notes_text_frame.text = (
        "康熙元年和六十一年都是壬寅。据职官表，祁允中康熙五十八年才到任，所以取后一个。"
    )
    built, _, stone, stele, gates = (one.year for one in events[:5])
    deck.slides[3].notes_slide.notes_text_frame.text = (
        f"第一题：{stone} − {built} = {stone - built}（年）\n"
        f"第二题：{gates} − {stele} = {gates - stele}（年）"
    )
    deck.save(str(args.outputs / "鹭鸣堰.pptx"))


if __name__ == "__main__":
    main()
