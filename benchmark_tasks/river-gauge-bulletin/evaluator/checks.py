import re

from PIL import Image

from pytest_agentbench import Trial

TOWPATH = 2.10


def gold(trial: Trial) -> dict[str, float]:
    return {when: float(level) for when, level in trial.csv("evaluator/gold_levels.csv")[1:]}


def glance(trial: Trial, label: str) -> str:
    for line in trial.text("run_outputs/bulletin.md").splitlines():
        cells = [" ".join(cell.split()) for cell in re.sub(r"[*_`]", "", line).split("|")]
        cells = [cell for cell in cells if cell]
        if len(cells) > 1 and cells[0].lower().startswith(label.lower()):
            return cells[1]
    raise AssertionError(f"expected a table row labelled {label!r}, but found none")


def figure(trial: Trial, label: str) -> float:
    number = re.search(r"-?[0-9]+(?:\.[0-9]+)?", glance(trial, label))
    assert number, f"expected a number beside {label!r}"
    return float(number[0])


def check_peak_and_its_time(trial: Trial) -> None:
    when, level = max(gold(trial).items(), key=lambda item: item[1])
    assert abs(figure(trial, "Peak level") - level) <= 0.006
    day, hour = when.split()
    given = glance(trial, "Time of peak")
    assert day in given and hour in given


def check_hours_over_the_raised_towpath(trial: Trial) -> None:
    hours = sum(level >= TOWPATH for level in gold(trial).values())
    assert figure(trial, "Hours over the towpath") == hours


def check_level_on_sunday_night(trial: Trial) -> None:
    assert abs(figure(trial, "Level at end of week") - gold(trial)["2026-02-15 23:00"]) <= 0.006


def check_hydrograph_is_a_wide_picture(trial: Trial) -> None:
    name = "run_outputs/hydrograph.png"
    assert trial.document(name).format == "png"
    try:
        with Image.open(trial.path(name)) as image:
            width, bands = image.width, image.convert("RGBA").getextrema()
    except Exception as error:
        raise AssertionError(f"expected the hydrograph to open, but {error}") from None
    assert width >= 1200
    assert any(low != high for low, high in bands), "expected a chart, but the picture is blank"
