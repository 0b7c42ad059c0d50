import re

from pytest_agentbench.testing import Reply, ScriptedModel, verdict
from tests.support.projects import rubric_files


def test_a_run_says_first_what_earlier_runs_took(project):
    for name in "ab":
        project.task(name, files=rubric_files())
    with ScriptedModel(lambda r: verdict(r, 4) if "Rubric:" in r.text else Reply("Done.")) as model:
        project.use(model)
        priced = f"""
            [models.priced]
            name = "m"
            base_url = "{model.url}"
            api_key_env = "OPENAI_API_KEY"
            price = {{ input = 1000, output = 1000 }}
        """
        project.write("agentbench.toml", priced)
        options = "--agent=react", "--model=priced"
        first = project.run(*options)
        project.task("c")
        second = project.run(*options, "--bench-repeats=2", "--bench-judge=priced", "-n2")
        other = project.run("--agent=react", "--model=openai/other")

    assert "by earlier runs" not in first.output + other.output
    said = re.search(
        r"6 trials will take about 1 min, ([\d,]+) tokens, \$([\d.]+); (.*)", second.output
    )
    assert said, second.output
    cost = sum(one["cost"] for one in second.summary["trials"])
    assert float(said[2]) == round(cost, 2) > 0
    assert said[3].startswith("2 never ran before")
    assert said[3].endswith("this judge is new, and is not counted")
