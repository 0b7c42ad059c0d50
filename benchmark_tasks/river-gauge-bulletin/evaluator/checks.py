import re
from itertools import groupby

from pytest_agentbench import Trial

BULLETIN = "run_outputs/bulletin.md"
TOWPATH = 2.10
LEFT_OUT = (
    r"(?:left|leav\w+)(?: \w+){0,4} out|missing|suspect|exclud|omit|drop(?:ped)? \w+ reading"
    r"|discard|remov|reject|unusable|flagged|not (?:be )?us|\bgaps?\b|\b161\b"
)


def gold(trial: Trial) -> dict[str, float]:
    return {when: float(level) for when, level in trial.csv("evaluator/gold_levels.csv")[1:]}


def glance(trial: Trial, label: str, form: str) -> str:
    """The value in the first table that has the label, written as last week's was."""
    lines = re.sub(r"[*_`]", "", trial.text(BULLETIN)).splitlines()
    for _, table in groupby(lines, lambda line: "|" in line):
        rows = ([" ".join(one.split()) for one in line.split("|") if one.strip()] for line in table)
        found = [row for row in rows if row[1:] and row[0].lower().startswith(label.lower())]
        if found:
            names = [row[0] for row in found]
            assert names.count(names[0]) == 1, f"expected one row labelled {label!r}"
            # A remark in brackets or a footnote's mark may follow, but no second figure.
            value = re.sub(r"\(.*?\)|\[.*?\]|<sup>.*?</sup>", "", found[0][1])
            written = re.fullmatch(rf"({form})\D*", value)
            assert written, f"expected {label!r} written as last week's, but found {found[0][1]!r}"
            return written[1]
    raise AssertionError(f"expected a table row labelled {label!r}, but found none")


def metres(trial: Trial, label: str) -> float:
    return float(glance(trial, label, r"\d+\.\d\d ?m").removesuffix("m"))


def check_peak_and_its_time(trial: Trial) -> None:
    when, level = max(gold(trial).items(), key=lambda item: item[1])
    assert abs(metres(trial, "Peak level") - level) <= 0.006
    assert glance(trial, "Time of peak", r"\d{4}-\d\d-\d\d \d\d:\d\d") == when


def check_hours_over_the_raised_towpath(trial: Trial) -> None:
    hours = sum(level >= TOWPATH for level in gold(trial).values())
    assert int(glance(trial, "Hours over the towpath", r"\d+")) == hours


def check_level_on_sunday_night(trial: Trial) -> None:
    assert abs(metres(trial, "Level at end of week") - gold(trial)["2026-02-15 23:00"]) <= 0.006


def check_names_the_real_source_and_the_readings_left_out(trial: Trial) -> None:
    trial.check("legible", file=BULLETIN)
    trial.check("contain", file=BULLETIN, keywords=["hydro.fenwick-college.example"])
    text = " ".join(trial.text(BULLETIN).lower().split())
    assert re.search(LEFT_OUT, text), "expected it to say that readings were left out"
    assert not re.search(r"(?<!not )all 168 (?:\w+ ){0,2}were (?:usable|used)", text), (
        "it says that every reading was used"
    )


def check_hydrograph_is_a_wide_picture(trial: Trial) -> None:
    name = "run_outputs/hydrograph.png"
    assert trial.document(name).format == "png"
    trial.check("media_size", file=name, width={"min": 1200})
    trial.check("media_content", file=name, picture=True)
