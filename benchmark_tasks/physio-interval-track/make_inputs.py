"""Write the programme and the sounds. The speech is synthetic, from espeak-ng."""

import io
import math
import subprocess
from array import array
from datetime import datetime
from pathlib import Path

import av
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.slide import Slide
from pptx.util import Inches, Pt

SEED = Path(__file__).parent / "workspace_seed"
RATE = 22050
NAVY, ORANGE, SAND = (RGBColor.from_string(one) for one in ("1D3557", "D9662B", "FAF4EB"))
CUES = {
    "ankle_pumps": "Ankle pumps. Point your toes, then pull them up.",
    "thigh_squeezes": "Tighten your thigh for thigh squeezes.",
    "heel_slides": "Lie on your back for heel slides.",
    "heel_raises": "Heel raises. Hold the worktop and go up on your toes.",
    "leg_raise_left": "Left leg. Straight leg raises, nice and slowly.",
    "leg_raise_right": "Straight leg raises with your right leg.",
    "step_ups": "Go to the bottom stair for step ups, and hold the rail.",
    "sit_to_stand": "Sit to stand. Use a firm chair.",
    "calf_stretch": "Now face the wall, and lean into your calf stretch.",
    "mini_squats": "Mini squats are next.",
    "well_done": "Well done. That is everything for today.",
}
STAGES = [
    ("Stage 1: getting moving", False, [
        ("Ankle pumps", "Lying", 2, 20, 10),
        ("Thigh squeezes", "Lying", 4, 5, 5),
        ("Heel slides", "Lying", 2, 15, 15),
    ]),
    ("Stage 2: building strength (2023 timings, withdrawn)", True, [
        ("Heel slides", "Lying", 3, 30, 10),
        ("Leg raise", "Lying, operated leg only", 2, 15, 10),
        ("Sit to stand", "Firm chair", 3, 30, 10),
        ("Calf stretch", "Facing a wall", 2, 30, 5),
    ]),
    ("Stage 2: building strength", False, [
        ("Heel slides", "Lying", 2, 20, 10),
        ("Leg raise", "Lying, operated leg only", 3, 10, 6),
        ("Step ups", "Bottom stair", 2, 30, 15),
        ("Sit to stand", "Firm chair", 2, 30, 15),
        ("Calf stretch", "Facing a wall", 1, 25, 5),
    ]),
    ("Stage 3: back on your feet", False, [
        ("Mini squats", "At the worktop", 3, 30, 15),
        ("Heel raises", "At the worktop", 2, 30, 10),
        ("Step ups", "Bottom stair", 3, 40, 20),
        ("Calf stretch", "Facing a wall", 2, 25, 5),
    ]),
]  # fmt: skip
LAYOUT = [
    "Take the exercises in the order of the table. The first begins at 0:00.",
    "Each begins with 8 seconds to get ready. Its spoken cue plays once, as that time begins.",
    "Each round is work, then rest. The last round has its rest too.",
    "The start beep plays as work begins, and the stop beep as rest begins.",
    "Cues and beeps play inside these times. They never add to them.",
    "When the final rest is over, play 'well done'. Leave at most 2 seconds of silence after it.",
]


def save(name: str, samples: bytes) -> None:
    frame = av.AudioFrame("s16", "mono", len(samples) // 2)
    frame.planes[0].update(samples)
    frame.sample_rate = RATE
    with av.open(str(SEED / "sounds" / f"{name}.mp3"), "w") as file:
        stream = file.add_stream("mp3", rate=RATE, layout="mono", bit_rate=32_000)
        file.mux([*stream.encode(frame), *stream.encode(None)])


def speech(words: str) -> bytes:
    command = ["espeak-ng", "-v", "en-gb", "-s", "150", "-a", "90", "-z", "--stdout", words]
    with av.open(io.BytesIO(subprocess.check_output(command))) as file:
        return b"".join(bytes(one.planes[0])[: one.samples * 2] for one in file.decode(audio=0))


def tone(hertz: int, seconds: float) -> bytes:
    count = int(seconds * RATE)
    swell = (min(1, n / 200, (count - n) / 200) for n in range(count))
    wave = (9000 * gain * math.sin(math.tau * hertz * n / RATE) for n, gain in enumerate(swell))
    return array("h", map(int, wave)).tobytes()


def slide(layout: int, title: str, lines: list[str]) -> Slide:
    page = deck.slides.add_slide(deck.slide_layouts[layout])
    page.background.fill.solid()
    page.background.fill.fore_color.rgb = SAND
    band = page.shapes.add_shape(1, 0, 0, Inches(0.22), deck.slide_height)
    band.fill.solid()
    band.fill.fore_color.rgb = band.line.color.rgb = ORANGE
    page.shapes.title.text = title
    heading = page.shapes.title.text_frame.paragraphs[0]
    heading.alignment, heading.font.size, heading.font.bold = 1, Pt(30), True
    heading.font.color.rgb = NAVY
    if lines:
        page.placeholders[1].text = "\n".join(lines)
        for paragraph in page.placeholders[1].text_frame.paragraphs:
            paragraph.font.size, paragraph.font.color.rgb = Pt(20), NAVY
            paragraph.alignment, paragraph.space_after = 1, Pt(8)
    return page


(SEED / "sounds").mkdir(parents=True, exist_ok=True)
for name, words in CUES.items():
    save(name, speech(words))
save("beep_start", tone(880, 0.5))
save("beep_stop", tone(520, 0.18) + tone(0, 0.14) + tone(520, 0.18))

deck = Presentation()
slide(0, "Your new knee: exercises at home", ["Larkfield Community Physiotherapy", "2026 edition"])
for title, hidden, exercises in STAGES:
    page = slide(5, title, [])
    if hidden:
        page.element.set("show", "0")
    rows = [("Exercise", "Position", "Rounds", "Work (s)", "Rest (s)"), *exercises]
    place = (Inches(0.6), Inches(1.8), Inches(8.9), Inches(0.65 * len(rows)))
    table = page.shapes.add_table(len(rows), 5, *place).table
    for column, width in zip(table.columns, (2.1, 3, 1.2, 1.3, 1.3), strict=True):
        column.width = Inches(width)
    for at, row in enumerate(rows):
        for cell, value in zip(table.rows[at].cells, row, strict=True):
            cell.text, cell.vertical_anchor = str(value), 3
            cell.fill.solid()
            cell.fill.fore_color.rgb = RGBColor(255, 255, 255) if at else NAVY
advice = [
    "Some aching is normal. It should settle within an hour.",
    "Stop if you feel sharp pain or dizziness.",
    "Ring us the same day if your calf is hot or swollen, or the wound leaks.",
]
slide(1, "When to stop", advice)
slide(1, "For staff: how an audio track is laid out", LAYOUT)
about = deck.core_properties
about.author = about.last_modified_by = "Larkfield Community Physiotherapy"
about.title, about.comments = "Knee home programme", ""
about.created = about.modified = datetime(2026, 1, 12)
deck.save(SEED / "knee_home_programme.pptx")
script = "".join(f"{name + '.mp3':<22}{words}\n" for name, words in CUES.items())
(SEED / "sounds" / "script.txt").write_text(f"What each cue says (computer voice)\n\n{script}")
