"""Cuts the fog story, blanks the restricted cues and writes the caption."""

import argparse
import json
import re
from pathlib import Path
from typing import NamedTuple

import av
from docx import Document

RATE = 24000
AIR = 0.4
# How each restricted subject shows in the transcript.
SUBJECTS = {"the mate": "The mate|He was asleep", "my sister": "sister", "paid": "pounds a week"}


class Cue(NamedTuple):
    start: float
    end: float
    speaker: str
    words: str


def read_cues(path: str) -> list[Cue]:
    pattern = r"00:(\d\d):(\S+) --> 00:(\d\d):(\S+)\n<v (\w+)>(.*)"
    return [
        Cue(60 * int(m1) + float(s1), 60 * int(m2) + float(s2), speaker, words)
        for m1, s1, m2, s2, speaker, words in re.findall(pattern, Path(path).read_text("utf-8"))
    ]


def cut(story: list[Cue], closed: list[str], target: Path) -> None:
    def byte(seconds: float) -> int:
        return 2 * round(seconds * RATE)

    sound, resampler = bytearray(), av.AudioResampler("s16", "mono", RATE)
    with av.open("interview/access_copy.ogg") as file:
        for frame in file.decode(audio=0):
            for part in resampler.resample(frame):
                sound += bytes(part.planes[0])[: 2 * part.samples]
    for cue in story:
        if re.search("|".join(closed), cue.words):
            sound[byte(cue.start) : byte(cue.end)] = bytes(byte(cue.end) - byte(cue.start))
    sound = sound[byte(story[0].start - AIR) : byte(story[-1].end + AIR)]
    frame = av.AudioFrame(format="s16", layout="mono", samples=len(sound) // 2)
    frame.planes[0].update(bytes(sound))
    frame.sample_rate, frame.pts = RATE, 0
    with av.open(str(target), "w") as file:
        stream = file.add_stream("libmp3lame", rate=RATE, layout="mono")
        stream.bit_rate = 64000
        file.mux(stream.encode(frame))
        file.mux(stream.encode(None))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--transcript", default="interview/transcript_final.vtt")
    parser.add_argument("--form-only", action="store_true")
    args = parser.parse_args()

    form = Document("interview/recording_agreement.docx")
    facts = {row.cells[0].text: row.cells[1].text for row in form.tables[0].rows}
    lifted = re.findall(r"I lift 3(\(\w\))", "\n".join(one.text for one in form.paragraphs))
    subjects = [row.cells[0].text for row in form.tables[1].rows[1:]]
    closed = [
        pattern
        for subject in subjects
        for key, pattern in SUBJECTS.items()
        if key in subject and subject[:3] not in lifted
    ]
    chat = json.loads(Path("session_chat_history.json").read_text("utf-8"))
    if not args.form_only and any("where she lives" in turn["content"] for turn in chat):
        closed.append("my porch")

    cues = read_cues(args.transcript)
    first = next(at for at, cue in enumerate(cues) if "night of the fog" in cue.words) + 1
    last = next(at for at, cue in enumerate(cues) if "last crossing" in cue.words)
    cut(cues[first:last], closed, args.outputs / "excerpt.mp3")

    correction = next(cue.words for cue in cues if "wrong year" in cue.words)
    year = 1961 + ["one", "two", "three"].index(correction.rstrip(".").rsplit("-")[-1])
    (args.outputs / "caption.txt").write_text(
        f"Steering by saucepan\n\nIn February {year}, the ferry carried a doctor through thick "
        f"fog. Ticket clerk {facts['Speaker'].split('born ')[1]} stood at the bow, ringing a hand "
        "bell and listening for the island. Hear what answered.\n\nThe silences are passages that "
        f"she has asked us to keep private.\n\n{facts['Archive reference']}\n",
        "utf-8",
    )


if __name__ == "__main__":
    main()
