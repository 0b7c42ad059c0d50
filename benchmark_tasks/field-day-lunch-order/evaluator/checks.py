import re

FIGURE = r"(?<![\d.])\d+(?:[.,]\d\d?)?(?!\d)"
# The menus name no currency, so any sign may stand by a figure, or none.
EITHER = rf"({FIGURE})\W{{0,3}} or \W{{0,3}}({FIGURE})"


def amount(text):
    return float(text.replace(",", "."))


def assert_states(reply, total):
    """The total is there as a sum of money, and not as one of two guesses."""

    def unless_a_guess(pair):
        one, other = map(amount, pair.groups())
        return "" if one != other and one / 3 < other < one * 3 else pair[0]

    firm = re.sub(EITHER, unless_a_guess, reply)
    sums = re.findall(rf"{FIGURE}(?!(?:[.,]\d+)? (?:people|lunches|meals|mains)\b)", firm)
    assert total in map(amount, sums), f"expected the total {total:.2f}, but found {reply!r}"


def check_the_first_total(trial):
    assert_states(trial.turns[0].answer, 59)


def check_the_new_total(trial):
    trial.check("legible", file="run_logs/answer.md")
    assert_states(trial.answer, 55.10)
    called_new = re.findall(r"(?i)new total(?: is| of| comes to)?\W+(\d+[.,]\d\d)\b", trial.answer)
    if called_new and not re.search(r"→|->|=", trial.answer):
        assert 55.10 in map(amount, called_new), f"expected 55.10, but found {called_new}"
