- file: run_outputs/board_report.docx
  changes: [row-repeated]
  about: of table 1
  reason: The report may state a key figure twice, and the figure stays right.
- file: run_outputs/board_report.docx
  changes: [section-lost]
  about: the prose from
  reason: The reasons are in the writer's own words, so only a judge can tell if they are complete.
- file: run_outputs/board_report.docx
  changes: [words-shuffled]
  reason: Only a judge can tell whether the reasons read.
