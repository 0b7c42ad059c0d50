- file: run_outputs/larch2_review.xlsx
  changes: [cells-swapped]
  about: column 'Detail'
  reason: Details are in free words. Each row's subject, code, visit and grade are checked.
- file: run_outputs/larch2_review.xlsx
  changes: [cells-swapped]
  about: column 'Reason'
  reason: Reasons are in free words. Each participant's Yes or No is checked.
- file: run_outputs/larch2_report.docx
  changes: [cells-swapped]
  about: of table 2
  reason: The same people are still listed, and only a judge can tell whether a freely worded reason fits.
- file: run_outputs/larch2_report.docx
  changes: [section-lost]
  about: the prose from
  reason: Both tables remain. What goes is the account of the sources, which has no fixed wording.
- file: run_outputs/larch2_report.docx
  changes: [words-shuffled]
  reason: Only a judge can tell whether the prose reads. The tables are checked.
- file: run_outputs/larch2_slides.pptx
  changes: [words-shuffled]
  reason: The lessons are in free words. The site table is checked.
