"""Generated files, read by us and by LibreOffice. Each is seeded, so a difference repeats."""

import csv
import random
import re
import shutil
import subprocess

import pytest
from docx import Document

from pytest_agentbench.checks.numbers import mentions
from tests.support.documents import read, saved, workbook

AMOUNT_FORMATS = r"""
    0 0.00 #,##0 #,##0.00 0% 0.0% .0 0.0# 000000 00-00 #,##0, 0.0,,"M" 0.00E+00 ##0.0E+0
    0.0E-0 #\ ?/8 #\ ??/100 $#,##0.00 #,##0.00\ [$€-407] [$£-809]#,##0
    [$$-409]#,##0.00;[Red]\-[$$-409]#,##0.00 #,##0;(#,##0) 0.0;-0.0;"-" +0;-0;0 General"kg"
    "No."General [<0]"loss"0;0.0
    [Blue]0.00 _(*\ #,##0.00_);_(*\ \(#,##0.00\);_(*\ "-"??_);_(@_) 0.00"元" 0;; \(000\)000-0000
"""
# LibreOffice and Excel differ on a negative number in these, and on the fraction for an odd one.
EIGHTHS_FORMATS = r'#\ ?/? #\ ??/?? ?/? [>=1000]0.0,"K";0 [>=1000000]0.0,,"M";[>=1000]0.0,"K";0'
TIME_FORMATS = r"""
    h:mm h:mm:ss hh:mm h:mm\ AM/PM [$-409]h:mm:ss\ AM/PM;@ [h]:mm [h]:mm:ss [mm]:ss [s] mm:ss
    yyyy-mm-dd yy/m/d d-mmm-yy mmm\ yyyy dddd,\ d\ mmmm ddd mmmmm [$-409]mmmm\ d\,\ yyyy;@
    yyyy-mm-dd\ hh:mm yyyy"年"m"月"d"日" m/d/yyyy\ h:mm dd.mm.yyyy h"h"\ m"m" hh:mm:ss.00
"""
FORMULAS = r"""
    HOUR(T) MINUTE(T) SECOND(T) MINUTE(T+U) DAY(T) MONTH(T) YEAR(T) WEEKDAY(T,2)
    TEXT(T,"hh:mm") TEXT(T,"yyyy-mm-dd") TEXT(T,"[$-409]h:mm:ss") TEXT(ABS(T-U),"[h]:mm")
    TEXT(X,"0.00") TEXT(X,"#,##0") TEXT(X,"0.0%") TEXT(X,"?/?") TEXT(X,".0") TEXT(X,"0.00E+00")
    ROUND(X,1) ROUND(X*100,0) ROUND(X,-1) ROUNDUP(X,1) ROUNDDOWN(X,1) TRUNC(X,2) INT(X) MOD(X,7)
    MROUND(ABS(X),0.05) CEILING(ABS(X),0.5) FLOOR(ABS(X),0.1) X&"" X*Y X/(ABS(Y)+1) -X^2
    SUM(Jan:Mar!A1) AVERAGE(Jan:Feb!A1:A2)+X MAX(Jan:Mar!$A$1,X) COUNT(Feb:Mar!A1:B9)
    EDATE(T,1) EOMONTH(T,0) DATEDIF(MIN(T,U),MAX(T,U),"m") NETWORKDAYS(INT(T),INT(T)+40)
    WORKDAY(T,5) WEEKNUM(T,2) TIME(HOUR(T),MINUTE(T),0)*1440 IF(X+0.1+0.2=X+0.3,1,0) SUMIF(A:A,">0")
    MEDIAN(X,Y,3) STDEV(X,Y,3) PMT(0.01,12,X) COUNTIF(A:A,X) RANK(X,A:A) FIXED(X,1) LEN(X)
"""


def converted(file, to):
    if not (program := shutil.which("soffice")):
        pytest.skip("LibreOffice is not installed")
    profile = f"-env:UserInstallation={(file.parent / 'profile').as_uri()}"
    command = [program, profile, "--headless", "--convert-to", to, "--outdir", file.parent, file]
    subprocess.run(command, check=True, capture_output=True, timeout=200)
    return file.with_suffix(f".{to.partition(':')[0]}")


def amount(chance):
    digits = chance.choice([1, 2, 3, 4, 6, 9])
    return chance.choice([1, 1, -1]) * chance.randrange(1, 10**digits) / 10 ** chance.randrange(4)


def moment(chance):
    seconds = chance.choice([3600, 1800, 60, 1])
    return chance.randrange(36526, 49000) + chance.randrange(0, 86400, seconds) / 86400


def words(text):
    return re.findall(r"(?:\\ |\S)+", text)


def test_formats_and_formulas_show_the_same(tmp_path):
    chance, cells, cases = random.Random(19), {}, []
    for row in range(1, 31):
        values = amount(chance), amount(chance), moment(chance), moment(chance)
        cells |= dict(zip((f"{column}{row}" for column in "ABCD"), values, strict=True))
        names = dict(zip("XYTU", (f"{column}{row}" for column in "ABCD"), strict=True))
        cases += [(values[0], code) for code in words(AMOUNT_FORMATS)]
        cases += [(int(abs(values[0]) * 8) / 8, code) for code in words(EIGHTHS_FORMATS)]
        cases += [(values[2], code) for code in words(TIME_FORMATS)]
        for formula in words(FORMULAS):
            spelled = re.sub(r"\b[XYTU]\b", lambda one, names=names: names[one[0]], formula)
            cases.append((f"={spelled}", "0.0000"))
    cells |= {f"E{row}": case for row, case in enumerate(cases, 1)}
    months = {name: {"A1": n, "A2": n * 10} for n, name in enumerate(("Jan", "Feb", "Mar"), 1)}
    ours = read(tmp_path / "a.xlsx", saved(workbook(Sheet=cells, **months))).sheets[0]
    shown = converted(tmp_path / "a.xlsx", "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033")
    theirs = [row[4] for row in csv.reader(shown.read_text("utf-8").splitlines())]

    found = [(case, ours.cell(row, 5), theirs[row - 1]) for row, case in enumerate(cases, 1)]
    differences = [
        (case, cell.shown, text)
        for case, cell, text in found
        if not cell.unknown and cell.shown.split() != text.split()
    ]
    assert differences == []
    # Where the engine cannot be trusted we say so, and that must stay rare.
    unknown = {re.sub(r"[A-D]\d+", "X", case[0]) for case, cell, _ in found if cell.unknown}
    assert unknown <= {'=TEXT(X,"?/?")', '=TEXT(X,".0")', '=TEXT(X,"0.00E+00")'}


def test_a_documents_words_and_numbers_are_the_same_in_every_format(tmp_path):
    chance, document, figures = random.Random(19), Document(), []
    for _ in range(25):
        paragraph = document.add_paragraph(style=chance.choice([None, "Heading 2", "Quote"]))
        for _ in range(chance.randrange(1, 4)):
            figures.append(figure := chance.randrange(1000, 99999))
            text = f"{chance.choice(['Sales', 'office flow', 'Größe'])} of {figure}"
            cut = chance.randrange(len(text))
            paragraph.add_run(text[:cut]).bold = chance.random() < 0.3
            paragraph.add_run(text[cut:])
            if chance.random() < 0.5:
                paragraph.add_run(str(chance.randrange(1, 13))).font.superscript = True
            paragraph.add_run(chance.choice([" and ", "\t", "\n"]))
    document.add_paragraph("السلام")
    original = read(tmp_path / "a.docx", saved(document))

    def numbers(text):
        return [int(value) for value, _ in mentions(text)]

    assert numbers(original.text) == figures
    for kind in ("odt", "pdf", "rtf", "html"):
        file = converted(tmp_path / "a.docx", kind)
        text = read(file, file.read_bytes()).text
        assert (kind, numbers(text)) == (kind, figures)
        assert text.split() == original.text.split()
