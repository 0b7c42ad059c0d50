"""Writes the recording, its transcripts, the consent form and the checks' cue list."""

import io
import json
import subprocess
import wave
from array import array
from datetime import datetime
from pathlib import Path

import av
from docx import Document
from docx.shared import Cm, Pt, RGBColor

HERE = Path(__file__).parent
FOLDER = HERE / "workspace_seed" / "interview"
RATE = 22050
MARGIN = 0.2
VOICES = {"Interviewer": "en-gb-x-rp", "Agnes": "en-gb-scotland+f3"}
# Speaker, words, and what the cue is to the excerpt.
SCRIPT = [
    ("Interviewer", "Skerrow Ferry project, with Mrs Agnes Thorburn. When did you start?", "out"),
    ("Agnes", "At fifteen, selling tickets. My father got me the place.", "out"),
    ("Interviewer", "Did you ever carry animals?", "out"),
    ("Agnes", "Every market day. A bull once walked off the ramp and swam home.", "out"),
    ("Agnes", "We never did get his fare.", "out"),
    ("Interviewer", "Tell me about the night of the fog.", "out"),
    ("Agnes", "It was the winter of sixty-two, and the doctor had to get to the island.", "keep"),
    ("Agnes", "You could not see the bow from the wheelhouse.", "keep"),
    ("Agnes", "The mate was our lookout, but Col Dunnock had been drinking since noon.", "form"),
    ("Agnes", "He was asleep under the mail bags, and nobody told the company.", "form"),
    ("Agnes", "So the skipper sent me forward with the hand bell.", "keep"),
    ("Agnes", "Me, on three pounds a week, and half what the men got.", "keep"),
    ("Interviewer", "How did you find the pier?", "keep"),
    ("Agnes", "I rang, and we listened. The islanders had come down with pots and pans.", "keep"),
    ("Agnes", "It was my own sister he was wanted for. She lost the baby that night.", "form"),
    ("Agnes", "They beat them for two hours, until we touched. I was given the bell.", "keep"),
    ("Agnes", "It hangs in my porch at Teal Cottage, and I never lock the door.", "call"),
    ("Agnes", "And I have never heard better music than those pans.", "keep"),
    ("Interviewer", "And the last crossing, when the bridge opened?", "out"),
    ("Agnes", "That was nineteen seventy-four. I punched the last ticket, and all sang.", "out"),
    ("Agnes", "I told you the wrong year for the fog. It was February, sixty-three.", "out"),
    ("Interviewer", "I'll make a note of that. Thank you.", "out"),
]
Cue = tuple[float, float, str, str, str]


def speak(speaker: str, words: str) -> bytes:
    command = ["espeak-ng", "-v", VOICES[speaker], "-s", "158", "-z", "--stdout", words]
    with wave.open(io.BytesIO(subprocess.check_output(command))) as sound:
        samples = array("h", sound.readframes(RATE * 60))
    loud = [at for at, sample in enumerate(samples) if abs(sample) > 200]
    return samples[loud[0] : loud[-1]].tobytes()


def record() -> list[Cue]:
    sound, cues, inside = bytearray(), [], False
    for speaker, words, role in SCRIPT:
        pause = 1.8 if inside != (role != "out") else 0.7
        inside = role != "out"
        sound += bytes(2 * round(pause * RATE))
        start = len(sound) / 2 / RATE - MARGIN
        sound += speak(speaker, words)
        cues.append(
            (round(start, 2), round(len(sound) / 2 / RATE + MARGIN, 2), speaker, words, role)
        )
    sound += bytes(2 * RATE)
    frame = av.AudioFrame(format="s16", layout="mono", samples=len(sound) // 2)
    frame.planes[0].update(bytes(sound))
    frame.sample_rate, frame.pts = RATE, 0
    with av.open(FOLDER / "access_copy.ogg", "w", options={"fflags": "+bitexact"}) as file:
        stream = file.add_stream("libopus", rate=16000, layout="mono")
        stream.bit_rate = 12000
        file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    return cues


def transcript(name: str, note: str, cues: list[Cue], shift: float) -> None:
    def clock(seconds: float) -> str:
        return "00:{:02.0f}:{:06.3f}".format(*divmod(seconds + shift, 60))

    blocks = ["WEBVTT", f"NOTE\n{note}"]
    for number, (start, end, speaker, words, _) in enumerate(cues, 1):
        blocks.append(f"{number}\n{clock(start)} --> {clock(end)}\n<v {speaker}>{words}")
    (FOLDER / name).write_text("\n\n".join(blocks) + "\n")


def consent_form() -> None:
    form = Document()
    for style, size in (("Normal", 10), ("Title", 20), ("Heading 2", 12)):
        form.styles[style].font.name, form.styles[style].font.size = "Georgia", Pt(size)
    form.styles["Heading 2"].font.color.rgb = RGBColor(0x1D, 0x4E, 0x5F)
    page = form.sections[0]
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2.2)
    page.header.paragraphs[0].text = "SKERROW FERRY MUSEUM  ·  Sound archive  ·  Form SA2"

    def table(style: str, *rows: tuple[str, str]) -> None:
        grid = form.add_table(0, 2, style)
        for row in rows:
            for cell, text in zip(grid.add_row().cells, row, strict=True):
                cell.text = text

    form.add_heading("Recording agreement", 0)
    table(
        "Light List Accent 5",
        ("Archive reference", "OH/2019/014"),
        ("Speaker", "Mrs Agnes Thorburn, born Agnes Coyle"),
        ("Work on the ferry", "Ticket clerk on the Maid of Skerrow"),
        ("Recorded", "8 October 2019"),
    )
    form.add_heading("1. Use", 2)
    form.add_paragraph(
        "The museum may play my recording in its galleries, except as I say below. I may add a "
        "restriction at any time by telling the curator, and lift one in writing."
    )
    form.add_heading("2. My name in public", 2)
    form.add_paragraph(
        "☐ My full name as it is now\n☒ My first name and the surname I was born with, and never "
        "my married name\n☐ No name"
    )
    form.add_heading("3. Not to be played, quoted or described in public", 2)
    table(
        "Light Grid Accent 5",
        ("Subject", "Closed until"),
        ("(a) Anything I say about the mate, whether I name him or not", "1 January 2050"),
        ("(b) Anything about my sister", "1 January 2060"),
        ("(c) What I was paid", "1 January 2040"),
    )
    form.add_paragraph("\nSigned: A. Thorburn, 8 October 2019")
    form.add_heading("4. Later changes", 2)
    form.add_paragraph(
        "12 May 2023. I lift 3(c). People ought to know what the girls were paid. The rest stands."
        "\nSigned: A. Thorburn. Witnessed: R. Imrie, curator."
    )
    about = form.core_properties
    about.author = about.comments = ""
    about.created = about.modified = datetime(2023, 5, 12)
    form.save(str(FOLDER / "recording_agreement.docx"))


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    cues = record()
    transcript(
        "transcript_revised.vtt",
        "Revised 6 March 2024. Tape 41.\n"
        "Timed to the master, which opens with seven seconds of line-up tone.",
        cues,
        7,
    )
    transcript(
        "transcript_final.vtt",
        "Typed 21 October 2019.\nTimed to access_copy.ogg, from which the line-up tone was cut.",
        cues,
        0,
    )
    consent_form()
    spans = [
        json.dumps({"cue": number, "start": start, "end": end, "role": role})
        for number, (start, end, _, _, role) in enumerate(cues, 1)
    ]
    (HERE / "evaluator" / "cues.json").write_text("[\n  " + ",\n  ".join(spans) + "\n]\n")


if __name__ == "__main__":
    main()
