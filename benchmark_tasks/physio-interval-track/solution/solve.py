"""Lay the sounds on the programme's timeline. The options make the mistakes in wrong/."""

import argparse
import json
import re
from functools import cache
from pathlib import Path

import av
from pptx import Presentation

parser = argparse.ArgumentParser()
parser.add_argument("--outputs", type=Path, default="/outputs")
parser.add_argument("--first-said", action="store_true")
parser.add_argument("--beeps-add-time", action="store_true")
parser.add_argument("--first-slide", action="store_true")
options = parser.parse_args()

RATE = 16000
history = json.loads(Path("session_chat_history.json").read_text("utf-8"))
told = " ".join(turn["content"] for turn in history if turn["role"] == "user").lower()


def said(pattern: str) -> str:
    return re.findall(pattern, told)[0 if options.first_said else -1]


@cache
def sound(name: str) -> bytes:
    resampler = av.AudioResampler("s16", "mono", RATE)
    with av.open(f"sounds/{name}.mp3") as file:
        frames = [one for raw in [*file.decode(audio=0), None] for one in resampler.resample(raw)]
    return b"".join(bytes(frame.planes[0])[: frame.samples * 2] for frame in frames)


def period(name: str, seconds: int) -> bytes:
    if options.beeps_add_time and name.startswith("beep"):
        return sound(name) + bytes(seconds * RATE * 2)
    return sound(name).ljust(seconds * RATE * 2, b"\0")


stage = "Stage " + said(r"stays on stage (\d)")
slide = next(
    one
    for one in Presentation("knee_home_programme.pptx").slides
    if one.shapes.title.text.startswith(stage)
    and (options.first_slide or one.element.get("show") != "0")
)
table = next(shape.table for shape in slide.shapes if shape.has_table)
track = bytearray()
for row in list(table.rows)[1:]:
    name, position, rounds, work, rest = (cell.text.lower() for cell in row.cells)
    if f"leave out the {name}" in told:
        continue
    if f"{name} down to" in told:
        work = said(rf"{name} down to (\d+)")
    side = "_" + said(r"his (left|right)") if "operated leg" in position else ""
    track += period(name.replace(" ", "_") + side, int(said(r"(\d+) seconds to get ready")))
    track += (period("beep_start", int(work)) + period("beep_stop", int(rest))) * int(rounds)
track += sound("well_done") + bytes(RATE)

with av.open(str(options.outputs / "abara_knee.mp3"), "w") as file:
    file.metadata["title"] = f"Knee exercises, {stage}"
    stream = file.add_stream("mp3", rate=RATE, layout="mono", bit_rate=40_000)
    frame = av.AudioFrame("s16", "mono", len(track) // 2)
    frame.planes[0].update(track)
    frame.sample_rate = RATE
    file.mux([*stream.encode(frame), *stream.encode(None)])
