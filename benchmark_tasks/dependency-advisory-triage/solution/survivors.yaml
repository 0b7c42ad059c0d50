- file: run_outputs/note.md
  changes: [one-figure-changed, candidates-listed]
  about: 2026-12-14 became
  reason: The note need not be dated, and may propose dates of its own for the work.
- file: run_outputs/triage.xlsx
  changes: [cells-swapped]
  about: column 'Basis'
  reason: An added column of remarks is optional, and its heading and wording are free.
- file: run_outputs/triage.xlsx
  changes: [figures-changed, one-figure-changed, figures-swapped, candidates-listed]
  about: 2027-03-31 became
  reason: The dates of the acceptances stand only in the optional column of remarks.
- file: run_outputs/triage.xlsx
  changes: [one-figure-changed]
  about: 2026-11-30 became
  reason: The dates of the acceptances stand only in the optional column of remarks.
