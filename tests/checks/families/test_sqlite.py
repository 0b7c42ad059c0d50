import sqlite3
from contextlib import closing

from tests.support.own_agents import check, verdicts

ALL = "SELECT name, total FROM t"
CASES = {
    "any_order": ("passed", ALL, [["Bo", 0.3], ["Al", 7]]),
    "by_column": ("passed", ALL, [{"TOTAL": "7", "name": "Al"}, {"name": "Bo", "total": 0.3}]),
    "one_column": ("passed", "SELECT count(*) FROM t", [2]),
    "no_rows": ("passed", f"{ALL} WHERE 0", []),
    "null_and_true": ("passed", "SELECT NULL, 1", [[None, True]]),
    "in_order": ("failed", f"{ALL} ORDER BY name", [["Bo", 0.3], ["Al", 7]]),
    "row_too_many": ("failed", ALL, [["Al", 7]]),
    "row_twice": ("failed", ALL, [["Al", 7], ["Al", 7]]),
    "leading_zero": ("failed", "SELECT '007'", [7]),
    "large_id": ("failed", "SELECT 9007199254740993", [9007199254740992]),
    "no_table": ("failed", "SELECT * FROM other", []),
    "endless": (
        "failed",
        "WITH RECURSIVE n(i) AS (VALUES(1) UNION SELECT i+1 FROM n) SELECT i FROM n",
        [1],
    ),
}


def query(name, sql, rows, file="run_workspace/a.db"):
    return check(name, "sqlite_query", file=file, query=sql, rows=rows)


def test_rows_are_compared(project):
    checks = [query(name, sql, rows) for name, (_, sql, rows) in CASES.items()]
    checks.append(query("no_database", ALL, [], "run_workspace/a.txt"))
    task = project.task("one", checks=checks, files={"workspace_seed/a.txt": "text " * 100})
    with closing(sqlite3.connect(task / "workspace_seed/a.db")) as database:
        database.executescript(
            "CREATE TABLE t (name, total); INSERT INTO t VALUES ('Al', 7), ('Bo', .1 + .2)"
        )
    project.task("typo", checks=[query("a", "SELECT FROM t", [])])
    project.task("writes", checks=[query("a", "DELETE FROM t", [])])
    trials = project.run("--agent=noop").trials
    found = verdicts(trials["one"])
    assert {name: status for name, (status, _) in found.items()} == {
        **{name: status for name, (status, *_) in CASES.items()},
        "no_database": "failed",
    }
    assert 'but found 2 rows: [["Al", 7], ["Bo"' in found["row_too_many"][1]
    assert "syntax error" in trials["typo"]["reason"] and "one SELECT" in trials["writes"]["reason"]
