"""Animates the takes, and writes the end cards and the storyboards."""

import io
import math
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import av
from PIL import Image, ImageDraw, ImageFont
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.util import Inches, Pt

SEED = Path(__file__).parent / "workspace_seed"
SIZE = (480, 270)
Pen = ImageDraw.ImageDraw


def disc(pen: Pen, x: float, y: float, radius: float, fill: str) -> None:
    pen.ellipse((x - radius, y - radius, x + radius, y + radius), fill)


def ball(pen: Pen, t: float, take: int) -> None:
    pen.rectangle((0, 0, *SIZE), "#f6e3b4")
    pen.rectangle((0, 220, *SIZE), "#8a5a3c")
    lift = abs(math.sin(t * (2.2 + take))) * (170 - 25 * t)
    x, squash = 110 * t - 10, max(0, 10 - lift)
    box = (x - 28 - squash, 164 - lift + 2 * squash, x + 28 + squash, 220 - lift)
    pen.ellipse(box, ("#2060c0", "#d02828")[take - 1])


def snail(pen: Pen, t: float, take: int) -> None:
    pen.rectangle((0, 0, *SIZE), "#8fd08a")
    pen.rectangle((0, 200, *SIZE), "#2f6238")
    x, stretch = 470 - 105 * t, 12 * math.sin(t * 7)
    pen.rounded_rectangle((x - 70 - stretch, 176, x + 50, 200), 12, "#fff4dc")
    pen.line((x - 58 - stretch, 180, x - 72 - stretch, 140), "#fff4dc", 5)
    disc(pen, x - 72 - stretch, 138, 6, "#202020")
    for radius in (42, 26, 11):
        shell = ("#602890", "#e05a10", "#103878")[take - 1]
        disc(pen, x, 145, radius, "#fff4dc" if radius == 26 else shell)


def kite(pen: Pen, t: float, take: int) -> None:
    pen.rectangle((0, 0, *SIZE), "#5fb2f0")
    pen.ellipse((-100, 225, 600, 400), "#e8f0f4")
    x, y = 20 + 105 * t, 170 - 28 * t + 22 * math.sin(t * 3 + take * 2)
    pen.line((20, 270, x, y), "#ffffff", 2)
    corners = [(x + 14, y - 52), (x + 42, y - 4), (x - 16, y + 54), (x - 38, y - 22)]
    pen.polygon(corners, ("#fff060", "#b01040")[take - 1])


def rocket(pen: Pen, t: float, take: int) -> None:
    pen.rectangle((0, 0, *SIZE), "#141a40")
    for star in range(14):
        disc(pen, star * 137 % 480, star * 83 % 270, 2, "#ffffff")
    x, y = 110 * t, 215 - (5 + 3 * take) * t * t
    flame = 62 + 14 * math.sin(t * 22)
    pen.polygon([(x - 38, y - 13), (x - flame, y), (x - 38, y + 13)], "#ffa020")
    hull = [(x - 40, y - 24), (x + 22, y - 24), (x + 62, y), (x + 22, y + 24), (x - 40, y + 24)]
    pen.polygon(hull, ("#f0f0f0", "#f04868")[take - 1])
    disc(pen, x + 12, y, 10, "#141a40")


def fish(pen: Pen, t: float, take: int) -> None:
    pen.rectangle((0, 0, *SIZE), "#0c7078")
    x, y, flick = 110 * t, 135 + 40 * math.sin(t * 2 + take), 12 * math.sin(t * 12)
    pen.polygon([(x - 30, y), (x - 76, y - 26 + flick), (x - 76, y + 26 + flick)], "#ffb030")
    pen.ellipse((x - 46, y - 28, x + 46, y + 28), "#ffb030")
    disc(pen, x + 26, y - 6, 5, "#102020")


def tram(pen: Pen, t: float, take: int) -> None:
    pen.rectangle((0, 0, *SIZE), "#d9709a")
    pen.rectangle((0, 215, *SIZE), "#402840")
    x, y = 500 - 115 * t, 130 + 3 * math.sin(t * 14 + take)
    pen.rounded_rectangle((x - 70, y, x + 70, y + 72), 12, "#183848")
    for offset in (-44, 0, 44):
        pen.rectangle((x + offset - 15, y + 12, x + offset + 15, y + 38), "#ffeaa0")
        disc(pen, x + offset, 205, 10, "#101010")


Scene = Callable[[Pen, float, int], None]
# The scene, its number of takes and its frame rate.
SHOTS: dict[str, tuple[Scene, int, int]] = {
    "sh010": (ball, 2, 12),
    "sh020": (snail, 3, 12),
    "sh030": (kite, 2, 24),
    "sh040": (rocket, 2, 12),
    "sh050": (fish, 1, 12),
    "sh060": (tram, 1, 12),
}
# Shot, title, take, in point, length and speaker notes.
BOARD = [
    ("sh040", "Lift-off", 2, 1.5, 2.0, "Open on the strongest. Ease-in reads well."),
    ("sh010", "Bouncing ball", 2, 1.0, 2.5, "Every reel has one. Squash on contact."),
    ("sh050", "Goldfish", 1, 1.0, 2.0, "Out of the reel: the tail is stiff. Slide hidden."),
    ("sh020", "Snail in a hurry", 3, 1.0, 2.0, "Overlap on the eye stalk."),
    ("sh060", "Night tram", 1, 2.0, 1.5, "A breather before the last shot."),
    ("sh030", "Kite", 1, 1.5, 2.0, "The only one animated on ones."),
]


def card(*lines: str) -> Image.Image:
    image = Image.new("RGB", SIZE, "#181818" if lines[0].startswith("sh") else "#fdfcf8")
    for row, line in enumerate(lines):
        font = ImageFont.load_default(20 if row else 44)
        ImageDraw.Draw(image).text((240, 105 + 44 * row), line, "#c8402c", font, "mm")
    return image


def frame(shot: str, take: int, t: float) -> Image.Image:
    if t < 0.5:
        return card(shot, f"take {take}")
    image = Image.new("RGB", SIZE)
    SHOTS[shot][0](ImageDraw.Draw(image), t, take)
    return image


def write_clip(shot: str, take: int, rate: int) -> None:
    with av.open(SEED / f"clips/{shot}_t{take}.mp4", "w", options={"fflags": "bitexact"}) as file:
        stream = file.add_stream("libx264", rate, {"crf": "30", "threads": "1"})
        stream.width, stream.height = SIZE
        for index in range(4 * rate):
            file.mux(stream.encode(av.VideoFrame.from_image(frame(shot, take, index / rate))))
        file.mux(stream.encode())


def place(shape: Any, text: str, box: tuple[float, ...], size: int, colour: str) -> None:
    shape.left, shape.top, shape.width, shape.height = map(Inches, box)
    shape.text = text
    for paragraph in shape.text_frame.paragraphs:
        paragraph.alignment = 1
        for run in paragraph.runs:
            run.font.size, run.font.color.rgb = Pt(size), RGBColor.from_string(colour)


def add_slide(deck: Any, title: str, body: str, picture: Image.Image | None) -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.background.fill.solid()
    slide.background.fill.fore_color.rgb = RGBColor.from_string("2B2D33")
    place(slide.shapes.title, title, (0.5, 0.3, 9, 1), 32, "FFC857")
    box = (6.5, 1.6, 3.3, 3.3) if picture else (0.5, 1.6, 9, 3.3)
    place(slide.placeholders[1], body, box, 20, "F2F2F2")
    if picture:
        data = io.BytesIO()
        picture.quantize(16).save(data, "PNG", optimize=True)
        slide.shapes.add_picture(data, Inches(0.6), Inches(1.6), Inches(5.7))
    return slide


def write_board(name: str, date: str, board: list[Any]) -> None:
    deck = Presentation()
    deck.slide_width, deck.slide_height = Inches(10), Inches(5.625)
    deck.core_properties.author = deck.core_properties.last_modified_by = "Teo Valcarra"
    deck.core_properties.modified = datetime(2026, 5, 4)
    deck.core_properties.comments = ""
    notes = (
        f"Board of {date}\nOne slide a shot, in running order. Hidden slides are out.\n"
        "In points count from the very start of the file, slate included."
    )
    add_slide(deck, "Teo Valcarra: graduate reel", notes, None)
    for shot, title, take, start, length, note in board:
        body = f"Take {take}\nIn at {start:.1f} s\nStay for {length:.1f} s"
        slide = add_slide(deck, f"{shot}  {title}", body, frame(shot, take, start + 0.5))
        slide.notes_slide.notes_text_frame.text = note
        if "hidden" in note:
            slide.element.set("show", "0")
    add_slide(deck, "End card", "Name and address, from cards/\nStay for 2.0 s", None)
    deck.save(SEED / name)


if __name__ == "__main__":
    for shot, (_, takes, rate) in SHOTS.items():
        for take in range(1, takes + 1):
            write_clip(shot, take, rate)
    card("Teo Valcarra", "2D animation", "teo@example.org").save(SEED / "cards/endcard.png")
    college = card("Teo Valcarra", "Animation student", "t.valcarra@college.example")
    college.point(lambda value: 255 - value).save(SEED / "cards/endcard_dark.png")
    write_board("reel_board.pptx", "4 May", BOARD)
    rough = [(*one[:2], 1, 0.5, 3.0, "Placeholder timing.") for one in sorted(BOARD)[:4]]
    write_board("reel_board_v2.pptx", "12 March", rough)
