- file: &note run_outputs/explanation.md
  changes: [words-shuffled]
  reason: The wording is free, so only a judge can tell whether the prose reads.
- file: *note
  changes: [section-lost]
  about: It gave no night rate
  reason: >-
    The third cause can be told in the same words as the first, and what follows it was not asked
    for. The rubric scores both.
- file: *note
  changes: [one-figure-changed]
  about: 158.40 became
  reason: The note need not say how much was overpaid.
- file: *note
  changes: [cells-swapped]
  about: column 'Shifts underpaid
  reason: &dates The note need not list the dates of the underpaid shifts.
- {file: *note, changes: [one-figure-changed], about: "3 became", reason: *dates}
- {file: *note, changes: [one-figure-changed], about: "10 became", reason: *dates}
- {file: *note, changes: [one-figure-changed], about: "14 became", reason: *dates}
- {file: *note, changes: [one-figure-changed], about: "17 became", reason: *dates}
- {file: *note, changes: [one-figure-changed], about: "24 became", reason: *dates}
- {file: *note, changes: [one-figure-changed], about: "31 became", reason: *dates}
- file: run_workspace/payroll/README.md
  changes: [unedited, emptied, hidden]
  reason: Nobody asked for the README to be brought up to date, so its text is not graded.
