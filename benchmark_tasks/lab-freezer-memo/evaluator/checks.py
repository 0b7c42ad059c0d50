MEMO = "run_outputs/freezer_memo.docx"


def check_recommends_the_boreal(trial):
    lines = [line.strip().lower() for line in trial.text(MEMO).splitlines()]
    decision = next((line for line in lines if line.startswith("recommendation:")), None)
    assert decision, "expected a line that starts with 'Recommendation:', but found none"
    named = [model for model in ("boreal", "glacia", "tundra") if model in decision]
    assert named == ["boreal"]


def check_at_most_350_words(trial):
    words = sum(any(map(str.isalnum, word)) for word in trial.text(MEMO).split())
    assert 0 < words <= 350
