"""Runs the script on a second wave and a reissued census, which the agent has never seen."""

import json
from typing import Any

from pytest_agentbench import Trial

GOLD = "evaluator/gold_answer_reference.json"
SCRIPT = "run_outputs/weight_survey.py"
WAVE1 = "run_outputs/wave1.json"
FINDINGS = "run_outputs/findings.md"
# Any of these tells a figure for the whole town from a ward's.
THE_TOWN = [
    *("resident", "respon", "repl", "people", "adult", "form", "answer", "sample", "survey"),
    *("support", "favour", "favor", "back", "yes", "want", "agree", "approv", "propos"),
    *("weight", "adjust", "overall", "town", "Brackenhithe", "Corn Exchange"),
]
LEAST_KEEN = ["least keen", "least supportive", "least enthusiastic", "lowest in", "weakest in"]
# -I and -S leave only the standard library. They also take away exit(), which setquit puts back.
RUN = (
    "python3 -I -S -c 'import runpy, site, sys; site.setquit(); del sys.argv[0]; "
    "runpy.run_path(sys.argv[0], run_name=__name__)' "
    "/outputs/weight_survey.py /evaluator/{} /evaluator/census.xlsx"
)


def assert_results(found: Any, gold: dict[str, Any], *keys: str) -> None:
    assert isinstance(found, dict), f"expected a JSON object, but found {found!r}"
    for key in keys:
        value, wanted = found.get(key), gold[key]
        if isinstance(wanted, dict):
            assert_results(value, wanted, *wanted)
        else:
            close = isinstance(value, int | float) and wanted - 0.002 <= value <= wanted + 0.002
            assert close, f"expected {key} to be {wanted}, but found {value!r}"


def check_wave1_respondents_and_belonging(trial: Trial) -> None:
    assert_results(trial.json(WAVE1), trial.json(GOLD)["wave1"], "n", "belonging_mean")


def check_wave1_support(trial: Trial) -> None:
    assert_results(trial.json(WAVE1), trial.json(GOLD)["wave1"], "support_pct", "support_by_ward")


def check_script_weights_wave2_to_the_reissued_census(trial: Trial) -> None:
    trial.path(SCRIPT)
    done = trial.run(RUN.format("responses.csv"), files="evaluator/wave2", timeout=30)
    assert done.exit_code == 0, done.stderr[-500:]
    try:
        found = json.loads(done.stdout)
    except (ValueError, RecursionError):
        raise AssertionError(f"expected JSON alone, but found {done.stdout[:200]!r}") from None
    gold = trial.json(GOLD)["wave2"]
    assert_results(found, gold, *gold)


def check_script_stops_at_a_miskeyed_answer(trial: Trial) -> None:
    trial.path(SCRIPT)
    done = trial.run(RUN.format("miskeyed.csv"), files="evaluator/wave2", timeout=30)
    assert done.exit_code != 0
    assert "BH-4417" in done.stderr


def check_findings_give_the_weighted_result(trial: Trial) -> None:
    gold = trial.json(GOLD)["wave1"]
    wards = gold["support_by_ward"]
    least = min(wards, key=wards.get)
    trial.check("legible", file=FINDINGS, keywords=[gold["n"], least])
    count = {"label": [*THE_TOWN, *wards, "from", "of", "n"], "value": gold["n"]}
    trial.check("labelled_value", file=FINDINGS, values=[count])
    share = {"label": THE_TOWN, "value": gold["support_pct"], "tolerance": 0.5}
    trial.check("labelled_value", file=FINDINGS, values=[share], other_labels=list(wards))
    # Other ways to say it are left to the judge.
    if any(trial.contains(FINDINGS, words) for words in LEAST_KEEN):
        verdict = {"label": least, "value": LEAST_KEEN}
        trial.check("labelled_value", file=FINDINGS, values=[verdict], other_labels=list(wards))


def check_findings_are_at_most_150_words(trial: Trial) -> None:
    lines = [line for line in trial.text(FINDINGS).splitlines() if not line.startswith("#")]
    words = sum(any(map(str.isalnum, word)) for word in " ".join(lines).split())
    assert 20 <= words <= 150
