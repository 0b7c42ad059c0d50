- file: run_outputs/statement.docx
  changes: [words-shuffled]
  reason: The figures and dates are checked, but only a judge can tell whether the prose reads.
- file: run_outputs/statement.docx
  changes: [section-lost]
  about: the prose from
  reason: Which disputes are likely, and how to word them, is the writer's choice, which the rubric scores.
