- file: run_outputs/incident_report.docx
  changes: [one-figure-changed]
  about: 9 April became
  reason: The report need not date the earlier excursion. Its hours are checked in each batch's total.
- file: run_outputs/incident_report.docx
  changes: [one-figure-changed]
  about: 21 June became
  reason: The report is asked how long the excursion lasted, and need not date its end.
- file: run_outputs/incident_report.docx
  changes: [one-figure-changed]
  about: 55 became
  reason: The report is asked for the cost of the discarded stock, and need not count its doses.
- file: run_outputs/incident_report.docx
  changes: [cells-swapped]
  about: column 'Reason'
  reason: A reason is in free words and need not quote a limit, so only a judge can match it to its batch.
- file: run_outputs/incident_report.docx
  changes: [words-shuffled]
  reason: The account and the next steps are in free words, so only a judge can tell whether they read.
