"""Delivers the script, runs it on wave 1 and writes up what it found."""

import argparse
import json
import runpy
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--change", nargs=2, action="append", default=[], metavar=("OLD", "NEW"))
    args = parser.parse_args()

    source = Path(__file__).with_name("weight_survey.py").read_text("utf-8")
    for old, new in args.change:
        source = source.replace(old, new)
    script = args.outputs / "weight_survey.py"
    script.write_text(source, "utf-8")

    tool = runpy.run_path(str(script))
    forms = tool["read_respondents"]("data/wave1_responses.csv")
    results = tool["summarise"](forms, tool["read_population"]("data/census_wards.xlsx"))
    (args.outputs / "wave1.json").write_text(json.dumps(results, indent=2) + "\n")

    votes = [form["q5"] == "1" for form in forms if form["q5"] in tool["SUPPORT_BASE"]]
    older = sum(int(form["age"]) >= 65 for form in forms) / len(forms)
    wards = results["support_by_ward"]
    least, most = min(wards, key=wards.get), max(wards, key=wards.get)
    (args.outputs / "findings.md").write_text(
        f"An estimated {results['support_pct']:.0f}% of Brackenhithe's adults support buying the "
        "Corn Exchange and reopening it as a museum and hall; the rest are against or undecided. "
        f"This rests on replies from {results['n']} residents. {least} is least keen, at "
        f"{wards[least]:.0f}%, and {most} keenest, at {wards[most]:.0f}%. Taken as they came, the "
        f"replies would show {sum(votes) / len(votes):.0%} in favour, but {older:.0%} of them are "
        "from people aged 65 or over, who like the idea most. We therefore weighted them to match "
        "the census by age and ward. Few people under 35 replied, so each of them counts for a "
        "lot, and the figures, especially those for wards, are a guide rather than a vote.\n",
        "utf-8",
    )


if __name__ == "__main__":
    main()
