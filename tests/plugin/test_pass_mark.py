from pytest_agentbench.testing import ScriptedModel, verdict
from tests.support.projects import ANSWER, rubric_files


def judged(project, *args):
    with ScriptedModel(lambda request: verdict(request, 2)) as model:
        project.use(model)
        return project.run("--agent=oracle", "--bench-judge=openai/m", *args)


def test_a_score_under_the_mark_fails_its_item_everywhere(project):
    project.task("low", files=rubric_files())
    project.task("lenient", settings={"pass_at": 0.65}, files=rubric_files())
    project.task("unjudged")
    run = judged(project, "--bench-pass-at=0.8", "-n2").expect(passed=2, failed=1)
    assert run.status == 1
    assert "its final score of 0.6500 is under the pass mark of 0.8" in run.output
    assert "answer.right (level 2 of 4, weight 2): It is right." in run.output
    assert (run.suite.get("failures"), run.suite.get("tests")) == ("1", "3")
    assert "weakest criteria" in run.case("low").find("failure").text
    assert list(judged(project, "--lf").expect(passed=1).trials) == ["low"]


def test_a_tasks_own_mark_needs_no_option(project):
    project.task("strict", settings={"pass_at": 0.9}, files=rubric_files())
    assert judged(project).expect(failed=1).status == 1


def test_a_missing_recording_scores_nothing_although_no_rubric_covers_it(project):
    wanted = {"type": "media_duration", "args": {"file": "run_outputs/a.mp3", "min": 1}}
    project.task("t", checks=[ANSWER, wanted], files=rubric_files())
    assert judged(project).trial["judge"] == 0.25
