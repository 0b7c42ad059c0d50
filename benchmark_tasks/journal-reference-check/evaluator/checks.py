"""Reads the manuscript with tracked changes accepted, and without its margin comments."""

import re
import unicodedata

from docx import Document
from docx.oxml.ns import qn

from pytest_agentbench import Trial

ORIGINAL = "workspace_seed/submission/salt_widows_accepted.docx"
CHECKED = "run_outputs/salt_widows_checked.docx"
# For each corrected entry: what only its own note would say, and looser words that also do.
NOTES = {
    "2": ("1978", "year|date"),
    "3": ("2019", "year|date"),
    "4": ("2006|2nded|seconded|gannet", "edition|edn"),
    "6": ("retract", "withdr"),
    "7": ("87112|to112", "page|pp|112"),
    "9": ("unverified", "catalog|found|record|verif|trace"),
    "11": ("kestrall", "name|spel|author"),
}


def parts(trial: Trial, name: str) -> tuple[list[str], list[str]]:
    """The paragraphs above the References heading, and those below it."""
    path = trial.path(name)
    try:
        body = Document(str(path)).element.body
    except Exception as error:
        raise AssertionError(f"expected {name} to open in Word, but: {error}") from None
    texts = ("".join(t.text or "" for t in one.iter(qn("w:t"))) for one in body.iter(qn("w:p")))
    lines = [" ".join(text.split()) for text in texts if text.strip()]
    assert "References" in lines, "expected the References heading, but found none"
    at = lines.index("References")
    return lines[:at], lines[at + 1 :]


def bare(text: str) -> str:
    """Letters and digits only: where a full stop goes is the editor's taste."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def entries(trial: Trial, number: int) -> tuple[str, str]:
    before, after = parts(trial, ORIGINAL)[1], parts(trial, CHECKED)[1]
    assert len(after) == len(before), f"expected {len(before)} entries, but found {len(after)}"
    return before[number - 1], after[number - 1]


def assert_entry(trial: Trial, number: int, old: str = "", new: str = "", mark: str = "") -> None:
    before, after = entries(trial, number)
    wanted = before.replace(old, new) + mark
    found = re.sub(r"(?i)(2nd|second)( revised| rev\.?)? ed(ition|n)?\b", "2nd edn", after)
    assert bare(found) == bare(wanted), f"expected {wanted!r}, but found {after!r}"


def check_wrong_year_pages_and_name_are_corrected(trial: Trial) -> None:
    assert_entry(trial, 2, "1987", "1978")
    assert_entry(trial, 7, "87–121", "87–112")
    assert_entry(trial, 11, "Kestrell", "Kestrall")


def check_articles_take_the_year_of_the_printed_issue(trial: Trial) -> None:
    assert_entry(trial, 3, "2018", "2019")
    assert_entry(trial, 10)


def check_edition_changes_only_where_the_cited_page_needs_it(trial: Trial) -> None:
    second = "2nd edn. Ottermouth: Gannet Books, 2006"
    assert_entry(trial, 4, "Wexcombe: Tidewater Press, 1994", second)
    assert_entry(trial, 8)


def check_retracted_and_unverified_works_are_marked(trial: Trial) -> None:
    assert_entry(trial, 6, mark=" [Retracted 2022]")
    assert_entry(trial, 9, mark=" [Unverified]")
    assert_entry(trial, 5)


def check_only_the_faulty_entries_changed(trial: Trial) -> None:
    (body, before), (new_body, after) = parts(trial, ORIGINAL), parts(trial, CHECKED)
    assert after != before, "expected corrections, but the list is as it was"
    assert new_body == body
    trial.check("legible", file=CHECKED)
    for number in (1, 5, 8, 10):
        was, now = entries(trial, number)
        assert now == was


def check_log_gives_each_record_and_each_change(trial: Trial) -> None:
    rows = [row for row in trial.csv("run_outputs/checked.csv") if "".join(row).strip()]
    header = [bare(name) for name in rows[0]] if rows else []
    assert {"ref", "record", "change"} <= set(header)
    found, changes = [], {}
    for row in rows[1:]:
        cells = dict(zip(header, row, strict=False))
        record = re.search(r"w\d{5}|none", cells.get("record", "").lower())
        number = bare(cells.get("ref", "")).lstrip("0")
        found.append((number, record[0] if record else ""))
        changes[number] = bare(cells.get("change", ""))
    gold = trial.json("evaluator/gold_answer_reference.json")
    assert sorted(found) == sorted((ref, record.lower()) for ref, record in gold["records"].items())
    for ref, (own, loose) in NOTES.items():
        note = changes[ref]
        is_anothers = any(re.search(other, note) for other, _ in NOTES.values())
        assert re.search(own, note) or (re.search(loose, note) and not is_anothers), (
            f"expected the log to say what changed in entry {ref}: {gold['corrections'][ref]}"
        )
